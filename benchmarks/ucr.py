"""Reproduce the UCR archive's published 1-NN error rates. The exit status is 1 if any differs."""

import csv
import os
import re
import sys
from pathlib import Path

import structsim as ss

# The archive scored these after filling and padding them, in its "adjusted" files.
_ADJUSTED = ("DodgerLoopGame", "PickupGestureWiimoteZ")


def _parts(folder):
    name = folder.name
    folder = folder / "adjusted" if name in _ADJUSTED else folder
    found = [sorted(folder.glob(f"{name}_{part}.ts*")) for part in ("TRAIN", "TEST")]
    return [ss.read(paths[-1]) for paths in found] if all(found) else None


def main():
    data = Path(os.environ["STRUCTSIM_DATA"]) / "series"
    with open(data / "DataSummary.csv", encoding="utf-8-sig") as file:
        summary = list(csv.DictReader(file))
    print("| set | Euclidean | DTW, learnt window | DTW |\n|---|---|---|---|")
    all_agree = True
    for row in summary:
        if not (parts := _parts(data / row["Name"])):
            continue
        (train, test), cells = parts, []
        learnt, window = re.findall(r"[0-9.]+", row["DTW (learned_w) "])
        for published, percent in (
            (row["ED (w=0)"], 0),
            (learnt, window),
            (row["DTW (w=100)"], 100),
        ):
            measure = ss.DTW(window=int(percent) / 100, z_normalize=row["Name"] in _ADJUSTED)
            nearest = ss.distances(measure, test, train).argmin(axis=1)
            error = f"{(train.target[nearest] != test.target).mean():.4f}"
            all_agree &= float(error) == float(published)
            cells.append(f"{error} ({float(published):.4f})")
        print(f"| {row['Name']} | {' | '.join(cells)} |", flush=True)
    return 0 if all_agree else 1


if __name__ == "__main__":
    sys.exit(main())
