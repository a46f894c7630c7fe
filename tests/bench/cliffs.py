#!/usr/bin/env python3
"""Compares the processor time of awkward tables with that of plain ones, by the least of three runs."""

import json
import os
import tempfile

from timing import BINARY, measure, table_path

RUNS = 3
# Per byte, an awkward table may cost this many times as much as a plain one.
PER_BYTE_TARGET = 3
# Ten times the classes or the folds may cost this many times as much.
TENFOLD_TARGET = 12


def cost(path: str, *options: str) -> float:
    command = [BINARY, "report", path, "-l", "y", "--format", "json", *options]
    return min(measure(command).processor_seconds for _ in range(RUNS))


def show(case: str, plain: float, awkward: float, target: float) -> None:
    print(f"| {case} | {awkward / plain:.1f} times | {target} |", flush=True)


def main() -> None:
    few, many = (table_path("classes.csv", 50_000, 20, classes) for classes in (25, 250))
    folded = table_path("folds.csv", 2_000, 300, 2)
    for suffix, options in [("", []), (", with `--no-compare`", ["--no-compare"])]:
        show(f"25 to 250 classes{suffix}", cost(few, *options), cost(many, *options), TENFOLD_TARGET)
        by_folds = [cost(folded, "--folds", folds, *options) for folds in ("5", "50")]
        show(f"5 to 50 folds{suffix}", *by_folds, TENFOLD_TARGET)

    def per_byte(style: str) -> float:
        path = table_path(f"{style}.csv", 200_000, 30, 2, style=style)
        return cost(path, "--no-compare") / os.path.getsize(path)

    plain = per_byte("plain")
    for style in ["dollars", "tails", "late-numbers", "late-words"]:
        show(f"{style}, per byte", plain, per_byte(style), PER_BYTE_TARGET)

    with tempfile.NamedTemporaryFile("w", suffix=".jsonl") as lines:
        lines.writelines(
            json.dumps({"y": row % 2, "x": row % 7, f"key{row}": 1}) + "\n" for row in range(2_000)
        )
        lines.flush()
        print(f"| 2,000 JSON lines, each with a new key | {cost(lines.name):.2f} s | 1 s |")


if __name__ == "__main__":
    main()
