#!/usr/bin/env python3
"""Times each feature once, on tables unlike those of the race.

Usage: tour.py [WORD], to run the cases that hold WORD.
"""

import sys
import tempfile

from timing import BINARY, measure, table_path

QUICK = ["--format", "json", "--no-compare"]

# title: (file name, rows, features, classes, style, options)
REPORTS: dict[str, tuple[str, int, int, int, str, list[str]]] = {
    "30 text columns": ("text.csv", 200_000, 30, 2, "text", QUICK),
    "10% missing": ("missing.csv", 200_000, 30, 2, "missing", QUICK),
    "long tails": ("tails.csv", 200_000, 30, 2, "tails", QUICK),
    "semicolons, decimal commas": ("european.csv", 200_000, 30, 2, "european", QUICK),
    "gzip": ("packed.csv.gz", 200_000, 30, 2, "plain", QUICK),
    "xlsx": ("sheet.xlsx", 20_000, 30, 2, "plain", QUICK),
    "100 classes": ("hundred.csv", 50_000, 40, 100, "plain", QUICK),
    "3,000 features": ("square.parquet", 10_000, 3_000, 2, "plain", QUICK),
    "wide, with many rows": ("deep.parquet", 3_000, 12_000, 8, "plain", QUICK),
    "--group": ("groups.csv", 200_000, 30, 2, "groups", [*QUICK, "--group", "subject"]),
    "--select 10, wide": ("wide.csv", 200, 20_000, 2, "plain", [*QUICK, "--select", "10"]),
    "--permutations 1000": ("modest.csv", 2_000, 30, 2, "plain", [*QUICK, "--permutations", "1000"]),
    "with the other models": ("plain.csv", 200_000, 30, 2, "plain", ["--format", "json"]),
    "with the other models, wide": ("wide.csv", 200, 20_000, 2, "plain", ["--format", "json"]),
    "HTML": ("plain.csv", 200_000, 30, 2, "plain", ["--format", "html", "--no-compare"]),
}


def show(title: str, rows: int, features: int, command: list[str]) -> None:
    run = measure([BINARY, *command])
    print(f"| {title} | {rows:,} × {features:,} | {run.seconds:.2f} s | {run.megabytes:.0f} MB |", flush=True)


def main() -> None:
    word = "".join(sys.argv[1:])
    for title, (name, rows, features, classes, style, options) in REPORTS.items():
        if word in title:
            show(
                title,
                rows,
                features,
                ["report", table_path(name, rows, features, classes, style=style), "-l", "y", *options],
            )
    if word in "predict":
        with tempfile.TemporaryDirectory() as folder:
            table, model = table_path("plain.csv", 200_000, 30, 2), f"{folder}/model.json"
            show("fit", 200_000, 30, ["fit", table, "-l", "y", "-o", model])
            show("predict", 200_000, 30, ["predict", model, table, "-o", f"{folder}/predicted.csv"])


if __name__ == "__main__":
    main()
