"""An image that cannot be used gets one message that names the cause."""

import cv2
import numpy as np
import pydicom
import pytest
import SimpleITK as sitk
from PIL import Image

from support import write_dicom
from textseg import InputError
from textseg_app.sample import SAMPLE_IMAGE


@pytest.mark.parametrize("kept", [0.5, 0.95])
@pytest.mark.parametrize(
    "suffix", [".png", ".jpg", ".tif", ".nii", ".nii.gz", ".nrrd", ".dcm", ".j2k"]
)
def test_truncated(suffix, kept, film, model, tmp_path, capfd):
    path = tmp_path / f"film{suffix}"
    if suffix == ".j2k":
        path.write_bytes(SAMPLE_IMAGE.with_name("RG1_J2KI.dcm").read_bytes())
    elif suffix == ".dcm":
        write_dicom(path, film)
    else:
        sitk.WriteImage(sitk.GetImageFromArray(film), path)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(InputError, match="truncated or damaged"):
        model.segment(path)
    assert not capfd.readouterr().err


def test_files_that_are_not_images(model, tmp_path):
    (tmp_path / "empty.png").touch()
    (tmp_path / "report.dcm").write_text("Right basal opacity.")
    for name, cause in [
        ("empty.png", "not an image"),
        ("report.dcm", "not an image"),
        ("missing.png", "Cannot read"),
        ("", "is a folder"),
    ]:
        with pytest.raises(InputError, match=cause):
            model.segment(tmp_path / name)


def noise(size):
    coarse = np.random.default_rng(size).integers(0, 256, (size, size), np.uint8)
    return cv2.resize(coarse, (400, 400), interpolation=cv2.INTER_CUBIC)


@pytest.mark.parametrize(
    "pixels",
    [np.zeros((300, 300), np.uint8), np.tile(np.arange(256, dtype=np.uint8), (256, 1))]
    + [noise(size) for size in (6, 30, 400)],
    ids=["blank", "ramp", "blobs", "mottle", "noise"],
)
def test_pictures_without_lungs(pixels, model, tmp_path):
    Image.fromarray(pixels).save(tmp_path / "other.png")
    with pytest.raises(InputError, match="No lungs"):
        model.segment(tmp_path / "other.png", "Right basal opacity.")


def test_a_limb_has_no_lungs(model):
    with pytest.raises(InputError, match="No lungs"):
        model.segment(SAMPLE_IMAGE.with_name("RG3_UNCR.dcm"))


def test_an_array_with_swapped_axes_is_not_turned_into_its_mirror_image(film, model, tmp_path):
    sitk.WriteImage(sitk.GetImageFromArray(film.T), tmp_path / "film.nrrd")
    with pytest.raises(InputError, match="upright"):
        model.segment(tmp_path / "film.nrrd")


def view_code(meaning):
    code = pydicom.Dataset()
    code.CodeMeaning = meaning
    return [code]


@pytest.mark.parametrize(
    ("tags", "cause"),
    [
        ({"ViewPosition": "LL"}, "lateral view"),
        ({"ViewPosition": "LATERAL", "SeriesDescription": "Chest PA"}, "lateral view"),
        ({"ViewCodeSequence": view_code("left lateral")}, "lateral view"),
        ({"SeriesDescription": "Chest lat"}, "lateral view"),
        ({"PatientOrientation": ["A", "F"]}, "lateral view"),
        ({"Modality": "CT"}, "modality CT"),
        ({"NumberOfFrames": 3}, "3 slices or frames"),
        ({"Rows": 30_000, "Columns": 30_000}, "too large"),
    ],
)
def test_refused_by_the_header(tags, cause, film, model, tmp_path):
    with pytest.raises(InputError, match=cause):
        model.segment(write_dicom(tmp_path / "film.dcm", film, **tags))


def test_the_frontal_film_of_a_two_view_study_is_accepted(film, model, tmp_path):
    path = write_dicom(tmp_path / "film.dcm", film, SeriesDescription="CHEST PA AND LAT")
    assert model.segment(path).mask.shape == film.shape


@pytest.mark.parametrize(
    ("side", "cause"), [(10_000, "too large"), (20_000, "too large"), (20, "too small")]
)
def test_sizes_beyond_the_limits(side, cause, model, tmp_path):
    Image.new("1", (side, side)).save(tmp_path / "film.png")
    with pytest.raises(InputError, match=cause):
        model.segment(tmp_path / "film.png")


def test_a_stack_is_refused(film, model, tmp_path):
    sitk.WriteImage(sitk.GetImageFromArray(np.stack([film] * 9)), tmp_path / "stack.nii.gz")
    with pytest.raises(InputError, match="9 slices"):
        model.segment(tmp_path / "stack.nii.gz")


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_header_cannot_point_at_another_file(line_end, film, model, tmp_path):
    sitk.WriteImage(sitk.GetImageFromArray(film), tmp_path / "film.nhdr")
    header = (tmp_path / "film.nhdr").read_text().replace("\n", line_end)
    (tmp_path / "upload.nrrd").write_bytes(header.encode())
    with pytest.raises(InputError, match="another file"):
        model.segment(tmp_path / "upload.nrrd")


def test_one_image_at_a_time(film_png, model):
    with pytest.raises(InputError, match="one image"):
        model.segment([film_png, film_png])
    with pytest.raises(InputError, match="not a dict"):
        model.segment({"t1": film_png})
