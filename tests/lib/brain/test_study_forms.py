"""One real study gives one result, however it is stored, sliced or moved."""

from dataclasses import replace

import highdicom
import nibabel
import numpy as np
import pytest
import SimpleITK as sitk
from PIL import Image
from scipy import ndimage

import textseg
from support import codes
from textseg.brain.labels import nested
from textseg.brain.masks import read_labels
from textseg.grid import Grid
from textseg.volume import Volume, bounding_box
from textseg_training.brain.protocols import centre_of, motion, reordered, thick_slices
from volumes import DESCRIPTIONS, coincide, dice, phantom, write_enhanced, write_nifti, write_series


def changed(result, change, names=None):
    sequences = result.study.sequences
    return replace(result.study, sequences={n: change(sequences[n]) for n in names or sequences})


def overlap(result, reference):
    """Of the whole tumour, in world space."""
    found = Volume(result.mask, result.source.grid).on(reference.source.grid, labels=True)
    return dice(found > 0, reference.mask > 0)


@pytest.mark.parametrize(("region", "least"), [(0, 0.85), (1, 0.7), (2, 0.7)])
def test_the_shipped_model_finds_the_experts_tumour(glioma, glioma_result, region, least):
    truth = read_labels(next(glioma.glob("*seg*"))).voxels
    assert dice(nested(glioma_result.mask)[region], nested(truth)[region]) > least


def test_a_prepared_study_is_left_as_it_is(glioma_result):
    assert not glioma_result.warnings
    assert not glioma_result.head.stripped
    assert not glioma_result.head.motion


def test_the_measurements_are_those_of_the_mask(glioma_result):
    described, mask = glioma_result.to_dict(), glioma_result.mask
    assert {s["label"]: s["size"] for s in described["segments"]} == {
        label: pytest.approx((mask == label).sum() / 1000, abs=0.01) for label in (1, 2, 3)
    }
    assert list(described["volumes_ml"].values()) == pytest.approx(
        nested(mask).sum(axis=(1, 2, 3)) / 1000, abs=0.02
    )
    assert described["reference"] == "t1ce"


def test_another_axis_order(brain_model, glioma_result, tmp_path):
    for name, volume in glioma_result.study.sequences.items():
        axes = (2, 0, 1) if name == "t1ce" else (1, 0, 2)
        write_nifti(tmp_path / f"{name}.nii", reordered(volume, axes, (True, False, name == "t2")))
    result = brain_model.segment(tmp_path)
    assert overlap(result, glioma_result) >= 0.99
    assert result.to_dict()["lesions"] == glioma_result.to_dict()["lesions"]
    result.save(tmp_path / "mask.nii.gz")
    mask, image = (nibabel.load(tmp_path / name) for name in ("mask.nii.gz", "t1ce.nii"))
    assert mask.shape == image.shape
    assert np.allclose(mask.affine, image.affine)
    with pytest.raises(textseg.InputError, match="is an input"):
        result.save(tmp_path / "flair.nii")


def test_a_mirrored_study_has_the_other_side(brain_model, right_frontal):
    mirror = np.diag([-1, 1, 1, 1])
    sequences = {name: volume.moved(mirror) for name, volume in right_frontal.sequences.items()}
    result = brain_model.segment(replace(right_frontal, sequences=sequences))
    assert [lesion.side for lesion in result.lesions] == ["left"]


def test_thick_slices(brain_model, glioma_result):
    result = brain_model.segment(changed(glioma_result, lambda volume: thick_slices(volume, 5)))
    assert result.mask.shape == (31, 240, 240)
    assert overlap(result, glioma_result) >= 0.85
    assert result.volumes["whole_tumor"] == pytest.approx(
        glioma_result.volumes["whole_tumor"], 0.15
    )


def test_sequences_that_moved_are_registered(brain_model, glioma_result):
    sequences = dict(glioma_result.study.sequences)
    centre = centre_of(sequences["t2"])
    sequences["flair"] = thick_slices(sequences["flair"], 4).moved(
        motion((6, -4, 12), (8, -5, 6), centre)
    )
    turned = sequences["t2"].moved(motion((-3, 0, 2), (0, 4, 0), centre))
    sequences["t2"] = Volume(turned.on(sequences["t2"].grid), sequences["t2"].grid)
    result = brain_model.segment(replace(glioma_result.study, sequences=sequences))
    assert overlap(result, glioma_result) >= 0.93
    assert set(result.head.motion) == {"t2", "flair"}
    assert "sequences_moved" in codes(result)


