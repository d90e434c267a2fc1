"""Nodes with named fields, read by the table of `NODE_KINDS`; and `DIExpression`."""

from collections.abc import Mapping
from typing import Any, Final, TypeAlias

from llconform.reference.ir.model import dwarf
from llconform.reference.ir.model.constants import ConstantInt
from llconform.reference.ir.model.debug_info import NODE_KINDS, Field, FieldType
from llconform.reference.ir.model.metadata import (
    DIExpression,
    DINode,
    FieldValue,
    MDNode,
    Metadata,
    ValueAsMetadata,
)
from llconform.reference.ir.model.versions import since, until
from llconform.reference.ir.reader.actions.metadata import require_module_level
from llconform.reference.ir.reader.actions.registry import action, gather
from llconform.reference.ir.reader.actions.scalars import as_word, choice
from llconform.reference.ir.reader.errors import InvalidError, require
from llconform.reference.ir.reader.reading import Reading
from llconform.reference.ir.reader.tokens import Name, Token, Word

#: A list is of flags, and a tuple of what braces hold.
Written: TypeAlias = Token[Any] | Metadata | list[Name] | tuple[Metadata | None, ...]
Fields: TypeAlias = dict[str, FieldValue]

_FLAGS: Final = dwarf.SUBPROGRAM_FLAGS
# What `spFlags` replaced in LLVM 8: each field, and the flag that it is a multiple of.
_OLD_SUBPROGRAM_FIELDS: Final = {
    "isLocal": ("DISPFlagLocalToUnit", False),
    "isDefinition": ("DISPFlagDefinition", True),
    "isOptimized": ("DISPFlagOptimized", False),
    "virtuality": ("DISPFlagVirtual", 0),
}
_FIELDS: Final = {name: dict(kind.fields) for name, kind in NODE_KINDS.items()}
_FIELDS["DISubprogram"] |= {
    **{name: Field(name, FieldType.BOOL) for name in _OLD_SUBPROGRAM_FIELDS},
    "virtuality": Field("virtuality", FieldType.ENUM, None, 2, dwarf.VIRTUALITIES),
}
_REQUIRED: Final = {
    name: {field.name for field in fields.values() if field.required}
    for name, fields in _FIELDS.items()
}
_EXPRESSION_SYMBOLS: Final = dwarf.OPERATIONS | dwarf.ENCODINGS
_HOLD_METADATA: Final = (
    FieldType.METADATA,
    FieldType.SIGNED_OR_METADATA,
    FieldType.UNSIGNED_OR_METADATA,
)
_HOLD_UNSIGNED: Final = (
    FieldType.UNSIGNED,
    FieldType.UNSIGNED_OR_METADATA,
    FieldType.ENUM,
    FieldType.FLAGS,
)
# Enumerations that have to be written by name.
_NAMES_ONLY: Final = ("checksumkind",)
_ZERO_FLAGS: Final = ("DIFlagZero", "DISPFlagZero")

gather("field")


@action
def flag_set(_: Reading, earlier: list[Name] | Name, flag: Name) -> list[Name]:
    flags = earlier if isinstance(earlier, list) else [earlier]
    flags.append(flag)
    return flags


def _symbol(reading: Reading, symbol: Token[Any], names: Mapping[str, int], maximum: int) -> int:
    if isinstance(symbol.value, int):
        if not 0 <= symbol.value <= maximum:
            raise InvalidError(f"expected a number from 0 to {maximum}", symbol.position)
        return symbol.value
    require(symbol.value not in _ZERO_FLAGS, "no flags are written as 0", symbol.position)
    if first := dwarf.FIRST_VERSIONS.get(symbol.value):
        reading.require_version(since(first), f"'{symbol.value}'", symbol.position)
    if last := dwarf.LAST_VERSIONS.get(symbol.value):
        reading.require_version(until(last), f"'{symbol.value}'", symbol.position)
    return choice(symbol, names, "a name that can stand here")


@action
def debug_expression(reading: Reading, kind: Word, symbols: list[Name] | None) -> MDNode:
    elements = [_symbol(reading, each, _EXPRESSION_SYMBOLS, 2**64 - 1) for each in symbols or ()]
    return reading.metadata.add(DIExpression(elements), kind.position)


