"""Graphs from GraphML, GML, graph6, node-link JSON and edge lists."""

import ast
import json
import re
import tempfile
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from structsim.data.graphs import Graphs
from structsim.io.records import NUMBER, Records, Request
from structsim.io.table import Table
from structsim.io.text import ending_of, read_text, unzipped
from structsim.messages import notify, quoted, suggestion

_END_NAMES = {"source", "from", "src", "node1", "node_1", "head", "fromnodeid"}
_DRAWING = {"id", "name", "x", "y", "z", "graphics"}


def read_graphs(request: Request, paths: list[Path], classes: list[str] | None = None) -> Graphs:
    """A file's graph is named after it. ``column`` names the nodes' label, and ``target`` an
    attribute of the whole graph, unless each file has its class in ``classes``.
    """
    records, attributes = Records(request), set()
    for number, path in enumerate(paths):
        name, parse = unzipped(path).stem, PARSERS.get(ending_of(path), _edge_list)
        try:
            found = list(parse(path.name, read_text(path)))
        except ValueError as error:
            if len(paths) == 1:
                raise
            found = [(1, str(error))]
        for place, (line, graph) in enumerate(found, 1):
            id = name if len(found) == 1 else f"{name}:{place}" if paths[1:] else str(place)
            if isinstance(graph, str):
                records.skip(line, id, graph)
                continue
            if request.id_column is not None:
                id = _attribute(graph, request.id_column) or id
            target = classes[number] if classes else _attribute(graph, request.target)
            records.keep(graph, id, target)
            attributes |= graph.graph.keys()
    if request.target is not None and not classes and not any(records.targets):
        way_out = suggestion(request.target, sorted(attributes)) if attributes else "they have none"
        raise ValueError(f"no graph has the attribute {quoted(request.target)}: {way_out}")
    request.found.append(f"graphs in {', '.join(sorted(set(map(ending_of, paths))))} files")
    graphs = Graphs(records.items, _node_label(request, records.items))
    has_target = bool(classes) or request.target is not None
    return records.finish(graphs, has_target, "classification" if classes else None)


def _attribute(graph: Any, name: str | None) -> str:
    return str(graph.graph.get(name, ""))


def _node_label(request: Request, graphs: list[Any]) -> str | None:
    names = {key for graph in graphs for _, data in graph.nodes(data=True) for key in data}
    if request.column is not None or "label" in names:
        return request.column or "label"
    if unused := sorted(names - _DRAWING - {"attributes"}):
        notify(
            f"nodes have the attributes {', '.join(map(quoted, unused[:8]))} but no 'label', so "
            "they count as unlabelled: choose one with column= (--column)"
        )
    return None


def _through_igraph(name: str, text: str, form: str) -> Any:
    """igraph reads more dialects than networkx does. It fills what is missing with NaN or ''."""
    import igraph

    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        (path := Path(folder, "graph")).write_text(text, "utf-8")
        try:
            read = getattr(igraph.Graph, f"Read_{form}")(str(path))
        except igraph.InternalError as error:
            reason = str(error).split(": ", 1)[-1].partition(" -- ")[0]
            raise ValueError(f"{name} is not valid {form} ({reason}): export it again") from None

    def known(attributes: dict[str, Any]) -> dict[str, Any]:
        present = {
            key: value for key, value in attributes.items() if value == value and value != ""
        }
        return {
            k: int(v) if isinstance(v, float) and v.is_integer() else v for k, v in present.items()
        }

    graph = _empty(read.is_directed())
    graph.graph.update(known({key: read[key] for key in read.attributes()}))
    graph.add_nodes_from((node.index, known(node.attributes())) for node in read.vs)
    graph.add_edges_from((*edge.tuple, None, known(edge.attributes())) for edge in read.es)
    return graph


def _empty(directed: bool) -> Any:
    import networkx as nx

    return nx.MultiDiGraph() if directed else nx.MultiGraph()


