"""Every model and method from the command line, on each kind of example."""

import json
import shutil

import numpy as np
import pytest
from numpy.testing import assert_allclose

import structsim as ss
from structsim.cli import options
from structsim.learn import models
from tests.cli.conftest import cells
from tests.conftest import EXAMPLES

pytestmark = pytest.mark.filterwarnings("default::structsim.StructsimWarning")

GRAPHS, SERIES = EXAMPLES / "synthetic_graphs", EXAMPLES / "synthetic_series.tsv"
MOLECULES, READS = EXAMPLES / "synthetic_molecules.csv", EXAMPLES / "synthetic_reads.fasta"
FILES = {
    "graphs": [GRAPHS],
    "molecules": [MOLECULES, "--target", "class"],
    "reads": [READS],
    "series": [SERIES],
}
NEEDS = {"components": ["--threshold", 0.6], "dbscan": ["--eps", 0.6]}
NEEDS["butina"] = NEEDS["components"]


def test_the_command_line_names_every_model_and_method():
    assert (set(options.MODELS), options.METHODS) == (set(models.MODELS), list(models.METHODS))


@pytest.mark.parametrize("kind", FILES)
@pytest.mark.parametrize("model", options.MODELS)
def test_every_model_is_scored_saved_and_applied(run, write, kind, model):
    file, *more = FILES[kind]
    if regresses := model in ("ridge", "linear-ridge", "gp"):
        more = ["--target", "score"] if kind == "molecules" else []
        if kind == "reads":
            file = write(
                "a.fa", READS.read_text().replace(">motif", ">1").replace(">background", ">0")
            )
    more += ["--model", model, *["--set", "n_estimators=20"] * (model == "forest")]
    result = json.loads(run("evaluate", file, *more, "--folds", 2, "--json")[1])
    score = "r2" if regresses else "roc_auc"
    assert result["scores"][score]["mean"] > result["baseline"][score]["mean"]
    assert run("fit", file, *more, "-o", "model")[0] == 0
    table = cells(run("predict", "model", file)[1])
    assert list(table[1:, 1]) == [str(value) for value in ss.load("model").predict(ss.read(file))]


@pytest.mark.parametrize("model", ["naive-bayes", "lda", "logistic", "tree", "forest"])
def test_models_learn_from_explicit_features(run, model):
    arguments = [*FILES["molecules"], "--model", model, "--embedding", "features", "--folds", 2]
    assert json.loads(run("evaluate", *arguments, "--json")[1])["scores"]["roc_auc"]["mean"] > 0.7


@pytest.mark.parametrize("kind", FILES)
@pytest.mark.parametrize("method", options.METHODS)
def test_every_method_clusters_names_medoids_and_is_saved(run, kind, method):
    arguments = [FILES[kind][0], "--method", method, *NEEDS.get(method, ["-k", 3])]
    table = cells(run("cluster", *arguments)[1])
    assert len(table) - 1 == len(ss.read(FILES[kind][0]))
    assert all(
        medoid in table[table[:, 1] == label, 0]
        for _, label, medoid in table[1:, :3]
        if label != "-1"
    )
    assert run("fit", *arguments, "-o", "model")[0] == 0
    predicted = cells(run("predict", "model", FILES[kind][0])[1])
    assert (predicted[1:, 1] == table[1:, 1]).mean() > 0.95


def test_a_mixture_gives_soft_assignments_and_a_tree_its_newick(run, tmp_path):
    table = cells(run("cluster", SERIES, "--method", "gmm", "-k", 2)[1])
    assert_allclose(table[1:, 4:6].astype(float).sum(axis=1), 1)
    notes = run("cluster", SERIES, "--method", "ward", "-k", "auto", "--tree", "tree.nwk")[2]
    assert "silhouette by number of clusters" in notes
    assert (tmp_path / "tree.nwk").read_text().count(",") == 59


def test_predict_has_a_row_for_every_record_in_order(run, write):
    run("fit", MOLECULES, "--target", "score", "--model", "gp", "-o", "model")
    new = write("new.csv", "id,smiles\nbad,junk\n=a,CCO\nblank,\nlast,CCN\n")
    table = cells(run("predict", "model", new)[1])
    assert list(table[0]) == ["id", "prediction", "std", "reason"]
    assert list(table[1:, 0]) == ["bad", "'=a", "blank", "last"]
    assert list(table[1:, 1] == "") == list(table[1:, 3] != "") == [True, False, True, False]
    assert_allclose(table[[2, 4], 1].astype(float), ss.load("model").predict(["CCO", "CCN"]))


def test_a_graph_whose_walks_diverge_gets_its_reason_and_the_rest_their_predictions(run, tmp_path):
    run("fit", GRAPHS, "-m", "rw:labels=false", "-o", "model")
    folder = shutil.copytree(GRAPHS, tmp_path / "new")
    with open(folder / "SYNTHETIC_A.txt", "a") as file:
        file.writelines(f"{a + 1}, {b + 1}\n" for a, b in np.ndindex(10, 10) if a != b)
    table = cells(run("predict", "model", folder)[1])
    assert "decay" in table[1, -1]
    assert list(table[1:, 1] != "") == [False] + [True] * 79


def test_a_model_refuses_another_kind_of_data(run, write):
    run("fit", READS, "--model", "one-class", "-o", "model")
    assert "inlier" in run("predict", "model", READS)[1]
    for file, cause in ((SERIES, "holds series"), (write("a.faa", ">a\nMKVLE\n"), "protein")):
        status, output, notes = run("predict", "model", file)
        assert (status, output, cause in notes) == (2, "", True)


def test_measures_are_compared_in_groups_with_a_grid(run):
    arguments = [
        *FILES["molecules"],
        "-m",
        "wl",
        "-m",
        "propagation",
        "--groups",
        "score",
        "--folds",
        3,
    ]
    arguments += ["--grid", "iterations=1,2", "--grid", "C=3"]
    first, second = json.loads(run("evaluate", *arguments, "--json")[1])["results"]
    gap = second["scores"]["f1"]["mean"] - first["scores"]["f1"]["mean"]
    assert second["difference"]["f1"]["mean"] == pytest.approx(gap)
    assert first["chosen"][0].keys() == {"C", "iterations"}
    assert "against the first" in run("evaluate", *arguments)[1]


def test_graphs_and_molecules_are_different_kinds(run):
    run("fit", GRAPHS, "-o", "model")
    assert "the model is for graphs" in run("predict", "model", MOLECULES)[2]


def test_a_record_without_features_has_no_prediction(run, write):
    run("fit", READS, "-o", "model")
    table = cells(run("predict", "model", write("new.fa", ">a\nAC\n>b\nACGTACGTACGTAC\n"))[1])
    assert ("no features" in table[1, -1], table[1, 1], table[2, -1]) == (True, "", "")


def test_new_series_need_no_column_of_classes(run, write):
    run("fit", write("a.tsv", "1\t9\t0\t0\n2\t0\t0\t0\n" * 4), "--model", "knn", "-o", "model")
    table = cells(run("predict", "model", write("new.tsv", "0\t0\t0\n9\t0\t0\n"))[1])
    assert list(table[1:, 1]) == ["2", "1"]


def test_classes_keep_their_spelling_when_the_user_says_that_they_are_classes(run, write):
    path = write("a.csv", "smiles,y\n" + "C,1.1\nCO,1.10\nCN,01\n" * 4)
    output = run("evaluate", path, "--target", "y", "--task", "classification", "--json")[1]
    assert json.loads(output)["classes"] == ["01", "1.1", "1.10"]
