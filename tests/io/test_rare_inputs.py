"""Inputs and mistakes that are seldom met, in reading, writing and saving."""

import json
from collections import Counter

import networkx as nx
import numpy as np
import openpyxl
import pytest

import structsim as ss
from structsim import learn
from structsim.data.labels import Labels, content_hash
from structsim.io.measure_text import parse_measure
from tests.conftest import ignore_notes
from tests.io.damage import TEXTS, TU, npy, zipped

SDF, GRAPHML, JSON = (TEXTS[name][0] for name in ("a.sdf", "a.graphml", "a.json"))


def npz(**arrays):
    return zipped({f"{name}.npy": npy(array) for name, array in arrays.items()})


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.arff", TEXTS["flat.arff"][0] + "{0 1}\n", {"strict": True}, "the row is sparse"),
        ("a.npy", npy(np.array(["a"])), {"kind": "series"}, "must hold numbers shaped"),
        ("a.npz", npz(matrix=np.eye(2), ids=np.eye(2)), {}, "ids must be a flat list"),
        ("a.json", JSON, {"target": "z"}, "no graph has the attribute 'z'"),
        ("a.json", JSON, {"skip_masked": True}, "no masked letters"),
        ("a.sdf", SDF, {"column": "y"}, "an SDF file"),
        ("a.csv", "smiles,y,y\nC,1,2\n", {"target": "y"}, "several columns 'y'"),
        ("a.csv", "1,0.5\n0.5\n", {"kind": "matrix"}, "it has 1 and the first has 2"),
        ("a.fa", zipped({"a": "\0"}), {}, "is an archive"),
        ("a.zip", zipped({"a.unknown": "1"}), {}, "no data file with a known ending"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(write, name, content, options, message):
    with pytest.raises(ValueError, match=message):
        ss.read(write(name, content), **options)


@ignore_notes
@pytest.mark.parametrize(
    ("changes", "target", "message"),
    [
        ({"X_graph_indicator.txt": "", "X_A.txt": ""}, None, "is empty"),
        ({"X_graph_indicator.txt": None}, None, "has no X_graph_indicator.txt"),
        ({"X_A.txt": "1, " + "9" * 30}, None, "X_A.txt.*line 1"),
        ({"Y_A.txt": "1, 2\n"}, None, "holds 2 data sets"),
        ({"X_node_attributes.txt": "1, 2\n" * 4 + "1\n"}, None, "equally many numbers"),
        ({"X_node_attributes.txt": "nan\n" * 5}, None, "entry 1: it holds NaN"),
        ({}, "graph_attributes:3", "choose graph_attributes:1 to graph_attributes:2"),
    ],
)
def test_a_faulty_tu_data_set_says_why(write, changes, target, message):
    paths = [write(f"X/{name}", text) for name, text in (TU | changes).items() if text is not None]
    with pytest.raises(ValueError, match=message):
        ss.read(paths[0].parent, target)


def test_a_tu_data_set_is_found_from_one_file_and_asks_which_target(write):
    files = TU | {"X_A.txt": "# edges\n" + TU["X_A.txt"]}
    paths = [write(name, text) for name, text in files.items() if "graph_labels" not in name]
    with pytest.warns(ss.StructsimWarning, match="choose the target"):
        assert len(ss.read(paths[0])) == 2


@ignore_notes
@pytest.mark.parametrize("name", ["a.fps", "a.ts", "a.smi"])
def test_a_format_is_told_without_its_ending(write, name):
    named, bare = (ss.read(write(own, TEXTS[name][0])) for own in (name, "bare"))
    assert (bare.noun, bare.ids.tolist()) == (named.noun, named.ids.tolist())


def test_blanks_around_a_sequence_are_dropped(write):
    assert list(ss.read(write("a.fq", "@a\n \tACGT\t \n+\nIIII\n"))) == ["ACGT"]


def test_an_array_can_be_read_as_vectors(write):
    path = write("a.npy", npy(np.arange(6).reshape(2, 3)))
    assert ss.read(path, kind="vectors").values.tolist() == [[0, 1, 2], [3, 4, 5]]


def test_the_nodes_of_a_nested_graph_join_the_outer_one(write):
    inner = '<node id="3"><graph><node id="4"/><edge source="4" target="1"/></graph></node>'
    path = write("a.graphml", f'<graphml><graph><node id="1"/>{inner}</graph></graphml>')
    arrays = ss.read(path).arrays
    assert (arrays.node_offsets[-1], len(arrays.edges)) == (3, 1)


def test_an_edges_value_is_not_taken_for_its_weight(write):
    with pytest.warns(ss.StructsimWarning, match="'value' is not read"):
        ss.read(write("a.gml", TEXTS["a.gml"][0].replace("weight", "value")))


def test_a_graphs_own_attributes_may_be_no_mapping(write):
    assert len(ss.read(write("a.json", json.dumps(json.loads(JSON)[0] | {"graph": []})))) == 1


@ignore_notes
def test_several_files_keep_their_width_and_columns(write):
    def twice(name):
        return ss.read([write(f"{folder}/{name}", TEXTS[name][0]) for folder in "ab"])

    assert twice("a.fps").width == 12
    paths = [write(f"{name}.csv", "u,v\n1.5,2\n3,4\n") for name in "ab"]
    assert ss.read(paths, kind="vectors").columns == ["u", "v"]
    with pytest.raises(ValueError, match="nothing to read"):
        ss.read([])


def test_graph_files_can_take_their_names_as_targets(write):
    paths = [write(f"{name}.graphml", GRAPHML) for name in "ab"]
    assert ss.read(paths).target is None
    assert ss.read(paths, "file").target.tolist() == ["a", "b"]


def test_targets_may_come_from_a_spreadsheet_and_not_from_ids_alone(write, tmp_path):
    path, book = write("a.fa", ">a\nACGT\n>b\nGGCC\n"), openpyxl.Workbook()
    for row in (["id", "y"], ["b", 2.5], ["a", 1.5]):
        book.active.append(row)
    book.save(tmp_path / "y.xlsx")
    assert ss.read(path, targets=tmp_path / "y.xlsx").target.tolist() == [1.5, 2.5]
    with pytest.raises(ValueError, match="holds only ids"):
        ss.read(path, targets=write("y.csv", "a\nb\n"))


def test_whole_numbers_and_items_without_a_target_can_be_written(tmp_path):
    with pytest.warns(ss.StructsimWarning, match="every label in the LIBSVM file is 0"):
        ss.write(tmp_path / "K.libsvm", [[2, 1], [1, 2]])
    assert ss.read(tmp_path / "K.libsvm").matrix.tolist() == [[2, 1], [1, 2]]
    with pytest.raises(TypeError, match="pass a matrix of numbers"):
        ss.write(tmp_path / "K.csv", ["a"])


def test_a_measures_text_may_have_powers_and_name_a_function():
    assert parse_measure("2**3*wl") == 8 * ss.WeisfeilerLehman()
    assert parse_measure("featurefunction:function=collections.Counter").function is Counter
    with pytest.raises(ValueError, match="cannot find the function"):
        parse_measure("featurefunction:function=collections.missing")


def test_records_are_saved_with_parts_of_any_kind(tmp_path):
    read = ss.Strings(["ACGT"], "dna")[0]
    records = [{"key": b"\0", "read": read, "graph": nx.path_graph(size)} for size in (2, 3)]
    measure = ss.Part("key", ss.Delta()) + ss.Part("read", ss.Spectrum(2))
    model = learn.KernelRidge(measure + ss.Part("graph", ss.ShortestPath()))
    with pytest.raises(ValueError, match="call fit before saving"):
        ss.save(model, tmp_path / "a")
    ss.save(model.fit(records, [1, 2]), tmp_path / "a")
    assert ss.load(tmp_path / "a").predict(records) == pytest.approx(model.predict(records))


def test_saved_bit_vectors_keep_their_width(tmp_path):
    ss.save(ss.Database(ss.Jaccard(), np.eye(2, 5, dtype=bool)), tmp_path / "a")
    assert ss.load(tmp_path / "a").items.width == 5


def test_labels_that_python_holds_equal_share_a_hash():
    assert content_hash(3.0) == content_hash(np.int8(3)) == 3
    assert len({content_hash(value) for value in (b"a", "a", 0.5, "0.5")}) == 4
    assert Labels.of([np.array([1, 2]), [1, 2], (1, 2), "a"]).codes.tolist() == [0, 0, 0, 1]
