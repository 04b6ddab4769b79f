import gzip
import textwrap

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from rdkit import Chem

import structsim as ss
from tests.conftest import ignore_notes

TABLE = "name,smiles,y\n001,CCO,1.5\nNA,c1ccccc1,-2\ncafé,[Na+].[Cl-],\n"
FASTA = ">a first\nACGT\nacgu\n>b\n>c\nNNAC\n"
TS = "@univariate false\n@classLabel true up down\n@data\n1,2:3,4:up\n5,?,7:8,9,10:down\n"


def smiles(molecules):
    return [Chem.MolToSmiles(molecule) for molecule in molecules]


def saved_forms(text):
    return [
        text.encode(),
        text.encode("utf-8-sig"),
        text.encode("utf-16"),
        text.encode("cp1252"),
        text.replace("\n", "\r\n").encode(),
        text.replace("\n", "\r").encode(),
        text.replace("\n", "\n\n").encode(),
        text.rstrip().encode(),
        gzip.compress(text.encode()),
    ]


@pytest.mark.parametrize(
    "content",
    [
        *saved_forms(TABLE),
        TABLE.replace(",", "\t"),
        TABLE.replace(",", ";").replace("1.5", "1,5"),
        TABLE.replace("-2", "\N{MINUS SIGN}2"),
        TABLE.replace(",", " , "),
        TABLE.replace("\n", ",,\n"),
        TABLE.replace("smiles", "Canonical_SMILES").replace("name", "ID"),
        TABLE.replace("smiles", "mol"),
        TABLE.replace("Cl-],", "Cl-],NaN"),
        "My compounds\n\n" + TABLE,
        "SMILES export,,\n,,\n" + TABLE.replace("smiles", "structure"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(write, content):
    molecules = ss.read(write("table.csv", content), target="y")
    assert smiles(molecules) == ["CCO", "c1ccccc1", "[Cl-].[Na+]"]
    assert list(molecules.ids) == ["001", "NA", "café"]
    assert_array_equal(molecules.target, [1.5, -2, np.nan])


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("junk,2", "not valid SMILES"),
        ("CC O,2", "space"),
        (",2", "blank"),
        ("CCOé,2", "not valid SMILES"),
        ("C(C)(C)(C)(C)C,2", "valence"),
        ("CC,2,5", "3 cells"),
    ],
)
def test_a_bad_row_goes_with_its_id_and_target(write, row, reason):
    path = write("table.csv", f"smiles,y\nCCO,1\n\n{row}\nc1ccccc1,3\n")
    with pytest.warns(ss.StructsimWarning, match="skipped 1 of 3") as notes:
        molecules = ss.read(path, target="y")
    assert len(notes) == 1
    assert (list(molecules.ids), list(molecules.target)) == (["1", "3"], [1, 3])
    [skipped] = molecules.skipped
    assert (skipped.line, skipped.id) == (4, "2")
    assert reason in skipped.reason
    with pytest.raises(ValueError, match=f"line 4.*{reason}"):
        ss.read(path, strict=True)


@pytest.mark.parametrize("header", ["", "SMILES Name\n", "#SMILES name\n"])
def test_a_smi_file_keeps_its_first_molecule_and_whole_names(write, header):
    molecules = ss.read(write("a.smi", f"{header}CC(=O)O acetic acid\nC[CH2] |^1:1| ethyl\nC\n"))
    assert list(molecules.ids) == ["acetic acid", "ethyl", "3"]


@pytest.mark.parametrize(
    "content",
    [
        "CCO\nCCN\n",
        "smiles\nCCO\nCCN\n",
        "CCO,1,2\nCCN,2,3\n",
        "CCO,\nCCN,a\n",
        ",mol\n0,CCO\n1,CCN\n",
    ],
)
def test_a_narrow_or_headless_table_loses_no_molecule(write, content):
    assert smiles(ss.read(write("a.csv", content))) == ["CCO", "CCN"]


@pytest.mark.parametrize(
    "content",
    [
        *saved_forms(FASTA),
        f"; note\n{FASTA}",
        FASTA.replace(">", "\ufeff>"),
        FASTA.replace("CG", "C G"),
    ],
)
def test_fasta_reads_the_same_however_it_was_saved(write, content):
    strings = ss.read(write("reads", content))
    assert (list(strings), list(strings.ids)) == (["ACGTacgu", "", "NNAC"], ["a", "b", "c"])
    assert (strings.alphabet, strings.target) == ("dna", None)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("width", [1, 7, 8, 9, 16, 61])
def test_fasta_and_fastq_lines_of_any_width_give_the_same_letters(write, width, end):
    rng = np.random.default_rng(width)
    reads = ["".join(rng.choice([*"ACGTn"], size)) for size in range(70)]
    bodies = [end.join(textwrap.wrap(read, width)) for read in reads]
    fasta = end.join(f">r{n}\tx{end}{body}" for n, body in enumerate(bodies))
    fastq = end.join(f"@r{n}{end}{b}{end}+{end}{b.replace('A', '@')}" for n, b in enumerate(bodies))
    for strings in (ss.read(write("a.fa", fasta)), ss.read(write("a.fq", fastq))):
        assert (list(strings), list(strings.ids)) == (reads, [f"r{n}" for n in range(70)])


def test_fasta_may_hold_any_text_or_be_masked(write):
    strings = ss.read(write("a.fa", ">é\nnaï\nve\n>b\nx y"), kind="text")
    assert (list(strings), list(strings.ids)) == (["naïve", "x y"], ["é", "b"])
    assert list(ss.read(write("a.fa", ">a\nACgt\n"), skip_masked=True)) == ["ACnn"]


def test_fasta_headers_that_repeat_are_the_target(write):
    path = write("a.fa", ">1\nMKV\n>0\nMKL\n>1\nM1K\n>1\nEEF\n>0\nPQ*\n")
    with pytest.warns(ss.StructsimWarning, match="line 5: '1' is not in the protein"):
        assert list(ss.read(path).target) == [1, 0, 1, 0]
    assert len(ss.read(path, kind="text")) == 5


def test_a_word_among_numeric_targets_is_pointed_out(write):
    path = write("a.csv", "smiles,y\n" + "".join(f"C,{y}\n" for y in [1, 2, 3, 4, 5, ">9"]))
    with pytest.warns(ss.StructsimWarning, match="'>9' is not a number"):
        assert ss.read(path, target="y").target[0] == "1"


@pytest.mark.parametrize(
    "heading", ["", "Gestures\n", "class t0 t1 t2 t3\n", "class 400 402 404 406\n"]
)
@pytest.mark.parametrize("delimiter", ["\t", ",", "  "])
def test_ucr_padding_is_dropped_and_gaps_are_interpolated(write, delimiter, heading):
    path = write("a.tsv", f"{heading}1 0 1 NaN NaN\n2 0 NaN 3 1\n".replace(" ", delimiter))
    with pytest.warns(ss.StructsimWarning, match="interpolated the gaps in 1 series"):
        series = ss.read(path)
    assert [points.tolist() for points in series] == [[0, 1], [0, 1.5, 3, 1]]
    assert (list(series.target), series.task) == ([1, 2], "classification")


@ignore_notes
@pytest.mark.parametrize("content", saved_forms(TS + "1,2:up\n1,x:3,4:up\n"))
def test_ts_files_have_channels_and_skip_bad_rows(write, content):
    series = ss.read(write("a.ts", content))
    assert [points.T.tolist() for points in series] == [[[1, 2], [3, 4]], [[5, 6, 7], [8, 9, 10]]]
    assert list(series.target) == ["up", "down"]
    assert [record.id for record in series.skipped] == ["3", "4"]


@ignore_notes
@pytest.mark.parametrize(
    ("name", "content"),
    [("a.csv", "C1CC\nCCN\nCCO\n"), ("a.ts", "@classLabel true a\n@data\n1:a\n1:2:a\n3:4:a\n")],
)
def test_a_bad_first_record_is_skipped_like_any_other(write, name, content):
    items = ss.read(write(name, content))
    assert (list(items.ids), [record.id for record in items.skipped]) == (["2", "3"], ["1"])


def test_classes_that_look_like_numbers_stay_apart_and_stay_classes(write):
    strings = ss.read(write("a.fa", ">1.1\nACGT\n>1.10\nACGT\n" * 2))
    assert (list(strings.target[:2]), strings.task) == (["1.1", "1.10"], "classification")


def test_a_name_with_spaces_does_not_shift_a_smi_files_target(write):
    molecules = ss.read(write("a.smi", "smiles name y\nCC(=O)O acetic acid 1.5\n"), target="y")
    assert (molecules.ids[0], molecules.target[0]) == ("acetic acid", 1.5)


@pytest.mark.parametrize(
    ("content", "note"),
    [
        ("smiles,name,y,z\nCCO,1.5,7\n", "fewer cells"),
        ("smiles,y\nC,yes\nCC,NA\n", "'NA' counts as a class"),
    ],
)
def test_doubtful_targets_are_pointed_out(write, content, note):
    with pytest.warns(ss.StructsimWarning, match=note):
        ss.read(write("a.csv", content), target="y")


def tu_folder(write, **changes):
    files = {
        "A": "1, 3\n3, 1\n3, 1\n2, 4\n4, 2\n",
        "graph_indicator": "1\n3\n1\n3\n3\n",
        "graph_labels": "1\n-1\n1\n",
        "node_labels": "7\n8\n9\n10\n11\n",
        "edge_labels": "0\n0\n0\n1\n1\n",
    }
    paths = [write(f"X/X_{name}.txt", text) for name, text in (files | changes).items()]
    return paths[0].parent


def test_a_tu_folder_keeps_empty_graphs_isolated_nodes_and_labels(write):
    graphs = ss.read(tu_folder(write))
    assert [list(dict(g.nodes(data="label")).values()) for g in graphs] == [
        [7, 9],
        [],
        [8, 10, 11],
    ]
    assert [list(g.edges(data="label")) for g in graphs] == [[(0, 1, 0)], [], [(0, 1, 1)]]
    assert list(graphs.target) == [1, -1, 1]


def test_tu_node_attributes_follow_their_nodes(write):
    graphs = ss.read(tu_folder(write, node_attributes="".join(f"{n}, 0.5\n" for n in range(5))))
    assert list(graphs[2].nodes(data="attributes")) == [(0, [1, 0.5]), (1, [3, 0.5]), (2, [4, 0.5])]


def test_tu_edges_that_stand_only_once_are_directed(write):
    with pytest.warns(ss.StructsimWarning, match="directed"):
        graphs = ss.read(tu_folder(write, A="3, 1\n", edge_labels="0\n"))
    assert list(graphs[0].edges) == [(1, 0)]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"A": "1, 2\n"}, "joins two graphs"),
        ({"A": "1, 1000000000000\n"}, "no node 1000000000000"),
        ({"A": "1, 3\n3, x\n"}, "X_A.txt, line 2"),
        ({"graph_indicator": "0\n"}, "no graph 0"),
        ({"graph_labels": "1\n"}, "1 line for 3 graphs"),
        ({"graph_labels": "0\n1\n-1\n1\n"}, "4 lines for 3 graphs"),
        ({"node_labels": "1\n"}, "1 line for 5 nodes"),
    ],
)
def test_a_damaged_tu_folder_is_refused(write, changes, message):
    with pytest.raises(ValueError, match=message):
        ss.read(tu_folder(write, **changes))


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.csv", "", {}, "is empty"),
        ("a.csv", b"\0\1\2\xff" * 9, {}, "not a text file"),
        ("a.csv", TABLE, {"target": "nme"}, "did you mean 'name'"),
        ("a.csv", TABLE, {"kind": "molecule"}, "did you mean 'molecules'"),
        ("a.csv", "a,b\nxx,yy\n", {}, "no column of SMILES"),
        ("a.csv", "smiles_a,smiles_b\nCCO,CCN\n", {}, "several columns.*--column"),
        ("a.csv", "smiles\njunk\n", {}, "no readable molecules"),
        ("a.csv", 'smiles,y\nC,"1\nCC,2\n', {}, "line 2.*quotes"),
        ("a.csv", "smiles;y\nC;1,234\n", {"target": "y"}, "decimals or thousands"),
        ("a.tsv", "0 1 2 3 4 5 6 7 8\n" * 2, {}, "header or an item"),
        ("a.fa", "ACGT\n", {}, "FASTA header"),
        ("a.fa", FASTA, {"target": "y"}, "'header'"),
        ("a.fa.gz", gzip.compress(FASTA.encode())[:-9], {}, "cut short"),
        ("a.ts", "@timeStamps true\n@data\n(1,2)\n", {}, "time stamps"),
        ("a.sdf", "x", {}, "not valid V2000 or V3000"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(write, name, content, options, message):
    with pytest.raises(ValueError, match=message):
        ss.read(write(name, content), **options)


def test_a_missing_file_suggests_its_neighbour(write):
    with pytest.raises(ValueError, match="did you mean 'bace.csv'"):
        ss.read(write("bace.csv", "").with_name("bacee.csv"))


@ignore_notes
@pytest.mark.parametrize(
    ("name", "items", "skipped"),
    [
        ("graphs/NCI1", 4110, 0),
        ("graphs/Cuneiform", 267, 0),
        ("graphs/IMDB-BINARY", 1000, 0),
        ("molecules/BBBP.csv", 2039, 11),
        ("molecules/ESOL_delaney-processed.csv", 1128, 0),
        ("molecules/CHEMBL2321810.smi", 1017, 0),
        ("sequences/formats/aster_blast.pro", 1, 0),
        ("sequences/formats/ls_orchid.fasta", 94, 0),
        ("sequences/genomes/zika_sequences.fasta", 34, 0),
        ("series/ECG5000/ECG5000_TRAIN.txt", 500, 0),
        ("series/JapaneseVowels/JapaneseVowels_TRAIN.ts", 270, 0),
        ("series/DodgerLoopGame/DodgerLoopGame_TEST.tsv", 138, 0),
    ],
)
def test_real_files_are_read_whole(real_data, name, items, skipped):
    collection = ss.read(real_data / name)
    assert (len(collection), len(collection.skipped)) == (items, skipped)


def test_both_formats_of_a_real_series_file_agree(real_data):
    stem = real_data / "series/PickupGestureWiimoteZ/PickupGestureWiimoteZ_TRAIN"
    ts, tsv = (ss.read(stem.with_suffix(ending)) for ending in (".ts", ".tsv"))
    assert_array_equal(ts.offsets, tsv.offsets)
    assert_array_equal(ts.values, tsv.values)
    assert_array_equal(ts.target, tsv.target)
