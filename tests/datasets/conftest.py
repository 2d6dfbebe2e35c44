import io
import tarfile
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from graphsum.datasets.catalog import CATALOG, Item
from graphsum.files.fetching import MIRROR
from graphsum.files.git_ids import blob_id, tree_id


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        answer = self.server.answers.get(self.path, 404)
        answer = answer(self) if callable(answer) else answer
        if isinstance(answer, int):
            self.send_error(answer)
        elif answer is not None:
            self.send(answer)

    def send(self, content, length=None):
        self.send_response(200)
        self.send_header("Content-Length", str(length or len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


class Mirror(ThreadingHTTPServer):
    """A server on loopback. An answer is content, a status, or a function of the handler."""

    def __init__(self, monkeypatch):
        super().__init__(("127.0.0.1", 0), Handler)
        self.answers, self.asked, self.monkeypatch = {}, [], monkeypatch

    def publish(self, name, files):
        """Make a data set of the catalog consist of these files."""
        self.answers |= {f"/data.invalid/{name}/{path}": text.encode() for path, text in files.items()}
        self._list(name, [Item(p, f"https://data.invalid/{name}/{p}", blob_id(t.encode())) for p, t in files.items()])

    def publish_archive(self, files):
        self.serve_archive({f"top/codexglue/{path}": text for path, text in files.items()} | {"top/README": "Hello"})
        git_id = tree_id((path, blob_id(text.encode())) for path, text in files.items())
        self._list("poj104", [Item("poj104", "https://data.invalid/poj.tar.gz", git_id, "codexglue", len(files))])

    def serve_archive(self, members):
        """A member is a file's text, or the type and the target of a link."""
        archive = io.BytesIO()
        with tarfile.open(fileobj=archive, mode="w:gz") as tar:
            for name, content in members.items():
                member = tarfile.TarInfo(name)
                if isinstance(content, tuple):
                    member.type, member.linkname = content
                    content = ""
                member.size = len(content)
                tar.addfile(member, io.BytesIO(content.encode()))
        self.answers["/data.invalid/poj.tar.gz"] = archive.getvalue()

    def _list(self, name, items):
        self.monkeypatch.setitem(CATALOG, name, replace(CATALOG[name], items=tuple(items)))


@pytest.fixture
def mirror(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    with Mirror(monkeypatch) as server:
        monkeypatch.setenv(MIRROR, f"http://127.0.0.1:{server.server_port}/")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def webnlg(mirror):
    """The files of a small WebNLG that the mirror serves."""

    def entries(*cities):
        each = "<entry><mtriple>{0} | country | Norway</mtriple><lex>{0} is in Norway.</lex></entry>"
        return f"<entries>{''.join(map(each.format, cities))}</entries>"

    files = {
        "train/1/a.xml": entries("Oslo", "Bergen"),
        "train/1/b.xml": entries("Tromsø"),
        "dev/1/a.xml": entries("Bodø"),
        "test/a.xml": entries("Narvik"),
    }
    mirror.publish("webnlg", files)
    mirror.publish("webnlg2020", files | {"test/a.xml": entries("Alta")})
    return files
