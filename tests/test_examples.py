"""Every fenced block of every page is run, apart from the commands that NOT_RUN excuses."""

import contextlib
import filecmp
import os
import re
import runpy
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import numpy as np
import pytest
from Bio import Phylo
from numpy.testing import assert_array_equal

import structsim as ss
from structsim import learn
from tests import make_reference
from tests.conftest import EXAMPLES, ignore_notes

ROOT = EXAMPLES.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *EXAMPLES.glob("*.md")])
EXPORTING, SCALING = ROOT / "docs/exporting.md", ROOT / "docs/scaling.md"
NOT_RUN = {
    r"python3 -m venv |\. \.venv/bin/activate$|pip install |pytest$": "installs; .ci/run does that",
    r"(STRUCTSIM_DATA=\S+ )?python -m benchmarks\b": "takes minutes, on data that is not here",
}
# A line that needs one of these is left out where it is missing, and its page counts as skipped.
PROGRAMS = {"svm-train", "svm-predict", "phylip"}

# Only the first job starts, as on a busy cluster. Its number is that of its process group.
SBATCH = """#!/bin/bash
set -m
if mkdir started 2>/dev/null; then
  cp "$1" job.sh
  bash job.sh >job.log 2>&1 &
  echo $! >job.id
  echo Submitted batch job $!
else
  echo Submitted batch job 0
fi
"""
SCANCEL = """#!/bin/bash
if [ "$1" = "$(cat job.id)" ]; then kill -TERM -- "-$1"; fi
"""


def test_the_examples_are_what_their_script_makes(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["make.py", str(tmp_path)])
    runpy.run_path(str(EXAMPLES / "make.py"), run_name="__main__")
    made = [str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*.*")]
    assert len(filecmp.cmpfiles(tmp_path, EXAMPLES, made, shallow=False)[0]) == len(made) == 8


def blocks(page):
    """Each block's kind and text. A transcript is a command after a "$", and what it prints."""
    found = re.findall(r"^ *(```+|~~~+)(.*)\n((?:.*\n)*?) *\1", page.read_text(), re.MULTILINE)
    fences = [(kind.strip(), textwrap.dedent(text)) for _, kind, text in found]
    return [("transcript" if text.startswith("$ ") else kind, text) for kind, text in fences]


class Reader:
    """Follows one page from top to bottom, in one folder."""

    def __init__(self, run, cleanup):
        self._run, self._cleanup, self._names = run, cleanup, {"__name__": "__main__"}
        self.missing = set()
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]

    def python(self, text):
        exec(text, self._names)

    def r(self, text):
        script = f"if (!requireNamespace('kernlab')) quit(status = 77)\n{text}"
        Path("script.R").write_text(script)
        if not shutil.which("Rscript") or self._shell("Rscript script.R", 77) == 77:
            self.missing.add("R with kernlab")

    def transcript(self, text):
        command, _, printed = text.removeprefix("$ ").partition("\n")
        assert self._command(command) == printed

    def sh(self, text):
        for line in text.replace("\\\n", " ").splitlines():
            for command in line.replace("8786", str(self._port)).split(" && "):
                if not any(re.match(pattern, command) for pattern in NOT_RUN):
                    self._command(command)

    def _command(self, command):
        words = shlex.split(command, comments=True)
        if missing := {word for word in PROGRAMS.intersection(words) if not shutil.which(word)}:
            self.missing |= missing
        elif words[:1] == ["structsim"]:
            status, output, notes = self._run(*words[1:])
            assert status == 0, f"{command}: {notes}"
            return output
        elif words[:1] == ["dask"]:
            self._start_dask(words[1:-1])
        else:
            self._shell(command)
        return None

    def _shell(self, command, *harmless):
        bash = ["bash", "-o", "pipefail", "-c", command]
        done = subprocess.run(bash, capture_output=True, text=True, timeout=120)
        assert done.returncode in (0, *harmless), f"{command}: {done.stdout}{done.stderr}"
        return done.returncode

    def _start_dask(self, arguments):
        command = [sys.executable, "-m", "dask", *arguments, "--dashboard-address", "127.0.0.1:0"]
        process = self._cleanup.enter_context(subprocess.Popen(command, start_new_session=True))
        self._cleanup.callback(os.killpg, process.pid, signal.SIGTERM)
        while not self._scheduler_listens():
            assert process.poll() is None
            time.sleep(0.05)

    def _scheduler_listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self._port)) == 0


