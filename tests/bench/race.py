#!/usr/bin/env python3
"""Times sepscope beside a peer, whole process, in turn, and holds it to the targets.

    race.py [WORKLOAD...] [--peer numpy|sklearn|boosting] [--runs 5] [--seed 0] [--stretch 1]

Exit status 1 if a target is missed.
"""

import argparse
import json
import statistics
import sys
from dataclasses import dataclass
from pathlib import Path

from timing import BINARY, measure, table_path


@dataclass(frozen=True)
class Workload:
    rows: int
    features: int
    classes: int
    target: float  # times faster than the peer


FISHER = {
    "small.csv": Workload(600, 30, 2, 20),
    "medium.csv": Workload(100_000, 40, 2, 4),
    "tall.csv": Workload(1_000_000, 50, 2, 2),
    "tall.parquet": Workload(2_000_000, 50, 2, 3),
    "dense.parquet": Workload(60_000, 500, 10, 2),
    "wide.csv": Workload(200, 20_000, 2, 2),
}
WORKLOADS = {
    "numpy": FISHER,
    # scikit-learn would need a covariance matrix of side 20,000 for the wide table.
    "sklearn": {
        name: Workload(own.rows, own.features, own.classes, 50)
        for name, own in FISHER.items()
        if name != "wide.csv"
    },
    "boosting": {
        "tiny.csv": Workload(200, 10, 2, 2),
        "modest.csv": Workload(2_000, 30, 2, 2),
        "classes.csv": Workload(5_000, 20, 6, 2),
        "full.csv": Workload(20_000, 40, 2, 2),
    },
}
MEMORY_TARGET = 0.5


def race(name: str, args: argparse.Namespace) -> bool:
    workload = WORKLOADS[args.peer][name]
    rows, features = (round(size * args.stretch) for size in (workload.rows, workload.features))
    path = table_path(name, rows, features, workload.classes, args.seed)
    ours = [BINARY, "report", path, "-l", "y", "--format", "json"] + ["--no-compare"] * (
        args.peer != "boosting"
    )
    peer = [sys.executable, str(Path(__file__).with_name(f"peer_{args.peer}.py")), path]

    data = json.loads(measure(ours).output)["data"]
    if (data["rows_used"], len(data["features"])) != (rows, features):
        sys.exit(f"{name}: the report does not cover the whole table")
    pairs = [(measure(ours), measure(peer)) for _ in range(args.runs)]
    speed = statistics.median(theirs.seconds / mine.seconds for mine, theirs in pairs)
    memory = statistics.median(mine.megabytes / theirs.megabytes for mine, theirs in pairs)
    mine, theirs = (statistics.median(pair[side].seconds for pair in pairs) for side in (0, 1))
    print(
        f"{name}: {mine:.3f} s against {theirs:.2f} s, {speed:.1f}x {args.peer} (target {workload.target}x), "
        f"{memory:.2f} of its memory",
        flush=True,
    )
    return speed >= workload.target and (memory <= MEMORY_TARGET or args.peer != "numpy")


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("workloads", nargs="*")
    parser.add_argument("--peer", choices=list(WORKLOADS), default="numpy")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--stretch", type=float, default=1.0, help="scales rows and features")
    args = parser.parse_args()
    sys.exit(not all([race(name, args) for name in args.workloads or WORKLOADS[args.peer]]))


if __name__ == "__main__":
    main()
