"""Ruby."""

import re

from graphsum.source.flow.constructs.assignments import Alternatives, Assign
from graphsum.source.flow.constructs.base import NAME, SKIP
from graphsum.source.flow.constructs.branches import Case, If, Not, ShortCircuit, Switch
from graphsum.source.flow.constructs.definitions import Block, Function
from graphsum.source.flow.constructs.jumps import Jump, Try
from graphsum.source.flow.constructs.loops import Callback, Loop
from graphsum.source.flow.facts import Facts
from graphsum.source.flow.scopes import Binding

RUBY = Facts(
    {
        "identifier instance_variable class_variable global_variable": NAME,
        "pair.only keyword_pattern.only": NAME,
        "call.method method.name singleton_method.name scope_resolution.name alias undef": SKIP,
        "heredoc_body": Block(scope=None, has_statements=False),
        "assignment operator_assignment": Assign("left", "right"),
        "optional_parameter keyword_parameter": Assign("name", "value"),
        "match_pattern test_pattern": Assign("pattern", "value"),
        "alternative_pattern": Alternatives(),
        "program then else do ensure block_body parenthesized_statements": Block(scope=None),
        "class module singleton_class": Block("class", is_statement=True, outside="name superclass value"),
        "method singleton_method": Function(is_hoisted=False, outside="object"),
        "lambda": Function(is_hoisted=False, scope="arrow"),
        "lambda.body": Block(scope=None),
        "block do_block": Callback(parameters="parameters"),
        "if elsif if_modifier": If(),
        "unless unless_modifier": If(is_negated=True),
        "conditional": If(is_expression=True),
        "binary:&& binary:and": ShortCircuit(goes_on_if=True),
        "binary:|| binary:or": ShortCircuit(goes_on_if=False),
        "unary:! unary:not": Not(),
        "case case_match": Switch(subject="value"),
        "when": Case(value="pattern"),
        "in_clause": Case(pattern="pattern", guard="guard"),
        "case>else case_match>else": Case(),
        "while": Loop(has_scope=False),
        "until": Loop(has_scope=False, is_negated=True),
        "while_modifier": Loop(has_scope=False, tests_last="begin"),
        "until_modifier": Loop(has_scope=False, is_negated=True, tests_last="begin"),
        "for": Loop(has_scope=False, target="pattern", iterable="value"),
        "begin": Try(handler="rescue", alternative="else", final="ensure"),
        "body_statement": Try(is_body=True, handler="rescue", alternative="else", final="ensure"),
        "rescue_modifier": Try(is_expression=True, handler="handler"),
        "rescue": Block(scope=None, header="exceptions", parameters="variable"),
        "return": Jump("return"),
        "break": Jump("break"),
        "next redo": Jump("continue"),
        "retry": Jump("retry"),
        "call:raise =raise": Jump("throw"),
    },
    patterns="""method_parameters lambda_parameters block_parameters splat_parameter hash_splat_parameter
        block_parameter destructured_parameter left_assignment_list destructured_left_assignment rest_assignment
        exception_variable array_pattern find_pattern hash_pattern keyword_pattern as_pattern parenthesized_pattern""",
    assignment=Binding.IF_NEW,
    has_free_names=False,
    global_names=re.compile("[@$]"),
)
