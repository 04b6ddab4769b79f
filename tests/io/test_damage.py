"""A damaged file gives a usable result, or an error that names it."""

import contextlib
import gzip
import io
import json
import random
import struct

import numpy as np
import openpyxl
import pytest
from numpy.testing import assert_array_equal

import structsim as ss
from structsim.io.measure_text import parse_measure
from structsim.messages import silenced
from tests.conftest import ignore_notes
from tests.io import damage
from tests.io.make_models import DATABASES, FOLDER, ITEMS, MODELS

pytestmark = ignore_notes

FILES = {name: (text.encode(), options) for name, (text, options) in damage.TEXTS.items()}
FILES |= {name: (content, {}) for name, content in damage.binary_files().items()}
MATRIX_MARKET = "%%MatrixMarket matrix {} real general\n{}"


def outcome(function, path, **options):
    """None if the file is refused as it should be."""
    try:
        return function(path, **options)
    except (ValueError, TypeError) as error:
        message = str(error)
    assert path.name in message
    return None


# Each .mat file takes a process.
@pytest.mark.parametrize("name", sorted(FILES.keys() - {"a.mat"}))
def test_a_damaged_file_is_read_or_refused(write, name):
    (content, options), rng = FILES[name], random.Random(name)
    assert len(ss.read(write(name, content), **options))
    for _ in range(40):
        is_inside = content.startswith(b"PK") and rng.random() < 0.75
        path = write(name, (damage.damaged_inside if is_inside else damage.damaged)(content, rng))
        if (items := outcome(ss.read, path, **options)) is not None:
            assert len(list(items)) == len(items.ids) > 0
            assert items.target is None or items.target.shape == items.shape


def use(saved, name):
    if isinstance(saved, ss.Database):
        return [ss.nearest(saved.measure, ITEMS[DATABASES[name][1]], saved)[1]]
    methods = ("predict", "decision_function", "predict_proba", "transform")
    return [getattr(saved, m)(ITEMS[MODELS[name][1]]) for m in methods if hasattr(saved, m)]


@pytest.mark.parametrize(
    "name", [*(f"{name}.model" for name in MODELS), *(f"{name}.database" for name in DATABASES)]
)
def test_an_edited_model_or_database_is_refused_or_usable(write, name):
    content, rng = (FOLDER / name).read_bytes(), random.Random(name)
    for _ in range(25):
        path = write(name, damage.damaged_inside(content, rng))
        with silenced() as notes:
            saved = outcome(ss.load, path)
        if saved is None:
            continue
        try:
            answers = use(saved, path.stem)
        except (ValueError, TypeError):
            continue  # such as a model that is now for another alphabet
        is_finite = all(np.isfinite(own).all() for own in answers if own.dtype.kind == "f")
        assert is_finite or "meaningless" in notes[0]


def with_array(name, key, change):
    members = damage.members_of((FOLDER / name).read_bytes())
    text = next(content for own, content in members.items() if own.endswith(".json")).decode()
    member = json.JSONDecoder().raw_decode(text.partition(f'"{key}": ')[2])[0]["array"] + ".npy"
    return damage.zipped(
        members | {member: damage.npy(change(np.load(io.BytesIO(members[member]))))}
    )


@pytest.mark.parametrize(
    ("name", "key", "change", "message"),
    [
        ("spectral.model", "labels_", lambda labels: labels[:-1], "labels_ has the shape"),
        ("components.model", "core_sample_indices_", lambda own: own + 1, "outside 0 to 8"),
        ("knn-classes.model", "target_", lambda target: target + 1, "outside 0 to 2"),
        ("svc.model", "n_support_", lambda sizes: sizes + 1, "does not add up"),
        ("divisive.model", "linkage_", lambda tree: tree * np.nan, "not a tree"),
        ("divisive.model", "linkage_", lambda tree: tree[::-1], "not a tree"),
        ("svc.model", "classes_", lambda _: np.empty((10**10, 0)), "cannot hold"),
        ("knn-numbers.model", "ends", lambda ends: ends + 1, "node that its graph lacks"),
        ("jaccard.database", "codes", np.zeros_like, "elements twice"),
        ("wl.database", "columns", np.zeros_like, "features twice"),
        ("morgan.database", "values", lambda values: values * np.float32("inf"), "do not fit"),
    ],
)
def test_arrays_that_do_not_fit_together_are_refused(write, name, key, change, message):
    with pytest.raises(ValueError, match=message):
        ss.load(write(name, with_array(name, key, change)))


def test_arrays_from_a_machine_of_another_byte_order_are_read(write):
    content = with_array("wl.database", "columns", lambda own: own.astype(own.dtype.newbyteorder()))
    swapped, stored = ss.load(write("wl", content)), ss.load(FOLDER / "wl.database")
    assert_array_equal(use(swapped, "wl"), use(stored, "wl"))


def unknown_matlab_type():
    content = FILES["a.mat"][0]
    return content.replace(struct.pack("<II", 9, 32), struct.pack("<II", 0xFF09, 32))


def sheet_with_a_far_cell():
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD6000"] = "smiles", 1
    book.save(content := io.BytesIO())
    return content.getvalue()


MANY = range(3000)
NAMES = ",".join(f"v{n}" for n in MANY)
# Each is small, and would crash the process or take gigabytes.
HOSTILE = {
    "type.mat": (unknown_matlab_type, "cannot be read as a matrix"),
    "far.xlsx": (sheet_with_a_far_cell, "not a readable spreadsheet"),
    "no_rows.mtx": (MATRIX_MARKET.format("array", "0 2\n1\n"), "cannot hold"),
    "vast.mtx": (MATRIX_MARKET.format("coordinate", "30000 30000 1\n1 1 1\n"), "cannot hold"),
    "empty_rows.npy.gz": (gzip.compress(damage.npy(np.empty((10**10, 0)))), "cannot hold"),
    "long.csv": (f"id,t,{NAMES}\n" + "".join(f"a,{n},1\n" for n in MANY), "under 1%"),
    "keys.gml": ("graph [" + "".join(f"node [ id {n} k{n} 1 ]" for n in MANY) + "]", "attributes"),
    "weight.json": (FILES["a.json"][0].replace(b"0.5", b"9" * 400), "not numbers"),
}


@pytest.mark.parametrize("name", HOSTILE)
def test_a_small_file_cannot_crash_the_process_or_fill_the_memory(write, name):
    content, message = HOSTILE[name]
    with pytest.raises((ValueError, TypeError), match=f"{name}.*{message}"):
        ss.read(write(name, content() if callable(content) else content))


def test_a_matrix_market_file_may_end_in_the_middle_of_a_line(write):
    path = write("a.mtx", MATRIX_MARKET.format("array", "1 2\n1\n2 "))
    assert ss.read(path).matrix.tolist() == [[1, 2]]


@pytest.mark.parametrize("text", ["9**9999999999*wl", "0**-1*wl", "+".join(["wl"] * 1500)], ids=len)
def test_a_measure_that_cannot_be_worked_out_is_refused(text):
    with pytest.raises(ValueError, match="cannot work out"):
        parse_measure(text)


def test_a_damaged_measure_is_read_or_refused():
    text, rng = b"2*(rbf:distance=(minkowski:p=3),gamma=2)**2+gaussian:gamma=1", random.Random(0)
    for _ in range(100):
        with contextlib.suppress(ValueError, TypeError):
            assert repr(parse_measure(damage.damaged(text, rng).decode("latin-1")))
