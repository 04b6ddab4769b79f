"""What several pages show: a figure, an item, and a map of all the items."""

import base64
import io
import warnings
from collections.abc import Callable
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from structsim.data.collection import Collection
from structsim.measures.base import Measure
from structsim.report import groups, style
from structsim.report.page import MAP_SIZE, Card, Section

_MOST_DOTS = 20_000


def _address(svg: bytes) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"


def picture(draw: Callable[..., Any], size: tuple[float, float] = (4.2, 3.6)) -> str:
    """The browser sets the text, so it may be in any script."""
    options: Any = {"svg.fonttype": "none", "svg.hashsalt": "structsim", "font.size": 10}
    with matplotlib.rc_context(options), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|constrained_layout not applied")
        figure = Figure(size, layout="constrained")
        draw(ax=figure.subplots())
        figure.savefig(svg := io.BytesIO(), format="svg", dpi=150, metadata={"Date": None})
    return _address(svg.getvalue())


def title_of(items: Collection, position: int) -> str:
    """The id; with the item's number, if the first ids mostly repeat."""
    first = items.ids[:20]
    id, repeat = str(items.ids[position]), 2 * len(set(first)) <= len(first)
    return f"{id}, item {position + 1:,}" if repeat else id


def item_card(items: Collection, position: int, caption: str) -> Card:
    id, item = title_of(items, position), items[int(position)]
    if items.noun == "molecules":
        from structsim.report.molecules import as_svg

        return Card(id, caption, _address(as_svg(item)))
    if items.noun == "series":
        if np.size(item) > len(item):
            caption += "; the first channel"
        return Card(id, caption, _address(_line(style.first_channel(item))))
    if items.noun == "graphs":
        return Card(id, caption, text=f"{len(item):,} nodes, {item.number_of_edges():,} edges")
    return Card(id, caption, text="" if hasattr(items, "matrix") else style.short(item, 120))


def _line(values: Any) -> bytes:
    """A figure for each of hundreds of small series would take too long."""
    places = style.evenly(len(values), 300)
    heights = 85 - 80 * (values[places] - values.min()) / (np.ptp(values) or 1)
    points = " ".join(
        f"{220 * x / len(values):.1f},{y:.1f}" for x, y in zip(places, heights, strict=True)
    )
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" width="220" height="90" viewBox="0 0 220 90">'
        f'<polyline points="{points}" fill="none" stroke="{style.BLUE}" stroke-width="1.5"/></svg>'
    ).encode()


def map_section(
    measure: Measure,
    items: Collection,
    labels: Any,
    colouring: style.Colouring,
    what: str,
    threads: int | None,
) -> Section:
    shown = style.sample(len(items), _MOST_DOTS)
    points, colours = groups.coordinates(measure, items[shown], threads), colouring.colours[shown]
    spread = np.ptp(points, axis=0)
    points = np.where(spread > 0, (points - points.min(axis=0)) / np.where(spread, spread, 1), 0.5)
    points = 12 + points * (np.array(MAP_SIZE) - 24)
    dots = []
    for n in groups.drawing_order(colours):
        (x, y), position = points[n], shown[n]
        name = f"{title_of(items, position)} ({what} {labels[position]})"
        dots.append((f"{x:.1f}", f"{y:.1f}", colours[n], name))
    text = (
        f"Similar {items.noun} lie close together, as far as two dimensions allow (kernel PCA). "
        f"The colour is the {what}. Rest the pointer on a dot to see its id."
    )
    if len(shown) < len(items):
        text += f" These are {len(shown):,} of them."
    return Section("Map", text, dots=dots, legend=colouring.legend)
