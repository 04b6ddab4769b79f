"""The command that says what a file holds."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from structsim.cli.inputs import Inputs, described, target_options, with_reading

if TYPE_CHECKING:
    from structsim.data.collection import Collection

_MOST_SHOWN = 10


@click.command()
@target_options
@with_reading
def inspect(inputs: Inputs) -> None:
    """Say how FILE is read, and what it holds."""
    items = inputs.read(inputs.files, inputs.target)
    for name, value in _rows(items):
        click.echo(f"{name:<12}{' '.join(value.splitlines())}")


def _rows(items: "Collection") -> Iterator[tuple[str, str]]:
    from structsim.messages import counted, quoted

    yield "items", described(items)
    for number, line in enumerate(items.origin.how if items.origin else ()):
        yield "" if number else "read as", line
    yield from _content(items)
    repeated = len(items) - len(set(items.ids))
    yield "ids", ", ".join(map(quoted, items.ids[:3])) + _also(repeated, "repeat")
    yield "target", _target(items)
    if not items.is_untyped:
        yield "duplicates", _duplicates(items)
    yield "skipped", counted(len(items.skipped), "record")
    for record in items.skipped[:_MOST_SHOWN]:
        yield "", f"line {record.line}, id {quoted(record.id)}: {record.reason}"


def _range(values: Any) -> str:
    import numpy as np

    low, middle, high = (f"{value:,.10g}" for value in np.quantile(values, (0, 0.5, 1)))
    return low if low == high else f"{low} to {high}, median {middle}"


def _also(count: int, what: str) -> str:
    return f"; {count:,} {what}" if count else ""


def _content(items: Any) -> Iterator[tuple[str, str]]:
    from structsim.data.strings import BIOLOGICAL

    if items.noun == "molecules":
        yield from _molecules(items)
    elif items.noun == "graphs":
        yield from _graphs(items)
    elif not items.is_untyped:
        yield "sizes" if items.noun == "sets" else "lengths", _range(items.sizes)
    if items.noun == "series":
        yield "channels", str(items.channels)
    if alphabet := BIOLOGICAL.get(getattr(items, "alphabet", "")):
        yield "letters", _letters(items, alphabet)


def _molecules(items: Any) -> Iterator[tuple[str, str]]:
    yield "atoms", _range([molecule.GetNumHeavyAtoms() for molecule in items.shared_molecules()])
    salts = sum("." in smiles for smiles in items.smiles())
    yield "salts", f"{salts:,} in several parts, kept whole"


def _graphs(items: Any) -> Iterator[tuple[str, str]]:
    from structsim.data.graph_arrays import CARRIED
    from structsim.data.ragged import sizes_of

    arrays = items.arrays
    yield "nodes", _range(items.sizes)
    edges = _range(sizes_of(arrays.edge_offsets))
    yield "edges", f"{edges}; directed" if arrays.directed.any() else edges
    carried = [name.replace("_", " ") for name in CARRIED if getattr(arrays, name) is not None]
    yield "carrying", ", ".join(carried) or "no labels"


def _letters(items: Any, alphabet: Any) -> str:
    import numpy as np

    from structsim.data.strings import GAPS

    counts = np.bincount(items.values, minlength=128)
    line = f"{counts.sum():,}"
    groups = {"ambiguous": alphabet.ambiguous, "gaps": GAPS, "stops": alphabet.stops}
    for name, letters in groups.items():
        codes = set((letters + letters.lower()).encode())
        line += _also(counts[list(codes)].sum(), name)
    return line + _also(counts[ord("a") : ord("z") + 1].sum(), "in lower case")


def _target(items: "Collection") -> str:
    from structsim.learn import targets
    from structsim.messages import quoted

    if items.target is None:
        return "none"
    is_blank = targets.blanks(items.target)
    known, blank = items.target[~is_blank], _also(is_blank.sum(), "blank")
    if not len(known):
        return "all blank"
    if known.dtype.kind in "iuf" and (items.task or targets.infer_task(known)) == "regression":
        return f"numbers, {_range(known)}{blank}"
    classes = Counter(targets.as_labels(known).tolist())
    shown = ", ".join(f"{quoted(name)} × {n:,}" for name, n in classes.most_common(_MOST_SHOWN))
    more = ", ..." if len(classes) > _MOST_SHOWN else ""
    return f"{len(classes):,} classes: {shown}{more}{blank}"


def _duplicates(items: "Collection") -> str:
    import numpy as np

    from structsim.measures.duplicates import first_copies
    from structsim.messages import counted, quoted

    firsts = first_copies(items)
    copies = np.flatnonzero(firsts != np.arange(len(items)))
    if not len(copies):
        return "none"
    pair = " and ".join(map(quoted, items.ids[[firsts[copies[0]], copies[0]]]))
    line = f"{counted(len(copies), 'item')} equal to an earlier one, such as {pair}"
    if (target := items.target) is not None:
        is_known = target == target  # NaN is not
        differ = is_known & is_known[firsts] & (target != target[firsts])
        line += f"; {differ.sum():,} with another target"
    return line
