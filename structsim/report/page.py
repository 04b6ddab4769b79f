"""One HTML page that needs no network and runs no script. Jinja escapes all that goes into it."""

import base64
import io
import platform
import sys
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from importlib import metadata
from typing import Any, NamedTuple

import jinja2
import matplotlib
import numpy as np
from matplotlib.figure import Figure

from structsim.data.collection import Collection
from structsim.measures.base import Measure
from structsim.report import groups, style

_MOST_DOTS = 20_000
_MOST_SKIPPED = 200
_MAP_SIZE = np.array([860, 440])
_LIBRARIES = {"numpy": "numpy", "scipy": "scipy", "numba": "numba", "sklearn": "scikit-learn"}


class Card(NamedTuple):
    title: str
    caption: str = ""
    image: str = ""
    text: str = ""
    size: str = "small"


@dataclass
class Section:
    title: str
    text: str = ""
    cards: Sequence[Card] = ()
    table: Sequence[Sequence[Any]] = ()
    dots: Sequence[tuple[str, str, str, str]] = ()
    legend: Sequence[tuple[str, str]] = ()


@dataclass
class Page:
    """``result`` says in plain words what was found, and its first sentence stands out."""

    title: str
    result: list[str]
    sections: list[Section] = field(default_factory=list)

    def html(self, command: str, notes: Sequence[str], *read: Collection | None) -> bytes:
        loader = jinja2.PackageLoader("structsim.report", "")
        options: dict[str, Any] = {"autoescape": True, "trim_blocks": True, "lstrip_blocks": True}
        template = jinja2.Environment(loader=loader, **options).get_template("page.html")
        skipped = [record for items in read if items is not None for record in items.skipped]
        used = [
            name
            for module, name in (_LIBRARIES | {"rdkit": "rdkit"}).items()
            if module in sys.modules
        ]
        versions = [f"{name} {_version(name)}" for name in ("structsim", *used)]
        return template.render(
            page=self,
            command=command,
            notes=notes,
            skipped=skipped[:_MOST_SKIPPED],
            skipped_count=len(skipped),
            versions=", ".join([*versions, f"Python {platform.python_version()}"]),
            map_size=_MAP_SIZE,
        ).encode(errors="replace")


def _version(name: str) -> str:
    return str(sys.modules[name].__version__) if name == "rdkit" else metadata.version(name)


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
    return str(items.ids[position]) + f", item {position + 1:,}" * (
        2 * len(set(first)) <= len(first)
    )


def item_card(items: Collection, position: int, caption: str) -> Card:
    id, item = title_of(items, position), items[int(position)]
    if items.noun == "molecules":
        from structsim.report.molecules import as_svg

        return Card(id, caption, _address(as_svg(item)))
    if items.noun == "series":
        caption += "; the first channel" * (np.size(item) > len(item))
        return Card(id, caption, _address(_line(np.reshape(item, (len(item), -1))[:, 0])))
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
    points = 12 + points * (_MAP_SIZE - 24)
    dots = [
        (
            f"{points[n, 0]:.1f}",
            f"{points[n, 1]:.1f}",
            colours[n],
            f"{title_of(items, shown[n])} ({what} {labels[shown[n]]})",
        )
        for n in groups.drawing_order(colours)
    ]
    sample = f" These are {len(shown):,} of them." * (len(shown) < len(items))
    text = (
        f"Similar {items.noun} lie close together, as far as two dimensions allow (kernel PCA). "
        f"The colour is the {what}. Rest the pointer on a dot to see its id.{sample}"
    )
    return Section("Map", text, dots=dots, legend=colouring.legend)
