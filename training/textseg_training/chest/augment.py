"""Other scanners, other framing, and pictures that are no upright chest at all."""

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Image = NDArray  # square, float32, from 0 to 1
MARKERS = ("L", "R", "AP", "PA", "PORTABLE", "SUPINE", "Day 3", "a", "B", "-->", "<--")


def random_framing(rng: Generator, size: int, strength: float) -> NDArray:
    """A 2x3 matrix that zooms, stretches, turns and shifts about the centre."""
    zoom = np.exp(strength * rng.uniform(-0.35, 0.3))
    aspect = np.exp(strength * rng.uniform(-0.12, 0.12))
    turn = cv2.getRotationMatrix2D((0, 0), strength * rng.uniform(-12, 12), zoom)[:, :2]
    linear = np.diag([aspect, 1 / aspect]) @ turn
    centre = np.full(2, (size - 1) / 2)
    shift = strength * rng.uniform(-0.1, 0.1, 2) * size
    return np.column_stack([linear, centre + shift - linear @ centre])


def paper_framing(rng: Generator, size: int) -> NDArray:
    """The paper's only augmentation: a zoom, one time in ten."""
    zoom = rng.uniform(0.95, 1.2) if rng.random() < 0.1 else 1.0
    return cv2.getRotationMatrix2D(((size - 1) / 2, (size - 1) / 2), 0, zoom)


def warp_image(image: Image, matrix: NDArray, rng: Generator) -> Image:
    border = cv2.BORDER_REPLICATE if rng.random() < 0.4 else cv2.BORDER_CONSTANT
    shade = 0.0 if rng.random() < 0.75 else rng.random() ** 0.5
    # Cubic keeps the sharpness that an unwarped film has.
    warped = cv2.warpAffine(
        image, matrix, image.shape, flags=cv2.INTER_CUBIC, borderMode=border, borderValue=(shade,)
    )
    return warped.clip(0, 1)


def other_scanner(image: Image, rng: Generator, strength: float) -> Image:
    """Change tone, sharpness and noise, and burn in markers."""
    size = len(image)
    if rng.random() < 0.25 * strength:
        tiles = int(rng.integers(2, 9))
        equaliser = cv2.createCLAHE(rng.uniform(0.7, 2.5), (tiles, tiles))
        image = equaliser.apply((image * 255).astype(np.uint8)).astype(np.float32) / 255
    curve = np.cumsum([0, *np.exp(strength * rng.uniform(-0.6, 0.6, 4))])
    image = np.interp(image, np.linspace(0, 1, 5), curve / curve[-1]).astype(np.float32)
    image = image ** np.float32(np.exp(strength * rng.uniform(-0.45, 0.45)))
    if rng.random() < 0.4:
        image = image * (1 + 0.08 * strength * _smooth_noise(rng, size, cells=2))
    if rng.random() < 0.5:
        detail = image - cv2.GaussianBlur(image, (0, 0), rng.uniform(0.6, 2.5))
        image = image + strength * rng.uniform(-0.7, 1.2) * detail
    if rng.random() < 0.3:
        image = image + strength * rng.uniform(0, 0.025) * rng.standard_normal(image.shape)
    picture = (image.clip(0, 1) * 255).astype(np.uint8)
    for _ in range(rng.poisson(0.5 * strength)):
        corner = rng.integers(0, size, 2).tolist()
        shade = 255 * int(rng.random() < 0.8)
        marker = str(rng.choice(MARKERS))
        cv2.putText(picture, marker, corner, 0, rng.uniform(0.2, 0.5), (shade,), 1, cv2.LINE_AA)
    return picture.astype(np.float32) / 255


def not_a_chest(image: Image, rng: Generator) -> Image:
    """A picture in which the network must find no lungs: turned, inverted, a detail, or shapes."""
    size = len(image)
    kind = rng.random()
    if kind < 0.35:
        return np.rot90(image, int(rng.integers(1, 4))).copy()
    if kind < 0.55:
        return 1 - image
    if kind < 0.7:
        side = size // int(rng.integers(4, 7))
        top, left = rng.integers(0, size - side, 2)
        return cv2.resize(image[top : top + side, left : left + side], image.shape)
    shapes: Image = np.full(image.shape, rng.random() ** 3, np.float32)
    for _ in range(rng.integers(0, 9)):
        centre, axes = rng.uniform(0.2, 0.8, 2) * size, rng.uniform(0.05, 1, 2) * size
        ellipse = (centre.tolist(), axes.tolist(), rng.uniform(0, 180))
        cv2.ellipse(shapes, ellipse, (rng.random(),), cv2.FILLED)
    texture = _smooth_noise(rng, size, cells=int(2 ** rng.uniform(1.5, 8)))
    shapes = cv2.GaussianBlur(shapes, (0, 0), rng.uniform(0.5, 5))
    return (shapes * (1 + rng.uniform(0, 0.3) * texture)).clip(0, 1)


def _smooth_noise(rng: Generator, size: int, cells: int) -> Image:
    coarse = rng.standard_normal((cells, cells), np.float32)
    return cv2.resize(coarse, (size, size), interpolation=cv2.INTER_CUBIC)
