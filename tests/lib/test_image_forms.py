"""Every form of one film gives one mask, on the input's own grid."""

import cv2
import imagecodecs
import nibabel
import numpy as np
import pydicom
import pytest
import SimpleITK as sitk
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageOps
from pydicom import uid

from support import BOTH_LUNGS, agreement, codes, write_dicom
from textseg.readers import read_study
from textseg.study import Grid, Layout
from textseg_app.sample import SAMPLE_IMAGE

SAME = 0.99
LOSSY = 0.97


@pytest.fixture
def agrees(model, reference):
    def score(path, expected=reference.mask):
        return agreement(model.segment(path, BOTH_LUNGS).mask, expected)

    return score


def shuffled_palette(film):
    order = np.random.default_rng(0).permutation(256).astype(np.uint8)
    picture = Image.fromarray(order[film])
    picture.putpalette(np.repeat(np.argsort(order), 3).tolist())
    return picture


PICTURES = {
    "rgb.png": lambda film: Image.fromarray(film).convert("RGB"),
    "rgba.png": lambda film: Image.fromarray(film).convert("RGBA"),
    "alpha.png": lambda film: Image.fromarray(film).convert("LA"),
    "palette.png": shuffled_palette,
    "16 bit.png": lambda film: Image.fromarray(film.astype(np.uint16) * 257),
    "12 bit.tif": lambda film: Image.fromarray(film.astype(np.uint16) * 16),
    "big endian.tiff": lambda film: Image.fromarray((film.astype(np.uint16) * 16).astype(">u2")),
    "float.tif": lambda film: Image.fromarray(film.astype(np.float32) / 255),
    "胸部 снимок é.PNG": Image.fromarray,
    "grey.jpeg": Image.fromarray,
    "cmyk.jpg": lambda film: Image.fromarray(film).convert("CMYK"),
}


@pytest.mark.parametrize("name", PICTURES)
def test_pictures(name, film, agrees, tmp_path):
    PICTURES[name](film).save(tmp_path / name, quality=95)
    assert agrees(tmp_path / name) > (LOSSY if ".jp" in name else SAME)


def test_format_follows_from_content(film, agrees, tmp_path):
    Image.fromarray(film).save(tmp_path / "film.dcm", "PNG")
    assert agrees(tmp_path / "film.dcm") == 1


@pytest.mark.parametrize("suffix", [".png", ".tif", ".jpg"])
@pytest.mark.parametrize("orientation", range(2, 9))
def test_exif_orientation(orientation, suffix, film, model, reference, tmp_path):
    def tagged(pixels, value):
        picture = Image.fromarray(pixels)
        picture.getexif()[ExifTags.Base.Orientation] = value
        return picture

    def store(pixels):
        inverse = {6: 8, 8: 6}.get(orientation, orientation)
        return np.asarray(ImageOps.exif_transpose(tagged(pixels, inverse)))

    picture = tagged(store(film), orientation)
    picture.save(tmp_path / f"film{suffix}", exif=picture.getexif(), quality=95)
    result = model.segment(tmp_path / f"film{suffix}", BOTH_LUNGS)
    assert "image_rotated" not in codes(result)
    assert agreement(result.mask, store(reference.mask)) > LOSSY

    result.save(tmp_path / "mask.png")
    with Image.open(tmp_path / "mask.png") as saved:
        assert agreement(np.asarray(ImageOps.exif_transpose(saved)), reference.mask) > LOSSY


def twelve_bit(film):
    return film.astype(np.uint16) * 16


COMPRESSED = {
    uid.JPEGLSLossless: imagecodecs.jpegls_encode,
    uid.JPEG2000Lossless: lambda pixels: imagecodecs.jpeg2k_encode(pixels, codecformat="j2k"),
    uid.JPEGLosslessSV1: lambda pixels: imagecodecs.jpeg_encode(
        pixels, lossless=True, bitspersample=12
    ),
    uid.JPEGExtended12Bit: lambda pixels: imagecodecs.jpeg_encode(pixels, 95, bitspersample=12),
    uid.JPEGBaseline8Bit: lambda pixels: imagecodecs.jpeg_encode(pixels, 95),
}


@pytest.mark.parametrize("syntax", COMPRESSED, ids=lambda syntax: syntax.keyword)
def test_compressed_dicom(syntax, film, agrees, tmp_path):
    pixels = film if syntax == uid.JPEGBaseline8Bit else twelve_bit(film)
    path = write_dicom(tmp_path / "IM0001", pixels, syntax, bytes(COMPRESSED[syntax](pixels)))
    assert agrees(path) > LOSSY


def test_real_jpeg_2000_matches_the_uncompressed_film(model):
    names = ("RG1_UNCR.dcm", "RG1_J2KI.dcm")
    assert (
        agreement(*(model.segment(SAMPLE_IMAGE.with_name(n), BOTH_LUNGS).mask for n in names))
        > LOSSY
    )


def test_dicom_without_preamble(film, agrees, tmp_path):
    dataset = pydicom.dcmread(write_dicom(tmp_path / "a", film, uid.ImplicitVRLittleEndian))
    del dataset.file_meta
    dataset.preamble = None
    dataset.save_as(tmp_path / "b")
    assert agrees(tmp_path / "b") == 1


