"""Combined measures in use, and the checks on a user's own."""

from unittest import mock

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import GridSearchCV

import structsim as ss
from structsim import learn
from structsim.io.measure_text import parse_measure
from tests.conftest import EXAMPLES, ignore_notes

MOLECULES = ss.read(EXAMPLES / "synthetic_molecules.csv", target="class")
WL = ss.WeisfeilerLehman(1)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: -1 * WL, "must be positive"),
        (lambda: WL + -1, "must be positive"),
        (lambda: (WL + WL).set_params(iterations=2), "first__iterations or second__iterations"),
        (lambda: ss.SoftDTW(radius=1)([0], [0, 1]), "one length"),
        (lambda: ss.gram(ss.Subsequence(), ss.Strings(["A|C"], "dna")), "several contigs"),
        (
            lambda: ss.gram(
                ss.Linear(), pd.DataFrame({"a": [1], "b": [2]}), pd.DataFrame({"b": [2], "a": [1]})
            ),
            "same order",
        ),
        (lambda: parse_measure("linear**0.5"), "whole number"),
        (lambda: WL**0.5, "whole number"),
        (lambda: WL + ss.DTW(), "only one is a distance"),
        (lambda: ss.DTW() * ss.DTW(), "RBF"),
        (lambda: (ss.Linear() ** 9)([1e50], [1e50]), "too large"),
        (lambda: ss.Function(lambda a, b: None)(1, 2), "must return a number"),
        (lambda: ss.FeatureFunction(str.lower)("a", "b"), "list of features"),
        (lambda: ss.Part("a", ss.Delta())({"a": 1}, {"b": 1}), "item '1' has no part 'a'"),
        (lambda: ss.gram(ss.Part(0, ss.Morgan()), [["C"]] * 9 + [["junk"]]), "item 9"),
    ],
)
def test_what_would_not_be_a_kernel_or_has_no_value_is_refused(build, message):
    with pytest.raises((ValueError, TypeError), match=message):
        build()


def test_combinations_keep_track_of_being_true_kernels():
    assert sum([WL, 2 * ss.Morgan() ** 2]).is_psd
    assert not (ss.Jaccard() * ss.Overlap()).is_psd
    assert ss.RBF(2 * ss.Mahalanobis()).is_psd
    assert not ss.RBF(ss.Manhattan()).is_psd


def test_a_combination_is_tuned_like_any_measure():
    grid = {"measure__first__iterations": [0, 2], "measure__second__factor": [3]}
    search = GridSearchCV(learn.SVC(WL.normalized() + 1 * ss.Morgan()), grid, cv=2)
    chosen = search.fit(MOLECULES, MOLECULES.target).best_estimator_.measure_
    assert chosen.second == 3 * ss.Morgan()
    assert chosen.first.measure.iterations == search.best_params_["measure__first__iterations"]


def test_records_compare_a_repeated_part_once_and_keep_its_alphabet():
    proteins = list(ss.Strings(["MKVLA", "MKVWW"], "protein")) * 60
    records = list(zip(MOLECULES, proteins, strict=True))
    kernel = ss.Part(0, ss.Morgan()) * ss.Part(1, ss.Mismatch(3))
    expected = ss.gram(ss.Morgan(), MOLECULES) * ss.gram(ss.Mismatch(3), proteins)
    with mock.patch.object(
        ss.Mismatch, "compare", autospec=True, side_effect=ss.Mismatch.compare
    ) as spy:
        assert_array_equal(ss.gram(kernel, records), expected)
    assert len(spy.call_args.args[1]) == 2
    assert_array_equal(ss.gram(kernel, [(MOLECULES[0], "mkvla")], records), expected[:1])


def test_a_tables_rows_are_records_in_python_and_in_a_file(write):
    table = pd.DataFrame({"drug": ["CCO", "CCN", "CO"], "note": ["ab", "b", "b"], "y": [1, 2, 3]})
    kernel = parse_measure("(part:key=drug,measure=morgan) + (part:key=note,measure=spectrum,k=1)")
    expected = ss.gram(ss.Morgan(), table.drug) + ss.gram(ss.Spectrum(1), table.note)
    assert_array_equal(ss.gram(kernel, table), expected)
    records = ss.read(write("pairs.csv", table.to_csv(index=False)), "y", kind="records")
    assert_array_equal(ss.gram(kernel, records), expected)
    assert list(records.target) == [1, 2, 3]


def test_the_metric_check_returns_the_counterexample():
    series = [[0], [1, 2], [2, 3, 3]]
    verdict, table = ss.check_metric(ss.DTW(), series), ss.distances(ss.DTW(), series)
    i, j, k = verdict.items
    assert not verdict
    assert table[i, k] > table[i, j] + table[j, k]
    assert ss.check_metric(ss.Morgan(), MOLECULES)
    assert ss.check_metric(ss.Euclidean(), np.arange(40)[:, None] * [0.1, 0.3])


