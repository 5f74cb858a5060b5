"""What a text asks of the brain model, and what the model then does."""

from functools import partial

import numpy as np
import pytest

import textseg
from support import codes
from textseg.brain.masks import read_labels
from textseg.brain.request import read_request
from textseg.brain.wording import reworded
from textseg.volume import Volume
from textseg_training.brain.protocols import motion
from volumes import dice, transplanted, write_nifti

EVERYTHING = {1, 2, 3}


@pytest.mark.parametrize(
    ("text", "prompt"),
    [
        ("Glioblastoma.", "tumor"),
        ("left frontal", "tumor, left frontal lobe"),
        ("Rt temporo-parietal mass", "tumor, right parietal lobe, right temporal lobe"),
        ("Bifrontal tumour.", "tumor, right frontal lobe, left frontal lobe"),
        ("Lesion in the left thalamus. The right frontal horn is effaced.", "tumor, left thalamus"),
        ("Pontine glioma", "tumor, brainstem"),
        ("History: left frontal glioma. Findings: right insular mass.", "tumor, right insula"),
        (
            "Left occipital mass with mass effect on the right ventricle.",
            "tumor, left occipital lobe",
        ),
        ("No intracranial mass.", ""),
        ("Left-sided weakness due to a right parietal glioma.", "tumor, right parietal lobe"),
        ("Left frontal lesion with both high and low signal.", "tumor, left frontal lobe"),
        (
            "Left frontal and left occipital gliomas. Outline the occipital one.",
            "tumor, left occipital lobe",
        ),
        (
            "Segment the left insular tumour and ignore the right frontal lesion.",
            "tumor, left insula",
        ),
        ("Left frontal mass, consistent with a meningioma.", ""),
        ("Left frontal mass: glioma or metastasis.", "tumor, left frontal lobe"),
    ],
)
def test_places(text, prompt):
    assert textseg.parse_report(text, "brain").to_dict()["prompt"] == prompt


@pytest.mark.parametrize(
    ("text", "labels", "denied"),
    [
        ("enhancing tumour", {3}, set()),
        ("Enhancing tumor only.", {3}, set()),
        ("Segment the enhancing tumour in the left frontal lobe", {3}, set()),
        ("Show only the enhancing part of the left frontal mass", {3}, set()),
        ("Left frontal glioblastoma. Outline just the oedema.", {2}, set()),
        ("oedema around the tumour", {2}, set()),
        ("necrosis and edema", {1, 2}, set()),
        ("tumour core", {1, 3}, set()),
        ("Segment the tumour without the oedema", {1, 3}, set()),
        ("whole tumour except necrosis", {2, 3}, set()),
        ("Everything but the oedema", {1, 3}, set()),
        ("Normal apart from left frontal oedema.", {2}, set()),
        ("Segment the non-enhancing tumour", {1, 2}, set()),
        ("The enhancing component in the left frontal lobe has grown.", EVERYTHING, set()),
        ("Left frontal mass. No evidence of tumour progression.", EVERYTHING, set()),
        ("Segment the tumour and its oedema", EVERYTHING, set()),
        ("Enhancing mass", EVERYTHING, set()),
        ("Enhancing tumour in the left frontal lobe.", EVERYTHING, set()),
        ("There is oedema around a left frontal mass.", EVERYTHING, set()),
        ("Left frontal tumour only", EVERYTHING, set()),
        ("Non-enhancing left frontal mass.", EVERYTHING, {3}),
        ("Left frontal mass without necrosis or oedema.", EVERYTHING, {1, 2}),
        ("Left frontal mass. Necrosis is not observed.", EVERYTHING, {1}),
    ],
)
def test_parts(text, labels, denied):
    request = read_request(text)
    assert (request.labels, request.denied) == (labels, denied)
    assert request.reach
    assert {f.kind for f in request.findings} <= {"tumor", "edema", "necrosis", "enhancing"}


def test_every_textbrats_report_asks_for_a_whole_tumour(textbrats):
    for row in textbrats:
        request = read_request(row["text"])
        assert request.prompt.startswith("tumor"), row["brats2020_id"]
        assert request.labels == EVERYTHING, row["brats2020_id"]


@pytest.mark.parametrize(
    ("signal", "marks"),
    [
        ("Left frontal FLAIR hyperintensity.", True),
        ("No abnormal T2 or FLAIR hyperintensity.", False),
        ("The hyperintensity has resolved.", False),
    ],
)
def test_no_enhancing_tumour_leaves_room_for_one_that_does_not_enhance(signal, marks):
    assert bool(textseg.parse_report(f"{signal} No enhancing tumour.", "brain").reach) == marks


