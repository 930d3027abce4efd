"""Columns as the matrices that models take."""

import numpy as np
import numpy.typing as npt
import pandas as pd

Matrix = npt.NDArray[np.float64]

# The share of rows at each end that is clipped. One ratio over a near-zero can wreck a linear model.
TAIL = 0.005
# Text with more levels than this is a name or an id.
MOST_LEVELS = 30
_FEWEST_IN_A_LEVEL = 10


def _sorted_ends(matrix: Matrix) -> tuple[Matrix, Matrix, Matrix]:
    """Each column's lower limit, median and upper limit, over its finite values."""
    ordered = np.sort(np.where(np.isfinite(matrix), matrix, np.nan), axis=0)
    last, columns = np.maximum(np.isfinite(matrix).sum(axis=0) - 1, 0), np.arange(matrix.shape[1])
    least, low, middle, high, most = (
        np.nan_to_num(ordered[np.round(share * last).astype(int), columns]) for share in (0, TAIL, 0.5, 1 - TAIL, 1)
    )
    # Clipping must not flatten a column that is nearly always one value.
    return np.where(low < high, low, least), middle, np.where(low < high, high, most)


def limits(values: pd.Series) -> tuple[float, float]:
    low, _, high = _sorted_ends(values.to_numpy(dtype=float)[:, None])
    return float(low[0]), float(high[0])


def standardised(matrix: Matrix) -> Matrix:
    """Gaps get the median, tails are clipped, and a constant column is all zeros."""
    low, middle, high = _sorted_ends(matrix)
    tidy = (np.clip(np.where(np.isfinite(matrix), matrix, middle), low, high) - middle) / np.where(
        low < high, high - low, 1
    )
    tidy -= tidy.mean(axis=0)
    return np.asarray(tidy / np.where(low < high, tidy.std(axis=0), 1))


def level_codes(values: pd.Series) -> npt.NDArray[np.intp]:
    return pd.factorize(values, use_na_sentinel=False)[0]


def as_matrix(values: pd.Series) -> Matrix:
    """A number as one column, and text as an indicator for each of its common levels."""
    if pd.api.types.is_numeric_dtype(values):
        return values.to_numpy(dtype=float, na_value=np.nan)[:, None]
    codes = level_codes(values)
    counts = np.bincount(codes)
    common = [code for code in np.argsort(-counts, kind="stable")[:MOST_LEVELS] if counts[code] >= _FEWEST_IN_A_LEVEL]
    return np.asarray(codes[:, None] == np.array(common, dtype=int), dtype=float)


def residual_and_weights(response: Matrix, fitted: Matrix, is_number: bool) -> tuple[Matrix, Matrix]:
    """For a class, `fitted` is the log of the odds."""
    if is_number:
        return response - fitted, np.ones(len(fitted))
    chance = 1 / (1 + np.exp(-np.clip(fitted, -15, 15)))
    return response - chance, chance * (1 - chance)


def ranks(matrix: Matrix) -> Matrix:
    """Standardised, so that the mean of a product of two is Spearman's correlation."""
    ranked = np.empty(matrix.shape, order="F")
    for position, column in enumerate(matrix.T):
        _, inverse, counts = np.unique(column, return_inverse=True, return_counts=True)
        ranked[:, position] = (np.cumsum(counts) - counts / 2)[inverse]
    ranked -= ranked.mean(axis=0)
    spread = ranked.std(axis=0)
    return np.asarray(ranked / np.where(spread > 0, spread, 1))
