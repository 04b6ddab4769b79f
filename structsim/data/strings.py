"""Strings over an alphabet: text, DNA or protein."""

import copy
import functools
import string
from collections.abc import Iterable
from itertools import pairwise
from typing import Any, NamedTuple, Self, cast

import numpy as np

from structsim.data.collection import Collection, is_instance, wrong_item
from structsim.data.ragged import Array, Selection, offsets_of, owner_of, select, sizes_of
from structsim.messages import check_choice, check_flag


class Alphabet(NamedTuple):
    letters: str  # what k-mers are made of
    ambiguous: str  # the first stands for any letter
    stops: str = ""

    def strays(self, sequence: str) -> str:
        """The characters of a sequence that have no place in it."""
        raw = sequence.encode("utf-8", "surrogatepass")
        return raw.translate(None, _allowed(self)).decode("utf-8", "surrogatepass")


@functools.cache
def _allowed(alphabet: Alphabet) -> bytes:
    allowed = "".join(alphabet) + GAPS + BREAK + "U"
    return (allowed + allowed.lower()).encode()


GAPS = "-."
# Between the contigs of one item. Nothing that a measure counts spans it.
BREAK = "|"
BIOLOGICAL = {
    "dna": Alphabet("ACGT", "NRYSWKMBDHVX?"),
    "protein": Alphabet("ACDEFGHIKLMNPQRSTVWYUO", "XBJZ?", "*"),
}
ALPHABETS = ("text", *BIOLOGICAL)
NO_LETTER = 0
_ONE = np.ones((), np.uint8)
_RUN_LETTERS = 2**16


def byte_table(codes: dict[str, int]) -> bytes:
    """For ``translated``: each character's code, in both cases, and 0 for any other."""
    table = bytearray(256)
    for character, code in codes.items():
        table[ord(character)] = table[ord(character.lower())] = code
    return bytes(table)


def translated(values: Array, table: bytes) -> Array:
    return np.frombuffer(bytearray(values.data).translate(table), np.uint8)


_CODES = {
    name: byte_table({"U": 4} | {letter: code for code, letter in enumerate(alphabet.letters, 1)})
    for name, alphabet in BIOLOGICAL.items()
}
_FOLDS = {"protein": bytes(range(256)).upper().replace(b".", b"-")}
_FOLDS["dna"] = _FOLDS["protein"].replace(b"U", b"T")
_COMPLEMENTS = bytes.maketrans(b"\1\2\3\4", b"\4\3\2\1")
_IS_GAP = byte_table(dict.fromkeys(GAPS, 1))


def reverse_complement(codes: Array) -> Array:
    return translated(np.ascontiguousarray(codes[::-1]), _COMPLEMENTS)


def joined_runs(texts: list[str]) -> Iterable[str]:
    """The texts end to end, in runs that stay in cache."""
    if (letters := sum(map(len, texts))) <= _RUN_LETTERS:
        return ["".join(texts)]
    step = _RUN_LETTERS * len(texts) // letters + 1
    return ("".join(texts[start : start + step]) for start in range(0, len(texts), step))


class Sequence(str):
    """One item of a DNA or protein collection: a ``str`` that remembers its alphabet."""

    alphabet: str


