"""The compiled-code cache, tried on a copy of the package in fresh processes."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import structsim

FIRST_ID = "import structsim as ss; print(ss.features(ss.Spectrum(1), ['a']).columns.ids[0])"


@pytest.fixture
def package(tmp_path):
    source, ignored = Path(structsim.__file__).parent, shutil.ignore_patterns("__pycache__")
    return shutil.copytree(source, tmp_path / "structsim", ignore=ignored)


def run(package, code, **variables):
    environment = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"} | variables
    command = [sys.executable, "-B", "-c", code]
    return subprocess.check_output(command, cwd=package.parent, env=environment, text=True).split()


def test_the_cache_is_used_until_a_helper_in_another_file_changes(package):
    code = f"{FIRST_ID}; print(len(ss.measures.string.windows._widen.stats.cache_hits))"
    code = f"import structsim.measures.string.windows; {code}"
    first, hits = run(package, code)
    assert hits == "0"
    assert run(package, code) == [first, "1"]
    helper = package / "compiled" / "hashing.py"
    helper.write_text(helper.read_text().replace("np.uint64(31)", "np.uint64(29)"))
    cached = len(list(package.rglob("*.nbi")))
    assert run(package, code)[0] != first
    assert len(list(package.rglob("*.nbi"))) == cached


def test_it_runs_with_nowhere_to_keep_a_cache(package):
    # Files in the folders' places stop even a superuser.
    for folder in [path.parent for path in package.rglob("__init__.py")]:
        (folder / "__pycache__").touch()
    nowhere = str(package / "py.typed")
    expected = structsim.features(structsim.Spectrum(1), ["a"]).columns.ids[0]
    assert run(package, FIRST_ID, HOME=nowhere, XDG_CACHE_HOME=nowhere) == [str(expected)]


def test_text_has_the_same_ids_in_every_process(package):
    code = "from structsim.data.labels import content_hash as h; print(h(('a', frozenset('xyz'))))"
    assert run(package, code, PYTHONHASHSEED="1") == run(package, code, PYTHONHASHSEED="2")
