"""What the parsers in a child process hand back."""

import datetime
import pickle
import subprocess

import numpy as np
import openpyxl
import pytest
import scipy.io
import scipy.sparse

import structsim as ss
from structsim.io import isolated


def test_a_childs_answer_is_never_unpickled(monkeypatch):
    answer = b'[null, null, ["a"]]\n' + pickle.dumps(np.eye(2))
    child = subprocess.CompletedProcess([], 0, answer)
    monkeypatch.setattr(subprocess, "run", lambda *_, **__: child)
    with pytest.raises(ValueError, match="pickle"):
        isolated.parsed_apart(isolated.matlab_arrays, b"")


def test_every_type_of_cell_arrives(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["é\n", 0.1 + 0.7, True, datetime.date(2024, 2, 1), datetime.time(9, 30)])
    book.save(path := tmp_path / "a.xlsx")
    (*_, rows), _ = isolated.parsed_apart(isolated.longest_sheet, path.read_bytes())
    assert rows == [["é\n", 0.1 + 0.7, True, "2024-02-01", "09:30:00"]]


def test_a_matlab_file_may_hold_other_things_beside_the_matrix(tmp_path):
    others = {"sparse": scipy.sparse.eye(2), "struct": {"a": 1}, "cell": np.array(["a"], object)}
    scipy.io.savemat(tmp_path / "a.mat", {"matrix": [[1, 2], [3, 4]], "target": [5, 6], **others})
    found = ss.read(tmp_path / "a.mat")
    assert (found.matrix.tolist(), found.target.tolist()) == ([[1, 2], [3, 4]], [5, 6])


@pytest.mark.parametrize(
    ("value", "message"), [(scipy.sparse.eye(2), "write a full matrix"), ({"a": 1}, "no matrix")]
)
def test_a_matlab_file_without_a_full_matrix_is_refused(tmp_path, value, message):
    scipy.io.savemat(tmp_path / "a.mat", {"K": value})
    with pytest.raises(ValueError, match=message):
        ss.read(tmp_path / "a.mat")
