"""One case of an archive, and the file name that its mask gets."""

import re
from collections.abc import Iterable, Iterator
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


def with_safe_stems(cases: Iterable[Case]) -> Iterator[Case]:
    """Each stays within the masks' folder, and no two are alike where letter case is ignored."""
    taken: dict[str, int] = {}
    for case in cases:
        parts = [part for part in re.split(r"[/\\]", case.stem) if part.strip(". ")]
        short = (
            part.encode(errors="replace")[:LONGEST_PART].decode(errors="ignore") for part in parts
        )
        stem = wanted = "/".join(_UNSAFE.sub("_", part) for part in short) or "case"
        while stem.casefold() in taken:
            taken[wanted.casefold()] += 1
            stem = f"{wanted}-{taken[wanted.casefold()]}"
        taken[stem.casefold()] = 1
        yield replace(case, stem=stem)
