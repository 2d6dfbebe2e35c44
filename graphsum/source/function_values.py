"""Functions that are values, which take their name from what holds them: `const Row = memo(() => …)`."""

import re

from tree_sitter import Node

VALUES = frozenset({"arrow_function", "function_expression", "generator_function", "func_literal"})
# What gives a value a name, with the field that has it.
NAMERS = {
    "assignment_expression": "left", "assignment_statement": "left", "augmented_assignment_expression": "left",
    "field_definition": "property", "pair": "key", "public_field_definition": "name",
    "short_var_declaration": "left", "var_spec": "name", "variable_declarator": "name", "export_statement": "",
}  # fmt: skip
_BRACKETS_AND_CASTS = frozenset({
    "as_expression", "expression_list", "non_null_expression", "parenthesized_expression", "satisfies_expression",
    "type_assertion", "type_conversion_expression",
})  # fmt: skip
_ARGUMENTS = ("arguments", "argument_list")
_DECLARATIONS = (
    "class_body", "export_statement", "expression_statement", "lexical_declaration", "variable_declaration",
    "assignment_expression",
)  # fmt: skip

# A call may wrap its argument, or run it and give something else. Only names can tell which.
_RUNS_IT = re.compile(
    r"(?:flat)?map|filter|find\w*|reduce\w*|some|every|(?:for)?each|(?:to)?sort\w*|\w+By|from|replace\w*"
    r"|then|catch|finally|set(?:Timeout|Interval|Immediate)|request\w+(?:Frame|Callback)|queueMicrotask|nextTick"
    r"|use(?:Memo|State|Reducer|Ref|Selector)|computed|effect|watch\w*|subscribe|on|listen|createServer|lazy|run",
    re.IGNORECASE,
)
_WRAPS_IT = re.compile(
    r"callback|memo|debounce|throttle|once|wrap|curry|partial|bind|forwardRef|observer|promisify|deprecate|handler"
    r"|^assign$|^action$|^cache$|coroutine|Event$|Func$|fn$|Selector$|^with(?-i:[A-Z])",
    re.IGNORECASE,
)
_NAMES_A_FUNCTION = re.compile(r"(?:on|handle)[A-Z]\w*|\w*(?:[hH]andler|[cC]allback|Fn|Func)")
_NAMES_A_RESULT = re.compile(r"(?:result|store|timer|promise|id)|(?!use)\w+(?:Result|Store|Timer|Promise)")
_NAMES_A_COMPONENT = re.compile(r"[A-Z]+[a-z]\w*")


def holder_of(function: Node) -> Node | None:
    """The declaration, assignment or export whose value a function is, through brackets, casts and wrapping calls."""
    node = function
    calls = []
    while (parent := node.parent) is not None and parent.type not in NAMERS:
        if parent.type in _ARGUMENTS:
            call = parent.parent
            if call is None or call.type != "call_expression" or not _is_last_function(node):
                return None
            calls.append(call)
            node = call
        elif parent.type == "member_expression" and _text(parent.child_by_field_name("property")) == "bind":
            node = parent.parent or parent
        elif parent.type in _BRACKETS_AND_CASTS or _may_give(parent, node):
            node = parent
        else:
            return None
    if parent is None or _is_pattern(name_from(parent, function)):
        return None
    return parent if all(_wraps(call, parent, function) for call in calls) else None


def name_from(holder: Node, function: Node) -> Node | None:
    """The name that a holder gives. In Go, it may give several."""
    names = holder.children_by_field_name(NAMERS[holder.type]) if NAMERS[holder.type] else []
    if names and names[0].type == "expression_list":
        names = names[0].named_children
    names = [name for name in names if name.is_named and not name.is_extra]
    if len(names) <= 1:
        return next(iter(names), None)
    values = [value for value in holder.named_children[-1].named_children if not value.is_extra]
    pairs = zip(names, values, strict=True) if len(names) == len(values) else ()
    return next((name for name, value in pairs if value.start_byte <= function.start_byte < value.end_byte), None)


def _is_pattern(name: Node | None) -> bool:
    return name is not None and name.type.endswith("pattern")


def _is_last_function(argument: Node) -> bool:
    other = argument.next_named_sibling
    while other is not None and other.type not in VALUES:
        other = other.next_named_sibling
    return other is None


def _may_give(parent: Node, node: Node) -> bool:
    """Whether an expression's value may be that of its part, as in `a || f`, `a ? f : g` and `(0, f)`."""
    if parent.type == "ternary_expression":
        return parent.child_by_field_name("condition") != node
    if parent.type == "sequence_expression":
        return node.next_named_sibling is None
    if parent.type != "binary_expression" or parent.child_by_field_name("right") != node:
        return False
    return _text(parent.child_by_field_name("operator")) in ("||", "??")


def _wraps(call: Node, holder: Node, function: Node) -> bool:
    callee = call.child_by_field_name("function")
    while callee is not None and callee.type == "call_expression":  # as in `connect(a)(() => …)`
        callee = callee.child_by_field_name("function")
    callee_name = _last_name(callee)
    if callee is None or _RUNS_IT.fullmatch(callee_name):
        return False
    name = _last_name(name_from(holder, function))
    if _NAMES_A_FUNCTION.fullmatch(name) or (_WRAPS_IT.search(callee_name) and not _NAMES_A_RESULT.fullmatch(name)):
        return True
    if function.type == "func_literal":
        return False
    is_component = _NAMES_A_COMPONENT.fullmatch(name) is not None
    # What a module or a class declares is seldom a passing result, as a local variable often is.
    if not _is_outside_functions(holder):
        return is_component and holder.type == "variable_declarator"
    if is_component or not name:
        return True
    if _NAMES_A_RESULT.fullmatch(name):
        return False
    # A call that runs an async function would be awaited. One that takes data first, as `sum(rows, f)`, runs it.
    is_async = function.children[0].type == "async"
    return is_async or (callee.type == "identifier" and not _follows_data(call, function))


def _follows_data(call: Node, function: Node) -> bool:
    arguments = call.child_by_field_name("arguments") or call
    earlier = [each for each in arguments.named_children if each.end_byte <= function.start_byte]
    return any(not each.is_extra and each.type not in VALUES for each in earlier)


def _is_outside_functions(holder: Node) -> bool:
    parent = holder.parent
    while parent is not None and parent.type in _DECLARATIONS:
        if parent.type in ("class_body", "export_statement"):
            return True
        parent = parent.parent
    return parent is not None and parent.type == "program"


def _last_name(node: Node | None) -> str:
    member = node and (node.child_by_field_name("property") or node.child_by_field_name("field"))
    return _text(member or node)


def _text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""
