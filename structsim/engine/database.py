"""Items that are made ready once, and searched many times."""

import copy
from typing import Any

from structsim.data.ragged import Array
from structsim.engine.contract import Comparable, Index
from structsim.engine.verbs import check_measure
from structsim.engine.workers import Workers
from structsim.messages import counted


def _frozen(measure: Any) -> Any:
    """A copy that a later ``set_params`` on the measure, or on a part of it, leaves alone."""
    frozen = copy.copy(measure)
    vars(frozen).update(
        {k: _frozen(v) for k, v in vars(frozen).items() if isinstance(v, Comparable)}
    )
    return frozen


class Database:
    """Pass it to ``nearest`` or ``close_pairs`` in place of the items. ``save`` writes it.

    It keeps ``measure``, with any "auto" parameter fixed on the ``items``. A search with
    another measure gets the right result, but gains no time.

    >>> from structsim import Jaccard, nearest
    >>> database = Database(Jaccard(), [{1}, {2, 3}])
    >>> nearest(Jaccard(), [{3}], database)
    (array([[1]]), array([[0.5]]))
    """

    def __init__(
        self,
        measure: Comparable,
        items: Any,
        *,
        threads: int | None = None,
        progress: bool | None = None,
    ) -> None:
        check_measure(measure)
        workers = Workers(threads, progress)
        self.items = measure.collect(items)
        if not len(self.items):
            raise ValueError("there are no items to put in the database")
        self.asked: Any = _frozen(measure.bounded())
        resolved = self.asked.resolved(self.items, workers)
        self.index: Index = resolved.index(self.items.remembering(), workers)

    @property
    def measure(self) -> Any:
        return _frozen(self.index.measure)

    @property
    def ids(self) -> Array:
        return self.items.ids

    def is_made_for(self, measure: Comparable) -> bool:
        return measure.bounded() in (self.index.measure, self.asked)

    def __len__(self) -> int:
        return len(self.items)

    def __repr__(self) -> str:
        return f"<Database: {counted(len(self), 'item')}, for {self.measure!r}>"
