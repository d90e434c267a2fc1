"""A notation for the shape of an expression, in which whatever is not spelt out is drawn.

In `(and t=(add|sub+nsw x A) (~ t))`, `|` stands between alternatives, `+nsw` is a flag, and `t=`
names a value or a chosen operation for later use. An operation is an opcode, a predicate, an
intrinsic, one of `_GROUPS` or one that `Expansion.apply` lists. Leaves are numbers, `?` for any of
`x`, `y` and `z`, and those of `Expansion.leaf`. Operations on known integers are folded.

Now and then operands are swapped or a number is off by one, as rewrites go wrong next to what they
are meant for.
"""

import operator
import re
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cache, cached_property
from typing import Final, NamedTuple, TypeAlias, cast

from llconform.reference.ir.execution import reals
from llconform.reference.ir.model import (
    DOUBLE,
    FLOAT,
    HALF,
    I1,
    I8,
    I32,
    Cast,
    ExtractElement,
    ExtractValue,
    FloatType,
    InsertElement,
    Instruction,
    IntType,
    ModelError,
    Poison,
    ShuffleVector,
    Type,
    UnaryOp,
    Value,
    VectorType,
)
from llconform.reference.ir.model.opcodes import (
    FAST_MATH_FLAGS,
    FLOAT_PREDICATES,
    INTEGER_PREDICATES,
    OPCODES,
)
from llconform.strategies.peepholes import operations
from llconform.strategies.peepholes.writer import Writer, set_flags

#: A number takes its type from the operand beside it.
Term: TypeAlias = Value | int

_GROUPS: Final = {
    "bit": ("and", "or", "xor"),
    "logic": ("and", "or", "land", "lor"),
    "arith": operations.ARITHMETIC,
    "shift": operations.SHIFTS,
    "shr": operations.SHIFTS[1:],
    "divide": operations.DIVISIONS,
    "ext": ("zext", "sext"),
    "extreme": operations.EXTREMES,
    "sat": operations.SATURATING[:4],
    "checked": operations.OVERFLOWING,
    "count": ("ctpop", "ctlz", "cttz"),
    "eqne": ("eq", "ne"),
    "rel": INTEGER_PREDICATES[2:],
    "urel": INTEGER_PREDICATES[2:6],
    "srel": INTEGER_PREDICATES[6:],
    "cmp": ("eq", "ne", *INTEGER_PREDICATES),
    "farith": operations.FLOAT_ARITHMETIC,
    "fextreme": operations.FLOAT_EXTREMES,
    "fround": ("floor", "ceil", "round", "rint", "roundeven", "nearbyint"),
    "frel": tuple(kind + each for kind in "ou" for each in ("lt", "le", "gt", "ge")),
    "fcmp": FLOAT_PREDICATES[1:-1],
    "itofp": ("sitofp", "uitofp"),
    "fptoi": ("fptosi", "fptoui"),
    "reduce": operations.REDUCTIONS,
    "freduce": ("vector.reduce.fmin", "vector.reduce.fmax"),
}
_FLOAT_TWINS: Final = {
    **{name: f"f{name}" for name in ("arith", "extreme", "cmp", "abs", "add", "sub")},
    "divide": "fdiv",
    "ext": "fpext",
    "trunc": "fptrunc",
    "reduce": "freduce",
}
_FOLDS: Final[dict[str, Callable[..., int]]] = {
    **{name: getattr(operator, name) for name in ("add", "sub", "mul", "xor", "neg")},
    "and": operator.and_,
    "or": operator.or_,
    "not": operator.invert,
    "shl": lambda a, b: a << b % 256,
    "ashr": lambda a, b: a >> b % 256,
}
_COMMUTATIVE: Final = frozenset(
    ("add", "mul", "and", "or", "xor", "eq", "ne", "fadd", "fmul", *operations.EXTREMES)
)
_PREDICATES: Final = frozenset((*INTEGER_PREDICATES, *FLOAT_PREDICATES))
_OF_VECTORS: Final = ("shuffle", "permute", "blend", "half", "extract", "insert")
_TOKEN: Final = re.compile(r"[()]|\w+=|[^\s()]+")
_OFF_BY_ONE: Final = 0.04


class Node(NamedTuple):
    #: The names that are given to its value and to its operation, if any.
    label: str
    operation_label: str
    alternatives: tuple[str, ...]
    flags: tuple[str, ...]
    operands: tuple["Node", ...]


def rows(text: str) -> tuple[str, ...]:
    """A template on each line, but for comments."""
    return tuple(line for line in text.splitlines() if line and not line.startswith("#"))


@cache
def parse(text: str) -> Node:
    tokens = _TOKEN.findall(text)[::-1]

    def label() -> str:
        return str(tokens.pop()[:-1]) if tokens[-1].endswith("=") else ""

    def operands() -> Iterator[Node]:
        while tokens[-1] != ")":
            yield node()
        tokens.pop()

    def node() -> Node:
        name, is_operation = label(), tokens[-1] == "("
        del tokens[len(tokens) - is_operation :]
        operation_name = label()
        alternatives, *flags = tokens.pop().split("+")
        inner = tuple(operands()) if is_operation else ()
        return Node(name, operation_name, tuple(alternatives.split("|")), tuple(flags), inner)

    root = node()
    if tokens:
        raise ValueError(f"there is more than one expression in {text}")
    return root


