"""One HTML page that needs no network and runs no script. Jinja escapes all that goes into it."""

import platform
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib import metadata
from typing import Any, NamedTuple

import jinja2

from structsim.data.collection import Collection

_MOST_SKIPPED = 200
MAP_SIZE = (860, 440)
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
        return template.render(
            page=self,
            command=command,
            notes=notes,
            skipped=skipped[:_MOST_SKIPPED],
            skipped_count=len(skipped),
            versions=_versions(),
            map_size=MAP_SIZE,
        ).encode(errors="replace")


def _versions() -> str:
    used = [name for module, name in _LIBRARIES.items() if module in sys.modules]
    versions = [f"{name} {metadata.version(name)}" for name in ("structsim", *used)]
    if "rdkit" in sys.modules:
        versions.append(f"rdkit {sys.modules['rdkit'].__version__}")
    return ", ".join([*versions, f"Python {platform.python_version()}"])
