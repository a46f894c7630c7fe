#!/usr/bin/env python3
"""Writes tests/fixtures/independent/: seeded tables, and the figures that docs/method.md defines for them.

Nothing here runs sepscope. Every fit is made from its rows with a dense solve, where the program merges
moments and reuses factorisations. Needs numpy, pandas, scipy and scikit-learn.
"""

import itertools
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import ArrayLike
from scipy import linalg, optimize, stats
from sklearn import metrics
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

FOLDER = Path(__file__).resolve().parent / "fixtures/independent"
SEED = 1936
LAMBDA_GRID = [0.0, *np.logspace(-6, 3, 19)]
CONDITION_LIMIT = 1e6

# Expected values by their path in the JSON report. A `*` stands for each item of a list.
Figures = dict[str, ArrayLike]


@dataclass(frozen=True)
class Rows:
    features: np.ndarray
    classes: np.ndarray
    folds: np.ndarray

    @staticmethod
    def of(table: pd.DataFrame) -> "Rows":
        features = table.drop(columns=["fold", "y"]).to_numpy(float)
        return Rows(features, table["y"].to_numpy(), table["fold"].to_numpy())

    def where(self, kept: np.ndarray) -> "Rows":
        return Rows(self.features[kept], self.classes[kept], self.folds[kept])

    def splits(self) -> Iterator[tuple["Rows", "Rows"]]:
        """The training rows and the test rows of each fold."""
        for fold in np.unique(self.folds):
            yield self.where(self.folds != fold), self.where(self.folds == fold)


class Fit:
    """Fisher's discriminant on z-scores, with `ridge` added to the within-class covariance."""

    def __init__(self, rows: Rows, ridge: float, components: int | None = None) -> None:
        self.centre, self.deviation = rows.features.mean(0), rows.features.std(0)
        z_scores = (rows.features - self.centre) / self.deviation
        self.axes = np.eye(z_scores.shape[1])
        if components:
            self.axes = linalg.svd(z_scores, full_matrices=False)[2][:components].T
            z_scores = z_scores @ self.axes
        self.counts = np.bincount(rows.classes)
        self.means = np.array([z_scores[rows.classes == k].mean(0) for k in range(len(self.counts))])
        residuals = z_scores - self.means[rows.classes]
        self.freedom = len(z_scores) - len(self.counts)
        self.covariance = residuals.T @ residuals / self.freedom + ridge * np.eye(z_scores.shape[1])
        self.weights = linalg.solve(self.covariance, self.means.T, assume_a="pos")

    def closeness(self, rows: Rows) -> np.ndarray:
        """Each row's log density in each class, less a term that all classes share."""
        z_scores = (rows.features - self.centre) / self.deviation @ self.axes
        return z_scores @ self.weights - np.diag(self.means @ self.weights) / 2

    def scores(self, rows: Rows, low: int = 0, high: int = 1) -> np.ndarray:
        """The projection that puts the training means of two classes at -1 and +1."""
        closeness = self.closeness(rows)
        distance = (self.means[high] - self.means[low]) @ (self.weights[:, high] - self.weights[:, low])
        return 2 * (closeness[:, high] - closeness[:, low]) / distance

    def auc(self, rows: Rows) -> float:
        aucs = []
        for low, high in itertools.combinations(range(len(self.counts)), 2):
            pair = rows.where(np.isin(rows.classes, [low, high]))
            aucs.append(metrics.roc_auc_score(pair.classes == high, self.scores(pair, low, high)))
        return float(np.mean(aucs))

    def discriminants(self) -> tuple[np.ndarray, np.ndarray]:
        """The eigenvalues, largest first, and a unit row for each, with the last class above the first."""
        between = (self.means.T * self.counts) @ self.means
        values, vectors = linalg.eigh(between, self.freedom * self.covariance)
        kept = len(self.counts) - 1
        vectors = vectors[:, ::-1][:, :kept]
        vectors *= np.sign((self.means[-1] - self.means[0]) @ vectors)
        return values[::-1][:kept], unit_rows((self.axes @ vectors).T)


def unit_rows(matrix: np.ndarray) -> np.ndarray:
    return matrix / np.linalg.norm(matrix, axis=1, keepdims=True)


