"""Cases for a pipeline that bundle many small functions, and the choice of that pipeline."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import chain, repeat
from typing import Final

from msgspec.structs import replace as amended

from llconform.cases.declaration import Support
from llconform.cases.seeds import Seed
from llconform.cases.transforms import Transformation
from llconform.cases.transforms.opt_flags import IN_ORDER, non_refining_pass
from llconform.cases.transforms.passes import (
    GPU_TRIPLE,
    LEVELS,
    Pass,
    as_run_by,
    in_sequence,
    needs_gpu,
    needs_target,
    passes_in,
    refused_terminators,
    rows_in,
)
from llconform.cases.transforms.pipeline_syntax import bare_name, passes_of
from llconform.cases.transforms.run_lines import Invocation
from llconform.reference.ir.model import FloatType, Function
from llconform.strategies.choices import Choices, Weighted
from llconform.strategies.mutation.bundles import PREFIX, Bundle
from llconform.strategies.mutation.entities import Entities, plain_name
from llconform.strategies.mutation.excerpts import SeedFile, excerpts, seed_file
from llconform.strategies.mutation.patterns import PATTERNS, Pattern
from llconform.strategies.mutation.pieces import ANY_PATTERN, pick_file, pick_functions
from llconform.strategies.transforms import generate_for_pipeline
from llconform.strategies.transforms.targets import GPU_LAYOUT, Target, targets_of

MOST_FUNCTIONS: Final = 48
#: So that any bundle takes about as long to check, and weights are shares of the time.
_MOST_COST: Final = 400
_MUTANTS_PER_FUNCTION: Final = 12
_FEWEST_MUTANTS: Final = 24
_OWN_PIPELINE: Final = 0.8
#: Mutants of a whole program are slow, and wide cases have such programs too.
_PROGRAMS: Final = 0.12
#: They are in no list of passes.
_BUILT_IN: Final = re.compile(r"require|invalidate|verify|default|(thin|fat)?lto(-pre-link)?")
#: Parts of the code generator, which crash without a target.
_OF_BACK_ENDS: Final = re.compile(
    r"codegenprepare|.*-expand|expand-(memcmp|fp|large.*)|interleaved-.*|typepromotion"
    r"|select-optimize|global-merge|complex-deinterleaving|pre-isel.*"
)
#: They have preconditions that a mutant may break, or change what the interpreter holds fixed.
_UNFIT_FOR_MUTANTS: Final = re.compile(r"structurizecfg|atomic-expand|lower-matrix.*|amdgpu-.*")
_LOCAL_OR_DISCARDABLE: Final = re.compile(r"define (internal|private|linkonce|available_ext)")
_LAYOUTS: Final = ("", "", "e-i64:64-n8:16:32:64", "e-i64:64-n8:16:32:64", "E-i64:64-n32:64")


@cache
def default_rows(support: Support) -> Weighted[Pass]:
    rows = rows_in(support.llvm_version, support.passes)
    return Weighted(
        (round(10 * each.weight), each) for each in rows if not needs_gpu(each.spelling)
    )


@cache
def _rows_for(pattern: Pattern, support: Support) -> list[Pass]:
    rows = default_rows(support).options
    named = [[each for each in rows if each.name == name] for name in pattern.passes.split()]
    return [row for each in named for row in (each * 2)[:2]]


def _default_pipeline(choices: Choices, support: Support, apt: Sequence[Pass] = ()) -> str:
    rows = default_rows(support)
    if "instcombine" in support.passes and "inline" in support.passes and choices.chance(0.08):
        return choices.pick(LEVELS)
    row = choices.pick(apt) if apt and choices.chance(0.95) else choices.weighted(rows)
    if choices.chance(0.05):
        return in_sequence([choices.weighted(rows), row])
    return choices.pick(row.pipelines)


def _names(pipeline: str) -> list[str]:
    return [bare_name(each) for each in passes_of(pipeline)]


def _fits(pipeline: str, triple: str) -> bool:
    if needs_gpu(pipeline):
        return triple.startswith("amdgcn")
    needs_one = needs_target(pipeline) or any(map(_OF_BACK_ENDS.fullmatch, _names(pipeline)))
    return bool(triple) or not needs_one


def _own_invocations(file: SeedFile, support: Support) -> list[Invocation]:
    """Those whose passes the implementation has."""
    return [
        each
        for each in file.invocations
        if all(x in support.passes or _BUILT_IN.fullmatch(x) for x in _names(each.pipeline))
    ]


def _suits_mutants(pipeline: str) -> bool:
    return not (
        non_refining_pass(pipeline) or any(map(_UNFIT_FOR_MUTANTS.fullmatch, _names(pipeline)))
    )


def _target(choices: Choices, pipeline: str, version: int) -> Target | None:
    """For functions that come with none."""
    if needs_gpu(pipeline):
        return Target(GPU_TRIPLE, GPU_LAYOUT, "gfx900")
    uses_costs = "<O" in pipeline or any(each.uses_costs for each in passes_in(pipeline))
    if _fits(pipeline, "") and not choices.chance(0.85 if uses_costs else 0.05):
        return None
    return choices.pick(targets_of(version, scalable=True))


def _tuned(choices: Choices, invocation: Invocation) -> Invocation:
    """So that the SLP vectoriser acts where it would not pay."""
    options = invocation.options
    is_set = any("slp-threshold" in each for each in options)
    if "slp-vectorizer" in invocation.pipeline and not is_set and choices.chance(0.7):
        options += (f"-slp-threshold={choices.pick((-5, -20, -99999, -99999))}",)
    return replace(invocation, options=options)


def _case(bundle: Bundle, invocation: Invocation, origin: str = "") -> Transformation:
    pipeline, options = invocation.pipeline, invocation.options
    if "loop-vectorize" in pipeline or "<O" in pipeline:
        options = (*(each for each in options if "allow-reordering" not in each), IN_ORDER)
    return Transformation.of(
        bundle.module,
        bundle.version,
        inputs=(),
        entry="" if bundle.functions[1:] else bundle.functions[0].name,
        pipeline=as_run_by(pipeline, bundle.version),
        options=options,
        origin=origin,
    )


def _fill(
    bundle: Bundle, pipeline: str, support: Support, count: int, add: Callable[[], object]
) -> bool:
    """Whether it got any function. One that an implementation declines would take all with it."""
    bundle.refused = refused_terminators(pipeline, bundle.version)
    most = 1 if support.lacks or support.lacks_in_ir else count
    for _ in range(count):
        add()
        if bundle.cost >= _MOST_COST or len(bundle.functions) >= most:
            break
    return bool(bundle.functions)


def bundle_of_patterns(
    choices: Choices, support: Support, pattern: Pattern, pipeline: str, count: int
) -> Transformation:
    target = _target(choices, pipeline, support.llvm_version)
    layout = target.layout if target else choices.pick(_LAYOUTS)
    bundle = Bundle(support.llvm_version, data_layout=layout)
    for each in chain([pattern], repeat(PATTERNS["integers"])):  # Any pipeline takes those.
        if _fill(bundle, pipeline, support, count, partial(bundle.add_pattern, choices, each)):
            break
    if target:
        target.apply(bundle.module)
    return _case(bundle, _tuned(choices, Invocation(pipeline)))


def generated_bundle(
    choices: Choices, support: Support, pipelines: Sequence[str] = ()
) -> Transformation:
    """Of small patterns, or of mutants of a generated program. `pipelines` are a user's choice."""
    pattern = choices.weighted(ANY_PATTERN)
    if pipelines:
        pipeline = choices.pick(pipelines)
        names = set(_names(pipeline))
        apt = Weighted(
            (each.weight * sum(map(names.__contains__, each.passes.split())), each)
            for each in PATTERNS.values()
        )
        pattern = choices.weighted(apt) if apt.options and choices.chance(0.8) else pattern
    else:
        pipeline = _default_pipeline(choices, support, _rows_for(pattern, support))
    if choices.chance(_PROGRAMS):
        subject = pipeline if pipelines else _default_pipeline(choices, support)
        version, features = support.llvm_version, support.features
        program = generate_for_pipeline(choices, subject, version, features, wide=True)
        seed = Seed(program.text, pipeline=subject)
        if case := bundle_of_mutants(choices, support, [seed], [subject]):
            return case
    return bundle_of_patterns(choices, support, pattern, pipeline, MOST_FUNCTIONS)


