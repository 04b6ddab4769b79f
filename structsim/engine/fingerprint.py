"""A digest of a run's data and parameters that is the same in every process."""

import dataclasses
import hashlib
import os
import pickle
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from structsim.compiled.hashing import combined
from structsim.data.collection import Collection, is_instance
from structsim.data.graph_sources import is_graph_object
from structsim.data.graphs import Graphs
from structsim.data.labels import Labels
from structsim.data.molecules import Molecules
from structsim.data.ragged import batches
from structsim.data.sets import Sets

_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")


def fingerprint(value: Any) -> bytes:
    digest = hashlib.blake2b(type(value).__name__.encode(), digest_size=32)
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        digest.update(f"{value.dtype}{value.shape}".encode())
        digest.update(np.ascontiguousarray(value).data)
    elif (parts := _parts(value)) is not None:
        for part in parts:
            digest.update(fingerprint(part))
    else:
        text = value if isinstance(value, str) else _ADDRESS.sub("", repr(value))
        digest.update(text.encode(errors="surrogatepass"))
    return digest.digest()


def _parts(value: Any) -> Any:
    if isinstance(value, list | tuple | np.ndarray):
        return value
    if isinstance(value, set | frozenset | Mapping):
        return sorted(map(fingerprint, value.items() if isinstance(value, Mapping) else value))
    if isinstance(value, Labels):
        return [value.hashes()]
    if is_instance(value, "rdkit.Chem", "Mol") or is_graph_object(value):
        return [Graphs.of([value])]
    if isinstance(value, Collection):
        return _content(value)
    if dataclasses.is_dataclass(value):
        return [getattr(value, field.name) for field in dataclasses.fields(value)]
    if hasattr(value, "__array__") and np.ndim(value):
        return [np.asarray(value)]
    if not callable(value) and not isinstance(value, str) and _ADDRESS.search(repr(value)):
        return [_state(value)]
    return None


def _state(value: Any) -> str:
    """Of an object whose repr says nothing. One that cannot be told apart never resumes."""
    import joblib

    try:
        return str(joblib.hash(value))
    except (pickle.PicklingError, TypeError, AttributeError):
        return os.urandom(16).hex()


def _content(items: Any) -> list[Any]:
    if isinstance(items, Molecules):
        return ["\n".join(items.smiles())]
    if isinstance(items, Graphs):
        return [items.arrays]
    if isinstance(items, Sets):
        return [_set_sums(items.part(batch)) for batch in batches(items.sizes, 2**22)]
    return [getattr(items, name, None) for name in ("values", "offsets", "alphabet", "skip_masked")]


def _set_sums(sets: Sets) -> Any:
    """A set's elements come in another order in each process, which a sum does not see."""
    mixed = combined(combined(sets.elements.hashes(), 1) ^ sets.counts.astype(float).view("u8"), 2)
    return np.diff(np.append(np.uint64(0), mixed.cumsum())[sets.offsets])
