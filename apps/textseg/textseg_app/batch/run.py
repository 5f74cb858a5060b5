"""Hands out an archive's cases, and keeps the journal and the table."""

import hashlib
import os
import re
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from itertools import islice
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from tqdm import tqdm

from textseg import InputError
from textseg.brain.candidates import files_in
from textseg.files import SCRATCH_PREFIX, check_output
from textseg.tables import write_table
from textseg_app.batch.cases import Case, with_safe_stems
from textseg_app.batch.journal import TABLE, Entry, Journal
from textseg_app.batch.work import Settings, segment_case
from textseg_app.batch.workers import Workers

Cells = dict[str, Any]
LAST_COLUMNS = ("warnings", "messages", "error")


def run_batch(
    cases: Sequence[Case], settings: Settings, journal: Journal, workers: Workers
) -> Counter[str]:
    """Returns how many cases have each status, and how many were done "earlier"."""
    check_output(settings.out / TABLE)
    cases = list(with_safe_stems(cases, {s: entry.case for s, entry in journal.entries.items()}))
    states = [_state(case, settings) for case in cases]
    cells = [_known(*pair, settings, journal) for pair in zip(cases, states, strict=True)]
    earlier = sum("mask" in known for known in cells)
    waiting = [index for index, known in enumerate(cells) if not known]
    for index in waiting:
        journal.forget(cases[index].stem)
    try:
        start = len(cases) - len(waiting)
        with tqdm(total=len(cases), initial=start, unit="case", mininterval=1) as progress:
            for index, answer in _answers(waiting, cases, settings, workers):
                if "mask" in answer and not (settings.out / answer["mask"]).is_file():
                    answer = {"error": "Its worker wrote the mask to a disk that is not shared."}
                if "mask" in answer:
                    journal.add(Entry(cases[index].stem, cases[index].name, states[index], answer))
                cells[index] = answer
                progress.update()
    finally:
        rows = _rows(cases, cells)
        write_table(settings.out / TABLE, rows)
    for leftover in list(settings.out.glob(f"*/**/{SCRATCH_PREFIX}*")):  # of killed workers
        shutil.rmtree(leftover, ignore_errors=True)
    return Counter(row["status"] for row in rows) + Counter(earlier=earlier)


def _answers(
    indices: Sequence[int], cases: Sequence[Case], settings: Settings, workers: Workers
) -> Iterator[tuple[int, Cells]]:
    """Only so many are handed out at a time, so that memory does not grow with the archive."""
    queued, done = iter(indices), SimpleQueue[Future]()
    running: dict[Future, int] = {}
    for _ in indices:
        for index in islice(queued, workers.in_flight - len(running)):
            future = workers.executor.submit(segment_case, cases[index], settings)
            running[future] = index
            future.add_done_callback(done.put)
        future = done.get()
        yield running.pop(future), workers.answer(future)


def _known(case: Case, state: str, settings: Settings, journal: Journal) -> Cells:
    """Empty if the case is still to be done."""
    if case.fault:
        return {"error": case.fault}
    entry = journal.entries.get(case.stem)
    intact = all((settings.out / path).is_file() for path in settings.outputs(case).values())
    return entry.row if entry and intact and entry.state == state else {}


def _state(case: Case, settings: Settings) -> str:
    files = []
    sources = [*case.paths, *filter(None, [case.report])]
    for source in sources:
        whole = source if os.path.exists(source) else Path(re.sub(r"#\d+$", "", str(source)))
        with suppress(OSError, InputError):  # segmenting it will say what is wrong
            for path in files_in(whole):
                facts = path.stat()
                files.append((path.name, facts.st_size, facts.st_mtime_ns))
    named = list(case.images) if isinstance(case.images, dict) else []
    models = sorted(settings.stamps.values())
    state = (list(map(str, sources)), named, files, case.text, models, settings.outputs(case))
    return hashlib.sha256(ascii(state).encode()).hexdigest()[:24]


def _rows(cases: Sequence[Case], cells: Sequence[Cells]) -> list[Cells]:
    names = dict.fromkeys(name for known in cells for name in known if name not in LAST_COLUMNS)
    blank = dict.fromkeys(["mask", *names, *LAST_COLUMNS])
    return [
        {
            "case": case.name,
            "image": str(case.paths[0]) if case.paths else "",
            "status": "done" if "mask" in known else "failed" if known else "waiting",
        }
        | blank
        | known
        for case, known in zip(cases, cells, strict=True)
    ]
