"""The calls to RDKit: from SMILES or a molecule to one standard form, and from that to a graph."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from structsim.data.graph_arrays import GraphParts
from structsim.messages import quoted

try:
    from rdkit import Chem, rdBase
except ImportError as error:
    raise ImportError(
        "molecules need RDKit: run pip install '.[chem]' in structsim's folder"
    ) from error

_BOND_TYPES = {1.0: "SINGLE", 1.5: "AROMATIC", 2.0: "DOUBLE", 3.0: "TRIPLE"}
# The bond matrix is quadratic in size, so a large molecule is quicker to walk bond by bond.
_MOST_ATOMS_FOR_MATRIX = 300
# An aromatic ring may have no double bond of its own. None of its atoms has four neighbours,
# except by an unusual bond, such as a dative one.
_COULD_BE_AROMATIC = [
    Chem.MolFromSmarts("[!X4]@[!X4]@;!:[!X4]@[!X4]@[!X4]"),
    Chem.MolFromSmarts("[r3,r4;!X4]@[!X4]@[!X4]"),
    Chem.MolFromSmarts("[R;X4]!-;!=;!:*"),
]
_CHARGED = Chem.MolFromSmarts("[!+0]")
_OPEN_DOUBLE_BOND = Chem.MolFromSmarts("[!D1]=[!D1]")
_NO_NAME = Chem.SmilesParserParams()
_NO_NAME.parseName = False

quiet = rdBase.BlockLogs


class Atom(NamedTuple):
    """An atom's label."""

    element: str
    charge: int
    aromatic: bool
    hydrogens: int
    in_ring: bool

    def __str__(self) -> str:
        """As in SMARTS: ``[cH1;R]``, ``[OH0-1;!R]``."""
        symbol = self.element.lower() if self.aromatic else self.element
        charge = f"{self.charge:+d}" if self.charge else ""
        return f"[{symbol}H{self.hydrogens}{charge};{'' if self.in_ring else '!'}R]"


def parse_smiles(text: str) -> Any:
    """The molecule, or a ValueError with the reason. Call it under ``quiet()``."""
    smiles = text.strip()
    if not smiles:
        raise ValueError("the SMILES is blank")
    # RDKit would read "CC O" as ethane named O, and it drops non-ASCII letters at either end.
    words = smiles.split(maxsplit=1)
    if len(words) > 1 and not (words[1].startswith("|") and words[1].endswith("|")):
        raise ValueError(f"the SMILES {quoted(smiles)} has a space in it")
    molecule = Chem.MolFromSmiles(smiles, _NO_NAME) if words[0].isascii() else None
    if molecule is not None:
        return molecule
    unchecked = Chem.MolFromSmiles(smiles, sanitize=False) if words[0].isascii() else None
    raise ValueError(f"RDKit refuses {quoted(smiles)}: {_problem(unchecked, 'SMILES')}")


def parse_block(block: str) -> Any:
    """As ``parse_smiles``, for the molecule of an SDF record."""
    molecule = Chem.MolFromMolBlock(block)
    if molecule is None:
        unchecked = Chem.MolFromMolBlock(block, sanitize=False)
        raise ValueError(f"RDKit refuses the record: {_problem(unchecked, 'V2000 or V3000')}")
    if not molecule.GetNumAtoms():
        raise ValueError("the record has no atoms")
    molecule.RemoveAllConformers()
    return molecule


def without_either(molecule: Any) -> Any:
    """SMILES cannot mark a double bond as either isomer, so that counts as not marked."""
    for ends in molecule.GetSubstructMatches(_OPEN_DOUBLE_BOND, maxMatches=10**6):
        if (bond := molecule.GetBondBetweenAtoms(*ends)).GetStereo() == Chem.BondStereo.STEREOANY:
            molecule = Chem.Mol(molecule)
            molecule.GetBondWithIdx(bond.GetIdx()).SetStereo(Chem.BondStereo.STEREONONE)
    return molecule


def _problem(unchecked: Any, form: str) -> str:
    try:
        problems = Chem.DetectChemistryProblems(unchecked) if unchecked is not None else ()
    except RuntimeError:  # older versions fail on an aromatic atom outside a ring
        problems = ()
    return " ".join(problems[0].Message().split()) if problems else f"it is not valid {form}"


def parse_each(texts: list[str], form: str, unpacked: int) -> list[Any]:
    """Each molecule, packed from the position ``unpacked`` on; or else the reason, as text."""
    parse, found = parse_smiles if form == "smiles" else parse_block, []
    with quiet():
        for position, text in enumerate(texts):
            try:
                molecule = parse(text)
                found.append(molecule if position < unpacked else molecule.ToBinary())
            except ValueError as error:
                found.append(str(error))
    return found


