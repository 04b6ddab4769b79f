"""Values worked out by hand, most of them where another library is wrong or surprising."""

import math
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from rdkit import Chem

import structsim as ss
from tests.conftest import ignore_notes
from tests.measures import naive, naive_numeric, naive_strings

P3, K3 = nx.path_graph(3), nx.complete_graph(3)


def weighted_path(*weights):
    return nx.Graph([(i, i + 1, {"weight": weight}) for i, weight in enumerate(weights)])


def dna(*sequences):
    return list(ss.Strings(sequences, "dna"))


def molecules(*smiles):
    return list(ss.Molecules(smiles))


def kekulised(smiles):
    molecule = Chem.MolFromSmiles(smiles)
    Chem.Kekulize(molecule, clearAromaticFlags=True)
    return molecule


def half_sanitised(smiles):
    molecule = Chem.MolFromSmiles(smiles, sanitize=False)
    molecule.UpdatePropertyCache()
    return molecule


ASPIRIN = Chem.MolFromSmiles("CC(=O)Oc1ccccc1C(=O)O")
P3_AND_A_NODE = nx.disjoint_union(P3, nx.empty_graph(1))
WL = ss.WeisfeilerLehman().normalized()


@ignore_notes
@pytest.mark.parametrize(
    ("measure", "x", "y", "expected"),
    [
        (ss.ShortestPath(), P3, P3, 5),
        (ss.ShortestPath(), P3, K3, 6),
        (ss.ShortestPath(), weighted_path(0.1, 0.2), weighted_path(0.3), 1),
        (ss.ShortestPath(), weighted_path(9.9999999996), weighted_path(10), 1),
        (ss.ShortestPath(), weighted_path(1.00000001), weighted_path(1), 0),
        (ss.ShortestPath(), weighted_path(1e-30, 2e-30), weighted_path(3e-30), 1),
        (ss.ShortestPath().normalized(), nx.empty_graph(3), P3, 0),
        (ss.WeisfeilerLehman(2), nx.path_graph(2), nx.path_graph(2), 12),
        (ss.WeisfeilerLehman(2, match="min"), P3_AND_A_NODE, P3_AND_A_NODE, 12),
        (WL, P3, P3.to_directed(), 1),
        (WL, ASPIRIN, Chem.AddHs(ASPIRIN), 1),
        (WL, *molecules("N->[Pt]", "[Pt]<-N"), 1),
        (WL, *molecules("[2H]OC", "OC"), 1),
        (WL, kekulised("c1ccccc1O"), Chem.MolFromSmiles("Oc1ccccc1"), 1),
        (WL, kekulised("CN=c1ssc(=S)n1C"), Chem.MolFromSmiles("CN=c1ssc(=S)n1C"), 1),
        (ss.Morgan(), kekulised("[Fe]<-[cH-]1cccc1"), "[Fe]<-[cH-]1cccc1", 1),
        (WL, kekulised("O=c1cc1"), Chem.MolFromSmiles("O=c1cc1"), 1),
        (ss.Morgan(), ASPIRIN, Chem.AddHs(ASPIRIN), 1),
        (ss.Morgan(), "C1=CC=CC=C1O", "c1ccccc1O", 1),
        (ss.Morgan(), Chem.MolFromSmiles("C1=CC=CC=C1", sanitize=False), "c1ccccc1", 1),
        (ss.Morgan(), half_sanitised("C1CC1"), "C1CC1", 1),
        (ss.Morgan(), half_sanitised("[H]C1=CC=CC=C1"), "c1ccccc1", 1),
        (ss.Morgan(), "C1CCCCC1", "C1CCCCCCCCCCC1", 0.5),
        (ss.Morgan(), "C", "C", 1),
        (ss.Spectrum(3), "ACGT", "ACGT", 2),
        (ss.Spectrum(3), "AAGT", "CCGT", 0),
        (ss.Spectrum(3), "ACGT", "acgt", 0),
        (ss.Spectrum(4, canonical=True).normalized(), *dna("ACGTAAAA", "ACGTCCCC"), 0.2),
        (ss.Spectrum(3).normalized(), *dna("ACGTTGCA", "acguugca"), 1),
        (ss.Spectrum(3, canonical=True), *dna("NNNNN", "AAAAATTTT"), 0),
        (ss.Spectrum(np.int8(3)), "abc", "abc", 1),
        (ss.Spectrum(10**12), "abc", "abc", 0),
        (ss.Tanimoto(), Counter(a=3, b=1), Counter(a=1, c=1), 0.2),
        (ss.Jaccard(), {1, 2.0, "3"}, {True, np.int64(2), 3}, 0.5),
        (ss.DTW(), [0, 0, 0], [1, 2, 3], math.sqrt(14)),
        (ss.DTW(cost="euclidean"), [0, 0, 0], [1, 2, 3], 6),
        (ss.DTW(), [0, 3, 2], [0, 0, 0], math.sqrt(13)),
        (ss.DTW(radius=1), [0, 1, 0, 2], [0, 2, 2, 2, 0], math.sqrt(7)),
        (ss.DTW(), np.arange(8, dtype=np.float32)[::2], np.array([0, 2, 4, 7], np.uint8), 1),
    ],
)
def test_a_pair_has_its_known_value(measure, x, y, expected):
    assert measure(x, y) == measure(y, x) == pytest.approx(expected, rel=1e-14)


