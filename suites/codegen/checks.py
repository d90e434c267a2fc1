"""Judging an object file: it is linked once, and each of its programs is run on each input."""

import re
import shlex
import signal
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from llconform.cases.codegen import Compilation, Compiled, Program
from llconform.cases.codegen.callers import CALLER, prefixes
from llconform.cases.codegen.portability import obstacles
from llconform.cases.exec.values import shown
from llconform.cases.messages import without_quotations
from llconform.reference.ir.layout import DataLayout, DataLayoutError
from llconform.reference.ir.model import Alloca, GetElementPtr, Type
from llconform.suites.codegen.emulator_faults import may_be_misemulated
from llconform.suites.codegen.objects import Undecided
from llconform.suites.codegen.running.abis import Abi, abi_of
from llconform.suites.codegen.running.elf import Architecture, Elf, NotElf
from llconform.suites.codegen.running.linking import DoesNotLink, Executable, link
from llconform.suites.codegen.running.process import Process
from llconform.suites.codegen.running.tools import launchers, missing_tools
from llconform.suites.codegen.runs import Difference, RegisterNotRestored, Run
from llconform.suites.requirement import Declined, Inconclusive, Mismatch, Vacuous

_SYMBOL: Final = re.compile(r"(?!\.L)[\w.$]+", re.ASCII)
_COMPLAINT: Final = re.compile(r"Bad machine code: (.*?) \*\*\*")
#: Skipping it only makes it select as at -O0, and all of lowering is its work.
_SELECTION: Final = re.compile(r"Instruction Selection|^\w+-isel$")
#: So many of a bundle's programs must be decided for it to count.
_ENOUGH: Final = 0.75


@dataclass
class Judgement:
    #: Why there is no executable.
    refusal: Mismatch | None = None
    difference: Mismatch | None = None
    #: How many programs were right on some input, and wrong on none.
    decided: int = 0
    #: Why some run could not be judged.
    undecided: str = ""


def compiles(case: Compilation, answer: Compiled) -> None:
    if answer.error and any(_may_be_refused(case, each) for each in case.programs):
        raise Inconclusive
    if refusal := judgement(case, answer).refusal:
        raise refusal


def runs_right(case: Compilation, answer: Compiled) -> None:
    if not (count := sum(bool(each.inputs) for each in case.programs)):
        raise Vacuous
    if missing_tools(case.target):
        raise Declined
    found = judgement(case, answer)
    if found.difference:
        raise found.difference
    if found.decided < _ENOUGH * count:
        raise Inconclusive(found.undecided)


def _may_be_refused(case: Compilation, program: Program) -> bool:
    return bool(obstacles(program.text, program.shared_module, case.target, program.llvm_version))


def judgement(case: Compilation, answer: Compiled) -> Judgement:
    """Made once for all who ask."""
    made: dict[bytes, Judgement] = vars(answer).setdefault("judgements", {})
    if case.digest() not in made:
        made[case.digest()] = _judged(case, answer)
    return made[case.digest()]


def _judged(case: Compilation, answer: Compiled) -> Judgement:
    def refused(aspect: str, what: str, said: str, blame: str) -> Judgement:
        message = f"{what}\nunder: {case.command()}"
        return Judgement(Mismatch(f"{case.subject()}.{aspect}", message, "", said, blame=blame))

    if answer.invalid:
        complaint = _COMPLAINT.search(answer.invalid)
        blame = without_quotations(complaint[1] if complaint else answer.invalid)
        blame += f", after {answer.last_pass}" * bool(answer.last_pass)
        return refused("verifier", f"the machine code is invalid: {blame}", answer.invalid, blame)
    if answer.error:
        blame = without_quotations(answer.error)
        return refused("refusal", "a valid module is refused", answer.error, blame)
    is_run = any(each.inputs for each in case.programs) and not missing_tools(case.target)
    # A user's triple may have another format than ELF.
    if answer.object and not is_run and case.triple != case.target.triple:
        return Judgement()
    try:
        elf = Elf(answer.object)
        abi = abi_of(case, elf.flags)
        # The linker takes its target from the object, so it would not complain.
        if elf.architecture != (due := Architecture(abi.machine, abi.word, abi.order)):
            raise DoesNotLink(f"it is for another architecture: {elf.architecture}, not {due}")
        if not is_run:
            return Judgement()
        with tempfile.TemporaryDirectory(prefix="llconform-") as folder:
            executable = _linked(case, answer, elf, abi, Path(folder))
            return _run_all(case, answer, executable, abi)
    except (NotElf, DoesNotLink) as error:
        blame = without_quotations(re.sub(r"case\.o:\(.*?\): |; references .*", "", str(error)))
        return refused("link", "the object file does not link", str(error), blame)


def _members(case: Compilation) -> Iterator[tuple[Program, str]]:
    return zip(case.programs, prefixes(len(case.programs)), strict=True)


