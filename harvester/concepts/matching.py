"""Recognises a table's columns by their names, their values and their neighbours."""

from collections import Counter
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from harvester.concepts import values
from harvester.concepts.labels import Labels, Named
from harvester.concepts.names import is_opaque, slug
from harvester.concepts.ontology import GENERAL, QUANTITIES, Concept, Ontology, Unit
from harvester.concepts.values import Profile

LEAST_CONFIDENCE = 0.6
_TOO_CLOSE = 0.005
_OPAQUE, _TAKEN = 0.2, 0.06
_CLEARLY_MORE = 0.6


@dataclass(frozen=True)
class Match:
    column: str
    # None where the ontology does not know the column.
    concept: Concept | None
    confidence: float
    reason: str
    unit: Unit | None = None
    scale: Unit | None = None

    @property
    def units(self) -> str:
        return " ".join(each.name for each in (self.scale, self.unit) if each)

    @property
    def name(self) -> str:
        """A column that the ontology does not know stands for itself."""
        return self.concept.name if self.concept else slug(self.column)

    def as_json(self) -> dict[str, object]:
        return {
            "column": self.column,
            "concept": self.concept and self.concept.name,
            "confidence": round(self.confidence, 2),
            "kind": (self.concept and self.concept.kind) or None,
            "unit": self.units or None,
            "reason": self.reason,
        }


class Matcher:
    def __init__(self, ontology: Ontology) -> None:
        self.ontology = ontology

    @cached_property
    def _labels(self) -> Labels:
        return Labels(self.ontology)

    def candidates(self, name: str) -> list[Named]:
        """Every concept that a column of this name could be, in one table or another."""
        return self._labels.candidates(name)

    def scale_of(self, name: str) -> Unit | None:
        return self._labels.scale_of(name)

    def match(self, profiles: Sequence[Profile]) -> list[Match]:
        votes = [self._votes(profile) for profile in profiles]
        total = sum(votes, Counter[str]())
        clearest = [max((each.score for each in self.candidates(profile.name)), default=0) for profile in profiles]
        matches: dict[int, Match] = {}
        taken: set[Concept | None] = set()
        for at in sorted(range(len(profiles)), key=lambda at: (-clearest[at], profiles[at].name)):
            matches[at] = self.match_among(profiles[at], total - votes[at], taken)
            taken.add(matches[at].concept)
        return [matches[at] for at in range(len(profiles))]

    def neighbourhood(self, profiles: Iterable[Profile]) -> Counter[str]:
        """For each field, how strongly these columns speak for it."""
        return sum(map(self._votes, profiles), Counter[str]())

    def _possible(self, profile: Profile) -> list[Named]:
        return [
            each for each in self.candidates(profile.name) if not values.objection(each.concept, profile, each.unit)
        ]

    def _votes(self, profile: Profile) -> Counter[str]:
        """In hundredths. A name that could be several things, or is at home in several fields, says less."""
        possible = self._possible(profile)
        best = [each for each in possible if each.score > possible[0].score - 0.05]
        fields = {field for each in best for field in each.concept.fields}
        weight = (100 if best and best[0].score >= LEAST_CONFIDENCE else 50) / (len(fields) or 1) ** 0.5
        return Counter(dict.fromkeys(fields - {GENERAL}, round(weight / (2 if GENERAL in fields else 1))))

    def match_among(self, profile: Profile, neighbours: Counter[str], taken: Container[Concept | None] = ()) -> Match:
        """`taken` holds the concepts of the table's columns that have clearer names."""
        weighed = [_weighed(each, profile, neighbours, each.concept in taken) for each in self._possible(profile)]
        if not weighed:
            return Match(profile.name, None, 0, self._why_none(profile))
        weighed.sort(key=lambda each: (each.confidence < LEAST_CONFIDENCE, -each.rank))
        if weighed[0].confidence < LEAST_CONFIDENCE:
            return Match(
                profile.name, None, 0, f"perhaps {weighed[0].named.concept.name}, but too little speaks for it"
            )
        rivals = [each for each in weighed if abs(weighed[0].rank - each.rank) < _TOO_CLOSE]
        # Of a concept and its narrower ones, the broad one is safe.
        shared = set.intersection(*(set(self.ontology.served_by(each.named.concept.name)) for each in rivals))
        best = next((each for each in rivals if each.named.concept.name in shared), None)
        if best is None:
            names = " or ".join(each.named.concept.name for each in rivals[:3])
            return Match(profile.name, None, 0, f"could be {names}")
        named = self._in_this_field(best.named, profile, neighbours, taken)
        unit = named.unit or values.unit_of(named.concept, profile)
        reasons = [f"its name reads as {named.label!r}"]
        if profile.span and named.concept.bounds:
            reasons.append("its values fit" + (f" in {unit.name}" if unit else ""))
        if profile.holds == "digits" and named.concept.kind in QUANTITIES:
            reasons.append("but it holds text, so only formulas that parse text apply")
        scale = self.scale_of(profile.name) if named.concept.kind == "money" else None
        if _support(named.concept, neighbours) >= 0.5:
            reasons.append(f"its neighbours are about {max(named.concept.fields, key=neighbours.__getitem__)}")
        return Match(profile.name, named.concept, best.confidence, "; ".join(reasons), unit, scale)

    def _in_this_field(
        self, named: Named, profile: Profile, neighbours: Counter[str], taken: Container[Concept | None]
    ) -> Named:
        """Among houses, a `price` is a house's."""
        concepts = filter(None, map(self.ontology.concepts.get, () if named.qualified else named.concept.counterparts))
        others = (replace(named, concept=each, unit=named.unit if each.units else None) for each in concepts)
        fitting = [
            each for each in others if not (values.objection(each.concept, profile, each.unit) or each.concept in taken)
        ]
        other = max(fitting, key=lambda each: _support(each.concept, neighbours), default=named)
        own = 0 if GENERAL in named.concept.fields else _support(named.concept, neighbours)
        return other if _support(other.concept, neighbours) >= own + _CLEARLY_MORE else named

    def _why_none(self, profile: Profile) -> str:
        for each in self.candidates(profile.name)[:1]:
            return f"named like {each.concept.name}, but {values.objection(each.concept, profile, each.unit)}"
        return "no concept has such a name"


