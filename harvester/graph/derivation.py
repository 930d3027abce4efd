"""Reads a formula off the graph for each column version, replaying every step on the way."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from harvester.formula.expression import (
    Call,
    Column,
    Constant,
    Expression,
    InexpressibleError,
    Kind,
    columns_of,
    literal,
    substitute,
    walk,
)
from harvester.formula.operations import OPERATIONS, call
from harvester.formula.simplify import simplify
from harvester.graph import reasons, replay, spellings
from harvester.graph.building import TABLE, Graph, Node, edges_into
from harvester.trace import events

_SOURCE_KINDS = {"number": Kind.NUMBER, "flag": Kind.NUMBER, "text": Kind.TEXT, "date": Kind.DATE}


@dataclass(frozen=True, eq=False)
class Source:
    """A column as it was read: its table's header, and a coarse range if its values were real."""

    name: str
    header: tuple[str, ...]
    made_up: bool
    span: list[float]


@dataclass(frozen=True)
class Derived:
    expression: Expression
    sources: frozenset[Source] = frozenset()
    # Whether the program's values were seen to differ between rows.
    varies: bool = False
    # The selections of rows on which its statistics were taken.
    fitted_on: frozenset[int] = frozenset()


# A formula, or the reason why there is none.
Outcome = Derived | str
# What the repository's programs have saved so far, by file and column.
Written = dict[str, dict[str, Outcome]]


class Derivation:
    def __init__(
        self, graph: Graph, makers: Mapping[int, Node], values: Mapping[int, events.Values], written: Written
    ) -> None:
        self._graph, self._makers, self._values, self._written = graph, makers, values, written
        self._headers: dict[int, tuple[str, ...]] = {}
        self.outcomes: dict[Node, Outcome] = {}

    def derive_all(self, writes: list[events.Write]) -> None:
        """The nodes are in order, so each step finds its operands done."""
        due = sorted(writes, key=lambda write: -write.after)
        for node in self._graph:
            while due and node[0] == "col" and node[1] > due[-1].after:
                self._save(due.pop())
            try:
                if node[0] == "col":
                    self.outcomes[node] = self._column(node)
                elif node[0] == "out":
                    self.outcomes[node] = self._step(node)
            except InexpressibleError as error:
                self.outcomes[node] = str(error)
            except RecursionError:
                self.outcomes[node] = reasons.TOO_LARGE
        for write in reversed(due):
            self._save(write)

    def _save(self, write: events.Write) -> None:
        self._written[write.file] = {name: self._operand(self._node(number)) for name, number in write.columns}

    def _node(self, number: int) -> Node:
        return self._makers.get(number, ("col", number))

    def _outcome(self, node: Node) -> Outcome:
        return self.outcomes.get(node, reasons.UNREPLAYED)

    def _column(self, node: Node) -> Outcome:
        about = self._graph.nodes[node]
        event = about.get("event")
        if isinstance(event, events.Ini):
            return self._source(about["name"], about["kind"], event)
        made_by = (source for source, label in edges_into(self._graph, node) if label != TABLE)
        outcome = self._outcome(next(made_by, node))
        if isinstance(event, events.Set) and isinstance(outcome, Derived):
            return outcome if outcome.fitted_on <= {each for each in event.filters if each > 0} else reasons.SOME_ROWS
        return outcome

    def _operand(self, node: Node) -> Outcome:
        """A column whose gaps were filled in a way that has no formula is still that column."""
        while isinstance(self._outcome(node), str):
            event = self._graph.nodes.get(node, {}).get("event")
            if not isinstance(event, events.Set) or event.fills is None or not event.fills < event.column:
                break
            node = ("col", event.fills)
        return self._outcome(node)

    def _source(self, name: str, held: str, table: events.Ini) -> Outcome:
        if held not in _SOURCE_KINDS:
            return reasons.ODD_TYPE
        kind = _SOURCE_KINDS[held]
        earlier = self._written.get(table.file or "", {}).get(name)
        if isinstance(earlier, Derived):
            made = earlier.expression
            if (made.kind, kind) in ((Kind.DATE, Kind.TEXT), (Kind.FLAG, Kind.NUMBER)):
                made = call("text" if kind == Kind.TEXT else "indicator", made)
            if made.kind == kind:
                return replace(earlier, expression=made, fitted_on=frozenset())
        elif earlier in reasons.NOT_OF_THE_TABLE:
            return earlier
        if table.table not in self._headers:
            self._headers[table.table] = tuple(each for each, _ in table.columns)
        return Derived(Column(name, kind), frozenset([Source(name, self._headers[table.table], table.made_up, [])]))

    def _step(self, node: Node) -> Outcome:
        event: events.Call = self._graph.nodes[node]["event"]
        if event.unknown:
            return reasons.for_cause(event.function)
        if event.function == "constant" and not event.ics and not event.ios:
            return Derived(self._meanings(node, {})[0])
        if not event.checks or event.function == "list":
            # A step inside a row function is replayed with the whole function.
            return reasons.UNREPLAYED
        given = [{self._node(number): self._saved(values) for number, values in check.given} for check in event.checks]
        operands = {each: self._operand(each) for each in given[0]}
        known: dict[Node, Any] = {each: _placeholder(each, outcome) for each, outcome in operands.items()}
        results = [self._saved(check.result) for check in event.checks]
        # Inside a row function every step takes its likeliest meaning, and then every step its next.
        ranks = range(3 if event.function == "rowwise" else 1)
        candidates = dict.fromkeys(each for rank in ranks for each in self._meanings(node, dict(known), rank))
        for step in (each for each in candidates if isinstance(each, Expression)):
            used = {each: known[each] for each in operands if known[each] in columns_of(step)}
            if all(
                replay.reproduces(step, {column: saved[each] for each, column in used.items() if each in saved}, result)
                for saved, result in zip(given, results, strict=True)
            ):
                inputs = {column: _derived(operands[each]) for each, column in used.items()}
                for each, column in used.items():
                    _note_span(inputs[column], given[0][each])
                return _composed(step, inputs, replay.varies(results[0]), event.checks[0].filters)
        return reasons.MISMATCH if candidates else reasons.for_cause(event.function)

    def _saved(self, number: int) -> events.Values:
        if number not in self._values:
            raise InexpressibleError(reasons.UNREPLAYED)
        return self._values[number]

    def _meanings(self, node: Node, known: dict[Node, Any], rank: int = 0) -> list[Any]:
        """Follow `inout` back to the call's arguments, as far as the nodes whose values were saved."""
        [entry] = (source for source, label in edges_into(self._graph, node) if label == "inout")
        arguments = {label: self._argument(each, known, rank) for each, label in edges_into(self._graph, entry)}
        positions = sorted((label for label in arguments if label.isdecimal()), key=int)
        args = [arguments.pop(label) for label in positions]
        function = self._graph.nodes[node]["event"].function
        return [args] if function == "list" else spellings.meanings(function, args, arguments)

    def _argument(self, node: Node, known: dict[Node, Any], rank: int) -> Any:
        if node[0] == "const":
            return _plain(self._graph.nodes[node]["value"])
        if node not in known:
            event = self._graph.nodes[node].get("event")
            if not isinstance(event, events.Call) or event.checks or event.unknown:
                raise InexpressibleError(reasons.UNREPLAYED)
            meanings = self._meanings(node, known, rank) or [InexpressibleError(reasons.for_cause(event.function))]
            known[node] = meanings[min(rank, len(meanings) - 1)]
        if isinstance(known[node], InexpressibleError):
            raise InexpressibleError(*known[node].args)
        return known[node]


