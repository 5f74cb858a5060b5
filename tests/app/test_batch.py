"""`textseg batch`, here and on a Dask cluster of real processes."""

import json
import os
import shutil
import subprocess
import sys

import nibabel
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from servers import Program, free_port, wait_for
from support import BOTH_LUNGS, rows, write_dicom
from textseg_app.batch.cases import Case, with_safe_stems
from textseg_app.batch.folder import find_cases
from textseg_app.cli import main
from volumes import phantom, write_nifti

RIGHT, LEFT = "right lung opacity", "left lung opacity"
COMMAND = [sys.executable, "-m", "textseg_app", "batch"]


def batch(source, out, *options):
    status = main(["batch", str(source), "-o", str(out), *options])
    return status, {row["case"]: row for row in rows(out / "results.csv")}


def films(folder, film_png, count):
    folder.mkdir()
    for number in range(count):
        shutil.copyfile(film_png, folder / f"{number}.png")
    return folder


def test_a_folder_with_reports_and_bad_files(film, film_png, reference, tmp_path):
    archive = films(tmp_path / "in", film_png, 1)
    (archive / "0.txt").write_text(BOTH_LUNGS)
    shutil.copyfile(film_png, archive / "=cmd().png")
    (archive / "=cmd().txt").write_text("Right lung opacity.")
    (archive / "ward").mkdir()
    write_dicom(archive / "ward" / "IM0001", film, ImagerPixelSpacing=[0.8, 0.8])
    (archive / "ward" / "torn.png").write_bytes(film_png.read_bytes()[:500])
    (archive / "ward" / "empty.dcm").touch()

    status, table = batch(archive, archive / "out", "--format", "png", "--overlays")
    assert status == 0
    assert {name: row["status"] for name, row in table.items()} == {
        "0.png": "done",
        "'=cmd().png": "done",
        "ward/IM0001": "done",
        "ward/empty.dcm": "failed",
        "ward/torn.png": "failed",
    }
    assert np.array_equal(Image.open(archive / "out" / table["0.png"]["mask"]), reference.mask)
    assert [int(table["0.png"][s]) for s in (RIGHT, LEFT)] == [
        s.size.value for s in reference.segments
    ]
    assert (table["'=cmd().png"][LEFT], table["'=cmd().png"]["warnings"]) == ("0", "unreported")
    assert table["ward/IM0001"]["unit"] == "cm2"
    assert "damaged" in table["ward/torn.png"]["error"]
    # Its own masks and overlays are not taken for cases.
    assert batch(archive, archive / "out", "--format", "png", "--overlays")[1] == table


def test_brain_studies_are_told_apart(tmp_path):
    names = {
        "a": ["a/t1.nii.gz", "a/flair.nii.gz"],
        "flat/p1": ["flat/p1_t1ce.nii.gz", "flat/p1_t2.nii.gz"],
        "flat/p2": ["flat/p2_t1ce.nii.gz"],
        "deep/er/b": ["deep/er/b/b_t1.nii.gz"],
    }
    for name in [
        *(n for files in names.values() for n in files),
        "a/seg.nii.gz",
        "flat/p1_seg.nii",
    ]:
        write_nifti(tmp_path / name, phantom())
    (tmp_path / "a" / "report.txt").write_text("Glioma.")
    (tmp_path / "flat" / "p2.txt").write_text("Glioma.")
    cases, others = find_cases(tmp_path)
    assert {c.name: set(c.images) for c in cases} == {
        name: {tmp_path / file for file in files} for name, files in names.items()
    }
    assert [case.report and case.report.name for case in cases] == [
        "report.txt",
        None,
        None,
        "p2.txt",
    ]
    assert not others


def test_each_report_stays_with_its_case(film, film_png, tmp_path):
    for name in ("p/ax_flair", "p/sag_t1_post", "p/t2_tse", "q/q1_t1", "q/q1_t2", "torn/t1"):
        write_nifti(tmp_path / f"{name}.nii.gz", phantom())
    shutil.copyfile(film_png, tmp_path / "q" / "q2.png")
    films(tmp_path / "lone", film_png, 1)
    for name in ("p/report.txt", "q/q2.txt", "lone/report.txt", "torn/t1.json"):
        (tmp_path / name).write_text("{")
    whole = write_dicom(tmp_path / "cut", film).read_bytes()
    (tmp_path / "cut").write_bytes(whole[: whole.index(b"\x28\0\x02\0")])
    found = {c.name: (c.report and c.report.name, c.fault) for c in find_cases(tmp_path)[0]}
    assert "damaged" in found.pop("torn/t1.nii.gz")[1]
    assert {name: report for name, (report, _) in found.items()} == {
        "cut": None,
        "lone/0.png": "report.txt",
        "p": "report.txt",
        "q": None,
        "q/q2.png": "q2.txt",
    }


