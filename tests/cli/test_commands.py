import json
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import structsim as ss
from tests.cli.conftest import cells
from tests.conftest import EXAMPLES

pytestmark = pytest.mark.filterwarnings("default::structsim.StructsimWarning")

GRAPHS, SERIES = EXAMPLES / "synthetic_graphs", EXAMPLES / "synthetic_series.tsv"
MOLECULES, READS = EXAMPLES / "synthetic_molecules.csv", EXAMPLES / "synthetic_reads.fasta"


@pytest.mark.parametrize(
    ("path", "options", "measure", "name"),
    [
        (GRAPHS, [], ss.WeisfeilerLehman(match="min"), "wl:"),
        (
            GRAPHS,
            ["-m", "sp:labels=false", "--normalize"],
            ss.ShortestPath(False).normalized(),
            "sp:",
        ),
        (MOLECULES, [], ss.Morgan(), "morgan:"),
        (MOLECULES, ["-m", "wl:iterations=2"], ss.WeisfeilerLehman(2), "wl:"),
        (READS, ["-m", "spectrum:k=6"], ss.Spectrum(6), "spectrum:k=6"),
        (SERIES, [], ss.RBF(ss.DTW()), "rbf:distance=(dtw"),
    ],
)
def test_gram_writes_exactly_the_librarys_values(run, tmp_path, path, options, measure, name):
    items = ss.read(path)
    status, output, notes = run("gram", path, *options)
    assert (status, name in notes) == (0, True)
    table = cells(output)
    assert list(table[0, 1:]) == list(table[1:, 0]) == list(items.ids)
    assert_array_equal(table[1:, 1:].astype(float), ss.gram(measure, items))
    assert (
        run("gram", path, *options, "-o", "K.npy")[:2]
        == run("gram", path, *options, "-o", "K.csv")[:2]
        == (0, "")
    )
    assert_array_equal(np.load(tmp_path / "K.npy"), ss.gram(measure, items))
    assert (tmp_path / "K.csv").read_text() == output


@pytest.mark.parametrize(
    "measure",
    [
        "vh",
        "eh",
        "wiener",
        "graphlets:size=4",
        "nspd",
        "propagation",
        "pm",
        "rw",
        "rw:steps=3",
        "graphhopper",
        "wwl",
        "wwl:attributes=true",
        "ged:bound=upper",
        "core:base=sp",
        "wlframework:base=sp,iterations=1",
        "hashed:base=wl,iterations=1",
    ],
)
def test_every_graph_measure_can_be_learnt_from(run, tmp_path, measure):
    folder = shutil.copytree(GRAPHS, tmp_path / "graphs")
    shutil.copy(folder / "SYNTHETIC_node_labels.txt", folder / "SYNTHETIC_node_attributes.txt")
    status, output, _ = run("evaluate", folder, "-m", measure, "--folds", 2, "--json")
    assert (status, json.loads(output)["items"]) == (0, 80)
    assert measure.split(":")[0] in json.loads(output)["measure"]


def test_distances_against_a_second_file(run, write):
    other = write("other.tsv", "1\t0\t1\t2\n")
    table = cells(run("distances", SERIES, "--against", other, "-m", "dtw:radius=2")[1])
    assert_array_equal(
        table[1:, 1:].astype(float), ss.distances(ss.DTW(2), ss.read(SERIES), [[0, 1, 2]])
    )


def test_ids_stay_text_in_a_spreadsheet(run, write):
    path = write("a.csv", 'id,smiles\n=1+1,CC\n"a,""b",CO\n-5,CN\n')
    for command in (["gram"], ["cluster", "-k", 2]):
        assert list(cells(run(*command, path)[1])[1:, 0]) == ["'=1+1", 'a,"b', "-5"]


@pytest.mark.parametrize(
    ("arguments", "task", "score", "least"),
    [
        ([GRAPHS], "classification", "accuracy", 0.75),
        ([READS], "classification", "roc_auc", 0.9),
        ([SERIES, "--test", SERIES], "classification", "accuracy", 0.9),
        ([MOLECULES, "--target", "class"], "classification", "accuracy", 0.8),
        ([MOLECULES, "--target", "score"], "regression", "r2", 0.8),
    ],
)
def test_evaluate_learns_each_example_and_names_the_task(run, arguments, task, score, least):
    result = json.loads(run("evaluate", *arguments, "--json")[1])
    assert result["task"] == task
    assert result["scores"][score]["mean"] >= least
    text = run("evaluate", *arguments)[1]
    assert task in text
    assert f"{result['scores'][score]['mean']:.3f}" in text


