"""Segment the findings that a prompt or a report names. Research software, not a medical device."""

from __future__ import annotations

from typing import TYPE_CHECKING

from textseg.errors import InputError
from textseg.parts import part_module

if TYPE_CHECKING:
    from textseg.files import PathLike
    from textseg.model import Model
    from textseg.report.request import Request
    from textseg.runtime.engine import Device

__all__ = ["InputError", "load", "parse_report"]


# Both import late, so that `import textseg` and `textseg --help` do not wait for NumPy.
def load(model: PathLike = "cxr", device: Device = "auto") -> Model:
    """A shipped model by name, a model folder, or a Hugging Face id.

    `device` is "cpu", "cuda" or "auto", which takes a CUDA GPU if there is one.
    """
    from textseg.catalogue import find_model
    from textseg.folder import read_folder

    return read_folder(find_model(model), device)


def parse_report(report: str | None, model: str = "cxr") -> Request:
    """The findings in a text, and the prompt that they make for "cxr" or "brain"."""
    return part_module(model, "request").read_request(report)