def bundle_of_mutants(
    choices: Choices, support: Support, seeds: Sequence[Seed], pipelines: Sequence[str] = ()
) -> Transformation | None:
    """Of a few functions of one seed, mostly for the seed's own pipeline and target."""
    if (file := pick_file(choices, seeds, support.llvm_version)) is None:
        return None
    own = _own_invocations(file, support)
    invocation = choices.pick(own or file.invocations or [Invocation("")])
    if not (originals := pick_functions(choices, file, _target_of(invocation))):
        return None
    bundle = Bundle.like(originals[0], support.llvm_version)
    triple = bundle.module.triple
    if pipelines:
        invocation = replace(invocation, pipeline=choices.pick(pipelines))
    elif not (own and _suits_mutants(invocation.pipeline) and choices.chance(_OWN_PIPELINE)):
        apt = _rows_for(_pattern_like(originals), support)
        invocation = replace(invocation, pipeline=_default_pipeline(choices, support, apt))
    if not _fits(invocation.pipeline, triple):
        return None

    def add() -> None:
        bundle.add_mutant(choices, choices.pick(originals), originals)

    count = min(MOST_FUNCTIONS, max(_FEWEST_MUTANTS, _MUTANTS_PER_FUNCTION * len(originals)))
    if not _fill(bundle, invocation.pipeline, support, count, add):
        return None
    return _case(bundle, _tuned(choices, invocation), file.origin)


