"""What keeps a valid module from being a fair test of a back end, or from being run."""

import re
from collections.abc import Iterator
from typing import Final

from llconform.cases.codegen.callers import CALLER, is_personality, slotted
from llconform.cases.codegen.program import PADDING
from llconform.cases.codegen.targets import Target
from llconform.reference.ir.execution import RULES
from llconform.reference.ir.execution.c_functions import is_library_function
from llconform.reference.ir.execution.opcodes.calls import intrinsic_name
from llconform.reference.ir.model import (
    VOID,
    Call,
    CallBase,
    Function,
    GlobalValue,
    InlineAsm,
    Linkage,
    Module,
    TailKind,
    VectorType,
)

#: Strings and comments, in which a keyword is none.
_PROSE: Final = re.compile(r'"[^"]*"|;.*')
#: What a back end needs a feature, a runtime or an operating system for, or may rightly refuse.
_SPECIAL: Final = re.compile(
    r"(?<![\w%@.!$-])(?:vscale|addrspace|token|x86_mmx|x86_amx|target(?=\()|gc|ptrauth|syncscope"
    r"|catchswitch|cleanuppad|va_arg|inalloca|preallocated|swift\w+|nest|inreg|naked|prefix"
    r"|prologue|ifunc|module asm|strictfp|presplitcoroutine|dso_local_equivalent|no_cfi"
    r"|i\d{4,}|\d{3,} x (?=[^][]*>))(?![\w.:])"
)
_FLOAT: Final = re.compile(r"(?<![\w%@.!$-])(?:bfloat|x86_fp80|ppc_fp128)(?![\w.:])")
#: The interpreter has them, but a pass before the back end must remove them, or a target add them.
_NOT_LOWERED: Final = re.compile(
    r"llvm\.(?:experimental|vp|x86|amdgcn|r600|nvvm|ssa|va_|vscale|stepvector|type\.|public"
    r"|vector\.(?:de)?interleave|threadlocal|load\.relative|ptrauth)"
)
_PLAIN_NAME: Final = re.compile(r"(?!\.|__|llvm\.|llconform\.|_start$)[\w.]+", re.ASCII)
_OWN_MEMORY: Final = re.compile(r"memory|read(?:none|only)|writeonly|\w+memonly|speculatable")
#: Attributes that make code use thread-local data or a library of the system's.
INSTRUMENTATION: Final = re.compile(r"ssp\w*|sanitize_\w+|safestack|shadowcallstack")
_MOST_SLOTS: Final = 256


def obstacles(text: str, module: Module, target: Target, version: int) -> set[str]:
    """The parts of a module that the target's back end need not be able to compile."""
    code = _PROSE.sub("", text)
    found = {*_SPECIAL.findall(code), *target.lacking_floats(version) & {*_FLOAT.findall(code)}}
    for function in module.functions:
        name = intrinsic_name(function.name)
        if function.is_intrinsic and (name not in RULES or _NOT_LOWERED.match(name)):
            found.add(name)
        if function.calling_convention not in target.convention_numbers:
            found.add("a calling convention")
        if function.personality and not _has_usual_personality(function):
            found.add("a personality")
    for op in module.instructions():
        if isinstance(op, CallBase):
            found.update(_obstacles_in_call(op, target))
    return found


def _has_usual_personality(function: Function) -> bool:
    return isinstance(function.personality, Function) and is_personality(function.personality)


def _obstacles_in_call(call: CallBase, target: Target) -> Iterator[str]:
    callee = call.callee
    if isinstance(callee, InlineAsm):
        is_inert = not callee.text or PADDING.fullmatch(callee.text)
        is_label = {"", "X", "!i"}.issuperset(callee.constraints.split(","))
        if not (is_inert and is_label and call.type is VOID):
            yield "inline assembly"
    elif call.bundles and getattr(callee, "name", "") != "llvm.assume":
        yield "an operand bundle"
    if _has_wrong_lanes(call):
        yield "lanes that the Language Reference rules out"
    if call.calling_convention not in target.convention_numbers:
        yield "a calling convention"
    if isinstance(call, Call) and call.tail is TailKind.MUSTTAIL:
        yield "musttail"


def _has_wrong_lanes(call: CallBase) -> bool:
    """LLVM's verifier lets these through."""
    name = intrinsic_name(call.callee.name) if isinstance(call.callee, Function) else ""
    if name == "llvm.powi":
        return isinstance(call.arguments[1].type, VectorType)
    if name in ("llvm.fptosi.sat", "llvm.fptoui.sat", "llvm.ldexp"):
        return call.arguments[-1].type.with_scalar(call.type.scalar) is not call.type
    return False


def can_run(module: Module, entry: str) -> bool:
    """Whether the kit can call `entry` and stand in for what is declared. It has no `obstacles`."""
    function = module.get(entry)
    if not isinstance(function, Function) or function.is_declaration or module.get(CALLER):
        return False
    type = function.function_type
    values = [each for each in type.subtypes if each is not VOID]
    if type.vararg or not all(each.is_sized for each in values):
        return False
    slots = (slot for each in values for slot in slotted(each))
    if any(number >= _MOST_SLOTS for number, _ in enumerate(slots)):
        return False
    calls = (op for op in module.instructions() if isinstance(op, CallBase))
    return (
        not module.aliases
        and not any(each.section or each.comdat for each in (*module.variables, *module.functions))
        and all(each.value_type.is_sized for each in module.variables)
        and all(map(_links_plainly, module.global_values()))
        and all(_is_made_as_written(each) and _passes_as_expected(each) for each in calls)
    )


def _links_plainly(value: GlobalValue) -> bool:
    if isinstance(value, Function):
        if value.is_intrinsic or is_personality(value):
            return value.is_declaration
        attributes = value.attributes.function
        if attributes.strings or any(map(INSTRUMENTATION.fullmatch, attributes.keywords)):
            return False
        if is_library_function(value) or (value.is_declaration and value.calling_convention):
            return False
    if value.thread_local:
        return False
    if value.linkage.is_local:
        return not value.name.startswith(("__", "llconform."))
    return value.linkage is Linkage.EXTERNAL and _PLAIN_NAME.fullmatch(value.name) is not None


def _is_made_as_written(call: CallBase) -> bool:
    """A call that is said to leave some memory alone may be moved, repeated or dropped."""
    callee = call.callee
    if isinstance(callee, Function) and (callee.is_intrinsic or not callee.is_declaration):
        return True
    attributes = call.attributes.function
    if isinstance(callee, Function):
        attributes |= callee.attributes.function
    return not any(map(_OWN_MEMORY.fullmatch, attributes.keywords))


def _passes_as_expected(call: CallBase) -> bool:
    """A callee without `byval` looks for an address where the call has put the object itself."""
    callee = call.callee
    return not isinstance(callee, Function) or all(
        "byval" in callee.attributes.parameter(index)
        for index in range(len(callee.function_type.parameters))
        if "byval" in call.attributes.parameter(index)
    )
