from collections import Counter

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord
from numpy.testing import assert_array_equal
from rdkit import Chem
from rdkit.Chem import rdFingerprintGenerator

import structsim as ss
from structsim.data import molecules

WL = ss.WeisfeilerLehman(2)
ITEMS = [
    (ss.Graphs, [nx.path_graph(n) for n in (2, 3, 4, 6)], WL),
    (ss.Molecules, ["C", "CCO", "c1ccccc1", "[Na+].[Cl-]"], WL),
    (ss.Molecules, ["C", "CCO", "c1ccccc1", "[Na+].[Cl-]"], ss.Morgan()),
    (ss.Strings, ["ab", "abc", "bb", "é"], ss.Spectrum(1)),
    (ss.Sets, [{1}, {1, 2}, Counter(a=2), {2, 3, "a"}], ss.Jaccard()),
    (ss.Series, [[0], [1, 2], [3, 1, 2], [5, 5]], ss.DTW()),
    (ss.Vectors, [[0, 1], [1, 2], [3, 1], [5, 5]], ss.DTW()),
    (ss.Vectors, [[0, 1], [1, 2], [3, 1], [5, 5]], ss.Jaccard()),
]
KEYS = [
    np.s_[1:3],
    np.s_[::-2],
    np.s_[3:1],
    [3, 0, -1],
    [],
    np.array([1, 0, 1, 1], bool),
    ([2, 1], ...),
]


@pytest.mark.parametrize("key", KEYS, ids=str)
@pytest.mark.parametrize(("collection", "items", "measure"), ITEMS)
def test_ids_targets_and_values_follow_a_selection(collection, items, measure, key):
    whole, positions = collection(items, ids="abcd", target=[5, 6, 7, 8]), np.arange(4)[key]
    expected = ss.distances(measure, whole)[np.ix_(positions, positions)]
    assert list(whole[key].ids) == ["abcd"[i] for i in positions]
    assert_array_equal(whole[key].target, positions + 5)
    assert_array_equal(ss.distances(measure, whole[key]), expected)


def labelled(name="label", values="CCO"):
    graph = nx.path_graph(3)
    nx.set_node_attributes(graph, dict(enumerate(values)), name)
    return graph


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
def test_every_form_of_a_graph_is_the_same_graph(kind):
    graph = kind([(0, 1, {"weight": 2}), (1, 2, {"weight": 0.5}), (2, 2, {"weight": 1})])
    graph.add_node(3)
    matrix = nx.to_numpy_array(graph)
    forms = [
        graph,
        igraph.Graph.from_networkx(graph),
        matrix,
        matrix.tolist(),
        sp.coo_matrix(matrix),
    ]
    for measure in (WL, ss.ShortestPath()):
        assert_array_equal(ss.gram(measure.normalized(), forms), 1)


def test_other_attributes_can_be_named_and_carry_over_to_plain_graphs():
    graphs = ss.Graphs([labelled("atom"), labelled("atom", "COC")], node_label="atom")
    expected = ss.gram(WL, [labelled(), igraph.Graph.from_networkx(labelled(values="COC"))])
    assert_array_equal(ss.gram(WL, graphs), expected)
    assert_array_equal(ss.gram(WL, [labelled("atom")], graphs), expected[:1])
    assert_array_equal(ss.gram(WL, [graphs[0]], graphs), expected[:1])


def test_the_user_is_told_when_no_node_attribute_was_used():
    with pytest.warns(ss.StructsimWarning, match="'atom'.*node_label"):
        ss.Graphs([labelled("atom")])


def test_every_form_of_a_bit_vector_is_the_same_set():
    generator = rdFingerprintGenerator.GetMorganGenerator(fpSize=64)
    prints = [generator.GetFingerprint(Chem.MolFromSmiles(s)) for s in ("CCO", "CCN", "c1ccccc1O")]
    bits = np.array(prints, bool)
    sets = [set(fingerprint.GetOnBits()) for fingerprint in prints]
    for form in (
        prints, bits, np.asfortranarray(bits), bits.astype(int), bits.astype(float), list(bits),
        bits.astype(int).tolist(), sp.csr_array(bits), pd.DataFrame(bits),
        pd.DataFrame(bits).astype({0: int}), [list(s) for s in sets],
    ):  # fmt: skip
        assert_array_equal(ss.gram(ss.Jaccard(), form, sets), ss.gram(ss.Jaccard(), sets))


def test_plain_strings_take_the_alphabet_of_the_collection():
    reads = ss.Strings(pd.Series(["ACGT"], index=[7]), "dna")
    assert ss.gram(ss.Spectrum(), ["acgu"], reads) == ss.gram(ss.Spectrum(), reads, ["acgu"]) == 2


def test_biopython_records_bring_their_ids_and_alphabet():
    strings = ss.Strings([SeqRecord(Seq("MKVLE"), id="p1")])
    assert (strings.alphabet, list(strings.ids), strings[0]) == ("protein", ["p1"], "MKVLE")


def test_which_side_says_more_about_the_items_does_not_matter():
    for measure, rich, plain in (
        (ss.Spectrum(), Seq("acgt"), "ACGT"),
        (WL, Chem.MolFromSmiles("CO"), "OC"),
    ):
        expected = measure(rich, rich)
        assert ss.gram(measure, [rich], [plain]) == ss.gram(measure, [plain], [rich]) == expected
        assert measure(rich, plain) == measure(plain, rich) == expected


def test_molecules_are_not_shared_with_the_user():
    phenol = Chem.MolFromSmiles("c1ccccc1O")
    collection = ss.Molecules([phenol, "c1ccccc1O"])
    for molecule in (phenol, collection[0]):
        Chem.Kekulize(molecule, clearAromaticFlags=True)
    assert_array_equal(ss.gram(ss.Morgan(), collection), 1)


