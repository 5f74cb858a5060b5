"""A brain model's settings, and where its outputs turn into decisions."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from textseg.brain.framing import Scaling
from textseg.brain.wording import TextKind
from textseg.model import ModelConfig
from textseg.networks.configs import TextBraTSConfig


class Thresholds(BaseModel):
    model_config = ConfigDict(extra="forbid")

    # Logits above which a voxel is whole tumour, core and enhancing.
    voxel: tuple[float, float, float] = (0.0, 0.0, 0.0)
    # A lesion is clear if this much of it scores above the logit `sure`.
    lesion_ml: float = 0.5
    sure: float = 2.0
    # Where the text places one and none is clear, less will do.
    named_lesion_ml: float = 0.15
    # Less enhancement than this in the whole head is taken for vessels and noise.
    enhancing_ml: float = 0.2


class BrainConfig(ModelConfig):
    name: Literal["brain"] = "brain"
    architecture: TextBraTSConfig
    preprocessing: Scaling
    text_kind: TextKind = "full"
    mirror: bool = False  # also look at the mirrored head and average: slower, a little better
    thresholds: Thresholds = Thresholds()
