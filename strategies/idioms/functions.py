"""Idioms of several functions, and of variables whose uses are all in sight."""

from dataclasses import replace
from typing import cast

from llconform.reference.ir.model import (
    I8,
    I32,
    I64,
    VOID,
    ArrayType,
    AttributeList,
    AttributeSet,
    Call,
    CondBranch,
    Constant,
    Function,
    FunctionType,
    GlobalVariable,
    IntType,
    Linkage,
    MemoryEffects,
    Return,
    StructType,
    Type,
    UnnamedAddr,
    Value,
    aggregate,
    null_value,
)
from llconform.reference.ir.model.attributes import AttributeValue
from llconform.strategies import numbers
from llconform.strategies.idioms.accesses import moved
from llconform.strategies.idioms.builder import IdiomBuilder
from llconform.strategies.idioms.expressions import compared, condition, expression, term, test_of
from llconform.strategies.idioms.table import idiom
from llconform.strategies.peepholes.operations import (
    ARITHMETIC,
)
from llconform.strategies.programs import memory
from llconform.strategies.programs.annotations import (
    annotate_argument,
    annotate_result,
    guessed_facts,
)
from llconform.strategies.programs.builder import Location


def _give(holder: Function | Call, *names: str, **values: AttributeValue) -> None:
    added = AttributeSet(dict.fromkeys(names) | values)
    holder.attributes = replace(holder.attributes, function=holder.attributes.function | added)


def _variable(b: IdiomBuilder, type: Type) -> Location:
    """An initialised one, on the stack or in an argument's object."""
    if b.layout.alloca_address_space or b.chance(0.4):
        return b.array(type, 2)
    slot = memory.stack_slot(b, type, "variable")
    memory.store(b, slot, b.operand(type))
    return slot


def _guessing(b: IdiomBuilder, call: Call) -> Call:
    """Give it attributes that may make an argument or the result poison."""
    for index, argument in enumerate(call.arguments):
        if b.uses("flags", 0.15):
            annotate_argument(call, index, guessed_facts(b, argument.type), b.version)
    if b.uses("flags", 0.2):
        annotate_result(call, guessed_facts(b, call.type), b.version, b.node)
    return call


@idiom("callee")
def callee(b: IdiomBuilder) -> Value:
    """A function with arguments that are constant, unused or only read, and its calls."""
    type, number = b.element_type(0.1), b.pick(b.types.simple)
    places = [_variable(b, type) for _ in b.choices.repeat(1, 2)]
    parameters = [number, type, b.integer_type(), *(each.pointer.type for each in places)]
    natural = b.layout.abi_alignment(type)
    with b.function(
        "callee", result := b.pick((type, number)), parameters, internal=0.9
    ) as function:
        pointers = [
            replace(each, pointer=argument, align=natural)
            for each, argument in zip(places, function.arguments[3:], strict=True)
        ]
        read = memory.load(b, pointers[0])
        b.leaves = (*function.arguments[:2], read)
        if b.chance(0.3):
            memory.store(b, pointers[-1], term(b, type, 1))
            b.leaves = (*b.leaves, memory.load(b, pointers[0]))
        if b.chance(0.4):
            b.branch(test_of(b, function.arguments[1]), b.effect)
        b.emit(Return(b.constant(result) if b.chance(0.15) else term(b, result, 2)))
    _give(function, *b.pick(((), ("alwaysinline",), ("alwaysinline",), ("noinline",))))
    if b.chance(0.25):
        annotate_result(function, guessed_facts(b, result), b.version, b.node)
    if copied := b.chance(0.2):
        annotate_argument(function, 3, {"byval": type, "align": natural}, b.version)
    elif len(places) == 1 and b.chance(0.3):
        annotate_argument(function, 3, {"noalias": None}, b.version)

    fixed = [b.operand(each) for each in parameters[:3]]
    results = []
    for _ in b.choices.repeat(1, 2):
        numbers = [each if b.chance(0.7) else b.operand(each.type) for each in fixed]
        call = b.call(function, *numbers, *(each.pointer for each in places))
        if copied:
            call.attributes = AttributeList(parameters=function.attributes.parameters)
        results.append(call if copied else _guessing(b, call))
    memory.sink(b, memory.load(b, places[-1]))
    with b.over(*results):
        return term(b, result, 1)


