"""Graphs from GraphML, GML, graph6, node-link JSON and edge lists."""

import json
import re
import tempfile
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from structsim.data.graph_arrays import GraphArrays, GraphParts
from structsim.data.graph_sources import USUAL, to_networkx
from structsim.data.graphs import Graphs
from structsim.io import edge_lists
from structsim.io.records import Records, Request
from structsim.io.text import ending_of, read_text, reporting_damage, unzipped
from structsim.messages import notify, quoted, suggestion

# From a file's name and text: each graph, or the reason why there is none, with its line.
Parser = Callable[[str, str], Iterator[tuple[int, Any]]]

_DRAWING = {"id", "name", "x", "y", "z", "graphics"}
_MOST_SPARE_PLACES = 2**22
# Text in quotes is matched too, so that its words are passed over.
_GML_KEY = re.compile(r'"[^"]*"|\b([A-Za-z_]\w*)')


def read_graphs(request: Request, paths: list[Path], classes: list[str] | None = None) -> Graphs:
    """A file's graph is named after it. ``column`` names the nodes' label, and ``target`` an
    attribute of the whole graph, unless each file has its class in ``classes``.
    """
    records, attributes = Records(request), set[str]()
    for number, path in enumerate(paths):
        name, found = unzipped(path).stem, _parsed(path, is_alone=len(paths) == 1)
        prefix = f"{name}:" if paths[1:] else ""
        for place, (line, graph) in enumerate(found, 1):
            id = name if len(found) == 1 else f"{prefix}{place}"
            if isinstance(graph, str):
                records.skip(line, id, graph)
                continue
            own = getattr(graph, "graph", {})
            id = str(own.get(request.id_column, "")) or id
            records.keep(
                graph, id, classes[number] if classes else str(own.get(request.target, ""))
            )
            attributes |= own.keys()
    if request.target is not None and not classes and not any(records.targets):
        way_out = suggestion(request.target, sorted(attributes)) if attributes else "they have none"
        raise ValueError(f"no graph has the attribute {quoted(request.target)}: {way_out}")
    request.found.append(f"graphs in {', '.join(sorted(set(map(ending_of, paths))))} files")
    try:
        graphs = _collected(request, records.items)
    except (OverflowError, RecursionError) as error:
        raise ValueError(
            f"a label, weight or attribute is too large or too deeply nested ({error}): correct it"
        ) from None
    has_target = bool(classes) or request.target is not None
    return records.finish(graphs, has_target, "classification" if classes else None)


def _parsed(path: Path, is_alone: bool) -> list[tuple[int, Any]]:
    """Among several files, a bad one is skipped like any record."""
    parse: Parser = PARSERS.get(ending_of(path), edge_lists.parse)
    try:
        text = read_text(path)
        with reporting_damage(path.name, "is not a readable graph file", "export it again"):
            return list(parse(path.name, text))
    except ValueError as error:
        if is_alone:
            raise
        return [(1, str(error))]


def _collected(request: Request, graphs: list[Any]) -> Graphs:
    """Edge lists come as parts, and the others from networkx."""
    if request.column is None and all(isinstance(graph, GraphParts) for graph in graphs):
        return Graphs(GraphArrays.join(graphs), None)
    graphs = [
        to_networkx(GraphArrays.join([graph]), USUAL) if isinstance(graph, GraphParts) else graph
        for graph in graphs
    ]
    return Graphs(graphs, _node_label(request, graphs))


def _node_label(request: Request, graphs: list[Any]) -> str | None:
    names = {key for graph in graphs for _, data in graph.nodes(data=True) for key in data}
    if graphs and request.column not in (None, *names):
        way_out = suggestion(request.column, sorted(names)) if names else "leave out the column"
        problem = f"no node has the attribute {quoted(request.column)}: {way_out}"
        if request.column != "label":  # the default, which a graph may lack
            raise ValueError(problem)
        notify(problem)
    if request.column is not None or "label" in names:
        return request.column or "label"
    if unused := sorted(names - _DRAWING - {"attributes"}):
        notify(
            f"nodes have the attributes {', '.join(map(quoted, unused[:8]))} but no 'label', so "
            "they count as unlabelled: choose one with column= (--column)"
        )
    return None


def _check_attributes(name: str, text: str, attributes: int, parts: int) -> None:
    """igraph gives every node and edge a place for every attribute."""
    if attributes * parts > max(_MOST_SPARE_PLACES, 10 * len(text)):
        raise ValueError(
            f"{name} names {attributes:,} attributes, and few nodes or edges have each: "
            "export it with only those that you need"
        )


