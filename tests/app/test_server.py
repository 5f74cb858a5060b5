"""`monailabel start_server --app apps/textseg`, with no other flags than a free port."""

import http.client
import json
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import requests
import SimpleITK as sitk
from monailabel.client import MONAILabelClient
from PIL import Image

from support import BOTH_LUNGS, write_dicom

APP = Path(__file__).parents[2] / "apps" / "textseg"
PRIVATE = "Zyxwv"  # stands for a name, in texts and in file names


@pytest.fixture(scope="module")
def server(start_server, film, film_png, tmp_path_factory):
    root = tmp_path_factory.mktemp("site")
    studies = root / "studies"
    studies.mkdir()
    for name in ("film.png", "film.jpg", "photo.jpeg", "p.01.PNG", f"{PRIVATE}.png"):
        Image.fromarray(film).save(studies / name)
    write_dicom(studies / "scan.dcm", film)
    (studies / "broken.png").write_bytes(film_png.read_bytes()[:5000])
    shutil.copy(film_png, root / "outside.png")
    (root / "app").mkdir()
    shutil.copy(APP / "main.py", root / "app")
    launcher = [sys.executable, "-m", "monailabel.main", "start_server"]
    started = start_server([*launcher, "--app", root / "app", "--studies", studies])
    started.root = root
    return started


def infer(server, params=None, files=None, headers=None, model="cxr", **query):
    return requests.post(
        f"{server.url}/infer/{model}",
        params={"output": "json"} | query,
        data={"params": params if isinstance(params, str) else json.dumps(params or {})},
        files=files,
        headers=headers,
    )


def test_the_stock_client_gets_the_same_mask_as_python(server, reference, tmp_path):
    client = MONAILabelClient(server.url, str(tmp_path))
    task = client.info()["models"]["cxr"]
    assert (task["type"], task["config"]) == ("segmentation", {"text": ""})

    options = {"text": BOTH_LUNGS, "result_extension": ".nrrd", "result_dtype": "uint8"}
    mask, reply = client.infer("cxr", "p.01", options)
    assert np.array_equal(sitk.GetArrayFromImage(sitk.ReadImage(mask)), reference.mask)
    assert reply.pop("label_names") == {"right lung opacity": 1, "left lung opacity": 2}
    assert reply == reference.to_dict()

    client.save_label("p.01", mask, params={"text": PRIVATE})
    assert (server.root / "studies" / "labels" / "final" / "p.01.nrrd").is_file()
    assert client.next_sample("random", {})["id"] != "p.01"


def test_every_image_is_listed_and_served(server):
    listed = requests.get(f"{server.url}/datastore/", params={"output": "all"}).json()["objects"]
    assert {"film", "film.jpg", "photo", "p.01", "scan"} <= set(listed)
    for image in ("film", "film.jpg", "photo", "scan"):
        assert len(infer(server, image=image).json()["segments"]) == 2


def test_uploads_and_sessions(server, film_png, reference):
    dicom = (server.root / "studies" / "scan.dcm").read_bytes()
    uploaded = infer(server, {"text": BOTH_LUNGS}, files={"file": ("IM0001", dicom)})
    assert uploaded.json()["segments"] == reference.to_dict()["segments"]

    files = {"files": (f"{PRIVATE}.png", film_png.read_bytes())}
    session = requests.put(f"{server.url}/session/", files=files).json()["session_id"]
    assert infer(server, {"text": BOTH_LUNGS}, session_id=session).json() == uploaded.json()
    assert infer(server, session_id="expired").status_code == 404


def test_a_dicom_segmentation_on_request(server):
    assert infer(server, image="scan", output="dicom_seg").content[128:132] == b"DICM"


def test_a_batch_stores_labels_and_passes_a_bad_image(server):
    request = {"text": f"{PRIVATE}. Left lung opacity.", "label_tag": "batch"}
    assert requests.post(f"{server.url}/batch/infer/cxr", json=request).ok
    for _ in range(600):
        job = requests.get(f"{server.url}/batch/infer").json()
        if job["status"] in ("DONE", "ERROR"):
            break
        time.sleep(0.2)
    assert job["status"] == "DONE"
    assert PRIVATE not in str(job["details"])
    label = sitk.ReadImage(server.root / "studies" / "labels" / "batch" / "scan.nrrd")
    assert np.unique(sitk.GetArrayFromImage(label)).tolist() == [0, 2]


