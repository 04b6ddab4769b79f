import json
import zipfile

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.ensemble import RandomForestClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline

import structsim as ss
from structsim import learn
from tests.conftest import ignore_notes
from tests.io.make_models import CLASSES, FOLDER, ITEMS, MODELS, TEXT, answers, fitted

pytestmark = ignore_notes


def assert_same(actual, expected):
    assert actual.keys() == expected.keys()
    for method, values in expected.items():
        if isinstance(values[0], str):
            assert actual[method] == values
        else:
            assert_allclose(actual[method], values, 1e-7, 1e-9)


@pytest.mark.parametrize("name", MODELS)
def test_a_model_comes_back_as_it_was_and_can_be_saved_again(name, tmp_path):
    ss.save(model := fitted(name), tmp_path / "first")
    ss.save(ss.load(tmp_path / "first"), tmp_path / "second")
    assert_same(answers(name, ss.load(tmp_path / "second")), answers(name, model))


@pytest.mark.parametrize("name", MODELS)
def test_a_stored_model_still_predicts_what_it_did(name):
    expected = json.loads((FOLDER / f"{name}.json").read_text())
    assert_same(answers(name, ss.load(FOLDER / f"{name}.model")), expected)


def test_a_random_model_is_refitted_from_its_seed(tmp_path):
    model = learn.OnEmbedding(TEXT, RandomForestClassifier(9), random_state=None)
    ss.save(model.fit(ITEMS["text"][:9], CLASSES), tmp_path / "model")
    chances = ss.load(tmp_path / "model").predict_proba(ITEMS["text"])
    assert_array_equal(chances, model.predict_proba(ITEMS["text"]))


def rewritten(tmp_path, change):
    with (
        zipfile.ZipFile(FOLDER / "svc.model") as old,
        zipfile.ZipFile(tmp_path / "model", "w") as new,
    ):
        content = json.loads(old.read("model.json"))
        change(content)
        for name in old.namelist():
            new.writestr(name, json.dumps(content) if name == "model.json" else old.read(name))
    return tmp_path / "model"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda content: content.update(version=2), "upgrade structsim"),
        (lambda content: content.update(estimator="evaluate"), "damaged"),
        (lambda content: content["fitted"].pop("dual_coef_"), "damaged"),
        (lambda content: content["fitted"].update(intercept_={"array": "array0"}), "damaged"),
        (
            lambda content: content["params"].update(
                measure={"measure": ["function", {"function": "os.getcwd"}]}
            ),
            "damaged",
        ),
    ],
)
def test_a_newer_or_altered_file_is_refused(tmp_path, change, message):
    with pytest.raises(ValueError, match=message):
        ss.load(rewritten(tmp_path, change))


def test_a_cut_or_flipped_file_is_refused_or_unharmed(write):
    raw, expected = (
        (FOLDER / "knn-classes.model").read_bytes(),
        answers("knn-classes", fitted("knn-classes")),
    )
    damaged = [raw[:size] for size in range(0, len(raw), 37)]
    damaged += [raw[:at] + bytes([raw[at] ^ 0x55]) + raw[at + 1 :] for at in range(0, len(raw), 3)]
    refused = 0
    for content in damaged:
        try:
            model = ss.load(write("model", content))
        except ValueError:
            refused += 1
        else:
            assert answers("knn-classes", model) == expected
    assert refused > len(damaged) / 2


@pytest.mark.parametrize(
    ("model", "items", "message"),
    [
        (learn.SVC(ss.FeatureFunction(list)), ["a", "b"], "holds no code"),
        (learn.SVC("precomputed"), np.eye(2), "no items to save"),
        (make_pipeline(learn.SVC(TEXT)), ["ab", "bb"], "OnEmbedding in place of a pipeline"),
        (learn.OnEmbedding(TEXT, MLPClassifier(tol=9)), ["ab", "bb"], "choose from"),
    ],
)
def test_what_cannot_be_saved_says_why_and_leaves_no_file(tmp_path, model, items, message):
    with pytest.raises((ValueError, TypeError), match=message):
        ss.save(model.fit(items, [0, 1]), tmp_path / "model")
    assert not list(tmp_path.iterdir())


def test_a_model_may_have_huge_targets_or_a_parameter_changed_since_fitting(tmp_path):
    rows = np.arange(12.0).reshape(6, 2)
    for model in (
        learn.KNeighborsRegressor(ss.Euclidean(), 1).fit(rows, 1e305 * rows[:, 0]),
        learn.KMedians(3).fit(rows).set_params(n_clusters=2),
        learn.SVC(ss.Linear()).fit(rows, [0, 1] * 3).set_params(C=None),
    ):
        ss.save(model, tmp_path / "a")
        assert_array_equal(ss.load(tmp_path / "a").predict(rows), model.predict(rows))


def test_setting_a_parameter_leaves_a_loaded_model_as_it_was_fitted(tmp_path):
    rows = np.arange(12.0).reshape(6, 2)
    ss.save(model := learn.KernelRidge(ss.Gaussian(0.1)).fit(rows, rows[:, 0]), tmp_path / "a")
    loaded = ss.load(tmp_path / "a").set_params(measure__gamma=5)
    assert_array_equal(loaded.predict(rows), model.predict(rows))
