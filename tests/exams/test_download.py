import hashlib
import io
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from conftest import shared_data
from helpers import write

import markscheme
from markscheme.exams.release import Release

FILES = {"data/a.txt": b"a" * 5000, "data/b.txt": bytes(range(256)) * 40}


def archive(files, link=None):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w:gz") as tar:
        if link:
            member = tarfile.TarInfo("top/data")
            member.type, member.linkname = tarfile.SYMTYPE, link
            tar.addfile(member)
        for name, data in files.items():
            member = tarfile.TarInfo(f"top/{name}")
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    return out.getvalue()


@pytest.fixture
def site(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.paths.append(self.path)
            self.send_response(server.status)
            self.end_headers()
            self.wfile.write(server.body)

        def log_message(self, *args):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.paths, server.status = [], 200
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    monkeypatch.setenv("MARKSCHEME_MIRROR", f"http://127.0.0.1:{server.server_port}")
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def release():
    digests = write(
        "digests.txt",
        "".join(f"{hashlib.sha256(d).hexdigest()}  {n}\n" for n, d in FILES.items()),
    )
    return Release("tiny", "owner/tiny", "abc123", digests, "data")


def files_under(folder):
    return {
        p.relative_to(folder).as_posix()
        for p in Path(folder).rglob("*")
        if p.is_file() and p.suffix != ".lock"
    }


def test_only_the_pinned_files_are_unpacked(site, release, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    site.body = archive(
        {"../../escaped": b"x", "run.py": b"x", **FILES},
        link=str(tmp_path / "elsewhere"),
    )
    assert files_under(release.locate(None)) == set(FILES)
    assert files_under(tmp_path) == {
        "digests.txt",
        *(f"cache/tiny-abc123/{name}" for name in FILES),
    }


@pytest.mark.parametrize(
    ("status", "body", "why"),
    [
        (404, b"", "Not Found"),
        (200, b"<html>", "gzip"),
        (200, archive(FILES)[:200], ""),
        (200, archive({**FILES, "data/b.txt": b"changed"}), "pinned digest"),
        (200, archive({"data/a.txt": FILES["data/a.txt"]}), "lacks data/b.txt"),
    ],
    ids=range(5),
)
def test_a_failure_leaves_nothing_and_says_how_to_clone(
    site, release, status, body, why
):
    site.status, site.body = status, body
    with pytest.raises(
        markscheme.InputError,
        match=rf"(?s){why}.*git clone .*owner/tiny.*checkout abc123.*--data",
    ):
        release.locate(None)
    assert files_under("cache") == set()


def test_gakucho_is_downloaded_once(site, gakucho_data):
    site.body = archive(
        {name: (gakucho_data / name).read_bytes() for name in files_under(gakucho_data)}
    )
    for _ in range(2):
        found = markscheme.check("gakucho")
        assert (len(found.items), found.differs) == (44, False)
    assert site.paths == [
        "/KyosukeTakami/gakucho-benchmark/archive/f3ec42fd2e9f5772c9b9bd057f9a2d7efeeb4834.tar.gz"
    ]
    assert ready() == {"gakucho", "sample-questions", "sample-drawings"}


def ready():
    return {exam.name for exam in markscheme.list_exams() if exam.available}


def archive_of(*folders):
    files = {}
    for folder in folders:
        files |= {name: (folder / name).read_bytes() for name in files_under(folder)}
    return archive(files)


def test_enem_is_downloaded_once_from_each_of_its_sources(site):
    site.body = archive_of(*shared_data("enem").iterdir())
    for _ in range(2):
        found = markscheme.check("enem")
        assert (len(found.items), found.differs, found.usable) == (180, False, True)
    assert [path.split("/")[2] for path in site.paths] == ["gpt-4-enem", "analise-enem"]
    assert "enem" in ready()


def test_one_command_downloads_and_imports_the_published_replies(site):
    site.body = archive_of(shared_data("igakuqa"))
    runs = markscheme.import_results("igakuqa", subset="2022").runs
    assert [(run.items, run.differs) for run in runs] == [(400, False)] * 5
    assert len(site.paths) == 1


def test_naep_is_downloaded(site):
    site.body = archive_of(shared_data("naep"))
    assert not markscheme.check("naep").differs
