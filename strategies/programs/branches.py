"""Terminators of every kind that take the edge which a value picks."""

from collections.abc import Sequence

from llconform.reference.ir.model import (
    I8,
    I32,
    I64,
    VOID,
    Block,
    BlockAddress,
    Branch,
    CallBranch,
    CondBranch,
    ConstantInt,
    Function,
    FunctionType,
    IndirectBranch,
    InlineAsm,
    IntType,
    Invoke,
    LandingPad,
    Resume,
    StructType,
    Switch,
    Value,
)
from llconform.strategies.programs.writer import Writer


def _address(w: Writer, block: Block) -> BlockAddress:
    return BlockAddress(block, w.pointer_type(I8, w.layout.program_address_space))


def jump(w: Writer, target: Block) -> None:
    if w.uses("invoke", 0.2):
        callee, argument = w.external(), w.resized(w.value(w.palette.word), I64)
        w.emit(Invoke(callee.value_type, callee, [argument], target, _landing_pad(w)))
    elif w.uses("switch", 0.04):
        w.emit(Switch(w.value(w.palette.word), target))
    elif w.uses("indirectbr", 0.05):
        w.emit(IndirectBranch(_address(w, target), [target]))
    else:
        w.emit(Branch(target))


def _landing_pad(w: Writer) -> Block:
    """The function's one landing pad, which no run reaches."""
    function = w.block.parent
    assert isinstance(function, Function)
    pad = function.symbols.get("pad")
    if not isinstance(pad, Block):
        function.personality = w.declared("__gxx_personality_v0", I32, [])
        pad = function.append(Block("pad"))
        caught = pad.append(LandingPad(StructType((w.pointer_type(I8, 0), I32)), cleanup=True))
        pad.append(Resume(caught))
    return pad


def fall_through(w: Writer, default: Block, others: Sequence[Block]) -> None:
    """A `callbr` that could go to the others. Before LLVM 15 it takes their addresses."""
    addresses = [_address(w, block) for block in others] if w.version < 15 else []
    type = FunctionType(VOID, [address.type for address in addresses])
    constraints = ",".join(["X" if addresses else "!i"] * len(others))
    assembly = InlineAsm(type, "", constraints, frozenset({"sideeffect"}), typed=w.typed)
    w.emit(CallBranch(type, assembly, addresses, default, others))


def two_way(w: Writer, condition: Value, if_true: Block, if_false: Block) -> None:
    if w.uses("switch", 0.08):
        selector = w.cast("zext", condition, w.palette.word)
        w.emit(Switch(selector, if_false, [(ConstantInt(w.palette.word, 1), if_true)]))
    elif w.uses("indirectbr", 0.15):
        address = w.select(condition, _address(w, if_true), _address(w, if_false))
        w.emit(IndirectBranch(address, [if_true, if_false]))
    else:
        w.emit(CondBranch(condition, if_true, if_false))


def many_way(w: Writer, selector: Value, default: Block, cases: dict[int, Block]) -> None:
    """Go to the block for the selector's value. Cases are small numbers, which get spread out."""
    if w.uses("indirectbr", 0.3 if "switch" in w.features else 1):
        address: Value = _address(w, default)
        for number, block in cases.items():
            address = w.select(w.icmp("eq", selector, number), _address(w, block), address)
        w.emit(IndirectBranch(address, [default, *cases.values()]))
        return
    type = selector.type
    assert isinstance(type, IntType)
    stride, base = w.choices.pick((1, 1, 1, 3, 16)), w.choices.pick((0, 0, 1, -2, -100, 1000))
    if stride != 1:
        selector = w.binary("mul", selector, stride)
    if base:
        selector = w.binary("add", selector, base)
    spread = [(ConstantInt(type, base + stride * number), block) for number, block in cases.items()]
    w.emit(Switch(selector, default, spread))
