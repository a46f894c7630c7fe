#!/usr/bin/env python3
"""Times sepscope beside a peer, whole process, in turn, and holds it to the targets.

    race.py [WORKLOAD...] [--peer numpy|sparse|sklearn|boosting] [--runs 5] [--seed 0] [--stretch 1]

Exit status 1 if a target is missed.
"""

import argparse
import json
import re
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
    style: str = "plain"


FISHER = {
    "small.csv": Workload(600, 30, 2, 20),
    "medium.csv": Workload(100_000, 40, 2, 4),
    "tall.csv": Workload(1_000_000, 50, 2, 2),
    "tall.parquet": Workload(2_000_000, 50, 2, 3),
    "dense.parquet": Workload(60_000, 500, 10, 2),
    "wide.csv": Workload(200, 20_000, 2, 2),
}
WORKLOADS = {
    "numpy": FISHER
    | {
        "broad.parquet": Workload(10_000, 3_000, 2, 4),
        "vectors.parquet": Workload(100_000, 768, 20, 2, "vectors"),
    },
    "sparse": {
        "levels.csv": Workload(5_000, 100, 2, 2, "levels"),
        "business.csv": Workload(1_000_000, 20, 2, 3, "business"),
    },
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
# Against these, memory and AUC have targets too.
FASTEST_PEERS = ("numpy", "sparse")
MEMORY_TARGET = 0.5


def race(name: str, args: argparse.Namespace) -> bool:
    workload = WORKLOADS[args.peer][name]
    rows, features = (round(size * args.stretch) for size in (workload.rows, workload.features))
    path = table_path(name, rows, features, workload.classes, args.seed, workload.style)
    ours = [BINARY, "report", path, "-l", "y", "--format", "json"] + ["--no-compare"] * (
        args.peer != "boosting"
    )
    peer = [sys.executable, str(Path(__file__).with_name(f"peer_{args.peer}.py")), path]

    report = json.loads(measure(ours).output)
    if report["data"]["rows_used"] != rows or report["data"]["excluded"]:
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
    if args.peer not in FASTEST_PEERS:
        return speed >= workload.target
    auc, peer_auc = report["held_out"]["auc"], float(re.findall(rb"auc (\S+)", pairs[0][1].output)[0])
    print(f"  AUC {auc:.4f} against {peer_auc:.4f}", flush=True)
    # The peer draws other folds and does not nest, so its AUC may be higher by about this much.
    allowance = 0.003 + 2 / rows**0.5
    return speed >= workload.target and memory <= MEMORY_TARGET and auc >= peer_auc - allowance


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
