"""Runs in the peers' environment: makes one tool's features for one split, and prints the CPU seconds of choosing them.

python peer_features.py TOOL number|classes    (in a folder that holds train.csv, test.csv and y.csv)
"""

import os
import sys
import warnings

import pandas as pd

KEPT = 10


def cpu_seconds():
    return sum(os.times()[:4])


def with_openfe(train, test, y, is_number):
    import openfe

    # It stops at a gap in a text column.
    train, test = (each.fillna(dict.fromkeys(train.select_dtypes(object), "missing")) for each in (train, test))
    started = cpu_seconds()
    task = "regression" if is_number else "classification"
    found = openfe.OpenFE().fit(train, y.to_frame(), task=task, n_jobs=1, verbose=False)
    return cpu_seconds() - started, *openfe.transform(train, test, found[:KEPT], n_jobs=1)


def with_autofeat(train, test, y, is_number):
    import autofeat

    numbers = train.select_dtypes("number")
    known, unknown = (each[numbers.columns].fillna(numbers.median()).astype(float) for each in (train, test))
    started = cpu_seconds()
    tool = (autofeat.AutoFeatRegressor if is_number else autofeat.AutoFeatClassifier)(feateng_steps=1).fit(known, y)
    return cpu_seconds() - started, tool.transform(known), tool.transform(unknown)


def with_featuretools(train, test, y, is_number):
    """It selects nothing itself, so it keeps those that correlate best with the target."""
    import featuretools

    started = cpu_seconds()
    both = pd.concat([train, test], ignore_index=True).select_dtypes("number")
    tables = featuretools.EntitySet().add_dataframe(both, "rows", index="row", make_index=True)
    primitives = ["add_numeric", "subtract_numeric", "multiply_numeric", "divide_numeric"]
    made, _ = featuretools.dfs(entityset=tables, target_dataframe_name="rows", trans_primitives=primitives, max_depth=1)
    made = made.drop(columns=both.columns, errors="ignore").astype(float).reset_index(drop=True)
    made = made[made[: len(train)].rank().corrwith(y).abs().nlargest(KEPT).index]
    return cpu_seconds() - started, made[: len(train)], made[len(train) :]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    train, test, y = pd.read_csv("train.csv"), pd.read_csv("test.csv"), pd.read_csv("y.csv").y
    seconds, *made = globals()["with_" + sys.argv[1]](train.copy(), test.copy(), y, sys.argv[2] == "number")
    features = pd.concat(made, ignore_index=True).drop(columns=train.columns, errors="ignore")
    features.add_prefix("made_").to_csv("features.csv")
    print("\n", seconds)