def test_callers_at_once_get_their_own_results(server):
    def ask(side):
        reply = infer(server, {"text": f"{side} lung opacity"}, image="film").json()
        return [segment["name"] for segment in reply["segments"]]

    sides = ["right", "left"] * 4
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(ask, sides)) == [[f"{side} lung opacity"] for side in sides]


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ({"image": "broken"}, 400, "truncated"),
        ({"image": "nobody"}, 404, "no image"),
        ({}, 400, "Give an image"),
        ({"image": "film", "model": "liver"}, 404, "Give cxr"),
        ({"image": "film", "params": {"text": "qwerty"}}, 400, "recognised"),
        ({"image": "film", "params": {"text": 5}}, 400, "must be a string"),
        ({"image": "film", "params": "{text"}, 400, "not valid JSON"),
        ({"image": "film", "params": {"prompt": "left lung"}}, 400, 'parameter "text"'),
        ({"image": "film", "params": "[]"}, 400, "JSON object"),
        ({"image": "film", "text": "left lung"}, 400, "form field params"),
        ({"image": "film", "params": {"result_extension": "/../x.png"}}, 400, "result_extension"),
    ],
)
def test_errors_carry_their_message(arguments, status, cause, server):
    reply = infer(server, **arguments)
    assert reply.status_code == status
    assert cause in reply.json()["detail"]


def test_text_in_a_json_body_is_not_ignored(server):
    reply = requests.post(f"{server.url}/infer/cxr?image=film", json={"text": "Left lung only"})
    assert reply.status_code == 400


def test_no_request_reaches_outside_the_studies(server, film_png):
    outside = str(server.root / "outside.png")
    content = film_png.read_bytes()
    replies = [
        infer(server, image=outside),
        infer(server, image="../outside"),
        infer(server, {"image": outside}, image="film"),
        infer(server, session_id="../.."),
        infer(server, {"save_label": True, "label_tag": "../../escaped"}, image="film"),
        requests.post(f"{server.url}/infer/wsi/cxr", params={"image": outside}, json={}),
        requests.get(f"{server.url}/datastore/image", params={"image": outside}),
        requests.put(
            f"{server.url}/datastore/image?image=../escaped", files={"file": ("a.png", content)}
        ),
        requests.put(
            f"{server.url}/datastore/label?image=film&tag=../../escaped",
            files={"label": ("a.png", content)},
        ),
        requests.put(f"{server.url}/session/?uncompress=true", files={"files": ("a.tar", content)}),
    ]
    assert [reply.status_code // 100 for reply in replies] == [4] * len(replies)
    assert sorted(path.name for path in server.root.iterdir()) == ["app", "outside.png", "studies"]


def test_an_upload_does_not_replace_another_image(server, film_png):
    def upload(content):
        url = f"{server.url}/datastore/image?image=new"
        return requests.put(url, files={"file": ("a.png", content)}).status_code

    content = film_png.read_bytes()
    assert [upload(content), upload(content), upload(content + b"other")] == [200, 200, 409]
    assert (server.root / "studies" / "new.png").read_bytes() == content


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://site.example"},
        {"Origin": "http://localhost:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Host": "rebound.example"},
        {"X-Forwarded-For": "192.0.2.1"},  # how a proxy on this machine names a remote caller
    ],
)
def test_other_sites_and_machines_are_refused(headers, server):
    for method in ("GET", "OPTIONS"):
        reply = requests.request(method, f"{server.url}/datastore/", headers=headers)
        assert reply.status_code == 403
        assert "access-control-allow-origin" not in reply.headers


def test_its_own_pages_are_served(server):
    assert infer(server, image="film", headers={"Origin": server.url}).status_code == 200


def test_an_oversized_upload_is_refused_unread(server):
    connection = http.client.HTTPConnection("127.0.0.1", server.port)
    connection.request("POST", "/infer/cxr", headers={"Content-Length": str(1 << 30)})
    assert connection.getresponse().status == 413
    connection.close()


def test_nothing_private_is_logged_or_left_behind(server, film_png):
    report = {"text": f"Patient {PRIVATE}. Right basal opacity."}
    assert infer(server, report, image=PRIVATE).ok
    assert not infer(server, report, files={"file": (f"{PRIVATE}.png", b"not a picture")}).ok
    files = {"file": (f"{PRIVATE}2.png", film_png.read_bytes())}
    assert requests.put(
        f"{server.url}/datastore/image", files=files, data={"params": json.dumps(report)}
    ).ok
    fault = requests.put(
        f"{server.url}/datastore/image/info?image=film", data={"info": f'"{PRIVATE}"'}
    )
    assert fault.status_code == 500
    time.sleep(0.5)  # replies are sent before their files are removed

    served = requests.get(f"{server.url}/logs/", params={"lines": 0}).text
    assert "cxr answered" in served
    assert "TypeError (message withheld" in server.log.read_text()
    for log in (served, server.log.read_text()):
        assert PRIVATE not in log
        assert "basal" not in log
    left = [path for path in (server.home / "tmp").rglob("*") if path.is_file()]
    assert [path.suffix for path in left] == [".json"]  # MONAI Label's logging settings