def _gml(name: str, text: str) -> Iterator[tuple[int, Any]]:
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
    import networkx as nx

    try:
        if name.removesuffix(".gz").endswith(".jsonl"):
            lines = enumerate(text.split("\n"), 1)
            documents = [(number, json.loads(line)) for number, line in lines if line.strip()]
        else:
            whole = json.loads(text)
            documents = [(1, own) for own in (whole if isinstance(whole, list) else [whole])]
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{name} is not valid JSON ({error}): export it again") from None
    for line, document in documents:
        try:
            key = "links" if "links" in document else "edges"
            graph = nx.node_link_graph(document, edges=key)
        except (LookupError, TypeError, AttributeError, ValueError):
            yield line, "it is not node-link JSON, with 'nodes' and with 'links' or 'edges'"
        else:
            is_whole = len(graph) == len(document["nodes"])
            yield (
                line,
                graph if is_whole else "its nodes' ids repeat, or a link ends at none of them",
            )


def _edge_list(name: str, text: str) -> Iterator[tuple[int, Any]]:
    """Two nodes on each line, and any weight. It is directed if only some edges stand twice."""
    rows = _edge_rows(name, re.sub(r"^[#%].*", "", text, flags=re.MULTILINE))
    arcs: dict[tuple[str, str], dict[str, Any]] = {}
    for line, ends, data in rows:
        if len(ends) == 2 and arcs.setdefault((ends[0], ends[1]), data) != data:
            raise ValueError(
                f"{name}, line {line}: the edge stood before with another weight: keep one"
            )
    back = [arcs.get((b, a)) for a, b in arcs if a != b]
    directed = any(data is not None for data in back) and back != [
        d for (a, b), d in arcs.items() if a != b
    ]
    if directed:
        notify(f"{name} lists only some edges both ways, so the graph is directed")
    graph = _empty(directed)
    graph.add_nodes_from(node for _, ends, _ in rows for node in ends)
    kept = (arc for arc in arcs if directed or arc[0] <= arc[1] or arc[::-1] not in arcs)
    graph.add_edges_from((*arc, None, arcs[arc]) for arc in kept)
    yield 1, graph


def _edge_rows(name: str, text: str) -> list[tuple[int, list[str], dict[str, Any]]]:
    if "{" in text:  # as networkx writes it
        lines = [
            (n, line.split(None, 2)) for n, line in enumerate(text.split("\n"), 1) if line.strip()
        ]
        table = Table(lines, name, "")
    else:
        table = Table.of_text(text, name, spaced=True)
    if not table.take_header_naming(*_END_NAMES) and len(table.rows) > 1:
        are_numbers = [all(map(NUMBER.fullmatch, cells[:2])) for _, cells in table.rows[:20]]
        if not are_numbers[0] and all(are_numbers[1:]):
            table.take_header(0)
    rows = []
    weight = table.named(["weight"]) if table.header[3:] else 2
    for line, cells in table.rows:
        value = "".join(cells[weight:][:1]) if weight else ""
        try:
            if not table.header and any(cells[3:]):
                raise ValueError
            data = (
                ast.literal_eval(value)
                if value.startswith("{")
                else {"weight": float(value.replace(",", "."))}
                if value
                else {}
            )
            rows.append((line, [cell for cell in cells[:2] if cell], dict(data)))
        except (ValueError, SyntaxError, TypeError):
            raise ValueError(
                f"{name}, line {line}: expected two nodes and at most a weight, not "
                f"{quoted(' '.join(cells))}"
            ) from None
    return rows


PARSERS: dict[str, Callable[[str, str], Iterator[tuple[int, Any]]]] = {
    ".graphml": _graphml,
    ".gml": _gml,
    ".g6": _graph6,
    ".graph6": _graph6,
    ".json": _node_link,
    ".jsonl": _node_link,
    **dict.fromkeys((".edgelist", ".edges", ".el"), _edge_list),
}
