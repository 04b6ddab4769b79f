"""Molecules: graphs that know their chemistry."""

from dataclasses import replace
from typing import Any, Self

import numpy as np

from structsim.data.collection import Collection, is_instance, wrong_item
from structsim.data.graph_arrays import GraphArrays
from structsim.data.graphs import Graphs
from structsim.data.ragged import Selection

# An RDKit molecule takes about 30 kB. Packed it takes under 1 kB, and 15 µs to unpack.
_MOST_KEPT_UNPACKED = 8192


def stored_form(molecule: Any, position: int) -> Any:
    """How a collection keeps a freshly parsed molecule."""
    return molecule if position < _MOST_KEPT_UNPACKED else molecule.ToBinary()


class Molecules(Graphs):
    """Molecules, from SMILES or RDKit.

    As a graph, a molecule is its heavy atoms, labelled by element, charge, aromaticity, hydrogen
    count and ring membership, and its bonds, labelled by type.

    >>> Molecules(["CCO", "[H]OC"]).sizes
    array([3, 2])
    """

    noun = "molecules"

    def __init__(self, items: Any, *, ids: Any = None, target: Any = None) -> None:
        from structsim.data import chemistry

        stored = []
        listed = self._listed(items, single=is_instance(items, "rdkit.Chem", "Mol"))
        with chemistry.quiet():
            for position, item in enumerate(listed):
                try:
                    if isinstance(item, str):
                        stored.append(stored_form(chemistry.parse_smiles(item), position))
                    elif is_instance(item, "rdkit.Chem", "Mol"):
                        stored.append(chemistry.standardized(item))
                    else:
                        raise wrong_item(position, item, "a SMILES string or an RDKit molecule")
                except ValueError as error:
                    raise ValueError(f"item {position}: {error}; correct it or drop it") from None
        self._stored = np.fromiter(stored, object, len(stored))
        Collection.__init__(self, items, ids=ids, target=target)

    @classmethod
    def from_stored(cls, stored: list[Any]) -> Self:
        """Wrap molecules that have been through ``stored_form``."""
        molecules = cls([])
        molecules._stored = np.fromiter(stored, object, len(stored))
        return molecules

    @classmethod
    def of(cls, items: Any, like: Self | None = None) -> Self:
        return items if isinstance(items, cls) else cls(items)

    @property
    def arrays(self) -> GraphArrays:
        """The heavy-atom graphs. Fingerprints do not need them, so they are built on first use."""
        if self._arrays is None:
            from structsim.data.chemistry import Atom, heavy_atom_graph

            arrays = GraphArrays.join([heavy_atom_graph(molecule) for molecule in self])
            if (labels := arrays.node_labels) is not None:
                atoms = replace(labels, values=[Atom(*value) for value in labels.values])
                arrays = replace(arrays, node_labels=atoms)
            self._arrays = arrays
        return self._arrays

    def __len__(self) -> int:
        return len(self._stored)

    def _item(self, position: int) -> Any:
        from structsim.data.chemistry import unpacked

        return unpacked(self._stored[position])

    def _keep(self, selection: Selection) -> None:
        super()._keep(selection)
        self._stored = self._stored[selection]
