"""Results as dictionaries and as files."""

import json

import highdicom
import numpy as np
import pydicom
import pytest
import SimpleITK as sitk
from PIL import Image

from support import BOTH_LUNGS, write_dicom
from textseg import InputError
from textseg.files import read_text
from textseg_app.sample import SAMPLE_IMAGE


def test_dictionary(reference):
    reply = json.loads(json.dumps(reference.to_dict()))
    assert list(reply) == ["model", "model_version", "prompt", "findings", "segments", "warnings"]
    assert [(s["label"], s["name"], s["size"], s["unit"]) for s in reply["segments"]] == [
        (1, "right lung opacity", (reference.mask == 1).sum(), "px"),
        (2, "left lung opacity", (reference.mask == 2).sum(), "px"),
    ]


@pytest.mark.parametrize(
    "name", ["m.nii", "m.nii.gz", "M.NII.GZ", "m.nrrd", "m.seg.nrrd", "маска 1.png"]
)
def test_each_format_holds_the_labels(name, reference, tmp_path):
    reference.save(tmp_path / "new" / name)
    saved = sitk.GetArrayFromImage(sitk.ReadImage(tmp_path / "new" / name))
    assert np.array_equal(saved.squeeze(), reference.mask)
    assert [path.name for path in (tmp_path / "new").iterdir()] == [name]


def test_slicer_segments_are_named(reference, tmp_path):
    reference.save(tmp_path / "m.seg.nrrd")
    saved = sitk.ReadImage(tmp_path / "m.seg.nrrd")
    assert saved.GetDimension() == 3
    assert saved.GetMetaData("Segment1_Name") == "left lung opacity"
    assert saved.GetMetaData("Segment1_LabelValue") == "2"


@pytest.mark.parametrize(
    ("tags", "mm2"),
    [
        ({}, None),
        ({"ImagerPixelSpacing": [0.8, 0.7]}, 0.56),
        ({"PixelSpacing": [0.8, 0.7]}, 0.56),
        ({"PixelSpacing": [0.8, 0.7], "ImagerPixelSpacing": [0.9, 0.9]}, 0.56),
    ],
)
def test_a_dicom_mask_lies_where_itk_puts_the_image(tags, mm2, film, model, tmp_path):
    path = write_dicom(tmp_path / "film.dcm", film, **tags)
    result = model.segment(path, BOTH_LUNGS)
    result.save(tmp_path / "mask.nrrd")
    assert sitk.ReadImage(tmp_path / "mask.nrrd").IsSameImageGeometryAs(sitk.ReadImage(path))
    pixels = (result.mask == 1).sum()
    expected = (pytest.approx(pixels * mm2 / 100, abs=0.01), "cm2") if mm2 else (pixels, "px")
    assert result.segments[0].size == expected


def test_print_resolution_places_the_mask_but_is_no_anatomical_size(film, model, tmp_path):
    Image.fromarray(film).save(tmp_path / "film.jpg", dpi=(72, 72))
    result = model.segment(tmp_path / "film.jpg")
    result.save(tmp_path / "mask.nrrd")
    image = sitk.ReadImage(tmp_path / "film.jpg")
    assert sitk.ReadImage(tmp_path / "mask.nrrd").IsSameImageGeometryAs(image)
    assert result.segments[0].size.unit == "px"


@pytest.mark.parametrize("text", ["Left lung opacity.", "Lungs are clear."])
@pytest.mark.parametrize("real", [True, False])
def test_dicom_segmentation(real, text, film, model, tmp_path):
    tags = {
        "SpecificCharacterSet": "ISO_IR 100",
        "PatientName": "Müller^Test",
        "PatientSex": "MALE",
    }
    path = SAMPLE_IMAGE if real else write_dicom(tmp_path / "film.dcm", film, **tags)
    result = model.segment(path, text)
    result.save(tmp_path / "seg.dcm")
    source, saved = pydicom.dcmread(path), highdicom.seg.segread(tmp_path / "seg.dcm")
    assert (saved.StudyInstanceUID, saved.PatientName) == (
        source.StudyInstanceUID,
        source.PatientName,
    )
    pixels = saved.get_pixels_by_source_instance([source.SOPInstanceUID], combine_segments=True)
    assert np.array_equal(pixels[0], result.mask)


def test_overlay_tints_each_lung_in_its_own_colour(reference, tmp_path):
    reference.save_overlay(tmp_path / "overlay.png")
    picture = np.asarray(Image.open(tmp_path / "overlay.png"), int)[:900]
    warmth = picture[..., 0] - picture[..., 2]
    assert np.nonzero(warmth > 20)[1].max() < np.nonzero(warmth < -20)[1].min()


def test_refused_outputs_leave_nothing(reference, film_png, tmp_path):
    before = film_png.read_bytes()
    (tmp_path / "link.png").hardlink_to(film_png)
    for path, cause in [
        (film_png, "is an input"),
        (tmp_path / "link.png", "is an input"),
        (tmp_path / "mask.jpg", "format"),
        (tmp_path / "mask.dcm", "needs a DICOM input"),
        (tmp_path / "link.png" / "mask.png", "Cannot write"),
    ]:
        with pytest.raises(InputError, match=cause):
            reference.save(path)
    assert film_png.read_bytes() == before
    assert [path.name for path in tmp_path.iterdir()] == ["link.png"]


@pytest.mark.parametrize("name", ["m.nii", "m.nii.gz", "m.nrrd", "m.png"])
def test_a_full_disk_keeps_the_old_file(name, reference, tmp_path):
    resource = pytest.importorskip("resource")
    (tmp_path / name).write_text("old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (700, limits[1]))
    try:
        with pytest.raises(InputError, match="Cannot write"):
            reference.save(tmp_path / name)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_files(encoding, tmp_path):
    text = "Opacity – right base, 2 cm². The patient’s film."
    (tmp_path / "report.txt").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "report.txt", 1000) == text
