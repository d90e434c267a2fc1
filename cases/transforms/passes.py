"""The default passes, one row each, and how a pipeline names them."""

import re
from dataclasses import dataclass
from typing import Final

from llconform.cases.transforms.pipeline_syntax import bare_name, passes_of, renamed

#: Until LLVM 22 added `callbr`, the passes that build guard blocks knew no branch but `br`.
_BEYOND_BRANCHES: Final = frozenset(
    ("switch", "indirectbr", "invoke", "resume", "catchswitch", "catchret", "cleanupret")
)
_GUARDS_CALLBR_SINCE: Final = 22
#: From this version a bare `instcombine` aborts unless one round was enough. That serves its tests.
_CHECKS_FIXPOINT_SINCE: Final = 18
_NO_FIXPOINT_CHECK: Final = "instcombine<no-verify-fixpoint>"
_WRAPPED: Final = re.compile(r"(?:module|function|loop|loop-mssa)\(([^,]*)\)")
GPU_TRIPLE: Final = "amdgcn-amd-amdhsa"


@dataclass(frozen=True)
class Pass:
    #: The pass, with any parameters, as a pipeline names it.
    spelling: str
    #: Its source of modules: a key of `strategies.transforms.profiles.PROFILES`.
    profile: str
    #: Keys of `suites.transforms.postconditions.POSTCONDITIONS`, between spaces.
    postconditions: str = ""
    #: What follows its name in its requirements' ids, if it has more rows than one.
    variant: str = ""
    is_loop_pass: bool = False
    #: It supports no terminators but `br`, `ret` and `unreachable`.
    wants_branches: bool = False
    #: Those with the most rules to get wrong have more cases.
    weight: float = 1

    @property
    def name(self) -> str:
        return _pass_name(self.spelling)

    @property
    def family(self) -> str:
        return ".".join(filter(None, ("transforms", self.name, self.variant)))

    @property
    def pipelines(self) -> list[str]:
        """A loop pass takes other paths when it has MemorySSA to keep up to date."""
        if self.is_loop_pass:
            return [f"loop({self.spelling})", f"loop-mssa({self.spelling})"]
        return [self.spelling]

    def refused_terminators(self, version: int) -> frozenset[str]:
        if not self.wants_branches:
            return frozenset()
        return _BEYOND_BRANCHES.union(["callbr"] * (version < _GUARDS_CALLBR_SINCE))


def _pass_name(spelling: str) -> str:
    return bare_name(spelling).removesuffix("-to-vector")


_SIMPLIFIED: Final = "preheaders latches dedicated-exits"
#: The adaptor puts loops in both forms, and a loop pass must keep them so.
_LOOP_FORMS: Final = f"closes-loops {_SIMPLIFIED}"

ROWS: Final = (
    Pass("break-crit-edges", "many-edges", "splits-edges"),
    Pass("lcssa", "loop-nests", "closes-loops keeps-cfg", weight=1.5),
    Pass("loop-simplify", "cycles", _SIMPLIFIED),
    Pass("loop-rotate", "while-loops", _LOOP_FORMS, is_loop_pass=True),
    Pass("simple-loop-unswitch", "invariant-exits", _LOOP_FORMS, is_loop_pass=True),
    Pass("simple-loop-unswitch<nontrivial>", "invariant-branches", _LOOP_FORMS, "nontrivial", True),
    Pass("indvars", "counted-loops", _LOOP_FORMS, is_loop_pass=True),
    Pass("fix-irreducible", "irreducible", "is-reducible", wants_branches=True),
    Pass("unify-loop-exits", "many-exits", "unifies-exits", wants_branches=True),
    Pass("simplifycfg", "branches", "removes-dead-blocks", weight=1.5),
    Pass("mem2reg", "stack-variables", "promotes-variables keeps-cfg"),
    Pass("sroa", "stack-objects", "promotes-variables", weight=1.5),
    Pass("instcombine", "arithmetic", "keeps-cfg", weight=2),
    Pass("gvn", "redundancy", weight=1.5),
    Pass("amdgpu-promote-alloca-to-vector", "kernel-arrays", variant="vector"),
    Pass("amdgpu-promote-alloca", "kernel-objects", variant="local-memory"),
)
#: By name. The rows of one pass have the same preconditions and postconditions.
PASSES: Final = {each.name: each for each in ROWS}


def passes_in(pipeline: str) -> list[Pass]:
    """The default passes that it names."""
    return [PASSES[name] for name in map(_pass_name, passes_of(pipeline)) if name in PASSES]


def refused_terminators(pipeline: str, version: int) -> frozenset[str]:
    return frozenset().union(*(each.refused_terminators(version) for each in passes_in(pipeline)))


def subject_of(pipeline: str) -> str:
    """The name of its only pass, without adaptors and parameters; or else all of it."""
    inner = pipeline
    while wrapped := _WRAPPED.fullmatch(inner):
        inner = wrapped[1]
    name = _pass_name(inner) if passes_of(inner) == [inner] else ""
    return name if name in PASSES else inner.replace(_NO_FIXPOINT_CHECK, "instcombine")


def needs_gpu(pipeline: str) -> bool:
    return any(name.startswith("amdgpu-") for name in passes_of(pipeline))


def as_run_by(pipeline: str, version: int) -> str:
    """The pipeline with `instcombine` as compilers run it."""
    if version < _CHECKS_FIXPOINT_SINCE:
        return pipeline
    return renamed(pipeline, {"instcombine": _NO_FIXPOINT_CHECK})
