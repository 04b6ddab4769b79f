import filecmp
import re
import runpy
import sys

import pytest

from tests.conftest import EXAMPLES, ignore_notes

ROOT = EXAMPLES.parent


def test_the_examples_are_what_their_script_makes(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["make.py", str(tmp_path)])
    runpy.run_path(str(EXAMPLES / "make.py"), run_name="__main__")
    made = [str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*.*")]
    assert len(filecmp.cmpfiles(tmp_path, EXAMPLES, made, shallow=False)[0]) == len(made) == 8


def python_blocks(page):
    return re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)


@ignore_notes
@pytest.mark.parametrize(
    "page",
    [*filter(python_blocks, [ROOT / "README.md", *ROOT.glob("docs/*.md")])],
    ids=lambda page: page.name,
)
def test_the_python_in_the_docs_runs(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    exec("\n".join(python_blocks(page)), {"__name__": "__main__"})