def test_chemistry_tells_molecules_apart():
    assert WL(*molecules("c1ccccc1", "C1CCCCC1")) < 1
    assert WL(*molecules("N->[Pt]", "N.[Pt]")) < 1


def test_a_window_of_7_percent_of_100_is_radius_7():
    x, y = np.eye(100)[[40, 48]]
    assert (
        ss.DTW(window=np.float32(0.07))(x, y)
        == ss.DTW(window=0.07)(x, y)
        == ss.DTW(radius=7)(x, y)
        > ss.DTW(radius=8)(x, y)
    )


@pytest.mark.parametrize("params", [{}, {"radius": 4}, {"window": 0.1}])
@pytest.mark.parametrize("channels", [1, 2])
def test_dtw_is_right_when_lanes_hold_series_of_very_different_lengths(params, channels):
    random = np.random.default_rng(0)
    series = [
        random.normal(size=(length, channels)) for length in [*random.integers(1, 60, 33), 200, 210]
    ]
    expected = [[naive_numeric.dtw(ss.DTW(**params), x, y) for y in series] for x in series[:6]]
    assert_allclose(ss.distances(ss.DTW(**params), series)[:6], expected, 1e-12)


@ignore_notes
def test_a_graph_with_more_pairs_than_one_batch_is_counted_whole():
    graphs = [P3, nx.path_graph(1500), nx.empty_graph(0), K3]
    counts, columns = ss.features(ss.ShortestPath(), graphs)
    by_name = dict(zip(columns, counts.toarray().T.tolist(), strict=True))
    assert by_name["* and * at 1"] == [2, 1499, 0, 3]
    assert [by_name[f"* and * at {d}"][1] for d in range(1, 1500)] == list(range(1499, 0, -1))


def test_a_5_megabase_record_is_used_whole():
    assert ss.Spectrum(4)(*dna("A" * 5_000_000 + "CGT", "ACGTAAAA")) == 4_999_997 + 1


def test_strings_that_are_counted_in_pieces_lose_and_repeat_nothing():
    random, measure = np.random.default_rng(0), ss.Spectrum(5, canonical=True)
    texts = ["".join(random.choice(list("ACGT"), size)) for size in (9, 300_000, 30, 140_000)]
    counts = [naive_strings.spectrum(measure, text, "dna") for text in texts]
    expected = [[naive.match("dot", x, y) for y in counts] for x in counts]
    assert_array_equal(ss.gram(measure, dna(*texts)), expected)


def test_long_kmers_of_thue_morse_strings_do_not_collide():
    bits = [bin(i).count("1") % 2 for i in range(4096)]
    assert ss.Spectrum(4096)(*("".join(pair[bit] for bit in bits) for pair in ("ab", "ba"))) == 0


def test_ambiguous_kmers_are_counted_for_the_user():
    with pytest.warns(ss.StructsimWarning, match="skipped 3 3-mers"):
        ss.gram(ss.Spectrum(3), dna("ACGNACG"))


@ignore_notes
def test_a_record_shorter_than_k_is_no_nearer_than_an_unrelated_one():
    distances = ss.distances(ss.Spectrum(3).normalized(), ["AAAA", "A", "CCCC"])
    assert_array_equal(distances, math.sqrt(2) * (1 - np.eye(3)))


def test_equal_items_with_real_weights_are_at_distance_zero():
    class Weighted(ss.Jaccard):
        match = "dot"

    random = np.random.default_rng(0)
    rows = random.random((200, 100)) * (random.random((200, 100)) < np.linspace(0, 0.3, 100))
    for measure in (Weighted(), Weighted().normalized()):
        assert not ss.distances(measure, rows, rows.copy()).diagonal().any()


def test_feature_names_are_readable():
    def names(measure, items):
        return {name.split(" #")[0] for name in ss.features(measure, items).columns}

    assert names(ss.Spectrum(2, canonical=True), dna("ttg")) == {"AA", "CA"}
    assert names(ss.Jaccard(), ss.Sets([{"x"}, {"y"}])[:1]) == {"x"}
    assert {"radius 1 around [CH2]: [CH3][CH2][OH]", "radius 0: [Na+]"} <= names(
        ss.Morgan(1), ["CCO.[Na+]"]
    )
    assert "level 1: [OH1;!R](SINGLE-[CH3;!R])" in names(ss.WeisfeilerLehman(1), molecules("CO"))


def test_the_mitochondria_share_their_known_part_of_21_mers(real_data):
    genomes = [
        ss.read(real_data / f"sequences/genomes/MT-{name}.fa") for name in ("human", "orang")
    ]
    spectrum = ss.Spectrum(21, canonical=True)
    kmers = [set(ss.features(spectrum, genome).columns) for genome in genomes]
    assert ss.Jaccard()(*kmers) == pytest.approx(0.0361, abs=5e-5)


@ignore_notes
def test_real_molecules_have_the_graphs_and_features_that_rdkit_gives(real_data):
    items = ss.read(real_data / "molecules/BBBP.csv")[::12]
    smiles = [Chem.MolToSmiles(molecule) for molecule in items]
    graphs = [naive.molecule_graph(text) for text in smiles]
    assert_array_equal(ss.gram(WL, items), ss.gram(WL, graphs))
    counts = [naive.morgan(ss.Morgan(), text) for text in smiles]
    assert_array_equal(ss.gram(ss.Morgan(), items), ss.gram(ss.Jaccard(), counts))
