"""The settings that only a brain model has."""

from pathlib import Path
from typing import ClassVar, Self

from pydantic import Field, model_validator

from textseg.brain.framing import Scaling
from textseg.brain.wording import TextKind
from textseg.networks.configs import TextBraTSConfig
from textseg_training.preset import Preset


class BrainPreset(Preset):
    part: ClassVar[str] = "brain"

    network: TextBraTSConfig
    swin_weights: Path | None = None  # self-supervised weights for the Swin encoder
    fusion_learning_rate: float | None = Field(None, gt=0)  # by default `learning_rate`
    text_kind: TextKind = "full"
    scaling: Scaling
    patch_size: int = Field(80, ge=32, multiple_of=16)  # of robust augmentation, in mm

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if (self.augmentation == "robust") != (self.network.input_size is None):
            raise ValueError("robust augmentation, and only that, needs network.input_size=null")
        if self.swin_weights and self.network.backbone != "swin":
            raise ValueError("swin_weights need network.backbone=swin")
        if self.text.distil and self.text_kind != "full":
            raise ValueError("text_kind applies to text read word for word (text.distil=false)")
        return self


PRESET = BrainPreset
