"""Work on a database's or a model's items is done once, and kept in their memo."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

from structsim.data.collection import Collection
from structsim.data.ragged import Array
from structsim.engine.contract import COLUMNS, ROWS, Comparable, Comparison
from structsim.engine.workers import Workers
from structsim.measures.base import has_slots

Result = TypeVar("Result")
# Only a measure whose attributes keep changing leaves so many.
_MOST_ENTRIES = 256


def remembered(
    measure: Comparable, job: str, items: Collection, work: Callable[[], Result]
) -> Result:
    """``work()``, which must depend on nothing but the measure and the items.

    Collections in the result, or in a list or tuple that it is, get memos of their own.
    """
    if items.memo is None:
        return work()
    parameters: list[Any] = []
    key = job, _identity(measure, parameters)
    if (entry := items.memo.get(key)) is None:
        if (result := work()) is items:  # in their own memo, they would not be freed in time
            return result
        # The parameters are kept too, so that nothing else can come by an id in the key.
        entry = items.memo[key] = _remembering(result), parameters
        for oldest in list(items.memo)[:-_MOST_ENTRIES]:
            items.memo.pop(oldest, None)
    return cast(Result, entry[0])


def own_values_of_sides(
    measure: Comparable,
    comparison: Comparison,
    x: Collection,
    y: Collection | None,
    workers: Workers,
) -> tuple[Array, Array]:
    """Those of a measure's comparison, with no side's worked out twice."""
    rows = comparison.own_values(ROWS, workers)
    if y is None or y is x:
        return rows, rows
    return rows, remembered(
        measure, "own values", y, lambda: comparison.own_values(COLUMNS, workers)
    )


def _identity(value: Any, by_id: list[Any]) -> Hashable:
    """A measure goes by its attributes, since wrappers make equal ones for each call."""
    if isinstance(value, Comparable) and not has_slots(type(value)):
        return type(value), *((name, _identity(own, by_id)) for name, own in vars(value).items())
    if value is None or isinstance(value, int | float | str):
        return value
    by_id.append(value)
    return "id", id(value)


def _remembering(result: Any) -> Any:
    if type(result) in (list, tuple):
        return type(result)(map(_remembering, result))
    return result.remembering() if isinstance(result, Collection) else result