def _placeholder(node: Node, outcome: Outcome) -> Any:
    if isinstance(outcome, str):
        return InexpressibleError(outcome)
    made = outcome.expression
    return made if isinstance(made, Constant) else Column(f"{node[0]} {node[1]}", made.kind)


def _derived(outcome: Outcome) -> Derived:
    assert isinstance(outcome, Derived)
    return outcome


def _composed(step: Expression, inputs: Mapping[Column, Derived], varies: bool, filters: list[int]) -> Derived:
    fits = any(isinstance(each, Call) and OPERATIONS[each.operation].fit for each in walk(step))
    return Derived(
        simplify(substitute(step, {column: each.expression for column, each in inputs.items()})),
        frozenset().union(*(each.sources for each in inputs.values())),
        varies,
        frozenset(filters if fits else ()).union(*(each.fitted_on for each in inputs.values())),
    )


def _note_span(operand: Derived, saved: events.Values) -> None:
    """Rounded percentiles tell a column's scale, and give no row away."""
    if isinstance(operand.expression, Column) and saved.kind == "number":
        for source in operand.sources:
            if not source.span and not source.made_up and (numbers := replay.finite_numbers(saved)).size >= 20:
                source.span.extend(float(f"{edge:.2g}") for edge in numbers.quantile([0.05, 0.95]))


def _plain(value: Any) -> Any:
    """One of the program's constants, from the probe's JSON."""
    match value:
        case list():
            return [_plain(item) for item in value]
        case {"pairs": list(pairs)} if all(isinstance(pair, list) and len(pair) == 2 for pair in pairs):
            return {literal(_plain(key)): _plain(item) for key, item in pairs}
        case {"date": str(moment)} if len(moment) < 40:
            return Constant(moment, Kind.DATE)
        case {"slice": [start, stop, step]}:
            return slice(start, stop, step)
        case dict():
            raise InexpressibleError(reasons.for_cause("<object>"))
    return None if value != value else value
