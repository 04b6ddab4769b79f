"""A few queries meet the user's own bit vectors, unread, and get the same values."""

from unittest import mock

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from rdkit.DataStructs import ExplicitBitVect

import structsim as ss
from tests.conftest import ignore_notes

RANDOM = np.random.default_rng(0)
SETS = [set(RANDOM.integers(200, size=size).tolist()) for size in (40, 0, *range(150))]


def _bits(elements, width=200):
    vector = ExplicitBitVect(width)
    vector.SetBitsFromList(list(elements))
    return vector


@ignore_notes
@pytest.mark.parametrize("measure", [ss.Jaccard(), ss.Dice(), ss.Overlap()], ids=repr)
def test_the_values_are_those_of_a_collection(measure):
    items = list(map(_bits, SETS))
    expected, few = ss.gram(measure, ss.Sets(items))[:2], items[:2]
    with mock.patch.object(
        ss.Sets, "_from_list", autospec=True, side_effect=ss.Sets._from_list
    ) as read:
        assert_array_equal(ss.gram(measure, few, items), expected)
        assert_array_equal(ss.distances(measure, items, few), 1 - expected.T)
        assert_array_equal(ss.nearest(measure, few, items, k=3)[1], -np.sort(-expected)[:, :3])
    assert not read.called


def test_unequal_vectors_are_refused_and_empty_ones_reported():
    with pytest.raises(ValueError, match="different lengths"):
        ss.gram(ss.Jaccard(), [_bits({1})], [_bits({1}), _bits({1}, 400)])
    with pytest.warns(ss.StructsimWarning, match="no features in 2 items of 152"):
        ss.gram(ss.Jaccard(), [_bits({1})], list(map(_bits, SETS)))
