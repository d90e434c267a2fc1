"""Removing values, and putting simpler ones in their place."""

from collections.abc import Callable, Iterator
from functools import partial

from llconform.reference.ir.model import (
    VOID,
    AtomicRMW,
    Block,
    CmpXchg,
    Constant,
    ConstantAggregate,
    Function,
    GlobalAlias,
    GlobalIFunc,
    GlobalValue,
    GlobalVariable,
    Instruction,
    Linkage,
    Load,
    MetadataAsValue,
    Named,
    Phi,
    Store,
    UniquedConstant,
    User,
    Value,
    null_value,
)


def forget(value: Value) -> None:
    """Put zero in place of every use. LLVM would fold an expression of zeros, so those go too."""
    for user in value.users:
        if isinstance(user, GlobalAlias | GlobalIFunc):
            remove_globals([user])
        elif isinstance(user, UniquedConstant) and not isinstance(user, ConstantAggregate):
            forget(user)
            if user.operands:
                user.discard()
    if value.type is not VOID and not isinstance(value, Block):
        value.replace_all_uses_with(null_value(value.type))


def remove_globals(values: list[GlobalValue]) -> None:
    if values and (module := values[0].parent) is not None:
        module.remove(*values)
        for value in values:
            if isinstance(value, Function):
                remove_blocks(value.blocks)
            value.drop_operands()
        for value in values:
            forget(value)


def remove_blocks(blocks: list[Block]) -> None:
    """Remove blocks to which no other block branches."""
    for block in blocks:
        for successor in block.successors:
            remove_entry(successor, block)
    for block in blocks:
        forget(block)
        for instruction in block:
            forget(instruction)
            instruction.drop_operands()
        block.remove_from_parent()


def remove_entry(block: Block, predecessor: Block) -> None:
    """Take the entry for one edge out of the block's phis."""
    for phi in list(block.phis):
        if predecessor in phi.blocks:
            phi.remove_incoming(phi.blocks.index(predecessor))
        if not phi.blocks:
            remove_instruction(phi)


def remove_body(function: Function) -> None:
    remove_blocks(function.blocks)
    function.linkage = Linkage.EXTERNAL
    function.comdat = function.personality = None
    function.attachments = []


def remove_instruction(instruction: Instruction) -> None:
    forget(instruction)
    instruction.erase()


def like_operand(instruction: Instruction) -> Value | None:
    """Its first computed operand of its own type. A phi's need not dominate its users."""
    if isinstance(instruction, Phi) and len(set(instruction.operands)) > 1:
        return None
    operands = (it for it in instruction.operands if it.has_use_list and it is not instruction)
    return next((each for each in operands if each.type is instruction.type), None)


def bypass(instruction: Instruction) -> None:
    if operand := like_operand(instruction):
        instruction.replace_all_uses_with(operand)


def remove_name(value: Named) -> None:
    value.name = ""


def instruction_changes(instruction: Instruction) -> Iterator[Callable[[Instruction], None]]:
    if instruction.use_count:
        for index, operand in enumerate(instruction.operands):
            if operand.type is instruction.type and operand is not instruction:
                yield partial(_become_operand, index)
    if isinstance(instruction, Store | CmpXchg | AtomicRMW):
        yield _become_load
    if instruction.attachments or instruction.debug_records:
        yield _leave_metadata_behind


def _become_operand(index: int, instruction: Instruction) -> None:
    instruction.replace_all_uses_with(instruction.operands[index])
    instruction.erase()


def _become_load(access: Instruction) -> None:
    """The plainest instruction that can be volatile, aligned or atomic."""
    assert isinstance(access, Store | CmpXchg | AtomicRMW) and access.parent is not None
    stored = access.value if isinstance(access, Store) else access.operands[1]
    load = Load(
        stored.type,
        access.pointer,
        align=access.align,
        volatile=access.volatile,
        ordering=access.ordering if access.sync_scope else None,
        sync_scope=access.sync_scope,
    )
    access.parent.insert(load, access)
    remove_instruction(access)


def _leave_metadata_behind(instruction: Instruction) -> None:
    if instruction.next is not None:
        instruction.next.attachments = instruction.attachments
    remove_instruction(instruction)


def operand_changes(user: User) -> Iterator[Callable[[User], None]]:
    if isinstance(user, Function):
        for role in ("personality", "prefix", "prologue"):
            if getattr(user, role) is not None:
                yield partial(_remove_operand, role)
    for index, operand in enumerate(user.operands):
        if isinstance(operand, Block | MetadataAsValue):
            continue
        if not (isinstance(operand, Constant) and operand.is_null):
            yield partial(_zero_operand, index)
        if isinstance(operand, UniquedConstant):
            for part in range(len(operand.operands)):
                yield partial(_simplify_constant, index, part)


def _remove_operand(role: str, function: User) -> None:
    setattr(function, role, None)


def _set_operand(user: User, index: int, value: Value) -> None:
    """A phi has one value for all the edges from a block."""
    indices = [index]
    if isinstance(user, Phi):
        indices = [other for other, block in enumerate(user.blocks) if block is user.blocks[index]]
    for each in indices:
        user.set_operand(each, value)


def _zero_operand(index: int, user: User) -> None:
    _set_operand(user, index, null_value(user.operands[index].type))


def _simplify_constant(index: int, part: int, user: User) -> None:
    """An aggregate gets a zero for one element, and an expression becomes one of its operands."""
    constant = user.operands[index]
    assert isinstance(constant, UniquedConstant)
    parts = list(constant.operands)
    if isinstance(constant, ConstantAggregate):
        parts[part] = null_value(parts[part].type)
        _set_operand(user, index, constant.with_operands(parts))
    elif parts[part].type is constant.type:
        _set_operand(user, index, parts[part])
    elif isinstance(user, GlobalVariable) and not user.use_count:
        user.value_type = parts[part].type
        _set_operand(user, index, parts[part])
