"""A real Dask scheduler on loopback, with two worker processes."""

import os
import signal
from dataclasses import dataclass

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import structsim as ss
from tests.conftest import EXAMPLES

distributed = pytest.importorskip("distributed")


@dataclass
class Fatal(ss.PairMeasure):
    """It kills the first worker that gets half way."""

    folder: str
    takes = ss.Vectors

    def prepare(self, items, workers):
        with open(f"{self.folder}/prepared", "a") as log:
            log.write(f"{os.getpid()}\n")
        return items

    def pairs(self, x, y):
        if x.values[0, 0] > 100 and not os.path.exists(f"{self.folder}/killed"):
            os.mkdir(f"{self.folder}/killed")
            os.kill(os.getpid(), signal.SIGKILL)
        return x.values @ y.values.T

    def seconds_per_pair(self, x, y):
        return 1e-4


def check_verbs(client, tmp_path):
    series, sets = (
        ss.read(EXAMPLES / "synthetic_series.tsv"),
        [{n % 7, n % 5, -n} for n in range(90)],
    )
    sets += sets[:20] * 3
    for measure, items in ((ss.DTW(radius=3), series), (ss.Jaccard(), sets)):
        for sides in ((items, None), (items[:7], items)):
            expected = ss.distances(measure, *sides)
            assert_array_equal(ss.distances(measure, *sides, executor=client), expected)
            found = ss.distances(measure, *sides, executor=client, out=tmp_path / "D.npy")
            assert_array_equal(found, expected)
            for k in (1, 5):
                here, there = (ss.nearest(measure, *sides, k=k, executor=e) for e in (None, client))
                assert_array_equal(here, there)
            edge = np.quantile(expected, 0.3) if measure.is_distance else 0.2
            here, there = (
                ss.close_pairs(measure, *sides, threshold=edge, executor=e) for e in (None, client)
            )
            assert here.nnz == there.nnz > 0
            assert_array_equal(here.toarray(), there.toarray())
    here, there = (ss.features(ss.Jaccard(), sets, executor=e).counts for e in (None, client))
    assert_array_equal(here.toarray(), there.toarray())


def check_notes_and_errors(client):
    with pytest.warns(ss.StructsimWarning, match="no features in 1 item"):
        ss.gram(ss.Jaccard(), [{1}, set()], executor=client)
    with pytest.raises(ValueError, match="needs DNA"):
        ss.gram(ss.Spectrum(canonical=True), ["words"], executor=client)
    with pytest.raises(TypeError, match="distributed.Client, not a str"):
        ss.gram(ss.Jaccard(), [{1}], executor="dask")
    left = client.run(lambda dask_worker: [n for n in dask_worker.plugins if "structsim" in n])
    assert not any(left.values())


def check_killed_worker(client, tmp_path):
    points = np.arange(300.0)[:, None]
    assert_array_equal(ss.gram(Fatal(str(tmp_path)), points, executor=client), points @ points.T)
    assert (tmp_path / "killed").exists()
    processes = (tmp_path / "prepared").read_text().split()
    assert len(processes) == len(set(processes)) >= 2


def check_commands(address, run):
    path = EXAMPLES / "synthetic_series.tsv"
    for command in (["distances", path], ["search", path, path]):
        assert run(*command, "--scheduler", address)[:2] == (0, run(*command)[1])


def test_a_cluster(tmp_path, run):
    """One test, since starting the workers takes longer than all the checks."""
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        distributed.Client(cluster) as client,
    ):
        check_verbs(client, tmp_path)
        check_notes_and_errors(client)
        check_commands(cluster.scheduler_address, run)
        check_killed_worker(client, tmp_path)
