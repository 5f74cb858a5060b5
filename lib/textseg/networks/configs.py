"""The networks' settings, which can be read without waiting for PyTorch."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator

FusionKind = Literal["bidirectional", "one_way", "dot_sum", "none"]


class TextConfig(BaseModel):
    """Enough to rebuild a text encoder without its source."""

    model_config = ConfigDict(extra="forbid")

    source: str
    width: int
    vocabulary_size: int
    transformer: dict[str, Any] | None = None  # None: distilled to a table of phrases


class AriadneConfig(BaseModel):
    """The defaults are the paper's network. Stages are listed from the coarsest."""

    model_config = ConfigDict(extra="forbid")

    image_encoder: str = "convnext_tiny.fb_in1k"
    image_size: int = Field(224, gt=0, multiple_of=32)
    image_channels: Literal[1, 3] = 3
    widths: tuple[int, int, int, int] = (768, 384, 192, 96)
    guided_stages: int = Field(3, ge=0, le=3)
    self_attention_stages: int = Field(3, ge=0, le=3)
    # Tokens left after each stage's map over the token axis. None keeps them and masks padding.
    text_tokens: tuple[int, int, int] | None = (24, 12, 9)
    positions: Literal["sine", "learned"] = "sine"
    convolutions: int = Field(2, ge=1)
    head: Literal["subpixel", "plain"] = "subpixel"
    survey_width: int | None = None


class TextBraTSConfig(BaseModel):
    """The defaults are the paper's network."""

    model_config = ConfigDict(extra="forbid")

    backbone: Literal["swin", "conv"] = "swin"
    feature_size: int = Field(48, gt=0, multiple_of=12)  # of the Swin backbone
    widths: tuple[int, ...] = Field((32, 64, 96, 128), min_length=2)  # of the other, from 2 mm
    # The cube that a whole head is squeezed into. None keeps 1 mm voxels and the head's own size.
    input_size: int | None = Field(128, ge=64, multiple_of=32)
    fusion: FusionKind = "bidirectional"
    # True: the text adds to features that know their place in the head. False: it replaces them.
    residual: bool = False

    @property
    def stride(self) -> int:
        """What the sides of an input must be multiples of."""
        return 2 ** len(self.widths) if self.backbone == "conv" else 32

    @model_validator(mode="after")
    def _replacing_needs_a_size(self) -> "TextBraTSConfig":
        if self.input_size is None and not self.residual:
            raise ValueError("without residual=true the fusion needs a fixed input_size")
        return self
