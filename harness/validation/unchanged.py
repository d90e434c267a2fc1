"""Which functions are the same in two modules, with all that they use."""

import re
from collections.abc import Iterator
from typing import Final

from llconform.reference.ir.layout import DataLayout
from llconform.reference.ir.model import (
    Function,
    GlobalAlias,
    GlobalIFunc,
    GlobalValue,
    GlobalVariable,
    Module,
)
from llconform.reference.ir.model.metadata import MetadataAsValue
from llconform.reference.ir.printer.attributes import AttributePrinter
from llconform.reference.ir.printer.globals import GlobalPrinter
from llconform.reference.ir.printer.metadata import NodePrinter
from llconform.reference.ir.printer.operands import OperandTexts
from llconform.reference.ir.printer.slots import NodeNumbers
from llconform.strategies.inputs.uses import globals_used_by

#: The order of predecessors in a comment is that of a use list.
_COMMENT: Final = re.compile(r"^; .*| +; (preds = .*|No predecessors!)$")


class Listing:
    """Each global of a module as a text that does not depend on the others."""

    def __init__(self, module: Module, version: int) -> None:
        self.module = module
        self.values = OperandTexts(module, version)
        self.version = version
        self._program_space = DataLayout.parse(module.data_layout, version).program_address_space
        self._texts: dict[GlobalValue, str] = {}
        self._structs: dict[str, str] = {}
        #: By the name that is printed, so that unnamed globals pair up by number.
        self.globals = {self.values[each]: each for each in module.global_values()}

    def text(self, value: GlobalValue) -> str:
        """Without its own name."""
        if value not in self._texts:
            text = "\n".join(_COMMENT.sub("", line) for line in self._lines(value))
            self._texts[value] = text.replace(self.values[value], "@", 1)
        return self._texts[value]

    def closure(self, function: Function) -> tuple[str, ...]:
        """The texts of the function and of all that it uses."""
        used = (f"{self.values[each]} {self.text(each)}" for each in globals_used_by(function))
        return self.module.data_layout, self.module.triple, *used

    def structs(self) -> dict[str, str]:
        """The body of each named struct; of none until a text has mentioned one."""
        if not self._structs:
            lines = self.values.types.definitions()
            self._structs = dict(line.split(" = type ", 1) for line in lines)
        return self._structs

    def _lines(self, value: GlobalValue) -> Iterator[str]:
        values = self.values
        values.nodes = NodeNumbers()
        attributes = AttributePrinter(self.version, values.types)
        printer = GlobalPrinter(values, attributes, self._program_space)
        match value:
            case Function() if value.is_intrinsic:
                return  # Its name says it all: LLVM ignores the attributes that a file gives it.
            case Function():
                for op in value.instructions():
                    for operand in op.operands:
                        if isinstance(operand, MetadataAsValue):
                            values.pop(operand, None)  # It has another function's number.
                yield from printer.function(value)
            case GlobalVariable():
                yield printer.variable(value)
            case GlobalAlias():
                yield printer.alias(value)
            case GlobalIFunc():
                yield printer.ifunc(value)
        yield from attributes.definitions()
        yield from NodePrinter(values).definitions()


def is_unchanged(before: Listing, source: Function, after: Listing, target: Function) -> bool:
    if before.module.data_layout != after.module.data_layout:
        return False
    if before.text(source) != after.text(target):
        return False
    if before is after:
        return True
    for used in globals_used_by(source):
        other = after.globals.get(before.values[used])
        if other is None or before.text(used) != after.text(other):
            return False
    structs = after.structs()
    return all(structs.get(name, body) == body for name, body in before.structs().items())
