"""Inputs that few users give are read rightly, or refused with the item's place."""

from collections import Counter

import numpy as np
import pytest
from Bio.SeqRecord import SeqRecord
from numpy.testing import assert_array_equal
from rdkit import Chem

import structsim as ss
from tests.conftest import ignore_notes

SETS = ss.Sets([{1}, {2}])
DNA, PROTEIN = (ss.Strings(["ACGT"], alphabet=own)[0] for own in ("dna", "protein"))
ETHANOL = Chem.MolFromSmiles("CCO")
REFUSALS = {
    "no item -3 among 2 items": (IndexError, lambda: SETS[-3]),
    "a flat list of positions": (IndexError, lambda: SETS[[[0, 1]]]),
    "a list of strings, not int": (TypeError, lambda: ss.Strings(7)),
    r"item 1 .*Graphs\(Molecules": (TypeError, lambda: ss.Graphs([np.eye(2), ETHANOL])),
    "put a single graph in a list": (TypeError, lambda: ss.Graphs([[0, 1], [1, 0]])),
    "item 1 has 3 channels and item 0 has 2": (
        ValueError,
        lambda: ss.Series([np.ones((5, 2)), np.ones((4, 3))]),
    ),
    "item 1 .*could be in a set": (TypeError, lambda: ss.Sets([range(2), [[1], [2]]])),
    "item 1 .*element's count": (TypeError, lambda: ss.Sets([{"a": 1}, {"a": "many"}])),
    "fingerprints have different lengths": (
        ValueError,
        lambda: ss.Sets([Chem.RDKFingerprint(ETHANOL, fpSize=size) for size in (64, 128)]),
    ),
    "item 1 .*has a sequence": (TypeError, lambda: ss.Strings(["a", SeqRecord(None)])),
    "mixes DNA and protein": (ValueError, lambda: ss.Strings([DNA, PROTEIN])),
}


@pytest.mark.parametrize("words", REFUSALS)
def test_a_refusal_says_why(words):
    kind, call = REFUSALS[words]
    with pytest.raises(kind, match=words):
        call()


def test_sets_of_every_form_may_share_a_list():
    mixed = [{1, 2}, Counter([2, 2]), [2, 3, 3], range(1, 4)]
    counts = np.array([[1, 1, 0], [0, 2, 0], [0, 1, 2], [1, 1, 1]])
    shared, either = (
        pick(counts[:, None], counts).sum(axis=2) for pick in (np.minimum, np.maximum)
    )
    assert_array_equal(ss.gram(ss.Tanimoto(), mixed), shared / either)


def test_an_array_of_text_holds_elements():
    assert ss.Tanimoto()(np.array(["a", "b", "b"]), {"b"}) == 1 / 3


def test_copies_keep_the_width_and_the_values():
    assert ss.Sets(ss.Sets(np.eye(3, 70, dtype=bool))).width == 70
    assert_array_equal(ss.Vectors(ss.Vectors(np.eye(3))[1:]).values, np.eye(3)[1:])


@ignore_notes
def test_a_record_without_atoms_is_skipped_and_counted(write):
    records = [Chem.MolToMolBlock(own) + ">  <y>\n1\n\n$$$$\n" for own in (ETHANOL, Chem.Mol())]
    items = ss.read(write("two.sdf", "".join(records)), "y")
    assert repr(items) == "<Molecules: 1 item, with a target, 1 skipped>"
    assert "the record has no atoms" in str(items.skipped[0])


@ignore_notes
def test_molecules_parsed_in_other_processes_keep_their_order_and_their_faults(write, monkeypatch):
    smiles = ["CCO", "C1CC", "C[C@H](N)O", "c1ccccc1", "F/C=C/F", "N(C)(C)(C)(C)C", "[13CH4]"]
    path = write("a.smi", "\n".join(smiles))
    here = ss.read(path, threads=1)
    for name, value in {"_FEWEST_PER_PROCESS": 2, "_PER_TASK": 2, "_MOST_KEPT_UNPACKED": 3}.items():
        monkeypatch.setattr(f"structsim.data.molecules.{name}", value)
    there = ss.read(path, threads=2)
    assert (list(there.smiles()), there.skipped) == (list(here.smiles()), here.skipped)
    assert (len(there), len(there.skipped)) == (5, 2)
