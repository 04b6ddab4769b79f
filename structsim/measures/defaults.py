"""The measure for each kind of data, when the user names none."""

from typing import cast

import numpy as np

from structsim.data.collection import Collection
from structsim.data.graphs import Graphs
from structsim.data.molecules import Molecules
from structsim.data.objects import Objects, Precomputed
from structsim.data.series import Series
from structsim.data.strings import Strings
from structsim.data.vectors import Vectors
from structsim.measures.base import Measure
from structsim.measures.graph.weisfeiler_lehman import WeisfeilerLehman
from structsim.measures.lookup import Lookup
from structsim.measures.molecule.morgan import Morgan
from structsim.measures.rbf import RBF
from structsim.measures.series.dtw import DTW
from structsim.measures.set.coefficients import Jaccard
from structsim.measures.string.gapped_kmer import GappedKmer
from structsim.measures.string.genomes import KmerJaccard
from structsim.measures.string.spectrum import Spectrum
from structsim.measures.vector.distances import Euclidean


def default_measure(items: Collection) -> Measure:
    if isinstance(items, Molecules):
        return Morgan()
    if isinstance(items, Graphs):
        return WeisfeilerLehman(match="min")
    if isinstance(items, Strings):
        return _for_strings(items)
    if isinstance(items, Vectors):
        return Euclidean()
    if isinstance(items, Precomputed):
        return Lookup.of(items.matrix)
    if isinstance(items, Objects):
        raise ValueError("records have no default measure: name one for each part, with part")
    return DTW() if isinstance(items, Series) else Jaccard()


def default_counter(items: Collection) -> Measure:
    """For listing features, of which gapped k-mers have too many."""
    if not isinstance(measure := default_measure(items), GappedKmer):
        return measure
    return Spectrum(k=6 if cast(Strings, items).alphabet == "dna" else 3)


def _for_strings(strings: Strings) -> Measure:
    if strings.alphabet == "text":
        return Spectrum(k=3)
    sizes, is_dna = strings.sizes, strings.alphabet == "dna"
    # Gapped k-mers take time in the product of two lengths, and need a whole window.
    if np.median(sizes) > 5_000 or sizes.max() > 100_000:
        return KmerJaccard(k=21 if is_dna else 7)
    if np.percentile(sizes, 10) < 15:
        return Spectrum(k=3, min_k=1)
    return GappedKmer() if is_dna else GappedKmer(length=10, k=4, mismatches=6)


def as_kernel(measure: Measure) -> Measure:
    """What a learner is given: a similarity's cosine, or else an RBF."""
    bounded = measure.bounded()
    return RBF(measure) if bounded.is_distance else bounded