class Expansion:
    """One use of a template, with `x` as its subject. It may raise `ModelError`."""

    def __init__(self, writer: Writer, x: Value) -> None:
        self.writer, self.choices, self.type = writer, writer.choices, x.type
        self.bits = x.type.scalar.primitive_bits
        self.named: dict[str, Term] = {"x": x}
        self._uses_float_twins = False
        self._operations: dict[str, str] = {}

    def value(self, template: str) -> Value:
        return self.typed(self.expand(parse(template)))

    def vector_value(self, template: str) -> Value:
        """One that is written for integers serves for floats too, as far as they have its like."""
        self._uses_float_twins = isinstance(self.type.scalar, FloatType)
        return self.value(template)

    def typed(self, term: Term, type: Type | None = None) -> Value:
        if isinstance(term, Value):
            return term
        type = type or self.type
        if isinstance(type.scalar, FloatType):
            return self._float(type, str(term))
        return self.writer.constants.exactly(type, term)

    def expand(self, node: Node) -> Term:
        name = self.choices.pick(node.alternatives)
        if node.operands:
            name = self._operations.get(name, name)
            if self._uses_float_twins:
                name = _FLOAT_TWINS.get(name, name)
            name = self.choices.pick(_GROUPS[name]) if name in _GROUPS else name
            self._operations[node.operation_label] = name
            result = self.operation(name, node.operands)
            if node.flags and isinstance(result, Instruction):
                self._add_flags(result, node.flags)
        else:
            name = self.choices.pick("xyz") if name == "?" else name
            if name not in self.named:
                self.named[name] = self.leaf(name)
            result = self.named[name]
            if isinstance(result, int) and self.choices.chance(_OFF_BY_ONE):
                result += self.choices.pick((1, -1))
        if node.label:
            self.named[node.label] = result
        return result

    def _add_flags(self, op: Instruction, flags: Sequence[str]) -> None:
        known, version = OPCODES[op.opcode].flags, self.writer.version
        wanted = self.choices.subset(FAST_MATH_FLAGS if "fast" in flags else flags, 0.9)
        set_flags(op, op.flags.union(each for each in wanted if version in known.get(each, ())))

    def leaf(self, name: str) -> Term:
        """It is drawn once for each name."""
        w, type, bits, choices = self.writer, self.type, self.bits, self.choices
        x = cast(Value, self.named["x"])
        match name:
            case "y" | "z":
                return w.value(type, x)
            case "c" | "d":  # Conditions.
                if choices.chance(0.5):
                    return w.value(type.with_scalar(I1))
                left = w.value(type)
                return w.compare(operations.predicate(w, x), left, w.operand(type, left))
            case "n" | "m":
                return w.value(type.with_scalar(self._narrow))
            case "u":
                return w.value(type.with_scalar(self._wide))
            case "i" | "j":  # Integers, for a subject that is a float.
                return w.value(type.with_scalar(self._integer))
            case "e" | "f":  # Elements, for one that is a vector.
                return w.value(type.scalar)
            case "K" | "L":  # Constants whose lanes may differ.
                return w.constants.of(type)
            case "A" | "B" | "C":
                return w.constants.note(w.constants.integer(bits))
            case "S" | "T":  # Amounts to shift by.
                return w.constants.note(choices.below(bits))
            case "P" | "Q":
                return 1 << choices.below(bits)
            case "M":
                return (2 << choices.below(bits)) - 1
            case "W":
                return bits
            case "H":
                return bits // 2
            case "TOP":
                return bits - 1
            case "MAX":
                return (1 << (bits - 1)) - 1
            case "MIN":
                return -(1 << (bits - 1))
            case "UMAX":
                return (1 << bits) - 1
            case "poison":
                return Poison(type)
        return self._float(type, name) if "." in name or "inf" in name else int(name)

    def _float(self, type: Type, text: str) -> Value:
        scalar, digits = cast(FloatType, type.scalar), text.removeprefix("-")
        size = reals.infinity(scalar)
        size = size if digits == "inf" else reals.rounded(scalar, reals.exact(Fraction(digits)))
        return self.writer.constants.exactly(type, size | (digits != text) << (scalar.bits - 1))

    @cached_property
    def _narrow(self) -> Type:
        if isinstance(self.type.scalar, FloatType):
            return FLOAT if self.bits > FLOAT.bits else HALF
        return IntType(self.bits // 2 or 1)

    @cached_property
    def _wide(self) -> Type:
        if isinstance(self.type.scalar, FloatType):
            return FLOAT if self.bits < FLOAT.bits else DOUBLE
        return IntType(2 * self.bits)

    @cached_property
    def _integer(self) -> Type:
        return self.choices.pick((I8, I8, IntType(4), IntType(self.bits), I32))

    @cached_property
    def _permutation(self) -> list[int]:
        lanes = cast(VectorType, self.type).count
        return [at if at < 0 else at % lanes for at in operations.mask(self.writer, lanes, lanes)]

    def operation(self, name: str, nodes: Sequence[Node]) -> Term:
        """Those that decide which of their operands are written, and where, come first."""
        if name == "any":
            return self.expand(self.choices.pick(nodes))
        terms = [self.expand(each) for each in nodes]
        if name == "~":
            name = self.choices.pick(("not", "last"))
        if name == "last":
            return terms[-1]
        types = [x.type for x in terms[name == "select" :] if isinstance(x, Value)]
        if not types and name in _FOLDS:
            return _FOLDS[name](*terms)
        if name in _COMMUTATIVE and self.choices.chance(0.3):
            terms.reverse()
        return self.apply(name, *(self.typed(each, *types[:1]) for each in terms))

    def apply(self, name: str, a: Value, *rest: Value) -> Value:
        w, scalar = self.writer, self.type.scalar
        if name in _PREDICATES:
            return w.compare(name, a, *rest)
        if name in operations.BINARY:
            return w.binary(name, a, *rest)
        is_float, bits = isinstance(a.type.scalar, FloatType), a.type.scalar.primitive_bits
        match name:
            case "not" | "neg" if is_float:
                return w.flagged(UnaryOp("fneg", a))
            case "not":
                return w.binary("xor", a, -1)
            case "neg":
                return w.binary("sub", w.number(a, 0), a)
            case "select":
                return w.select(a, *rest)
            case "land":
                return w.select(a, rest[0], w.number(a, 0))
            case "lor":
                return w.select(a, w.number(a, 1), rest[0])
            case "freeze":
                return w.add(UnaryOp("freeze", a))
            case "zext" | "sext" | "fpext":  # To the subject's width, or from there to twice that.
                return self._cast(name, a, scalar if bits < self.bits else self._wide)
            case "trunc" | "fptrunc":
                return self._cast(name, a, scalar if bits > self.bits else self._narrow)
            case "lowbit":
                return self._cast("trunc", a, I1)
            case "sitofp" | "uitofp":
                return w.cast(name, a, scalar)
            case "fptosi" | "fptoui":
                return w.cast(name, a, self._integer)
            case "bits":  # Of a float, or back.
                return w.cast("bitcast", a, IntType(bits) if is_float else scalar)
            case "class":
                return operations.class_test(w, a)
            case "abs" | "ctlz" | "cttz":
                return w.intrinsic(name, a, w.boolean())
            case "bswap" if bits % 16:
                return w.intrinsic("bitreverse", a)
            case "scmp" | "ucmp" if bits == 1:
                return w.intrinsic(name, a, *rest, result=a.type.with_scalar(I8))
            case "powi" | "ldexp":
                exponent = w.operand(I32 if name == "powi" else a.type.with_scalar(I32))
                return w.intrinsic(name, a, exponent)
            case "result" | "overflow":
                return w.add(ExtractValue(a, [int(name == "overflow")]))
            case _ if name in operations.OVERFLOWING:
                return operations.overflowing(w, name, a, *rest)
        return self._across_lanes(name, a, *rest) or w.intrinsic(name, a, *rest)

    def _cast(self, opcode: str, value: Value, scalar: Type) -> Value:
        return value if value.type.scalar is scalar else self.writer.cast(opcode, value, scalar)

    def _across_lanes(self, name: str, a: Value, *rest: Value) -> Value | None:
        w, count = self.writer, getattr(a.type, "count", 0)
        if not count and name in _OF_VECTORS:
            raise ModelError("there are no lanes")

        def shuffled(mask: Sequence[int], vector: Value = a) -> Value:
            return w.checked(ShuffleVector(vector, rest[0] if rest else Poison(vector.type), mask))

        match name:
            case "shuffle":
                return shuffled(operations.mask(w, count, count))
            case "permute":  # With one mask for the whole template.
                return shuffled(self._permutation)
            case "blend":
                return shuffled([at + count * self.choices.below(2) for at in range(count)])
            case "concat":
                return shuffled(range(2 * count))
            case "pad":
                return shuffled([*range(count), *[-1] * count])
            case "half":
                return shuffled(range(count // 2 or 1))
            case "splat":
                whole = Poison(VectorType(a.type, cast(VectorType, self.type).count))
                first = w.add(InsertElement(whole, a, w.constants.exactly(I32, 0)))
                return shuffled([0] * cast(VectorType, self.type).count, first)
            case "extract":
                return w.add(ExtractElement(a, operations.lane(w, count)))
            case "insert":
                return w.checked(InsertElement(a, rest[0], operations.lane(w, count)))
            case "whole":
                return w.checked(Cast("bitcast", a, IntType(a.type.primitive_bits)))
            case "lanes":  # The same bits, in the subject's type.
                return w.checked(Cast("bitcast", a, self.type))
            case "relane":
                return operations.with_other_lanes(w, a)
            case _ if name.startswith("vector.reduce."):
                if isinstance(a.type.scalar, IntType) != (name in operations.REDUCTIONS):
                    raise ModelError("it reduces another kind of number")
                return w.intrinsic(name, a, result=a.type.scalar)
        return None
