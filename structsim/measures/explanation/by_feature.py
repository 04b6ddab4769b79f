"""What each feature adds to a weighted sum.

Every similarity here is a sum over shared features, times a factor that belongs to the pair as a
whole. A feature's contribution is its own term times that factor.
"""

from dataclasses import replace
from typing import Any, cast

import numpy as np

from structsim.compiled.jit import jit
from structsim.data.ragged import Array, batches, offsets_of, owners
from structsim.data.strings import Strings
from structsim.measures.explanation.sums import WeightedSum
from structsim.measures.feature.counts import Counts
from structsim.measures.feature.matches import MATCHES
from structsim.measures.feature.measure import FeatureMeasure
from structsim.measures.feature.product import LayoutProduct
from structsim.measures.string.gapped_kmer import GappedKmer
from structsim.measures.string.letters import on_both_strands
from structsim.measures.string.spectrum import Spectrum
from structsim.messages import silenced

_WORDS_PER_BATCH = 2**20


def counter_of(total: WeightedSum) -> FeatureMeasure[Any]:
    """The measure whose features get the credit. For gapped k-mers, those are whole windows."""
    inner = total.inner
    if isinstance(inner, GappedKmer):
        return Spectrum(inner.length, on_both_strands(inner.both_strands, total.references))
    if not isinstance(inner, FeatureMeasure):
        has_letters = isinstance(total.references, Strings)
        way_out = "; the effects of letter changes need none" if has_letters else ""
        raise TypeError(
            f"{total.measure!r} has no features to give the credit to: use one measure that counts "
            f"them, such as Morgan, WeisfeilerLehman, Spectrum, GappedKmer or Jaccard{way_out}"
        )
    return inner


def contributions(total: WeightedSum, items: Any) -> Counts:
    """The items' features, with their contributions, of either sign, in place of the counts."""
    counter = counter_of(total)
    counter.check_items(items, total.references)
    counts = counter.count_all(items, total.workers)
    total.inner.report_empty(items, np.diff(counts.offsets))
    if not len(total.references):
        return replace(counts, values=np.zeros(len(counts.values)))
    if isinstance(total.inner, GappedKmer):
        weights = _word_weights(total, items, counts.ids)[counts.columns]
    else:
        both = Counts.concatenate([counts, _reference_counts(total)])
        if counter.match != "dot":
            return replace(counts, values=_of_minima(total, both, len(items)))
        references = both.rows(slice(len(items), len(both)))
        weights = _weights(total, references)[both.columns[: len(counts.columns)]]
    scales = total.scales(items)[owners(counts.offsets)]
    return replace(counts, values=weights * counts.values * scales)


def weights_of(total: WeightedSum) -> tuple[Array, Array, Array]:
    """The references' features: their ids, their weights, and a reference that holds each."""
    counts = _reference_counts(total)
    if isinstance(total.inner, GappedKmer):
        weights = _word_weights(total, total.references, counts.ids)
    else:
        weights = _weights(total, counts)
    holders = np.full(len(counts.ids), -1)
    holders[counts.columns] = owners(counts.offsets)
    return counts.ids[holders >= 0], weights[holders >= 0], holders[holders >= 0]


def _reference_counts(total: WeightedSum) -> Counts:
    with silenced():
        return counter_of(total).count_all(total.references, total.workers)


def _finish(total: WeightedSum, tile: Array, row_values: Array, column_values: Array) -> None:
    """Turn sums over shared features into similarities, given each item's sum with itself."""
    if (ratio := MATCHES[counter_of(total).match].ratio) is not None:
        ratio(tile, row_values, column_values)
    elif total.is_cosine:
        norms = np.outer(np.sqrt(row_values), np.sqrt(column_values))
        np.divide(tile, norms, out=tile, where=norms > 0)


def _weights(total: WeightedSum, references: Counts) -> Array:
    """The sum's value for an item that holds one feature, once."""
    is_dot, holders = counter_of(total).match == "dot", owners(references.offsets)
    shared = references.values.astype(float).clip(0, np.inf if is_dot else 1)
    _finish(total, shared[None], np.ones(1), references.row_sums(squared=is_dot)[holders])
    return np.bincount(references.columns, shared * total.weights[holders], len(references.ids))


def _word_weights(total: WeightedSum, strings: Strings, ids: Array) -> Array:
    """What each of the strings' distinct windows adds to the sum, before a string's own scale."""
    if not len(ids):
        return np.zeros(0)
    counter, strings, order = counter_of(total), strings.ungapped(), np.argsort(ids)
    ordered = ids[order]
    starts, steps = np.zeros(len(ids), int), np.zeros(0, int)
    for places in counter.locate(strings):
        starts[order[np.searchsorted(ordered, places.ids)]] = places.parts
        steps = np.array(places.steps)
    kernel, scaled, weights = cast(GappedKmer, total.inner), total.unscaled().weights, []
    for batch in batches(np.ones(len(ids)), _WORDS_PER_BATCH):
        words = strings.part(slice(0, 0))
        words.values = strings.values[starts[batch, None] + steps].ravel()
        words.offsets = np.arange(len(starts[batch]) + 1) * len(steps)
        weights.append(kernel.word_sums(words, total.references, scaled, total.workers))
    return np.concatenate(weights)


def _of_minima(total: WeightedSum, both: Counts, items: int) -> Array:
    """``both`` holds the items, and then the references."""
    x, y = both.rows(slice(0, items)), both.rows(slice(items, len(both)))
    product = LayoutProduct(both, items, True, total.workers)
    row_values, column_values = x.row_sums(), y.row_sums()
    order = np.argsort(y.columns, kind="stable")
    index = (
        offsets_of(np.bincount(y.columns, minlength=len(y.ids))),
        owners(y.offsets)[order].astype(np.uint32),
        y.values[order].astype(float),
    )
    terms = x.values.astype(float)

    def credit(rows: slice) -> None:
        shared = product.tile(rows, slice(0, len(y)))
        factors = shared.copy()
        _finish(total, factors, row_values[rows], column_values)
        np.divide(factors, shared, out=factors, where=shared > 0)
        factors *= total.weights
        _weigh_minima(x.offsets[rows.start : rows.stop + 1], x.columns, *index, factors, terms)

    total.workers.map(credit, total.bands(items), label="explaining")
    return terms


@jit
def _weigh_minima(
    offsets: Array,
    features: Array,
    starts: Array,
    holders: Array,
    held: Array,
    factors: Array,
    terms: Array,
) -> None:
    """Each count in ``terms`` becomes the weighted sum of its minima with the holders' counts."""
    for row in range(len(factors)):
        own = factors[row]
        for entry in range(offsets[row], offsets[row + 1]):
            feature, count, total = features[entry], terms[entry], 0.0
            for place in range(np.uint64(starts[feature]), np.uint64(starts[feature + 1])):
                total += own[holders[place]] * min(count, held[place])
            terms[entry] = total
