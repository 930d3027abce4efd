"""CPU time and memory of the two score matrices, on seeded made-up tables.

python benchmarks/scores.py peers     beside dython and pycatdap, which must be installed
python benchmarks/scores.py kinds     numeric, mixed and other tables, and the scores of one feature
python benchmarks/scores.py memory    a million rows by 300 columns
"""

import argparse
import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from harvester import relevance
from harvester.relevance import aic_matrix, uncertainty_matrix

WORDS = np.array(["north", "south", "east", "west"], dtype=object)
MATRICES: dict[str, Callable[[pd.DataFrame], pd.DataFrame]] = {
    "U": uncertainty_matrix,
    "AIC": aic_matrix,
    "AIC, distribution=False": partial(aic_matrix, distribution=False),
}


def table(kind: str, rows: int, columns: int) -> pd.DataFrame:
    """Columns that share one hidden cause, made one at a time so that making them needs no spare memory."""
    random = np.random.default_rng(0)
    cause = random.normal(size=rows)

    def column(position: int) -> Any:
        numbers = cause + random.normal(size=rows)
        if kind == "gaps":
            numbers[random.random(rows) < 0.1] = np.nan
        if kind in ("numeric", "gaps") or (kind == "mixed" and position % 2):
            return numbers
        if kind == "ids":
            return random.permutation(rows).astype(str)
        codes = np.digitize(numbers, [-1, 0, 1])
        return pd.Categorical.from_codes(codes, pd.Index(WORDS)) if kind == "category" else WORDS[codes]

    return pd.DataFrame({f"c{position}": column(position) for position in range(columns)}, copy=False)


def timed(work: Callable[..., Any], *arguments: object, runs: int = 3) -> tuple[float, Any]:
    """The least CPU seconds of the runs, and the result."""
    seconds = []
    for _ in range(runs):
        start = time.process_time()
        result = work(*arguments)
        seconds.append(time.process_time() - start)
    return min(seconds), result


def peers() -> None:
    from dython.nominal import associations
    from pycatdap import catdap1

    def dython(frame: pd.DataFrame) -> pd.DataFrame:
        # In its matrix the column explains the row.
        return associations(frame, nominal_columns="all", nom_nom_assoc="theil", compute_only=True)["corr"].T

    def pycatdap(frame: pd.DataFrame) -> pd.DataFrame:
        return catdap1(frame).aic / len(frame)

    # Both peers count categories and bin nothing here, so all sides get the same categorical table.
    for kind in ("text", "category"):
        frame = table(kind, 10_000, 20)
        for name, peer in (("U", dython), ("AIC", pycatdap)):
            (ours, scores), (theirs, expected) = timed(MATRICES[name], frame), timed(peer, frame, runs=2)
            # pycatdap leaves the diagonal empty.
            difference = np.nanmax(np.abs(scores.to_numpy() - expected.to_numpy(dtype=float)))
            print(
                f"{kind:9}{name:4}{ours * 1000:6.1f} ms  {peer.__name__:9}{theirs * 1000:6.0f} ms"
                f"{theirs / ours:6.0f} times  values differ by {difference:.0e}"
            )


def kinds() -> None:
    print("10,000 x 20, ms:", " | ".join(MATRICES))
    for kind in ("text", "numeric", "gaps", "mixed", "ids"):
        frame = table(kind, 10_000, 20)
        print(f"{kind:9}", *(f"{timed(matrix, frame)[0] * 1000:8.1f}" for matrix in MATRICES.values()))
    print(f"100,000 x 300 numeric, U: {timed(uncertainty_matrix, table('numeric', 100_000, 300))[0]:.2f} s")
    for rows in (2_000, 20_000):
        feature, target = (values for _, values in table("numeric", rows, 2).items())
        codes = relevance.categories(feature), relevance.categories(target)
        for score, *arguments in [
            (relevance.categories, feature),
            (relevance.uncertainty, *codes),
            (relevance.aic_difference, *codes),
            (relevance.independence, *codes),
            (relevance.strongest_rule, feature, target, True),
        ]:
            print(f"{rows:6} rows {score.__name__:15}{timed(score, *arguments, runs=50)[0] * 1000:6.2f} ms")


def _peak(kind: str, name: str, rows: int) -> str:
    frame = table(kind, rows, 300)
    size = frame.memory_usage(deep=True).sum()
    seconds, _ = timed(MATRICES[name], frame, runs=1)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    sizes = f"table {size / 1e6:.0f} MB  process {peak / 1e6:.0f} MB, {peak / size:.2f} times"
    return f"{kind:9}{name:4}{seconds:7.1f} s  {sizes}"


def memory(rows: int) -> None:
    for kind in ("category", "numeric"):
        for name in ("U", "AIC"):
            # A process's peak never falls, so each case has its own.
            with ProcessPoolExecutor(1) as pool:
                print(pool.submit(_peak, kind, name, rows).result(), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=["peers", "kinds", "memory"])
    parser.add_argument("--rows", type=int, default=1_000_000, help="for the memory part")
    options = parser.parse_args()
    # Idle BLAS threads spin, which would count as CPU time.
    with threadpool_limits(1):
        {"peers": peers, "kinds": kinds, "memory": partial(memory, options.rows)}[options.part]()
