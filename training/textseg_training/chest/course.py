"""How a chest model is trained."""

from collections.abc import Sequence
from typing import Any

from torch import Tensor, nn

from textseg.chest.config import ChestConfig
from textseg.chest.places import LABELS, LUNGS
from textseg.model import ModelConfig
from textseg.networks.ariadne import AriadneNet
from textseg.networks.text import TextEncoder
from textseg_training.cases import Case
from textseg_training.chest.films import Film, load_film
from textseg_training.chest.objective import at_size_of, chest_loss, hard_dice
from textseg_training.chest.preset import ChestPreset
from textseg_training.chest.samples import FilmSamples
from textseg_training.course import Batch, Course, Step


class ChestCourse(Course):
    territory = LUNGS
    preset: ChestPreset

    def load(self, case: Case) -> Film:
        return load_film(case, self.preset.network.image_size)

    def samples(self, loaded: Sequence[Film], network: AriadneNet, *, train: bool) -> FilmSamples:
        return FilmSamples(loaded, network.text, self.preset, train=train)

    def new_network(self, text: TextEncoder) -> AriadneNet:
        return AriadneNet(self.preset.network, text, pretrained=self.preset.pretrained)

    def config(self, loaded: Sequence[Film], **shared: Any) -> ChestConfig:
        surveys = bool(self.preset.network.survey_width)
        return ChestConfig(
            labels=LABELS,
            knows_lungs=surveys and any(film.lungs is not None for film in loaded),
            knows_normal=surveys and any(film.abnormal is False for film in loaded),
            **shared,
        )

    def frozen(self, network: AriadneNet) -> list[nn.Module]:
        freeze = self.preset.freeze
        if freeze == "depthwise":
            layers = network.encoder.modules()
            return [layer for layer in layers if isinstance(layer, nn.Conv2d) and layer.groups > 1]
        frozen: list[nn.Module] = [] if freeze == "nothing" else [network.encoder]
        survey = network.survey if freeze in ("features", "judgement") else None
        if survey:
            frozen += [*survey.laterals[:2], *survey.merges[:2]]
        if survey and freeze == "judgement":
            frozen += [survey.lung_votes, survey.film_vote]
        return frozen

    def inherited(self, config: ChestConfig, start: ChestConfig) -> ModelConfig:
        known = {
            "knows_lungs": config.knows_lungs or start.knows_lungs,
            "knows_normal": config.knows_normal or start.knows_normal,
        }
        return super().inherited(config.model_copy(update=known), start)

    def step(self, network: AriadneNet, batch: Batch) -> Step:
        logits = network(batch["image"], batch["ids"], batch["attended"])
        return Step(chest_loss(logits, batch, self.preset.cross_entropy), logits.guided)

    def masks(self, logits: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        return at_size_of(logits, batch["guided"]) > 0, batch["guided"] > 0.5

    def dice(self, logits: Tensor, batch: Batch) -> Tensor:
        return hard_dice(*self.masks(logits, batch))


COURSE = ChestCourse
