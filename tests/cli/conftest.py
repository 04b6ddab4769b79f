import csv
import io
import signal
import sys

import numpy as np
import pytest

from structsim.cli import main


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


def cells(text):
    return np.array(list(csv.reader(io.StringIO(text))))
