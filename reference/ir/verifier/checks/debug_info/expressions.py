"""DWARF expressions, and the fragments of variables that they describe."""

from collections.abc import Iterator
from typing import Final

from llconform.reference.ir.model import dwarf
from llconform.reference.ir.model.metadata import DIExpression, DINode, FieldValue
from llconform.reference.ir.model.versions import ALWAYS, since
from llconform.reference.ir.verifier.checks.debug_info.scopes import field
from llconform.reference.ir.verifier.context import Context
from llconform.reference.ir.verifier.rules import Checklist

NODE = Checklist()

_NAMES: Final = {code: name.removeprefix("DW_OP_") for name, code in dwarf.OPERATIONS.items()}
_REGISTERS: Final = {f"{kind}{number}" for kind in ("reg", "breg") for number in range(32)}
_SUPPORTED: Final = {
    name: versions
    for versions, names in (
        (ALWAYS, "constu consts lit0 plus_uconst plus minus mul div mod or and xor not shl shr"),
        (ALWAYS, "shra deref deref_size xderef dup over swap regx bregx push_object_address"),
        (ALWAYS, "stack_value LLVM_convert LLVM_arg LLVM_tag_offset LLVM_implicit_pointer"),
        (since(17), "eq ne gt ge lt le"),
        (since(19), "LLVM_extract_bits_sext LLVM_extract_bits_zext"),
        (since(22), "rot neg abs"),
    )
    for name in names.split()
}
_MOST_TYPEDEFS: Final = 64


def operations(expression: DIExpression) -> Iterator[tuple[str, tuple[int, ...]]]:
    """Each operation's name and arguments. One that is cut short, or unknown, has no name."""
    elements, start = expression.elements, 0
    while start < len(elements):
        end = start + 1 + dwarf.OPERATION_ARGUMENTS.get(elements[start], 0)
        name = _NAMES.get(elements[start], "") if end <= len(elements) else ""
        yield name, elements[start + 1 : end]
        start = end


@NODE.rule("debug.expression", "DIExpression")
def expression_is_valid(expression: DIExpression, context: Context) -> bool:
    """A `DIExpression` must have whole operations that LLVM supports, with any fragment last."""
    steps = list(operations(expression))
    if context.version >= 16 and steps[:1] == [("LLVM_arg", (0,))]:
        del steps[0]
    for index, (name, arguments) in enumerate(steps):
        following = [each for each, _ in steps[index + 1 : index + 2]]
        if name in _REGISTERS:
            return True
        if name == "LLVM_entry_value":
            return index == 0 and arguments == (1,)
        if name == "LLVM_fragment":
            return not following
        if name == "stack_value" and following not in ([], ["LLVM_fragment"]):
            return False
        if name not in _SUPPORTED or context.version not in _SUPPORTED[name]:
            return False
    return expression.elements != (dwarf.OPERATIONS["DW_OP_swap"],)


def _size_of(type: FieldValue) -> int | None:
    for _ in range(_MOST_TYPEDEFS):
        if isinstance(size := field(type, "size"), int) and size:
            return size
        if not isinstance(type, DINode) or type.kind != "DIDerivedType":
            break
        type = type["baseType"]
    return None


def fragment_fits(variable: FieldValue, expression: FieldValue) -> bool:
    """Whether the expression's fragment, if it has one, is a proper part of the variable."""
    if not isinstance(expression, DIExpression) or not expression.elements:
        return True
    fragment = dict(operations(expression)).get("LLVM_fragment")
    whole = _size_of(field(variable, "type"))
    return fragment is None or whole is None or (sum(fragment) <= whole and fragment[1] != whole)


@NODE.rule("debug.global-fragment", "DIGlobalVariableExpression")
def global_fragment(described: DINode, _: Context) -> bool:
    """A fragment of a global variable must lie within it, and not be all of it."""
    return fragment_fits(described["var"], described["expr"])
