"""Feature counts as a sparse matrix, for linear learners."""

import functools
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from structsim.compiled.numbering import Numbering
from structsim.data.collection import Collection
from structsim.data.ragged import Array, batches
from structsim.engine.sinks import float_type
from structsim.engine.verbs import check_measure, report_rounding
from structsim.engine.workers import Workers
from structsim.measures.base import Measure
from structsim.measures.derived import Normalized
from structsim.measures.feature.counts import Counts
from structsim.measures.feature.measure import OCCURRENCES_PER_BATCH, FeatureMeasure
from structsim.messages import counted

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Columns:
    """The features behind a matrix's columns. It reads as a list of their names."""

    def __init__(self, ids: Array, measure: FeatureMeasure[Any], items: Collection) -> None:
        self.ids, self._measure, self._items = ids, measure, items

    @functools.cached_property
    def names(self) -> list[str]:
        """Naming costs more than counting, so it waits until the names are asked for."""
        named: dict[int, str] = {}
        for batch in batches(self._measure.occurrences(self._items), 16 * OCCURRENCES_PER_BATCH):
            named.update(self._measure.feature_names(self._items.part(batch)))
        return [named.get(key, f"#{key:016x}") for key in self.ids.tolist()]

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, key: Any) -> Any:
        """One name, or a list of them for a slice, positions or a mask."""
        if isinstance(key, int | np.integer):
            return self.names[key]
        return [self.names[column] for column in np.arange(len(self))[key]]

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __repr__(self) -> str:
        return f"<Columns: {counted(len(self), 'feature')} of {self._measure!r}>"


class Features(NamedTuple):
    counts: "csr_array"
    columns: Columns


def features(
    measure: Measure,
    X: Any,
    columns: Columns | None = None,
    *,
    threads: int | None = None,
    dtype: DTypeLike = np.float64,
    progress: bool | None = None,
    executor: Any = None,
) -> Features:
    """Each item's feature counts as a row of a sparse array, and that array's columns.

    Pass the training items' ``columns`` to line new items up with them; other features are left
    out. For a normalised dot product, each row is divided by the norm of all its item's features.

    >>> from structsim import Spectrum
    >>> counts, columns = features(Spectrum(k=2), ["abab"])
    >>> sorted(zip(columns, counts.toarray()[0].tolist()))
    [('ab', 2.0), ('ba', 1.0)]
    """
    from scipy.sparse import csr_array

    counter, scaled = _counter_of(measure)
    workers = Workers(threads, progress, executor)
    dtype = float_type(dtype)
    wrong_columns = ValueError(f"columns must be those that features returned for {counter!r}")
    if columns is not None and not (
        isinstance(columns, Columns) and type(columns._measure) is type(counter)
    ):
        raise wrong_columns
    items = counter.collect(X, like=None if columns is None else columns._items)
    reference = items if columns is None else columns._items
    items.check_comparable(reference)
    counter = counter.resolved(reference, workers)
    if columns is not None and not _same(columns._measure, counter):
        raise wrong_columns
    counter.check_items(items, reference)
    counts = (_counts_on_cluster if executor else type(counter).counts_of)(counter, items, workers)
    if columns is None:
        used = np.bincount(counts.columns, minlength=len(counts.ids)) > 0
        columns = Columns(np.sort(counts.ids[used]), counter, items)
    values = (counts.unit_rows() if scaled else counts).values
    numbering = Numbering(len(columns))
    numbering.add(columns.ids)
    places = numbering.find(counts.ids)[counts.columns]
    kept = np.flatnonzero(places < len(columns))
    # scikit-learn's linear models take only 32-bit indices.
    index = np.int32 if max(len(kept), len(columns)) < 2**31 else np.int64
    offsets = np.searchsorted(kept, counts.offsets).astype(index)
    arrays = (values[kept].astype(dtype), places[kept].astype(index), offsets)
    matrix = csr_array(arrays, shape=(len(items), len(columns)))
    matrix.sort_indices()
    report_rounding(matrix.data, values.max(initial=0))
    return Features(matrix, columns)


def _counts_on_cluster(counter: FeatureMeasure[Any], items: Collection, workers: Workers) -> Counts:
    from structsim.engine.remote import session

    def count(shared: Any, rows: slice) -> Counts:
        return shared[0].count_all(shared[1][rows], Workers(1, False))  # type: ignore[no-any-return]

    with session(workers, lambda _: (counter, items)) as remote:
        parts = remote.batches(len(items)) or [slice(0, 0)]
        counts = Counts.concatenate(
            remote.map(functools.partial(remote.call, count), parts, "counting")
        )
    counter.report_empty(items, np.diff(counts.offsets))
    return counts


def _counter_of(measure: Measure) -> tuple[FeatureMeasure[Any], bool]:
    """The measure that counts, and whether to scale its rows."""
    check_measure(measure)
    counter = measure.measure if isinstance(measure, Normalized) else measure
    if not isinstance(counter, FeatureMeasure):
        raise TypeError(f"{measure!r} counts no features: use gram or distances")
    scaled = counter is not measure and not counter.is_normalized
    if scaled and counter.match != "dot":
        raise ValueError(
            f"no scaled counts give {measure!r}: drop .normalized() for the raw counts"
        )
    return counter, scaled


def _same(first: Measure, second: Measure) -> bool:
    """Whether two measures count the same features, however they match them."""
    ignored = {"match": None}
    return vars(first) | ignored == vars(second) | ignored
