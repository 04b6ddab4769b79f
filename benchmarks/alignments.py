"""DTW on awkward shapes, and the measures that share its sweep."""

from functools import partial

import numpy as np

import structsim as ss
from benchmarks.harness import THREADS, Peer, Work, real_data, same_squares

distances = partial(ss.distances, threads=THREADS)


def _whole_set(name):
    parts = (real_data(f"series/{name}/{name}_{part}.ts") for part in ("TRAIN", "TEST"))
    return [series.reshape(len(series), -1) for part in parts for series in part]


def _by_channel(series):
    turned = [np.ascontiguousarray(one.T) for one in series]
    return np.array(turned) if len(set(map(len, series))) == 1 else turned


def _dtw_peers(series):
    from aeon.distances import dtw_pairwise_distance
    from dtaidistance import dtw, dtw_ndim
    from tslearn.metrics import cdist_dtw
    from tslearn.utils import to_time_series_dataset
    from wildboar.distance import pairwise_distance

    is_plain, is_even = series[0].shape[1] == 1, len(set(map(len, series))) == 1
    flat = [one[:, 0].copy() for one in series] if is_plain else series
    flat = np.array(flat) if is_even else flat
    matrix = (dtw if is_plain else dtw_ndim).distance_matrix_fast
    yield Peer("dtaidistance", partial(matrix, flat), 15)
    aeon = partial(dtw_pairwise_distance, _by_channel(series), n_jobs=THREADS)
    yield Peer("aeon", aeon, 15, same_squares)
    if len(series) < 200:  # it calls Python for each pair
        yield Peer(
            "tslearn", partial(cdist_dtw, to_time_series_dataset(series), n_jobs=THREADS), 15
        )
    if is_plain and is_even:  # it takes neither unequal lengths nor channels that warp together
        yield Peer("wildboar", partial(pairwise_distance, flat, metric="dtw", n_jobs=THREADS), 15)


def _long_pair():
    from dtaidistance import dtw
    from wildboar.distance.dtw import dtw_distance

    x, y = np.random.default_rng(0).normal(size=(2, 20_000)).cumsum(axis=1)

    def close(ours, theirs):
        return np.isclose(ours, theirs, 1e-9)

    yield Work(
        "DTW, one pair of 20,000 points",
        partial(ss.DTW(), x, y),
        [
            Peer("dtaidistance", partial(dtw.distance_fast, x, y, use_pruning=False), 5, close),
            Peer(
                "dtaidistance, pruned", partial(dtw.distance_fast, x, y, use_pruning=True), 5, close
            ),
            Peer("wildboar", partial(dtw_distance, x, y), 5, close),
        ],
    )
    x, y = np.random.default_rng(0).normal(size=(2, 50_000)).cumsum(axis=1)
    yield Work("the warping path of 50,000 points", partial(ss.DTW().path, x, y))


def _variants():
    from aeon import distances as aeon
    from tslearn.metrics import cdist_gak, cdist_soft_dtw_normalized

    series = np.array(_whole_set("GunPoint")[:100])
    turned, name = _by_channel(series), "100 of GunPoint"

    yield Work(
        f"global alignment, {name}",
        partial(ss.gram, ss.GlobalAlignment(10), series, threads=THREADS),
        [Peer("tslearn", partial(cdist_gak, series, sigma=10, n_jobs=THREADS), 20)],
    )
    yield Work(
        f"soft-DTW, {name}",
        partial(distances, ss.SoftDTW(), series),
        [
            Peer("tslearn", partial(cdist_soft_dtw_normalized, series), 5),
            # Its symmetric form leaves out the diagonal, and returns absolute values.
            Peer("aeon", partial(aeon.soft_dtw_pairwise_distance, turned, n_jobs=THREADS), 5, None),
        ],
    )
    for label, measure, peer in (
        ("weighted", ss.WeightedDTW(), aeon.wdtw_pairwise_distance),
        ("derivative", ss.DerivativeDTW(), aeon.ddtw_pairwise_distance),
    ):
        yield Work(
            f"{label} DTW, {name}",
            partial(distances, measure, series),
            [Peer("aeon", partial(peer, turned, n_jobs=THREADS), None, same_squares)],
        )


def works():
    for name in ("ItalyPowerDemand", "BasicMotions", "JapaneseVowels", "PickupGestureWiimoteZ"):
        series = _whole_set(name)
        ours = partial(distances, ss.DTW(), ss.Series(series))
        yield Work(f"DTW, {name}", ours, list(_dtw_peers(series)))
    yield from _long_pair()
    yield from _variants()
