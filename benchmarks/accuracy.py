"""Reproduce published accuracies (Morris et al., 2020). The exit status is 1 if one is missed."""

import argparse
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from sklearn.model_selection import RepeatedKFold, train_test_split

import structsim as ss
from benchmarks.harness import THREADS, real_data
from structsim import learn

# Their code departs slightly from the definitions, so a few points apart is agreement.
TOLERANCES = {"NCI1": 2, "PROTEINS": 2, "ENZYMES": 4, "IMDB-BINARY": 2}
COSTS = 10.0 ** np.arange(3, -4, -1)
PUBLISHED = [
    ("WL", [ss.WeisfeilerLehman(h) for h in range(6)], (84.2, 72.6, 50.8, 72.4)),
    (
        "WL optimal assignment",
        [ss.WeisfeilerLehman(h, match="min") for h in range(6)],
        (85.0, 73.4, 56.4, 73.3),
    ),
    ("shortest path", [ss.ShortestPath()], (74.2, 75.6, 39.3, 58.4)),
]


def fold_accuracy(grams, target, split):
    """The paper's method: a tenth of the training part picks the first best model, not refitted."""
    train, validation = train_test_split(split[0], test_size=0.1, random_state=0)
    results = []
    for gram in grams:
        own, *others = (gram[np.ix_(part, train)] for part in (train, validation, split[1]))
        for cost in COSTS:
            model = learn.SVC("precomputed", C=cost, threads=1).fit(own, target[train])
            results.append([*map(model.score, others, (target[validation], target[split[1]]))])
    return max(results, key=lambda scores: scores[0])[1]


def accuracy(measures, graphs, repeats):
    grams = [ss.gram(measure.normalized(), graphs) for measure in measures]
    splits = RepeatedKFold(n_splits=10, n_repeats=repeats, random_state=0).split(graphs)
    with ThreadPoolExecutor(THREADS) as pool:
        return 100 * np.mean(list(pool.map(partial(fold_accuracy, grams, graphs.target), splits)))


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.accuracy", description=__doc__)
    parser.add_argument("sets", nargs="*", default=list(TOLERANCES), help="by default all four")
    parser.add_argument("--repeats", type=int, default=10, help="of the 10 folds")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    print("| data | kernel | ours, % | published, % | within tolerance |\n|---|---|--:|--:|---|")
    all_within = True
    for name in arguments.sets:
        graphs = real_data(f"graphs/{name}")
        for title, measures, figures in PUBLISHED:
            published = dict(zip(TOLERANCES, figures, strict=True))[name]
            ours = accuracy(measures, graphs, arguments.repeats)
            within = abs(ours - published) <= TOLERANCES[name]
            print(
                f"| {name} | {title} | {ours:.1f} | {published} | {'yes' if within else 'NO'} |",
                flush=True,
            )
            all_within &= within
    return 0 if all_within else 1


if __name__ == "__main__":
    sys.exit(main())
