"""What the one training loop needs to know of a body part."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

from torch import Tensor
from torch.utils.data import Dataset

from textseg.model import ModelConfig
from textseg.networks.base import Network
from textseg.networks.text import TextEncoder
from textseg.report.places import Territory
from textseg_training.cases import Case

Batch = dict[str, Tensor]


class Step(NamedTuple):
    loss: Tensor
    logits: Tensor


class Course(ABC):
    """Each body part's package has a module `course` that names its subclass `COURSE`."""

    territory: ClassVar[Territory]
    validation_batch: ClassVar[int | None] = None  # None: as in training

    def __init__(self, preset: Any) -> None:
        self.preset = preset

    @abstractmethod
    def load(self, case: Case) -> Any:
        """The case as it is held in memory."""

    @abstractmethod
    def samples(self, loaded: Sequence[Any], network: Any, *, train: bool) -> Dataset: ...

    @abstractmethod
    def new_network(self, text: TextEncoder) -> Network: ...

    @abstractmethod
    def config(self, loaded: Sequence[Any], **shared: Any) -> ModelConfig: ...

    def own_rates(self, network: Any) -> dict[Any, float]:
        """The layers that `learning_rate` does not apply to."""
        return {network.encoder: self.preset.encoder_learning_rate}

    def frozen(self, network: Any) -> list[Any]:
        """The layers that `freeze` keeps as they are."""
        return [network.encoder] if self.preset.freeze == "encoder" else []

    def inherited(self, config: Any, start: Any) -> ModelConfig:
        """A model that goes on from another keeps its calibration and its terms."""
        kept = {name: getattr(start, name) for name in ("thresholds", "mirror", "licence")}
        return config.model_copy(update=kept)

    @abstractmethod
    def step(self, network: Any, batch: Batch) -> Step: ...

    @abstractmethod
    def masks(self, logits: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        """What the network marks and what is true, as (samples, maps, ...)."""

    @abstractmethod
    def dice(self, logits: Tensor, batch: Batch) -> Tensor:
        """A score for each sample that can be scored."""
