"""Write the unusual files that version 0.1.0 could save, with what it answered on loading them.

Run this file as a script with that version installed. Existing files are never written again.
"""

import json
import warnings
from collections import Counter
from fractions import Fraction
from pathlib import Path

import networkx as nx
import numpy as np
from sklearn.tree import DecisionTreeRegressor

import structsim as ss
from structsim import learn

FOLDER = Path(__file__).parent / "oddities"
ROWS = np.sin(np.arange(24.0) ** 2).reshape(8, 3)
NUMBERS, CLASSES = ROWS[:, 0] + 1, np.arange(8) % 2
ONE_FAR = np.vstack([ROWS[:7], 1e45 * ROWS[7]])
KERNEL = ss.Gaussian(0.3)
# With only a few such sets, that version counted an overlap twice.
THIRDS = [{Fraction(1, 3), 1 / 3, 1}, {1 / 3, 2}, set(), {Fraction(1, 3), 1, 2}]
COUNTED = [Counter({Fraction(1, 3): 2, 1 / 3: 3, 1: 1}), Counter({1 / 3: 4}), Counter({2: 2})]
SETS = [{1 / 3, 1}, {1 / 3}, {2, 3}]
DOTS = [nx.empty_graph(size) for size in (1, 2, 3)]


def _tree(measure, embedding):
    tree = DecisionTreeRegressor()
    return learn.OnEmbedding(measure, tree, embedding=embedding, n_components=3, random_state=0)


# The model or measure, its items and target, and the new items.
ODDITIES = {
    "gp-huge": (learn.GaussianProcessRegressor(KERNEL), ROWS, 1e250 * NUMBERS, ROWS),
    "gp-tiny": (learn.GaussianProcessRegressor(1e300 * KERNEL), ROWS, 1e-20 * NUMBERS, ROWS),
    "svr-huge": (learn.SVR(KERNEL, normalize_y=True), ROWS, 1e250 * NUMBERS, ROWS),
    "linear-svm-tiny": (learn.LinearSVM(ss.Linear()), 1e-50 * ROWS, CLASSES, 1e-50 * ROWS),
    "kmeans-huge": (learn.KernelKMeans(1e308 * KERNEL, 2, random_state=0), ROWS, None, ROWS),
    "map-one-far": (_tree(ss.Linear(), "kernel"), ONE_FAR, NUMBERS, ROWS),
    "map-huge": (_tree(ss.Linear(), "kernel"), 1e25 * ROWS, NUMBERS, 1e25 * ROWS),
    "map-tiny": (_tree(ss.Linear(), "kernel"), 1e-50 * ROWS, NUMBERS, 1e-50 * ROWS),
    "pca-huge": (_tree(1e308 * KERNEL, "pca"), ROWS, NUMBERS, ROWS),
    "complex-classes": (learn.SVC(KERNEL), ROWS, 1j * CLASSES, ROWS),
    "thirds": (learn.KernelRidge(ss.Jaccard()), THIRDS * 2, NUMBERS, SETS),
    "thirds-counted": (ss.Jaccard(), COUNTED * 4, None, SETS),
    "listed-name": (ss.VertexHistogram(), ss.Graphs(DOTS, edge_label=["a"]), None, DOTS),
}


def answers(name, saved):
    new = ODDITIES[name][-1]
    if isinstance(saved, ss.Database):
        return ss.nearest(saved.measure, new, saved, k=3)[1].tolist()
    found = saved.predict(new)
    return (found.imag if np.iscomplexobj(found) else found).tolist()


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for name, (model, items, target, _) in ODDITIES.items():
        if not (path := FOLDER / f"{name}.saved").exists():
            is_model = hasattr(model, "fit")
            ss.save(model.fit(items, target) if is_model else ss.Database(model, items), path)
            path.with_suffix(".json").write_text(json.dumps(answers(name, ss.load(path))) + "\n")
