"""Matrices that are streamed to a file, stopped, and taken up again."""

import errno
import os
import subprocess
import sys
from dataclasses import dataclass

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import structsim as ss
from structsim.engine import disk
from structsim.engine.fingerprint import fingerprint
from tests.conftest import ignore_notes

POINTS = np.random.default_rng(0).normal(size=(403, 2))


@dataclass
class Slow(ss.PairMeasure):
    """It claims to be costly, counts its pairs, and can end its process after so many."""

    power: int = 1
    takes = ss.Vectors
    done, last, offset = 0, np.inf, 0

    def pairs(self, x, y):
        Slow.done += len(x) * len(y)
        if Slow.done > Slow.last:
            self.stop()
        return (x.values[:, :1] + y.values[:, 0]) ** self.power + Slow.offset

    def stop(self):
        raise KeyboardInterrupt

    def seconds_per_pair(self, x, y):
        return 1e-4


@pytest.fixture
def unfinished(tmp_path, monkeypatch):
    monkeypatch.setattr(Slow, "done", 0)
    with monkeypatch.context() as patch:
        patch.setattr(Slow, "last", 40_000)
        with pytest.raises(KeyboardInterrupt):
            ss.gram(Slow(), POINTS, out=tmp_path / "K.npy")
    return tmp_path / "K.npy"


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("others", [None, POINTS[:3], POINTS[100:], POINTS[:0]])
def test_the_file_is_what_numpy_would_save(tmp_path, others, dtype):
    np.save(tmp_path / "expected.npy", ss.gram(Slow(), POINTS, others, dtype=dtype))
    ss.gram(Slow(), POINTS, others, dtype=dtype, out=tmp_path / "K.npy")
    assert (tmp_path / "K.npy").read_bytes() == (tmp_path / "expected.npy").read_bytes()


@ignore_notes
def test_a_cheap_measure_is_written_in_whole_rows_and_stays_symmetric(tmp_path, monkeypatch):
    random, put, places = np.random.default_rng(0), disk.MatrixFile.put, []
    sets = ss.Sets(random.random((3000, 40)) * (random.random((3000, 40)) < 0.3))

    def failing(file, *block):
        places.append(block[1])
        if len(places) == 2:
            raise KeyboardInterrupt
        put(file, *block)

    monkeypatch.setattr(disk.MatrixFile, "put", failing)
    with pytest.raises(KeyboardInterrupt):
        ss.gram(ss.Jaccard(), sets, out=tmp_path / "K.npy", threads=1)
    assert_array_equal(
        ss.gram(ss.Jaccard(), sets, out=tmp_path / "K.npy"), ss.gram(ss.Jaccard(), sets)
    )
    assert places == [slice(0, 3000)] * max(len(places), 3)


def test_a_killed_process_loses_little(tmp_path, monkeypatch):
    script = (
        "import os, sys, structsim as ss; from tests.engine.test_disk import POINTS, Slow;"
        "Slow.last, Slow.stop = 45_000, lambda _: os.kill(os.getpid(), 9);"
        "ss.gram(Slow(), POINTS, out=sys.argv[1], threads=2)"
    )
    assert subprocess.run([sys.executable, "-c", script, tmp_path / "K.npy"]).returncode == -9
    assert [path.name for path in tmp_path.iterdir()] == ["K.npy.partial"]
    with pytest.raises(ValueError, match="pickle"):
        np.load(tmp_path / "K.npy.partial")
    monkeypatch.setattr(Slow, "done", 0)
    ss.gram(Slow(), POINTS, out=tmp_path / "whole.npy", threads=2)
    whole, Slow.done = Slow.done, 45_000
    with pytest.warns(ss.StructsimWarning, match=r"unfinished run, [45]\d% done"):
        ss.gram(Slow(), POINTS, out=tmp_path / "K.npy", threads=1)
    assert Slow.done < 1.1 * whole
    assert (tmp_path / "K.npy").read_bytes() == (tmp_path / "whole.npy").read_bytes()
    assert not (tmp_path / "K.npy.partial").exists()


