"""structsim explain, on the models that fit makes by default."""

from collections import Counter

import numpy as np
import pytest

import structsim as ss
from structsim import learn
from tests.cli.conftest import cells
from tests.conftest import EXAMPLES

pytestmark = pytest.mark.filterwarnings("default::structsim.StructsimWarning")

READS = EXAMPLES / "synthetic_reads.fasta"


@pytest.mark.parametrize(
    ("file", "target"),
    [
        (EXAMPLES / "synthetic_graphs", []),
        (EXAMPLES / "synthetic_molecules.csv", ["--target", "class"]),
        (EXAMPLES / "synthetic_molecules.csv", ["--target", "score"]),
        (READS, []),
    ],
)
def test_each_records_rows_add_up_to_its_score(run, file, target):
    assert run("fit", file, *target, "-o", "m.model")[0] == 0
    header, *rows = cells(run("predict", "m.model", file)[1]).tolist()
    column = header.index("score" if "score" in header else "prediction")
    expected = {str(record): float(row[column]) for record, row in enumerate(rows, 1)}
    for options in ([], ["--top", 2]):
        table, totals = cells(run("explain", "m.model", file, *options)[1]), Counter()
        for row in table[1:]:
            totals[row[0]] += float(row[-1])
        assert totals == pytest.approx(expected)
        assert ("class" in table[0]) == ("score" in header)
    assert len(table) == 1 + 6 * len(rows)


def test_the_weights_and_the_changes_of_reads_find_their_motif(run, tmp_path):
    run("fit", READS, "-o", "m.model")
    header, best, _ = cells(run("explain", "m.model", "--top", 1)[1]).tolist()
    assert (header, best[0]) == (["class", "feature", "weight"], "motif")
    assert best[1] in "TGACGTCATCGG CCGATGACGTCA"
    (tmp_path / "new.fa").write_text(">=1+1\nAAAA-TGACGTCATCGGAAAA\n")
    assert run("explain", "m.model", "new.fa", "--by", "changes", "-o", "out.csv")[0] == 0
    table = cells((tmp_path / "out.csv").read_text())
    assert ",".join(table[0]) == "record,id,class,position,letter,to_A,to_C,to_G,to_T"
    assert table[5].tolist() == ["1", "'=1+1", "motif", "5", "-", "", "", "", ""]
    assert (np.sort(table[7:16, 5:].astype(float))[:, :3] < 0).all()


def test_many_classes_each_get_weights_and_refusals_say_why(run):
    ss.save(learn.SVC(ss.Jaccard()).fit([{"=a"}, {"b"}, {"c"}], [1, 2, 3]), "sets.model")
    table = cells(run("explain", "sets.model", "--top", 1)[1])
    assert table[1::2, :2].tolist() == [["1", "'=a"], ["2", "b"], ["3", "c"]]
    table = cells(run("explain", "sets.model", "--class", 3, "--against", 2)[1])
    assert table[1:, 1].tolist() == ["c", "b"]
    ss.save(learn.KNeighborsClassifier(ss.Jaccard(), 1).fit([{1}, {2}], [0, 1]), "knn.model")
    for arguments, way_out in [
        (["knn.model"], "fit an SVM"),
        (["sets.model", "--by", "parts"], "give a FILE"),
        (["sets.model", READS, "--by", "parts", "--top", 1], "leave it out"),
        (["sets.model", "--class", 4], "no class '4'"),
    ]:
        status, output, notes = run("explain", *arguments)
        assert (status, output) == (2, "")
        assert way_out in notes


def test_a_skipped_record_keeps_its_number(run, write):
    ss.save(learn.KernelRidge(ss.Morgan()).fit(["CO", "CN"], [0, 1]), "m.model")
    _, output, notes = run("explain", "m.model", write("new.csv", "smiles\nCO\nC(\nN\nCCC\n"))
    assert "".join(cells(output)[1:, 0]) == "111334444"
    assert "skipped 1" in notes
