"""The measure for each kind of data, when the user names none."""

from structsim.data.collection import Collection
from structsim.data.graphs import Graphs
from structsim.data.molecules import Molecules
from structsim.data.series import Series
from structsim.data.strings import Strings
from structsim.measures.base import Measure
from structsim.measures.graph.weisfeiler_lehman import WeisfeilerLehman
from structsim.measures.graph.wiener import Wiener
from structsim.measures.molecule.morgan import Morgan
from structsim.measures.rbf import RBF
from structsim.measures.series.dtw import DTW
from structsim.measures.set.coefficients import Jaccard
from structsim.measures.string.spectrum import Spectrum


def default_measure(items: Collection) -> Measure:
    if isinstance(items, Molecules):
        return Morgan()
    if isinstance(items, Graphs):
        return WeisfeilerLehman(match="min")
    if isinstance(items, Strings):
        return Spectrum(k=8, canonical=True) if items.alphabet == "dna" else Spectrum(k=3)
    return DTW() if isinstance(items, Series) else Jaccard()


def as_kernel(measure: Measure) -> Measure:
    """What a learner is given: a similarity's cosine, or else an RBF.

    The cosine of two single numbers is always 1, so the Wiener kernel gets the RBF too.
    """
    return (
        RBF(measure) if measure.is_distance or isinstance(measure, Wiener) else measure.normalized()
    )
