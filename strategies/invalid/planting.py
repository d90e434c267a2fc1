"""Putting a fixture into a generated module: into one of its blocks, or beside its functions."""

from llconform.cases.verify.fixtures import Fixture
from llconform.cases.verify.fragments import SUBJECT
from llconform.reference.ir.model import (
    VOID,
    Branch,
    Function,
    Instruction,
    Module,
    Return,
    Value,
    null_value,
)
from llconform.reference.ir.reader import InvalidError, read_module
from llconform.reference.ir.verifier.checks.intrinsics.arguments import is_call_of
from llconform.strategies.choices import Choices
from llconform.strategies.invalid.setting import Setting


def planted(setting: Setting, fixture: Fixture) -> str:
    """The surroundings may mend the fixture's fault, or add another: the caller must check."""
    choices, text, host = setting.choices, fixture.text(setting.version), setting.host()
    is_numbered = not all(each.name for each in host.global_values())
    if choices.is_steady and setting.version < 22 and is_numbered and "blockaddress" in text:
        return text  # These versions confuse a function that has only a number with a named one.
    if choices.is_steady and "SemanticInterposition" in text:
        return text  # The verifier reads this flag as an integer, unchecked, for aliases and calls.
    try:
        guest = read_module(text, setting.version)
    except InvalidError:
        # A second fault would hide behind the first, so the two must not touch at all.
        meet = host.data_layout or any(f"@{each.name}" in text for each in host.global_values())
        return text if meet else f"{setting.printed(host)}\n{text}"
    if any(value.name in host.symbols for value in guest.global_values()):
        return text
    _merge(choices, guest, host)
    subject = host.get(SUBJECT)
    bodies = [it for it in host.functions if not it.is_declaration and it is not subject]
    if isinstance(subject, Function) and _is_region(subject) and bodies and choices.chance(0.8):
        _inline(choices, subject, choices.pick(bodies))
        host.remove(subject)
    return setting.printed(host)


def _merge(choices: Choices, guest: Module, host: Module) -> None:
    values = list(guest.global_values())
    guest.remove(*values)
    for value in values:
        host.add(value)
    host.functions = choices.shuffled(host.functions)
    host.variables = choices.shuffled(host.variables)
    host.comdats |= guest.comdats
    host.metadata_kinds += [it for it in guest.metadata_kinds if it not in host.metadata_kinds]
    for name, entries in guest.named_metadata.items():
        host.named_metadata.setdefault(name, []).extend(entries)
    # The two were made for different targets, and it is the guest that may depend on its own.
    host.triple, host.data_layout = guest.triple, guest.data_layout or host.data_layout


def _is_region(function: Function) -> bool:
    """Whether the function's body means the same within another's."""
    # Control of convergence binds a whole function, by rules that the reference leaves unchecked.
    return (
        function.last is not None
        and isinstance(function.last.last, Return)
        and function.function_type.result is VOID
        and not (function.gc or function.attachments or function.attributes.function)
        and not any(is_call_of(it, "experimental.convergence") for it in function.instructions())
        and not (function.use_count or function.entry.predecessors)
    )


def _inline(choices: Choices, subject: Function, host: Function) -> None:
    block = choices.pick(host.blocks)
    places = [each for each in block if each.opcode != "phi" and not each.is_exception_pad]
    if not places:
        block, places = host.entry, host.entry.instructions
    following = choices.pick(places)
    available: list[Value] = [*host.arguments, *_before(following)]
    for argument in subject.arguments:
        fitting = [value for value in available if value.type is argument.type]
        argument.replace_all_uses_with(choices.pick(fitting or [null_value(argument.type)]))
    host.personality = host.personality or subject.personality

    entry, exit = subject.entry, subject.blocks[-1]
    assert exit.last is not None
    exit.last.erase()
    if entry is exit:
        for instruction in entry:
            instruction.move_before(following)
        return
    for successor in dict.fromkeys(block.successors):
        for phi in successor.phis:
            phi.blocks = [exit if each is block else each for each in phi.blocks]
    for instruction in block.instructions[len(_before(following)) :]:
        instruction.move_to(exit)
    block.append(Branch(entry))
    neighbour = choices.pick([block.next, None, *host.blocks[1:]])
    for each in subject.blocks:
        each.move_to(host, neighbour)


def _before(instruction: Instruction) -> list[Instruction]:
    assert instruction.parent is not None
    siblings = instruction.parent.instructions
    return siblings[: siblings.index(instruction)]