def _token_value(reading: Reading, field: Field, token: Token[Any]) -> FieldValue:
    value, type = token.value, field.type
    match token.type:
        case "INTEGER" if type in _HOLD_UNSIGNED and field.name not in _NAMES_ONLY:
            return _symbol(reading, token, {}, field.maximum)
        case "INTEGER" if type is FieldType.WIDE:
            return int(value)
        case "INTEGER" if type in (FieldType.SIGNED, FieldType.SIGNED_OR_METADATA):
            limit = min(field.maximum, 2**63 - 1)
            require(~limit <= value <= limit, f"'{field.name}' is out of range", token.position)
            return int(value)
        case "WORD" if field.names is not None:
            return _symbol(reading, token, field.names, field.maximum)
        case "STRING" if type is FieldType.STRING and (value or not field.nonempty):
            return str(value)
        case "LITERAL" if type is FieldType.BOOL and value in ("true", "false"):
            return bool(value == "true")
        case "LITERAL" if type in _HOLD_METADATA and value == "null" and not field.nonempty:
            if type is not FieldType.UNSIGNED_OR_METADATA or reading.version >= 21:
                return field.default
    raise InvalidError(f"this is not a value for '{field.name}'", token.position)


def _field_value(reading: Reading, field: Field, label: Word, written: Written) -> FieldValue:
    if isinstance(written, Token):
        return _token_value(reading, field, written)
    if isinstance(written, Metadata) and field.type in _HOLD_METADATA:
        require_module_level(written)
        if field.type is FieldType.UNSIGNED_OR_METADATA:
            reading.require_version(since(21), f"metadata as '{field.name}'", label.position)
        return written
    if isinstance(written, tuple) and field.type is FieldType.METADATA_LIST:
        return written or None
    if isinstance(written, list) and field.type is FieldType.FLAGS:
        flags = 0
        for flag in written:
            flags |= _symbol(reading, flag, field.names or {}, field.maximum)
        return flags
    raise InvalidError(f"this is not a value for '{field.name}'", label.position)


@action
def debug_node(reading: Reading, name: Word, written: list[tuple[Name, Written]] | None) -> MDNode:
    kind = name.value
    known = choice(name, _FIELDS, "a kind of metadata node")
    reading.require_version(NODE_KINDS[kind].versions, kind, name.position)
    given: Fields = {}
    for written_label, value in written or ():
        label = as_word(written_label)
        field = known.get(label.value)
        if field is None or reading.version < field.versions.first:
            raise InvalidError(f"{kind} has no field '{label.value}'", label.position)
        if field.name in given:
            raise InvalidError(f"the field '{field.name}' is given twice", label.position)
        given[field.name] = _field_value(reading, field, label, value)
    if missing := _REQUIRED[kind].difference(given):
        raise InvalidError(f"{kind} needs the field '{min(missing)}'", name.position)
    if kind == "DISubprogram":
        _upgrade_subprogram_flags(given)
    if problem := _contradiction(kind, given, reading.version):
        raise InvalidError(problem, name.position)
    # With constant bounds as numbers and without the defaults, equal nodes look alike.
    if kind == "DISubrange":
        given = {key: _as_number(value) for key, value in given.items()}
    fields = {key: value for key, value in given.items() if value != known[key].default}
    node = reading.metadata.add(DINode(kind, fields), name.position)
    if _has_identity(kind, given):
        reading.metadata.expected_distinct.append(node)
    return node


def _as_number(bound: FieldValue) -> FieldValue:
    match bound:
        case ValueAsMetadata(ConstantInt() as constant) if constant.type.bits <= 64:
            return constant.signed
    return bound


def _upgrade_subprogram_flags(given: Fields) -> None:
    flags = 0
    for name, (flag, default) in _OLD_SUBPROGRAM_FIELDS.items():
        multiple = given.pop(name, default)
        assert isinstance(multiple, int)
        flags |= _FLAGS[flag] * multiple
    given.setdefault("spFlags", flags)


def _contradiction(kind: str, given: Fields, version: int) -> str | None:
    match kind, given:
        case "DIEnumerator", {"isUnsigned": True, "value": int(value)} if value < 0:
            return "an unsigned enumerator cannot be negative"
        case "DISubrange", {"count": count} if count is None or (type(count) is int and count < -1):
            return "a count is metadata, or a number from -1"
        case "DIGlobalVariable", _ if version < 15 and "name" not in given:
            return "DIGlobalVariable needs the field 'name'"
        case "DIFile", _ if ("checksum" in given) != ("checksumkind" in given):
            return "'checksum' and 'checksumkind' go together"
        case "DICompileUnit", _ if ("language" in given) == ("sourceLanguageName" in given):
            return "DICompileUnit needs one of 'language' and 'sourceLanguageName'"
        case "DICompileUnit", {"nameTableKind": 3} if version < dwarf.FIRST_VERSIONS["Apple"]:
            return "'nameTableKind' is at most 2"
        case "DICompileUnit", {"language": _, "sourceLanguageVersion": _}:
            return "'sourceLanguageVersion' goes with 'sourceLanguageName'"
    return None


def _has_identity(kind: str, given: Fields) -> bool:
    """Whether the node has to be `distinct`."""
    flags = given.get("spFlags")
    is_definition = isinstance(flags, int) and flags & _FLAGS["DISPFlagDefinition"] != 0
    return is_definition or kind in ("DICompileUnit", "DIAssignID")
