"""Sequence kernels against gkmsvm-lite, explicit features, strkernels and sourmash."""

import itertools
import re
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from scipy import sparse

import structsim as ss
from benchmarks.harness import THREADS, Peer, Work, real_data
from structsim import learn

gram = partial(ss.gram, threads=THREADS)


def _gapped_kmers(train, test):
    from gkmsvm import train_gkmsvm

    kernel = ss.GappedKmer(weighting="lsgkm").normalized()
    classes = [[read.upper() for read in train[train.target == label]] for label in (1, 0)]
    reads = [read.upper() for read in test]

    def fit():
        return learn.SVC(kernel, threads=THREADS).fit(train, train.target)

    def their_fit():
        return train_gkmsvm(*classes, l=11, k=7, d=3, C=1.0)

    def same_scores(ours, theirs):  # both solvers stop at a tolerance of 0.001
        return np.allclose(ours, theirs.ravel(), atol=0.005)

    yield Work(
        "gapped k-mers: fit on CTCF's 2,000 reads, predict 2,000",
        lambda: fit().decision_function(test),
        [Peer("gkmsvm-lite", lambda: their_fit()(reads), 4, same_scores)],
    )
    model, their_model = fit(), their_fit()

    def first_prediction():
        model._ready = None  # as after fitting
        return model.decision_function(test)

    def their_first_prediction():
        their_model._lmer_table = None  # as after fitting or loading
        return their_model(reads)

    yield Work(
        "gapped k-mers: the first prediction alone",
        first_prediction,
        [Peer("gkmsvm-lite", their_first_prediction, None, same_scores)],
    )


def explicit_mismatch(sequences, letters, k=5):
    table = np.zeros(256, np.int64)
    table[list(letters.encode())] = range(len(letters))
    powers, words = len(letters) ** np.arange(k), []
    for sequence in sequences:
        windows = np.lib.stride_tricks.sliding_window_view(table[list(sequence.encode())], k)
        own = windows @ powers
        shifts = (windows[:, :, None] + np.arange(1, len(letters))) % len(letters)
        changed = own[:, None, None] + (shifts - windows[:, :, None]) * powers[:, None]
        words.append(np.concatenate([own, changed.ravel()]))
    rows = np.repeat(np.arange(len(words)), list(map(len, words)))
    counts = sparse.csr_array((np.ones(len(rows), np.float32), (rows, np.concatenate(words))))
    if len(letters) == 4:
        dense = counts.toarray()
        return dense @ dense.T
    return (counts @ counts.T).toarray()


def sourmash_jaccard(genomes):
    """A signature keeps its hashes in a tree. A bare MinHash takes quadratic time to fill."""
    from sourmash import SourmashSignature
    from sourmash.command_compute import ComputeParameters

    def sketch(genome):
        parameters = ComputeParameters(ksizes=[21], scaled=1, num_hashes=0)
        signature = SourmashSignature.from_params(parameters)
        signature.add_sequence(genome, force=True)
        return signature.minhash

    with ThreadPoolExecutor(THREADS) as pool:
        sketches = list(pool.map(sketch, genomes))
    matrix = np.eye(len(genomes))
    for a, b in itertools.combinations(range(len(genomes)), 2):
        matrix[a, b] = matrix[b, a] = sketches[a].jaccard(sketches[b])
    return matrix


def _generated_genomes():
    """Four unrelated ancestors, each with five descendants in which 1% of the bases are redrawn."""
    random, genomes = np.random.default_rng(0), []
    for ancestor in random.integers(0, 4, (4, 5_000_000), np.uint8):
        for _ in range(5):
            drawn = random.integers(0, 400, len(ancestor))
            bases = np.where(drawn < 4, drawn, ancestor)
            genomes.append(np.frombuffer(b"ACGT", np.uint8)[bases].tobytes().decode())
    return genomes


def works():
    import strkernels

    train, test = (real_data(f"sequences/fastsk/CTCF.{part}.fasta") for part in ("train", "test"))
    yield from _gapped_kmers(train, test)

    # The peers know no ambiguous letters, so both sides get sequences without them.
    reads = [re.sub("[^ACGT]", "A", read.upper()) for read in (*train, *test)]
    amino_acids = "ACDEFGHIKLMNPQRSTVWY"
    proteins = real_data("sequences/fastsk/1.1.train.fasta")
    proteins = [re.sub(f"[^{amino_acids}]", "", protein.upper()) for protein in proteins]
    kinds = (("DNA reads", "dna", "ACGT", reads), ("proteins", "protein", amino_acids, proteins))
    for name, alphabet, letters, sequences in kinds:
        yield Work(
            f"mismatch (5, 1), {len(sequences):,} {name}",
            partial(gram, ss.Mismatch(5, 1), ss.Strings(sequences, alphabet)),
            [Peer("explicit features", partial(explicit_mismatch, sequences, letters), 3)],
        )

    some, peer = reads[:2000], strkernels.WeightedDegreeStringKernel(degree=8)
    yield Work(
        "weighted degree 8, 2,000 DNA reads",
        partial(gram, ss.WeightedDegree(8).normalized(), ss.Strings(some, "dna")),
        [Peer("strkernels", partial(peer, some, some), 20)],
    )
    for (name, alphabet, _, sequences), length in zip(kinds, (3, 5), strict=True):
        some, peer = sequences[:200], strkernels.SubsequenceStringKernel(maxlen=length)
        yield Work(
            f"subsequences up to {length}, 200 {name}",
            partial(
                gram, ss.Subsequence(length, min_length=1).normalized(), ss.Strings(some, alphabet)
            ),
            [Peer("strkernels", partial(peer, some, some), 10, warm_up=False)],
        )

    zika = [str(genome) for genome in real_data("sequences/genomes/zika_sequences.fasta")]
    for name, genomes in (("34 Zika genomes", zika), ("20 genomes of 5 Mb", _generated_genomes())):
        yield Work(
            f"exact 21-mer Jaccard, {name}",
            partial(gram, ss.KmerJaccard(), ss.Strings(genomes, "dna")),
            [Peer("sourmash", partial(sourmash_jaccard, genomes), 10, warm_up=False)],
        )
