"""Text, as pandas' `.str`, Python's own methods and `re` handle it."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from harvester.formula.expression import Expression, Kind
from harvester.formula.operations import call
from harvester.graph.spellings.registry import SPELLINGS, Meanings, expression, kind, spelled


@dataclass(frozen=True)
class Search:
    """The result of `re.search`: a condition, or the source of a group."""

    text: Expression
    pattern: str


def condition(given: Any) -> Any:
    return call("matches", given.text, given.pattern) if isinstance(given, Search) else given


@spelled("re.search")
def search(pattern: str, string: Expression) -> Search:
    return Search(string, pattern)


@spelled("re.match")
def match(pattern: str, string: Expression) -> Search:
    return Search(string, f"^(?:{pattern})")


@spelled("group")
def group(found: Search, number: int = 0) -> Meanings:
    return call("extract", found.text, f"({found.pattern})", number)


@spelled("re.sub")
def substitute(pattern: str, repl: str, string: Any) -> Meanings:
    return call("replace_pattern", string, pattern, repl)


def _stripping(operation: str) -> Callable[..., Meanings]:
    return lambda value, to_strip=None: call(operation, value, to_strip)


SPELLINGS.update({"str." + name: _stripping(name) for name in ("strip", "lstrip", "rstrip")})


@spelled("str.len")
def length(value: Any) -> Meanings:
    return call("word_count" if kind(value) == Kind.WORDS else "length", value)


@spelled("str.contains")
def contains(value: Any, pat: str, case: bool = True, na: Any = False, regex: bool = True) -> Meanings:
    if not case:
        return call("matches", value, "(?i)" + pat) if regex else call("contains", call("lower", value), pat.lower())
    return call("matches" if regex and not pat.replace(" ", "").isalnum() else "contains", value, pat)


@spelled("contains")
def holds(value: Any, part: str) -> Meanings:
    return call("contains", value, part)


@spelled("str.startswith")
def starts_with(value: Any, pat: Any, na: Any = False) -> Meanings:
    return call("startswith", value, pat)


@spelled("str.count")
def count(value: Any, pat: str) -> Meanings:
    return call("count_matches", value, pat)


@spelled("str.isdigit str.isnumeric")
def is_digits(value: Any) -> Meanings:
    return call("matches", value, r"^\d+$")


@spelled("python.replace")
def replace_text(value: Any, old: str, new: str) -> Meanings:
    return call("replace_text", value, old, new)


@spelled("str.replace")
def replace(value: Any, pat: str, repl: str, regex: bool | None = None) -> Meanings:
    """Whether `pat` is a pattern by default depends on the version of pandas."""
    both = [call("replace_text", value, pat, repl), call("replace_pattern", value, pat, repl)]
    return list(both) if regex is None else both[regex]


@spelled("str.split")
def split(value: Any, pat: str | None = None, n: int = -1, expand: bool = False, part: int | None = None) -> Meanings:
    words = call("split", value, pat, n)
    return words if part is None else call("word", words, part)


@spelled("str.extract")
def extract(value: Any, pat: str, expand: Any = None, part: int = 0) -> Meanings:
    return call("extract", value, pat, part)


@spelled("str.slice")
def slice_(value: Any, start: int | None = None, stop: int | None = None) -> Meanings:
    return call("substring", value, start, stop)


@spelled("str.getitem str.get")
def item(value: Any, key: Any) -> Meanings:
    if isinstance(key, slice):
        return slice_(value, key.start, key.stop) if key.step is None and kind(value) == Kind.TEXT else []
    return call("word" if kind(value) == Kind.WORDS else "letter", value, key)


@spelled("python.join")
def join(separator: str, parts: list[Any]) -> Meanings:
    pieces = [piece for part in parts for piece in (separator, part) if piece != ""][bool(separator) :]
    return expression(functools.reduce(functools.partial(call, "concat"), pieces))


@spelled("str.cat")
def cat(value: Any, others: Any, sep: str = "") -> Meanings:
    return join(sep, [value, *(others if isinstance(others, list) else [others])])
