"""Valid C++ that its grammar does not know. What is blanked here says little about a function."""

from graphsum.source.c_family.macros import MacroBlanker
from graphsum.source.c_family.outline import Unit, outermost
from graphsum.source.c_family.tokens import is_name


def blank_grammar_gaps(blanker: MacroBlanker, unit: Unit) -> None:
    texts = blanker.texts
    head_stop = unit.stop if unit.body is None else unit.body
    for number in outermost(blanker.tokens, unit.first, head_stop):
        if texts[number] == "<" and texts[number - 1] == "template":
            _blank_defaults(blanker, number + 1, blanker.tokens.after_angles(number) - 1, is_template=True)
        elif number == unit.parameters:
            _blank_defaults(blanker, number + 1, blanker.tokens.after(number) - 1, is_template=False)
    if unit.kind == "function":
        for number in range(head_stop, unit.stop):
            _in_expression(blanker, number)


def _blank_defaults(blanker: MacroBlanker, first: int, stop: int, is_template: bool) -> None:
    """`= {}`, and the default of a parameter without a name, as in `enable_if_t<…>* = nullptr`."""
    texts = blanker.texts
    default = None
    for number in (*outermost(blanker.tokens, first, stop), stop):
        if number < stop and texts[number] == "=":
            is_unnamed = not is_name(texts[number - 1]) or texts[number - 2] == "::"
            is_given = texts[number + 1] not in (",", ")", ">")
            default = number if is_given and (is_unnamed or is_template or texts[number + 1] == "{") else None
        elif default is not None and (number == stop or texts[number] == ","):
            while is_template and texts[default - 1] == "*":
                default -= 1
            blanker.blank(default, number)
            default = None


def _in_expression(blanker: MacroBlanker, number: int) -> None:
    texts = blanker.texts
    text = texts[number]
    is_member_pointer = text == "*" and texts[number - 1] in ("->", ".")
    is_new_array = text == "*" and texts[number + 1] == "[" and "new" in texts[max(0, number - 8) : number]
    is_in_template_head = texts[number + 1 : number + 3][-1] in (",", ">")
    if is_member_pointer or is_new_array or (text == "typename" and not is_in_template_head):
        blanker.blank(number, number + 1)
    elif text == "operator" and not texts[number + 1].isidentifier():  # a call, as in `operator*()`
        bracket = next((n for n in range(number + 2, number + 5) if texts[n : n + 1] == ["("]), None)
        if bracket is not None:
            blanker.blank(number + 1, bracket)
            blanker.view.text[blanker.tokens.end(number)] = ord("_")
