"""What the pages say of series, numbers, noise and searches that find nothing."""

import base64
import re
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from bs4 import BeautifulSoup

import structsim as ss
from structsim import learn
from tests.conftest import EXAMPLES, ignore_notes

pytestmark = ignore_notes


@pytest.fixture
def page(run, monkeypatch):
    """Figures take most of a page's time, so only their artists are made."""
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda *_, **__: None)

    def page(*command):
        status, _, notes = run(*command, "--report", "page.html")
        assert status == 0, notes
        return BeautifulSoup(Path("page.html").read_text(), "html.parser")

    return page


def words_of(page):
    return " ".join(page.body.text.split())


def lines_of(rows):
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


def test_a_regression_shows_its_largest_mistake_first(page, write):
    rows = [["y", "x"], *([1000.5 + n + 40 * (n == 7), n] for n in range(20))]
    path = write("a.tsv", lines_of(rows))
    found = page("evaluate", path, "--target", "y", "--folds", 2, "--model", "knn")
    words = words_of(found)
    assert "Perfect predictions lie on the dashed line" in words
    assert re.search(r"is ([\d,.]+), predicted", words)[1] == "1,047.5"


@pytest.mark.parametrize(
    ("far", "eps", "sentence"),
    [
        ([50], 3, "The other 1 is noise"),
        ([50, 90], 3, "The other 2 are noise"),
        ([], 0.1, "None of the 4 series has enough neighbours"),
    ],
)
def test_noise_is_counted(page, write, far, eps, sentence):
    path = write("a.tsv", lines_of([0, n, n] for n in [0, 1, 10, 11, *far]))
    options = ["--method", "dbscan", "--eps", eps, "--min-samples", 2]
    assert sentence in words_of(page("cluster", path, *options))


def test_a_series_is_drawn_by_its_first_channel_and_aligned_with_its_hit(page, write):
    header = "@univariate false\n@classLabel true a b\n@data\n"
    path = write("a.ts", header + "0,4,2:9,9,0:a\n0,3,2:9,8,0:b\n")
    found = page("search", path, path)
    words = words_of(found)
    assert "Queries with a hit: 2 of 2" in words
    assert f"distance {2**0.5:.3g}; target b; the first channel" in words
    assert words.count("above its best hit") == 2
    drawn = base64.b64decode(found.img["src"].partition(",")[2]).decode()
    assert re.findall(r",([\d.]+)", drawn) == ["85.0", "5.0", "45.0"]


@pytest.mark.parametrize(
    ("queries", "options", "sentence"),
    [
        ("x y\n", ["--threshold", 0.5], "Nothing among the 30 sets is close enough."),
        ("x y\n", [], "None of the 30 sets has any similarity to the query."),
        ("x y\nx z\n", [], "None of the 30 sets has any similarity to any query."),
        ("a b3\n", ["--threshold", 1], "There is 1 hit in all."),
        ("a b3\n" * 26, [], "up to 7 hits for up to 25 queries"),
    ],
    ids=["far", "unlike", "all unlike", "one", "many"],
)
def test_a_search_says_how_much_it_found(page, write, queries, options, sentence):
    library = write("library.txt", "".join(f"a b{n}\n" for n in range(30)))
    found = page("search", write("queries.txt", queries), library, "--kind", "sets", *options)
    assert sentence in words_of(found)


def test_many_classes_and_many_dots_are_cut_short_with_a_word(page, write, monkeypatch):
    monkeypatch.setattr("structsim.report.cards._MOST_DOTS", 20)
    path = write("a.tsv", lines_of([f"c{n // 4}", n, n] for n in range(36)))
    found = page("evaluate", path, "--folds", 2, "--model", "knn")
    assert "The 8 largest classes." in words_of(found)
    assert "These are 20 of them." in words_of(found)
    assert len(found.find_all("circle")) == 20


def test_subtrees_are_explained_and_further_classes_counted(page, monkeypatch):
    monkeypatch.setattr("structsim.report.explanation_page._MOST_CLASSES", 1)
    graphs = [np.ones((size, size)) - np.eye(size) for size in (2, 3, 4)]
    ss.save(learn.SVC(ss.WeisfeilerLehman(1)).fit(graphs, list("abc")), "model")
    words = words_of(page("explain", "model"))
    assert "These are 1 of 3 classes" in words
    assert "followed in brackets by its neighbours" in words


def test_test_items_of_one_class_get_no_curves(page, write):
    known = write("a.tsv", lines_of([n % 2, n, n] for n in range(12)))
    words = words_of(page("evaluate", known, "--test", write("b.tsv", "1\t1\t1\n1\t3\t3\n")))
    assert "Confusion matrix" in words
    assert "ROC curve" not in words


def test_features_that_lie_nowhere_are_shown_as_bars(page):
    graphs = ss.read(EXAMPLES / "synthetic_graphs")[:12]
    ss.save(model := learn.SVC(ss.Graphlets()).fit(graphs, np.arange(12) % 2), "model")
    nx.write_graphml(graphs[0], "one.graphml")
    value = model.decision_function(graphs[:1])[0]
    assert f"value {value:.3g} for" in words_of(
        page("explain", "model", "one.graphml", "--by", "features")
    )


def test_plain_text_is_explained_letter_by_letter(page, run, write):
    path = write("a.csv", "text,y\n" + "the cat sat,a\nmy dog ran,b\n" * 3)
    assert run("fit", path, "--target", "y", "--kind", "text", "-o", "model")[0] == 0
    words = words_of(page("explain", "model", path))
    assert "Measure: spectrum" in words
    assert words.count("is the intercept") == 6
