"""Time each command on seeded files of each kind, with few items and with many."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import networkx as nx

from benchmarks import inputs

_FEW, _MANY = 10, 20_000
_COMMANDS = {
    "inspect": "inspect {file}",
    "gram": "gram {file} -o K.npy --dtype float32",
    "distances": "distances {file} -o D.npy --dtype float32",
    "features": "features {file} -o F.npz",
    "evaluate": "evaluate {file} {target} --test {few}",
    "fit": "fit {file} {target} -o model.zip",
    "predict": "predict model.zip {file} -o predicted.csv",
    "explain": "explain model.zip {few} -o explained.csv",
    "cluster": "cluster {file} --clusters 3 -o clusters.csv",
    "prepare": "prepare {file} -o database.zip",
    "search": "search {few} database.zip --top 5 -o hits.csv",
    "pick": "pick database.zip -n 10 -o picks.csv",
}


def _graph(label):
    graph = inputs.graph(25, labels=4 + label)
    graph.graph["class"] = label
    return json.dumps(nx.node_link_data(graph, edges="edges"))


def _molecule(label):
    return f"{inputs.smiles(20)}{'C(=O)O' * label},{label}"


def _read(label):
    return f">{label}\n{inputs.dna(50)}{'GATAAG' * label}{inputs.dna(50)}"


def _series(label):
    return "\t".join([str(label), *(f"{value + 4 * label:.3f}" for value in inputs.walk(30))])


def _set(label):
    return f"{' '.join(map(str, inputs.numbers(50, 1000 + 100 * label)))},{label}"


# Each kind's ending, header, record, options for its target, and options for every command.
_KINDS = {
    "graphs": ("jsonl", "", _graph, "--target class", ""),
    "molecules": ("csv", "smiles,class\n", _molecule, "--target class", ""),
    "DNA": ("fasta", "", _read, "", ""),
    "series": ("tsv", "", _series, "", ""),
    "sets": ("csv", "elements,class\n", _set, "--target class", "--kind sets --column elements"),
}


def _seconds(command, folder):
    """Blank where the command does not apply to the default measure, as features to DTW."""
    start = time.perf_counter()
    words = [sys.executable, "-m", "structsim", *command.split()]
    ended = subprocess.run(words, cwd=folder, capture_output=True, text=True, check=False)
    if ended.returncode:
        print(f"{command}: {ended.stderr.splitlines()[-1]}", file=sys.stderr)
        return ""
    return f"{time.perf_counter() - start:.1f}"


def _row(kind, count, folder):
    ending, header, record, target, options = _KINDS[kind]
    names = {"file": f"items.{ending}", "few": f"few.{ending}", "target": target}
    for name, size in ((names["file"], count), (names["few"], _FEW)):
        records = (f"{record(position % 2)}\n" for position in range(size))
        Path(folder, name).write_text(header + "".join(records))
    return [_seconds(f"{own.format(**names)} {options}", folder) for own in _COMMANDS.values()]


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.commands", description=__doc__)
    parser.add_argument("kinds", nargs="*", help=f"any of {', '.join(_KINDS)}; by default all")
    kinds = parser.parse_args().kinds or _KINDS
    print(f"| items | {' | '.join(_COMMANDS)} |\n|---|{'--:|' * len(_COMMANDS)}")
    for kind in kinds:
        with tempfile.TemporaryDirectory() as folder:
            _row(kind, _FEW, folder)  # compiles
            for count in (_FEW, _MANY):
                cells = " | ".join(_row(kind, count, folder))
                print(f"| {count:,} {kind} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
