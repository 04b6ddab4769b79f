"""Commands as real processes: Ctrl-C, crashes, too little memory, and output that goes nowhere."""

import contextlib
import os
import signal
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import psutil
import pytest

from structsim.cli.inputs import Inputs
from tests.conftest import EXAMPLES

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the supervisor")

READS = EXAMPLES / "synthetic_reads.fasta"
PATIENCE = 60
# structsim with one more command, whose body a test gives.
PROGRAM = """
import os, pathlib, signal, time
from structsim.cli import commands, main

@commands.structsim.command()
def extra():
{}

main()
"""


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Starts a command in a process group of its own, as a shell does."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)

    def kill(process):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)

    def start(*arguments, body=None, shell='exec "$@"', stdout=subprocess.PIPE):
        if body is None:
            command = [sys.executable, "-m", "structsim", *map(str, arguments)]
        else:
            program = PROGRAM.format(textwrap.indent(textwrap.dedent(body), "    "))
            command = [sys.executable, "-c", program, "extra"]
        streams = {"stdout": stdout, "stderr": subprocess.PIPE, "text": True}
        process = subprocess.Popen(["bash", "-c", shell, "-", *command], process_group=0, **streams)
        cleanup.enter_context(process)
        cleanup.callback(kill, process)
        return process

    with contextlib.ExitStack() as cleanup:
        yield start


def outcome(process):
    notes = process.communicate(timeout=PATIENCE)[1]
    return process.returncode, notes


def interrupt_when_ready(process):
    assert process.stdout.readline() == "ready\n"
    os.killpg(process.pid, signal.SIGINT)
    return outcome(process)


def test_ctrl_c_ends_a_call_that_takes_no_signals_and_keeps_the_old_file(start, write):
    path = write("out.csv", "old")
    body = """
        from structsim.cli.outputs import open_output
        with open_output(pathlib.Path("out.csv")):
            signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
            print("ready", flush=True)
            time.sleep(600)
    """
    assert interrupt_when_ready(start(body=body)) == (130, "interrupted\n")
    assert (list(path.parent.iterdir()), path.read_text()) == ([path], "old")


def test_a_command_that_the_system_kills_leaves_nothing_half_written(start, write):
    path, anothers = write("out.csv", "old"), write(".out.csv.0123abcd.partial", "")
    body = """
        from structsim.cli.outputs import open_output
        with open_output(pathlib.Path("out.csv")):
            os.kill(os.getpid(), signal.SIGKILL)
    """
    assert outcome(start(body=body))[0] == 137
    assert (set(path.parent.iterdir()), path.read_text()) == ({path, anothers}, "old")


def test_ctrl_c_is_quiet_where_a_library_turns_it_into_another_error(start):
    body = """
        try:
            print("ready", flush=True)
            time.sleep(600)
        except KeyboardInterrupt:
            raise RuntimeError("initialization failed")
    """
    assert interrupt_when_ready(start(body=body)) == (130, "interrupted\n")


def test_ctrl_c_is_quiet_during_the_first_imports(start, write):
    write("click.py", "import time; print('ready', flush=True); time.sleep(600)")
    assert interrupt_when_ready(start("--help")) == (130, "interrupted\n")


def test_ctrl_c_leaves_none_of_the_processes_that_parse_molecules(start, write):
    write("many.smi", "CC(=O)Oc1ccccc1C(=O)O\n" * 200_000)
    process, family = start("inspect", "many.smi", "--threads", 2), []
    while len(family) < 5:  # the command, two parsers, and two that free semaphores
        assert process.poll() is None
        time.sleep(0.05)
        family = psutil.Process(process.pid).children(recursive=True)
    os.killpg(process.pid, signal.SIGINT)
    process.wait(PATIENCE)
    assert [member for member in family if is_alive(member)] == []
    assert outcome(process) == (130, "interrupted\n")


def is_alive(process):
    """One that has let go of its files is as good as gone."""
    try:
        return process.num_fds() > 0
    except psutil.Error:
        return False


def test_the_work_ends_with_a_killed_command(start):
    process = start(body='print("ready", flush=True); time.sleep(600)')
    assert process.stdout.readline() == "ready\n"
    process.kill()
    assert outcome(process) == (-signal.SIGKILL, "")


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        ("vars(os).pop('memfd_create', None)", "forked"),
        ("tempfile.tempdir = 'missing'", "in place"),
        ("threading.Thread(target=threading.Event().wait, daemon=True).start()", "in place"),
        ("sys.stderr = io.StringIO()", "in place"),
    ],
    ids=["conda", "no-folder", "thread", "captured"],
)
def test_a_program_is_forked_only_where_that_is_safe(tmp_path, before, expected):
    program = f"""
        import atexit, io, os, sys, tempfile, threading
        from structsim.cli import main
        pid = os.getpid()
        atexit.register(lambda: print("in place" if os.getpid() == pid else "forked"))
        {before}
        main()
    """
    command = [sys.executable, "-c", textwrap.dedent(program), "--version"]
    printed = subprocess.check_output(command, cwd=tmp_path, text=True)
    assert printed.splitlines()[1:] == [expected]


def test_a_shells_own_child_outlives_the_command(start):
    process = start("--version", shell='exec "$@" > >(sleep 0.5; cat)')
    assert "version" in process.communicate(timeout=PATIENCE)[0]


