"""Snapshots of column values as plain numpy arrays, alike in every version of pandas."""

from __future__ import annotations

import base64
import datetime
from typing import Any

import numpy as np
import pandas as pd

Array = Any
SCALARS = (int, float, str, np.generic, datetime.date, datetime.timedelta)
_PANDAS_VECTORS = (pd.Series, pd.Index, pd.api.extensions.ExtensionArray, pd.Categorical)
_INFERRED = {
    **dict.fromkeys(("integer", "floating", "mixed-integer-float", "decimal", "integer-na"), "number"),
    **dict.fromkeys(("datetime", "datetime64", "date"), "date"),
    **dict.fromkeys(("timedelta", "timedelta64"), "duration"),
    **dict.fromkeys(("string", "empty", "mixed", "mixed-integer", "period"), "text"),
    "boolean": "flag",
}
_BY_DTYPE = {"b": "flag", "i": "number", "u": "number", "f": "number", "M": "date", "m": "duration"}

snapshots_taken = 0


def is_vector(thing: Any) -> bool:
    if isinstance(thing, np.ndarray):
        return bool(thing.ndim == 1)
    return isinstance(thing, _PANDAS_VECTORS) and not isinstance(thing, pd.MultiIndex)


def is_table(thing: Any) -> bool:
    return isinstance(thing, pd.DataFrame) or (type(thing) is np.ndarray and thing.ndim == 2)


def index_of(thing: Any) -> Any:
    return thing.index if isinstance(thing, (pd.Series, pd.DataFrame)) else None


def names_of(table: Any) -> list[Any]:
    return list(table.columns if isinstance(table, pd.DataFrame) else range(table.shape[1]))


def column_of(table: Any, name: Any) -> Array:
    if not isinstance(table, pd.DataFrame):
        return snapshot(table[:, name])
    column = table[name]
    return snapshot(column.iloc[:, -1] if isinstance(column, pd.DataFrame) else column)


def objects(items: Any) -> Array:
    array = np.empty(len(items), dtype=object)
    for position, item in enumerate(items):
        array[position] = item
    return array


def snapshot(vector: Any) -> Array:
    global snapshots_taken
    snapshots_taken += 1
    if isinstance(vector, (list, tuple, dict)):
        return objects(list(vector.values()) if isinstance(vector, dict) else vector)
    dtype = vector.dtype
    if isinstance(dtype, np.dtype):
        return np.array(vector, dtype=object if dtype.kind in "US" else dtype)
    if dtype.name == "category":
        categorical = getattr(vector, "values", vector)
        # Unlabelled bins are known by their numbers.
        binned = isinstance(categorical.categories, pd.IntervalIndex)
        levels = np.arange(len(categorical.categories)) if binned else snapshot(categorical.categories)
        return take(levels, np.asarray(categorical.codes, dtype=np.intp))
    if getattr(dtype, "tz", None) is not None:
        return np.array(pd.DatetimeIndex(vector).tz_localize(None))
    array = np.array(vector.astype(object), dtype=object)
    array[pd.isnull(array)] = np.nan
    return array


def take(array: Array, positions: Array) -> Array:
    """Position -1 gives a missing value."""
    return pd.api.extensions.take(array, positions, allow_fill=True)


def same(one: Array, other: Array) -> bool:
    if one.shape != other.shape:
        return False
    if one is other or (one.dtype == other.dtype and one.tobytes() == other.tobytes()):
        return True
    missing = pd.isnull(one)
    return bool((missing == pd.isnull(other)).all()) and _equal(one[~missing], other[~missing])


def only_an_outlier_differs(old: Array, new: Array) -> bool:
    """Whether one value, which lay beyond all the others, now lies among them or is missing."""
    if len(old) != len(new) or len(old) < 20 or not {old.dtype.kind, new.dtype.kind} <= set("iuf"):
        return False
    differs = (old != new) & ~np.isnan(old)
    if differs.sum() != 1:
        return False
    low, high = np.nanmin(old[~differs]), np.nanmax(old[~differs])
    before, after = old[differs][0], new[differs][0]
    return bool((before < low or before > high) and not (after < low or after > high))


def only_gaps_differ(old: Array, new: Array) -> bool:
    if old.shape != new.shape:
        return False
    present = ~pd.isnull(old)
    return bool(present.any()) and not present.all() and same(old[present], new[present])


def _equal(one: Array, other: Array) -> bool:
    if one.dtype.kind != other.dtype.kind and {one.dtype.kind, other.dtype.kind} & set("Mm"):
        one, other = (pd.Series(side).astype(object).values for side in (one, other))
    try:
        return bool(np.all(one == other))
    except (TypeError, ValueError):
        return False


def row_keys(columns: list[Array]) -> list[tuple[Any, ...]]:
    """One hashable key per row, equal where the rows are."""
    cells = []
    for column in columns:
        boxed = np.array(pd.Series(column).astype(object) if column.dtype.kind in "Mm" else column, dtype=object)
        boxed[pd.isnull(column)] = None
        cells.append([repr(cell) if isinstance(cell, (list, dict, set)) else cell for cell in boxed])
    return list(zip(*cells))


def kind_of(array: Array) -> str:
    if array.dtype != object:
        return _BY_DTYPE.get(array.dtype.kind, "other")
    present = array[~pd.isnull(array)]
    kind = _INFERRED.get(pd.api.types.infer_dtype(present, skipna=False), "other")
    if kind == "text" and len(present) and not isinstance(present[0], str):
        if all(isinstance(item, (bool, int, float, np.number, np.bool_)) for item in present):
            return "number"
        if all(isinstance(item, list) for item in present):
            return "words"
    return "number" if kind == "flag" and len(present) < len(array) else kind


def encode(values: Any) -> dict[str, Any]:
    """A vector or a scalar as the fields of a `values` event."""
    scalar = not isinstance(values, np.ndarray)
    array: Array = objects([values]) if scalar else values
    kind, missing = kind_of(array), pd.isnull(array)
    fields: dict[str, Any] = {"kind": "number" if kind == "duration" else kind, "scalar": scalar}
    if kind in ("text", "words"):
        spell: Any = _spelled if kind == "text" else lambda words: [str(word) for word in words]
        texts = array.astype(object)
        texts[missing] = None
        fields["texts"] = [item if item is None or type(item) is str else spell(item) for item in texts]
    elif kind != "other":
        if kind == "date":
            array = np.array(pd.DatetimeIndex(array).tz_localize(None), dtype="M8[us]").view("i8")
        elif kind == "duration":
            array = np.array(pd.TimedeltaIndex(array), dtype="m8[us]").view("i8") / 1e6
        fields["coarse"] = getattr(values, "dtype", None) in (np.float16, np.float32)
        numbers = np.where(missing, np.nan, array).astype("<f8")
        fields["numbers"] = base64.b64encode(numbers.tobytes()).decode()
    return fields


def _spelled(item: Any) -> str:
    if type(item) is tuple:
        return f"({', '.join(map(_spelled, item))})"
    if isinstance(item, float) and item.is_integer():
        return str(int(item))
    return str(item) if isinstance(item, (*SCALARS, pd.Period)) else type(item).__name__
