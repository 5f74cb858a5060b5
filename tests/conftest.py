"""Fixtures that the whole suite shares: the shipped model and a real radiograph."""

import os
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import settings
from PIL import Image

import textseg
from support import BOTH_LUNGS
from textseg.readers import read_study
from textseg_app.sample import SAMPLE_IMAGE

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def model():
    return textseg.load("cxr")


@pytest.fixture(scope="session")
def film():
    """The sample radiograph as 8-bit pixels, 488 rows by 460 columns."""
    pixels = cv2.resize(read_study(SAMPLE_IMAGE).pixels, (460, 488), interpolation=cv2.INTER_AREA)
    return np.rint(255 * (pixels - pixels.min()) / np.ptp(pixels)).astype(np.uint8)


@pytest.fixture(scope="session")
def film_png(film, tmp_path_factory):
    path = tmp_path_factory.mktemp("film") / "film.png"
    Image.fromarray(film).save(path)
    return path


@pytest.fixture(scope="session")
def reference(model, film_png):
    """The result that every other form of the film must give."""
    return model.segment(film_png, BOTH_LUNGS)


@pytest.fixture(scope="session")
def nih():
    """Six ChestX-ray14 films, which are kept outside the project."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("TEXTSEG_TEST_DATA", default)) / "nih"
    if not folder.is_dir():
        pytest.skip("needs ChestX-ray14 films in $TEXTSEG_TEST_DATA/nih")
    return folder
