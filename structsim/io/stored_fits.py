"""Whether what a loaded model has learnt fits its items and itself.

A rule may refuse only what no release could write.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from structsim.data.collection import Collection
from structsim.io.stored_arrays import Shape, integers, reals, shaped
from structsim.messages import check_integer


def check_fit(model: Any) -> None:
    if hasattr(model, "measure"):
        if not isinstance(model.items_, Collection):
            raise ValueError("it has no items")
        check_integer("n_items_", model.n_items_, len(model.items_))
    for name in model.stored:
        _RULES[name](name, getattr(model, name), model)


def overflow_in(model: Any) -> str | None:
    """Which of the fitted numbers are beyond use, if any are."""
    for name in model.stored:
        value = np.asarray(getattr(model, name))
        if name != "classes_" and value.dtype.kind == "f" and not np.isfinite(value).all():
            return f"its {name} holds NaN or infinity"
    return "its amplitude_ is 0" if getattr(model, "amplitude_", 1) == 0 else None


def _kept(model: Any) -> int:
    return len(model.items_)


def _classes(model: Any) -> int:
    return len(getattr(model, "classes_", ()))


def _outputs(model: Any) -> Shape:
    """Two classes share one decision, as a number's prediction does."""
    return (_classes(model),) if _classes(model) > 2 else ()


def _positions(name: str, value: Any, model: Any) -> None:
    integers(name, value, (_kept(model),), model.n_items_)


def _labels(name: str, value: Any, model: Any) -> None:
    integers(name, value, (getattr(model, "n_items_", None),), start=-1)


def _class_names(name: str, value: Any, model: Any) -> None:
    if len(shaped(name, value, (None,))) < (1 if "target_" in model.stored else 2):
        raise ValueError("it has too few classes")


def _class_sizes(name: str, value: Any, model: Any) -> None:
    if integers(name, value, (_classes(model),)).sum() != _kept(model):
        raise ValueError(f"{name} does not add up to the items")


def _target(name: str, value: Any, model: Any) -> None:
    if _classes(model):
        integers(name, value, (_kept(model),), _classes(model))
    else:
        reals(name, value, (_kept(model),))


def _intercept(name: str, value: Any, model: Any) -> None:
    """LIBSVM has one for each pair of classes."""
    pairs = max(1, _classes(model) * (_classes(model) - 1) // 2)
    reals(name, value, (pairs,) if "support_" in model.stored else _outputs(model))


def _coefficients(name: str, value: Any, model: Any) -> None:
    if "support_" in model.stored:
        reals(name, value, (max(1, _classes(model) - 1), _kept(model)))
    else:
        reals(name, value, (_kept(model), *_outputs(model)))


def _calibration(name: str, value: Any, model: Any) -> None:
    outputs = _classes(model) if _classes(model) > 2 else 1
    if value is not None:
        reals(name, value, (outputs + 1, outputs))


def _variance(name: str, value: Any, model: Any) -> None:
    if reals(name, value, ()) < 0:
        raise ValueError(f"{name} is negative")


def _linkage(name: str, value: Any, model: Any) -> None:
    """Each join takes two earlier clusters that nothing else takes, or a walk would not end."""
    leaves = model.n_items_
    children = reals(name, value, (leaves - 1, 4))[:, :2]
    is_earlier = (leaves + np.arange(leaves - 1) > children.T).all()
    if not is_earlier or (np.sort(children, None) != np.arange(2 * leaves - 2)).any():
        raise ValueError(f"{name} is not a tree")


_RULES: dict[str, Callable[[str, Any, Any], object]] = {
    "amplitude_": _variance,
    "calibration_": _calibration,
    "centre_norms_": lambda name, value, _: reals(name, value, (None,)),
    "centres_": lambda name, value, model: reals(
        name, value, (_kept(model), len(model.centre_norms_))
    ),
    "classes_": _class_names,
    "cluster_centers_": lambda name, value, _: reals(name, value, (None, None)),
    "core_sample_indices_": _positions,
    "dual_coef_": _coefficients,
    "intercept_": _intercept,
    "labels_": _labels,
    "linkage_": _linkage,
    "medoid_indices_": _positions,
    "n_support_": _class_sizes,
    "noise_": _variance,
    "support_": _positions,
    "target_": _target,
}
