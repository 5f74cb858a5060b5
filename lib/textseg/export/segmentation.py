"""A DICOM Segmentation in the source's study."""

from __future__ import annotations

import copy
import re
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

from textseg.errors import InputError

if TYPE_CHECKING:
    from textseg.result import Result

_DATE = r"\d{4}(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])"
# The standard lets these be empty, but not missing or malformed as anonymisers leave them.
_MAY_BE_EMPTY = {
    "PatientID": ".*",
    "PatientName": ".*",
    "PatientBirthDate": _DATE,
    "PatientSex": "[MFO]",
    "AccessionNumber": ".*",
    "StudyID": ".*",
    "StudyDate": _DATE,
    "StudyTime": r"\d{2,6}(\.\d+)?",
    "ReferringPhysicianName": ".*",
}
_SERIES_NUMBER = 900


def write_dicom(result: Result, path: Path) -> None:
    import highdicom  # slow, and only needed here
    from pydicom.sr.coding import Code

    if result.study.header is None:
        raise InputError("A DICOM Segmentation needs a DICOM input. Save as .nrrd or .nii.gz.")
    source = copy.deepcopy(result.study.header)
    with warnings.catch_warnings(action="ignore"):
        source.decode()
    for keyword, form in _MAY_BE_EMPTY.items():
        if keyword not in source or not re.fullmatch(form, str(source.get(keyword))):
            setattr(source, keyword, "")
    # A projection has no thickness, and no place in a frame of reference.
    for keyword in ("FrameOfReferenceUID", "PixelSpacing"):
        source.pop(keyword, None)

    algorithm = highdicom.AlgorithmIdentificationSequence(
        f"textseg {result.model}",
        Code("123110", "DCM", "Artificial Intelligence"),
        result.model_version,
    )
    lungs = {
        1: Code("3341006", "SCT", "Right lung"),
        2: Code("44029006", "SCT", "Left lung"),
    }
    descriptions = [
        highdicom.seg.SegmentDescription(
            segment_number=label,
            segment_label=name,
            segmented_property_category=Code(
                "49755003", "SCT", "Morphologically Abnormal Structure"
            ),
            segmented_property_type=Code("112033", "DCM", "Abnormal opacity"),
            algorithm_type="AUTOMATIC",
            algorithm_identification=algorithm,
            anatomic_regions=[lungs[label]],
        )
        for label, name in result.labels.items()
    ]
    try:
        with warnings.catch_warnings(action="ignore"):  # they quote the patient's name
            segmentation = highdicom.seg.Segmentation(
                source_images=[source],
                pixel_array=result.mask[None],
                segmentation_type="BINARY",
                segment_descriptions=descriptions,
                series_instance_uid=highdicom.UID(),
                series_number=_SERIES_NUMBER,
                sop_instance_uid=highdicom.UID(),
                instance_number=1,
                manufacturer="textseg",
                manufacturer_model_name=result.model,
                software_versions=result.model_version,
                device_serial_number="none",
                series_description="textseg (automatic, research only)",
                omit_empty_frames=False,
            )
    except (AttributeError, ValueError) as error:
        raise InputError(
            f"The header of {result.study.path.name} lacks valid UIDs or other fields that a DICOM "
            "Segmentation needs. Save as .nrrd or .nii.gz."
        ) from error
    segmentation.PatientOrientation = source.get("PatientOrientation", "")
    segmentation.SpecificCharacterSet = "ISO_IR 192"
    segmentation.save_as(path, write_like_original=False)