def test_the_papers_kinds_of_text():
    text = "A bright lesion in the left frontal lobe. No necrosis."
    assert reworded(text, "location") == "Tumor is in the left frontal lobe."
    assert reworded(text, "features") == "A bright lesion in the lobe. No necrosis."


@pytest.fixture(scope="module")
def ask(brain_model, right_frontal):
    return partial(brain_model.segment, right_frontal)


@pytest.fixture(scope="module")
def unprompted(ask):
    return ask("")


def test_no_text(unprompted):
    (lesion,) = unprompted.to_dict()["lesions"]
    assert (lesion["side"], lesion["regions"][0]) == ("right", "frontal")
    assert not unprompted.warnings


@pytest.mark.parametrize(
    ("text", "warnings"),
    [
        ("Glioma.", []),
        ("Enhancing mass in the right frontal region.", []),
        ("Non-enhancing right frontal mass.", ["unreported"]),
        ("right frontal glioma. Old cerebellar infarct.", ["unsupported_finding"]),
        ("Headache and seizures.", ["no_findings_in_text"]),
        (
            "Findings: right frontal mass. Impression: left frontal glioma.",
            ["report_inconsistent"],
        ),
    ],
)
def test_the_whole_tumour_is_marked(ask, unprompted, text, warnings):
    result = ask(text)
    assert codes(result) == warnings
    assert all(dice(result.mask == n, unprompted.mask == n) > 0.9 for n in EVERYTHING)


@pytest.mark.parametrize(
    ("text", "warnings"),
    [
        ("Normal MRI of the brain.", {"unreported"}),
        ("left frontal glioma.", {"not_seen", "side_mismatch", "unreported"}),
        ("Mass in the right cerebellum.", {"not_seen", "unreported"}),
        (
            "right frontal meningioma with surrounding oedema.",
            {"unsupported_finding", "unreported"},
        ),
    ],
)
def test_nothing_is_marked_and_the_tumour_is_pointed_out(ask, text, warnings):
    result = ask(text)
    assert set(codes(result)) == warnings
    assert not result.mask.any()


def test_a_part_or_a_limit(ask, unprompted):
    part = ask("enhancing tumour only")
    assert set(np.unique(part.mask)) == {0, 3}
    assert dice(part.mask == 3, unprompted.mask == 3) > 0.95
    assert "oedema" in dict(part.warnings)["unreported"]
    rest = ask("Segment the tumour except the frontal lobe")
    assert not any("frontal" in lesion.regions() for lesion in rest.lesions)
    assert 0 < np.count_nonzero(rest.mask) < 0.6 * np.count_nonzero(unprompted.mask)


def test_noise_is_refused(ask):
    with pytest.raises(textseg.InputError, match="left temporal lobe"):
        ask("Raumforderung links")


def test_a_text_picks_one_of_two_lesions(brain_model, glioma, glioma_result):
    study = transplanted(glioma_result.head, read_labels(next(glioma.glob("*seg*"))), keep=True)
    assert len(brain_model.segment(study).lesions) == 2
    for text, side in (("The frontal tumour only", "right"), ("Pontine glioma", "bilateral")):
        picked = brain_model.segment(study, text)
        assert [lesion.side for lesion in picked.lesions] == [side]
        assert codes(picked) == ["unreported"]


def test_a_tumour_is_not_cut_at_the_midline(brain_model, glioma_result):
    result = brain_model.segment(glioma_result.study, "Left pontine glioma.")
    assert dice(result.mask > 0, glioma_result.mask > 0) > 0.95
    assert not result.warnings


def test_a_draft_reads_back_as_the_mask_it_describes(brain_model, glioma, glioma_result, tmp_path):
    mask = next(glioma.glob("*seg*"))
    draft = brain_model.describe(mask, glioma)
    for part in ("The lesion is in", "high on FLAIR", "Oedema is in", "Necrosis is", "Mass effect"):
        assert part in draft
    result = brain_model.segment(glioma_result.study, draft)
    assert not result.warnings
    assert dice(result.mask > 0, glioma_result.mask > 0) > 0.95

    elsewhere = Volume(glioma_result.mask, glioma_result.source.grid).moved(
        motion(shift=(0, 239, 0))
    )
    with pytest.raises(textseg.InputError, match="does not lie on"):
        brain_model.describe(write_nifti(tmp_path / "seg.nii", elsewhere), glioma)
    with pytest.raises(textseg.InputError, match="holds the value"):
        brain_model.describe(next(glioma.glob("*t1c*")), glioma)
