"""`textseg serve`, with a token."""

import socket
import sys

import psutil
import pytest
import requests
from monailabel.client import MONAILabelClient

from textseg_app.cli import main

TOKEN = "a-long-test-token"


@pytest.fixture(scope="module")
def server(start_server):
    return start_server([sys.executable, "-m", "textseg_app", "serve"], TEXTSEG_TOKEN=TOKEN)


def test_it_listens_on_loopback_alone(server):
    sockets = [s for child in psutil.Process().children() for s in child.net_connections()]
    assert {s.laddr.ip for s in sockets if s.laddr.port == server.port} == {"127.0.0.1"}


def test_the_stock_client_logs_in_and_segments_the_sample(server, tmp_path):
    client = MONAILabelClient(server.url, str(tmp_path))
    assert client.auth_enabled()
    assert not client.auth_valid_token()
    client.update_auth(client.auth_token("anyone", TOKEN))
    assert client.auth_valid_token()
    _, reply = client.infer("cxr", "sample", {"text": "Left lung opacity."})
    assert [segment["label"] for segment in reply["segments"]] == [2]
    assert TOKEN not in server.log.read_text()


def test_only_the_token_opens_it_to_other_machines(server):
    def status(authorization):
        remote = {"X-Forwarded-For": "192.0.2.1", "Host": "server.example"}
        return requests.get(f"{server.url}/info/", headers=remote | authorization).status_code

    assert status({}) == status({"Authorization": "Bearer wrong"}) == 401
    assert status({"Authorization": f"Bearer {TOKEN}"}) == 200
    assert requests.post(f"{server.url}/auth/token", data={"password": "wrong"}).status_code == 401


def test_it_will_not_start_unsafely_or_in_vain(tmp_path, capsys, monkeypatch):
    monkeypatch.delenv("TEXTSEG_TOKEN", raising=False)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for arguments, cause in [
            (["--host", "0.0.0.0"], "TEXTSEG_TOKEN"),
            (["--studies", str(tmp_path / "missing")], "not a folder"),
            (["--port", str(taken.getsockname()[1])], "another --port"),
        ]:
            assert main(["serve", *arguments]) == 2
            assert cause in capsys.readouterr().err
