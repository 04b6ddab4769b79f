"""Weka's ARFF files, in which the UCR and UEA archives also come."""

import re
from itertools import chain
from typing import NamedTuple

from structsim.data.series import Series
from structsim.io.records import Request
from structsim.io.series import SeriesRecords, channel_of, head_and_rows
from structsim.io.table import Table
from structsim.messages import counted, quoted

_IN_QUOTES = r"'[^']*'|\"[^\"]*\""
_DECLARATION = re.compile(rf"@attribute\s+({_IN_QUOTES}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
# A % starts a comment, except in a word such as 5%.
_CELL = re.compile(rf"[ ]*+({_IN_QUOTES}|(?:[^,%]|(?<=[^\s,])%)*+)[ ]*(,|%.*|$)")


class _Attribute(NamedTuple):
    name: str
    is_relational: bool
    classes: set[str]  # of a nominal one


def read_arff(request: Request, text: str) -> Series | Table:
    """A relational attribute holds a series' channels. Without one, the file is a table."""
    name, (head, data) = request.path.name, head_and_rows(request, text)
    attributes = _attributes(head)
    if not attributes:
        raise ValueError(f"{name} has no '@attribute' line: add one for each column")
    names, last = [attribute.name for attribute in attributes], attributes[-1]
    rows = ((line, _row(name, line, row, attributes)) for line, row in data)
    relational = [column for column, own in enumerate(attributes) if own.is_relational]
    if not relational:
        if last.classes and request.target is None:
            names[-1] = "class"
        return Table.of_rows(chain([(0, names)], rows), name, "ARFF")
    request.refuse_columns("an ARFF file of series (its last attribute is the target)")
    request.found.append("ARFF, with the channels in a relational attribute")
    reader = SeriesRecords(request, data[0][1].count("\\n") + 1 if data else 1)
    for line, cells in rows:
        texts = cells[relational[0]].replace("\\r", "").split("\\n")
        channels = [channel_of(_with_commas(text)) for text in texts]
        reader.add(line, channels, "" if last.is_relational else cells[-1])
    return reader.finish(not last.is_relational, "classification" if last.classes else None)


def _attributes(head: str) -> list[_Attribute]:
    """Without those inside a relational one."""
    attributes, is_inside = [], False
    for line in map(str.strip, head.split("\n")):
        if is_inside:
            is_inside = not line.lower().startswith("@end")
        elif declared := _DECLARATION.match(line):
            name, kind = declared.groups()
            is_inside = kind.lower().startswith("relational")
            listed = _cells(kind[1:].rpartition("}")[0]) if kind.startswith("{") else []
            attributes.append(_Attribute(name.strip("'\""), is_inside, set(map(str.strip, listed))))
    return attributes


def _with_commas(row: str) -> str:
    """Tabs separate the cells where no comma does. What is in quotes has no say."""
    if "\t" not in row:
        return row
    parts = re.split(f"({_IN_QUOTES})", row)
    mark = " " if any("," in part for part in parts[::2]) else ","
    parts[::2] = [part.replace("\t", mark) for part in parts[::2]]
    return "".join(parts)


def _cells(row: str) -> list[str]:
    row = _with_commas(row.strip().rstrip(", "))
    if not any(mark in row for mark in "'\"%"):
        return row.split(",")
    cells = []
    for found in _CELL.finditer(row):
        cells.append(found[1][1:-1] if re.fullmatch(_IN_QUOTES, found[1]) else found[1])
        if found[2] != ",":
            break
    return cells


def _row(name: str, line: int, row: str, attributes: list[_Attribute]) -> list[str]:
    cells, classes = _cells(row), attributes[-1].classes
    if row.lstrip().startswith("{"):
        fault = "the row is sparse: write every value"
    elif len(cells) != len(attributes):
        fault = (
            f"the row has {'more' if len(cells) > len(attributes) else 'fewer'} values than the "
            f"{counted(len(attributes), 'attribute')}: write decimal points, ? for a missing "
            "value, and text in quotes"
        )
    elif classes and cells[-1].strip() not in classes and cells[-1].strip() != "?":
        fault = f"the class {quoted(cells[-1])} is not declared: correct it, or declare it"
    else:
        return [*cells[:-1], cells[-1].strip()]
    raise ValueError(f"{name}, line {line}: {fault}")
