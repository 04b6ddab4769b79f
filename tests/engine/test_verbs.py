import _thread
import multiprocessing
import threading
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import structsim as ss
from structsim.engine import machine
from structsim.engine.tiles import Tiling

KERNEL = ss.Spectrum(4)


def reads(count, length=40):
    return ss.Strings(
        ["".join(row) for row in np.random.default_rng(0).choice(list("ACGT"), (count, length))]
    )


@given(st.integers(0, 90), st.integers(0, 90), st.booleans(), st.floats(1e-9, 1), st.integers(1, 9))
def test_tiles_cover_each_needed_cell_once(rows, columns, symmetric, seconds, threads):
    shape = (rows, rows if symmetric else columns)
    tiling, covered = Tiling.plan(shape, symmetric, seconds, threads), np.zeros(shape)
    for tile in tiling:
        covered[tile] += 1
    assert len(tiling) == len(list(tiling))
    assert (covered[np.triu_indices(rows)] if symmetric else covered).prod() == 1


def test_a_matrix_of_many_tiles_is_the_product_of_the_features():
    items = reads(1701)
    counts = ss.features(KERNEL, items).counts
    expected = (counts @ counts.T).toarray()
    assert_array_equal(ss.gram(KERNEL, items), expected)
    assert_array_equal(ss.gram(KERNEL, items[:130], items, threads=3), expected[:130])


def test_each_kind_of_similarity_has_its_own_distance():
    texts = ["aab", "b"]
    assert_allclose(ss.distances(ss.Spectrum(1), texts)[0], [0, 2])
    assert_allclose(ss.distances(ss.Spectrum(1).normalized(), texts)[0, 1], (2 - 2 / 5**0.5) ** 0.5)
    assert_allclose(ss.distances(ss.Spectrum(1, match="dice"), texts)[0, 1], 0.5)


def test_gram_refuses_a_distance_and_names_the_way_out():
    with pytest.raises(TypeError, match=r"RBF\(DTW"):
        ss.gram(ss.DTW(), [[1.0]])


def test_out_and_dtype_hold_the_same_values(tmp_path):
    items = reads(50)
    expected = ss.gram(KERNEL, items)
    for out in (np.empty((50, 50), order="F"), np.empty((100, 50), np.float32)[::2]):
        assert ss.gram(KERNEL, items, out=out) is out
        assert_array_equal(out, expected)
    assert_array_equal(ss.gram(KERNEL, items, dtype="float32", out=tmp_path / "K.npy"), expected)
    assert_array_equal(np.load(tmp_path / "K.npy"), expected.astype(np.float32), strict=True)
    assert [path.name for path in tmp_path.iterdir()] == ["K.npy"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"threads": 0}, "threads"),
        ({"dtype": int}, "float64 or float32"),
        ({"out": np.empty((1, 2))}, "2 × 2 float64"),
        ({"out": "K.txt"}, "ends in .npy"),
        ({"out": "no/such/K.npy"}, "create the folder"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        ss.gram(KERNEL, reads(2), **options)


def test_a_failure_keeps_the_old_file_and_leaves_nothing_else(write):
    path = write("K.npy", "old")
    with pytest.raises(ValueError, match="needs DNA"):
        ss.gram(ss.Spectrum(canonical=True), reads(3), out=path)
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]


