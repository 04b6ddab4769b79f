"""The shared product, at sizes that reach each layout."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import structsim as ss
from structsim.engine.tiles import Tiling
from structsim.engine.workers import Workers
from structsim.measures.feature.product import LayoutProduct


def random_counts(kind, items=600):
    random = np.random.default_rng(0)
    features = 4500 if kind == "many bits" else 900
    density = 0.97 if kind == "many bits" else random.choice([0.002, 0.02, 0.3, 0.9], features)
    present = random.random((items, features)) < density
    largest = {"large": 10**5, "mixed": np.where(np.arange(features) % 4, 9, 1)}.get(kind, 1)
    values = (
        random.random(present.shape)
        if kind == "real"
        else random.integers(1, largest + 1, present.shape)
    )
    return present * values.astype(float)


def as_counts(matrix):
    rows, columns = matrix.nonzero()
    offsets = np.searchsorted(rows, np.arange(len(matrix) + 1))
    return ss.Counts.tally(columns, offsets, matrix[rows, columns])


@pytest.mark.parametrize("take_minimum", [False, True])
@pytest.mark.parametrize("x_items", [600, 70])
@pytest.mark.parametrize(
    ("kind", "layouts"),
    [
        ("mixed", {"SparseLayout", "BitLayout", "DenseLayout"}),
        ("many bits", {"BitLayout"}),
        ("large", {"SparseLayout", "DenseLayout"}),
        ("real", {"SparseLayout", "DenseLayout"}),
    ],
)
def test_any_tile_is_exact_in_every_layout(kind, layouts, x_items, take_minimum):
    matrix = random_counts(kind)
    x, y = matrix[:x_items], matrix[x_items % len(matrix) :]
    product = LayoutProduct(as_counts(matrix), x_items, take_minimum, Workers(2))
    assert {type(layout).__name__ for layout in product._layouts} == layouts
    direct = take_minimum and kind != "many bits"
    expected = np.array([np.minimum(row, y).sum(axis=1) for row in x]) if direct else x @ y.T
    for size in ((600, 600), (37, 301)):
        for rows, columns in Tiling(expected.shape, False, *size):
            assert_allclose(
                product.tile(rows, columns), expected[rows, columns], 1e-13 * (kind == "real")
            )


def test_more_frequent_features_than_one_dense_block_holds():
    matrix = np.random.default_rng(0).integers(0, 4, (150, 1300)).astype(float)
    product = LayoutProduct(as_counts(matrix), 150, False, Workers(1))
    assert len(product._layouts) == 6
    assert_array_equal(product.tile(slice(0, 150), slice(0, 150)), matrix @ matrix.T)


def test_counts_beyond_float32_stay_exact():
    lengths = np.arange(4097, 4197)
    strings = ["a" * length for length in lengths]
    assert_array_equal(ss.gram(ss.Spectrum(1), strings), np.outer(lengths, lengths))
    with pytest.warns(ss.StructsimWarning, match="float32 rounds"):
        ss.gram(ss.Spectrum(1), strings, dtype=np.float32)


@pytest.mark.parametrize(
    "arguments",
    [([1, 2], [0, 3]), ([1, 2], [0, 2, 1, 2]), ([1], [0, 1], [-1]), ([1], [0, 1], [np.nan])],
)
def test_tally_refuses_what_compiled_code_could_not_survive(arguments):
    with pytest.raises(ValueError, match="offsets|weight"):
        ss.Counts.tally(*arguments)
