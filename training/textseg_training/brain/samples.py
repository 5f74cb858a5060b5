"""The samples that the brain network trains on."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.utils.data import Dataset

from textseg.brain.atlas import CELLS
from textseg.brain.framing import MIRROR
from textseg.brain.labels import BRAIN
from textseg.brain.wording import reworded
from textseg.networks.textbrats import TextBraTSNet
from textseg.report.places import ANYWHERE, Place, Places, mirrored
from textseg_training.brain import augment
from textseg_training.brain.preset import BrainPreset
from textseg_training.brain.scans import Scan, framed
from textseg_training.sampling import sample_generator

NO_ENHANCEMENT_SHARE, FAINTER_SHARE = 0.06, 0.2
# How often a case is shown. Non-enhancing tumours are rarer in training data than in a clinic, and
# a mask without parts teaches one map of three.
USUAL_TURNS, NON_ENHANCING_TURNS, WHOLE_ONLY_TURNS = 2, 6, 1


class ScanSamples(Dataset[dict[str, Tensor]]):
    """Patches for robust training, and otherwise whole heads."""

    def __init__(
        self, scans: Sequence[Scan], network: TextBraTSNet, preset: BrainPreset, *, train: bool
    ) -> None:
        self.scans = scans
        self.text = network.text
        self.preset = preset
        self.train = train
        self.robust = train and preset.augmentation == "robust"
        turns = [_turns(scan) if self.robust else 1 for scan in scans]
        self.order = np.repeat(range(len(scans)), turns)

    def __len__(self) -> int:
        return len(self.scans) * (self.preset.samples_per_case if self.train else 1)

    def __getitem__(self, draw: int) -> dict[str, Tensor]:
        rng = sample_generator(self.preset.seed, draw)
        scan = self.scans[self.order[draw % len(self) * len(self.order) // len(self)]]
        sample, places = self._patch(scan, rng) if self.robust else self._whole(scan, rng)
        distilled = self.preset.text.distil
        prompt = BRAIN.prompt(places) if distilled else reworded(scan.text, self.preset.text_kind)
        ids, attended = self.text.tokenize([prompt])
        # Without contrast there is no enhancement to learn.
        known = scan.outlined * torch.tensor([1, 1, sample["present"][augment.T1CE]])
        return sample | {"known": known, "ids": ids[0], "attended": attended[0]}

    def _whole(self, scan: Scan, rng: Generator) -> tuple[dict[str, Tensor], Places]:
        if not self.preset.network.input_size:  # otherwise it was framed once, on loading
            scan = framed(scan, self.preset.network)
        image = scan.image.float()
        sample = {
            "image": augment.paper_intensities(image, rng) if self.train else image,
            "present": scan.present,
            "position": torch.from_numpy(scan.to_atlas),
            "truth": scan.truth.float(),
        }
        return sample, scan.places

    def _patch(self, scan: Scan, rng: Generator) -> tuple[dict[str, Tensor], Places]:
        strength = self.preset.augmentation_strength
        patch = augment.cut_patch(scan, self.preset.patch_size, rng, strength)
        if scan.present[[augment.T1, augment.T1CE]].all() and rng.random() < NO_ENHANCEMENT_SHARE:
            augment.without_enhancement(patch)
        if rng.random() < FAINTER_SHARE:
            augment.fainter(patch, rng)
        present = augment.draw_protocol(scan.present, rng)
        places, position = _draw_places(scan, rng), scan.to_atlas @ patch.to_voxels
        if patch.mirrored:  # another patient, whose tumour is on the other side
            places, position = mirrored(places), MIRROR @ position
        sample = {
            "image": augment.other_scanner(patch.image, present, rng, strength),
            "present": present,
            "position": torch.tensor(position[:3]).float(),
            "truth": patch.truth,
        }
        return sample, places


def _turns(scan: Scan) -> int:
    if not scan.outlined.all():
        return WHOLE_ONLY_TURNS
    _, core, enhancing = scan.truth.count_nonzero((1, 2, 3)).tolist()
    return NON_ENHANCING_TURNS if enhancing < core / 4 else USUAL_TURNS


def _draw_places(scan: Scan, rng: Generator) -> Places:
    """The target never changes: a text is a hint, and a wrong one must not hide a tumour."""
    places = scan.places if rng.random() < 0.5 else scan.true_places
    draw = rng.random()
    if draw < 0.3:
        return frozenset()
    if draw < 0.34:
        return frozenset({ANYWHERE})
    if draw < 0.42 and places:
        return mirrored(places)
    if draw < 0.48:
        return frozenset({CELLS[rng.integers(len(CELLS))]})
    if draw < 0.56:
        return frozenset(Place(place.side) for place in places)
    if draw < 0.58:
        return frozenset(Place(None, place.region) for place in places)
    if draw < 0.7 and places:
        return frozenset({sorted(places, key=str)[rng.integers(len(places))]})
    return places
