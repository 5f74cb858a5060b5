"""The samples that the network trains on."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray
from torch.utils.data import Dataset

from textseg.chest.framing import standardise
from textseg.chest.places import LUNGS
from textseg.networks.text import TextEncoder
from textseg.report.places import SIDES, mirrored
from textseg_training.chest import augment
from textseg_training.chest.films import Film
from textseg_training.chest.lessons import Lesson, draw_lesson
from textseg_training.chest.preset import ChestPreset
from textseg_training.sampling import sample_generator

UNKNOWN = -1.0  # a target that the loss leaves out
NOT_A_CHEST_SHARE = 0.035


class FilmSamples(Dataset[dict[str, NDArray]]):
    """Each has an image, its prompt's tokens, and a target for each of the network's outputs."""

    def __init__(
        self, films: Sequence[Film], text: TextEncoder, preset: ChestPreset, *, train: bool
    ) -> None:
        self.films = films
        self.text = text
        self.preset = preset
        self.train = train
        self.teaches_lungs = any(film.lungs is not None for film in films)

    def __len__(self) -> int:
        return len(self.films) * (self.preset.samples_per_case if self.train else 1)

    def __getitem__(self, draw: int) -> dict[str, NDArray]:
        rng = sample_generator(self.preset.seed, draw)
        film = self.films[draw % len(self.films)]
        lesson = Lesson(film.places)
        robust = self.train and self.preset.augmentation == "robust"
        size = len(film.image)
        matrix = np.eye(2, 3)
        image: NDArray = film.image.astype(np.float32) / 255
        if robust:
            if rng.random() < 0.5:
                film, image = _mirrored(film), image[:, ::-1]
            if film.opacity is not None:
                lesson = draw_lesson(film.places, film.opacity, rng)
            strength = self.preset.augmentation_strength * rng.choice([0.35, 1.0])
            matrix = augment.random_framing(rng, size, strength)
            image = augment.other_scanner(augment.warp_image(image, matrix, rng), rng, strength)
            if self.teaches_lungs and rng.random() < NOT_A_CHEST_SHARE:
                image = augment.not_a_chest(image, rng)
                no_lungs = np.zeros((size, size, 2), np.uint8)
                film = replace(film, opacity=None, lungs=no_lungs, abnormal=None)
        elif self.train:
            matrix = augment.paper_framing(rng, size)
            image = cv2.warpAffine(image, matrix, image.shape, borderMode=cv2.BORDER_REPLICATE)

        prompt = LUNGS.prompt(lesson.places) if self.preset.text.distil else film.text
        ids, attended = self.text.tokenize([prompt])
        inputs = {
            "image": standardise(image)[None],
            "ids": ids[0].numpy(),
            "attended": attended[0].numpy(),
        }
        return inputs | self._targets(film, lesson, matrix)

    def _targets(self, film: Film, lesson: Lesson, matrix: NDArray) -> dict[str, NDArray]:
        size = self.preset.loss_size
        guided = np.full((1, size, size), UNKNOWN, np.float32)
        maps = np.full((3, size, size), UNKNOWN, np.float32)
        presence = np.full(3, UNKNOWN, np.float32)
        if film.lungs is not None:
            maps[:2] = _warp_masks(film.lungs, matrix, size)
        if film.opacity is not None:
            opacity = _warp_masks(film.opacity, matrix, size)
            guided[0] = opacity[[side in lesson.sides for side in SIDES]].sum(axis=0)
            maps[2] = opacity.sum(axis=0)
            presence[:2] = opacity.any(axis=(1, 2))
        if film.abnormal is not None:
            presence[2] = film.abnormal
        return {"guided": guided, "maps": maps, "presence": presence}


def _warp_masks(masks: NDArray[np.uint8], matrix: NDArray, size: int) -> NDArray[np.float32]:
    warped = cv2.warpAffine(masks, matrix, masks.shape[:2])
    small = cv2.resize(warped, (size, size), interpolation=cv2.INTER_AREA)
    return small.transpose(2, 0, 1).astype(np.float32) / 255


def _mirrored(film: Film) -> Film:
    def mirror(masks: NDArray[np.uint8] | None) -> NDArray[np.uint8] | None:
        return None if masks is None else np.ascontiguousarray(masks[:, ::-1, ::-1])

    places = mirrored(film.places)
    return replace(film, opacity=mirror(film.opacity), lungs=mirror(film.lungs), places=places)
