"""Helpers that several test files use."""

import csv

import numpy as np
from pydicom import Dataset, uid
from pydicom.dataset import FileMetaDataset
from pydicom.encaps import encapsulate

BOTH_LUNGS = "Opacities in the middle and lower zones of both lungs."


def agreement(mask, other):
    """Dice of two label maps, in which a pixel counts only with the same label."""
    return 2 * ((mask == other) & (mask > 0)).sum() / ((mask > 0).sum() + (other > 0).sum())


def codes(result):
    return [warning.code for warning in result.warnings]


def write_dicom(path, pixels, syntax=uid.ExplicitVRLittleEndian, frame=None, **tags):
    """A minimal DX file. `frame` is the compressed form of `pixels`."""
    dataset = Dataset()
    dataset.file_meta = FileMetaDataset()
    dataset.file_meta.TransferSyntaxUID = syntax
    dataset.is_little_endian = True
    dataset.is_implicit_VR = syntax == uid.ImplicitVRLittleEndian
    bits = 8 * pixels.itemsize
    dataset.update(
        {
            "SOPClassUID": uid.DigitalXRayImageStorageForPresentation,
            "SOPInstanceUID": uid.generate_uid(),
            "StudyInstanceUID": uid.generate_uid(),
            "SeriesInstanceUID": uid.generate_uid(),
            "Modality": "DX",
            "Rows": pixels.shape[0],
            "Columns": pixels.shape[1],
            "SamplesPerPixel": 1,
            "PhotometricInterpretation": "MONOCHROME2",
            "BitsAllocated": bits,
            "BitsStored": bits,
            "HighBit": tags.get("BitsStored", bits) - 1,
            "PixelRepresentation": int(pixels.dtype.kind == "i"),
        }
        | tags
    )
    content = encapsulate([frame]) if frame else np.ascontiguousarray(pixels).tobytes()
    dataset.add_new("PixelData", "OB" if frame else "OW", content)
    dataset.save_as(path, write_like_original=False)
    return path


def train_command(manifest, out, settings, preset="compact"):
    changes = [word for setting in settings for word in ("--set", setting)]
    return ["train", str(manifest), "-o", str(out), "-p", preset, *changes]


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
