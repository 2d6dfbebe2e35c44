import os
import shutil
from pathlib import Path

import pytest
from torch_geometric.loader import DataLoader

import graphsum
from graphsum import InputError
from graphsum.datasets import AMR, POJ104, TLCodeSum, WebNLG
from graphsum.datasets.catalog import CATALOG
from graphsum.datasets.config import download_folder
from graphsum.datasets.local_copy import LocalCopy
from graphsum.datasets.splits import split_corpus
from graphsum.notices import GraphsumWarning
from graphsum.training import load_config
from graphsum.training.config_file import load_saved_config

TINY = {
    "model": {"width": 16, "encoder": {"layers": 1, "feed_forward": 16}, "decoder": {"layers": 1, "feed_forward": 16}},
    "vocabulary.size": 300,
    "training.max_steps": 1,
    "decoding": {"max_length": 3, "beam": 1},
}


def write(folder, files):
    for path, text in files.items():
        Path(folder, path).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, path).write_text(text, "utf-8")


def test_webnlg_by_year_and_split(mirror, webnlg):
    batch = next(iter(DataLoader(WebNLG("data"), batch_size=3)))
    assert batch.references == [["Oslo is in Norway."], ["Bergen is in Norway."], ["Tromsø is in Norway."]]
    assert [WebNLG("data", "test", year)[0].node_token[0] for year in (2017, 2020)] == ["Narvik", "Alta"]
    assert WebNLG(split="val", transform=lambda graph: graph.node_token)[0] == ["Bodø", "Norway"]
    assert (sorted(os.listdir("data")), os.listdir(download_folder("webnlg"))) == (["webnlg", "webnlg2020"], ["dev"])


def test_a_root_that_holds_the_files_is_read(mirror, webnlg):
    write("mine", webnlg)
    assert (len(WebNLG("mine")), mirror.asked) == (3, [])


def test_code_comes_with_its_summaries(mirror):
    mirror.publish("tlcodesum", {"test.token.code": "1\tvoid f() {}", "test.token.nl": "1\tNo.", "train.token.nl": ""})
    assert [(graph.name, graph.references) for graph in TLCodeSum("data", "test")] == [("f", ["No."])]
    assert len(mirror.asked) == 2


def test_little_princes_validation_set_is_the_start_of_the_book(mirror):
    book = "".join(f"# ::snt {number}\n(a / and)\n\n" for number in range(150))
    mirror.publish("amr", {"little-prince/all.txt": book, "bio/dev.txt": "# ::snt bio\n(c / cell)"})
    assert [graph.references for graph in AMR("data", "valid")[-2:]] == [["144"], ["bio"]]
    assert len(AMR("data", "valid", "little-prince")) == 145


def test_poj104_is_split_as_its_config(mirror):
    programs = {f"{label}/{n}.cpp": f"int f() {{ return {label}{n}; }}" for label in (1, 104) for n in range(10)}
    mirror.publish_archive(programs | {"1/again.cpp": programs["1/0.cpp"]})
    config = load_config("classification")
    corpus = config.load_files("train")
    for split, rows in split_corpus(corpus, config.data).items():
        dataset = POJ104(split=split)
        assert dataset.metadata("fingerprint").tolist() == corpus[rows].metadata("fingerprint").tolist()
        assert len(dataset) == (12 if split == "train" else 4)
    assert {(graph.label, graph.y.item()) for graph in POJ104()} == {("1", 0), ("104", 103)}
    assert len(mirror.asked) == 1


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: WebNLG(split="all"), "split must be one of train, .* not 'all'"),
        (lambda: WebNLG(year=2018), "2017, 2020, not 2018"),
        (lambda: AMR(split="test", subset="bio"), "one of train, valid, not 'test'"),
        (lambda: load_config("webnlg", ["data.name=dart"]), "data.name: .*'webnlg2020'"),
    ],
)
def test_a_wrong_choice_lists_the_right_ones(make, message):
    with pytest.raises(InputError, match=message):
        make()