def test_molecules_can_drop_their_labels():
    skeletons = ss.Graphs(ss.Molecules(["CC=O"]), node_label=None, edge_label=None)
    for other in (nx.path_graph(3), Chem.MolFromSmiles("NCN")):
        assert ss.gram(WL.normalized(), skeletons, [other]) == 1


def test_layouts_that_other_libraries_use_are_read_or_pointed_out(write):
    assert ss.distances(ss.DTW(), sp.csr_matrix([[1, 1, 2], [1, 2, 2]]).todense())[0, 1] == 0
    with pytest.warns(ss.StructsimWarning, match="transpose"):
        ss.Series(np.ones((2, 1, 9)))
    path = write("a.gml", 'graph [ node [ id 1 label "Ann" ] node [ id 2 label "Bo" ] ]')
    with pytest.warns(ss.StructsimWarning, match="GML"):
        ss.Graphs([igraph.Graph.Read_GML(str(path))])


def test_packed_molecules_equal_unpacked_ones(monkeypatch):
    smiles = ["CCO", "c1ccccc1[NH3+]", "N->[Pt]", "[13CH4]"]
    expected = [ss.gram(measure, ss.Molecules(smiles)) for measure in (WL, ss.Morgan())]
    monkeypatch.setattr(molecules, "_MOST_KEPT_UNPACKED", 1)
    for measure, matrix in zip((WL, ss.Morgan()), expected, strict=True):
        assert_array_equal(ss.gram(measure, ss.Molecules(smiles), smiles), matrix)


@pytest.mark.parametrize(
    ("measure", "x", "y", "message"),
    [
        (WL, nx.path_graph(3), None, "one item where a list"),
        (WL, np.eye(3), None, "one item where a list"),
        (WL, ["CCO"], None, r"Molecules\(...\)"),
        (WL, ss.Strings(["a"]), None, "holds strings"),
        (WL, [np.ones((2, 3))], None, "square"),
        (WL, [np.eye(2), np.full((2, 2), np.nan)], None, "item 1.*NaN"),
        (WL, [labelled(), nx.path_graph(2)], None, "item 1 has unlabelled nodes"),
        (WL, [labelled()], [nx.path_graph(2)], "node labels with graphs that have none"),
        (WL, [labelled(values=[1, np.nan, 2])], None, "item 0: the node label nan"),
        (WL, [nx.Graph([(0, 1, {"weight": "2"})])], None, "not numbers"),
        (ss.Morgan(), ["C", "junk"], None, "item 1: RDKit refuses 'junk'"),
        (ss.Morgan(), ["C", None], None, "item 1 is missing"),
        (ss.Morgan(), ss.Graphs([np.eye(2)]), None, "holds graphs"),
        (ss.Spectrum(), "ACGT", None, "single text"),
        (ss.Spectrum(), pd.Series(["a", np.nan]), None, "item 1 is missing"),
        (ss.Spectrum(), pd.DataFrame({"s": ["a"]}), None, "whole table"),
        (ss.Spectrum(), ["MKVLE"], ss.Strings(["ACGT"], "dna"), "item 0 holds 'L'"),
        (ss.Spectrum(), ss.Strings(["A"], "protein"), ss.Strings(["A"], "dna"), "one alphabet"),
        (ss.Jaccard(), {1, 2}, None, "one item where a list"),
        (ss.Jaccard(), ["abc"], None, "expected a set"),
        (ss.Jaccard(), [{1}, {object()}], None, "item 1: the element"),
        (ss.Jaccard(), [{1}, {"a": -1}], None, "item 1 has the count -1"),
        (ss.Jaccard(), np.array([[1, np.nan]]), None, "item 0 holds NaN"),
        (ss.Jaccard(), [[0, 1], [1, 0]], None, "elements or vectors"),
        (ss.Jaccard(), [[2, 0, 1, 0], [0, 2, 0, 1]], None, "elements or vectors"),
        (ss.Jaccard(), [[1, 0, 1, 0], [2, 0, 0, 1]], None, "item 1 is not a vector"),
        (ss.Jaccard(), pd.DataFrame({"id": ["a"], "x": [1]}), None, "not numbers"),
        (ss.Jaccard(), [np.array([3, 9]), np.array([4])], None, "item 1 is not a vector"),
        (ss.Jaccard(), np.ones((1, 4), bool), np.ones((1, 8), bool), "length 4"),
        (ss.DTW(), [1.0, 2.0], None, "one item where a list"),
        (ss.DTW(), [[1], [2, np.nan]], None, "item 1 holds NaN.*point 1"),
        (ss.DTW(), [np.ma.masked_equal([1, 2], 2)], None, "item 0 holds NaN"),
        (ss.DTW(), [[1e200]], None, "beyond"),
        (ss.DTW(), [[1], []], None, "item 1 is an empty series"),
        (ss.DTW(), [np.ones((3, 2))], [np.ones((2, 3))], "3 channels with series of 2"),
        (ss.DTW(), ["123"], None, "expected numbers"),
    ],
)
def test_bad_items_get_an_error_that_names_the_cause(measure, x, y, message):
    with pytest.raises((ValueError, TypeError), match=message):
        ss.distances(measure, x, y)


def test_a_misspelt_attribute_and_a_short_target_are_errors():
    with pytest.raises(ValueError, match="did you mean 'atom'"):
        ss.Graphs([labelled("atom")], node_label="atoms")
    with pytest.raises(ValueError, match="1 value for 2 items"):
        ss.Strings(["a", "b"], target=[1])