@pytest.mark.parametrize(
    ("function", "axiom", "items"),
    [
        (lambda a, b: a - b, "non-negativity", (0, 1)),
        (lambda a, b: a + b, "identity", (1, 1)),
        (lambda a, b: max(a - b, 2 * (b - a)), "symmetry", (0, 1)),
        (lambda a, b: (a - b) % 2, "distinctness", (0, 2)),
        (lambda a, b: (a - b) ** 2, "triangle inequality", (0, 1, 2)),
    ],
)
def test_a_users_distance_is_taken_on_no_trust(function, axiom, items):
    verdict = ss.check_metric(ss.Function(function, "metric"), range(3), distinct=True)
    assert (verdict.violated, verdict.items) == (axiom, items)


def test_the_kernel_check_returns_weights_with_a_negative_square():
    sets = [{1}, {2}, {1, 2}, {3}]
    verdict = ss.check_psd(ss.Overlap(), sets)
    gram = ss.gram(ss.Overlap(), sets)[np.ix_(verdict.items, verdict.items)]
    assert not verdict
    assert verdict.weights @ gram @ verdict.weights < -0.1
    assert ss.check_psd(WL, MOLECULES)
    assert not ss.check_psd([[1e20, 0, 0], [0, 1, 2], [0, 2, 1]])


@ignore_notes
@pytest.mark.parametrize("method", ["clip", "flip", "shift"])
def test_a_repair_gives_a_true_kernel_and_carries_over(method):
    series = np.random.default_rng(0).normal(size=(30, 5))
    kernel = ss.RBF(ss.DTW(), 0.1)
    values, vectors = np.linalg.eigh(gram := ss.gram(kernel, series))
    fixed = {"clip": values.clip(0), "flip": abs(values), "shift": values - values[0]}[method]
    transformer = learn.GramTransformer(kernel, repair=method)
    repaired = transformer.fit_transform(series)
    assert values[0] < -0.01
    assert_allclose(repaired, vectors * fixed @ vectors.T, atol=1e-12)
    expected = gram if method == "shift" else repaired
    assert_allclose(transformer.transform(series[:3]), expected[:3], atol=1e-12)


@pytest.mark.parametrize("kernel", [ss.Linear(), ss.DistanceKernel(ss.Euclidean())])
def test_centring_carries_the_training_mean_over(kernel):
    train, new = np.random.default_rng(0).normal(5, size=(2, 9, 3))
    rows = learn.GramTransformer(kernel, center=True).fit(train).transform(new)
    assert_allclose(rows, (new - train.mean(0)) @ (train - train.mean(0)).T, atol=1e-12)


@pytest.mark.parametrize("center", [False, True])
def test_alignment_is_the_cosine_to_the_ideal_matrix(center):
    gram, classes = ss.gram(WL, MOLECULES), np.arange(120) // 45
    ideal, centring = np.where(classes[:, None] == classes, 1, -0.5), np.eye(120) - center / 120
    first, second = (centring @ matrix @ centring for matrix in (gram, ideal))
    expected = np.vdot(first, second) / np.linalg.norm(first) / np.linalg.norm(second)
    assert learn.alignment(gram, classes, center=center) == pytest.approx(expected)
    assert learn.alignment(gram, ideal, center=center) == pytest.approx(expected)


def test_parts_are_read_as_their_measure_needs():
    reads = ss.Strings(["AACGTT", "aacgtt"], "dna")
    assert_array_equal(ss.gram(ss.Convolution(ss.Spectrum(2), lambda s: [s[:3], s[3:]]), reads), 4)
    table = pd.DataFrame({"age": ["1", "3"], "read": ["ACGT", "acgu"]})
    assert (
        ss.gram(ss.Part("age", ss.Linear()) * ss.Part("read", ss.Spectrum(4), "dna"), table)[0, 1]
        == 3
    )
    assert ss.distances(ss.Hausdorff(), pd.DataFrame([[0, 0], [1, 3]]))[0, 1] == 3


def test_counts_can_come_as_a_column_or_an_array():
    assert ss.FeatureFunction(lambda s: pd.Series(list(s)).value_counts())("aab", "acc") == 2
    assert ss.FeatureFunction(np.array)([3, 0, 1], [0, 3, 1]) == 1


def test_rounding_is_no_counterexample():
    far = np.arange(100)[:, None] / 100 + 1000
    assert ss.check_metric(ss.Linear() + 1, far)
    assert ss.distances(4 * ss.Linear(), [[1e9], [1e9 + 1]])[0, 1] == 2
