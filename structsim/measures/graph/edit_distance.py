"""Graph edit distance."""

import math
import time
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from structsim.data.graphs import Graphs
from structsim.data.ragged import Array
from structsim.engine.contract import Comparison
from structsim.engine.machine import require_memory
from structsim.engine.workers import Workers
from structsim.measures.graph.algorithms.edit_search import Costs, Editable, Workspace, search
from structsim.measures.graph.algorithms.isomorphism import Coloured
from structsim.measures.graph.algorithms.views import node_names, simple
from structsim.measures.pair import PairMeasure, Prepared
from structsim.messages import check_choice, check_positive, quoted

# One step of the search costs about rows² × columns of these, and so many take about 10 ms.
_WORK_PER_CALL = 10**7


class EditResult(NamedTuple):
    """``upper`` is the cost of ``mapping``, which sends the first graph's nodes to the second's,
    or to None. Unless ``proven``, the distance may be as low as ``lower``."""

    lower: float
    upper: float
    proven: bool
    mapping: dict[Any, Any]


class _Canonical(NamedTuple):
    """Graphs in canonical form, so that ties fall the same way however the nodes were numbered."""

    graphs: Editable
    keys: list[Any]  # the graph with the lesser key gives the rows
    places: list[Array]
    ids: Array


@dataclass
class GraphEditDistance(PairMeasure[Graphs]):
    """The least cost of the edits that turn one graph into the other.

    ``node_cost`` and ``edge_cost`` are for inserting or deleting, and the substitution costs for
    changing a label. By default the value is exact, and a pair that is not proven within
    ``time_limit`` seconds is an error; ``search`` returns its bounds instead. ``bound="lower"`` and
    ``"upper"`` are quick, and take no notice of the time. Weights and direction are not used.
    Parallel edges are one edge, labelled by the set of their labels, and a self-loop is a part of
    its node's label.

    >>> GraphEditDistance()([[0, 1], [1, 0]], [[0]])
    2.0
    """

    bound: str | None = None
    node_cost: float = 1
    edge_cost: float = 1
    node_substitution: float = 1
    edge_substitution: float = 1
    time_limit: float = 60

    takes = Graphs
    short_name = "ged"

    def check(self) -> None:
        if self.bound is not None:
            check_choice("bound", self.bound, ("lower", "upper"))
        for name in ("node_cost", "edge_cost", "node_substitution", "edge_substitution"):
            if getattr(self, name) != 0:
                check_positive(f"{name}, unless it is 0,", getattr(self, name))
        if self.time_limit != math.inf:
            check_positive("time_limit", self.time_limit)

    @property
    def is_distance(self) -> bool:
        return True

    @property
    def is_metric(self) -> bool:
        return self.bound is None and self.node_substitution <= 2 * self.node_cost

    def search(self, first: Any, second: Any) -> EditResult:
        """Look for the best edit path until it is proven, or until ``time_limit`` is over."""
        pair: Any = self.collect([first, second])
        measure, workers = self.resolved(pair), Workers(1, False)
        both = measure.prepare(pair, workers).arrays
        space, costs = _workspace(pair.sizes.min(), pair.sizes.max()), measure._costs()
        [(lower, upper)] = workers.map(
            lambda _: measure._bounds(both, 0, both, 1, costs, space, None), [0], label=""
        )
        rows = int(both.keys[1] < both.keys[0])
        matched = [(row, column) for row, column in enumerate(space.best.tolist()) if column >= 0]
        image_of = dict(each[::-1] if rows else each for each in matched)
        ones, others = (
            dict(zip(places.tolist(), node_names(item, len(places)), strict=True))
            for item, places in zip((first, second), both.places, strict=True)
        )
        mapping = {name: others.get(image_of.get(place)) for place, name in ones.items()}
        return EditResult(lower, upper, lower == upper, mapping)

    def compare(self, x: Graphs, y: Graphs | None, workers: Workers) -> Comparison:
        for part in ("node", "edge"):
            x.check_labels_match(x if y is None else y, part)
        return super().compare(x, y, workers)

    def seconds_per_pair(self, x: Graphs, y: Graphs) -> float:
        return float(1e-5 + 2e-7 * x.sizes.mean() * y.sizes.mean()) if self.bound else 0.01

    def prepare(self, items: Graphs, workers: Workers) -> Prepared:
        graphs, keys, places = simple(items.arrays), [], []
        for position in range(len(items)):
            graph = Coloured(graphs, position)
            places.append(graph.canonical_places())
            keys.append((graph.nodes, graph.certificate(places[-1])))
        editable = Editable.of(graphs, np.concatenate(places))
        return Prepared(_Canonical(editable, keys, places, items.ids), 0, len(items))

    def pairs(self, x: Prepared, y: Prepared) -> Array:
        largest = [
            max(key[0] for key in side.arrays.keys[side.start : side.stop]) for side in (x, y)
        ]
        space = _workspace(*sorted(largest))
        costs = self._costs()
        values = np.zeros((len(x), len(y)))
        for row, column in np.ndindex(values.shape):
            i, j = x.start + row, y.start + column
            if x.arrays is y.arrays and i > j >= x.start and i < y.stop:
                values[row, column] = values[j - x.start, i - y.start]
                continue
            lower, upper = self._bounds(x.arrays, i, y.arrays, j, costs, space, self.bound)
            if self.bound is None and lower < upper:
                raise ValueError(
                    f"the edit distance of graphs {quoted(x.arrays.ids[i])} and "
                    f"{quoted(y.arrays.ids[j])} is between {lower:g} and {upper:g}, but not proven "
                    f"after {self.time_limit:g} s: raise time_limit, or use bound='upper'"
                )
            values[row, column] = lower if self.bound == "lower" else upper
        return values

    def _costs(self) -> Costs:
        given = (
            self.node_cost,
            self.node_substitution,
            self.edge_cost,
            min(self.edge_substitution, 2 * self.edge_cost),
        )
        fractions = [Fraction(str(cost)) for cost in given]
        unit = math.lcm(*(fraction.denominator for fraction in fractions))
        grain = math.gcd(*(int(fraction * unit) for fraction in fractions)) / unit
        return Costs(*map(float, given), grain or 1.0)  # type: ignore[call-arg]

    def _bounds(
        self,
        x: _Canonical,
        i: int,
        y: _Canonical,
        j: int,
        costs: Costs,
        space: Workspace,
        bound: str | None,
    ) -> tuple[float, float]:
        if y.keys[j] < x.keys[i]:
            x, i, y, j = y, j, x, i
        rows = x.keys[i][0]
        if x.keys[i] == y.keys[j]:
            space.best[:rows] = range(rows)
            return 0.0, 0.0
        steps = _WORK_PER_CALL // (rows**2 * y.keys[j][0] + 1000) + 1
        if bound is not None:
            # One descent of the search finds a far better path than the first assignment does.
            steps = 1 if bound == "lower" else min(steps, rows + 1)
        space.progress[0], deadline = 0, time.monotonic() + self.time_limit
        while True:
            search(x.graphs, i, y.graphs, j, costs, steps, space)
            depth, upper, lower = space.progress.tolist()
            if depth < 0 or bound is not None or time.monotonic() > deadline:
                break
        if costs.grain > 1e-6 * upper:
            upper = round(upper / costs.grain) * costs.grain
            lower = math.ceil(lower / costs.grain - 1e-6) * costs.grain
        return min(lower, upper), upper


def _workspace(rows: int, columns: int) -> Workspace:
    what = f"the edit distance of graphs with {rows:,} and {columns:,} nodes"
    require_memory(16 * rows * (rows + columns), what, "choose another measure")
    return Workspace.of(rows, columns)