def test_a_row_that_names_another_image_is_done_again(film_png, tmp_path, capsys):
    for folder in "ab":
        os.utime(films(tmp_path / folder, film_png, 1) / "0.png", (0, 0))
        (tmp_path / "list.csv").write_text(f"case,image\nx,{folder}/0.png")
        batch(tmp_path / "list.csv", tmp_path / "out")
    assert "earlier" not in capsys.readouterr().out


def test_a_manifest_of_both_body_parts(film_png, glioma, glioma_result, tmp_path):
    shutil.copyfile(film_png, films(tmp_path / "x", film_png, 0) / "a b.png")
    (tmp_path / "r.txt").write_text("Left lung opacity.")
    flair = next(glioma.glob("*t2f*"))
    lines = [
        "Export of March;;;",
        "Case ID;File;FLAIR;Report",
        '../up;x\\a b.png;;"Right lung opacity; no effusion."',
        ";;;",
        "../UP;x/a b.png;;r.txt",
        f"head;{glioma};;",
        f"plain;;{flair};",
        "gone;x/missing.png;;",
        "blank;;;Pneumonia.",
        "noise;x/a b.png;;qwrtzp xkcd",
    ]
    (tmp_path / "list.csv").write_bytes("\r\n".join(lines).encode("utf-16"))
    status, table = batch(tmp_path / "list.csv", tmp_path / "out")
    assert status == 0
    assert [row["status"] for row in table.values()] == ["done"] * 4 + ["failed"] * 3
    assert [table[name]["mask"] for name in ("../up", "../UP")] == [
        "masks/up.nii.gz",
        "masks/UP-2.nii.gz",
    ]
    assert table["../up"][LEFT] == table["../UP"][RIGHT] == "0"
    mask = nibabel.load(tmp_path / "out" / table["head"]["mask"]).get_fdata().T
    assert np.array_equal(mask, glioma_result.mask)
    assert float(table["head"]["whole tumour"]) == glioma_result.volumes["whole_tumor"]
    assert table["plain"]["enhancing tumour"] == ""  # not assessed, which is not zero
    assert "Row 9" in table["blank"]["error"]


def test_only_what_changed_is_done_again(film_png, tmp_path, capsys):
    archive, out = films(tmp_path / "in", film_png, 4), tmp_path / "out"
    batch(archive, out)
    written = {path: path.stat().st_mtime_ns for path in (out / "masks").iterdir()}
    (archive / "1.txt").write_text("Right lung opacity.")
    (out / "masks" / "2.nii.gz").unlink()
    with (out / "batch.jsonl").open("ab") as journal:
        journal.write(b'\n["masks/3.nii.gz", "torn')
    _, table = batch(archive, out)
    assert "4 of 4 cases, 2 of them earlier" in capsys.readouterr().out
    changed = {path.name for path, time in written.items() if path.stat().st_mtime_ns != time}
    assert changed == {"1.nii.gz", "2.nii.gz"}
    assert table["1.png"][LEFT] == "0" != table["0.png"][LEFT]
    assert {row[RIGHT] for row in batch(archive, out, "-t", "Lungs are clear.")[1].values()} == {
        "0"
    }


def test_earlier_masks_keep_their_names_and_their_folder(film, film_png, tmp_path, capsys):
    archive, out = films(tmp_path / "in", film_png, 1), tmp_path / "out"
    batch(archive, out, "--overlays")
    for name in ("0.jpg", "0.bmp", "L" * 250 + ".png"):
        Image.fromarray(film[:, ::-1]).save(archive / name)
    _, table = batch(archive, out)
    assert [row["status"] for row in table.values()] == ["failed", "done", "done", "done"]
    assert table["0.png"]["mask"] == "masks/0.nii.gz" != table["0.jpg"]["mask"]
    assert not list((out / "overlays").iterdir())
    assert batch(films(tmp_path / "other", film_png, 1), out) == (2, table)
    assert "holds the results for" in capsys.readouterr().err


