"""``save`` and ``load``."""

import os
from typing import Any

from structsim.engine.database import Database
from structsim.io import databases, models
from structsim.io.archives import read_archive, write_archive


def save(saved: Any, path: str | os.PathLike[str]) -> None:
    """Write a ``Database``, or a fitted estimator of ``structsim.learn``, to one file.

    A model holds the items that predicting needs, and so shows them to whoever has the file.
    """
    kind = databases if isinstance(saved, Database) else models
    write_archive(path, kind.FORMAT, *kind.encoded(saved))


def load(path: str | os.PathLike[str]) -> Any:
    """What ``save`` wrote. Loading runs no code from the file."""
    return read_archive(path, models.FORMAT, databases.FORMAT)