@pytest.mark.parametrize(
    ("body", "limit", "status", "message"),
    [
        ("os.kill(os.getpid(), signal.SIGKILL)", "", 137, "probably for lack of memory"),
        ("os.write(2, b'LLVM ERROR: out of memory\\nmore\\n'); os.abort()", "", 2, "out of memory"),
        ("os.abort()", "", 134, "was stopped"),
        ("os.write(2, b'from a library\\n')", "", 0, "from a library"),
        ('raise RuntimeError("can\'t start new thread")', "-v 900000", 2, "ulimit of 922 MB"),
    ],
    ids=["killed", "aborted", "crashed", "printed", "thread"],
)
def test_what_a_library_does_is_told_in_one_line(start, body, limit, status, message):
    found, notes = outcome(start(body=body, shell=f'ulimit -c 0 {limit}; exec "$@"'))
    assert (found, len(notes.splitlines()), message in notes) == (status, 1, True)


@pytest.mark.parametrize("megabytes", [60, 100, 200])
def test_too_little_memory_for_the_libraries_is_one_line(start, megabytes):
    status, notes = outcome(start("gram", READS, shell=f'ulimit -v {megabytes}000; exec "$@"'))
    assert (status != 0, len(notes.splitlines()), "raise the ulimit" in notes) == (True, 1, True)


def test_a_command_that_asks_for_memory_in_vain_is_ended_and_one_that_works_is_not(start):
    body = """
        import mmap, os, psutil
        taken = mmap.mmap(-1, 890_000 * 1024 - psutil.Process().memory_info().vms)
        end = time.monotonic() + {seconds}
        while time.monotonic() < end:
            {step}
    """
    asking = "try: mmap.mmap(-1, 2**25)\n            except OSError: os.stat('.' + '/.' * 2000)"
    processes = [
        start(body=body.format(seconds=seconds, step=step), shell='ulimit -v 900000; exec "$@"')
        for seconds, step in ((50, asking), (4, "sum(range(10**6))"))
    ]
    (status, notes), working = map(outcome, processes)
    assert (status != 0, len(notes.splitlines()), "raise the ulimit" in notes) == (True, 1, True)
    assert working == (0, "")


def closed_pipe():
    reading, writing = os.pipe()
    os.close(reading)
    return open(writing, "w")


def full_disk():
    return open("/dev/full", "w")


DEAD_ENDS = pytest.mark.parametrize(
    ("dead_end", "expected"),
    [
        (closed_pipe, (1, "")),
        (full_disk, (2, "error: cannot write the output: No space left on device\n")),
    ],
    ids=["pipe", "full"],
)


@DEAD_ENDS
def test_python_adds_no_complaint_about_unwritten_output(start, dead_end, expected):
    with dead_end() as stdout:
        assert outcome(start(body="print('result')", stdout=stdout)) == expected


@DEAD_ENDS
def test_every_command_that_prints_stops_at_a_dead_end(run, monkeypatch, dead_end, expected):
    data = (READS, "-m", "spectrum:k=3")
    assert run("fit", *data, "--set", "C=1", "-o", "model")[0] == 0
    for command in (
        ["measures"],
        ["inspect", READS],
        ["gram", *data],
        ["distances", *data],
        ["evaluate", *data, "--folds", 2, "--set", "C=1"],
        ["predict", "model", READS],
        ["explain", "model"],
        ["search", "ACGTAC", *data],
        ["pick", *data, "-n", 2],
    ):
        with monkeypatch.context() as patch:
            patch.setattr(sys, "stdout", stdout := dead_end())
            patch.setattr(sys, "stderr", sys.stderr)  # so that click's change to it is undone
            status, _, notes = run(*command)
        with contextlib.suppress(BrokenPipeError):
            stdout.close()
        assert (status, notes) == expected, command


def test_closed_streams_matter_only_to_a_command_that_prints(start):
    note = "from structsim.cli.session import note; note('a note')"
    assert outcome(start(body=note, shell='exec "$@" >&- 2>/dev/full')) == (0, "")
    status, notes = outcome(start("--version", shell='exec "$@" >&-'))
    assert (status, notes.startswith("error: cannot write the output")) == (2, True)


@pytest.mark.parametrize(
    "command",
    [
        ["fit", "-o", "model"],
        ["cluster", "-k", 2, "--method", "ward", "--tree", "t", "--report", "a.html"],
        ["search", "ACGT", "-o", "hits.csv"],
    ],
    ids=lambda command: command[0],
)
def test_no_file_exists_during_the_work_for_a_kill_to_leave(run, monkeypatch, command):
    def read(*_):
        raise ValueError(f"files: {list(Path().iterdir())}")

    monkeypatch.setattr(Inputs, "read", read)
    assert run(*command, READS)[2] == "error: files: []\n"


def test_igraph_does_not_load_matplotlib_for_a_command_that_draws_nothing(start, write):
    write("a.gml", "graph [ node [ id 0 ] node [ id 1 ] edge [ source 0 target 1 ] ]")
    status, imports = outcome(
        start("inspect", "a.gml", shell='PYTHONPROFILEIMPORTTIME=1 exec "$@"')
    )
    assert (status, "igraph.drawing" in imports, "matplotlib.pyplot" in imports) == (0, True, False)
