"""Molecules, sequences and sets; several files as one; targets from a second table."""

import gzip

import numpy as np
import openpyxl
import pytest
from numpy.testing import assert_array_equal
from rdkit import Chem

import structsim as ss
from tests.conftest import ignore_notes
from tests.io.damage import zipped
from tests.io.test_reading import saved_forms, smiles

FASTQ = "@a one\nACGT\n+\n@III\n@b\nGG\nCC\n+b\n+I\nII\n"


def sdf(*records, v3000=False):
    text = ""
    for title, written, value in records:
        molecule = Chem.MolFromSmiles(written)
        molecule.SetProp("_Name", title)
        block = Chem.MolToMolBlock(molecule, forceV3000=v3000)
        text += block + f">  <pIC50>  (1)\n{value}\n\n" * bool(value) + "$$$$\n"
    return text


@pytest.mark.parametrize("v3000", [False, True])
@pytest.mark.parametrize("name", ["a.sdf", "download"])
def test_sdf_properties_stay_with_their_molecules(write, name, v3000):
    records = ("a", "CCO", "1.5"), ("", "CN", ""), ("c", "C[Si]", "7"), ("d", "CS", "-2")
    text = sdf(*records, v3000=v3000).replace("Si", "Qq").replace("$\n", "$\n\n")
    with pytest.warns(ss.StructsimWarning, match="skipped 1 of 4"):
        molecules = ss.read(write(name, text.replace("\n", "\r\n")), target="PIC50")
    assert (smiles(molecules), list(molecules.ids)) == (["CCO", "CN", "CS"], ["a", "2", "d"])
    assert_array_equal(molecules.target, [1.5, np.nan, -2])


@ignore_notes
def test_sdf_records_that_run_together_are_skipped(write):
    text = sdf(("a", "C", "1"), ("b", "N", "2"), ("c", "O", "3")).replace("$$$$\n", "", 1)
    molecules = ss.read(write("a.sdf", text), target="pIC50")
    assert (list(molecules.ids), list(molecules.target)) == (["c"], [3])


