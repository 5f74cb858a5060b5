"""The cases that a table lists."""

from dataclasses import replace
from pathlib import Path

from textseg import InputError
from textseg.brain.labels import SEQUENCES
from textseg.tables import Row, read_table
from textseg_app.batch.cases import Case
from textseg_app.filing import split_suffix
from textseg_training.datasets.manifest import INPUT_COLUMNS, image_columns, path_in

_COLUMNS = INPUT_COLUMNS | {
    "image": [*INPUT_COLUMNS["image"], "file", "filename", "filepath", "path"],
    "text": [*INPUT_COLUMNS["text"], "reporttext"],
    "reportfile": ["reportpath"],
    "case": ["id", "caseid"],
}
_BLANKS = ("NA", "N/A", "#N/A", "NULL")  # as R, spreadsheets and databases write an empty cell


def read_cases(path: Path) -> list[Case]:
    rows = read_table(path, _COLUMNS, [["image", *SEQUENCES]])
    return [_case(number, row, path.parent) for number, row in rows.items()]


def _case(number: int, row: Row, folder: Path) -> Case:
    given = next((row[name] for name in ("image", *SEQUENCES) if row.get(name)), "")
    name = row.get("case") or given or f"row {number}"
    case = Case(name, row.get("case") or split_suffix(name)[0], [])
    cells = (row.get(name, "") for name in ("text", "reportfile"))
    text, file = ("" if cell.upper() in _BLANKS else cell for cell in cells)
    try:
        columns = image_columns(row)
        if not given:
            raise InputError("the image is blank. Give a file.")
        if text and file:
            raise InputError("it has both a text and a report file. Give one or the other.")
    except InputError as error:
        return replace(case, fault=f"Row {number}: {error}")
    if text.lower().endswith((".txt", ".dcm")) and "\n" not in text:
        text, file = "", text
    paths = {column: path_in(row[column], folder) for column in columns}
    return replace(
        case,
        images=[paths["image"]] if "image" in paths else paths,
        text=text,
        report=path_in(file, folder) if file else None,
    )
