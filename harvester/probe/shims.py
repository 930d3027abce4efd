"""Lets programs run outside their authors' machines: no waiting, no prompts, and APIs of other years."""

from __future__ import annotations

import argparse
import functools
import math
import os
import time
from typing import Any

import numpy as np
import pandas as pd

from . import data, hooks, recorder, stubs, tracking
from .reading import RandomRows
from .stubs import Stub


def install() -> None:
    time.sleep = lambda _: None
    _lenient_arguments()
    _removed_apis()
    chdir = os.chdir
    os.chdir = lambda path: chdir(path) if os.path.isdir(path) else None
    stubs.behaviours.update(
        train_test_split=_train_test_split,
        split=_one_fold,
        load_dataset=lambda name, **_: pd.read_csv(f"{name}.csv"),
        dataset_download=lambda *_, **__: os.getcwd(),
        selectbox=_first_option,
        radio=_first_option,
        multiselect=lambda _, options, *__, **___: options,
        trange=lambda *args, **_: range(*args),
        **dict.fromkeys(("tqdm", "tqdm_notebook"), lambda iterable=None, *_, **__: iterable),
    )


def assumed_names() -> dict[str, Any]:
    """What notebooks take for granted, or import in a cell that is gone."""
    return {
        "np": np,
        "pd": pd,
        "os": os,
        "math": math,
        "input": lambda *_: tracking.taint("1", recorder.unknown("<input>")),
        "open": data.open_anywhere,
        **{name: Stub(name) for name in ("display", "get_ipython", "plt", "sns", "help")},
    }


def _first_option(_: Any = None, options: Any = (), *__: Any, **___: Any) -> Any:
    return next(iter(hooks.each(options)), None)


def _halves(count: int, share: Any) -> list[Any]:
    order = np.random.RandomState(0).permutation(count).view(RandomRows)
    held_out = min(count // 2, share if isinstance(share, int) else math.ceil(count * (share or 0.25)))
    return [order[held_out:], order[:held_out]]


def _train_test_split(*parts: Any, test_size: Any = None, **_: Any) -> list[Any]:
    """Which rows go where changes no formula, so scikit-learn need not be loaded for it."""
    halves = _halves(max(map(len, parts)), test_size)
    return [_rows_of(part, half) for part in parts for half in halves]


def _rows_of(part: Any, positions: Any) -> Any:
    if isinstance(part, (pd.DataFrame, pd.Series, np.ndarray)):
        return hooks.at(getattr(part, "iloc", part))[positions]
    return part if isinstance(part, Stub) else [part[position] for position in positions]


def _one_fold(table: Any = None, *_: Any, **__: Any) -> Any:
    return [tuple(_halves(len(table), None))] if isinstance(table, (pd.DataFrame, pd.Series, np.ndarray)) else None


def _lenient_arguments() -> None:
    parse = argparse.ArgumentParser.parse_known_args

    def parse_known_args(parser: Any, *args: Any, **kwargs: Any) -> Any:
        for action in parser._actions:
            if action.required and action.default is None:
                guess = {int: 1, float: 1.0}.get(action.type, next(iter(action.choices or ()), action.dest + ".csv"))
                action.default = tracking.taint(guess, recorder.unknown("<input>"))
            action.required = False
        return parse(parser, *args, **kwargs)

    argparse.ArgumentParser.parse_known_args = parse_known_args  # type: ignore[method-assign,assignment]


class _IXIndexer:
    """The removed `.ix`: by label, or by position where the labels are not numbers."""

    def __init__(self, table: Any) -> None:
        self.obj = table

    def _labels(self, key: Any) -> Any:
        if not isinstance(key, tuple):
            return key
        rows, columns = key
        sample = (columns.start or columns.stop) if isinstance(columns, slice) else np.ravel(columns)[0]
        positional = isinstance(sample, (int, np.integer)) and self.obj.columns.dtype.kind != "i"
        return rows, self.obj.columns[columns] if positional else columns

    def __getitem__(self, key: Any) -> Any:
        return self.obj.loc[self._labels(key)]

    def __setitem__(self, key: Any, value: Any) -> None:
        self.obj.loc[self._labels(key)] = value


def _append(self: Any, other: Any, ignore_index: bool = False, sort: bool = False) -> Any:
    others = other if isinstance(other, list) else [other]
    rows = [pd.DataFrame([each]) if self.ndim == 2 and not isinstance(each, pd.DataFrame) else each for each in others]
    return pd.concat([self, *rows], ignore_index=ignore_index, sort=sort)


def _removed_apis() -> None:
    def supply(owner: Any, **attributes: Any) -> None:
        for name, value in attributes.items():
            if not hasattr(owner, name):
                setattr(owner, name, value)

    vars(np).update({name: value for name, value in _NUMPY_ALIASES.items() if name not in vars(np)})
    supply(pd, np=np, value_counts=lambda values, **options: pd.Series(values).value_counts(**options))
    for kind in (pd.DataFrame, pd.Series):
        supply(kind, ix=property(_IXIndexer), append=_append, iteritems=kind.items, progress_apply=kind.apply)
        supply(kind, **dict.fromkeys(("as_matrix", "to_numpy"), lambda self: self.values.view()))
        kind.drop = _with_positional_axis(kind.drop)  # type: ignore[method-assign]
    supply(pd.DataFrame, applymap=getattr(pd.DataFrame, "map", None))
    accessor = type(pd.Series(pd.to_datetime(["2000-01-01"])).dt)
    week = property(lambda self: self.isocalendar().week)
    supply(accessor, week=week, weekofyear=week, weekday_name=property(lambda self: self.day_name()))


_NUMPY_ALIASES = {"int": int, "float": float, "object": object, "str": str, "bool": bool, "NaN": np.nan, "Inf": np.inf}


def _with_positional_axis(drop: Any) -> Any:
    @functools.wraps(drop)
    def lenient(self: Any, *args: Any, **kwargs: Any) -> Any:
        if len(args) == 2:
            kwargs.setdefault("axis", args[1])
            args = args[:1]
        if "columns" in kwargs:
            kwargs.pop("axis", None)
        return drop(self, *args, **kwargs)

    return lenient
