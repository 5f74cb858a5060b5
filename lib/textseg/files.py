"""Text files in, and outputs that appear whole or not at all and never in place of an input."""

import json
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from charset_normalizer import from_bytes

from textseg.errors import InputError

PathLike = str | os.PathLike[str]
MAX_REPORT_BYTES = 1 << 20
SCRATCH_PREFIX = ".textseg-"


def check_output(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse a destination that cannot be written or that is one of `inputs`."""
    if os.path.isdir(path):
        raise InputError(f"{path} is a folder. Give the output a file name.")
    if os.path.exists(path) and any(source.exists() and path.samefile(source) for source in inputs):
        raise InputError(f"{path} is an input and will not be overwritten. Choose another name.")
    folder = next(parent for parent in path.absolute().parents if os.path.exists(parent))
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"Cannot write {path}: {folder} is no writable folder. Choose another.")


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """Yield a scratch path of the same type; it replaces `path` if the block succeeds."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=SCRATCH_PREFIX, dir=path.parent) as folder:
            draft = Path(folder, "draft" + "".join(path.suffixes[-2:]).lower())
            yield draft
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
            draft.replace(path)
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror or error}. Choose another place."
        ) from error


def read_report(path: Path) -> str:
    return read_text(path, MAX_REPORT_BYTES)


def read_text(path: Path, max_bytes: int) -> str:
    """A text file as Windows, Excel or any editor saves it."""
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    if len(data) > max_bytes:
        raise InputError(f"{path} is larger than the limit of {max_bytes:,} bytes. Shorten it.")
    decoded = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=0.5).best()
    if decoded is None:
        raise InputError(f"{path} is not plain text. Save it as UTF-8 text.")
    return str(decoded)


def write_json(path: Path, content: object) -> None:
    with staged(path) as draft:
        draft.write_text(json.dumps(content, indent=2), encoding="utf-8")
