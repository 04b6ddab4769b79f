"""Explanations of fitted models."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import structsim as ss
from structsim import learn
from tests.conftest import ignore_notes

MOTIF, OPPOSITE = "GATTACAG", "CTGTAATC"
KERNEL = ss.Spectrum(2, match="min").normalized()
WORDS = ["".join(row) for row in np.random.default_rng(0).choice(list("abcd"), (40, 9))]
NUMBERS = np.array([word.count("a") - word.count("b") for word in WORDS])


def totals(found):
    return [one.intercept + one.parts.sum() for one in found]


@pytest.fixture(scope="module")
def planted():
    """Reads, of which every second holds the motif, and where it starts."""
    rng = np.random.default_rng(1)
    letters, starts = rng.choice(list("ACGT"), (200, 50)), rng.integers(0, 42, 200)
    for read, start in zip(letters[1::2], starts[1::2], strict=True):
        read[start : start + 8] = list(MOTIF)
    return ss.Strings(list(map("".join, letters)), "dna", target=np.arange(200) % 2), starts


@pytest.mark.parametrize(
    "measure", [ss.Spectrum(8), ss.Spectrum(8, True, "jaccard"), ss.GappedKmer()], ids=repr
)
def test_a_planted_motif_ranks_first(planted, measure):
    reads, starts = planted
    model = learn.SVC(measure.normalized()).fit(reads[:180], reads.target[:180])
    best = learn.feature_weights(model, 1).names[0]
    assert MOTIF in best or OPPOSITE in best
    unseen = reads[181::2]
    found = zip(learn.explain(model, unseen), learn.letter_effects(model, unseen), strict=True)
    for (one, changes), start in zip(found, starts[181::2], strict=True):
        assert start <= one.parts.argmax() < start + 8
        assert start <= changes.effects.sum(axis=1).argmin() < start + 8


@pytest.mark.parametrize(
    "model",
    [
        learn.SVC(KERNEL),
        learn.NuSVC(KERNEL, nu=0.3),
        learn.SVR(KERNEL, normalize_y=True),
        learn.SVR(KERNEL, epsilon=100),
        learn.NuSVR(KERNEL),
        learn.OneClassSVM(KERNEL),
        learn.KernelRidge(KERNEL, normalize_y=True),
        learn.KernelRidge(ss.Spectrum(2, match="overlap")),
        learn.GaussianProcessRegressor(KERNEL),
    ],
)
@ignore_notes
def test_contributions_and_intercept_add_up_to_the_decision(model):
    model.fit(WORDS[:30], NUMBERS[:30] > 0 if hasattr(model, "probability") else NUMBERS[:30])
    decide, new = getattr(model, "decision_function", model.predict), [*WORDS[25:], "", "xyz"]
    assert_allclose(totals(learn.explain(model, new)), decide(new), atol=1e-12)
    assert learn.explain(model, []) == learn.letter_effects(model, []) == []
    if len(model.items_):
        [changes] = learn.letter_effects(model, ["abca"])
        assert changes.effects[1, 3] == pytest.approx(np.diff(decide(["abca", "adca"]))[0])
    assert len(learn.feature_weights(model, 2).names) == 4 * bool(len(model.items_))


def test_either_of_two_classes_can_be_the_positive_one():
    model = learn.SVC(KERNEL).fit(WORDS, np.where(NUMBERS > 0, "yes", "no"))
    assert learn.explain(model, WORDS)[0].of == "yes"
    assert_allclose(totals(learn.explain(model, WORDS, of="no")), -model.decision_function(WORDS))


def test_one_of_many_classes_stands_against_one_rival_or_all():
    model = learn.SVC(KERNEL).fit(WORDS, NUMBERS.clip(-1, 2))
    pairs = np.zeros((4, 4, len(WORDS)))
    pairs[np.triu_indices(4, 1)] = model.pair_decisions(WORDS).T
    pairs = pairs - pairs.transpose(1, 0, 2)
    for own, rival in zip(*np.nonzero(1 - np.eye(4)), strict=True):
        found = learn.explain(model, WORDS, of=own - 1, against=rival - 1)
        assert_allclose(totals(found), pairs[own, rival], atol=1e-12)
    found, predicted = learn.explain(model, WORDS), model.predict(WORDS)
    assert [one.of for one in found] == predicted.tolist()
    assert [one.id for one in found] == list(map(str, range(40)))
    assert_allclose(totals(found), pairs.sum(axis=1)[predicted + 1, range(40)] / 3, atol=1e-12)
    with pytest.raises(ValueError, match="pass of="):
        learn.feature_weights(model)


def test_text_changes_to_the_same_letters_whatever_the_class():
    model = learn.SVC(ss.Spectrum(1)).fit(["aa", "bb", "cc"], [0, 1, 2])
    [changes] = learn.letter_effects(model, ["a"], of=0, against=1)
    decisions = model.pair_decisions(["a", "b", "c"])[:, 0]
    assert changes.letters == "abc"
    assert_allclose(changes.effects[0], decisions - decisions[0])


def test_cleaning_that_new_molecules_ask_for_is_explained_as_it_is_predicted():
    salts = ["CC(=O)[O-].[Na+]", "CCN.Cl", "CCO"]
    model = learn.KernelRidge(ss.Morgan()).fit(salts, [1, 2, 3])
    clean = ss.Molecules(salts, strip_salts=True)
    assert_allclose(totals(learn.explain(model, clean)), model.predict(clean))


def test_what_cannot_be_explained_says_the_way_out():
    classes = NUMBERS > 0
    model = learn.SVC(KERNEL).fit(WORDS, classes)
    ridge = learn.KernelRidge(ss.Subsequence(2)).fit(WORDS, NUMBERS)
    sets = learn.SVC(ss.Jaccard()).fit([{1}, {2}], [0, 1])
    for unexplained, way_out in [
        (learn.SVC(KERNEL), "not fitted"),
        (learn.KNeighborsClassifier(KERNEL).fit(WORDS, classes), "fit an SVM"),
        (learn.SVC("precomputed").fit(np.eye(40), classes), "fit it on the items"),
        (learn.SVC(KERNEL * KERNEL).fit(WORDS, classes), "use one measure that counts"),
    ]:
        with pytest.raises((TypeError, ValueError), match=way_out):
            learn.explain(unexplained, WORDS)
    for call, way_out in [
        (lambda: learn.explain(model, WORDS, of="maybe"), "no class 'maybe'"),
        (lambda: learn.explain(model, WORDS, of=True, against=True), "name another"),
        (lambda: learn.explain(model, WORDS, against=True), "name both"),
        (lambda: learn.explain(ridge, WORDS, of=1), "no classes"),
        (lambda: learn.explain(ridge, WORDS)[0].parts, "explain by features"),
        (lambda: learn.feature_weights(model, 0), "top"),
        (lambda: learn.letter_effects(model, ["ab" * 6000]), "cut out a region"),
        (lambda: learn.letter_effects(sets, [{1}]), "only sequences"),
        (lambda: ss.explain_similarity(ss.Levenshtein(), "a", "b"), "is a distance"),
    ]:
        with pytest.raises((TypeError, ValueError), match=way_out):
            call()
