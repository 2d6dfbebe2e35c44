"""Java."""

from graphsum.source.flow.constructs.assignments import Assign
from graphsum.source.flow.constructs.base import NAME, SKIP
from graphsum.source.flow.constructs.branches import Case, Switch
from graphsum.source.flow.constructs.definitions import Block, Function
from graphsum.source.flow.constructs.jumps import Jump, Try
from graphsum.source.flow.constructs.loops import Loop
from graphsum.source.flow.facts import Facts
from graphsum.source.flow.rows.shared import BRACES
from graphsum.source.flow.scopes import Binding

JAVA = Facts(
    BRACES
    | {
        "identifier": NAME,
        """field_access.field method_invocation.name method_reference.rest element_value_pair.key annotation.name
        marker_annotation scoped_identifier import_declaration package_declaration switch_label>identifier
        record_pattern.first method_declaration.name constructor_declaration.name class_declaration.name
        compact_constructor_declaration.name interface_declaration.name enum_declaration.name record_declaration.name
        annotation_type_declaration""": SKIP,
        "local_variable_declaration field_declaration constant_declaration": Assign("declarator", "", Binding.HERE),
        "variable_declarator resource": Assign("name", "value", Binding.HERE),
        "instanceof_expression": Assign("name pattern", "left", Binding.SHADOW),
        "program": Block(scope=None),
        "block constructor_body switch_block": Block(),
        "class_body interface_body enum_body": Block("class", has_statements=False),
        "class_declaration interface_declaration enum_declaration record_declaration": Block(
            "class", has_statements=False, parameters="parameters"
        ),
        "method_declaration constructor_declaration compact_constructor_declaration": Function(),
        "lambda_expression": Function(is_hoisted=False),
        "for_statement": Loop(initializer="init"),
        "enhanced_for_statement": Loop(Binding.AFTER, target="name", iterable="value"),
        "switch_expression": Switch(jumps="break yield", subject="condition"),
        "switch_block_statement_group": Case(Binding.HERE, falls_through=True, pattern="switch_label"),
        "switch_rule": Case(Binding.HERE, pattern="switch_label"),
        "yield_statement": Jump("yield"),
        "try_with_resources_statement": Try(resources="resources", handler="catch_clause", final="finally_clause"),
        "catch_clause": Block(parameters="catch_formal_parameter"),
        "synchronized_statement": Block(is_statement=True, header="parenthesized_expression"),
    },
    patterns="""formal_parameters formal_parameter spread_parameter inferred_parameters catch_formal_parameter
        parenthesized_expression switch_label pattern type_pattern record_pattern record_pattern_body
        record_pattern_component""",
)
