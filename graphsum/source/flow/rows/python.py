"""Python."""

from graphsum.source.flow.blocks import ASSIGN, KILL
from graphsum.source.flow.constructs.assignments import Alternatives, Assign, Use
from graphsum.source.flow.constructs.base import NAME, SKIP
from graphsum.source.flow.constructs.branches import Case, If, Maybe, Not, ShortCircuit, Switch
from graphsum.source.flow.constructs.definitions import Block, Function
from graphsum.source.flow.constructs.jumps import Jump, Try, With
from graphsum.source.flow.constructs.loops import Comprehension, Loop
from graphsum.source.flow.facts import Facts
from graphsum.source.flow.scopes import Binding

PYTHON = Facts(
    {
        "identifier": NAME,
        """attribute.attribute keyword_argument.name dotted_name.rest keyword_pattern.first member_type.rest
        aliased_import.name import_from_statement.module_name future_import_statement""": SKIP,
        "assignment augmented_assignment type_alias_statement": Assign("left", "right"),
        "named_expression default_parameter typed_default_parameter": Assign("name", "value"),
        "as_pattern": Assign("alias", "0"),
        "case_pattern>as_pattern": None,
        "union_pattern": Alternatives(),
        "aliased_import import_statement>dotted_name import_from_statement>dotted_name": Use(ASSIGN),
        "delete_statement": Use(KILL),
        "global_statement": Use(0, Binding.GLOBAL),
        "nonlocal_statement": Use(0, Binding.OUTER),
        "module block else_clause finally_clause": Block(scope=None),
        "function_definition lambda": Function(
            is_hoisted=False, early="value type", name="name", outside="return_type type_parameters"
        ),
        "class_definition": Block("namespace", is_statement=True, name="name", outside="superclasses type_parameters"),
        "if_statement elif_clause": If(),
        "conditional_expression": If(is_expression=True, condition="1", alternative="2"),
        "boolean_operator:and": ShortCircuit(goes_on_if=True),
        "boolean_operator:or": ShortCircuit(goes_on_if=False),
        "not_operator": Not(),
        "comparison_operator": Maybe(certain=2),
        "assert_statement": Maybe(certain=1),
        "match_statement": Switch(subject="subject"),
        "case_clause": Case(pattern="case_pattern", guard="guard"),
        "while_statement": Loop(has_scope=False, alternative="alternative"),
        "for_statement": Loop(has_scope=False, target="left", iterable="right", alternative="alternative"),
        "list_comprehension set_comprehension dictionary_comprehension generator_expression": Comprehension(
            body="body"
        ),
        "try_statement": Try(handler="except_clause", alternative="else_clause", final="finally_clause"),
        "except_clause": Block(scope=None, header="value"),
        "with_statement": With(header="with_clause"),
        "return_statement": Jump("return"),
        "raise_statement": Jump("throw"),
        "break_statement": Jump("break"),
        "continue_statement": Jump("continue"),
    },
    patterns="""parameters lambda_parameters typed_parameter pattern_list tuple_pattern list_pattern list_splat_pattern
        dictionary_splat_pattern as_pattern_target tuple list list_splat parenthesized_expression expression_list
        case_pattern as_pattern dotted_name splat_pattern dict_pattern class_pattern keyword_pattern type""",
    values="typed_parameter.type dotted_name.first class_pattern.first class_pattern.only dict_pattern.key",
    assignment=Binding.FUNCTION,
)
