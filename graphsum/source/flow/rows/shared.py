"""What several grammars spell alike."""

from graphsum.source.flow.constructs.assignments import INCREMENT, Assign
from graphsum.source.flow.constructs.base import Construct
from graphsum.source.flow.constructs.branches import If, Not, ShortCircuit
from graphsum.source.flow.constructs.definitions import Block
from graphsum.source.flow.constructs.jumps import Jump, Labeled, Try
from graphsum.source.flow.constructs.loops import Loop

OPERATORS: dict[str, Construct | None] = {
    "binary_expression:&& binary_expression:and": ShortCircuit(goes_on_if=True),
    "binary_expression:|| binary_expression:or": ShortCircuit(goes_on_if=False),
    "binary_expression:??": ShortCircuit(goes_on_if=None),
    "unary_expression:! unary_op_expression:! prefix_unary_expression:!": Not(),
}
BRACES: dict[str, Construct | None] = OPERATORS | {
    "assignment_expression augmented_assignment_expression": Assign("left", "right"),
    "update_expression": INCREMENT,
    "if_statement": If(),
    "else_clause finally_clause": Block(scope=None),
    "conditional_expression ternary_expression": If(is_expression=True),
    "while_statement for_statement": Loop(),
    "do_statement": Loop(tests_last="*"),
    "try_statement": Try(handler="catch_clause", final="finally_clause"),
    "return_statement": Jump("return"),
    "throw_statement throw_expression": Jump("throw"),
    "break_statement": Jump("break", label="0"),
    "continue_statement": Jump("continue", label="0"),
    "goto_statement": Jump("goto", label="0"),
    "labeled_statement": Labeled(label="0"),
}