def auc_interval(auc: float, counts: np.ndarray) -> list[float]:
    """Newcombe's score interval with twice the variance, for classes of the counts' harmonic mean size."""
    size = len(counts) * stats.hmean(counts) / 2

    def excess(true: float) -> float:
        shape = 1 + (size - 1) * ((1 - true) / (2 - true) + true / (1 + true))
        return abs(auc - true) - 1.96 * np.sqrt(2 * true * (1 - true) * shape) / size

    return [optimize.brentq(excess, 0, auc, xtol=1e-14), optimize.brentq(excess, auc, 1, xtol=1e-14)]


def out_of_fold(rows: Rows, ridge: float) -> tuple[float, float]:
    """The d′ and the AUC of two classes."""
    fits = [(Fit(training, ridge), test) for training, test in rows.splits()]
    scores = np.concatenate([fit.scores(test) for fit, test in fits])
    classes = np.concatenate([test.classes for _, test in fits])
    means = np.array([scores[classes == k].mean() for k in (0, 1)])
    spread = np.sqrt(((scores - means[classes]) ** 2).sum() / (len(scores) - 2))
    return (means[1] - means[0]) / spread, float(np.mean([fit.auc(test) for fit, test in fits]))


def chosen_ridge(rows: Rows) -> float:
    sound = [ridge for ridge in LAMBDA_GRID if np.linalg.cond(Fit(rows, ridge).covariance) <= CONDITION_LIMIT]
    separations = np.array([out_of_fold(rows, ridge)[0] for ridge in sound])
    return sound[np.argmax(separations >= separations.max() - 0.01 * abs(separations.max()))]


def final_fit(fit: Fit) -> Figures:
    eigenvalues, directions = fit.discriminants()
    return {
        "fit/eigenvalues": eigenvalues,
        "fit/wilks_lambda": np.prod(1 / (1 + eigenvalues)),
        "fit/directions": directions,
        "fit/raw_directions": unit_rows(directions / fit.deviation),
        "conditioning/condition_in_use": np.linalg.cond(fit.covariance),
    }


def held_out(fits: Sequence[tuple[Fit, Rows]]) -> Figures:
    """The figures of each fit on its test rows, with equal priors and the threshold at the midpoint."""
    classes = np.concatenate([test.classes for _, test in fits])
    predicted = np.concatenate([fit.closeness(test).argmax(1) for fit, test in fits])
    auc = float(np.mean([fit.auc(test) for fit, test in fits]))
    figures = {
        "held_out/auc": auc,
        "held_out/auc_interval": auc_interval(auc, np.bincount(classes)),
        "held_out/confusion": metrics.confusion_matrix(classes, predicted),
        "held_out/balanced_accuracy": metrics.balanced_accuracy_score(classes, predicted),
        "held_out/precision": metrics.precision_score(classes, predicted, average=None),
    }
    if classes.max() == 1:
        scores = np.concatenate([fit.scores(test) for fit, test in fits])
        figures["held_out/average_precision"] = metrics.average_precision_score(classes, scores)
    return figures


def at_one_ridge(rows: Rows, ridge: float, components: int | None = None) -> Figures:
    fits = [(Fit(training, ridge, components), test) for training, test in rows.splits()]
    return final_fit(Fit(rows, ridge, components)) | held_out(fits)


def sweep(rows: Rows, ridges: Sequence[float]) -> Figures:
    separations, aucs = zip(*(out_of_fold(rows, ridge) for ridge in ridges), strict=True)
    return {"sweep/*/separation": separations, "sweep/*/auc": aucs}


def nested(rows: Rows) -> Figures:
    fits = [(Fit(training, chosen_ridge(training)), test) for training, test in rows.splits()]
    return {"fit/lambda": chosen_ridge(rows)} | sweep(rows, LAMBDA_GRID) | held_out(fits)


def importance(rows: Rows) -> Figures:
    """Each feature's figures at a ridge of 0, largest weight first."""
    fit = Fit(rows, 0)
    (criterion,), (weights,) = fit.discriminants()
    order = np.argsort(-abs(weights))
    others = [Rows(np.delete(rows.features, j, axis=1), rows.classes, rows.folds) for j in order]
    alone = np.array([metrics.roc_auc_score(rows.classes, rows.features[:, j]) for j in order])
    return {
        "importance/*/weight": weights[order],
        "importance/*/structure": [np.corrcoef(rows.features[:, j], fit.scores(rows))[0, 1] for j in order],
        "importance/*/alone_auc": np.maximum(alone, 1 - alone),
        "importance/*/drop_loss": [1 - Fit(rest, 0).discriminants()[0][0] / criterion for rest in others],
        "importance/*/inflation": (np.diag(linalg.inv(fit.covariance)) * np.diag(fit.covariance))[order],
    }


