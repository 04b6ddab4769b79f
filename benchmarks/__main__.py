"""Print a table of times, ratios and peak memory. The exit status is 1 if any values disagree."""

import argparse
import os
import sys
import warnings

from threadpoolctl import threadpool_limits

from benchmarks import (
    clustering,
    graphs,
    kernels,
    molecules,
    paths,
    sequences,
    series,
    sets,
    strings,
)
from benchmarks.harness import THREADS, measure

GROUPS = {
    m.__name__.split(".")[-1]: m
    for m in (graphs, kernels, paths, strings, sequences, sets, molecules, series, clustering)
}


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("groups", nargs="*", help=f"any of {', '.join(GROUPS)}; by default all")
    parser.add_argument("--alone", action="store_true", help="time only structsim")
    arguments = parser.parse_args()
    if unknown := set(arguments.groups) - set(GROUPS):
        parser.error(f"unknown group {unknown.pop()}")
    if not os.path.isdir(os.environ.get("STRUCTSIM_DATA", "")):
        parser.error("set STRUCTSIM_DATA to the folder of real data (see docs/benchmarks.md)")
    warnings.simplefilter("ignore")
    threadpool_limits(THREADS)
    print("| work | ours, s | ours, MB | peer | peer, s | peer, MB | ratio | target | values |")
    print("|---|--:|--:|---|--:|--:|--:|--:|---|")
    all_agree = True
    for group in arguments.groups or GROUPS:
        for work in GROUPS[group].works():
            ours = measure(work.ours)
            start = f"| {work.name} | {ours.seconds:.3g} | {ours.peak_bytes / 1e6:.0f} |"
            if arguments.alone or not work.peers:
                print(f"{start} | | | | | |", flush=True)
                continue
            for peer in work.peers:
                theirs = measure(peer.run, peer.warm_up)
                ratio = theirs.seconds / ours.seconds
                target = (
                    f"{peer.target:g}×{' missed' * (ratio < peer.target)}" if peer.target else ""
                )
                values = "not comparable"
                if peer.agrees:
                    values = "agree" if peer.agrees(ours.result, theirs.result) else "DIFFER"
                print(
                    f"{start} {peer.name} | {theirs.seconds:.3g} | {theirs.peak_bytes / 1e6:.0f} | "
                    f"{ratio:.1f}× | {target} | {values} |",
                    flush=True,
                )
                all_agree &= values != "DIFFER"
                start = "| | | |"
    return 0 if all_agree else 1


if __name__ == "__main__":
    sys.exit(main())
