"""The cases that are finished, so that a run can go on where it stopped."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from filelock import FileLock, Timeout

from textseg import InputError
from textseg.files import check_output, staged

JOURNAL, TABLE, MASKS, OVERLAYS = "batch.jsonl", "results.csv", "masks", "overlays"
FORMAT_VERSION = 1


class Entry(NamedTuple):
    stem: str
    case: str
    state: str  # of the inputs that the mask was made from
    row: dict[str, Any]


class Journal:
    """A line for each mask written. A line that a kill has torn costs only that case."""

    def __init__(self, file: BinaryIO, source: Path) -> None:
        self._file = file
        self.entries: dict[str, Entry] = {}  # the earlier runs', by stem
        file.seek(0)
        try:
            header = json.loads(file.readline())
            newer = header["format_version"] > FORMAT_VERSION
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{file.name} is damaged. Choose a new folder.") from error
        if newer:
            raise InputError(f"{file.name} was written by a newer textseg. Upgrade textseg.")
        for line in file:
            with suppress(ValueError):
                entry = Entry(*json.loads(line))
                self.entries[entry.stem] = entry
        if header.get("source") != str(source):
            raise InputError(
                f"{Path(file.name).parent} holds the results for {header.get('source')}. "
                "Choose a new folder."
            )

    def forget(self, stem: str) -> None:
        """Before a mask is replaced, in case the run is killed just after."""
        if (entry := self.entries.get(stem)) and entry.state:
            self.add(entry._replace(state="", row={}))

    def add(self, entry: Entry) -> None:
        self._file.write(b"\n" + json.dumps(entry).encode())
        self._file.flush()


@contextmanager
def opened_journal(out: Path, source: Path) -> Iterator[Journal]:
    path = out / JOURNAL
    check_output(path)
    if not path.exists():
        for name in (TABLE, MASKS, OVERLAYS):
            if (out / name).exists():
                raise InputError(f"{out / name} is not from a batch. Choose a new folder.")
        with staged(path) as draft:
            draft.write_text(json.dumps({"format_version": FORMAT_VERSION, "source": str(source)}))
    with ExitStack() as held:
        try:
            held.enter_context(FileLock(out / ".lock", timeout=0))
        except Timeout:
            raise InputError(f"Another batch is writing to {out}. Wait for it to end.") from None
        yield Journal(held.enter_context(path.open("a+b")), source)
