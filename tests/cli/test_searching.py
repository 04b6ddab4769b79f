from pathlib import Path

import numpy as np
import pytest

import structsim as ss
from tests.cli.conftest import cells
from tests.conftest import EXAMPLES, ignore_notes

MOLECULES = EXAMPLES / "synthetic_molecules.csv"


@pytest.mark.parametrize(
    "name", ["synthetic_molecules.csv", "synthetic_reads.fasta", "synthetic_series.tsv"]
)
def test_a_file_and_its_database_give_the_same_hits(run, name):
    assert run("prepare", EXAMPLES / name, "-o", "library")[0] == 0
    status, direct, _ = run("search", EXAMPLES / name, EXAMPLES / name, "--top", 3)
    assert status == 0
    assert run("search", EXAMPLES / name, "library", "--top", 3)[1] == direct
    table = cells(direct)
    assert table[1:, 1].tolist() == ["1", "2", "3"] * len(ss.read(EXAMPLES / name))
    assert set(table[1::3, 3]) == {"0.0" if table[0, 3] == "distance" else "1.0"}


def test_a_typed_query_with_a_threshold(run):
    query, items = "F/C=C/c1ccccc1.Cl", ss.read(MOLECULES)
    values = ss.gram(ss.Morgan(), [query], items)[0]
    best = np.argsort(-values, kind="stable")
    edge = values[best[4]].item()
    table = cells(run("search", query, MOLECULES, "--threshold", edge)[1])
    assert table[0].tolist() == ["query", "rank", "hit", "similarity", "smiles"]
    assert table[1:, 2].tolist() == items.ids[best[: (values >= edge).sum()]].tolist()
    both = cells(run("search", query, MOLECULES, "--threshold", edge, "--top", 2)[1])
    assert np.array_equal(both, table[:3])
    assert len(cells(run("search", query, MOLECULES, "--threshold", 1)[1])) == 1


@pytest.mark.parametrize(("query", "message"), [("C1CC", "RDKit refuses"), ("my.smi", "my.smi")])
def test_a_bad_query_is_named(run, query, message):
    status, output, notes = run("search", query, MOLECULES)
    assert (status, output) == (2, "")
    assert message in notes


def test_a_database_cleans_its_queries_as_it_was_cleaned(run):
    Path("acids.smi").write_text("CCC(=O)[O-].[K+] salt\nCCCCO butanol\n")
    run("prepare", "acids.smi", "--strip-salts", "--neutralize", "-o", "acids")
    first = cells(run("search", "[Na+].CCC([O-])=O", "acids")[1])[1]
    assert first[2:].tolist() == ["salt", "1.0", "CCC(=O)O"]


def test_pick_and_butina(run):
    items = ss.read(MOLECULES)
    table = cells(run("pick", MOLECULES, "-n", 5, "--start", items.ids[7])[1])
    picks = ss.pick_diverse(ss.Morgan(), items, 5, start=[7])[0]
    assert table[1:, 0].tolist() == items.ids[picks].tolist()
    table = cells(run("cluster", MOLECULES, "--method", "butina", "--threshold", 0.5)[1])
    centroids = items[[items.ids.tolist().index(id) for id in table[1:, 2]]]
    assert ss.gram(ss.Morgan(), items, centroids).diagonal().min() >= 0.5


@ignore_notes
def test_predictions_come_with_their_nearest_training_items(run):
    run("fit", MOLECULES, "--target", "class", "--split", "cluster", "-o", "model")
    Path("new.smi").write_text("CCc1ccccc1Br a\nC1CC b\n")
    table = cells(run("predict", "model", "new.smi", "--nearest-in", MOLECULES, "--top", 2)[1])
    first, second = (dict(zip(table[0], row, strict=True)) for row in table[1:])
    items = ss.read(MOLECULES)
    positions, values = ss.nearest(ss.Morgan(), ["CCc1ccccc1Br"], items, k=2)
    assert [first["nearest_1"], first["nearest_2"]] == items.ids[positions[0]].tolist()
    assert float(first["similarity_2"]) == values[0, 1]
    assert second["nearest_1"] == ""
    assert second["reason"]
