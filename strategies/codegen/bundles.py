"""Programs of every kind, many to a case, since linking and starting cost more than compiling."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Final, TypeAlias

from llconform.cases.codegen import Compilation, Program
from llconform.cases.codegen.portability import can_run, obstacles
from llconform.cases.codegen.program import defined_trace
from llconform.cases.codegen.targets import TARGETS, Cpu, Target
from llconform.cases.declaration import Support
from llconform.cases.exec import ENTRY
from llconform.cases.exec.features import PROGRAM_FEATURES
from llconform.cases.exec.values import stored
from llconform.reference.ir.execution import Argument, Behaviour, Environment, run
from llconform.reference.ir.model import Module, Type, VectorType
from llconform.strategies import programs
from llconform.strategies.choices import Choices, RandomChoices, Weighted
from llconform.strategies.codegen.branches import generate_branches
from llconform.strategies.codegen.calls import generate_calls
from llconform.strategies.codegen.scope import Scope
from llconform.strategies.codegen.tables import TABLE, generate_table
from llconform.strategies.programs import Options
from llconform.strategies.programs.single_instruction import generate_operation
from llconform.strategies.programs.statements import STATEMENT_KINDS
from llconform.strategies.programs.type_pool import ProgramTypes

BUNDLE: Final = 24
#: Each bundle is compiled under so many options, which spreads the cost of making it.
_USES: Final = 5
_ATTEMPTS: Final = 50
#: The share of a campaign's bundles that are of tables, and how many rows each of those has.
_OF_TABLES: Final = 0.25
_ROWS: Final = 6
_OPERATIONS: Final = [name for name, row in STATEMENT_KINDS.items() if row.is_operation]

#: A module, inputs for it, and what it does on them if that is known already.
_Draft: TypeAlias = tuple[Module, Sequence[Sequence[Argument]], Sequence[Behaviour]]


def _general(choices: Choices, target: Target, options: Options) -> _Draft:
    program = programs.generate_program(choices, options)
    return program.module, program.inputs, program.behaviours


def _operation(choices: Choices, target: Target, options: Options) -> _Draft | None:
    made = generate_operation(choices, options, choices.pick(_OPERATIONS))
    return made and (made.module, made.inputs, ())


def _branches(choices: Choices, target: Target, options: Options) -> _Draft:
    return generate_branches(choices, options, target)


def _calls(choices: Choices, target: Target, options: Options) -> _Draft:
    return *generate_calls(choices, options, target), ()


_KINDS: Final[Weighted[Callable[[Choices, Target, Options], _Draft | None]]] = Weighted(
    [(8, _branches), (6, _general), (4, _operation), (2, _calls)]
)


def _features(support: Support) -> frozenset[str]:
    return support.features.intersection(PROGRAM_FEATURES)


def _options(target: Target, version: int, features: frozenset[str]) -> Options:
    layout = target.data_layout(version)
    return Options(version=version, features=features, data_layout=layout, triple=target.triple)


def _finished(draft: _Draft, target: Target, options: Options, entry: str) -> Program | None:
    """With the inputs on which it is defined, if the target's back end should compile it."""
    (module, inputs, behaviours), version = draft, options.version
    behaviours = behaviours or [run(module, entry, it, version=version) for it in inputs]
    defined = [pair for pair in zip(inputs, behaviours, strict=True) if defined_trace(pair[1])]
    if not defined or not can_run(module, entry):
        return None
    written = tuple(stored(input, Environment()) for input, _ in defined)
    program = Program.of(module, version, entry=entry, inputs=written)
    lacking = PROGRAM_FEATURES.keys() - options.features
    if obstacles(program.text, module, target, version) or lacking & program.features():
        return None
    return program.remember(module, [behaviour for _, behaviour in defined])


def generate_program(
    choices: Choices, target: Target, version: int, features: frozenset[str]
) -> Program:
    options = _options(target, version, features)

    def attempt(choices: Choices) -> Program | None:
        draft = choices.weighted(_KINDS)(choices, target, options)
        return draft and _finished(draft, target, options, ENTRY)

    program = choices.retry(_ATTEMPTS, attempt)
    assert program, "with no feature at all there are still programs"
    return program


def _table(
    choices: Choices, target: Target, options: Options, type: Type, most_rows: int | None = None
) -> Program | None:
    module, inputs = generate_table(choices, options, type, most_rows)
    return _finished((module, inputs, ()), target, options, TABLE)


def _some_tables(choices: Choices, target: Target, support: Support) -> tuple[Program, ...]:
    options = _options(target, support.releases[0], _features(support))
    made = (_table(choices, target, options, _any_type(choices), _ROWS) for _ in range(BUNDLE))
    return tuple(each for each in made if each and support.covers(each))


def _any_type(choices: Choices) -> Type:
    scalar = choices.pick(ProgramTypes(choices, PROGRAM_FEATURES, ()).scalars)
    return VectorType(scalar, choices.pick((2, 4, 8, 16, 3, 1))) if choices.chance(0.6) else scalar


@lru_cache(maxsize=64)
def _whole_table(
    target: Target, version: int, features: frozenset[str], type: Type
) -> Program | None:
    """It is made and interpreted once for each byte order."""
    first = next(each for each in TARGETS.values() if each.byte_order == target.byte_order)
    if target is first:
        return _table(
            RandomChoices(f"table of {type}"), target, _options(target, version, features), type
        )
    if not (table := _whole_table(first, version, features, type)):
        return None
    module = table.module()
    module.triple, module.data_layout = target.triple, target.data_layout(version)
    program = Program.of(module, version, entry=TABLE, inputs=table.inputs)
    return program.remember(module, table.behaviours)


def whole_tables(
    target: Target, cpu: Cpu, support: Support, types: Sequence[Type]
) -> list[Compilation]:
    """Every operation on each of the types, in one case; or none if it supports none of them."""
    made = (_whole_table(target, support.releases[0], _features(support), each) for each in types)
    if not (programs := tuple(each for each in made if each and support.covers(each))):
        return []
    return [
        Compilation(
            programs=programs, triple=target.triple, cpu=cpu.name, attributes=cpu.attributes
        )
    ]


def _programs(choices: Choices, target: Target, support: Support) -> tuple[Program, ...]:
    version, features = support.releases[0], _features(support)
    made = [generate_program(choices, target, version, features) for _ in range(BUNDLE)]
    return tuple(filter(support.covers, made)) or tuple(made)


def generate_bundle(scope: Scope, choices: Choices, support: Support) -> Compilation:
    target = choices.pick(scope.supported(support) or scope.targets)
    return scope.compilation(choices, target, _programs(choices, target, support))


@lru_cache(maxsize=8)
def _shared_programs(
    target: Target, support: Support, seed: int, index: int
) -> tuple[Program, ...]:
    choices = RandomChoices(f"{seed} codegen.{target.name} {index}")
    # Negative indices are for `certify`, which has the whole tables.
    is_of_tables = index >= 0 and choices.chance(_OF_TABLES)
    tables = _some_tables(choices, target, support) if is_of_tables else ()
    return tables or _programs(choices, target, support)


def nth_bundle(
    scope: Scope, support: Support, seed: int, index: int, uses: float = _USES
) -> Compilation:
    """Neighbours have the same programs. The scope has one target."""
    (target,) = scope.targets
    choices = RandomChoices(f"{seed} options of codegen.{target.name} {index}")
    shared = _shared_programs(target, support, seed, int(index // uses))
    return scope.compilation(choices, target, shared, turn=index)
