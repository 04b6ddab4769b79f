"""Values as JSON and arrays. Only the types named here can be written, or come into being again.

Anything but a number, text or list is an object whose one key says what it is.
"""

import dataclasses
import numbers
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from structsim.data.collection import Collection, is_instance
from structsim.data.graph_sources import is_graph_object
from structsim.data.graphs import Graphs
from structsim.data.ragged import Array
from structsim.data.strings import Sequence, Strings
from structsim.io import stored_items
from structsim.io.measure_text import measure_classes
from structsim.measures.base import Measure
from structsim.measures.derived import Complement, KernelDistance
from structsim.messages import quoted

_CONTAINERS = {"tuple": tuple, "set": set, "frozenset": frozenset}


def _measures() -> dict[str, type[Measure]]:
    return measure_classes() | {"complement": Complement, "kerneldistance": KernelDistance}


def encode(value: Any, arrays: dict[str, Array]) -> Any:
    """Arrays go into ``arrays``, and are named in their place."""

    def each(values: Any) -> list[Any]:
        return [part if type(part) is str else encode(part, arrays) for part in values]

    if isinstance(value, Sequence):
        return {"item": encode(Strings([value]), arrays)}
    if value is None or isinstance(value, str | bool | np.bool_):
        return value.item() if isinstance(value, np.generic) else value
    if isinstance(value, numbers.Real):
        return int(value) if isinstance(value, numbers.Integral) else float(value)
    if isinstance(value, list):
        return each(value)
    if isinstance(value, bytes):
        return {"bytes": value.hex()}
    if isinstance(value, np.ndarray):
        if value.dtype.hasobject:
            return {"objects": each(value)}
        arrays[name := f"array{len(arrays)}"] = value
        return {"array": name}
    if isinstance(value, Mapping):
        return {"counter" if isinstance(value, Counter) else "dict": [*map(each, value.items())]}
    for name, kind in _CONTAINERS.items():
        if isinstance(value, kind):
            return {name: each(value)}
    if isinstance(value, Collection):
        return {"items": encode_fields(stored_items.describe(value), arrays)}
    if is_graph_object(value) or is_instance(value, "rdkit.Chem", "Mol"):
        return {"item": encode(Graphs.of([value]), arrays)}
    if isinstance(value, Measure) and type(value) in _measures().values():
        params = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        return {"measure": [type(value).__name__.lower(), encode_fields(params, arrays)]}
    raise TypeError(
        f"cannot save {quoted(value)}: a saved file holds no code, only plain values and "
        "structsim's own measures. Keep this with joblib instead"
    )


def encode_fields(fields: Mapping[str, Any], arrays: dict[str, Array]) -> dict[str, Any]:
    return {name: encode(value, arrays) for name, value in fields.items()}


def decode(value: Any, arrays: Mapping[str, Array]) -> Any:
    if isinstance(value, list):
        return [part if type(part) is str else decode(part, arrays) for part in value]
    if not isinstance(value, dict):
        return value
    [(tag, content)] = value.items()
    if tag == "items":
        return stored_items.rebuild(decode_fields(content, arrays))
    if tag == "measure":
        return _measures()[content[0]](**decode_fields(content[1], arrays))
    content = decode(content, arrays)
    makers: dict[str, Any] = {
        **_CONTAINERS,
        "array": arrays.__getitem__,
        "bytes": bytes.fromhex,
        "objects": lambda values: np.fromiter(values, object, len(values)),
        "dict": dict,
        "counter": lambda pairs: Counter(dict(pairs)),
        "item": lambda items: items[0],
    }
    return makers[tag](content)


def decode_fields(fields: Mapping[str, Any], arrays: Mapping[str, Array]) -> dict[str, Any]:
    return {name: decode(value, arrays) for name, value in fields.items()}
