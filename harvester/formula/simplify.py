"""Small passes that tidy a replayed formula without changing its values."""

from harvester.formula.expression import Call, Column, Constant, Expression, Kind, transform
from harvester.formula.operations import call, varies_by_row

_WHOLE = {"indicator", "trunc", "floor", "ceil", "sign", "floordiv", "category_code", "length", "word_count", "week"}
_WHOLE |= {"year", "quarter", "month", "day", "hour", "minute", "day_of_week", "days_between", "group_size"}
_KEEP_WHOLE = {"add", "sub", "mul", "neg", "abs", "fill", "row_sum", "maximum", "minimum"}


def _is_whole(node: Expression) -> bool:
    match node:
        case Constant(value):
            return not isinstance(value, float) and not (isinstance(value, tuple) and not _all_whole(value))
        case Call("where", (_, *branches)):
            return all(map(_is_whole, branches))
        case Call("map", (_, labels)) | Call("cut", (_, _, labels, _)):
            return _is_whole(labels)
        case Call(name, arguments):
            return name in _WHOLE or (name in _KEEP_WHOLE and all(map(_is_whole, arguments)))
    return False


def _has_no_gaps(node: Expression) -> bool:
    match node:
        case Constant(value):
            return value is not None
        case Call("where" | "fill", (_, *branches)):
            return all(map(_has_no_gaps, branches))
    return isinstance(node, Call) and node.operation == "indicator"


def _all_whole(items: tuple[object, ...]) -> bool:
    return not any(isinstance(item[-1] if isinstance(item, tuple) and item else item, float) for item in items)


def _is_no_date(cell: object) -> bool:
    if isinstance(cell, tuple):
        return all(map(_is_no_date, cell))
    return cell is None or sum(map(str.isdigit, str(cell))) < 2


def _parsing_is_reading(node: Expression) -> Expression:
    """How the stranger's file spelled its dates and numbers says nothing about the user's."""
    match node:
        case Call("date", (Column(name), _)):
            return Column(name, Kind.DATE)
        case Call("date", (Call("fill" | "replace", (inner, Constant(cells))), layout)) if _is_no_date(cells):
            # Cleaning a whole table's text leaves its dates as they were.
            return _parsing_is_reading(call("date", inner, layout))
        case Call("date", (Call("text", (Call(kind=Kind.DATE) as date,)), _)):
            return date
        case Call("number", (Column(name),)):
            return Column(name, Kind.NUMBER)
        case Call("number", (Call("text", (inner,)),)) if inner.kind == Kind.NUMBER:
            return inner
    return node


def _drop_idle_steps(node: Expression) -> Expression:
    match node:
        case Call("trunc", (inner,)) if _is_whole(inner):
            return inner
        case Call("add", (Constant(0), inner)) | Call("mul", (inner, Constant(1)) | (Constant(1), inner)):
            return inner
        case Call("not", (Call("not", (inner,)),)) | Call("ne", (Call("indicator", (inner,)), Constant(0))):
            return inner
        case Call("eq", (Call("indicator", (inner,)), Constant(1))):
            return inner
        case Call("and", (Constant(True), inner) | (inner, Constant(True))):
            return inner
        case Call("or", (Constant(False), inner) | (inner, Constant(False))):
            return inner
        case Call("fill", (inner, Constant(None))) | Call("replace", (inner, Constant(()))):
            return inner
        case Call("fill", (inner, _)) if _has_no_gaps(inner):
            return inner
        case Call(
            "mean" | "median" | "mode" as name, (Call("fill", (inner, Call(filler, (fitted_on,)) as statistic)),)
        ):
            # Filling gaps with a column's centre does not move it.
            return statistic if (name, inner) == (filler, fitted_on) else node
    return node


def _replaced(inner: Expression, old: str, new: object) -> Expression:
    """One mapping for a chain of masked writes, each of which would name the whole chain before it twice."""
    pairs: dict[object, object] = {}
    match inner:
        case Call("replace", (first, Constant(tuple(earlier)))):
            inner, pairs = first, {pair[0]: pair[1] for pair in earlier if isinstance(pair, tuple)}
    pairs = {key: new if value == old else value for key, value in pairs.items()}
    return call("replace", inner, {**pairs, old: pairs.get(old, new)})


def _shorten_choices(node: Expression) -> Expression:
    match node:
        case Call("where", (_, then, otherwise)) if then == otherwise:
            return then
        case Call("where", (Constant(holds), then, otherwise)):
            return then if holds else otherwise
        case Call("where", (condition, Constant(1), Constant(0))):
            return condition if node.kind == Kind.FLAG else call("indicator", condition)
        case Call("where", (Call("is_missing", (tested,)), filler, kept)) if tested == kept:
            return call("fill", kept, filler)
        case Call("where", (Call("eq", (tested, Constant(int(old)))), Constant(new), kept)) if tested == kept:
            return call("replace", kept, {old: new})
        case Call("where", (Call("eq", (tested, Constant(str(text)))), Constant(new), kept), Kind.TEXT):
            return _replaced(kept, text, new) if tested == kept else node
        case Call(
            "where", (Call("eq", (tested, Constant(str(text)))), Constant(new), Call("number", (words,)) as kept)
        ):
            # The harvested rows had no text left for this write to replace, but other rows may.
            if tested == call("text", kept):
                return call("number", _replaced(words, text, None if new is None else str(new)))
        case Call("where", (Call("lt" | "gt" as beyond, (tested, limit)), then, kept), Kind.NUMBER):
            if (tested, limit) == (kept, then) and not varies_by_row(limit):
                return call("maximum" if beyond == "lt" else "minimum", kept, limit)
    return node


def _name_fences(node: Expression) -> Expression:
    """`q3 + 1.5 * (q3 - q1)` names its column three times, which capping outliers then multiplies."""
    match node:
        case Call("add" | "sub" as sign, (near, Call("mul", (Constant(reach), Call("sub", (high, low)))))):
            far, expected = (low, high) if sign == "add" else (high, low)
            match near, far:
                case Call("quantile", (column, start)), Call("quantile", (other, end)) if (column, near) == (
                    other,
                    expected,
                ):
                    return call("fence", column, start, end, reach)
    return node


def _count_days(node: Expression) -> Expression:
    match node:
        case Call("floor", (Call("div", (Call("seconds_between", dates), Constant(86400))),)):
            return call("days_between", *dates)
    return node


_PASSES = (_parsing_is_reading, _drop_idle_steps, _shorten_choices, _name_fences, _count_days)


def simplify(expression: Expression) -> Expression:
    def all_passes(node: Expression) -> Expression:
        for tidy in _PASSES:
            node = tidy(node)
        return node

    return transform(expression, all_passes)
