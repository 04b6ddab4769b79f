"""The edit distance between strings, by RapidFuzz."""

from dataclasses import dataclass

import numpy as np

from structsim.data.ragged import Array
from structsim.data.strings import Strings
from structsim.engine.workers import Workers
from structsim.measures.pair import Distance, Prepared
from structsim.measures.string.letters import mean_length
from structsim.messages import check_flag


@dataclass
class Levenshtein(Distance[Strings]):
    """The fewest insertions, deletions and substitutions that turn one string into the other.

    ``relative`` divides by the longer length, which is no longer a metric. DNA and protein lose
    their gaps and a final stop, and an ambiguous letter equals only itself.

    >>> Levenshtein()("kitten", "sitting")
    3.0
    """

    relative: bool = False

    takes = Strings
    short_name = "edit"

    def check(self) -> None:
        check_flag("relative", self.relative)

    @property
    def is_metric(self) -> bool:
        return not self.relative

    def prepare(self, items: Strings, workers: Workers) -> Prepared:
        texts = items.ungapped().folded()
        if items.alphabet == "protein":
            texts = [text.removesuffix("*") for text in texts]
        return Prepared(texts, 0, len(items))

    def pairs(self, x: Prepared, y: Prepared) -> Array:
        from rapidfuzz import distance, process

        metric = distance.Levenshtein
        scorer = metric.normalized_distance if self.relative else metric.distance
        rows, columns = x.arrays[x.start : x.stop], y.arrays[y.start : y.stop]
        return np.asarray(process.cdist(rows, columns, scorer=scorer, dtype=np.float64))

    def seconds_per_pair(self, x: Strings, y: Strings) -> float:
        return 2e-8 + 4e-11 * mean_length(x) * mean_length(y)
