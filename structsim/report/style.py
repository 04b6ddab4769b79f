"""Colours that colour-blind readers can tell apart, and labels that stay text."""

import re
from typing import Any, NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, Normalize, to_hex

from structsim.data.ragged import Array
from structsim.learn import targets
from structsim.messages import counted

# Okabe and Ito's.
PALETTE = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#000000")
BLUE, RED, GREY = PALETTE[0], PALETTE[5], "#B0B0B0"
AMOUNTS = colormaps["viridis"]
# Light enough at both ends for black letters.
SIGNS = LinearSegmentedColormap.from_list("signs", ["#3D9BD6", "#FFFFFF", "#EF6548"])
MOST_NAMED = 40
_MOST_NUMBERED_CLASSES = 30
_LEAST_WITH_EXPONENT = 1e7


def axes(ax: Axes | None, frame: bool = True) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    if not frame:
        ax.set_axis_off()
    return ax


def short(value: Any, most: int = 24) -> str:
    """Cut in the middle, since names often differ only at their ends."""
    text = "".join(letter if letter.isprintable() else " " for letter in str(value))
    return text if len(text) <= most else f"{text[: (most - 1) // 2]}…{text[-(most // 2) :]}"


def number(value: float, among: Any) -> str:
    """With enough digits to tell it from the others."""
    spread = np.nanmax(among) - np.nanmin(among)
    ratio = np.nanmax(np.abs(among)) / spread if spread else 1
    digits = 3 + max(0, int(np.ceil(np.log10(ratio))))
    if abs(value) < _LEAST_WITH_EXPONENT:
        digits = max(digits, len(f"{abs(value):.0f}"))
    return f"{value:,.{digits}g}"


def feature_name(name: str) -> str:
    """Without the id that follows an atom's surroundings or a subtree, and with spaces shown."""
    name = re.sub(r"^((?:radius|level) \d.*) #[0-9a-f]+$", r"\1", name)
    return name if name == name.strip() else name.replace(" ", "␣")


def plain(value: Any, most: int = 24) -> str:
    """matplotlib would read what stands between dollar signs as a formula."""
    return short(value, most).replace("$", r"\$")


def dot_area(count: int) -> float:
    return float(np.clip(12_000 / max(count, 1), 2, 40))


class Colouring(NamedTuple):
    """Each item's colour, and what the colours stand for."""

    colours: Array
    legend: list[tuple[str, str]]


def largest_classes(sizes: Array) -> Array:
    """The numbers of those that get a colour, in order."""
    return np.sort(np.argsort(-sizes, kind="stable")[: len(PALETTE)])


def by_class(labels: Any, noise: Any = None) -> Colouring:
    """The largest classes get the colours; the rest, blanks and ``noise`` are grey."""
    labels = np.asarray(labels)
    known = ~targets.blanks(labels) & (labels != noise)
    names, numbers, sizes = np.unique(labels[known], return_inverse=True, return_counts=True)
    shown = largest_classes(sizes)
    own, colours = np.full(len(names), GREY), np.full(len(labels), GREY)
    own[shown] = PALETTE[: len(shown)]
    colours[known] = own[numbers]
    legend = [(short(names[n]).removesuffix(".0"), str(own[n])) for n in shown]
    if (colours == GREY).any():
        legend.append(("other" if len(names) > len(shown) else "none", GREY))
    return Colouring(colours, legend)


def by_amount(values: Any) -> Colouring:
    values = np.asarray(values, float)
    scale = Normalize(np.nanmin(values), np.nanmax(values))
    colours = np.where(np.isnan(values), GREY, [*map(to_hex, AMOUNTS(scale(values)))])
    steps = np.unique(np.linspace(np.nanmin(values), np.nanmax(values), 5))
    steps[np.abs(steps) < 1e-15 * np.ptp(steps)] = 0  # or rounding would show as 5.55e-17
    legend = [(number(step, steps), to_hex(AMOUNTS(scale(step)))) for step in steps]
    if np.isnan(values).any():
        legend.append(("none", GREY))
    return Colouring(colours, legend)


def check_one_each(values: Any, noun: str, count: int) -> None:
    if values is not None and len(values) != count:
        raise ValueError(
            f"got {counted(len(values), noun)} for {counted(count, 'item')}: give one for each"
        )


def colouring(labels: Any, count: int) -> Colouring:
    if labels is None:
        return Colouring(np.full(count, BLUE), [])
    check_one_each(labels := np.asarray(labels), "label", count)
    are_amounts = labels.dtype.kind in "iuf" and (
        (labels % 1 > 0).any() or len(np.unique(labels)) > _MOST_NUMBERED_CLASSES
    )
    return by_amount(labels) if are_amounts else by_class(labels)


def first_channel(series: Array) -> Array:
    return np.reshape(series, (len(series), -1))[:, 0]


def evenly(count: int, most: int) -> Array:
    """At most so many positions, evenly spaced."""
    return np.arange(min(count, most)) * count // min(count, most)


def sample(count: int, most: int) -> Array:
    """At random, since a stride would miss classes that take turns in a file."""
    return np.sort(np.random.default_rng(0).permutation(count)[:most])
