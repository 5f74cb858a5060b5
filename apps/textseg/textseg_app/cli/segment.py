"""`textseg segment` and `textseg demo`."""

from __future__ import annotations

import json
import sys
from argparse import Namespace, _SubParsersAction
from pathlib import Path
from typing import TYPE_CHECKING

import textseg

if TYPE_CHECKING:
    from textseg.result import Result

MAX_REPORT_BYTES = 1 << 20


def register(commands: _SubParsersAction) -> None:
    demo = commands.add_parser("demo", help="segment a sample radiograph from a sentence")
    demo.add_argument("-t", "--text", help="a sentence of your own")
    demo.add_argument(
        "-o", "--out", type=Path, default=Path("textseg-demo"), metavar="FOLDER", help="%(default)s"
    )
    demo.set_defaults(run=run_demo)

    segment = commands.add_parser("segment", help="segment an image of your own")
    segment.add_argument(
        "images", nargs="+", type=Path, metavar="IMAGE", help="DICOM, PNG, JPEG, TIFF, NIfTI, NRRD"
    )
    segment.add_argument(
        "-o",
        "--out",
        type=Path,
        required=True,
        metavar="MASK",
        help=".nii, .nii.gz, .nrrd, .seg.nrrd, .png or .dcm",
    )
    words = segment.add_mutually_exclusive_group()
    words.add_argument("-t", "--text", help="a prompt or a report; without one, the image alone")
    words.add_argument("-r", "--report", type=Path, metavar="FILE", help="a report as plain text")
    segment.add_argument("-m", "--model", default="cxr", help="cxr, a folder or a Hugging Face id")
    segment.add_argument("--overlay", type=Path, metavar="PNG", help="also write a picture")
    segment.add_argument("--json", action="store_true", help="print JSON instead of a summary")
    segment.set_defaults(run=run_segment)


def run_segment(options: Namespace) -> None:
    from textseg.export import check_mask_path, check_overlay_path
    from textseg.files import read_text

    inputs = [*options.images, *filter(None, [options.report])]
    check_mask_path(options.out, inputs)
    if options.overlay:
        check_overlay_path(options.overlay, inputs)
        if options.overlay.resolve() == options.out.resolve():
            raise textseg.InputError("The mask and the overlay have one name. Give each its own.")
    text = read_text(options.report, MAX_REPORT_BYTES) if options.report else options.text
    result = textseg.load(options.model).segment(options.images, text)
    _deliver(result, options.out, options.overlay, as_json=options.json)


def run_demo(options: Namespace) -> None:
    from textseg_app.sample import SAMPLE_IMAGE, SAMPLE_TEXT

    text = SAMPLE_TEXT if options.text is None else options.text
    print(f"Image: {SAMPLE_IMAGE.name}, a chest radiograph from pydicom-data\nText: {text}")
    result = textseg.load("cxr").segment(SAMPLE_IMAGE, text)
    _deliver(result, options.out / "mask.nrrd", options.out / "overlay.png", as_json=False)


def _deliver(result: Result, mask: Path, overlay: Path | None, *, as_json: bool) -> None:
    result.save(mask)
    if overlay:
        result.save_overlay(overlay)
    for warning in result.warnings:
        print(f"Warning ({warning.code}): {warning.message}", file=sys.stderr)
    if as_json:
        print(json.dumps(result.to_dict(), indent=2))
        return
    for finding in result.findings:
        place = " ".join(filter(None, [finding.side, "/".join(finding.regions)]))
        print(f"Read: {', '.join(filter(None, [finding.kind, finding.status, place]))}")
    for segment in result.segments:
        print(f"Label {segment.label}, {segment}")
    if not result.segments:
        print("Nothing segmented: the mask is empty.")
    # A console may not be able to show every script that a path can hold.
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    print(f"Mask: {mask}" + (f"\nOverlay: {overlay}" if overlay else ""))