def test_another_run_is_refused_and_the_work_is_kept(unfinished, monkeypatch):
    before, moved = unfinished.with_suffix(".npy.partial").read_bytes(), POINTS.copy()
    moved[-1] += 1
    for measure, items, dtype in (
        (Slow(2), POINTS, "f8"),
        (Slow(), moved, "f8"),
        (Slow(), POINTS, "f4"),
    ):
        with pytest.raises(ValueError, match="unfinished run with other data or parameters"):
            ss.gram(measure, items, dtype=dtype, out=unfinished)
    monkeypatch.setattr(Slow, "offset", 1)
    with pytest.raises(ValueError, match="unfinished run with other values"):
        ss.gram(Slow(), POINTS, out=unfinished)
    assert unfinished.with_suffix(".npy.partial").read_bytes() == before


@ignore_notes
def test_what_never_reached_the_disk_is_done_again(unfinished):
    with unfinished.with_suffix(".npy.partial").open("r+b") as file:
        file.seek(8 * 403 * 300)  # in the mirror images of finished blocks
        file.write(bytes(4096))
    assert_array_equal(ss.gram(Slow(), POINTS, out=unfinished), ss.gram(Slow(), POINTS))


@ignore_notes
def test_a_full_disk_is_named_and_the_run_goes_on_later(tmp_path, monkeypatch):
    write, calls = disk._write, []

    def filling(file, data):
        calls.append(None)
        if len(calls) > 2000:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        write(file, data)

    with monkeypatch.context() as patch:
        patch.setattr(disk, "_write", filling)
        with pytest.raises(ValueError, match="K.npy is full: free some space"):
            ss.gram(Slow(), POINTS, out=tmp_path / "K.npy")
    assert [path.name for path in tmp_path.iterdir()] == ["K.npy.partial"]
    assert_array_equal(ss.gram(Slow(), POINTS, out=tmp_path / "K.npy"), ss.gram(Slow(), POINTS))


def test_two_runs_do_not_share_a_file(tmp_path):
    with disk.MatrixFile(tmp_path / "K.npy", (0, 0), "f8", b"").writing():
        with pytest.raises(ValueError, match="another run is writing K.npy"):
            ss.gram(Slow(), POINTS, out=tmp_path / "K.npy")
        assert (tmp_path / "K.npy.partial").exists()


class Plain:
    def __init__(self, value):
        self.value = value


def fingerprints():
    labelled = nx.path_graph(3)
    nx.set_node_attributes(labelled, "C", "label")
    values = [
        *(ss.Sets([{"a", "b", "c", "d"}, own]) for own in ({"e"}, {"f"}, {"e": 2})),
        *(ss.Graphs([graph]) for graph in (nx.path_graph(3), nx.cycle_graph(3), labelled)),
        *(ss.Strings(texts, "dna") for texts in (["AC", "G"], ["A", "CG"])),
        *(ss.Molecules([smiles]) for smiles in ("CCO", "CCN")),
        *(ss.Objects([({"x", "y", "z"}, np.arange(5000) == n)]) for n in (2000, 2001)),
        *(ss.Objects([Plain(value)]) for value in (1, 2)),
        *(ss.Series([[1, value]]) for value in (2, 3)),
        *(ss.RBF(ss.DTW(radius)) for radius in (1, 2)),
        ss.Function(max, kind="distance"),
        ss.Function(lambda a, b: 0, kind="distance"),
    ]
    return [fingerprint(value).hex() for value in values]


def test_fingerprints_tell_inputs_apart_and_not_processes():
    script = "from tests.engine.test_disk import fingerprints; print(*fingerprints())"
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    other = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert other.split() == fingerprints()
    assert len(set(other.split())) == len(other.split())
