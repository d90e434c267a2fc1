"""Where the reference has a transform or a predicate of its own, to compare with LLVM's."""

from typing import Final, cast

from llconform.cases.declaration import Support
from llconform.cases.exec import ENTRY
from llconform.cases.ir_text import difference
from llconform.cases.outcomes import Level
from llconform.cases.transforms import (
    LOOP_FORMS,
    RUN_PASS,
    LoopForms,
    LoopsInQuestion,
    Transformation,
    Transformed,
)
from llconform.reference.ir.model import Block, Function, Instruction, Module, Phi
from llconform.reference.ir.reader import read_module
from llconform.reference.ir.transforms import Flow
from llconform.strategies.choices import Choices
from llconform.strategies.transforms.golden_cases import generate_golden, generate_loops
from llconform.suites.requirement import Family, Mismatch, Suite, expect_equal
from llconform.suites.transforms.checks import result_of

suite = Suite("transforms")


def _edges(choices: Choices, support: Support) -> Transformation:
    return generate_golden(choices, "break-crit-edges", support.llvm_version, support.features)


def _escapes(choices: Choices, support: Support) -> Transformation:
    features = support.features - {"dead-block"}
    return generate_golden(choices, "lcssa", support.llvm_version, features)


def _loops(choices: Choices, support: Support) -> LoopsInQuestion:
    return generate_loops(choices, support.llvm_version, support.features)


_EDGES: Final = Family("transforms.edges", _edges, golden=30, drawn=5, bulk=30, weight=0.2)
_ESCAPES: Final = Family("transforms.escapes", _escapes, golden=44, drawn=5, bulk=30, weight=0.2)
_LOOPS: Final = Family("transforms.loops", _loops, golden=64, drawn=5, bulk=80, weight=0.2)


@suite.requirement(
    "transforms.break-crit-edges.blocks", Level.EXACT, RUN_PASS["break-crit-edges"], _EDGES
)
def splits_as_llvm_does(case: Transformation, answer: Transformed, expected: Transformed) -> None:
    """Each critical edge, and no other, gets a block right after its source, named after both ends.
    From LLVM 16 that includes the edges of a `callbr`.
    """
    result_of(case, answer)
    version = case.result_version
    modules = [read_module(each.text, version) for each in (expected, answer)]
    if texts := difference(modules[0], modules[1], version):
        raise Mismatch("break-crit-edges.blocks", "the edges are split in another way", *texts)


def _through_new_phis(users: list[Instruction], old: set[str]) -> list[Instruction]:
    """The users and, again and again, the new phis that these use."""
    found = users.copy()
    for user in found:
        phis = (each for each in user.operands if isinstance(each, Phi) and each.name not in old)
        found += dict.fromkeys(phi for phi in phis if phi not in found)
    return found


def _closes(flow: Flow, phi: Instruction) -> bool:
    """Whether it takes a value out of a loop. Others only join paths, and some do so needlessly."""
    homes = (each.parent for each in phi.operands if isinstance(each, Instruction) and each.parent)
    loops = filter(None, map(flow.innermost, homes))
    return not all(flow.contains(loop, cast(Block, phi.parent)) for loop in loops)


def _closing_phis(case: Transformation, result: Module) -> list[str]:
    """The new ones that have a use, each as the original value that it carries, and its block."""
    before, after = (cast(Function, each.get(ENTRY)) for each in (case.shared_module, result))
    flow, old = Flow(after), {each.name for each in before.instructions()} - {""}
    users = [op for op in after.instructions() if not isinstance(op, Phi) or op.name in old]
    return sorted(
        {
            f"%{value.name} in %{cast(Block, phi.parent).name}"
            for phi in _through_new_phis(users, old)[len(users) :]
            if _closes(flow, phi)
            for carrier in _through_new_phis([phi], old)
            for value in carrier.operands
            if isinstance(value, Instruction) and value.name in old
        }
    )


def _has_no_dead_block(case: Transformation) -> bool:
    """LLVM adds phis for the edges from dead blocks, in no fixed way."""
    return "dead-block" not in case.features()


@suite.requirement(
    "transforms.lcssa.phis", Level.EXACT, RUN_PASS["lcssa"], _ESCAPES, concerns=_has_no_dead_block
)
def closes_as_llvm_does(case: Transformation, answer: Transformed, expected: Transformed) -> None:
    """A value is closed in just the exit blocks through which it reaches a use."""
    actual, right = (_closing_phis(case, result_of(case, each)) for each in (answer, expected))
    expect_equal("lcssa.phis", "new phis", actual=actual, expected=right)


def _headers_with(form: str, answer: LoopForms) -> list[int]:
    return sorted(loop.header for loop in answer.loops if getattr(loop, form))


def _compare(form: str, answer: LoopForms, expected: LoopForms) -> None:
    actual, right = (sorted(loop.header for loop in each.loops) for each in (answer, expected))
    expect_equal("loop-forms.headers", "loop headers", actual=actual, expected=right)
    actual, right = _headers_with(form, answer), _headers_with(form, expected)
    expect_equal(f"loop-forms.{form}", f"{form} loops", actual=actual, expected=right)


def _needs_no_convention(case: LoopsInQuestion) -> bool:
    return not case.features() & {"dead-block", "callbr"}


@suite.requirement(
    "transforms.loop-forms.lcssa", Level.CORE, LOOP_FORMS, _LOOPS, concerns=_needs_no_convention
)
def knows_lcssa(case: LoopsInQuestion, answer: LoopForms, expected: LoopForms) -> None:
    """A loop is in LCSSA form if its values leave it only through phis in its exit blocks."""
    _compare("lcssa", answer, expected)


@suite.requirement(
    "transforms.loop-forms.simplified",
    Level.CORE,
    LOOP_FORMS,
    _LOOPS,
    concerns=_needs_no_convention,
)
def knows_simplified(case: LoopsInQuestion, answer: LoopForms, expected: LoopForms) -> None:
    """A loop is in loop-simplify form if it has a preheader, one back edge and dedicated exits."""
    _compare("simplified", answer, expected)


@suite.requirement("transforms.loop-forms.conventions", Level.EXACT, LOOP_FORMS, _LOOPS)
def follows_llvm(case: LoopsInQuestion, answer: LoopForms, expected: LoopForms) -> None:
    """A use in a dead block does not break LCSSA form, but an edge from one counts as any other.
    From LLVM 18, a block that ends in `callbr` is no preheader.
    """
    _compare("lcssa", answer, expected)
    _compare("simplified", answer, expected)
