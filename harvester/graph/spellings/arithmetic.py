"""Operators, rounding, limits and conversions."""

import functools
import math
from collections.abc import Callable
from typing import Any

from harvester.formula.expression import Expression, Kind
from harvester.formula.operations import call, convert
from harvester.graph.spellings import dates, text
from harvester.graph.spellings.registry import SPELLINGS, Meanings, expression, kind, spelled


@spelled("add")
def add(left: Any, right: Any, fill_value: Any = None) -> Meanings:
    kinds = (kind(left), kind(right))
    if Kind.DATE in kinds:
        return call("add_seconds", *((left, right) if kinds[0] == Kind.DATE else (right, left)))
    if kinds == (Kind.TEXT, Kind.TEXT):
        return call("concat", left, right)
    if fill_value is not None:
        return call("row_sum", left, right) if fill_value == 0 else []
    return [call("add", left, right)] + [call("or", left, right)] * (kinds == (Kind.FLAG, Kind.FLAG))


@spelled("sub subtract")
def subtract(left: Any, right: Any) -> Meanings:
    if kind(right) == Kind.DATE:
        return call("seconds_between", right, left)
    return call("add_seconds", left, call("neg", right)) if kind(left) == Kind.DATE else call("sub", left, right)


def _reflected(operation: str) -> Callable[[Any, Any], Any]:
    forward = SPELLINGS.get(operation, functools.partial(call, operation))
    return lambda right, left: forward(left, right)


SPELLINGS.update({"r" + name: _reflected(name) for name in ("add", "sub", "mul", "div", "floordiv", "mod", "pow")})
SPELLINGS["rtruediv"] = SPELLINGS["rdiv"]


@spelled("rowwise")
def returned(value: Any) -> Meanings:
    """A tuple in each row crosses its parts, and is spelled as text."""
    return (
        call("concat", call("concat", "(", text.join(", ", value)), ")") if isinstance(value, list) else itself(value)
    )


@spelled("constant stored pos item python.float64 numpy.float64")
def itself(value: Any) -> Meanings:
    return expression(value)


@spelled("square")
def square(value: Any) -> Meanings:
    return call("pow", value, 2)


@spelled("reciprocal")
def reciprocal(value: Any) -> Meanings:
    return call("div", 1, value)


@spelled("log")
def log(value: Any, base: Any = None) -> Meanings:
    return call("log", value) if base is None else call("div", call("log", value), math.log(base))


@spelled("boxcox1p")
def boxcox1p(value: Any, power: float) -> Meanings:
    return (
        call("div", call("sub", call("pow", call("add", value, 1), power), 1), power) if power else call("log1p", value)
    )


@spelled("round around rint round_")
def round_(value: Any, decimals: int = 0, ndigits: int = 0) -> Meanings:
    return [call(name, value, int(decimals or ndigits)) for name in ("round", "round_exactly")]


@spelled("clip")
def clip(value: Any, lower: Any = None, upper: Any = None, **numpy: Any) -> Meanings:
    lower, upper = numpy.get("a_min", numpy.get("min", lower)), numpy.get("a_max", numpy.get("max", upper))
    value = value if lower is None else call("maximum", value, lower)
    return expression(value if upper is None else call("minimum", value, upper))


@spelled("clip_lower")
def clip_lower(value: Any, lower: Any) -> Meanings:
    return clip(value, lower)


@spelled("clip_upper")
def clip_upper(value: Any, upper: Any) -> Meanings:
    return clip(value, None, upper)


def _extreme(name: str, beats: str) -> Callable[..., Meanings]:
    def pick(best: Any, other: Any) -> Expression:
        # Python keeps its first argument when a comparison with NaN fails.
        if not isinstance(other, Expression):
            return call(name + "imum", best, other)
        if not isinstance(best, Expression):
            return call("f" + name, other, best)
        return call("where", call(beats, other, best), other, best)

    def extreme(*values: Any) -> Meanings:
        if len(values) == 1 and not isinstance(values[0], list):
            return call(name, values[0])
        return expression(functools.reduce(pick, values[0] if len(values) == 1 else values))

    return extreme


SPELLINGS.update({"python.max": _extreme("max", "gt"), "python.min": _extreme("min", "lt")})


@spelled("to_numeric python.float")
def to_number(value: Any, errors: str = "") -> Meanings:
    return convert(value, Kind.NUMBER)


@spelled("python.int")
def to_whole(value: Any) -> Meanings:
    return convert(value, Kind.NUMBER) if kind(value) == Kind.TEXT else call("trunc", value)


@spelled("python.bool")
def to_flag(value: Any) -> Meanings:
    return convert(value, Kind.FLAG)


@spelled("python.str")
def to_text(value: Any) -> list[Expression]:
    spelled_out = convert(value, Kind.TEXT)
    days = [call("format_date", value, "%Y-%m-%d")] if kind(value) == Kind.DATE else []
    return [spelled_out, call("fill", spelled_out, "nan"), *days]


@spelled("astype")
def astype(value: Any, dtype: str, errors: str = "") -> Meanings:
    dtype = dtype.lower()
    if dtype.startswith(("datetime", "<m8")):
        return dates.to_datetime(value)
    if dtype.startswith("timedelta"):
        return dates.whole_units(value, dtype)
    conversions = {"int": to_whole, "uint": to_whole, "float": to_number, "bool": to_flag, "str": to_text}
    return next((change(value) for start, change in conversions.items() if dtype.startswith(start)), value)
