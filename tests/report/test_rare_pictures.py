import networkx as nx
import numpy as np
import pytest
from matplotlib import colormaps, pyplot
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

import structsim as ss
from structsim import learn, report

X = np.random.default_rng(0).normal(size=(52, 2))


@pytest.fixture
def ax():
    return Figure().subplots()


def evaluated(target):
    return learn.evaluate(ss.Euclidean(), X, target, model="knn", folds=2, bootstrap=0)


def texts(artists):
    return [artist.get_text().strip() for artist in artists]


REFUSALS = {
    "needs a square matrix": lambda ax: report.heat_map(X, ax=ax),
    "2 labels for 3 items": lambda ax: report.heat_map(np.eye(3), [0, 1], ax=ax),
    "2 ids for 3 items": lambda ax: report.heat_map(np.eye(3), ids=["a", "b"], ax=ax),
    "2 labels for 52 items": lambda ax: report.item_map(ss.Linear(), X, [0, 1], ax),
    "1 id for 52 items": lambda ax: report.dendrogram(
        learn.AgglomerativeClustering(ss.Euclidean()).fit(X), ["a"], ax
    ),
    "1 label for 2 items": lambda ax: report.silhouettes([0.5, 0.5], [0], ax),
    "needs a fitted": lambda ax: report.dendrogram(learn.DivisiveClustering(ss.Linear()), ax=ax),
    "use predicted_against_measured": lambda ax: report.roc_curve(evaluated(X[:, 0]), ax=ax),
}


@pytest.mark.parametrize("words", REFUSALS)
def test_a_refusal_says_why(words, ax):
    with pytest.raises(ValueError, match=words):
        REFUSALS[words](ax)


def test_a_small_map_names_its_dots_on_a_new_figure():
    pyplot.switch_backend("agg")
    ax = report.item_map(ss.Linear(), ss.Vectors(X[:3], ids=list("abc")))
    pyplot.close(ax.figure)
    assert (texts(ax.texts), ax.get_legend()) == (list("abc"), None)
    named = [text.xy for text in ax.texts]
    assert_allclose(sorted(map(tuple, named)), sorted(ax.collections[0].get_offsets().tolist()))


def test_amounts_are_shaded_and_blanks_are_grey(ax):
    report.item_map(ss.Linear(), X[:3], [0.5, np.nan, 2.5], ax)
    shades = dict(
        zip(ax.collections[0].get_offsets()[:, 0], ax.collections[0].get_facecolors(), strict=True)
    )
    low, blank, high = (shades[text.xy[0]] for text in ax.texts)
    assert_allclose([low, high], colormaps["viridis"]([0.0, 1.0]), atol=0.01)
    assert len(set(blank[:3])) == 1


@pytest.mark.parametrize(
    ("values", "legend"),
    [
        ([0.5, np.nan, 2.5], "0.5 1 1.5 2 2.5 none"),
        ([-0.1, 0.1, 0.3], "-0.1 0 0.1 0.2 0.3"),
        ([-0.3, 0.0, 0.1], "-0.3 -0.2 -0.1 0 0.1"),
        ([0, 0.5, 4000], "0 1,000 2,000 3,000 4,000"),
        ([1e6, 1e6 + 0.5, 1e6 + 4], "1,000,000 1,000,001 1,000,002 1,000,003 1,000,004"),
        ([0.5, 0.5, 0.5], "0.5"),
    ],
)
def test_a_legend_of_amounts_reads_plainly(ax, values, legend):
    report.item_map(ss.Linear(), X[:3], values, ax)
    assert texts(ax.get_legend().get_texts()) == legend.split()


def test_many_classes_get_a_colour_bar_and_only_the_largest_get_curves(ax):
    result = evaluated(np.array([*"abcdefghijklm" * 3, *"fghijklm", *"mmmmm"]))
    report.confusion_matrix(result, ax)
    assert (len(ax.texts), ax.images[0].colorbar.ax.get_ylabel()) == (0, "share of the true class")
    curves = report.roc_curve(result, ax=Figure().subplots())
    assert texts(curves.get_legend().get_texts()) == [f"class {own}" for own in "fghijklm"]


def test_the_parts_of_a_set_are_bars(ax):
    found = ss.explain_similarity(ss.Tanimoto(), {"a", "b"}, {"b", "c"})
    report.contributions({"a", "b"}, found[0], ax)
    assert texts(ax.get_yticklabels()) == ["b", "a"]
    assert_allclose([bar.get_width() for bar in ax.patches], [1 / 3, 0])


def test_a_graph_in_pieces_has_every_node_drawn(ax):
    graph = nx.disjoint_union(nx.path_graph(3), nx.path_graph(2))
    report.contributions(graph, ss.explain_similarity(ss.WeisfeilerLehman(1), graph, graph)[0], ax)
    edges, nodes = ax.collections
    assert (len(edges.get_segments()), len(np.unique(nodes.get_offsets(), axis=0))) == (3, 5)
