#!/usr/bin/env python3
"""Writes the tables in sample-data/. Needs numpy, pandas and scikit-learn."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.random import Generator
from sklearn import datasets
from sklearn.utils import Bunch

FOLDER = Path(__file__).resolve().parent.parent / "sample-data"
SEED = 1936

Covariance = list[list[float]] | np.ndarray


def published(bunch: Bunch, label: str) -> pd.DataFrame:
    names = [name.removesuffix(" (cm)").replace(" ", "_").replace("/", "_") for name in bunch.feature_names]
    return pd.DataFrame(bunch.data, columns=names).assign(**{label: bunch.target_names[bunch.target]})


def clouds(rng: Generator, *classes: tuple[int, tuple[float, float], Covariance]) -> pd.DataFrame:
    """Classes A, B and so on in the plane, each from its rows, mean and covariance."""
    parts = [
        pd.DataFrame(
            rng.multivariate_normal(mean, covariance, rows, method="cholesky"), columns=["x", "y"]
        ).assign(**{"class": chr(ord("A") + index)})
        for index, (rows, mean, covariance) in enumerate(classes)
    ]
    return pd.concat(parts).sample(frac=1, random_state=rng).round(3)


def shuffled_flags(rng: Generator, negatives: int, positives: int) -> np.ndarray:
    return rng.permutation(np.repeat([0, 1], [negatives, positives]))


def gaussians(rng: Generator) -> pd.DataFrame:
    return clouds(rng, (120, (2, 2), [[1, 0.3], [0.3, 1.2]]), (140, (5, 4), [[1.2, -0.2], [-0.2, 1]]))


def unequal_spread(rng: Generator) -> pd.DataFrame:
    return clouds(rng, (200, (0, 0), 0.2 * np.eye(2)), (200, (1.5, 1.5), 4 * np.eye(2)))


def xor(rng: Generator) -> pd.DataFrame:
    corners = rng.permutation(np.tile([[-1, -1], [-1, 1], [1, -1], [1, 1]], (100, 1)))
    points = pd.DataFrame(corners + 0.45 * rng.standard_normal(corners.shape), columns=["x", "y"])
    return points.round(3).assign(**{"class": np.where(corners.prod(axis=1) > 0, "same", "opposite")})


def collinear(rng: Generator) -> pd.DataFrame:
    passed = shuffled_flags(rng, 140, 160)
    written, oral, project = (np.rint(rng.normal(50 + gap * passed, 9)).astype(int) for gap in (14, 9, 4))
    marks = {"written": written, "oral": oral, "project": project, "total": written + oral + project}
    attendance = np.rint(rng.normal(70 + 5 * passed, 8)).astype(int)
    return pd.DataFrame(marks | {"attendance": attendance, "outcome": np.where(passed, "pass", "fail")})


def wide(rng: Generator) -> pd.DataFrame:
    tumour = shuffled_flags(rng, 30, 30)
    levels = rng.standard_normal((60, 300))
    levels[:, [16, 41, 107, 188, 254]] += 1.9 * tumour[:, None]
    genes = pd.DataFrame(levels.round(2), columns=[f"gene_{number:03}" for number in range(1, 301)])
    return pd.concat([genes, pd.Series(np.where(tumour, "tumour", "normal"), name="tissue")], axis=1)


def imbalanced(rng: Generator) -> pd.DataFrame:
    faulty = shuffled_flags(rng, 1940, 60)
    sensors = {
        "vibration": (4, 0.8, 1.5),
        "temperature": (62, 5, 1.0),
        "pressure": (210, 12, -0.5),
        "speed": (1450, 40, 0),
    }
    readings = {
        name: rng.normal(mean + shift * spread * faulty, spread)
        for name, (mean, spread, shift) in sensors.items()
    }
    return pd.DataFrame(readings).round(2).assign(faulty=np.where(faulty, "yes", "no"))


def leaky(rng: Generator) -> pd.DataFrame:
    """Only customers who left are paid a refund, so that column is known too late to predict with."""
    left = shuffled_flags(rng, 350, 150)
    return pd.DataFrame(
        {
            "customer_id": np.arange(1001, 1501),
            "plan": np.where(rng.random(500) < 0.45 + 0.3 * left, "monthly", "yearly"),
            "months": np.rint(rng.normal(34 - 8 * left, 10).clip(1)).astype(int),
            "monthly_fee": rng.normal(55 + 7 * left, 14).round(2),
            "support_calls": rng.poisson(1.5 + left),
            "refund": (left * rng.normal(40, 8, 500)).round(2),
            "churned": np.where(left, "yes", "no"),
        }
    )


def messy(rng: Generator) -> str:
    """A clinic's export: a title, semicolons, decimal commas, 0 for missing, a long tail and a leak."""
    sick = shuffled_flags(rng, 420, 180)
    table = pd.DataFrame(
        {
            "record": np.arange(5001, 5601),
            "age": np.rint(rng.normal(48 + 3 * sick, 14).clip(18)).astype(int),
            "sex": np.where(rng.random(600) < 0.55 + 0.15 * sick, "F", "M"),
            "tsh": np.exp(rng.normal(0.3 + 2.3 * sick, 1.45)).clip(0.01).round(2),
            "t4": np.where(rng.random(600) < 0.12, 0, rng.normal(108 - 15 * sick, 11)).round(1),
            "bmi": rng.normal(26, 3.5, 600).round(1),
            "dose": sick * rng.choice([50, 75, 100, 125], 600),
            "diagnosis": np.where(sick, "sick", np.where(rng.random(600) < 0.03, "Healthy ", "healthy")),
        }
    )
    rows = table.to_csv(index=False, sep=";", decimal=",", lineterminator="\n")
    return f"Thyroid clinic (made-up records)\n\n{rows}"


