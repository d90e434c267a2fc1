"""The features that an implementation can declare, and those of one instruction."""

from functools import lru_cache

from llconform.reference.ppc.block import Instruction
from llconform.reference.ppc.conditions import PREDICATE_NAMES, PREDICATES, is_hinted
from llconform.reference.ppc.opcodes import OPCODES, Opcode, Role, When

FEATURES = {
    "32-bit": "the 32-bit subtarget",
    "ctr-analysis-off": "the switch -disable-ppc-ctrloop-analysis",
    "allow-modify": "analyzeBranch with AllowModify",
    "byte-counts": "asking removeBranch or insertBranch for a size in bytes",
    "hints": "predicates that hint whether the branch is taken",
    "cr-bit-branches": "terminators that test one CR bit, such as BC and BCn",
    "ctr-branches": "terminators that decrement CTR, such as BDNZ and BDZ",
    "returns": "BLR and the conditional returns",
    "indirect-branches": "BCTR and its conditional forms",
    "tail-calls": "TCRETURN, TAILB and TAILBCTR",
    "symbol-targets": "direct branches to a symbol rather than a block",
    "ordinary-instructions": "instructions that are neither terminators nor debug instructions",
    "debug-instructions": "DBG_VALUE and DBG_LABEL",
    "landing-pads": "a successor that is a landing pad",
    "invalid-mir": "blocks that LLVM's machine verifier rejects but its hooks handle",
}

_KIND_FEATURES = {
    Role.ORDINARY: "ordinary-instructions",
    Role.DEBUG: "debug-instructions",
    Role.RETURN: "returns",
    Role.INDIRECT_BRANCH: "indirect-branches",
    Role.TAIL_CALL: "tail-calls",
    When.BIT_SET: "cr-bit-branches",
    When.BIT_UNSET: "cr-bit-branches",
    When.CTR_NONZERO: "ctr-branches",
    When.CTR_ZERO: "ctr-branches",
}
# The simplest opcode of a kind adds nothing to its kind, so that shrinking only loses features.
_SIMPLEST_OF_KIND = {"NOP", "DBG_VALUE", "BC", "BDNZ", "BLR", "BCTR", "BCCCTR", "TCRETURNdi"}
_PREDICATES = list(PREDICATES.values())


@lru_cache(maxsize=1 << 12)
def instruction_features(instruction: Instruction) -> frozenset[str]:
    opcode = OPCODES[instruction.opcode]
    found = {_KIND_FEATURES[kind] for kind in (opcode.role, opcode.when) if kind in _KIND_FEATURES}
    if opcode.is_conditional_indirect:
        found.add("conditional-indirect")
    if opcode.name not in _SIMPLEST_OF_KIND:
        found.add(opcode.name)
    if instruction.predicate not in (None, _PREDICATES[0]):
        found.add(f"predicate-{PREDICATE_NAMES[instruction.predicate]}")
    if is_hinted(instruction.predicate or 0):
        found.add("hints")
    if instruction.register not in (None, *opcode.registers[:1]):
        found.add("other-register")
    if opcode.is_branch and instruction.symbol:
        found.add("symbol-targets")
    return frozenset(found)


def plain_instruction(opcode: Opcode, block: int | None = None) -> Instruction:
    """`opcode` with its simplest operands. Its target, if it takes one, is `block` or a symbol."""
    block = block if opcode.is_branch else None
    return Instruction(
        opcode.name,
        _PREDICATES[0] if opcode.takes_predicate else None,
        opcode.registers[0] if opcode.registers else None,
        block,
        "callee" if opcode.takes_target and block is None else None,
    )
