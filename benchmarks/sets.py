"""Jaccard on bit vectors against SimSIMD and NumKong."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

import structsim as ss
from benchmarks.harness import THREADS, Peer, Work, real_data, same_values

_ITEMS, BITS = 10_000, 2048


def simsimd_distances(packed, **options):
    import simsimd

    return simsimd.cdist(packed, packed, metric="jaccard", dtype="bin8", threads=THREADS, **options)


def _numkong(packed):
    """It fills only the upper triangle, which is cut into equal areas for the threads."""
    import numkong

    out = numkong.empty((_ITEMS, _ITEMS), dtype="float32")
    cuts = [round(_ITEMS * (1 - (1 - part / THREADS) ** 0.5)) for part in range(THREADS + 1)]

    def fill(start, end):
        numkong.jaccards_symmetric(packed, dtype="uint1", out=out, start_row=start, end_row=end)

    with ThreadPoolExecutor(THREADS) as pool:
        list(pool.map(fill, cuts, cuts[1:]))
    return out


def _agrees_above_diagonal(ours, distances):
    theirs = np.asarray(distances)
    return all(
        same_values(ours[row, row + 1 :].astype(np.float32), 1 - theirs[row, row + 1 :])
        for row in range(_ITEMS)
    )


def fingerprints(count=_ITEMS):
    from rdkit.Chem import rdFingerprintGenerator

    generator = rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=BITS)
    molecules = real_data("molecules/HIV.csv")[:count]
    return np.array([generator.GetFingerprintAsNumPy(molecule) for molecule in molecules], bool)


def works():
    random_bits = np.random.default_rng(0).random((_ITEMS, BITS)) < 0.5
    for name, bits in (("Morgan bits of HIV", fingerprints()), ("random, half set", random_bits)):
        packed, ours = (
            np.packbits(bits, axis=1),
            partial(ss.gram, ss.Jaccard(), ss.Sets(bits), threads=THREADS),
        )
        title = f"Jaccard, {_ITEMS:,} × {BITS:,}, {name}"
        yield Work(
            title,
            ours,
            [Peer("SimSIMD", partial(simsimd_distances, packed), 4, _agrees_above_diagonal)],
        )
        yield Work(
            f"{title}, float32",
            partial(ours, dtype=np.float32),
            [Peer("NumKong, one triangle", partial(_numkong, packed), 2, _agrees_above_diagonal)],
        )