def test_a_spreadsheet_reads_like_its_table(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Batch 7"], [], ["ID", "Smiles", "y"], [17, " CCO ", 0.1], [], ["007", "CN", 2]):
        book.active.append(row)
    book.create_sheet("notes").append(["made on Monday"])
    book.save(tmp_path / "a.xlsx")
    with pytest.warns(ss.StructsimWarning, match="2 filled sheets"):
        molecules = ss.read(tmp_path / "a.xlsx", target="y")
    assert (smiles(molecules), list(molecules.ids)) == (["CCO", "CN"], ["17", "007"])
    assert list(molecules.target) == [0.1, 2]


def test_fingerprints_count_from_the_lowest_bit(write):
    path = write("a.fps", "#FPS1\n#num_bits=12\n0108\tfirst one\n00f0\tspill\n0600\tb\tmore\n")
    with pytest.warns(ss.StructsimWarning, match="line 4.*12 bits"):
        sets = ss.read(path)
    assert (list(sets), list(sets.ids)) == ([{0, 11}, {1, 2}], ["first one", "b"])


@pytest.mark.parametrize("name", ["a.fq", "reads"])
@pytest.mark.parametrize(
    "content", [FASTQ, *saved_forms(FASTQ)[1:6], gzip.compress(FASTQ.encode())]
)
def test_fastq_qualities_are_not_taken_for_headers(write, name, content):
    reads = ss.read(write(name, content))
    assert (list(reads), list(reads.ids)) == (["ACGT", "GGCC"], ["a", "b"])


@pytest.mark.parametrize(
    ("target", "values"),
    [("2", ["x", "y"]), ("-1", ["host=cat", "host=dog"]), ("host", ["cat", "dog"])],
)
def test_a_fasta_target_is_a_field_or_a_key(write, target, values):
    path = write("a.fa", ">a|x host=cat\nACGT\n>b|y host=dog\nACGA\n")
    assert list(ss.read(path, target=target).target) == values


@pytest.mark.parametrize(
    ("content", "options", "items", "alphabet"),
    [
        ("ACGTAC\nggtaca\n", {}, ["ACGTAC", "ggtaca"], "dna"),
        ("the cat, sat\non a mat\n", {}, ["the cat, sat", "on a mat"], "text"),
        ("a phone\n+44 20\n", {"kind": "text"}, ["a phone", "+44 20"], "text"),
        ("id,peptide\n1,MKVLFEEPQ\n2,MKPLFEIQQ\n", {}, ["MKVLFEEPQ", "MKPLFEIQQ"], "protein"),
        ("id,text,y\n1,red fox,1\n2,a hen,0\n", {}, ["red fox", "a hen"], "text"),
        ("n,note\n1,red fox\n2,a hen\n", {"column": "note"}, ["red fox", "a hen"], "text"),
        ("n,zip\n1,0123\n2,45\n", {"column": "zip", "kind": "text"}, ["0123", "45"], "text"),
    ],
)
def test_strings_come_from_lines_or_a_column(write, content, options, items, alphabet):
    strings = ss.read(write("a.txt", content), **options)
    assert (list(strings), strings.alphabet) == (items, alphabet)


@pytest.mark.parametrize(
    ("name", "content", "options", "items"),
    [
        ("a.txt", "milk tea\ntea 7\n", {}, [{"milk", "tea"}, {"tea", 7}]),
        ("a.csv", "oat milk,tea\ntea\n", {}, [{"oat milk", "tea"}, {"tea"}]),
        ("a.csv", "0,1,1\n1,0,0", {}, [{1, 2}, {0}]),
        ("a.txt", "0,1,1\n1,0,0\n", {}, [{1, 2}, {0}]),
        ("a.csv", "id,tags\na,x;y\nb,z\n", {"column": "tags"}, [{"x", "y"}, {"z"}]),
    ],
)
def test_sets_come_from_lines_a_grid_or_a_column(write, name, content, options, items):
    assert list(ss.read(write(name, content), kind="sets", **options)) == items


def test_each_file_is_a_class(write):
    files = {"class_A.txt": "ACGTAC\nACGTAA\n", "class_B.txt": "GGGGCC\n"}
    paths = [write(f"reads/{name}", text) for name, text in files.items()]
    for source in (paths, paths[0].parent, write("reads.zip", zipped(files))):
        reads = ss.read(source)
        assert list(reads) == ["ACGTAC", "ACGTAA", "GGGGCC"]
        assert list(reads.ids) == ["class_A:1", "class_A:2", "class_B:1"]
        assert list(reads.target) == ["class_A", "class_A", "class_B"]


@ignore_notes
def test_several_files_keep_their_own_targets_and_skipped_records(write):
    paths = [write("a.csv", "smiles,y\nC,1\n"), write("b.csv", "y,smiles\n2,junk\n3.5,N\n")]
    molecules = ss.read(paths, target="y")
    assert (smiles(molecules), list(molecules.target)) == (["C", "N"], [1, 3.5])
    assert [(own.position, own.reason[:5]) for own in molecules.skipped] == [(1, "b.csv")]
    assert list(ss.read(paths, target="file").target) == ["a", "b"]


def test_a_folder_is_not_read_twice(write):
    folder = write("data/a.fa", ">a\nACGT\n").parent
    write("data/old/a.fa", ">a\nACGA\n")
    with pytest.warns(ss.StructsimWarning, match="left out 1 file in deeper"):
        assert list(ss.read(folder)) == ["ACGT"]
    write("data/a.fq", FASTQ)
    with pytest.raises(ValueError, match="several formats"):
        ss.read(folder)


def test_files_of_different_kinds_are_not_joined(write):
    with pytest.raises(ValueError, match="dna strings and b.smi molecules"):
        ss.read([write("a.fa", ">a\nACGT\n"), write("b.smi", "CCO\n")])


@pytest.mark.parametrize("header", ["y;compound\n", "Assay 4\n\ny;compound\n", ""])
def test_targets_are_joined_by_id_and_strays_are_reported(write, header):
    table = write("y.csv", f"{header}3,5;c\n9;z\n1;a\n")
    with pytest.warns(ss.StructsimWarning) as notes:
        molecules = ss.read(write("a.smi", "C a\nN b\nO c\n"), targets=table)
    assert_array_equal(molecules.target, [1, np.nan, 3.5])
    assert [str(note.message) for note in notes] == [
        "y.csv: 1 item without a row, whose target is blank (first id: 'b')",
        "y.csv: 1 row without an item (first id: 'z')",
    ]


@ignore_notes
def test_a_lone_column_of_targets_goes_by_order_past_skipped_records(write):
    path, table = write("a.smi", "C\nC1\nO\n"), write("y.txt", "y\n1\n2\n3\n")
    molecules = ss.read(path, targets=table, task="classification")
    assert (list(molecules.target), molecules.task) == ([1, 3], "classification")


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("id,y\n1,5\n2,6\n1,7\n", "line 4.*another target"),
        ("id,y\nq,5\n", "no column of y.csv holds the items' ids"),
        (",y\n0,5\n1,6\n2,7\n", "no column of y.csv holds the items' ids"),
        ("id,y,z\n1,5,6\n", "name one as the target"),
        ("id,y\n1,\n2,\n3,\n", "holds no targets"),
        ("5\n6\n", "2 targets and no ids, for 3"),
        ("kind\nacid\n\nbase\n", "header or a target"),
    ],
)
def test_targets_that_could_shift_are_refused(write, table, message):
    with pytest.raises(ValueError, match=message):
        ss.read(write("a.smi", "C\nN\nO\n"), targets=write("y.csv", table))


