"""Where textseg keeps what is not in a folder that the user named."""

import hashlib
from pathlib import Path

from platformdirs import user_data_path

from textseg import InputError

SITE, LABELS = "textseg-site", "labels"  # what a server adds to its folder of studies


def home() -> Path:
    return user_data_path("textseg", appauthor=False)


def sample_studies() -> Path:
    return home() / "sample-studies"


def is_address(studies: object) -> bool:
    return str(studies).startswith(("http://", "https://"))


def check_studies(studies: str | None) -> None:
    if studies and not is_address(studies) and not Path(studies).is_dir():
        raise InputError(f"{studies} is not a folder. Give the folder of your images.")


def site_of(studies: str | Path | None) -> Path:
    """The folder for the labels and models that are made from some studies."""
    if is_address(studies):
        address = str(studies).strip().rstrip("/")
        return home() / "sites" / hashlib.sha256(address.encode()).hexdigest()[:16]
    return Path(studies or sample_studies()) / SITE
