"""Statistics of a column, a group or a row, and scikit-learn's column transformers."""

import functools
from collections.abc import Callable
from typing import Any

from harvester.formula.expression import Kind
from harvester.formula.operations import call, convert
from harvester.graph.spellings.registry import SPELLINGS, Meanings, expression, kind, spelled


def _of_column(name: str) -> Callable[..., Meanings]:
    def statistic(value: Any, axis: Any = None, **_: Any) -> Meanings:
        # numpy takes a list of columns, or of one row's values.
        return _of_row(name)(value) if isinstance(value, list) else call(name, value)

    return statistic


def _of_row(name: str) -> Callable[..., Meanings]:
    def statistic(values: list[Any], skipna: bool = True) -> Meanings:
        numbers = [each for each in values if kind(each) in (Kind.NUMBER, Kind.FLAG)]
        return call("row_" + name, *numbers)

    return statistic


for _name in ("mean", "median", "sum", "min", "max", "count", "nunique", "mode"):
    SPELLINGS.update(dict.fromkeys((_name, "nan" + _name, "a" + _name), _of_column(_name)))
for _name in ("sum", "mean", "median", "min", "max", "std", "var", "prod"):
    SPELLINGS["row." + _name] = _of_row(_name)


def _spread(name: str, usual: int) -> Callable[..., Meanings]:
    return lambda value, ddof=usual, **_: call(name if ddof else "population_" + name, value)


for _name in ("std", "var"):
    SPELLINGS.update({_name: _spread(_name, 1), "numpy." + _name: _spread(_name, 0), "nan" + _name: _spread(_name, 0)})


@spelled("quantile nanquantile")
def quantile(value: Any, q: float = 0.5) -> Meanings:
    return call("quantile", value, q)


@spelled("percentile nanpercentile")
def percentile(value: Any, q: float) -> Meanings:
    return call("quantile", value, q / 100)


@spelled("winsorize")
def winsorized(value: Any, limits: Any) -> Meanings:
    low, high = limits if isinstance(limits, list) else (limits, limits)
    raised = call("maximum", value, call("trimmed_end", value, low or 0, "low"))
    return call("minimum", raised, call("trimmed_end", value, high or 0, "high"))


@spelled("row.dot row.matmul")
def weighted_sum(values: list[Any], weights: list[Any]) -> Meanings:
    terms = [call("mul", value, weight) for value, weight in zip(values, weights, strict=True)]
    return functools.reduce(functools.partial(call, "add"), terms)


@spelled("row.norm")
def norm(values: list[Any], axis: int) -> Meanings:
    return call("sqrt", functools.reduce(functools.partial(call, "add"), [call("pow", each, 2) for each in values]))


@spelled("row.gmean")
def geometric_mean(values: list[Any], axis: int) -> Meanings:
    logs = functools.reduce(functools.partial(call, "add"), [call("log", each) for each in values])
    return call("exp", call("div", logs, len(values)))


@spelled("row.hmean")
def harmonic_mean(values: list[Any], axis: int) -> Meanings:
    inverses = [call("div", 1, each) for each in values]
    return call("div", len(values), functools.reduce(functools.partial(call, "add"), inverses))


@spelled("linspace")
def evenly_spaced(start: Any, stop: Any, num: int, position: int) -> Meanings:
    if position in (0, num - 1):
        return expression(stop if position else start)
    return call("add", start, call("mul", position, call("div", call("sub", stop, start), num - 1)))


@spelled("row.any")
def row_any(values: list[Any]) -> Meanings:
    return expression(functools.reduce(functools.partial(call, "or"), values))


@spelled("row.all")
def row_all(values: list[Any]) -> Meanings:
    return expression(functools.reduce(functools.partial(call, "and"), values))


@spelled("row.count")
def row_count(values: list[Any]) -> Meanings:
    return call("row_sum", *(call("not", call("is_missing", value)) for value in values))


@spelled("group_statistic")
def of_group(statistic: str, keys: list[Any], value: Any, q: float = 0.5, **options: Any) -> Meanings:
    if statistic == "size":
        return call("group_size", *keys)
    if statistic == "quantile":
        return call("group_quantile", value, q, *keys)
    spreads = [f"group_population_{statistic}"] * (statistic in ("std", "var"))
    return [call(name, value, *keys) for name in ["group_" + statistic, *spreads]]


@spelled("value_counts")
def value_counts(value: Any, normalize: bool = False, **_: Any) -> Meanings:
    return call("frequency" if normalize else "group_size", value)


@spelled("sklearn.LabelEncoder sklearn.OrdinalEncoder cat.codes")
def encoded(value: Any, categories: Any = "auto", **_: Any) -> Meanings:
    if isinstance(categories, list):
        return [call("map", value, [(level, code) for code, level in enumerate(each)]) for each in categories]
    return [call("category_code", value), call("fill", call("category_code", value), -1)]


@spelled("sklearn.StandardScaler zscore")
def standardised(value: Any, **_: Any) -> Meanings:
    return call("div", call("sub", value, call("mean", value)), call("population_std", value))


@spelled("sklearn.MinMaxScaler")
def to_unit_range(value: Any, **_: Any) -> Meanings:
    value = convert(value, Kind.NUMBER)
    return call("div", call("sub", value, call("min", value)), call("sub", call("max", value), call("min", value)))


@spelled("sklearn.RobustScaler")
def robustly_scaled(value: Any, **_: Any) -> Meanings:
    spread = call("sub", call("quantile", value, 0.75), call("quantile", value, 0.25))
    return call("div", call("sub", value, call("median", value)), spread)


@spelled("sklearn.SimpleImputer")
def imputed(value: Any, strategy: str, fill_value: Any = None, **_: Any) -> Meanings:
    if strategy == "constant":
        return call("fill", value, fill_value or 0)
    return call("fill", value, call("mode" if strategy == "most_frequent" else strategy, value))
