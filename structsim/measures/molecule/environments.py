"""The atoms that each Morgan feature covers."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from structsim.measures.feature.places import Places


def environments(generator: Any, molecules: Iterable[Any]) -> Places:
    """Parts are RDKit's atoms, which include any hydrogens that parsing keeps."""
    from rdkit import Chem
    from rdkit.Chem import rdFingerprintGenerator

    found, first = [(np.empty(0, np.uint64), np.empty(0, int), np.empty(0))], 0
    for molecule in map(Chem.Mol, molecules):  # RDKit leaves the distances on the molecule
        details = rdFingerprintGenerator.AdditionalOutput()
        details.AllocateBitInfoMap()
        generator.GetSparseCountFingerprint(molecule, additionalOutput=details)
        listed = [(key, *at) for key, places in details.GetBitInfoMap().items() for at in places]
        if listed:
            ids, centres, radii = np.array(listed, np.uint64).T
            covered = Chem.GetDistanceMatrix(molecule)[centres] <= radii[:, None]
            which, atoms = covered.nonzero()
            found.append((ids[which], first + atoms, 1 / covered.sum(axis=1)[which]))
        first += molecule.GetNumAtoms()
    ids, atoms, shares = map(np.concatenate, zip(*found, strict=True))
    return Places(ids, atoms, shares)
