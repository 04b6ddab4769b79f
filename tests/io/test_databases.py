import json
import zipfile

import numpy as np
import pytest

import structsim as ss
from tests.conftest import ignore_notes
from tests.io.make_models import DATABASES, FOLDER, ITEMS, prepared


@ignore_notes
@pytest.mark.parametrize("name", DATABASES)
def test_new_and_stored_databases_answer_as_their_items_do(name, tmp_path):
    measure, kind = DATABASES[name]
    ss.save(database := prepared(name), tmp_path / "new")
    expected = ss.nearest(measure, ITEMS[kind][6:], database.items, k=3)
    for found in (database, ss.load(tmp_path / "new"), ss.load(FOLDER / f"{name}.database")):
        assert found.is_made_for(measure)
        assert found.items.target.tolist() == list(range(9))
        assert np.allclose(ss.nearest(measure, ITEMS[kind][6:], found, k=3), expected, 1e-12, 0)
        assert np.allclose(ss.nearest(measure, found), ss.nearest(measure, database.items))


def test_a_saved_library_is_not_parsed_again(tmp_path, monkeypatch):
    from structsim.data import chemistry

    ss.save(ss.Database(ss.Morgan(), ["C" * n + "O" for n in range(1, 200)]), tmp_path / "library")
    parsed, parse = [], chemistry.parse_smiles
    monkeypatch.setattr(chemistry, "parse_smiles", lambda text: parsed.append(text) or parse(text))
    assert ss.nearest(ss.Morgan(), ["OCCC"], ss.load(tmp_path / "library"))[0] == 2
    assert len(parsed) < 40


def test_another_measure_gets_its_own_values():
    measure = ss.Morgan()
    database = ss.Database(measure, ITEMS["molecules"])
    ss.nearest(measure, ["CCO"], database)
    measure.set_params(radius=0)
    expected = ss.nearest(measure, ["CCO"], ITEMS["molecules"], k=4)
    assert np.array_equal(ss.nearest(measure, ["CCO"], database, k=4), expected)


def rewritten(tmp_path, change):
    ss.save(prepared("morgan"), tmp_path / "old")
    with zipfile.ZipFile(tmp_path / "old") as old, zipfile.ZipFile(tmp_path / "new", "w") as new:
        content = json.loads(old.read("database.json"))
        arrays = {n: np.load(old.open(n)) for n in old.namelist() if n.endswith(".npy")}
        change(content, {k: arrays[f"{v['array']}.npy"] for k, v in content["counts"].items()})
        new.writestr("database.json", json.dumps(content))
        for name, array in arrays.items():
            with new.open(name, "w") as file:
                np.save(file, array)
    return tmp_path / "new"


def test_features_with_other_ids_are_counted_again(tmp_path):
    path = rewritten(tmp_path, lambda _, counts: np.add(counts["ids"], 1, out=counts["ids"]))
    with pytest.warns(ss.StructsimWarning, match="counted again"):
        database = ss.load(path)
    assert ss.nearest(ss.Morgan(), ITEMS["molecules"][:1], database)[1] == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda content, _: content.update(version=2), "database format 2.*upgrade structsim"),
        (lambda _, counts: counts["columns"].fill(10**6), "damaged"),
        (lambda _, counts: counts["offsets"][1:2].fill(10**6), "damaged"),
        (lambda _, counts: counts["values"].fill(np.nan), "damaged"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_refused(tmp_path, change, message):
    with pytest.raises(ValueError, match=message):
        ss.load(rewritten(tmp_path, change))


@ignore_notes
@pytest.mark.parametrize(
    ("measure", "items"),
    [
        (ss.Euclidean(), ss.Vectors(np.eye(3), target=np.arange(6).reshape(3, 2))),
        (ss.Euclidean(), ss.Vectors(np.eye(3), target=np.zeros(3, "f4,i2"))),
        (ss.Euclidean(), ss.Vectors(np.empty((300, 0)))),
        (ss.VertexHistogram(), ss.Graphs([np.ones((2, 2))], directed=None)),
    ],
    ids=["two-targets", "record-targets", "no-columns", "no-flag"],
)
def test_whatever_a_collection_takes_is_loaded_again(tmp_path, measure, items):
    ss.save(ss.Database(measure, items), tmp_path / "a")
    loaded = ss.load(tmp_path / "a").items
    assert np.array_equal(loaded.sizes, items.sizes)
    assert np.array_equal(loaded.target, items.target)
