import subprocess

from graphsum.files.git_ids import blob_id, tree_id


def test_the_ids_are_gits(tmp_path):
    files = {"a/b": b"", "a.c": b"\0\xff", "a0": b"text\n", "a-/é/b": b"text\n", "10/1": b"1", "1/10": b"10"}
    for path, content in files.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_bytes(content)
    for command in (["init"], ["add", "."], ["write-tree"]):
        printed = subprocess.check_output(["git", *command], cwd=tmp_path, text=True)
    assert tree_id((path, blob_id(content)) for path, content in files.items()) == printed.strip()
