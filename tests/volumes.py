"""Brain volumes in the forms that they come in."""

import nibabel
import numpy as np
from pydicom import Dataset, uid
from scipy import ndimage

from support import write_dicom
from textseg.brain import atlas
from textseg.brain.study import BrainStudy
from textseg.grid import RAS_TO_LPS, Grid
from textseg.volume import Volume
from textseg_training.brain.protocols import motion

DESCRIPTIONS = {"t1": "t1_mprage_tra", "t1ce": "AX T1 +C", "t2": "Ax T2 FSE", "flair": "T2_FLAIR"}

NAMES = [f"BraTS20_Training_00{number}" for number in range(1, 6)]


def dice(one, other):
    return 2 * np.count_nonzero(one & other) / (np.count_nonzero(one) + np.count_nonzero(other))


def write_nifti(path, *volumes, description=""):
    """Several volumes make a 4D file."""
    voxels = np.stack([volume.voxels.T for volume in volumes], axis=-1)
    voxels = voxels if len(volumes) > 1 else voxels[..., 0]
    image = nibabel.Nifti1Image(voxels, RAS_TO_LPS @ volumes[0].grid.affine)
    image.header["descrip"] = description
    path.parent.mkdir(parents=True, exist_ok=True)
    nibabel.save(image, path)
    return path


def phantom(value=100):
    """The atlas's brain at 3 mm, with a texture."""
    distances = atlas._atlas()[1]
    texture = np.random.default_rng(0).integers(0, 20, distances.voxels.shape)
    return Volume(((distances.voxels < 0) * (value + texture)).astype(np.int16), distances.grid)


def series_tags(number, description, **tags):
    return {
        "SOPClassUID": uid.MRImageStorage,
        "Modality": "MR",
        "PatientID": "1",
        "StudyInstanceUID": "1.2.3",
        "FrameOfReferenceUID": "1.2.4",
        "SeriesInstanceUID": f"1.2.5.{number}",
        "SeriesNumber": number,
        "SeriesDescription": description,
    } | tags


def slice_geometry(volume, index):
    grid = volume.grid
    return {
        "ImagePositionPatient": np.round(grid.affine @ [0, 0, index, 1], 4)[:3].tolist(),
        "ImageOrientationPatient": np.round(grid.direction, 6).reshape(3, 3).T[:2].ravel().tolist(),
        "PixelSpacing": np.round(grid.spacing[1::-1], 6).tolist(),
        "SliceThickness": round(grid.spacing[2], 6),
    }


def write_series(folder, volume, number, description, **tags):
    """One file for each slice, named in no useful order."""
    folder.mkdir(parents=True, exist_ok=True)
    names = np.random.default_rng(number).permutation(len(volume.voxels))
    return [
        write_dicom(
            folder / f"IM{name}",
            volume.voxels[index].astype(np.int16),
            **series_tags(number, description, **tags) | slice_geometry(volume, index),
        )
        for index, name in enumerate(names)
    ]


def write_enhanced(path, volume, number, description):
    """One multi-frame file, with its slices in reverse."""

    def group(**sequences):
        item = Dataset()
        for keyword, tags in sequences.items():
            setattr(item, keyword, [Dataset()])
            item[keyword][0].update(tags)
        return item

    def part(index, *keywords):
        return {keyword: slice_geometry(volume, index)[keyword] for keyword in keywords}

    count, rows, columns = volume.voxels.shape
    shared = group(
        PlaneOrientationSequence=part(0, "ImageOrientationPatient"),
        PixelMeasuresSequence=part(0, "PixelSpacing", "SliceThickness"),
    )
    frames = [group(PlanePositionSequence=part(i, "ImagePositionPatient")) for i in range(count)]
    tags = series_tags(
        number,
        description,
        SOPClassUID=uid.EnhancedMRImageStorage,
        NumberOfFrames=count,
        Rows=rows,
        Columns=columns,
        SharedFunctionalGroupsSequence=[shared],
        PerFrameFunctionalGroupsSequence=frames[::-1],
    )
    return write_dicom(path, volume.voxels[::-1].astype(np.int16), **tags)


def transplanted(head, labels, *, keep):
    """The head in the atlas's pose, with its tumour copied or moved to the right frontal lobe."""
    grid = Grid.from_affine(motion(shift=(-80, -100, -80)), (160, 200, 160))

    def posed(volume):
        return volume.moved(head.placement.matrix).on(grid)

    tumour = posed(Volume(labels.voxels > 0, labels.grid)) > 0.5
    weight = (2 * ndimage.gaussian_filter(tumour.astype(np.float32), 2.5)).clip(0, 1)
    shift = np.rint(np.array([105, 70, 48]) - ndimage.center_of_mass(tumour)).astype(int)
    brain = posed(Volume(head.brain, head.grid)) > 0.5
    sequences = {}
    for name, values in head.sequences.items():
        values = posed(Volume(values, head.grid))
        copy, into = (np.roll(array, shift, (0, 1, 2)) for array in (values, weight * brain))
        if not keep:
            healthy = np.roll(values, -shift * [1, 1, -1], (0, 1, 2))
            values += weight * (np.where(healthy > 0, healthy, np.median(values[brain])) - values)
        sequences[name] = Volume((values + into * (copy - values)) * brain, grid)
    return BrainStudy(sequences)


def coincide(grid, other):
    return grid.size == other.size and np.allclose(grid.affine, other.affine, atol=1e-3)
