"""Vectors and series from tables, ARFF and NumPy's files."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import structsim as ss
from tests.conftest import ignore_notes

ARFF = "@relation r\n{}@attribute kind {{up,down}}\n@data\n{}"
LONG = "id,time,value,label\nb,10,3,up\na,1,5,down\nb,9,2,up\na,2,6,down\nb,11,4,up\n"


def values(items):
    return [item.tolist() for item in items]


@pytest.mark.parametrize(
    "content",
    [
        "id,a,b,class\n7,1.5,2,y\n9,3,4,n\n",
        "Results\n\nID;a;b;Class;\n7;1,5;2;y;\n9;3;4;n;\n",
        "label,a,sample_id,b\ny,1.5,7,2\nn,3,9,4\n",
        ",a,b,class\n7,1.5,2,y\n9,3,4,n\n",
        ",PatientID,a,b,class\n0,7,1.5,2,y\n1,9,3,4,n\n",
    ],
)
def test_ids_and_classes_are_not_taken_for_values(write, content):
    vectors = ss.read(write("a.csv", content))
    assert (vectors.noun, values(vectors)) == ("vectors", [[1.5, 2], [3, 4]])
    assert (list(vectors.ids), list(vectors.target)) == (["7", "9"], ["y", "n"])


@pytest.mark.parametrize("ids", ["{}", "s{}"])
def test_a_large_table_is_read_to_the_last_bit(write, ids):
    rng = np.random.default_rng(0)
    block = rng.normal(size=(5000, 2)) * 10.0 ** rng.integers(-50, 50, (5000, 2))
    rows = [f"{a!r},{ids.format(n)},{b!r}\n" for n, (a, b) in enumerate(block.tolist())]
    rows[-1], block[-1] = "+.5,last,007\n", [0.5, 7]
    assert_array_equal(ss.read(write("a.csv", "p,id,q\n" + "".join(rows))).values, block)


def test_arff_cells_may_be_quoted_and_followed_by_comments(write):
    head = "@attribute 'a b' real\n@attribute c real\n@attribute k {'x, y', z}\n@data\n"
    vectors = ss.read(write("a.arff", head + "1, 2, 'x, y' % one\n3\t4\tz\n"))
    assert (values(vectors), list(vectors.target)) == ([[1, 2], [3, 4]], ["x, y", "z"])
    with pytest.raises(ValueError, match="line 5.*'w' is not declared"):
        ss.read(write("a.arff", head + "1,2,w\n"))


def test_a_class_called_y_is_no_header(write):
    vectors = ss.read(write("a.csv", "1.5,2,n\n3,4,y\n5,6,y\n"))
    assert (values(vectors), list(vectors.target)) == ([[1.5, 2], [3, 4], [5, 6]], [*"nyy"])


def test_y_beside_x_is_a_coordinate(write):
    vectors = ss.read(write("a.csv", "x,y\n1,2\n3,4\n"))
    assert (values(vectors), vectors.target) == ([[1, 2], [3, 4]], None)


@pytest.mark.parametrize("row", ["b,,2,0", "b,x1,2,0", "b,inf,2,0", "b,1,2,0,9"])
def test_a_bad_vector_goes_with_its_id_and_target(write, row):
    with pytest.warns(ss.StructsimWarning, match="skipped 1 of 3.*line 3"):
        vectors = ss.read(write("a.csv", f"id,p,q,z\na,1,2,5\n{row}\nc,3,4,6\n"), target="z")
    assert (list(vectors.ids), list(vectors.target)) == (["a", "c"], [5, 6])


def test_columns_named_as_steps_are_series(write):
    series = ss.read(write("a.csv", "name,t0,t1,t2\na,1,2,3\nb,4,5,\n"))
    assert (series.noun, values(series)) == ("series", [[1, 2, 3], [4, 5]])


def test_long_rows_of_bits_are_sets(write):
    path = write("a.csv", "a,b,c,d,e,f,g,h\n1,0,0,0,0,0,0,1\n0,1,0,0,0,0,0,0\n")
    assert list(ss.read(path)) == [{0, 7}, {1}]


def test_classes_in_scientific_notation_are_whole_numbers(write):
    series = ss.read(write("a.txt", "  1.0000000e+00  0.5  2\n  1.1000000e+01  3  4\n"))
    assert (series.target.tolist(), series.target.dtype.kind) == ([1, 11], "i")


@pytest.mark.parametrize("firsts", [range(20), [0.5, 1.5] * 10])
def test_a_first_column_that_could_be_anything_is_not_guessed(write, firsts):
    path = write("my_table.csv", "".join(f"{first},1,2\n" for first in firsts))
    with pytest.raises(ValueError, match="classes, ids or values"):
        ss.read(path)
    assert ss.read(path, kind="vectors")[1].tolist() == [firsts[1], 1, 2]


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (LONG, {}),
        (LONG, {"column": "value"}),
        (LONG.replace("id,time,value", "unique_id,ds,y"), {}),
        (LONG.replace("id,", "patient_id,"), {}),
        (LONG.replace("id,", "who,"), {"id_column": "who"}),
    ],
)
def test_a_long_table_is_sorted_by_time_within_each_id(write, content, options):
    series = ss.read(write("a.csv", content), **options)
    assert values(series) == [[2, 3, 4], [5, 6]]
    assert (list(series.ids), list(series.target)) == (["b", "a"], ["up", "down"])


def test_a_long_table_has_channels_and_dates(write):
    path = write("a.csv", ",id,date,u,v\n0,a,2024-02-01,1,2\n1,a,2024-01-31,3,4\n")
    assert values(ss.read(path)) == [[[3, 4], [1, 2]]]


@pytest.mark.parametrize(("row", "reason"), [("a,2,7,down", "one time"), ("a,3,7,up", "targets")])
def test_a_series_that_contradicts_itself_is_skipped(write, row, reason):
    with pytest.warns(ss.StructsimWarning, match=reason):
        assert list(ss.read(write("a.csv", LONG + row)).ids) == ["b"]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("id,date,v\na,01/02/2024,1\na,02/01/2024,2\n", {}, "2024-01-31"),
        ("id,p,q\na,1,2\nb,3,4\n", {"column": "p"}, "leave out the column"),
        ("id,b,a\na,0.5,1\nb,1,0.5\n", {}, "in another order"),
        ("id,t,v\na,1,1\na,2,2\na,,3\n", {}, "line 4: the time is blank"),
        ('id,p,q\na,"1,234",5\nb,999,6\n', {}, "decimals or thousands"),
        ("id;t;v\na;1;999\na;2;1,234\n", {}, "decimals or thousands"),
        ("source;target;weight\na;b;1,234\n", {}, "decimals or thousands"),
        ("@relation r\n@attribute a numeric\n@data\n1\n1,5\n", {}, "line 5.*more values"),
        ("id,1,2\n", {}, "no rows"),
    ],
)
def test_a_table_in_doubt_is_refused(write, content, options, message):
    with pytest.raises(ValueError, match=message):
        ss.read(write("a.csv", content), **options)


@pytest.mark.parametrize("indent", ["", "  "])
def test_arff_rows_are_series_with_the_last_attribute_as_class(write, indent):
    steps = "".join(f"@attribute att{n} numeric\n" for n in (1, 2, 3))
    text = ARFF.format(steps, "1,2,3,up\n% a comment\n\n4,5,?,down\n")
    series = ss.read(write("a.arff", text.replace("\n", f"\n{indent}")))
    assert (values(series), list(series.target)) == ([[1, 2, 3], [4, 5]], ["up", "down"])


def test_a_relational_attribute_holds_the_channels(write):
    inner = "@attribute s relational\n@attribute a numeric\n@attribute b numeric\n@end s\n"
    series = ss.read(write("a.arff", ARFF.format(inner, "'1,2\\n3,4',up\n'5,6\\n7,8',down\n")))
    assert values(series) == [[[1, 3], [2, 4]], [[5, 7], [6, 8]]]
    assert list(series.target) == ["up", "down"]


@pytest.mark.parametrize(
    ("array", "kind", "noun", "last"),
    [
        ([[1, 2, 3], [4, 5, np.nan]], None, "series", [4, 5]),
        ([[[1, 2], [3, 4], [5, 6]]], None, "series", [[1, 2], [3, 4], [5, 6]]),
        ([[1, 2], [2, 4]], "vectors", "vectors", [2, 4]),
        ([[True, False, True]], None, "sets", {0, 2}),
    ],
)
def test_an_arrays_rows_are_the_items(tmp_path, array, kind, noun, last):
    np.save(tmp_path / "a.npy", array)
    items = ss.read(tmp_path / "a.npy", kind=kind)
    assert items.noun == noun
    assert_array_equal(items[-1], last)


@pytest.mark.parametrize(
    ("array", "message"),
    [(np.array([{}]), "no plain array"), (np.ones((2, 3, 50)), "length, channels")],
)
def test_pickles_and_channels_first_are_refused(tmp_path, array, message):
    np.save(tmp_path / "a.npy", array)
    with pytest.raises(ValueError, match=message):
        ss.read(tmp_path / "a.npy")


@ignore_notes
@pytest.mark.parametrize(
    ("name", "endings"),
    [
        ("GunPoint", (".tsv", ".arff")),
        ("BasicMotions", (".ts", ".arff")),
        ("ECG5000", (".tsv", ".txt")),
    ],
)
def test_a_real_sets_formats_agree(real_data, name, endings):
    one, other = (ss.read(real_data / f"series/{name}/{name}_TRAIN{ending}") for ending in endings)
    np.testing.assert_allclose(one.values, other.values, atol=1e-6)
    assert list(map(str, one.target)) == list(map(str, other.target))


def test_remarks_and_a_total_are_left_out(write):
    content = "id,p,q,class,note\na,1,2,up,ok\nb,3,4,down,redo\nTotal,4,6,,\n"
    with pytest.warns(ss.StructsimWarning) as notes:
        assert values(ss.read(write("a.csv", content))) == [[1, 2], [3, 4]]
    assert "'note' hold text" in str(notes[0].message)
    assert "sums up" in str(notes[1].message)


def test_codes_with_underscores_are_no_numbers(write):
    with pytest.warns(ss.StructsimWarning, match="'batch' hold text"):
        vectors = ss.read(write("a.csv", "batch,a,b\n2020_01,1,2\n2020_02,3,4\n"))
    assert values(vectors) == [[1, 2], [3, 4]]
    with pytest.raises(ValueError, match="cannot be put in order"):
        ss.read(write("a.csv", "id,time,v\na,1_10,2\na,2_1,4\n"))


def test_arff_classes_may_hold_percent_signs_and_commas(write):
    head = "@attribute a real\n@attribute b real\n@attribute k {5%,10%,'x,y'}\n@data\n"
    vectors = ss.read(write("a.arff", head + "1,2,5%\n1,2,10% % a remark\n1\t2\t'x,y'\n"))
    assert list(vectors.target) == ["5%", "10%", "x,y"]


@pytest.mark.parametrize("row", ["'1,2\\n3,4'\tup", "'1\t2\\n3\t4',up", "'1,2\\r\\n3,4',up"])
def test_a_relational_row_may_have_tabs_or_windows_line_ends(write, row):
    inner = "@attribute s relational\n@attribute a numeric\n@attribute b numeric\n@end s\n"
    assert values(ss.read(write("a.arff", ARFF.format(inner, row)))) == [[[1, 3], [2, 4]]]
