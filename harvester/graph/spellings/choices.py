"""Conditions, choices, recoding and bins."""

import functools
import math
from typing import Any

from harvester.formula.expression import Constant, Expression, InexpressibleError, Kind, literal
from harvester.formula.operations import call
from harvester.graph import reasons
from harvester.graph.spellings import text
from harvester.graph.spellings.registry import Meanings, expression, kind, spelled


@spelled("notna notnull")
def is_present(value: Any) -> Meanings:
    return call("not", call("is_missing", value))


@spelled("isinf")
def is_infinite(value: Any) -> Meanings:
    return call("eq", call("abs", value), math.inf)


@spelled("isfinite")
def is_finite(value: Any) -> Meanings:
    return call("lt", call("abs", value), math.inf)


@spelled("between")
def between(value: Any, left: Any, right: Any, inclusive: Any = "both") -> Meanings:
    above = call("ge" if inclusive in (True, "both", "left") else "gt", value, left)
    return call("and", above, call("le" if inclusive in (True, "both", "right") else "lt", value, right))


@spelled("python.and_")
def short_and(left: Any, right: Any) -> Meanings:
    return call("and", text.condition(left), text.condition(right))


@spelled("python.or_")
def short_or(left: Any, right: Any) -> Meanings:
    return call("or", text.condition(left), text.condition(right))


def _as_kind(item: Any, wanted: Kind) -> Any:
    """A key or label as a column of this kind would hold it."""
    item = literal(item)
    if item is None or isinstance(item, tuple):
        return None
    return str(item) if wanted == Kind.TEXT else item if isinstance(item, str) else item + 0


def _keys_for(value: Any, keys: Any) -> dict[Any, Any]:
    """The keys that the column could hold, as it would hold them, each with its original."""
    held = Kind.TEXT if kind(value) == Kind.TEXT else Kind.NUMBER
    return {_as_kind(key, held): key for key in keys if held == Kind.TEXT or not isinstance(key, str)}


def _labels(items: Any) -> list[Any]:
    held = Kind.TEXT if any(isinstance(item, str) for item in items) else Kind.NUMBER
    return [_as_kind(item, held) for item in items]


def _pairs(value: Any, mapping: dict[Any, Any]) -> list[tuple[Any, Any]]:
    keys = _keys_for(value, mapping)
    return list(zip(keys, _labels([mapping[key] for key in keys.values()]), strict=True))


def _mapped(value: Any, mapping: dict[Any, Any]) -> Expression:
    if not (pairs := _pairs(value, mapping)):
        raise InexpressibleError(reasons.NO_KEY_FITS)
    return call("map", value, pairs)


@spelled("isin in1d")
def isin(value: Any, values: Any) -> Meanings:
    if isinstance(values, str):
        raise InexpressibleError(reasons.for_cause("in"))
    keys = list(_keys_for(value, values))
    listed = call("isin", value, [key for key in keys if key is not None])
    return call("or", listed, call("is_missing", value)) if None in keys else listed


@spelled("numpy.where")
def choose(condition: Any, then: Any, otherwise: Any) -> Meanings:
    chosen = call("where", text.condition(condition), then, otherwise)
    # numpy spells a missing value among texts as "nan". Masked writes may turn the last text into a number.
    return [chosen, call("fill", chosen, "nan"), call("number", chosen)] if chosen.kind == Kind.TEXT else [chosen]


@spelled("where")
def keep_where(value: Any, cond: Any, other: Any = None) -> Meanings:
    return call("where", cond, value, other)


@spelled("mask")
def mask(value: Any, cond: Any, other: Any = None) -> Meanings:
    return call("where", cond, other, value)


@spelled("select")
def select(condlist: list[Any], choicelist: list[Any], default: Any = 0) -> Meanings:
    cases = reversed(list(zip(condlist, choicelist, strict=True)))
    return expression(functools.reduce(lambda rest, case: call("where", *case, rest), cases, default))


@spelled("case_when")
def case_when(value: Any, caselist: list[list[Any]]) -> Meanings:
    return select([case[0] for case in caselist], [case[1] for case in caselist], value)


@spelled("fillna combine_first")
def fillna(column: Any, value: Any = None, method: Any = None) -> Meanings:
    if method:
        raise InexpressibleError(reasons.ORDER)
    return call("fill", column, value)


@spelled("nan_to_num")
def nan_to_num(value: Any, nan: Any = 0) -> Meanings:
    return call("fill", value, nan)


@spelled("map cat.rename_categories")
def map_(value: Any, arg: dict[Any, Any], na_action: Any = None) -> Meanings:
    return _mapped(value, arg)


@spelled("lookup")
def lookup(table: Any, key: Any, default: Any) -> Meanings:
    mapping = dict(enumerate(table)) if isinstance(table, list) else table
    if any(isinstance(each, Expression) for each in mapping.values()):
        if kind(key) == Kind.FLAG and set(mapping) == {0, 1}:
            return call("where", key, mapping[1], mapping[0])
        return select([call("eq", key, each) for each in mapping], list(mapping.values()), default)
    mapped = _mapped(key, mapping)
    return mapped if default is None else call("fill", mapped, default)


@spelled("replace")
def replace(column: Any, to_replace: Any = None, value: Any = None, regex: bool = False) -> Meanings:
    if not isinstance(to_replace, dict):
        olds = to_replace if isinstance(to_replace, list) else [to_replace]
        to_replace = dict(zip(olds, value if isinstance(value, list) else [value] * len(olds), strict=True))
    if regex:
        for pattern, new in to_replace.items():
            if isinstance(new, str):
                column = call("replace_pattern", column, pattern, new)
            else:
                column = call("where", call("matches", column, pattern), new, column)
        return expression(column)
    if isinstance(value, Expression) and not isinstance(value, Constant):
        return call("where", isin(column, to_replace), value, column)
    texts = kind(column) == Kind.TEXT or any(isinstance(new, str) for new in to_replace.values())
    recoded = call("map", column, _pairs(column, to_replace))
    if not texts:
        return call("replace", column, _pairs(column, to_replace))
    spelled_out = call("text", column) if kind(column) != Kind.TEXT else column
    pairs = [(_as_kind(old, Kind.TEXT), _as_kind(new, Kind.TEXT)) for old, new in to_replace.items()]
    swapped = call("replace", spelled_out, dict(pairs))
    # Text that was all turned into numbers is a number column, and the other way round.
    return [*([swapped, recoded] if kind(column) == Kind.TEXT else [recoded, swapped]), call("number", swapped)]


def _binned(value: Any, edges: Any, labels: Any, closed: str) -> Expression:
    return call("cut", value, edges, _labels(labels) if labels else None, closed)


@spelled("cut")
def cut(
    x: Any, bins: Any, right: bool = True, labels: Any = None, *, include_lowest: bool = False, **_: Any
) -> Meanings:
    if not isinstance(bins, list):
        bins = call("even_edges", x, bins)
    elif any(isinstance(edge, Expression) for edge in bins):
        bins = call("edges", *bins)
    return _binned(x, bins, labels, "left" if not right else "right and lowest" if include_lowest else "right")


@spelled("qcut")
def qcut(x: Any, q: Any, labels: Any = None, **_: Any) -> Meanings:
    return _binned(x, call("quantile_edges", x, q), labels, "right")


@spelled("digitize")
def digitize(x: Any, bins: list[Any], right: bool = False) -> Meanings:
    return cut(x, [-math.inf, *bins, math.inf], right)


@spelled("get_dummies")
def dummy(data: Any, level: Any) -> Meanings:
    return call("eq", data, level)
