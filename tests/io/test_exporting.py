import csv

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from numpy.testing import assert_array_equal
from sklearn.datasets import load_svmlight_file

import structsim as ss
from structsim.io import writers
from tests.conftest import ignore_notes

IDS = ["=1+1", "001", 'café, "au|lait"', "-5"]
CLASSES = ["1.1", "1.10", "@b", "1.1"]
UPPER = np.triu([[0, 0.1 + 0.2, 5e-324, 0], [0, 0, 1e22, 1 / 3], [0, 0, 0, np.pi], [0] * 4])
DISTANCES = UPPER + UPPER.T
KERNEL = np.eye(4) - DISTANCES


def words(target=CLASSES):
    return ss.Strings(["ab", "bc", "abc", "cd"], ids=IDS, target=target)


def table(path):
    return list(csv.reader(path.read_text().splitlines()))


@pytest.mark.parametrize(
    ("ending", "has_ids", "has_target"),
    [
        ("npy", False, False),
        ("npy.gz", False, False),
        ("npz", True, True),
        ("mat", True, True),
        ("mtx", True, True),
        ("mtx.gz", True, True),
        ("csv", True, False),
        ("tsv.gz", True, False),
        ("libsvm", False, True),
        ("phy", True, False),
    ],
)
def test_every_format_reads_back_to_the_bit(tmp_path, ending, has_ids, has_target):
    matrix = DISTANCES if ending == "phy" else KERNEL
    ss.write(tmp_path / f"K.{ending}", matrix, words())
    read = ss.read(tmp_path / f"K.{ending}")
    assert_array_equal(read.matrix, matrix, strict=True)
    assert list(read.ids) == (IDS if has_ids else [*"1234"])
    assert list(read.target) == CLASSES if has_target else read.target is None


@pytest.mark.parametrize("ending", ["npy", "npz", "mat", "mtx", "csv", "libsvm"])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_test_rows_read_back(tmp_path, ending, dtype):
    rows = np.random.default_rng(0).normal(size=(3, 4)).astype(dtype)
    ss.write(tmp_path / f"K.{ending}", rows, words()[1:], words())
    assert_array_equal(ss.read(tmp_path / f"K.{ending}", kind="matrix").matrix.astype(dtype), rows)


@pytest.mark.parametrize("ending", ["npz", "mat", "mtx"])
@pytest.mark.parametrize("target", [[0.1, np.nan, 3, 4], [1, 20, 3, 4], ["a", "", "b", "a"]])
def test_targets_keep_their_blanks_and_their_task(tmp_path, ending, target):
    items = words(target)
    items.task = "classification"
    ss.write(tmp_path / f"K.{ending}", KERNEL, items)
    read = ss.read(tmp_path / f"K.{ending}")
    assert_array_equal(read.target, target)
    assert read.task == "classification"


@pytest.mark.parametrize(
    ("content", "kind", "ids"),
    [
        ("1,0.5,0\n0.5,1,0.2\n0,0.2,1\n", None, "123"),
        ("1 0.5 0\n0.5 1 0.2\n0 0.2 1\n", "matrix", "123"),
        (",a,b,c\na,1,0.5,0\nb,0.5,1,0.2\nc,0,0.2,1\n", None, "abc"),
        ("a\tb\tc\na\t1\t0.5\t0\nb\t0.5\t1\t0.2\nc\t0\t0.2\t1\n", None, "abc"),
        ("Kernel\nid;a;b;c;\na;1;0,5;0;\nb;0,5;1;0,2;\nc;0;0,2;1;\n", None, "abc"),
        ("a,b,c\n1,0.5,0\n0.5,1,0.2\n0,0.2,1\n", "matrix", "abc"),
    ],
)
def test_a_matrix_from_another_program_loses_no_row(write, content, kind, ids):
    read = ss.read(write("K.csv", content), kind=kind)
    assert read.matrix.tolist() == [[1, 0.5, 0], [0.5, 1, 0.2], [0, 0.2, 1]]
    assert "".join(read.ids) == ids


def test_other_libraries_read_the_files(tmp_path):
    for ending in ("npz", "mat", "mtx"):
        ss.write(tmp_path / f"K.{ending}", KERNEL, words(), measure=ss.Spectrum(k=2))
    with np.load(tmp_path / "K.npz", allow_pickle=False) as arrays:
        assert (list(arrays["ids"]), str(arrays["measure"])[:12]) == (IDS, "spectrum:k=2")
    assert_array_equal(scipy.io.loadmat(tmp_path / "K.mat")["matrix"], KERNEL)
    assert scipy.io.mminfo(tmp_path / "K.mtx")[3:] == ("coordinate", "real", "symmetric")


def test_a_formula_stays_text_in_a_spreadsheet(tmp_path):
    ss.write(tmp_path / "K.csv", KERNEL, words())
    cells = table(tmp_path / "K.csv")
    assert cells[0] == [row[0] for row in cells] == ["id", "'=1+1", *IDS[1:]]


