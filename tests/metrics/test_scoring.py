import itertools
import json
import math
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
import sacrebleu
from sacrebleu.metrics import BLEU

from graphsum import GraphsumError, InputError
from graphsum.files.aligned import read_aligned
from graphsum.metrics import score
from graphsum.metrics.meteor import meteor_command


def values(*arguments, **options):
    return {name: result.value for name, result in score(*arguments, **options).items()}


def test_values_worked_out_from_the_definitions():
    found = values(["The cat sat"], ["the cat sat down."], ["bleu-ncs", "bleu-cn", "rouge-l"])
    assert found == pytest.approx(
        {
            "bleu-ncs": 100 * (3 / 4 * 2 / 3 * 1 / 2) ** 0.25 * math.exp(1 - 4 / 3),
            "bleu-cn": 100 * math.exp(1 - 6 / 4),
            "rouge-l": 100 * 2.44 * (2 / 3) * (2 / 4) / (2 / 4 + 1.44 * 2 / 3),
        }
    )


def test_an_empty_hypothesis_and_a_two_word_match():
    assert values([""], ["a b"]) == pytest.approx(
        {"bleu": 0, "chrf++": 0, "bleu-ncs": 0, "bleu-cn": 100 * math.exp(-2), "rouge-l": 0}
    )
    assert values(["a b"], ["a b"]) == pytest.approx(
        {"bleu": 0, "chrf++": 100, "bleu-ncs": 100, "bleu-cn": 100, "rouge-l": 100}
    )


def test_each_line_has_its_own_references_and_an_empty_one_is_none():
    texts = ["one two three four five", "six seven eight nine"]
    references = [["nothing alike is here now", texts[0]], ["", f"{texts[1]} ten eleven twelve"]]
    found = score(texts, references)
    assert found["bleu"].value == pytest.approx(100 * math.exp(1 - 12 / 9))
    assert found["chrf++"].per_example[1] == sacrebleu.sentence_chrf(texts[1], references[1][1:], word_order=2).score
    assert all(result.per_example[0] == pytest.approx(100) for result in found.values())


def test_options_apply_to_every_metric_and_are_named():
    found = score(
        ["Красная площадь, это-то ДА."], ["красная площадь , это - то да ."], lowercase=True, tokenize="words"
    )
    assert all(result.value == pytest.approx(100) and "lower-cased" in result.variant for result in found.values())


def test_what_cannot_be_scored_is_an_error():
    for arguments, message in [
        ((["a", "b"], [["a"], [""]]), "line 2: .* no reference"),
        ((["a"], [["a"], ["b"]]), "1 hypotheses, but references for 2"),
        ((["a"], ["a"], ["blue"]), "unknown metric 'blue'"),
    ]:
        with pytest.raises(InputError, match=message):
            score(*arguments)


def test_meteor_under_a_path_with_a_space(tmp_path, monkeypatch):
    try:
        jar = Path(meteor_command()[-1])
    except GraphsumError as error:
        pytest.skip(str(error))
    shutil.copytree(jar.parent, tmp_path / "my packages/pycocoevalcap/meteor")
    (tmp_path / "my packages/pycocoevalcap/__init__.py").touch()
    monkeypatch.syspath_prepend(tmp_path / "my packages")
    assert "my packages" in meteor_command()[-1]
    texts = ["returns the size ||| of it", "", "a big automobile"]
    result = score(texts, [["other words", texts[0]], ["text"], ["a large car"]], ["meteor"])["meteor"]
    assert result.per_example[:2] == [100, 0]
    assert result.per_example[2] > 50  # by synonyms
    assert 30 < result.value < 100


def test_the_ast_trans_authors_scores(shared):
    rows = json.loads((shared("scored-outputs") / "ast-trans/java-test.json").read_text("utf-8"))
    found = score([row["predict"] for row in rows], [row["true"] for row in rows], ["bleu-ncs", "rouge-l"])
    for metric, key, mean in (("bleu-ncs", "bleu", 48.02), ("rouge-l", "rouge", 55.72)):
        assert [value / 100 for value in found[metric].per_example] == pytest.approx(
            [row[key] for row in rows], abs=1e-6
        )
        assert round(found[metric].value, 2) == mean


def scores_of_files(paths, metrics, **options):
    texts, *references = read_aligned(paths)
    return list(values(texts, list(zip(*references, strict=True)), metrics, **options).values())


def test_codexglues_and_shis_scores(shared):
    folder = shared("scored-outputs")
    files = [folder / "codexglue/predictions.txt", folder / "codexglue/reference.txt"]
    assert scores_of_files(files, ["bleu-cn"]) == pytest.approx([9.554726113590661], abs=1e-9)
    files = [folder / "shi2022/codenn/test.pred", folder / "shi2022/test.gold"]
    assert scores_of_files(files, ["bleu-cn", "bleu-ncs"]) == pytest.approx([33.07, 33.78], abs=0.005)


@pytest.mark.parametrize(("part", "bleu"), [("all", 44.97), ("old", 54.37), ("new", 33.13)])
def test_the_webnlg_challenges_scores(shared, part, bleu):
    folder = shared("scored-outputs") / "webnlg"
    files = [folder / f"challenge/GKB_Unimelb_{part}-cat.txt", *sorted(folder.glob(f"references/gold-{part}-*"))]
    assert scores_of_files(files, ["bleu"], lowercase=True, tokenize="none") == pytest.approx([bleu], abs=0.005)


@pytest.mark.parametrize(
    ("part", "rows", "published", "ours"),
    [
        ("all", slice(None), 56.34, 56.34),
        ("seen", slice(971), 65.05, 65.00),
        ("unseen", slice(971, None), 45.37, 45.37),
    ],
)
def test_t5s_webnlg_scores(shared, part, rows, published, ours):
    (xml,) = shared("webnlg").rglob("test*.xml")
    references = [[lex.text for lex in entry.findall("lex")[:3]] for entry in ElementTree.parse(xml).iter("entry")]
    (texts,) = read_aligned([shared("scored-outputs") / f"webnlg/plms/webnlg-{part}-t5-small.txt"])
    assert round(values(texts, references[rows], ["bleu"], lowercase=True, tokenize="words")["bleu"], 2) == ours

    # The published figures count a missing reference as one of length 0, as the challenge's tool does.
    def words(lines):
        return [" ".join(re.findall(r"\w+|\S", line.lower())) for line in lines]

    streams = [words(stream) for stream in itertools.zip_longest(*references[rows], fillvalue="")]
    assert BLEU(tokenize="none", force=True).corpus_score(words(texts), streams).score == pytest.approx(
        published, abs=0.01
    )


def test_an_accent_is_the_same_composed_or_not():
    assert values(["the cafe\u0301 is open"], ["the café is open"]) == values(
        ["the café is open"], ["the café is open"]
    )
