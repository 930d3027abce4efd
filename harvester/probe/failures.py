"""Going on past a failed statement, and marking whatever it could have changed as suspect."""

from __future__ import annotations

import ast
import collections
import contextlib
import re
import sys
from typing import Any

import numpy as np
import pandas as pd

from . import effects, invention, recorder, tracking
from .lineage import Value

_MOST_REPEATS = 30
_SHOWS = re.compile("plot|show|print|display|draw|report|summar|check|eval|score|visual", re.IGNORECASE)

# Filled by the rewriter: each guarded statement, each function, and the lines inside the program's own `try`s.
statements: list[ast.stmt] = []
functions: dict[tuple[str, str], ast.FunctionDef] = {}
handled_lines: set[tuple[str, int]] = set()

_repeats: collections.Counter[int] = collections.Counter()
# The last failure that was passed over: the statement and its error.
latest: tuple[ast.stmt, BaseException] | None = None


def go_on(number: int) -> bool:
    """Called while a statement's error is being handled. False if the error must travel on."""
    global latest
    frame, error = sys._getframe(1), sys.exc_info()[1]
    _repeats[number] += 1
    if tracking.mode != tracking.WATCHING or _repeats[number] > _MOST_REPEATS or _is_expected(frame):
        return False
    assert error is not None
    latest = (statements[number], error.with_traceback(None))
    report(error, frame)
    _suspect(statements[number], frame)
    return True


def was_loading(number: int) -> bool:
    """Whether a failed statement took no table in, so that the table it was to give came from outside."""
    frame = sys._getframe(1)
    names = [
        node for node in ast.walk(statements[number]) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)
    ]
    return not any(isinstance(_looked_up(name, frame), (pd.DataFrame, pd.Series, np.ndarray)) for name in names)


def report(error: BaseException, frame: Any = None) -> None:
    try:
        message = str(error)[:200]
    except Exception:
        message = ""
    recorder.emit({"event": "failure", "error": f"{type(error).__name__}: {message}", **recorder.place(frame)})


def _is_expected(frame: Any) -> bool:
    """Whether a handler of the program's own is waiting for the error, or Python itself is, as in `__getattr__`."""
    caller = frame
    while caller is not None and caller.f_code.co_name != "run_program":
        file = caller.f_code.co_filename
        if (file, caller.f_lineno) in handled_lines:
            return True
        caller = caller.f_back
    return frame.f_code.co_name.startswith("__") and frame.f_code.co_name not in ("__init__", "__call__")


def _looked_up(node: ast.AST | None, frame: Any) -> Any:
    """The value of a name, attribute or literal, without running anything of the program's."""
    if isinstance(node, ast.Name):
        return frame.f_locals.get(node.id, frame.f_globals.get(node.id))
    if isinstance(node, ast.Attribute):
        return getattr(_looked_up(node.value, frame), "__dict__", {}).get(node.attr)
    with contextlib.suppress(ValueError, TypeError):
        return ast.literal_eval(node)  # type: ignore[arg-type]
    return None


def _suspect(statement: ast.stmt, frame: Any) -> None:
    loop_variables = set(effects.assigned_names(statement))
    for table, key in effects.written_columns(statement):
        fixed = key is not None and not (isinstance(key, ast.Name) and key.id in loop_variables)
        names = _looked_up(key, frame) if fixed else None
        # A name put together from parts is a new column's.
        if not isinstance(key, (ast.BinOp, ast.JoinedStr, ast.Call)):
            _mark(_looked_up(table, frame), names)
    for call in effects.plain_calls(statement):
        function = _looked_up(call.func, frame)
        code = getattr(function, "__code__", None)
        definition = functions.get((code.co_filename, code.co_name)) if code else None
        name = effects.called_name(call)
        missing = function is None and name not in frame.f_builtins and not _SHOWS.search(name)
        keys = [key for _, key in effects.written_columns(definition)] if definition else [None] * missing
        for argument in call.args:
            for key in keys:
                _mark(_looked_up(argument, frame), None if isinstance(key, ast.Name) else _looked_up(key, frame))


def _mark(frame: Any, names: Any) -> None:
    table = tracking.table_of(frame) if isinstance(frame, pd.DataFrame) else None
    if table is not None:
        listed = [names] if isinstance(names, str) else names if isinstance(names, list) else frame.columns
        for name in listed:
            if isinstance(name, (str, int)) and name in frame.columns:
                table.columns[name] = Value(recorder.unknown("<failed>"), np.empty(0))
            elif isinstance(name, str):
                invention.derived.add(name)
