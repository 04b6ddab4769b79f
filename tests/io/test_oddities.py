"""Whatever version 0.1.0 could save opens whole, even where its fit overflowed."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

import structsim as ss
from structsim.messages import silenced
from tests.io.make_oddities import COUNTED, FOLDER, ODDITIES, answers

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

# That version drew its answers from nothing but NaN and infinity.
MEANINGLESS = {"svr-huge", "linear-svm-tiny", "kmeans-huge", "map-huge", "map-tiny", "pca-huge"}
OVERFLOWED = MEANINGLESS | {"gp-huge", "gp-tiny", "map-one-far"}


def opened(name):
    with silenced() as notes:
        return ss.load(FOLDER / f"{name}.saved"), notes


@pytest.mark.parametrize("name", sorted(ODDITIES.keys() - MEANINGLESS))
def test_it_answers_what_it_did_and_still_does_when_saved_again(name, tmp_path):
    expected = json.loads((FOLDER / f"{name}.json").read_text())
    with silenced():
        ss.save(saved := opened(name)[0], tmp_path / "again")
        for own in (saved, ss.load(tmp_path / "again")):
            assert_allclose(answers(name, own), expected, 1e-7)


@pytest.mark.parametrize("name", ODDITIES)
def test_loading_warns_only_of_a_fit_that_overflowed(name):
    assert ["fit it again" in note for note in opened(name)[1]] == [True] * (name in OVERFLOWED)


@pytest.mark.parametrize("name", sorted(MEANINGLESS))
def test_a_meaningless_model_keeps_its_items_for_another_fit(name):
    model, (_, items, target, _) = opened(name)[0], ODDITIES[name]
    assert model.n_items_ == len(items)
    assert np.isin(model.items_.values, items).all()
    assert model.stored or model.target_.tolist() == target.tolist()


@pytest.mark.parametrize("name", ["map-huge", "map-tiny"])
def test_a_kernel_beyond_float32_is_refused_in_use(name):
    with pytest.raises(ValueError, match="beyond the range of float32: normalise it"):
        answers(name, opened(name)[0])


def test_elements_that_are_saved_as_one_float_add_up(tmp_path):
    ss.save(ss.Database(ss.Jaccard(), COUNTED), tmp_path / "a")
    assert list(ss.load(tmp_path / "a").items) == [{1 / 3: 5, 1: 1}, *COUNTED[1:]]