def standardized(molecule: Any) -> Any:
    """A copy as parsing would give it: hydrogens implicit, and aromatic rings marked."""
    if molecule.GetNumHeavyAtoms() != molecule.GetNumAtoms():
        return Chem.RemoveHs(molecule)
    copy = Chem.Mol(molecule, quickCopy=True)
    # Sanitising is slow, and changes nothing unless a ring turns out aromatic.
    if not _is_sanitized(copy) or any(map(copy.HasSubstructMatch, _COULD_BE_AROMATIC)):
        Chem.SanitizeMol(copy)
    return copy


def _is_sanitized(molecule: Any) -> bool:
    try:
        return not molecule.NeedsUpdatePropertyCache() and molecule.GetRingInfo().NumRings() >= 0
    except RuntimeError:  # its rings were never looked for
        return False


def copy_of(stored: Any) -> Any:
    """A new molecule, from SMILES or from a packed or an unpacked one."""
    if isinstance(stored, str):
        return parse_smiles(stored) if stored else Chem.Mol()
    return Chem.Mol(stored)


def cleaner(strip_salts: bool, neutralize: bool) -> Callable[[Any], Any]:
    from rdkit.Chem.MolStandardize import rdMolStandardize

    options = rdMolStandardize.CleanupParameters()
    options.preferOrganic = options.largestFragmentChooserCountHeavyAtomsOnly = True
    chooser = rdMolStandardize.LargestFragmentChooser(options)
    uncharger = rdMolStandardize.Uncharger()

    def clean(molecule: Any) -> Any:
        if strip_salts and len(Chem.GetMolFrags(molecule)) > 1:
            molecule = chooser.choose(molecule)
        if neutralize and molecule.HasSubstructMatch(_CHARGED):
            # A ring may turn aromatic, and an ion such as PF6- has no valid neutral form.
            neutral = uncharger.uncharge(molecule)
            return molecule if Chem.SanitizeMol(neutral, catchErrors=True) else neutral
        return molecule

    return clean


def scaffold_of(molecule: Any) -> str:
    from rdkit.Chem.Scaffolds import MurckoScaffold

    flat = Chem.Mol(molecule)
    Chem.RemoveStereochemistry(flat)
    return str(MurckoScaffold.MurckoScaffoldSmiles(mol=flat))


def describe_surroundings(molecule: Any, centre: int, radius: int) -> str:
    bonds = Chem.FindAtomEnvironmentOfRadiusN(
        molecule, radius, centre, useHs=True, enforceSize=False
    )
    atoms = {centre}
    for bond in map(molecule.GetBondWithIdx, bonds):
        atoms |= {bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()}
    style = {"allHsExplicit": True, "isomericSmiles": False}
    middle = Chem.MolFragmentToSmiles(molecule, [centre], **style)
    if not radius:
        return f"radius 0: {middle}"
    whole = Chem.MolFragmentToSmiles(molecule, list(atoms), list(bonds), **style)
    return f"radius {radius} around {middle}: {whole}"


def heavy_atom_graph(molecule: Any) -> GraphParts:
    """The graph, with plain tuples in the order of ``Atom`` as its node labels."""
    atoms = map(molecule.GetAtomWithIdx, range(molecule.GetNumAtoms()))
    labels = [
        (a.GetSymbol(), a.GetFormalCharge(), a.GetIsAromatic(), a.GetTotalNumHs(True), a.IsInRing())
        for a in atoms
    ]
    ends, types = _bonds(molecule)
    if molecule.GetNumHeavyAtoms() != len(labels):
        # Parsing keeps some hydrogens as atoms: isotopes, ions and those that fix stereo.
        heavy = np.array([label[0] != "H" for label in labels])
        kept = heavy[ends].all(axis=1)
        ends = (np.cumsum(heavy) - 1)[ends[kept]]
        types = [name for name, keep in zip(types, kept, strict=True) if keep]
        labels = [label for label in labels if label[0] != "H"]
    return GraphParts(len(labels), ends.ravel(), node_labels=labels, edge_labels=types)


def _bonds(molecule: Any) -> tuple[Any, list[str]]:
    count = molecule.GetNumBonds()
    if count > 0 and molecule.GetNumAtoms() <= _MOST_ATOMS_FOR_MATRIX:
        orders = Chem.GetAdjacencyMatrix(molecule, useBO=True, force=True, prefix="structsim")
        sources, targets = orders.nonzero()
        # A dative bond stands in one triangle only, and a bond of no order in neither.
        if len(sources) == 2 * count:
            upper = sources < targets
            sources, targets = sources[upper], targets[upper]
            types = [_BOND_TYPES.get(order, "") for order in orders[sources, targets].tolist()]
            if all(types):
                return np.column_stack([sources, targets]), types
    bonds = {bond.GetIdx(): bond for atom in molecule.GetAtoms() for bond in atom.GetBonds()}
    ends = [(bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()) for bond in bonds.values()]
    return np.array(ends, int).reshape(-1, 2), [str(bond.GetBondType()) for bond in bonds.values()]
