"""JavaScript and TypeScript."""

from graphsum.source.flow.blocks import ASSIGN
from graphsum.source.flow.constructs.ambiguous import TagName
from graphsum.source.flow.constructs.assignments import Assign, DeclaredName, Use
from graphsum.source.flow.constructs.base import NAME, SKIP
from graphsum.source.flow.constructs.branches import Case, Switch
from graphsum.source.flow.constructs.definitions import Block, Function
from graphsum.source.flow.constructs.loops import Loop
from graphsum.source.flow.facts import Facts
from graphsum.source.flow.rows.shared import BRACES
from graphsum.source.flow.scopes import Binding

JAVASCRIPT = Facts(
    BRACES
    | {
        "identifier shorthand_property_identifier shorthand_property_identifier_pattern": NAME,
        """import_specifier.name export_specifier.alias nested_identifier.rest function_type
        constructor_type method_signature abstract_method_signature function_signature call_signature index_signature
        construct_signature interface_declaration type_alias_declaration tuple_type""": SKIP,
        "import_specifier.only class_declaration.name abstract_class_declaration.name": NAME,
        "jsx_opening_element>identifier jsx_closing_element>identifier jsx_self_closing_element>identifier": TagName(),
        "enum_declaration.name internal_module>identifier import_require_clause>identifier": DeclaredName(
            Binding.BLOCK
        ),
        "import_clause": Use(ASSIGN, Binding.BLOCK),
        "variable_declaration": Assign("variable_declarator", "", Binding.FUNCTION),
        "lexical_declaration using_declaration": Assign("variable_declarator", "", Binding.BLOCK),
        "variable_declarator": Assign("name", "value"),
        "assignment_pattern object_assignment_pattern": Assign("left", "right"),
        "required_parameter optional_parameter": Assign("pattern", "value"),
        "program": Block(scope=None),
        "statement_block switch_body": Block(),
        "class_body": Block("class", has_statements=False),
        "class_declaration abstract_class_declaration": Assign("name", "body", Binding.BLOCK),
        "function_declaration generator_function_declaration": Function(name="name"),
        "method_definition class_static_block": Function(outside="name"),
        "function_expression generator_function arrow_function": Function(
            is_hoisted=False, parameters="name parameter parameters"
        ),
        "for_statement": Loop(update="increment"),
        "for_in_statement": Loop(target="left", iterable="right"),
        "switch_statement": Switch(jumps="break", subject="value"),
        "switch_case switch_default": Case(falls_through=True, value="value"),
        "catch_clause": Block(parameters="parameter"),
        "with_statement": Block(is_statement=True, header="object"),
    },
    patterns="""formal_parameters object_pattern array_pattern pair_pattern rest_pattern parenthesized_expression
        non_null_expression as_expression named_imports namespace_import import_specifier""",
    values="as_expression.rest",
    declarers={"var": Binding.FUNCTION, "let": Binding.BLOCK, "const": Binding.BLOCK},
)