@idiom("pointer-result")
def pointer_result(b: IdiomBuilder) -> Value | None:
    """A function that returns its pointer, or one computed from it, which may be null."""
    type, word = b.element_type(0), IntType(b.layout.index_bits(0))
    place, is_number = _variable(b, type), b.chance(0.3)
    if is_number:  # It points at no object, so it can be moved to null.
        offset = b.pick((8, 16, 4096))
        place = place.at(b.cast("inttoptr", b.number(word, offset), place.pointer.type))
    pointer_type, kind = place.pointer.type, b.choices.below(4)
    with b.function("derive", pointer_type, [pointer_type, word], internal=0.5) as function:
        result: Value = function.arguments[0]
        if kind == 1 or is_number:
            result = moved(b, result, function.arguments[1])
        if kind == 2:
            result = b.select(
                b.icmp("eq", function.arguments[1], 0), result, null_value(pointer_type)
            )
        b.emit(Return(result))
    _give(function, *["noinline"] * b.chance(0.5))
    annotate_argument(
        function, 0, dict.fromkeys(b.choices.subset(("nonnull", "noundef"))), b.version
    )
    call = b.call(
        function, place.pointer, b.number(word, -offset * b.pick((1, 1, 0)) if is_number else 0)
    )
    if b.chance(0.6):
        holder: Function | Call = call if b.chance(0.5) else function
        _give(holder, "nounwind", "willreturn")
        _give(holder, memory=MemoryEffects.of(0)) if b.version >= 16 else _give(holder, "readnone")
    if is_number or b.chance(0.15):
        return b.icmp(b.pick(("eq", "ne")), call, null_value(pointer_type))
    if b.chance(0.3):
        memory.store(b, place.at(call), b.operand(type))
        return memory.load(b, place)
    loaded = memory.load(b, place.at(call))
    if b.chance(0.4):
        b.assume(b.icmp("ne", loaded, b.constant(type)))
        return None
    return loaded


@idiom("escape")
def escape(b: IdiomBuilder) -> Value:
    """A pointer goes to a declared function, under attributes that may be false, and is used."""
    type = b.element_type(0)
    place = b.at(b.array(type, 4), b.choices.below(3))
    name = f"take{len(b.module.functions)}"
    outside = b.declared(name, FunctionType(VOID, [place.pointer.type]))
    _give(outside, *b.choices.subset(("nounwind", "willreturn", "nofree"), 0.6))

    def use(at: Location) -> Value:
        if b.chance(0.3):
            memory.store(b, at, b.operand(type))
        call = b.call(outside, at.pointer)
        annotate_argument(call, 0, guessed_facts(b, at.pointer.type), b.version)
        if b.chance(0.5):
            memory.store(b, at, b.operand(type))
        return memory.load(b, at)

    if b.chance(0.4):
        return use(place)
    with b.function("pass", type, [place.pointer.type], internal=0.5) as function:
        b.emit(Return(use(place.at(function.arguments[0]))))
    return b.call(function, place.pointer)


@idiom("recursion")
def recursion(b: IdiomBuilder) -> Value:
    """A function that calls itself last, or just before one more operation."""
    type = b.element_type(0.1)
    place = _variable(b, type)
    with b.function("recur", type, [I8, type, place.pointer.type]) as function:
        depth, value, pointer = function.arguments
        b.leaves, passed = (value,), replace(place, pointer=pointer, align=1)
        deeper, done = b.new_block("deeper"), b.new_block("done")
        b.emit(CondBranch(b.icmp("eq", depth, 0), done, deeper))
        scope = b.scope
        b.enter(done, scope)
        b.emit(Return(b.pick((value, b.constant(type), memory.load(b, passed)))))
        b.enter(deeper, scope)
        if not b.layout.alloca_address_space and b.chance(0.2):
            slot = memory.stack_slot(b, type, "own")
            memory.store(b, slot, memory.load(b, passed))
            passed = slot
        elif b.chance(0.3):
            memory.store(b, passed, term(b, type, 1))
        result: Value = b.call(
            function, b.binary("add", depth, -1), term(b, type, 1), passed.pointer
        )
        if b.chance(0.6):
            other = memory.load(b, passed) if b.chance(0.2) else b.operand(type)
            opcode = b.pick(("fadd", "fmul") if type in b.types.floats else ARITHMETIC)
            result = b.flagged(opcode, *b.choices.shuffled((result, other)))
        b.emit(Return(b.constant(type) if b.chance(0.1) else result))
    return b.call(function, b.binary("and", b.value(I8), 3), b.value(type), place.pointer)


