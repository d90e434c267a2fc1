"""Berkeley SoftFloat, through its Python binding: IEEE arithmetic in four formats."""

from collections.abc import Callable, Mapping
from importlib.metadata import version
from typing import Any, Final

import softfloatpy
from softfloatpy import RoundingMode

from llconform.adapters.adapter import Adapter, answers
from llconform.cases import fold
from llconform.cases.fold import Folded, InstructionCase
from llconform.cases.gep.types import Float, TypeData, as_type
from llconform.reference.ir.layout.offsets import signed, unsigned
from llconform.reference.ir.model.opcodes import FLOAT_PREDICATES

_FORMATS: Final = {"half": 16, "float": 32, "double": 64, "fp128": 128}
_FUNCTIONS: Final = {
    **{f"f{name}": name for name in ("neg", "add", "sub", "mul", "div")},
    "llvm.sqrt": "sqrt",
    "llvm.fma": "mul_add",
    "llvm.fmuladd": "mul_add",
}
_ROUNDINGS: Final = {
    "llvm.floor": RoundingMode.MIN,
    "llvm.ceil": RoundingMode.MAX,
    "llvm.trunc": RoundingMode.MIN_MAG,
    "llvm.round": RoundingMode.NEAR_MAX_MAG,
    **dict.fromkeys(("llvm.roundeven", "llvm.rint", "llvm.nearbyint"), RoundingMode.NEAR_EVEN),
}
_CONVERSIONS: Final = ("fptrunc", "fpext", "fptosi", "fptoui", "sitofp", "uitofp")
#: A predicate's number has a bit each for equal, greater, less and unordered.
_RELATIONS: Final = {predicate: bits for bits, predicate in enumerate(FLOAT_PREDICATES)}


def _prefix(type: TypeData, opcode: str) -> str:
    """The library's name for the type. An integer of any width travels in one of 64 bits."""
    if isinstance(type, Float):
        return f"f{_FORMATS[type.name]}"
    return "ui64" if "ui" in opcode else "i64"


def _function(type: TypeData, name: str, opcode: str = "") -> Callable[..., Any]:
    function: Callable[..., Any] = getattr(softfloatpy, f"{_prefix(type, opcode)}_{name}")
    return function


def _operand(type: TypeData, opcode: str, text: object) -> object:
    bits, number = as_type(type).primitive_bits, int(str(text), 16)
    if isinstance(type, Float):
        return getattr(softfloatpy, f"Float{bits}").from_bytes(number.to_bytes(bits // 8))
    if "ui" in opcode:
        return softfloatpy.UInt64.from_int(number)
    return softfloatpy.Int64.from_int(signed(number, bits))


def _compare(type: TypeData, predicate: str, a: object, b: object) -> bool:
    less, equal = _function(type, "lt_quiet"), _function(type, "eq")
    # Each of the three is asked, so that no right answer hides a wrong one.
    relations = equal(a, b) | less(b, a) << 1 | less(a, b) << 2
    return bool(_RELATIONS[predicate] & (relations or 8))


def _result(case: InstructionCase, *operands: object) -> int:
    opcode, source = case.opcode, case.operand_types[0]
    if opcode == "fcmp":
        return _compare(source, case.predicate, *operands)
    if opcode in _ROUNDINGS:
        result = _function(source, "round_to_int")(*operands, _ROUNDINGS[opcode])
    elif opcode in _CONVERSIONS:
        mode = [] if isinstance(case.type, Float) else [RoundingMode.MIN_MAG]
        result = _function(source, f"to_{_prefix(case.type, opcode)}", opcode)(*operands, *mode)
    else:
        result = _function(source, _FUNCTIONS[opcode])(*operands)
    return unsigned(int.from_bytes(result.to_bytes()), as_type(case.type).primitive_bits)


def _folded(case: InstructionCase) -> Folded:
    types = case.operand_types
    inputs = (map(_operand, types, [case.opcode] * len(types), each) for each in case.inputs)
    return Folded([hex(_result(case, *operands)) for operands in inputs])


class Library(Adapter):
    name = "softfloatpy"
    version = version("softfloatpy")
    features = tuple(
        f"fold.{name}"
        for name in (
            *(*_FORMATS, *_FUNCTIONS, *_ROUNDINGS, *_CONVERSIONS, "fcmp", "i1", "odd-integer"),
            *("nan", "signaling-nan", "infinity", "subnormal", "negative-zero", "poison-result"),
        )
    )
    limits: Mapping[str, int] = {"fold.bits": 64}

    @answers(fold.FLOAT)
    def arithmetic(self, case: InstructionCase) -> Folded:
        return _folded(case)

    @answers(fold.CONVERT)
    def convert(self, case: InstructionCase) -> Folded:
        return _folded(case)

    @answers(fold.INTRINSIC)
    def intrinsic(self, case: InstructionCase) -> Folded:
        return _folded(case)
