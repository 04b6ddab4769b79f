"""Work that is larger than memory or than one process: ``python -m benchmarks.scale``."""

import os
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np

import structsim as ss
from benchmarks.harness import THREADS, measure, real_data
from benchmarks.search import varied
from benchmarks.sets import BITS, fingerprints
from structsim import learn


def _show(work, timing, more=""):
    print(f"| {work} | {timing.seconds:.3g} | {timing.peak_bytes / 1e6:.0f} | {more} |", flush=True)


def _library(count):
    packed = np.packbits(fingerprints(None), axis=1, bitorder="little")
    return ss.Sets.from_bits(varied(packed, count), BITS)


def _write_plainly(path, size):
    chunk = np.random.default_rng(0).bytes(2**26)
    with open(path, "wb", buffering=0) as file:
        for _ in range(size // len(chunk)):
            file.write(chunk)
        os.fsync(file.fileno())


def disk():
    sets = _library(60_000)
    gram = partial(ss.gram, ss.Jaccard(), dtype="float32", threads=THREADS)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "K.npy")
        gram(sets[:9000], out=path)
        streamed = measure(partial(gram, sets, out=path), warm_up=False)
        rows = np.random.default_rng(0).choice(len(sets), 50)
        are_equal = np.array_equal(streamed.result[rows], gram(sets[rows], sets))
        _show("60,000² float32, to disk", streamed, "equal values" if are_equal else "DIFFER")
        streamed.result = None
        path.unlink()
        _show(
            "as many bytes, written plainly",
            measure(partial(_write_plainly, path, 4 * 60_000**2), False),
        )
    _show("60,000² float32, in memory", measure(partial(gram, sets), warm_up=False))


def cluster():
    from distributed import Client, LocalCluster

    series = [
        own for part in ("TRAIN", "TEST") for own in real_data(f"series/OSULeaf/OSULeaf_{part}.ts")
    ]
    distances = partial(ss.distances, ss.DTW(), ss.Series(series + [own[::-1] for own in series]))
    here = measure(partial(distances, threads=2))
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as workers, Client(workers) as client:
        there = measure(partial(distances, executor=client))
    _show("DTW, 884 × 427, two threads", here)
    values = "equal values" if np.array_equal(here.result, there.result) else "DIFFER"
    _show("the same, on two Dask workers", there, f"{here.seconds / there.seconds:.0%}; {values}")


def learning():
    molecules = real_data("molecules/HIV.csv", target="HIV_active")
    timing = measure(partial(learn.evaluate, ss.Morgan(), molecules, threads=THREADS), False)
    _show("`evaluate`, HIV", timing, f"ROC AUC {timing.result.scores['roc_auc'].mean:.3f}")


def pairs():
    sets = _library(500_000)
    close = partial(ss.close_pairs, ss.Jaccard(), threshold=0.8, threads=THREADS)
    close(sets[:1000])
    for count in (125_000, 500_000):
        timing = measure(partial(close, sets[:count]), warm_up=False)
        _show(
            f"`close_pairs` at 0.8, {count:,} fingerprints",
            timing,
            f"{timing.result.nnz // 2:,} pairs",
        )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print("| work | seconds | MB | result |\n|---|--:|--:|---|")
    parts = {part.__name__: part for part in (disk, cluster, learning, pairs)}
    for name in sys.argv[1:] or parts:
        parts[name]()
