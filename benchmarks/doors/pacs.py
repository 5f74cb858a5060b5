"""The DICOM node, from `storescu` to the delivery of three objects a film into a real Orthanc."""

import subprocess
import time
from functools import partial
from importlib import import_module
from pathlib import Path

import pydicom
from pydicom.uid import generate_uid

from doors.timing import Inputs, once, peak_mebibytes, report, running
from textseg_app.pacs.queue import Queue

archive = import_module("archive")


def measure(inputs: Inputs) -> None:
    queue = Queue(inputs.folder / "queue")
    orthanc = archive.Orthanc(inputs.folder, routes=False).start()
    options = ["--to", orthanc.address, "--queue", queue.folder, "--settle", 1, "--keep", 0]
    try:
        with running("pacs", *options) as (port, node):
            for side, count in ((512, 10), (2000, 10), (2000, 100)):
                paths = _studies(inputs.film(side), count)
                spent = once(partial(_send, paths, port, queue))
                given = f"{count} of {inputs.film(side).stem}"
                report("PACS node", given, spent, peak_mebibytes(node.pid))
    finally:
        orthanc.kill()


def _studies(source: Path, count: int) -> list[Path]:
    film = pydicom.dcmread(source)
    paths = [source.with_name(f"film-{number}.dcm") for number in range(count)]
    for path in paths:
        film.StudyInstanceUID, film.SeriesInstanceUID = generate_uid(), generate_uid()
        film.SOPInstanceUID = film.file_meta.MediaStorageSOPInstanceUID = generate_uid()
        film.save_as(path)
    return paths


def _send(paths: list[Path], port: int, queue: Queue) -> None:
    total = queue.counts().get("delivered", 0) + len(paths)
    subprocess.run([archive.tool("storescu"), "127.0.0.1", str(port), *paths], check=True)
    deadline = time.monotonic() + 600
    while queue.counts().get("delivered", 0) < total:
        assert time.monotonic() < deadline, queue.counts()
        time.sleep(0.1)
