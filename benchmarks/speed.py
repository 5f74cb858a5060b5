"""Times the chest model through each front door, on the sample film at three sizes.

python benchmarks/speed.py
"""

import json
import resource
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import cv2
import pydicom
import requests

import textseg
from textseg.readers import read_study
from textseg_app.sample import SAMPLE_IMAGE, SAMPLE_TEXT

SIDES = (512, 2000, 4000)
COMMAND = [sys.executable, "-m", "textseg_app"]


def milliseconds(call: Callable[[], object], repeats: int = 15) -> str:
    """The median, after one call to warm up."""
    times = []
    for _ in range(repeats + 1):
        started = time.perf_counter()
        call()
        times.append(time.perf_counter() - started)
    return f"{1000 * statistics.median(times[1:]):,.0f} ms"


def resized_sample(side: int, folder: Path) -> Path:
    dataset = pydicom.dcmread(SAMPLE_IMAGE)
    dataset.PixelData = cv2.resize(dataset.pixel_array, (side, side)).tobytes()
    dataset.Rows = dataset.Columns = side
    dataset.save_as(folder / f"{side}.dcm")
    return folder / f"{side}.dcm"


@contextmanager
def serving(studies: Path) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    arguments = ["serve", "--studies", str(studies), "--port", str(port)]
    quiet = subprocess.DEVNULL
    with subprocess.Popen([*COMMAND, *arguments], stdout=quiet, stderr=quiet) as server:
        try:
            while server.poll() is None:
                with socket.socket() as caller:
                    if caller.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/infer/cxr"
        finally:
            server.kill()


def upload(url: str, path: Path) -> None:
    form = {"params": json.dumps({"text": SAMPLE_TEXT})}
    requests.post(url, data=form, files={"file": path.read_bytes()}, timeout=60).raise_for_status()


def run_command(path: Path) -> None:
    arguments = ["segment", str(path), "-t", SAMPLE_TEXT, "-o", str(path.with_name("mask.nrrd"))]
    subprocess.run([*COMMAND, *arguments], check=True, capture_output=True)


def main() -> None:
    model = textseg.load("cxr")
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder)) as url:
        for side in SIDES:
            path = resized_sample(side, Path(folder))
            decoded = read_study(path)
            row = {
                "decoding aside": milliseconds(partial(model.segment, decoded, SAMPLE_TEXT)),
                "from the file": milliseconds(partial(model.segment, path, SAMPLE_TEXT)),
                "peak memory": f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MiB",
                "server upload": milliseconds(partial(upload, url, path)),
                "command line": milliseconds(partial(run_command, path), repeats=3),
            }
            print(f"{side} px:", ", ".join(f"{name} {value}" for name, value in row.items()))


if __name__ == "__main__":
    main()
