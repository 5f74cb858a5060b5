"""QaTa-COV19-v2 as Qatar and Tampere Universities publish it, with LViT's spreadsheets."""

import re
from pathlib import Path

from textseg.errors import InputError
from textseg.report.places import other_side
from textseg.tables import read_table
from textseg_training.cases import Case, Split

# Copies of one test image and three validation images.
_LEAKED = {"covid_4134.png", "covid_967.png", "covid_2077.png", "covid_3495.png"}
_COLUMNS = {"image": [], "description": ["text", "caption"]}


def find_qata(root: Path) -> Path | None:
    """The folder that holds `Train Set` and `Test Set`."""
    found = sorted(
        folder.parent
        for pattern in (
            "T* Set/Ground-truths",
            "*/T* Set/Ground-truths",
            "*/*/T* Set/Ground-truths",
        )
        for folder in root.glob(pattern)
    )
    return found[0].parent if found else None


def read_qata(root: Path, sets: Path) -> list[Case]:
    captions, validation = _read_spreadsheets(root)
    cases = []
    for part in ("Train Set", "Test Set"):
        masks = {path.name.lower(): path for path in (sets / part).glob("Ground-truths/*.png")}
        images = sorted((sets / part).glob("Images/*.png"))
        if part == "Train Set" and not validation:
            # The paper's split: the last fifth of the training list.
            names = [image.name.lower() for image in images]
            validation = set(names[len(names) * 4 // 5 :])
        for image in images:
            name = image.name.lower()
            if name in _LEAKED:
                continue
            if f"mask_{name}" not in masks:
                raise InputError(f"{image} has no mask in Ground-truths. Unpack the data again.")
            split: Split = (
                "test" if part == "Test Set" else "val" if name in validation else "train"
            )
            subject = re.match(r"sub-s\d+", name)
            patient = subject.group() if subject else name
            # The captions call the image's left "left", which is the patient's right.
            text = swap_sides(captions.get(name, ""))
            cases.append(Case(image, patient, split, masks[f"mask_{name}"], text))
    return cases


def _read_spreadsheets(root: Path) -> tuple[dict[str, str], set[str]]:
    captions, validation = {}, set()
    for sheet in sorted(root.rglob("[!~.]*.xlsx")):
        has_text = "text" in sheet.name.lower()
        if not has_text and not sheet.name.lower().startswith("val"):
            continue
        required = [[name] for name in (_COLUMNS if has_text else ["image"])]
        for row in read_table(sheet, _COLUMNS, required).values():
            name = row["image"].lower().removeprefix("mask_")
            if has_text:
                captions[name] = row.get("description", "")
            if sheet.name.lower().startswith("val"):
                validation.add(name)
    if not captions:
        raise InputError(
            f"No captions were found under {root}. Put LViT's Train_text_for_Covid19.xlsx and "
            "Test_text_for_Covid19.xlsx there."
        )
    return captions, validation


def swap_sides(caption: str) -> str:
    return re.sub("left|right", lambda side: other_side(side.group().lower()), caption, flags=re.I)
