"""What the probe knows of a live object: which step made its values, and which rows they belong to."""

from __future__ import annotations

from typing import Any, Callable

import numpy as np

from . import arrays, recorder
from .arrays import Array
from .recorder import Node

# A filter that no table shares, so that statistics of such rows are never taken for the table's.
NOT_THE_ROWS = -1
# The filters that chose rows by a condition, and not by their position.
conditions: set[int] = set()


class Value:
    """A claim that a column holds these values, made by this node. It is checked when the column is read."""

    __slots__ = ("_array", "_positions", "node")

    def __init__(self, node: Node, array: Array, positions: Array = None) -> None:
        self.node, self._array, self._positions = node, array, positions

    @property
    def array(self) -> Array:
        if self._positions is not None:
            self._array, self._positions = arrays.take(self._array, self._positions), None
        return self._array

    def confirmed(self, actual: Array, cause: str = "<changed>") -> Value:
        if arrays.same(self.array, actual):
            return self if self.array.dtype == actual.dtype else Value(self.node, actual)
        if self.node.unknown or (not self.node.partial and arrays.only_gaps_differ(self.array, actual)):
            return Value(self.node, actual)
        return Value(recorder.unknown(cause), actual)


def take(values: dict[Any, Value], positions: Array) -> dict[Any, Value]:
    """The same claims on other rows. No values are copied until a column is read."""
    if positions is None:
        return dict(values)
    composed: dict[int, Array] = {id(None): positions}
    taken = {}
    for name, value in values.items():
        if value.node.unknown:
            taken[name] = value
            continue
        earlier = value._positions
        if id(earlier) not in composed:
            composed[id(earlier)] = _pick(earlier, positions)
        taken[name] = Value(value.node, value._array, composed[id(earlier)])
    return taken


def _pick(numbers: Array, positions: Array) -> Array:
    return np.append(numbers, -1)[positions]


class Rows:
    """Which source row each position holds. Values may be combined only where these agree."""

    __slots__ = ("filters", "ids", "keys", "levels", "mask", "origins", "owner", "sampled")

    def __init__(self, ids: Array, origins: frozenset[int], filters: frozenset[int] = frozenset()) -> None:
        self.ids, self.origins, self.filters = ids, origins, filters
        # Columns that live in the index.
        self.levels: dict[Any, Value] = {}
        # For one row per group: the groups' keys.
        self.keys: dict[Any, Value] = {}
        # The condition that chose these rows from a table.
        self.mask: Operand | None = None
        # A weak reference to the table or vector that the condition gave.
        self.owner: Callable[[], Any] | None = None
        # Chosen by chance.
        self.sampled = False

    @classmethod
    def fresh(cls, count: int) -> Rows:
        number = recorder.next_number()
        return cls((number << 32) + np.arange(count), frozenset([number]))

    def take(self, positions: Array, selective: bool = False) -> Rows:
        """`selective` rows were chosen for what they hold, so their statistics are not the table's."""
        if positions is None:
            return self
        narrowed = selective and len(positions) < len(self.ids)
        filters = self.filters | {recorder.next_number()} if narrowed else self.filters
        rows = Rows(_pick(self.ids, positions), self.origins, filters)
        rows.levels, rows.keys = take(self.levels, positions), take(self.keys, positions)
        return rows

    def chosen_from(self, whole: Rows, mask: Operand | None) -> None:
        """Note that a condition chose these rows. It is a filter even if they all met it."""
        self.mask = mask
        if self.filters == whole.filters:
            self.filters |= {recorder.next_number()}
        conditions.update(self.filters - whole.filters)

    def matches(self, other: Rows) -> bool:
        return self.ids is other.ids or bool(np.array_equal(self.ids, other.ids))


