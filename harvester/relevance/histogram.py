"""Chooses a column's histogram by AIC."""

import math

import numpy as np

from harvester.relevance.counting import Numbers


def histogram_cuts(numbers: Numbers) -> list[float]:
    """The inner edges of the best equal, right-closed bins, the first and last of which are centred on the extremes."""
    ordered = np.sort(numbers[np.isfinite(numbers)])
    rows = len(ordered)
    if not rows or ordered[0] == ordered[-1]:
        return []
    # Each row is one choice of bins. Its spare places hold infinite edges, which only add empty bins.
    bins = np.arange(2, 2 * math.ceil(1 + math.log2(rows)) + 1)
    steps, widths = np.arange(bins[-1] - 1) + 0.5, bins[:, None] - 1
    half_range = ordered[-1] / 2 - ordered[0] / 2
    with np.errstate(over="ignore"):
        # Halved, since the whole range may be more than a float can hold.
        edges = np.where(steps < widths, 2 * (ordered[0] / 2 + half_range / widths * steps), np.inf)
    counts = np.diff(ordered.searchsorted(edges, "right"), prepend=0, append=rows)
    likelihoods = (counts * np.log(np.maximum(counts, 1) / rows)).sum(axis=1) + rows * np.log(bins - 1)
    best = int(np.argmin(2 * bins - 2 * likelihoods))
    cuts: list[float] = edges[best, : bins[best] - 1].tolist()
    return cuts
