"""Dates and durations. A duration is a number of seconds."""

from typing import Any

from harvester.formula.expression import Kind
from harvester.formula.operations import call
from harvester.graph.spellings.registry import Meanings, expression, kind, spelled

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800, "y": 31556952}
_DAY_FIRST = [f"%d{mark}%m{mark}%Y{time}" for mark in "/-." for time in ("", " %H:%M", " %H:%M:%S")]


@spelled("to_datetime Timestamp DatetimeIndex strptime parse")
def to_datetime(arg: Any, layout: str | None = None, format: str | None = None, **_: Any) -> Meanings:
    if kind(arg) == Kind.DATE:
        return expression(arg)
    given = format or layout
    return [call("date", arg, each) for each in ([given] if given else ["mixed", *_DAY_FIRST])]


@spelled("to_timedelta")
def to_duration(arg: Any, unit: str) -> Meanings:
    return call("mul", arg, _SECONDS[unit[0].lower()])


@spelled("timedelta Timedelta")
def duration(days: Any) -> Meanings:
    return to_duration(days, "d")


def whole_units(value: Any, dtype: str) -> Meanings:
    """Before pandas 2, casting a duration to `timedelta64[D]` gave a count of days."""
    unit = dtype.rstrip("]")[-1]
    lengths = [_SECONDS[unit]] + [_SECONDS["y"] // 12] * (unit == "m")
    return [value, *(call("floor", call("div", value, length)) for length in lengths)]


@spelled("dt.days")
def days(value: Any) -> Meanings:
    return call("floor", call("div", value, _SECONDS["d"]))


@spelled("dt.seconds")
def seconds(value: Any) -> Meanings:
    return call("floor", call("mod", value, _SECONDS["d"]))


@spelled("dt.total_seconds")
def total_seconds(value: Any) -> Meanings:
    return expression(value)


@spelled("dt.day_name dt.weekday_name day_name")
def day_name(value: Any) -> Meanings:
    return call("format_date", value, "%A")


@spelled("dt.month_name month_name")
def month_name(value: Any) -> Meanings:
    return call("format_date", value, "%B")


@spelled("dt.to_period")
def period(value: Any, freq: str) -> Meanings:
    if freq == "Q":
        return call("concat", call("format_date", value, "%YQ"), call("quarter", value))
    return call("format_date", value, {"M": "%Y-%m", "Y": "%Y", "D": "%Y-%m-%d"}[freq])


@spelled("dt.isoweekday")
def iso_weekday(value: Any) -> Meanings:
    return call("add", call("day_of_week", value), 1)


@spelled("dt.isocalendar")
def iso_calendar(value: Any, part: int) -> Meanings:
    return [call("number", call("format_date", value, "%G")), call("week", value), iso_weekday(value)][part]


@spelled("dt.is_month_start")
def is_month_start(value: Any) -> Meanings:
    return call("eq", call("day", value), 1)


@spelled("dt.is_month_end")
def is_month_end(value: Any) -> Meanings:
    return call("eq", call("day", value), call("days_in_month", value))
