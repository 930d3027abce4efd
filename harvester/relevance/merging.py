"""Merges adjacent values of a numeric column for as long as that lowers the AIC of a categorical response."""

import heapq
import math
from functools import lru_cache

import numpy as np

from harvester.relevance.counting import Codes, Counts, Numbers, cross, level_count

# Losses are whole multiples of this, so that equal ones tie exactly and the leftmost goes first.
_PRECISION = 1e-8


class Merger:
    """Sorts one explanatory column once, for any number of responses."""

    def __init__(self, numbers: Numbers, least_bins: int = 1) -> None:
        self._present = ~np.isnan(numbers)
        self._values, self._ranks = np.unique(numbers[self._present], return_inverse=True)
        self._least_bins = least_bins

    def cuts(self, response: Codes) -> list[float]:
        """The greatest value of each merged bin but the last."""
        # In units of log-likelihood: half the 2(I - 1) that a merge takes off the AIC.
        saving = level_count(response) - 1
        # No merge loses more than log 2 a row, so against a column of ids every one of them pays.
        if not len(self._values) or (self._least_bins == 1 and saving > len(self._ranks) * math.log(2)):
            return []
        ranks, classes, cells = cross(self._ranks, response[self._present])
        opens = _opens_a_bin(ranks, classes)
        if not saving or np.count_nonzero(opens) < self._least_bins:
            opens[:] = True
        bin_of = (np.cumsum(opens) - 1)[ranks]
        tallies: list[dict[int, int]] = [{} for _ in range(bin_of[-1] + 1)]
        for place, level, count in zip(bin_of.tolist(), classes.tolist(), cells.counts.tolist(), strict=True):
            tallies[place][level] = tallies[place].get(level, 0) + count
        kept = _merge(tallies, saving, self._least_bins, _n_log_n(len(response)))
        cuts: list[float] = self._values[np.flatnonzero(opens)[kept[1:]] - 1].tolist()
        return cuts


def _opens_a_bin(ranks: Counts, classes: Counts) -> np.ndarray[tuple[int, ...], np.dtype[np.bool_]]:
    """False for a value with the same single class as the one before. Such merges lose nothing, so they come first."""
    cells_per_value = np.bincount(ranks)
    only_class = np.where(cells_per_value == 1, classes[np.cumsum(cells_per_value) - 1], -1)
    return np.append(True, (only_class[1:] != only_class[:-1]) | (only_class[1:] < 0))


@lru_cache(maxsize=1)
def _n_log_n(most: int) -> list[float]:
    counts = np.arange(most + 1)
    table: list[float] = (counts * np.log(np.maximum(counts, 1)) / _PRECISION).tolist()
    return table


def _merge(tallies: list[dict[int, int]], saving: int, least_bins: int, n_log_n: list[float]) -> list[int]:
    """The places of the bins that remain. Each tally counts one bin's rows by class, and absorbs those to its right."""
    end = len(tallies)
    sizes = [sum(tally.values()) for tally in tallies]
    before, after = list(range(-1, end)), list(range(1, end + 1))
    limit = round(saving / _PRECISION)
    # An offer is one integer, loss * end + left, which a heap compares far quicker than a tuple.
    standing = [-1] * end
    offers: list[int] = []

    def offer(left: int, right: int) -> None:
        small, large = tallies[left], tallies[right]
        if len(small) > len(large):
            small, large = large, small
        loss = n_log_n[sizes[left] + sizes[right]] - n_log_n[sizes[left]] - n_log_n[sizes[right]]
        for level, count in small.items():
            if other := large.get(level):
                loss -= n_log_n[count + other] - n_log_n[count] - n_log_n[other]
        standing[left] = key = int(loss + 0.5) * end + left
        if loss < limit:
            heapq.heappush(offers, key)

    for left in range(end - 1):
        offer(left, left + 1)
    remaining = end
    while offers and remaining > least_bins:
        key = heapq.heappop(offers)
        left = key % end
        if standing[left] != key:
            continue
        right = after[left]
        small, large = tallies[left], tallies[right]
        if len(small) > len(large):
            small, large = large, small
        for level, count in small.items():
            large[level] = large.get(level, 0) + count
        tallies[left] = large
        sizes[left] += sizes[right]
        sizes[right] = 0
        standing[left] = standing[right] = -1
        after[left] = following = after[right]
        before[following] = left
        remaining -= 1
        if left:
            offer(before[left], left)
        if following < end:
            offer(left, following)
    return [place for place, size in enumerate(sizes) if size]
