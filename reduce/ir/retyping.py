"""Turning a program into a like one over plainer types: scalars for vectors, `i32` for the unusual.

That may change what the program computes, so several inputs are tried.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice, product
from typing import Final, cast

from llconform.cases.exec.values import AnyInput, Argument, Input
from llconform.reduce.ir import signatures
from llconform.reduce.ir.complexity import LARGE
from llconform.reduce.ir.edits import Draft, Original
from llconform.reduce.ir.extracts import Drafts, alone, separable_instructions, types_in
from llconform.reduce.ir.inputs import rearranged
from llconform.reference.ir import model as ir
from llconform.reference.ir.verifier.signatures import intrinsic_named

_USUAL_WIDTHS: Final = (1, 8, 16, 32, 64)
_MOST_LANES: Final = 8
_MOST_INPUTS: Final = 36
_RESIZING: Final = ("trunc", "zext", "sext")
_TYPE_FIELDS: Final = ("type", "value_type", "function_type", "allocated_type", "source_type")
_Retyping = Callable[[ir.Type], ir.Type | None]


def _retyped(type: ir.Type, rule: _Retyping) -> ir.Type:
    """`rule` gives the replacement of a type, or None to look inside it."""
    inner = partial(_retyped, rule=rule)
    match rule(type) or type:
        case new if new is not type:
            return new
        case ir.VectorType(element, count, scalable):
            return ir.VectorType(inner(element), count, scalable)
        case ir.ArrayType(element, count):
            return ir.ArrayType(inner(element), count)
        case ir.PointerType(space, pointee) if pointee:
            return ir.PointerType(space, inner(pointee))
        case ir.FunctionType(result, parameters, vararg):
            return ir.FunctionType(inner(result), map(inner, parameters), vararg)
        case ir.StructType(elements, packed) if not isinstance(type, ir.NamedStructType):
            return ir.StructType(map(inner, elements), packed)
    return type


def _converted(old: ir.Constant, type: ir.Type, lane: int) -> ir.Constant:
    count = getattr(old.type, "count", len(old.type.subtypes))
    if old.type is type:
        return old
    if isinstance(old, ir.Poison | ir.Undef):
        return old.__class__(type)
    if isinstance(old, ir.ConstantInt) and isinstance(type, ir.IntType):
        return ir.ConstantInt(type, old.signed)
    if isinstance(old, ir.ConstantFloat) and old.bits:
        number = old.bits % 97 + 1  # Different numbers mostly stay so.
        if isinstance(type, ir.FloatType):
            return ir.ConstantFloat.from_float(type, number)
        return ir.ConstantInt(cast(ir.IntType, type), number)
    if old.is_null or not count or old.element(0) is None:
        return ir.null_value(type)
    parts = [cast(ir.Constant, old.element(index)) for index in range(count)]
    if type.__class__ is not old.type.__class__ or type in old.type.subtypes:
        alike = [each for each in parts if each.type is type] or parts
        return _converted(alike[lane % len(alike)], type, lane)
    types = (cast(ir.Type, ir.element_type(type, index)) for index in range(count))
    return ir.aggregate(type, [_converted(*each, lane) for each in zip(parts, types, strict=True)])


def _retype(rule: _Retyping, lane: int, version: int, module: ir.Module) -> None:
    for value in list(module.values()):
        for field in _TYPE_FIELDS:
            is_derived = field == "function_type" and isinstance(value, ir.Function)
            if hasattr(value, field) and not is_derived:
                setattr(value, field, _retyped(getattr(value, field), rule))
        for index, operand in enumerate(getattr(value, "operands", ())):
            if not operand.has_use_list:
                constant = _converted(operand, _retyped(operand.type, rule), lane)
                cast(ir.User, value).set_operand(index, constant)
    remangle(module, version)
    for op in list(module.instructions()):
        _mend(op)


def remangle(module: ir.Module, version: int) -> None:
    """Name each intrinsic after the types that it has now."""
    for function in module.functions:
        if intrinsic := intrinsic_named(function.name, version):
            function.name = intrinsic.full_name(function.function_type) or function.name


def _mend(op: ir.Instruction) -> None:
    """Casts, and accesses to lanes and fields, may have nothing left to do."""
    source = None
    if isinstance(op, ir.Cast) and op.value.type is op.type:
        source = op.value
    elif op.opcode in _RESIZING:
        is_narrowing = op.operands[0].type.primitive_bits > op.type.primitive_bits
        if is_narrowing != (op.opcode == "trunc"):
            op.opcode, op.flags = "trunc" if is_narrowing else "zext", ir.NO_FLAGS
    elif isinstance(op, ir.ExtractElement | ir.ExtractValue | ir.ShuffleVector):
        source = None if op.operands[0].type.subtypes else op.operands[0]
    elif isinstance(op, ir.InsertElement | ir.InsertValue):
        source = None if op.type.subtypes else op.value
    if source is not None and source is not op and source.type is op.type:
        op.replace_all_uses_with(source)
        op.erase()


def _retypings(module: ir.Module) -> Iterator[tuple[_Retyping, int]]:
    """Each with how many lanes or fields there are to choose from."""
    types = types_in(module)
    if counts := [each.count for each in types if isinstance(each, ir.VectorType)]:
        yield lambda type: type.element if isinstance(type, ir.VectorType) else None, max(counts)
    for old in types:
        others: tuple[ir.Type, ...] = ()
        if old.is_aggregate:
            others = tuple(dict.fromkeys(old.subtypes))
        elif isinstance(old, ir.FloatType):
            others = ir.I32, ir.FLOAT
        elif isinstance(old, ir.IntType) and old.bits not in _USUAL_WIDTHS:
            others = ir.I32, ir.I8, ir.I64
        yield from (({old: new}.get, 2 if old.is_aggregate else 1) for new in others)


def _lane_of(input: Input, lane: int) -> Input:
    return tuple(each[lane % len(each)] if isinstance(each, tuple) else each for each in input)


def _constants_to_parameters(entry: str, old: set[ir.Type], module: ir.Module) -> None:
    function = cast(ir.Function, module.get(entry))
    for op in function.instructions():
        for index, operand in enumerate(op.operands):
            if isinstance(op, ir.BinaryOp | ir.Compare | ir.Cast | ir.Call) and (
                isinstance(operand, ir.ConstantInt) and operand.type in old
            ):
                op.set_operand(index, signatures.add_parameter(function, operand.type))


def other_types(original: Original) -> Drafts:
    if not original.entry or original.case.size() > LARGE:
        return
    for rule, lanes in _retypings(original.module):
        for lane in range(min(lanes, _MOST_LANES)):
            yield partial(_with_other_types, original, rule, lane, lanes > 1)
        if original.input is not None and lanes == 1:
            yield from _on_boundary_values(original, rule)


def _with_other_types(original: Original, rule: _Retyping, lane: int, picks: bool) -> Draft:
    text, input = original.edited(partial(_retype, rule, lane, original.version))
    return Draft(text, _lane_of(input, lane) if picks and isinstance(input, tuple) else input)


def _boundary_values(type: ir.IntType) -> list[str]:
    top = 1 << (type.bits - 1)
    return [hex(number) for number in (1, 2 * top - 1, top - 1, top, 2, 0)]


def instructions_on_boundary_values(original: Original) -> Drafts:
    """For one that goes wrong on a value which the run has not shown, such as `undef`."""
    for op, operands in separable_instructions(original) if original.input is not None else ():
        types = {n: it.type for n, it in enumerate(operands) if not isinstance(it, ir.Constant)}
        options = [_boundary_values(it) for it in types.values() if isinstance(it, ir.IntType)]
        if options and len(options) == len(types):
            for input in islice(product(*options), _MOST_INPUTS):
                yield partial(alone, original, op, list(types), input)


def _on_boundary_values(original: Original, rule: _Retyping) -> Drafts:
    """What overflows in one width does not in another."""
    old = {each for each in types_in(original.module) if rule(each)}
    module, name = original.module.clone(), original.case.entries[0]
    _constants_to_parameters(name, old, module)
    parameters = cast(ir.Function, module.get(name)).arguments
    kept = len(cast(ir.Function, original.entry).arguments)
    options: list[list[int | Argument]] = []
    for each in parameters:
        if isinstance(new := rule(each.type), ir.IntType):
            options.append([*_boundary_values(new)])
        else:
            options.append([each.index if each.index < kept else "0x1"])
    _retype(rule, 0, original.version, module)
    text = original.printed(module)
    for sources in islice(product(*options), _MOST_INPUTS):
        yield partial(Draft, text, rearranged(cast(AnyInput, original.input), sources))
