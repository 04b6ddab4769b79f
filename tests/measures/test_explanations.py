"""Explanations against the rule of attribution, written the slow and obvious way."""

import math
from collections import Counter
from unittest import mock

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from rdkit import Chem
from rdkit.Chem import rdFingerprintGenerator

import structsim as ss
from structsim.engine.workers import Workers
from structsim.io.measure_text import format_measure
from structsim.measures.explanation import by_change, by_part, results, sums
from structsim.measures.feature import measure as feature_measure
from structsim.measures.string.word_scores import WordScores
from tests.conftest import ignore_notes
from tests.measures import naive, naive_strings
from tests.measures.cases import CASES
from tests.measures.kinds import DIRECTED, DNA, LABELLED, MOLECULES, MULTISETS, PROTEIN, TEXT
from tests.measures.naive_graphs import wl_levels

pytestmark = ignore_notes
few = settings(max_examples=max(settings().max_examples // 3, 1))
WL = ss.WeisfeilerLehman


def inner(measure):
    return getattr(measure, "measure", measure)


def draw_sum(data, measure, kind):
    """A weighted sum, and the references and new items as they were drawn."""
    known, new = (data.draw(st.lists(kind.items, min_size=1, max_size=4)) for _ in range(2))
    references = measure.collect(kind.collect(known))
    weights = np.random.default_rng(len(known)).normal(size=len(known))
    total = sums.WeightedSum(measure.resolved(references), references, weights, Workers(1))
    return total, known, new, measure.collect(kind.collect(new), like=references)


@pytest.fixture
def _small_steps(monkeypatch):
    monkeypatch.setattr(feature_measure, "OCCURRENCES_PER_BATCH", 2)
    monkeypatch.setattr(by_part, "_MOST_KEPT_PLACES", 20)
    monkeypatch.setattr(sums, "_CELLS_PER_BAND", 4)
    monkeypatch.setattr(by_change, "_LETTERS_PER_BATCH", 1000)


COUNTING = [
    case
    for case in CASES
    if isinstance(case.measure, ss.FeatureMeasure | ss.GappedKmer)
    and not (isinstance(case.measure, ss.Subsequence) and case.kind is DNA)  # it refuses contigs
]
UNPLACED = (ss.Wiener, ss.Graphlets, ss.Subsequence, ss.Delta, ss.FeatureFunction)


@pytest.mark.parametrize(
    "case", COUNTING, ids=lambda c: f"{type(c.measure).__name__}-{c.kind.name}"
)
@settings(max_examples=max(settings().max_examples // 6, 1))
@given(data=st.data())
def test_features_and_parts_add_up_to_the_value(case, data):
    for measure in (case.measure, case.measure.normalized()):
        total, _, _, items = draw_sum(data, measure, case.kind)
        expected = ss.gram(total.measure, items, total.references) @ total.weights
        for one, value in zip(results.explanations(total, items), expected, strict=True):
            found = [one.value, one.features.values.sum()]
            if not isinstance(case.measure, UNPLACED):
                assert len(one.parts) == len(one.part_names)
                found.append(one.parts.sum())
            assert_allclose(found, value, atol=1e-9 * (1 + np.abs(one.features.values).sum()))


def in_windows(measure, text, alphabet):
    """Each occurrence's feature, and the positions that it covers."""
    kept = [i for i, letter in enumerate(text) if alphabet == "text" or letter not in "-."]
    letters, k = naive_strings.folded(text, alphabet), measure.k
    if isinstance(measure, ss.GappyPair):
        shapes = [[*range(k), *range(k + gap, 2 * k + gap)] for gap in range(measure.gap + 1)]
    else:
        shapes = [range(width) for width in range(measure.min_k or k, k + 1)]
    for shape in shapes:
        for start in range(len(letters) - shape[-1]):
            window = letters[start : start + shape[-1] + 1]
            if naive_strings.is_clean(window, alphabet):
                word = "".join(letter if i in shape else "." for i, letter in enumerate(window))
                word = min(word, naive_strings.opposite(word)) if measure.canonical else word
                yield word, [kept[start + i] for i in shape]


def at_roots(measure, graph, _):
    for level, labels in enumerate(wl_levels(graph, measure.iterations, measure.edge_labels)):
        yield from (((level, label), [node]) for node, label in labels.items())


def at_ends(_, graph, __):
    for a, lengths in nx.all_pairs_shortest_path_length(graph):
        for b in (b for b in lengths if b > a):
            yield (frozenset(graph.nodes[n]["label"] for n in (a, b)), lengths[b]), [a, b]


def in_environments(measure, smiles, _):
    molecule, details = Chem.MolFromSmiles(smiles), rdFingerprintGenerator.AdditionalOutput()
    details.AllocateBitInfoMap()
    generator = rdFingerprintGenerator.GetMorganGenerator(measure.radius)
    generator.GetSparseCountFingerprint(molecule, additionalOutput=details)
    for key, places in details.GetBitInfoMap().items():
        for centre, radius in places:
            atoms = {centre}
            for _ in range(radius):
                atoms |= {
                    n.GetIdx() for a in atoms for n in molecule.GetAtomWithIdx(a).GetNeighbors()
                }
            yield key % (measure.bits or 2**32), atoms


def naive_contributions(measure, x, references, weights):
    match, terms = inner(measure).match, Counter()
    for y, weight in zip(references, weights, strict=True):
        shared = {u: x[u] * y[u] if match == "dot" else min(x[u], y[u]) for u in x}
        value = naive.match(match, x, y)
        if measure is not inner(measure):
            value = naive.cosine(lambda a, b: naive.match(match, a, b), x, y)
        for feature, term in shared.items():
            terms[feature] += weight * value * term / (sum(shared.values()) or 1)
    return terms


PLACED = [
    (ss.Spectrum(3, canonical=True, min_k=1).normalized(), DNA, in_windows),
    (ss.Spectrum(2, match="min").normalized(), PROTEIN, in_windows),
    (ss.Spectrum(2, match="dice", counts=False), TEXT, in_windows),
    (ss.GappyPair(1, 2), DNA, in_windows),
    (WL(2, match="min").normalized(), LABELLED, at_roots),
    (WL(1, match="overlap"), DIRECTED, at_roots),
    (ss.ShortestPath(match="jaccard"), LABELLED, at_ends),
    (ss.Morgan(), MOLECULES, in_environments),
    (ss.Morgan(counts=False, bits=16), MOLECULES, in_environments),
]


@pytest.mark.usefixtures("_small_steps")
@pytest.mark.parametrize(
    ("measure", "kind", "occurrences"), PLACED, ids=[format_measure(row[0]) for row in PLACED]
)
@few
@given(data=st.data())
def test_contributions_and_weights_follow_the_rule(measure, kind, occurrences, data):
    def count(item):
        found = [feature for feature, _ in occurrences(inner(measure), item, kind.name)]
        return Counter(found if getattr(inner(measure), "counts", True) else set(found))

    total, known, new, items = draw_sum(data, measure, kind)
    references = list(map(count, known))
    for item, one in zip(new, results.explanations(total, items), strict=True):
        terms = naive_contributions(measure, count(item), references, total.weights)
        assert_allclose(one.features.values, sorted(terms.values(), reverse=True), atol=1e-12)
        if occurrences is in_windows:
            assert dict(zip(*one.features, strict=True)) == pytest.approx(terms)
        found, parts = list(occurrences(inner(measure), item, kind.name)), np.zeros(len(one.parts))
        repeats = Counter(feature for feature, _ in found)
        for feature, covered in found:
            parts[list(covered)] += terms[feature] / repeats[feature] / len(covered)
        assert_allclose(one.parts, parts, atol=1e-12)
    weights = [
        naive_contributions(measure, Counter([feature]), references, total.weights)[feature]
        for feature in set().union(*references)
    ]
    assert_allclose(results.ranked_weights(total, None).values[::-1], sorted(weights), atol=1e-12)


@pytest.mark.parametrize(("kind", "seconds"), [(DNA, 0), (DNA, math.inf), (PROTEIN, 0)])
@few
@given(data=st.data())
def test_a_gapped_kmer_window_gets_its_matches_with_all_the_references(kind, seconds, data):
    measure = ss.GappedKmer(4, 2, 1)
    total, known, new, items = draw_sum(data, measure.normalized(), kind)

    def value(x, y):
        return naive_strings.gapped_kmer(measure, x, y, kind.name)

    def weight(word):
        pairs = zip(known, total.weights, strict=True)
        return sum(w * value(word, y) / (math.sqrt(value(y, y)) or 1) for y, w in pairs)

    with mock.patch.object(WordScores, "seconds", staticmethod(lambda _: seconds or 1e-12)):
        ranking, found = results.ranked_weights(total, None), results.explanations(total, items)
    assert_allclose(ranking.values, list(map(weight, ranking.names)), atol=1e-9)
    for text, one in zip(new, found, strict=True):
        parts = np.zeros(len(text))
        for word, covered in in_windows(ss.Spectrum(4), text, kind.name):
            parts[covered] += weight(word) / math.sqrt(value(text, text)) / 4
        assert_allclose(one.parts, parts, atol=1e-9)


@pytest.mark.usefixtures("_small_steps")
@pytest.mark.parametrize(
    ("measure", "kind"),
    [
        (ss.GappedKmer(4, 2, 1).normalized(), DNA),
        (ss.GappedKmer(3, 1, 2), PROTEIN),
        (ss.KmerJaccard(3), DNA),
        (ss.Spectrum(2).normalized(), TEXT),
        (ss.Spectrum(1) * ss.Spectrum(2, match="min"), DNA),
    ],
)
@few
@given(data=st.data())
def test_the_effect_of_a_change_is_the_difference_that_it_makes(measure, kind, data):
    total, _, new, items = draw_sum(data, measure, kind)
    letters, found = by_change.effects_of_changes(total, items)
    for text, effects in zip(new, found, strict=True):
        changed = [text[:i] + new + text[i + 1 :] for i in range(len(text)) for new in letters]
        values = ss.gram(measure, kind.collect([text, *changed]), total.references) @ total.weights
        expected = (values[1:] - values[0]).reshape(len(text), len(letters))
        expected[[kind is not TEXT and letter in "-.|" for letter in text]] = np.nan
        assert_allclose(effects, expected, atol=1e-9)


@pytest.mark.parametrize("measure", [ss.Jaccard(), ss.Dice(), ss.Overlap()])
@few
@given(MULTISETS.items, MULTISETS.items)
def test_a_similarity_is_shared_out_over_each_of_its_items(measure, first, second):
    for one in ss.explain_similarity(measure, first, second):
        assert one.parts.sum() == pytest.approx(measure(first, second))


def test_both_items_add_up_to_a_similarity_that_depends_on_their_order():
    found = ss.explain_similarity(ss.Containment(2, both_strands=False), "abc", "xbcde")
    assert_allclose(found[0].parts, [0, 0.25, 0.25])
    assert_allclose(found[1].parts, [0, 0.25, 0.25, 0, 0])


@pytest.mark.parametrize("measure", [ss.Morgan(0), WL(0, match="jaccard")])
def test_the_parts_of_a_molecule_are_its_atoms_as_rdkit_numbers_them(measure):
    one, _ = ss.explain_similarity(measure, *ss.Molecules(["[2H]OCCl", "ClC(F)F"]))
    assert one.part_names == ["H", "O", "C", "Cl"]
    assert_allclose(one.parts, [0, 0, 0, one.value])
    assert one.value > 0


def test_a_short_subtree_is_spelled_out_and_a_long_one_is_cut():
    assert "level 2: *(-*(-*, -*))" in ss.features(WL(2), [nx.path_graph(3)]).columns
    [name] = (n for n in ss.features(WL(4), [nx.complete_graph(4)]).columns if "level 4" in n)
    assert name.startswith("level 4: *(-*, -*, -*) #")


@pytest.mark.parametrize(
    ("measure", "alphabet", "letters"),
    [
        (ss.GappedKmer(10, 4, 6), "protein", "ACDEFGX"),
        (ss.GappedKmer(4, 2, None, weighting="lsgkm"), "protein", "ACDE"),
        (ss.GappedKmer(13, 7, 6), "dna", "AAACCGTT-N"),
    ],
)
def test_words_are_weighed_against_many_windows_as_the_kernel_would(measure, alphabet, letters):
    rng, clean = np.random.default_rng(0), list(letters.strip("X-N"))
    strings = ss.Strings(list(map("".join, rng.choice(list(letters), (99, 250)))), alphabet)
    words = ss.Strings(list(map("".join, rng.choice(clean, (30, measure.length)))), alphabet)
    weights = rng.random(len(strings))
    found = measure.word_sums(words, strings, weights, Workers(1))
    assert_allclose(found, ss.gram(measure, words, strings) @ weights)


def test_a_folded_bit_is_named_after_the_molecules_own_atoms():
    total = sums.WeightedSum(ss.Morgan(0, bits=1), ss.Molecules(["C"]), np.ones(1), Workers(1))
    found = results.explanations(total, ss.Molecules(["O", "N"]))
    assert [one.features.names for one in found] == [
        [f"radius 0: [{x}] #0"] for x in ("OH2", "NH3")
    ]