def test_libsvm_files_have_every_zero_and_share_their_class_numbers(tmp_path):
    training, test = words(["b", "c", "b", "c"])[:2], words(["c", "a", "", "b"])[:3]
    ss.write(tmp_path / "train.libsvm", np.eye(2), training)
    with pytest.warns(ss.StructsimWarning, match="label 0 for 1 item"):
        ss.write(tmp_path / "test.libsvm", [[0, 0.5], [2, 0], [0, 0]], test, training)
    assert (tmp_path / "train.libsvm").read_text() == "1 0:1 1:1.0 2:0.0\n2 0:2 1:0.0 2:1.0\n"
    lines = (tmp_path / "test.libsvm").read_text().splitlines()
    assert lines == ["2 0:1 1:0.0 2:0.5", "3 0:2 1:2.0 2:0.0", "0 0:3 1:0.0 2:0.0"]
    assert table(tmp_path / "test.libsvm.classes.csv")[1:] == [["1", "b"], ["2", "c"], ["3", "a"]]
    assert list(ss.read(tmp_path / "test.libsvm").target) == ["c", "a", ""]


@ignore_notes
def test_a_training_item_with_no_target_has_no_libsvm_row(tmp_path):
    ss.write(tmp_path / "K.libsvm", KERNEL, words())
    ss.write(tmp_path / "K.libsvm", KERNEL, words([0.5, np.nan, -1, 2]))
    read = ss.read(tmp_path / "K.libsvm")
    assert (list(read.ids), list(read.target)) == ([*"134"], [0.5, -1, 2])
    assert_array_equal(read.matrix, KERNEL[np.ix_([0, 2, 3], [0, 2, 3])])
    assert not (tmp_path / "K.libsvm.classes.csv").exists()


def test_phylip_names_take_ten_characters(tmp_path):
    ss.write(tmp_path / "D.phy", 1 - np.eye(2), ss.Strings(["a", "b"], ids=["cat", "abcdefghij"]))
    assert (tmp_path / "D.phy").read_text() == "    2\ncat        0.0 1.0\nabcdefghij 1.0 0.0\n"


@pytest.mark.parametrize(
    ("ending", "load"),
    [
        ("npz", scipy.sparse.load_npz),
        ("mtx", scipy.io.mmread),
        ("mat", lambda path: scipy.io.loadmat(path)["matrix"]),
        ("libsvm", lambda path: load_svmlight_file(path, zero_based=False)[0]),
    ],
)
def test_features_stay_sparse_and_are_not_read_as_a_kernel(tmp_path, ending, load):
    found, path = ss.features(ss.Spectrum(k=2), words()), tmp_path / f"F.{ending}"
    ss.write(path, found, words())
    assert_array_equal(load(path).toarray(), found.counts.toarray())
    if ending in ("mtx", "libsvm"):
        names = [name for _, name in table(tmp_path / f"F.{ending}.features.csv")[1:]]
        assert names == list(found.columns)
    with pytest.raises(ValueError, match="full matrix|every zero"):
        ss.read(path)


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("K.txt", (KERNEL,), "must end in .npy"),
        ("K.npz.gz", (KERNEL,), "leave out the .gz"),
        ("K.csv", (KERNEL, words()[:3]), "4 rows for 3 items"),
        ("K.csv", (KERNEL[:3], words()[:3]), "as Y"),
        ("K.csv", ([[1, 0], [0, np.nan]],), "row 1.*NaN"),
        ("K.mtx", (scipy.sparse.csr_array([[1, 0], [0, np.inf]]),), "row 1.*infinity"),
        ("K.phy", (KERNEL,), "diagonal is 0"),
        ("K.phy", (DISTANCES, words(), words()), "no second set"),
        ("K.libsvm", (DISTANCES, words()), "these are distances"),
        ("K.libsvm", (scipy.sparse.csr_array(KERNEL), words()), "every value"),
        ("K.libsvm", (KERNEL, words(), words([2, 1, 1, 2])), "numbered as in training"),
    ],
)
def test_what_a_format_cannot_hold_is_refused(tmp_path, name, arguments, message):
    with pytest.raises(ValueError, match=message):
        ss.write(tmp_path / name, *arguments)
    assert not list(tmp_path.iterdir())


def test_an_interrupted_write_leaves_the_old_file(write, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    path = write("K.csv", "old")
    monkeypatch.setattr(writers, "shortest", interrupt)
    with pytest.raises(KeyboardInterrupt):
        ss.write(path, KERNEL)
    assert [own.read_text() for own in path.parent.iterdir()] == ["old"]


def test_an_input_is_never_overwritten(write, tmp_path):
    source = write("data/K.libsvm.classes.csv", "smiles\nC\nN\n")
    (tmp_path / "link.csv").hardlink_to(source)
    for read, output in [
        (source, source),
        (source, tmp_path / "link.csv"),
        (source, tmp_path / "data/K.libsvm"),
        (source.parent, source),
    ]:
        with pytest.raises(ValueError, match="is an input"):
            ss.write(output, np.eye(2), ss.read(read)[:2])
    assert source.read_text() == "smiles\nC\nN\n"
