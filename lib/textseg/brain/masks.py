"""Brain label maps, in any of the usual conventions."""

from pathlib import Path

from textseg.brain.labels import EDEMA, ENHANCING, LABELS, NECROSIS, SEQUENCES
from textseg.brain.stripping import background_of, foreground
from textseg.brain.study import BrainStudy
from textseg.errors import InputError
from textseg.readers.labels import Legend, read_label_map
from textseg.volume import Volume, bounding_box

LEGEND = Legend(
    LABELS,
    {NECROSIS: "necro|non.?enh|^ncr|^netc?$", EDEMA: "dema|^ed$|snfh", ENHANCING: "enh|^et$"},
    {4: ENHANCING},  # up to BraTS 2021
)
LEAST_ON_TISSUE = 0.7


def read_labels(path: Path, legend: Legend = LEGEND) -> Volume:
    return read_label_map(path, legend).volume


def labels_of(path: Path, study: BrainStudy, legend: Legend = LEGEND) -> Volume:
    """A mask that must lie on the study: on any grid, but in the same place."""
    labels = read_labels(path, legend)
    reference = study.sequences[study.reference].thinned(3)
    tissue = Volume(foreground(reference.voxels, background_of(reference)), reference.grid)
    if labels.voxels.any():
        marked = labels[bounding_box(labels.voxels > 0)]
        if tissue.on(marked.grid)[marked.voxels > 0].mean() < LEAST_ON_TISSUE:
            raise InputError(
                f"The mask {path.name} does not lie on its images. Save it on the grid of the "
                f"{SEQUENCES[study.reference]}."
            )
    return labels
