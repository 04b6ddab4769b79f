"""Every pruned search against a full matrix that is sorted."""

import time
from collections import Counter

import numpy as np
import pytest

import structsim as ss
from structsim.engine.contract import Scan
from structsim.engine.verbs import fill_matrix
from structsim.engine.workers import Workers
from tests.conftest import ignore_notes

pytestmark = ignore_notes


def check_equals_brute_force(measure, x, y, ks=(1, 7), shares=(0.002, 0.2), pruned=True):
    workers, sign = Workers(2), 1 if measure.is_distance else -1
    x, y = measure.collect(x), None if y is None else measure.collect(y)
    source = measure.index(y or x, workers).against(x if y else None, workers)
    assert isinstance(source, Scan) == pruned
    matrix = fill_matrix(measure, x, y, workers)
    keys = sign * matrix
    if y is None:
        np.fill_diagonal(keys, np.inf)
    order = np.argsort(keys, kind="stable")
    for k in ks:
        positions, scores = ss.nearest(measure, x, y, k=k)
        assert np.array_equal(positions, order[:, :k])
        assert np.array_equal(scores, np.take_along_axis(matrix, positions, 1))
    for share in shares:
        edge = np.quantile(keys[keys < np.inf], share, method="lower")  # which some pair lies on
        pairs = ss.close_pairs(measure, x, y, threshold=sign * edge).tocoo()
        assert np.array_equal((pairs.row, pairs.col), np.nonzero(keys <= edge))
        assert np.array_equal(pairs.data, matrix[keys <= edge])


