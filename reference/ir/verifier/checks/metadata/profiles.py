"""`!prof`: branch weights, value profiles and entry counts."""

from typing import Final

from llconform.reference.ir.model.functions import Function
from llconform.reference.ir.model.instructions.base import Instruction
from llconform.reference.ir.verifier.checks.metadata.attachments import Attachment, is_only
from llconform.reference.ir.verifier.context import Context
from llconform.reference.ir.verifier.nodes import constant, integer, operands, text
from llconform.reference.ir.verifier.rules import Checklist

ON_INSTRUCTION = Checklist()
ON_GLOBAL = Checklist()

_ENTRY_COUNTS: Final = ("function_entry_count", "synthetic_function_entry_count")


def _weight_counts(instruction: Instruction, version: int) -> tuple[int, ...]:
    """How many branch weights the instruction may have."""
    if instruction.opcode in ("br", "switch", "indirectbr") or (
        instruction.opcode == "callbr" and version >= 15
    ):
        return (len(instruction.successors),)
    return {"call": (1,), "invoke": (1, 2), "select": (2,)}.get(instruction.opcode, ())


@ON_INSTRUCTION.rule("profile.named", "prof")
def profile_named(attachment: Attachment, context: Context) -> bool:
    """A `!prof` must hold the name of a kind of profile, and then its data."""
    match operands(attachment.node):
        case [name, origin] if text(name) == "unknown" and context.version >= 22:
            return bool(text(origin))
        case [name, _, *_] if context.version >= 22:
            return text(name) in ("branch_weights", "VP")
        case [name, _, *_]:
            return text(name) is not None
    return False


@ON_INSTRUCTION.rule("profile.branch-weights", "prof")
def branch_weights(attachment: Attachment, context: Context) -> bool:
    """Branch weights must be integers, one for each way that their instruction can go."""
    name, *weights = operands(attachment.node)
    if text(name) != "branch_weights":
        return True
    if context.version >= 19 and len(weights) > 1 and text(weights[0]) is not None:
        del weights[0]  # Where the weights came from.
    assert isinstance(attachment.owner, Instruction)
    counts = _weight_counts(attachment.owner, context.version)
    return len(weights) in counts and all(map(integer, weights))


@ON_GLOBAL.rule("profile.entry-count", "prof")
def entry_count(attachment: Attachment, context: Context) -> bool:
    """A function's `!prof` must be its only one, on a definition, and hold its entry count."""
    function = attachment.owner
    if not isinstance(function, Function):
        return True
    if function.is_declaration or not is_only(attachment):
        return False
    match operands(attachment.node):
        case [name, origin] if text(name) == "unknown" and context.version >= 22:
            return bool(text(origin))
        case [name, count, *_]:
            return text(name) in _ENTRY_COUNTS and constant(count) is not None
    return False
