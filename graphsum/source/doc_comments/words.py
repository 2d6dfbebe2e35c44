"""The English words by which prose is told from names and code, and one sentence from the next."""

import re

# A sentence does not end with one of these, so the next line continues it.
LINKING_WORDS = frozenset(
    """a an the of to in on at by for from with without into as and or but if when while once until unless that which
    whose than is are was were be been has have its their each every any not no see via using like because""".split()
)
# With a capital, one of these starts a sentence, since none is a name.
OPENING_WORDS = frozenset(
    """The This These That Those It Its They There We You If When Otherwise However Note See Also But Then Only Use
    Used Useful Return Returns Throws Raises Should Must Will Can May Does Do For In By Each All An Please""".split()
)


def first_word(text: str) -> str:
    """The word that a text starts with, after any white space."""
    word = re.match(r"\s*(\w+)", text)
    return word[1] if word else ""


def is_unfinished(line: str) -> bool:
    """Whether a line stops where no sentence can."""
    words = line.split()
    return bool(words) and (words[-1].lower() in LINKING_WORDS or words[-1].endswith((",", "(", "-", ":")))
