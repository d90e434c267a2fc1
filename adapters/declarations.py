"""Checks a declaration as it is read, and puts it in the form that the kit relies on."""

from msgspec.structs import replace

from llconform.cases.case import EVERY_LLVM, NEWEST_LLVM, OLDEST_LLVM
from llconform.cases.declaration import Declaration, lackable
from llconform.cases.errors import UsageError
from llconform.cases.vocabularies import operation_named, suite_of, unknown_name, vocabulary


def mistake_in(declaration: Declaration) -> str | None:
    """A misspelt name or an impossible number would silently change what is tested."""
    try:
        _check_names(declaration)
    except UsageError as error:
        return f"there is an {error}"
    newest, oldest = declaration.llvm_version, declaration.oldest_llvm_version
    if newest not in EVERY_LLVM:
        return f"`llvm_version` is {newest}, which is no major version of LLVM"
    if oldest is not None and not EVERY_LLVM.start <= oldest <= newest:
        return f"`oldest_llvm_version` is {oldest}, and must be from 1 to `llvm_version`, {newest}"
    if declaration.passes and "transforms.pipeline" not in declaration.operations:
        return "there are `passes`, but no operation `transforms.pipeline` to run them"
    negative = (name for name, limit in declaration.limits.items() if limit < 0)
    return next((f"the limit {name!r} is negative" for name in negative), None)


def accepted(declaration: Declaration) -> Declaration:
    """With names that are safe in a log, and only versions of LLVM that the kit has cases for."""
    newest, oldest = declaration.llvm_version, declaration.oldest_llvm_version
    return replace(
        declaration,
        name=_one_line(declaration.name),
        version=_one_line(declaration.version),
        llvm_version=_nearest_known(newest),
        oldest_llvm_version=oldest and _nearest_known(oldest),
        declared_llvm_version=None if _nearest_known(newest) == newest else newest,
    )


def _nearest_known(version: int) -> int:
    return min(max(version, OLDEST_LLVM), NEWEST_LLVM)


def _one_line(text: str) -> str:
    """A name may start a line itself, where CI systems take `::` and `##` for a command."""
    escaped = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text.strip())
    return escaped.lstrip(":# ").replace("##", "# #")


def _check_names(declaration: Declaration) -> None:
    for name in declaration.operations:
        operation_named(name)
    for suite in declaration.as_ir:
        vocabulary(suite)
    for kind, names, known in (
        ("feature", declaration.features, lambda suite: vocabulary(suite).features),
        ("feature", declaration.lacks, lackable),
        ("limit", tuple(declaration.limits), lambda suite: vocabulary(suite).limits),
    ):
        for name in names:
            table = known(suite := suite_of(name))
            if name.partition(".")[2] not in table:
                raise unknown_name(kind, name, (f"{suite}.{each}" for each in table))