@pytest.fixture
def deadline():
    """A client waits for ever if its workers fail to start."""
    before = signal.signal(signal.SIGALRM, lambda *_: pytest.fail("the example hangs"))
    signal.alarm(240)
    yield
    signal.alarm(0)
    signal.signal(signal.SIGALRM, before)


@pytest.fixture
def follow(deadline, run, tmp_path, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")
    shutil.copytree(EXAMPLES, tmp_path / "datasets")
    with contextlib.ExitStack() as cleanup:

        def follow(page_blocks):
            reader = Reader(run, cleanup)
            for kind, text in page_blocks:
                assert kind in ("python", "r", "sh", "transcript"), f"nothing runs this: {text}"
                getattr(reader, kind)(text)
            if reader.missing:
                pytest.skip(f"not installed: {', '.join(sorted(reader.missing))}")

        yield follow


@ignore_notes
@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if blocks(page) and page not in (EXPORTING, SCALING)],
    ids=lambda page: page.name,
)
def test_a_pages_examples_run(page, follow, write):
    for name in ("a", "b"):  # a folder of genomes, which datasets/ lacks
        write(f"assemblies/{name}.fa", (EXAMPLES / "synthetic_reads.fasta").read_text())
    follow(blocks(page))


@ignore_notes
def test_the_recipes_for_other_programs_give_their_results(follow):
    follow(blocks(EXPORTING))
    train, test = ss.read("train.fa"), ss.read("test.fa")
    model = learn.SVC(ss.Spectrum(k=5).normalized(), C=10).fit(train, train.target)
    assert Path("classes.txt").read_text().split() == list(model.predict(test))
    assert len(Path("labels.txt").read_text().split()) == len(test) == 40
    assert Phylo.read("outtree", "newick").count_terminals() == len(test)


def series_distances():
    return ss.distances(ss.DTW(), ss.read(EXAMPLES / "synthetic_series.tsv"))


@ignore_notes
def test_the_recipes_for_a_disk_and_for_dask_give_the_matrix(follow):
    expected = series_distances()
    follow([block for block in blocks(SCALING) if "SLURM" not in block[1]])
    assert_array_equal(np.load("D.npy"), expected)


@ignore_notes
def test_the_recipe_for_slurm_submits_jobs_that_give_the_matrix(follow, write, monkeypatch):
    pytest.importorskip("dask_jobqueue")
    import dask

    for name, script in (("sbatch", SBATCH), ("scancel", SCANCEL)):
        (program := write(f"bin/{name}", script)).chmod(0o755)
    monkeypatch.setenv("PATH", str(program.parent), prepend=os.pathsep)
    expected, local = series_distances(), {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with dask.config.set({"jobqueue.slurm.scheduler-options": local}):
        follow([block for block in blocks(SCALING) if "SLURM" in block[1]])
    assert "#SBATCH --cpus-per-task=32" in Path("job.sh").read_text()
    assert_array_equal(np.load("D.npy"), expected)


@pytest.mark.parametrize(
    ("block", "message"),
    [
        ("```text\ndask scheduler\n```", "nothing runs this"),
        ("- in a list\n\n  ~~~\n  anything\n  ~~~", "nothing runs this"),
        ("```sh\npip install . && false\n```", "false"),
        ("```\n$ structsim --version\nanother\n```", "another"),
    ],
    ids=["text", "bare", "failing", "transcript"],
)
def test_a_block_that_is_not_run_or_is_wrong_fails(follow, write, block, message):
    with pytest.raises(AssertionError, match=message):
        follow(blocks(write("page.md", block)))


def test_the_reference_is_that_of_the_code():
    assert (ROOT / "docs/reference.md").read_text() == make_reference.page()


def test_links_lead_somewhere():
    for page in PAGES:
        for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name}: {file}"
            if anchor:
                titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                names = [re.sub(r"[^\w -]", "", own).lower().replace(" ", "-") for own in titles]
                assert anchor in names, f"{page.name}: {file}#{anchor}"
