"""Reduces a program of block API calls: make a change, then drop the steps it left undefined."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from msgspec.structs import replace

from llconform.cases.blocks.calls import BUILDS, CALLS, QUERIES
from llconform.cases.blocks.list_model import ListModel
from llconform.cases.blocks.model_state import Undefined
from llconform.cases.blocks.program import Program
from llconform.cases.blocks.steps import Argument, Step
from llconform.cases.shrinking import deletions, nearer_zero, replaced, spans
from llconform.reduce.cases import reduces

Steps = tuple[Step, ...]

_APPEND = "LLVMAppendBasicBlockInContext"
_IN_CONTEXT = {
    "LLVMAppendBasicBlock": _APPEND,
    "LLVMInsertBasicBlock": "LLVMInsertBasicBlockInContext",
}
#: The calls that put a block somewhere else, and which of their arguments it is.
_MOVED_ARGUMENT = {
    "LLVMMoveBasicBlockAfter": 0,
    "LLVMMoveBasicBlockBefore": 0,
    "LLVMAppendExistingBasicBlock": 1,
    "LLVMInsertExistingBasicBlockAfterInsertBlock": 1,
}
_PLAIN_BUILDS = ("LLVMBuildPhi", "LLVMBuildUnreachable")


@reduces(Program)
def simpler_programs(program: Program) -> Iterator[Program]:
    changes = _fewer_steps, _simpler_names, _other_query, _simpler_steps, _merged_handles
    for change in (*changes, _made_in_place):
        for candidate in change(program.steps):
            if (repaired := _defined_part(candidate)) != program.steps:
                yield Program(repaired)


def _defined_part(steps: Iterable[Step]) -> Steps:
    model, kept = ListModel(), []
    for step in steps:
        with suppress(Undefined):
            if step.each:
                step = replace(step, each=tuple(i for i in step.each if model.admits(step, i)))
                if not step.each:
                    continue
            else:
                model.perform(step)
            kept.append(step)
    return tuple(kept)


def _fewer_steps(steps: Steps) -> Iterator[Steps]:
    """Queries go first, as nothing depends on them. Then whole kinds of edit, then runs."""
    queries = [number for number, step in enumerate(steps) if step.each]
    if queries:
        yield steps[: queries[-1] + 1]
    for span in spans(len(queries)):
        dropped = set(queries[span.start : span.stop])
        yield tuple(step for number, step in enumerate(steps) if number not in dropped)
    for call in dict.fromkeys(step.call for step in reversed(steps)):
        yield tuple(step for step in steps if step.call != call)
    yield from deletions(steps)


def _substituted(steps: Sequence[Step], old: str, new: str) -> Steps:
    def swap(argument: Argument) -> Argument:
        if isinstance(argument, tuple):
            return tuple(new if item == old else item for item in argument)
        return new if argument == old else argument

    return tuple(
        replace(step, args=tuple(map(swap, step.args)), each=swap(step.each)) for step in steps
    )


def _simpler_names(steps: Steps) -> Iterator[Steps]:
    """In every step at once, since a collision needs two. The context is a name too."""
    yield tuple(replace(step, name="") for step in steps)
    yield _substituted(steps, "global", "private")
    names = dict.fromkeys(step.name for step in steps if step.name)
    for name in names:
        shorter = [name[:length] for length in nearer_zero(len(name))]
        for simpler in (*shorter, "a" * len(name)):
            yield tuple(replace(s, name=simpler) if s.name == name else s for s in steps)


def _model_after(steps: Steps) -> ListModel:
    model = ListModel()
    for step in steps:
        if not step.each:
            model.perform(step)
    return model


def _other_query(steps: Steps) -> Iterator[Steps]:
    """A faulty edit shows in many queries. Settling on the first gives it one signature."""
    if not steps or not steps[-1].each:
        return
    model = _model_after(steps)
    for call in QUERIES[: QUERIES.index(CALLS[steps[-1].call])]:
        if queries := tuple(model.queries(call, model.nodes.values())):
            yield (*steps[:-1], *queries)


def _simpler_steps(steps: Steps) -> Iterator[Steps]:
    for number, step in enumerate(steps):
        for simpler in (*_plainer_calls(step, steps[:number]), *_smaller_arguments(step)):
            yield replaced(steps, number, simpler)


def _plainer_calls(step: Step, earlier: Steps) -> Iterator[Step]:
    call = CALLS[step.call]
    if step.call in _IN_CONTEXT:
        yield replace(step, call=_IN_CONTEXT[step.call], args=("global", *step.args))
    elif call.makes == "block" and step.call != _APPEND:
        for function in (each.makes for each in earlier if each.call == "LLVMAddFunction"):
            yield replace(step, call=_APPEND, args=(step.args[0], function))
    elif call in BUILDS and step.call != _PLAIN_BUILDS[0]:
        for plain in _PLAIN_BUILDS:
            name = step.name if CALLS[plain].takes_name else ""
            yield Step(plain, step.args[:1], name, step.makes)
        if call in BUILDS[BUILDS.index(CALLS["LLVMBuildBr"]) + 1 :]:
            for target in step.args[1:]:
                yield Step("LLVMBuildBr", (step.args[0], target), makes=step.makes)
    elif step.call.startswith("LLVMPositionBuilder") and step.call != "LLVMPositionBuilderAtEnd":
        for block in (each.makes for each in earlier if CALLS[each.call].makes == "block"):
            yield Step("LLVMPositionBuilderAtEnd", (step.args[0], block))


def _smaller_arguments(step: Step) -> Iterator[Step]:
    if step.name:
        yield replace(step, name="")
    if len(step.each) > 1:
        yield from (replace(step, each=each) for each in deletions(step.each))
    elif step.each and type(step.each[0]) is int:
        yield from (replace(step, each=(index,)) for index in nearer_zero(step.each[0]))
    match step.args:
        case (phi, tuple(values), tuple(blocks)):
            for fewer in zip(deletions(values), deletions(blocks), strict=True):
                yield replace(step, args=(phi, *fewer))
    for place, parameter in enumerate(CALLS[step.call].parameters[: len(step.args)]):
        argument = step.args[place]
        if parameter.literal is int:
            yield replace(step, args=replaced(step.args, place, 0))
        elif isinstance(argument, tuple) and parameter.item and parameter.item.literal is int:
            yield replace(step, args=replaced(step.args, place, (0,) * len(argument)))


def _merged_handles(steps: Steps) -> Iterator[Steps]:
    """Do without one object, by using one of the few made just before it in its place."""
    made: dict[object, list[str]] = {}
    for number, step in enumerate(steps):
        if step.makes:
            alike = made.setdefault(CALLS[step.call].makes, [])
            for other in dict.fromkeys((*alike[:1], *alike[-2:])):
                yield (*steps[:number], *_substituted(steps[number + 1 :], step.makes, other))
            alike.append(step.makes)


def _made_in_place(steps: Steps) -> Iterator[Steps]:
    """Do without a move, by making its block there and then, in any of the functions."""
    makers = {step.makes: step for step in steps if CALLS[step.call].makes == "block"}
    functions = [step.makes for step in steps if step.call == "LLVMAddFunction"]
    for number, step in enumerate(steps):
        place = _MOVED_ARGUMENT.get(step.call)
        maker = None if place is None else makers.get(str(step.args[place]))
        if maker and maker.call in (_APPEND, "LLVMCreateBasicBlockInContext"):
            for function in functions:
                made = replace(maker, call=_APPEND, args=(maker.args[0], function))
                yield tuple(each for each in replaced(steps, number, made) if each is not maker)