def textbook(rows: Rows) -> Figures:
    """What scikit-learn's own LDA predicts."""
    confusion = 0
    for training, test in rows.splits():
        predicted = (
            LinearDiscriminantAnalysis().fit(training.features, training.classes).predict(test.features)
        )
        confusion += metrics.confusion_matrix(test.classes, predicted)
    return {"held_out/confusion": confusion}


def measurements(rng: Generator, counts: list[int], width: int, distance: float) -> pd.DataFrame:
    """Correlated columns on mixed scales, with each class dealt round five folds."""
    classes = np.repeat(range(len(counts)), counts)
    values = rng.standard_normal((len(classes), width))
    values += rng.standard_normal((len(classes), 2)) @ rng.standard_normal((2, width))
    values += distance / np.sqrt(width) * rng.standard_normal((len(counts), width))[classes]
    values = (values + rng.uniform(-5, 5, width)) * 10 ** rng.uniform(0, 2, width)
    table = pd.DataFrame(values.round(2)).add_prefix("x").assign(fold=np.arange(len(classes)) % 5, y=classes)
    return table.sample(frac=1, random_state=rng)


def mixed(rng: Generator) -> tuple[pd.DataFrame, Rows]:
    """A table with levels, missing values and a long tail, and its rows as the method encodes them."""
    table = measurements(rng, [70, 50], 2, 1.2)
    table["x1"] = table["x1"].mask(rng.random(len(table)) < 0.08 + 0.1 * table["y"])
    table["amount"] = np.exp(rng.normal(3 + 0.6 * table["y"])).round(2)
    table["ward"] = [rng.choice(list("abc"), p=[0.6 - 0.2 * y, 0.2 + 0.2 * y, 0.2]) for y in table["y"]]
    encoded = pd.get_dummies(table, columns=["ward"]).drop(columns="ward_a")
    encoded = encoded.assign(x1_missing=table["x1"].isna(), amount=np.log(table["amount"]))
    return table, Rows.of(encoded.fillna(table["x1"].mean()))


def split_mix(count: int) -> np.ndarray:
    """The first values of SplitMix64 from seed 0, as `Random` in tests/it/made_up.rs gives them."""
    value = np.arange(1, count + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))


def broad() -> Rows:
    """Too large to store, so `broad_table` in tests/it/independent.rs makes the same table."""
    height, width = 2250, 1410
    classes, folds = np.arange(height) % 2, np.arange(height) % 3
    draws = (split_mix(height * (width + 1)) % np.uint64(50)).astype(int).reshape(height, width + 1)
    return Rows(draws[:, :-1] + draws[:, 1:] + np.outer(classes, np.arange(width) % 3), classes, folds)


def rounded(figures: ArrayLike) -> float | list:
    if np.ndim(figures):
        return [rounded(figure) for figure in figures]
    return float(f"{figures:.10g}")


def main() -> None:
    rng = np.random.default_rng(SEED)
    tables = {
        "two-classes": measurements(rng, [75, 45], 5, 1.3),
        "four-classes": measurements(rng, [45, 35, 30, 20], 6, 1.6),
        "few-rows": measurements(rng, [30, 30], 20, 1.8),
        "wide": measurements(rng, [15, 15], 45, 2.0),
    }
    two, four, few, wide = map(Rows.of, tables.values())
    tables["mixed"], encoded = mixed(rng)
    cases = {
        "two-classes": at_one_ridge(two, 0) | importance(two),
        "ridge": at_one_ridge(two, 0.3),
        "principal-components": at_one_ridge(two, 0, components=3),
        "test-set": held_out([(Fit(two.where(two.folds < 3), 0), two.where(two.folds >= 3))]),
        "four-classes": at_one_ridge(four, 0.01),
        "textbook": textbook(four),
        "nested": nested(few),
        "wide": at_one_ridge(wide, 0.5),
        "mixed": held_out([(Fit(training, 0.1), test) for training, test in encoded.splits()]),
        "banded": sweep(broad(), [0.01, 1, 30]),
    }
    for name, table in tables.items():
        table.to_csv(FOLDER / f"{name}.csv", index=False, lineterminator="\n")
    for name, figures in cases.items():
        lines = (f"  {json.dumps(path)}: {json.dumps(rounded(value))}" for path, value in figures.items())
        (FOLDER / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", newline="\n")


if __name__ == "__main__":
    main()
