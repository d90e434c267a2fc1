"""The module as a whole, and the statements that belong to no global."""

from typing import Final

from llconform.reference.ir.layout import DataLayout, DataLayoutError
from llconform.reference.ir.model.blocks import Block
from llconform.reference.ir.model.functions import Function
from llconform.reference.ir.model.values import Value
from llconform.reference.ir.reader import upgrades
from llconform.reference.ir.reader.actions.registry import action
from llconform.reference.ir.reader.actions.scalars import as_word, unsigned
from llconform.reference.ir.reader.errors import InvalidError, require
from llconform.reference.ir.reader.intrinsics import declare_called_intrinsics
from llconform.reference.ir.reader.reading import Reading
from llconform.reference.ir.reader.target_layouts import implied_layout
from llconform.reference.ir.reader.tokens import Name, Number, Word

_SUMMARY_NUMBERS: Final = ("flags", "blockcount")
_SUMMARY_GROUPS: Final = ("gv", "module", "typeid")


@action
def module(reading: Reading, _: None) -> None:
    reading.module.inline_asm = "".join(reading.assembly)
    reading.attributes.resolve()
    reading.types.require_all_defined()
    reading.globals.replace_stand_ins()
    declare_called_intrinsics(reading)
    reading.globals.require_all_defined()
    reading.metadata.resolve()
    upgrades.upgrade(reading)


@action
def next_statement(reading: Reading, *_: object) -> None:
    reading.statement = reading.lookahead.position


@action
def triple(reading: Reading, _: None, text: Word) -> None:
    reading.module.triple = text.value
    next_statement(reading)


@action
def data_layout(reading: Reading, _: None, text: Word) -> None:
    reading.module.data_layout = text.value
    reading.layout_position = text.position
    next_statement(reading)


@action
def end_heading(reading: Reading, _: None) -> None:
    module, version = reading.module, reading.version
    try:
        text = module.data_layout or implied_layout(module.triple, version)
        reading.layout = DataLayout.parse(text, version)
    except DataLayoutError as error:
        raise InvalidError(str(error), reading.layout_position) from None


@action
def source_filename(reading: Reading, _: None, name: Word) -> None:
    reading.module.source_filename = name.value
    next_statement(reading)


@action
def module_asm(reading: Reading, text: Word) -> None:
    if text.value:
        reading.assembly.append(text.value.removesuffix("\n") + "\n")


@action
def summary_entry(reading: Reading, _: Number, tag: Name, number: Number | None) -> None:
    """ThinLTO's index is no part of the module. Like `opt`, this checks only an entry's outline."""
    tags = _SUMMARY_GROUPS if number is None else _SUMMARY_NUMBERS
    require(as_word(tag).value in tags, f"expected one of: {', '.join(tags)}", tag.position)
    reading.module.skipped_summary_entries += 1


@action
def use_list_order(reading: Reading, value: Value, numbers: list[Number]) -> None:
    indexes = list(map(unsigned, numbers))
    in_order = list(range(len(indexes)))
    require(sorted(indexes) == in_order, "the indexes must be a permutation, from 0")
    require(indexes != in_order, "the indexes must change the order")
    value = reading.globals.replace_stand_ins().get(value, value)
    if value.has_use_list:
        require(value.use_count == len(indexes), f"the value has {value.use_count} uses")
        value.reorder_uses(indexes)


@action
def block_use_list_order(reading: Reading, name: Name, label: Name, numbers: list[Number]) -> None:
    function = reading.globals.values.get(name.value)
    if not isinstance(function, Function) or function.is_declaration:
        raise InvalidError(f"'@{name.value}' is not a function defined above", name.position)
    block = function.symbols.get(label.value) if isinstance(label.value, str) else None
    if not isinstance(block, Block):
        raise InvalidError(f"'%{label.value}' is not a named block of it", label.position)
    use_list_order(reading, block, numbers)
