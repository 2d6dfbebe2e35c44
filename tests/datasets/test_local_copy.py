import errno
import multiprocessing
import os
import sys
import tarfile
import threading
from pathlib import Path

import pytest

from graphsum import InputError
from graphsum.datasets import local_copy
from graphsum.datasets.catalog import CATALOG
from graphsum.datasets.local_copy import LocalCopy
from graphsum.files import archives, fetching

SECOND = "/data.invalid/webnlg/train/1/b.xml"
PROGRAMS = {"1/1.cpp": "int a;", "10/1.cpp": "int b;"}
forking = pytest.mark.skipif(sys.platform != "linux", reason="the other process needs this one's catalog")


def complete(name="webnlg", path="train"):
    return LocalCopy(CATALOG[name], Path("data", name), [Path(path)]).complete()


def everything():
    return sorted(path.as_posix() for path in Path().rglob("*") if path != Path("data"))


def test_what_is_named_is_downloaded_once_with_its_terms(mirror, webnlg, capsys):
    assert complete() == complete() == Path("data/webnlg")
    assert len(mirror.asked) == 2
    assert everything() == [f"data/webnlg{path}" for path in ["", "/train", "/train/1", "/train/1/a.xml", SECOND[20:]]]
    assert Path("data/webnlg/train/1/b.xml").read_text("utf-8") == webnlg["train/1/b.xml"]
    output, messages = capsys.readouterr()
    assert (output, messages.count("\n"), "CC BY-NC-SA 4.0" in messages) == ("", 1, True)
    Path("data/webnlg/train/1/b.xml").unlink()
    complete()
    assert mirror.asked[2:] == [SECOND]


def test_a_terminal_shows_a_bar(webnlg, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    complete()
    assert "downloading: 100%" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (404, "the server answered 404"),
        (b"<html>Log in to this network</html>", "is not what was published"),
        (b"", "is not what was published"),
        (b"x" * 2000, "is larger than the limit"),
        (lambda handler: handler.send(b"<entries>", length=100), "the connection broke off"),
        (lambda handler: None, "the connection broke off"),
    ],
    ids=range(6),
)
def test_a_broken_download_leaves_nothing_and_can_be_repeated(mirror, webnlg, monkeypatch, answer, cause):
    monkeypatch.setattr(fetching, "MAX_WHOLE_BYTES", 1000)
    right, mirror.answers[SECOND] = mirror.answers[SECOND], answer
    with pytest.raises(InputError, match=f"cannot download WebNLG 2017.*b.xml: {cause}"):
        complete()
    assert everything() == []
    mirror.answers[SECOND] = right
    assert (complete() / "train/1/b.xml").read_bytes() == right


def test_a_busy_server_is_asked_again(mirror, webnlg):
    answers = iter([503, mirror.answers[SECOND]])
    mirror.answers[SECOND] = lambda handler: next(answers)
    assert (complete() / "train/1/b.xml").exists()


@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left on device")])
def test_a_write_that_is_cut_short_leaves_nothing(webnlg, monkeypatch, error):
    write = Path.write_bytes

    def write_only_the_first(path, content):
        if path.name == "b.xml":
            raise error
        write(path, content)

    monkeypatch.setattr(Path, "write_bytes", write_only_the_first)
    with pytest.raises(InputError if isinstance(error, OSError) else KeyboardInterrupt):
        complete()
    assert everything() == []


@pytest.mark.parametrize(("path", "cause"), [("train/1/a.xml", "is not as in"), ("train/mine.xml", "is no part of")])
def test_a_users_file_is_neither_read_as_the_data_set_nor_overwritten(webnlg, path, cause):
    (complete() / "train/.DS_Store").touch()
    (complete() / path).write_text("mine")
    with pytest.raises(InputError, match=f"{Path(path).name}: {cause} WebNLG 2017"):
        complete()
    assert Path("data/webnlg", path).read_text() == "mine"


@forking
def test_of_two_processes_one_downloads_and_the_other_waits(mirror, webnlg, monkeypatch):
    context = multiprocessing.get_context("fork")
    is_waiting = context.Event()
    monkeypatch.setattr(local_copy, "_say", lambda line: line.startswith("Waiting") and is_waiting.set())
    content = mirror.answers[SECOND]
    mirror.answers[SECOND] = lambda handler: is_waiting.wait(60) and content
    processes = [context.Process(target=complete) for _ in range(2)]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    assert ([process.exitcode for process in processes], len(mirror.asked)) == ([0, 0], 2)
    assert os.listdir("data") == ["webnlg"]


@forking
def test_a_killed_download_leaves_no_data_and_holds_up_nobody(mirror, webnlg):
    is_halfway = threading.Event()
    is_killed = threading.Event()
    content = mirror.answers[SECOND]
    mirror.answers[SECOND] = lambda handler: (is_halfway.set(), is_killed.wait(60), None)[-1]
    process = multiprocessing.get_context("fork").Process(target=complete)
    process.start()
    is_halfway.wait(60)
    process.kill()
    process.join()
    is_killed.set()
    assert everything() == ["data/.webnlg.lock"]
    mirror.answers[SECOND] = content
    complete()
    assert os.listdir("data") == ["webnlg"]


def test_an_archive_gives_only_its_folder(mirror):
    mirror.publish_archive(PROGRAMS)
    folder = complete("poj104", "poj104") / "poj104"
    assert {path.relative_to(folder).as_posix(): path.read_text() for path in folder.rglob("*.*")} == PROGRAMS
    (folder / "1/2.cpp").touch()
    with pytest.raises(InputError, match="poj104: is not as in POJ-104"):
        complete("poj104", "poj104")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("../../../outside.cpp", "int c;", "not a plain file"),
        ("/outside.cpp", "int c;", "not a plain file"),
        ("..\\outside.cpp", "int c;", "not a plain file"),
        ("2", (tarfile.SYMTYPE, "../.."), "not a plain file"),
        ("1/2.cpp", (tarfile.LNKTYPE, "top/codexglue/1/1.cpp"), "not a plain file"),
        ("1/2.cpp", " " * 2000, "larger than the limit"),
        ("1/2.cpp", "int c;", "not what was published"),
        ("1/1.cpp", "int c;", "not what was published"),
    ],
    ids=range(8),
)
def test_a_tampered_archive_writes_nothing(mirror, monkeypatch, name, content, cause):
    monkeypatch.setattr(archives, "MAX_WHOLE_BYTES", 1000)
    mirror.publish_archive(PROGRAMS)
    mirror.serve_archive({f"top/codexglue/{path}": text for path, text in (PROGRAMS | {name: content}).items()})
    with pytest.raises(InputError, match=cause):
        complete("poj104", "poj104")
    assert everything() == []


def test_half_an_archive_is_named(mirror):
    mirror.publish_archive(PROGRAMS)
    mirror.answers = {path: content[:100] for path, content in mirror.answers.items()}
    with pytest.raises(InputError, match="is not a whole archive"):
        complete("poj104", "poj104")
