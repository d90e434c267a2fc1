"""What one operand has to be for an operation to give a wanted result.

A wrong answer here costs one input, and never a verdict.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Final, TypeAlias

from llconform.reference.ir.execution import reals
from llconform.reference.ir.execution.values import ones
from llconform.reference.ir.layout.offsets import signed
from llconform.reference.ir.model import FloatType, Type

#: Takes the wanted result, the operand as it is, the other operand, and the operand's width.
_Inverse: TypeAlias = Callable[[int, int, int, int], int | None]


def _factor(wanted: int, now: int, other: int, bits: int) -> int | None:
    """Only an odd number has an inverse. Its factors of two leave the top bits free."""
    twos = (other & -other).bit_length() - 1
    if not other or wanted & ones(twos):
        return None
    kept = bits - twos
    return (wanted >> twos) * pow(other >> twos, -1, 1 << kept) & ones(kept) | now >> kept << kept


def _shifted_right(wanted: int, now: int, amount: int, bits: int) -> int | None:
    return wanted << amount | now & ones(amount) if amount < bits else None


def _reversed(wanted: int, now: int, other: int, bits: int) -> int:
    return int(f"{wanted:0{bits}b}"[::-1], 2)


def _swapped(wanted: int, now: int, other: int, bits: int) -> int:
    return int.from_bytes(wanted.to_bytes(bits // 8, "little"), "big")


def _same(wanted: int, now: int, other: int, bits: int) -> int:
    return wanted


_OF_EITHER: Final[dict[str, _Inverse]] = {
    "add": lambda wanted, now, other, bits: wanted - other,
    "xor": lambda wanted, now, other, bits: wanted ^ other,
    "and": lambda wanted, now, other, bits: wanted | now & ~other,
    "or": lambda wanted, now, other, bits: wanted & (now | ~other),
    "mul": _factor,
    **dict.fromkeys(("llvm.smax", "llvm.smin", "llvm.umax", "llvm.umin"), _same),
}
_OF_FIRST: Final[dict[str, _Inverse]] = _OF_EITHER | {
    "sub": lambda wanted, now, other, bits: wanted + other,
    "shl": lambda w, now, amount, bits: (
        _factor(w, now, 1 << amount, bits) if amount < bits else None
    ),
    "lshr": _shifted_right,
    "ashr": _shifted_right,
    "udiv": lambda wanted, now, other, bits: wanted * other,
    "sdiv": lambda wanted, now, other, bits: wanted * other,
    "urem": lambda wanted, now, other, bits: now - now % other + wanted if other else None,
    "fneg": lambda wanted, now, other, bits: wanted ^ 1 << (bits - 1),
    "llvm.ctpop": lambda wanted, now, other, bits: ones(min(wanted, bits)),
    "llvm.ctlz": lambda wanted, now, other, bits: ones(bits) >> min(wanted, bits),
    "llvm.cttz": lambda wanted, now, other, bits: 1 << min(wanted, bits),
    "llvm.bswap": _swapped,
    "llvm.bitreverse": _reversed,
    **dict.fromkeys(("srem", "zext", "sext", "bitcast", "freeze", "llvm.abs", "llvm.fabs"), _same),
    "llvm.expect": _same,
}
_OF_SECOND: Final[dict[str, _Inverse]] = _OF_EITHER | {
    "sub": lambda wanted, now, other, bits: other - wanted,
    "shl": lambda wanted, now, other, bits: wanted.bit_length() - other.bit_length(),
    "lshr": lambda wanted, now, other, bits: other.bit_length() - wanted.bit_length(),
    "udiv": lambda wanted, now, other, bits: other // wanted if wanted else None,
}
_ON_REALS: Final[dict[tuple[str, int], Callable[[float, float], float]]] = {
    ("fadd", 0): lambda wanted, other: wanted - other,
    ("fadd", 1): lambda wanted, other: wanted - other,
    ("fsub", 0): lambda wanted, other: wanted + other,
    ("fsub", 1): lambda wanted, other: other - wanted,
    ("fmul", 0): lambda wanted, other: wanted / other,
    ("fmul", 1): lambda wanted, other: wanted / other,
    ("fdiv", 0): lambda wanted, other: wanted * other,
    ("fdiv", 1): lambda wanted, other: other / wanted,
    **{
        (name, 0): lambda wanted, other: wanted for name in ("fpext", "fptrunc", "sitofp", "uitofp")
    },
    **{(name, 0): lambda wanted, other: wanted for name in ("fptosi", "fptoui")},
}


def operand_for(
    name: str, result: Type, type: Type, index: int, operands: Sequence[int], wanted: int
) -> int | None:
    """`name` is an opcode or an intrinsic's, and `type` that of the operand at `index`."""
    bits, now = type.primitive_bits, operands[index]
    other = operands[1 - index] if len(operands) > 1 else 0
    found: int | None = None
    if (name, index) in _ON_REALS:
        found = _by_reals(_ON_REALS[name, index], result, type, wanted, other)
    elif name == "trunc":
        found = now & ~ones(result.primitive_bits) | wanted
    elif name in ("llvm.fshl", "llvm.fshr") and len(operands) > 2:  # As a rotation.
        right = (operands[2] if name == "llvm.fshl" else -operands[2]) % bits
        found = wanted >> right | wanted << (bits - right)
    elif inverse := (_OF_SECOND if index else _OF_FIRST).get(name):
        found = inverse(wanted, now, other, bits)
    return None if found is None else found & ones(bits)


def _by_reals(
    solve: Callable[[float, float], float], result: Type, type: Type, wanted: int, other: int
) -> int | None:
    def number(of: Type, bits: int) -> float:
        if not isinstance(of, FloatType):
            return signed(bits, of.primitive_bits)
        if not reals.is_ordinary(of, bits):
            raise ValueError
        return float(reals.to_real(of, bits))

    try:
        value = solve(number(result, wanted), number(type, other))
        if not isinstance(type, FloatType):
            return int(value)
        return reals.rounded(type, reals.exact(Fraction(value)))
    except (ArithmeticError, ValueError):
        return None
