"""C and C++, since C that does not parse is read with C++'s grammar."""

from graphsum.source.flow.constructs.ambiguous import Extraction, FunctionDeclarator
from graphsum.source.flow.constructs.assignments import MAY_WRITE, Assign, Use
from graphsum.source.flow.constructs.base import NAME, SKIP
from graphsum.source.flow.constructs.branches import Case, If, Switch
from graphsum.source.flow.constructs.definitions import Block, Function
from graphsum.source.flow.constructs.jumps import Jump
from graphsum.source.flow.constructs.loops import Loop
from graphsum.source.flow.facts import Facts
from graphsum.source.flow.rows.shared import BRACES
from graphsum.source.flow.scopes import Binding

_DECLARATORS = "pointer_declarator reference_declarator parenthesized_declarator attributed_declarator"

C = Facts(
    BRACES
    | {
        "identifier": NAME,
        """qualified_identifier destructor_name preproc_include preproc_function_def preproc_call using_declaration
        type_definition attribute_specifier attribute_declaration abstract_function_declarator template_parameter_list
        preproc_ifdef.name preproc_elifdef.name preproc_if.condition preproc_elif.condition""": SKIP,
        "declaration": Assign("declarator", "value", Binding.HERE),
        "init_declarator": Assign("declarator", "value"),
        "optional_parameter_declaration": Assign("declarator", "default_value"),
        "function_declarator": FunctionDeclarator(parameters="parameters"),
        "enumerator": Assign("name", "value", Binding.HERE),
        "lambda_capture_initializer": Assign("left", "right", Binding.AFTER),
        "pointer_expression:&": Use(MAY_WRITE, within="argument_list"),
        "binary_expression:>>": Extraction(),
        "translation_unit preproc_else": Block(scope=None),
        "compound_statement": Block(),
        "field_declaration_list": Block("class", has_statements=False),
        """preproc_def struct_specifier class_specifier union_specifier enum_specifier namespace_definition
        template_declaration linkage_specification""": Block(scope=None, has_statements=False),
        "function_definition": Function(through=f"function_declarator {_DECLARATORS}", name="declarator identifier"),
        "lambda_expression": Function(is_hoisted=False, through="abstract_function_declarator"),
        "if_statement": If(scope="whole", through="condition_clause", condition="condition initializer value"),
        "preproc_if preproc_ifdef preproc_elif preproc_elifdef": If(condition="condition name"),
        "while_statement": Loop(through="condition_clause", condition="condition value"),
        "for_range_loop": Loop(Binding.AFTER, target="declarator", iterable="right"),
        "switch_statement": Switch(jumps="break", subject="condition"),
        "case_statement": Case(falls_through=True, value="value"),
        "catch_clause": Block(parameters="parameters"),
        "co_return_statement call_expression:exit call_expression:abort": Jump("return"),
    },
    patterns=f"""{_DECLARATORS} array_declarator variadic_declarator structured_binding_declarator parameter_list
        parameter_declaration variadic_parameter_declaration parenthesized_expression""",
    values="array_declarator.size",
)
