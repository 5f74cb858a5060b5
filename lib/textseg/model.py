"""What every body part's model has in common."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict

from textseg.export.styles import Style
from textseg.files import PathLike
from textseg.networks.configs import TextConfig
from textseg.result import Result, Source
from textseg.runtime.engine import Engine
from textseg.volume import Volume

FORMAT_VERSION = 1
Files = PathLike | Sequence[PathLike]
Images = Files | Mapping[str, Files | None]


class ModelConfig(BaseModel):
    """`config.json`. A body part adds its preprocessing and thresholds."""

    model_config = ConfigDict(extra="forbid")

    format_version: int = FORMAT_VERSION
    name: str
    version: str = ""  # the start of the weights' SHA-256
    architecture: BaseModel
    text_encoder: TextConfig
    labels: dict[int, str]
    training: dict[str, Any] = {}
    licence: str = "The terms of its training data"
    scores: dict[str, float] = {}

    @property
    def word_for_word(self) -> bool:
        """Whether the network is given the text itself rather than a canonical prompt."""
        return self.text_encoder.transformer is not None


class Model(ABC):
    """A loaded model. One instance may serve several threads."""

    config_class: ClassVar[type[ModelConfig]]
    network_class: ClassVar[str]  # as module:name, so that PyTorch is imported only if needed
    dimensions: ClassVar[int]
    purpose: ClassVar[str]
    kinds: ClassVar[tuple[str, ...]]  # of the findings that it segments
    styles: ClassVar[dict[int, Style]]

    def __init__(self, config: Any, engine: Engine) -> None:
        self.config = config
        self.engine = engine

    @abstractmethod
    def segment(self, image: Images, text: str | None = None) -> Result:
        """Segment what `text` names or, with no text, whatever the image shows.

        Raises:
            InputError: the image or the text cannot be used.
        """

    def segment_once(self, image: Images, text: str | None = None) -> Result:
        """For an image that will not be asked about again, and so need not be kept ready."""
        return self.segment(image, text)

    @abstractmethod
    def source(self, image: Images) -> Source:
        """What a result for this image would take from it."""

    @abstractmethod
    def volumes(self, image: Images) -> dict[str, Volume]:
        """The image, or each of its sequences, for a viewer. Results lie on the first."""

    @abstractmethod
    def read_label(
        self, label: PathLike, image: Images, names: Mapping[int, str] | None = None
    ) -> Volume:
        """A corrected mask with this model's numbers, on the grid of the image's results.

        `names` are those of the label's values, where the file itself has none.
        """

    @abstractmethod
    def describe(self, mask: PathLike, image: Images) -> str:
        """Draft a report from a mask and the image that it was drawn on."""
