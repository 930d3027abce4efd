"""Reads a name as the ontology's words: split, made singular, abbreviations expanded, and units read off."""

import difflib
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from harvester.concepts.names import singular, words_of
from harvester.concepts.ontology import Ontology, Unit

# What it costs a match to take a token for a word other than its first sense.
_OTHER_SENSE, _INFLECTED, GUESSED = 0.03, 0.08, 0.18
_SIGNS = str.maketrans({"%": " percent ", "#": " number ", "$": " usd ", "€": " eur ", "£": " gbp ", "¥": " yen "})
# A survey's numbering and opening, as in "Q3. What is your age?"
_QUESTION = re.compile(r"^\s*(Q\d+\W+)?((what|how \w+) (is|has)\b)?", re.IGNORECASE)
_ENDINGS = ("ed", "d", "ing", "ings", "al", "ment", "ly", "ion", "ation")
_LONGEST_UNIT, _LONGEST_WORD, _MOST_TOKENS = 3, 40, 12


@dataclass(frozen=True, eq=False)
class Token:
    text: str
    # The words that it may be, the likeliest first, each with its cost.
    senses: dict[str, float]
    units: tuple[Unit, ...] = ()

    @property
    def word(self) -> str:
        return next(iter(self.senses))


class Lexicon:
    def __init__(self, ontology: Ontology) -> None:
        self._meanings: dict[str, list[str]] = defaultdict(list, {word: [word] for word in ontology.spellings})
        for word, spellings in ontology.spellings.items():
            for spelling in spellings:
                self._meanings[singular(spelling)].append(word)
        self._units: dict[str, list[Unit]] = defaultdict(list)
        for unit in ontology.units.values():
            for spelling in dict.fromkeys(singular(" ".join(words_of(each))) for each in unit.spellings):
                self._units[spelling].append(unit)
        self._stop = set(ontology.roles["Stop"])
        labels = [label for each in ontology.concepts.values() for label in each.labels + each.weak_labels]
        others = [word for words in (*ontology.roles.values(), *ontology.context.values()) for word in words]
        self._known = {singular(word) for text in labels + others for word in _words(text)}
        self._known |= {*self._meanings, *(word for spelling in self._units for word in spelling.split())}
        self._by_initial: dict[str, list[str]] = defaultdict(list)
        for word in sorted(self._known):
            self._by_initial[word[:1]].append(word)
        self._token = cache(self._new_token)

    def label_words(self, label: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(token.word for token in self._tokens(_words(label))))

    def readings(self, name: str) -> list[list[Token]]:
        """The name as it is split, and with words joined that the ontology writes as one ("bed rooms")."""
        words = _words(_QUESTION.sub("", name))
        if (
            sum(word not in self._stop for word in words[:99]) > _MOST_TOKENS
            or len(words) > 99
            or max(map(len, words), default=0) > _LONGEST_WORD
        ):
            return []
        pieces = [piece for word in words for piece in self._pieces(word)]
        ways = [pieces, [piece for word in pieces for piece in self._pieces(word, even_if_known=True)]]
        # Short pieces would spell many a real word too, so that reading is only one more.
        unknown = (word for word in words if singular(word) not in self._known)
        split = {word: self._run_together(word, shortest=1) for word in unknown if word.isalpha()}
        ways.append([piece for word in words for piece in split.get(word) or self._pieces(word)])
        for at in (at for at, piece in enumerate(pieces[:-1]) if piece not in self._stop):
            second = {pieces[at + 1], self._token(pieces[at + 1]).word}
            joined = (pieces[at] + each for each in sorted(second) if singular(pieces[at] + each) in self._known)
            ways += [[*pieces[:at], each, *pieces[at + 2 :]] for each in joined]
        return [self._tokens(way) for way in dict.fromkeys(map(tuple, ways))]

    def _pieces(self, word: str, even_if_known: bool = False) -> list[str]:
        if singular(word) in self._known and not (even_if_known and len(word) > 7):
            return [word]
        parts: list[str] = re.findall(r"\d+|[a-z]+|[^\da-z]+", word)
        if len(parts) > 1:
            return [piece for part in parts for piece in self._pieces(part)]
        return self._run_together(word) or [word]

    def _run_together(self, word: str, shortest: int = 3) -> list[str] | None:
        """The fewest known words, two or more, that spell it. Scripts without spaces may hold unknown ones too."""
        spaced = word.isascii() or word[0] < "\u2e80"
        best: dict[int, tuple[float, list[str]]] = {0: (0, [])}
        for end in range(1, len(word) + 1):
            options = []
            for start in (start for start in best if start < end and end - start < len(word)):
                piece = word[start:end]
                known = singular(piece) in self._known
                # A single letter can be a count before a word, or a unit after one.
                letter = (piece == "n" and not start) or (piece in self._units and end == len(word))
                long_enough = len(piece) >= max(shortest, 2) or (shortest == 1 and letter and len(word) > 5)
                if known and (long_enough or not spaced):
                    options.append((best[start][0] + 1 + (len(piece) < 4) / 4, [*best[start][1], piece]))
                elif not spaced:
                    options.append((best[start][0] + 1.5 + len(piece), [*best[start][1], piece]))
            if options:
                best[end] = min(options)
        return best[len(word)][1] if len(word) in best and not word.isdigit() else None

    def _tokens(self, words: Sequence[str]) -> list[Token]:
        tokens, at = [], 0
        while at < len(words):
            spans = (" ".join(words[at : at + size]) for size in range(_LONGEST_UNIT, 1, -1))
            text = next((span for span in spans if singular(span) in self._units), words[at])
            at += text.count(" ") + 1
            # A stop word at the very end is a unit, as in `height_in`.
            if text not in self._stop or (at == len(words) > 1 and text in self._units) or len(words) == 1:
                tokens.append(self._token(text))
        return tokens

    def _new_token(self, text: str) -> Token:
        word = singular(text)
        units = tuple(self._units.get(word, ()))
        words = [*self._meanings.get(word, ()), *(unit.name for unit in units)] or [word]
        senses = dict.fromkeys([*words, *(unit.implies for unit in units[:1] if unit.implies)], _OTHER_SENSE)
        senses[words[0]] = 0
        if not units and word.isalpha():
            for guess, cost in self._guesses(word):
                for sense in self._meanings.get(guess, [guess]):
                    senses.setdefault(sense, cost)
        return Token(text, senses, units)

    def _guesses(self, word: str) -> Iterator[tuple[str, float]]:
        """What it may be an inflection, an abbreviation or a misspelling of."""
        for ending in _ENDINGS:
            stem = word.removesuffix(ending)
            if stem != word and len(stem) > 3:
                yield from ((each, _INFLECTED) for each in (stem, stem + "e") if each in self._known)
        if word in self._known or len(word) < 3:
            return
        skeleton = None if re.search("[aeiou]", word[1:]) else re.compile(".*".join(word))
        for other in self._by_initial.get(word[0], ()):
            squeezed = skeleton and skeleton.match(other) and len(word) >= 0.6 * len(re.sub("(?!^)[aeiou]", "", other))
            shortened = len(other) > len(word) and (other.startswith(word) or squeezed)
            close = len(word) > 5 and abs(len(word) - len(other)) < 2 and word[-1] == other[-1]
            if shortened or (close and difflib.SequenceMatcher(None, word, other).ratio() > 0.85):
                yield other, GUESSED


def _words(name: str) -> list[str]:
    return words_of(name.translate(_SIGNS))
