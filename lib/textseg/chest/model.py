"""From a radiograph and a text to a result."""

import os
from collections.abc import Mapping
from pathlib import Path

from textseg.chest.config import ChestConfig
from textseg.chest.describe import describe
from textseg.chest.measure import measure
from textseg.chest.places import LABELS, LUNGS, OPACITY
from textseg.chest.request import read_request
from textseg.chest.result import ChestResult, source_of
from textseg.chest.selection import select
from textseg.chest.sight import look
from textseg.errors import InputError
from textseg.files import PathLike
from textseg.model import Images, Model
from textseg.readers import read_study
from textseg.readers.labels import Legend, fitted, read_label_map
from textseg.readers.mask import read_mask
from textseg.report.places import mirrored
from textseg.report.request import Request
from textseg.result import Source
from textseg.study import Study
from textseg.volume import Volume

_LEGEND = Legend(LABELS, {1: r"^(?!.*left).*right|^rt?\b", 2: r"^(?!.*right).*left|^lt?\b"})


class ChestModel(Model):
    config_class = ChestConfig
    network_class = "textseg.networks.ariadne:AriadneNet"
    dimensions = 2
    purpose = "Lung opacities on a chest radiograph."
    kinds = (OPACITY,)
    styles = ChestResult.styles

    config: ChestConfig

    def segment(self, image: Images | Study, text: str | None = None) -> ChestResult:
        request = read_request(text)
        study = _study(image)
        prompts = self.prompts(request, text)
        sight = look(self.engine, self.config, study, prompts)
        scores, warnings = select(sight, request, self.config.thresholds)
        labels = sight.paint(scores)
        return ChestResult(
            model=self.config.name,
            model_version=self.config.version,
            labels=self.config.labels,
            prompt=prompts[0],
            findings=request.findings,
            segments=measure(labels, scores, sight),
            warnings=(*request.warnings, *sight.warnings, *warnings),
            uncertainty=sight.uncertainty,
            sight=sight,
            upright_mask=labels,
        )

    def source(self, image: Images) -> Source:
        return source_of(_study(image))

    def volumes(self, image: Images) -> dict[str, Volume]:
        study = _study(image)
        grid = study.grid.solid()
        return {"image": Volume(study.layout.stored(study.pixels).reshape(grid.size[::-1]), grid)}

    def read_label(
        self, label: PathLike, image: Images | Study, names: Mapping[int, str] | None = None
    ) -> Volume:
        grid = _study(image).grid
        return Volume(fitted(read_label_map(Path(label), _LEGEND, names), [grid]), grid.solid())

    def describe(self, mask: PathLike, image: Images | Study) -> str:
        study = _study(image)
        return describe(read_mask(mask, study), look(self.engine, self.config, study, [""]))

    def prompts(self, request: Request, text: str | None) -> list[str]:
        """What the network is told of the film and, if it looks at one, of its mirror image."""
        if self.config.word_for_word:
            return [text or ""]
        if self.config.mirror:
            return [request.prompt, LUNGS.prompt(mirrored(request.places))]
        return [request.prompt]


MODEL = ChestModel


def _study(image: object) -> Study:
    if isinstance(image, Study):
        return image
    if isinstance(image, list | tuple):
        if len(image) != 1:
            raise InputError(f"The chest model takes one image at a time, not {len(image)}.")
        image = image[0]
    if not isinstance(image, str | os.PathLike):
        raise InputError(f"Give the path of one chest radiograph, not a {type(image).__name__}.")
    return read_study(image)
