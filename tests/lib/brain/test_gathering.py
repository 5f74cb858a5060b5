"""Sequences are found by name or header, or the study is refused with the reason."""

from pathlib import Path

import nibabel
import numpy as np
import pytest
import SimpleITK as sitk

import textseg
from textseg.brain.naming import sequence_named, sequence_of_file
from textseg.brain.study import read_brain_study
from textseg.volume import Volume
from textseg_training.brain.protocols import motion, thick_slices
from volumes import DESCRIPTIONS, coincide, phantom, write_enhanced, write_nifti, write_series

LEVELS = {"t1": 100, "t1ce": 200, "t2": 300, "flair": 400}


def levels(study):
    return {name: int(volume.voxels.max()) // 100 * 100 for name, volume in study.sequences.items()}


def refused(images, match):
    with pytest.raises(textseg.InputError, match=match):
        read_brain_study(images)


@pytest.mark.parametrize(
    ("name", "sequence"),
    [
        ("BraTS20_Training_001_t1.nii", "t1"),
        ("BraTS20_Training_001_T1CE.NII.GZ", "t1ce"),
        ("BraTS20_Training_001_seg.nii.gz", "other"),
        ("BraTS-GLI-00000-000-t1n.nii.gz", "t1"),
        ("BraTS-GLI-00000-000-t1c.nii.gz", "t1ce"),
        ("BraTS-GLI-00000-000-t2f.nii.gz", "flair"),
        ("BraTS-GLI-00000-000-t2w.nii.gz", "t2"),
        ("sub-01_ses-post_T1w.nii.gz", "t1"),
        ("sub-01_ce-gad_T1w.nii.gz", "t1ce"),
        ("sub-01_ses-1_acq-highres_ce-Gd_rec-norm_run-01_T1w.nii.gz", "t1ce"),
        ("sub-01_FLAIR.nii.gz", "flair"),
        ("sub-01_T2starw.nii.gz", "other"),
        ("sub-01_dwi.nii.gz", "other"),
        ("CT1_reorient_bet.nii.gz", "t1ce"),
        ("T1_reorient_bet_mask.nii.gz", "other"),
        ("T2 FLAIR.nrrd", "flair"),
        ("t2_tirm_tra_dark-fluid.nii", "flair"),
        ("T1 post.nii", "t1ce"),
        ("t1+c.nii", "t1ce"),
        ("t1_pre.nii", "t1"),
        ("patient_C_t1.nii", "t1"),
        ("postop_t1.nii", "t1"),
        ("T1_AX_POST_GAD_Si_SE_13_se2d1r_t1c.nii.gz", "t1ce"),
        ("FLAIR_AX_SE_IR_5_tir2d1_21_fla.nii.gz", "flair"),
        ("flair.seg.nrrd", "other"),
        ("post-op_t1.nii", "t1"),
        ("pre-op_t1ce.nii", "t1ce"),
        ("native_t1ce.nii", "t1ce"),
        ("Post_Gad_Ax_3D_T1.nii", "t1ce"),
        ("T1_GADO.nii", "t1ce"),
        ("FLAIR_3D_SAG_T2.nii", "flair"),
        ("AX_GRE_T2.nii", "other"),
        ("flair_to_t1.nii", "flair"),
        ("sub-01_space-T1w_FLAIR.nii", "flair"),
        ("t1_brainmask.nii", "other"),
        ("mask_t2.nii", "other"),
        ("scan1.nii", None),
        ("patient2.nii", None),
    ],
)
def test_file_names(name, sequence):
    assert sequence_of_file(Path(name)) == sequence


@pytest.mark.parametrize(
    ("description", "sequence"),
    [
        ("Sag T1 FLAIR", "t1"),
        ("Ax T1 FLAIR +C", "t1ce"),
        ("t1_mprage_sag_p2_iso_KM", "t1ce"),
        ("T1 non-contrast", "t1"),
        ("T1 pre gad", "t1"),
        ("T1 w/o contrast", "t1"),
        ("T1 no fatsat +C", "t1ce"),
        ("T1 post-op", "t1"),
        ("FLAIR MPR", "flair"),
        ("t2_tirm_stir", "other"),
        ("T1 C-SPINE", "other"),
        ("T1W_3D_FFE", "t1"),
        ("T2W_FFE", "other"),
        ("Ax T2* GRE", "other"),
        ("AX T2 POST", "t2"),
        ("t2_spc_da-fl_sag", "flair"),
        ("3-plane localizer", "other"),
        ("T1 post SUB", "other"),
    ],
)
def test_series_descriptions(description, sequence):
    assert sequence_named(description) == sequence


def test_a_folder_a_list_and_a_mapping_agree(tmp_path):
    paths = {n: write_nifti(tmp_path / f"x_{n}.nii.gz", phantom(v)) for n, v in LEVELS.items()}
    write_nifti(tmp_path / "x_seg.nii.gz", phantom())
    (tmp_path / "report.txt").write_text("Glioma.")
    (tmp_path / "._x_t1.nii.gz").write_bytes(b"\0\5\x16\7")
    named = {"FLAIR": paths["flair"], "T1c": paths["t1ce"], "t1": paths["t1"], "t2": paths["t2"]}
    for images in (tmp_path, str(tmp_path), list(paths.values())[::-1], named):
        assert levels(read_brain_study(images)) == LEVELS
    assert levels(read_brain_study({"t1": None, "t2": paths["t1"]})) == {"t2": 100}


def test_doubt_is_never_settled_by_a_guess(tmp_path):
    first, second = (write_nifti(tmp_path / f"{n}_t1.nii", phantom()) for n in "ab")
    refused(tmp_path, r"Several .* T1: a_t1.nii; b_t1.nii\. Name each")
    refused([first, write_nifti(tmp_path / "scan.nii", phantom())], r"scan\.nii\. Name each")
    refused({"t1": first, "t2": first}, "given twice")
    refused({"dwi": second}, "no sequence 'dwi'")
    refused({}, "at least one")
    others = [write_nifti(tmp_path / n, phantom()) for n in ("sub-1_T1w.nii", "sub-2_T2w.nii")]
    refused(others, "more than one patient")


@pytest.mark.parametrize(
    "names", [("sub-1_ses-1_T1w", "sub-1_ses-2_T2w"), ("patient01_t1", "patient02_flair")]
)
def test_two_visits_or_patients_are_not_merged(tmp_path, names):
    refused([write_nifti(tmp_path / f"{n}.nii", phantom()) for n in names], "more than one")


def test_a_sidecar_tells_of_contrast(tmp_path):
    write_nifti(tmp_path / "sub-1_T1w.nii.gz", phantom(200))
    (tmp_path / "sub-1_T1w.json").write_text('{"ContrastBolusIngredient": "GADOLINIUM"}')
    assert levels(read_brain_study(tmp_path)) == {"t1ce": 200}


def test_an_earlier_result_in_the_folder_is_passed_over_and_may_be_replaced(tmp_path):
    flair = write_nifti(tmp_path / "flair.nii", phantom(400))
    write_nifti(tmp_path / "out.nii", Volume((phantom().voxels > 0).astype("u1"), phantom().grid))
    assert read_brain_study(tmp_path).paths == (flair,)


def test_a_thin_slab_does_not_displace_the_whole_head(tmp_path):
    write_series(tmp_path / "a", thick_slices(phantom(200), 2), 1, "T1 +C")
    write_series(tmp_path / "b", phantom(300)[20:40, 0:999, 0:999], 2, "T1 +C inner ears")
    assert levels(read_brain_study(tmp_path)) == {"t1ce": 200}


def test_channels_need_names(tmp_path):
    refused(write_nifti(tmp_path / "x_t1_post_t2.nii", phantom(), phantom()), "does not guess")
    order = ["flair", "t1", "t1ce", "t2"]
    volumes = [phantom(LEVELS[name]) for name in order]
    nameless = write_nifti(tmp_path / "case.nii", *volumes)
    refused(nameless, "does not guess")
    refused({"t1,t2": nameless}, "there are 4")
    vector = sitk.Compose([volume.grid.image(volume.voxels) for volume in volumes])
    vector.SetMetaData("channels", "FLAIR T1w T1gd T2w")
    sitk.WriteImage(vector, tmp_path / "vector.nrrd")
    for images in (
        {",".join(order): nameless},
        write_nifti(tmp_path / "case_flair_t1_t1ce_t2.nii", *volumes),
        write_nifti(tmp_path / "noted.nii", *volumes, description=",".join(order)),
        tmp_path / "vector.nrrd",
    ):
        assert levels(read_brain_study(images)) == LEVELS


def test_a_blank_sequence_is_a_missing_one(tmp_path):
    blank = Volume(phantom().voxels * 0, phantom().grid)
    stacked = write_nifti(tmp_path / "x_t1ce_flair.nii", blank, phantom(400))
    study = read_brain_study(stacked)
    assert (levels(study), study.reference) == ({"flair": 400}, "flair")


def test_dicom_series_are_sorted_placed_and_told_apart(tmp_path):
    oblique = motion((12, -7, 20), (5, 9, -30))
    for number, (name, level) in enumerate(LEVELS.items(), start=2):
        write_series(
            tmp_path / str(number), phantom(level).moved(oblique), number, DESCRIPTIONS[name]
        )
    write_series(tmp_path / "1", phantom(), 1, "AAHead_Scout")
    write_series(tmp_path / "9", phantom(), 9, "T1 +C cor", ImageType=["DERIVED", "SECONDARY"])
    study = read_brain_study(tmp_path)
    assert levels(study) == LEVELS
    assert coincide(study.sequences["t1"].grid, phantom().moved(oblique).grid)
    assert np.array_equal(study.sequences["t1"].voxels, phantom().voxels)
    assert levels(read_brain_study({"t2": f"{tmp_path}#5"})) == {"t2": 400}


def test_the_thinnest_series_of_a_sequence_is_chosen_but_not_one_of_twins(tmp_path):
    write_series(tmp_path / "a", thick_slices(phantom(200), 2), 1, "T1 +C")
    write_series(tmp_path / "b", phantom(300), 2, "T1 +C thin")
    assert levels(read_brain_study(tmp_path)) == {"t1ce": 300}
    write_series(tmp_path / "c", phantom(400), 3, "T1 +C repeat")
    refused(tmp_path, 'series 2 "T1 .C thin"; series 3')


def test_headers_name_what_descriptions_do_not(tmp_path):
    tags = {
        "t1": {"RepetitionTime": 500, "EchoTime": 10},
        "t1ce": {"RepetitionTime": 500, "EchoTime": 10, "ContrastBolusAgent": "Gadovist"},
        "t2": {"RepetitionTime": 4000, "EchoTime": 100},
        "flair": {"RepetitionTime": 9000, "EchoTime": 110, "InversionTime": 2500},
    }
    for number, (name, level) in enumerate(LEVELS.items()):
        write_series(tmp_path / name[::-1], phantom(level), number, "", **tags[name])
    assert levels(read_brain_study(tmp_path)) == LEVELS


def test_an_enhanced_file(tmp_path):
    study = read_brain_study(write_enhanced(tmp_path / "IM1", phantom(), 1, "FLAIR"))
    assert coincide(study.sequences["flair"].grid, phantom().grid)
    assert np.array_equal(study.sequences["flair"].voxels, phantom().voxels)


def test_faulty_dicom_is_refused(tmp_path):
    write_series(tmp_path / "ct", phantom(), 1, "Head", Modality="CT")
    refused(tmp_path / "ct", "modality CT")
    write_series(tmp_path / "two/a", phantom(), 1, "T1")
    write_series(tmp_path / "two/b", phantom(), 2, "FLAIR", PatientID="2")
    refused(tmp_path / "two", "more than one patient")
    write_series(tmp_path / "gap", phantom(), 1, "T1")[30].unlink()
    refused(tmp_path / "gap", "missing slices")
    cut = write_series(tmp_path / "cut", phantom(), 1, "T1")[30]
    cut.write_bytes(cut.read_bytes()[:-999])
    refused(tmp_path / "cut", "truncated or damaged")


def test_faulty_arrays_are_refused(tmp_path, film_png):
    hounsfield = Volume(np.where(phantom().voxels, 35, -1000).astype(np.int16), phantom().grid)
    refused(write_nifti(tmp_path / "t1.nii", hounsfield), "values of a CT")
    whole = write_nifti(tmp_path / "t2.nii.gz", phantom())
    whole.write_bytes(whole.read_bytes()[:-2000])
    refused(whole, "truncated or damaged")
    nibabel.save(nibabel.Nifti1Image(phantom().voxels, None), tmp_path / "flair.nii")
    refused(tmp_path / "flair.nii", "left and right are unknown")
    refused(film_png, "no NIfTI, NRRD or DICOM")
    refused(tmp_path / "absent.nii", "Cannot read")
    refused(42, "Give the paths")
    huge = nibabel.Nifti1Header()
    huge.set_data_shape((1000, 1000, 1000))
    (tmp_path / "t1ce.nii").write_bytes(huge.binaryblock + bytes(200))
    refused(tmp_path / "t1ce.nii", "too large")
