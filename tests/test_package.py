"""The package as users get it, and how it meets a newcomer."""

import os
import shutil
import subprocess
import sys
import zipfile
from dataclasses import dataclass

import numpy as np
import pytest
from hatchling.builders.wheel import WheelBuilder

import structsim as ss
from structsim.io.measure_text import measure_classes
from tests.conftest import EXAMPLES


def test_the_wheel_works_alone_where_no_cache_can_be_written(tmp_path):
    [wheel] = WheelBuilder(str(EXAMPLES.parent)).build(
        directory=str(tmp_path), versions=["standard"]
    )
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site := tmp_path / "site")
    assert (site / "structsim/py.typed").exists()
    # Files in the way of the cache folders stop even root, whom permissions do not.
    for package in site.rglob("__init__.py"):
        (package.parent / "__pycache__").touch()
    environment = os.environ | {"PYTHONPATH": str(site), "XDG_CACHE_HOME": wheel}
    environment.pop("NUMBA_CACHE_DIR", None)
    shutil.copy(EXAMPLES / "synthetic_sets.txt", tmp_path)
    script = "import structsim.cli as cli; print(cli.__file__); cli.main()"
    options = "search synthetic_sets.txt synthetic_sets.txt --kind sets --report hits.html"
    command = [sys.executable, "-c", script, *options.split()]
    output = subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)
    assert str(site) in output
    assert "with a similarity of 1." in (tmp_path / "hits.html").read_text()


def test_every_measure_is_listed_with_what_it_is(run):
    lines = run("measures")[1].splitlines()
    rows = {line.split()[0].rstrip(","): " ".join(line.split()) for line in lines if line}
    assert {own.__name__.lower() for own in measure_classes().values()} <= rows.keys()
    assert rows["overlap"] == "overlap sets similarity"
    assert rows["dtw"].startswith("dtw series distance radius=None,")
    assert " graphs true kernel iterations=" in rows["weisfeilerlehman"]
    assert "Sakoe and Chiba" in run("measures", "DTW")[1]


def test_a_mistyped_name_gets_a_suggestion(run):
    assert "'morgan'" in run("measures", "morgen")[2]
    with pytest.raises(AttributeError, match="'WeisfeilerLehman'"):
        _ = ss.WeisfeilerLehmann
    with pytest.raises(AttributeError, match="'KernelKMeans'"):
        _ = ss.learn.KernelKmeans


@dataclass
class Faulty(ss.PairMeasure):
    fault: str
    takes = ss.Vectors

    @property
    def is_psd(self):
        return True

    def pairs(self, x, y):
        values = x.values @ y.values.T
        return values + len(y) if self.fault == "batch" else values - 9 * (self.fault == "sign")


@pytest.mark.parametrize(
    ("fault", "message"),
    [("batch", "among fewer"), ("sign", "says is_psd"), ("", "by the definition")],
)
def test_the_contract_finds_a_faulty_measure(fault, message):
    with pytest.raises(AssertionError, match=message):
        ss.check_contract(Faulty(fault), np.eye(4), None if fault else lambda a, b: 1)
