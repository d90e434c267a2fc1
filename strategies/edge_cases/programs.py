"""Makes a defined program of a few instructions, whose result may have bits that are left open."""

from typing import Final

from llconform.cases.exec import Execution
from llconform.cases.exec.values import input_of
from llconform.cases.verify.fragments import module_text
from llconform.reference.ir.execution import Unknown, UnknownKind
from llconform.reference.ir.layout.offsets import signed
from llconform.strategies.programs.options import PLAIN_LAYOUT

_ARGUMENTS: Final = (0, 1, 0x87, 0x0123_4567_89AB_CD72, 2**64 - 1)


def masked_program(fragment: str, version: int) -> Execution:
    """The fragment's indented lines make the `i64 %r` from the `i64 %x`.

    The program clears the open bits of `%r`, and has the inputs on which it is then defined.
    """
    lines = fragment.splitlines(keepends=True)
    body = "".join(line for line in lines if line.startswith(" "))
    heading = "".join(line for line in lines if not line.startswith(" "))

    def program(open_bits: int) -> Execution:
        end = f"%known = and i64 %r, {signed(~open_bits, 64)}\nret i64 %known"
        end = end if open_bits else "ret i64 %r"
        main = f"define i64 @main(i64 %x) {{\nentry:\n{body}{end}\n}}"
        text = module_text(f'target datalayout = "{PLAIN_LAYOUT}"\n{heading}{main}\n', version)
        inputs = tuple(input_of([each]) for each in _ARGUMENTS)
        return Execution(text=text, llvm_version=version, inputs=inputs)

    open_bits = 0
    for behaviour in program(0).behaviours:
        result = behaviour.returned and behaviour.returned.result
        if isinstance(result, Unknown) and result.kind is not UnknownKind.POISON:
            open_bits |= result.mask
    whole = program(open_bits)
    defined = tuple(each for each, run in zip(whole.inputs, whole.runs, strict=True) if run)
    if not defined:
        raise ValueError(f"this edge case is defined on no input:\n{whole.text}")
    return Execution(text=whole.text, llvm_version=version, inputs=defined)
