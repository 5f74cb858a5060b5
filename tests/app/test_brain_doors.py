"""A brain study through the command line and the server."""

import io
import json
import shutil
import sys
import zipfile

import numpy as np
import pytest
import requests
import SimpleITK as sitk

from textseg.grid import Grid
from textseg.volume import Volume
from textseg_app.cli import main
from volumes import coincide, phantom, write_nifti, write_series

SUFFIXES = {"t1": "t1n", "t1ce": "t1c", "t2": "t2w", "flair": "t2f"}


@pytest.fixture(scope="module")
def files(glioma):
    return {name: next(glioma.glob(f"*{suffix}*")) for name, suffix in SUFFIXES.items()}


def test_the_model_follows_from_the_images(files, glioma_result, tmp_path, capsys):
    out = ["-o", str(tmp_path / "mask.nii.gz")]
    assert main(["segment", *map(str, files.values()), *out, "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == glioma_result.to_dict()
    assert main(["segment", f"flair={files['flair']}", *out, "-t", "oedema"]) == 0
    said = capsys.readouterr()
    assert "Label 2, oedema" in said.out
    assert "missing_sequences" in said.err
    assert main(["segment", f"flair={files['flair']}", str(files["t1"]), *out]) == 2
    assert main(["segment", str(files["flair"]), "-m", "cxr", *out]) == 2
    assert "brain model" in capsys.readouterr().err


def test_describe(glioma, film_png, reference, tmp_path, capsys):
    assert main(["describe", str(next(glioma.glob("*seg*"))), str(glioma)]) == 0
    assert "brainstem" in capsys.readouterr().out.split(".")[0]
    reference.save(tmp_path / "mask.png")
    assert main(["describe", str(tmp_path / "mask.png"), str(film_png)]) == 0
    draft = capsys.readouterr().out
    assert "Opacity in the right" in draft
    assert "Opacity in the left" in draft


@pytest.fixture(scope="module")
def server(start_server, glioma, files, tmp_path_factory):
    studies = tmp_path_factory.mktemp("studies")
    shutil.copytree(glioma, studies / "folder")
    for name in ("t1ce", "flair"):
        shutil.copy(files[name], studies / f"loose_{name}.nii.gz")
    (studies / "notes").mkdir()
    started = start_server([sys.executable, "-m", "textseg_app", "serve", "--studies", studies])
    started.studies = studies
    return started


def infer(server, params=None, files=None, **query):
    data = {"params": json.dumps(params or {})}
    url = f"{server.url}/infer/brain"
    return requests.post(url, params={"output": "json"} | query, data=data, files=files)


def listed(server):
    return set(requests.get(f"{server.url}/datastore/", params={"output": "all"}).json()["objects"])


def test_a_study_is_one_case(server, files, glioma_result):
    assert listed(server) == {"folder", "loose"}
    assert infer(server, image="folder").json()["segments"] == glioma_result.to_dict()["segments"]
    assert list(infer(server, image="loose").json()["sequences"]) == ["t1ce", "flair"]
    for case in ("folder", "loose"):
        image = requests.get(f"{server.url}/datastore/image", params={"image": case})
        assert image.content == files["t1ce"].read_bytes()


def test_a_study_is_one_upload(server, files, glioma_result):
    expected = glioma_result.to_dict()["segments"]
    named = [("file", (path.name, path.read_bytes())) for path in files.values()]
    assert infer(server, files=named).json()["segments"] == expected
    nameless = [
        ("files", (f"{n}.nii.gz", p.read_bytes()))
        for n, p in zip("abcd", files.values(), strict=True)
    ]
    session = requests.put(f"{server.url}/session/", files=nameless).json()["session_id"]
    assert "Name each one" in infer(server, session_id=session).json()["detail"]
    sequences = {name: f"{letter}.nii.gz" for name, letter in zip(files, "abcd", strict=True)}
    assert (
        infer(server, {"sequences": sequences}, session_id=session).json()["segments"] == expected
    )
    outside = {"sequences": {"t1": str(files["t1"])}}
    assert "has no file" in infer(server, outside, session_id=session).json()["detail"]


def test_sequences_put_into_the_datastore_join_one_case(server, tmp_path):
    for name in ("t1", "flair"):
        content = write_nifti(tmp_path / "x.nii", phantom(100 + len(name))).read_bytes()
        reply = requests.put(
            f"{server.url}/datastore/image",
            params={"image": f"new_{name}"},
            files={"file": ("x.nii", content)},
        )
        assert reply.json() == {"image": "new"}
    assert list(infer(server, image="new").json()["sequences"]) == ["t1", "flair"]
    blank = write_nifti(tmp_path / "label.nii", Volume(phantom().voxels * 0, phantom().grid))
    requests.put(
        f"{server.url}/datastore/label",
        params={"image": "new"},
        files={"label": ("x.nii", blank.read_bytes())},
    ).raise_for_status()
    archive = zipfile.ZipFile(io.BytesIO(requests.get(f"{server.url}/datastore/dataset").content))
    assert {"image/new_t1.nii", "image/new_flair.nii", "label/new.nii"} <= set(archive.namelist())
    requests.delete(f"{server.url}/datastore/image", params={"id": "new"}).raise_for_status()
    assert not list(server.studies.glob("new*"))


def test_a_dicom_folder_that_arrives_later(server, tmp_path):
    slices = write_series(server.studies / "late" / "a", phantom(), 1, "T1")
    slices += write_series(server.studies / "late" / "b", phantom(), 2, "FLAIR")
    assert "late" in listed(server)
    view = requests.get(f"{server.url}/datastore/image", params={"image": "late"})
    (tmp_path / "view.nrrd").write_bytes(view.content)
    (tmp_path / "mask.nrrd").write_bytes(infer(server, image="late", output="image").content)
    view, mask = (sitk.ReadImage(tmp_path / name) for name in ("view.nrrd", "mask.nrrd"))
    assert coincide(Grid.of(mask), Grid.of(view))
    assert np.array_equal(sitk.GetArrayFromImage(view), phantom().voxels)
    # Both series call their files IM0, IM1 and so on.
    uploaded = infer(server, files=[("file", (path.name, path.read_bytes())) for path in slices])
    assert list(uploaded.json()["sequences"]) == ["t1", "flair"]
    assert (
        requests.delete(f"{server.url}/datastore/image", params={"id": "late"}).status_code == 409
    )
