"""One instruction or intrinsic on literal operands."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Self, TypeVar

from msgspec.structs import replace

from llconform.cases.fold.case import FoldCase, Printed
from llconform.cases.fold.features import (
    features_of_layout,
    features_of_operation,
    features_of_term,
)
from llconform.cases.fold.opcodes import GROUP_OF, is_intrinsic
from llconform.cases.fold.text import is_expressible
from llconform.cases.fold.values import Expression, Operand, Value, as_constant, as_literal
from llconform.cases.gep.types import TypeData, as_type
from llconform.reference.ir.execution import POISON, Verdict
from llconform.reference.ir.execution.machine import Frame
from llconform.reference.ir.execution.stops import Stop, UndefinedBehaviour
from llconform.reference.ir.execution.values import scalars
from llconform.reference.ir.folder.evaluation import (
    Literal,
    Meaning,
    evaluate,
    frame_for,
    may_replace,
)
from llconform.reference.ir.folder.instructions import Folder
from llconform.reference.ir.model import ConstantExpr, Type
from llconform.reference.ir.verifier.signatures import intrinsic_named

T = TypeVar("T")


class InstructionCase(FoldCase, frozen=True, kw_only=True):
    """An instruction, or an intrinsic by its name without suffixes, and operands to fold it on."""

    opcode: str
    flags: tuple[str, ...] = ()
    predicate: str = ""
    #: A shuffle's mask, with -1 for an unspecified lane, or the path into an aggregate.
    indices: tuple[int, ...] = ()
    operand_types: tuple[TypeData, ...]
    type: TypeData
    #: Each has a value for every operand.
    inputs: tuple[tuple[Value, ...], ...]

    @cached_property
    def shape(self) -> Expression:
        """With poison for each operand."""
        operands = tuple(Operand(type, "poison") for type in self.operand_types)
        return Expression(
            self.opcode, self.type, operands, self.flags, self.predicate, self.indices
        )

    @cached_property
    def op(self) -> ConstantExpr:
        op = as_constant(as_type(self.type), self.shape, {})
        assert isinstance(op, ConstantExpr)
        return op

    @cached_property
    def immediates(self) -> Sequence[int]:
        """The positions of the operands that must be numbers."""
        intrinsic = is_intrinsic(self.opcode) and intrinsic_named(self.opcode, self.llvm_version)
        return intrinsic.immediates if intrinsic else ()

    @cached_property
    def frame(self) -> Frame:
        return frame_for(self.data_layout, self.llvm_version)

    @cached_property
    def _types(self) -> list[Type]:
        return [as_type(each) for each in self.operand_types]

    @cached_property
    def literals(self) -> list[tuple[Literal, ...]]:
        columns = zip(self._types, zip(*self.inputs, strict=True), strict=True)
        return list(zip(*(_converted(as_literal, *column) for column in columns), strict=True))

    @cached_property
    def meanings(self) -> list[Meaning]:
        return [evaluate(self.frame, self.op, operands) for operands in self.literals]

    def count(self) -> int:
        return len(self.inputs)

    def keeping(self, indices: Iterable[int]) -> Self:
        return replace(self, inputs=tuple(self.inputs[index] for index in indices))

    def is_expressible(self) -> bool:
        return is_expressible(self.shape, self.llvm_version)

    def subject(self) -> str:
        return self.opcode

    def result_type(self, index: int) -> TypeData:
        return self.type

    def types(self) -> Iterable[TypeData]:
        return (*self.operand_types, self.type)

    def instructions(self) -> Sequence[str]:
        writer = self.writer
        # Types have braces, so the template is for `%`.
        template = writer.instruction(self.shape, ["%s"] * len(self.operand_types))
        types = map(writer.type, self.operand_types)
        columns = zip(types, zip(*self.inputs, strict=True), strict=True)
        texts = zip(*(_converted(writer.value, *column) for column in columns), strict=True)
        return [template % each for each in texts]

    def declarations(self) -> Iterator[str]:
        if is_intrinsic(self.opcode):
            name, type = self.writer.callee(self.shape)
            yield f"declare {type.result} @{name}({', '.join(map(str, type.parameters))})"

    def shared_features(self) -> Iterable[str]:
        if self.opcode not in GROUP_OF:
            raise ValueError(f"the opcode {self.opcode!r} is unknown")
        return (*features_of_layout(self.data_layout), *features_of_operation(self.shape))

    def input_features(self, index: int) -> Iterable[str]:
        operands = zip(self._types, self.inputs[index], strict=True)
        found = {name for operand in operands for name in features_of_term(*operand)}
        meaning = self.meanings[index]
        if isinstance(meaning, UndefinedBehaviour):
            found.add("undefined-behaviour")
        elif not isinstance(meaning, Stop) and "poison" not in found and POISON in scalars(meaning):
            found.add("poison-result")
        return found

    def fold(self) -> list[Literal | None]:
        folder = Folder(self.frame, self.op)
        if folder.declines:
            return [None] * self.count()
        return list(map(folder.fold, self.literals, self.meanings))

    def judge(self, index: int, result: Literal | Printed) -> Verdict:
        if isinstance(result, Printed):
            raise ValueError("only an expression or a load may have a result as text")
        return may_replace(self.frame, self.op.type, result, self.meanings[index])

    def meaning(self, index: int) -> Meaning:
        return self.meanings[index]


def _converted(convert: Callable[[Type, Value], T], type: Type, column: Sequence[Value]) -> list[T]:
    """An operand has few distinct values, and each is converted once."""
    converted = {value: convert(type, value) for value in set(column)}
    return [converted[value] for value in column]
