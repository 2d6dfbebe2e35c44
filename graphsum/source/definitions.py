"""The parts of a function definition in a tree-sitter tree. The rules hold across grammars."""

from functools import cache

from tree_sitter import Node

# Nodes that hold a function and still belong to its definition, as in `export const f = () => 1`.
_HOLDERS = frozenset({
    "assignment_expression", "decorated_definition", "export_statement", "expression_statement",
    "field_definition", "global_statement", "lexical_declaration", "pair", "public_field_definition",
    "template_declaration", "variable_declaration", "variable_declarator",
})  # fmt: skip
_SCOPES = ("class", "struct", "interface", "enum", "record", "trait", "impl", "module", "mod_", "namespace")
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


def is_callable(definition: Node) -> bool:
    """C's grammars also take `MACRO name { … }` for a function's definition, though it has no parameter list."""
    declarator = definition.child_by_field_name("declarator")
    return declarator is None or declarator.type != "identifier"


def whole_definition(function: Node) -> Node:
    """The function with its decorators, its template head or the declaration that names it."""
    node = function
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
    if (parent := function.parent) and parent.type in _HOLDERS:
        for field in ("name", "left", "key", "property"):
            if name := parent.child_by_field_name(field):
                return name
    return None


def own_name(function: Node) -> Node | None:
    """The last part of `full_name`."""
    name = full_name(function)
    while name and name.type in ("qualified_identifier", "member_expression", "template_function"):
        name = name.child_by_field_name("name") or name.child_by_field_name("property")
    return name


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
    """The type of which a Go function is a method."""
    receiver = function.child_by_field_name("receiver")
    if receiver is None or not receiver.named_child_count:
        return ""
    return name_text(receiver.named_children[0].child_by_field_name("type")).lstrip("*").partition("[")[0]


def statements(function: Node) -> list[Node]:
    """The body's statements, without comments."""
    body = function.child_by_field_name("body")
    if body is None:
        return []
    if not any(word in body.type for word in ("block", "body", "compound")):
        return [body]
    children = body.named_children
    children = next((child.named_children for child in children if child.type == "statement_list"), children)
    return [child for child in children if not is_comment(child)]
