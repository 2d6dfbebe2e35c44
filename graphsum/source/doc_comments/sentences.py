"""Where a sentence ends."""

import re

from graphsum.source.doc_comments.words import OPENING_WORDS

# More always follows these.
_LEADING = frozenset(
    "e.g eg i.e ie vs cf viz a.k.a aka w.r.t wrt s.t approx incl excl esp resp mr mrs dr prof st bzw ggf vgl".split()
)
# These may also end a sentence, and then a capital follows.
_CLOSING = frozenset(
    """etc al inc ltd corp co jr sr min max avg std num nr misc abs rel dept est ex orig prev cont coeff freq msec sec
    secs ca dev temp config alt calc coord coords corr cov deg diag dist equiv govt
    dir hr hrs neg pos prob sq wt yr""".split()
)
# These are abbreviations only before a number.
_NUMBERED = frozenset(
    """no nos fig figs eq eqs eqn sect ch chap vol p pp ref refs def thm alg ver rev
    jan feb mar apr jun jul aug sep sept oct nov dec""".split()
)
_QUESTION_WORDS = ("Is ", "Are ", "Do ", "Does ", "Did ", "Can ", "Should ", "Has ", "Have ", "Was ", "Will ")
_INITIALISM = re.compile(r"(?:[A-Za-z]{1,2}\.)+[A-Za-z]")
_MARK = re.compile(r"[()]|[.!?][\"'\u201d]?(?= |$)|[。！？]")
_NUMBER = re.compile(r"[(\[]*(?:\d|[IVX]{2,}\b)")
_NEXT_WORD = re.compile(r" (\S{0,40})")
_CONTEXT = 60  # characters before a mark that decide about it


def up_to_sentence_end(text: str) -> str:
    """The first sentence of a text whose words are separated by single spaces."""
    depth = 0
    first_in_brackets = None
    for mark in _MARK.finditer(text):
        if mark[0] == "(":
            depth += mark.start() > 0  # a bracket that opens the text holds whole sentences
        elif mark[0] == ")":
            depth = max(0, depth - 1)
            if depth == 0 and _closes_sentence(text, mark.start()):
                return text[: mark.end()]
            first_in_brackets = first_in_brackets if depth else None
        elif _ends_sentence(text, mark):
            if depth == 0:
                return text[: mark.end()]
            first_in_brackets = first_in_brackets or mark.end()
    return text[:first_in_brackets]  # a bracket that never closes holds nothing together


def _closes_sentence(text: str, bracket: int) -> bool:
    """Whether a sentence's full stop stands inside its last bracket, as in "(from disk.) Then"."""
    following = _NEXT_WORD.match(text, bracket + 1)
    return text[bracket - 1] == "." and following is not None and following[1].rstrip(",") in OPENING_WORDS


def _ends_sentence(text: str, mark: re.Match[str]) -> bool:
    following = _NEXT_WORD.match(text, mark.end())
    if following is None:
        return True
    next_word = following[1]
    words = text[max(0, mark.start() - _CONTEXT) : mark.start()].split(" ")
    word = words[-1].lstrip("([\"'")
    is_opening = next_word.rstrip(",") in OPENING_WORDS
    if not word or word.endswith("."):  # a mark that stands alone, or an ellipsis
        return is_opening
    if mark[0] != ".":  # as in `valid? on`, `vec! macro` and `"Done." to`
        return next_word[0].isupper() or (mark[0] == "?" and text.startswith(_QUESTION_WORDS))
    if word.lower() in _LEADING:
        return is_opening and word.lower() not in ("e.g", "i.e", "eg", "ie")
    if _INITIALISM.fullmatch(word) and (word[0].isupper() or len(word.split(".")[0]) == 1):
        return is_opening or (word.islower() and next_word.istitle())
    if word.lower() in _CLOSING:
        return next_word[0].isupper()
    if word.lower() in _NUMBERED:
        return next_word != "of" and not _NUMBER.match(next_word)
    if len(word) == 1 and (_is_lone_letter(next_word) or (len(words) > 1 and _is_lone_letter(words[-2]))):
        return is_opening  # as in "z. B." and "i. e."
    if len(word) == 1 and word.isupper() and _may_precede_initial(words[:-1], next_word):
        return is_opening
    return not (word.isdigit() and len(words) == 1)  # the number of a list's item


def _is_lone_letter(word: str) -> bool:
    return len(word) == 2 and word[0].isalpha() and word[1] == "."


def _may_precede_initial(words: list[str], next_word: str) -> bool:
    """Whether a capital may be a person's initial, as in "by D. Knuth" or "Donald E. Knuth"."""
    if not words or not next_word.rstrip(".,").removesuffix("'s").istitle():
        return False
    is_first_name = len(words) > 1 and words[-1].istitle()
    return is_first_name or words[-1] in ("by", "after", "from") or bool(re.fullmatch(r"[A-Z]\.|\w+'s", next_word))
