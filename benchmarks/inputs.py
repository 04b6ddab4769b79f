"""Seeded items of any size, as users would hold them."""

import networkx as nx
import numpy as np

random = np.random.default_rng(11)


def labelled(graph, labels=5):
    for node in graph:
        graph.nodes[node]["label"] = int(random.integers(labels))
    return graph


def graph(nodes, edges=None, labels=5):
    """A random tree, so that no node is isolated, with further random edges."""
    drawn = nx.gnm_random_graph(
        nodes, nodes // 4 if edges is None else edges, int(random.integers(2**31))
    )
    drawn.add_edges_from((node, int(random.integers(node))) for node in range(1, nodes))
    return labelled(drawn, labels)


def dna(length):
    return random.choice(np.frombuffer(b"ACGT", np.uint8), length).tobytes().decode()


def numbers(size, among=None):
    return set(random.integers(among or 20 * size, size=size).tolist())


def words(size):
    return {f"word{number}" for number in numbers(size)}


def walk(length):
    return random.normal(size=length).cumsum()


def smiles(atoms):
    pieces = ["C", "CC", "N", "O", "C(=O)", "C(F)", "c1ccc(cc1)", "C1CCC(CC1)"]
    return "".join(random.choice(pieces, max(1, atoms // 2)))
