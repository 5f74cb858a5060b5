"""A picture of the film with its segments and their sizes."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from textseg.chest.framing import stretch
from textseg.export.colours import COLOURS

if TYPE_CHECKING:
    from textseg.result import Result

LONG_SIDE = 900
FILL = 0.22
LINE_HEIGHT = 28
NARROWEST = 640  # so that the legend fits


def thumbnail(pixels: NDArray, long_side: int) -> NDArray[np.uint8]:
    """A film as an RGB picture."""
    size = [max(1, round(length * long_side / max(pixels.shape))) for length in pixels.shape[::-1]]
    grey = stretch(cv2.resize(pixels.astype(np.float32), size, interpolation=cv2.INTER_AREA))
    return np.dstack([255 * grey] * 3).astype(np.uint8)


def draw_film(result: Result) -> Image.Image:
    """The film as a radiologist hangs it, with the segments tinted and outlined."""
    picture = thumbnail(result.pose.turn(result.study.pixels), LONG_SIDE)
    if result.pose.inverted:
        picture = ~picture
    for label, colour in COLOURS.items():
        inside = outline(picture, result.pose.turn(result.upright_mask == label), colour)
        picture[inside] = (1 - FILL) * picture[inside] + FILL * np.array(colour)
    return Image.fromarray(picture)


def outline(picture: NDArray, mask: NDArray, colour: tuple[int, int, int]) -> NDArray[np.bool_]:
    """Draw the border of a mask of any size, and return the mask at the picture's size."""
    size = picture.shape[1::-1]
    inside = cv2.resize(mask.astype(np.uint8) * 255, size, interpolation=cv2.INTER_AREA) > 127
    borders, _ = cv2.findContours(inside.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    cv2.drawContours(picture, borders, -1, colour, 1 + max(size) // 600, cv2.LINE_AA)
    return inside


def draw_overlay(result: Result) -> Image.Image:
    film = draw_film(result)
    legend = [(str(segment), COLOURS[segment.label]) for segment in result.segments]
    legend = legend or [("Nothing segmented", (255, 255, 255))]
    if result.warnings:
        codes = dict.fromkeys(warning.code for warning in result.warnings)
        legend.append((f"Warnings: {', '.join(codes)}", (255, 110, 110)))
    legend.append(("Automatic result, for research only", (170, 170, 170)))

    page = Image.new(
        "RGB", (max(film.width, NARROWEST), film.height + LINE_HEIGHT * len(legend) + 16)
    )
    page.paste(film, ((page.width - film.width) // 2, 0))
    pen = ImageDraw.Draw(page)
    font = ImageFont.load_default(20)
    for letter, x, anchor in (("R", 12, "lm"), ("L", page.width - 12, "rm")):
        position = (x, film.height // 2)
        pen.text(position, letter, "white", font, anchor, stroke_width=2, stroke_fill="black")
    for row, (text, colour) in enumerate(legend):
        pen.text((12, film.height + 8 + row * LINE_HEIGHT), text, colour, font)
    return page
