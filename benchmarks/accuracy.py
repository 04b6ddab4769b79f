"""Reproduce published accuracies (Morris et al., 2020). The exit status is 1 if one is missed."""

import argparse
import sys
import warnings

import numpy as np

import structsim as ss
from benchmarks.harness import real_data
from structsim import learn

# Their code departs slightly from the definitions, so a few points apart is agreement.
TOLERANCES = {"NCI1": 2, "PROTEINS": 2, "ENZYMES": 4, "IMDB-BINARY": 2}
DEPTHS = {"iterations": range(6)}
PUBLISHED = [
    ("WL", ss.WeisfeilerLehman(), DEPTHS, (84.2, 72.6, 50.8, 72.4)),
    ("WL optimal assignment", ss.WeisfeilerLehman(match="min"), DEPTHS, (85.0, 73.4, 56.4, 73.3)),
    ("shortest path", ss.ShortestPath(), {}, (74.2, 75.6, 39.3, 58.4)),
]


def accuracy(measure, grid, graphs, seed):
    costs = 10.0 ** np.arange(-3, 4)
    result = learn.evaluate(measure.normalized(), graphs, C=costs, grid=grid, random_state=seed)
    return 100 * result.scores["accuracy"].mean


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.accuracy", description=__doc__)
    parser.add_argument("sets", nargs="*", default=list(TOLERANCES), help="by default all four")
    parser.add_argument("--repeats", type=int, default=1, help="of the 10 folds; the paper has 10")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    print("| data | kernel | ours, % | published, % | within tolerance |\n|---|---|--:|--:|---|")
    all_within = True
    for name in arguments.sets:
        graphs = real_data(f"graphs/{name}")
        for title, measure, grid, figures in PUBLISHED:
            published = dict(zip(TOLERANCES, figures, strict=True))[name]
            ours = np.mean(
                [accuracy(measure, grid, graphs, seed) for seed in range(arguments.repeats)]
            )
            within = abs(ours - published) <= TOLERANCES[name]
            print(
                f"| {name} | {title} | {ours:.1f} | {published} | {'yes' if within else 'NO'} |",
                flush=True,
            )
            all_within &= within
    return 0 if all_within else 1


if __name__ == "__main__":
    sys.exit(main())
