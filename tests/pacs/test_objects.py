"""Results as DICOM objects, checked by other people's programs."""

import subprocess

import highdicom
import numpy as np
import pydicom
import pytest
import SimpleITK as sitk

from archive import NAME, faults, study_tags, texts, tool, write_brain, write_film, write_report
from textseg.dicom.reports import newest_report
from textseg.grid import Grid
from textseg.volume import Volume
from textseg_app.cli import main
from textseg_app.sample import SAMPLE_IMAGE
from textseg_training.brain.protocols import motion, reordered
from volumes import phantom, write_enhanced

FILES = ("segmentation.dcm", "measurements.dcm", "picture.dcm")
UNTIDY = {"PatientSex": "U", "PatientBirthDate": "00000000", "PatientAge": "old", "StudyDate": ""}


def saved(result, folder):
    result.save_dicom(folder)
    assert {name: faults(folder / name) for name in FILES} == {name: [] for name in FILES}
    return [pydicom.dcmread(folder / name) for name in FILES]


@pytest.mark.filterwarnings("ignore:Invalid value")
def test_a_radiograph_with_an_untidy_header(model, film, tmp_path):
    study = study_tags(**UNTIDY)
    result = model.segment(write_film(tmp_path, film, study), "Right basal opacity. Left effusion.")
    segmentation, measurements, picture = saved(result, tmp_path / "out")
    for dataset in (segmentation, measurements, picture):
        assert (dataset.PatientName, dataset.StudyInstanceUID) == (NAME, study["StudyInstanceUID"])
        assert "research only" in dataset.SeriesDescription
    assert np.array_equal(segmentation.pixel_array[0], result.mask == 1)
    (group,) = highdicom.sr.srread(
        tmp_path / "out" / FILES[1]
    ).content.get_volumetric_roi_measurement_groups()
    assert group.get_measurements()[0].value == result.segments[0].size.value
    assert group.finding_sites[0].laterality.meaning == "Right"
    assert "Not assessed: effusion" in texts(measurements)
    assert "left" in texts(measurements).partition("unreported")[2]
    assert np.ptp(picture.pixel_array, axis=2).any()


def test_a_real_cr_with_no_finding(model, tmp_path):
    result = model.segment(SAMPLE_IMAGE, "The lungs are clear.")
    segmentation, measurements, _ = saved(result, tmp_path)
    assert not segmentation.pixel_array.any()
    assert "Looked for: right lung opacity, left lung opacity. Nothing else" in texts(measurements)


@pytest.mark.parametrize("flips", [(False, False, False), (True, False, True)])
def test_dcmqi_reads_back_an_oblique_brain(brain_model, right_frontal, tmp_path, flips):
    def change(volume):
        return reordered(volume, (0, 1, 2), flips).moved(motion((14, -6, 9), (20, 5, -40)))

    write_brain(tmp_path / "in", right_frontal, study_tags(), change)
    result = brain_model.segment(tmp_path / "in", "Right frontal glioma.")
    _, measurements, _ = saved(result, tmp_path)
    assert "Lesion: right frontal" in texts(measurements)
    arguments = ["--inputDICOM", tmp_path / FILES[0], "--outputDirectory", tmp_path, "-t", "nrrd"]
    subprocess.run([tool("segimage2itkimage"), *arguments], check=True, capture_output=True)
    for label in (1, 2, 3):
        image = sitk.ReadImage(tmp_path / f"{label}.nrrd")
        back = (
            Volume(sitk.GetArrayFromImage(image) > 0, Grid.of(image)).on(result.source.grid) > 0.5
        )
        assert back.any()
        assert np.array_equal(back, result.mask == label)


def test_an_enhanced_brain_with_no_finding(brain_model, tmp_path):
    saved(
        brain_model.segment(write_enhanced(tmp_path / "IM1", phantom(), 1, "FLAIR"), "No mass."),
        tmp_path / "out",
    )


@pytest.mark.parametrize("pdf", [False, True])
def test_a_dicom_report_at_the_command_line(film, tmp_path, capsys, pdf):
    study = study_tags()
    sections = {"History": "Left pneumonia.", "Findings": "Right lower zone opacity."}
    report, out = write_report(tmp_path, study, sections, pdf=pdf), tmp_path / "out"
    arguments = ["-r", report, "-o", out / "mask.png", "--dicom", out, "--json"]
    assert main(["segment", *map(str, [write_film(tmp_path, film, study), *arguments])]) == 0
    assert '"opacity, right lower zone"' in capsys.readouterr().out
    found = [(path, pydicom.dcmread(path)) for path in (report, out / FILES[1])]
    assert "Right lower zone opacity." in newest_report(found)
