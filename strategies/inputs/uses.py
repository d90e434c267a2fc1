"""What a function uses, itself or through other globals."""

from collections.abc import Iterator

from llconform.reference.ir.model import Constant, Function, GlobalValue, Instruction, User


def constants_used_by(*roots: GlobalValue) -> list[Constant]:
    """Globals included, and the roots first. The nearer come before the farther."""
    found: list[Constant] = [*roots]
    seen = set(found)
    for constant in found:
        users: list[User] = [constant]
        if isinstance(constant, Function):
            users += constant.instructions()
        for user in users:
            for operand in user.operands:
                if isinstance(operand, Constant) and operand not in seen:
                    seen.add(operand)
                    found.append(operand)
    return found


def globals_used_by(*roots: GlobalValue) -> list[GlobalValue]:
    return [each for each in constants_used_by(*roots) if isinstance(each, GlobalValue)]


def instructions_reached_by(function: Function) -> Iterator[Instruction]:
    for each in globals_used_by(function):
        if isinstance(each, Function):
            yield from each.instructions()
