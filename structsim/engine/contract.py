"""What the engine asks of a measure."""

from abc import ABC, abstractmethod
from typing import Any, Self

from structsim.data.collection import Collection
from structsim.data.ragged import Array
from structsim.engine.hits import Hits
from structsim.engine.workers import Workers

# Each also picks its side from a list that has only one.
ROWS, COLUMNS = 0, -1


class Comparison(ABC):
    """A measure bound to its data: any tile of the matrix can be asked for, from any thread."""

    # A rough time for one pair. It only sizes the tiles.
    seconds_per_pair: float = 5e-9
    # If the values are whole numbers, a bound on them.
    largest_count: float = 0

    @abstractmethod
    def tile(self, rows: slice, columns: slice) -> Array:
        """A new C-ordered float64 array of those rows and columns."""

    @abstractmethod
    def own_values(self, side: int, workers: Workers) -> Array:
        """The value of each item with itself, among the ``ROWS`` or the ``COLUMNS``. Read only."""

    def both_own_values(self, workers: Workers) -> tuple[Array, Array]:
        return self.own_values(ROWS, workers), self.own_values(COLUMNS, workers)


class Stored(Comparison):
    """Values that are already known."""

    def __init__(self, matrix: Array, own: tuple[Array, Array]) -> None:
        self._matrix, self._own = matrix, own

    def tile(self, rows: slice, columns: slice) -> Array:
        return self._matrix[rows, columns].copy()

    def own_values(self, side: int, workers: Workers) -> Array:
        return self._own[side]


class Window(Comparison):
    """Another comparison, from one of its rows and columns on."""

    def __init__(self, whole: Comparison, top: int, left: int) -> None:
        self._whole, self._top, self._left = whole, top, left
        self.seconds_per_pair = whole.seconds_per_pair

    def tile(self, rows: slice, columns: slice) -> Array:
        rows = slice(self._top + rows.start, self._top + rows.stop)
        return self._whole.tile(rows, slice(self._left + columns.start, self._left + columns.stop))

    def own_values(self, side: int, workers: Workers) -> Array:
        return self._whole.own_values(side, workers)[(self._top, self._left)[side] :]


class Scan(ABC):
    """A search that skips the pairs which cannot be kept. Its values equal a ``Comparison``'s."""

    seconds_per_row: float

    @abstractmethod
    def scan(self, rows: slice, hits: Hits, once: bool) -> None:
        """Offer the rows' hits, but no item itself. With ``once``, each pair in one order only."""


class Index:
    """Reference items, with whatever a measure can work out ahead of a search among them."""

    def __init__(self, measure: "Comparable", items: Any) -> None:
        self.measure, self.items = measure, items

    def against(self, x: Any | None, workers: Workers) -> Comparison | Scan:
        """The queries are the rows. With None, they are the items themselves."""
        rows, columns = (self.items, None) if x is None else (x, self.items)
        return self.measure.compare(rows, columns, workers)


class Comparable(ABC):
    """A measure, as the engine sees it. ``y=None`` compares ``x`` with itself."""

    @property
    @abstractmethod
    def is_distance(self) -> bool:
        """Whether larger values mean less alike."""

    @property
    @abstractmethod
    def is_symmetric(self) -> bool:
        """Whether the order of two items makes no difference."""

    @abstractmethod
    def collect(self, items: Any, like: Any = None) -> Collection:
        """The items as a collection that this measure takes, read the way that ``like`` was."""

    @abstractmethod
    def resolved(self, reference: Any, workers: Workers | None = None) -> Self:
        """A copy with every ``"auto"`` parameter fixed from the reference items."""

    @abstractmethod
    def compare(self, x: Any, y: Any | None, workers: Workers) -> Comparison:
        """Do the work that all tiles share."""

    @abstractmethod
    def index(self, items: Any, workers: Workers) -> Index:
        """The reference items, made ready for a search."""

    @abstractmethod
    def bounded(self) -> "Comparable":
        """The measure by which items are near: itself, unless it is an unbounded kernel."""

    @abstractmethod
    def as_distance(self) -> "Comparable":
        """The distance that ``distances`` returns for this measure."""
