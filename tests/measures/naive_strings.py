"""The string measures' definitions, written the slow and obvious way."""

import functools
import itertools
import math
from collections import Counter

import numpy as np

LETTERS = {"dna": "ACGT", "protein": "ACDEFGHIKLMNPQRSTVWYUO"}


def folded(text, alphabet, gaps=""):
    if alphabet == "text":
        return text
    text = text.upper().replace(".", gaps).replace("-", gaps)
    return text.replace("U", "T") if alphabet == "dna" else text


def is_clean(word, alphabet):
    return alphabet == "text" or set(word) <= set(LETTERS[alphabet])


def windows(text, width, alphabet):
    text = folded(text, alphabet)
    every = (text[start : start + width] for start in range(len(text) - width + 1))
    return [window for window in every if is_clean(window, alphabet)]


def opposite(word):
    return word[::-1].translate(str.maketrans("ACGT", "TGCA"))


def differences(first, second):
    return sum(a != b for a, b in zip(first, second, strict=True))


def spectrum(measure, text, alphabet="text"):
    lengths = range(measure.min_k or measure.k, measure.k + 1)
    kmers = [kmer for k in lengths for kmer in windows(text, k, alphabet)]
    if measure.canonical:
        kmers = [min(kmer, opposite(kmer)) for kmer in kmers]
    return Counter(kmers if measure.counts else set(kmers))


def kmer_set(measure, text, alphabet):
    merged = measure.both_strands and alphabet == "dna"
    kmers = windows(text, measure.k, alphabet)
    return Counter({min(kmer, opposite(kmer)) if merged else kmer for kmer in kmers})


def mash(measure, x, y, alphabet):
    first, second = (kmer_set(measure, text, alphabet).keys() for text in (x, y))
    jaccard = len(first & second) / len(first | second)
    return min(1, -math.log(2 * jaccard / (1 + jaccard)) / measure.k) if jaccard else 1


@functools.cache
def _neighbours(word, mismatches, letters):
    if not mismatches:
        return {word}
    changed = {word[:i] + letter + word[i + 1 :] for i in range(len(word)) for letter in letters}
    return set().union(*(_neighbours(other, mismatches - 1, letters) for other in changed))


def mismatch(measure, text, alphabet):
    letters = LETTERS[alphabet][:20]
    kmers = [kmer for kmer in windows(text, measure.k, alphabet) if set(kmer) <= set(letters)]
    return Counter(
        word for kmer in kmers for word in _neighbours(kmer, measure.mismatches, letters)
    )


def gappy_pair(measure, text, alphabet):
    k = measure.k
    pairs = [
        window[:k] + "." * gap + window[-k:]
        for gap in range(measure.gap + 1)
        for window in windows(text, 2 * k + gap, alphabet)
    ]
    return Counter(min(pair, opposite(pair)) if measure.canonical else pair for pair in pairs)


@functools.cache
def _estimate_products(length, k):
    """By the mismatches of two DNA words, the product of their truncated estimates."""
    words = np.array(list(itertools.product(range(4), repeat=length)))
    patterns = np.vstack(
        [
            np.eye(4**k)[words[:, places] @ 4 ** np.arange(k)].T
            for places in itertools.combinations(range(length), k)
        ]
    )
    estimate = np.linalg.pinv(patterns, rcond=1e-9) @ patterns
    apart = (words[:, None] != words).sum(axis=2)
    estimate[apart >= apart[estimate < 1e-12].min(initial=length + 1)] = 0
    return [estimate[0] @ estimate[list(apart[0]).index(m)] for m in range(length + 1)]


def gapped_kmer(measure, x, y, alphabet):
    length = measure.length
    weights = [math.comb(length - m, measure.k) for m in range(length + 1)]
    if measure.weighting == "lsgkm":
        weights = _estimate_products(length, measure.k)
    others = windows(y, length, alphabet)
    if measure.both_strands and alphabet == "dna":
        others += [opposite(word) for word in others]
    apart = [differences(a, b) for a in windows(x, length, alphabet) for b in others]
    return sum(weights[m] for m in apart if measure.mismatches is None or m <= measure.mismatches)


def weighted_degree(measure, x, y, alphabet):
    x, y, degree, total = folded(x, alphabet, "-"), folded(y, alphabet, "-"), measure.degree, 0
    for length, shift in itertools.product(range(1, degree + 1), range(measure.shift + 1)):
        weight = 2 * (degree - length + 1) / (degree * (degree + 1)) / (2 * (shift + 1))
        for start, (a, b) in itertools.product(range(max(len(x), len(y))), [(x, y), (y, x)]):
            word = a[start + shift :][:length]
            if len(word) == length and word == b[start:][:length] and is_clean(word, alphabet):
                total += weight
    return total


@functools.lru_cache(100)
def _subsequences(text, lengths, decay, alphabet):
    weights = Counter()
    for length in lengths:
        for places in itertools.combinations(range(len(text)), length):
            if is_clean(word := "".join(text[place] for place in places), alphabet):
                weights[word] += decay ** (places[-1] - places[0] + 1)
    return weights


def subsequence(measure, text, alphabet):
    lengths = range(measure.min_length or measure.length, measure.length + 1)
    return _subsequences(folded(text, alphabet), lengths, measure.decay, alphabet)


def all_substrings(measure, x, y, alphabet):
    total = 0
    for length in range(measure.min_length, (measure.max_length or len(x)) + 1):
        first, second = (Counter(windows(text, length, alphabet)) for text in (x, y))
        total += measure.decay**length * sum(first[word] * second[word] for word in first)
    return total


def levenshtein(measure, x, y, alphabet):
    x, y = (folded(t, alphabet).removesuffix("*" * (alphabet == "protein")) for t in (x, y))
    row = list(range(len(y) + 1))
    for i, a in enumerate(x, 1):
        above, row = row, [i]
        for j, b in enumerate(y):
            row.append(min(above[j] + (a != b), above[j + 1] + 1, row[j] + 1))
    return row[-1] / (max(len(x), len(y), 1) if measure.relative else 1)


def hamming(measure, x, y, alphabet):
    apart = differences(folded(x, alphabet, "-"), folded(y, alphabet, "-"))
    return apart / (len(x) if measure.relative else 1)
