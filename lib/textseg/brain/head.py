"""A study made ready for the network: bare, co-registered, upright and at 1 mm."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from textseg.brain.atlas import Placement, fit_atlas
from textseg.brain.registration import register
from textseg.brain.stripping import background_of, extract_brain, foreground, has_skull
from textseg.brain.study import BrainStudy
from textseg.errors import WrongAnatomyError
from textseg.grid import Grid
from textseg.volume import Volume, bounding_box, upright_grid

SMALLEST_BRAIN_ML = 150
WIDEST_GAP = 3.5  # mm from the atlas's surface; real brains stay under 2
SAME_OUTLINE = 0.99  # Dice; a shift of 1 mm falls below it
SLIGHT_MOTION = 1.0  # mm; resampling would lose more than it mends


@dataclass(frozen=True)
class Head:
    """All arrays lie on `grid`, in the reference sequence's frame."""

    grid: Grid
    sequences: dict[str, NDArray[np.float32]]  # zero outside the brain
    covered: dict[str, NDArray[np.bool_]]  # the brain, as far as each sequence reaches
    brain: NDArray[np.bool_]
    placement: Placement
    stripped: bool  # whether a skull was removed
    motion: dict[str, float]  # the mean millimetres by which each registered sequence was moved


def prepare(study: BrainStudy) -> Head:
    def bared(name: str) -> tuple[bool, Volume]:
        skull = has_skull(study.sequences[name])
        return skull, _bare(study.sequences[name], study.origins.get(name, name), skull=skull)

    with ThreadPoolExecutor(2) as pool:  # more would only add to the peak of memory
        found = dict(zip(study.sequences, pool.map(bared, study.sequences), strict=True))
    heads = {name: study.sequences[name] for name, (skull, _) in found.items() if skull}
    bare = {name: volume for name, (_, volume) in found.items()}
    reference, motion = bare[study.reference], {}
    for name, volume in bare.items():
        if name != study.reference and (heads or not _same_outline(reference, volume)):
            matrix = register(reference, volume)
            points = volume.corners()
            motion[name] = float(np.linalg.norm(matrix @ points - points, axis=0).mean())
            if motion[name] > SLIGHT_MOTION:
                bare[name] = volume.moved(matrix)
                heads |= {name: heads[name].moved(matrix)} if name in heads else {}

    grid = _around(upright_grid(reference, 1.0), list(bare.values()))
    sequences = {name: heads.get(name, volume).on(grid) for name, volume in bare.items()}
    covered = {name: _reach(volume.voxels != 0, volume, grid) for name, volume in bare.items()}
    if heads:
        # One sequence's outline can miss a tumour that the others hold, so they vote.
        fields = {name: _reach(np.ones(h.voxels.shape, bool), h, grid) for name, h in heads.items()}
        votes = np.sum(list(covered.values()), axis=0, dtype=np.uint8)
        voters = np.sum(list((covered | fields).values()), axis=0, dtype=np.uint8)
        covered |= {name: field & (2 * votes >= voters) for name, field in fields.items()}
    for name, values in sequences.items():
        values *= covered[name]
    brain = np.logical_or.reduce(list(covered.values()))
    placement = fit_atlas(Volume(brain, grid))
    if placement.gap > WIDEST_GAP:
        raise WrongAnatomyError(
            "No brain was found, or only part of one. Give an MRI of the whole head."
        )
    return Head(grid, sequences, covered, brain, placement, bool(heads), motion)


def _bare(volume: Volume, title: str, *, skull: bool) -> Volume:
    """The brain alone, in its box. Zero means outside it, and nothing else."""
    background = 0.0 if skull else background_of(volume)
    if skull:
        mask = extract_brain(volume).voxels
    else:
        volume = volume[bounding_box(volume.voxels != background, margin=1)]
        mask = foreground(volume.voxels, background)
    if np.count_nonzero(mask) * volume.grid.voxel_ml < SMALLEST_BRAIN_ML:
        raise WrongAnatomyError(f"No brain was found in {title}. Give an MRI of the head.")
    box = bounding_box(mask, margin=1)
    values = volume.voxels[box].astype(np.float32)
    if background:
        values -= background
    values[values == 0] = np.finfo(np.float32).eps
    values *= mask[box]
    return Volume(values, volume.grid.within(box))


def _same_outline(first: Volume, second: Volume) -> bool:
    grid = upright_grid(first.thinned(3), 3, margin=4)
    one, other = (volume.on(grid) != 0 for volume in (first, second))
    return 2 * np.count_nonzero(one & other) >= SAME_OUTLINE * (one.sum() + other.sum())


def _around(grid: Grid, volumes: list[Volume]) -> Grid:
    """The grid, grown to hold all of the volumes."""
    corners = np.linalg.inv(grid.affine) @ np.hstack([volume.corners() for volume in volumes])
    first, last = np.rint(corners.min(axis=1)[:3]), np.rint(corners.max(axis=1)[:3])
    return grid.within(
        tuple(slice(int(a), int(b) + 1) for a, b in zip(first, last, strict=True))[::-1]
    )


def _reach(mask: NDArray[np.bool_], volume: Volume, grid: Grid) -> NDArray[np.bool_]:
    """A mask on a volume's grid, brought to another."""
    return Volume(mask, volume.grid).on(grid) >= 0.5