def _through_igraph(name: str, text: str, form: str) -> Any:
    """igraph reads more dialects than networkx does."""
    import igraph
    import networkx as nx

    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        (path := Path(folder, "graph")).write_text(text, "utf-8")
        try:
            read = getattr(igraph.Graph, f"Read_{form}")(str(path))
        except igraph.InternalError as error:
            reason = str(error).split(": ", 1)[-1].partition(" -- ")[0]
            raise ValueError(f"{name} is not valid {form} ({reason}): export it again") from None

    graph = nx.MultiDiGraph() if read.is_directed() else nx.MultiGraph()
    graph.graph.update(_known({key: read[key] for key in read.attributes()}))
    graph.add_nodes_from((node.index, _known(node.attributes())) for node in read.vs)
    graph.add_edges_from((*edge.tuple, None, _known(edge.attributes())) for edge in read.es)
    return graph


def _known(attributes: dict[str, Any]) -> dict[str, Any]:
    """igraph makes every number a float, and fills what is missing with NaN or ''."""
    return {
        key: int(value) if isinstance(value, float) and value.is_integer() else value
        for key, value in attributes.items()
        if value == value and value != ""
    }


def _gml(name: str, text: str) -> Iterator[tuple[int, Any]]:
    _check_attributes(name, text, len(set(_GML_KEY.findall(text))), text.count("["))
    graph = _through_igraph(name, text, "GML")
    for _, data in graph.nodes(data=True):
        if "label" in data:  # in GML it is the node's name
            data["name"] = data.pop("label")
    edges = [data for *_, data in graph.edges(data=True)]
    if any("value" in data and "weight" not in data for data in edges):
        notify(f"{name}: the edges' 'value' is not read: rename it 'weight' if it is their length")
    yield 1, graph


def _graphml(name: str, text: str) -> Iterator[tuple[int, Any]]:
    try:
        root = ElementTree.fromstring(re.sub(r"\A\s*<\?xml[^>]*>", "", text))
    except ElementTree.ParseError as error:
        raise ValueError(f"{name} is not valid XML ({error}): export it again") from None
    graphs, keys = root.findall("{*}graph"), root.findall("{*}key")
    _check_attributes(name, text, len(keys), sum(1 for _ in root.iter()))
    for graph in graphs:
        # igraph reads one graph of a file, and passes over a group's inner nodes and edges.
        for node in graph.findall(".//{*}node"):
            for inner in node.findall("{*}graph"):
                node.remove(inner)
                graph.extend(part for part in inner if part.tag.endswith(("node", "edge")))
        if graph.find("{*}hyperedge") is not None:
            raise ValueError(f"{name} has hyperedges, which no measure takes: write plain edges")
        root[:] = [*keys, graph]
        yield 1, _through_igraph(name, ElementTree.tostring(root, "unicode"), "GraphML")


def _graph6(name: str, text: str) -> Iterator[tuple[int, Any]]:
    import networkx as nx

    for number, line in enumerate(text.replace(">>graph6<<", "").split("\n"), 1):
        if line := line.strip():
            try:
                if not re.fullmatch(r"[?-~]+", line):
                    raise ValueError("it holds other characters")
                yield number, nx.from_graph6_bytes(line.encode())
            except (nx.NetworkXError, ValueError, IndexError) as error:
                yield number, f"the line is not graph6: {error}"


def _node_link(name: str, text: str) -> Iterator[tuple[int, Any]]:
    """One graph, a list of them, or one on each line."""
    try:
        if ending_of(Path(name)) == ".jsonl":
            lines = enumerate(text.split("\n"), 1)
            documents = [(number, json.loads(line)) for number, line in lines if line.strip()]
        else:
            whole = json.loads(text)
            documents = [(1, own) for own in (whole if isinstance(whole, list) else [whole])]
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{name} is not valid JSON ({error}): export it again") from None
    return ((line, _node_link_graph(document)) for line, document in documents)


def _node_link_graph(document: Any) -> Any:
    import networkx as nx

    try:
        graph = nx.node_link_graph(document, edges="links" if "links" in document else "edges")
    except (LookupError, TypeError, AttributeError, ValueError, RecursionError):
        return "it is not node-link JSON, with 'nodes' and with 'links' or 'edges'"
    if not isinstance(graph.graph, dict):
        graph.graph = {}
    if len(graph) != len(document["nodes"]):
        return "its nodes' ids repeat, or a link ends at none of them"
    return graph


PARSERS: dict[str, Parser] = {
    ".graphml": _graphml,
    ".gml": _gml,
    ".g6": _graph6,
    ".graph6": _graph6,
    ".json": _node_link,
    ".jsonl": _node_link,
    **dict.fromkeys((".edgelist", ".edges", ".el"), edge_lists.parse),
}