def test_refusals_lose_nothing(film_png, tmp_path, capsys):
    archive, out = films(tmp_path / "in", film_png, 1), films(tmp_path / "out", film_png, 0)
    (out / "results.csv").write_text("mine")
    for arguments, cause in [
        ([archive, "-o", out], "not from a batch"),
        ([archive, "-o", archive], "another folder"),
        ([out, "-o", tmp_path / "new"], "holds no case"),
        ([out / "results.csv", "-o", tmp_path / "new"], "header row"),
        ([film_png, "-o", tmp_path / "new"], "one image"),
        ([archive, "-o", tmp_path / "new", "--format", "gif"], "must be one of"),
        ([archive, "-o", tmp_path / "new", "-m", "brain"], "No case could be segmented"),
    ]:
        assert main(["batch", *map(str, arguments)]) == 2
        assert cause in capsys.readouterr().err
    assert (out / "results.csv").read_text() == "mine"
    (tmp_path / "new" / "batch.jsonl").write_text(json.dumps({"format_version": 2}))
    assert main(["batch", str(archive), "-o", str(tmp_path / "new")]) == 2
    assert "newer textseg" in capsys.readouterr().err


@given(st.lists(st.text(st.sampled_from("aA./\\:-2 \0é"), max_size=6), max_size=8))
def test_masks_stay_in_their_folder_and_apart(names):
    stems = [case.stem for case in with_safe_stems((Case(n, n, []) for n in names), {})]
    assert len({stem.casefold() for stem in stems}) == len(names)
    assert all(part and part[0] != "." for stem in stems for part in stem.split("/"))
    assert not set("".join(stems)) & set("\\:\0")


def finished(out):
    journal = out / "batch.jsonl"
    return journal.read_bytes().count(b"\n") if journal.exists() else 0


def test_a_killed_run_goes_on(film_png, tmp_path, capsys):
    archive, out = films(tmp_path / "in", film_png, 150), tmp_path / "out"
    with subprocess.Popen([*COMMAND, archive, "-o", out, "--workers", "1"]) as process:
        wait_for(lambda: finished(out) or process.poll() is not None)
        process.kill()
    earlier = finished(out)
    assert 0 < earlier < 150
    _, table = batch(archive, out)
    assert f"150 of 150 cases, {earlier} of them earlier" in capsys.readouterr().out
    assert len({row[RIGHT] for row in table.values()}) == 1
    assert len(list((out / "masks").iterdir())) == 150


def test_a_cluster_outlives_a_killed_worker(film_png, reference, tmp_path):
    distributed = pytest.importorskip("distributed")
    archive, out = films(tmp_path / "in", film_png, 200), tmp_path / "out"
    (archive / "Doe^Jane.png").write_bytes(b"torn")
    dask, port, log = [sys.executable, "-m", "dask"], free_port(), tmp_path / "dask.log"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    address = f"tcp://127.0.0.1:{port}"
    programs = [Program([*dask, "scheduler", *local, "--port", port], port, log).start()]
    try:
        for own in (free_port(), free_port()):
            options = [*local, "--no-nanny", "--nthreads", 1, "--worker-port", own]
            programs.append(Program([*dask, "worker", address, *options], own, log).start())
        command = [*COMMAND, archive, "-o", out, "-t", BOTH_LUNGS, "--scheduler", address]
        with distributed.Client(address) as client, subprocess.Popen(command) as process:
            wait_for(lambda: finished(out) >= 20 or process.poll() is not None)
            busy = sum(map(bool, client.processing().values()))
            programs[1].kill()
            assert finished(out) < 200
        assert (busy, process.returncode) == (2, 0)
    finally:
        for program in programs:
            program.kill()
    table = rows(out / "results.csv")
    assert [row["case"] for row in table if row["status"] != "done"] == ["Doe^Jane.png"]
    assert {row[RIGHT] for row in table} == {str(reference.segments[0].size.value), ""}
    assert len(os.listdir(out / "masks")) == 200
    assert "Doe" not in log.read_text()
    assert BOTH_LUNGS not in log.read_text()
