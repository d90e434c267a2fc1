"""The rules that cases break, in the groups that share a family of cases."""

from typing import Final

from llconform.reference.ir.verifier import RULES

# What the reader rejects, because the model has no way to hold it.
_READER_RULES: Final = {
    "name.defined": "Every value, block, type and metadata node that is used must be defined.",
    "name.defined-once": "A name may be defined only once in its function or module.",
    "name.numbering": "Numbered values must be defined in the order of their numbers.",
    "name.void": "An instruction without a result cannot have a name.",
    "name.type": "A value must be used with the type that it is defined with.",
    "type.well-formed": "A type must have a valid width or length, and valid types as its parts.",
    "type.extracted-value": "The indices into an aggregate value must select an element.",
    "constant.literal": "A literal must be a value of its type.",
    "access.alignment": "An alignment must be a power of two that LLVM supports.",
    "asm.constraints": "The constraints of inline assembly must match its operands and result.",
}
STATEMENTS: Final = {id: rule.statement for id, rule in RULES.items()} | _READER_RULES

#: What the ids of each group's rules start with.
GROUPS: Final = {
    "control-flow": "block terminator phi ssa name",
    "types": "type gep constant",
    "memory": "alloca access atomic swifterror",
    "exceptions": "eh",
    "calls": "function convention call callbr asm musttail bundle preallocated",
    "attributes": "attribute",
    "globals": "global comdat variable alias ifunc",
    "metadata": "named flag attachment range profile tbaa",
    "intrinsics": "intrinsic gc convergence",
    "debug-info": "debug",
}
_GROUP_OF: Final = {word: group for group, words in GROUPS.items() for word in words.split()}


def group_of(rule: str) -> str | None:
    return _GROUP_OF.get(rule.partition(".")[0])
