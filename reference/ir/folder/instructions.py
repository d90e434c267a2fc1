"""LLVM's result for one operation on literals.

LLVM folds as if there were no flags, and makes poison of undefined behaviour. Of the NaNs that it
may give it takes the first operand's, made quiet, which is also the interpreter's first option.
"""

from collections.abc import Sequence
from functools import partial
from typing import Final, cast

from llconform.reference.ir.execution import POISON, UNDEF, reals
from llconform.reference.ir.execution.choices import Choice
from llconform.reference.ir.execution.machine import Frame
from llconform.reference.ir.execution.rules import lanes
from llconform.reference.ir.execution.stops import Stop, UndefinedBehaviour
from llconform.reference.ir.execution.values import Pointer, Unknown, UnknownKind, ones
from llconform.reference.ir.folder import intrinsics
from llconform.reference.ir.folder.evaluation import Lane, Literal, Meaning, evaluate, lanes_of
from llconform.reference.ir.model import (
    BFLOAT,
    HALF,
    PPC_FP128,
    ConstantExpr,
    FloatType,
    Poison,
    StructType,
    Type,
)
from llconform.reference.ir.model.opcodes import OPCODES, Family

#: The right operand that changes nothing. For those that commute, the left one too.
_IDENTITIES: Final = {
    **dict.fromkeys(("add", "sub", "or", "xor", "shl", "lshr", "ashr"), 0),
    **dict.fromkeys(("mul", "udiv", "sdiv"), 1),
    "and": -1,
    "fadd": -0.0,
    "fsub": 0.0,
    "fmul": 1,
    "fdiv": 1,
}
COMMUTING: Final = ("add", "mul", "and", "or", "xor", "fadd", "fmul")
_DIVISIONS: Final = ("udiv", "sdiv", "urem", "srem")
_ZERO_FROM_UNDEF: Final = ("zext", "sext", "uitofp", "sitofp")
_ON_WHOLE_VECTORS: Final = (
    *("bitcast", "select", "freeze", "extractelement", "insertelement", "shufflevector"),
    *("extractvalue", "insertvalue"),
)


def chosen(meaning: Meaning) -> Literal | None:
    """The interpreter's first option. None if it offers none."""
    if isinstance(meaning, tuple):
        return whole([chosen(part) for part in meaning])
    if isinstance(meaning, Choice):
        return chosen(meaning.options[0])
    if isinstance(meaning, Unknown):
        is_undef = meaning.kind is UnknownKind.UNDEF and not meaning.known
        return UNDEF if is_undef and not meaning.mask & (meaning.mask + 1) else None
    return None if isinstance(meaning, (Stop, Pointer)) else meaning


def whole(parts: Sequence[Literal | None]) -> Literal | None:
    return None if None in parts else cast(Literal, tuple(parts))


def lanes_straddle(source: Type, result: Type) -> bool:
    """Whether a `bitcast` puts the ends of some lanes inside others, in both directions."""
    narrow, wide = sorted(each.scalar.primitive_bits for each in (source, result))
    return bool(narrow and wide % narrow)


def _filled_like(value: Literal, lane: Lane) -> Literal:
    return tuple(_filled_like(part, lane) for part in value) if isinstance(value, tuple) else lane


def _of_lanes(type: Type) -> Type:
    return (
        StructType(map(_of_lanes, type.elements)) if isinstance(type, StructType) else type.scalar
    )


