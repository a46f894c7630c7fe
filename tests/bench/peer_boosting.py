"""What people run today to learn whether a bigger model would help: five folds of gradient boosting.

Usage: peer_boosting.py TABLE, a CSV file of numeric columns with the label in `y`.
"""

import sys

import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_score


def balanced_accuracy(path: str) -> float:
    table = pd.read_csv(path)
    label = table.pop("y")
    model = HistGradientBoostingClassifier(random_state=0)
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    return float(cross_val_score(model, table, label, cv=folds, scoring="balanced_accuracy").mean())


if __name__ == "__main__":
    print(f"balanced accuracy {balanced_accuracy(sys.argv[1]):.4f}")
