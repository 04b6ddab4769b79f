"""What a database file holds: the measure, the items, and a feature measure's counts."""

import zipfile
from collections.abc import Mapping
from typing import Any

import numpy as np

from structsim.data.ragged import Array, check_offsets
from structsim.data.sets import Sets
from structsim.engine.database import Database
from structsim.engine.workers import Workers
from structsim.io import stored_items
from structsim.io.archives import Format
from structsim.io.codec import decode_fields, encode_fields
from structsim.measures.derived import DerivedIndex
from structsim.measures.feature.counts import Counts
from structsim.measures.feature.index import FeatureIndex
from structsim.messages import notify, silenced

_CHECKED_ITEMS = 32


def encoded(database: Database) -> tuple[dict[str, Any], dict[str, Array]]:
    arrays: dict[str, Array] = {}
    fields = {"measure": database.measure, "asked": database.asked, "target": database.items.target}
    content = {
        "fields": encode_fields(fields, arrays),
        "items": encode_fields(stored_items.describe(database.items), arrays),
    }
    if (index := _counted(database)) is not None:
        content["counts"] = encode_fields(vars(index.counts), arrays)
    return content, arrays


def _counted(database: Database) -> FeatureIndex | None:
    """Sets are their own counts."""
    index = database.index
    while isinstance(index, DerivedIndex):
        index = index.inner
    return index if isinstance(index, FeatureIndex) and not isinstance(index.items, Sets) else None


def _database(content: dict[str, Any], arrays: Mapping[str, Array]) -> Database:
    fields = decode_fields(content["fields"], arrays)
    items = stored_items.rebuild(decode_fields(content["items"], arrays), parse=False)
    database = Database(fields["measure"], items.annotate(target=fields["target"]))
    database.asked = fields["asked"]
    if "counts" in content and (index := _counted(database)) is not None:
        counts = _checked(Counts(**decode_fields(content["counts"], arrays)), len(items))
        if _still_hold(counts, index):
            index.counts = counts
        else:
            notify(
                "the database's features are not those that this installation finds, so they are "
                "counted again: prepare it anew to save that time"
            )
    return database


def _checked(counts: Counts, items: int) -> Counts:
    """Compiled code trusts these arrays."""
    check_offsets(counts.offsets, len(counts.columns))
    types = [array.dtype.name for array in (counts.offsets, counts.columns, counts.ids)]
    if (
        types != ["int64", "uint32", "uint64"]
        or counts.values.dtype not in (np.uint8, np.float32, np.float64)
        or (len(counts), *counts.values.shape) != (items, *counts.columns.shape)
        or counts.columns.max(initial=0) >= max(len(counts.ids), not len(counts.columns))
        or not (counts.values == 1 if counts.is_binary else counts.values > 0).all()
    ):
        raise ValueError("its features do not fit its items")
    return counts


def _still_hold(counts: Counts, index: FeatureIndex) -> bool:
    """Another release, of structsim or of RDKit, may give features other ids."""
    sample = np.unique(np.linspace(0, len(counts) - 1, _CHECKED_ITEMS, dtype=int))
    with silenced():
        fresh = index.measure.count_all(index.items.part(sample), Workers(1))
    first, second = (np.sort(own.ids[own.columns]) for own in (fresh, counts.rows(sample)))
    return np.array_equal(first, second)


FORMAT = Format("database", 1, zipfile.ZIP_STORED, _database)
