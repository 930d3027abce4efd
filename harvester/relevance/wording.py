"""Readable names for values and for the bins between cuts."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from harvester.relevance.columns import Scale

MISSING = "missing"
OTHERS = "Others"


def value_name(value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    return str(value).removesuffix(".0") if isinstance(value, float | np.floating) else str(value)


def number_names(numbers: Sequence[float], scale: Scale) -> list[str]:
    """With four significant digits, or as many more as it takes to tell different numbers apart."""
    for digits in range(4, 18):
        names = [_number_name(number or 0.0, scale, digits) for number in numbers]
        if len(set(names)) == len(set(numbers)):
            break
    return names


def _number_name(number: float, scale: Scale, digits: int) -> str:
    if scale == "date" and math.isfinite(number):
        return str(pd.Timestamp(round(number), unit="us")).removesuffix(" 00:00:00")
    if scale == "duration" and math.isfinite(number):
        return str(pd.Timedelta(round(number), unit="us")).removesuffix(" 00:00:00")
    return f"{number:.0f}" if 10 ** (digits - 1) <= abs(number) < 1e15 else f"{number:.{digits}g}"


def interval_names(cuts: Sequence[float], ties: Sequence[float], scale: Scale) -> list[str]:
    """A cut lies in the bin below it. One just under a tied value is written as that value, in the bin above."""
    if not cuts:
        return ["any value"]
    under_tie = {math.nextafter(tie, -math.inf): tie for tie in ties}
    texts = number_names([under_tie.get(cut, cut) for cut in cuts], scale)
    bounds = [(text, cut in under_tie) for text, cut in zip(texts, cuts, strict=True)]
    inner = [
        low if low == high else f"{'[' if holds_low else '('}{low}, {high}{')' if lacks_high else ']'}"
        for (low, holds_low), (high, lacks_high) in pairwise(bounds)
    ]
    return [f"{'<' if bounds[0][1] else '≤'} {texts[0]}", *inner, f"{'≥' if bounds[-1][1] else '>'} {texts[-1]}"]