def _target_of(invocation: Invocation) -> Invocation:
    return Invocation("", (), invocation.triple, invocation.data_layout)


def _pattern_like(functions: Sequence[Function]) -> Pattern:
    """The passes that act on it are likely to act on these."""
    ops = [op for each in functions for op in each.instructions()]
    has_memory = any(op.opcode in ("load", "store") for op in ops)
    order = {block: place for each in functions for place, block in enumerate(each)}
    if any(order[to] <= order[block] for block in order for to in block.successors):
        return PATTERNS["arrays" if has_memory else "recurrences"]
    if has_memory or len(order) > len(functions):
        return PATTERNS["memory" if has_memory else "branches"]
    if any(op.type.scalar is not op.type for op in ops):
        return PATTERNS["vectors"]
    return PATTERNS["floats" if any(isinstance(op.type, FloatType) for op in ops) else "integers"]


def bundles_of_seed(
    support: Support, seed: Seed, pipelines: Sequence[str] = ()
) -> Iterator[Transformation]:
    """Its functions as they are, for each of its own pipelines. With none, for `default<O2>`."""
    file = seed_file(seed, support.llvm_version)
    first = file.invocations[0] if file.invocations else Invocation("")
    has_levels = "instcombine" in support.passes and "inline" in support.passes
    defaults = (
        [LEVELS[1]] if has_levels else [x.pipelines[0] for x in default_rows(support).options]
    )
    invocations = (
        [replace(first, pipeline=each) for each in pipelines]
        or _own_invocations(file, support)
        or [replace(first, pipeline=each) for each in defaults]
    )
    for names in file.groups:
        for invocation in invocations:
            for excerpt in excerpts(file, names, _target_of(invocation)):
                case = _bundle_of_copies(excerpt.functions, invocation, file)
                if case is not None:
                    yield from ((support.lacks or support.lacks_in_ir) and parts(case)) or [case]


def _bundle_of_copies(
    functions: Sequence[Function], invocation: Invocation, file: SeedFile
) -> Transformation | None:
    bundle = Bundle.like(functions[0], file.version) if functions else None
    if bundle is None or not _fits(invocation.pipeline, bundle.module.triple):
        return None
    bundle.refused = refused_terminators(invocation.pipeline, file.version)
    for each in functions:
        bundle.add_copy(each)
    return _case(bundle, invocation, file.origin) if bundle.functions else None


def entries_of(entities: Entities) -> list[str]:
    """The functions of a bundle that have to keep their meaning, as its text names them."""
    kept = [x for x in entities.definitions if not _LOCAL_OR_DISCARDABLE.match(entities.texts[x])]
    return [each for each in kept if each.startswith(PREFIX, 1)] or kept


def parts(case: Transformation) -> list[Transformation]:
    """Each function of a bundle with what it uses, as an ordinary case."""
    if case.entry:
        return []
    entities = Entities(case.text)
    return [
        amended(case, text=entities.only([each]), entry=plain_name(each))
        for each in entries_of(entities)
    ]
