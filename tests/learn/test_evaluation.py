from unittest import mock

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_validate

import structsim as ss
from structsim import learn
from structsim.engine.workers import Workers
from structsim.learn.candidates import candidates
from structsim.learn.problem import Problem
from structsim.learn.targets import infer_task
from tests.conftest import EXAMPLES, ignore_notes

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
        assert result.scores[name][:2] == pytest.approx((scores.mean(), scores.std()))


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
        learn.evaluate(kernel, graphs, grid={"iterations": range(5)}, folds=2)
    # The other pass looks for duplicates.
    assert sorted(call.args[0].iterations for call in passes.call_args_list) == [3, 4]
    grid, model = {"iterations": [3, 0, 2]}, learn.SVC("precomputed")
    for settings, _, matrix in candidates(model, kernel, grid, train, test, Workers()):
        assert_array_equal(matrix, ss.gram(kernel.set_params(**settings), graphs, train))


@pytest.mark.parametrize("model", ["svm", "knn", "lda"])
def test_shuffled_targets_score_at_chance(model):
    shuffled = np.random.default_rng(0).permutation(READS.target)
    result = learn.evaluate(KERNEL, READS, shuffled, model=model, grid={"k": [2, 4, 6, 8]})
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
        result = learn.evaluate(KERNEL, READS, target.tolist())
    assert (
        result.scores == learn.evaluate(KERNEL, READS[np.delete(np.arange(120), [0, 5, 6])]).scores
    )
    assert (result.blank_targets, result.positions[0]) == (3, 1)


def test_few_items_get_fewer_folds_and_a_lone_item_its_own_class():
    with pytest.warns(ss.StructsimWarning) as notes:
        result = learn.evaluate(KERNEL, READS[:5], list("aabbc"))
    assert "so 2 are used" in str(notes[0].message)
    assert "'c' has 1 item for 2 folds" in str(notes[1].message)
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
        (None, {"model": learn.SVR(KERNEL), "task": "classification"}, "not for classification"),
        ([0, 1] * 60, {"model": "gp", "task": "classification"}, "not for classification"),
        (None, {"C": [1, -1]}, "C must be positive"),
    ],
)
def test_bad_input_is_named(target, options, message):
    with pytest.raises(ValueError, match=message):
        learn.evaluate(KERNEL, READS, target, **options)


@pytest.mark.parametrize("classes", [2, 3])
def test_every_score_equals_scikit_learns(classes):
    target = np.random.default_rng(0).integers(classes, size=120)
    result = learn.evaluate(
        KERNEL, READS[:60], target[:60], test=READS[60:], test_y=target[60:], model="knn"
    )
    truth, said, decisions = result.truth, result.predictions, result.decisions
    average, binary = ("binary", truth) if classes == 2 else ("macro", np.eye(3)[truth])
    expected = {
        "accuracy": metrics.accuracy_score(truth, said),
        "balanced_accuracy": metrics.balanced_accuracy_score(truth, said),
        "precision": metrics.precision_score(truth, said, average=average),
        "recall": metrics.recall_score(truth, said, average=average),
        "f1": metrics.f1_score(truth, said, average=average),
        "roc_auc": metrics.roc_auc_score(binary, decisions),
        "pr_auc": metrics.average_precision_score(binary, decisions),
    }
    assert {name: result.scores[name].mean for name in expected} == pytest.approx(expected)
    assert_array_equal(result.contingency, metrics.confusion_matrix(truth, said))


def test_the_break_even_point_is_where_precision_meets_recall_and_curves_have_their_areas():
    result = learn.evaluate(KERNEL, READS[:60], test=READS[60:], positive="motif")
    recall, precision = result.pr_curve()
    assert result.scores["break_even"].mean in recall[recall == precision]
    assert metrics.auc(*result.roc_curve()) == pytest.approx(result.scores["roc_auc"].mean)


def test_the_interval_of_an_accuracy_is_the_binomial_one():
    accuracy = learn.evaluate(KERNEL, READS, bootstrap=4000).scores["accuracy"]
    half = 1.96 * np.sqrt(accuracy.mean * (1 - accuracy.mean) / 120)
    assert accuracy[2:] == pytest.approx((accuracy.mean - half, accuracy.mean + half), abs=0.012)


