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
from structsim.data.ragged import Array, offsets_of, sizes_of
from structsim.data.series import Series
from structsim.data.sets import Sets
from structsim.data.strings import Strings
from structsim.data.vectors import Vectors
from structsim.engine.machine import require_memory
from structsim.io.stored_arrays import check_no_repeats, integers, reals, shaped
from structsim.messages import check_integer

_BYTES_PER_NODE = 256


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
        content = _describe_sets(items)
    else:
        content = {"values": list(items)}
    return {"kind": items.noun, "ids": items.ids.tolist(), **content}


def rebuild(content: dict[str, Any], parse: bool = True) -> Collection:
    """Without ``parse``, molecules stay SMILES until something needs them."""
    kind = content["kind"]
    built: Collection
    if kind == "molecules":
        built = _rebuild_molecules(content, parse)
    elif kind == "graphs":
        built = _rebuild_graphs(content)
    elif kind == "strings":
        built = Strings(content["texts"], content["alphabet"], skip_masked=content["skip_masked"])
    elif kind == "series":
        built = Series(_runs(content["points"], integers("lengths", content["lengths"], (None,))))
    elif kind == "vectors":
        built = vectors = Vectors(content["rows"])
        vectors.columns = content["columns"] and list(map(str, content["columns"]))
    elif kind == "sets":
        built = _rebuild_sets(content)
    else:
        built = Objects(content["values"])
    return built.annotate(ids=content["ids"])


def _runs(values: Any, sizes: Array) -> list[Any]:
    if values is None:
        return [None] * len(sizes)
    if sizes.sum() != len(values):
        raise ValueError("the items' sizes do not add up")
    return [values[start:stop] for start, stop in pairwise(offsets_of(sizes).tolist())]


def _rebuild_molecules(content: dict[str, Any], parse: bool) -> Molecules:
    molecules = Molecules.from_stored(list(map(str, content["smiles"])))
    molecules = Molecules(molecules) if parse else molecules
    molecules.cleaning = Cleaning(**{name: bool(on) for name, on in content["cleaning"].items()})
    return molecules


def _describe_sets(sets: Sets) -> dict[str, Any]:
    elements = sets.elements
    used = np.flatnonzero(np.bincount(elements.codes))
    return {
        "elements": [elements.values[code] for code in used.tolist()],
        "codes": np.searchsorted(used, elements.codes).astype(np.min_scalar_type(len(used))),
        "counts": sets.counts,
        "sizes": sets.sizes,
        "width": sets.width,
    }


def _rebuild_sets(content: dict[str, Any]) -> Sets:
    known = Labels.of(content["elements"])
    codes = integers("codes", content["codes"], (None,), len(known.codes))
    offsets = offsets_of(integers("sizes", content["sizes"], (None,)))
    sets = Sets.from_entries(offsets, known[codes], reals("counts", content["counts"], (None,)))
    check_no_repeats("elements", offsets, codes, len(known.codes))
    if len(known.values) < len(known.codes):
        sets.merge_equal_elements()
    if content["width"] is not None:
        check_integer("width", content["width"], 0, 2**64)
    sets.width = content["width"]
    return sets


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
    nodes, edges = (integers(name, content[name], (None,)) for name in ("nodes", "edges"))
    ends = [run.ravel() for run in _runs(integers("ends", content["ends"], (None, 2)), edges)]
    if any((own >= count).any() for count, own in zip(nodes, ends, strict=True)):
        raise ValueError("an edge ends at a node that its graph lacks")
    if content["node_labels"] is None and content["node_attributes"] is None:
        # Nodes with no edge then take no room in the file, so nothing else limits them.
        bare = int(nodes.sum()) - 2 * int(edges.sum())
        require_memory(_BYTES_PER_NODE * bare, f"comparing {bare:,} nodes", "use more memory")
    directed = shaped("directed", content["directed"], nodes.shape, "b")
    carried = [_runs(content[name], nodes if "node" in name else edges) for name in CARRIED]
    columns = (nodes.tolist(), ends, directed.tolist(), *carried)
    arrays = GraphArrays.join([GraphParts(*graph) for graph in zip(*columns, strict=True)])
    return Graphs(
        arrays, *content["attribute_names"], directed=bool(content["matrices_are_directed"])
    )
