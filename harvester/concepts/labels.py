"""Which concepts a name could stand for, by the name alone."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache

from harvester.concepts.lexicon import GUESSED, Lexicon, Token
from harvester.concepts.names import singular, words_of
from harvester.concepts.ontology import QUANTITIES, SCALE, Concept, Ontology, Unit

_STRONG, _WEAK = 0.9, 0.5
# What it costs a match to have such a word left over.
_HARMLESS, _CONTEXT, _OWN_WORD, _NUMBERED, _QUALIFIER = 0.02, 0.04, 0.07, 0.17, 0.34
_OTHER_THING = 1.0
_ALONE = 0.27
_FARTHEST = 1200
# In the plural, these count time and do not tell it.
_CALENDAR = ("year", "month", "week", "day", "hour")
# Words that only repeat what kind of thing the concept is.
_KIND_WORDS = {
    "count": "count quantity",
    "duration": "time count",
    "ratio": "ratio rate share percent fraction",
    "score": "score rating index",
    "year": "year date",
    "date": "date time day",
    "flag": "flag indicator ind status is has",
    "category": "type category class code group name status is",
    "code": "code count id",
    "identifier": "code count key",
}


@dataclass(frozen=True, eq=False)
class _Label:
    text: str
    words: tuple[str, ...]
    concept: Concept
    strength: float


@dataclass(frozen=True)
class Named:
    concept: Concept
    label: str
    score: float
    # If the name states it.
    unit: Unit | None = None
    # The name has a word that the ontology cannot account for.
    qualified: bool = False


class Labels:
    def __init__(self, ontology: Ontology) -> None:
        self._lexicon = lexicon = Lexicon(ontology)
        # Each label is filed under one of its words, since a name must hold them all.
        self._by_word: dict[str, list[_Label]] = defaultdict(list)
        self._by_letters: dict[str, list[_Label]] = defaultdict(list)
        self._own_words: dict[Concept, set[str]] = defaultdict(set)
        # Words that name a quantity by themselves. Left over, one shows that the name is about something else.
        self._quantities: set[str] = set()
        for concept in ontology.concepts.values():
            strengths = dict.fromkeys(concept.labels, _STRONG) | dict.fromkeys(concept.weak_labels, _WEAK)
            for text, strength in strengths.items():
                if words := lexicon.label_words(text):
                    label = _Label(text, words, concept, strength)
                    self._by_word[max(words, key=len)].append(label)
                    self._by_letters["".join(words_of(text))].append(label)
                    self._own_words[concept].update(words)
                    if len(words) == 1 and concept.kind in QUANTITIES and strength == _STRONG:
                        self._quantities.add(words[0])
        self._roles = {role: set(map(singular, members)) for role, members in ontology.roles.items()}
        self._context = {field: self._words(members) for field, members in ontology.context.items()}
        self._kind_words = {kind: self._words(words.split()) for kind, words in _KIND_WORDS.items()}
        self.candidates = cache(self._candidates)

    def scale_of(self, name: str) -> Unit | None:
        """The multiple of the currency that a sum of money is said to be in: thousands, cents."""
        return _scale_of([token for tokens in self._lexicon.readings(name)[:1] for token in tokens])

    def _words(self, texts: list[str]) -> set[str]:
        return {word for text in texts for word in self._lexicon.label_words(text)}

    def _candidates(self, name: str) -> list[Named]:
        """Each concept's best reading of the name, best first."""
        found: list[Named] = []
        for tokens in self._lexicon.readings(name):
            senses = {sense for token in tokens for sense in token.senses}
            labels = (label for sense in sorted(senses) for label in self._by_word.get(sense, ()))
            found += filter(None, (self._fit(label, tokens) for label in labels if senses.issuperset(label.words)))
        for label in self._by_letters.get("".join(words_of(name)), ()):
            stated = (each.unit for each in found if (each.concept, each.label) == (label.concept, label.text))
            # A hair more than the same words in another order or spelling.
            found.append(Named(label.concept, label.text, label.strength + 0.025, next(stated, None)))
        best: dict[Concept, Named] = {}
        for each in sorted(found, key=lambda each: (-each.score, each.concept.name, each.label)):
            best.setdefault(each.concept, each)
        return list(best.values())

    def _fit(self, label: _Label, tokens: list[Token]) -> Named | None:
        concept, score, free = label.concept, label.strength, dict(enumerate(tokens))
        for word in label.words:
            costs = [(token.senses[word], at) for at, token in free.items() if word in token.senses]
            if not costs:
                return None
            cost, at = min(costs)
            token = free.pop(at)
            # A guess, or a letter or two of a unit, needs another word to bear it out.
            flimsy = cost >= GUESSED or (token.units and (cost or len(token.text) < 3))
            score -= cost + _ALONE * bool(flimsy and len(label.words) == 1) * (1.4 if token.units else 1)
            if token.units and token.text.endswith("s") and concept.kind in ("year", "score") and word in _CALENDAR:
                return None
        last = max(at for at in range(len(tokens)) if at not in free)
        leftovers = [self._leftover(token, concept, before=at < last) for at, token in free.items()]
        score -= sum(leftovers)
        units = (_unit_for(token, concept) for token in (*free.values(), *tokens))
        return (
            Named(concept, label.text, score, next(filter(None, units), None), max(leftovers, default=0) >= _QUALIFIER)
            if score > 0.2
            else None
        )

    def _leftover(self, token: Token, concept: Concept, before: bool) -> float:
        word, kind, senses = token.word, concept.kind, {sense for sense, cost in token.senses.items() if cost < 0.1}
        if (
            _unit_for(token, concept)
            or (kind == "money" and _scale_of([token]))
            or senses & self._kind_words.get(kind, set())
        ):
            return _HARMLESS / 2
        # Pounds are money too, and a sum "to date" is a total.
        if kind == "money" and word in ("pound", "date", "till"):
            return _OWN_WORD
        roles = {role for role, members in self._roles.items() if {word, singular(token.text)} & members}
        if "Neutral" in roles or ("Quantifier" in roles and kind in {*QUANTITIES, ""}):
            return _HARMLESS
        if before and concept.name in ("identifier", "date"):
            # Whatever it is the id or the date of.
            return _OWN_WORD
        if word == "previous" and token.text == "last" and kind in ("year", "date"):
            return _OWN_WORD
        if "Changer" in roles or word == "count" or (token.units and concept.kind):
            return _OTHER_THING
        if not before and singular(token.text) != token.text:
            # `installment_accounts` counts accounts.
            return _OTHER_THING
        if any(senses & self._context.get(field, set()) for field in concept.fields):
            return _CONTEXT
        if senses & self._own_words[concept]:
            return _OWN_WORD
        if self._roles["Neutral"].intersection(token.senses):
            return GUESSED
        if word.isdigit() or len(word) == 1:
            return _NUMBERED
        if word in self._quantities:
            return _OTHER_THING
        # In English the last word says what a thing is.
        return _QUALIFIER if before else _QUALIFIER + _CONTEXT * 2


def _scale_of(tokens: list[Token]) -> Unit | None:
    return next((unit for token in tokens for unit in token.units if unit.dimension == SCALE), None)


def _unit_for(token: Token, concept: Concept) -> Unit | None:
    """Nobody gives a loan's term in minutes, so there `min` is no unit."""
    pairs = ((unit, usual) for unit in token.units for usual in concept.units if unit.dimension == usual.dimension)
    return next((unit for unit, usual in pairs if 1 / _FARTHEST <= unit.to(usual)[0] <= _FARTHEST), None)
