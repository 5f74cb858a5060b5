"""Cases prepared once, before training."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from textseg.brain.describe import describe
from textseg.brain.framing import Frame, Scaling, presence, standardise, voxels_to_atlas
from textseg.brain.head import prepare
from textseg.brain.labels import BRAIN, nested
from textseg.brain.request import read_request
from textseg.brain.study import read_brain_study
from textseg.networks.configs import TextBraTSConfig
from textseg.report.places import Places
from textseg_training.brain.truth import outlined_regions, true_labels
from textseg_training.cases import Case

SPOTS = 2000  # places kept for patches to centre on


@dataclass(frozen=True)
class Scan:
    image: Tensor  # (4, z, y, x), as halves
    truth: Tensor  # (3, z, y, x): whole tumour, core and enhancing
    outlined: Tensor  # which of those three are known
    present: Tensor
    to_atlas: NDArray
    text: str  # the case's own or, if it has none, a draft
    places: Places  # that the text names
    true_places: Places  # that a draft from the mask names
    spots: list[NDArray]  # (column, row, slice) in the brain, then in each part that it has


def load_scan(case: Case, scaling: Scaling) -> Scan:
    study = read_brain_study(case.images)
    head = prepare(study)
    labels = true_labels(case, study, head.grid)
    draft = describe(labels, head)
    if case.whole_only:  # the draft would deny the parts that the mask does not show
        draft = BRAIN.prompt(read_request(draft).places)
    truth = nested(labels)
    found = (np.argwhere(mask) for mask in (head.brain, *truth))
    return Scan(
        torch.from_numpy(standardise(head, scaling)).half(),
        torch.from_numpy(truth),
        torch.from_numpy(outlined_regions(case)),
        torch.from_numpy(presence(head)),
        voxels_to_atlas(head),
        case.text or draft,
        read_request(case.text or draft).places,
        read_request(draft).places,
        [spots[:: len(spots) // SPOTS + 1, ::-1].copy() for spots in found if len(spots)],
    )


def framed(scan: Scan, network: TextBraTSConfig) -> Scan:
    """The whole head as the network takes it. `to_atlas` then starts from its -1..1 box."""
    frame = Frame.around(scan.image.shape[1:], network)
    image, truth = (
        torch.from_numpy(frame.enclose(volumes.numpy())).half()
        for volumes in (scan.image, scan.truth)
    )
    return replace(scan, image=image, truth=truth, to_atlas=frame.position(scan.to_atlas), spots=[])
