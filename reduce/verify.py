"""Reducing a module that may be invalid, so that it breaks the same rule and no other."""

from collections.abc import Iterator
from functools import cache

from msgspec.structs import replace

from llconform.cases.ir_text import IRText
from llconform.cases.verify.candidate import Candidate
from llconform.cases.verify.diagnosis import diagnose
from llconform.cases.verify.fixtures import fixtures_of
from llconform.cases.verify.rules import group_of
from llconform.reduce.cases import Stage, plain_stage, reduces_in_stages
from llconform.reduce.ir import module_stages
from llconform.reduce.ir.complexity import Complexity
from llconform.reference.ir.model.versions import RELEASES
from llconform.reference.ir.verifier import verify


@cache
def simplest_fixtures(rule: str, version: int) -> tuple[str, ...]:
    """The small modules that break a rule, the simplest first."""
    group = group_of(rule)
    texts = {
        each.text(version)
        for each in (fixtures_of(group) if group else ())
        if each.rule == rule and each.breaks_rule and version in each.versions
    }
    return tuple(sorted(texts, key=lambda it: Complexity(IRText(text=it, llvm_version=version))))


@reduces_in_stages(Candidate)
def _stages(case: Candidate) -> list[Stage[Candidate]]:
    """The fixtures of its fault come first, and reduction ends among them.

    So a verifier that lacks a rule gets the same finding, whichever case showed that.
    """
    versions = {case.llvm_version, *set(RELEASES).intersection(case.llvm_versions())}

    def is_alike(other: Candidate) -> bool:
        return all(diagnose(other.text, each).agrees_with(case.diagnosis) for each in versions)

    def finish(simpler: Candidate) -> Iterator[Candidate]:
        faults = {each.rule for each in verify(simpler.shared_module, case.llvm_version)}
        if faults == case.diagnosis.faults and is_alike(simpler):
            yield simpler

    fixtures = simplest_fixtures(case.fault, case.llvm_version) if case.fault else ()
    is_fixture = case.text in fixtures
    earlier = fixtures[: fixtures.index(case.text)] if is_fixture else fixtures
    first = plain_stage(lambda: filter(is_alike, (replace(case, text=text) for text in earlier)))
    return [first] if is_fixture else [first, *module_stages(case, finish)]
