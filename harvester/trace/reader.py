"""Collects a trace line by line, within limits."""

from dataclasses import dataclass, field

from pydantic import ValidationError

from harvester.trace.events import PARSER, End, Event, Failure, Values

MOST_EVENTS = 200_000


@dataclass
class Trace:
    events: list[Event] = field(default_factory=list)
    values: dict[int, Values] = field(default_factory=dict)
    failures: list[Failure] = field(default_factory=list)
    garbage_lines: int = 0
    finished: bool = False


class TraceReader:
    def __init__(self) -> None:
        self.trace = Trace()
        self._lines = 0

    @property
    def is_full(self) -> bool:
        return self._lines >= MOST_EVENTS

    def add(self, line: bytes) -> None:
        """A line that is no event is counted and dropped. Whatever rested on it will give no formula."""
        self._lines += 1
        try:
            event = PARSER.validate_json(line)
        except ValidationError:
            self.trace.garbage_lines += bool(line.strip())
            return
        if isinstance(event, Values):
            self.trace.values.setdefault(event.number, event)
        elif isinstance(event, Failure):
            self.trace.failures.append(event)
        elif isinstance(event, End):
            self.trace.finished = True
        else:
            self.trace.events.append(event)
