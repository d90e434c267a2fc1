"""Faults at the far end of something long, where a verifier's shortcuts and fixed sizes give out.

Each fragment is valid if `sound`, and otherwise differs in one operand.
"""

from collections.abc import Callable, Iterable
from typing import Final


def _lines(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def _wide_switch(length: int, sound: bool) -> str:
    cases = [*range(length), length if sound else length // 2]
    listed = " ".join(f"i32 {case}, label %next" for case in cases)
    return f"  switch i32 %i, label %next [ {listed} ]\nnext:\n"


def _wide_phi(length: int, sound: bool) -> str:
    cases = " ".join(f"i32 {each}, label %b{each}" for each in range(1, length))
    sources = [*range(length - 1), length - 1 if sound else length - 2]
    entries = ", ".join(f"[ {each}, %b{each} ]" for each in sources)
    blocks = _lines(f"b{each}:\n  br label %join" for each in range(length))
    return f"  switch i32 %i, label %b0 [ {cases} ]\n{blocks}join:\n  %r = phi i32 {entries}\n"


def _long_block(length: int, sound: bool) -> str:
    chain = _lines(f"  %v{each + 1} = add i32 %v{each}, 1" for each in range(length))
    return f"  %v0 = add i32 {'%i' if sound else f'%v{length}'}, 1\n{chain}"


def _long_path(length: int, sound: bool) -> str:
    """The only way round the definition joins the path at its very end."""
    path = _lines(f"b{each}:\n  br label %b{each + 1}" for each in range(length))
    return (
        f"  br i1 %c, label %definition, label %{'exit' if sound else 'b0'}\n"
        f"definition:\n  %value = add i32 %i, 1\n  br label %b{length}\n"
        f"{path}b{length}:\n  %r = add i32 %value, 1\n  br label %exit\nexit:\n"
    )


def _many_functions(length: int, sound: bool) -> str:
    results = ["i32"] * length + ["i32" if sound else "i64"]
    return _lines(
        f"define i32 @f{number}() {{\n  ret {result} 0\n}}" for number, result in enumerate(results)
    )


def _many_arguments(length: int, sound: bool) -> str:
    parameters = ", ".join(["i32"] * (length + 1))
    arguments = "i32 0, " * length + ("i32 0" if sound else "i64 0")
    call = f"call void ({parameters}, ...) @take({arguments})"
    return f"declare void @take({parameters}, ...)\n  {call}\n"


def _many_parameters(length: int, sound: bool) -> str:
    return f"declare void @take(i8* nest, {'i32, ' * length}i8* {'' if sound else 'nest'})\n"


def _long_alias_chain(length: int, sound: bool) -> str:
    chain = _lines(f"@a{each} = alias i32, i32* @a{each + 1}" for each in range(length))
    return f"{chain}@a{length} = alias i32, i32* {'@g' if sound else '@a0'}\n"


SCALE_TESTS: Final[dict[str, tuple[Callable[[int, bool], str], ...]]] = {
    "control-flow": (_wide_switch, _wide_phi, _long_block, _long_path, _many_functions),
    "calls": (_many_arguments,),
    "attributes": (_many_parameters,),
    "globals": (_long_alias_chain,),
}
