"""The ``scale`` that node attributes are divided by: a number, one for each, or ``"auto"``."""

from typing import Any

import numpy as np

from structsim.data.ragged import Array
from structsim.messages import is_auto


def check_scale(scale: Any) -> None:
    for value in scale if isinstance(scale, list | tuple | np.ndarray) else [scale]:
        is_auto("scale", value)


def resolved_scale(scale: Any, reference: Any) -> Any:
    """``"auto"`` is each attribute's standard deviation, or 1 where it is constant."""
    if not isinstance(scale, str):
        return scale
    values = reference.arrays.node_attributes
    if values is None or not len(values):
        return 1.0
    return tuple(np.where(np.ptp(values, axis=0) > 0, values.std(axis=0), 1.0).tolist())


def attributes_of(items: Any, scale: Any) -> Array:
    """A row for each node, which is empty if the graphs have no attributes."""
    values = items.arrays.node_attributes
    if values is None:
        return np.empty((items.arrays.node_offsets[-1], 0))
    if np.ndim(scale) and len(scale) != values.shape[1]:
        raise ValueError(f"scale has {len(scale)} values for {values.shape[1]} node attributes")
    return np.array(values / np.asarray(scale, float))
