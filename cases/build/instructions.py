"""The model's instruction for each opcode of the data."""

from collections.abc import Callable, Sequence
from typing import Any, Final, NamedTuple

from llconform.cases.build import data
from llconform.reference.ir import model as ir
from llconform.reference.ir.model.opcodes import OPCODES, Family, Ordering, TailKind, opcodes_in


class Parts(NamedTuple):
    """An instruction's data, with everything that it refers to looked up."""

    source: data.Instruction
    operands: list[Any]
    type: Any
    targets: list[ir.Block]
    unwind: Any
    attributes: ir.AttributeList
    bundles: list[ir.OperandBundle]
    typed: bool

    def has(self, flag: str) -> bool:
        return flag in self.source.flags

    @property
    def orderings(self) -> list[Ordering]:
        return [Ordering(each) for each in self.source.orderings]

    @property
    def operation(self) -> str:
        return self.source.operation or ""

    @property
    def access(self) -> dict[str, Any]:
        """The keyword arguments of everything that reads or writes memory."""
        source = self.source
        return {
            "align": source.align,
            "volatile": self.has("volatile"),
            "sync_scope": source.sync_scope,
            **({"ordering": self.orderings[0]} if source.orderings else {}),
        }

    @property
    def call(self) -> dict[str, Any]:
        """The keyword arguments of every kind of call."""
        return {
            "function_type": self.type,
            "callee": self.operands[0],
            "arguments": self.operands[1:],
            "calling_convention": self.source.calling_convention,
            "attributes": self.attributes,
            "bundles": self.bundles,
        }


def _branch(p: Parts) -> ir.Instruction:
    return ir.CondBranch(p.operands[0], *p.targets) if p.operands else ir.Branch(*p.targets)


def _switch(p: Parts) -> ir.Instruction:
    return ir.Switch(p.operands[0], p.targets[0], zip(p.operands[1:], p.targets[1:], strict=True))


def _alloca(p: Parts) -> ir.Instruction:
    return ir.Alloca(
        p.type,
        *p.operands,
        align=p.source.align or 1,
        address_space=p.source.address_space,
        inalloca=p.has("inalloca"),
        swifterror=p.has("swifterror"),
        typed=p.typed,
    )


def _cmpxchg(p: Parts) -> ir.Instruction:
    options: dict[str, Any] = p.access | {"failure_ordering": p.orderings[1], "weak": p.has("weak")}
    return ir.CmpXchg(*p.operands, **options)


def _call(p: Parts) -> ir.Instruction:
    return ir.Call(tail=next(filter(p.has, TailKind), None), **p.call)


_Maker = Callable[[Parts], ir.Instruction]
_BY_KIND: Final[list[tuple[Sequence[str], _Maker]]] = [
    (["fneg", "freeze"], lambda p: ir.UnaryOp(p.source.op, *p.operands)),
    (
        opcodes_in(Family.INTEGER_BINARY, Family.FLOAT_BINARY),
        lambda p: ir.BinaryOp(p.source.op, *p.operands),
    ),
    (opcodes_in(Family.CAST), lambda p: ir.Cast(p.source.op, p.operands[0], p.type)),
    (["icmp", "fcmp"], lambda p: ir.Compare(p.source.op, p.operation, *p.operands)),
    (
        ["catchpad", "cleanuppad"],
        lambda p: ir.FuncletPad(p.source.op, p.operands[0], p.operands[1:]),
    ),
]
_MAKERS: Final[dict[str, _Maker]] = {
    **{opcode: make for opcodes, make in _BY_KIND for opcode in opcodes},
    "ret": lambda p: ir.Return(*p.operands),
    "br": _branch,
    "switch": _switch,
    "indirectbr": lambda p: ir.IndirectBranch(p.operands[0], p.targets),
    "unreachable": lambda p: ir.Unreachable(),
    "call": _call,
    "invoke": lambda p: ir.Invoke(normal=p.targets[0], unwind=p.unwind, **p.call),
    "callbr": lambda p: ir.CallBranch(default=p.targets[0], indirect=p.targets[1:], **p.call),
    "landingpad": lambda p: ir.LandingPad(p.type, p.operands, cleanup=p.has("cleanup")),
    "resume": lambda p: ir.Resume(*p.operands),
    "catchswitch": lambda p: ir.CatchSwitch(p.operands[0], p.targets, p.unwind),
    "catchret": lambda p: ir.CatchReturn(p.operands[0], p.targets[0]),
    "cleanupret": lambda p: ir.CleanupReturn(p.operands[0], p.unwind),
    "alloca": _alloca,
    "load": lambda p: ir.Load(p.type, *p.operands, **p.access),
    "store": lambda p: ir.Store(*p.operands, **p.access),
    "getelementptr": lambda p: ir.GetElementPtr(p.type, p.operands[0], p.operands[1:]),
    "fence": lambda p: ir.Fence(*p.orderings, sync_scope=p.source.sync_scope),
    "cmpxchg": _cmpxchg,
    "atomicrmw": lambda p: ir.AtomicRMW(p.operation, *p.operands, **p.access),
    "va_arg": lambda p: ir.VAArg(p.operands[0], p.type),
    "phi": lambda p: ir.Phi(p.type),
    "select": lambda p: ir.Select(*p.operands),
    "extractelement": lambda p: ir.ExtractElement(*p.operands),
    "insertelement": lambda p: ir.InsertElement(*p.operands),
    "shufflevector": lambda p: ir.ShuffleVector(p.operands[0], p.operands[1], p.source.indices),
    "extractvalue": lambda p: ir.ExtractValue(p.operands[0], p.source.indices),
    "insertvalue": lambda p: ir.InsertValue(p.operands[0], p.operands[1], p.source.indices),
}


def make_instruction(parts: Parts) -> ir.Instruction:
    """A `phi` comes without its entries, whose values may not exist yet."""
    instruction = _MAKERS[parts.source.op](parts)
    instruction.flags = frozenset(filter(parts.has, OPCODES[parts.source.op].flags))
    return instruction
