"""Variables, aliases, ifuncs and functions."""

from collections.abc import Iterator
from typing import Final

from llconform.reference.ir.model.blocks import Block
from llconform.reference.ir.model.constants import ConstantExpr
from llconform.reference.ir.model.functions import Function
from llconform.reference.ir.model.globals import (
    SANITIZER_FLAGS,
    GlobalAlias,
    GlobalIFunc,
    GlobalObject,
    GlobalValue,
    GlobalVariable,
    Linkage,
    ThreadLocal,
    Visibility,
)
from llconform.reference.ir.model.versions import since
from llconform.reference.ir.printer.attributes import AttributePrinter
from llconform.reference.ir.printer.dialect import require
from llconform.reference.ir.printer.instructions import (
    InstructionPrinter,
    calling_convention_text,
    word,
)
from llconform.reference.ir.printer.names import identifier, quoted
from llconform.reference.ir.printer.operands import OperandTexts
from llconform.reference.ir.printer.types import address_space_text
from llconform.reference.ir.verifier.signatures import has_builtin_attributes

_COMMENT_COLUMN: Final = 50
_UNKNOWN_INTRINSICS_MARKED_SINCE: Final = 21


def _linking(value: GlobalValue) -> str:
    return (
        word(value.linkage, value.linkage is not Linkage.EXTERNAL)
        + word("dso_local", value.dso_local and not value.is_implicitly_dso_local)
        + word(value.visibility, value.visibility is not Visibility.DEFAULT)
        + word(value.dll_storage)
    )


def _storage(value: GlobalValue) -> str:
    model = "" if value.thread_local is ThreadLocal.GENERAL_DYNAMIC else f"({value.thread_local})"
    return word(f"thread_local{model}", value.thread_local is not None) + word(value.unnamed_addr)


def _named_by_string(keyword: str, name: str | None) -> list[str]:
    return [f"{keyword} {quoted(name)}"] if name else []


def _section_and_partition(value: GlobalObject) -> list[str]:
    return _named_by_string("section", value.section) + _named_by_string(
        "partition", value.partition
    )


def _comdat_and_alignment(value: GlobalObject) -> list[str]:
    properties = []
    if comdat := value.comdat:
        own = comdat.name == value.name
        properties.append("comdat" if own else f"comdat(${identifier(comdat.name)})")
    if value.align:
        properties.append(f"align {value.align}")
    return properties


class GlobalPrinter:
    def __init__(
        self, values: OperandTexts, attributes: AttributePrinter, program_address_space: int
    ) -> None:
        self._version = values.version
        self._values = values
        self._types = values.types
        self._attributes = attributes
        self._program_address_space = program_address_space
        self._instructions = InstructionPrinter(values, attributes, program_address_space)

    def variable(self, variable: GlobalVariable) -> str:
        text = f"{self._values[variable]} ="
        text += word("external", variable.is_declaration and variable.linkage is Linkage.EXTERNAL)
        text += _linking(variable) + _storage(variable) + address_space_text(variable.address_space)
        text += word("externally_initialized", variable.externally_initialized)
        text += " constant " if variable.is_constant else " global "
        text += self._types[variable.value_type]
        if variable.initializer is not None:
            text += f" {self._values[variable.initializer]}"
        if variable.code_model:
            require(self._version, since(18), "the code model of a variable")
        if variable.sanitizers:
            require(self._version, since(15), "the sanitizer flags of a variable")
        properties = [
            *_section_and_partition(variable),
            *_named_by_string("code_model", variable.code_model),
            *(flag for flag in SANITIZER_FLAGS if flag in variable.sanitizers),
            *_comdat_and_alignment(variable),
        ]
        text = ", ".join([text, *properties]) + self._values.attachments(variable.attachments, ", ")
        return text + self._attributes.group(variable.attributes)

    def alias(self, alias: GlobalAlias) -> str:
        return self._indirect_symbol(alias, f"{_storage(alias)} alias")

    def ifunc(self, ifunc: GlobalIFunc) -> str:
        if ifunc.attachments:
            require(self._version, since(22), "metadata on an ifunc")
        text = self._indirect_symbol(ifunc, " ifunc")
        return text + self._values.attachments(ifunc.attachments, ", ")

    def _indirect_symbol(self, symbol: GlobalValue, keywords: str) -> str:
        target = self._values.constants.uncast(symbol.operands[0])
        type = self._types[symbol.value_type]
        parts = [
            f"{self._values[symbol]} ={_linking(symbol)}{keywords} {type}",
            self._values[target]
            if isinstance(target, ConstantExpr)
            else self._values.typed(target),
            *_named_by_string("partition", symbol.partition),
        ]
        return ", ".join(parts)

    def function(self, function: Function) -> Iterator[str]:
        """Its lines, the first of which is blank."""
        yield ""
        if summary := self._attributes.summary(function.attributes.function):
            yield f"; Function Attrs:{summary}"
        is_reserved = function.is_intrinsic and self._version >= _UNKNOWN_INTRINSICS_MARKED_SINCE
        if is_reserved and not has_builtin_attributes(function.name, self._version):
            yield "; Unknown intrinsic"
        attachments = self._values.attachments(function.attachments, " ")
        if function.is_declaration:
            yield f"declare{attachments}{self._signature(function)}"
            return
        yield f"define{self._signature(function)}{attachments} {{"
        for block in function:
            yield from self._label(block, is_entry=block is function.first)
            for instruction in block:
                for record in instruction.debug_records:
                    yield self._instructions.debug_record(record)
                yield self._instructions.instruction(instruction)
        yield "}"

    def _signature(self, function: Function) -> str:
        attributes, signature = function.attributes, function.function_type
        parameters = [
            self._types[argument.type]
            + self._attributes.inline(argument.attributes)
            + ("" if function.is_declaration else f" {self._values[argument]}")
            for argument in function.arguments
        ] + ["..."] * signature.vararg
        text = _linking(function) + calling_convention_text(
            function.calling_convention, self._version
        )
        text += f"{self._attributes.inline(attributes.result)} {self._types[signature.result]}"
        text += f" {self._values[function]}({', '.join(parameters)}){word(function.unnamed_addr)}"
        text += address_space_text(
            function.address_space, even_zero=self._program_address_space != 0
        )
        text += self._attributes.group(attributes.function)
        properties = _section_and_partition(function) + _comdat_and_alignment(function)
        if function.gc is not None:
            properties.append(f"gc {quoted(function.gc)}")
        for keyword in ("prefix", "prologue", "personality"):
            if (constant := getattr(function, keyword)) is not None:
                properties.append(f"{keyword} {self._values.typed(constant)}")
        return " ".join([text, *properties])

    def _label(self, block: Block, *, is_entry: bool) -> list[str]:
        label = f"{self._values[block].removeprefix('%')}:"
        if is_entry:
            return [label] if block.name else []
        sources = block.predecessors_in(self._version)
        predecessors = ", ".join([self._values[each] for each in sources])
        comment = f"preds = {predecessors}" if predecessors else "No predecessors!"
        return ["", f"{label:{_COMMENT_COLUMN - 1}} ; {comment}"]