def test_dicom_display_rules(film, tmp_path):
    def shown(pixels, **tags):
        shades = read_study(write_dicom(tmp_path / "film.dcm", pixels, **tags)).pixels
        return (shades - shades.min()) / np.ptp(shades) * 255

    deep = twelve_bit(film)
    inverted = shown(4080 - deep, PhotometricInterpretation="MONOCHROME1")
    assert np.allclose(inverted, film, atol=0.1)
    signed = shown(1000 - deep.astype(np.int16), RescaleSlope=-2, RescaleIntercept=5)
    assert np.allclose(signed, film, atol=0.1)

    glaring = deep.copy()
    glaring[film == 255] = 60_000
    assert np.allclose(shown(glaring, WindowCenter=[2040, 9], WindowWidth=[4081, 9]), film, atol=1)

    assert np.allclose(shown(deep, WindowCenter=8, WindowWidth=16), film, atol=0.1)

    table = pydicom.Dataset()
    table.add_new("LUTDescriptor", "US", [4096, 0, 16])
    table.add_new("LUTData", "OW", ((np.arange(4096) / 4095) ** 2 * 65535).astype("<u2").tobytes())
    rooted = np.rint(np.sqrt(film / 255) * 4095).astype(np.uint16)
    assert np.allclose(shown(rooted, VOILUTSequence=[table]), film, atol=1)


@pytest.mark.parametrize(
    ("orientation", "store"),
    [("RF", np.fliplr), ("LH", np.flipud), ("FL", np.transpose), ("FR", np.rot90)],
)
def test_patient_orientation(orientation, store, film, agrees, reference, tmp_path):
    path = write_dicom(tmp_path / "film.dcm", store(film), PatientOrientation=list(orientation))
    assert agrees(path, store(reference.mask)) == 1


@pytest.mark.parametrize("suffix", [".nii", ".nii.gz", ".nrrd"])
@pytest.mark.parametrize(
    ("axes", "direction"),
    [
        ("LPS", (1, 0, 0, 0, 1, 0, 0, 0, 1)),
        ("RAS", (1, 0, 0, 0, 1, 0, 0, 0, 1)),
        ("RPI", (1, 0, 0, 0, 1, 0, 0, 0, 1)),
        ("RAS", (1, 0, 0, 0, 0, 1, 0, -1, 0)),
        ("SLA", (1, 0, 0, 0, 0, 1, 0, -1, 0)),
    ],
)
def test_volumes_in_any_axis_order(suffix, axes, direction, film, model, reference, tmp_path):
    grid = Grid((460, 488, 1), (0.75, 0.5, 1), (10, -20, 5), direction)
    source = sitk.DICOMOrient(grid.image(film), axes)
    sitk.WriteImage(source, tmp_path / f"film{suffix}")
    result = model.segment(tmp_path / f"film{suffix}", BOTH_LUNGS)
    result.save(tmp_path / f"mask{suffix}")

    saved = sitk.ReadImage(tmp_path / f"mask{suffix}")
    assert saved.IsSameImageGeometryAs(source)
    in_place = sitk.Resample(saved, grid.image(film), interpolator=sitk.sitkNearestNeighbor)
    assert agreement(sitk.GetArrayFromImage(in_place)[0], reference.mask) > SAME
    pixels = (result.mask == 1).sum()
    assert result.segments[0].size == (pytest.approx(pixels * 0.375 / 100, abs=0.01), "cm2")


@pytest.mark.parametrize("name", ["flat.nii.gz", "flat.nrrd", "rgb.nii.gz", "rgb.nrrd"])
def test_flat_and_colour_volumes(name, film, agrees, tmp_path):
    pixels = np.dstack([film] * 3) if "rgb" in name else film
    sitk.WriteImage(sitk.GetImageFromArray(pixels, isVector="rgb" in name), tmp_path / name)
    assert agrees(tmp_path / name) > SAME


def test_nifti_with_a_placeholder_affine(film, agrees, tmp_path):
    nibabel.save(nibabel.Nifti1Image(film.T, np.eye(4)), tmp_path / "film.nii.gz")
    assert agrees(tmp_path / "film.nii.gz") > SAME


def test_nifti_is_not_read_from_its_namesake(film, agrees, tmp_path):
    sitk.WriteImage(sitk.GetImageFromArray(film), tmp_path / "film.nii.gz")
    sitk.WriteImage(sitk.GetImageFromArray(np.fliplr(film)), tmp_path / "film.nii")
    assert agrees(tmp_path / "film.nii.gz") > SAME


@pytest.mark.parametrize("shade", [0, 255])
@pytest.mark.parametrize("margins", [((300, 300), (300, 300)), ((0, 700), (40, 0))])
def test_margins_change_nothing(margins, shade, film, agrees, reference, tmp_path):
    Image.fromarray(np.pad(film, margins, constant_values=shade)).save(tmp_path / "wide.png")
    assert agrees(tmp_path / "wide.png", np.pad(reference.mask, margins)) > SAME


def test_margins_with_writing_in_them(film, agrees, reference, tmp_path):
    screenshot = np.pad(film, 450)
    for corner in ((10, 40), (1200, 1370)):
        cv2.putText(screenshot, "PA erect", corner, 0, 1, 255, 2)
    Image.fromarray(screenshot).save(tmp_path / "screenshot.png")
    assert agrees(tmp_path / "screenshot.png", np.pad(reference.mask, 450)) > 0.93


def test_an_inverted_picture_is_recognised(film, agrees, tmp_path):
    Image.fromarray(~film).save(tmp_path / "negative.png")
    assert agrees(tmp_path / "negative.png") > SAME


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_turned_picture_is_recognised(turns, film, model, reference, tmp_path):
    Image.fromarray(np.rot90(film, turns)).save(tmp_path / "turned.png")
    result = model.segment(tmp_path / "turned.png", BOTH_LUNGS)
    assert agreement(result.mask, np.rot90(reference.mask, turns)) > SAME
    assert "image_rotated" in codes(result)


@given(st.builds(Layout, st.booleans(), st.booleans(), st.booleans()), st.integers(1, 6))
def test_a_layout_is_undone_exactly(layout, rows):
    stored = np.arange(rows * 4).reshape(rows, 4)
    assert np.array_equal(layout.stored(layout.upright(stored)), stored)
