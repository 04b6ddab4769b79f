"""What the engine asks of a measure."""

from abc import ABC, abstractmethod
from typing import Any, Self

from structsim.data.collection import Collection
from structsim.data.ragged import Array
from structsim.engine.hits import Hits
from structsim.engine.workers import Workers


class Comparison(ABC):
    """A measure bound to its data: any tile of the matrix can be asked for, from any thread."""

    # A rough time for one pair. It only sizes the tiles.
    seconds_per_pair: float = 5e-9
    # If the values are whole numbers, a bound on them.
    largest_count: float = 0
    # The columns' values with themselves, which a search of the same items may hand on.
    known_columns: Array | None = None

    @abstractmethod
    def tile(self, rows: slice, columns: slice) -> Array:
        """A new C-ordered float64 array of those rows and columns."""

    @abstractmethod
    def self_values(self, workers: Workers) -> tuple[Array, Array]:
        """The value of each row's item with itself, and of each column's."""


class Stored(Comparison):
    """Values that are already known."""

    def __init__(self, matrix: Array, own: tuple[Array, Array]) -> None:
        self._matrix, self._own = matrix, own

    def tile(self, rows: slice, columns: slice) -> Array:
        return self._matrix[rows, columns].copy()

    def self_values(self, workers: Workers) -> tuple[Array, Array]:
        return self._own


class Window(Comparison):
    """Another comparison, from one of its rows and columns on."""

    def __init__(self, whole: Comparison, top: int, left: int) -> None:
        self._whole, self._top, self._left = whole, top, left
        self.seconds_per_pair = whole.seconds_per_pair

    def tile(self, rows: slice, columns: slice) -> Array:
        rows = slice(self._top + rows.start, self._top + rows.stop)
        return self._whole.tile(rows, slice(self._left + columns.start, self._left + columns.stop))

    def self_values(self, workers: Workers) -> tuple[Array, Array]:
        rows, columns = self._whole.self_values(workers)
        return rows[self._top :], columns[self._left :]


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
        return self.compare(workers) if x is None else self.measure.compare(x, self.items, workers)

    def compare(self, workers: Workers) -> Comparison:
        """All pairs of the items, with none skipped."""
        return self.measure.compare(self.items, None, workers)

    def of_measure(self, measure: "Comparable") -> "Index | None":
        """The index that holds the work, if it is that measure's. A wrapper's holds none."""
        return self if self.measure == measure else None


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

    def compare_indexed(self, index: Index, workers: Workers) -> Comparison:
        """``compare`` among an index's items, with whatever of its work is of use."""
        return (index.of_measure(self) or Index(self, index.items)).compare(workers)

    def index(self, items: Any, workers: Workers) -> Index:
        return Index(self, items)

    @abstractmethod
    def bounded(self) -> "Comparable":
        """The measure by which items are near: itself, unless it is an unbounded kernel."""

    @abstractmethod
    def as_distance(self) -> "Comparable":
        """The distance that ``distances`` returns for this measure."""