class Strings(Collection):
    """Strings, from ``str`` or Biopython records.

    ``"text"`` is literal Unicode. ``"dna"`` and ``"protein"`` fold case, and DNA reads U as T.
    ``skip_masked`` turns their lower-case (soft-masked) letters into ambiguous ones.

    >>> Strings(["ACGT", "acgu"], alphabet="dna")[1]
    'acgu'
    """

    noun = "strings"
    alphabet: str
    skip_masked: bool = False
    values: Array  # code points, as written
    offsets: Array

    def __init__(
        self,
        items: Any,
        alphabet: str | None = None,
        *,
        skip_masked: bool = False,
        ids: Any = None,
        target: Any = None,
    ) -> None:
        check_flag("skip_masked", skip_masked)
        texts = listed = self._listed(items, single=_is_biopython(items))
        kinds = set(map(type, listed))
        if not alphabet and Sequence in kinds:
            alphabet = _remembered_alphabet(listed)
        if not kinds <= {str, Sequence} and not all(issubclass(kind, str) for kind in kinds):
            texts = [own if isinstance(own, str) else _text(n, own) for n, own in enumerate(listed)]
            alphabet = alphabet or guess_alphabet(texts)
            if ids is None and all(map(_is_record, listed)):
                ids = [record.id for record in listed]
        self.alphabet = alphabet or "text"
        check_choice("alphabet", self.alphabet, ALPHABETS)
        self._join(texts)
        if skip_masked or (
            type(items) is not list and isinstance(items, Strings) and items.skip_masked
        ):
            self._mask()
        super().__init__(items, ids=ids, target=target)

    def _join(self, texts: list[str]) -> None:
        self.offsets = offsets_of(list(map(len, texts)))
        codec, dtype = ("ascii", np.uint8) if all(map(str.isascii, texts)) else ("utf-32-le", "<u4")
        self.values, start = np.empty(self.offsets[-1], dtype), 0
        for run in joined_runs(texts):
            if self.alphabet in BIOLOGICAL and (strays := BIOLOGICAL[self.alphabet].strays(run)):
                item = owner_of(self.offsets, start + run.index(strays[0]))
                raise ValueError(
                    f"item {item} holds {strays[0]!r}, which is not in the {self.alphabet} "
                    "alphabet: remove it, or use another alphabet"
                )
            own = np.frombuffer(run.encode(codec, "surrogatepass"), dtype)
            self.values[start : (start := start + len(run))] = own

    def _mask(self) -> None:
        if self.alphabet == "text":
            raise ValueError(
                "only DNA and protein can be soft-masked: give the alphabet, or drop skip_masked"
            )
        unknown = BIOLOGICAL[self.alphabet].ambiguous[0].lower() * 26
        table = bytes.maketrans(string.ascii_lowercase.encode(), unknown.encode())
        self.values, self.skip_masked = translated(self.values, table), True

    @classmethod
    def of(cls, items: Any, like: Self | None = None) -> Self:
        if like is None:
            return items if isinstance(items, cls) else cls(items)
        strings = items
        if not isinstance(items, cls):
            listed = cls._listed(items, single=_is_biopython(items))
            strings = cls(listed, _remembered_alphabet(listed) or like.alphabet)
        if like.skip_masked and not strings.skip_masked and strings.alphabet == like.alphabet:
            strings = copy.copy(strings)
            strings._mask()
        return cast(Self, strings)

    def check_comparable(self, other: Self) -> None:
        if self.alphabet != other.alphabet:
            raise ValueError(
                f"cannot compare {self.alphabet} strings with {other.alphabet} strings: give both "
                "one alphabet with Strings(..., alphabet=), or with the reader's kind option"
            )

    def codes(self) -> Array:
        """A positive number for each letter, and NO_LETTER for the rest.

        In DNA and protein it is the letter's place in the alphabet, from 1.
        """
        if self.alphabet == "text":
            return np.asarray(self.values + _ONE)
        return translated(self.values, _CODES[self.alphabet])

    def spell(self, codes: Array) -> str:
        if self.alphabet == "text":
            return "".join(chr(code - 1) for code in codes.tolist())
        return "".join(BIOLOGICAL[self.alphabet].letters[code - 1] for code in codes.tolist())

    def ungapped(self) -> Self:
        """The sequences themselves, without an alignment's gaps."""
        if self.alphabet == "text":
            return self
        marks = bytearray(self.values.data).translate(_IS_GAP)
        if 1 not in marks:
            return self
        gaps = np.flatnonzero(np.frombuffer(marks, bool))
        offsets = self.offsets - np.searchsorted(gaps, self.offsets)
        return self.changed(values=np.delete(self.values, gaps), offsets=offsets)

    def folded_values(self) -> Array:
        """The code points as edit distances read them: DNA and protein in one spelling."""
        is_text = self.alphabet == "text"
        return self.values if is_text else translated(self.values, _FOLDS[self.alphabet])

    def folded(self) -> list[str]:
        text = decode(self.folded_values())
        return [text[start:stop] for start, stop in pairwise(self.offsets.tolist())]

    def cropped(self, start: int, stop: int) -> Self:
        """The same items, with only the letters that lie at ``values[start:stop]``."""
        offsets = self.offsets.clip(start, stop) - start
        return self.changed(values=self.values[start:stop], offsets=offsets)

    @property
    def sizes(self) -> Array:
        return sizes_of(self.offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def _item(self, position: int) -> Any:
        text = decode(self.values[self.offsets[position] : self.offsets[position + 1]])
        if self.alphabet == "text":
            return text
        sequence = Sequence(text)
        sequence.alphabet = self.alphabet
        return sequence

    def _keep(self, selection: Selection) -> None:
        self.offsets, letters = select(self.offsets, selection)
        self.values = self.values[letters]


def decode(code_points: Array) -> str:
    codec = "ascii" if code_points.itemsize == 1 else "utf-32-le"
    return code_points.tobytes().decode(codec, "surrogatepass")


def guess_alphabet(sequences: list[str]) -> str:
    """DNA if nine tenths of the unambiguous letters are ACGTU, otherwise protein."""
    step = len(sequences) // 1000 + 1
    sample = "".join(sequence[:10_000] for sequence in sequences[::step]).upper()
    bases = sum(map(sample.count, "ACGTU"))
    others = sum(map(sample.count, set(string.ascii_uppercase) - set("ACGTUNX")))
    # Primers and consensus sequences are rich in ambiguity codes, but have none of these.
    only_protein = sum(map(sample.count, "EFILPQ"))
    is_dna = bases >= 9 * others or (bases >= 2 * others and not only_protein)
    return "dna" if is_dna else "protein"


def _is_record(item: object) -> bool:
    return is_instance(item, "Bio.SeqRecord", "SeqRecord")


def _is_biopython(item: object) -> bool:
    if type(item) is list:
        return False
    return _is_record(item) or any(is_instance(item, "Bio.Seq", n) for n in ("Seq", "MutableSeq"))


def _text(position: int, item: Any) -> str:
    if not _is_biopython(item):
        raise wrong_item(position, item, "a str or a Biopython record")
    sequence = item.seq if _is_record(item) else item
    if sequence is None:
        raise wrong_item(position, None, "a record that has a sequence")
    return str(sequence)


def _remembered_alphabet(items: list[Any]) -> str | None:
    alphabets = {item.alphabet for item in items if isinstance(item, Sequence)}
    if len(alphabets) > 1:
        raise ValueError("the list mixes DNA and protein: compare one kind at a time")
    return alphabets.pop() if alphabets else None
