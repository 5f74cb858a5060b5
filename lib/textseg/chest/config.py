"""A chest model's settings, and where its outputs turn into decisions."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from textseg.model import ModelConfig
from textseg.networks.configs import AriadneConfig


class Thresholds(BaseModel):
    """All are logits. `benchmarks/calibrate_chest.py` shows their effect on validation data."""

    model_config = ConfigDict(extra="forbid")

    # Unprompted, a film and then each lung must score this much to be segmented.
    film_abnormal: float = 0.0
    lung_abnormal: float = -1.0
    # Below these the film, a lung or a lesion is clearly empty, whatever the text says.
    film_clear: float = -1.0
    lung_clear: float = -3.0
    lesion_clear: float = -6.0
    # Above these a lung, and a pixel in it, clearly shows an opacity.
    lung_shown: float = 2.0
    pixel_shown: float = 3.0
    # A text names the wrong side if the other lung scores this much higher.
    side_gap: float = 4.0
    side_doubt: float = 2.0  # a gap that only warns


class ChestConfig(ModelConfig):
    name: Literal["cxr"] = "cxr"
    architecture: AriadneConfig
    preprocessing: Literal["trim, square, stretch, standardise"] = (
        "trim, square, stretch, standardise"
    )
    # What the training data could teach; an untaught output is never consulted.
    knows_lungs: bool
    knows_normal: bool
    mirror: bool = False  # also look at the mirrored film and average: slower, a little better
    thresholds: Thresholds = Thresholds()
