"""Measures written as ``NAME[:key=value,...]``."""

import contextlib
import dataclasses
from typing import Any

import structsim
from structsim.measures.base import Measure
from structsim.measures.derived import Normalized
from structsim.messages import quoted, suggestion

_WORDS = {"true": True, "false": False, "none": None}


def measure_classes() -> dict[str, type[Measure]]:
    """Every measure that the package exports, by its name in lower case and by its short name."""
    classes = {}
    for name in dir(structsim):
        value = getattr(structsim, name) if name[0].isupper() else None
        if isinstance(value, type) and issubclass(value, Measure) and not value.__abstractmethods__:
            classes[name.lower()] = value
            if value.short_name:
                classes[value.short_name] = value
    return classes


def parse_measure(text: str) -> Measure:
    """A parameter that is itself a measure is given by name, with its own parameters alongside.

    >>> parse_measure("rbf:distance=dtw,radius=5")
    RBF(distance=DTW(radius=5, window=None, cost='squared'), gamma='auto', power=2)
    """
    name, _, settings = text.partition(":")
    classes = measure_classes()
    key = name.strip().lower().replace("-", "").replace("_", "")
    if key not in classes:
        raise ValueError(f"unknown measure {quoted(name)}: {suggestion(name, sorted(classes))}")
    params = {}
    for setting in filter(str.strip, settings.split(",")):
        param, equals, value = map(str.strip, setting.partition("="))
        if not equals:
            raise ValueError(f"{quoted(setting)} has no value: write a measure as NAME:key=value")
        params[param] = value
    inner = {}
    for field in dataclasses.fields(classes[key]):
        if field.type is Measure:
            if field.name not in params:
                raise ValueError(f"{name} needs another measure: write {name}:{field.name}=NAME")
            inner[field.name] = parse_measure(params.pop(field.name))
    return classes[key](**inner).set_params(**{k: _value(value) for k, value in params.items()})


def _value(text: str) -> Any:
    for number in (int, float):
        with contextlib.suppress(ValueError):
            return number(text)
    return _WORDS.get(text.lower(), text)


def format_measure(measure: Measure) -> str:
    """The text that ``parse_measure`` reads, with a remark if the measure is normalised.

    >>> format_measure(structsim.WeisfeilerLehman(match="min").normalized())
    'wl:iterations=5,edge_labels=true,match=min (normalised)'
    """
    if isinstance(measure, Normalized):
        return format_measure(measure.measure) + " (normalised)" * (
            not measure.measure.is_normalized
        )
    settings: dict[str, Any] = {}
    unusual = set()
    waiting = [("", measure)]
    for prefix, owner in waiting:
        for key, value in owner.get_params(deep=False).items():
            # A wrapped measure's parameter goes by its bare name, unless that is taken.
            name = prefix + key if key in settings else key
            settings[name] = value
            if getattr(type(owner), key, None) is not None:
                unusual.add(name)  # None must be written, where it is not the default
            if isinstance(value, Measure):
                waiting.append((f"{prefix}{key}__", value))
    written = [
        f"{key}={_name(value) if isinstance(value, Measure) else str(value).lower()}"
        for key, value in settings.items()
        if value is not None or key in unusual
    ]
    return f"{_name(measure)}:{','.join(written)}".rstrip(":")


def _name(measure: Measure) -> str:
    return measure.short_name or type(measure).__name__.lower()
