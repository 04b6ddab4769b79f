import filecmp
import re
import runpy
import shlex
import sys

import pytest

from tests import make_reference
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
    monkeypatch.setenv("MPLBACKEND", "agg")
    monkeypatch.chdir(ROOT)
    exec("\n".join(python_blocks(page)), {"__name__": "__main__"})


def commands(page):
    blocks = re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL)
    return re.findall(r"(?:^|&& )structsim (.*)", "".join(blocks), re.MULTILINE)


@ignore_notes
@pytest.mark.parametrize(
    "page",
    [*filter(commands, [ROOT / "README.md", *ROOT.glob("docs/*.md")])],
    ids=lambda page: page.name,
)
def test_the_commands_in_the_docs_run(page, run, write, tmp_path):
    (tmp_path / "datasets").symlink_to(EXAMPLES)
    records = [
        f">{text}" for text in (EXAMPLES / "synthetic_reads.fasta").read_text().split(">")[1:]
    ]
    for name, part in (("train.fa", records[:80]), ("test.fa", records[80:])):
        write(name, "".join(part))
        write(f"assemblies/{name}", "".join(part))
    for command in commands(page):
        status, _, notes = run(*shlex.split(command, comments=True))
        assert status == 0, f"{command}: {notes}"


def test_the_reference_is_that_of_the_code():
    assert (ROOT / "docs/reference.md").read_text() == make_reference.page()


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name}: {file}"
            if anchor:
                titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                names = [re.sub(r"[^\w -]", "", own).lower().replace(" ", "-") for own in titles]
                assert anchor in names, f"{page.name}: {file}#{anchor}"
