"""A program's trace, read as the hostile data that it is."""

from harvester.trace.events import Event
from harvester.trace.reader import Trace, TraceReader

__all__ = ["Event", "Trace", "TraceReader"]
