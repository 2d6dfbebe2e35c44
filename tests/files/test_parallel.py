import multiprocessing
import os
import signal
import subprocess
import sys

import pytest

from graphsum import GraphsumError
from graphsum.files import parallel
from graphsum.files.parallel import parallel_map


def process_id(_):
    return os.getpid()


def be_killed(_):
    os.kill(os.getpid(), signal.SIGKILL)


def be_killed_while_answering(_):
    def send_half(connection, content):
        os.write(connection.fileno(), content[: len(content) // 2])
        be_killed(None)

    multiprocessing.connection.Connection._send = send_half


@pytest.mark.parametrize("platform", ["linux", "darwin", "win32"])
def test_little_work_stays_in_the_process(platform, monkeypatch):
    monkeypatch.setattr(sys, "platform", platform)
    assert set(parallel_map(process_id, range(8), 2, chunk=4)) == {os.getpid()}


@pytest.mark.parametrize("error", [OSError(38, "Function not implemented"), NotImplementedError(), ImportError()])
def test_without_semaphores_the_work_is_still_done(error, monkeypatch):
    asked = []

    def no_pool(workers, *_):
        asked.append(workers)
        raise error

    monkeypatch.setattr(parallel, "ProcessPoolExecutor", no_pool)
    monkeypatch.setattr(sys, "platform", "win32")
    assert list(parallel_map(abs, range(100), 128, chunk=1)) == list(range(100))
    assert asked == [61]


def test_at_the_limit_of_processes_the_work_is_still_done(monkeypatch):
    forks = [os.fork]

    def one_fork():
        if not forks:
            raise BlockingIOError
        return forks.pop()()

    earlier = set(multiprocessing.active_children())
    monkeypatch.setattr(os, "fork", one_fork)
    assert set(parallel_map(process_id, range(20), 2, chunk=1)) == {os.getpid()}
    assert set(multiprocessing.active_children()) <= earlier


@pytest.mark.parametrize("function", [be_killed, be_killed_while_answering])
def test_a_killed_worker_gives_one_line(function):
    with pytest.raises(GraphsumError, match="a parsing process was killed"):
        list(parallel_map(function, range(20), 2, chunk=1))


SCRIPT = """
import os, signal, sys
from graphsum import GraphsumError
from graphsum.files.parallel import parallel_map

if __name__ == "__main__":
    results = parallel_map(abs, range(100), 2, chunk=1)
    next(results)
sys.platform = "darwin"
try:
    list(parallel_map(abs, range(100), 2, chunk=1))
except GraphsumError as error:
    print(error, flush=True)
os.kill(os.getpid(), signal.SIGKILL)
"""


def test_an_unguarded_script_gets_a_message_and_workers_end_with_their_parent(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    # The output ends only when the workers of the first pool, which is still open, have ended.
    result = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, text=True, timeout=120)
    assert result.returncode == -signal.SIGKILL
    assert result.stdout.count('if __name__ == "__main__":') == 1
    assert "Traceback" not in result.stderr
