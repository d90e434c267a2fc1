"""How a result is wrong, in words that tell one defect of an opcode from another."""

import re
from typing import Final

from llconform.cases.fold import FoldCase, Printed
from llconform.cases.gep.types import as_type
from llconform.reference.ir.execution import POISON, UNDEF, Verdict, reals
from llconform.reference.ir.execution.stops import Stop
from llconform.reference.ir.execution.values import scalars
from llconform.reference.ir.folder.evaluation import Literal, lanes_of
from llconform.reference.ir.model import X86_FP80, FloatType
from llconform.reference.ir.model.attribute_table import FLOAT_CLASSES
from llconform.reference.ir.reader.literals import hexadecimal_float

_WRONG_VALUE: Final = "folded to a wrong value"
_FLAG: Final = re.compile(r" (inbounds|nusw|nuw|nsw|exact)\b")
_ZERO_OR_INFINITY: Final = FLOAT_CLASSES["zero"] | FLOAT_CLASSES["inf"]


def blame_for(
    case: FoldCase, index: int, result: Literal | Printed | None, right: Literal | None
) -> str:
    """`right` is LLVM's result, if that is known."""
    if result is None:
        return "not folded"
    if isinstance(result, Printed):
        if _has_false_flag(case, index, result):
            return "folded to an expression with a false flag"
        # Where no number is due, as for an address, one defect may give either form.
        return _WRONG_VALUE if right is None else "folded to a wrong expression"
    found, due = lanes_of(result), [] if right is None else lanes_of(right)
    # Where the reference's folder is as wrong as the answer, as LLVM is at times, all lanes count.
    found = [a for a, b in zip(found, due, strict=False) if a != b] or found
    if POISON in found or UNDEF in found:
        return f"folded to {'poison' if POISON in found else 'undef'}"
    if _has_wrong_sign(case, index, result, right):
        return "folded to a zero or an infinity of the wrong sign"
    if _is_canonicalised(case, index, result):
        return "folded to a canonical x86_fp80"
    return _WRONG_VALUE


def _has_false_flag(case: FoldCase, index: int, result: Printed) -> bool:
    plain = Printed(_FLAG.sub("", result.ir))
    try:
        return plain != result and case.judge(index, plain) is not Verdict.NO
    except ValueError:
        return False


def _has_wrong_sign(case: FoldCase, index: int, result: Literal, right: Literal | None) -> bool:
    type = as_type(case.result_type(index))
    if not (isinstance(type, FloatType) and isinstance(result, int)):
        return False
    negated = result ^ reals.sign_bit(type)
    is_right = case.judge(index, negated) is not Verdict.NO if right is None else negated == right
    return is_right and bool(reals.float_class(type, result) & _ZERO_OR_INFINITY)


def _is_canonicalised(case: FoldCase, index: int, result: Literal) -> bool:
    """Whether each wrong lane is what LLVM's reader would make of the right one."""
    meaning = case.meaning(index)
    if as_type(case.result_type(index)).scalar is not X86_FP80 or isinstance(meaning, Stop):
        return False
    lanes = zip(lanes_of(result), scalars(meaning), strict=True)
    wrong = [(found, due) for found, due in lanes if isinstance(due, int) and found != due]
    return bool(wrong) and all(x == hexadecimal_float(f"K{due:020X}").bits for x, due in wrong)