def test_a_matrix_that_cannot_fit_is_refused_before_any_work(monkeypatch, tmp_path):
    monkeypatch.delattr(ss.FeatureMeasure, "count_all")
    items = ss.Strings([""] * 4_000_000)
    with pytest.raises(ValueError, match=r"128,000.0 GB.*out='K.npy'"):
        ss.gram(KERNEL, items)
    with pytest.raises(machine.TooLargeError, match="disk"):
        ss.gram(KERNEL, items, out=tmp_path / "K.npy")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("own", "files"),
    [
        (
            "0::/job/step",
            {"job/cpu.max": "50000 100000", "job/memory.max": "1000", "cpu.max": "max 1"},
        ),
        (
            "4:memory:/job\n2:cpu,cpuacct:/elsewhere\n0::/",
            {"memory/job/memory.limit_in_bytes": "1000", "memory/memory.limit_in_bytes": "9" * 18}
            | {"cpu/cpu.cfs_quota_us": "50000", "cpu/cpu.cfs_period_us": "100000"},
        ),
    ],
    ids=["version 2", "version 1"],
)
def test_a_containers_limits_are_respected(own, files, monkeypatch, tmp_path):
    for name, text in (files | {"own": own}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    monkeypatch.setattr(machine, "_CGROUP", tmp_path)
    monkeypatch.setattr(machine, "_OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(machine, "_core_quota", machine._core_quota.__wrapped__)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(8), raising=False)
    assert (machine.usable_cores(), machine.available_memory()) == (1, 0)
    with pytest.raises(machine.TooLargeError, match="0 MB of memory is free"):
        ss.gram(KERNEL, reads(4000))


@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_AS"), reason="the system has no such limit")
def test_a_limit_on_the_address_space_is_respected(monkeypatch):
    limit = psutil.Process().memory_info().vms + 10**8
    monkeypatch.setattr(psutil.Process, "rlimit", lambda *_: (limit, limit))
    with pytest.raises(machine.TooLargeError, match="needs 288 MB"):
        ss.gram(KERNEL, reads(6000))


@pytest.mark.parametrize(
    ("count", "length", "k", "allowance"), [(4000, 40, 4, 0), (1000, 5000, 8, 200e6)]
)
def test_memory_is_little_more_than_the_result(count, length, k, allowance):
    items, measure = reads(count, length), ss.Spectrum(k).normalized()
    ss.distances(measure, items[:500])
    tracemalloc.start()
    size = ss.distances(measure, items, threads=2).nbytes
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.15 * size + allowance


class Blocked(ss.PairMeasure):
    """Stands for a compiled call that runs until it is released."""

    takes = ss.Vectors
    release = threading.Event()

    def pairs(self, x, y):
        _thread.interrupt_main()
        self.release.wait(30)
        return np.ones((len(x), len(y)))


def test_ctrl_c_does_not_wait_for_a_tile_and_that_tile_writes_nothing():
    out, before = np.zeros((100, 100)), set(threading.enumerate())
    with pytest.raises(KeyboardInterrupt):
        ss.gram(Blocked(), np.ones((100, 1)), out=out, threads=1)
    [worker] = set(threading.enumerate()) - before
    Blocked.release.set()
    worker.join()
    assert not out.any()


def test_the_progress_bar_shows_on_long_work_in_a_terminal_or_on_request(capsys, monkeypatch):
    class Slow(ss.PairMeasure):
        takes = ss.Vectors

        def pairs(self, x, y):
            time.sleep(0.25)
            return np.ones((len(x), len(y)))

        def seconds_per_pair(self, x, y):
            return 1

    def shows(**options):
        ss.gram(Slow(), [[1]], **options)
        return "comparing" in capsys.readouterr().err

    monkeypatch.setattr("structsim.engine.workers._BAR_AFTER_SECONDS", 0.01)
    assert (shows(), shows(progress=True)) == (False, True)
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    assert (shows(), shows(progress=False)) == (True, False)


def total(_):
    return ss.gram(KERNEL, reads(800)).sum()


def test_threads_and_other_processes_get_the_same_values():
    expected = total(None)
    with ThreadPoolExecutor(3) as pool:
        assert set(pool.map(total, range(6))) == {expected}
    for backend in ("loky", "threading"):
        assert joblib.Parallel(2, backend)(map(joblib.delayed(total), range(2))) == [expected] * 2
    for method in multiprocessing.get_all_start_methods()[:2]:
        with multiprocessing.get_context(method).Pool(1) as pool:
            assert pool.apply_async(total, [None]).get(120) == expected
