"""Morgan count Jaccard against RDKit, with fingerprinting counted on both sides."""

from functools import partial

import numpy as np

import structsim as ss
from benchmarks.harness import THREADS, Peer, Work, real_data


def _rdkit(molecules):
    from rdkit import DataStructs
    from rdkit.Chem import rdFingerprintGenerator

    generator = rdFingerprintGenerator.GetMorganGenerator(radius=2)
    prints = list(generator.GetSparseCountFingerprints(molecules, numThreads=THREADS))
    gram = np.empty((len(prints), len(prints)))
    for row, own in enumerate(prints):
        gram[row, row:] = gram[row:, row] = DataStructs.BulkTanimotoSimilarity(own, prints[row:])
    return gram


def works():
    molecules = real_data("molecules/HIV.csv")[:4000]
    yield Work(
        "Morgan count Jaccard, 4,000 of HIV",
        partial(ss.gram, ss.Morgan(), molecules, threads=THREADS),
        [Peer("RDKit, one triangle", partial(_rdkit, list(molecules)), 50)],
    )
