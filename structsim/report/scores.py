"""Pictures of an ``Evaluation``."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from structsim.learn.results import Evaluation
from structsim.report import style
from structsim.report.style import axes, plain

_SQUARE = {"xlim": (-0.01, 1.01), "ylim": (-0.01, 1.01), "aspect": "equal"}
_MOST_NUMBERED = 12


def _classes(result: Evaluation, positive: Any) -> list[Any]:
    """The one that is asked for, or the positive one, or else the largest."""
    if result.classes is None or result.contingency is None:
        raise ValueError("this picture is of classes: use predicted_against_measured")
    if (one := result.positive if positive is None else positive) is not None:
        return [one]
    sizes = result.contingency.sum(axis=1)
    return [result.classes[number] for number in style.largest_classes(sizes) if sizes[number]]


def _curves(ax: Axes, classes: list[Any], curve: Any, **options: Any) -> None:
    colours = zip(classes, style.PALETTE, strict=False)
    lines = [ax.plot(*curve(own), color=colour, **options)[0] for own, colour in colours]
    where: Any = {"loc": "upper left", "bbox_to_anchor": (1, 1)} if len(classes) > 3 else {}
    names = [f"class {plain(own)}" for own in classes]
    ax.legend(lines, names, frameon=False, fontsize="small", **where)


def roc_curve(result: Evaluation, positive: Any = None, ax: Axes | None = None) -> Axes:
    """Of the ``positive`` class against the rest; with more than two classes, of each."""
    classes, ax = _classes(result, positive), axes(ax)
    ax.plot([0, 1], [0, 1], color=style.GREY, linestyle="--")
    _curves(ax, classes, result.roc_curve)
    ax.set(xlabel="false positive rate", ylabel="true positive rate", **_SQUARE)
    return ax


def pr_curve(result: Evaluation, positive: Any = None, ax: Axes | None = None) -> Axes:
    """Precision against recall, for the classes of ``roc_curve``."""
    classes, ax = _classes(result, positive), axes(ax)
    if len(classes) == 1:
        ax.axhline(np.mean(result.truth == classes[0]), color=style.GREY, linestyle="--")
    _curves(ax, classes, result.pr_curve, drawstyle="steps-pre")
    ax.set(xlabel="recall", ylabel="precision", **_SQUARE)
    return ax


def confusion_matrix(result: Evaluation, ax: Axes | None = None) -> Axes:
    """Each true class's predictions, shaded by their share of its row."""
    _classes(result, None)
    counts, classes, ax = np.asarray(result.contingency), result.classes or [], axes(ax)
    shares = counts / counts.sum(axis=1, keepdims=True).clip(1)
    image = ax.imshow(shares, cmap="Blues", vmin=0, vmax=1, interpolation="nearest")
    if len(classes) > _MOST_NUMBERED:
        ax.figure.colorbar(image, ax=ax, shrink=0.8, label="share of the true class")
    else:
        for (row, column), count in np.ndenumerate(counts):
            colour = "white" if shares[row, column] > 0.55 else "black"
            ax.text(column, row, f"{count:,}", ha="center", va="center", color=colour)
    ticks = style.evenly(len(classes), 25)
    names = [plain(classes[tick], 14) for tick in ticks]
    is_crowded = len(" ".join(names)) >= 20
    ax.set_xticks(ticks, names, rotation=90 if is_crowded else 0)
    ax.set_yticks(ticks, names)
    ax.set(xlabel="predicted", ylabel="true")
    return ax


def predicted_against_measured(result: Evaluation, ax: Axes | None = None) -> Axes:
    """Each scored item of a regression, and the line of perfect predictions."""
    if result.classes is not None:
        raise ValueError("this picture is of numbers: use confusion_matrix")
    ax, area = axes(ax), style.dot_area(len(result.truth))
    options: dict[str, Any] = {"alpha": 0.6, "linewidths": 0, "rasterized": area < 10}
    ax.scatter(result.truth, result.predictions, area, style.BLUE, **options)
    ends = np.quantile([result.truth, result.predictions], (0, 1))
    ax.plot(ends, ends, color=style.GREY, linestyle="--")
    ax.set(xlabel="measured", ylabel="predicted", aspect="equal")
    return ax
