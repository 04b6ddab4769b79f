"""Collections as plain values, in a form that owes nothing to how they are held in memory.

They come back through the public constructors, which check them like any other input.
"""

from itertools import pairwise
from typing import Any

import numpy as np

from structsim.data.collection import Collection
from structsim.data.graph_arrays import CARRIED, GraphArrays, GraphParts
from structsim.data.graphs import Graphs
from structsim.data.labels import Labels
from structsim.data.molecules import Cleaning, Molecules
from structsim.data.objects import Objects
from structsim.data.ragged import offsets_of, sizes_of
from structsim.data.series import Series
from structsim.data.sets import Sets
from structsim.data.strings import Strings
from structsim.data.vectors import Vectors


def describe(items: Collection) -> dict[str, Any]:
    content: dict[str, Any]
    if isinstance(items, Molecules):
        content = {"smiles": items.smiles(), "cleaning": items.cleaning._asdict()}
    elif isinstance(items, Graphs):
        content = _describe_graphs(items)
    elif isinstance(items, Strings):
        content = {"texts": [*map(str, items)], "alphabet": items.alphabet}
        content["skip_masked"] = items.skip_masked
    elif isinstance(items, Series):
        content = {"points": items.values, "lengths": items.sizes}
    elif isinstance(items, Vectors):
        content = {"rows": items.values, "columns": items.columns}
    elif isinstance(items, Sets):
        elements = items.elements
        used = np.flatnonzero(np.bincount(elements.codes))
        codes = np.searchsorted(used, elements.codes).astype(np.min_scalar_type(len(used)))
        content = {"elements": [elements.values[code] for code in used.tolist()], "codes": codes}
        content |= {"counts": items.counts, "sizes": items.sizes, "width": items.width}
    else:
        content = {"values": list(items)}
    return {"kind": items.noun, "ids": items.ids.tolist(), **content}


def rebuild(content: dict[str, Any], parse: bool = True) -> Collection:
    """Without ``parse``, molecules stay SMILES until something needs them."""
    kind = content["kind"]
    built: Collection
    if kind == "molecules":
        smiles = list(map(str, content["smiles"]))
        molecules = Molecules.from_stored(smiles)
        built = molecules = Molecules(molecules) if parse else molecules
        molecules.cleaning = Cleaning(**content["cleaning"])
    elif kind == "graphs":
        built = _rebuild_graphs(content)
    elif kind == "strings":
        built = Strings(content["texts"], content["alphabet"], skip_masked=content["skip_masked"])
    elif kind == "series":
        built = Series(_runs(content["points"], content["lengths"]))
    elif kind == "vectors":
        built = vectors = Vectors(content["rows"])
        vectors.columns = content["columns"]
    elif kind == "sets":
        elements = Labels.of(content["elements"])[content["codes"]]
        built = sets = Sets.from_entries(offsets_of(content["sizes"]), elements, content["counts"])
        sets.width = content["width"]
    else:
        built = Objects(content["values"])
    return built.annotate(ids=content["ids"])


def _runs(values: Any, sizes: Any) -> list[Any]:
    if values is None:
        return [None] * len(sizes)
    if np.sum(sizes) != len(values) or np.min(sizes, initial=0) < 0:
        raise ValueError("the items' sizes do not add up")
    return [values[start:stop] for start, stop in pairwise(offsets_of(sizes).tolist())]


def _describe_graphs(graphs: Graphs) -> dict[str, Any]:
    arrays = graphs.arrays
    carried = {name: getattr(arrays, name) for name in CARRIED}
    return {
        "nodes": sizes_of(arrays.node_offsets),
        "edges": sizes_of(arrays.edge_offsets),
        "ends": arrays.edges,
        "directed": arrays.directed,
        "attribute_names": list(graphs.attribute_names),
        "matrices_are_directed": graphs._directed,
        **{name: v.tolist() if isinstance(v, Labels) else v for name, v in carried.items()},
    }


def _rebuild_graphs(content: dict[str, Any]) -> Graphs:
    nodes, edges = content["nodes"], content["edges"]
    ends = [run.ravel() for run in _runs(content["ends"].reshape(-1, 2), edges)]
    for count, own in zip(nodes, ends, strict=True):
        if not 0 <= count < 2**31 or not ((own >= 0) & (own < count)).all():
            raise ValueError("an edge ends at a node that its graph lacks")
    carried = [_runs(content[name], nodes if "node" in name else edges) for name in CARRIED]
    columns = (nodes.tolist(), ends, content["directed"].tolist(), *carried)
    arrays = GraphArrays.join([GraphParts(*graph) for graph in zip(*columns, strict=True)])
    return Graphs(arrays, *content["attribute_names"], directed=content["matrices_are_directed"])
