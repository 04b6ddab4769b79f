"""The string measures that go through the contract test."""

from dataclasses import replace
from functools import partial

from hypothesis import strategies as st

import structsim as ss
from tests.measures import naive_strings as naive
from tests.measures.kinds import DNA, PROTEIN, TEXT, Case, counting, normalized


def counts(measure, kind, count):
    return counting(measure, kind, partial(count, alphabet=kind.name))


def pairs(measure, kind, value):
    kind = replace(kind, empty=None) if measure.is_distance else kind
    return Case(measure, kind, partial(value, measure, alphabet=kind.name))


RELETTERED = replace(TEXT, rewrite=lambda text, _: text.replace("a", "z"))
ALIGNED = replace(DNA, items=st.text("ACGTuN-.", min_size=7, max_size=7))
WHOLE = replace(DNA, items=DNA.items.map(lambda text: text.replace("|", "")))
WITH_KMERS = replace(DNA, items=DNA.items.map(lambda text: text + "ACG"))

STRING_CASES = [
    *(counts(ss.Spectrum(k), TEXT, naive.spectrum) for k in (1, 3)),
    normalized(counts(ss.Spectrum(2), TEXT, naive.spectrum)),
    counts(ss.Spectrum(4, min_k=2, counts=False), TEXT, naive.spectrum),
    counts(ss.Spectrum(3, match="min"), DNA, naive.spectrum),
    counts(ss.Spectrum(3, canonical=True, min_k=1), DNA, naive.spectrum),
    counts(ss.Spectrum(5), PROTEIN, naive.spectrum),
    counts(ss.KmerJaccard(3), DNA, naive.kmer_set),
    counts(ss.Containment(2), PROTEIN, naive.kmer_set),
    pairs(ss.Mash(2), WITH_KMERS, naive.mash),
    counts(ss.Mismatch(4, 2), DNA, naive.mismatch),
    counts(ss.Mismatch(3, 1), PROTEIN, naive.mismatch),
    counts(ss.Mismatch(3, 1, match="jaccard"), DNA, naive.mismatch),
    counts(ss.GappyPair(1, 2, canonical=True), DNA, naive.gappy_pair),
    counts(ss.GappyPair(2, 1), TEXT, naive.gappy_pair),
    pairs(ss.GappedKmer(6, 2, 3), DNA, naive.gapped_kmer),
    pairs(ss.GappedKmer(4, 2, None, weighting="lsgkm"), DNA, naive.gapped_kmer),
    normalized(pairs(ss.GappedKmer(4, 1, 3), PROTEIN, naive.gapped_kmer)),
    pairs(ss.GappedKmer(5, 3, 2, both_strands=False), TEXT, naive.gapped_kmer),
    pairs(ss.WeightedDegree(3), DNA, naive.weighted_degree),
    normalized(pairs(ss.WeightedDegree(2, shift=2), RELETTERED, naive.weighted_degree)),
    counts(ss.Subsequence(3, 0.7, min_length=1), WHOLE, naive.subsequence),
    normalized(counts(ss.Subsequence(2), TEXT, naive.subsequence)),
    counts(ss.Subsequence(2, match="min"), PROTEIN, naive.subsequence),
    pairs(ss.AllSubstrings(), TEXT, naive.all_substrings),
    normalized(pairs(ss.AllSubstrings(0.6, 2, 5), DNA, naive.all_substrings)),
    pairs(ss.Levenshtein(), PROTEIN, naive.levenshtein),
    pairs(ss.Levenshtein(relative=True), TEXT, naive.levenshtein),
    pairs(ss.Hamming(), ALIGNED, naive.hamming),
]
