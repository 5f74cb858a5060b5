"""Ids, tags and file names that come from callers."""

import re

from textseg import InputError

_PLAIN_NAME = re.compile(r"[^./\\:\x00-\x1f][^/\\:\x00-\x1f]*")
_LONGEST_NAME = 240  # bytes, which leaves room for a suffix


def is_plain(name: object) -> bool:
    matches = isinstance(name, str) and _PLAIN_NAME.fullmatch(name)
    return bool(matches) and len(str(name).encode(errors="replace")) <= _LONGEST_NAME


def check_name(name: object, what: str) -> str:
    """An id or a tag becomes a file name, so it may not be a path."""
    if not is_plain(name):
        raise InputError(f"The {what} must be a plain name, not a path.")
    return str(name)
