"""PNG, JPEG and TIFF."""

from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image

from textseg.grid import Grid
from textseg.readers.geometry import read_header
from textseg.readers.limits import check_size, too_large
from textseg.study import Layout, Study

_SIGNATURES = (b"\x89PNG", b"\xff\xd8\xff", b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_EXIF_LAYOUTS = {
    2: Layout(flip_columns=True),
    3: Layout(flip_rows=True, flip_columns=True),
    4: Layout(flip_rows=True),
    5: Layout(transpose=True),
    6: Layout(transpose=True, flip_columns=True),
    7: Layout(transpose=True, flip_rows=True, flip_columns=True),
    8: Layout(transpose=True, flip_rows=True),
}


def is_picture(start: bytes) -> bool:
    return start.startswith(_SIGNATURES)


def read_picture(path: Path) -> Study:
    # Given a path, Pillow maps an uncompressed TIFF into memory and garbles a rotated one.
    with path.open("rb") as file:
        try:
            picture = Image.open(file, formats=["PNG", "JPEG", "TIFF"])
        except Image.DecompressionBombError as error:
            raise too_large(path) from error
        # Further frames of a phone's JPEG (MPO) are previews; those of a TIFF are slices.
        kind = "JPEG" if picture.format == "MPO" else picture.format
        frames = getattr(picture, "n_frames", 1) if kind == "TIFF" else 1
        check_size(path, picture.height, picture.width, frames)
        # Asking ITK takes longer than decoding a small film, and few PNGs state a scale.
        scaled = kind != "PNG" or _states_scale(file, picture.tile[0][2])
        orientation = picture.getexif().get(ExifTags.Base.Orientation, 1)
        layout = _EXIF_LAYOUTS.get(orientation, Layout())
        grey = _grey(picture)
    pixels = grey if kind == "TIFF" else layout.upright(grey)  # Pillow turns a TIFF itself
    spacing = _spacing(path, kind) if scaled else (1.0, 1.0)
    grid = Grid(layout.stored(pixels).shape[::-1], spacing, (0, 0), (1, 0, 0, 1))
    exif_orientation = orientation if orientation in _EXIF_LAYOUTS else None
    return Study(path, pixels, layout, grid, exif_orientation=exif_orientation)


def _states_scale(png: BinaryIO, pixels_start: int) -> bool:
    png.seek(0)
    header = png.read(pixels_start)
    return b"sCAL" in header or b"pHYs" in header


def _spacing(path: Path, kind: str | None) -> tuple[float, ...]:
    """ITK scales a picture by its print resolution. That places a mask, but measures nothing."""
    try:
        return read_header(path, f"{kind}ImageIO").GetSpacing()[:2]
    except RuntimeError:  # a colour mode that ITK does not open
        return (1, 1)


def _grey(picture: Image.Image) -> NDArray:
    if picture.mode.startswith(("I", "F")):
        deep = np.asarray(picture)
        return deep.astype(deep.dtype.newbyteorder("="), copy=False)
    if picture.has_transparency_data:
        black = Image.new("RGBA", picture.size, "black")
        picture = Image.alpha_composite(black, picture.convert("RGBA"))
    return np.asarray(picture.convert("L"))