@pytest.mark.parametrize("name", ["a.fa.gz", "a.zip", "a.xlsx", "a.npz"])
def test_an_archive_that_expands_enormously_is_refused(write, monkeypatch, name):
    monkeypatch.setattr("structsim.io.text._ALWAYS_ALLOWED", 2**16)
    text = b">a\n" + b"A" * 2**20
    content = gzip.compress(text) if name.endswith(".gz") else zipped({"a.fa": text})
    with pytest.raises((ValueError, MemoryError), match="more than 100 times"):
        ss.read(write(name, content))


def test_an_archive_writes_nothing_outside_its_folder(write, tmp_path):
    path = write("a.zip", zipped({f"{'../' * 20}{tmp_path}/out.fa": ">a\nACGT\n"}))
    assert list(ss.read(path)) == ["ACGT"]
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.fq", FASTQ[:-3], {}, "record 2"),
        ("a.fq", FASTQ.replace("+b", "+c"), {}, "line 8, record 2.*another record"),
        ("a.fq", FASTQ + "@c\nAC\n", {}, "record 3.*ends before the qualities"),
        ("a.fq", FASTQ + "AC\n", {}, "line 11, record 3.*header"),
        ("a.fps", "#num_bits=999999999999\n00\n", {}, "the limit is"),
        ("a.xlsx", "smiles\nC\n", {}, "not a readable spreadsheet"),
        ("a.zip", zipped({"a.fa": ">a\nAC\n"})[:-9], {}, "cut short"),
        ("a.sdf", sdf(("a", "C", "1")), {"target": "pIC5"}, "did you mean 'pIC50'"),
        ("a.fa", ">a\nAC\n", {"kind": "matrix"}, "holds strings, and not matrix"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(write, name, content, options, message):
    with pytest.raises(ValueError, match=message):
        ss.read(write(name, content), **options)


@ignore_notes
@pytest.mark.parametrize(
    ("name", "targets", "target", "first"),
    [
        ("molecules/CHEMBL2321810.smi", "CHEMBL2321810_act.csv", None, 5.48),
        ("sequences/genomes/zika_sequences.fasta", "zika_metadata.tsv", "country", "Panama"),
    ],
)
def test_real_targets_are_joined(real_data, name, targets, target, first):
    path = real_data / name
    assert ss.read(path, target, targets=path.with_name(targets)).target[0] == first