class _Weighed(NamedTuple):
    named: Named
    confidence: float
    # Among rivals the name counts most; values and neighbours decide between equals.
    rank: float


def _support(concept: Concept, neighbours: Counter[str]) -> float:
    """About how many other columns are of the concept's fields."""
    own, *others = (neighbours[field] / 100 for field in concept.fields)
    return max(own, 0.8 * max(others, default=0))


def _weighed(named: Named, profile: Profile, neighbours: Counter[str], taken: bool) -> _Weighed:
    support = _support(named.concept, neighbours)
    values_say = values.evidence(named.concept, profile, named.unit)
    evidence = 0.2 * min(max(support, GENERAL in named.concept.fields), 2) + 0.02 * min(support, 8) + max(values_say, 0)
    # `type` or `score` could be anything, so only many neighbours can tell.
    score = named.score + min(values_say, 0) - _OPAQUE * (is_opaque(profile.name) and named.score < 0.8)
    return _Weighed(named, score + (1 - score) * evidence, score + 0.15 * evidence - _TAKEN * taken)


def home_fields(matches: Iterable[Match]) -> frozenset[str]:
    """The fields that two or more of a table's concepts are particular to."""
    concepts = {match.concept for match in matches if match.concept and GENERAL not in match.concept.fields}
    counts = Counter(field for concept in concepts for field in concept.fields)
    return frozenset(field for field, count in counts.items() if count > 1)


@lru_cache(maxsize=4)
def matcher_for(ontology: Ontology) -> Matcher:
    return Matcher(ontology)
