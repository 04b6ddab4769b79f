"""Options that are seldom used, and those that do not go together."""

import pytest

import structsim as ss
from structsim import learn

ROWS = [f"r{n},{'ACGT' * n}{'GC' * (n % 2 + 3)},{n / 3},{n % 4}" for n in range(1, 13)]


@pytest.fixture(autouse=True)
def _files(write, tmp_path):
    write("a.csv", "\n".join(["id,sequence,y,batch", *ROWS]))
    write("blank.csv", "smiles,y\nCCO,\nCN,\n")
    write("K.csv", "id,a,b\na,1,0.5\nb,0.5,1\n")
    write("v.csv", "u,v\n1.5,2\n3,4\n")
    write("q.fa", ">q\nACGTAC\n")
    ss.save(learn.KernelPCA(ss.Spectrum(1)).fit(["AC", "GT"]), tmp_path / "pca")
    ss.save(ss.Database(ss.Spectrum(2), ["ACGT", "GGCC"]), tmp_path / "db")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("", "Usage"),
        ("gram a.csv -m spectrum -m mismatch", "only evaluate compares measures"),
        ("gram a.csv --strip-salts", "are for molecules"),
        ("gram a.csv -m levenshtein --normalize", "is a distance"),
        ("cluster K.csv -k 2 -m linear", "is a precomputed matrix"),
        ("cluster a.csv -k 2 --method dbscan --set eps=1,2", "give eps one value"),
        ("evaluate a.csv --target y -m spectrum -m mismatch -o p.csv", "of one measure"),
        ("evaluate a.csv --target y -o p.txt", "must end in .csv"),
        ("evaluate a.csv --target y --set C", "has no value"),
        ("evaluate a.csv --target y --split scaffold --groups batch", "give one"),
        ("predict pca a.csv", "predicts nothing"),
        ("search ACGT a.csv --threshold 2", "nothing can pass"),
        ("search 1,2 v.csv --kind vectors", "cannot be typed in"),
        ("search ACGT db --target y", "searched as it is"),
        ("pick a.csv -n 2 --start z", "has no item 'z'"),
    ],
)
def test_a_mistake_is_named(run, command, message):
    status, _, notes = run(*command.split())
    assert (status, message in notes) == (2, True), notes


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("inspect a.csv --target y", "numbers, 0.333"),
        ("inspect blank.csv --target y", "all blank"),
        ("search q.fa a.csv --column sequence", "r1"),
        ("search ACGT db -m levenshtein", "distance"),
    ],
)
def test_a_command_prints(run, command, expected):
    status, printed, notes = run(*command.split())
    assert (status, expected in printed) == (0, True), printed + notes


def test_evaluate_writes_each_items_prediction(run, tmp_path):
    command = "evaluate a.csv --target y --folds 2 --set C=1 -o p.csv"
    assert run(*command.split())[0] == 0
    header, *lines = (tmp_path / "p.csv").read_text().splitlines()
    assert header == "id,target,prediction"
    assert sorted(line.split(",")[0] for line in lines) == sorted(f"r{n}" for n in range(1, 13))
