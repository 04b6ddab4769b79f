"""Each measure's definition, written the slow and obvious way."""

import math
from collections import Counter
from fractions import Fraction

import networkx as nx
from rdkit import Chem
from rdkit.Chem import rdFingerprintGenerator

from tests.measures.naive_graphs import wl_levels


def match(name, x, y):
    if name == "dot":
        return sum(x[feature] * y[feature] for feature in x)
    shared, totals = (x & y).total(), (x.total(), y.total())
    whole = {"min": 1, "jaccard": (x | y).total(), "dice": sum(totals) / 2, "overlap": min(totals)}
    whole["containment"] = totals[0]
    return shared / whole[name] if whole[name] else 0


def cosine(kernel, x, y):
    norms = kernel(x, x) * kernel(y, y)
    return kernel(x, y) / math.sqrt(norms) if norms else 0


def weisfeiler_lehman(measure, graph):
    levels = wl_levels(graph, measure.iterations, measure.edge_labels)
    return Counter(
        (level, label) for level, labels in enumerate(levels) for label in labels.values()
    )


def shortest_path(measure, graph):
    """In exact arithmetic, on the weights as they are written."""
    exact = graph.copy()
    for *_, data in exact.edges(data=True):
        data["weight"] = Fraction(str(data.get("weight", 1)))
    counts = Counter()
    for a, lengths in nx.all_pairs_dijkstra_path_length(exact):
        for b, length in lengths.items():
            if a != b and (graph.is_directed() or a < b):
                ends = [graph.nodes[n].get("label") if measure.labels else None for n in (a, b)]
                if measure.bin_width:
                    length //= Fraction(str(measure.bin_width))
                counts[tuple(ends) if graph.is_directed() else frozenset(ends), length] += 1
    return counts


def morgan(measure, smiles):
    molecule = Chem.MolFromSmiles(smiles)
    generator = rdFingerprintGenerator.GetMorganGenerator(measure.radius, fpSize=measure.bits or 1)
    make = generator.GetCountFingerprint if measure.bits else generator.GetSparseCountFingerprint
    found = make(molecule).GetNonzeroElements()
    return Counter(found if measure.counts else list(found))


def molecule_graph(smiles):
    graph, molecule = nx.Graph(), Chem.RemoveAllHs(Chem.MolFromSmiles(smiles))
    for a in molecule.GetAtoms():
        label = (
            a.GetSymbol(),
            a.GetFormalCharge(),
            a.GetIsAromatic(),
            a.GetTotalNumHs(),
            a.IsInRing(),
        )
        graph.add_node(a.GetIdx(), label=label)
    for bond in molecule.GetBonds():
        graph.add_edge(bond.GetBeginAtomIdx(), bond.GetEndAtomIdx(), label=str(bond.GetBondType()))
    return graph
