"""Cut a matrix into tiles, and run them into a sink."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

from structsim.data.ragged import Array
from structsim.engine.contract import Comparison
from structsim.engine.workers import Workers

# A tile stays in cache between the measure and the sink. The width is a multiple of every
# lane count.
MOST_ROWS = 96
MOST_COLUMNS = 1536
_SHORTEST_SECONDS, _TILE_SECONDS = 2e-4, 0.02
_FEWEST_ROWS = 4
_FEWEST_COLUMNS, _ENOUGH_COLUMNS = 16, 512


@dataclass(frozen=True)
class Tiling:
    """The tiles of a matrix; of its upper triangle, if it is symmetric."""

    shape: tuple[int, int]
    symmetric: bool
    height: int
    width: int

    @classmethod
    def plan(
        cls, shape: tuple[int, int], symmetric: bool, seconds_per_pair: float, threads: int
    ) -> Self:
        """Tiles short enough to keep progress moving, and numerous enough to share out evenly."""
        rows, columns = max(1, shape[0]), max(1, shape[1])
        share = max(
            rows * columns / (16 * threads if threads > 1 else 1),
            _SHORTEST_SECONDS / seconds_per_pair,
        )
        pairs = min(_TILE_SECONDS / seconds_per_pair, share)
        # A measure lays each tile's columns out anew, which only enough rows repay.
        wanted_rows = min(rows, MOST_ROWS, max(_FEWEST_ROWS, pairs / _ENOUGH_COLUMNS))
        width = int(pairs / wanted_rows) // _FEWEST_COLUMNS * _FEWEST_COLUMNS
        # Fewer rows than a tile could hold leave room for more columns.
        width = min(max(width, _FEWEST_COLUMNS), MOST_COLUMNS * max(1, MOST_ROWS // rows))
        if pairs < columns and rows < threads:  # a few costly pairs must reach every thread
            width = min(width, -(-columns // threads))
        height = int(pairs / min(width, columns))
        height = min(max(height, 1), MOST_ROWS * max(1, MOST_COLUMNS // columns))
        return cls(shape, symmetric, height, width)

    def _strips(self) -> Iterator[tuple[slice, int]]:
        for top in range(0, self.shape[0] if self.shape[1] else 0, self.height):
            yield slice(top, min(top + self.height, self.shape[0])), top if self.symmetric else 0

    def __iter__(self) -> Iterator[tuple[slice, slice]]:
        columns = self.shape[1]
        for rows, left in self._strips():
            for edge in range(left - left % self.width, columns, self.width):
                yield rows, slice(max(edge, left), min(edge + self.width, columns))

    def __len__(self) -> int:
        across = -(-self.shape[1] // self.width)
        return sum(across - left // self.width for _, left in self._strips())


def run_tiles(
    comparison: Comparison,
    shape: tuple[int, int],
    symmetric: bool,
    sink: Callable[[slice, slice, Array], None],
    workers: Workers,
) -> None:
    seconds = shape[0] * shape[1] * comparison.seconds_per_pair
    if 0 < seconds < _SHORTEST_SECONDS and not workers.progress:
        whole = slice(0, shape[0]), slice(0, shape[1])
        return sink(*whole, comparison.tile(*whole))
    tiling = Tiling.plan(shape, symmetric, comparison.seconds_per_pair, workers.threads)
    wanted = True

    def run(place: tuple[slice, slice]) -> None:
        tile = comparison.tile(*place)
        if wanted:  # a tile that outlives Ctrl-C must not write to the user's array
            sink(*place, tile)

    try:
        workers.map(run, tiling, label="comparing", seconds=seconds, count=len(tiling))
    finally:
        wanted = False