@pytest.mark.parametrize("method", ["kmeans", "spectral"])
def test_cluster_recovers_the_two_kinds_of_series(run, method):
    table = cells(run("cluster", SERIES, "--clusters", 2, "--method", method)[1])
    assert list(table[0]) == ["id", "cluster", "medoid", "silhouette", "target"]
    assert (len(table), len({tuple(row) for row in table[1:, [1, 2, 4]]})) == (61, 2)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["gram", "missing.csv", "-o", "K.npy"], "no file or folder missing.csv"),
        (["gram", GRAPHS, "-m", "morgan", "-o", "K.npy"], "holds graphs"),
        (["gram", READS, "-m", "spectrum:k=0", "-o", "K.csv"], "k must be at least 1"),
        (["gram", READS, "-m", "spectrm"], "did you mean 'spectrum'"),
        (["gram", READS, "-m", "spectrum:6"], "key=value"),
        (
            ["gram", READS, "--kind", "text", "-m", "spectrum:canonical=true", "-o", "K.csv"],
            "needs DNA",
        ),
        (["gram", READS, "--against", SERIES, "-o", "K.npy"], "holds strings"),
        (["gram", SERIES, "-m", "dtw:radius=2"], "-m 'rbf:distance=(dtw:radius=2)'"),
        (["gram", READS, "-o", "K.xyz"], ".npy, .npz, .csv"),
        (["gram", READS, "-o", "nowhere/K.csv"], "create the folder"),
        (["gram", "one.csv", "-o", "./one.csv"], "is an input"),
        (["evaluate", MOLECULES], "--target"),
        (["evaluate", MOLECULES, "--target", "clas"], "did you mean 'class'"),
        (["evaluate", "one.csv", "--target", "y"], "two classes"),
        (["cluster", READS, "--clusters", 121, "-o", "out.csv"], "121 clusters of 120 items"),
        (["cluster", READS, "--clusters", 0], "--clusters"),
        (["cluster", READS], "--clusters"),
        (["cluster", READS, "--method", "dbscan"], "--eps"),
        (["cluster", READS, "-k", 2, "--tree", "a.nwk"], "makes no tree"),
        (["evaluate", READS, "--model", "ridge"], "not for classification"),
        (["evaluate", READS, "--embedding", "pca"], "takes no embedding"),
        (["fit", READS, "-k", 2, "-o", "model"], "takes no --clusters"),
        (["fit", "one.csv", "--target", "y", "-o", "model"], "two classes"),
        (["predict", "one.csv", "one.csv"], "not a structsim model"),
    ],
)
def test_bad_input_is_one_line_and_leaves_no_file(run, write, arguments, cause):
    path = write("one.csv", "smiles,y\nC,1\nCC,1\n")
    status, output, notes = run(*arguments)
    assert (status, output, len(notes.splitlines())) == (2, "", 1)
    assert cause in notes
    assert list(path.parent.iterdir()) == [path]


def test_help_imports_no_numerical_library():
    command = [sys.executable, "-X", "importtime", "-m", "structsim", "gram", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--measure" in done.stdout
    assert "numpy" not in done.stderr


def test_a_first_run_says_that_it_compiles_and_a_second_does_not(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    command = [sys.executable, "-m", "structsim", "gram", GRAPHS]
    notes = [subprocess.run(command, capture_output=True, check=True).stderr for _ in range(2)]
    assert [note.count(b"compiling") for note in notes] == [1, 0]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_ends_one_endless_pair_and_leaves_no_file(write, stop):
    path = write("long.tsv", ("1" + "\t0.5" * 1_000_000 + "\n") * 2)
    command = [sys.executable, "-m", "structsim", "distances", path, "-o", path.with_name("D.npy")]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        try:
            while len(list(path.parent.iterdir())) == 1 and process.poll() is None:
                time.sleep(0.05)
            time.sleep(1)
            process.send_signal(stop)
            assert b"Traceback" not in process.communicate(timeout=20)[1]
        finally:
            process.kill()
    assert (process.returncode, list(path.parent.iterdir())) == (130, [path])


@pytest.mark.parametrize(
    ("arguments", "score", "bounds"),
    [
        (["graphs/NCI1"], "accuracy", (0.84, 1)),
        (["molecules/bace.csv", "--target", "Class"], "roc_auc", (0.89, 1)),
        (
            [
                "molecules/ESOL_delaney-processed.csv",
                "--target",
                "measured log solubility in mols per litre",
            ],
            "rmse",
            (0, 0.76),
        ),
        (
            ["sequences/fastsk/CTCF.train.fasta", "--test", "sequences/fastsk/CTCF.test.fasta"],
            "roc_auc",
            (0.94, 1),
        ),
        (
            ["series/GunPoint/GunPoint_TRAIN.tsv", "--test", "series/GunPoint/GunPoint_TEST.tsv"],
            "accuracy",
            (0.9, 1),
        ),
    ],
)
def test_the_defaults_score_well_on_real_data(
    run, real_data, monkeypatch, arguments, score, bounds
):
    monkeypatch.chdir(real_data)
    result = json.loads(run("evaluate", *arguments, "--json")[1])
    assert bounds[0] <= result["scores"][score]["mean"] <= bounds[1]
