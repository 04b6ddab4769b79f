"""All-pairs DTW against dtaidistance, aeon, tslearn and wildboar."""

import math
from functools import partial

import numpy as np

import structsim as ss
from benchmarks.harness import THREADS, Peer, Work, real_data, same_squares


def _dtaidistance(series, radius):
    from dtaidistance import dtw

    return dtw.distance_matrix_fast(series, window=None if radius is None else radius + 1)


def _aeon(series, radius):
    from aeon.distances import dtw_pairwise_distance

    window = None if radius is None else (radius + 0.5) / series.shape[1]
    return dtw_pairwise_distance(series, window=window, n_jobs=THREADS)


def _tslearn(series, radius):
    from tslearn.metrics import cdist_dtw

    band = (
        {} if radius is None else {"global_constraint": "sakoe_chiba", "sakoe_chiba_radius": radius}
    )
    return cdist_dtw(series, n_jobs=THREADS, **band)


def _wildboar(series, radius):
    from wildboar.distance import pairwise_distance

    share = 1.0 if radius is None else (radius + 1.5) / series.shape[1]
    return pairwise_distance(series, metric="dtw", metric_params={"r": share}, n_jobs=THREADS)


def works():
    parts = [real_data(f"series/OSULeaf/OSULeaf_{part}.ts") for part in ("TRAIN", "TEST")]
    array = np.array([series for part in parts for series in part])
    for name, radius in (("no band", None), ("10% band", math.ceil(0.1 * array.shape[1]))):
        for compiles in (_aeon, _tslearn):  # a whole run to warm up would take a minute
            compiles(array[:4], radius)
        yield Work(
            f"DTW, OSULeaf ({len(array)} × {array.shape[1]}), {name}",
            partial(ss.distances, ss.DTW(radius), ss.Series(array), threads=THREADS),
            [
                Peer("dtaidistance", partial(_dtaidistance, array, radius), 30, warm_up=False),
                Peer("aeon", partial(_aeon, array, radius), 30, same_squares, warm_up=False),
                Peer("tslearn", partial(_tslearn, array, radius), 30, warm_up=False),
                Peer("wildboar", partial(_wildboar, array, radius), 30, warm_up=False),
            ],
        )
