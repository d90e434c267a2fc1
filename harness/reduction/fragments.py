"""Each block of a function as a function of its own.

No search for inputs reaches every corner of a large function. But what a pipeline gets wrong there
it often gets wrong in the block alone, where every operand is a parameter.
"""

from collections.abc import Iterable
from typing import Final, cast

from llconform.reduce.ir.values import remove_body, remove_globals
from llconform.reference.ir import model as ir
from llconform.reference.ir.model.cloning import clone_instruction
from llconform.reference.ir.model.types import LAST_TYPED_POINTER_VERSION

#: They need an `alloca`, a `ret` or a kind of function that a block alone may not have.
_TIED_INTRINSICS: Final = tuple(
    f"llvm.{name}"
    for name in ("lifetime.", "va_", "experimental.", "local", "gc", "coro.", "stackprotector")
)


def blocks_as_functions(module: ir.Module, names: Iterable[str], version: int) -> ir.Module:
    """Of the named functions. Every other function is only declared."""
    result, typed = module.clone(), version <= LAST_TYPED_POINTER_VERSION
    originals = list(result.functions)
    seen = set()
    for name in names:
        for block in cast(ir.Function, result.get(name)):
            body = list(filter(_can_move, block))
            shape = tuple(_shape(op) for op in body)
            if body and shape not in seen:
                seen.add(shape)
                fragment = result.add(_function_of(f"{name}.block", body, typed))
                # The target's features are among them.
                strings = cast(ir.Function, block.parent).attributes.function.strings
                fragment.attributes = ir.AttributeList(ir.AttributeSet(strings=strings))
    for function in originals:
        remove_body(function)
    remove_globals([*result.aliases, *result.ifuncs])
    return result


def _can_move(op: ir.Instruction) -> bool:
    is_tied = op.is_terminator or op.is_exception_pad or isinstance(op, ir.Phi)
    values = (op, *op.operands)
    is_special = any(it.type in (ir.TOKEN, ir.METADATA) for it in values)
    callee = getattr(getattr(op, "callee", None), "name", "")
    needs_more = callee.startswith(_TIED_INTRINSICS) or getattr(op, "tail", None) == "musttail"
    return not (is_tied or is_special or needs_more)


def _shape(op: ir.Instruction) -> object:
    operands = (it if isinstance(it, ir.Constant) else it.type for it in op.operands)
    return op.opcode, op.flags, op.type, getattr(op, "predicate", None), *operands


def _function_of(name: str, body: list[ir.Instruction], typed: bool) -> ir.Function:
    """What it takes from outside is a parameter, and what it gives is returned."""
    inside = set(body)
    operands = (each for op in body for each in op.operands if each not in inside)
    inputs = [*dict.fromkeys(it for it in operands if isinstance(it, ir.Instruction | ir.Argument))]
    outputs = [op for op in body if not inside.issuperset(op.users) and op.opcode != "alloca"]
    type = ir.StructType(op.type for op in outputs)
    signature = ir.FunctionType(type if outputs else ir.VOID, [each.type for each in inputs])
    function = ir.Function(name, signature, typed=typed)
    block = function.append(ir.Block())
    copies: dict[ir.Value, ir.Value] = dict(zip(inputs, function.arguments, strict=True))
    for op in body:
        copies[op] = block.append(clone_instruction(op, [copies.get(it, it) for it in op.operands]))
    returned: ir.Value = ir.null_value(type)
    for index, op in enumerate(outputs):
        returned = block.append(ir.InsertValue(returned, copies[op], [index]))
    block.append(ir.Return(returned if outputs else None))
    return function