def orders(rng: Generator) -> pd.DataFrame:
    """The price says little about a return. The seller, the wait, the weekday and the note say much."""
    rows, sellers = 1200, 90
    seller = rng.integers(0, sellers, rows)
    ordered = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 364, rows), unit="D")
    wait = rng.geometric(0.25, rows)
    price = np.exp(rng.normal(3.6, 0.35, rows))
    risk = rng.normal(0, 1.1, sellers)[seller] + 1.1 * np.log(wait) + 1.3 * (ordered.day_of_week >= 5)
    returned = risk + 0.01 * price + rng.logistic(size=rows) > 3.2

    items = ["blue jacket", "wool scarf", "rain boots", "desk lamp", "tea set", "linen shirt", "wall clock"]
    doubts = ["not sure about the size", "a gift for someone", "hope the colour matches", "need it by friday"]
    habits = ["same as last time", "second one for the office", "no hurry at all", "my usual brand"]
    errands = ["leave at the door", "ring the bell", "call first please", "no plastic wrapping", "thank you"]

    def note(is_returned: bool) -> str:
        remarks = doubts if rng.random() < (0.68 if is_returned else 0.32) else habits
        return f"{rng.choice(items)}; {rng.choice(remarks)}; {rng.choice(errands)}"

    table = {
        "ordered": ordered,
        "delivered": ordered + pd.to_timedelta(wait, unit="D"),
        "seller_id": 4000 + rng.permutation(900)[seller],
        "price": price.round(2),
        "note": [note(is_returned) for is_returned in returned],
        "returned": np.where(returned, "yes", "no"),
    }
    return pd.DataFrame(table)


def replicates(rng: Generator) -> pd.DataFrame:
    """Each donor has a profile of their own, which has nothing to do with the group."""
    donors, repeats, proteins = 30, 4, 24
    donor = np.repeat(range(donors), repeats)
    is_case = shuffled_flags(rng, 15, 15)[donor]
    levels = rng.normal(10, 1, (donors, proteins))[donor] + rng.normal(0, 0.2, (len(donor), proteins))
    table = pd.DataFrame(levels.round(2), columns=[f"protein_{number + 1:02}" for number in range(proteins)])
    table.insert(0, "sample", [f"D{own + 1:02}_{row % repeats + 1}" for row, own in enumerate(donor)])
    return table.assign(group=np.where(is_case, "case", "control"))


def embeddings(rng: Generator) -> pd.DataFrame:
    """Two encoders of the same tickets. Both find it hard to tell a refund from a billing question."""
    topics = np.array(["billing", "refund", "delivery", "login", "cancellation"])
    topic = rng.permutation(np.repeat(range(len(topics)), 80))

    def encoder(width: int, distance: float) -> list[str]:
        centres = distance * np.linalg.qr(rng.standard_normal((width, width)))[0][: len(topics)]
        centres[1] = 0.6 * centres[0] + 0.4 * centres[1]
        vectors = centres[topic] + rng.standard_normal((len(topic), width))
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return [str(vector) for vector in vectors.round(2).tolist()]

    return pd.DataFrame({"small": encoder(8, 2.2), "large": encoder(24, 3.6), "topic": topics[topic]})


def expression(rng: Generator) -> str:
    """Log expression with a gene on each line and a sample in each column. Each tissue has four markers."""
    tissues, genes, markers = np.array(["adenoma", "carcinoma", "normal"]), 400, 4
    tissue = rng.permutation(np.repeat(range(len(tissues)), 15))
    levels = rng.uniform(4, 9, (genes, 1)) + rng.normal(0, 0.6, (genes, len(tissue)))
    for own, rows in enumerate(rng.choice(genes, (len(tissues), markers), replace=False)):
        levels[rows] += 1.25 * (tissue == own)
    table = pd.DataFrame(
        np.vstack([tissues[tissue], levels.round(1)]),
        index=["tissue", *(f"gene_{number + 1:03}" for number in range(genes))],
        columns=[f"S{number + 1:02}" for number in range(len(tissue))],
    )
    return table.to_csv(index_label="sample", lineterminator="\n")


def main() -> None:
    tables = {
        "iris": published(datasets.load_iris(), "species"),
        "wine": published(datasets.load_wine(), "cultivar").replace(
            {f"class_{k}": "ABC"[k] for k in range(3)}
        ),
        "breast-cancer": published(datasets.load_breast_cancer(), "diagnosis"),
    }
    makers: list[Callable[[Generator], pd.DataFrame]] = [
        gaussians,
        unequal_spread,
        xor,
        collinear,
        wide,
        imbalanced,
        leaky,
        orders,
        replicates,
        embeddings,
    ]
    tables |= {make.__name__.replace("_", "-"): make(np.random.default_rng(SEED)) for make in makers}
    for name, table in tables.items():
        table.to_csv(FOLDER / f"{name}.csv", index=False, float_format="%g", lineterminator="\n")
    for write in (messy, expression):
        (FOLDER / f"{write.__name__}.csv").write_text(write(np.random.default_rng(SEED)), newline="\n")


if __name__ == "__main__":
    main()
