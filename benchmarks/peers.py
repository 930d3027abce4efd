"""Held-out gain and CPU time of choosing features, beside OpenFE, autofeat and Featuretools on the same splits.

TABLES is a TOML file with a section for each CSV file beside it: `target`, and optionally `drop`. The peers need an
environment of their own: `pip install openfe autofeat featuretools scikit-learn==1.5.2 pandas==2.2.3 numpy==1.26.4
pyarrow==17.0.0 "setuptools<80" matplotlib`.
"""

import argparse
import os
import subprocess
import tempfile
import time
import tomllib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold, StratifiedKFold

from harvester import DomainFeatures
from harvester.gain import held_out_score

PEERS, MODELS = ("openfe", "autofeat", "featuretools"), ("linear", "trees")
MOST_ROWS, PEER_SECONDS = 3000, 150


def tables_in(listing: Path) -> Iterator[tuple[str, pd.DataFrame, pd.Series]]:
    for name, entry in tomllib.loads(listing.read_text()).items():
        table = pd.read_csv(listing.with_name(f"{name}.csv")).drop(columns=entry.get("drop", []))
        table = table.sample(min(len(table), MOST_ROWS), random_state=0).reset_index(drop=True)
        y = table.pop(entry["target"])
        yield name, table, pd.Series(pd.factorize(y, sort=True)[0]) if y.nunique() == 2 else y


def by_harvester(X: pd.DataFrame, y: pd.Series, known: np.ndarray, model: str) -> tuple[float, pd.DataFrame]:
    started = time.process_time()
    fitted = DomainFeatures(model).fit(X.iloc[known], y.iloc[known])
    return time.process_time() - started, fitted.transform(X)


def by_peer(X: pd.DataFrame, y: pd.Series, known: np.ndarray, tool: str, python: str) -> tuple[float, pd.DataFrame]:
    """A peer that fails adds no feature. One that runs out of time is charged that time."""
    plain, unknown = X.set_axis([f"c{n}" for n in range(X.shape[1])], axis=1), X.index.difference(known)
    with tempfile.TemporaryDirectory() as folder:
        for name, part in {
            "train": plain.iloc[known],
            "test": plain.iloc[unknown],
            "y": y.iloc[known].rename("y"),
        }.items():
            part.to_csv(f"{folder}/{name}.csv", index=False)
        command = [
            python,
            Path(__file__).resolve().with_name("peer_features.py"),
            tool,
            "classes" if y.nunique() == 2 else "number",
        ]
        done = subprocess.run(["timeout", str(PEER_SECONDS), *command], cwd=folder, capture_output=True, text=True)
        if not Path(folder, "features.csv").exists():
            print(f"  {tool} gave nothing: {done.stderr.strip()[-100:] or 'out of time'!r}", flush=True)
            return PEER_SECONDS if done.returncode == 124 else np.nan, X
        made = pd.read_csv(f"{folder}/features.csv", index_col=0).set_axis([*known, *unknown]).sort_index()
    numbers = made.select_dtypes("number").replace([np.inf, -np.inf], np.nan)
    # The peers' features get the clipping that ours have.
    made[numbers.columns] = numbers.clip(
        numbers.iloc[known].quantile(0.005), numbers.iloc[known].quantile(0.995), axis=1
    )
    return float(done.stdout.split()[-1]), pd.concat([X, made], axis=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path)
    parser.add_argument("--peer-python", required=True)
    parser.add_argument("--folds", type=int, default=3, choices=[1, 2, 3], help="how many of the three to run")
    options, rows = parser.parse_args(), []
    assert os.environ.get("OMP_NUM_THREADS") == "1", "set OMP_NUM_THREADS=1, so that CPU time is not spent spinning"
    for name, X, y in tables_in(options.tables):
        splitter = (StratifiedKFold if y.nunique() == 2 else KFold)(3, shuffle=True, random_state=0)
        for known, unknown in list(splitter.split(X, y))[: options.folds]:
            peers = {tool: by_peer(X, y, known, tool, options.peer_python) for tool in PEERS}
            for model in MODELS:
                split = (y.to_numpy(), known, unknown, model, y.nunique() > 2)
                before = held_out_score(X, *split)
                for tool, (seconds, richer) in ({"harvester": by_harvester(X, y, known, model)} | peers).items():
                    rows.append(
                        (name, tool, model, 100 * (held_out_score(richer, *split) - before) / (1 - before), seconds)
                    )
        results = pd.DataFrame(rows, columns=["table", "tool", "model", "gain", "seconds"])
        print(name, results[results.table == name].groupby("tool").seconds.mean().round(2).to_dict(), flush=True)
    print(results.pivot_table("gain", "table", ["model", "tool"], margins=True).round(1).to_string())
    print("median CPU seconds:", results.groupby("tool").seconds.median().round(2).to_dict())


if __name__ == "__main__":
    main()
