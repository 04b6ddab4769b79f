"""Searching and clustering a library against FPSim2 and RDKit, and 1-NN DTW against wildboar."""

import contextlib
import io
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

import structsim as ss
from benchmarks.harness import THREADS, Peer, Work, real_data, same_values
from benchmarks.sets import BITS, fingerprints, simsimd_distances
from structsim import learn


def varied(packed, count):
    """A large library from a real one: each copy loses some bits, and gains some of another's."""
    random, parts = np.random.default_rng(0), [packed]
    while sum(map(len, parts)) < count:
        masks = random.integers(256, size=(3, *packed.shape), dtype=np.uint8)
        swapped = masks[0] & masks[1] & masks[2]
        parts.append(packed & ~swapped | random.permutation(packed) & swapped)
    return np.concatenate(parts)[:count]


def _engine(packed):
    """FPSim2's in-memory database, filled with these fingerprints in its own layout."""
    from FPSim2 import FPSim2Engine
    from FPSim2.io import create_db_file

    with tempfile.TemporaryDirectory() as folder:
        options = {"radius": 2, "fpSize": BITS}
        create_db_file([["C", 1]], f"{folder}/empty.h5", "smiles", "Morgan", options)
        engine = FPSim2Engine(f"{folder}/empty.h5")
    words = np.packbits(np.unpackbits(packed, axis=1, bitorder="little"), axis=1).view(">u8")
    sizes = np.bitwise_count(words).sum(axis=1, dtype=np.int64)
    order = np.argsort(sizes, kind="stable")
    columns = [order[:, None], words[order], sizes[order, None]]
    engine.storage.fps = np.hstack(columns, dtype=np.uint64, casting="unsafe")
    values, starts, counts = np.unique(sizes[order], return_index=True, return_counts=True)
    bins = zip(values.tolist(), starts.tolist(), (starts + counts).tolist(), strict=True)
    engine.storage.popcnt_bins = [(size, (start, stop)) for size, start, stop in bins]
    # Queries come ready, so that FPSim2 is not charged for converting them.
    engine.load_query = lambda query, **_: query
    return engine, engine.fps[np.argsort(order)]


def _top(engine, queries, workers):
    def one(query):
        return engine.top_k(query, 10, 0.0, n_workers=1 if len(queries) > 1 else workers)["coeff"]

    if workers == 1 or len(queries) == 1:
        return np.array(list(map(one, queries)))
    with ThreadPoolExecutor(workers) as pool:
        return np.array(list(pool.map(one, queries)))


def _top_work(name, packed, chosen, target):
    database, (engine, rows) = (
        ss.Database(ss.Jaccard(), ss.Sets.from_bits(packed, BITS)),
        _engine(packed),
    )
    ours = partial(
        ss.nearest, ss.Jaccard(), database.items[chosen], database, k=10, threads=THREADS
    )
    peers = [
        Peer(f"FPSim2, {n} thread{'s' * (n > 1)}", partial(_top, engine, rows[chosen], n), target)
        for n in (1, THREADS)
    ]
    return Work(name, lambda: ours()[1], peers)


def _all_pairs(engine):
    """On one thread, since with two it corrupts memory and crashes."""
    with contextlib.redirect_stderr(io.StringIO()):
        return engine.symmetric_distance_matrix(0.65, n_workers=1)


def _same_pairs(ours, theirs):
    """FPSim2 keeps distances, loses those of 0, and rounds the threshold to float32."""
    return ((ours.data > 0.65) & (ours.data < 1)).sum() <= theirs.nnz <= ours.nnz


def _rdkit_butina(packed):
    from rdkit.ML.Cluster.Butina import ClusterData

    matrix = np.asarray(simsimd_distances(packed, out_dtype="float32"))
    return [cluster[0] for cluster in ClusterData(matrix, len(packed), 0.351, isDistData=True)]


def _wildboar(queries, series, radius):
    from wildboar.distance import argmin_distance

    share = {"r": 1.0 if radius is None else (radius + 1.5) / series.shape[1]}
    options = {"metric": "dtw", "metric_params": share, "n_jobs": THREADS}
    return argmin_distance(queries, series, k=1, **options)


def works():
    packed = np.packbits(fingerprints(None), axis=1, bitorder="little")
    chosen = np.random.default_rng(0).choice(len(packed), 1000, replace=False)
    yield _top_work("top 10 for 1,000 queries in HIV, prepared", packed, chosen, 8)
    yield _top_work(
        "top 10 for one query in 1,000,000, prepared", varied(packed, 10**6), chosen[:1], 2
    )
    sets = ss.Sets.from_bits(packed, BITS)
    yield Work(
        "all pairs at 0.65 or more in HIV",
        partial(ss.close_pairs, ss.Jaccard(), sets, threshold=0.65, threads=THREADS),
        [Peer("FPSim2, 1 thread", partial(_all_pairs, _engine(packed)[0]), 10, _same_pairs, False)],
    )
    butina = learn.Butina(ss.Jaccard().as_distance(), 0.351, threads=THREADS)
    yield Work(
        "Butina, 20,000 of HIV",
        lambda: butina.fit(sets[:20_000]).core_sample_indices_,
        [Peer("RDKit on SimSIMD", partial(_rdkit_butina, packed[:20_000]), 5, same_values, False)],
    )
    train, test = (real_data(f"series/OSULeaf/OSULeaf_{part}.ts") for part in ("TRAIN", "TEST"))
    for radius in (30, None):
        ours = partial(ss.nearest, ss.DTW(radius), test, train, threads=THREADS)
        theirs = partial(_wildboar, np.array(list(test)), np.array(list(train)), radius)
        yield Work(
            f"1-NN DTW, OSULeaf, {f'radius {radius}' if radius else 'no band'}",
            lambda ours=ours: ours()[0],
            [Peer("wildboar", theirs, 10, warm_up=False)],
        )
