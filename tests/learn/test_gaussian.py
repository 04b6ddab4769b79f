import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.gaussian_process import GaussianProcessClassifier, GaussianProcessRegressor, kernels
from sklearn.model_selection import cross_val_predict

import structsim as ss
from structsim.learn import GaussianProcessKernel

WORDS = ["abab", "abba", "baba", "cdcd", "cddc", "dcdc", "abcd", "aabb"]
TARGET = np.array([1.0, 1.2, 0.9, -1, -1.1, -0.8, 0.1, 1.3])


@pytest.mark.parametrize("measure", [ss.Spectrum(k=2), ss.Spectrum(k=2).normalized()])
@pytest.mark.parametrize("wrapped", [False, True])
def test_the_mean_and_deviation_are_the_textbooks(measure, wrapped):
    kernel, new = GaussianProcessKernel(measure), ["abc", "dd"]
    wrap = kernel.wrap if wrapped else list
    model = GaussianProcessRegressor(kernel, alpha=0.1).fit(wrap(WORDS), TARGET)
    mean, deviation = pickle.loads(pickle.dumps(model)).predict(wrap(new), return_std=True)
    inverse = np.linalg.inv(ss.gram(measure, WORDS) + 0.1 * np.eye(8))
    rows = ss.gram(measure, new, WORDS)
    assert_allclose(mean, rows @ inverse @ TARGET)
    assert_allclose(deviation**2, np.diag(ss.gram(measure, new) - rows @ inverse @ rows.T))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_scale_and_noise_are_tuned_as_with_scikit_learns_own_kernel():
    points = np.random.default_rng(0).normal(size=(8, 3))
    ours = GaussianProcessKernel(ss.RBF(ss.Euclidean(), gamma=0.5))
    fitted = [
        GaussianProcessRegressor(1.0 * kernel + kernels.WhiteKernel()).fit(items, TARGET)
        for kernel, items in ((ours, ours.wrap(points)), (kernels.RBF(1, "fixed"), points))
    ]
    assert_allclose(fitted[0].kernel_.theta, fitted[1].kernel_.theta, atol=1e-3)


def test_wrapped_items_can_be_split_into_folds():
    kernel = GaussianProcessKernel(ss.Spectrum(k=1))
    model, items = GaussianProcessClassifier(kernel), kernel.wrap(WORDS[:6])
    assert list(cross_val_predict(model, items, [*"xxxyyy"], cv=3)) == [*"xxxyyy"]


@pytest.mark.parametrize(
    ("measure", "message"), [(ss.Euclidean(), "distance"), (ss.RBF(ss.Euclidean()), "resolved")]
)
def test_a_measure_that_is_no_fixed_kernel_is_refused(measure, message):
    with pytest.raises((ValueError, TypeError), match=message):
        GaussianProcessKernel(measure)(np.eye(3))
