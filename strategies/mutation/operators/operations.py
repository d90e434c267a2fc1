"""Changing what one instruction does: its flags, predicate or opcode, or the way it is put."""

from typing import Final, cast

from llconform.reference.ir.model import (
    I1,
    NO_FLAGS,
    BinaryOp,
    Call,
    Cast,
    Compare,
    ConstantInt,
    Function,
    Instruction,
    IntType,
    ModelError,
    Select,
    ShuffleVector,
    Value,
    VectorType,
    splat_value,
)
from llconform.reference.ir.model.opcodes import FAST_MATH_FLAGS
from llconform.reference.ir.verifier.signatures import intrinsic_named
from llconform.strategies.mutation.editor import Editor
from llconform.strategies.mutation.operators.table import has_number, operator, replace_result
from llconform.strategies.peepholes import operations
from llconform.strategies.peepholes.writer import flags_of, set_flags

_SIMILAR: Final = (
    ("and", "or", "xor"),
    ("add", "sub", "or", "xor"),
    ("mul", "shl"),
    operations.SHIFTS,
    operations.DIVISIONS,
    (*operations.ARITHMETIC, *operations.SHIFTS, *operations.DIVISIONS),
    (*operations.FLOAT_ARITHMETIC, "frem"),
    ("zext", "sext"),
    ("fptoui", "fptosi"),
    ("uitofp", "sitofp"),
    operations.EXTREMES,
    (*operations.EXTREMES, *operations.SATURATING),
    operations.OVERFLOWING,
    ("ctlz", "cttz", "abs"),
    ("ctpop", "bitreverse"),
    ("bswap", "bitreverse", "ctpop"),
    ("fshl", "fshr"),
    ("scmp", "ucmp"),
    (*operations.FLOAT_EXTREMES, "copysign"),
    operations.FLOAT_UNARY,
    ("fma", "fmuladd"),
    ("fptosi.sat", "fptoui.sat"),
    operations.REDUCTIONS,
    ("memcpy", "memmove"),
)
_SWAPPED: Final = str.maketrans("gl", "lg")
_INVERSE: Final = {"eq": "ne", "gt": "le", "ge": "lt", "ne": "eq", "le": "gt", "lt": "ge"}


def _name_of(e: Editor, op: Instruction) -> str:
    """Its opcode, or the intrinsic that it calls."""
    if isinstance(op, Call) and isinstance(op.callee, Function):
        intrinsic = intrinsic_named(op.callee.name, e.version)
        return intrinsic.name if intrinsic else ""
    return op.opcode


@operator(14)
def toggle_flag(e: Editor) -> None:
    op = e.pick(Instruction, e.possible_flags)
    flags = e.possible_flags(op)
    if flags[0] in FAST_MATH_FLAGS and e.choices.chance(0.15):
        flags = FAST_MATH_FLAGS
    set_flags(op, op.flags ^ {e.choices.pick(flags)})


@operator(8)
def add_many_flags(e: Editor) -> None:
    """A rewrite that keeps a flag wrongly often needs it on two instructions."""
    e.pick(Instruction, e.possible_flags)
    rate = e.choices.pick((0.3, 0.6, 0.9))
    for op in e.instructions():
        set_flags(op, op.flags.union(e.choices.subset(e.possible_flags(op), rate)))


@operator(2)
def keep_only_exact_flags(e: Editor) -> None:
    """With the other fast-math flags, hardly any result is wrong."""
    e.pick(Instruction, lambda op: op.flags.difference(e.possible_flags(op)))
    for op in e.instructions():
        set_flags(op, op.flags.intersection(e.possible_flags(op)))


@operator(7)
def change_predicate(e: Editor) -> None:
    op = e.pick(Compare)
    kind, relation = op.predicate[:-2], op.predicate[-2:]
    if kind and relation in _INVERSE and e.choices.chance(0.6):
        other_kind = {"s": "u", "o": "u", "u": "o" if op.opcode == "fcmp" else "s"}[kind]
        options = [other_kind + relation, kind + _INVERSE[relation]]
        if relation[0] in "gl":
            options.append(kind + relation[0] + {"t": "e", "e": "t"}[relation[1]])
        op.predicate = e.choices.pick(options)
    else:
        op.predicate = operations.predicate(e, op.left)


@operator(7)
def change_opcode(e: Editor) -> None:
    op = e.pick(Instruction, lambda op: isinstance(op, BinaryOp | Call | Cast))
    old = _name_of(e, op)
    is_call = isinstance(op, Call)
    groups = [each for each in _SIMILAR if old in each and (is_call or old != "trunc")]
    new = e.choices.pick([each for each in e.one_of(groups) if each != old])
    if isinstance(op, Call):
        op.callee = e.intrinsic_function(new, op.function_type)
    else:
        op.opcode = new
        op.flags = op.flags.intersection(e.possible_flags(op))


