"""The choice of a source, with every file already in the cache."""

import pytest

from structsim import datasets
from tests.io.test_formats import zipped
from tests.test_datasets import FILES


@pytest.fixture
def fetch(tmp_path, write):
    write("tu/X.zip", FILES["/tu/X.zip"])
    write("ucr/X.zip", zipped({f"X_{part}.ts": "@data\n1,2\n" for part in ("TRAIN", "TEST")}))
    write("ucr/Bare.zip", zipped({"Bare_TRAIN.txt": "1 2 3\n"}))
    return lambda name, **more: datasets.fetch(
        name, cache=tmp_path, mirror=tmp_path.as_uri(), **more
    )


def test_a_source_settles_a_name_that_two_have(fetch):
    assert [fetch("X", source=own).noun for own in ("tu", "ucr")] == ["graphs", "series"]


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("X", {"source": "ucrr"}, "did you mean 'ucr'"),
        ("bbbq", {"source": "moleculenet"}, "did you mean 'bbbp'"),
        ("X", {"source": "tu", "part": "test"}, "only a UCR set comes in parts"),
        ("bbbp", {"part": "test"}, "only a UCR set comes in parts"),
        ("Bare", {}, "Bare.zip lacks its .ts files"),
    ],
)
def test_a_refusal_says_why(fetch, name, options, message):
    with pytest.raises(ValueError, match=message):
        fetch(name, **options)
