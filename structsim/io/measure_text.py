"""Measures written as text: ``NAME[:key=value,...]``, joined by ``+``, ``*`` and ``**``."""

import contextlib
import dataclasses
import functools
import operator
import pkgutil
import re
from typing import Any

import structsim
from structsim.measures.algebra import Product, Scaled, Sum
from structsim.measures.base import Measure
from structsim.measures.derived import Normalized
from structsim.measures.lookup import Lookup
from structsim.messages import quoted, suggestion

_WORDS = {"true": True, "false": False, "none": None}
_PLUS = r"(?<![0-9.][eE])\+"
_TIMES = r"(?<!\*)\*(?!\*)"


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
    """A parameter that is itself a measure has its own in brackets, or else alongside.

    >>> parse_measure("rbf:distance=(minkowski:p=3),gamma=2")
    RBF(distance=Minkowski(p=3), gamma=2, power=2)
    >>> parse_measure("linear + 2 * gaussian")
    (Linear() + (2 * Gaussian(gamma='auto')))
    """
    try:
        measure = _expression(text)
    except (RecursionError, ArithmeticError) as error:
        raise ValueError(f"cannot work out {quoted(text)} ({error}): simplify it") from None
    if not isinstance(measure, Measure):
        raise ValueError(f"{quoted(text)} names no measure: write one as NAME:key=value")
    return measure


def _expression(text: str) -> Any:
    for sign, join in ((_PLUS, operator.add), (_TIMES, operator.mul), (r"\*\*", _power)):
        if len(terms := _split(text, sign)) > 1:
            return functools.reduce(join, map(_expression, terms))
    text = text.strip()
    if text.startswith("(") and text.endswith(")"):
        return _expression(text[1:-1])
    with contextlib.suppress(ValueError):
        float(text)
        return parse_value(text)
    return _named(text)


def _power(base: Any, exponent: Any) -> Any:
    """Python would work out 9**9999999999 to its last digit."""
    if isinstance(base, int) and isinstance(exponent, int):
        power = float(base) ** exponent
        return base**exponent if abs(power) < 2**63 else power
    return base**exponent


def _split(text: str, sign: str) -> list[str]:
    """At a sign, except inside brackets."""
    parts, depth, start = [], 0, 0
    for mark in re.finditer(rf"[()]|{sign}", text):
        depth += {"(": 1, ")": -1}.get(mark[0], 0)
        if depth < 0:
            break
        if not depth and mark[0] != ")":
            parts.append(text[start : mark.start()])
            start = mark.end()
    if depth:
        raise ValueError(f"the brackets in {quoted(text)} do not match")
    return [*parts, text[start:]]


def _named(text: str) -> Measure:
    name, _, settings = text.partition(":")
    classes = measure_classes()
    key = name.strip().lower().replace("-", "").replace("_", "")
    if key not in classes:
        raise ValueError(f"unknown measure {quoted(name)}: {suggestion(name, sorted(classes))}")
    params = {}
    for setting in filter(str.strip, _split(settings, ",")):
        param, equals, value = map(str.strip, setting.partition("="))
        if not equals:
            raise ValueError(f"{quoted(setting)} has no value: write a measure as NAME:key=value")
        params[param] = value
    own: dict[str, Any] = {}
    for field in dataclasses.fields(classes[key]):
        is_required = field.default is field.default_factory is dataclasses.MISSING
        if field.name not in params:
            if is_required:
                needed = "another measure" if field.type is Measure else f"a {field.name}"
                raise ValueError(f"{name} needs {needed}: write {name}:{field.name}=NAME")
        elif field.type is Measure:
            own[field.name] = parse_measure(params.pop(field.name))
        elif "Callable" in str(field.type):
            own[field.name] = _function(params.pop(field.name))
        elif is_required:
            own[field.name] = parse_value(params.pop(field.name))
    return classes[key](**own).set_params(**{k: parse_value(value) for k, value in params.items()})


def _function(name: str) -> Any:
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise ValueError(
            f"cannot find the function {quoted(name)} ({error}): write it as module.function, "
            "and put the module's folder on PYTHONPATH"
        ) from None


def parse_value(text: str) -> Any:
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
        remark = " (normalised)" * (not measure.measure.is_normalized)
        return _written(measure.measure) + remark
    return _written(measure)


def _written(measure: Measure) -> str:
    if isinstance(measure, Sum | Product):
        sign = "+" if isinstance(measure, Sum) else "*"
        return f"{_spelt(measure.first)}{sign}{_spelt(measure.second)}"
    if isinstance(measure, Lookup):
        return "precomputed"
    if isinstance(measure, Scaled):
        return f"{measure.factor}*{_spelt(measure.measure)}"
    settings = [
        f"{field.name}={_spelt(value)}"
        for field in dataclasses.fields(measure)
        if (value := getattr(measure, field.name)) is not None or field.default is not None
    ]
    name = measure.short_name or type(measure).__name__.lower()
    return f"{name}:{','.join(settings)}".rstrip(":")


def _spelt(value: Any) -> str:
    if isinstance(value, Measure):
        text = _written(value)
        return text if text.isalnum() else f"({text})"
    if callable(value):
        owner = getattr(value, "__objclass__", value)
        return f"{getattr(owner, '__module__', '')}.{getattr(value, '__qualname__', value)}"
    if isinstance(value, str):
        return value
    return "given" if hasattr(value, "__len__") else str(value).lower()