@idiom("split-call")
def split_call(b: IdiomBuilder) -> Value:
    """A call at a join, with arguments that are known on one of the edges."""
    type = b.integer_type()
    with b.function("callee", type, [type, type]) as function:
        b.emit(Return(expression(b, type, 2)))
    x, y = b.value(type), b.value(type)
    test = compared(b, x, b.constant(type), b.pick(("eq", "ne")))

    def arm() -> Value:
        b.effect()
        return b.constant(type)

    merged = b.merged(test, arm, arm if b.chance(0.5) else y)
    return _guessing(b, b.call(function, b.pick((x, y)), merged))


@idiom("indirect-call")
def indirect_call(b: IdiomBuilder) -> Value:
    """A call of one of two functions, chosen directly or through a variable."""
    type, functions = b.integer_type(), []
    for _ in range(2):
        with b.function("choice", type, [type]) as function:
            b.emit(Return(expression(b, type, 1)))
        functions.append(function)
    chosen = b.select(condition(b), *functions)
    if b.chance(0.5):
        holder = memory.new_global(b, "handler", functions[0], Linkage.INTERNAL)
        b.branch(condition(b), lambda: memory.store(b, holder, chosen))
        chosen = memory.load(b, holder)
    return b.emit(Call(functions[0].value_type, chosen, [b.value(type)]))


@idiom("variables")
def variables(b: IdiomBuilder) -> Value:
    """Internal variables that are never written, written once, written only, or unused."""
    type = b.element_type(0.1)
    whole = b.pick((type, type, type, StructType((I8, type, type)), ArrayType(type, 3)))
    variable = memory.new_global(b, "state", numbers.constant(b.choices, whole), Linkage.INTERNAL)
    if b.chance(0.6):
        memory.new_global(
            b,
            "unused",
            b.pick((cast(Constant, variable.pointer), null_value(I32))),
            Linkage.INTERNAL,
        )

    def part() -> Location:
        return memory.step(b, variable, [b.pick((1, 2))]) if whole.is_aggregate else variable

    def write() -> None:
        memory.store(b, part(), b.constant(type) if b.chance(0.7) else b.value(type))

    early = memory.load(b, part()) if b.chance(0.3) else b.value(type)
    match b.choices.below(5):
        case 0:
            write()
        case 1 | 2:
            b.branch(condition(b), write)
        case 3:
            with b.function("set", VOID, [type]) as function:
                write()
                b.emit(Return())
            b.branch(condition(b), lambda: b.call(function, b.operand(type)))
    with b.over(early, memory.load(b, part())):
        return expression(b, type, 1)


@idiom("tables")
def tables(b: IdiomBuilder) -> Value:
    """Constant arrays that are equal, read at any index. Only some may share their address."""
    type, count = b.element_type(0), b.pick((4, 8, 3))
    contents = aggregate(ArrayType(type, count), [b.constant(type) for _ in range(count)])
    places = [memory.new_global(b, "table", contents, Linkage.INTERNAL) for _ in range(2)]
    variables = [cast(GlobalVariable, each.pointer) for each in places]
    for each in variables:
        each.is_constant = True
        each.unnamed_addr = UnnamedAddr.GLOBAL if b.chance(0.7) else None
    variables[1].align = places[1].align << b.choices.below(3)
    one, other = (memory.load(b, memory.step(b, each, [b.below(I64, count)])) for each in places)
    if not any(each.unnamed_addr for each in variables):
        b.effect(b.icmp("eq", *variables))
    return b.binary("add", other, b.writer.converted(test_of(b, one), type))
