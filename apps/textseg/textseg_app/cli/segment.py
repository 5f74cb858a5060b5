"""`textseg segment`, `textseg describe` and `textseg demo`."""

from __future__ import annotations

import json
import os
import re
import sys
from argparse import ArgumentParser, Namespace, _SubParsersAction
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import textseg

if TYPE_CHECKING:
    from textseg.model import Model
    from textseg.result import Result
    from textseg.runtime.engine import Device

_IMAGES_HELP = (
    "a radiograph (DICOM, PNG, JPEG, TIFF, NIfTI, NRRD), or a brain MRI's files or folder; "
    "t1=, t1ce=, t2= or flair= before a path names its sequence"
)
MODEL_HELP = "cxr, brain, a folder or a Hugging Face id; by default, the one for the images"


def add_device(command: ArgumentParser, default: str = "auto") -> None:
    command.add_argument(
        "--device",
        choices=["auto", "cpu", "cuda"],
        default=default,
        help="auto takes a CUDA GPU if there is one; by default, %(default)s",
    )


def register(commands: _SubParsersAction) -> None:
    demo = commands.add_parser("demo", help="segment a sample radiograph from a sentence")
    demo.add_argument("-t", "--text", help="a sentence of your own")
    demo.add_argument(
        "-o", "--out", type=Path, default=Path("textseg-demo"), metavar="FOLDER", help="%(default)s"
    )
    demo.set_defaults(run=run_demo)

    segment = commands.add_parser("segment", help="segment an image of your own")
    segment.add_argument("images", nargs="+", metavar="IMAGE", help=_IMAGES_HELP)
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
    words.add_argument(
        "-r",
        "--report",
        type=Path,
        metavar="FILE",
        help="a report: plain text, DICOM SR or DICOM PDF",
    )
    segment.add_argument("-m", "--model", help=MODEL_HELP)
    segment.add_argument("--overlay", type=Path, metavar="PNG", help="also write a picture")
    segment.add_argument(
        "--dicom",
        type=Path,
        metavar="FOLDER",
        help="also write DICOM segments, measurements and picture",
    )
    segment.add_argument("--json", action="store_true", help="print JSON instead of a summary")
    add_device(segment, "cpu")  # for one image, starting CUDA takes longer than the whole call
    segment.set_defaults(run=run_segment)

    describe = commands.add_parser("describe", help="draft a report from a mask")
    describe.add_argument("mask", type=Path, metavar="MASK")
    describe.add_argument("images", nargs="+", metavar="IMAGE", help="what the mask was drawn on")
    describe.add_argument("-m", "--model", help=MODEL_HELP)
    describe.set_defaults(run=run_describe)


def run_segment(options: Namespace) -> None:
    from textseg.export import check_mask_path, check_overlay_path
    from textseg.readers.reports import read_any_report

    images = _images(options.images)
    paths = images.values() if isinstance(images, dict) else images
    inputs = [*paths, *filter(None, [options.report])]
    check_mask_path(options.out, inputs)
    if options.overlay:
        check_overlay_path(options.overlay, inputs)
        if options.overlay.resolve() == options.out.resolve():
            raise textseg.InputError("The mask and the overlay have one name. Give each its own.")
    text = read_any_report(options.report) if options.report else options.text
    result = _model(options.model, images, options.device).segment(images, text)
    if options.dicom:
        result.save_dicom(options.dicom)
    _deliver(result, options.out, options.overlay, as_json=options.json)


def run_describe(options: Namespace) -> None:
    images = _images(options.images)
    print(_model(options.model, images).describe(options.mask, images))


def _images(arguments: Sequence[str]) -> list[Path] | dict[str, Path]:
    named = [
        match.groups()
        for argument in arguments
        if (match := re.fullmatch(r"([\w,+]+)=(.+)", argument)) and not os.path.exists(argument)
    ]
    if not named:
        return [Path(argument) for argument in arguments]
    images = {name: Path(path).expanduser() for name, path in named}
    if len(images) < len(arguments):
        raise textseg.InputError("Name every image's sequence, each once, or name none.")
    return images


def _model(name: str | None, images: list[Path] | dict[str, Path], device: Device = "cpu") -> Model:
    from textseg.readers.kind import part_of

    return textseg.load(name or part_of(images), device)


def run_demo(options: Namespace) -> None:
    from textseg_app.sample import SAMPLE_IMAGE, SAMPLE_TEXT

    text = SAMPLE_TEXT if options.text is None else options.text
    print(f"Image: {SAMPLE_IMAGE.name}, a chest radiograph from pydicom-data\nText: {text}")
    result = textseg.load("cxr", "cpu").segment(SAMPLE_IMAGE, text)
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
    for line in dict.fromkeys(map(str, result.findings)):
        print(f"Read: {line}")
    for segment in result.segments:
        print(f"Label {segment.label}, {segment}")
    if not result.segments:
        print("Nothing segmented: the mask is empty.")
    for remark in result.remarks():
        print(remark)
    # A console may not be able to show every script that a path can hold.
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    print(f"Mask: {mask}" + (f"\nOverlay: {overlay}" if overlay else ""))
