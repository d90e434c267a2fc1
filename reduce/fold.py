"""Simpler cases of the `fold` suite: one input, then fewer parts, plainer types and plainer values.

Candidates are made without regard to the rules of IR, and those that break one are dropped.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import lru_cache, partial
from itertools import takewhile
from typing import Final, TypeAlias, TypeVar, cast

from msgspec.structs import replace

from llconform.cases.fold import (
    Expression,
    ExpressionCase,
    FoldCase,
    InstructionCase,
    LoadCase,
    Operand,
)
from llconform.cases.fold.values import Term, Value, as_value, element_count, leaves
from llconform.cases.gep.types import (
    Array,
    Float,
    Int,
    Structure,
    TypeData,
    Vector,
    as_type,
    children,
    nested,
    with_scalars,
)
from llconform.cases.shrinking import deletions, nearer_zero, replaced
from llconform.reduce.cases import reduces
from llconform.reduce.gep.layouts import simpler_layouts
from llconform.reference.ir.checking import check_text
from llconform.reference.ir.execution import reals
from llconform.reference.ir.execution.values import ones
from llconform.reference.ir.layout import DataLayout
from llconform.reference.ir.layout.offsets import signed
from llconform.reference.ir.model import FloatType, IntType, StructType, Type

CaseT = TypeVar("CaseT", bound=FoldCase)
#: Gives an operand of another type. It is applied from the outside in.
Retyping: TypeAlias = Callable[[Operand], Operand]

#: Simplest first.
_PLAIN: Final[tuple[TypeData, ...]] = (
    *(Int(bits) for bits in (8, 16, 32, 64, 128, 1, 2, 3, 4, 24, 65, 129)),
    *(Float("double"), Float("float")),
)
_PLAIN_SOURCES: Final = (Int(8), Int(64))


def _parts(operand: Operand) -> list[Operand]:
    """The elements of a vector or an aggregate, unless an expression gives it."""
    type, value = operand.type, operand.value
    count = element_count(as_type(type))
    if count is None or isinstance(value, Expression):
        return []
    types = children(type) if isinstance(type, Structure) else children(type) * count
    return list(map(Operand, types, value if isinstance(value, tuple) else (value,) * count))


def _simpler_numbers(type: Type, bits: int) -> Iterator[int]:
    """Each is earlier among the plainest, or has fewer bits set."""
    width = type.primitive_bits
    if isinstance(type, FloatType):
        plain = [reals.rounded(type, reals.exact(each)) for each in (0, 1, 2)]
        plain += [reals.sign_bit(type), reals.infinity(type), reals.quiet_nan(type)]
        masks = [reals.sign_bit(type), *(ones(reals.fraction_bits(type) >> n) for n in (0, 1, 2))]
    else:
        plain = [each & ones(width) for each in (0, 1, 2, -1, -2)]
        masks = [ones(width // 2), ones(width) ^ ones(width // 2)]
        masks += [1 << place for place in reversed(range(min(width, 130)))]
    if bits in plain:
        yield from plain[: plain.index(bits)]
    else:
        yield from plain
        yield from (bits & ~mask for mask in masks if bits & mask)


def _simpler_terms(operand: Operand) -> Iterator[Term]:
    type, value = as_type(operand.type), operand.value
    if isinstance(value, str) and value.startswith("0x"):
        if isinstance(type, (IntType, FloatType)):
            yield from map(hex, _simpler_numbers(type, int(value, 16)))
        return
    if (zero := _zero(operand.type)) != value:
        yield zero
    if isinstance(value, Expression):
        yield from (each.value for each in _descendants(value) if each.type == operand.type)
        yield from ["0x1"] * isinstance(type, IntType)
        yield "undef"
        yield from _simpler_operations(value)
    elif isinstance(value, tuple):
        for position, part in enumerate(_parts(operand)):
            yield from (replaced(value, position, each) for each in _simpler_terms(part))


def _descendants(op: Expression) -> Iterator[Operand]:
    """Its operands first, and then theirs."""
    yield from op.operands
    for each in op.operands:
        if isinstance(each.value, Expression):
            yield from _descendants(each.value)


def _zero(type: TypeData) -> Term:
    if element_count(as_type(type)) is None:
        return "0x0"
    return tuple(_zero(each.type) for each in _parts(Operand(type, "undef")))


def _simpler_offsets(op: Expression, source: TypeData) -> Iterator[Expression]:
    base, *indices = op.operands
    if len(indices) > 1:
        yield replace(op, operands=op.operands[:-1])
    # One step over a plain type stands for any offset, whatever types gave that.
    for plain in takewhile(lambda each: each != source, _PLAIN_SOURCES):
        steps = [*indices, Operand(Int(64), "0x1")]
        yield from (replace(op, source=plain, operands=(base, each)) for each in steps)
    for part in children(source):
        # An index into a vector is another matter, and has no meaning unless lanes are bytes.
        if len(indices) < 2 or not any(isinstance(each, Vector) for each in nested(part)):
            yield replace(op, source=part)


def _simpler_operations(op: Expression) -> Iterator[Expression]:
    """Of the same type."""
    yield from (replace(op, flags=rest) for rest in deletions(op.flags))
    if op.source:
        yield from _simpler_offsets(op, op.source)
    if op.opcode == "shufflevector":
        lanes = (place for place, lane in enumerate(op.indices) if lane)
        yield from (replace(op, indices=replaced(op.indices, place, 0)) for place in lanes)
    for position, operand in enumerate(op.operands):
        for term in _simpler_terms(operand):
            yield replace(op, operands=replaced(op.operands, position, Operand(operand.type, term)))


def _converted(old: Type, new: Type, keeps_top: bool, bits: int) -> int:
    """The same number, or one that lies as near the ends of its range."""
    if isinstance(old, FloatType) and isinstance(new, FloatType):
        real = reals.to_real(old, bits)
        if reals.is_signaling(old, bits):
            return reals.infinity(new) | 1
        is_subnormal = isinstance(real, Fraction) and not bits & reals.infinity(old)
        return 1 if keeps_top and is_subnormal else reals.rounded(new, real)
    wide, narrow = old.primitive_bits, new.primitive_bits
    if not keeps_top:
        return signed(bits, wide) & ones(narrow)
    return bits << narrow >> wide | (bits & 1) * ones(max(narrow - wide, 1))


def _retyped(operand: Operand, retyping: Retyping) -> Operand:
    type, value = (changed := retyping(operand)).type, changed.value
    if isinstance(value, Expression):
        operands = tuple(_retyped(each, retyping) for each in value.operands)
        return Operand(type, replace(value, type=type, operands=operands))
    if not (parts := [_retyped(each, retyping) for each in _parts(changed)]):
        return changed
    if isinstance(type, Structure):
        type = replace(type, elements=tuple(each.type for each in parts))
    elif isinstance(type, (Array, Vector)):
        type = replace(type, element=parts[0].type)
    return Operand(type, tuple(each.value for each in parts))


def _with_scalar(old: TypeData, new: TypeData, keeps_top: bool, operand: Operand) -> Operand:
    value = operand.value
    if isinstance(value, Expression):
        return Operand(with_scalars(operand.type, lambda each: new if each == old else each), value)
    if operand.type != old:
        return operand
    if isinstance(value, str) and value.startswith("0x"):
        value = hex(_converted(as_type(old), as_type(new), keeps_top, int(value, 16)))
    return Operand(new, value)


def _with_lanes(count: int, kept: range, is_scalar: bool, operand: Operand) -> Operand:
    """Each vector of that length keeps some lanes, or becomes its one lane."""

    def narrowed(type: TypeData) -> TypeData:
        if isinstance(type, Vector) and type.count == count:
            return type.element if is_scalar else Vector(len(kept), type.element)
        return type

    type, value = operand.type, operand.value
    if isinstance(value, Expression) and isinstance(type, Structure):
        return Operand(replace(type, elements=tuple(map(narrowed, type.elements))), value)
    if isinstance(value, tuple) and narrowed(type) != type:
        value = value[kept.start] if is_scalar else value[kept.start : kept.stop]
    elif isinstance(value, Expression) and value.opcode == "shufflevector":
        mask = value.indices[kept.start : kept.stop] if narrowed(type) != type else value.indices
        value = replace(value, indices=mask)
    return Operand(narrowed(type), value)


def _retypings(case: FoldCase) -> Iterator[Retyping]:
    types = list(dict.fromkeys(part for type in case.types() for part in nested(type)))
    for count in dict.fromkeys(each.count for each in types if isinstance(each, Vector)):
        for lane in range(count):
            yield partial(_with_lanes, count, range(lane, lane + 1), True)
        for kept in (range(count // 2), range(count // 2, count), range(count - 1)):
            if 0 < len(kept) < count:
                yield partial(_with_lanes, count, kept, False)
    for old in types:
        plainer = _PLAIN[: _PLAIN.index(old)] if old in _PLAIN else _PLAIN
        for new in (each for each in plainer if type(each) is type(old)):
            yield from (partial(_with_scalar, old, new, keeps_top) for keeps_top in (False, True))


def _simpler_roots(case: FoldCase, op: Expression) -> Iterator[Expression]:
    for retyping in _retypings(case):
        yield cast(Expression, _retyped(Operand(op.type, op), retyping).value)
    yield from _simpler_operations(op)


@lru_cache(maxsize=1024)
def _verifies(text: str, version: int) -> bool:
    return check_text(text, version).module is not None


def _is_valid(case: FoldCase) -> bool:
    sample = case
    if isinstance(case, InstructionCase):
        # Only an immediate's value can be wrong, so many candidates share one verdict.
        values = [
            each if n in case.immediates else "poison" for n, each in enumerate(case.inputs[0])
        ]
        sample = replace(case, inputs=(tuple(values),))
    try:
        if not _verifies(sample.ir(), case.llvm_version):
            return False
    except (LookupError, ValueError):  # Some faults keep it from being written at all.
        return False
    return all(map(case.is_alike_in, case.llvm_versions()[1:][-1:]))


def _reducer(
    candidates: Callable[[CaseT], Iterator[CaseT]],
) -> Callable[[CaseT], Iterator[CaseT]]:
    def reduce(case: CaseT) -> Iterator[CaseT]:
        if case.count() > 1:
            yield from (case.keeping(rest) for rest in deletions(range(case.count())) if rest)
            return
        layouts = (replace(case, data_layout=each) for each in simpler_layouts(case.data_layout))
        for group in (layouts, candidates(case)):
            for simpler in group:
                # A known failure is recognised by what all its unshrunk cases have.
                if simpler != case and _is_valid(simpler) and simpler.pattern() <= case.pattern():
                    yield simpler.keeping([0])

    return reduce


@reduces(InstructionCase)
@_reducer
def _instructions(case: InstructionCase) -> Iterator[InstructionCase]:
    operands = tuple(map(Operand, case.operand_types, case.inputs[0]))
    for op in _simpler_roots(case, replace(case.shape, operands=operands)):
        yield replace(
            case,
            flags=op.flags,
            indices=op.indices,
            operand_types=tuple(each.type for each in op.operands),
            type=op.type,
            inputs=(tuple(cast(Value, each.value) for each in op.operands),),
        )


def _simpler_globals(case: ExpressionCase | LoadCase) -> Iterator[dict[str, object]]:
    for position, each in enumerate(case.globals):
        types = [replace(each, type=Int(8))]
        for simpler in (replace(each, weak=False), *types, replace(each, align=1)):
            yield {"globals": replaced(case.globals, position, simpler)}


def _with_folded_operands(case: ExpressionCase, op: Expression) -> Iterator[Expression]:
    for position, operand in enumerate(op.operands):
        if isinstance(inner := operand.value, Expression):
            (literal,) = replace(case, inputs=(inner,)).folded
            terms = _with_folded_operands(case, inner) if literal is None else [as_value(literal)]
            for term in terms:
                changed = Operand(operand.type, term)
                yield replace(op, operands=replaced(op.operands, position, changed))


@reduces(ExpressionCase)
@_reducer
def _expressions(case: ExpressionCase) -> Iterator[ExpressionCase]:
    (root,) = case.inputs
    inner = [leaf for _, leaf in leaves(as_type(root.type), root) if isinstance(leaf, Expression)]
    for group in (inner[:0:-1], _with_folded_operands(case, root), _simpler_roots(case, root)):
        yield from (replace(case, inputs=(op,)) for op in group)
    yield from (replace(case, **changes) for changes in _simpler_globals(case))


def _smaller_constants(case: LoadCase) -> Iterator[tuple[Operand, int]]:
    """One element, or all but the first or the last, and how far the offset moves with that."""
    layout, whole = DataLayout.parse(case.data_layout, case.llvm_version), case.initializer
    parts, type = _parts(whole), as_type(whole.type)
    if not parts:
        return
    if isinstance(type, StructType):
        starts = list(layout.struct_layout(type).offsets)
    else:
        starts = [place * layout.alloc_size(type.subtypes[0]) for place in range(len(parts))]
    yield from zip(parts, starts, strict=True)
    for rest, start in ((parts[:-1], 0), (parts[1:], starts[1 % len(parts)])):
        if rest and isinstance(whole.type, Structure):
            shorter: TypeData = replace(whole.type, elements=tuple(each.type for each in rest))
        elif rest and isinstance(whole.type, (Array, Vector)):
            shorter = replace(whole.type, count=len(rest))
        else:
            continue
        yield Operand(shorter, tuple(each.value for each in rest)), start


@reduces(LoadCase)
@_reducer
def _loads(case: LoadCase) -> Iterator[LoadCase]:
    (offset,), initializer = case.inputs, case.initializer
    for smaller, start in _smaller_constants(case):
        yield replace(case, initializer=smaller, inputs=(offset - start,))
    is_plain = case.type in _PLAIN
    for type in (*_PLAIN[: _PLAIN.index(case.type) if is_plain else 4], *children(case.type)):
        size = as_type(case.type).primitive_bits // 8
        for step in range(max(size - as_type(type).primitive_bits // 8, 0) + 1):
            yield replace(case, type=type, inputs=(offset + step,))
    for retyping in _retypings(case):
        loaded = _retyped(Operand(case.type, "undef"), retyping).type
        yield replace(case, initializer=_retyped(initializer, retyping), type=loaded)
    yield from (replace(case, inputs=(each,)) for each in nearer_zero(offset))
    for term in _simpler_terms(initializer):
        yield replace(case, initializer=Operand(initializer.type, term))
    yield from (replace(case, **changes) for changes in _simpler_globals(case))