def test_measures_are_compared_on_the_same_folds_and_samples():
    weak, same, strong = learn.compare(
        [ss.Spectrum(k).normalized() for k in (1, 1, 7)], READS, repeats=2, folds=3
    )
    assert weak.difference(same)["roc_auc"] == (0, 0, 0, 0)
    assert strong.difference(weak)["roc_auc"].low > 0.1
    assert len(strong.chosen) == 6


def test_copies_are_pointed_out_and_groups_keep_them_from_leaking():
    twice = READS[np.tile(np.arange(60), 2)].annotate(ids=range(120))
    target = np.tile(np.random.default_rng(1).integers(2, size=60), 2)
    target[60] = 1 - target[0]
    leaky = learn.evaluate(KERNEL, twice, target)
    assert leaky.duplicates.conflicting == [["0", "60"]]
    assert len(leaky.duplicates.leaked) > 100
    assert leaky.scores["accuracy"].mean > 0.85
    for groups in ("duplicates", np.arange(120) % 60):
        honest = learn.evaluate(KERNEL, twice, target, groups=groups)
        assert not honest.duplicates.leaked
        assert honest.scores["accuracy"].mean < 0.7


def test_groups_hold_in_the_inner_folds_too():
    problem = Problem(KERNEL, (READS, None), None, "svm", None, None, None, Workers())
    problem.set_grid({}, 0)
    groups = np.arange(120) // 7
    inner = problem.search([(np.arange(120), [])], 3, 0, groups, None)._inner
    assert len(inner) == 3
    assert not any(set(groups[a]) & set(groups[b]) for _, (a, b) in inner)


def test_a_precomputed_matrix_scores_like_its_measure():
    gram = ss.gram(KERNEL, READS)
    assert (
        learn.evaluate("precomputed", gram, READS.target).scores
        == learn.evaluate(KERNEL, READS).scores
    )


def test_tuning_and_fitting_build_one_matrix():
    with mock.patch.object(
        ss.Spectrum, "compare", autospec=True, side_effect=ss.Spectrum.compare
    ) as spy:
        model = learn.tune(KERNEL, READS)
    assert spy.call_count == 1
    direct = learn.SVC(KERNEL, C=model.chosen_["C"]).fit(READS, READS.target)
    assert_array_equal(model.decision_function(READS), direct.decision_function(READS))


@ignore_notes
@pytest.mark.parametrize(
    ("file", "target", "score", "expected", "noise"),
    [
        ("BBBP.csv", "p_np", "roc_auc", (0.916, 0.923, 0.919), 0.015),
        ("bace.csv", "Class", "roc_auc", (0.896, 0.901, 0.900), 0.015),
        (
            "ESOL_delaney-processed.csv",
            "measured log solubility in mols per litre",
            "rmse",
            (0.96, 0.73, 0.73),
            0.05,
        ),
    ],
)
def test_molecules_score_as_they_do_with_rdkit_and_scikit_learn(
    real_data, file, target, score, expected, noise
):
    measures = [
        ss.Morgan(counts=False, bits=2048),
        ss.Morgan(),
        ss.WeisfeilerLehman(2, match="jaccard"),
    ]
    results = learn.compare(measures, ss.read(real_data / "molecules" / file, target), folds=5)
    assert [result.scores[score].mean for result in results] == pytest.approx(expected, abs=noise)


def test_class_weights_go_to_the_classes_that_they_name():
    model = learn.OnEmbedding(KERNEL, LogisticRegression(class_weight={1: 1000}), n_components=2)
    assert set(learn.evaluate(KERNEL, READS, 1 + np.arange(120) % 2, model=model).predictions) == {
        1
    }


def test_scores_on_other_folds_have_no_paired_difference():
    first, second = (learn.evaluate(KERNEL, READS, C=1, random_state=seed) for seed in (0, 1))
    with pytest.raises(ValueError, match="same folds"):
        first.difference(second)
