"""What string measures share about alphabets: checks, and the summary of what they skip."""

import functools
from dataclasses import dataclass

import numpy as np

from structsim.compiled.jit import inline, jit
from structsim.data.ragged import Array, longest_of, select, sizes_of
from structsim.data.strings import BIOLOGICAL, BREAK, GAPS, Strings, byte_table, translated
from structsim.messages import counted, notify

_LETTER, _AMBIGUOUS, _STOP, _GAP, _BREAK = range(5)


def mean_length(strings: Strings) -> float:
    return len(strings.values) / max(len(strings), 1)


def require_alphabet(strings: Strings, what: str, alphabets: tuple[str, ...], way_out: str) -> None:
    if strings.alphabet not in alphabets:
        raise ValueError(
            f"{what} needs {' or '.join(alphabets).replace('dna', 'DNA')}, and these strings are "
            f"{strings.alphabet}: pass Strings(..., alphabet={alphabets[0]!r}), or {way_out}"
        )


def on_both_strands(both_strands: bool, strings: Strings) -> bool:
    """The option acts on DNA and is ignored for protein. Text may be DNA that was not declared."""
    if both_strands:
        require_alphabet(strings, "both_strands=True", ("dna", "protein"), "both_strands=False")
    return both_strands and strings.alphabet == "dna"


def survey(strings: Strings, width: int, keeps_gaps: bool = False, foreign: str = "") -> Array:
    """Say what windows of this width leave out, and return how many each item keeps.

    ``foreign`` letters count as ambiguous.
    """
    if strings.alphabet == "text":
        return np.asarray(np.maximum(strings.sizes - (width - 1), 0))
    kinds = translated(strings.values, _kinds(strings.alphabet, keeps_gaps, foreign))
    kept, found = np.empty(len(strings), np.int64), np.zeros(_BREAK + 1, np.int64)
    windows = _survey(kinds, strings.offsets, width, kept, found)
    if np.count_nonzero(found):
        _report(strings, width, windows, int(kept.sum()), found)
    return kept


@functools.cache
def _kinds(name: str, keeps_gaps: bool, foreign: str) -> bytes:
    alphabet = BIOLOGICAL[name]
    kinds = {BREAK: _BREAK} | dict.fromkeys(alphabet.ambiguous + foreign, _AMBIGUOUS)
    kinds |= dict.fromkeys(alphabet.stops, _STOP)
    return byte_table(kinds | dict.fromkeys(GAPS, _BREAK if keeps_gaps else _GAP))


def _report(strings: Strings, width: int, windows: int, kept: int, found: Array) -> None:
    ambiguous = "ambiguous or masked letter" if strings.skip_masked else "ambiguous letter"
    causes = [(found[_AMBIGUOUS], ambiguous), (found[_STOP], "inner stop")]
    named = " and ".join(counted(count, noun) for count, noun in causes if count)
    notes = [f"dropped {counted(found[_GAP], 'alignment gap')}"] * bool(found[_GAP])
    if skipped := windows - kept:
        some = f"{counted(skipped, f'{width}-mer')} of {windows:,}, for " * (width > 1)
        notes.append(f"skipped {some}{named}")
    if notes:
        notify("; ".join(notes))


@jit
def _survey(kinds: Array, offsets: Array, width: int, kept: Array, found: Array) -> int:
    windows = 0
    for item in range(len(kept)):
        own, span, run, clean = kinds[offsets[item] : offsets[item + 1]], 0, 0, 0
        for place in range(len(own)):
            kind = own[place]
            if kind != _LETTER:
                if kind == _STOP and _ends_here(own, place + 1):
                    kind = _BREAK
                found[kind] += 1
                if kind == _GAP:
                    continue
                run, span = -1, -1 if kind == _BREAK else span
            run, span = run + 1, span + 1
            clean += run >= width
            windows += span >= width
        kept[item] = clean
    return windows


@inline
def _ends_here(kinds: Array, place: int) -> bool:
    while place < len(kinds) and kinds[place] == _GAP:
        place += 1
    return place == len(kinds) or bool(kinds[place] == _BREAK)


@dataclass
class Coded:
    """Strings whose letters are numbered from 1 to ``letters``, with NO_LETTER for the rest."""

    codes: Array
    offsets: Array
    originals: Array  # the code behind each number

    @property
    def letters(self) -> int:
        return len(self.originals)

    @property
    def sizes(self) -> Array:
        return sizes_of(self.offsets)

    @property
    def longest(self) -> int:
        return longest_of(self.offsets)

    def part(self, items: slice) -> "Coded":
        offsets, letters = select(self.offsets, items)
        return Coded(self.codes[letters], offsets, self.originals)

    def __len__(self) -> int:
        return len(self.offsets) - 1


def coded(*collections: Strings) -> list[Coded]:
    """The collections, with one numbering for all."""
    codes, alphabet = [strings.codes() for strings in collections], collections[0].alphabet
    if alphabet == "text":
        is_ascii = all(own.itemsize == 1 for own in codes)
        used = np.zeros(
            256 if is_ascii else max(int(own.max(initial=0)) for own in codes) + 1, bool
        )
        for own in codes:
            _mark(own, used)
        [originals] = used.nonzero()
        numbers = np.add.accumulate(used, dtype=np.uint8 if len(originals) < 256 else np.uint32)
        codes = [_renumbered(own, numbers) for own in codes]
    else:
        originals = np.arange(1, len(BIOLOGICAL[alphabet].letters) + 1)
    return [Coded(own, s.offsets, originals) for own, s in zip(codes, collections, strict=True)]


def _renumbered(codes: Array, numbers: Array) -> Array:
    """NumPy would first widen every code to 8 bytes."""
    is_narrow = codes.itemsize == 1 and len(numbers) == numbers.nbytes == 256
    return translated(codes, numbers.tobytes()) if is_narrow else numbers.take(codes)


@jit
def _mark(codes: Array, used: Array) -> None:
    for code in codes:
        used[code] = True