def _linked(case: Compilation, answer: Compiled, elf: Elf, abi: Abi, folder: Path) -> Executable:
    """All that is undefined gets a stub, unless the object should have defined it."""
    variables: dict[str, tuple[int, int]] = {}
    owed: set[str] = set()
    for program, prefix in _members(case):
        module = program.shared_module
        layout = DataLayout.parse(module.data_layout, program.llvm_version)
        for each in module.variables:
            if each.is_declaration:
                align = each.align or layout.abi_alignment(each.value_type)
                variables[prefix + each.name] = layout.alloc_size(each.value_type), align
        defined = [each for each in module.global_values() if not each.is_declaration]
        owed.update(prefix + each.name for each in defined)
        exported = [each.name for each in defined if not each.linkage.is_local]
        for name in exported + [CALLER] * bool(program.inputs):
            if prefix + name not in elf.defined:
                raise DoesNotLink(f"undefined symbol: '{prefix}{name}', which `ir` defines")
    names = (name for name in elf.undefined if name not in owed and name not in variables)
    return link(answer.object, abi, list(filter(_SYMBOL.fullmatch, names)), variables, folder)


def _run_all(case: Compilation, answer: Compiled, executable: Executable, abi: Abi) -> Judgement:
    found = Judgement()
    if not (ways := launchers(case.target, case.cpu)):
        return Judgement(undecided=f"it needs {case.target.emulator}")
    with ExitStack() as running:
        process = running.enter_context(Process(ways[0], executable.path, abi))
        for program, prefix in _members(case):
            if not lies_alike(program, answer.data_layout):
                found.undecided = "the code is for another data layout"
                continue
            is_decided = False
            for input, behaviour in zip(program.inputs, program.behaviours, strict=True):
                try:
                    run = Run(case, program, prefix, input, behaviour, executable)
                    run.check(process, abi)
                    is_decided = True
                except Undecided as why:
                    found.undecided = str(why)
                    if not process.is_waiting:
                        process = running.enter_context(Process(ways[0], executable.path, abi))
                except Difference as difference:
                    aspect = _aspect_at_fault(case, run, difference, executable, abi)
                    if aspect == "run" and may_be_misemulated(case, answer.object, program, input):
                        aspect = None
                    if aspect:
                        program.suspect()
                        what = f"@{prefix}{program.entry} on {shown(input)}"
                        return Judgement(None, _mismatch(case, answer, aspect, what, difference))
                    found.undecided = "the fault may be the emulator's"
                    process.close()
                    process = running.enter_context(Process(ways[0], executable.path, abi))
            found.decided += is_decided
    return found


def _aspect_at_fault(
    case: Compilation, run: Run, difference: Difference, executable: Executable, abi: Abi
) -> str | None:
    """By a second run, on the emulator's newest model. None if the compiler may be right.

    Code that is right there has an instruction that its own CPU lacks, or else has met a fault of
    the emulator.
    """
    is_illegal = difference.signal == signal.SIGILL
    if is_illegal and not _is_modelled(case):
        return None
    for launcher in launchers(case.target, case.cpu)[1:]:
        with Process(launcher, executable.path, abi) as process, suppress(Difference):
            with suppress(Undecided):
                run.check(process, abi)
            return "instruction" if is_illegal else None
    return "registers" if isinstance(difference, RegisterNotRestored) else "run"


def _is_modelled(case: Compilation) -> bool:
    """Whether the table says that the code has only instructions that can be run."""
    target = case.target
    if not (cpu := target.cpu(case.cpu)):
        return False
    listed = ",".join([cpu.attributes, *target.variants]).split(",")
    return all(each in listed or each.startswith("-") for each in case.attributes.split(","))


def _mismatch(
    case: Compilation, answer: Compiled, aspect: str, what: str, wrong: Difference
) -> Mismatch:
    lines = [f"miscompilation of {what}: {wrong}", f"under: {case.command()}"]
    if launcher := launchers(case.target, case.cpu)[0]:
        lines.append(f"run by: {shlex.join([Path(launcher[0]).name, *launcher[1:]])}")
    if aspect == "instruction":
        lines.append(f"it has an instruction that {case.cpu} lacks, and a later CPU runs it")
    if answer.last_pass:
        lines.append(f"the last pass that it takes: {answer.last_pass}")
    elif case.pass_limit == 0:
        lines.append("it takes no pass that can be skipped")
    blame = "" if _SELECTION.search(answer.last_pass) else answer.last_pass
    at_fault = f"{case.subject()}.{aspect}"
    return Mismatch(at_fault, "\n".join(lines), wrong.expected, wrong.actual, blame=blame)


def lies_alike(program: Program, used: str) -> bool:
    """Whether the types that the program keeps in memory are laid out as the interpreter took."""
    module, version = program.shared_module, program.llvm_version
    if not used:
        return True
    try:
        stated, actual = (DataLayout.parse(each, version) for each in (module.data_layout, used))
    except DataLayoutError:
        return False
    types: set[Type] = {each.value_type for each in module.variables}
    for op in module.instructions():
        if isinstance(op, Alloca | GetElementPtr):
            types.add(op.allocated_type if isinstance(op, Alloca) else op.source_type)
    return stated.big_endian == actual.big_endian and all(
        _is_placed_alike(each, stated, actual) for each in types
    )


def _is_placed_alike(type: Type, one: DataLayout, other: DataLayout) -> bool:
    first, second = ((it.alloc_size(type), it.abi_alignment(type)) for it in (one, other))
    parts = type.subtypes if type.is_aggregate else ()
    return first == second and all(_is_placed_alike(each, one, other) for each in parts)
