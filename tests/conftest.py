import os
import signal
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from structsim.cli import main

if os.environ.get("NUMBA_DISABLE_JIT") == "1":
    from tests.interpreted import install, pytest_runtest_call  # noqa: F401

    install()

settings.register_profile(
    "seeded",
    max_examples=25,
    derandomize=True,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("thorough", settings.get_profile("seeded"), max_examples=400)
settings.register_profile(
    "brief", settings.get_profile("seeded"), max_examples=3, phases=["generate"]
)
settings.load_profile("seeded")

# A shell starts a background job with Ctrl-C ignored, and some tests send one.
signal.signal(signal.SIGINT, signal.default_int_handler)

EXAMPLES = Path(__file__).parents[1] / "datasets"
ignore_notes = pytest.mark.filterwarnings("ignore::structsim.StructsimWarning")


def pytest_make_parametrize_id(val, argname):
    """Compressed bytes hold the time, and parallel workers must agree on the tests' names."""
    return argname if isinstance(val, bytes) else None


@pytest.fixture(scope="session")
def real_data():
    if "STRUCTSIM_DATA" not in os.environ:
        pytest.skip("set STRUCTSIM_DATA to run the tests on real data")
    return Path(os.environ["STRUCTSIM_DATA"])


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """Runs a command in an empty folder, and returns its status, output and notes."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("structsim.cli.inputs.announce_compiling", lambda: None)
    monkeypatch.setattr(signal, "signal", lambda *_: None)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["structsim", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return run
