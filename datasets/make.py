"""Write the synthetic examples into this folder: ``python datasets/make.py``."""

import math
import random
import sys
from itertools import product
from pathlib import Path


def write(path, lines):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines), newline="\n")


def graphs(folder, rng):
    """Random labelled trees. In class 1, three extra edges close triangles."""
    parts = {"A": [], "graph_indicator": [], "graph_labels": [], "node_labels": []}
    for graph in range(80):
        first, size = len(parts["node_labels"]) + 1, rng.randint(10, 16)
        parent = [0, *(rng.randrange(max(0, node - 3), node) for node in range(1, size))]
        edges = {(parent[node], node) for node in range(1, size)}
        if graph % 2:
            edges |= {(parent[parent[node]], node) for node in rng.sample(range(4, size), 3)}
        for a, b in sorted(edges):
            parts["A"] += [f"{first + a}, {first + b}", f"{first + b}, {first + a}"]
        parts["graph_indicator"] += [graph + 1] * size
        parts["node_labels"] += rng.choices([0, 1], [4, 1], k=size)
        parts["graph_labels"].append(graph % 2)
    for part, lines in parts.items():
        write(folder / "synthetic_graphs" / f"SYNTHETIC_{part}.txt", lines)


def molecules(folder, rng):
    """A ring between two groups. The made-up score adds a number for each part, and noise."""
    rings = {"c1ccc(cc1)": 1.0, "c1ccc(nc1)": 0.0, "C1CCC(CC1)": 1.5, "c1ccc(s1)": 0.7}
    heads = {"C": 0.5, "CCC": 1.4, "Cl": 0.8, "O": -0.7, "N": -1.1, "OC(=O)": -0.4}
    tails = {"F": 0.2, "CO": -0.9, "C(C)C": 1.3, "C(N)=O": -1.4, "Br": 0.9}
    rows = ["id,smiles,score,class"]
    for number, (head, ring, tail) in enumerate(product(heads, rings, tails), 1):
        score = heads[head] + rings[ring] + tails[tail] + rng.gauss(0, 0.2)
        kind = "high" if score > 0.9 else "low"
        rows.append(f"synthetic-{number},{head}{ring}{tail},{score:.2f},{kind}")
    write(folder / "synthetic_molecules.csv", rows)


def reads(folder, rng):
    """Random DNA, half of it with a planted motif. The header is the class."""
    lines = []
    for number in range(120):
        letters = rng.choices("ACGT", k=60)
        if number % 2:
            start = rng.randrange(48)
            letters[start : start + 12] = "TGACGTCATCGG"
        lines += [">motif" if number % 2 else ">background", "".join(letters)]
    write(folder / "synthetic_reads.fasta", lines)


def sets(folder, rng):
    """One set of words a line. The lines take turns between two vocabularies that overlap."""
    vocabularies = [range(12), range(8, 20)]
    lines = (sorted(rng.sample(vocabularies[number % 2], 6)) for number in range(40))
    write(folder / "synthetic_sets.txt", (" ".join(f"w{n}" for n in line) for line in lines))


def series(folder, rng):
    """One bump or two, at random places, with noise."""
    rows = []
    for number in range(60):
        bumps = number % 2 + 1
        centres = [rng.uniform(8, 16) + 24 * bump for bump in range(bumps)]
        heights = (sum(math.exp(-((t - c) ** 2) / 12) for c in centres) for t in range(50))
        rows.append("\t".join([str(bumps), *(f"{h + rng.gauss(0, 0.1):.2f}" for h in heights)]))
    write(folder / "synthetic_series.tsv", rows)


if __name__ == "__main__":
    destination = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent
    for make in (graphs, molecules, reads, sets, series):
        make(destination, random.Random(0))
