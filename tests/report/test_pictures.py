import networkx as nx
import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal

import structsim as ss
from structsim import learn, report
from structsim.report.groups import coordinates
from tests.conftest import EXAMPLES

GRAPHS = ss.read(EXAMPLES / "synthetic_graphs")
WL = ss.WeisfeilerLehman(2).normalized()


@pytest.fixture
def ax(tmp_path):
    yield (ax := Figure().subplots())
    ax.figure.savefig(tmp_path / "picture.png")  # where a bad label would fail


def test_a_heat_map_is_ordered_by_cluster_and_ids_stay_text(ax):
    matrix = np.arange(9.0).reshape(3, 3)
    assert report.heat_map(matrix, ["b", "a", "b"], ["$\\x{$", "one", "two"], ax) is ax
    assert_array_equal(ax.images[0].get_array(), matrix[np.ix_([1, 0, 2], [1, 0, 2])])
    assert [label.get_text() for label in ax.get_yticklabels()] == ["one", "\\$\\x{\\$", "two"]


def test_a_map_of_vectors_is_their_principal_components(ax):
    points = np.random.default_rng(0).normal(size=(900, 2)) * [5, 1]
    drawn = coordinates(ss.Gaussian(1e-6), points)
    assert_allclose(abs(np.corrcoef(drawn.T, points.T)[[0, 1], [2, 3]]), 1, atol=0.01)
    report.item_map(ss.Euclidean(), points, np.arange(900) % 20, ax)
    assert len(ax.collections[0].get_offsets()) == 900
    assert [text.get_text().strip() for text in ax.get_legend().get_texts()] == [
        *"01234567",
        "other",
    ]


def test_the_pictures_of_scores_show_the_result():
    result = learn.evaluate(WL, GRAPHS, bootstrap=0)
    roc, pr, table, numbers = Figure().subplots(4)
    assert_array_equal(report.roc_curve(result, ax=roc).lines[-1].get_data(), result.roc_curve())
    assert_array_equal(report.pr_curve(result, ax=pr).lines[-1].get_data(), result.pr_curve())
    shown = [int(text.get_text()) for text in report.confusion_matrix(result, table).texts]
    assert shown == result.contingency.ravel().tolist()
    with pytest.raises(ValueError, match="use confusion_matrix"):
        report.predicted_against_measured(result, numbers)
    result = learn.evaluate(WL, GRAPHS, GRAPHS.sizes / 3, model="ridge", bootstrap=0)
    dots = report.predicted_against_measured(result, numbers).collections[0].get_offsets()
    assert_array_equal(dots.T, [result.truth, result.predictions])
    assert repr(result).startswith("<Evaluation: regression of 80 items by ridge; rmse")


@pytest.mark.parametrize("count", [20, 80])
def test_trees_and_silhouettes(count):
    result, (tree, widths) = (
        learn.cluster(WL, GRAPHS[:count], 3, method="ward"),
        Figure().subplots(2),
    )
    names = [
        label.get_text() for label in report.dendrogram(result.model, ax=tree).get_yticklabels()
    ]
    assert sum(int(name.split()[0]) if " " in name else 1 for name in names) == count
    report.silhouettes(result.silhouettes, result.labels, widths)
    drawn = np.concatenate([patch.get_data().values for patch in widths.patches])
    assert_array_equal(np.sort(drawn), np.sort(result.silhouettes))


def test_an_alignment_joins_matched_points(ax):
    links = report.alignment([0, 5], [0, 1, 5], ax=ax).collections[0].get_segments()
    assert [link[:, 0].tolist() for link in links] == [[0, 0], [0, 1], [1, 2]]


def test_contributions_are_red_where_they_add(ax):
    graph = nx.Graph([("x", "y"), ("y", "z")])
    nx.set_node_attributes(graph, {"x": "a", "y": "b", "z": "c"}, "label")
    known = [graph.subgraph("x"), graph.subgraph("z")]
    [why] = learn.explain(learn.KernelRidge(ss.VertexHistogram()).fit(known, [1, -1]), [graph])
    colours = report.contributions(graph, why, ax).collections[1].get_facecolors()
    assert np.sign((colours[:, 0] - colours[:, 2]).round(1)).tolist() == [1, 0, -1]
    why = ss.explain_similarity(ss.Spectrum(2), "abc", "xab")[1]
    bars = report.contributions("xab", why, Figure().subplots()).patches[0]
    assert bars.get_data().values.tolist() == [0, 0.5, 0.5]


def test_a_map_sees_classes_that_take_turns():
    sets = [{number % 4, 9 + number % 4} for number in range(3200)]
    assert len(np.unique(coordinates(ss.Jaccard(), sets).round(3), axis=0)) == 4