class Folder:
    """For one operation, whose opcode may be the name of an intrinsic."""

    def __init__(self, frame: Frame, op: ConstantExpr) -> None:
        self.frame, self.version, self.opcode = frame, frame.version, op.opcode
        self._has_flags, types = bool(op.flags), [each.type for each in op.operands]
        self._is_intrinsic = op.opcode.startswith("llvm.")
        self._is_lanewise = not (op.opcode in _ON_WHOLE_VECTORS or ".vector." in op.opcode)
        self._result = op.type
        self.op = ConstantExpr(
            op.opcode,
            _of_lanes(op.type) if self._is_lanewise else op.type,
            [Poison(type.scalar if self._is_lanewise else type) for type in types],
            predicate=op.predicate,
            source_type=op.source_type,
            indices=op.indices,
        )
        #: The type of a lane of the first operand.
        self.type = types[0].scalar
        self.declines = PPC_FP128 in [type.scalar for type in (*types, op.type)] or (
            self._is_intrinsic and not intrinsics.is_folded(op, self.version)
        )

    def fold(self, operands: Sequence[Literal], meaning: Meaning | None = None) -> Literal | None:
        """None where LLVM declines, or what it does is not modelled. `meaning` saves time."""
        if self.declines:
            return None
        meaning = None if self._has_flags and meaning.__class__ is not int else meaning
        if not self._is_lanewise:
            return self._whole(operands, meaning)
        if not isinstance(operands[0], tuple):
            return self._lane(cast(Sequence[Lane], operands), meaning)
        if self.opcode in _DIVISIONS and self.version < 20 and 0 in lanes_of(operands[1]):
            return _filled_like(operands[0], POISON)
        if self.op.predicate not in (None, "true", "false"):
            left, right = map(lanes_of, operands)
            if (lane := self._compared_at_once(set(left), set(right))) is not None:
                return _filled_like(operands[0], lane)
            # Some versions compare bits by `xor`, which treats two `undef` lanes otherwise.
            is_xor = self.type.primitive_bits == 1 and self.op.predicate in ("eq", "ne")
            if is_xor and (UNDEF, UNDEF) in zip(left, right, strict=True):
                return None
        each = lanes(operands)  # type: ignore[arg-type]
        results = whole([self._lane(cast(Sequence[Lane], lane), None) for lane in each])
        if results is not None and isinstance(self._result, StructType):
            return tuple(zip(*results, strict=True))  # type: ignore[misc]
        return results

    def interpreted(self, operands: Sequence[Literal], meaning: Meaning | None) -> Literal | None:
        meaning = evaluate(self.frame, self.op, operands) if meaning is None else meaning
        return POISON if isinstance(meaning, UndefinedBehaviour) else chosen(meaning)

    def _lane(self, operands: Sequence[Lane], meaning: Meaning | None) -> Literal | None:
        if self._is_intrinsic:
            interpreted = partial(self.interpreted, operands, meaning)
            return intrinsics.fold(self.op, self.version, operands, interpreted)
        if meaning.__class__ is int and UNDEF not in operands:
            return meaning
        if self.opcode in ("urem", "srem") and operands[1] == 1 and operands[0] is not POISON:
            return 0
        if self.op.predicate in ("true", "false"):
            return int(self.op.predicate == "true")
        if POISON in operands:
            return POISON
        if (kept := self._unchanged(operands)) is not None:
            return kept
        if UNDEF not in operands:
            return self.interpreted(operands, meaning)
        if len(operands) == 1:
            return 0 if self.opcode in _ZERO_FROM_UNDEF else UNDEF
        if self.op.predicate:
            return self._compared_with_undef(self.op.predicate, *operands)
        if OPCODES[self.opcode].family is Family.FLOAT_BINARY:
            return self._float_with_undef(*operands)
        return self._integer_with_undef(*operands)

    def _unchanged(self, operands: Sequence[Lane]) -> Lane | None:
        """An identity keeps `undef`, and even a signaling NaN."""
        if self.opcode not in _IDENTITIES:
            return None
        (left, right), identity = operands, _IDENTITIES[self.opcode]
        if isinstance(self.type, FloatType):
            if self.opcode not in COMMUTING and self.version < 18:
                return None
            identity = reals.rounded(self.type, identity and reals.exact(1))
        identity = int(identity) & ones(self.type.primitive_bits)
        if left == identity and self.opcode in COMMUTING:
            return right
        return left if right == identity else None

    def _compared_at_once(self, left: set[Lane], right: set[Lane]) -> Lane | None:
        """A vector that is wholly `undef` or zero may decide all lanes, even poison ones."""
        predicate = str(self.op.predicate)
        if {POISON} in (left, right):
            return POISON
        if {UNDEF} in (left, right):
            lanes = (UNDEF if each == {UNDEF} else 0 for each in (left, right))
            return self._compared_with_undef(predicate, *lanes)
        if self.opcode == "icmp" and right == {0} and predicate in ("uge", "ult"):
            return int(predicate == "uge")
        return None

    def _compared_with_undef(self, predicate: str, left: Lane, right: Lane) -> Lane:
        """`undef` is taken to be the other integer, or else a NaN."""
        if self.opcode == "fcmp":
            return int(predicate[0] == "u")
        return UNDEF if predicate in ("eq", "ne") or left is right else int(predicate[2] == "e")

    def _float_with_undef(self, left: Lane, right: Lane) -> Lane:
        assert isinstance(self.type, FloatType)
        is_negation = self.opcode == "fsub" and left == reals.sign_bit(self.type)
        return UNDEF if left is right or is_negation else reals.quiet_nan(self.type)

    def _integer_with_undef(self, left: Lane, right: Lane) -> Lane:
        other = right if left is UNDEF else left
        match self.opcode:
            case "add" | "sub":
                return UNDEF
            case "xor":
                return 0 if other is UNDEF else UNDEF
            case "and":
                return UNDEF if other is UNDEF else 0
            case "or":
                return UNDEF if other is UNDEF else ones(self.type.primitive_bits)
            case "mul":
                return 0 if isinstance(other, int) and not other & 1 else UNDEF
        return POISON if right in (UNDEF, 0) else 0

    def _whole(self, operands: Sequence[Literal], meaning: Meaning | None) -> Literal | None:
        is_defined = [all(isinstance(each, int) for each in lanes_of(it)) for it in operands]
        match self.opcode, operands:
            case "select", (condition, if_true, if_false):
                return _selected(condition, if_true, if_false)
            case "extractelement" | "insertelement", (tuple() as vector, *_, index) if (
                index is UNDEF
            ):
                # LLVM gives poison even if the index is too narrow to be out of range.
                if len(vector) >> self.op.operands[-1].type.primitive_bits:
                    return None
                return POISON if self.opcode == "extractelement" else _filled_like(vector, POISON)
            case "extractelement", (vector, int()) if set(lanes_of(vector)) == {UNDEF}:
                return UNDEF
            case "insertelement", (vector, 0, int()) if self.version >= 15 and set(
                lanes_of(vector)
            ) == {0}:
                return vector
            case "shufflevector", (tuple() as left, tuple() as right):
                mask = self.op.indices
                unspecified = POISON if max(mask) < 0 and self.version >= 17 else UNDEF
                return tuple((left + right)[lane] if lane >= 0 else unspecified for lane in mask)
            case "freeze", (value,):
                return value if all(is_defined) and not self.op.type.is_aggregate else None
            case "bitcast", _ if not all(is_defined) or lanes_straddle(self.type, self.op.type):
                return None
            case "bitcast", _ if {self.type, self.op.type.scalar} == {HALF, BFLOAT}:
                return None  # Only later versions fold it.
        if ".reduce." in self.opcode and not all(is_defined):
            return None
        return self.interpreted(operands, meaning)


def _selected(condition: Literal, if_true: Literal, if_false: Literal) -> Literal | None:
    if isinstance(condition, tuple):
        if UNDEF in condition:
            return None
        choices = zip(condition, lanes_of(if_true), lanes_of(if_false), strict=True)
        return whole([_selected(*lane) for lane in choices])
    if condition is UNDEF:
        parts = set(lanes_of(if_true))
        if len(parts) > 1 and parts <= {UNDEF, POISON}:
            return None
        return if_true if parts <= {UNDEF, POISON} else if_false
    return _filled_like(if_true, POISON) if condition is POISON else (if_false, if_true)[condition]
