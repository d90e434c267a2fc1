"""`call`, `invoke` and `callbr`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, TypedDict, Unpack

from llconform.reference.ir.model.attributes import EMPTY_ATTRIBUTE_LIST, AttributeList
from llconform.reference.ir.model.calling_conventions import C_CALLING_CONVENTION
from llconform.reference.ir.model.instructions.base import Instruction, Operand, Terminator
from llconform.reference.ir.model.opcodes import NO_FLAGS, TailKind
from llconform.reference.ir.model.types import FunctionType
from llconform.reference.ir.model.values import Value

if TYPE_CHECKING:
    from llconform.reference.ir.model.blocks import Block


class OperandBundle(NamedTuple):
    tag: str
    inputs: Sequence[Value]


class CallOptions(TypedDict, total=False):
    """The keyword arguments that all three kinds of call take."""

    calling_convention: int
    attributes: AttributeList
    bundles: Sequence[OperandBundle]
    name: str


class CallBase(Instruction):
    """The operands are the arguments, the bundles' inputs, any successors, and the callee."""

    __slots__ = (
        "_bundle_sizes",
        "argument_count",
        "attributes",
        "calling_convention",
        "function_type",
    )
    callee = Operand[Value](-1)

    def __init__(
        self,
        opcode: str,
        function_type: FunctionType,
        callee: Value,
        arguments: Sequence[Value],
        successors: "Sequence[Block]",
        options: CallOptions,
    ) -> None:
        bundles = options.get("bundles", ())
        inputs = [value for bundle in bundles for value in bundle.inputs]
        operands = [*arguments, *inputs, *successors, callee]
        super().__init__(opcode, function_type.result, operands, options.get("name", ""))
        self.function_type = function_type
        self.argument_count = len(arguments)
        self.calling_convention = options.get("calling_convention", C_CALLING_CONVENTION)
        self.attributes = options.get("attributes", EMPTY_ATTRIBUTE_LIST)
        self._bundle_sizes = tuple((bundle.tag, len(bundle.inputs)) for bundle in bundles)

    @property
    def arguments(self) -> list[Value]:
        return self.operands[: self.argument_count]

    @property
    def bundles(self) -> list[OperandBundle]:
        bundles, start = [], self.argument_count
        for tag, size in self._bundle_sizes:
            bundles.append(OperandBundle(tag, self.operands[start : start + size]))
            start += size
        return bundles


class Call(CallBase):
    __slots__ = ("tail",)

    def __init__(
        self,
        function_type: FunctionType,
        callee: Value,
        arguments: Sequence[Value] = (),
        *,
        tail: TailKind | None = None,
        flags: frozenset[str] = NO_FLAGS,
        **options: Unpack[CallOptions],
    ) -> None:
        super().__init__("call", function_type, callee, arguments, (), options)
        self.tail = tail
        self.flags = flags


class Invoke(CallBase, Terminator):
    __slots__ = ()
    normal = Operand["Block"](-3)
    unwind = Operand["Block"](-2)

    def __init__(
        self,
        function_type: FunctionType,
        callee: Value,
        arguments: Sequence[Value],
        normal: "Block",
        unwind: "Block",
        **options: Unpack[CallOptions],
    ) -> None:
        super().__init__("invoke", function_type, callee, arguments, (normal, unwind), options)

    def successor_operands(self) -> Sequence[int]:
        return range(len(self.operands) - 3, len(self.operands) - 1)


class CallBranch(CallBase, Terminator):
    """`callbr`. Its successors are the default target, then the indirect ones."""

    __slots__ = ("_successor_count",)

    def __init__(
        self,
        function_type: FunctionType,
        callee: Value,
        arguments: Sequence[Value],
        default: "Block",
        indirect: "Sequence[Block]" = (),
        **options: Unpack[CallOptions],
    ) -> None:
        super().__init__("callbr", function_type, callee, arguments, (default, *indirect), options)
        self._successor_count = 1 + len(indirect)

    @property
    def default(self) -> "Block":
        return self.successors[0]

    @property
    def indirect(self) -> "list[Block]":
        return self.successors[1:]

    def successor_operands(self) -> Sequence[int]:
        callee = len(self.operands) - 1
        return range(callee - self._successor_count, callee)
