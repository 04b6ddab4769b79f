"""Measures that pool another over two items' parts: R-convolution, and point-set distances."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, ClassVar

import numpy as np

from structsim.data.collection import Collection, borrowing, wrong_item
from structsim.data.objects import Objects
from structsim.data.ragged import Array, offsets_of, sizes_of
from structsim.data.series import Series
from structsim.data.vectors import Vectors
from structsim.engine.contract import Comparison
from structsim.engine.verbs import check_measure, check_similarity, collect_both
from structsim.engine.workers import Workers
from structsim.measures.algebra import collect_sides
from structsim.measures.base import Measure, sides
from structsim.measures.comparisons import Rescaled, ZeroDiagonal
from structsim.measures.partial import as_parts
from structsim.measures.pooling import Pooled
from structsim.measures.rbf import DistanceKernel
from structsim.measures.remembering import own_values_of_sides, remembered
from structsim.measures.vector import hausdorff, links
from structsim.measures.vector.distances import Euclidean
from structsim.messages import check_flag, check_function, quoted

_MOST_POINTS_UNSORTED = 32


def _flattened(
    items: Collection, split: Callable[[Any], Any] | None, measure: Measure
) -> tuple[Any, Array]:
    """All the items' parts, and where each item's start. By default, an item is its parts."""
    if split is None and isinstance(items, Series):
        return Vectors.of_checked(items.values), items.offsets
    if (
        split is None
        and isinstance(items, Objects)
        and (points := _stacked_points(items, measure)) is not None
    ):
        return points, offsets_of(list(map(len, items.values)))
    bags = [item if split is None else split(item) for item in items]
    for position, bag in enumerate(bags):
        if not isinstance(bag, Iterable) or (split is not None and isinstance(bag, str)):
            raise wrong_item(position, bag, "a list of parts or points")
    bags = [bag if hasattr(bag, "__len__") else list(bag) for bag in bags]
    bags = [np.asarray(bag) if hasattr(bag, "__array__") else bag for bag in bags]
    # A table's row holds its points as values.
    parts = [part for bag in bags for part in (bag.values() if type(bag) is dict else bag)]
    alphabet = getattr(items[0], "alphabet", None) if len(items) else None
    return Objects(as_parts(parts, measure, alphabet)), offsets_of([len(bag) for bag in bags])


def _flattened_sides(
    owner: Measure,
    collections: list[Collection],
    split: Callable[[Any], Any] | None,
    measure: Measure,
) -> tuple[list[Any], list[Array]]:
    flat = [
        remembered(owner, "flatten", items, partial(_flattened, items, split, measure))
        for items in collections
    ]
    return [parts for parts, _ in flat], [offsets for _, offsets in flat]


def _stacked_points(items: Objects, measure: Measure) -> Vectors | None:
    """Arrays of vectors end to end, with no Python object for each point. None if that fails."""
    if getattr(measure, "takes", None) is not Vectors:
        return None
    if not all(type(bag) is np.ndarray and bag.ndim in (1, 2) for bag in items.values):
        return None
    try:
        points = np.concatenate(list(items.values))
        with borrowing():
            return Vectors(points[:, None] if points.ndim == 1 else points)
    except (ValueError, TypeError):  # the slow way names the item
        return None


def _check_each_item(measure: Measure, parts: Collection, starts: Array) -> None:
    first: tuple[int, Collection] | None = None
    for item in sizes_of(starts).nonzero()[0].tolist():
        try:
            own = measure.collect(parts[starts[item] : starts[item + 1]])
        except (ValueError, TypeError) as error:
            raise type(error)(f"in item {item}, {str(error).replace('item', 'part')}") from None
        first = first or (item, own)
        try:
            collect_both(measure, first[1], own)
        except (ValueError, TypeError) as error:
            culprits = f"the parts of item {item} do not go with those of item {first[0]}"
            raise type(error)(f"{culprits}: {error}") from None


def _parts_compared(
    measure: Measure, parts: list[Any], offsets: list[Array]
) -> tuple[Collection, Collection | None]:
    try:
        return collect_sides(measure, parts[0], parts[1] if parts[1:] else None)
    except (ValueError, TypeError) as error:
        # Its own message would count through the parts of all items together.
        for side, starts in zip(parts, offsets, strict=True):
            _check_each_item(measure, side, starts)
        raise type(error)(f"among the parts of all items, {error}") from None


@dataclass
class Convolution(Measure):
    """The R-convolution: the sum of ``measure`` over all pairs of parts (Haussler, 1999).

    ``decompose(item)`` lists an item's parts; by default the item is that list. Parts that are
    tuples take a product of ``Part`` kernels. ``mean`` divides by the number of pairs.

    >>> from structsim import Spectrum
    >>> Convolution(Spectrum(k=1), str.split)("ab c", "a bc")
    3.0
    """

    measure: Measure
    decompose: Callable[[Any], Iterable[Any]] | None = None
    mean: bool = False

    takes = Objects

    def check(self) -> None:
        check_similarity(self.measure)
        check_flag("mean", self.mean)
        if self.decompose is not None:
            check_function("decompose", self.decompose)

    @property
    def is_psd(self) -> bool:
        return self.measure.is_psd

    def inner_items(self, items: Any) -> Any:
        return _flattened(self.collect(items), self.decompose, self.measure)[0]

    def compare(self, x: Any, y: Any | None, workers: Workers) -> Comparison:
        collections = sides(x, y)
        parts, offsets = _flattened_sides(self, collections, self.decompose, self.measure)
        for items, starts in zip(collections, offsets, strict=True):
            self.report_empty(items, sizes_of(starts))
        compared = _parts_compared(self.measure, parts, offsets)
        return Pooled(self.measure, *compared, offsets, "mean" if self.mean else "sum", workers)


@dataclass
class _Link(Measure):
    """A distance between sets of points. A series is the set of its points."""

    distance: Measure = field(default_factory=Euclidean)

    takes = Objects
    _pooling: ClassVar[str]

    def check(self) -> None:
        check_measure(self.distance)

    @property
    def is_distance(self) -> bool:
        return True

    def inner_items(self, items: Any) -> Any:
        return _flattened(self.collect(items), None, self.distance)[0]

    def compare(self, x: Any, y: Any | None, workers: Workers) -> Comparison:
        collections = sides(x, y)
        parts, offsets = _flattened_sides(self, collections, None, self.distance)
        for items, starts in zip(collections, offsets, strict=True):
            for empty in (sizes_of(starts) == 0).nonzero()[0]:
                raise ValueError(f"item {quoted(items.ids[empty])} has no points: drop it")
        linked = self._link(*_parts_compared(self.distance, parts, offsets), offsets, workers)
        return ZeroDiagonal(linked) if y is None else linked

    def _link(self, x: Any, y: Any | None, offsets: list[Array], workers: Workers) -> Comparison:
        if self._is_euclidean(x) and x.values.shape[1] <= links.MOST_COORDINATES:
            points = (vectors.values for vectors in sides(x, y))
            return links.EuclideanLinks(list(zip(points, offsets, strict=True)), self._pooling)
        return Pooled(self.distance.as_distance(), x, y, offsets, self._pooling, workers)

    def _is_euclidean(self, points: Any) -> bool:
        return type(self.distance) is Euclidean and points.values.size > 0


@dataclass
class SingleLink(_Link):
    """The least ``distance`` from a point of one set to a point of the other.

    >>> SingleLink()([0, 1], [3, 7])
    2.0
    """

    _pooling = "min"


@dataclass
class CompleteLink(_Link):
    """The greatest ``distance`` from a point of one set to a point of the other.

    >>> CompleteLink()([0, 1], [3, 7])
    7.0
    """

    _pooling = "max"


@dataclass
class AverageLink(_Link):
    """The mean ``distance`` from a point of one set to a point of the other.

    >>> AverageLink()([0, 1], [3, 7])
    4.5
    """

    _pooling = "mean"


@dataclass
class Hausdorff(_Link):
    """The greatest ``distance`` from a point of either set to its nearest in the other.

    >>> Hausdorff()([0, 1], [3, 7])
    6.0
    """

    _pooling = "hausdorff"

    @property
    def is_metric(self) -> bool:
        return self.distance.is_metric

    def _link(self, x: Any, y: Any | None, offsets: list[Array], workers: Workers) -> Comparison:
        if not self._is_euclidean(x) or _are_small(offsets):
            return super()._link(x, y, offsets, workers)
        *queries, reference = sides(x, y)
        axis = remembered(self, "axis", reference, lambda: hausdorff.widest_axis(reference.values))
        blocks = [hausdorff.in_blocks(own.values, offsets[0], axis) for own in queries]
        lay_out = partial(hausdorff.in_blocks, reference.values, offsets[-1], axis)
        return hausdorff.EuclideanHausdorff(
            [*blocks, remembered(self, "blocks", reference, lay_out)], axis
        )


def _are_small(offsets: list[Array]) -> bool:
    """Whether comparing all points is quicker than sorting them and breaking off."""
    sizes = [sizes_of(starts) for starts in offsets]
    return all(own @ own <= _MOST_POINTS_UNSORTED**2 * len(own) for own in sizes)


@dataclass
class CentroidLink(_Link):
    """The ``distance`` between the means of two sets of vectors.

    Other points have no mean. For them, and for a kernel, it is what that distance would be if
    they lay in a Euclidean space: the root of the mean d² between the sets, less half of that
    within each; or 0, if that is negative.

    >>> CentroidLink()([0, 1], [3, 7])
    4.5
    """

    def _link(self, x: Any, y: Any | None, offsets: list[Array], workers: Workers) -> Comparison:
        if isinstance(x, Vectors) and self.distance.is_distance:
            means = [
                Vectors.of_checked(
                    np.add.reduceat(points.values, starts[:-1]) / sizes_of(starts)[:, None]
                )
                for points, starts in zip(sides(x, y), offsets, strict=True)
            ]
            return self.distance.compare(means[0], None if y is None else means[-1], workers)
        squares = Pooled(DistanceKernel(self.distance), x, y, offsets, "mean", workers)
        return Rescaled(
            squares, _between_centroids, own_values_of_sides(self, squares, x, y, workers)
        )


def _between_centroids(tile: Array, row_values: Array, column_values: Array) -> None:
    squares = row_values[:, None] + column_values - 2 * tile
    np.sqrt(np.where(squares > 1e-14 * np.abs(tile), squares, 0), out=tile)
