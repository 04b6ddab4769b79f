"""Molecules: graphs that know their chemistry."""

import copy
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np

from structsim.data.collection import Collection, is_instance, wrong_item
from structsim.data.graph_arrays import GraphArrays
from structsim.data.graphs import Graphs
from structsim.data.ragged import Selection
from structsim.messages import check_flag

# An RDKit molecule takes about 30 kB. Packed it takes under 1 kB, and 15 µs to unpack.
_MOST_KEPT_UNPACKED = 8192
# Starting a process takes as long as parsing a few thousand.
_FEWEST_PER_PROCESS = 8192
_PER_TASK = 1024


class Cleaning(NamedTuple):
    strip_salts: bool = False
    neutralize: bool = False


def stored_form(molecule: Any, position: int) -> Any:
    """How a collection keeps a molecule that nothing else holds."""
    return molecule if position < _MOST_KEPT_UNPACKED else molecule.ToBinary()


def parse_all(texts: list[str], form: str, processes: int) -> list[Any]:
    """SMILES or SDF blocks in their stored form; or else the reason, as text.

    RDKit holds the GIL while it parses, so a large file goes to other processes.
    """
    from structsim.data import chemistry

    processes = min(processes, len(texts) // _FEWEST_PER_PROCESS)
    if processes < 2:
        return chemistry.parse_each(texts, form, _MOST_KEPT_UNPACKED)
    from joblib import Parallel, delayed, parallel_config

    runs = (texts[start : start + _PER_TASK] for start in range(0, len(texts), _PER_TASK))
    with parallel_config("loky", n_jobs=processes, idle_worker_timeout=1):
        parsed = Parallel()(delayed(chemistry.parse_each)(run, form, 0) for run in runs)
    found = [molecule for run in parsed for molecule in run]
    for position, own in enumerate(found[:_MOST_KEPT_UNPACKED]):
        found[position] = own if isinstance(own, str) else chemistry.copy_of(own)
    return found


class Molecules(Graphs):
    """Molecules, from SMILES or RDKit.

    As a graph, a molecule is its heavy atoms, labelled by element, charge, aromaticity, hydrogen
    count and ring membership, and its bonds, labelled by type.

    ``strip_salts`` keeps the largest fragment, and ``neutralize`` removes the charges that a
    hydrogen can. Whatever is compared with these molecules then gets the same treatment.

    >>> Molecules(["CCO", "[H]OC"]).sizes
    array([3, 2])
    """

    noun = "molecules"
    cleaning = Cleaning()

    def __init__(
        self,
        items: Any,
        *,
        strip_salts: bool = False,
        neutralize: bool = False,
        ids: Any = None,
        target: Any = None,
    ) -> None:
        from structsim.data import chemistry

        stored = []
        listed = self._listed(items, single=is_instance(items, "rdkit.Chem", "Mol"))
        with chemistry.quiet():
            for position, item in enumerate(listed):
                try:
                    if isinstance(item, str):
                        molecule = chemistry.parse_smiles(item)
                    elif is_instance(item, "rdkit.Chem", "Mol"):
                        molecule = chemistry.standardized(item)
                    else:
                        raise wrong_item(position, item, "a SMILES string or an RDKit molecule")
                except ValueError as error:
                    raise ValueError(f"item {position}: {error}; correct it or drop it") from None
                stored.append(stored_form(molecule, position))
        self._stored = np.fromiter(stored, object, len(stored))
        Collection.__init__(self, items, ids=ids, target=target)
        self.cleaning = getattr(items, "cleaning", self.cleaning)
        vars(self).update(vars(self.cleaned(strip_salts, neutralize)))

    def cleaned(self, strip_salts: bool, neutralize: bool) -> Self:
        """These molecules, with whichever of the two steps they have not had yet."""
        from structsim.data.chemistry import cleaner, quiet

        check_flag("strip_salts", strip_salts)
        check_flag("neutralize", neutralize)
        wanted = Cleaning(*map(max, self.cleaning, (bool(strip_salts), bool(neutralize))))
        if wanted == self.cleaning:
            return self
        clean, result = cleaner(*wanted), copy.copy(self)
        with quiet():
            stored = [stored_form(clean(own), n) for n, own in enumerate(self.shared_molecules())]
        result._stored = np.fromiter(stored, object, len(stored))
        result._arrays, result.cleaning = None, wanted
        return result

    @classmethod
    def from_stored(cls, stored: list[Any]) -> Self:
        """Wrap molecules that have been through ``stored_form``, or canonical SMILES."""
        molecules = cls([])
        molecules._stored = np.fromiter(stored, object, len(stored))
        return molecules

    @classmethod
    def of(cls, items: Any, like: Self | None = None) -> Self:
        molecules = items if isinstance(items, cls) else cls(items)
        return molecules.cleaned(*like.cleaning) if isinstance(like, Molecules) else molecules

    @property
    def arrays(self) -> GraphArrays:
        """The heavy-atom graphs. Fingerprints do not need them, so they are built on first use."""
        if self._arrays is None:
            from structsim.data.chemistry import Atom, heavy_atom_graph

            arrays = GraphArrays.join([heavy_atom_graph(m) for m in self.shared_molecules()])
            if (labels := arrays.node_labels) is not None:
                atoms = replace(labels, values=[Atom(*value) for value in labels.values])
                arrays = replace(arrays, node_labels=atoms)
            self._arrays = arrays
        return self._arrays

    def __len__(self) -> int:
        return len(self._stored)

    def _item(self, position: int) -> Any:
        from structsim.data.chemistry import copy_of

        return copy_of(self._stored[position])

    def smiles(self) -> list[str]:
        """Each molecule's canonical SMILES."""
        from rdkit import Chem

        return [
            own if isinstance(own, str) else Chem.MolToSmiles(self._shared(position))
            for position, own in enumerate(self._stored)
        ]

    def scaffolds(self) -> list[str]:
        """Each molecule's rings and their linkers (Bemis and Murcko, 1996), without stereo.

        >>> Molecules(["CCc1ccccc1", "CCO"]).scaffolds()
        ['c1ccccc1', '']
        """
        from structsim.data.chemistry import scaffold_of

        return list(map(scaffold_of, self.shared_molecules()))

    def shared_molecules(self) -> Iterator[Any]:
        """The molecules without needless copies. They must not be changed."""
        return map(self._shared, range(len(self)))

    def _shared(self, position: int) -> Any:
        stored = self._stored[position]
        return self._item(position) if isinstance(stored, bytes | str) else stored

    def _keep(self, selection: Selection) -> None:
        super()._keep(selection)
        self._stored = self._stored[selection]
