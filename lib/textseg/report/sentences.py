"""A report's sections, and the sentences in them."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple

_BLANK_LINE = re.compile(r"\n[ \t\r]*\n")
_LINE_END = re.compile(r"\n")
_SENTENCE_END = re.compile(r"\.\s|\n")
_ASSERTING = ("findings", "impression")
_BREAK = re.compile(r"(?<!\bvs)(?<!\b[rl]t)(?<!\b[rl])[.!](?!\d)|(?<=\?)(?=\s)|\r\n?|\n", re.I)
_LIST_ITEM = re.compile(r"[ \t]*(?:[-*\u2022\u2013\r\n]|\d{1,2}[.)]\s|[A-Za-z ]{1,30}:)")
_CAPITALISED = re.compile(r"[ \t]*[A-Z][a-z]")
_CONTINUES = re.compile(r"[ \t]*(?:in|at|of|or|and|is|are|has|have|within)\b")
_UNFINISHED = re.compile(
    r"(?:,|\b(?:no|not|without|of|in|at|the|a|or|and|is|are|for|with|to|focal))[ \t]*$", re.I
)
WRAPPED_LINE = 50  # characters; an unpunctuated line shorter than this was ended on purpose


class Sentence(NamedTuple):
    start: int
    end: int
    section: str  # findings, impression or background


def split_sentences(text: str, headings: Mapping[str, str]) -> Iterator[Sentence]:
    punctuated = "." in text
    for start, end, section in _sections(text, headings):
        line_start = start
        for mark in _BREAK.finditer(text, start, end):
            if mark.group() in ("\r\n", "\r", "\n"):
                line, line_start = text[line_start : mark.start()], mark.end()
                if _is_wrapped(line, text, mark.end(), punctuated):
                    continue
            yield Sentence(start, mark.start(), section)
            start = mark.end()
        yield Sentence(start, end, section)


def _is_wrapped(line: str, text: str, following: int, punctuated: bool) -> bool:
    if _LIST_ITEM.match(text, following):
        return False
    if _UNFINISHED.search(line[-20:]) or _CONTINUES.match(text, following):
        return True
    return not _CAPITALISED.match(text, following) and (punctuated or len(line) >= WRAPPED_LINE)


@cache
def _heading_pattern(names: tuple[str, ...]) -> re.Pattern[str]:
    name = "|".join(sorted(names, key=len, reverse=True))
    # Before a colon, or alone on its line.
    return re.compile(rf"\b({name})[ \t]*:|^[ \t]*({name})[ \t\r]*$", re.I | re.M)


def _sections(text: str, headings: Mapping[str, str]) -> Iterator[Sentence]:
    found = list(_heading_pattern(tuple(headings)).finditer(text))
    kinds = [headings.get((match[1] or match[2]).lower(), "findings") for match in found]
    starts = [match.start() for match in found] + [len(text)]
    headed = any(kind in _ASSERTING for kind in kinds)
    yield Sentence(0, starts[0], "findings")
    for index, (match, kind) in enumerate(zip(found, kinds, strict=True)):
        start, end = match.end(), starts[index + 1]
        if kind in _ASSERTING:
            yield Sentence(start, end, kind)
            continue
        cut = None
        if kinds[index + 1 : index + 2] != ["findings"]:
            # The findings may follow with no heading of their own.
            content = end - len(text[start:end].lstrip())
            gap = _BLANK_LINE.search(text, content, end)
            if kind == "preamble":
                cut = _SENTENCE_END.search(text, content, end)
            else:
                cut = gap if gap or headed else _LINE_END.search(text, content, end)
        yield Sentence(start, cut.start() if cut else end, "background")
        if cut:
            yield Sentence(cut.end(), end, "findings")
