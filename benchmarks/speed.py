"""Times both models through every interface, beside the papers' networks. For Linux.

python benchmarks/speed.py [--brain FOLDER]... [--only library server ...]
"""

import argparse
import os
import tempfile
from importlib import import_module
from pathlib import Path

from doors.timing import Inputs, in_new_process

DOORS = ("papers", "library", "command", "server", "slicer_logic", "batch", "pacs", "gpu")


def measure(door: str, inputs: Inputs) -> None:
    if door != "gpu":
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
    import_module(f"doors.{door}").measure(inputs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--brain", type=Path, action="append", default=[], metavar="FOLDER")
    parser.add_argument("--only", nargs="+", choices=DOORS, default=DOORS)
    options = parser.parse_args()
    print("| Interface | Input | Time | Peak memory |\n|---|---|---|---|", flush=True)
    for door in options.only:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["XDG_DATA_HOME"] = scratch  # servers keep their files there
            in_new_process(measure, door, Inputs(Path(scratch), options.brain))


if __name__ == "__main__":
    main()
