"""Blocks, terminators, phis and SSA form."""

from collections import Counter
from typing import cast

from llconform.reference.ir.model.blocks import Block
from llconform.reference.ir.model.constants import ConstantInt
from llconform.reference.ir.model.functions import Argument
from llconform.reference.ir.model.instructions.base import Instruction, Terminator
from llconform.reference.ir.model.instructions.branches import (
    CondBranch,
    IndirectBranch,
    Return,
    Switch,
)
from llconform.reference.ir.model.instructions.calls import CallBranch, Invoke
from llconform.reference.ir.model.instructions.operations import Phi
from llconform.reference.ir.model.opcodes import OPCODES, Family
from llconform.reference.ir.model.types import I1, TOKEN, VOID, IntType
from llconform.reference.ir.model.values import Use
from llconform.reference.ir.verifier.context import Context
from llconform.reference.ir.verifier.dominance import Dominance, order_in
from llconform.reference.ir.verifier.rules import Checklist
from llconform.reference.ir.verifier.values import function_of, is_pointer

BLOCK = Checklist()
INSTRUCTION = Checklist()
#: For the use of an `instruction`, `argument` or `block` by an instruction.
LOCAL_USE = Checklist()

_TERMINATORS = " ".join(name for name, each in OPCODES.items() if each.family is Family.TERMINATOR)


@BLOCK.rule("block.terminated")
def block_terminated(block: Block, _: Context) -> bool:
    """A block must end in a terminator."""
    return block.terminator is not None


@BLOCK.rule("block.entry-has-no-predecessor")
def entry_has_no_predecessor(block: Block, context: Context) -> bool:
    """The entry block cannot have a predecessor."""
    return block.previous is not None or not block.predecessors_in(context.version)


@INSTRUCTION.rule("terminator.last", _TERMINATORS)
def terminator_last(terminator: Terminator, _: Context) -> bool:
    """A terminator must be the last instruction of its block."""
    return terminator.next is None


@INSTRUCTION.rule("terminator.return-type", "ret")
def return_type(ret: Return, context: Context) -> bool:
    """A `ret` must return a value of its function's result type, or nothing for `void`."""
    returned = VOID if ret.value is None else ret.value.type
    return context.same(returned, function_of(ret).function_type.result)


@INSTRUCTION.rule("terminator.branch-condition", "br")
def branch_condition(branch: Terminator, _: Context) -> bool:
    """The condition of a `br` must be an `i1`."""
    return not isinstance(branch, CondBranch) or branch.condition.type is I1


@INSTRUCTION.rule("terminator.switch-condition", "switch")
def switch_condition(switch: Switch, _: Context) -> bool:
    """The condition of a `switch` must be an integer."""
    return isinstance(switch.condition.type, IntType)


@INSTRUCTION.rule("terminator.switch-case-type", "switch")
def switch_case_type(switch: Switch, _: Context) -> bool:
    """Each case of a `switch` must be an integer constant of the condition's type."""
    type = switch.condition.type
    return all(isinstance(case, ConstantInt) and case.type is type for case, _ in switch.cases)


@INSTRUCTION.rule("terminator.switch-cases-differ", "switch")
def switch_cases_differ(switch: Switch, _: Context) -> bool:
    """The cases of a `switch` must all differ."""
    cases = switch.cases
    return len({case for case, _ in cases}) == len(cases)


@INSTRUCTION.rule("terminator.indirectbr-address", "indirectbr")
def indirectbr_address(branch: IndirectBranch, _: Context) -> bool:
    """The address of an `indirectbr` must be a pointer."""
    return is_pointer(branch.address)


@INSTRUCTION.rule("phi.grouped", "phi")
def phi_grouped(phi: Phi, _: Context) -> bool:
    """Phis must come before every other instruction of their block."""
    return phi.previous is None or isinstance(phi.previous, Phi)


@INSTRUCTION.rule("phi.not-token", "phi")
def phi_not_token(phi: Phi, _: Context) -> bool:
    """A phi cannot have type `token`."""
    return phi.type is not TOKEN


@INSTRUCTION.rule("phi.value-types", "phi")
def phi_value_types(phi: Phi, context: Context) -> bool:
    """A phi's incoming values must have the phi's type."""
    return all(context.same(value.type, phi.type) for value in phi.operands)


