#!/usr/bin/env python3
"""Writes tests/fixtures/version-1/ with sepscope 0.1.0: make_version_1_fixtures.py BINARY

These are files as users of that release have them, so they are never rewritten with a later one.
Needs numpy, openpyxl, pandas and pexpect.
"""

import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pexpect
from numpy.random import Generator

FOLDER = Path(__file__).resolve().parent / "fixtures/version-1"
SEED = 1936

MODELS = {
    "levels": "-l outcome -f age,ward,smoker,grade,gene --categorical grade",
    "pooled-levels": "-l outcome -f age,town",
    "transforms": "-l outcome -f tsh,balance,age --log tsh,balance --rank age",
    "missing": "-l outcome -f t4,bmi,age,ward --na t4=0 --na ward=unknown --na 999",
    "classes": "-l stage -f age,tsh,bmi,ward --log tsh --priors data",
    "dates": "-l outcome -f age,seen,admitted",
    "units": "-l outcome -f weight,fee,wait",
    "condition": "-l age>=50 -f tsh,t4,bmi,smoker --select 2 --metric recall:0.9",
}
# Between them, these set every field of a workspace, and each way of validating.
WORKSPACES = {
    "grouped": (
        "patients.csv -l stage -f age,tsh,t4,bmi,grade,balance,ward -x balance --categorical grade --log tsh"
        " --rank age --classes early,late --positive early --where age>=20 --set-aside 3,17 --by ward"
        " --lambda 0.01,1 --priors data --select 3 --metric recall:0.9 --folds 4 --seed 7 --group town"
        " --test-where seen>=2023-10-01 --permutations 19 --separator , --header --skip-rows 0"
        " --decimal-point --encoding windows-1252 --na t4=0 --na 999"
    ),
    "timed": "patients.csv -l outcome -f age,bmi,t4 --pca 2 --threshold bayes --metric f1 --time seen",
    "folded": "patients.csv -l outcome -f age,bmi --threshold 0.25 --metric cost:5:1 --fold-column grade",
    "sheet": "patients.xlsx -l outcome -f age,bmi --select auto --sheet visits --test patients.csv",
}


def patients(rng: Generator, rows: int) -> pd.DataFrame:
    stage = rng.choice(3, rows, p=[0.45, 0.3, 0.25])
    sick = stage > 0
    seen = pd.Timestamp("2023-01-01") + pd.to_timedelta(rng.integers(0, 300, rows) + 20 * stage, unit="D")
    admitted = seen + pd.to_timedelta(rng.integers(0, 86_400, rows), unit="s")
    return pd.DataFrame(
        {
            "age": rng.normal(46 + 5 * stage, 12).round().astype(int),
            "tsh": np.exp(rng.normal(0.5 * stage + 1)).round(2),
            "balance": (rng.standard_t(2, rows) * 100 - 60 * stage).round(),
            "t4": np.where(rng.random(rows) < 0.12, 0, rng.normal(105 - 8 * stage, 10).round(1)),
            "bmi": np.where(rng.random(rows) < 0.02, np.nan, rng.normal(25 + stage, 3).round(1)),
            "ward": rng.choice(["east", "west", "West", "unknown", ""], rows, p=[0.5, 0.3, 0.05, 0.1, 0.05]),
            "smoker": rng.random(rows) < 0.3 + 0.2 * sick,
            "grade": rng.integers(1, 4, rows) + (rng.random(rows) < 0.3 * sick),
            "gene": rng.choice(["AA", "Aa", "aa"], rows),
            "town": [f"town {number}" for number in rng.integers(0, 50, rows) + 6 * stage],
            "seen": seen.strftime("%Y-%m-%d"),
            "admitted": admitted.strftime("%Y-%m-%dT%H:%M:%S"),
            "weight": [f"{weight:.1f} kg" for weight in rng.normal(72 + 4 * stage, 9)],
            "fee": [f"${fee:,.2f}" for fee in rng.normal(1100 + 90 * stage, 200)],
            "wait": [f"0:{minutes:02}:30" for minutes in rng.integers(0, 40, rows) + 8 * stage],
            "stage": np.array(["none at all", "early", "late"])[stage],
            "outcome": np.where(sick, "sick", "well"),
        }
    )


def new_patients(rng: Generator) -> pd.DataFrame:
    """Rows to predict, the first few with cells that no model has seen."""
    table = patients(rng, 16).drop(columns=["stage", "outcome"]).astype(object)
    table.loc[0, ["ward", "town", "grade", "gene"]] = ["north", "town 99", 9, "Bb"]
    table.loc[1, ["age", "tsh", "balance", "seen"]] = [120, 0, -1e6, "2031-02-03"]
    table.loc[2, ["age", "tsh", "t4", "smoker", "town", "seen", "admitted", "fee", "wait"]] = None
    table.loc[3, ["t4", "bmi", "ward"]] = [0, 999, "EAST"]
    return table


def save_workspace(binary: str, name: str, arguments: str) -> None:
    """Opens the workbench with these options and leaves it, keeping the workspace and the printed command."""
    with tempfile.TemporaryDirectory() as home:
        for table in FOLDER.glob("patients.*"):
            shutil.copy(table, home)
        environment = {"HOME": home, "TERM": "xterm-256color", "LANG": "C.UTF-8"}
        with pexpect.spawn(
            binary, shlex.split(arguments), cwd=home, env=environment, encoding="utf-8"
        ) as child:
            child.expect("AUC")
            # A workspace is saved on a change, so change λ and undo that.
            child.send("]uq")
            child.expect(r"(sepscope report [^\r]*)\r")
            (FOLDER / f"workspace-{name}.txt").write_text(child.match[1].replace(home, "/data") + "\n")
        (saved,) = Path(home).glob(".local/state/sepscope/workspaces/*.json")
        (FOLDER / f"workspace-{name}.json").write_text(saved.read_text().replace(home, "/data") + "\n")


def main() -> None:
    binary, rng = str(Path(sys.argv[1]).resolve()), np.random.default_rng(SEED)
    table = patients(rng, 200)
    table.to_csv(FOLDER / "patients.csv", index=False, lineterminator="\n")
    with pd.ExcelWriter(FOLDER / "patients.xlsx") as workbook:
        patients(rng, 10).to_excel(workbook, sheet_name="pilot", index=False)
        patients(rng, 60)[["age", "bmi", "outcome"]].to_excel(workbook, sheet_name="visits", index=False)
    new_patients(rng).to_csv(FOLDER / "new.csv", index=False, lineterminator="\n")
    for name, options in MODELS.items():
        model, predictions = f"model-{name}.json", f"model-{name}.csv"
        subprocess.run([binary, "fit", "patients.csv", *options.split(), "-o", model], cwd=FOLDER, check=True)
        subprocess.run([binary, "predict", model, "new.csv", "-o", predictions], cwd=FOLDER, check=True)
    for name, arguments in WORKSPACES.items():
        save_workspace(binary, name, arguments)


if __name__ == "__main__":
    main()
