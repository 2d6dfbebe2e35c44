"""The parts of a function definition in a tree-sitter tree. The rules hold across grammars."""

import re
from functools import cache

from tree_sitter import Node

from graphsum.source.function_values import NAMERS, VALUES, holder_of, name_from

# Nodes that hold a function and still belong to its definition, as in `export const f = () => 1`.
_HOLDERS = frozenset({
    *NAMERS, "decorated_definition", "expression_statement", "friend_declaration", "global_statement",
    "lexical_declaration", "linkage_specification", "template_declaration", "var_declaration", "variable_declaration",
})  # fmt: skip
_QUALIFIED_NAMES = ("member_expression", "qualified_identifier", "selector_expression", "template_function")
_SCOPES = ("class", "struct", "interface", "enum", "record", "trait", "impl", "module", "mod_", "namespace")
_OTHER_BODIES = ("accessor_list", "arrow_expression_clause", "property_hook_list", "try_statement")
_NAME_FORMS = {
    "conversion_operator_declaration": "operator {}",
    "destructor_declaration": "~{}",
    "indexer_declaration": "{}[]",
    "operator_declaration": "operator {}",
}
_OVERLOAD = re.compile(r"@\s*(?:\w+\.)*_?overload\s*(?:#|$)")
ANNOTATIONS = frozenset({"annotation", "attribute_item", "attribute_list", "decorator", "marker_annotation"})


def text_of(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def is_comment(node: Node) -> bool:
    return node.type.endswith("comment")


def is_string_statement(node: Node) -> bool:
    """Whether this is a Python string that stands alone: a docstring, or a comment in a string's form."""
    if node.type != "expression_statement" or node.named_child_count != 1:
        return False
    inner = node.named_children[0]
    while inner.type in ("parenthesized_expression", "concatenated_string") and inner.named_child_count:
        inner = next((child for child in inner.named_children if not is_comment(child)), inner.children[0])
    return inner.type == "string" and inner.children[0].type == "string_start"


def is_function(node: Node) -> bool:
    """Whether what a language's query captured is a function to list."""
    if node.type in VALUES:
        if node.child_by_field_name("name") or holder_of(node):
            return True
        return node.type != "func_literal" and _is_top_statement(node.parent)
    # C's grammars also take `MACRO name { … }` and `A() = default;` for definitions.
    declarator = node.child_by_field_name("declarator")
    return declarator is None or (b"(" in (declarator.text or b"") and body_of(node) is not None)


def _is_top_statement(node: Node | None) -> bool:
    """A function that stands there by itself has no name, but is what was meant."""
    parent = node.parent if node and node.type == "expression_statement" else None
    return parent is not None and parent.type == "program"


def overload_aliases(source: bytes) -> list[bytes]:
    """The other names under which Python code imports `overload`."""
    return re.findall(rb"overload +as +(\w+)", source)


def is_overload_stub(function: Node, aliases: list[bytes]) -> bool:
    """Python's `@overload` only declares a signature of the function that follows it."""
    if function.type != "function_definition" or not (parent := function.parent) or parent.type not in _HOLDERS:
        return False
    decorators = [text_of(child) for child in parent.named_children if child.type == "decorator"]
    return any(_OVERLOAD.match(text) or text[1:].encode() in aliases for text in decorators)


def whole_definition(function: Node) -> Node:
    """The function with its decorators, its template head or the declaration that names it."""
    node = function
    if function.type in VALUES:
        node = holder_of(function) or function
    while (parent := node.parent) and parent.type in _HOLDERS:
        if parent.type in ("lexical_declaration", "variable_declaration") and parent.named_child_count > 1:
            break
        node = parent
    return node


def function_inside(node: Node) -> Node | None:
    """The inverse of `whole_definition`, for a node of any grammar."""
    while (node.child_by_field_name("body") is None and node.child_by_field_name("name") is None) or (
        node.type in _HOLDERS
    ):
        children = [child for child in node.named_children if not is_comment(child)]
        if not children or (len(children) > 1 and node.type not in _HOLDERS):
            return None
        node = children[-1]
    return node if any(word in node.type for word in ("function", "method", "constructor")) else None


def full_name(function: Node) -> Node | None:
    """The name as it is written, such as `Stack<T>::push` or `exports.parse`."""
    if (declarator := function.child_by_field_name("declarator")) is not None:
        while declarator.type.endswith("declarator") and declarator.named_child_count:
            declarator = declarator.child_by_field_name("declarator") or declarator.named_children[-1]
        return declarator
    if name := function.child_by_field_name("name") or function.child_by_field_name("operator"):
        return name
    if function.type == "conversion_operator_declaration":
        return function.child_by_field_name("type")
    if function.type == "indexer_declaration":
        return next(child for child in function.children if child.type == "this")
    if function.type == "property_declaration":  # PHP's
        element = next(child for child in function.children if child.type == "property_element")
        return element.named_children[0].named_children[0]
    holder = holder_of(function) if function.type in VALUES else None
    return holder and name_from(holder, function)


def own_name(function: Node) -> Node | None:
    """The last part of `full_name`."""
    name = full_name(function)
    while name and name.type in _QUALIFIED_NAMES:
        name = next(filter(None, map(name.child_by_field_name, ("name", "property", "field"))), None)
    return name


def function_name(function: Node) -> str:
    """`own_name` as its language's users write it."""
    form = "operator {}" if _converted_class(function) else _NAME_FORMS.get(function.type, "{}")
    return form.format(name_text(own_name(function)))


def _converted_class(function: Node) -> str:
    """C++'s grammar reads `inline A::operator bool()` as a function `bool` of the type `A::operator`."""
    written = name_text(function.child_by_field_name("type")) if function.type == "function_definition" else ""
    return written.removesuffix("::operator") if written.endswith("::operator") else ""


def name_text(name: Node | None) -> str:
    if name is None:
        return ""
    text = text_of(name)
    if name.type == "operator_cast":
        text = text.partition("(")[0]
    return " ".join(text.split()).strip("'\"")


@cache
def is_scope(node_type: str) -> bool:
    return any(word in node_type for word in _SCOPES)


def scope_name(node: Node) -> str:
    """The name of a class, module or the like. Empty for other nodes."""
    if not is_scope(node.type) or node.child_by_field_name("body") is None:
        return ""
    name = node.child_by_field_name("type" if node.type == "impl_item" else "name")
    return name_text(name).partition("<")[0]


def receiver_name(function: Node) -> str:
    """The type of which a function is a method, where neither its name nor its place says so, as in Go."""
    receiver = function.child_by_field_name("receiver")
    if receiver is None or not receiver.named_child_count:
        return _converted_class(function).partition("<")[0].replace("::", ".")
    return name_text(receiver.named_children[0].child_by_field_name("type")).lstrip("*").partition("[")[0]


def body_of(function: Node) -> Node | None:
    """A block, an expression, a property's accessors, or in C++ a `try` with its handlers."""
    if body := function.child_by_field_name("body"):
        return body
    return next((child for child in function.named_children if child.type in _OTHER_BODIES), None)


def statements(function: Node) -> list[Node]:
    """The body's statements, without comments."""
    body = body_of(function)
    if body is None:
        return []
    if not any(word in body.type for word in ("block", "body", "compound")):
        return [body]
    children = body.named_children
    children = next((child.named_children for child in children if child.type == "statement_list"), children)
    return [child for child in children if not is_comment(child)]
