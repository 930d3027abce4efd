"""Group statistics. Each is a function of a row's key, whether it is spread by `transform`, `map` or `merge`."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from . import arrays, recorder, steps, tracking
from .invocation import Invocation
from .lineage import NOT_THE_ROWS, Labels, Operand, Rows, Table, Value, Vector, unknown

STATISTICS = frozenset(("mean median sum std var min max count nunique size quantile").split())
_NUMPY_NAMES = {"amin": "min", "amax": "max", "len": "size", "average": "mean", "nanmean": "mean"}


class Grouping:
    """A `groupby` object: its keys by name, and the columns that were selected from it."""

    def __init__(self, source: Any, rows: Rows, keys: list[tuple[Any, Operand]], selection: Any = None) -> None:
        self.source, self.rows, self.keys, self.selection = source, rows, keys, selection

    def select(self, selection: Any) -> Grouping:
        return Grouping(self.source, self.rows, self.keys, selection)

    def operand(self, name: Any) -> Operand:
        table = tracking.table_of(self.source)
        if table is None:
            return tracking.operand_of(self.source) or unknown("<changed>")
        return table.operand(self.source, name) if name in arrays.names_of(self.source) else unknown("<reshaped>")

    def step(self, statistic: Any, column: Any, spread: Any, options: list[tuple[str, Any]]) -> Operand:
        name = statistic if isinstance(statistic, str) else getattr(statistic, "__name__", "")
        name = _NUMPY_NAMES.get(name, name)
        if name not in STATISTICS:
            return unknown(name if name.isidentifier() else "agg")
        keys = steps.Items([key for _, key in self.keys])
        value = None if name == "size" else self.operand(column)
        arguments = [("statistic", name), ("keys", keys), ("value", value), *options]
        return steps.on_rows("group_statistic", arguments, spread, self.rows, arrays.index_of(self.source))


def group_by(call: Invocation, result: Any) -> Any:
    by = call.option("by", 1)
    source = call.table or call.vector
    if source is None or source.rows is None or by is None:
        return tracking.taint(result, recorder.unknown("groupby"))
    keys: list[tuple[Any, Operand]] = []
    for key in by if isinstance(by, (list, tuple)) else [by]:
        if call.table and isinstance(key, str) and key in call.first.columns:
            keys.append((key, call.table.operand(call.first, key)))
        else:
            operand = tracking.operand_of(key) or unknown("groupby")
            keys.append((getattr(key, "name", None), operand.aligned(source.rows, source.index)))
    return tracking.track(result, Grouping(call.first, source.rows, keys))


def value_counts(call: Invocation, result: Any) -> Any:
    key = call.vector
    if key is None or key.rows is None:
        return tracking.taint(result, recorder.unknown("<data>"))
    rows, positions = _group_rows(key.rows, [(result.index.name, key)], [arrays.snapshot(result.index)])
    counts = arrays.snapshot(result)
    step = steps.on_rows("value_counts", call.arguments, arrays.take(counts, positions), key.rows, key.index)
    return tracking.track(result, Vector(Value(step.node, counts), rows))


def _positions(wanted: list[Any], among: list[Any]) -> Any:
    found = {key: position for position, key in enumerate(arrays.row_keys(among))}
    return np.array([found.get(key, -1) for key in arrays.row_keys(wanted)], dtype=np.intp)


def _group_rows(source: Rows, keys: list[tuple[Any, Operand]], levels: list[Any]) -> tuple[Rows, Any]:
    """The rows of a summary, and for each source row the position of its group."""
    signatures = tuple(key.node.signature for _, key in keys)
    # Two summaries of the same groups get the same ids, so they can be combined.
    ids = np.array([abs(hash((signatures, repr(key)))) for key in arrays.row_keys(levels)], dtype=np.int64)
    rows = Rows(ids, source.origins, source.filters | {NOT_THE_ROWS})
    values = [Value(key.node, level) for (_, key), level in zip(keys, levels)]
    rows.keys = dict(enumerate(values))
    rows.levels = {"index" if name is None else name: value for (name, _), value in zip(keys, values)}
    return rows, _positions([key.values for _, key in keys], levels)


def aggregate(call: Invocation, grouping: Grouping, result: Any) -> Any:
    if any(key.node.unknown for _, key in grouping.keys) or arrays.index_of(result) is None:
        return tracking.taint(result, recorder.unknown("groupby"))
    names = [name for name, _ in grouping.keys]
    in_columns = isinstance(result, pd.DataFrame) and list(result.index.names) != names
    if in_columns:
        levels = [arrays.snapshot(result.iloc[:, position]) for position in range(len(names))]
    else:
        levels = [arrays.snapshot(result.index.get_level_values(position)) for position in range(len(names))]
    rows, positions = _group_rows(grouping.rows, grouping.keys, levels)
    options = [] if call.short_name in ("agg", "aggregate") else call.arguments[1:]

    def summarised(output: Any, values: Any) -> Value:
        column, statistic = _meaning(call, grouping, output)
        return Value(grouping.step(statistic, column, arrays.take(values, positions), options).node, values)

    if isinstance(result, pd.Series):
        return tracking.track(result, Vector(summarised(result.name, arrays.snapshot(result)), rows))
    outputs = arrays.names_of(result)
    skipped = len(names) if in_columns else 0
    columns = dict(zip(outputs[:skipped], rows.keys.values()))
    columns.update({output: summarised(output, arrays.column_of(result, output)) for output in outputs[skipped:]})
    return tracking.track(result, Table(columns, rows, result.index))


def _meaning(call: Invocation, grouping: Grouping, output: Any) -> tuple[Any, Any]:
    """The column and the statistic behind one output."""
    single = isinstance(grouping.selection, str) or isinstance(grouping.source, pd.Series)
    column = grouping.selection if single else output
    if call.short_name not in ("agg", "aggregate"):
        return column, call.short_name
    how = call.option("func", 1, call.kwargs)
    if isinstance(output, tuple):
        return output[0], output[-1]
    if isinstance(how, dict):
        how = how.get(output, "")
        return tuple(how) if isinstance(how, tuple) else (column, how)
    return column, output if isinstance(how, (list, tuple)) else how


def transform(call: Invocation, grouping: Grouping, result: Any) -> Any:
    how = call.option("func", 1)
    if isinstance(result, pd.Series):
        return tracking.track_operand(result, grouping.step(how, grouping.selection, arrays.snapshot(result), []))
    columns = {}
    for name in result.columns:
        values = arrays.column_of(result, name)
        columns[name] = Value(grouping.step(how, name, values, []).node, values)
    return tracking.track(result, Table(columns, grouping.rows, result.index))


def looked_up(summary: Any, keys: list[Operand]) -> Operand | None:
    """A summary's values for each row's key, if it is a summary by these very keys."""
    operand, rows = summary if isinstance(summary, Operand) else tracking.operand_of(summary), keys[0].rows
    if operand is None or operand.rows is None or not operand.rows.keys or rows is None:
        return None
    levels = list(operand.rows.keys.values())
    alike = [level.node.signature for level in levels] == [key.node.signature for key in keys]
    if not alike or not operand.rows.origins & rows.origins:
        return unknown("<join>")
    if not operand.rows.filters <= rows.filters | {NOT_THE_ROWS}:
        return unknown("<some rows>")
    positions = _positions([key.values for key in keys], [level.array for level in levels])
    return Operand(operand.node, arrays.take(operand.values, positions), rows, keys[0].index)


def among_chosen(labels: Any, key: Operand) -> Operand | None:
    """`key.isin(counts[counts < 5].index)` asks whether the row's group meets the condition."""
    state = tracking.state_of(labels)
    if not isinstance(state, (Labels, Vector)) or state.rows.mask is None or len(state.rows.keys) != 1:
        return None
    holds_keys = isinstance(state, Labels) or state.value.node is state.rows.keys[0].node
    return looked_up(state.rows.mask, [key]) if holds_keys else None
