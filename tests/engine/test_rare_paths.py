"""Empty sides, odd file systems and requests that the verbs refuse."""

import errno
import threading

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

import structsim as ss
from structsim.engine.fingerprint import fingerprint
from structsim.engine.tiles import Tiling

JACCARD, SETS = ss.Jaccard(), [{1}, {1, 2}, {3}]
REFUSALS = {
    "no items to put in the database": lambda _: ss.Database(JACCARD, []),
    "from 1 to 2 different positions": lambda _: ss.pick_diverse(JACCARD, SETS, 2, start=[1, 1]),
    "not NaN": lambda _: ss.close_pairs(JACCARD, SETS, threshold=np.nan),
    "K.npy: it is not a regular file": lambda folder: ss.gram(JACCARD, SETS, out=folder),
}


@pytest.mark.parametrize("words", REFUSALS)
def test_a_refusal_says_why(words, tmp_path):
    (folder := tmp_path / "K.npy").mkdir()
    with pytest.raises(ValueError, match=words):
        REFUSALS[words](folder)


def test_a_name_is_no_measure():
    with pytest.raises(TypeError, match="expected a measure such as .*, not a str"):
        ss.gram("jaccard", SETS)


def test_no_queries_find_nothing_in_the_usual_shape():
    database = ss.Database(JACCARD, SETS)
    assert repr(database) == f"<Database: 3 items, for {JACCARD!r}>"
    assert [part.shape for part in ss.nearest(JACCARD, [], database, k=2)] == [(0, 2)] * 2
    assert ss.close_pairs(JACCARD, [], database, threshold=0).shape == (0, 3)
    assert ss.close_pairs(JACCARD, SETS, [], threshold=0).shape == (3, 0)


def test_a_tile_with_more_hits_than_room_loses_none():
    points = np.random.default_rng(0).normal(size=(700, 2))
    found, plain = (
        ss.close_pairs(ss.Euclidean(), points, points, threshold=3),
        cdist(points, points),
    )
    assert_allclose(found.toarray(), plain * (plain <= 3), atol=1e-7)


def test_a_file_system_without_locks_is_written_to(monkeypatch, tmp_path):
    def refuse(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", refuse)
    assert_array_equal(ss.gram(JACCARD, SETS, out=tmp_path / "K.npy"), ss.gram(JACCARD, SETS))


@pytest.mark.parametrize("make", [nx.path_graph, lambda n: pd.Series(np.arange(999) == 500 + n)])
def test_a_run_resumes_by_content_that_no_repr_shows(make):
    first, same, other = (fingerprint(ss.Objects([[make(n)]])) for n in (3, 3, 4))
    assert first == same != other


def test_items_that_cannot_be_told_apart_never_resume():
    items = ss.Objects([threading.Lock()])
    assert fingerprint(items) != fingerprint(items)


def test_one_costly_query_is_shared_among_the_threads():
    tiles = list(Tiling.plan((1, 8), False, 10.0, threads=4))
    assert [(columns.start, columns.stop) for _, columns in tiles] == [
        (0, 2),
        (2, 4),
        (4, 6),
        (6, 8),
    ]
