"""The walk leaves out what git ignores."""

import os
import random
import shutil
import subprocess

import pytest

from graphsum.source.walking import SourceWalk

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs git")

FOLDERS = ["a", "b", "d", "a b", "A", "b.py", "d ", "[a]"]
FILES = ["a.py", "b.py", "ab.py", "k.go", "A.py", "a1.py", "é.py", "#a.py", "!a.py", "a b.py", "*.py", "-.py", "].py"]
GLOBS = [
    *FOLDERS, *FILES, *["*", "**", "*.py", "a", "d"] * 4, "***", "a*", "*b*", "a**y", "?", "?.py", "??.py", "*.go",
    "[ab].py", "[!a].py", "[^a]*", "*[!b]*", "[a-c]", "[z-a].py", "[]].py", "[a-].py", r"[\]a].py", "[a", "[!]", "",
    "a[[:digit:]].py", "[[:upper:]]*", "[[:punct:]b]*", r"\#a.py", r"\!a.py", r"\*.py", r"d\ ", r"a\ b", r"\[a]", "a\\",
]  # fmt: skip


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(folder))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    return folder


def git(folder, *arguments):
    command = ["git", "-C", folder, "-c", "user.name=a", "-c", "user.email=a@example.org", *arguments]
    return os.fsdecode(subprocess.run(command, check=True, capture_output=True).stdout)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())


def walked(top, *exclude):
    return {path.relative_to(top).as_posix() for path, _ in SourceWalk([top], exclude).files}


def listed_by_git(folder):
    names = set()
    for name in git(folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0"):
        if name.endswith("/"):  # a repository of its own
            names |= {name + inner for inner in listed_by_git(folder / name)}
        elif name.endswith((".py", ".go")):
            names.add(name)
    return names


def random_rules(chance):
    lines = []
    for _ in range(chance.randint(0, 6)):
        globs = "/".join(chance.choices(GLOBS, k=chance.choice([1, 1, 1, 2, 2, 3])))
        start = chance.choice(["", "", "", "!", "!", "/", "!/", " "])
        lines.append(start + globs + chance.choice(["", "", "", "", "/", "/", " ", "/  ", "\t"]))
    return chance.choice(["\n", "\r\n"]).join(lines)


def fill(folder, chance, depth=0):
    """Random files, rules and folders, some of which are repositories. Some files are tracked."""
    files = dict.fromkeys(chance.sample(FILES, 5), "")
    write(folder, files | {".gitignore": random_rules(chance)})
    is_repository = depth == 0 or chance.random() < 0.1
    if is_repository:
        git(folder, "init", "--template=")
        write(folder, {".git/info/exclude": random_rules(chance)})
    if chance.random() < 0.2:
        git(folder, "--literal-pathspecs", "add", "--force", "--", next(iter(files)))
    for name in chance.sample(FOLDERS, max(0, 3 - depth)):
        if name not in files:
            fill(folder / name, chance, depth + 1)


@needs_git
@pytest.mark.parametrize("seed", range(30))
def test_random_trees_and_rules(seed, tmp_path, home):
    chance = random.Random(seed)
    write(home, {"git/ignore": random_rules(chance)})
    fill(tmp_path, chance)
    expected = listed_by_git(tmp_path)
    assert walked(tmp_path) == expected
    folder = min(expected, default="").rpartition("/")[0]
    if folder:
        assert {f"{folder}/{name}" for name in walked(tmp_path / folder)} == {
            name for name in expected if name.startswith(f"{folder}/")
        }


@pytest.mark.parametrize(
    ("rules", "kept", "ignored"),
    [
        ({".gitignore": "*\n!*.go\n!*/"}, "pkg/a.go", "pkg/a.py"),
        ({".gitignore": "d/**\n!d/k.py"}, "d/k.py", "d/a.py"),
        ({".gitignore": "build\n!src"}, "src/b.py", "src/build/a.py"),
        ({".git/info/exclude": "a.py"}, "b.py", "a.py"),
        ({".git/HEAD": "", ".gitignore": "a.py", "inner/.git/HEAD": ""}, "inner/a.py", "a.py"),
        ({"sub/.git": "gitdir: ../.git/modules/sub\n", ".git/modules/sub/info/exclude": "a.py"}, "a.py", "sub/a.py"),
        ({".gitignore": "d\n!b.py", ".ignore": "!d\nb.py"}, "d/a.py", "b.py"),
    ],
)
def test_rules_hold_without_git(rules, kept, ignored, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    write(tmp_path, rules | {kept: "", ignored: ""})
    assert walked(tmp_path) == {kept}


def test_exclude_is_matched_in_the_same_way(tmp_path):
    write(tmp_path, dict.fromkeys(["d/a.py", "d/k.py", "src/build/a.py", "src/b.py"], ""))
    assert walked(tmp_path, "d/**", "!d/k.py", "build", "!src") == {"d/k.py", "src/b.py"}
    assert walked(tmp_path, f"{tmp_path}/src") == {"d/a.py", "d/k.py"}


@needs_git
def test_a_linked_work_tree_has_its_repositorys_settings(tmp_path, home):
    main = tmp_path / "main"
    git(tmp_path, "init", "main")
    git(main, "commit", "--allow-empty", "--message", "Start")
    git(main, "worktree", "add", "../linked")
    git(main, "config", "core.excludesFile", "~/mine")
    git(main, "config", "core.ignoreCase", "true")
    write(home, {"mine": "B.py"})
    write(tmp_path, {"main/.git/info/exclude": "a.py", "linked/a.py": "", "linked/b.py": "", "linked/c.py": ""})
    assert walked(tmp_path / "linked") == listed_by_git(tmp_path / "linked") == {"c.py"}