def test_a_run_downloads_its_data_and_resumes_from_a_folder_and_back(mirror, webnlg):
    run = graphsum.train("webnlg", overrides=TINY)
    assert (len(mirror.asked), load_saved_config(run / "config.yaml").data.name) == (4, "webnlg")
    assert graphsum.evaluate(run)["examples"] == 1

    shutil.move(download_folder("webnlg"), "mine")
    assert graphsum.evaluate(run, "mine/train")["repeats"] == 3
    graphsum.train("webnlg", overrides=TINY | {"data.root": "mine", "training.max_steps": 2})
    assert (graphsum.evaluate(run)["examples"], len(mirror.asked)) == (1, 4)

    graphsum.train("webnlg", overrides=TINY | {"training.max_steps": 3})
    assert (graphsum.evaluate(run)["step"] > 0, len(mirror.asked)) == (True, 8)
    mirror.publish("webnlg2020", webnlg | {"train/1/b.xml": webnlg["test/a.xml"]})
    with pytest.raises(InputError, match="other training data"):
        graphsum.train("webnlg", overrides=TINY | {"data.name": "webnlg2020"})


def test_without_a_network_it_says_what_to_put_where(tmp_path):
    with pytest.raises(InputError) as caught:
        graphsum.train("webnlg", output=tmp_path / "run", overrides={"data.cache": tmp_path})
    assert "Connection refused. Try again, or put dev/, test/testdata_with_lex.xml, train/ from " in str(caught.value)
    assert f"into {tmp_path / 'downloads/webnlg'}, or into any folder that you name as data.root" in str(caught.value)
    assert [path.name for path in tmp_path.rglob("*")] == ["downloads"]


WEBNLG = ["train", "dev", "test"]
HALVES = ["valid.token.code", *["test.token.code"] * 3]


@pytest.mark.parametrize(
    ("source", "overrides", "name", "paths"),
    [
        ("webnlg", [], "webnlg", WEBNLG),
        ("webnlg", ["data.root=."], None, WEBNLG),
        ("webnlg", ["data.root=a", "data.name=webnlg2020"], None, WEBNLG),
        ("webnlg", ["data.test=a"], None, ["train", "dev", "a"]),
        ("webnlg", ["data.test=null"], "webnlg", ["train", "dev"]),
        ("webnlg", ["data.name=webnlg", "data.test=dev"], "webnlg", ["train", "dev", "dev"]),
        ("webnlg", ["data.corpus=a"], None, ["a"]),
        ("tlcodesum", ["data.name=tlcodesum"], "tlcodesum", HALVES),
        ("tlcodesum", ["data.valid.stop=6000"], "tlcodesum", HALVES),
        ("quickstart", ["data.name=webnlg"], "webnlg", WEBNLG),
        ("code/gcn", ["setting=settings/python"], None, ["python.jsonl"]),
        ({"extends": "webnlg", "data": {"root": "a"}}, [], None, WEBNLG),
        ({"extends": "webnlg", "data": {"root": "a"}}, ["data.name=webnlg"], "webnlg", WEBNLG),
        ({"extends": "webnlg", "data": {"train": "a", "valid": "b"}}, [], None, ["a", "b", "test"]),
        ({"data": {"name": "webnlg"}}, ["data.root=a"], None, WEBNLG),
        ({"data": {"name": "webnlg", "corpus": "train"}}, [], "webnlg", ["train"]),
        ({"data": {"name": "poj104"}}, [], "poj104", ["poj104"]),
    ],
)
def test_a_name_and_files_of_ones_own_replace_each_other(source, overrides, name, paths, tmp_path):
    config = load_config(source, overrides)
    (tmp_path / "saved.yaml").write_text(config.to_yaml())
    for data in (config.data, load_saved_config(tmp_path / "saved.yaml").data):
        assert (data.name, list(map(str, data.paths()))) == (name, paths)


def test_a_configs_files_in_the_working_folder_are_read(mirror, webnlg):
    write(".", webnlg)
    with pytest.warns(GraphsumWarning, match="in place of a download"):
        assert (len(load_config("webnlg").load_files("train")), mirror.asked) == (3, [])
    assert load_config("webnlg", ["data.name=webnlg"]).data.name == "webnlg"
    assert load_config({"data": {"name": "webnlg"}}).data.name == "webnlg"
    Path("test").rename("away")  # which training never needed
    with pytest.warns(GraphsumWarning, match="in place of a download"):
        assert not load_config("webnlg").data.needs_download()


@pytest.mark.parametrize(
    ("name", "paths"),
    [
        ("webnlg", WEBNLG),
        ("webnlg2020", WEBNLG),
        ("tlcodesum", HALVES),
        ("amr", ["little-prince/train.txt", "little-prince/test.txt", "bio/dev.txt", "massive"]),
    ],
)
def test_the_listed_ids_are_those_of_the_published_files(shared, name, paths):
    assert LocalCopy(CATALOG[name], shared(name), map(Path, paths)).complete() == shared(name)
