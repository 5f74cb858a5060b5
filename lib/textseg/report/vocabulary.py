"""The terms that the reader knows, loaded from data files."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import yaml
from rapidfuzz import process
from rapidfuzz.distance import OSA

LANGUAGE = Path(__file__).with_name("language.yaml")
SHORTEST_CORRECTED = 5  # letters; shorter words are too often one letter from another word
_TOKEN = re.compile(r"[^\W\d_]+(?:['\u2019]t)?|[,;:?&+]")
_MARKS = {",": "comma", ";": "stop", ":": "colon", "?": "question", "&": "and", "+": "and"}


@dataclass(frozen=True)
class Meaning:
    role: str
    kind: str = ""
    side: str | None = None
    usual_side: str | None = None  # holds unless the text names another
    regions: tuple[str, ...] = ()
    reach: tuple[str, ...] = ()


@dataclass(frozen=True)
class Term:
    """A stretch of the text and what it means. Words that are not known have the role "word"."""

    meaning: Meaning
    start: int
    end: int

    @property
    def role(self) -> str:
        return self.meaning.role


_WORD = Meaning("word")


class Vocabulary:
    """Report English, together with one body part's findings and places."""

    def __init__(self, body_part: Path, regions: Sequence[str]) -> None:
        self.regions = tuple(regions)
        self.headings: dict[str, str] = {}
        self._meanings: dict[tuple[str, ...], Meaning] = {
            (mark,): Meaning(role) for mark, role in _MARKS.items()
        }
        for path in (LANGUAGE, body_part):
            self._add(yaml.safe_load(path.read_bytes()))
        self._beginnings = {term[:n] for term in self._meanings for n in range(1, len(term) + 1)}
        self._words = {word for term in self._meanings for word in term}
        self._spellings = sorted(
            term[0]
            for term, meaning in self._meanings.items()
            if len(term) == 1 and meaning.role in ("finding", "place")
        )
        self._corrected = lru_cache(maxsize=20_000)(self._correct)

    def _add(self, entries: dict) -> None:
        for section, names in entries.get("headings", {}).items():
            self.headings |= {" ".join(name): section for name in _expand(names)}
        listed = [(Meaning(role), terms) for role, terms in entries.get("roles", {}).items()]
        for kind, terms in entries.get("findings", {}).items():
            listed.append((Meaning("finding", kind), terms))
        for side, terms in entries.get("sides", {}).items():
            listed.append((Meaning("place", side=side), terms))
        for place in entries.get("places", []):
            regions = tuple(place["regions"])
            reach = tuple(place.get("reach", regions))
            meaning = Meaning(
                "place", "", place.get("side"), place.get("usual_side"), regions, reach
            )
            listed.append((meaning, place["terms"]))
        for meaning, terms in listed:
            self._meanings |= dict.fromkeys(_expand(terms), meaning)

    def find_terms(self, text: str, start: int, end: int) -> list[Term]:
        """Cover part of a text with terms, taking the longest at each word."""
        tokens = list(_TOKEN.finditer(text, start, end))
        words = [self._corrected(token.group().lower()) for token in tokens]
        terms = []
        first = 0
        while first < len(words):
            meaning, after, probe = _WORD, first + 1, first + 1
            while probe <= len(words) and (term := tuple(words[first:probe])) in self._beginnings:
                if term in self._meanings:
                    meaning, after = self._meanings[term], probe
                probe += 1
            terms.append(Term(meaning, tokens[first].start(), tokens[after - 1].end()))
            first = after
        return terms

    def _correct(self, word: str) -> str:
        """Mend one slip of the fingers in a finding or a place."""
        word = re.sub("['\u2019]", "", word)
        if word in self._words:
            return word
        near = process.extract(word, self._spellings, scorer=OSA.distance, score_cutoff=1)
        for spelling, _, _ in near:
            swapped = len(word) > 3 and sorted(word) == sorted(spelling)
            long_enough = max(len(word), len(spelling)) >= SHORTEST_CORRECTED
            if spelling[0] == word[0] and (swapped or long_enough):
                return spelling
        return word


def _expand(terms: str) -> Iterator[tuple[str, ...]]:
    for term in terms.split(","):
        slots = [slot.strip("()").split("/") + [""] * slot.startswith("(") for slot in term.split()]
        for words in itertools.product(*slots):
            yield tuple(filter(None, words))
