"""Changing every type of a function consistently: widths, float formats and numbers of lanes."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Final, cast

from llconform.reference.ir.execution import reals
from llconform.reference.ir.model import (
    BFLOAT,
    DOUBLE,
    FLOAT,
    HALF,
    I1,
    Alloca,
    ArrayType,
    AttributeList,
    AttributeSet,
    BinaryOp,
    Call,
    CallBase,
    Cast,
    Compare,
    Constant,
    ConstantFloat,
    ConstantInt,
    ExtractValue,
    FloatType,
    Function,
    FunctionType,
    GetElementPtr,
    Instruction,
    IntType,
    MemoryAccess,
    ModelError,
    NamedStructType,
    PointerType,
    Poison,
    ShuffleVector,
    StructType,
    Type,
    Undef,
    VectorType,
    aggregate,
    null_value,
    splat,
)
from llconform.reference.ir.model.opcodes import NO_FLAGS
from llconform.reference.ir.model.type_rules import (
    extracted_type,
    gep_result_type,
    shuffle_result_type,
)
from llconform.reference.ir.verifier.signatures import intrinsic_named
from llconform.strategies.mutation.editor import Editor, Spoilt
from llconform.strategies.peepholes.constants import is_number, lanes_of

_WIDTHS: Final = (1, 1, 2, 3, 4, 4, 5, 6, 7, 8, 8, 8, 9, 12, 16, 16, 17, 31, 32, 33, 64, 65, 128)
_RESIZING: Final = ("trunc", "zext", "sext", "fptrunc", "fpext")
_OF_MEMORY: Final = ("getelementptr", "alloca", "inttoptr", "ptrtoint")
#: The operands that are lane numbers or counts, and so stay as they are if they are constant.
_INDICES: Final = {"extractelement": 1, "insertelement": 2, "getelementptr": 1, "alloca": 0}


def _scalars(e: Editor) -> list[Type]:
    values = (*e.function.arguments, *e.instructions())
    return list(dict.fromkeys(each.type.scalar for each in values if is_number(each.type)))


def change_widths(e: Editor) -> None:
    """Mostly so narrow that every input can be tried. The order of the widths is kept."""
    choices = e.choices
    old = sorted(each.bits for each in _scalars(e) if isinstance(each, IntType) and each is not I1)
    if not old:
        raise ModelError("there are no integers")
    if choices.chance(0.4) and old[0] % (factor := choices.pick((2, 4, 8))) == 0:
        new = [each // factor for each in old]
    else:
        new = sorted(choices.pick(_WIDTHS) for _ in old)
    scalars: dict[Type, Type] = {IntType(a): IntType(b) for a, b in zip(old, new, strict=True)}
    _Retyping(e, _by_scalars(scalars), _landmarks(zip(old, new, strict=True))).apply()


def change_floats(e: Editor) -> None:
    old = e.one_of([each for each in _scalars(e) if isinstance(each, FloatType)])
    new = e.choices.pick([each for each in (HALF, HALF, FLOAT, DOUBLE, BFLOAT) if each is not old])
    scalars: dict[Type, Type] = {old: new, IntType(old.bits): IntType(new.bits)}
    _Retyping(e, _by_scalars(scalars), _landmarks([(old.bits, new.bits)])).apply()


def change_lanes(e: Editor) -> None:
    """Scalars become vectors, or vectors get another length."""
    ops = e.instructions()
    counts = [op.type.count for op in ops if isinstance(op.type, VectorType)]
    count = e.choices.pick((2, 2, 2, 3, 4, 1))
    if counts:
        old = e.choices.pick(counts)

        def mapped(type: Type) -> Type:
            is_old = isinstance(type, VectorType) and type.count == old
            return VectorType(type.scalar, count, type.is_scalable) if is_old else type
    else:
        if any(len(op.successors) > 1 or op.opcode in _OF_MEMORY for op in ops):
            raise ModelError("branches and addresses need scalars")
        is_scalable = e.choices.chance(0.05)

        def mapped(type: Type) -> Type:
            return VectorType(type, count, is_scalable) if type.scalar is type else type

    _Retyping(e, mapped, {}).apply()


def _by_scalars(scalars: dict[Type, Type]) -> Callable[[Type], Type]:
    return lambda type: type.with_scalar(scalars.get(type.scalar, type.scalar))


def _landmarks(widths: Iterable[tuple[int, int]]) -> dict[int, int]:
    """The numbers that stand for a width, such as masks and shifts, and what each becomes."""
    pairs = list(widths)
    found = {a - c: b - d for a, b in pairs for c, d in pairs if a > c}
    forms: tuple[Callable[[int], int], ...] = (
        lambda bits: bits // 2,
        lambda bits: (1 << bits // 2) - 1,
        lambda bits: bits - 2,
        lambda bits: bits,
        lambda bits: bits - 1,
        *(lambda bits, at=at: (1 << (bits - 1)) + at for at in (-2, -1, 0, 1)),
        *(lambda bits, at=at: -(1 << (bits - 1)) + at for at in (-1, 0, 1)),
        lambda bits: 1 << bits,
        lambda bits: (1 << bits) - 1,
        lambda bits: -(1 << bits),
    )
    found |= {form(old): form(new) for form in forms for old, new in pairs}
    return {old: new for old, new in found.items() if abs(old) > 2}


class _Retyping:
    """What comes out need not be valid: casts and calls may no longer fit."""

    def __init__(self, e: Editor, numbers: Callable[[Type], Type], landmarks: dict[int, int]):
        self._e, self._numbers, self._landmarks = e, numbers, landmarks

    def apply(self) -> None:
        e, function = self._e, self._e.function
        ops = e.instructions()
        callees = [op.callee for op in ops if isinstance(op, Call)]
        if function.use_count or not all(getattr(x, "is_declaration", False) for x in callees):
            raise ModelError("other functions would have to change too")
        e.set_type(cast(FunctionType, self._type(function.value_type)))
        function.attributes = _portable(function.attributes)
        for value in (*function.arguments, *ops):
            value.type = self._type(value.type)
        try:
            for op in ops:
                self._instruction(op)
        except ModelError as error:
            raise Spoilt from error
        # The verifier takes the type of a result to follow from the operands.
        if any(_type_by_operands(op) is not op.type for op in ops):
            raise Spoilt
        vars(e).pop("constants", None)

    def _type(self, type: Type) -> Type:
        if is_number(type):
            return self._numbers(type)
        match type:
            case NamedStructType():
                return type
            case StructType():
                return StructType(map(self._type, type.elements), type.packed)
            case ArrayType():
                return ArrayType(self._type(type.element), type.count)
            case FunctionType():
                parameters = map(self._type, type.parameters)
                return FunctionType(self._type(type.result), parameters, type.vararg)
            case PointerType(space, Type() as pointee):
                return PointerType(space, self._type(pointee))
        return type

    def _instruction(self, op: Instruction) -> None:
        intrinsic = None
        if isinstance(op, Call):
            intrinsic = intrinsic_named(cast(Function, op.callee).name, self._e.version)
        kept = intrinsic.immediates if intrinsic else ()
        for index, operand in enumerate(op.operands[: _INDICES.get(op.opcode)]):
            if isinstance(operand, Constant) and not operand.has_use_list and index not in kept:
                op.set_operand(index, self._constant(operand))
        op.attachments.pop("range", None)
        match op:
            case Call():
                type = FunctionType(op.type, [each.type for each in op.arguments])
                if intrinsic:
                    op.callee = self._e.intrinsic_function(intrinsic.name, type)
                elif type is not op.function_type:
                    op.callee = self._e.external_function(type)
                op.function_type, op.attributes = type, _portable(op.attributes)
            case Cast() if op.opcode in _RESIZING:
                growth = op.type.scalar.primitive_bits - op.value.type.scalar.primitive_bits
                if not growth:
                    op.opcode, op.flags = "bitcast", NO_FLAGS
                elif op.opcode[0] == "f":
                    op.opcode = "fpext" if growth > 0 else "fptrunc"
            case ShuffleVector():
                lanes, length = (cast(VectorType, x.type).count for x in (op.left, op))
                op.mask = tuple(
                    x if x < 0 else x % (2 * lanes) for x in (op.mask * length)[:length]
                )
            case Alloca():
                op.allocated_type = self._type(op.allocated_type)
            case GetElementPtr():
                op.source_type = self._type(op.source_type)
            case MemoryAccess():
                op.align = 1

    def _constant(self, old: Constant) -> Constant:
        type = self._type(old.type)
        if type is old.type:
            return old
        if isinstance(old, Poison | Undef):
            return old.__class__(type)
        if old.is_null:
            return null_value(type)
        lanes = [self._lane(each, type.scalar) for each in lanes_of(old) or [old]]
        if not isinstance(type, VectorType):
            return lanes[0]
        if type.scalable:
            return splat(type, lanes[0])
        return aggregate(type, (lanes * type.count)[: type.count])

    def _lane(self, old: Constant, type: Type) -> Constant:
        match old, type:
            case _ if old.type is type:
                return old
            case Poison() | Undef(), _:
                return old.__class__(type)
            case ConstantInt(), IntType():
                number = old.signed
                if type.bits <= number < old.type.bits and self._e.choices.chance(0.7):
                    number = number * type.bits // old.type.bits  # It may be a shift.
                return ConstantInt(type, self._landmarks.get(old.signed, number))
            case ConstantFloat(), FloatType() if not reals.is_ordinary(
                old.type, old.bits
            ) or reals.is_nan(old.type, old.bits):
                return ConstantFloat(type, reals.quiet_nan(type))
            case ConstantFloat(), FloatType():
                return ConstantFloat(type, reals.rounded(type, reals.to_real(old.type, old.bits)))
        raise ModelError("the constant has no counterpart")


def _type_by_operands(op: Instruction) -> Type | None:
    match op:
        case Compare():
            return op.left.type.with_scalar(I1)
        case ExtractValue():
            return extracted_type(op.aggregate.type, op.indices)
        case GetElementPtr():
            return gep_result_type(op.source_type, op.pointer, op.indices)
        case CallBase():
            return op.function_type.result
        case ShuffleVector():
            return shuffle_result_type(op.left.type, op.mask)
        case Alloca() if op.type.pointee:
            return PointerType(op.type.address_space, op.allocated_type)
    if op.opcode == "extractelement":
        return op.operands[0].type.scalar
    if op.opcode in ("insertelement", "insertvalue", "freeze") or isinstance(op, BinaryOp):
        return op.operands[0].type
    return op.operands[1].type if op.opcode in ("select", "atomicrmw") else op.type


def _portable(attributes: AttributeList) -> AttributeList:
    def kept(each: AttributeSet) -> AttributeSet:
        return each.without("range", "signext", "zeroext") if each else each

    parameters = tuple(map(kept, attributes.parameters))
    return replace(attributes, result=kept(attributes.result), parameters=parameters)
