"""`report.md`: a finding about a pass, as a bug tracker wants it."""

import os
import re
import shlex
import subprocess
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from enum import StrEnum
from functools import cache, lru_cache
from typing import Final

from msgspec.structs import replace

from llconform.adapters.implementation import Supervision
from llconform.adapters.llvm.installs import installed
from llconform.cases.declaration import Declaration
from llconform.cases.errors import CannotTest
from llconform.cases.findings import Finding, Signature
from llconform.cases.outcomes import Outcome
from llconform.cases.transforms import Transformation, Transformed
from llconform.cases.transforms.opt_flags import spellings
from llconform.cases.transforms.pipeline_syntax import renamed
from llconform.engine.judge import Failure, NoFailure, judge
from llconform.reference.ir.checking import check_text
from llconform.reference.ir.execution import Verdict
from llconform.reference.ir.model import AttributeList, Function
from llconform.reference.ir.printer import InexpressibleError, print_module
from llconform.reports.markdown import escaped, fenced
from llconform.strategies.inputs import Pair
from llconform.suites.catalogue import requirement_named
from llconform.validation.explanation import explained

#: A reduced case takes `opt` a few hundredths of a second.
_SECONDS: Final = 3
_INVALID: Final = re.compile(r"LLVM ERROR: Broken (module|function) found")
_TITLES: Final = {
    "meaning": "miscompiles",
    "validity": "leaves invalid IR",
    Outcome.CRASH: "crashes",
    Outcome.TIMEOUT: "hangs",
}


class Status(StrEnum):
    FAILS = "It fails in LLVM"
    PASSES = "It does not fail in LLVM"
    UNTRIED = "It could not be tried in LLVM"


_Run = Transformed | Status


def bug_report(finding: Finding, declaration: Declaration, supervision: Supervision) -> str:
    """With the releases that have the bug, if it is LLVM's."""
    case, signature = finding.typed_case(), finding.signature
    assert isinstance(case, Transformation)
    options = supervision.llvm_options
    plugins = [f"-load-pass-plugin={each}" for each in supervision.pass_plugins]
    aspect = signature.at_fault.rpartition(".")[2]
    what = _TITLES.get(signature.outcome) or _TITLES.get(aspect, "breaks a postcondition")
    said = signature.blame or signature.error
    parts = [
        f"# {escaped(case.subject())} {what}" + f": {escaped(said)}" * bool(said),
        f"With {escaped(declaration.name)} {escaped(declaration.version)}:",
        fenced(shlex.join(["opt", *plugins, *options, *shlex.split(case.command())[1:]]), "sh"),
        fenced(case.text.strip("\n"), "llvm"),
        *(["It gives:", fenced(finding.actual.strip("\n"), "llvm")] if finding.actual else []),
        fenced(_explanation(case, finding) or finding.message),
    ]
    # A plugin is built for one release.
    if declaration.name == "LLVM" and finding.shrunk and not (finding.is_known or plugins):
        by_status = defaultdict(list)
        for version, status in statuses(finding.requirement, case, signature, options).items():
            by_status[status].append(str(version))
        parts.append(" ".join(f"{s} {', '.join(by_status[s])}." for s in Status if by_status[s]))
    if case.origin:
        parts.append(f"It was found by mutating {escaped(case.origin)}.")
    return "\n\n".join(filter(None, parts)) + "\n"


def _explanation(case: Transformation, finding: Finding) -> str:
    result = check_text(finding.actual, case.result_version).module
    source, target = case.shared_module.get(case.entry), result and result.get(case.entry)
    if isinstance(source, Function) and isinstance(target, Function):
        pair = Pair(source, target, case.llvm_version)
        for input in case.inputs:
            if (found := pair.judge(input)).verdict is Verdict.NO:
                return explained(pair, input, found.why)
    return ""


@cache
def _optimisers() -> dict[int, str]:
    tools = {each.version: each.tool("opt") for each in installed()}
    return {version: str(tool) for version, tool in tools.items() if tool.exists()}


@lru_cache(maxsize=256)
def statuses(
    requirement: str, case: Transformation, signature: Signature, options: tuple[str, ...] = ()
) -> dict[int, Status]:
    """In each installed release, by its own `opt`, for which no driver has to be built."""
    cases = {version: for_release(case, version) for version in _optimisers()}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda it: it and _run(it, signature, options), cases.values()))
    return {
        version: _status(requirement, each, result)
        for (version, each), result in zip(cases.items(), results, strict=True)
    }


def for_release(case: Transformation, version: int) -> Transformation | None:
    """None if that release has no words for it."""
    module = case.module()
    for function in module.functions:
        if function.is_intrinsic:  # Each release gives them its own.
            function.attributes = AttributeList()
    try:
        text = print_module(module, version)
    except InexpressibleError:
        return None
    if check_text(text, version).module is None:
        return None
    pipeline = renamed(case.pipeline, spellings(version))
    return replace(case, text=text, llvm_version=version, last_llvm_version=None, pipeline=pipeline)


def _run(case: Transformation, signature: Signature, options: tuple[str, ...]) -> _Run:
    """A release that fails in another way has another bug, which may hide this one."""
    opt = _optimisers()[case.llvm_version]
    try:
        done = subprocess.run(
            [opt, "-S", f"-passes={case.pipeline}", *options, *case.options],
            input=case.text,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_SECONDS,
            env=os.environ | {"LLVM_DISABLE_SYMBOLIZATION": "1"},
        )
    except subprocess.TimeoutExpired:  # A busy machine can be that slow.
        return Status.FAILS if signature.outcome is Outcome.TIMEOUT else Status.UNTRIED
    except (OSError, ValueError):  # The latter for a null byte in a file's pipeline.
        return Status.UNTRIED
    if done.returncode:
        is_invalid = _INVALID.search(done.stderr) is not None
        is_crash = done.returncode < 0 and not is_invalid
        was_invalid = signature.at_fault.endswith(".validity")
        is_same = is_invalid if was_invalid else is_crash and signature.outcome is Outcome.CRASH
        return Status.FAILS if is_same else Status.UNTRIED
    return Transformed(done.stdout)


def _status(requirement: str, case: Transformation | None, result: object) -> Status:
    if case is None or not isinstance(result, Transformed):
        return result if isinstance(result, Status) else Status.UNTRIED
    try:
        verdict = judge(requirement_named(requirement), case, result, lambda: result)
    except CannotTest:  # A note on another release must not end the run.
        return Status.UNTRIED
    if isinstance(verdict, Failure):
        return Status.FAILS
    passing = NoFailure.PASS, NoFailure.IRRELEVANT, NoFailure.ABSTAINED
    return Status.PASSES if verdict in passing else Status.UNTRIED
