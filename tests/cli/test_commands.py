import gzip
import io
import json
import signal
import subprocess
import sys

import pytest

from graphsum import __version__
from graphsum.cli import main
from graphsum.inference.model_folder import BUNDLED
from tests.conftest import toy_record
from tests.samples import FILES, SUMMARY


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """Runs a command in an empty folder, and gives its status, output and messages."""
    monkeypatch.chdir(tmp_path)

    def command(*arguments, stdin=""):
        monkeypatch.setattr(sys, "argv", ["graphsum", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        with pytest.raises(SystemExit) as exit_:
            main()
        return exit_.value.code, *capsys.readouterr()

    return command


@pytest.mark.parametrize(("option", "expected"), [("--help", "summarize"), ("--version", f"graphsum {__version__}\n")])
def test_help_and_version_do_not_import_torch(option, expected):
    command = [sys.executable, "-X", "importtime", "-m", "graphsum", option]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert expected in result.stdout
    assert "torch" not in result.stderr


@pytest.mark.parametrize(
    "command",
    [
        "train webnlg",
        "sweep code/gcn --output runs",
        "evaluate MODEL a.py",
        "summarize a.py",
        "show a.py --bundled -o a.png",
    ],
)
def test_an_absent_device_is_named_before_any_work(run, tmp_path, command):
    (tmp_path / "a.py").write_text("def f(): pass")
    status, _, messages = run(*(BUNDLED if word == "MODEL" else word for word in command.split()), "--device=cuda:99")
    assert status == 1
    assert "error: the device 'cuda:99' is not available: this machine has cpu" in messages
    assert [path.name for path in tmp_path.iterdir()] == ["a.py"]


def test_mine_says_what_it_dropped_and_overwrites_nothing(run, tmp_path):
    (tmp_path / "a.go").write_text(FILES["go"][2])
    status, _, messages = run("mine", ".", "--output", "out.jsonl.gz")
    assert (status, messages) == (0, "Kept 1 of 2 functions from 1 file in out.jsonl.gz.\nDropped: 1 undocumented.\n")
    assert json.loads(gzip.decompress((tmp_path / "out.jsonl.gz").read_bytes()))["summary"] == SUMMARY
    assert run("mine", ".", "--output", "a.go")[0] == 1
    assert (tmp_path / "a.go").read_text() == FILES["go"][2]


def test_train_fills_the_run_folder(run, toy_folder, tmp_path):
    status, output, messages = run("train", toy_folder / "tiny.yaml", f"data.root={toy_folder}", "training.max_steps=2")
    assert status == 0
    assert "validation loss" in output
    assert "examples/s" in messages
    names = {path.name for path in (tmp_path / "runs/tiny").iterdir()}
    assert {"best", "last.safetensors", "config.yaml", "metrics.jsonl", "curves.png"} <= names


def test_a_misspelt_key_is_an_error_before_any_work(run, toy_folder, tmp_path):
    status, _, messages = run("train", toy_folder / "tiny.yaml", "training.max_epoch=2")
    assert (status, messages.count("\n")) == (1, 1)
    assert "did you mean 'max_epochs'" in messages
    assert not list(tmp_path.iterdir())


def test_summarize_goes_on_past_an_unreadable_file(run, toy_run, tmp_path):
    (tmp_path / "a.js").write_bytes(b"\xe9")
    (tmp_path / "b.py").write_text(FILES["python"][2] + "\ndef bad(:\n    pass\n")
    status, output, messages = run("summarize", ".", "--model", toy_run, "--json")
    rows = [json.loads(line) for line in output.splitlines()]
    assert status == 3
    assert "a.js:1: not valid UTF-8" in messages
    assert [(row["qualified_name"], row["line"], row["documented"], row["syntax_error"]) for row in rows] == [
        ("Box.addUp", 2, True, False), ("Box.other", 10, False, False), ("bad", 13, False, True),
    ]  # fmt: skip
    fields = "path line end_line name qualified_name language summary score cut documented truncated syntax_error"
    assert list(rows[0]) == fields.split()
    _, output, messages = run("summarize", "b.py", "--model", toy_run, "--undocumented")
    assert "addUp" not in output
    assert messages == "Summarized 2 functions in 1 file. Skipped: 1 documented function.\n"


def test_summarize_needs_no_model_and_workers_keep_the_order(run, tmp_path):
    for name, _, text in FILES.values():
        (tmp_path / name).write_text(text)
    alone, parallel = (run("summarize", ".", "--workers", workers) for workers in (1, 2))
    assert alone == parallel
    assert alone[::2] == (0, "Summarized 22 functions in 11 files. Skipped: nothing.\n")
    assert [line.partition(":")[0] for line in alone[1].splitlines()[::2]] == sorted(
        name for name, *_ in FILES.values()
    )
    assert all((tmp_path / name).read_text() == text for name, _, text in FILES.values())


def test_standard_input_is_read_among_many_files(run, tmp_path):
    for name, _, text in FILES.values():
        (tmp_path / f"{name}.go").write_text(text if name.endswith(".go") else "package a")
    code = "// Does one more thing.\nfunc f() { g() }"
    assert "Kept 2 of" in run("mine", ".", "-", "--language", "go", "--workers", 2, "-o", "a.jsonl", stdin=code)[2]


def test_every_file_is_accounted_for(run, toy_run, tmp_path):
    for name in ("a.ipynb", "b.ipynb", "c.kt"):
        (tmp_path / name).write_text("{}")
    skipped = "Skipped: 2 notebooks, 1 file in another language or format"
    assert run("summarize", ".", "--model", toy_run) == (0, "", f"Summarized 0 functions in 0 files. {skipped}.\n")
    (tmp_path / "d.py").write_text("def f(): pass")
    (tmp_path / "e.py").write_bytes(b"\xe9")
    skipped += ", 1 unreadable file.\n"
    assert run("summarize", ".", "--model", toy_run)[2].endswith(f"Summarized 1 function in 1 file. {skipped}")
    assert run("mine", ".", "-o", "f")[2].endswith(f"1 function from 1 file in f.\nDropped: 1 undocumented.\n{skipped}")


def test_functions_that_cannot_be_read_are_counted(run, toy_run, tmp_path):
    (tmp_path / "a.rs").write_text("macro_rules! make { ($name:ident) => { fn $name() { go(); } }; }")
    assert run("summarize", ".", "--model", toy_run)[2].endswith("in 1 file. Skipped: 1 function in a macro.\n")
    assert run("mine", ".", "-o", "b")[2].endswith("Dropped: 1 in a macro.\n")


def test_redirected_output_is_utf8(run, toy_run, monkeypatch):
    output = io.TextIOWrapper(io.BytesIO(), "cp1252")
    monkeypatch.setattr(sys, "stdout", output)
    run("summarize", "-", "--language", "python", "--model", toy_run, stdin="def größe語(): pass")
    assert "größe語".encode() in output.buffer.getvalue()


def test_records_come_from_standard_input(run, toy_run, tmp_path):
    record = toy_record("count", "lemle")
    assert run("generate", "-", "--model", toy_run, stdin=json.dumps(record))[:2] == (0, record["summary"] + "\n")
    assert json.loads(run("evaluate", toy_run, "-", "--json", stdin=json.dumps(record))[1])["examples"] == 1
    (tmp_path / "references").write_bytes(b"1\tx\ta b\rc d\n2\te f g h\t\n")
    scores = run("score", "-", "references", "--json", stdin="a b c d\ne f\rg h\n")[1]
    assert json.loads(scores)["bleu"] == pytest.approx(100)


def test_summarize_reads_standard_input(run, toy_run):
    record = toy_record("count", "lemle")
    found = run("summarize", "-", "--language", "python", "--model", toy_run, stdin=record["code"])
    assert found[:2] == (0, f"-:1: count_lemle: {record['summary']}\n")
    status, _, messages = run("summarize", "-", "--model", toy_run)
    assert status == 1
    assert "--language" in messages


def test_file_names_stay_text(run, toy_run, tmp_path):
    (tmp_path / "[bold]\x1b[2J.py").write_text("def f(): pass")
    assert run("summarize", ".", "--model", toy_run)[1].startswith("[bold]\\x1b[2J.py:1: f: ")


def test_evaluate_prints_both_columns_and_each_variant(run, toy_run):
    status, output, _ = run("evaluate", toy_run, "--metric", "bleu-ncs")
    assert status == 0
    assert output.splitlines()[1].split() == ["examples", "10", "8"]
    assert "NeuralCodeSum" in output
    assert json.loads(run("evaluate", toy_run, "--split", "valid", "--json")[1])["examples"] == 8


def test_score(run, tmp_path):
    for name, text in {
        "h": "A b c d\ne f g h\n",
        "r1": "\ufeffa b c d\r\nx\r\n\r\n",
        "r2": "\ne f g h",
        "short": "a",
    }.items():
        (tmp_path / name).write_bytes(text.encode())
    scores = json.loads(run("score", "h", "r1", "r2", "--lowercase", "--json")[1])
    assert scores == pytest.approx(dict.fromkeys(["bleu", "chrf++", "bleu-ncs", "bleu-cn", "rouge-l"], 100))
    assert "corpus BLEU-4, sacreBLEU" in run("score", "h", "r1", "--metric", "bleu")[1]
    assert run("score", "h", "short") == (
        1,
        "",
        "error: the files must have the same number of lines, but h has 2, short has 1\n",
    )


def test_show_draws_the_chosen_function_and_overwrites_nothing(run, toy_run, tmp_path):
    record = toy_record("count", "lemle")
    (tmp_path / "a.py").write_text("def first(): pass\n" + record["code"])
    command = "show", "a.py", "--which", "count_lemle", "--model", toy_run, "--output", "a.SVG"
    assert run(*command)[:2] == (0, record["summary"] + "\n")
    assert ">Count<" in (tmp_path / "a.SVG").read_text()
    assert run(*command)[0] == 1
    assert "none of its 2 functions" in run("show", "a.py", "--which", "3", "--output", "b.png")[2]


def test_show_draws_relations_with_and_without_a_model(run, toy_run, tmp_path):
    (tmp_path / "a.py").write_text(toy_record("count", "lemle")["code"])
    command = "show", "a.py", "--output", "a.svg", "--overwrite", "--relation"
    for model in ((), ("--model", toy_run)):
        assert run(*command, "same-name", "--relation", "data-flow", *model)[0] == 0
        assert ">same-name<" in (tmp_path / "a.svg").read_text()
        assert ">data-flow<" in (tmp_path / "a.svg").read_text()
    assert "unknown relation 'flow'" in run(*command, "flow")[2]


def test_a_config_that_comes_with_graphsum_is_found_by_name(run):
    assert run("train", "fine-tune")[2] == "error: pairs.jsonl: No such file or directory\n"
    assert "graphsum's own is named quickstart" in run("train", "configs/quickstart.yaml")[2]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_saves_and_says_how_to_go_on(run, toy_folder, monkeypatch, number):
    def stepped(_, progress, done):
        if progress.step == 2:
            signal.raise_signal(number)

    command = "train", toy_folder / "tiny.yaml", f"data.root={toy_folder}", "training.max_steps=5"
    with monkeypatch.context() as patch:
        patch.setattr("graphsum.cli.training_display.TrainingDisplay.stepped", stepped)
        status, _, messages = run(*command)
    assert status == 130
    assert messages.endswith("saved in runs/tiny. Run the same command to go on.\n")
    status, _, messages = run(*command)
    assert status == 0
    assert "Resuming at step 3" in messages


WORD = "1\tGo\t_\t_\t_\t_\t{}\troot\t_\t_\n"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.amr", "(a / and :op1 (d / dog) :op2 (d / duck))", "1: the variable 'd' is declared twice"),
        ("a.amr", "(a / b)\n)\n(c / d)", "2: ')' stands outside any graph"),
        ("a.conllu", WORD.format("_"), "1: sentence 1: the head of word 1 must be from 0 to 1, not '_'"),
        ("a.xml", "<a>\n<entry></a>", "2: not valid XML: mismatched tag"),
    ],
)
def test_a_bad_graph_gets_one_line_and_no_output(run, toy_run, tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    assert run("generate", name, "--model", toy_run) == (1, "", f"error: {name}:{message}\n")


@pytest.mark.parametrize(("name", "text"), [("a.amr", "(g / Go :ARG0 (y / you))"), ("a.conllu", WORD.format(0))])
def test_show_draws_any_graph_in_either_format(run, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert [run("show", name, "--output", picture)[0] for picture in ("a.png", "a.svg")] == [0, 0]
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    assert "Go<" in (tmp_path / "a.svg").read_text("utf-8")
