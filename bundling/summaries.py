"""Which doc comments are worth learning to write, and in what form."""

import re

MIN_WORDS = 3
MAX_WORDS = 20

_PLAIN = re.compile(r"""[A-Za-z](?:[A-Za-z0-9 ,.'"()/_$%+-]|::|(?<=\w)\*)*""")
_NOT_A_SUMMARY = re.compile(
    r"(?i:\b(?:todo|fixme|xxx|hack|deprecated|inheritdoc|copyright|https?|nodoc)\b)|--|\.\.|\s\.|\w\(\w+, "
    r"|^(?:See|Note|NOTE|NB|We|I|Ditto|For example|Same as|Like|As above|Begin|End of|Do not|Don't|namespace)\b"
)
# Two sentences, the first of which has no full stop.
_RUN_ON = re.compile(r"[a-z)] (?:See|This|The|If|It|Returns?|Note|For|When|You|We|Used|Params|Example)\b")
_IDENTIFIER = re.compile(r"\S*(?:\w[A-Z_\d]|\w\.\w|::|\(\))\S*|(?<= )[A-Z]\S*|\d\S*")


def as_sentence(summary: str, name: str, language: str) -> str | None:
    """The summary as one cased sentence with its full stop, or None if it is not plain prose.

    Go's convention is to begin with the function's name, and that keeps its spelling.
    """
    heading = re.escape(name) + r"(?:\(\))?"
    summary = re.sub(rf"^(?:\w+::)?{heading}(?: ?[-:]+ |\. | (?=[A-Z][a-z]* ))", "", summary).rstrip(".:; ")
    is_balanced = summary.count("(") == summary.count(")") and summary.count('"') % 2 == 0
    if not (_PLAIN.fullmatch(summary) and is_balanced and MIN_WORDS <= len(summary.split()) <= MAX_WORDS):
        return None
    if _NOT_A_SUMMARY.search(summary) or _RUN_ON.search(summary) or summary.endswith(",") or summary.isupper():
        return None
    first = summary.split()[0]
    if language == "go":
        return f"{summary}." if first == name else None
    if first[0].islower() and not first.replace("-", "").rstrip(",").isalpha():
        return None  # an identifier, which a capital would misspell
    return None if first[0].islower() and not first.islower() else f"{summary[0].upper()}{summary[1:]}."


def pattern_of(sentence: str, name: str) -> str:
    """What generated summaries have in common: the sentence without its identifiers and numbers."""
    return _IDENTIFIER.sub("_", sentence.replace(name, "_") if len(name) > 3 else sentence).lower()
