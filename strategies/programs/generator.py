"""Whole programs: a module with an entry function, and inputs for it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Final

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
from llconform.strategies.programs import memory
from llconform.strategies.programs.builder import Location, ProgramBuilder
from llconform.strategies.programs.flag_pruning import run_and_prune_flags
from llconform.strategies.programs.function_body import FunctionBody
from llconform.strategies.programs.loop_nests import loop_nest
from llconform.strategies.programs.options import Options
from llconform.strategies.programs.statements import openings, statement_table
from llconform.strategies.programs.termination import TerminationPlan

if TYPE_CHECKING:
    from hypothesis.vendor.pretty import RepresentationPrinter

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
    #: The arguments of the entry function for each run.
    inputs: Sequence[Sequence[Argument]]
    #: What the interpreter found on each of them.
    behaviours: Sequence[Behaviour]

    def _repr_pretty_(self, printer: "RepresentationPrinter", cycle: bool) -> None:
        """For Hypothesis's report, which would otherwise hold all of the interpreter's state."""
        printer.text(f"Program(inputs={self.inputs!r}, ...)")


def generate_program(choices: Choices, options: Options = Options()) -> Program:  # noqa: B008
    """A valid module whose entry function terminates, and is defined on nearly all of its inputs.

    A graph without an exit is the exception: the function then loops for ever.
    """
    with choices.part():
        features = options.features.intersection(choices.by_chance(_CHANCES)) | options.require
        b = ProgramBuilder(choices, options, features)
    variables = [memory.add_global(b) for _ in b.one_or_two("global")]
    for _ in b.one_or_two("call"):
        _add_callee(b, variables)
    with choices.part():
        plan = _plan(b, options.graph or _graph(choices, options, features))
    with choices.part():
        entry = _EntryFunction(b, plan)
    with choices.part():
        entry.write(variables)
    inputs = [entry.input() for _ in choices.each(range(options.inputs))]
    return Program(b.module, inputs, run_and_prune_flags(b, inputs))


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
    least = 1 if options.require else min(2, most)
    return generate_graph(
        choices, min_blocks=least, max_blocks=most, require=required, forbid=forbidden
    )


def _plan(b: ProgramBuilder, graph: Successors) -> TerminationPlan:
    """One exit that can be reached always returns."""
    live = reachable(graph)
    exits = [block for block, targets in enumerate(graph) if not targets]
    spare = sorted(exits, key=lambda block: block not in live)[1:]
    return TerminationPlan(
        graph, b.choices.subset(spare, 0.4) if "unreachable" in b.features else ()
    )


def _define(
    b: ProgramBuilder, name: str, type: FunctionType, variables: Sequence[Location]
) -> Function:
    b.scope, b.locations = {}, list(variables)
    return b.add_function(name, type)


def _add_callee(b: ProgramBuilder, variables: Sequence[Location]) -> None:
    """Often it has the type of the one before, so that a call can choose between them."""
    word = b.types.word
    pointer = b.pointer_type(word, b.layout.alloca_address_space)
    align = b.layout.abi_alignment(word)
    if b.callees and b.chance(0.6):
        type, attributes = b.callees[-1].value_type, b.callees[-1].attributes
    else:
        parameters = [pointer] * b.uses("stack", 0.7) + [word, b.pick(b.types.all)]
        by_value = parameters[0] is pointer and b.chance(0.5)
        first = AttributeSet({"byval": word, "align": align}) if by_value else NO_ATTRIBUTES
        type, attributes = FunctionType(word, parameters), AttributeList(parameters=(first,))
    function = _define(b, f"f{len(b.callees)}", type, variables)
    function.attributes, function.linkage = attributes, Linkage.INTERNAL
    for parameter in function.arguments:
        if parameter.type is pointer:
            b.locations.append(Location(parameter, word, align))
        else:
            b.offer(parameter)
    plan = TerminationPlan(b.pick(_CALLEE_GRAPHS), traps=())
    FunctionBody(b, function, plan, statement_table(b.options, b.features)).write(
        _CALLEE_STATEMENTS
    )
    if type.parameters[0] is pointer:  # The caller sees this store, unless it passed a copy.
        for ret in [each for each in function.instructions() if isinstance(each, Return)]:
            Store(ret.operands[0], function.arguments[0], align=align).move_before(ret)
    b.callees.append(function)


class _EntryFunction:
    """Its parameters are numbers, then perhaps one that is always zero, then buffers."""

    def __init__(self, b: ProgramBuilder, plan: TerminationPlan) -> None:
        self._b = b
        self._plan = plan
        count = b.choices.between(1, 3)
        scalars = (b.pick(b.types.scalars) for _ in b.choices.deletable(range(count)))
        self._numbers: list[Type] = [b.types.word, *scalars]
        self._has_zero = any(map(plan.is_dead_end, range(len(plan.graph))))
        self._buffers: list[Type] = [memory.array_type(b) for _ in b.one_or_two("buffer")]
        if b.options.kernel:
            self._buffers.append(b.types.word)

    def write(self, variables: Sequence[Location]) -> None:
        b, options, word = self._b, self._b.options, self._b.types.word
        pointers = [b.pointer_type(t, b.pick(options.address_spaces)) for t in self._buffers]
        parameters = [*self._numbers, *[word] * self._has_zero, *pointers]
        type = FunctionType(VOID if options.kernel else word, parameters)
        function = _define(b, options.entry, type, variables)
        function.attributes = AttributeList(AttributeSet(strings=options.attributes))
        if options.kernel:
            function.calling_convention = CALLING_CONVENTIONS["amdgpu_kernel"].number
        arguments = iter(function.arguments)
        for _ in self._numbers:
            b.offer(next(arguments))
        zero = next(arguments) if self._has_zero else None
        buffers = [
            Location(pointer, type, b.layout.abi_alignment(type))
            for type, pointer in zip(self._buffers, arguments, strict=True)
        ]
        output = buffers.pop() if options.kernel else None
        b.locations += buffers
        # Counted down, since it is only a bound: the simplest choice deletes no statement.
        most = options.max_statements
        statements = most - b.choices.below(most - most // 3)
        body = FunctionBody(
            b, function, self._plan, statement_table(options, b.features), zero, output
        )
        body.write(statements, openings(options))

    def input(self) -> list[Argument]:
        values: list[Argument] = [numbers.datum(self._b.choices, type) for type in self._numbers]
        return [*values, *[0] * self._has_zero, *map(self._buffer, self._buffers)]

    def _buffer(self, type: Type) -> Buffer:
        b = self._b
        element = type.element if isinstance(type, ArrayType) else type
        size = b.layout.alloc_size(element)
        words = (
            numbers.integer(b.choices, element.primitive_bits)
            for _ in range(b.layout.alloc_size(type) // size)
        )
        data = b"".join(word.to_bytes(size, "little") for word in words)
        return Buffer(data, b.layout.abi_alignment(type))
