"""Pictures of many items at once."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from scipy.cluster import hierarchy

from structsim.data.ragged import Array
from structsim.learn.embedding import KernelPCA
from structsim.measures.base import Measure
from structsim.measures.defaults import as_kernel
from structsim.messages import silenced
from structsim.report import style
from structsim.report.style import MOST_NAMED, axes, evenly, plain

MOST_ROWS = 500
_MOST_LANDMARKS = 800


def heat_map(matrix: Any, labels: Any = None, ids: Any = None, ax: Axes | None = None) -> Axes:
    """A square matrix, in the order of the items' clusters. Of over 500 items, an even sample."""
    if np.ndim(matrix) != 2 or len(matrix) != np.shape(matrix)[1] or not len(matrix):
        raise ValueError("a heat map needs a square matrix, such as gram(measure, items)")
    style.check_one_each(labels, "label", len(matrix))
    style.check_one_each(ids, "id", len(matrix))
    labels = np.zeros(len(matrix)) if labels is None else np.asarray(labels)
    order = np.argsort(labels, kind="stable")[evenly(len(matrix), MOST_ROWS)]
    ax, shown = axes(ax), np.asarray(matrix)[np.ix_(order, order)]
    # The diagonal would take up most of the scale.
    rest = shown[~np.eye(len(order), dtype=bool)] if len(order) > 1 else shown
    low, high = np.quantile(rest, (0.005, 0.995))
    low, high = (low, high) if low < high else (shown.min(), shown.max())
    image = ax.imshow(shown, cmap=style.AMOUNTS, vmin=low, vmax=high, interpolation="nearest")
    ax.figure.colorbar(image, ax=ax, shrink=0.8, extend="both")
    names, starts, sizes = np.unique(labels[order], return_index=True, return_counts=True)
    large = (sizes >= len(order) / 30) & (len(names) > 1)
    for edge in np.setdiff1d([starts[large], (starts + sizes)[large]], [0, len(order)]) - 0.5:
        ax.axhline(edge, color="white", linewidth=0.6)
        ax.axvline(edge, color="white", linewidth=0.6)
    if ids is not None and len(matrix) <= MOST_NAMED:
        ticks, names = np.arange(len(order), dtype=float), np.asarray(ids)[order]
    else:
        ticks, names = (starts + (sizes - 1) / 2)[large], names[large]
    ax.set_xticks(ticks, [plain(name, 14) for name in names], fontsize="small", rotation=90)
    ax.set_yticks(ticks, [plain(name, 14) for name in names], fontsize="small")
    return ax


def coordinates(measure: Measure, X: Any, threads: int | None = None) -> Array:
    """The first two components of kernel PCA, as a sample of 800 items give them."""
    items = measure.collect(X)
    with silenced():
        pca = KernelPCA(as_kernel(measure), 2, threads=threads)
        pca.fit(items[style.sample(len(items), _MOST_LANDMARKS)])
        runs = range(0, len(items), 2**14)
        points = np.vstack([pca.transform(items[start : start + 2**14]) for start in runs])
    return np.pad(points, [(0, 0), (0, 2 - points.shape[1])])


def item_map(measure: Measure, X: Any, labels: Any = None, ax: Axes | None = None) -> Axes:
    """The items in two dimensions, by kernel PCA, coloured by ``labels`` or else their target."""
    items, ax = measure.collect(X), axes(ax)
    points = coordinates(measure, items)
    colours, legend = style.colouring(items.target if labels is None else labels, len(items))
    order = drawing_order(colours)
    area = style.dot_area(len(items))
    ax.scatter(
        points[order, 0],
        points[order, 1],
        area,
        colours[order].tolist(),
        linewidths=0,
        rasterized=area < 10,
    )
    if len(items) <= MOST_NAMED:
        for id, point in zip(items.ids, points, strict=True):
            ax.annotate(
                plain(id, 12), point, (4, 3), textcoords="offset points", fontsize="x-small"
            )
    if legend:
        dots = [Line2D([], [], marker="o", linestyle="", color=colour) for _, colour in legend]
        names = [f" {plain(name)}" for name, _ in legend]  # one that starts with _ would be hidden
        ax.legend(dots, names, frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    ax.set(xlabel="first component", ylabel="second component", xticks=[], yticks=[])
    return ax


def drawing_order(colours: Array) -> Array:
    """Shuffled, so that no class hides another; but grey goes below, and rare colours on top."""
    _, numbers, sizes = np.unique(colours, return_inverse=True, return_counts=True)
    layers = (colours != style.GREY) * (1 + (sizes[numbers] < len(colours) / 10))
    return np.lexsort((np.random.default_rng(0).random(len(colours)), layers))


def dendrogram(model: Any, ids: Any = None, ax: Axes | None = None) -> Axes:
    """A fitted hierarchical clusterer's tree. Of over 40 items, the last 40 branches."""
    if not len(getattr(model, "linkage_", ())):
        raise ValueError("a dendrogram needs a fitted hierarchical clusterer, of two items or more")
    style.check_one_each(ids, "id", len(model.labels_))
    ax, links, count = axes(ax), model.linkage_, len(model.labels_)
    if ids is None:
        ids = range(count) if model.items_ is None else model.items_.ids
    names, colours = list(ids), style.by_class(model.labels_).colours.tolist()
    for first, second in links[:, :2].astype(int).tolist():
        colours.append(colours[first] if colours[first] == colours[second] else style.GREY)
    hierarchy.dendrogram(
        links,
        MOST_NAMED,
        "lastp",
        orientation="right",
        leaf_font_size=8,
        link_color_func=colours.__getitem__,
        leaf_label_func=lambda n: (
            plain(names[n]) if n < count else f"{links[n - count, 3]:,.0f} items"
        ),
        ax=ax,
    )
    ax.set_xlabel("distance")
    return ax


def silhouettes(widths: Any, labels: Any, ax: Axes | None = None) -> Axes:
    """Each cluster's silhouettes, sorted. Clusters beyond the eight largest are drawn as one."""
    style.check_one_each(labels, "label", len(widths))
    ax, widths, top, ticks = axes(ax), np.asarray(widths), 0.0, {}
    colours, legend = style.by_class(labels, noise=-1)
    for name, colour in legend:
        if len(own := np.sort(widths[(colours == colour) & ~np.isnan(widths)])[::-1]):
            rows = evenly(len(own), 200)
            edges = top + np.append(rows, len(own))
            ax.stairs(own[rows], edges, orientation="horizontal", fill=True, color=colour)
            ticks[top + len(own) / 2] = plain(name)
            top += len(own) + len(widths) / 30
    if ticks:
        ax.axvline(np.nanmean(widths), color="black", linestyle="--", linewidth=0.8)
    ax.set_yticks(list(ticks), list(ticks.values()))
    ax.set(xlabel="silhouette (dashed: the mean)", ylabel="cluster", ylim=(top or 1, -top / 30))
    return ax
