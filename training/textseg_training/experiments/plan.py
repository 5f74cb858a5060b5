"""What a paper's experiment consists of, as its YAML file says."""

from pathlib import Path
from typing import Literal

import yaml
from pydantic import BaseModel, ConfigDict

from textseg.errors import InputError


class Row(BaseModel):
    """One line of the paper's table. It is the `paper` preset, but for what it states."""

    model_config = ConfigDict(extra="forbid")

    name: str
    group: str
    published: float  # Dice in per cent
    quoted: bool = False  # True: not run
    baseline: str | None = None  # a network from MONAI, which hears no text
    settings: list[str] = []
    text: str | None = None  # a pattern for the part of each text that is kept
    share: float = 1  # of the training patients


class Size(BaseModel):
    model_config = ConfigDict(extra="forbid")

    settings: list[str]
    baseline_width: int
    swin_width: int
    swin_window: int = 7


class Plan(BaseModel):
    model_config = ConfigDict(extra="forbid")

    paper: str
    dice: Literal["pooled", "per case"]  # the paper's measure
    maps: list[str]  # the network's outputs
    contrast: tuple[str, str]  # the rows with text and without, which are repeated over seeds
    sizes: dict[str, Size]
    rows: list[Row]


def read_plan(part: str) -> Plan:
    path = Path(__file__).with_name(f"{part}.yaml")
    if not path.is_file():
        raise InputError(f"No paper's experiment is known for {part}.")
    return Plan.model_validate(yaml.safe_load(path.read_bytes()))
