"""`llvmlite.binding`: the LLVM that llvmlite embeds, which is built with assertions."""

from collections.abc import Callable
from importlib.metadata import version
from typing import Any

from llvmlite import binding as llvm  # type: ignore[import-untyped]

from llconform.adapters.adapter import Adapter, Unsupported, answers
from llconform.adapters.libraries.llvmlite_binding import folding, jit, layouts, modules, passes
from llconform.cases import codegen, fold, gep, text, transforms, verify
from llconform.cases.exec import RUN, Execution, Runs
from llconform.cases.gep.addresses import GepCase, GepTypes, Offset, OffsetCase
from llconform.cases.gep.layouts import LayoutCase, Validity
from llconform.cases.gep.sizes import Alignments, FieldOffsets, Sizes, StructCase, TypeCase


class Library(Adapter):
    name = "llvmlite-binding"
    version = f"{version('llvmlite')} (LLVM {'.'.join(map(str, llvm.llvm_version_info))})"
    llvm_version = llvm.llvm_version_info[0]
    #: `TargetData` gives only sizes that are fixed.
    lacks = ("gep.scalable-vector",)
    passes = passes.PASSES

    def handlers(self) -> dict[str, Callable[[Any], Any]]:
        own = (each for name, each in transforms.RUN_PASS.items() if name in self.passes)
        handlers = super().handlers() | {each.name: self.pipeline for each in own}
        return handlers | {each.name: self.folded for each in fold.VOCABULARY.operations}

    @answers(text.PARSE)
    def parse(self, source: text.Source) -> text.Parsed:
        try:
            modules.parsed(source.text)
        except modules.Rejected as error:
            return text.Parsed(False, str(error))
        return text.Parsed(True)

    @answers(text.REPRINT)
    def reprint(self, source: text.Source) -> text.Reprinted:
        try:
            return text.Reprinted(modules.printed(modules.verified(source.text)))
        except modules.Rejected as error:
            return text.Reprinted(error=str(error))

    @answers(verify.MODULE)
    def verdict(self, candidate: verify.Candidate) -> verify.Verdict:
        try:
            modules.verified(candidate.text)
        except modules.Rejected as error:
            return verify.Verdict(False, str(error))
        return verify.Verdict(True)

    @answers(gep.READ_LAYOUT)
    def layout(self, case: LayoutCase) -> Validity:
        try:
            modules.parsed(case.ir())
        except modules.Rejected as error:
            return Validity(False, str(error))
        return Validity(True)

    @answers(gep.SIZE)
    def size(self, case: TypeCase) -> Sizes:
        layout, type, _module = layouts.laid_out(case)
        return Sizes(layout.get_abi_size(type))

    @answers(gep.ALIGNMENT)
    def alignment(self, case: TypeCase) -> Alignments:
        layout, type, _module = layouts.laid_out(case)
        return Alignments(layout.get_abi_alignment(type))

    @answers(gep.FIELDS)
    def fields(self, case: StructCase) -> FieldOffsets:
        layout, type, _module = layouts.laid_out(case)
        positions = range(len(case.type.elements))
        return FieldOffsets(tuple(layout.get_element_offset(type, each) for each in positions))

    @answers(gep.TYPE)
    def gep_type(self, case: GepCase) -> GepTypes:
        return layouts.gep_types(case)

    @answers(gep.OFFSET)
    def gep_offset(self, case: OffsetCase) -> Offset:
        return layouts.gep_offset(case)

    @answers(RUN)
    def run(self, case: Execution) -> Runs:
        return jit.runs(case)

    @answers(transforms.PIPELINE)
    def pipeline(self, case: transforms.Transformation) -> transforms.Transformed:
        return passes.transformed(case)

    def folded(self, case: fold.FoldCase) -> fold.Folded:
        return folding.folded(case, self.llvm_version)

    @answers(codegen.COMPILE)
    def compile(self, case: codegen.Compilation) -> codegen.Compiled:
        is_native = case.triple.split("-")[0] == llvm.get_process_triple().split("-")[0]
        if " asm " in case.ir() and not is_native:
            raise Unsupported("llvmlite can set up a parser of inline assembly only for the host")
        machine = modules.target_machine(case.triple, case.cpu, case.attributes, case.level)
        try:
            module = modules.verified(case.ir())
        except modules.Rejected as error:
            raise Unsupported(f"LLVM rejects the module: {error}") from error
        module.data_layout = str(machine.target_data)
        try:
            return codegen.Compiled(machine.emit_object(module), data_layout=module.data_layout)
        except RuntimeError as error:
            return codegen.Compiled(error=str(error))
