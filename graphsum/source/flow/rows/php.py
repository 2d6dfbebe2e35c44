"""PHP."""

import re

from graphsum.source.flow.blocks import KILL
from graphsum.source.flow.constructs.assignments import Assign, Use
from graphsum.source.flow.constructs.base import NAME, SKIP
from graphsum.source.flow.constructs.branches import Case, If, Switch
from graphsum.source.flow.constructs.definitions import Block, Function
from graphsum.source.flow.constructs.jumps import Jump, Labeled
from graphsum.source.flow.constructs.loops import Loop
from graphsum.source.flow.facts import Facts
from graphsum.source.flow.rows.shared import BRACES
from graphsum.source.flow.scopes import Binding

PHP = Facts(
    BRACES
    | {
        "variable_name": NAME,
        "=this scoped_property_access_expression.name property_element.name namespace_use_declaration": SKIP,
        "reference_assignment_expression": Assign("left", "right"),
        "static_variable_declaration": Assign("name", "value"),
        "simple_parameter property_promotion_parameter": Assign("name", "default_value"),
        "global_declaration": Use(0, Binding.GLOBAL),
        "unset_statement": Use(KILL),
        "program compound_statement colon_block switch_block": Block(scope=None),
        "class_declaration interface_declaration trait_declaration enum_declaration": Block(None, has_statements=False),
        "function_definition method_declaration property_hook": Function(),
        "anonymous_function": Function(is_hoisted=False, captures="anonymous_function_use_clause"),
        "arrow_function": Function(is_hoisted=False, scope="arrow"),
        "else_if_clause": If(),
        "while_statement for_statement": Loop(has_scope=False, initializer="initialize"),
        "foreach_statement": Loop(has_scope=False, iterable="0", target="1"),
        "switch_statement": Switch(jumps="break continue", subject="condition"),
        "case_statement default_statement": Case(falls_through=True, value="value"),
        "match_expression": Switch(is_expression=True, subject="condition"),
        "match_conditional_expression match_default_expression": Case(
            is_expression=True, value="conditional_expressions"
        ),
        "catch_clause": Block(scope=None, header="type", parameters="name"),
        "named_label_statement": Labeled(label="0"),
        "exit_statement": Jump("return"),
    },
    patterns="formal_parameters variadic_parameter list_literal pair by_ref",
    assignment=Binding.FUNCTION,
    reading=Binding.FUNCTION,
    global_names=re.compile("(GLOBALS|_(COOKIE|ENV|FILES|GET|POST|REQUEST|SERVER|SESSION))$"),
)
