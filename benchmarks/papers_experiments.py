"""The paper's experiments: ROC AUC on the loan and German credit tables, with and without domain features.

TABLES is as for `peers.py`, and DB is the harvest of the paper's repositories. The paper used Watson AutoAI, which
tunes its models; these are untuned, under five rounds of three-fold cross-validation. Needs lightgbm and xgboost.
"""

import argparse
from pathlib import Path

import pandas as pd
from lightgbm import LGBMClassifier
from peers import tables_in
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import RepeatedStratifiedKFold
from xgboost import XGBClassifier

from harvester import Catalogue, DomainFeatures
from harvester.suggestions import suggest
from harvester.tables import Table

MODELS = {
    "LightGBM": LGBMClassifier(learning_rate=0.05, num_leaves=15, verbose=-1, n_jobs=1),
    "XGBoost": XGBClassifier(learning_rate=0.05, max_depth=4, n_jobs=1),
    "random forest": RandomForestClassifier(random_state=0),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path)
    parser.add_argument("db")
    options, rows = parser.parse_args(), []
    catalogue = Catalogue.open(options.db)
    for name, X, y in (each for each in tables_in(options.tables) if each[0] in ("loan_approval", "german_credit")):
        for known, unknown in RepeatedStratifiedKFold(n_splits=3, n_repeats=5, random_state=0).split(X, y):
            ways = {
                "none": X,
                "all of the paper's": X.assign(
                    **suggest(Table(X.iloc[known]), catalogue, everything=True).values(Table(X))
                ),
                "selected": DomainFeatures("trees").fit(X.iloc[known], y.iloc[known]).transform(X),
            }
            for way, frame in ways.items():
                numbers = pd.get_dummies(frame).to_numpy(dtype=float)
                for title, model in MODELS.items():
                    chances = model.fit(numbers[known], y.iloc[known]).predict_proba(numbers[unknown])[:, 1]
                    rows.append((name, title, way, roc_auc_score(y.iloc[unknown], chances)))
    results = pd.DataFrame(rows, columns=["table", "model", "features", "auc"])
    print(results.pivot_table("auc", ["table", "model"], "features", sort=False).round(3).to_string())


if __name__ == "__main__":
    main()