def _count_edges(target: tuple[Block, int]) -> Counter[Block]:
    block, version = target
    return Counter(block.predecessors_in(version))


def _edges_into(phi: Phi, context: Context) -> Counter[Block]:
    return context.fact(_count_edges, (cast(Block, phi.parent), context.version))


@INSTRUCTION.rule("phi.entry-per-edge", "phi")
def phi_entry_per_edge(phi: Phi, context: Context) -> bool:
    """A phi must have as many entries as there are edges into its block."""
    return len(phi.blocks) == _edges_into(phi, context).total()


@INSTRUCTION.rule("phi.entries-are-predecessors", "phi")
def phi_entries_are_predecessors(phi: Phi, context: Context) -> bool:
    """A phi must name each predecessor of its block, once for each edge."""
    return Counter(phi.blocks).items() == _edges_into(phi, context).items()


@INSTRUCTION.rule("phi.repeated-edges-agree", "phi")
def phi_repeated_edges_agree(phi: Phi, _: Context) -> bool:
    """A phi's entries for the same predecessor must have the same value."""
    return len(set(phi.incoming)) == len(set(phi.blocks))


@LOCAL_USE.rule("ssa.same-function")
def same_function(use: Use, _: Context) -> bool:
    """An instruction may only use the arguments, blocks and instructions of its own function."""
    value = cast("Instruction | Argument | Block", use.user.operands[use.operand_index])
    owner = value.function if isinstance(value, Instruction) else value.parent
    return owner is cast(Instruction, use.user).function


def _ends(use: Use) -> tuple[Instruction, Instruction, Block]:
    """The definition, its user, and the block of the use. A phi uses a value as it is left."""
    user = cast(Instruction, use.user)
    block = user.blocks[use.operand_index] if isinstance(user, Phi) else user.parent
    return cast(Instruction, user.operands[use.operand_index]), user, cast(Block, block)


def _first_successor_only(definition: Instruction, version: int) -> bool:
    """Whether the result exists only on the edge to the instruction's first successor."""
    return isinstance(definition, Invoke) or (isinstance(definition, CallBranch) and version <= 16)


@LOCAL_USE.rule("ssa.self-reference", "instruction")
def self_reference(use: Use, context: Context) -> bool:
    """In reachable code, only a phi may use its own result."""
    definition, user, block = _ends(use)
    return (
        definition is not user
        or isinstance(user, Phi)
        or context.fact(Dominance, function_of(user)).is_dead(block)
    )


@LOCAL_USE.rule("ssa.defined-before-use", "instruction")
def defined_before_use(use: Use, context: Context) -> bool:
    """Within a reachable block, a value must be defined before it is used."""
    definition, user, block = _ends(use)
    if definition.parent is not block or isinstance(user, Phi):
        return True
    order = context.fact(order_in, block)
    return order[definition] < order[user] or (
        context.fact(Dominance, function_of(user)).is_dead(block)
    )


@LOCAL_USE.rule("ssa.dominates-use", "instruction")
def dominates_use(use: Use, context: Context) -> bool:
    """Every path from the entry to a use must pass the value's definition."""
    definition, user, block = _ends(use)
    return isinstance(user, Phi) or context.fact(Dominance, function_of(user)).dominates(
        cast(Block, definition.parent), block
    )


@LOCAL_USE.rule("ssa.dominates-incoming-edge", "instruction")
def dominates_incoming_edge(use: Use, context: Context) -> bool:
    """A phi's incoming value must be defined on every path to the end of that predecessor."""
    definition, user, block = _ends(use)
    if not isinstance(user, Phi):
        return True
    dominance = context.fact(Dominance, function_of(user))
    return dominance.is_dead(block) or dominance.dominates(cast(Block, definition.parent), block)


@LOCAL_USE.rule("ssa.invoke-result", "instruction")
def invoke_result(use: Use, context: Context) -> bool:
    """The result of an `invoke`, or `callbr` up to LLVM 16, may only be used on its normal path."""
    definition, user, block = _ends(use)
    if not _first_successor_only(definition, context.version):
        return True
    source, target = cast(Block, definition.parent), definition.successors[0]
    if isinstance(user, Phi) and (block, user.parent) == (source, target):
        return True
    dominance = context.fact(Dominance, function_of(user))
    return dominance.is_dead(block) or dominance.edge_dominates(source, target, block)
