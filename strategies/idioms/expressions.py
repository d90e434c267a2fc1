"""The operands and conditions of an idiom, which are grown as peepholes are."""

from llconform.reference.ir.model import I1, FloatType, Type, Value
from llconform.reference.ir.model.opcodes import INTEGER_PREDICATES
from llconform.strategies.idioms.builder import IdiomBuilder
from llconform.strategies.peepholes import expressions
from llconform.strategies.peepholes.operations import predicate


def is_float(type: Type) -> bool:
    return isinstance(type.scalar, FloatType)


def _compared_type(b: IdiomBuilder, type: Type) -> Type:
    leaves = [each.type for each in b.leaves if each.type.with_scalar(I1) is type]
    if leaves and b.chance(0.85):
        return b.pick(leaves)
    return type.with_scalar(b.pick(b.types.floats if b.uses("float", 0.1) else b.types.integers))


def expression(b: IdiomBuilder, type: Type, depth: int) -> Value:
    """Of up to `depth` forms. With a depth of 1 it is mostly one operation."""
    if depth <= 0:
        return b.value(type)
    if type.scalar is I1:
        subject = term(b, _compared_type(b, type), depth - 1)
        return expressions.condition(b.writer, subject, may_join=depth > 1)
    if depth == 1:
        return expressions.grown(b.writer, b.value(type), int(b.chance(0.4)))
    return expressions.chain(b.writer, b.value(type), depth)


def term(b: IdiomBuilder, type: Type, depth: int) -> Value:
    """An expression or just a value."""
    return expression(b, type, depth) if b.chance(0.7) else b.value(type)


def operand(b: IdiomBuilder, type: Type, depth: int) -> Value:
    return b.constant(type) if b.chance(0.5) else term(b, type, depth - b.chance(0.5))


def compared(b: IdiomBuilder, left: Value, right: Value, relation: str = "") -> Value:
    return b.writer.compare(relation or predicate(b.writer, left), left, right)


def test_of(b: IdiomBuilder, value: Value) -> Value:
    """A condition that says something about the value."""
    return expressions.condition(b.writer, value, may_join=False)


def condition(b: IdiomBuilder) -> Value:
    """One to branch on, which is seldom poison."""
    if b.chance(0.4):
        return b.value(I1)
    value = b.value(type := b.integer_type())
    if b.chance(0.3):
        return b.icmp("eq", b.binary("and", value, 1), 0)
    other = b.number(type, b.pick((0, 1, 5))) if b.chance(0.7) else b.value(type)
    return b.icmp(b.pick(INTEGER_PREDICATES), value, other)
