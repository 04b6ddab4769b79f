"""Butina's clusters, splits by scaffold and cluster, and the cleaning of molecules."""

import numpy as np
import pytest

import structsim as ss
from structsim import learn
from structsim.engine.workers import Workers
from structsim.learn.evaluation import _outer_splits
from structsim.learn.problem import Problem
from tests.conftest import ignore_notes
from tests.engine.test_pruning import families

pytestmark = ignore_notes


@pytest.mark.parametrize("cutoff", [0, 0.35, 0.5, 0.8])
def test_butina_equals_rdkits(cutoff):
    from rdkit.ML.Cluster.Butina import ClusterData

    items = families(np.random.default_rng(0), 600, 1)
    matrix = ss.distances(ss.Jaccard(), items)
    expected = ClusterData(
        matrix[np.tril_indices(len(items), -1)], len(items), cutoff, isDistData=True
    )
    for measure, data in ((ss.Jaccard().as_distance(), items), ("precomputed", matrix)):
        model = learn.Butina(measure, cutoff).fit(data)
        assert model.core_sample_indices_.tolist() == [cluster[0] for cluster in expected]
        known = (
            matrix if isinstance(measure, str) else ss.distances(measure, items, items)
        ).diagonal() == 0
        members = [np.flatnonzero(model.labels_ == n).tolist() for n in range(len(expected))]
        assert np.array_equal(model.predict(data), model.labels_ * known - ~known)
        assert members == list(map(sorted, expected))


def folds_of(items, groups):
    problem = Problem(ss.Morgan(), (items, None), None, "svm", None, None, None, Workers())
    grouped = problem.groups(groups)
    return grouped, [test for _, test in _outer_splits(problem, 10, 1, 0, grouped)]


@pytest.mark.parametrize(("name", "target"), [("BBBP", "p_np"), ("bace", "Class")])
def test_scaffold_folds_are_even_and_hold_both_classes(real_data, name, target):
    items = ss.read(real_data / f"molecules/{name}.csv", target)
    folds, scaffolds = folds_of(items, "scaffold")[1], np.array(items.scaffolds())
    assert sum(len(set(scaffolds[fold])) for fold in folds) == len(set(scaffolds))
    for fold in folds:
        assert abs(len(fold) / len(items) - 0.1) < 0.02
        assert abs(items.target[fold].mean() - items.target.mean()) < 0.1
    backwards = folds_of(items[::-1], "scaffold")[1]
    assert [sorted(len(items) - 1 - fold) for fold in backwards] == list(map(sorted, folds))


def test_a_cluster_split_keeps_near_copies_together():
    random = np.random.default_rng(0)
    family = np.arange(240) % 40
    sets = [{*range(20 * n, 20 * n + 12), *random.integers(1000, 9000, 2).tolist()} for n in family]
    target = random.permutation(40)[family] % 2
    scores = [
        learn.evaluate(ss.Jaccard(), sets, target, groups=groups, C=[1], bootstrap=0).scores
        for groups in (None, "cluster")
    ]
    assert scores[0]["accuracy"][0] > 0.95 > 0.75 > scores[1]["accuracy"][0]
    first, second = learn.compare([ss.Jaccard(), ss.Delta()], sets, target, groups="cluster", C=[1])
    assert np.array_equal(first.folds, second.folds)
    with pytest.raises(ValueError, match="only molecules have scaffolds"):
        learn.evaluate(ss.Jaccard(), sets, target, groups="scaffold")


def test_scaffolds_leave_out_side_chains_and_stereo():
    found = ss.Molecules(["CC[C@@H]1CCN[C@H]1c1ccccc1", "c1ccccc1C1CCCN1", "CCO"]).scaffolds()
    assert found == ["c1ccc(C2CCCN2)cc1", "c1ccc(C2CCCN2)cc1", ""]


def test_cleaning_is_on_request_and_reaches_what_is_compared(tmp_path):
    salts = ["CC(=O)[O-].[Na+]", "C[N+](C)(C)C.[Cl-]", "CC[NH3+].OS(=O)(=O)[O-]"]
    assert ss.Molecules(salts[:1]).smiles() == salts[:1]
    assert ss.Molecules(salts[:1], strip_salts=True).smiles() == ["CC(=O)[O-]"]
    clean = ss.Molecules(salts, strip_salts=True, neutralize=True)
    assert clean.smiles() == ["CC(=O)O", "C[N+](C)(C)C", "CCN"]
    for measure in (ss.Morgan(), ss.WeisfeilerLehman().normalized()):
        assert np.array_equal(ss.gram(measure, salts, clean).diagonal(), [1, 1, 1])
        assert np.array_equal(ss.gram(measure, ss.Molecules(salts), clean).diagonal(), [1, 1, 1])
    ss.save(learn.KNeighborsClassifier(ss.Morgan(), 1).fit(clean, [0, 1, 2]), tmp_path / "model")
    assert ss.load(tmp_path / "model").kneighbors(salts)[0].ravel().tolist() == [0, 0, 0]


def test_chirality_is_on_request():
    from rdkit import Chem

    pair = ["C[C@H](N)C(=O)O", "C[C@@H](N)C(=O)O"]
    assert ss.Morgan()(*pair) == 1 > ss.Morgan(chirality=True)(*pair)
    assert ss.Morgan(chirality=True)(pair[0], Chem.MolFromSmiles("N[C@@H](C)C(=O)O")) == 1


def test_molecules_are_the_same_after_saving(tmp_path):
    from rdkit import Chem

    either = Chem.MolFromSmiles("CC=CCO")
    either.GetBondWithIdx(1).SetStereo(Chem.BondStereo.STEREOANY)
    given = ["C[NH+]1C(=N)C=CN(C)C1=O", "CN.F[P-](F)(F)(F)(F)F", either, Chem.Mol()]
    measure = ss.Morgan(chirality=True).as_distance()
    ss.save(ss.Database(measure, ss.Molecules(given, neutralize=True)), tmp_path / "library")
    loaded = ss.load(tmp_path / "library")
    assert not ss.distances(measure, given[:3], loaded.items).diagonal().any()
    loaded.measure.set_params(radius=1)
    assert not ss.nearest(measure, given[:3], loaded)[1].any()
