"""The commands that write and read matrices, the programs that take those, and ``inspect``."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from Bio import Phylo
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_svmlight_file

import structsim as ss
from structsim import learn
from tests.cli.conftest import cells
from tests.conftest import EXAMPLES, ignore_notes

MEASURE, OPTIONS = ss.Spectrum(k=2).normalized(), ("-m", "spectrum:k=2", "--normalize")


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


def call(*command, **options):
    return subprocess.run(
        command, check=True, capture_output=True, text=True, timeout=60, **options
    )


@pytest.fixture
def split(write):
    """train.fa and test.fa, with three classes that overlap. The test file lacks the first."""
    random, classes = np.random.default_rng(0), {"x": "AACGT", "y": "ACCGT", "z": "ACGGT"}

    def records(names):
        return "".join(f">{n}\n{''.join(random.choice([*classes[n]], 30))}\n" for n in names)

    return ss.read(write("train.fa", records("zyx" * 20))), ss.read(
        write("test.fa", records("zy" * 15))
    )


def export(run, command, ending):
    assert run(command, "train.fa", *OPTIONS, "-o", f"train.{ending}")[0] == 0
    assert (
        run(command, "test.fa", "--against", "train.fa", *OPTIONS, "-o", f"test.{ending}")[0] == 0
    )


@pytest.mark.parametrize("ending", ["npz", "mat", "mtx", "libsvm"])
def test_a_matrix_scores_as_its_data_does(run, split, ending):
    export(run, "gram", ending)
    assert_array_equal(ss.read(f"train.{ending}").matrix, ss.gram(MEASURE, split[0]))
    quick = ("--set", "C=10", "--json")
    for data, matrix in [
        (["--folds", 3],) * 2,
        (["--test", "test.fa"], ["--test", f"test.{ending}"]),
    ]:
        expected = json.loads(run("evaluate", "train.fa", *OPTIONS[:2], *data, *quick)[1])
        found = json.loads(run("evaluate", f"train.{ending}", *matrix, *quick)[1])
        assert found["contingency"] == expected["contingency"]


@pytest.mark.parametrize("ending", ["csv", "npy"])
def test_a_bare_matrix_takes_its_targets_from_a_table(run, split, write, ending):
    export(run, "gram", ending)
    write("y.txt", "\n".join(split[0].target))
    options = ("--folds", 3, "--set", "C=10", "--json")
    expected = json.loads(run("evaluate", "train.fa", *OPTIONS[:2], *options)[1])
    found = json.loads(run("evaluate", f"train.{ending}", "--targets", "y.txt", *options)[1])
    assert found["contingency"] == expected["contingency"]


@pytest.mark.parametrize("ending", ["csv", "phy", "npz"])
def test_distances_cluster_as_their_data_does(run, split, ending):
    run("distances", "train.fa", *OPTIONS, "-o", f"D.{ending}")
    options = ("--method", "average", "--clusters", 3)
    expected = cells(run("cluster", "train.fa", *OPTIONS[:2], *options)[1])
    assert_array_equal(cells(run("cluster", f"D.{ending}", *options)[1])[:, :3], expected[:, :3])


def test_test_features_line_up_with_the_training_features(run, split):
    export(run, "features", "libsvm")
    training, test = (
        load_svmlight_file(f"{n}.libsvm", n_features=16)[0] for n in ("train", "test")
    )
    assert_allclose((test @ training.T).toarray(), ss.gram(MEASURE, split[1], split[0]))


@pytest.mark.parametrize("ending", ["npy", "csv"])
def test_a_folders_own_files_are_not_overwritten(run, tmp_path, ending):
    Path("data").mkdir()
    np.save("data/a.npy", np.ones((2, 3)))
    Path("data/a.npy").rename(source := Path(f"data/a.{ending}"))
    before = source.read_bytes()
    status, _, notes = run("gram", "data", "-o", source)
    assert (status, "is an input" in notes, source.read_bytes()) == (2, True, before)


@needs("svm-train")
@pytest.mark.parametrize(("command", "kernel"), [("gram", "4"), ("features", "0")])
def test_libsvm_predicts_what_svc_predicts(run, split, command, kernel):
    export(run, command, "libsvm")
    call("svm-train", "-t", kernel, "-c", "10", "train.libsvm", "model")
    call("svm-predict", "test.libsvm", "model", "labels")
    names = dict(cells(Path("train.libsvm.classes.csv").read_text()))
    expected = learn.SVC(MEASURE, C=10).fit(split[0], split[0].target).predict(split[1])
    assert [names[label] for label in Path("labels").read_text().split()] == list(expected)
    assert len(set(expected)) == 3


@needs("phylip")
def test_phylip_builds_the_tree_that_the_distances_came_from(run, write):
    ids = ["a long name (1)", "b", "c", "d", "e"]
    places = [0, 1e-7, 10, 11, 30]
    write("a.csv", "id,x\n" + "".join(f"{id},{x}\n" for id, x in zip(ids, places, strict=True)))
    assert run("distances", "a.csv", "-o", "D.phy")[0] == 0
    call("phylip", "neighbor", input="D.phy\nY\n")
    tree, names = Phylo.read("outtree", "newick"), dict(cells(Path("D.phy.names.csv").read_text()))
    leaves = {names[leaf.name]: leaf for leaf in tree.get_terminals()}
    assert_allclose([tree.distance(leaves[ids[0]], leaves[id]) for id in ids], places, atol=1e-4)


@ignore_notes
def test_inspect_says_what_was_read_and_what_was_not(run, write):
    write("a.csv", "Name;SMILES;y\na;CCO;on\nb;junk;on\nc;OCC;off\nd;[Na+].[Cl-];\n")
    status, output, _ = run("inspect", "a.csv", "--target", "y")
    assert status == 0
    for line in (
        "items       3 molecules",
        "read as     a table with semicolons, under a header",
        "salts       1 in several parts",
        "target      2 classes: 'on' × 1, 'off' × 1; 1 blank",
        "such as 'a' and 'c'; 1 with another target",
        "line 3, id 'b': ",
    ):
        assert line in output


@pytest.mark.parametrize(
    ("arguments", "line"),
    [
        (["synthetic_graphs"], "80 graphs"),
        (["synthetic_reads.fasta"], "120 dna strings"),
        (["synthetic_series.tsv"], "60 series"),
        (["synthetic_sets.txt", "--kind", "sets"], "40 sets"),
        (["synthetic_molecules.csv", "--kind", "records"], "120 records"),
    ],
)
def test_inspect_takes_every_kind(run, arguments, line):
    status, output, _ = run("inspect", EXAMPLES / arguments[0], *arguments[1:])
    assert (status, output.splitlines()[0]) == (0, f"items       {line}")


def test_features_of_dna_are_k_mers_unless_a_measure_is_named(run, split):
    status, _, notes = run("features", "train.fa", "-o", "F.libsvm")
    counts = load_svmlight_file("F.libsvm")[0]
    assert (status, "spectrum:k=6" in notes) == (0, True)
    assert_allclose((counts @ counts.T).toarray(), ss.gram(ss.Spectrum(6), split[0]))
