"""Segment the findings that a prompt or a report names. Research software, not a medical device."""

from __future__ import annotations

from typing import TYPE_CHECKING

from textseg.errors import InputError

if TYPE_CHECKING:
    from textseg.chest.request import Request
    from textseg.files import PathLike
    from textseg.model import Model

__all__ = ["InputError", "load", "parse_report"]


# Both import late, so that `import textseg` and `textseg --help` do not wait for PyTorch.
def load(model: PathLike = "cxr") -> Model:
    """A shipped model by name, a model folder, or a Hugging Face id."""
    from textseg.catalogue import find_model
    from textseg.folder import read_folder
    from textseg.model import Model

    return Model(*read_folder(find_model(model)))


def parse_report(report: str, model: str = "cxr") -> Request:
    """The findings in a text, and the prompt that they make for the named model."""
    from textseg.chest.request import read_request

    if model != "cxr":
        raise InputError(f"There is no vocabulary for {model!r}. Give 'cxr'.")
    return read_request(report)
