"""A user's own `.ll` files, as cases of `text` and `verify`. The reference says what is right."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from llconform.cases.declaration import Support
from llconform.cases.errors import UsageError
from llconform.cases.ir_text import IRText
from llconform.cases.outcomes import Level
from llconform.cases.stored import reading
from llconform.cases.text import Reprinted, Source
from llconform.cases.verify import Candidate
from llconform.reference.ir.checking import Acceptance, check_text
from llconform.suites.reprinting import check_reprint
from llconform.suites.requirement import Family, Mismatch, Profile, Requirement, Suite

_MOST_NAMED = 5


class _Files(NamedTuple):
    """Texts by their paths, and the paths that the reference cannot judge."""

    valid: dict[str, str]
    invalid: dict[str, str]
    unjudged: list[str]


@cache
def _paths(corpus: tuple[str, ...]) -> list[Path]:
    paths: list[Path] = []
    for root in map(Path, corpus):
        found = sorted(filter(Path.is_file, root.rglob("*.ll"))) if root.is_dir() else [root]
        if not found:
            raise UsageError(f"--corpus {root} has no .ll files")
        paths += found
    return paths


@cache
def _files(corpus: tuple[str, ...], version: int) -> _Files:
    files = _Files({}, {}, [])
    for path in _paths(corpus):
        name = str(path).encode(errors="backslashreplace").decode()
        with reading(path):
            content = path.read_bytes()
        try:
            text = content.decode()
        except UnicodeDecodeError:  # Adapters are given only UTF-8.
            files.unjudged.append(name)
            continue
        verdict = check_text(text, version).verdict
        if verdict is Acceptance.UNSUPPORTED:
            files.unjudged.append(name)
        else:
            (files.valid if verdict is Acceptance.VALID else files.invalid)[name] = text
    return files


def _cases(
    kind: type[IRText], corpus: tuple[str, ...], support: Support, _: Profile
) -> Iterator[IRText]:
    files = _files(corpus, support.llvm_version)
    for path, text in (files.valid | files.invalid if kind is Candidate else files.valid).items():
        yield kind(text=text, llvm_version=support.llvm_version, origin=path)


def _left_out(kind: type[IRText], corpus: tuple[str, ...], support: Support) -> str:
    files = _files(corpus, support.llvm_version)
    beyond = [
        case.origin
        for case in (
            _cases(kind, corpus, support, Profile.QUICK)
            if support.lacks or support.lacks_in_ir or support.limits
            else ()
        )
        if not support.covers(case)
    ]
    groups = {
        "are not UTF-8, or the reference cannot judge them": files.unjudged,
        "are invalid, which only `verify` tests": [] if kind is Candidate else [*files.invalid],
        "are beyond what it declares": beyond,
    }
    return "; ".join(
        f"{len(paths)} of the files {why}: {', '.join(paths[:_MOST_NAMED])}"
        + ", ..." * (len(paths) > _MOST_NAMED)
        for why, paths in groups.items()
        if paths
    )


def _never_generated(*_: object) -> NoReturn:
    raise TypeError("a user's files are not generated")


def _keeps_the_module(source: Source, answer: Reprinted) -> None:
    if answer.text is None:
        error = answer.error or ""
        raise Mismatch("reprint.rejects", "valid text is rejected", "accepted", error, error=error)
    check_reprint(source.text, answer.text, source.llvm_version)


def _is_at(level: Level, suite: Suite, case: Candidate) -> bool:
    """A file is judged at the level of the rule that it breaks."""
    rule = suite.requirements.get(f"verify.{case.fault}")
    return (rule.level if rule else Level.CORE) is level


def _family(
    name: str, kind: type[IRText], like: Family[Any], corpus: tuple[str, ...]
) -> Family[Any]:
    return Family(
        name,
        _never_generated,
        golden=0,
        drawn=0,
        bulk=0,
        exhaustive=partial(_cases, kind, corpus),
        weight=0,
        feature_examples=like.feature_examples,
        left_out=partial(_left_out, kind, corpus),
    )


def _of_text(suite: Suite, corpus: tuple[str, ...]) -> Iterator[Requirement[Any, Any]]:
    parse, read = suite.requirements["text.bare.parse"], suite.requirements["text.bare.read"]
    family, subject = _family("text.corpus", Source, parse.family, corpus), "A valid file of yours"
    yield replace(parse, id="text.corpus.parse", family=family, statement=f"{subject} is accepted.")
    statement = f"{subject} is printed back as the same module."
    yield replace(
        read, id="text.corpus.read", family=family, statement=statement, check=_keeps_the_module
    )


def _of_verify(suite: Suite, corpus: tuple[str, ...]) -> Iterator[Requirement[Any, Any]]:
    like = suite.requirements["verify.accepts.types"].family
    family = _family("verify.corpus", Candidate, like, corpus)
    for level, id, statement in (
        (Level.CORE, "verify.corpus.core", "A file of yours is accepted just if it is valid."),
        (Level.EXACT, "verify.corpus.exact", "One that breaks a rule of LLVM's own is rejected."),
    ):
        yield replace(
            suite.requirements["verify.corners"],
            id=id,
            statement=statement,
            level=level,
            family=family,
            concerns=partial(_is_at, level, suite),
            controls=None,
        )


_BY_SUITE: dict[str, Callable[[Suite, tuple[str, ...]], Iterator[Requirement[Any, Any]]]] = {
    "text": _of_text,
    "verify": _of_verify,
}


@cache
def requirements_on(suite: Suite, corpus: tuple[str, ...]) -> list[Requirement[Any, Any]]:
    """Their ids are the same for any files, or none, so that findings can be replayed."""
    _paths(corpus)
    return list(_BY_SUITE[suite.name](suite, corpus)) if suite.name in _BY_SUITE else []
