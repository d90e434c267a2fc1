"""A case as IR text. A default run writes so many that it cannot build a module for each.

With typed pointers every pointer is an `i8*`, and is cast where another type is needed.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from llconform.cases.fold.opcodes import exists, flags_of, is_intrinsic
from llconform.cases.fold.values import Expression, Operand, Term, leaves
from llconform.cases.gep.types import TypeData, as_type
from llconform.reference.ir.folder.evaluation import element_types
from llconform.reference.ir.model import (
    I8,
    ArrayType,
    FloatType,
    FunctionType,
    IntType,
    PointerType,
    StructType,
    Type,
)
from llconform.reference.ir.model.opcodes import OPCODES, Family
from llconform.reference.ir.model.type_rules import takes_fast_math_flags
from llconform.reference.ir.model.types import LAST_TYPED_POINTER_VERSION
from llconform.reference.ir.printer.constants import flags_text, integer_text, shuffle_mask_text
from llconform.reference.ir.printer.floats import float_text
from llconform.reference.ir.verifier.signatures import intrinsic_named


@dataclass(frozen=True)
class Writer:
    version: int
    #: What each global holds, by its name with `@`.
    contents: Mapping[str, TypeData] = field(default_factory=dict)

    @property
    def typed_pointers(self) -> bool:
        return self.version <= LAST_TYPED_POINTER_VERSION

    def type(self, data: TypeData) -> Type:
        return as_type(data, self.typed_pointers)

    def value(self, type: Type, term: Term) -> str:
        if isinstance(term, Expression):
            return self._expression(term)
        if isinstance(type, ArrayType) and term == ():
            return "zeroinitializer"  # LLVM reads `[]` as poison.
        if isinstance(term, tuple):
            parts = zip(element_types(type, len(term)), term, strict=True)
            text = ", ".join(f"{each} {self.value(each, part)}" for each, part in parts)
            if isinstance(type, StructType):
                return f"<{{ {text} }}>" if type.packed else f"{{ {text} }}"
            return f"[{text}]" if isinstance(type, ArrayType) else f"<{text}>"
        if term[0] == "@":
            return self._cast(term, self.type(self.contents[term]), I8)
        if term[0] != "0":
            return term
        bits = int(term, 16)
        if isinstance(type, IntType):
            is_negative = type.bits > 1 and bits >> (type.bits - 1)
            return integer_text(bits - (1 << type.bits) if is_negative else bits)
        return float_text(type, bits) if isinstance(type, FloatType) else "null"

    def operand(self, operand: Operand) -> str:
        type = self.type(operand.type)
        return f"{type} {self.value(type, operand.value)}"

    def pointer_to(self, pointee: Type, pointer: Operand) -> str:
        """The operand, as a pointer to this type."""
        type = self.type(pointer.type)
        if not (self.typed_pointers and isinstance(type, PointerType)):
            return self.operand(pointer)
        text = self._cast(self.value(type, pointer.value), I8, pointee, type.address_space)
        return f"{PointerType(type.address_space, pointee)} {text}"

    def callee(self, op: Expression) -> tuple[str, FunctionType]:
        types = [self.type(each.type) for each in op.operands]
        type = FunctionType(self.type(op.type), types)
        intrinsic = intrinsic_named(op.opcode, self.version)
        return (intrinsic and intrinsic.full_name(type)) or op.opcode, type

    def instruction(self, op: Expression, values: Sequence[str] | None = None) -> str:
        """`values` stand in for the text of the operands' values."""
        if op.source and self.typed_pointers:
            # As an instruction it would need a second one, to cast its result.
            return f"bitcast {self.operand(Operand(op.type, op))} to {self.type(op.type)}"
        types = [self.type(each.type) for each in op.operands]
        if values is None:
            values = [self.value(t, each.value) for t, each in zip(types, op.operands, strict=True)]
        operands = [f"{type} {value}" for type, value in zip(types, values, strict=True)]
        if is_intrinsic(op.opcode):
            name, type = self.callee(op)
            flags = flags_text("call", frozenset(op.flags), self.version)
            return f"call{flags} {type.result} @{name}({', '.join(operands)})"
        if op.predicate or OPCODES[op.opcode].family in (
            Family.INTEGER_BINARY,
            Family.FLOAT_BINARY,
        ):
            operands[1] = values[1]
        return f"{self._head(op)} {self._arguments(op, operands)}"

    def _head(self, op: Expression) -> str:
        flags = flags_text(op.opcode, frozenset(op.flags), self.version)
        return f"{op.opcode}{flags} {op.predicate}".rstrip()

    def _arguments(self, op: Expression, operands: list[str]) -> str:
        result = self.type(op.type)
        if OPCODES[op.opcode].family is Family.CAST:
            return f"{operands[0]} to {result}"
        if op.opcode == "shufflevector":
            return ", ".join([*operands, shuffle_mask_text(op.indices, result, self.version)])
        source = [str(self.type(op.source))] if op.source else []
        return ", ".join([*source, *operands, *map(str, op.indices)])

    def _expression(self, op: Expression) -> str:
        operands = list(map(self.operand, op.operands))
        if not (op.source and self.typed_pointers):
            return f"{self._head(op)} ({self._arguments(op, operands)})"
        pointee, result = self.type(op.source), self.type(op.type)
        operands[0] = self.pointer_to(pointee, op.operands[0])
        for index in op.operands[2:]:
            field = int(str(index.value), 16) if isinstance(pointee, StructType) else 0
            pointee = pointee.subtypes[field]
        assert isinstance(result, PointerType)
        text = f"{self._head(op)} ({self._arguments(op, operands)})"
        return self._cast(text, pointee, I8, result.address_space)

    def _cast(self, pointer: str, old: Type, new: Type, space: int = 0) -> str:
        if old is new or not self.typed_pointers:
            return pointer
        return f"bitcast ({PointerType(space, old)} {pointer} to {PointerType(space, new)})"


def is_expressible(op: Expression, version: int, *, is_nested: bool = False) -> bool:
    """Whether that version has the opcodes and flags of the instruction and of its operands."""
    if not exists(op.opcode, version) or not set(op.flags) <= set(allowed_flags(op, version)):
        return False
    if is_nested and (is_intrinsic(op.opcode) or version not in OPCODES[op.opcode].constant):
        return False
    parts = (leaf for each in op.operands for _, leaf in leaves(as_type(each.type), each.value))
    nested = (each for each in parts if isinstance(each, Expression))
    return all(is_expressible(each, version, is_nested=True) for each in nested)


def allowed_flags(op: Expression, version: int) -> tuple[str, ...]:
    needs_floats = is_intrinsic(op.opcode) or op.opcode == "select"
    if needs_floats and not takes_fast_math_flags(as_type(op.type), version):
        return ()
    return flags_of(op.opcode, version)
