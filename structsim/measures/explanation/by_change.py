"""How a weighted sum changes when one letter of a sequence is replaced by another."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from structsim.compiled.jit import jit
from structsim.data.ragged import Array, batches, offsets_of, owners
from structsim.data.strings import BIOLOGICAL, BREAK, GAPS, Strings, decode
from structsim.engine.workers import Workers
from structsim.measures.explanation.sums import WeightedSum
from structsim.measures.string.gapped_kmer import GappedKmer
from structsim.messages import quoted

_LETTERS_PER_BATCH = 2**23
# Each change is a whole sequence to score, so the time grows at least with the length's square.
_LONGEST = 10_000
_STANDARD_LETTERS = 20


class LetterEffects(NamedTuple):
    """``effects[i, j]`` is what the decision gains when position i becomes ``letters[j]``.

    The rows of alignment gaps and of breaks between contigs are NaN.
    """

    id: str
    of: object
    letters: str
    effects: Array


def check_changeable(strings: object) -> None:
    if not isinstance(strings, Strings):
        raise TypeError("only sequences have letters to change: explain by parts or by features")
    for item in np.flatnonzero(strings.sizes > _LONGEST):
        raise ValueError(
            f"item {quoted(strings.ids[item])} has {strings.sizes[item]:,} letters, and changes "
            f"are tried on at most {_LONGEST:,}: cut out a region, or explain by parts"
        )


def effects_of_changes(total: WeightedSum, strings: Strings) -> tuple[str, list[Array]]:
    """The letters to change to, and each item's effects. Text takes the references' letters."""
    if strings.alphabet == "text":
        letters = decode(np.unique(total.references.values))
        effects = _effects(total, strings, letters)
    else:
        letters = BIOLOGICAL[strings.alphabet].letters[:_STANDARD_LETTERS]
        changeable = ~np.isin(strings.values, list(map(ord, GAPS)))
        effects = np.full((len(changeable), len(letters)), np.nan)
        effects[changeable] = _effects(total, strings.ungapped(), letters)
        effects[strings.values == ord(BREAK)] = np.nan
    return letters, np.split(effects, strings.offsets[1:-1])


def _effects(total: WeightedSum, strings: Strings, letters: str) -> Array:
    new = Strings([letters], strings.alphabet)
    item_of = owners(strings.offsets)
    codes = strings.codes()
    effects = np.zeros((len(codes), len(letters)))
    outer = Workers(1, total.workers.progress)
    total = replace(total, workers=Workers(total.workers.threads, False))
    inner, before = total.inner, total(strings)
    unscaled = total.unscaled() if isinstance(inner, GappedKmer) else total
    unscaled_before = unscaled(strings) if isinstance(inner, GappedKmer) else before

    def change(batch: slice) -> None:
        rows, columns = np.nonzero(codes[batch, None] != new.codes())
        places = batch.start + rows
        changed = _changed(strings, item_of, places, new.values[columns], _LONGEST)
        if isinstance(inner, GappedKmer):
            # Only the windows over the letter change; but the norm needs the whole sequence.
            both = np.concatenate([places, np.arange(batch.start, batch.stop)])
            values = np.concatenate([new.values[columns], strings.values[batch]])
            near = unscaled(_changed(strings, item_of, both, values, inner.length - 1))
            gains = near[: len(rows)] - near[len(rows) + rows]
            after = (unscaled_before[item_of[places]] + gains) * total.scales(changed)
        else:
            after = total(changed)
        effects[places, columns] = after - before[item_of[places]]

    runs = batches(strings.sizes[item_of] * len(letters), _LETTERS_PER_BATCH)
    outer.map(change, runs, label="changing letters")
    return effects


def _changed(strings: Strings, item_of: Array, places: Array, values: Array, reach: int) -> Strings:
    """For each place, its item's letters within ``reach`` of it, with the new value put in."""
    starts = np.maximum(places - reach, strings.offsets[item_of[places]])
    stops = np.minimum(places + reach + 1, strings.offsets[item_of[places] + 1])
    changed = strings.part(slice(0, 0))
    changed.offsets = offsets_of(stops - starts)
    changed.values = np.empty(changed.offsets[-1], np.result_type(strings.values, values))
    _copy_runs(strings.values, starts, changed.offsets, changed.values)
    changed.values[changed.offsets[:-1] + places - starts] = values
    return changed


@jit
def _copy_runs(values: Array, starts: Array, offsets: Array, copies: Array) -> None:
    for run in range(len(starts)):
        source, target = values[starts[run] :], copies[offsets[run] : offsets[run + 1]]
        for place in range(len(target)):
            target[place] = source[place]
