"""Each command's report, as headless Chromium sees it."""

import csv
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

import structsim as ss
from tests.conftest import EXAMPLES, ignore_notes

pytestmark = ignore_notes
MARKUP = '</title></svg><script>document.title="x"</script><b id="injected">$^$ 水'
# A page of the test's own, beside the report, that counts the pictures which the browser decoded.
_COUNT = (
    "<script>onload = () => document.body.dataset.drawn ="
    " [...document.images].filter(image => image.naturalWidth).length</script>"
)


@pytest.fixture
def molecules(tmp_path):
    items = ss.read(EXAMPLES / "synthetic_molecules.csv", target="class")[:60]
    with open(path := tmp_path / "molecules.csv", "w", newline="") as file:
        rows = [
            (MARKUP + id, smiles, MARKUP + own)
            for id, smiles, own in zip(items.ids, items.smiles(), items.target, strict=True)
        ]
        csv.writer(file).writerows([("id", "smiles", "class"), *rows, (MARKUP, "C1CC", "x")])
    return path


def in_chromium(path):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("install chromium to test the reports in a browser")
    text = path.read_text().replace(
        "default-src 'none';", "default-src 'none'; script-src 'unsafe-inline';"
    )
    (copy := path.with_name("counted.html")).write_text(text + _COUNT)
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync dump-dom" + " no-sandbox" * (os.geteuid() == 0)
    options = [f"--{flag}" for flag in flags.split()] + [f"--user-data-dir={path.parent}/profile"]
    shown = subprocess.run([chromium, *options, copy.as_uri()], capture_output=True, timeout=90)
    return BeautifulSoup(shown.stdout.decode(), "html.parser")


@pytest.mark.parametrize(
    ("command", "headline", "dots"),
    [
        (["evaluate", "--target", "class", "--folds", 3], "On molecules that it has not seen", 60),
        (["cluster", "--method", "ward", "-k", 3], "The 60 molecules fall into 3 clusters", 60),
        (["search", "CCc1ccccc1"], "The best hit among 60 molecules", 0),
        (["explain", "model"], "What most speaks for", 0),
    ],
    ids=["evaluate", "cluster", "search", "explain"],
)
def test_a_page_shows_its_pictures_and_text_stays_text(run, molecules, command, headline, dots):
    if "model" in command:
        run("fit", molecules, "--target", "class", "-o", "model")
    assert run(*command, molecules, "--report", "report.html")[0] == 0
    page = in_chromium(Path("report.html").absolute())
    assert page.select_one(".result p").text.startswith(headline)
    assert int(page.body["data-drawn"]) == len(page.find_all("img")) > 3
    assert all(image["src"].startswith("data:") for image in page.select("[src]"))
    assert not page.select("#injected, [href]")
    assert len(page.find_all("script")) == 1
    assert [dot.text.startswith(MARKUP) for dot in page.find_all("circle")] == [True] * dots
    assert [cell.text for cell in page.find_all("table")[-1].find_all("td")][:2] == ["62", MARKUP]
    assert page.pre.text.startswith(f"structsim {command[0]}")


def test_a_missing_extra_is_named_before_any_work(run, monkeypatch):
    monkeypatch.delitem(sys.modules, "structsim.report", raising=False)
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    status, _, notes = run("cluster", "missing.csv", "-k", 2, "--report", "report.html")
    assert status == 2
    assert "pip install '.[plot]'" in notes


def test_the_words_are_of_the_best_measure_as_it_was_tuned(run):
    options = ["-m", "spectrum:k=1,counts=false", "--grid", "k=1,6", "--folds", 3]
    assert (
        run("evaluate", EXAMPLES / "synthetic_reads.fasta", *options, "--report", "a.html")[0] == 0
    )
    assert "Measure: spectrum:k=6" in Path("a.html").read_text()
    options = ["-m", "vertexhistogram", "-m", "wl", "--folds", 3, "--report", "b.html"]
    assert run("evaluate", EXAMPLES / "synthetic_graphs", *options)[0] == 0
    assert "best of 2 measures, number 2" in Path("b.html").read_text()
