"""Small functions to start from when there is no corpus: a few values, used again and again."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Final

from llconform.reference.ir.model import (
    BFLOAT,
    DOUBLE,
    FLOAT,
    FP128,
    HALF,
    I8,
    I16,
    I32,
    I64,
    NO_ATTRIBUTES,
    VOID,
    AttributeList,
    AttributeSet,
    BinaryOp,
    Block,
    ConstantInt,
    ExtractElement,
    FloatType,
    Function,
    FunctionType,
    InsertElement,
    IntType,
    Load,
    Module,
    Poison,
    Return,
    Store,
    Type,
    Value,
    VectorType,
)
from llconform.strategies.choices import Choices, RandomChoices
from llconform.strategies.mutation import accesses, function_shapes, regions
from llconform.strategies.mutation.editor import Editor
from llconform.strategies.mutation.function_templates import FunctionExpansion
from llconform.strategies.mutation.splicing import is_portable
from llconform.strategies.peepholes import expressions, operations, shapes
from llconform.strategies.peepholes.constants import is_number

_WIDTHS: Final = (8, 8, 8, 8, 8, 4, 4, 4, 3, 2, 1, 5, 6, 16, 32, 32, 64)


def _integer(e: Editor) -> IntType:
    return IntType(e.choices.pick(_WIDTHS))


def _float(e: Editor) -> Type:
    return e.choices.pick((HALF, HALF, FLOAT, DOUBLE))


def _expression(e: Editor, type: Type) -> Value:
    return expressions.peephole(e, e.parameter(type))


def _vectors(e: Editor) -> Value:
    element = _float(e) if e.choices.chance(0.2) else e.choices.pick((_integer(e), I8, I32))
    x = _expression(e, VectorType(element, e.choices.pick((2, 2, 4, 4, 3))))
    if isinstance(x.type, VectorType) and e.choices.chance(0.15):
        return e.add(ExtractElement(x, operations.lane(e, x.type.count)))
    return x


def _rare_type(e: Editor) -> Type:
    """LLVM has code of its own for integers of over 64 bits, and for each format of floats."""
    wide = IntType(e.choices.pick((128, 128, 65, 96)))
    return e.choices.pick((wide, wide, wide, wide, wide, VectorType(wide, 2), BFLOAT, FP128))


def _shaped(e: Editor, templates: Sequence[str], type: Type) -> Value:
    result = FunctionExpansion(e, e.parameter(type)).value(e.choices.pick(templates))
    return (
        expressions.grown(e, result)
        if is_number(result.type) and e.choices.chance(0.15)
        else result
    )


def _pointers(e: Editor) -> Value:
    if e.choices.chance(0.8):
        return _shaped(e, function_shapes.ADDRESSES, e.choices.pick((I64, I64, I32, I8)))
    pointer: Value = e.parameter(e.pointer_to(I8))
    for _ in e.choices.repeat(1, 3):
        pointer = accesses.moved(e, pointer)
    return expressions.condition(e, pointer) if e.choices.chance(0.4) else pointer


def _phis(e: Editor) -> Value:
    if e.choices.chance(0.15):
        return _shaped(e, function_shapes.VECTOR_PHIS, VectorType(e.choices.pick((I8, I32)), 2))
    return _shaped(e, function_shapes.PHIS, _integer(e))


def _accesses(e: Editor) -> Value:
    if e.choices.chance(0.25):
        return _shaped(e, function_shapes.VECTOR_ACCESSES, VectorType(I16, e.choices.pick((2, 4))))
    return _shaped(e, function_shapes.ACCESSES, e.choices.pick((I8, I16, I32, I32, I64)))


def _region(e: Editor, x: Value, arm: Callable[[], Value]) -> Value:
    if isinstance(x.type, IntType) and e.choices.chance(0.25):
        return regions.switch(e, e.choices.pick((x, e.value(x.type))), arm)
    test = regions.any_condition(e)
    return regions.branch(e, test, arm, arm if e.choices.chance(0.5) else e.operand(x.type))


def _branches(e: Editor) -> Value:
    """What is computed in an arm may follow from the conditions on the way there."""
    x: Value = e.parameter(_float(e) if e.choices.chance(0.1) else _integer(e))

    def arm(depth: int = 0) -> Value:
        match e.choices.below(8):
            case 0 | 1:
                return e.operand(x.type)
            case 2 if depth < 2:
                return _region(e, x, lambda: arm(depth + 1))
            case 3 | 4:
                return e.converted(regions.any_condition(e), x.type)
            case 5:
                e.call(x)
        return expressions.grown(e, e.value(x.type), e.choices.below(2))

    for _ in e.choices.repeat(1, 2):
        x = _region(e, expressions.simple(e, x) if e.choices.chance(0.3) else x, arm)
    return expressions.chain(e, x, 1) if e.choices.chance(0.6) else x


def _memory(e: Editor) -> Value | None:
    for _ in e.choices.repeat(1, 2):
        e.parameter(e.pointer_to(I8))
    for _ in e.choices.repeat(0, 2):
        accesses.stack_object(e)
    type = accesses.any_type(e)

    def arm() -> Value:
        for _ in e.choices.repeat(0, 2):
            accesses.statement(e)
        return accesses.load(e, type)

    for _ in e.choices.repeat(2, 5):
        if e.choices.chance(0.15):
            test = regions.any_condition(e)
            regions.branch(e, test, arm, arm if e.choices.chance(0.5) else e.operand(type))
        else:
            accesses.statement(e)
    if e.choices.chance(0.2):
        return None
    result = accesses.load(e)
    return expressions.chain(e, result, 1) if e.choices.chance(0.3) else result


def _arrays(e: Editor, element: Type, count: int) -> list[Value]:
    """Before any other parameter."""
    arrays: list[Value] = [e.parameter(e.pointer_to(element)) for _ in range(count)]
    alone = AttributeSet({"noalias": None}) if e.choices.chance(0.6) else NO_ATTRIBUTES
    e.function.attributes = AttributeList(parameters=(alone,) * count)
    return arrays


def _accumulated(e: Editor, total: Value, x: Value) -> Value:
    """The kinds of reduction that the vectorisers know."""
    is_float = isinstance(x.type, FloatType)
    match e.choices.below(6):
        case 0:
            return e.select(
                expressions.condition(e, x), e.choices.pick((x, e.operand(x.type))), total
            )
        case 1:
            return e.select(e.compare(operations.predicate(e, x), total, x), total, x)
        case 2:
            return e.intrinsic(
                e.choices.pick(operations.FLOAT_EXTREMES[:4] if is_float else operations.EXTREMES),
                total,
                x,
            )
    return e.binary(
        e.choices.pick(operations.FLOAT_ARITHMETIC if is_float else operations.ARITHMETIC), total, x
    )


def _loop(e: Editor, *, has_arrays: bool) -> Value:
    """It counts, but in any direction and to any bound, so it may wrap or not end."""
    choices = e.choices
    counter = choices.pick((I64, I64, I32, I8)) if has_arrays else choices.pick((I8, I8, I32, I16))
    element = choices.pick((I8, I16, I32, I32, FLOAT)) if has_arrays else counter
    arrays = _arrays(e, element, choices.between(1, 2)) if has_arrays else []
    is_plain = choices.chance(0.8 if has_arrays else 0.4)
    small = ConstantInt(counter, choices.between(1, 19))
    bound: Value = small if choices.chance(0.35) else e.parameter(counter)
    if bound is not small and choices.chance(0.5):
        bound = e.binary("and", bound, choices.pick((7, 15, 31)))
    start = ConstantInt(counter, choices.pick((0, 0, 0, 1))) if is_plain else e.operand(counter)
    step = 1 if is_plain else choices.pick((1, 1, -1, -1, 2, 3, -2, 4))
    if step < 0:
        start, bound = bound, start
    starts = [e.operand(element) for _ in choices.repeat(1, 2)]

    loop = regions.Loop(e)
    index, *totals = (loop.variable(each) for each in (start, *starts))
    relation = choices.pick(("ne", "ult", "slt", "ule", "sle"))
    relation = relation.replace("l", "g") if step < 0 else relation
    tests_first = not has_arrays and choices.chance(0.3)
    if tests_first:
        loop.leave_unless(e.compare(relation, index, bound))
    elif choices.chance(0.15):
        loop.leave_unless(expressions.condition(e, choices.pick((index, totals[0]))))
    has_left, before_exit = e.block is not index.parent, e.scope.copy()

    def place() -> Value:
        at = e.converted(index, I64)
        if choices.chance(0.3):
            at = e.binary(choices.pick(("add", "add", "mul", "shl")), at, choices.pick((1, 2, 3)))
        return e.address(choices.pick(arrays), at, element)

    def term() -> Value:
        is_loaded = arrays and choices.chance(0.8)
        x = e.add(Load(element, place(), align=1)) if is_loaded else e.converted(index, element)
        return expressions.grown(e, x) if choices.chance(0.5) else x

    def stored() -> Value:
        value = term()
        e.add(Store(value, place(), align=1))
        return value

    updates = []
    for total in totals:
        x = stored() if arrays and choices.chance(0.4) else term()
        if choices.chance(0.25):
            x = regions.branch(e, expressions.condition(e, x), stored if arrays else term, x)
        if not (arrays and choices.chance(0.2)):  # Otherwise the value of the round before.
            x = _accumulated(e, total, x) if choices.chance(0.7) else expressions.simple(e, total)
        loop.assign(total, x)
        updates.append(x)
    following = e.binary("add", index, step)
    loop.assign(index, following)
    tested = following if is_plain or choices.chance(0.6) else index
    latch = loop.close(None if tests_first else e.compare(relation, tested, bound))
    if has_arrays and choices.chance(0.8):
        regions.add_loop_hints(choices, latch)
    e.scope = before_exit if has_left else e.scope
    result = choices.pick(
        [*totals, index] if has_left else [*updates, *updates, *totals, following]
    )
    return expressions.grown(e, result) if choices.chance(0.2) else result


def _lanes(e: Editor) -> Value | None:
    """One expression for each lane, made from the same choices, with some lanes that differ."""
    choices, count = e.choices, e.choices.pick((2, 4, 4, 4, 8, 3))
    element = choices.pick((I8, I16, I32, I32, I64, FLOAT, DOUBLE))
    output, *inputs = _arrays(e, element, choices.between(2, 3))
    if choices.chance(0.35):
        inputs = [e.parameter(VectorType(element, count)) for _ in inputs]
    shared, seed = e.parameter(element), choices.bits(32)
    wide = choices.pick((element, element, I32, I64)) if isinstance(element, IntType) else element
    order = choices.pick((range(count), range(count), choices.several(range(count), count, count)))

    def read(source: Value, lane: int) -> Value:
        if isinstance(source.type, VectorType):
            return e.add(ExtractElement(source, ConstantInt(I64, lane)))
        return e.add(Load(element, e.address(source, lane, element), align=1))

    results, outer = [], e.scope
    for lane in range(count):
        leaves = [read(each, (lane, order[lane])[at]) for at, each in enumerate(inputs)]
        e.choices = RandomChoices(seed + choices.chance(0.12))
        vars(e).pop("constants", None)
        e.scope = [e.converted(each, wide) for each in (shared, *leaves)]
        x = e.scope[1]
        for _ in range(1 + seed % 2):
            x = expressions.grown(e, x, depth=e.choices.below(2))
        results.append(e.converted(x, element))
    e.choices, e.scope = choices, outer
    match choices.below(4):
        case 0:
            vector: Value = Poison(VectorType(element, count))
            for lane, x in enumerate(results):
                vector = e.add(InsertElement(vector, x, ConstantInt(I64, lane)))
            return vector
        case 1 if isinstance(element, IntType):
            opcode, total = choices.pick(operations.ARITHMETIC), results[0]
            for x in (*results[1:], *choices.several(results, 0, 2)):
                total = e.flagged(BinaryOp(opcode, total, x))
            return total
    for lane, x in enumerate(results):
        e.add(Store(x, e.address(output, lane, element), align=1))
    return e.value(wide) if choices.chance(0.2) else None


@dataclass(frozen=True)
class Pattern:
    #: Writes the body, and gives what the function returns.
    write: Callable[[Editor], Value | None]
    weight: int
    #: The passes that act on it, each as often as it should be chosen.
    passes: str


_PEEPHOLES: Final = "instcombine " * 12 + "instsimplify instsimplify early-cse reassociate sccp"
PATTERNS: Final = {
    "integers": Pattern(
        lambda e: _expression(e, _integer(e)),
        40,
        f"{_PEEPHOLES} aggressive-instcombine correlated-propagation bdce gvn newgvn"
        " constraint-elimination codegenprepare",
    ),
    "floats": Pattern(lambda e: _expression(e, _float(e)), 14, f"{_PEEPHOLES} float2int"),
    "vectors": Pattern(_vectors, 14, f"{_PEEPHOLES} scalarizer" + " vector-combine" * 6),
    "rare-types": Pattern(lambda e: _expression(e, _rare_type(e)), 10, _PEEPHOLES),
    "fast-math": Pattern(
        lambda e: _shaped(e, shapes.FAST_MATH, _float(e)), 2, "instcombine instcombine reassociate"
    ),
    "phis": Pattern(_phis, 6, "instcombine " * 6 + "simplifycfg jump-threading gvn newgvn sccp"),
    "accesses": Pattern(_accesses, 4, "instcombine " * 6 + "sroa gvn early-cse vector-combine"),
    "pointers": Pattern(_pointers, 5, f"{_PEEPHOLES} gvn function-attrs attributor"),
    "branches": Pattern(
        _branches,
        14,
        "simplifycfg simplifycfg simplifycfg simplifycfg instcombine instcombine instcombine"
        " correlated-propagation correlated-propagation jump-threading jump-threading sccp gvn"
        " newgvn gvn-hoist gvn-sink constraint-elimination constraint-elimination codegenprepare"
        " attributor speculative-execution",
    ),
    "memory": Pattern(
        _memory,
        6,
        "dse dse memcpyopt memcpyopt sroa sroa gvn gvn newgvn instcombine instcombine early-cse"
        " simplifycfg jump-threading function-attrs attributor mldst-motion vector-combine",
    ),
    "recurrences": Pattern(
        lambda e: _loop(e, has_arrays=False),
        4,
        "indvars indvars indvars indvars loop-reduce loop-reduce loop-unroll loop-unroll-full licm"
        " loop-deletion loop-rotate loop-idiom constraint-elimination correlated-propagation"
        " instcombine simple-loop-unswitch loop-vectorize",
    ),
    "arrays": Pattern(
        lambda e: _loop(e, has_arrays=True),
        3,
        "loop-vectorize " * 8 + "loop-idiom licm loop-unroll loop-load-elim loop-distribute gvn",
    ),
    "lanes": Pattern(_lanes, 3, "slp-vectorizer"),
}


def write_pattern(
    choices: Choices, pattern: Pattern, module: Module, name: str, version: int
) -> Editor:
    """A new function of the module, in an editor."""
    function = module.add(Function(name, FunctionType(VOID)))
    e = Editor(choices, function, version)
    e.set_type(function.value_type)
    e.move_to(function.append(Block()).append(Return()))
    if result := pattern.write(e):
        e.set_type(FunctionType(result.type, function.value_type.parameters))
        e.add(Return(result))
        e.place.erase()
    _prune(e)
    return e


def _prune(e: Editor) -> None:
    """What was drawn and not used would only cost time, and inputs."""
    for op in reversed(e.instructions()):
        if not op.use_count and is_number(op.type) and is_portable(op):
            op.erase()
    function = e.function
    if not function.attributes.parameters:
        function.arguments = tuple(each for each in function.arguments if each.use_count)
        for index, argument in enumerate(function.arguments):
            argument.index = index
        types = [each.type for each in function.arguments]
        e.set_type(FunctionType(function.value_type.result, types))
