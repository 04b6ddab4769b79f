"""Checks on targets, and whether they are classes or numbers."""

import re
from numbers import Real
from typing import Any

import numpy as np

from structsim.data.ragged import Array
from structsim.messages import counted, quoted

TASKS = ("classification", "regression")
_MOST_NUMBERED_CLASSES = 10
_LARGEST_TO_SQUARE = 1e150


def as_target(values: Any, items: int) -> Array:
    if values is None:
        raise ValueError(
            "the data has no target: pass y, or read a column of them with target= (--target), "
            "which for FASTA is 'header'"
        )
    target = np.asarray(values)
    if target.dtype.kind == "U" and not isinstance(values, np.ndarray) and "nan" in target:
        target = np.array(values, object)  # or a NaN among text would become a class
    if target.shape not in ((items,), (items, 1)):
        raise ValueError(
            f"the target has shape {target.shape} for {counted(items, 'item')}: "
            "give one value for each item"
        )
    target = target.reshape(items)
    if target.dtype == object and all(isinstance(v, Real | np.bool_) for v in target):
        target = np.array(target.tolist())
    if target.dtype.kind == "f" and np.isinf(target).any():
        raise ValueError(f"the target of item {np.isinf(target).argmax()} is infinite: blank it")
    return target


def blanks(target: Array) -> Array:
    if target.dtype.kind in "biuf":
        return np.array(target != target)
    # pandas' NA refuses to be a truth value, so everything goes by how it prints.
    missing = ("nan", "None", "<NA>")
    return np.array([v == "" if isinstance(v, str) else str(v) in missing for v in target], bool)


def has_fractions(target: Array) -> bool:
    return target.dtype.kind == "f" and bool((target[np.isfinite(target)] % 1).any())


def check_filled(target: Array) -> None:
    if (blank := blanks(target)).any():
        raise ValueError(
            f"the target of item {blank.argmax()} is blank or NaN "
            f"({blank.sum():,} in all): leave those items out"
        )


def check_classes(target: Array) -> None:
    if len(classes := np.unique(target).tolist()) < 2:
        raise ValueError(
            f"every item has the class {quoted(classes[0])}: at least two classes are needed"
        )


def check_labels(target: Array) -> None:
    if has_fractions(target):
        raise ValueError("the target holds fractions, which are not classes: use SVR, or text")


def as_labels(target: Array) -> Array:
    """Whole floats become integers, and other floats text."""
    if target.dtype.kind != "f":
        return target
    is_whole = not has_fractions(target) and np.abs(target).max() < 2**53
    return target.astype(np.int64 if is_whole else str)


def standardizing(target: Array, wanted: bool) -> tuple[float, float]:
    """What to subtract and divide by."""
    if not wanted:
        return 0.0, 1.0
    check_squares(target)
    return float(target.mean()), float(target.std()) or 1.0


def check_squares(target: Array) -> None:
    if (is_huge := np.abs(target, dtype=float) > _LARGEST_TO_SQUARE).any():
        raise ValueError(
            f"the target of item {is_huge.argmax()} is beyond {_LARGEST_TO_SQUARE:g}, and too "
            "large to square: scale the targets down"
        )


def check_numbers(target: Array) -> None:
    if target.dtype.kind not in "biuf":
        example = next((value for value in target if not _reads_as_number(value)), target[0])
        raise ValueError(
            f"regression needs numbers, and the target holds the text {quoted(example)}: "
            "correct or blank such cells"
        )


def infer_task(target: Array) -> str:
    """Classes are text, any two values, or at most 10 whole numbers that mostly repeat."""
    distinct = np.unique(target)
    if target.dtype.kind in "biuf":
        few = len(distinct) <= min(_MOST_NUMBERED_CLASSES, len(target) / 2)
        are_classes = len(distinct) <= 2 or (few and not has_fractions(distinct))
        return "classification" if are_classes else "regression"
    # Measurements with cells such as ">100" or "65 nM" are not dozens of classes.
    measured = sum(bool(re.match(r"[<>=~ ]*[+-]?[0-9.]", str(value))) for value in distinct)
    if measured > max(_MOST_NUMBERED_CLASSES, len(distinct) / 2):
        example = next((value for value in distinct if not _reads_as_number(value)), distinct[0])
        raise ValueError(
            f"the target looks like measurements, but holds the text {quoted(example)}: make every "
            "cell a number or blank, or choose classification with task= (--task)"
        )
    return "classification"


def _reads_as_number(value: Any) -> bool:
    try:
        float(str(value).replace(",", "."))
    except ValueError:
        return False
    return True