class Operand:
    """A vector (it has `rows`), a scalar, or a symbol (it has no `values`), as one step sees it."""

    __slots__ = ("index", "node", "rows", "values")

    def __init__(self, node: Node, values: Any = None, rows: Rows | None = None, index: Any = None) -> None:
        self.node, self.values, self.rows, self.index = node, values, rows, index

    def moved_to(self, rows: Rows, index: Any) -> Operand:
        """Aligned, and no longer known by the filters of its own rows."""
        lined_up = self.aligned(rows, index)
        return lined_up if lined_up.node.unknown else Operand(lined_up.node, lined_up.values, rows, index)

    def aligned(self, rows: Rows, index: Any) -> Operand:
        """Lined up with other rows as pandas would do it; unknown if that pairs different rows."""
        if self.rows is None or self.node.unknown:
            return self
        if index is None or self.index is None or self.index is index or self.index.equals(index):
            if self.rows.matches(rows):
                return self
        elif self.index.is_unique:
            positions = self.index.get_indexer(index)
            found = positions >= 0
            if np.array_equal(self.rows.ids[positions[found]], rows.ids[found]):
                return Operand(self.node, arrays.take(self.values, positions), rows, index)
        if self.rows.keys and not rows.keys:
            return unknown("<reshaped>")
        return unknown("<other rows>" if self.rows.origins & rows.origins else "<join>")


def unknown(cause: str) -> Operand:
    return Operand(recorder.unknown(cause))


class Vector:
    __slots__ = ("home", "rows", "value")

    def __init__(self, value: Value, rows: Rows) -> None:
        self.value, self.rows = value, rows
        # The table and column that it was read from, which a change in place may reach.
        self.home: tuple[Callable[[], Any], Any] | None = None


class Table:
    __slots__ = ("announced", "cause", "columns", "index", "number", "rows")

    def __init__(self, columns: dict[Any, Value], rows: Rows, index: Any, cause: str = "<changed>") -> None:
        self.columns, self.rows, self.index = columns, rows, index
        # What to blame for a column that has no claim, or fails it.
        self.cause = cause
        self.number = recorder.next_number()
        self.announced = False

    def claim(self, name: Any) -> Value | None:
        return self.columns.get(name) or self.rows.levels.get(name)

    def read(self, name: Any, actual: Array) -> Value:
        claim = self.claim(name)
        value = claim.confirmed(actual, self.cause) if claim else Value(recorder.unknown(self.cause), actual)
        self.columns[name] = value
        return value

    def operand(self, table: Any, name: Any) -> Operand:
        value = self.read(name, arrays.column_of(table, name))
        return Operand(value.node, value.array, self.rows, self.index)

    def take(self, positions: Array, index: Any, selective: bool = False) -> Table:
        return Table(take(self.columns, positions), self.rows.take(positions, selective), index, self.cause)


class Scalar:
    """A statistic or, if its node is unknown, anything that depends on data in ways that were not followed."""

    __slots__ = ("node",)

    def __init__(self, node: Node) -> None:
        self.node = node


class PartStatistic(Scalar):
    """A statistic of a filtered table. Where it is used on more rows, `among_all` gives it with its condition."""

    __slots__ = ("among_all", "filters")

    def __init__(self, node: Node, filters: frozenset[int], among_all: Callable[[], Operand]) -> None:
        self.node, self.filters, self.among_all = node, filters, among_all


class Filled:
    """A vector that repeats one constant, such as `np.zeros(n)`."""

    __slots__ = ("constant",)

    def __init__(self, constant: Any) -> None:
        self.constant = constant


class Summary:
    """A collection of statistics. `element(label, position, value)` gives the node of one."""

    __slots__ = ("element",)

    def __init__(self, element: Callable[[Any, int, Any], Node]) -> None:
        self.element = element


class Accessor:
    """`.str`, `.dt` or `.cat` of a vector."""

    __slots__ = ("operand", "prefix")

    def __init__(self, prefix: str, operand: Operand) -> None:
        self.prefix, self.operand = prefix, operand


class Labels:
    """A table's index, or the range of its positions."""

    __slots__ = ("rows",)

    def __init__(self, rows: Rows) -> None:
        self.rows = rows


class RowSource:
    """An iterable with one item a row. `item(leaf)` builds a stand-in for it; see `rowwise`."""

    __slots__ = ("item", "rows")

    def __init__(self, rows: Rows, item: Callable[[Callable[[Operand], Any]], Any]) -> None:
        self.rows, self.item = rows, item