def test_a_skull_is_removed(brain_model, glioma_result):
    def with_scalp(volume):
        volume = volume.thinned(2)
        brain = ndimage.binary_fill_holes(volume.voxels != 0)
        depth = 2 * ndimage.distance_transform_edt(~brain)
        bright = np.median(volume.voxels[brain])
        voxels = volume.voxels + bright * (
            1.5 * ((depth > 8) & (depth < 16)) + 0.08 * ~brain * (depth < 16)
        )
        return Volume(voxels, volume.grid)

    result = brain_model.segment(changed(glioma_result, with_scalp, ["t1ce", "flair"]))
    assert result.to_dict()["skull_removed"]
    assert overlap(result, glioma_result) >= 0.8


def test_without_contrast_no_enhancement_is_claimed(brain_model, glioma_result):
    result = brain_model.segment(changed(glioma_result, lambda v: v, ["t1", "t2", "flair"]))
    assert overlap(result, glioma_result) >= 0.9
    assert 3 not in result.mask
    assert result.volumes["enhancing"] is None
    assert result.to_dict()["reference"] == "t1"
    assert "Enhancement is not assessed" in dict(result.warnings)["missing_sequences"]


@pytest.mark.parametrize("shape", ["cube", "noise"])
def test_a_volume_without_a_brain_is_refused(brain_model, tmp_path, shape):
    voxels = np.random.default_rng(0).integers(50, 200, (60, 60, 60)).astype(np.int16)
    if shape == "cube":
        voxels = np.pad(voxels[:30, :30, :30], 15)
    path = write_nifti(
        tmp_path / "t1.nii", Volume(voxels, Grid.from_affine(np.diag([3, 3, 3, 1]), (60,) * 3))
    )
    with pytest.raises(textseg.InputError, match="No brain"):
        brain_model.segment(path)


@pytest.mark.parametrize("enhanced", [False, True])
def test_dicom_in_and_out(brain_model, glioma_result, tmp_path, enhanced):
    box = bounding_box(glioma_result.study.sequences["t1ce"].voxels != 0, margin=3)
    oblique = motion((10, 5, -15), (3, 4, 5))
    for number, name in enumerate(["t1ce", "flair"], start=1):
        volume = thick_slices(glioma_result.study.sequences[name][box], 3).moved(oblique)
        volume = Volume(volume.voxels * (2000 / volume.voxels.max()), volume.grid)
        (write_enhanced if enhanced else write_series)(
            tmp_path / name, volume, number, DESCRIPTIONS[name]
        )
    result = brain_model.segment(tmp_path)
    back = Volume(result.mask, result.source.grid).moved(np.linalg.inv(oblique))
    assert dice(back.on(glioma_result.source.grid, labels=True) > 0, glioma_result.mask > 0) >= 0.85

    result.save(tmp_path / "seg.dcm")
    segmentation = highdicom.seg.segread(tmp_path / "seg.dcm")
    labels = np.zeros_like(result.mask)
    to_index = np.linalg.inv(result.source.grid.affine)
    for frame, pixels in zip(
        segmentation.PerFrameFunctionalGroupsSequence, segmentation.pixel_array, strict=True
    ):
        index = round((to_index @ [*frame.PlanePositionSequence[0].ImagePositionPatient, 1])[2])
        labels[index][pixels > 0] = frame.SegmentIdentificationSequence[0].ReferencedSegmentNumber
    assert np.array_equal(labels, result.mask)
    assert brain_model.segment(tmp_path).segments == result.segments  # its own result is no input


def test_other_outputs(glioma, glioma_result, tmp_path):
    glioma_result.save(tmp_path / "mask.seg.nrrd")
    saved = sitk.ReadImage(tmp_path / "mask.seg.nrrd")
    assert coincide(Grid.of(saved), Grid.of(sitk.ReadImage(next(glioma.glob("*t1c*")))))
    assert np.array_equal(read_labels(tmp_path / "mask.seg.nrrd").voxels, glioma_result.mask)
    glioma_result.save_overlay(tmp_path / "overlay.png")
    picture = np.asarray(Image.open(tmp_path / "overlay.png")).astype(int)
    for plane in np.split(picture[:420, :1260], 3, axis=1):
        assert (np.ptp(plane, axis=2) > 25).mean() > 0.01
    for name, reason in (("mask.png", "cannot hold a volume"), ("mask.dcm", "needs a DICOM")):
        with pytest.raises(textseg.InputError, match=reason):
            glioma_result.save(tmp_path / name)
        assert not (tmp_path / name).exists()


def test_a_study_is_read_again_when_a_file_changes(brain_model, tmp_path):
    path = write_nifti(tmp_path / "flair.nii", phantom(100))
    first = brain_model.segment(tmp_path).study
    assert brain_model.segment(tmp_path, "Glioma.").study is first
    write_nifti(path, phantom(200))
    assert brain_model.segment(tmp_path).study.sequences["flair"].voxels.max() > 200
