"""Choose each training part's settings by cross-validation inside it."""

import contextlib
import warnings
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning

from structsim.data.ragged import Array
from structsim.engine.workers import Workers
from structsim.learn import scores
from structsim.learn.candidates import Candidate
from structsim.learn.estimator import InfeasibleError
from structsim.learn.scores import Prediction
from structsim.learn.sweeps import Settings, sweep
from structsim.learn.tasks import Split, Task
from structsim.learn.threads import Shared, limit_library_threads


class Winner(NamedTuple):
    merit: float
    measure_settings: Settings
    model_settings: Settings
    prediction: Prediction | InfeasibleError | None


@contextlib.contextmanager
def _quiet() -> Iterator[None]:
    """Small classes are reported once elsewhere, and a setting that converges badly loses."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class|The number of unique classes")
        warnings.filterwarnings("ignore", category=ConvergenceWarning)
        yield


quiet_folds = Shared(_quiet)


class Search:
    """Keeps each outer fold's best setting so far, so only one matrix is held at a time."""

    def __init__(
        self,
        task: Task,
        outer: list[Split],
        inner: list[list[Split]],
        settings: list[Settings],
        merits: Sequence[str],
        workers: Workers,
    ) -> None:
        self._task, self._outer, self._settings = task, outer, settings
        self._inner = [(fold, split) for fold, splits in enumerate(inner) for split in splits]
        self._merits, self._workers = merits, workers
        self.best: dict[int, Winner] = {}

    def consider(self, candidate: Candidate) -> None:
        """Ties go to the earlier setting, as does a training part that is too small to split."""

        def predictions(
            split: Split, settings: list[Settings]
        ) -> list[Prediction | InfeasibleError]:
            known, new = candidate.parts(*split)
            target = self._task.target[split[0]]
            with config_context(assume_finite=True):
                return list(sweep(candidate.model, settings, self._task, known, target, new))

        def tune(split: Split) -> list[float]:
            return [self._merit(split[1], found) for found in predictions(split, self._settings)]

        def score(fold: int) -> Prediction | InfeasibleError | None:
            split, setting = self._outer[fold], self._settings[improved[fold]]
            return predictions(split, [setting])[0] if len(split[1]) else None

        merits = np.zeros((len(self._outer), len(self._settings)))
        with quiet_folds, limit_library_threads(1):
            found = self._workers.map(tune, [split for _, split in self._inner], label="tuning")
            for (fold, _), values in zip(self._inner, found, strict=True):
                merits[fold] += values
            improved = {
                fold: int(row.argmax())
                for fold, row in enumerate(merits)
                if fold not in self.best or row.max() > self.best[fold].merit
            }
            scored = self._workers.map(score, list(improved), label="scoring")
        for (fold, place), prediction in zip(improved.items(), scored, strict=True):
            self.best[fold] = Winner(
                merits[fold, place], candidate.settings, self._settings[place], prediction
            )

    def _merit(self, items: Array, prediction: Prediction | InfeasibleError) -> float:
        if isinstance(prediction, InfeasibleError):
            return -np.inf
        if self._merits == ("accuracy",):  # the general way costs as much as a small fit
            return int(np.count_nonzero(prediction.values == self._task.target[items])) / len(items)
        found = self._task.scores(items, prediction)
        values = [found[name][0] * (-1 if name in scores.ERRORS else 1) for name in self._merits]
        return float(sum(value for value in values if value == value))
