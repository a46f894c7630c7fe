#!/usr/bin/env python3
"""The peer for dates, codes and text: polars makes one sparse matrix, and each fold gets one ridge fit.

It has one penalty, is not nested and reports no findings, so it does much less than the product.
Usage: peer_sparse.py TABLE, a CSV file with two classes in `y`.
"""

import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

FOLDS = 5
PENALTY = 30
# More steps than this add under 0.001 to the AUC.
STEPS = 20


def indicators(cells: pl.Series, rows: np.ndarray, height: int) -> sparse.csr_array:
    """A 0/1 feature for each distinct cell. `rows` gives the row of each cell."""
    distinct = cells.unique()
    codes = cells.replace_strict(distinct, np.arange(len(distinct), dtype=np.int32)).to_numpy()
    starts = np.searchsorted(rows, np.arange(height + 1)).astype(np.int32)
    return sparse.csr_array((np.ones(len(codes), np.float32), codes, starts), shape=(height, len(distinct)))


def z_scores(numbers: pl.Series) -> sparse.csr_array:
    scaled = ((numbers - numbers.mean()) / numbers.std()).fill_null(0).cast(pl.Float32)
    return sparse.csr_array(scaled.to_numpy()[:, None])


def features(table: pl.DataFrame) -> Iterator[sparse.csr_array]:
    each_row = np.arange(table.height)
    dates = [column.cast(pl.Datetime) for column in table if column.dtype.is_temporal()]
    for date in dates:
        yield z_scores(date.dt.epoch("s"))
        for part in (date.dt.month(), date.dt.weekday(), date.dt.hour()):
            yield indicators(part, each_row, table.height)
    for later in dates[1:]:
        yield z_scores(((later - dates[0]).dt.total_seconds().abs() / 86_400).log1p())
    for column in table:
        if column.dtype.is_numeric():
            yield z_scores(column)
        elif column.dtype == pl.String and column.head(100).str.count_matches(" ").mean() > 2:
            words = column.str.split(" ")
            yield indicators(words.explode(), np.repeat(each_row, words.list.len()), table.height)
        elif column.dtype == pl.String:
            yield indicators(column, each_row, table.height)


def auc(scores: np.ndarray, is_positive: np.ndarray) -> float:
    below = np.searchsorted(np.sort(scores[~is_positive]), np.sort(scores[is_positive]))
    return below.mean() / (~is_positive).sum()


def main() -> None:
    table = pl.read_csv(sys.argv[1], try_parse_dates=True)
    is_positive = table.drop_in_place("y").to_numpy() == 1
    matrix = sparse.hstack(list(features(table)), format="csr")
    folds = np.random.default_rng(1936).integers(0, FOLDS, table.height)

    def held_out_auc(fold: int) -> float:
        training, target = matrix[folds != fold], is_positive[folds != fold].astype(np.float32)
        gram = LinearOperator(
            (matrix.shape[1],) * 2, lambda w: training.T @ (training @ w) + PENALTY * w, dtype=np.float32
        )
        # Scaling by the diagonal lets conjugate gradients converge in few steps.
        diagonal = np.bincount(training.indices, training.data**2, matrix.shape[1]) + PENALTY
        scaling = sparse.diags_array(1 / diagonal, dtype=np.float32)
        weights, _ = cg(gram, training.T @ (target - target.mean()), rtol=1e-3, maxiter=STEPS, M=scaling)
        return auc(matrix[folds == fold] @ weights, is_positive[folds == fold])

    with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
        print("auc", np.mean(list(pool.map(held_out_auc, range(FOLDS)))))


if __name__ == "__main__":
    main()
