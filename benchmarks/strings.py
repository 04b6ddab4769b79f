"""The spectrum kernel against scikit-learn's CountVectorizer."""

import re
import time
from functools import partial

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

import structsim as ss
from benchmarks.harness import THREADS, Peer, Work, real_data

_MOST_DENSE_FEATURES = 20_000


def _count(sequences, k):
    return CountVectorizer(analyzer="char", ngram_range=(k, k), dtype=np.float64).fit_transform(
        sequences
    )


def _sparse_product(counts):
    return (counts @ counts.T).toarray()


def _dense_product(counts):
    dense = counts.toarray()
    return dense @ dense.T


def _faster_product(counts):
    def seconds(product):
        start = time.perf_counter()
        product(counts)
        return time.perf_counter() - start

    if counts.shape[1] > _MOST_DENSE_FEATURES:
        return _sparse_product
    return min(
        _sparse_product, _dense_product, key=lambda product: min(seconds(product), seconds(product))
    )


def _peer(sequences, k):
    product = _faster_product(_count(sequences, k))
    name = f"CountVectorizer, {'dense' if product is _dense_product else 'sparse'}"
    return Peer(name, lambda: product(_count(sequences, k)), 3)


def works():
    reads = [
        s for part in ("train", "test") for s in real_data(f"sequences/fastsk/CTCF.{part}.fasta")
    ]
    proteins = list(real_data("sequences/fastsk/1.1.train.fasta"))
    # CountVectorizer knows no ambiguous letters, so both sides get sequences without them.
    for name, alphabet, sequences in (
        ("DNA reads", "dna", [re.sub("[^ACGTacgt]", "", read) for read in reads]),
        ("proteins", "protein", [re.sub("[BJXZ]", "", protein.upper()) for protein in proteins]),
    ):
        strings = ss.Strings(sequences, alphabet)
        for k in range(3, 13):
            yield Work(
                f"spectrum, k = {k}, {len(strings):,} {name}",
                partial(ss.gram, ss.Spectrum(k), strings, threads=THREADS),
                [_peer(sequences, k)],
            )
