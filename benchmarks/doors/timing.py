"""What the timings share: inputs, a clock and a row of the table."""

import multiprocessing
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from textseg_app.sample import SAMPLE_IMAGE

TESTS = Path(__file__).parents[2] / "tests"
sys.path += [str(TESTS), str(TESTS / "slicer_module")]  # for their servers and their Slicer

COMMAND = [sys.executable, "-m", "textseg_app"]
BRAIN_TEXT = "Glioma with surrounding oedema."
PAPER_SIDE = 224


@dataclass(frozen=True)
class Inputs:
    folder: Path
    brains: list[Path]

    def film(self, side: int) -> Path:
        """The sample, resized: a PNG at the paper's size, and otherwise 16-bit DICOM."""
        path = self.folder / f"{side} px {'PNG.png' if side == PAPER_SIDE else 'DICOM.dcm'}"
        if not path.exists():
            in_new_process(_write_film, path, side)  # so that it adds to no peak of memory
        return path

    def empty(self, name: str) -> Path:
        (self.folder / name).mkdir()
        return self.folder / name


def _write_film(path: Path, side: int) -> None:
    import cv2
    import pydicom

    dataset = pydicom.dcmread(SAMPLE_IMAGE)
    pixels = cv2.resize(dataset.pixel_array, (side, side), interpolation=cv2.INTER_AREA)
    if path.suffix == ".png":
        cv2.imwrite(str(path), (255 * (1 - pixels / pixels.max())).astype("uint8"))
        return
    dataset.PixelData, dataset.Rows, dataset.Columns = pixels.tobytes(), side, side
    dataset.save_as(path)


def in_new_process(call: Callable[..., None], *arguments: Any) -> None:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        pool.submit(call, *arguments).result()


def once(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def seconds(call: Callable[[], object], repeats: int = 15) -> float:
    """The median, after one call to warm up."""
    call()
    return statistics.median(once(call) for _ in range(repeats))


def report(door: str, given: str, spent: float, mebibytes: int | None = None) -> None:
    shown = f"{1000 * spent:.3g} ms" if spent < 0.9995 else f"{spent:.3g} s"
    memory = f"{mebibytes:,} MiB" if mebibytes else ""
    print(f"| {door} | {given} | {shown} | {memory} |", flush=True)


def peak_mebibytes(process: int | str = "self") -> int:
    lines = Path(f"/proc/{process}/status").read_text().splitlines()
    return next(int(line.split()[1]) >> 10 for line in lines if line.startswith("VmHWM"))


def run_command(*arguments: object) -> tuple[float, int]:
    """A textseg command's seconds and peak memory."""
    quiet, started = subprocess.DEVNULL, time.perf_counter()
    process = subprocess.Popen([*COMMAND, *map(str, arguments)], stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, arguments
    return time.perf_counter() - started, usage.ru_maxrss >> 10


@contextmanager
def running(*arguments: object) -> Iterator[tuple[int, subprocess.Popen]]:
    """A textseg command that listens. Yields its port and its process."""
    servers = import_module("servers")
    port, quiet = servers.free_port(), subprocess.DEVNULL
    command = [*COMMAND, *map(str, arguments), "--port", str(port)]
    with subprocess.Popen(command, stdout=quiet, stderr=quiet) as process:
        try:
            servers.wait_for(lambda: servers.is_listening(port) or process.poll() is not None)
            yield port, process
        finally:
            process.kill()
