import pytest

import structsim as ss
from tests.conftest import EXAMPLES


@pytest.mark.parametrize("ending", ["npz", "mat"])
def test_a_test_matrix_must_have_the_training_items_as_columns(run, ending):
    reads, kernel = ss.read(EXAMPLES / "synthetic_reads.fasta"), ss.Spectrum(4).normalized()
    train, test = reads[:80], reads[80:]
    ss.write(f"train.{ending}", ss.gram(kernel, train), train)
    for columns, status in ((train, 0), (train[::-1], 2)):
        ss.write(f"test.{ending}", ss.gram(kernel, test, columns), test, columns)
        found, _, notes = run("evaluate", f"train.{ending}", "--test", f"test.{ending}")
        assert (found, "in the same order" in notes) == (status, status == 2)
