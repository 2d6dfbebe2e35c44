"""Telling code that was commented out from prose.

This goes by each line's shape. A parser cannot tell: such code is often a fragment, and most English is valid Ruby.
"""

import re

from graphsum.source.doc_comments.marks import indentation

_KEYWORDS = frozenset(
    """abstract async auto await bool case char class const constexpr def default defer do double else enum explicit
    export extends extern final float fn func function go if implements import inline instanceof int interface let long
    mut namespace new override private protected pub public readonly return self short signed static struct template
    throw type typedef typename typeof unless unsigned using var virtual void volatile yield""".split()
)
_STRING_OR_COMMENT = re.compile(r"""(?<!\w)(["'`]).*?\1|/\*.*?\*/|\s(?://|/\*|# ).*""")
_DEFINITIONS = (
    r"def (?:self\.)?(?P<method>\w+[?!=]?)(?:$|[(;]| =| \w+(?:,|$))",
    r"(?:(?:export|default|async|pub) )*(?:function\*?|func|fn) (?:\([^)]*\) )?(?P<function>[\w$]+) ?[(<\[].*[{}(,]$",
    r"(?:[\w:<>*&]+ +){1,5}[*&]*(?P<typed>[\w:]+) ?\([^()]*\)(?: const)? ?\{",
)
_DEFINITION = re.compile("|".join(_DEFINITIONS))
_STATEMENTS = (
    r"\[\[\w",  # a C++ attribute
    r".*(?:[)\]\"]|\+\+|--);$|.*[=(*:.<].*;$|.*\{$|.*\) ?(?:=> ?)?\{.*\}[,)]?$|[})\]][\s;,)]*$|\} else\b|end$",
    r"(?:return|break|continue|using|typedef|import|export|extern|static|struct|int|char|void|let|var|const)\b.*;$",
    # An assignment, unless it ends as a sentence does.
    r"(?:(?:const|let|var|auto|export|type) )*[\w.@$\[\]]+(?:, \w+)* (?:[-+|:]|\|\|)?= \S(?!.*[a-z]\.$)",
    r"return (?:[\w.]+(?: [-+*/%|&]+ [\w.]+)+|(?:[\w.]+, )+(?:nil|err|true|false)|nil, [\w.]+)$",
    r"export default [\w$]+$|type \w+ (?:struct|interface) ?\{",
    r"(?:(?:await|defer|go|return) )?[\w.:$@]+\(.*[,()]$",  # a call
    r"[a-z_.]+ (?::\w+|(?:\w+: )?\"\")(?:$|,| :| do\b)",  # Ruby's, without brackets
    r"(?:puts|p|pp) \S+$|(?:include|extend|module|class) [A-Z][\w:]*(?: < [\w:]+)?$",
    r"[\w.]+(?:\(.*\))? do \|.*\|$|(?:if|for|while|switch) ?\(.*\)$|template ?<|var \w+ [\w.*\[\]]+$",
    r"#\s*(?:include|define|undef|if|ifdef|ifndef|else|endif)\b|import .*\"\"$|@[A-Z]\w*(?:\(.*\))?$",
)
_STATEMENT = re.compile("|".join(_STATEMENTS))
_DECLARATION = re.compile(r"(?:[\w.:<>,*&]+ ){2,4}= [^ ]+;")  # its types and its name would pass for a phrase
_LONGEST_LINE = 200  # of a longer line only both ends are matched, which bounds the time
_EXAMPLE = re.compile(r"(?i)example|usage|e\.g\.|:$")


def is_code(line: str) -> bool:
    """Whether a line has the shape of a statement or of a definition's head, and no phrase of prose."""
    text = line.strip()
    if len(text) > _LONGEST_LINE:
        text = text[: _LONGEST_LINE // 2] + text[-_LONGEST_LINE // 2 :]
    if text.startswith(("`", "<", "\\")) or "{@" in text or re.match(r"@[a-z]+ (?!\S?=)", text):
        return False  # markup
    if text.startswith("// "):
        return True  # a comment that was commented out with its code
    text = _STRING_OR_COMMENT.sub(lambda match: '""' if match[1] else "", text).rstrip()
    if _DECLARATION.fullmatch(text):
        return True
    return not _has_phrase(text) and bool(_DEFINITION.match(text) or _STATEMENT.match(text))


def without_code(lines: list[str], name: str) -> list[str]:
    """An ordinary comment's lines without the code that they start with. `name` is the function's.

    Nothing is left of a comment that ends in another function's definition, since its prose is about that one.
    """
    filled = [index for index, line in enumerate(lines) if line.strip()]
    if not filled:
        return []
    margin = indentation(lines[filled[0]])
    start = 0
    in_block = False
    for index in filled:
        line = lines[index]
        if in_block and (indentation(line) > margin or not _has_phrase(line) or line.lstrip().startswith(("//", "#"))):
            in_block = not (line.strip() in ("}", "};", "});", "end") and indentation(line) <= margin)
        elif is_code(line) or _is_result_type(lines, index) or (not _has_phrase(line) and _opens_block(lines, index)):
            in_block = line.endswith(("{", "(", ",", "|", " do")) or bool(re.match(r"\s*(?:def|class|module) ", line))
            in_block = (in_block and not line.endswith("end")) or _opens_block(lines, index)
        else:
            break
        start = index + 1
    return [] if _ends_in_other_function(lines[start:], margin, name) else lines[start:]


def is_only_code(lines: list[str]) -> bool:
    """Whether a doc comment is whole statements and nothing else. A formula or a call may well be documentation."""
    text = "".join(lines).rstrip()
    return text.endswith((";", "}")) and not without_code(lines, name="")


def _is_result_type(lines: list[str], index: int) -> bool:
    """Whether a line is the type that C may put above a function's name."""
    following = lines[index + 1] if index + 1 < len(lines) else ""
    return _KEYWORDS.issuperset(lines[index].replace("*", " ").split()) and is_code(following)


def _opens_block(lines: list[str], index: int) -> bool:
    """Whether a brace follows on the next line, or the line is indented over and closed by Ruby's `end`."""
    following = lines[index + 1] if index + 1 < len(lines) else ""
    is_ruby = lines[-1].strip() == "end" and re.match(r"\s*(?:(?:if|unless|while|case|begin)\b|.* do$)", lines[index])
    return following.strip() == "{" or bool(is_ruby)


def _ends_in_other_function(lines: list[str], margin: int, name: str) -> bool:
    if not "".join(lines).rstrip().endswith(("}", "end")):
        return False
    for line in lines:
        if _EXAMPLE.search(line):
            return False
        if indentation(line) <= margin and (head := _DEFINITION.match(line.strip()[:_LONGEST_LINE])) and is_code(line):
            return name not in head.groups()
    return False


def _has_phrase(text: str) -> bool:
    """Whether three words that are not keywords follow each other."""
    run = 0
    for word in text.split():
        is_word = word.rstrip(".;").isalpha() and word not in _KEYWORDS
        run = run + 1 if is_word else 0
        if run == 3:
            return True
    return False
