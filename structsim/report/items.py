"""Pictures of one item, or of one pair."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.colors import CenteredNorm

from structsim.data.graphs import Graphs
from structsim.data.ragged import Array
from structsim.data.series import Series
from structsim.measures.explanation.results import Explanation, Ranking, extremes
from structsim.measures.series.dtw import DTW
from structsim.report import style
from structsim.report.style import axes, evenly, plain

_MOST_LETTERS = 120
_MOST_BARS = 1000
_MOST_LABELLED_NODES = 60
# Above this, laying a graph out by its distances takes too long.
_MOST_NODES_BY_DISTANCE = 300


def alignment(first: Any, second: Any, measure: DTW | None = None, ax: Axes | None = None) -> Axes:
    """Two series, one above the other, with lines between matched points. The first channel."""
    path, ax = (measure or DTW()).path(first, second), axes(ax)
    x, y = map(style.first_channel, Series([first, second]))
    # Slopes start at a series' second point.
    path = path[evenly(len(path), 80)] + (len(x) - 1 - path[-1, 0]) // 2
    x = x - x.min() + y.max() + 0.3 * (np.ptp(x) + np.ptp(y) or 1) / 2
    links = [[(i, x[i]), (j, y[j])] for i, j in path.tolist()]
    ax.add_collection(LineCollection(links, colors=style.GREY, linewidths=0.6))
    ax.plot(x, color=style.BLUE)
    ax.plot(y, color=style.RED)
    ax.spines["left"].set_visible(False)
    ax.set(xlabel="position", yticks=[])
    return ax


def feature_bars(ranking: Ranking, top: int = 10, ax: Axes | None = None) -> Axes:
    """The ``top`` highest and lowest features of ``feature_weights``, or of an explanation."""
    ax, kept = axes(ax), extremes(np.arange(len(ranking.names)), top)
    values = ranking.values[kept]
    ax.barh(range(len(kept)), values, color=np.where(values > 0, style.RED, style.BLUE).tolist())
    names = [plain(style.feature_name(ranking.names[place]), 60) for place in kept]
    ax.set_yticks(range(len(kept)), names, fontsize="small", family="monospace")
    ax.axvline(0, color="black", linewidth=0.6)
    ax.invert_yaxis()
    return ax


def contributions(item: Any, explanation: Explanation, ax: Axes | None = None) -> Axes:
    """A molecule's atoms, a graph's nodes or a sequence's positions, by what each contributes.

    Red adds to the value, and blue takes from it.
    """
    values, names = explanation.parts, explanation.part_names
    if explanation.noun == "molecules":
        from structsim.data.molecules import Molecules

        return _molecule(Molecules([item])[0], values, axes(ax, frame=False))
    if explanation.noun == "graphs":
        return _graph(item, values, names, axes(ax, frame=False))
    if explanation.noun == "sets":
        return feature_bars(explanation.features, 4, ax)
    return _positions(values, names, axes(ax))


def _scale(values: Array, ax: Axes) -> ScalarMappable:
    scale = ScalarMappable(CenteredNorm(halfrange=np.abs(values).max(initial=0) or 1), style.SIGNS)
    ax.figure.colorbar(scale, ax=ax, shrink=0.6, aspect=25)
    return scale


def _molecule(molecule: Any, values: Array, ax: Axes) -> Axes:
    from structsim.report.molecules import as_pixels

    colours = _scale(values, ax).to_rgba(values)
    ax.imshow(as_pixels(molecule, colours))
    return ax


def _graph(item: Any, values: Array, names: list[str], ax: Axes) -> Axes:
    import networkx as nx

    graph = nx.Graph(Graphs([item], None, None, None, None)[0])
    if 0 < len(graph) <= _MOST_NODES_BY_DISTANCE and nx.is_connected(graph):
        places = nx.kamada_kawai_layout(graph)
    else:
        places = nx.spring_layout(graph, seed=0, iterations=20)
    points = np.array([places[node] for node in graph]).reshape(-1, 2)
    edges = points[np.array(graph.edges, int).reshape(-1, 2)]
    ax.add_collection(LineCollection(list(edges), colors=style.GREY, linewidths=1, zorder=1))
    colours, area = _scale(values, ax).to_rgba(values), np.clip(6000 / max(len(graph), 1), 4, 260)
    ax.scatter(
        points[:, 0], points[:, 1], area, colours, edgecolors="#555555", linewidths=0.4, zorder=2
    )
    if len(graph) <= _MOST_LABELLED_NODES:
        for (x, y), name in zip(points, names, strict=True):
            ax.text(x, y, plain(name, 3), ha="center", va="center", fontsize=7)
    ax.set_aspect("equal", "datalim")
    return ax


def _positions(values: Array, names: list[str], ax: Axes) -> Axes:
    """A long sequence is summed in runs of positions."""
    starts = evenly(len(values), _MOST_BARS) if len(values) else np.zeros(0, int)
    sums, edges = np.add.reduceat(values, starts), np.append(starts, len(values)) + 0.5
    ax.stairs(sums.clip(0), edges, fill=True, color=style.RED)
    ax.stairs(sums.clip(max=0), edges, fill=True, color=style.BLUE)
    ax.set(xlabel="position", ylabel="contribution", xlim=(0.5, max(len(values), 1) + 0.5))
    if len(values) <= _MOST_LETTERS:
        are_letters = all(len(name) == 1 for name in names)
        where: Any = {"transform": ax.get_xaxis_transform(), "rotation": 0 if are_letters else 90}
        for place, name in enumerate(names, 1):
            ax.text(place, 1.01, plain(name, 10), ha="center", va="bottom", fontsize=7, **where)
    return ax
