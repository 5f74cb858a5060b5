"""`textseg batch`."""

from __future__ import annotations

import sys
from argparse import Namespace, _SubParsersAction
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import textseg
from textseg import InputError
from textseg.cores import usable_cores
from textseg.parts import PACKAGES
from textseg_app.cli.segment import MODEL_HELP, add_device

if TYPE_CHECKING:
    from textseg_app.batch.cases import Case
    from textseg_app.batch.work import Settings

MOST_THREADS = 16


def register(commands: _SubParsersAction) -> None:
    batch = commands.add_parser("batch", help="segment an archive; run it again to resume")
    batch.add_argument("source", type=Path, metavar="SOURCE", help="a folder, or a CSV manifest")
    batch.add_argument("-o", "--out", type=Path, required=True, metavar="FOLDER")
    batch.add_argument("-t", "--text", help="for every case, in place of its own text")
    batch.add_argument("-m", "--model", help=MODEL_HELP)
    batch.add_argument(
        "--format", default="nii.gz", help="of the masks, as for segment; by default, %(default)s"
    )
    batch.add_argument("--overlays", action="store_true", help="also write a picture of each")
    where = batch.add_mutually_exclusive_group()
    where.add_argument("--workers", type=int, help="cases at a time; by default, one a core")
    where.add_argument("--scheduler", metavar="ADDRESS", help="of a Dask cluster to run on")
    add_device(batch)
    batch.set_defaults(run=run)


def run(options: Namespace) -> None:
    from textseg_app.batch.journal import TABLE, opened_journal
    from textseg_app.batch.run import run_batch
    from textseg_app.batch.workers import cluster, threads

    settings = _settings(options)
    cases = _cases(options.source.absolute(), settings.out, reports=options.text is None)
    if options.text is not None:
        cases = [replace(case, text=options.text, report=None) for case in cases]
    count = max(1, options.workers or min(MOST_THREADS, usable_cores()))
    with (
        cluster(options.scheduler) if options.scheduler else threads(count) as workers,
        opened_journal(settings.out, options.source.resolve()) as journal,
    ):
        try:
            counts = run_batch(cases, settings, journal, workers)
        except KeyboardInterrupt:
            print("Stopped. Run the same command to go on.", file=sys.stderr)
            raise
    table = options.out / TABLE
    if not counts["done"]:
        raise InputError(f"No case could be segmented. {table} gives the reasons.")
    if counts["failed"]:
        print(f"Warning: {counts['failed']:,} failed. The table says why.", file=sys.stderr)
    earlier = f", {counts['earlier']:,} of them earlier" if counts["earlier"] else ""
    print(f"Segmented {counts['done']:,} of {len(cases):,} cases{earlier}.\nTable: {table}")


def _settings(options: Namespace) -> Settings:
    from textseg.catalogue import find_model
    from textseg.export import MASK_WRITERS
    from textseg.runtime.engine import uses_cuda
    from textseg_app.batch.work import Settings, stamp_of

    suffix = "." + options.format.lower().lstrip(".")
    if suffix not in MASK_WRITERS:
        raise InputError(f"--format must be one of {', '.join(MASK_WRITERS)}.")
    if not options.scheduler:
        uses_cuda(options.device)  # refuses a GPU that is not there, once and not for each case
    model = options.model
    if model and model not in PACKAGES:
        model = str(find_model(model).absolute())
    stamps = {
        name: stamp_of(textseg.load(name, "cpu")) for name in ([model] if model else PACKAGES)
    }
    return Settings(options.out.absolute(), suffix, options.overlays, model, stamps, options.device)


def _cases(source: Path, out: Path, *, reports: bool) -> list[Case]:
    from textseg_app.batch.folder import find_cases
    from textseg_app.batch.manifest import read_cases
    from textseg_app.filing import split_suffix

    if split_suffix(source.name)[1] and source.is_file():
        raise InputError("That is one image. Give a folder or a table, or use textseg segment.")
    if not source.is_dir():
        cases = read_cases(source)
    elif source.resolve() == out.resolve():
        raise InputError("The results would mix with the images. Give -o another folder.")
    else:
        cases, others = find_cases(source, reports=reports)
        if others:
            print(f"{others:,} of the files are not images.", file=sys.stderr)
    if not cases:
        raise InputError(f"{source} holds no case. Give a folder of images, or a table of them.")
    if reports and not any(case.text or case.report for case in cases):
        print("No case has a text, so the masks are from the images alone.", file=sys.stderr)
    return cases
