import gzip
import json

import networkx as nx
import pytest

import structsim as ss
from tests.conftest import ignore_notes
from tests.io.damage import zipped
from tests.io.test_reading import tu_folder

WRITERS = {
    "a.graphml": lambda graph: "\n".join(nx.generate_graphml(graph)),
    "a.json": lambda graph: json.dumps(nx.node_link_data(graph, edges="edges")),
    "a.jsonl": lambda graph: json.dumps(nx.node_link_data(graph, edges="links")),
    "a.gml": lambda graph: "\n".join(nx.generate_gml(graph)),
}


def edges(graph):
    return sorted(graph.edges(data="weight", default=1))


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("name", WRITERS)
def test_a_graph_keeps_its_labels_weights_direction_and_target(write, name, directed):
    graph = (nx.DiGraph if directed else nx.Graph)(activity=2.5)
    graph.add_nodes_from(
        (node, {"element": element}) for node, element in zip("wxyz", "CNOC", strict=True)
    )
    graph.add_weighted_edges_from([("w", "x", 0.5), ("y", "x", 2.0)])
    path = write(f"{name}.gz", gzip.compress(WRITERS[name](graph).encode()))
    graphs = ss.read(path, target="activity", column="element")
    [read] = graphs
    assert [label for _, label in read.nodes(data="label")] == [*"CNOC"]
    assert edges(read) == [(0, 1, 0.5), (2, 1, 2) if directed else (1, 2, 2)]
    assert (list(graphs.ids), list(graphs.target)) == (["a"], [2.5])


def test_graph6_has_a_graph_on_each_line(write):
    with pytest.warns(ss.StructsimWarning, match="line 2"):
        graphs = ss.read(write("a.g6", ">>graph6<<Bw\n~~~~~~~~\nCF\n"))
    assert [(len(graph), graph.size()) for graph in graphs] == [(3, 3), (4, 3)]
    assert list(graphs.ids) == ["1", "3"]


@ignore_notes
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.edgelist", "# a path\n1 1000000000000 0.5\n1000000000000 3 2\n"),
        ("a.edgelist", "a b {'weight': 0.5}\nb c {'weight': 2}\n"),
        ("a.edgelist", "head from 0.5\nfrom head 0.5\nfrom c 2\nc from 2\n"),
        ("a.edges", "id,time,source,target,weight\n7,1,a,b,0.5\n8,1,b,c,2\n"),
        ("a.csv", "weight,target,source\n0.5,b,a\n2,c,b\n"),
        ("a.csv", "Source;Target;Weight\n1;2;0,5\n2;3;2\n"),
    ],
)
def test_an_edge_list_reads_the_same_however_it_was_written(write, name, content):
    [graph] = ss.read(write(name, content))
    assert (graph.is_directed(), edges(graph)) == (False, [(0, 1, 0.5), (1, 2, 2)])


def test_only_a_column_named_so_is_the_weight(write):
    with pytest.warns(ss.StructsimWarning, match="'year' are not read"):
        [graph] = ss.read(write("a.csv", "from,to,year\na,b,1999\n"))
    assert edges(graph) == [(0, 1, 1)]


def test_an_edge_list_with_only_some_edges_twice_is_directed(write):
    with pytest.warns(ss.StructsimWarning, match="directed"):
        [graph] = ss.read(write("a.txt", "a b\nb a\nc b\n"), kind="graphs")
    assert list(graph.edges) == [(0, 1), (1, 0), (2, 1)]


def test_a_folder_of_graphs_has_a_class_in_each_subfolder(write, tmp_path):
    for name, text in {
        "a/g10": "1 2\n2 3\n",
        "a/g2": "1 2\n",
        "b/g3": "1 2 x\n",
        "b/g4": "1 1\n",
    }.items():
        write(f"{name}.edges", text)
    with pytest.warns(ss.StructsimWarning, match="skipped 1 of 4"):
        graphs = ss.read(tmp_path)
    assert (list(graphs.ids), list(graphs.target)) == (["g2", "g10", "g4"], ["a", "a", "b"])
    assert list(graphs.sizes) == [2, 3, 1]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.graphml", "<graphml><graph>", "not valid XML"),
        ("a.graphml", "<graphml><graph><hyperedge/></graph></graphml>", "hyperedges"),
        ("a.gml", "graph [ node [", "not valid GML"),
        ("a.json", "{", "not valid JSON"),
        ("a.json", '{"nodes": [{"id": 1}], "links": [{"source": 1, "target": 5}]}', "ends at none"),
        ("a.edges", "a b 1\na b 2\n", "line 2.*another weight"),
        ("a.edges", "a b c d\n", "two nodes and at most a weight"),
    ],
)
def test_a_damaged_graph_file_says_why(write, name, content, message):
    with pytest.raises(ValueError, match=message):
        ss.read(write(name, content))


def test_a_tu_zip_reads_like_its_folder(write):
    folder = tu_folder(write)
    files = {f"X/{path.name}": path.read_text() for path in folder.iterdir()}
    graphs = ss.read(write("X.zip", zipped(files | {"__MACOSX/X/._X_A.txt": "\0"})))
    assert all(map(nx.utils.graphs_equal, graphs, ss.read(folder)))
    assert list(graphs.target) == [1, -1, 1]


def test_tu_attributes_can_be_the_target_and_the_weights(write):
    attributes = {
        "graph_attributes": "1, 0.5\n2, 1.5\n3, 2.5\n",
        "edge_attributes": "4\n4\n4\n6\n6\n",
    }
    graphs = ss.read(tu_folder(write, **attributes), "graph_attributes:2", "edge_attributes")
    assert (list(graphs.target), graphs.task) == ([0.5, 1.5, 2.5], "regression")
    assert list(map(edges, graphs)) == [[(0, 1, 4)], [], [(0, 1, 6)]]


def test_a_huge_graph_number_is_refused(write):
    with pytest.raises(ValueError, match="no graph 1000000000000"):
        ss.read(tu_folder(write, graph_indicator="1\n1\n1\n1\n1000000000000\n"))


@ignore_notes
@pytest.mark.parametrize(
    ("name", "nodes", "size"),
    [("karate.gml", 34, 78), ("football.gml", 115, 613), ("hartford_drug.edgelist", 212, 337)],
)
def test_real_graph_files_are_read_whole(real_data, name, nodes, size):
    [graph] = ss.read(real_data / "graphs/formats" / name)
    assert (len(graph), graph.size()) == (nodes, size)


def test_an_edge_whose_reverse_has_other_data_is_directed(write):
    with pytest.warns(ss.StructsimWarning, match="directed"):
        graphs = ss.read(write("a.edgelist", "a b {'flow': 1}\nb a {'flow': 2}\n"))
    assert graphs[0].is_directed()


def test_only_the_default_label_may_be_missing(write):
    path = write("a.edgelist", "a b\n")
    with pytest.warns(ss.StructsimWarning, match="no node has"):
        assert len(ss.read(path, column="label")) == 1
    with pytest.raises(ValueError, match="no node has"):
        ss.read(path, column="colour")


def test_tu_numbers_may_stand_between_no_break_spaces(write, tmp_path):
    write("T_A.txt", "1,\N{NO-BREAK SPACE}2\r\n2, 1\r\n".encode())
    write("T_graph_indicator.txt", "1\n1\n")
    assert list(ss.read(tmp_path)[0].edges()) == [(0, 1)]
