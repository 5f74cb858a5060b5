"""A head as the network's input, and the network's output back on the head's grid."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from textseg.brain.head import Head
from textseg.brain.labels import SEQUENCES
from textseg.networks.configs import TextBraTSConfig

Scaling = Literal["median and quartiles", "mean and deviation"]
PAPER_FIELD = (155, 240, 240)  # mm; what the paper squeezes into its cube
ATLAS_RADIUS = 80  # mm; the network's unit of position
MIRROR = np.diag([-1.0, 1, 1, 1])  # exchanges left and right, in the atlas or in a box
SOFT_LIMIT = 3.0  # spreads from the median, beyond which values are compressed


def standardise(head: Head, scaling: Scaling) -> NDArray[np.float32]:
    """As (4, z, y, x). Zero stands for a missing sequence and for all that is not brain."""

    def scaled(name: str) -> NDArray[np.float32]:
        if name not in head.sequences:
            return np.zeros(head.brain.shape, np.float32)
        values, covered = head.sequences[name], head.covered[name]
        sample = values[::2, ::2, ::2][covered[::2, ::2, ::2]]
        if scaling == "mean and deviation":
            return (values - sample.mean()) / (sample.std() or 1) * covered
        # A large tumour shifts the mean and the deviation, but hardly these.
        low, middle, high = np.percentile(sample, [25, 50, 75]).tolist()
        spread = (high - low) / 1.349 or float(sample.std()) or 1
        return SOFT_LIMIT * np.arcsinh((values - middle) / (SOFT_LIMIT * spread)) * covered

    with ThreadPoolExecutor() as pool:
        return np.stack(list(pool.map(scaled, SEQUENCES)))


def presence(head: Head) -> NDArray[np.float32]:
    return np.array([name in head.sequences for name in SEQUENCES], np.float32)


def voxels_to_atlas(head: Head) -> NDArray:
    """From (column, row, slice) to the network's units of position."""
    return np.diag([*[1 / ATLAS_RADIUS] * 3, 1]) @ head.placement.matrix @ head.grid.affine


def box_to_voxels(first: NDArray, size: NDArray) -> NDArray:
    """From -1..1 across a box, given as (z, y, x), to (column, row, slice)."""
    matrix = np.diag([*(size[::-1] / 2), 1])
    matrix[:3, 3] = (first + (size - 1) / 2)[::-1]
    return matrix


@dataclass(frozen=True)
class Frame:
    """Pads a head to a whole number of the network's strides or, for the paper's, to its cube."""

    shape: NDArray
    padded: NDArray
    cube: int | None

    @classmethod
    def around(cls, shape: tuple[int, ...], network: TextBraTSConfig) -> "Frame":
        size, stride, cube = np.array(shape), network.stride, network.input_size
        padded = np.maximum(size, PAPER_FIELD) if cube else -(-size // stride) * stride
        return cls(size, padded, cube)

    @property
    def _before(self) -> NDArray:
        return (self.padded - self.shape) // 2

    @property
    def _inside(self) -> tuple[slice, ...]:
        return (slice(None), *map(slice, self._before, self._before + self.shape))

    def position(self, to_atlas: NDArray) -> NDArray[np.float32]:
        return (to_atlas @ box_to_voxels(-self._before, self.padded))[:3].astype(np.float32)

    def enclose(self, volumes: NDArray) -> NDArray[np.float32]:
        padded = np.zeros((len(volumes), *self.padded), np.float32)
        padded[self._inside] = volumes
        return _resized(padded, [self.cube] * 3, "area") if self.cube else padded

    def restore(self, maps: NDArray) -> NDArray:
        padded = _resized(maps, self.padded.tolist(), "trilinear") if self.cube else maps
        return padded[self._inside]


def _resized(volumes: NDArray, size: list[int], mode: str) -> NDArray[np.float32]:
    import torch  # slow, and only the paper's network needs it

    return torch.nn.functional.interpolate(torch.from_numpy(volumes)[None], size, mode=mode)[
        0
    ].numpy()