@operator(4)
def swap_operands(e: Editor) -> None:
    """A comparison mostly keeps its meaning, as commutative operations do."""
    op = e.pick(Instruction, lambda op: isinstance(op, BinaryOp | Compare | Select | Call))
    first = int(isinstance(op, Select))
    operands = op.arguments if isinstance(op, Call) else op.operands
    if len(operands) < 2 or operands[first].type is not operands[first + 1].type:
        raise ModelError("there are no two operands alike")
    a, b = operands[first : first + 2]
    op.set_operand(first, b)
    op.set_operand(first + 1, a)
    if isinstance(op, Compare) and op.predicate != "false" and e.choices.chance(0.7):
        op.predicate = op.predicate.translate(_SWAPPED)


@operator(7)
def rephrase(e: Editor) -> None:
    """The same or nearly, in a form that other code of the pass matches."""
    op = e.pick(Instruction, lambda op: has_number(op) and op.opcode not in ("phi", "load"))
    replace_result(e, op, lambda: _rephrased(e, op))


def _rephrased(e: Editor, op: Instruction) -> Value:
    name, operands = _name_of(e, op), op.operands
    a, b = (*operands, *operands)[:2]
    constant = splat_value(b) or b
    number = constant.value if isinstance(constant, ConstantInt) else None
    bits = a.type.scalar.primitive_bits
    if name in ("and", "or") and op.type.scalar is I1:
        a, b = e.choices.shuffled((a, b))
        return e.select(a, b, e.number(a, 0)) if name == "and" else e.select(a, e.number(a, 1), b)
    if isinstance(op, Select):
        return _rephrased_select(e, op)
    if isinstance(op, Compare) and op.opcode == "icmp":
        return _rephrased_comparison(e, op, number)
    if name in operations.EXTREMES:
        relation = ("l" if name.endswith("min") else "g") + e.choices.pick("te")
        return e.select(e.compare(name[0] + relation, a, b), a, b)
    if name in ("add", "xor", "or") and flags_of("or", e.version, is_float=False):
        flags = frozenset({"disjoint"}) if name != "or" else NO_FLAGS
        return e.add(BinaryOp("add" if name == "or" else "or", a, b, flags=flags))
    if name in ("shl", "lshr", "ashr") and number is not None and number < bits:
        return e.binary({"shl": "mul", "lshr": "udiv", "ashr": "sdiv"}[name], a, 1 << number)
    if name == "sub":
        return e.binary("add", a, e.binary("sub", e.number(a, 0), b))
    if name in ("zext", "sext") and bits == 1:
        return e.select(a, e.number(op, 1 if name == "zext" else -1), e.number(op, 0))
    if name in ("sext", "sitofp"):
        new = e.cast("zext" if name == "sext" else "uitofp", a, op.type.scalar)
        set_flags(cast(Cast, new), frozenset(e.possible_flags(cast(Cast, new))))
        return new
    if name == "abs":
        return e.select(e.compare("slt", a, 0), e.binary("sub", e.number(a, 0), a), a)
    raise ModelError("it has no other form")


def _rephrased_select(e: Editor, op: Select) -> Value:
    test, a, b = op.operands
    if op.type is test.type and e.choices.chance(0.5):
        is_and = getattr(b, "is_null", False)
        return e.binary("and", test, a) if is_and else e.binary("or", test, b)
    if isinstance(test, Compare) and (relation := _INVERSE.get(test.predicate[-2:])):
        kind = test.predicate[:-2]
        kind = {"o": "u", "u": "o"}[kind] if test.opcode == "fcmp" else kind
        inverse = e.add(Compare(test.opcode, kind + relation, *test.operands, flags=test.flags))
        return e.add(Select(inverse, b, a, flags=op.flags))
    return e.select(e.binary("xor", test, 1), b, a)


def _rephrased_comparison(e: Editor, op: Compare, number: int | None) -> Value:
    a, b = op.operands
    if not isinstance(a.type.scalar, IntType):
        raise ModelError("it compares pointers")
    kind, relation = op.predicate[:-2], op.predicate[-2:]
    if not kind and number == 0 and a.type.scalar is not I1:
        bit = e.cast("trunc", a, I1)
        return bit if relation == "ne" else e.binary("xor", bit, 1)
    if not kind:
        return e.compare(relation, e.binary(e.choices.pick(("xor", "sub")), a, b), 0)
    match e.choices.below(3):
        case 0 if number is not None:
            step = 1 if relation in ("gt", "le") else -1
            return e.compare(kind + relation[0] + "te"[relation[1] == "t"], a, number + step)
        case 1:
            order = e.intrinsic(f"{kind}cmp", a, b, result=a.type.with_scalar(IntType(8)))
            return e.compare(f"s{relation}", order, 0)
    new = cast(Compare, e.compare({"s": "u", "u": "s"}[kind] + relation, a, b))
    set_flags(new, frozenset(e.possible_flags(new)))
    return new


@operator(4)
def change_mask(e: Editor) -> None:
    op = e.pick(ShuffleVector, lambda op: not op.type.is_scalable)
    lanes, mask = cast(VectorType, op.left.type).count, list(op.mask)
    if e.choices.chance(0.3):
        mask = operations.mask(e, lanes, len(mask))
    else:
        at = e.choices.below(len(mask))
        others = (-1, e.choices.below(2 * lanes), (mask[at] + lanes) % (2 * lanes))
        mask[at] = e.choices.pick(others)
    op.mask = tuple(mask)
