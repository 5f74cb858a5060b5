"""The settings that only a chest model has."""

from typing import ClassVar, Literal

from pydantic import Field

from textseg.networks.configs import AriadneConfig
from textseg_training.preset import Preset


class ChestPreset(Preset):
    part: ClassVar[str] = "cxr"

    network: AriadneConfig
    # "features" also keeps what the survey judges a film by, and "judgement" those verdicts too.
    freeze: Literal["nothing", "depthwise", "encoder", "features", "judgement"] = "nothing"  # type: ignore[assignment]
    pretrained: bool = True
    batch_size: int = Field(ge=2)
    loss_size: int = Field(gt=0)


PRESET = ChestPreset
