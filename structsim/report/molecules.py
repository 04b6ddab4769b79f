"""Molecules, as RDKit draws them."""

import io
from typing import Any

from matplotlib import image
from rdkit.Chem.Draw import rdMolDraw2D

from structsim.data.ragged import Array


def as_svg(molecule: Any) -> bytes:
    drawer = rdMolDraw2D.MolDraw2DSVG(220, 150, noFreetype=True)
    drawer.drawOptions().useCDKAtomPalette()
    rdMolDraw2D.PrepareAndDrawMolecule(drawer, molecule)
    drawer.FinishDrawing()
    return str(drawer.GetDrawingText()).encode("latin-1", "replace")


def as_pixels(molecule: Any, colours: Array) -> Array:
    """``colours`` are of every atom, or of the heavy ones."""
    atoms = [
        atom.GetIdx()
        for atom in molecule.GetAtoms()
        if len(colours) == molecule.GetNumAtoms() or atom.GetAtomicNum() != 1
    ]
    drawer = rdMolDraw2D.MolDraw2DCairo(720, 520)
    drawer.drawOptions().useBWAtomPalette()
    drawer.drawOptions().bondLineWidth = 3
    drawer.drawOptions().highlightRadius = 0.45
    shades = dict(zip(atoms, map(tuple, colours.tolist()), strict=True))
    prepared = rdMolDraw2D.PrepareMolForDrawing(molecule, addChiralHs=False)
    drawer.DrawMolecule(
        prepared, highlightAtoms=atoms, highlightAtomColors=shades, highlightBonds=[]
    )
    drawer.FinishDrawing()
    return image.imread(io.BytesIO(drawer.GetDrawingText()))
