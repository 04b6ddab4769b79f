"""Morgan (ECFP) fingerprints."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from structsim.data.molecules import Molecules
from structsim.data.ragged import batches, offsets_of
from structsim.engine.workers import Workers
from structsim.measures.feature.counts import Counts
from structsim.measures.feature.measure import FeatureMeasure
from structsim.measures.feature.places import Places
from structsim.measures.molecule.environments import environments
from structsim.messages import check_flag, check_integer

_MOLECULES_PER_BATCH = 1024
_MOLECULES_PER_THREAD = 64


@dataclass
class Morgan(FeatureMeasure[Molecules]):
    """RDKit's Morgan features: each atom's surroundings out to ``radius`` bonds (Rogers and Hahn,
    2010).

    They are unfolded unless ``bits`` is given, and ``counts=False`` keeps only their presence.
    ``Morgan(counts=False, bits=2048)`` is the usual Tanimoto on ECFP4.
    ``chirality`` tells stereoisomers apart.

    >>> Morgan()("CCO", "OCC")
    1.0
    """

    radius: int = 2
    counts: bool = True
    bits: int | None = None
    match: str = "jaccard"
    chirality: bool = False

    takes = Molecules

    def check(self) -> None:
        super().check()
        check_integer("radius", self.radius, 0, 100)
        check_flag("counts", self.counts)
        check_flag("chirality", self.chirality)
        if self.bits is not None:
            check_integer("bits", self.bits, 1, 2**32)

    def count(self, items: Molecules, threads: int = 1) -> Counts:
        molecules = list(self._molecules(items))
        fingerprints = self._generator().GetSparseCountFingerprints(molecules, numThreads=threads)
        found = [fingerprint.GetNonzeroElements() for fingerprint in fingerprints]
        offsets = offsets_of([len(features) for features in found])
        ids = np.fromiter(chain.from_iterable(found), np.uint64, offsets[-1])
        repeats = np.fromiter(chain.from_iterable(map(dict.values, found)), np.int64, offsets[-1])
        counts = Counts.tally(self._folded(ids), offsets, repeats)
        return counts if self.counts else counts.presence()

    def count_all(self, items: Molecules, workers: Workers) -> Counts:
        if len(items) < _MOLECULES_PER_THREAD:
            return self.count(items)
        # RDKit holds the GIL, so it gets the batches in turn and runs the threads itself.
        threads = min(workers.threads, len(items) // _MOLECULES_PER_THREAD + 1)
        parts = Workers(1, workers.progress).map(
            lambda batch: self.count(items.part(batch), threads),
            batches(np.ones(len(items)), _MOLECULES_PER_BATCH),
            label="fingerprinting",
            seconds=len(items) * 3e-5,
        )
        return Counts.concatenate(parts)

    def feature_names(self, items: Molecules) -> Mapping[int, str]:
        """The radius, one example's centre and SMILES, and RDKit's id or the bit."""
        from rdkit.Chem import rdFingerprintGenerator

        from structsim.data.chemistry import describe_surroundings

        generator, names = self._generator(), {}
        for molecule in self._molecules(items):
            details = rdFingerprintGenerator.AdditionalOutput()
            details.AllocateBitInfoMap()
            generator.GetSparseCountFingerprint(molecule, additionalOutput=details)
            for feature, ((centre, radius), *_) in details.GetBitInfoMap().items():
                if (key := self._folded(feature)) not in names:
                    names[key] = f"{describe_surroundings(molecule, centre, radius)} #{key}"
        return names

    def locate(self, items: Molecules) -> Iterator[Places]:
        places = environments(self._generator(), self._molecules(items))
        yield places._replace(ids=self._folded(places.ids))

    def _molecules(self, items: Molecules) -> Iterator[Any]:
        from structsim.data.chemistry import without_either

        molecules = items.shared_molecules()
        return map(without_either, molecules) if self.chirality else molecules

    def _folded(self, ids: Any) -> Any:
        return ids if self.bits is None else ids % self.bits

    def _generator(self) -> Any:
        from rdkit.Chem import rdFingerprintGenerator

        return rdFingerprintGenerator.GetMorganGenerator(
            radius=self.radius, includeChirality=self.chirality
        )
