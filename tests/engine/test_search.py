from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import structsim as ss
from structsim.engine import search, tiles, workers
from tests.conftest import ignore_notes

pytestmark = ignore_notes
TEXTS = st.lists(st.text("abc", max_size=4), min_size=2, max_size=25)
MEASURES = [ss.Levenshtein(), ss.Spectrum(1), ss.Spectrum(1, match="containment")]


@pytest.mark.parametrize("measure", MEASURES, ids=repr)
@given(x=TEXTS, y=st.none() | TEXTS, data=st.data())
def test_searches_equal_brute_force_ties_included(measure, x, y, data):
    values = (
        ss.distances(measure, x, y) if measure.is_distance else ss.gram(measure.normalized(), x, y)
    )
    keys = values * (1 if measure.is_distance else -1)
    threshold = data.draw(st.sampled_from(values.ravel()))
    if y is None:
        np.fill_diagonal(keys, np.inf)
    k = data.draw(st.integers(1, len(y or x) - 1))
    size = data.draw(st.tuples(st.integers(1, 9), st.integers(1, 25)))
    with (
        mock.patch.object(tiles.Tiling, "plan", lambda *job: tiles.Tiling(*job[:2], *size)),
        mock.patch.object(workers, "_WORTH_A_THREAD_SECONDS", 0),
    ):
        positions, scores = ss.nearest(measure, x, y, k=k, threads=3)
        pairs = ss.close_pairs(measure, x, y, threshold=threshold, threads=3).tocoo()
    assert_array_equal(positions, keys.argsort(kind="stable")[:, :k])
    assert_array_equal(scores, np.take_along_axis(values, positions, 1))
    passing = keys <= threshold * (1 if measure.is_distance else -1)
    assert_array_equal(np.transpose([pairs.row, pairs.col]), np.argwhere(passing))
    assert_array_equal(pairs.data, values[passing])


def test_too_many_neighbours_or_pairs_are_refused():
    with pytest.raises(ValueError, match="only 1 candidate"):
        ss.nearest(ss.Jaccard(), [{1}, {2}], k=2)
    with (
        mock.patch.object(search, "available_memory", return_value=1000),
        pytest.raises(ValueError, match="make it stricter"),
    ):
        ss.close_pairs(ss.Jaccard(), [{1}] * 200, threshold=0.5)


@pytest.mark.parametrize("others", [None, 333])
def test_ties_among_many_items_go_to_the_lower_position(others):
    x = np.random.default_rng(0).integers(0, 3, (700, 3)).astype(float)
    y = None if others is None else x[-others:]
    keys = ss.distances(ss.Manhattan(), x, y)
    if y is None:
        np.fill_diagonal(keys, np.inf)
    positions, _ = ss.nearest(ss.Manhattan(), x, y, k=40, threads=3)
    assert_array_equal(positions, keys.argsort(kind="stable")[:, :40])
