"""Molecules from ``.smi`` and SDF files, and from a table's SMILES."""

import re
from collections.abc import Iterator

from structsim.data.molecules import Molecules, parse_all
from structsim.engine.workers import Workers
from structsim.io import tabular
from structsim.io.records import Entries, NoSuchColumnError, Records, Request
from structsim.io.table import Table
from structsim.messages import quoted, suggestion

_SMI_LINE = re.compile(r"(\S+(?:\s+\|[^|]*\|(?!\S))?)\s*(.*)")
_COMMENTED_HEADER = re.compile(r"\A#\s?(?=smiles[ \t,;]+(name|id)\b)", re.IGNORECASE)
# What could be SMILES, as far as can be told without RDKit.
_ATOM = r"\[[^\[\]]+\]|Cl|Br|[BCNOPSFIbcnops*]"
_SMILES_LETTERS = re.compile(rf"({_ATOM})({_ATOM}|[0-9%()=#$:./\\<>~-])*( +\|.*\|)?")
_SDF_END = re.compile(r"^\$\$\$\$.*\n?", re.MULTILINE)
_SDF_COUNTS = re.compile(r"^[ 0-9]{6}.*V[23]000[ \t]*$", re.MULTILINE)
_SDF_PROPERTY = re.compile(
    r"^>[^<\n]*<([^\n]+?)>.*\n((?:(?!>[^<\n]*<.+>)[ \t]*\S.*\n?)*)", re.MULTILINE
)


def is_smiles(cell: str) -> bool:
    if not _SMILES_LETTERS.fullmatch(cell):
        return False
    return not isinstance(parse_all([cell], "smiles", 1)[0], str)


def read_smi(request: Request, text: str) -> Molecules | Table:
    """A SMILES on each line, and then its id. With a header line, the file is a table."""
    text = _COMMENTED_HEADER.sub("", text, count=1)
    matches = [_SMI_LINE.fullmatch(line.strip()) for line in text.split("\n")]
    lines = [(n, match) for n, match in enumerate(matches, 1) if match and match[1][0] != "#"]
    first = lines[0][1][0] if lines else ""
    if not any("smiles" in word.lower() for word in first.split()[:2]):
        request.refuse_columns("a SMILES file with no header")
        request.found.append("a SMILES and its id on each line")
        ids = [match[2].split("\t")[0] for _, match in lines]
        entries = Entries.of([n for n, _ in lines], [match[1] for _, match in lines], ids)
        return from_entries(request, entries, "smiles", False)
    if not any(delimiter in first for delimiter in "\t,;"):
        # The second column, the name, takes any spare words.
        after_name = max(0, len(first.split()) - 2)
        rows = ([m[1], *m[2].rsplit(maxsplit=after_name)] if m else [] for m in matches)
        text = "\n".join(map("\t".join, rows))
    return tabular.of_text(text, request.path.name)


def read_sdf(request: Request, text: str) -> Molecules:
    """The id is the title, if titles tell records apart, or else a property called id or name."""
    if request.column is not None:
        request.refuse_columns("an SDF file", target_too=False)
    lines, blocks, titles, properties, faults = [], [], [], [], []
    for line, record in _sdf_records(text):
        block, _, rest = record.partition("\nM  END")
        lines.append(line)
        blocks.append(_mol_block(block))
        titles.append(blocks[-1].partition("\n")[0].strip())
        properties.append({name: value.strip() for name, value in _SDF_PROPERTY.findall(rest)})
        faults.append("two records have no $$$$ line between them" if "\nM  END" in rest else "")
    names = list(dict.fromkeys(name for own in properties for name in own))

    def values(wanted: str, role: str) -> list[str]:
        found = [name for name in names if name == wanted]
        found = found or [name for name in names if name.casefold() == wanted.casefold()]
        if not found:
            way_out = suggestion(wanted, names) if names else "it has none"
            raise NoSuchColumnError(
                f"{request.path.name} has no property {quoted(wanted)}: {way_out}"
            )
        request.found.append(f"{role}: property {quoted(found[0])}")
        return [own.get(found[0], "") for own in properties]

    request.found.append(f"SDF, with the properties {', '.join(map(quoted, names[:20])) or 'none'}")
    id_name, has_titles = request.id_column, 2 * len(set(titles) - {""}) > len(titles)
    if id_name is None and not has_titles:
        id_name = next((name for name in names if name.casefold() in ("id", "name")), None)
    ids = titles if id_name is None else values(id_name, "ids")
    targets = [""] * len(lines) if request.target is None else values(request.target, "target")
    entries = Entries(lines, blocks, ids, targets, faults)
    return from_entries(request, entries, "block", request.target is not None)


def _mol_block(text: str) -> str:
    """Blank lines between records would shift the three lines above the counts."""
    if counts := _SDF_COUNTS.search(text):
        above = ["", "", "", *text[: counts.start()].split("\n")][-4:]
        text = "\n".join(above) + text[counts.start() :]
    return f"{text}\nM  END\n"


def _sdf_records(text: str) -> Iterator[tuple[int, str]]:
    line = 1
    for record in _SDF_END.split(text):
        if record.strip():
            yield line, record
        line += record.count("\n") + 1


def from_entries(request: Request, entries: Entries, form: str, has_target: bool) -> Molecules:
    records = Records(request)
    parsed = parse_all(entries.texts, form, Workers(request.threads).threads)
    for line, molecule, id, target, fault in zip(*entries._replace(texts=parsed), strict=True):
        if fault or isinstance(molecule, str):
            records.skip(line, id, fault or molecule)
        else:
            records.keep(molecule, id, target)
    return records.finish(Molecules.from_stored(records.items), has_target)
