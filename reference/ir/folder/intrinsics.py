"""Which calls of intrinsics LLVM folds, and what it makes of poison and `undef` in them."""

from collections.abc import Callable, Sequence
from typing import Final, NamedTuple, cast

from llconform.reference.ir.execution import POISON, UNDEF, reals
from llconform.reference.ir.execution.values import ones
from llconform.reference.ir.folder.evaluation import Lane, Literal
from llconform.reference.ir.model import DOUBLE, FLOAT, HALF, ConstantExpr, FloatType, VectorType
from llconform.reference.ir.model.attribute_table import FLOAT_CLASSES
from llconform.reference.ir.model.types import FLOAT_TYPES
from llconform.reference.ir.model.versions import LATEST_VERSION, OLDEST_VERSION

_NEVER: Final = LATEST_VERSION + 1
_USUAL: Final = (HALF, FLOAT, DOUBLE)
#: LLVM asks the host's library for a double, whose last place differs from host to host.
_NARROW: Final = (HALF, FLOAT)


class Folding(NamedTuple):
    """Each number is the first version that does so."""

    since: int = OLDEST_VERSION
    #: Poison in gives poison out.
    poison: int = _NEVER
    formats: Sequence[FloatType] = FLOAT_TYPES
    takes_vectors: bool = True
    #: The host computes it, and LLVM declines if that raises an exception.
    on_host: bool = False


def _each(names: str, folding: Folding) -> dict[str, Folding]:
    return {f"llvm.{name}": folding for name in names.split()}


def _on_host(names: str, since: int = OLDEST_VERSION) -> dict[str, Folding]:
    return _each(names, Folding(since, poison=22, formats=_NARROW, on_host=True))


_OVERFLOWS: Final = " ".join(f"{s}{op}.with.overflow" for s in "su" for op in ("add", "sub", "mul"))
_REDUCTIONS: Final = "add mul and or xor smin smax umin umax"
_EXTREMES: Final = "minnum maxnum minimum maximum"

FOLDINGS: Final = {
    **_each("ctpop ctlz cttz abs", Folding(poison=21)),
    **_each("bitreverse bswap smul.fix smul.fix.sat scmp ucmp frexp", Folding(poison=13)),
    **_each("smin smax umin umax sadd.sat ssub.sat uadd.sat usub.sat", Folding(poison=15)),
    **_each(_OVERFLOWS, Folding(poison=21, takes_vectors=False)),
    **_each(f"fshl fshr fptosi.sat fptoui.sat copysign fma fmuladd {_EXTREMES}", Folding()),
    **_each("minimumnum maximumnum", Folding(21)),
    **_each("ldexp", Folding(18)),
    **_each("is.fpclass", Folding(17, poison=21)),
    **_each("canonicalize", Folding(17, poison=17, formats=_USUAL)),
    **_each("fabs", Folding(formats=_USUAL)),
    **_each("floor ceil trunc round roundeven rint nearbyint", Folding(poison=22, formats=_USUAL)),
    **_each("sqrt", Folding(poison=21, formats=_USUAL, on_host=True)),
    **_on_host("sin cos exp exp2 log log2 log10 pow"),
    **_on_host("exp10", 18),
    **_on_host("sincos", 20),
    **_on_host("atan sinh cosh", 21),
    **_each(" ".join(f"vector.reduce.{name}" for name in _REDUCTIONS.split()), Folding()),
    **_each("vector.extract vector.interleave2 vector.deinterleave2", Folding(21)),
}


def is_folded(op: ConstantExpr, version: int) -> bool:
    folding, type = FOLDINGS.get(op.opcode), op.operands[0].type
    if folding is None or version < folding.since:
        return False
    is_format_folded = not isinstance(type.scalar, FloatType) or type.scalar in folding.formats
    return is_format_folded and (folding.takes_vectors or not isinstance(type, VectorType))


def fold(
    op: ConstantExpr,
    version: int,
    operands: Sequence[Lane],
    interpreted: Callable[[], Literal | None],
) -> Literal | None:
    """One lane of a call that `is_folded`."""
    folding, type = FOLDINGS[op.opcode], op.operands[0].type
    if POISON in operands:
        poison = tuple(POISON for _ in op.type.subtypes) or POISON
        return poison if version >= folding.poison else None
    name = op.opcode.removeprefix("llvm.")
    if UNDEF in operands:
        return _with_undef(name, type.primitive_bits, version, operands)
    if not isinstance(type, FloatType):
        result = interpreted()
        return None if result is POISON and version < _poison_on_request(name) else result
    numbers = cast(Sequence[int], operands)
    if folding.on_host:
        return _from_host(type, numbers, interpreted())
    if name in ("fabs", "copysign", "is.fpclass") or name.endswith(".sat"):
        return interpreted()
    nans = [each for each in numbers if reals.is_nan(type, each)] if name != "ldexp" else []
    if nans and (name == "canonicalize" or any(reals.is_signaling(type, each) for each in nans)):
        return None
    magnitudes = {each & ~reals.sign_bit(type) for each in numbers[:2]}
    if name in ("fma", "fmuladd") and nans and magnitudes == {0, reals.infinity(type)}:
        return reals.quiet_nan(type)  # That of the invalid product, whatever NaN is added.
    if name.endswith("num") and len(nans) == 2:
        return nans[1]
    if name in ("minnum", "maxnum") and set(numbers) == {0, reals.sign_bit(type)}:
        return numbers[0] if version < 19 else reals.sign_bit(type) * (name == "minnum")
    return interpreted()


def _poison_on_request(name: str) -> int:
    """Before that version, these gave `undef`."""
    return {"abs": 20, "ctlz": 14, "cttz": 14}.get(name, OLDEST_VERSION)


def _from_host(type: FloatType, operands: Sequence[int], result: Literal | None) -> Literal | None:
    """Nothing is raised on the way from finite numbers to a normal one."""
    finite = FLOAT_CLASSES["norm"] | FLOAT_CLASSES["zero"]
    parts = result if isinstance(result, tuple) else (result,)
    is_plain = all(reals.float_class(type, each) & finite for each in operands) and all(
        isinstance(each, int) and reals.float_class(type, each) & FLOAT_CLASSES["norm"]
        for each in parts
    )
    return result if is_plain else None


def _with_undef(name: str, bits: int, version: int, operands: Sequence[Lane]) -> Literal | None:
    first, second, *_ = *operands, None
    sign, both = 1 << (bits - 1), first is second
    match name.split("."):
        case ["bswap" | "bitreverse"]:
            return UNDEF
        case ["ctlz" | "cttz" | "abs"] if second:
            return POISON if version >= _poison_on_request(name) else None
        case ["ctpop" | "ctlz" | "cttz" | "abs" | "scmp" | "ucmp" | "canonicalize"]:
            return 0
        case ["smul", "fix", *_] | ["fptosi" | "fptoui", "sat"]:
            return 0
        case ["smin" | "smax" | "umin" | "umax"]:
            extremes = {"smin": sign, "smax": sign - 1, "umin": 0, "umax": ones(bits)}
            return UNDEF if both else extremes[name]
        case [_, "sat"]:
            return UNDEF if both else ones(bits) * ("add" in name)
        case [_, "with", "overflow"]:
            return ones(bits) * ("add" in name), 0
    if name.startswith(("min", "max")):
        return second if first is UNDEF else first
    return None
