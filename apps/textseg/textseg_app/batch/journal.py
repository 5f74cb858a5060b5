"""The cases that are finished, so that a run can go on where it stopped."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock, Timeout

from textseg import InputError
from textseg.files import check_output, staged

JOURNAL, TABLE, MASKS, OVERLAYS = "batch.jsonl", "results.csv", "masks", "overlays"
FORMAT_VERSION = 1


class Journal:
    """A line for each mask written. A line that a kill has torn costs only that case."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._finished: dict[str, tuple[str, dict[str, Any]]] = {}
        file.seek(0)
        try:
            newer = json.loads(file.readline())["format_version"] > FORMAT_VERSION
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{file.name} is damaged. Choose a new folder.") from error
        if newer:
            raise InputError(f"{file.name} was written by a newer textseg. Upgrade textseg.")
        for line in file:
            with suppress(ValueError):
                mask, state, row = json.loads(line)
                self._finished[mask] = state, row

    def row(self, mask: str, state: str) -> dict[str, Any] | None:
        """What was measured, if this mask was last made from inputs in this state."""
        known, row = self._finished.get(mask, ("", None))
        return row if known == state else None

    def forget(self, mask: str) -> None:
        """Before a mask is replaced, in case the run is killed just after."""
        if self._finished.pop(mask, None):
            self.add(mask, "", {})

    def add(self, mask: str, state: str, row: dict[str, Any]) -> None:
        self._file.write(b"\n" + json.dumps([mask, state, row]).encode())
        self._file.flush()


@contextmanager
def opened_journal(out: Path) -> Iterator[Journal]:
    path = out / JOURNAL
    check_output(path)
    if not path.exists():
        for name in (TABLE, MASKS, OVERLAYS):
            if (out / name).exists():
                raise InputError(f"{out / name} is not from a batch. Choose a new folder.")
        with staged(path) as draft:
            draft.write_text(json.dumps({"format_version": FORMAT_VERSION}))
    with ExitStack() as held:
        try:
            held.enter_context(FileLock(out / ".lock", timeout=0))
        except Timeout:
            raise InputError(f"Another batch is writing to {out}. Wait for it to end.") from None
        yield Journal(held.enter_context(path.open("a+b")))
