"""How a brain model is trained."""

from collections.abc import Sequence
from typing import Any

from torch import Tensor

from textseg.brain.config import BrainConfig
from textseg.brain.labels import BRAIN, LABELS
from textseg.networks.text import TextEncoder
from textseg.networks.textbrats import TextBraTSNet
from textseg_training.brain.objective import brain_loss, mean_dice
from textseg_training.brain.preset import BrainPreset
from textseg_training.brain.samples import ScanSamples
from textseg_training.brain.scans import Scan, framed, load_scan
from textseg_training.brain.swin import load_swin_weights
from textseg_training.brain.thin import ThinMapsInFloat32
from textseg_training.cases import Case
from textseg_training.course import Batch, Course, Step


class BrainCourse(Course):
    territory = BRAIN
    validation_batch = 1  # heads differ in size
    preset: BrainPreset

    def load(self, case: Case) -> Scan:
        scan = load_scan(case, self.preset.scaling)
        return framed(scan, self.preset.network) if self.preset.network.input_size else scan

    def samples(self, loaded: Sequence[Scan], network: TextBraTSNet, *, train: bool) -> ScanSamples:
        return ScanSamples(loaded, network, self.preset, train=train)

    def new_network(self, text: TextEncoder) -> TextBraTSNet:
        network = TextBraTSNet(self.preset.network, text)
        if self.preset.swin_weights:
            load_swin_weights(network.encoder, self.preset.swin_weights)
        return network

    def own_rates(self, network: TextBraTSNet) -> dict[Any, float]:
        rate = self.preset.fusion_learning_rate
        return super().own_rates(network) | (
            {network.fusion: rate} if rate and network.fusion else {}
        )

    def config(self, loaded: Sequence[Scan], **shared: Any) -> BrainConfig:
        preset = self.preset
        return BrainConfig(
            labels=LABELS, preprocessing=preset.scaling, text_kind=preset.text_kind, **shared
        )

    def step(self, network: TextBraTSNet, batch: Batch) -> Step:
        with ThinMapsInFloat32():
            logits = network(
                *(batch[key] for key in ("image", "present", "position", "ids", "attended"))
            )
        loss = brain_loss(logits, batch["truth"], batch["known"], self.preset.cross_entropy)
        return Step(loss, logits)

    def masks(self, logits: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        return logits > 0, batch["truth"] > 0.5

    def dice(self, logits: Tensor, batch: Batch) -> Tensor:
        return mean_dice(*self.masks(logits, batch), batch["known"])


COURSE = BrainCourse
