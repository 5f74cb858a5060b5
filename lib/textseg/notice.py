"""Warnings that travel with a result."""

from typing import NamedTuple


class Notice(NamedTuple):
    code: str
    message: str
