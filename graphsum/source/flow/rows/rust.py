"""Rust."""

from graphsum.source.flow.constructs.ambiguous import LooseName
from graphsum.source.flow.constructs.assignments import MAY_WRITE, Alternatives, Assign, Use
from graphsum.source.flow.constructs.base import NAME, SKIP
from graphsum.source.flow.constructs.branches import Case, If, ShortCircuit, Switch
from graphsum.source.flow.constructs.definitions import Block, Function
from graphsum.source.flow.constructs.jumps import Jump, Labeled
from graphsum.source.flow.constructs.loops import Loop
from graphsum.source.flow.facts import Facts
from graphsum.source.flow.rows.shared import OPERATORS
from graphsum.source.flow.scopes import Binding

RUST = Facts(
    OPERATORS
    | {
        "identifier shorthand_field_identifier self": NAME,
        """scoped_identifier scoped_type_identifier macro_invocation.macro macro_definition use_declaration lifetime
        attribute_item inner_attribute_item function_signature_item function_type struct_item enum_item type_item
        extern_crate_declaration mod_item.name tuple_struct_pattern.type token_tree.field token_tree.name""": SKIP,
        "token_tree>identifier": LooseName(),
        "assignment_expression compound_assignment_expr": Assign("left", "right"),
        "let_declaration let_condition": Assign("pattern", "value", Binding.SHADOW, otherwise="alternative"),
        "const_item static_item": Assign("name", "value", Binding.BLOCK),
        "or_pattern": Alternatives(),
        "reference_expression:mut": Use(MAY_WRITE, within="arguments"),
        "source_file else_clause unsafe_block": Block(scope=None),
        "block match_block": Block(),
        "block:label": Labeled(label="label", has_scope=True),
        "impl_item trait_item mod_item": Block("class", has_statements=False),
        "function_item": Function(name="name"),
        "declaration_list>function_item": Function(ignored="name"),
        "closure_expression async_block": Function(is_hoisted=False, body="body block"),
        "if_expression": If(scope="consequence"),
        "let_chain": ShortCircuit(goes_on_if=True),
        "match_expression": Switch(is_exhaustive=True, subject="value"),
        "match_arm": Case(Binding.AFTER, through="match_pattern", pattern="0", guard="condition", other="value"),
        "while_expression loop_expression": Loop(label="label"),
        "for_expression": Loop(Binding.AFTER, label="label", target="pattern", iterable="value"),
        "return_expression macro_invocation:panic macro_invocation:unreachable": Jump("return"),
        "break_expression": Jump("break", label="label"),
        "continue_expression": Jump("continue", label="label"),
    },
    patterns="""parameters parameter self_parameter closure_parameters tuple_pattern tuple_struct_pattern struct_pattern
        field_pattern slice_pattern ref_pattern mut_pattern reference_pattern captured_pattern tuple_expression
        array_expression parenthesized_expression""",
    capitals_are_constants=True,
)
