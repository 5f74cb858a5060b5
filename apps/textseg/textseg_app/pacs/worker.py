"""Turns settled studies into results, and delivers them."""

import logging
import shutil
import sqlite3
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Protocol

import pydicom
from pydicom import Dataset

import textseg
from textseg import InputError
from textseg.dicom.objects import make_objects
from textseg.dicom.origin import write_dataset
from textseg.dicom.reports import is_report, newest_report
from textseg.errors import WrongAnatomyError
from textseg.files import staged
from textseg.model import Model
from textseg.notice import Notice
from textseg.readers.series import read_dicom_header
from textseg_app.pacs.queue import Queue, key_of
from textseg_app.pacs.triage import Task, find_tasks
from textseg_app.pacs.web import Unreachable

logger = logging.getLogger(__name__)
LONGEST_PAUSE = 300  # seconds between attempts to send
MOST_CRASHES = 3
_NOT_SENT = " Not sent yet: "
_UNREAD = Notice("report_unread", "The study's report could not be read, so it was not used.")


class Destination(Protocol):
    def send(self, datasets: Sequence[Dataset]) -> None: ...


def process(queue: Queue, study: sqlite3.Row, model_named: Callable[[str], Model]) -> None:
    """A study that ends this process several times is set aside, so that it blocks no other."""
    if study["attempts"] >= MOST_CRASHES:
        queue.move(study, "failed", "the node stopped each time that it worked on this study")
        return
    queue.begin(study)
    try:
        state, reasons = _process(queue, study["key"], model_named)
    except Exception as error:
        logger.exception("Study %s failed", study["key"])
        state, reasons = "failed", [f"an unexpected {type(error).__name__}"]
    queue.move(study, state, "; ".join(dict.fromkeys(reasons)))
    logger.info("Study %s: %s", study["key"], state)


def _process(
    queue: Queue, study: str, model_named: Callable[[str], Model]
) -> tuple[str, list[str]]:
    headers, faults = [], []
    for path in sorted(queue.images(study).glob("*.dcm")):
        try:
            headers.append((path, read_dicom_header(path)))
        except InputError as error:
            faults.append(str(error))
    if len({str(header.get("PatientID")) for _, header in headers}) > 1:
        return "failed", ["its instances name more than one patient"]
    tasks, reasons = find_tasks(headers)
    report = newest_report(headers)
    if headers and all(is_report(header) for _, header in headers) and queue.results(study):
        return "skipped", ["its report came after its images were deleted; send those again"]
    for task in tasks:
        try:
            _answer(queue, study, task, report, model_named(task.model))
        except WrongAnatomyError as error:
            reasons.append(str(error))
        except InputError as error:
            faults.append(str(error))
    results = queue.results(study)
    if not all(result["delivered"] for result in results):
        return "sending", [f"failed in part: {fault}" for fault in faults]
    if faults:
        return "failed", faults
    return ("delivered", []) if results else ("skipped", reasons or ["it holds no image"])


def _answer(queue: Queue, study: str, task: Task, report: str | None, model: Model) -> None:
    text = report or ""
    try:
        textseg.parse_report(text, task.model)
    except InputError:
        text = ""
    notices = [] if text or report is None else [_UNREAD]
    header = read_dicom_header(task.paths[0])
    patient = [str(header.get(keyword)) for keyword in ("PatientID", "PatientName")]
    images = key_of(([path.name for path in task.paths], patient))
    inputs = images + key_of(text)
    earlier = [result for result in queue.results(study) if result["task"] == task.key]
    # Images that come again without their report must not displace the result that had it.
    if earlier and earlier[-1]["inputs"].startswith(images if report is None else inputs):
        return
    result = model.segment_once(task.paths, text)
    result = replace(result, warnings=(*notices, *result.warnings))
    # The objects are fixed on disk before any is sent, so a second attempt sends the same ones.
    edition = len(earlier) + 1
    outbox = queue.outbox(study, task.key, edition)
    shutil.rmtree(outbox, ignore_errors=True)
    for name, dataset in make_objects(result, edition).items():
        with staged(outbox / name) as draft:
            write_dataset(dataset, draft)
    queue.add_result(study, task.key, edition, inputs)


def deliver(queue: Queue, study: sqlite3.Row, destination: Destination) -> None:
    fault = study["reason"].partition(_NOT_SENT)[0]
    try:
        for result in queue.results(study["key"]):
            if not result["delivered"]:
                outbox = queue.outbox(result["study"], result["task"], result["edition"])
                # The Segmentation first: the measurements refer to it.
                paths = sorted(outbox.glob("*.dcm"), reverse=True)
                if not paths:
                    raise Unreachable("Its result is missing from the queue's folder.")
                destination.send([pydicom.dcmread(path) for path in paths])
                queue.mark_delivered(result)
    except Exception as error:
        cause = str(error) if isinstance(error, Unreachable) else type(error).__name__
        pause = min(LONGEST_PAUSE, 2 ** min(study["attempts"], 10))
        queue.move(study, "sending", f"{fault}{_NOT_SENT}{cause}", pause)
        logger.warning("Study %s was not sent, and will be tried again: %s", study["key"], cause)
        return
    queue.move(study, "failed" if fault else "delivered", fault)
    logger.info("Study %s: delivered", study["key"])
