"""The base of every measure that counts features."""

import math
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Generic

import numpy as np

from structsim.data.ragged import Array, batches, sizes_of
from structsim.engine.contract import Comparison, Index
from structsim.engine.workers import Workers
from structsim.measures.base import Items, Measure, sides
from structsim.measures.comparisons import Rescaled
from structsim.measures.derived import Complement
from structsim.measures.feature.counted import Counted
from structsim.measures.feature.counts import Counts
from structsim.measures.feature.index import FeatureIndex
from structsim.measures.feature.matches import MATCHES
from structsim.measures.feature.places import Places
from structsim.measures.feature.product import product_of
from structsim.measures.remembering import remembered
from structsim.messages import check_choice

# So many occurrences, and the table that tallies them, stay in cache.
OCCURRENCES_PER_BATCH = 2**16
_SECONDS_PER_OCCURRENCE = 2e-8


class _Matched:
    # Outside the dataclass, or it would come first among every subclass's parameters.
    match: str = "dot"


@dataclass
class FeatureMeasure(Measure, _Matched, Generic[Items]):
    """A measure that supplies ``count``. Its ``match`` says how counts x and y are compared:

    - ``"dot"``: the sum of x * y;
    - ``"min"``: the sum of min(x, y);
    - ``"jaccard"``: that over the sum of max(x, y);
    - ``"dice"``: that over the mean of the two totals;
    - ``"overlap"``: that over the smaller total;
    - ``"containment"``: that over x's total, which is not symmetric.
    """

    @abstractmethod
    def count(self, items: Items) -> Counts:
        """The features of a batch of items. An id must depend only on the feature's content."""

    def feature_names(self, items: Items) -> Mapping[int, str]:
        """A readable name for each feature id of a batch of items."""
        return {}

    def locate(self, items: Items) -> Iterator[Places]:
        """Where in a batch of items each feature that ``count`` finds occurs."""
        raise TypeError(
            f"{self!r} does not say which parts of an item its features cover: explain by features"
        )

    def occurrences(self, items: Items) -> Array:
        """About how many occurrences ``count`` goes through for each item. It sizes batches."""
        return items.sizes

    def check_items(self, x: Items, y: Items) -> None:
        """Raise if this measure cannot compare the two collections."""

    def check(self) -> None:
        check_choice("match", self.match, MATCHES)

    @property
    def is_symmetric(self) -> bool:
        return MATCHES[self.match].is_symmetric

    @property
    def is_psd(self) -> bool:
        return MATCHES[self.match].is_psd

    @property
    def is_metric(self) -> bool:
        return MATCHES[self.match].is_metric

    @property
    def is_euclidean(self) -> bool:
        return not self.is_normalized

    @property
    def is_normalized(self) -> bool:
        return MATCHES[self.match].ratio is not None

    def as_distance(self) -> Measure:
        return Complement(self) if self.is_normalized else super().as_distance()

    def count_all(self, items: Items, workers: Workers) -> Counts:
        """``count``, in batches on the workers."""
        occurrences = self.occurrences(items)
        if (total := np.add.reduce(occurrences)) <= OCCURRENCES_PER_BATCH:
            return self.count(items)
        # An even number of equal batches, so that two threads finish together.
        count = 2 * math.ceil(total / (2 * OCCURRENCES_PER_BATCH))
        parts = workers.map(
            lambda batch: self.count(items.part(batch)),
            batches(occurrences, total / count),
            label="counting features",
            seconds=total * _SECONDS_PER_OCCURRENCE,
        )
        return Counts.concatenate(parts)

    def compare(self, x: Items, y: Items | None, workers: Workers) -> Comparison:
        reference = x if y is None else y
        self.check_items(x, reference)
        if (shortcut := self.without_counts(x, reference, workers)) is not None:
            return shortcut
        if reference.memo is None:
            counts = [self.counts_of(side, workers) for side in sides(x, y)]
        elif x is reference:
            counts = [self.reference_counts(x, workers).counts]
        else:
            queries, counted = self.counts_of(x, workers), self.reference_counts(reference, workers)
            return self.matched(counted.product(queries, workers), workers)
        return self.matched(product_of(counts, self.takes_minimum, workers), workers)

    def without_counts(self, x: Items, y: Items, workers: Workers) -> Comparison | None:
        """The comparison, if it takes less time than counting would."""
        return None

    def reference_counts(
        self, items: Items, workers: Workers, known: Counts | None = None
    ) -> Counted:
        """The counts of reference items, which are only worked out if they are not ``known``."""

        def count() -> Counted:
            counts = self.counts_of(items, workers) if known is None else known
            return Counted(counts, self.takes_minimum, is_kept=items.memo is not None)

        return remembered(self, "count", items, count)

    @property
    def takes_minimum(self) -> bool:
        return MATCHES[self.match].take_minimum

    @property
    def compares_counts(self) -> bool:
        """Whether it always lists its features, for want of a better way to compare items."""
        return type(self).compare is FeatureMeasure.compare

    def index(self, items: Items, workers: Workers) -> Index:
        if self.compares_counts:
            return FeatureIndex(self, items, workers)
        return super().index(items, workers)

    def matched(self, product: Comparison, workers: Workers) -> Comparison:
        ratio = MATCHES[self.match].ratio
        return (
            product if ratio is None else Rescaled(product, ratio, product.both_own_values(workers))
        )

    def counts_of(self, items: Items, workers: Workers) -> Counts:
        """``count_all``, and a note on any items that have no features."""
        counts = self.count_all(items, workers)
        if len(counts) != len(items):
            raise ValueError(f"{self!r}.count must return one row for each item")
        self.report_empty(items, sizes_of(counts.offsets))
        return counts
