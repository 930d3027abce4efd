"""A user's own word on what columns mean: the file that `harvester concepts -o` writes and `--concepts` reads."""

import difflib
import json
from collections.abc import Container, Mapping, Sequence
from pathlib import Path
from typing import NoReturn

from harvester.concepts import values
from harvester.concepts.matching import Match, Matcher
from harvester.concepts.names import singular, slug
from harvester.concepts.ontology import QUANTITIES, SCALE, Concept, Unit
from harvester.concepts.values import Profile
from harvester.errors import HarvesterError, one_line
from harvester.yaml_files import read_yaml

# For each column: a concept, `concept in unit`, `unknown` to match by its name alone, or `ignore`.
Corrections = Mapping[str, str | None]

UNKNOWN, IGNORE = "unknown", "ignore"
_HEAD = f"""\
# Edit this, and pass it back as --concepts. A column is `concept`, `concept in unit`,
# `{UNKNOWN}` (it matches by its own name alone) or `{IGNORE}` (no formula uses it).
columns:
"""


def to_yaml(matches: Sequence[Match], ignored: Container[str] = ()) -> str:
    def line(match: Match) -> str:
        said = match.concept.name + (match.units and f" in {match.units}") if match.concept else UNKNOWN
        said = IGNORE if match.column in ignored else said
        # A JSON string is a YAML one too. `?` lets a key be of any length.
        key = json.dumps(match.column, ensure_ascii=not match.column.isprintable())
        return f"  {key if len(key) < 900 else f'? {key}{chr(10)}  '}: {said}  # {one_line(match.reason)}\n"

    return _HEAD + "".join(map(line, matches))


def read_corrections(path: Path) -> Corrections:
    document = read_yaml(path, "write one with `harvester concepts TABLE -o FILE`")
    columns = document.get("columns", document) if isinstance(document, dict) else None
    if not isinstance(columns, dict) or not all(isinstance(each, str) for each in columns.values()):
        raise HarvesterError(f"{path}: expected `columns:` with a line `column: concept` for each")
    return columns


def is_ignored(said: str | None) -> bool:
    return (said or "").strip().casefold() == IGNORE


def corrected(match: Match, profile: Profile, said: str | None, matcher: Matcher) -> Match:
    name, _, in_units = (said or UNKNOWN).strip().partition(" in ")
    if name.casefold() in (UNKNOWN, IGNORE, "null", "~"):
        return Match(match.column, None, 0, "left out by you" if is_ignored(name) else "marked unknown by you")
    concept = _concept(name, match.column, matcher)
    if concept.kind in QUANTITIES - {"score", "year"} and profile.holds in ("text", "date"):
        raise HarvesterError(f"{match.column!r} is mapped to {concept.name}, but does not hold numbers")
    dimensions = {unit.dimension for unit in concept.units} | ({SCALE} if concept.kind == "money" else set())
    known = [unit for unit in matcher.ontology.units.values() if unit.dimension in dimensions]
    given = []
    for word in in_units.replace("per ", "per_").split():
        given += [each for each in known if singular(word) in (each.name, *each.spellings)][:1] or _refuse(
            match, word, known
        )
    unit = next((each for each in given if each.dimension != SCALE), None)
    scale = next((each for each in given if each.dimension == SCALE), None)
    found = match.unit if match.concept is concept else values.unit_of(concept, profile)
    return Match(match.column, concept, 1, "given by you", unit or found, scale)


def _refuse(match: Match, word: str, known: Sequence[Unit]) -> NoReturn:
    remedy = f"use one of {', '.join(each.name for each in known)}" if known else "leave the unit out"
    raise HarvesterError(f"{match.column!r} cannot be measured in {word!r}; {remedy}")


def _concept(name: str, column: str, matcher: Matcher) -> Concept:
    """By its own name, or by a label that names it alone."""
    concepts = matcher.ontology.concepts
    labelled = (
        [each for each in concepts.values() if slug(name) in map(slug, each.labels)] if name not in concepts else []
    )
    if name in concepts or len(labelled) == 1:
        return concepts.get(name) or labelled[0]
    close = [each.name for each in labelled] or difflib.get_close_matches(name, concepts, 3, 0.75)
    hint = f"did you mean {' or '.join(close)}?" if close else "add it in a Turtle file and pass --ontology"
    raise HarvesterError(f"{column!r} is mapped to {name!r}, which is no concept; {hint}")