def families(random, count, most_repeats, size=30):
    """Near copies of a few parents, with common and rare elements, equal items and empty ones."""
    parents = [random.zipf(1.3, random.integers(1, 2 * size)) % 5000 for _ in range(count // 8)]
    items = []
    for parent in random.integers(len(parents), size=count):
        kept = parents[parent][random.random(len(parents[parent])) < random.choice([0, 0.7, 1, 1])]
        own = Counter([*kept.tolist(), *random.integers(9000, size=random.integers(3)).tolist()])
        items.append(Counter({key: min(n, most_repeats) for key, n in own.items()}))
    return items


def counted(match):
    return ss.FeatureFunction(dict, match=match)


@pytest.mark.parametrize("most_repeats", [1, 5])
@pytest.mark.parametrize(
    "measure",
    [ss.Jaccard(), ss.Dice(), ss.Overlap(), counted("containment"), ss.Jaccard().as_distance()],
    ids=repr,
)
def test_the_jaccard_family(measure, most_repeats):
    items = families(np.random.default_rng(most_repeats), 1150, most_repeats)
    check_equals_brute_force(measure, items[:50], items[50:], ks=(1, 7, 1100), shares=(0.002, 1))
    check_equals_brute_force(measure, items, None)


@pytest.mark.parametrize(("density", "pruned"), [(0.05, True), (0.6, True), (0.9, False)])
def test_long_fingerprints(density, pruned):
    random = np.random.default_rng(0)
    bits = random.random((600, 3000)) < density * random.uniform(0.7, 1, (600, 1))
    check_equals_brute_force(ss.Jaccard(), bits[:30], bits[30:], pruned=pruned)


def test_weights_that_are_not_whole_are_not_rounded():
    items = families(np.random.default_rng(0), 600, 3)
    halves = [Counter({key: n / 2 for key, n in item.items()}) for item in items[:9]]
    check_equals_brute_force(ss.Jaccard(), halves, items, pruned=False)
    check_equals_brute_force(ss.Jaccard(), items[:9], items + halves, pruned=False)


@pytest.mark.parametrize("seed", range(24))
def test_warping(seed):
    random = np.random.default_rng(seed)
    channels, longest = (1, 1, 2)[seed % 3], (41, 41, 47, 120)[seed % 4]
    band = [{}, {"radius": 0}, {"radius": 3}, {"window": 0.2}, {"radius": 25}][seed % 5]
    kind = ss.DerivativeDTW if seed % 7 == 0 else ss.DTW
    measure = kind(**band, cost=random.choice(["squared", "euclidean"]).item())
    shapes = random.normal(size=(6, longest, channels)).cumsum(axis=1)
    series = []
    for shape in shapes[random.integers(6, size=90)]:
        own = shape[np.sort(random.integers(longest, size=random.integers(40, longest)))]
        series.append(np.round(own + random.normal(size=own.shape) / 4, seed % 2))
    series += series[:10]
    check_equals_brute_force(measure, [*series[:20], series[0][:3]], series[20:])
    check_equals_brute_force(measure, series, None)


def test_a_costly_metric_skips_most_pairs():
    calls = []

    def slow(a, b):
        calls.append(a)
        if len(calls) <= 5:
            time.sleep(1e-3)
        return abs(a - b)

    measure = ss.Function(slow, kind="metric")
    points = np.random.default_rng(0).integers(300, size=200).tolist()
    values = abs(np.subtract.outer(points, points)).astype(float)
    positions, _ = ss.nearest(measure, points[:80], points[80:], k=3)
    assert np.array_equal(positions, np.argsort(values[:80, 80:], kind="stable")[:, :3])
    assert len(calls) < 80 * 120 / 3
    calls.clear()
    np.fill_diagonal(values, np.inf)
    pairs = ss.close_pairs(measure, points, threshold=2).tocoo()
    assert np.array_equal((pairs.row, pairs.col), np.nonzero(values <= 2))
    assert len(calls) < 200 * 200 / 6


def test_a_result_too_large_for_memory_is_stopped(monkeypatch):
    monkeypatch.setattr("structsim.engine.search.available_memory", lambda: 10**6)
    with pytest.raises(ValueError, match="would not fit in memory: make it stricter"):
        ss.close_pairs(ss.Jaccard(), [{1, n} for n in range(2000)], threshold=0.1)


@pytest.mark.parametrize("measure", [ss.Jaccard(), ss.Overlap()], ids=repr)
def test_maxmin_follows_its_definition(measure):
    items = families(np.random.default_rng(1), 120, 2)
    matrix, picks = ss.distances(measure, items), [5, 2]
    while len(picks) < len(items):
        left = [item for item in range(len(items)) if item not in picks]
        picks.append(max(left, key=lambda item: matrix[item, picks].min()))
    found, gaps = ss.pick_diverse(measure, items, len(items), start=[5, 2])
    assert found.tolist() == picks
    assert gaps[1:].tolist() == [matrix[picks[n], picks[:n]].min() for n in range(1, len(picks))]
    with pytest.raises(ValueError, match="cannot pick 121 of 120 items"):
        ss.pick_diverse(measure, items, 121)


@pytest.mark.parametrize("measure", [ss.Jaccard(), ss.Dice().as_distance(), ss.Overlap()], ids=repr)
def test_ties_go_to_the_lower_position_across_blocks(measure):
    random = np.random.default_rng(0)
    sizes = random.integers(1, 4, 1500)
    strangers = [set(range(10 * n, 10 * n + size)) for n, size in enumerate(sizes)]
    copies = [set(range(size)) for size in sizes]
    for items in (strangers, copies):
        check_equals_brute_force(measure, items, None, ks=(1, 300), shares=())


@pytest.mark.parametrize(
    "measure",
    [ss.FeatureFunction(Counter), ss.FeatureFunction(Counter, "dice"), ss.AllSubstrings()],
    ids=["dot", "dice", "pairs"],
)
def test_a_database_answers_query_after_query_like_a_matrix(measure):
    random = np.random.default_rng(0)
    texts = ["".join(random.choice(list("abcdefgh"), size)) for size in random.integers(1, 9, 600)]
    database = ss.Database(measure, texts)
    for queries in (["abxy"], ["hhh", "zq"], texts[:300], ["cab"]):
        matrix = ss.gram(measure.normalized(), queries, texts)
        positions, scores = ss.nearest(measure, queries, database, k=5)
        assert np.array_equal(positions, np.argsort(-matrix, kind="stable")[:, :5])
        assert np.array_equal(scores, np.take_along_axis(matrix, positions, 1))


@pytest.mark.parametrize(
    "measure",
    [
        counted("dot"),
        counted("jaccard"),
        counted("dice").normalized(),
        counted("min").as_distance(),
    ],
    ids=repr,
)
def test_picks_from_a_database_are_the_same_and_count_nothing_again(measure, monkeypatch):
    items = families(np.random.default_rng(0), 600, 3)
    database, expected = ss.Database(measure, items), ss.pick_diverse(measure, items, 20)
    ss.nearest(measure, database)
    monkeypatch.delattr(ss.FeatureFunction, "count")
    assert np.array_equal(ss.pick_diverse(measure, database, 20), expected)
