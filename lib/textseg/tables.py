"""CSV and Excel tables as people save them, and CSV that a spreadsheet opens safely."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from textseg.errors import InputError
from textseg.files import read_text, staged

MAX_TABLE_BYTES = 200 << 20
Row = dict[str, str]
# Also after a semicolon or a tab, at which spreadsheets in some countries split a line.
_FORMULA = re.compile(r"""(^|[;\t\r\n])(?=[ "]*[=+\-@])""")


def read_table(
    path: Path, columns: Mapping[str, Sequence[str]], required: Sequence[Sequence[str]]
) -> dict[int, Row]:
    """Rows by their number.

    `columns` gives each column's other accepted titles. One of each `required` group must be there.
    """
    titles = {title: name for name, others in columns.items() for title in (name, *others)}
    for rows in _readings(path):
        for number, row in enumerate(rows, start=1):
            header = [titles.get("".join(filter(str.isalnum, cell.lower()))) for cell in row]
            if all(set(group) & set(header) for group in required):
                return _records(path, header, rows[number:], first=number + 1)
    names = ", ".join(group[0] for group in required)
    raise InputError(f"{path.name} needs a header row with the columns: {names}.")


def _readings(path: Path) -> Iterable[list[list[str]]]:
    """The table under each separator; the right one is the one that reveals the header."""
    try:
        if path.suffix.lower() == ".xlsx":
            import openpyxl  # slow, and only needed here

            sheet = openpyxl.load_workbook(io.BytesIO(path.read_bytes()), data_only=True)
            rows = sheet.worksheets[0].values
            yield [["" if cell is None else str(cell) for cell in row] for row in rows]
            return
        text = read_text(path, MAX_TABLE_BYTES)
        for separator in ",;\t|":
            lines = io.StringIO(text, newline="")
            yield list(csv.reader(lines, delimiter=separator, skipinitialspace=separator != "\t"))
    except (csv.Error, zipfile.BadZipFile) as error:
        raise InputError(f"{path.name} is not a readable table: {error}.") from error


def _records(
    path: Path, header: list[str | None], rows: list[list[str]], first: int
) -> dict[int, Row]:
    for name in filter(None, header):
        if header.count(name) > 1:
            raise InputError(f"{path.name} has two columns for {name!r}. Remove one.")
    records = {}
    for number, row in enumerate(rows, start=first):
        cells = [cell.strip() for cell in row]
        if any(cells[len(header) :]):
            raise InputError(
                f"Row {number} of {path.name} has more cells than the header. "
                "Put quotes around text that holds the separator."
            )
        if any(cells):
            records[number] = {
                name: cell for name, cell in zip(header, cells, strict=False) if name
            }
    return records


def write_table(path: Path, rows: Sequence[Mapping[str, object]]) -> None:
    """An apostrophe goes before any text that a spreadsheet would run as a formula."""
    columns = list(dict.fromkeys(name for row in rows for name in row))
    with (
        staged(path) as draft,
        draft.open("w", newline="", encoding="utf-8-sig", errors="replace") as file,
    ):
        table = csv.DictWriter(file, columns)
        table.writeheader()
        table.writerows(
            {k: _FORMULA.sub(r"\1'", v) if isinstance(v, str) else v for k, v in row.items()}
            for row in rows
        )
