from pathlib import Path

import pytest

from graphsum import InputError
from graphsum.source.walking import SourceWalk


@pytest.fixture
def project(tmp_path):
    files = {
        ".git/hook.py": "", "node_modules/a/index.js": "", "env/pyvenv.cfg": "", "env/lib/a.py": "",
        ".gitignore": "build/\n*_gen.py\n", "build/made.py": "", "src/a_gen.py": "", "src/.gitignore": "!b_gen.py",
        "src/b_gen.py": "", "src/main.py": "", "src/app.min.js": "", "src/bundle.js": "a();" * 500,
        "src/video.ts": "\0\1", "src/notes.txt": "", "tests/check.go": "",
    }  # fmt: skip
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    (tmp_path / "src/loop").symlink_to(tmp_path)
    (tmp_path / "src/self.py").symlink_to("self.py")
    return tmp_path


def names(*arguments, **options):
    return [path.name for path, _ in SourceWalk(*arguments, **options).files]


def test_skips_what_a_linter_would_and_counts_it(project):
    assert names([project]) == ["b_gen.py", "main.py", "check.go"]
    assert SourceWalk([project]).skipped == {
        "ignored folders": 5,
        "ignored files": 4,
        "files in other languages or formats": 1,
        "minified files": 2,
        "binary files": 1,
    }


def test_the_repositorys_rules_hold_in_a_subfolder_unless_it_is_ignored_itself(project):
    assert names([project / "src"]) == ["b_gen.py", "main.py"]
    assert names([project / "build", project / "src/a_gen.py"]) == ["made.py", "a_gen.py"]


def test_exclude_and_language(project, monkeypatch):
    assert names([project], exclude=["tests", "b_*"]) == ["main.py"]
    assert names([project], language="go") == ["check.go"]
    monkeypatch.chdir(project)
    assert names([Path("src")], exclude=["src/main.py"]) == ["b_gen.py"]


def test_each_file_comes_once_and_a_missing_path_is_an_error(project):
    assert names([project / "tests", project / "tests/check.go"]) == ["check.go"]
    with pytest.raises(InputError, match="nowhere: no such file"):
        SourceWalk([project / "nowhere"])


def test_a_line_that_is_no_pattern_matches_nothing(project):
    (project / ".ignore").write_text("bin\\\n[z-a]\n!\ntests\n")
    assert names([project]) == ["b_gen.py", "main.py"]
    with pytest.raises(InputError, match="--exclude"):
        names([project], exclude=["bin\\"])


def test_headers_count_as_c_and_as_cpp(project):
    (project / "a.h").touch()
    assert names([project], language="c") == names([project], language="cpp") == ["a.h"]


def test_overlapping_paths_count_each_entry_once(project):
    (project / "src/copy.py").symlink_to("b_gen.py")
    alone = SourceWalk([project]).skipped
    assert alone["duplicate links"] == 1
    named = SourceWalk([project, project / "src", project / "build", project / "src/a_gen.py"]).skipped
    assert alone - named == {"ignored folders": 1, "ignored files": 1}
    assert not named - alone
