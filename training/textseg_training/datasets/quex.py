"""COVID-QU-Ex's infection segmentation data: lung masks, normal films and other pneumonias."""

from dataclasses import replace
from pathlib import Path

from textseg_training.cases import Case, Split

_SPLITS: dict[str, Split] = {"Train": "train", "Val": "val", "Test": "train"}  # we test elsewhere


def find_quex(root: Path) -> Path | None:
    """The folder that holds `Train`, `Val` and `Test`."""
    found = next(root.glob("**/Train/Normal/infection masks"), None)
    return found.parents[2] if found else None


def read_quex(sets: Path) -> list[Case]:
    """Its COVID films are left out: they are QaTa's, under another split."""
    return [
        # "Non-COVID" films have empty infection masks although they do show pneumonia.
        Case(image, image.name, split, lungs=_lungs(image), abnormal=kind == "Non-COVID")
        for part, split in _SPLITS.items()
        for kind in ("Normal", "Non-COVID")
        for image in sorted((sets / part / kind).glob("images/*.png"))
    ]


def lend_lungs(sets: Path, cases: list[Case]) -> list[Case]:
    """Give QaTa's films the lung masks that COVID-QU-Ex has for them."""
    lungs = {image.name: _lungs(image) for image in sets.glob("*/COVID-19/images/*.png")}
    return [replace(case, lungs=lungs.get(case.image.name)) for case in cases]


def _lungs(image: Path) -> Path:
    return image.parent.with_name("lung masks") / image.name
