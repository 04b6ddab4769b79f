from unittest import mock

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_validate

import structsim as ss
from structsim import learn
from structsim.engine.workers import Workers
from structsim.learn.candidates import Candidates
from structsim.learn.targets import infer_task
from tests.conftest import EXAMPLES

KERNEL = ss.Spectrum(4).normalized()
READS = ss.read(EXAMPLES / "synthetic_reads.fasta")
MOLECULES = ss.read(EXAMPLES / "synthetic_molecules.csv", target="score")


def test_nested_scores_equal_scikit_learns_nested_search():
    def merit(model, x, y):
        return model.score(x, y) + roc_auc_score(y, model.decision_function(x))

    def folds(count):
        return StratifiedKFold(count, shuffle=True, random_state=0)

    search = GridSearchCV(
        learn.SVC(KERNEL), {"C": [0.5, 8], "measure__k": [3, 5]}, cv=folds(3), scoring=merit
    )
    expected = cross_validate(
        search, READS, READS.target, cv=folds(4), scoring=["accuracy", "roc_auc"]
    )
    result = learn.evaluate(KERNEL, READS, C=[0.5, 8], grid={"k": [3, 5]}, folds=4)
    for name in ("accuracy", "roc_auc"):
        scores = expected[f"test_{name}"]
        assert result.scores[name] == pytest.approx((scores.mean(), scores.std()))


def test_each_gram_matrix_is_built_once():
    with mock.patch.object(
        ss.Spectrum, "compare", autospec=True, side_effect=ss.Spectrum.compare
    ) as compare:
        learn.evaluate(KERNEL, READS, grid={"k": [3, 5]})
    assert [call.args[0].k for call in compare.call_args_list] == [3, 5]


@pytest.mark.parametrize("match", ["dot", "jaccard"])
def test_all_wl_depths_come_from_one_pass(match):
    graphs, kernel = (
        ss.read(EXAMPLES / "synthetic_graphs"),
        ss.WeisfeilerLehman(match=match).normalized(),
    )
    train, test, refine = graphs[:50], graphs[50:], ss.WeisfeilerLehman.labels_by_level
    with mock.patch.object(
        ss.WeisfeilerLehman, "labels_by_level", autospec=True, side_effect=refine
    ) as passes:
        learn.evaluate(kernel, graphs, grid={"iterations": range(4)}, folds=2)
    assert passes.call_count == 1
    for settings, matrix in Candidates(train, test, Workers()).matrices(
        kernel, {"iterations": [3, 0, 2]}
    ):
        assert_array_equal(matrix, ss.gram(kernel.set_params(**settings), graphs, train))


def test_shuffled_targets_score_at_chance():
    shuffled = np.random.default_rng(0).permutation(READS.target)
    result = learn.evaluate(KERNEL, READS, shuffled, grid={"k": [2, 4, 6, 8]})
    assert 0.35 < result.scores["roc_auc"].mean < 0.65


def test_a_tuned_width_scores_like_that_width_and_ignores_test_targets():
    series = ss.read(EXAMPLES / "synthetic_series.tsv")
    train, test, noisy = (
        series[:30],
        series[30:],
        np.random.default_rng(0).normal(size=60) + series.target,
    )
    tuned = learn.evaluate(ss.RBF(ss.DTW()), train, noisy[:30], test=test, test_y=noisy[30:])
    [chosen] = tuned.chosen
    centre, spread = noisy[:30].mean(), noisy[:30].std()
    model = learn.SVR(ss.RBF(ss.DTW(), chosen["gamma"]), C=chosen["C"], epsilon=0.05)
    errors = (
        model.fit(train, (noisy[:30] - centre) / spread).predict(test) * spread
        + centre
        - noisy[30:]
    )
    assert tuned.scores["rmse"].mean == pytest.approx(np.sqrt(np.mean(errors**2)), 1e-3)
    other = learn.evaluate(ss.RBF(ss.DTW()), train, noisy[:30], test=test, test_y=-noisy[30:])
    assert other.chosen == tuned.chosen


def test_regression_does_not_depend_on_the_targets_unit():
    plain = learn.evaluate(ss.Morgan(), MOLECULES)
    scaled = learn.evaluate(ss.Morgan(), MOLECULES, MOLECULES.target * 1e6 + 1e9)
    assert plain.task == "regression"
    assert plain.scores["rmse"].mean < 0.5 * plain.baseline["rmse"].mean
    assert scaled.scores["rmse"].mean == pytest.approx(plain.scores["rmse"].mean * 1e6, 1e-2)


def test_r2_of_the_mean_is_near_zero_even_with_tiny_folds():
    assert -0.3 < learn.evaluate(ss.Morgan(), MOLECULES[::6]).baseline["r2"].mean < 0


def test_blank_targets_are_left_out_and_counted():
    target = READS.target.copy()
    target[[0, 5, 6]] = ["", None, np.nan]
    with pytest.warns(ss.StructsimWarning, match="left out 3 items"):
        result = learn.evaluate(KERNEL, READS, target)
    assert result == learn.evaluate(KERNEL, READS[np.delete(np.arange(120), [0, 5, 6])])


def test_few_items_get_fewer_folds_and_a_lone_item_its_own_class():
    with pytest.warns(ss.StructsimWarning, match="so 2 are used"):
        result = learn.evaluate(KERNEL, READS[:5], list("aabbc"))
    assert (len(result.chosen), result.classes) == (2, ["a", "b", "c"])


@pytest.mark.parametrize(
    ("target", "task"),
    [
        (["a", "b", "c"], "classification"),
        ([0.5, 1.5, 0.5], "classification"),
        ([1.0, 2, 3] * 4, "classification"),
        ([1, 2, 3, 4], "regression"),
        (list(range(30)) * 3, "regression"),
        ([0.1, 0.2, 0.3] * 4, "regression"),
    ],
)
def test_the_target_says_which_task(target, task):
    assert infer_task(np.array(target)) == task


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        (["a"] * 120, {}, "two classes"),
        (["a"] * 119 + ["b"], {}, "two items each"),
        ([*map(str, range(119)), ">100"], {}, "the text '>100'"),
        ([f"{n} nM" for n in range(60)] * 2, {}, "looks like measurements"),
        ([np.nan] * 120, {}, "no item has a target"),
        (None, {"task": "regression"}, "needs numbers"),
        (None, {"test": READS, "test_y": [0, 1] * 60}, "same way in both"),
        (None, {"grid": {"size": [1]}}, "no parameter 'size'"),
        (None, {"C": [1, -1]}, "C must be positive"),
    ],
)
def test_bad_input_is_named(target, options, message):
    with pytest.raises(ValueError, match=message):
        learn.evaluate(KERNEL, READS, target, **options)
