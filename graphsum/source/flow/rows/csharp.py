"""C#."""

from graphsum.source.flow.blocks import ASSIGN
from graphsum.source.flow.constructs.ambiguous import LooseName, MemberInitializer
from graphsum.source.flow.constructs.assignments import (
    INCREMENT,
    MAY_WRITE,
    Assign,
    Declare,
    DeclaredName,
    RangeVariable,
    Use,
)
from graphsum.source.flow.constructs.base import NAME, SKIP
from graphsum.source.flow.constructs.branches import Case, If, Switch
from graphsum.source.flow.constructs.definitions import Block, Function
from graphsum.source.flow.constructs.jumps import Jump
from graphsum.source.flow.constructs.loops import Loop
from graphsum.source.flow.facts import Facts
from graphsum.source.flow.rows.shared import BRACES
from graphsum.source.flow.scopes import Binding

CSHARP = Facts(
    BRACES
    | {
        "identifier implicit_parameter": NAME,
        """.type .returns member_access_expression.name member_binding_expression.name argument.name generic_name
        qualified_name alias_qualified_name as_expression.right is_expression.right subpattern.first attribute_list
        using_directive type_parameter_list type_parameter_constraints_clause explicit_interface_specifier
        method_declaration.name constructor_declaration.name destructor_declaration.name class_declaration.name
        struct_declaration.name record_declaration.name interface_declaration.name namespace_declaration.name
        file_scoped_namespace_declaration.name enum_declaration delegate_declaration with_initializer.first
        base_list>identifier event_declaration.name preproc_pragma preproc_if.condition preproc_elif.condition""": SKIP,
        "array_creation_expression.type stackalloc_expression.type array_type>array_type": None,  # these hold sizes
        "=_": SKIP,
        "subpattern.only": Declare(),
        "anonymous_object_creation_expression>identifier": LooseName(),
        "initializer_expression>assignment_expression": MemberInitializer(member="left"),
        "variable_declarator": Assign("name tuple_pattern", "1", Binding.HERE),
        "from_clause let_clause join_clause": RangeVariable(name="name", ignored="type"),
        "join_into_clause.name query_expression.name": DeclaredName(Binding.SHADOW),
        "property_declaration": Assign("name", "value", Binding.HERE),
        "parameter": Assign("name"),
        "is_pattern_expression": Assign("pattern", "expression", Binding.HERE),
        "declaration_expression": Declare(),
        """prefix_unary_expression:++ prefix_unary_expression:--
        postfix_unary_expression:++ postfix_unary_expression:--""": INCREMENT,
        "argument:out": Use(ASSIGN),
        "argument:ref": Use(MAY_WRITE),
        "prefix_unary_expression:&": Use(MAY_WRITE, within="argument"),
        "compilation_unit global_statement checked_statement unsafe_statement preproc_else": Block(scope=None),
        "block switch_body": Block(),
        "declaration_list": Block("class", has_statements=False),
        "class_declaration struct_declaration record_declaration interface_declaration namespace_declaration": Block(
            "class", has_statements=False, parameters="parameter_list"
        ),
        "query_expression": Block(is_statement=True, has_statements=False),
        """method_declaration constructor_declaration destructor_declaration operator_declaration indexer_declaration
        conversion_operator_declaration accessor_declaration""": Function(),
        "local_function_statement": Function(name="name"),
        "lambda_expression anonymous_method_expression": Function(is_hoisted=False, body="body block"),
        "preproc_if preproc_elif": If(),
        "foreach_statement": Loop(Binding.AFTER, target="left", iterable="right"),
        "switch_statement": Switch(jumps="break", subject="value"),
        "switch_section": Case(Binding.HERE, falls_through=True, pattern="0", guard="when_clause"),
        "switch_section:default": Case(falls_through=True),
        "switch_expression": Switch(is_expression=True, subject="0"),
        "switch_expression_arm": Case(Binding.HERE, is_expression=True, pattern="0", guard="when_clause"),
        "goto_statement:case goto_statement:default": Jump("case"),
        "yield_statement:break": Jump("return"),
        "catch_clause": Block(parameters="catch_declaration", header="catch_filter_clause"),
        "using_statement lock_statement fixed_statement": Block(is_statement=True, header="0"),
    },
    patterns="""parameter_list bracketed_parameter_list catch_declaration tuple_expression argument tuple_pattern
        parenthesized_expression parenthesized_variable_designation declaration_pattern var_pattern recursive_pattern
        property_pattern_clause positional_pattern_clause subpattern list_pattern parenthesized_pattern and_pattern
        negated_pattern slice_pattern""",
)
