"""What a database file holds: the measure, the items, and a feature measure's counts."""

import zipfile
from collections.abc import Mapping
from typing import Any

import numpy as np

from structsim.data.collection import first_unusable
from structsim.data.ragged import Array, check_offsets
from structsim.data.sets import Sets
from structsim.engine.database import Database
from structsim.engine.verbs import check_measure
from structsim.engine.workers import Workers
from structsim.io import stored_items
from structsim.io.archives import Format
from structsim.io.codec import decode_fields, encode_fields
from structsim.io.stored_arrays import check_no_repeats, integers, shaped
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
    check_measure(fields["asked"])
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
    columns, values, ids = counts.columns, counts.values, shaped("ids", counts.ids, (None,))
    check_offsets(shaped("offsets", counts.offsets, (items + 1,)), len(columns))
    integers("columns", columns, (None,), len(ids))
    shaped("values", values, columns.shape)
    types = [array.dtype.name for array in (counts.offsets, columns, ids)]
    if (
        types != ["int64", "uint32", "uint64"]
        or values.dtype not in (np.uint8, np.float32, np.float64)
        or not (values == 1 if counts.is_binary else values > 0).all()
        or first_unusable(values) is not None
        or not np.diff(np.sort(ids)).all()
    ):
        raise ValueError("its features do not fit its items")
    check_no_repeats("features", counts.offsets, columns, len(ids))
    return counts


def _still_hold(counts: Counts, index: FeatureIndex) -> bool:
    """Another release, of structsim or of RDKit, may give features other ids."""
    sample = np.unique(np.linspace(0, len(counts) - 1, _CHECKED_ITEMS, dtype=int))
    with silenced():
        fresh = index.measure.count_all(index.items.part(sample), Workers(1))
    first, second = (np.sort(own.ids[own.columns]) for own in (fresh, counts.rows(sample)))
    return np.array_equal(first, second)


FORMAT = Format("database", 1, zipfile.ZIP_STORED, _database)
