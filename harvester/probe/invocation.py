"""One call into a library, with its arguments' lineage as it was before the call ran."""

from __future__ import annotations

from typing import Any

from . import arrays, steps, tracking
from .lineage import Operand, Table


class Invocation:
    """`args` begins with the receiver if the call is a method's."""

    def __init__(self, name: str, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any], method: bool) -> None:
        self.name, self.function, self.args, self.kwargs, self.method = name, function, args, kwargs, method
        self.first: Any = args[0] if args else next(iter(kwargs.values()), None)
        self.table: Table | None = tracking.table_of(self.first)
        self.arguments = steps.labelled(args, kwargs)
        head = self.arguments[0][1] if self.arguments else None
        self.vector: Operand | None = head if isinstance(head, Operand) and head.rows is not None else None
        self.in_place = kwargs.get("inplace") is True or name.startswith("inplace.")
        self.short_name = name.rpartition(".")[2]

    def option(self, name: str, position: int | None = None, default: Any = None) -> Any:
        if position is not None and position < len(self.args):
            return self.args[position]
        return self.kwargs.get(name, default)

    def along_rows(self, position: int | None = 1) -> bool:
        axis = self.option("axis", position)
        return isinstance(axis, (int, str)) and axis in (1, -1, "columns")

    def tables(self) -> list[Table]:
        found = [tracking.table_of(each) for each in (*self.args, *self.kwargs.values()) if arrays.is_table(each)]
        return [table for table in found if table is not None]
