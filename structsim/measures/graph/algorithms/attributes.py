"""The ``scale`` that node attributes are divided by: a number, one for each, or ``"auto"``."""

from typing import Any, Self

import numpy as np

from structsim.data.graphs import Graphs
from structsim.data.ragged import Array
from structsim.engine.workers import Workers
from structsim.measures.base import Measure
from structsim.messages import check_positive, is_auto


class WithScale(Measure):
    """A graph measure with a ``scale`` field."""

    scale: Any

    def check(self) -> None:
        if np.ndim(self.scale):
            for value in self.scale:
                check_positive("each scale", value)
        else:
            is_auto("scale", self.scale)

    def resolved(self, reference: Any, workers: Workers | None = None) -> Self:
        """``"auto"`` is each attribute's standard deviation, or 1 where it is constant."""
        resolved = super().resolved(reference, workers)
        if isinstance(self.scale, str):
            values, resolved.scale = Graphs.of(reference).arrays.node_attributes, 1.0
            if values is not None and len(values):
                # NumPy is slow to find extremes down a few long columns.
                lows, highs = (own := np.asfortranarray(values)).min(axis=0), own.max(axis=0)
                largest = np.maximum(highs, -lows)
                # Tiny values would have squares of 0. A power of two changes no digit.
                unit = np.ldexp(1.0, np.frexp(largest)[1])
                varies = highs - lows > 1e-12 * largest
                spreads = (values / unit).std(axis=0) * unit
                resolved.scale = tuple(np.where(varies, spreads, 1.0).tolist())
        return resolved


def attributes_of(items: Graphs, scale: Any) -> Array:
    """A row for each node, which is empty if the graphs have no attributes."""
    values = items.arrays.node_attributes
    if values is None:
        return np.empty((items.arrays.node_offsets[-1], 0))
    if np.ndim(scale) and len(scale) != values.shape[1]:
        raise ValueError(f"scale has {len(scale)} values for {values.shape[1]} node attributes")
    return np.array(values / np.asarray(scale, float))
