"""The server, from the start of an upload to the last byte of the mask."""

import json
import os
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import requests

import textseg
from doors.timing import (
    BRAIN_TEXT,
    PAPER_SIDE,
    Inputs,
    once,
    peak_mebibytes,
    report,
    running,
    seconds,
)
from textseg.readers import read_study
from textseg_app.sample import SAMPLE_TEXT

CLIENTS, CASES = 8, 5000


def measure(inputs: Inputs) -> None:
    with running("serve", "--studies", inputs.empty("none")) as (port, server):
        url = f"http://127.0.0.1:{port}"
        for film in map(inputs.film, (PAPER_SIDE, 3000)):
            spent = seconds(partial(_upload, f"{url}/infer/cxr", [film], SAMPLE_TEXT))
            report("Server", film.stem, spent, peak_mebibytes(server.pid))
        report("Decoding alone", film.stem, seconds(partial(read_study, film)))
        studies = [list(textseg.load("brain").source(study).paths) for study in inputs.brains]
        for study, paths in zip(inputs.brains, studies, strict=True):
            spent = seconds(partial(_upload, f"{url}/infer/brain", paths, BRAIN_TEXT), 2)
            report("Server", study.name, spent, peak_mebibytes(server.pid))
        if studies:
            _crowd(url, inputs.film(2000), studies[0])
    _next_case(inputs)


def _upload(url: str, paths: list[Path], text: str) -> requests.Response:
    files = [("file", (path.name, path.read_bytes())) for path in paths]
    reply = requests.post(
        url, data={"params": json.dumps({"text": text})}, files=files, timeout=600
    )
    reply.raise_for_status()
    return reply


def _crowd(url: str, film: Path, brain: list[Path]) -> None:
    """One client sends brains, and the others films, each with a text of its own."""
    places = [(s, z) for s in ("left", "right") for z in ("upper", "middle", "lower")]
    texts = ["", *(f"Opacity in the {side} {zone} zone." for side, zone in places)]
    jobs = [("brain", brain, BRAIN_TEXT, 4), *(("cxr", [film], text, 12) for text in texts)]
    assert len(jobs) == CLIENTS

    def ask(model: str, paths: list[Path], text: str, times: int) -> set[str]:
        return {_upload(f"{url}/infer/{model}?output=json", paths, text).text for _ in range(times)}

    alone = [ask(*job[:3], 1) for job in jobs]
    waits = []
    with ThreadPoolExecutor(CLIENTS) as pool:
        answers = [pool.submit(ask, *job) for job in jobs]
        while not all(answer.done() for answer in answers):
            waits.append(once(partial(requests.get, f"{url}/info/", timeout=60)))
            time.sleep(0.05)
    assert [answer.result() for answer in answers] == alone, "A client got another result"
    crowd = f"{CLIENTS} clients and a brain"
    report("Server", f"`/info` beside {crowd}, median", sorted(waits)[len(waits) // 2])
    report("Server", f"The same, slowest of {len(waits)}", max(waits))


def _next_case(inputs: Inputs) -> None:
    """While the cases are being scored in the background."""
    studies = inputs.empty("many")
    for number in range(CASES):
        os.link(inputs.film(512), studies / f"{number}.dcm")
    with running("serve", "--studies", studies) as (port, _):
        ask = partial(
            requests.post, f"http://127.0.0.1:{port}/activelearning/uncertain", timeout=60
        )
        report("Server", f"The next of {CASES:,} cases", seconds(ask))
