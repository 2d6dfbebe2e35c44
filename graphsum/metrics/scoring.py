"""All metrics behind one call."""

import itertools
import re
import statistics
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, get_args
from unicodedata import normalize

from graphsum.errors import InputError
from graphsum.metrics.meteor import meteor, meteor_command
from graphsum.metrics.rouge import rouge_l
from graphsum.metrics.sentence_bleu import bleu_cn, bleu_ncs

Texts = Sequence[str]
Tokenizer = Literal["13a", "intl", "char", "zh", "none", "words"]

METRICS = ("bleu", "chrf++", "bleu-ncs", "bleu-cn", "rouge-l", "meteor")
DEFAULT_METRICS = METRICS[:-1]  # METEOR needs Java
TOKENIZERS: tuple[str, ...] = get_args(Tokenizer)

_SENTENCE_MEANS = {
    "bleu-ncs": (bleu_ncs, "mean sentence BLEU-4, 1 added to every order (NeuralCodeSum)"),
    "bleu-cn": (bleu_cn, "mean sentence BLEU-4, lower-cased, 1 added to orders 2 to 4 (CodeXGLUE)"),
    "rouge-l": (rouge_l, "mean sentence ROUGE-L F-measure, beta 1.2"),
}


@dataclass(frozen=True)
class Score:
    """A score from 0 to 100, what exactly it is, and each example's own.

    For `bleu`, `bleu_counts` has each example's four matches, four totals, length and reference's length.
    Where examples count unequally, the score is the mean under their `weights`. One of weight 0 has no own score.
    """

    value: float
    variant: str
    per_example: list[float]
    bleu_counts: Sequence[Sequence[int]] = ()
    weights: Sequence[float] = ()


def check_metrics(metrics: Iterable[str]) -> None:
    """Fail before any work if a metric is unknown or cannot run."""
    for metric in metrics:
        if metric not in METRICS:
            raise InputError(f"unknown metric {metric!r}: choose from {', '.join(METRICS)}")
        if metric == "meteor":
            meteor_command()


def score(
    hypotheses: Texts,
    references: Sequence[Texts | str],
    metrics: Sequence[str] = DEFAULT_METRICS,
    lowercase: bool = False,
    tokenize: str | None = None,
) -> dict[str, Score]:
    """Score each hypothesis against its own references. An empty reference is no reference.

    Args:
        lowercase: Lower-case both sides first.
        tokenize: Tokenize both sides first, in place of `bleu`'s own `13a`: one of sacreBLEU's tokenizers, or
            `words`, which splits at every character that is not part of a word.

    Examples:
        >>> round(score(["a cat sat"], [["the cat sat"]], ["rouge-l"])["rouge-l"].value, 1)
        66.7
    """
    check_metrics(metrics)
    if len(hypotheses) != len(references):
        raise InputError(f"there are {len(hypotheses)} hypotheses, but references for {len(references)}")
    if not hypotheses:
        raise InputError("there is nothing to score")
    prepare = partial(_prepare, lowercase, _tokenizer(tokenize))
    outputs = [prepare(text) for text in hypotheses]
    truths = [
        [prepare(text) for text in ([texts] if isinstance(texts, str) else texts) if text.strip()]
        for texts in references
    ]
    if not all(truths):
        raise InputError("this hypothesis has no reference", line=truths.index([]) + 1)

    options = (", lower-cased" if lowercase else "") + (f", tokenized by {tokenize}" if tokenize else "")
    scores = {}
    for metric in metrics:
        counts: list[list[int]] = []
        if metric in _SENTENCE_MEANS:
            function, variant = _SENTENCE_MEANS[metric]
            each = [100 * function(output, texts) for output, texts in zip(outputs, truths, strict=True)]
            value = statistics.fmean(each)
        elif metric == "meteor":
            corpus, sentences = meteor(outputs, truths)
            value = 100 * corpus
            each = [100 * one for one in sentences]
            variant = "corpus METEOR 1.5, English, normalized"
        else:
            value, each, variant, counts = _sacrebleu(metric, outputs, truths, lowercase, "none" if tokenize else "13a")
        scores[metric] = Score(min(value, 100.0), variant + options, each, counts)
    return scores


def _prepare(lowercase: bool, tokenizer: Callable[[str], str], text: str) -> str:
    return tokenizer(normalize("NFC", text.lower() if lowercase else text))


def _tokenizer(name: str | None) -> Callable[[str], str]:
    if name is not None and name not in TOKENIZERS:
        raise InputError(f"unknown tokenizer {name!r}: choose one of {', '.join(TOKENIZERS)}")
    if name == "words":
        return lambda text: " ".join(re.findall(r"\w+|\S", text))
    from sacrebleu.metrics import BLEU  # here, since loading a model imports this module for its names

    return BLEU(tokenize=name or "none").tokenizer


def _sacrebleu(
    metric: str, outputs: Texts, truths: Sequence[Texts], lowercase: bool, tokenize: str
) -> tuple[float, list[float], str, list[list[int]]]:
    from sacrebleu.metrics import BLEU, CHRF

    corpus: BLEU | CHRF
    sentence: BLEU | CHRF
    if metric == "bleu":
        corpus = BLEU(lowercase, force=True, tokenize=tokenize)
        sentence = BLEU(tokenize=tokenize, force=True, effective_order=True)
    else:
        corpus = CHRF(word_order=2, lowercase=lowercase)
        sentence = CHRF(word_order=2)
    # sacreBLEU takes one stream for each reference, with None where a line has fewer.
    streams: list[Any] = list(itertools.zip_longest(*truths))
    value = corpus.corpus_score(outputs, streams).score
    each: list[Any] = [sentence.sentence_score(output, texts) for output, texts in zip(outputs, truths, strict=True)]
    counts = [[*one.counts, *one.totals, one.sys_len, one.ref_len] for one in each] if metric == "bleu" else []
    variant = (
        f"corpus {'BLEU-4' if metric == 'bleu' else 'chrF++'}, sacreBLEU {corpus.get_signature().format(short=True)}"
    )
    return value, [one.score for one in each], variant, counts
