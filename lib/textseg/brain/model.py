"""From a brain MRI and a text to a result."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from textseg.brain.caveats import caveats
from textseg.brain.config import BrainConfig
from textseg.brain.describe import describe
from textseg.brain.labels import BRAIN, TUMOR
from textseg.brain.lesions import find_lesions
from textseg.brain.masks import LEGEND, labels_of
from textseg.brain.recent import RecentStudies
from textseg.brain.request import PARTS, BrainRequest, read_request
from textseg.brain.result import BrainResult, source_of
from textseg.brain.selection import select
from textseg.brain.sight import Sight
from textseg.brain.study import BrainStudy, read_brain_study
from textseg.brain.wording import reworded
from textseg.doubt import expected_error
from textseg.files import PathLike
from textseg.model import Images, Model
from textseg.readers.labels import fitted, read_label_map
from textseg.report.places import mirrored
from textseg.result import Segment, Size, Source
from textseg.runtime.engine import Engine
from textseg.volume import Volume, bounding_box

UNCERTAIN_VOXELS = 1000


class BrainModel(Model):
    config_class = BrainConfig
    network_class = "textseg.networks.textbrats:TextBraTSNet"
    dimensions = 3
    purpose = "A glioma's parts on a brain MRI (T1, T1ce, T2 and FLAIR, or some of them)."
    kinds = (TUMOR, *PARTS)
    styles = BrainResult.styles

    config: BrainConfig

    def __init__(self, config: BrainConfig, engine: Engine) -> None:
        super().__init__(config, engine)
        self.recent = RecentStudies()
        self.sight = Sight(engine, config)

    def segment(self, image: Images | BrainStudy, text: str | None = None) -> BrainResult:
        request = read_request(text)
        study, head = self.recent.prepared(image)
        prompts = self.prompts(request, text)
        logits = self.sight.look(head, prompts)
        labels, warnings = select(logits, head, request, self.config.thresholds)

        grid = study.sequences[study.reference].grid
        stored = np.zeros(grid.size[::-1], np.uint8)
        if labels.any():
            stored = Volume(labels, head.grid)[bounding_box(labels, margin=2)].on(grid, labels=True)
        sizes = np.bincount(stored[stored > 0], minlength=4) * grid.voxel_ml
        return BrainResult(
            model=self.config.name,
            model_version=self.config.version,
            labels=self.config.labels,
            prompt=prompts[0],
            findings=request.findings,
            segments=tuple(
                Segment(label, name, Size(round(float(sizes[label]), 2), "mL"))
                for label, name in self.config.labels.items()
                if sizes[label]
            ),
            warnings=(*request.warnings, *caveats(head, study.reference), *warnings),
            uncertainty=float(np.mean([expected_error(m, UNCERTAIN_VOXELS) for m in logits])),
            lesions=tuple(
                lesion.spread for lesion in find_lesions(labels > 0, head.grid, head.placement)
            ),
            study=study,
            head=head,
            head_mask=labels,
            stored_mask=stored,
        )

    def segment_once(self, image: Images, text: str | None = None) -> BrainResult:
        return self.segment(read_brain_study(image), text)

    def describe(self, mask: PathLike, image: Images | BrainStudy) -> str:
        study, head = self.recent.prepared(image)
        return describe(labels_of(Path(mask), study).on(head.grid, labels=True), head)

    def source(self, image: Images) -> Source:
        return source_of(self.recent.prepared(image)[0])

    def volumes(self, image: Images | BrainStudy) -> dict[str, Volume]:
        study, _ = self.recent.prepared(image)
        return {name: study.sequences[name] for name in (study.reference, *study.sequences)}

    def read_label(
        self, label: PathLike, image: Images | BrainStudy, names: Mapping[int, str] | None = None
    ) -> Volume:
        grids = [volume.grid for volume in self.volumes(image).values()]
        return Volume(fitted(read_label_map(Path(label), LEGEND, names), grids), grids[0])

    def prompts(self, request: BrainRequest, text: str | None) -> list[str]:
        """What the network is told of the head and, if it looks at one, of its mirror image."""
        if self.config.word_for_word:
            return [reworded(text or "", self.config.text_kind)]
        if self.config.mirror:
            return [request.prompt, BRAIN.prompt(mirrored(request.places))]
        return [request.prompt]


MODEL = BrainModel
