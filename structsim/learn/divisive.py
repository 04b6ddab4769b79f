"""DIANA's tree."""

import numpy as np

from structsim.compiled.jit import jit
from structsim.data.ragged import Array


def divide(distances: Array) -> Array:
    """The tree as a SciPy linkage matrix."""
    items = len(distances)
    # Each item's summed distance within its cluster, and its farthest item in some ancestor of it.
    sums, farthest = distances.sum(axis=1), distances.argmax(axis=1)
    splits: list[list[float]] = []
    waiting = [(np.arange(items), -1, 0)]
    while waiting:
        members, parent, side = waiting.pop()
        if parent >= 0:
            splits[parent][side] = members[0] if len(members) == 1 else items + len(splits)
        if len(members) > 1:
            leaves = np.zeros(len(members), bool)
            height = _diameter(distances, members, farthest)
            _splinter(distances, members, sums, np.zeros(len(members)), leaves)
            waiting += [(members[leaves], len(splits), 0), (members[~leaves], len(splits), 1)]
            splits.append([0, 0, height, len(members)])
    linkage = np.array(splits, float)
    # A child is no wider than its parent, and has fewer items.
    order = np.lexsort((linkage[:, 3], linkage[:, 2]))
    renumbered = np.concatenate([np.arange(items), items + order.argsort()])
    linkage[:, :2] = np.sort(renumbered[linkage[:, :2].astype(int)])
    return linkage[order]


def _diameter(distances: Array, members: Array, farthest: Array) -> float:
    """Distances to the farthest items bound it, so only the greatest need looking at again."""
    bounds = distances[members, farthest[members]]
    while True:
        place = bounds.argmax()
        row = distances[members[place], members]
        farthest[members[place]] = members[row.argmax()]
        if row.max() >= bounds[place]:
            return float(row.max())
        bounds[place] = row.max()


@jit
def _splinter(distances: Array, members: Array, sums: Array, gone: Array, leaves: Array) -> None:
    """Mark who leaves. ``gone`` is each item's summed distance to those."""
    for count in range(len(members) - 1):
        best, best_gain = -1, 0.0 if count else -np.inf
        for place in range(len(members)):
            if not leaves[place]:
                staying = (sums[members[place]] - gone[place]) / (len(members) - count - 1)
                gain = staying - gone[place] / max(count, 1)
                if gain > best_gain + 1e-12 * staying:
                    best, best_gain = place, gain
        if best < 0:
            break
        leaves[best], row = True, distances[members[best]]
        for place in range(len(members)):
            gone[place] += row[members[place]]
    for place in range(len(members)):
        sums[members[place]] = gone[place] if leaves[place] else sums[members[place]] - gone[place]
