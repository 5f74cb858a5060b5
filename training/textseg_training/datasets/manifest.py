"""A user's own table of image, mask and text."""

from pathlib import Path

from textseg.brain.labels import SEQUENCES
from textseg.errors import InputError
from textseg.tables import Row, read_table
from textseg_training.cases import Case, Split
from textseg_training.datasets.splits import split_of

INPUT_COLUMNS = {
    "image": ["images", "imagepath", "imagefile", "folder"],
    "text": ["report", "caption", "prompt", "description"],
    "t1": ["t1n", "t1w"],
    "t1ce": ["t1c", "t1gd"],
    "t2": ["t2w"],
    "flair": ["t2f", "t2flair"],
}
_COLUMNS = INPUT_COLUMNS | {
    "mask": ["masks", "maskpath", "maskfile", "seg"],
    "maskkind": [],
    "lungs": ["lungmask"],
    "patient": ["patientid"],
    "split": [],
}
_SPLITS: dict[str, Split] = {
    "train": "train",
    "training": "train",
    "val": "val",
    "valid": "val",
    "validation": "val",
    "test": "test",
    "testing": "test",
}
_NO_FINDING = "none"


def read_manifest(path: Path) -> list[Case]:
    cases = []
    for number, row in read_table(path, _COLUMNS, [["image", *SEQUENCES], ["mask"]]).items():
        try:
            cases.append(_case(row, path.parent))
        except InputError as error:
            raise InputError(f"Row {number} of {path.name}: {error}") from error
    return cases


def path_in(cell: str, folder: Path) -> Path:
    """Paths start from the table's folder, and may have been typed on Windows."""
    return folder / cell.replace("\\", "/")


def image_columns(row: Row) -> list[str]:
    """The sequences that a row gives or, if none, its image."""
    sequences = [name for name in SEQUENCES if row.get(name)]
    if sequences and row.get("image"):
        raise InputError("it has both an image and sequences. Give one or the other.")
    return sequences or ["image"]


def _case(row: Row, folder: Path) -> Case:
    def file(column: str) -> Path:
        if not row.get(column):
            hint = f", or {_NO_FINDING!r} for a normal image" if column == "mask" else ""
            raise InputError(f"the {column} is blank. Give a file{hint}.")
        path = path_in(row[column], folder)
        if not (path.exists() if column in ("image", *SEQUENCES) else path.is_file()):
            raise InputError(f"the {column} {path} does not exist. Paths start from the table.")
        return path

    columns = image_columns(row)
    column = columns[0]
    sequences = tuple((name, file(name)) for name in columns if name in SEQUENCES)
    normal = row.get("mask", "").lower() == _NO_FINDING
    patient = (row.get("patient") or row.get(column, "").replace("\\", "/")).casefold()
    split = _SPLITS.get(row["split"].lower()) if row.get("split") else split_of(patient)
    if split is None:
        raise InputError(f"the split {row['split']!r} is not train, val or test.")
    kind = row.get("maskkind", "").lower()
    if kind not in ("", "parts", "whole"):
        raise InputError(f"the mask_kind {row['maskkind']!r} is not parts or whole.")
    return Case(
        file(column),
        patient,
        split,
        mask=None if normal else file("mask"),
        text=row.get("text", ""),
        lungs=file("lungs") if row.get("lungs") else None,
        abnormal=False if normal else None,
        sequences=sequences,
        whole_only=kind == "whole" and not normal,
    )
