"""One case of an archive, and the file name that its mask gets."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

LONGEST_PART = 180  # bytes; file systems allow 255, and a suffix follows
_UNSAFE = re.compile(
    r'[<>:"|?*\x00-\x1f]|^[. ]|[. ]$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))', re.I
)


@dataclass(frozen=True)
class Case:
    name: str  # in the table
    stem: str  # of the mask; it may have folders
    images: list[Path] | dict[str, Path]
    text: str = field(default="", repr=False)
    report: Path | None = None  # a file with the text
    fault: str = ""  # why it cannot be segmented, if that is known already

    @property
    def paths(self) -> list[Path]:
        return list(self.images.values() if isinstance(self.images, dict) else self.images)


def with_safe_stems(cases: Iterable[Case], owners: Mapping[str, str]) -> Iterator[Case]:
    """Each stays within the masks' folder, and no two are alike where letter case is ignored.

    `owners` has the case that each earlier run's stem was for. No other case gets it.
    """
    taken = {stem.casefold(): 1 for stem in owners}
    earlier: dict[str, deque[str]] = defaultdict(deque)
    for stem, name in sorted(owners.items(), key=lambda pair: (len(pair[0]), pair[0])):
        earlier[name].append(stem)
    for case in cases:
        if earlier[case.name]:
            yield replace(case, stem=earlier[case.name].popleft())
            continue
        stem = wanted = _safe(case.stem)
        while stem.casefold() in taken:
            taken[wanted.casefold()] += 1
            stem = f"{wanted}-{taken[wanted.casefold()]}"
        taken[stem.casefold()] = 1
        yield replace(case, stem=stem)


def _safe(stem: str) -> str:
    parts = (part.encode(errors="replace") for part in re.split(r"[/\\]", stem) if part.strip(". "))
    short = (part[:LONGEST_PART].decode(errors="ignore") for part in parts)
    return "/".join(_UNSAFE.sub("_", part) for part in short) or "case"
