"""ppci's constant folder: arithmetic on integers, and conversions to them."""

import struct
from importlib.metadata import version
from typing import Any, Final

from ppci import ir  # type: ignore[import-untyped]
from ppci.opt.constantfolding import ConstantFolder  # type: ignore[import-untyped]

from llconform.adapters.adapter import Adapter, answers
from llconform.cases import fold
from llconform.cases.fold import Folded, InstructionCase
from llconform.cases.gep.types import Float, TypeData, as_type
from llconform.reference.ir.layout.offsets import signed, unsigned

_OPERATORS: Final = {
    "add": "+",
    "sub": "-",
    "mul": "*",
    "urem": "%",
    "srem": "%",
    "shl": "<<",
    "lshr": ">>",
    "ashr": ">>",
}
_CASTS: Final = ("trunc", "zext", "sext", "fptosi", "fptoui")
#: In ppci it is the type that has a sign, and not the operation.
_SIGNED: Final = ("srem", "ashr", "sext", "fptosi")


def _type(data: TypeData, opcode: str) -> Any:
    letter = "f" if isinstance(data, Float) else "i" if opcode in _SIGNED else "u"
    return ir.get_ty(f"{letter}{as_type(data).primitive_bits}")


def _constant(type: Any, text: object) -> Any:
    value: float = int(str(text), 16)
    if not type.is_integer:
        (value,) = struct.unpack(">f" if type.bits == 32 else ">d", int(value).to_bytes(type.size))
    elif type.signed:
        value = signed(int(value), type.bits)
    return ir.Const(value, "operand", type)


def _bits(value: int, type: Any) -> str:
    """Nothing is cut off: it is for ppci to wrap a result into its type."""
    is_negative = type.signed and -(1 << type.bits - 1) <= value < 0
    return hex(unsigned(value, type.bits) if is_negative else value)


def _folded(case: InstructionCase) -> Folded:
    folder, results = ConstantFolder(), Folded([])
    source, type = (_type(each, case.opcode) for each in (case.operand_types[0], case.type))
    for values in case.inputs:
        first, *others = (_constant(source, each) for each in values)
        if others:
            op = ir.Binop(first, _OPERATORS[case.opcode], others[0], "result", type)
        else:
            op = ir.Cast(first, "result", type)
        result = folder.eval_const(op) if folder.is_const(op) else None
        results.results.append(result and _bits(result.value, type))
    return results


class Library(Adapter):
    name = "ppci-folder"
    version = version("ppci")
    # Without `poison-result`: a shift by a huge amount makes a Python integer of that many bits.
    features = tuple(
        f"fold.{name}"
        for name in (
            *(*_OPERATORS, *_CASTS, "undefined-behaviour"),
            *("float", "double", "subnormal", "negative-zero"),
        )
    )

    @answers(fold.INTEGER)
    def integer(self, case: InstructionCase) -> Folded:
        return _folded(case)

    @answers(fold.CONVERT)
    def convert(self, case: InstructionCase) -> Folded:
        return _folded(case)
