"""Write docs/reference.md from the code: ``python -m tests.make_reference``."""

import inspect
from pathlib import Path

import structsim as ss


def _entry(name, value):
    shown, keywords = [], False
    for parameter in inspect.signature(value).parameters.values():
        if parameter.kind is parameter.KEYWORD_ONLY and not keywords:
            shown.append("*")
        keywords |= parameter.kind in (parameter.KEYWORD_ONLY, parameter.VAR_POSITIONAL)
        shown.append(str(parameter.replace(annotation=parameter.empty)))
    summary = " ".join(inspect.getdoc(value).split("\n\n")[0].replace("``", "`").split())
    return f"- `{name}({', '.join(shown)})`  \n  {summary}"


def _group(value):
    if inspect.isclass(value) and issubclass(value, ss.Measure):
        return "Measures"
    return "Collections and other classes" if inspect.isclass(value) else "Functions"


def page():
    groups = {"Functions": [], "Collections and other classes": [], "Measures": []}
    for name in sorted(ss.__all__):
        value = getattr(ss, name)
        if callable(value) and value is not ss.StructsimWarning:
            groups[_group(value)].append(_entry(name, value))
    for module in (ss.learn, ss.report):
        names = sorted(module.__all__)
        groups[module.__name__] = [_entry(name, getattr(module, name)) for name in names]
    groups["structsim.datasets"] = [_entry("fetch", ss.datasets.fetch)]
    sections = [f"## {title}\n\n" + "\n".join(entries) for title, entries in groups.items()]
    head = "# Reference\n\nEvery public name. `help(name)` has the rest of its description."
    return "\n\n".join([head, *sections]) + "\n"


if __name__ == "__main__":
    (Path(__file__).parents[1] / "docs/reference.md").write_text(page())
