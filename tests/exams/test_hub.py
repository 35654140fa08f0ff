"""A data set is fetched by the Hub's own client, from a stand-in on loopback."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import pytest
from helpers import picture

import markscheme

pytestmark = pytest.mark.full

COMMIT = "0123456789abcdef0123456789abcdef01234567"
ROW = {"question": "What is <image 1>?", "choices": ["cat", "dog"], "answer": 0}
FILES = {
    "README.md": b"# Pets",
    "load.py": b"raise SystemExit",
    "art/test.jsonl": json.dumps(ROW | {"image": "red.png"}).encode(),
    "art/red.png": picture(),
    "law/test.jsonl": json.dumps(ROW | {"question": "Which?", "answer": 1}).encode(),
}


class Hub(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def body(self, path):
        if path.startswith("/api/datasets/org/pets/tree/"):
            files = [
                {
                    "type": "file",
                    "path": n,
                    "size": len(d),
                    "oid": hashlib.sha1(d).hexdigest(),
                }
                for n, d in FILES.items()
            ]
            return json.dumps(files).encode()
        if path.startswith("/api/datasets/org/pets"):
            siblings = [{"rfilename": name} for name in FILES]
            return json.dumps(
                {"id": "org/pets", "sha": COMMIT, "siblings": siblings}
            ).encode()
        name = path.removeprefix(f"/datasets/org/pets/resolve/{COMMIT}/")
        if name in FILES and self.command == "GET":
            self.server.fetched.append(name)
        return FILES.get(name)

    def do_GET(self):
        body = self.body(unquote(urlsplit(self.path).path))
        self.send_response(404 if body is None else 200)
        if body is None:
            body = b"{}"
            self.send_header("X-Error-Code", "RepoNotFound")
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("ETag", f'"{hashlib.sha1(body).hexdigest()}"')
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """The client reads its settings when it is imported, so only a new process meets it."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as running:
        running.fetched = []
        threading.Thread(target=running.serve_forever, daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{running.server_port}")
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
        yield running
        running.shutdown()


def ended(process):
    _, errors = process.communicate()
    return process.returncode, errors


def test_a_folder_of_a_data_set_is_fetched_once_and_pinned(hub, server, start, capsys):
    for _ in range(2):
        code, errors = ended(
            start("run", "hf://datasets/org/pets/art", "--model", "openai/m")
        )
        assert code == 0, errors
    assert sorted(hub.fetched) == ["art/red.png", "art/test.jsonl"]
    assert [len(call.images) for call in server.calls] == [1]
    assert markscheme.score().runs[0].name == "pets-art-m"
    markscheme.export(format="config")
    assert f"exam: hf://datasets/org/pets@{COMMIT}/art\n" in capsys.readouterr().out


def test_a_whole_data_set_and_an_unknown_one(hub, server, start):
    assert ended(start("run", "hf/org/pets", "--model", "openai/m"))[0] == 0
    assert set(markscheme.score().runs[0].by["subject"]) == {"art", "law"}
    assert "load.py" not in hub.fetched
    code, errors = ended(start("check", "hf://datasets/org/none"))
    assert code == 2 and "HF_TOKEN" in errors and "Traceback" not in errors
