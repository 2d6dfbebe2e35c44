"""Go."""

from graphsum.source.flow.constructs.ambiguous import LiteralKey
from graphsum.source.flow.constructs.assignments import INCREMENT, MAY_WRITE, Assign, Use
from graphsum.source.flow.constructs.base import NAME, SKIP
from graphsum.source.flow.constructs.branches import Case, If, Switch
from graphsum.source.flow.constructs.definitions import Block, Function
from graphsum.source.flow.constructs.jumps import Jump
from graphsum.source.flow.constructs.loops import Loop
from graphsum.source.flow.facts import Facts
from graphsum.source.flow.rows.shared import BRACES
from graphsum.source.flow.scopes import Binding

GO = Facts(
    BRACES
    | {
        "identifier": NAME,
        "=_ package_clause import_declaration type_declaration function_type method_elem type_parameter_list": SKIP,
        "keyed_element.key": LiteralKey(),
        "assignment_statement short_var_declaration receive_statement": Assign("left", "right"),
        "var_spec const_spec": Assign("name", "value", Binding.AFTER),
        "inc_statement dec_statement": INCREMENT,
        "unary_expression:&": Use(MAY_WRITE, within="argument_list"),
        "source_file": Block(scope=None),
        "block": Block(),
        "function_declaration method_declaration": Function(name="name", parameters="receiver parameters result"),
        "func_literal": Function(is_hoisted=False, parameters="parameters result"),
        "if_statement": If(scope="whole", condition="initializer condition"),
        "for_statement": Loop(
            through="for_clause range_clause", condition="condition 0", target="left", iterable="right"
        ),
        "expression_switch_statement type_switch_statement": Switch(
            jumps="break", initializer="initializer", subject="value", alias="alias"
        ),
        "select_statement": Switch(jumps="break", is_exhaustive=True),
        "expression_case type_case default_case": Case(Binding.AFTER, value="value type"),
        "communication_case": Case(Binding.AFTER, action="communication"),
        "call_expression:panic": Jump("throw"),
    },
    patterns="""expression_list parenthesized_expression parameter_list parameter_declaration
        variadic_parameter_declaration""",
    declarers={":=": Binding.AFTER},
)
