"""Whole programs: a module with a function `@main`, and inputs for it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Final

from llconform.cases.exec import ENTRY
from llconform.cases.exec.features import PROGRAM_FEATURES
from llconform.reference.graph import Successors, reachable
from llconform.reference.ir.execution import Argument, Behaviour, Buffer
from llconform.reference.ir.model import (
    NO_ATTRIBUTES,
    VOID,
    ArrayType,
    AttributeList,
    AttributeSet,
    Function,
    FunctionType,
    Linkage,
    Module,
    Return,
    Store,
    Type,
)
from llconform.reference.ir.model.calling_conventions import CALLING_CONVENTIONS
from llconform.strategies import numbers
from llconform.strategies.cfg import Shape, generate_graph
from llconform.strategies.choices import Choices
from llconform.strategies.programs import objects
from llconform.strategies.programs.bodies import Body
from llconform.strategies.programs.nests import loop_nest
from llconform.strategies.programs.options import Options
from llconform.strategies.programs.plan import Plan
from llconform.strategies.programs.recipes import menu, openings
from llconform.strategies.programs.trial import try_out
from llconform.strategies.programs.writer import Place, Scope, Writer

#: How often a program may use each feature. Varying them keeps one from hiding another.
_CHANCES: Final = dict.fromkeys(PROGRAM_FEATURES, 0.5) | {
    **dict.fromkeys(("flags", "switch"), 0.8),
    **dict.fromkeys(("float", "vector", "aggregate", "odd-integer", "call", "volatile"), 0.3),
    **dict.fromkeys(("wide-integer", "atomic", "indirectbr", "invoke", "callbr"), 0.15),
    "exotic-float": 0.1,
}
_CALLEE_GRAPHS: Final = (((),), ((1, 2), (2,), ()), ((1, 2), (), ()), ((1,), (1, 2), ()))
_CALLEE_STATEMENTS: Final = 4
_ROOM_FOR_A_SHAPE: Final = 5


@dataclass(frozen=True)
class Program:
    module: Module
    #: The arguments of `@main` for each run.
    inputs: Sequence[Sequence[Argument]]
    #: What the interpreter found on each of them.
    behaviours: Sequence[Behaviour]


def generate_program(choices: Choices, options: Options = Options()) -> Program:  # noqa: B008
    """A valid module whose `@main` terminates, and is defined on nearly all of its inputs.

    A graph without an exit is the exception: `@main` then loops for ever.
    """
    features = frozenset(
        feature
        for feature, chance in _CHANCES.items()
        if (choices.chance(chance) and feature in options.features) or feature in options.require
    )
    w = Writer(choices, options, features)
    variables = [objects.add_global(w) for _ in _rounds(w, "global")]
    for _ in _rounds(w, "call"):
        _add_callee(w, variables)
    main = _Main(w, _plan(w, options.graph or _graph(choices, options, features)))
    main.write(variables)
    inputs = [main.input() for _ in range(options.inputs)]
    return Program(w.module, inputs, try_out(w.module, ENTRY, inputs, options.version))


def _rounds(w: Writer, feature: str) -> Collection[int]:
    return range(w.choices.between(1, 2) if feature in w.features else 0)


def _graph(choices: Choices, options: Options, features: Collection[str]) -> Successors:
    many_ways = "switch" in features or "indirectbr" in features
    most = options.max_blocks
    if not options.require and not choices.chance(0.94):
        return ((),)
    if most >= _ROOM_FOR_A_SHAPE and choices.chance(0.3 if "switch" in options.require else 0.5):
        return loop_nest(choices, max_blocks=most, switches=many_ways)
    required = [Shape.SWITCH] if most >= _ROOM_FOR_A_SHAPE and "switch" in options.require else []
    if most >= 2 * _ROOM_FOR_A_SHAPE and "unreachable" in options.require:
        required.append(Shape.MANY_EXITS)
    forbidden = [Shape.NO_EXIT] if many_ways else [Shape.NO_EXIT, Shape.SWITCH]
    return generate_graph(choices, max_blocks=most, require=required, forbid=forbidden)


def _plan(w: Writer, graph: Successors) -> Plan:
    """One exit that can be reached always returns."""
    live = reachable(graph)
    exits = [block for block, targets in enumerate(graph) if not targets]
    spare = sorted(exits, key=lambda block: block not in live)[1:]
    return Plan(graph, w.choices.subset(spare, 0.4) if "unreachable" in w.features else ())


def _define(w: Writer, name: str, type: FunctionType, variables: Sequence[Place]) -> Function:
    space = w.layout.program_address_space
    w.scope = Scope(places=list(variables))
    return w.module.add(Function(name, type, address_space=space, typed=w.typed))


def _add_callee(w: Writer, variables: Sequence[Place]) -> None:
    """Often it has the type of the one before, so that a call can choose between them."""
    word = w.palette.word
    pointer = w.pointer_type(word, w.layout.alloca_address_space)
    align = w.layout.abi_alignment(word)
    if w.callees and w.choices.chance(0.6):
        type, attributes = w.callees[-1].value_type, w.callees[-1].attributes
    else:
        parameters = [pointer] * w.uses("stack", 0.7) + [word, w.palette.any()]
        by_value = parameters[0] is pointer and w.choices.chance(0.5)
        first = AttributeSet({"byval": word, "align": align}) if by_value else NO_ATTRIBUTES
        type, attributes = FunctionType(word, parameters), AttributeList(parameters=(first,))
    function = _define(w, f"f{len(w.callees)}", type, variables)
    function.attributes, function.linkage = attributes, Linkage.INTERNAL
    for parameter in function.arguments:
        if parameter.type is pointer:
            w.scope.places.append(Place(parameter, word, align))
        else:
            w.offer(parameter)
    plan = Plan(w.choices.pick(_CALLEE_GRAPHS), traps=())
    Body(w, function, plan, menu(w.options, w.features)).write(_CALLEE_STATEMENTS)
    if type.parameters[0] is pointer:  # The caller sees this store, unless it passed a copy.
        for ret in [each for each in function.instructions() if isinstance(each, Return)]:
            Store(ret.operands[0], function.arguments[0], align=align).move_before(ret)
    w.callees.append(function)


class _Main:
    """Its parameters are numbers, then perhaps one that is always zero, then buffers."""

    def __init__(self, w: Writer, plan: Plan) -> None:
        self._w = w
        self._plan = plan
        scalars = (w.palette.scalar() for _ in w.choices.repeat(1, 3))
        self._numbers: list[Type] = [w.palette.word, *scalars]
        self._has_zero = any(map(plan.is_doomed, range(len(plan.graph))))
        self._buffers: list[Type] = [objects.array_type(w) for _ in _rounds(w, "buffer")]
        if w.options.kernel:
            self._buffers.append(w.palette.word)

    def write(self, variables: Sequence[Place]) -> None:
        w, options, word = self._w, self._w.options, self._w.palette.word
        pointers = [
            w.pointer_type(t, w.choices.pick(options.address_spaces)) for t in self._buffers
        ]
        parameters = [*self._numbers, *[word] * self._has_zero, *pointers]
        type = FunctionType(VOID if options.kernel else word, parameters)
        function = _define(w, ENTRY, type, variables)
        function.attributes = AttributeList(AttributeSet(strings=options.attributes))
        if options.kernel:
            function.calling_convention = CALLING_CONVENTIONS["amdgpu_kernel"].number
        arguments = iter(function.arguments)
        for _ in self._numbers:
            w.offer(next(arguments))
        zero = next(arguments) if self._has_zero else None
        buffers = [
            Place(pointer, type, w.layout.abi_alignment(type))
            for type, pointer in zip(self._buffers, arguments, strict=True)
        ]
        output = buffers.pop() if options.kernel else None
        w.scope.places += buffers
        statements = w.choices.between(1 + options.max_statements // 3, options.max_statements)
        body = Body(w, function, self._plan, menu(options, w.features), zero, output)
        body.write(statements, openings(options))

    def input(self) -> list[Argument]:
        values: list[Argument] = [numbers.datum(self._w.choices, type) for type in self._numbers]
        return [*values, *[0] * self._has_zero, *map(self._buffer, self._buffers)]

    def _buffer(self, type: Type) -> Buffer:
        w = self._w
        element = type.element if isinstance(type, ArrayType) else type
        size = w.layout.alloc_size(element)
        words = (
            numbers.integer(w.choices, element.primitive_bits)
            for _ in range(w.layout.alloc_size(type) // size)
        )
        data = b"".join(word.to_bytes(size, "little") for word in words)
        return Buffer(data, w.layout.abi_alignment(type))
