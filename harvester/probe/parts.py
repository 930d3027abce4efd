"""Parts of one table that conditions chose. What is derived in one part may not hold for the others."""

from __future__ import annotations

from . import recorder
from .lineage import Rows, conditions

_MOST_COMPARED = 20

# The parts that were written to, by the conditions that chose them.
_written: dict[frozenset[int], Rows] = {}


def note_write(rows: Rows) -> None:
    chosen_by = rows.filters & conditions
    if chosen_by and chosen_by not in _written:
        for other in list(_written.values())[-_MOST_COMPARED:]:
            _declare(rows, other, joined=False)
        _written[chosen_by] = rows


def rejoin(pieces: list[Rows]) -> frozenset[int]:
    """These rows are stacked. Returns the conditions that split them, which no longer hold."""
    return frozenset().union(*(_declare(one, other, joined=True) for one, other in zip(pieces, pieces[1:])))


def _declare(one: Rows, other: Rows, joined: bool) -> frozenset[int]:
    own, others = (one.filters - other.filters) & conditions, (other.filters - one.filters) & conditions
    if not (own and others and one.origins == other.origins and set(one.ids.tolist()).isdisjoint(other.ids.tolist())):
        return frozenset()
    recorder.emit({"event": "parts", "filters": [min(own), min(others)], "joined": joined})
    return own | others
