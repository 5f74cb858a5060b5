"""Where a named model is."""

import re
from pathlib import Path

from textseg.errors import InputError
from textseg.files import PathLike
from textseg.folder import CONFIG, TOKENIZER, WEIGHTS

SHIPPED = Path(__file__).with_name("weights")


def find_model(model: PathLike) -> Path:
    """The folder of a shipped model, a folder as given, or a Hugging Face download."""
    shipped = {folder.name: folder for folder in SHIPPED.iterdir()}
    if model in shipped:
        return shipped[str(model)]
    path = Path(model)
    if path.is_dir():
        return path
    advice = f"Give {', '.join(map(repr, shipped))}, a model folder or a Hugging Face id."
    # A mistyped path must not be sent to the hub.
    is_hub_id = isinstance(model, str) and re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", model)
    if not is_hub_id or path.parent.is_dir():
        raise InputError(f"There is no model {str(model)!r}. {advice}")
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(str(model), allow_patterns=[CONFIG, WEIGHTS, TOKENIZER]))
    except (OSError, ValueError) as error:
        raise InputError(f"{model!r} is no folder and could not be downloaded. {advice}") from error
