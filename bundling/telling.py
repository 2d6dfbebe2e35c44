"""Which summaries say what their code cannot tell. Learning those teaches a model to invent."""

from collections import Counter
from collections.abc import Sequence

from bundling.mining import Record
from graphsum.graph.subtokens import SUBTOKEN

_STEM_LETTERS = 4
_USUAL_STEMS = 200  # those that summaries most often add to their code, such as `whether` and `given`
_MOST_OTHERS = 2


def are_tellable(records: Sequence[Record]) -> list[bool]:
    """For each pair, whether its summary has few words that are neither in the code nor usual."""
    added = [_stems(each["summary"]) - _stems(f"{each['code']} {each['qualified_name']}") for each in records]
    counts = Counter(stem for stems in added for stem in sorted(stems))
    usual = {stem for stem, _ in counts.most_common(_USUAL_STEMS)}
    return [len(stems - usual) <= _MOST_OTHERS for stems in added]


def _stems(text: str) -> set[str]:
    return {word[:_STEM_LETTERS].lower() for word in SUBTOKEN.findall(text) if word.isalpha()}
