"""Where a model's outputs turn into decisions."""

from pydantic import BaseModel, ConfigDict


class Thresholds(BaseModel):
    """All are logits. `benchmarks/calibrate.py` shows their effect on validation data."""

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
