"""Work on a database's or a model's items is done once, and kept in their memo."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

from structsim.data.collection import Collection
from structsim.engine.contract import Comparable

Result = TypeVar("Result")


def once(measure: Comparable, job: str, items: Collection, work: Callable[[], Result]) -> Result:
    """``work()``, which must depend on nothing but the measure and the items.

    Collections in the result, or in a list or tuple that it is, get memos of their own.
    """
    if items.memo is None:
        return work()
    if (key := (job, _identity(measure))) not in items.memo:
        if (result := work()) is items:  # in their own memo, they would not be freed in time
            return result
        # The measure is kept too, so that nothing else can come by an id in the key.
        items.memo[key] = _remembering(result), measure
    return cast(Result, items.memo[key][0])


def _identity(value: Any) -> Hashable:
    """Our own measures go by their parameters, since wrappers make equal ones for each call."""
    if isinstance(value, Comparable) and type(value).__module__.startswith("structsim."):
        return type(value), *map(_identity, vars(value).values())
    return value if value is None or isinstance(value, int | float | str) else ("id", id(value))


def _remembering(result: Any) -> Any:
    if type(result) in (list, tuple):
        return type(result)(map(_remembering, result))
    return result.remembering() if isinstance(result, Collection) else result
