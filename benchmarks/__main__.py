"""Print a table of times, ratios and peak memory. The exit status is 1 if any values disagree."""

import argparse
import importlib
import os
import sys
import warnings

from threadpoolctl import threadpool_limits

from benchmarks.harness import THREADS, measure

GROUPS = ["graphs", "kernels", "paths", "strings", "sequences", "sets", "molecules"]
GROUPS += ["series", "alignments", "vectors", "clustering", "estimators", "tuning"]
GROUPS += ["files", "search", "small", "awkward", "large_fits"]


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
    print("| work | ours, s | ours, MB | peer | peer, s | peer, MB | ratio | target | values |")
    print("|---|--:|--:|---|--:|--:|--:|--:|---|")
    all_agree = True
    for group in arguments.groups or GROUPS:
        module = importlib.import_module(f"benchmarks.{group}")
        threadpool_limits(THREADS)
        for work in module.works():
            ours = measure(work.ours, work.warm_up)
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
                    f"{ratio:{'.1f' if ratio >= 1 else '.2g'}}× | {target} | {values} |",
                    flush=True,
                )
                all_agree &= values != "DIFFER"
                start = "| | | |"
    return 0 if all_agree else 1


if __name__ == "__main__":
    sys.exit(main())
