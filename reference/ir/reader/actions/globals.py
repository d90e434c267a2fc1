"""Variables, aliases, ifuncs and comdats, and the properties that functions share with them."""

from collections.abc import Iterable
from typing import Any, Final, NamedTuple, TypeAlias

from llconform.reference.ir.model.globals import (
    CODE_MODELS,
    SANITIZER_FLAGS,
    ComdatKind,
    DLLStorage,
    GlobalAlias,
    GlobalIFunc,
    GlobalObject,
    GlobalValue,
    GlobalVariable,
    Linkage,
    ThreadLocal,
    UnnamedAddr,
    Visibility,
)
from llconform.reference.ir.model.metadata import MDNode
from llconform.reference.ir.model.types import FunctionType, PointerType, Type
from llconform.reference.ir.model.values import Value
from llconform.reference.ir.model.versions import since
from llconform.reference.ir.reader.actions.constants import Untyped, as_constant, operand
from llconform.reference.ir.reader.actions.metadata import attachable
from llconform.reference.ir.reader.actions.registry import action, gather
from llconform.reference.ir.reader.actions.scalars import choice, power_of_two
from llconform.reference.ir.reader.actions.types import require_pointee
from llconform.reference.ir.reader.errors import InvalidError, require
from llconform.reference.ir.reader.reading import Reading
from llconform.reference.ir.reader.scopes.attributes import Attributes
from llconform.reference.ir.reader.tokens import Name, Number, Token, Word


class Property(NamedTuple):
    """A value for the field of a global that has this name."""

    name: str
    value: Any


Properties: TypeAlias = list[Property]

_TLS_MODELS: Final = {
    model.value: model for model in ThreadLocal if model is not ThreadLocal.GENERAL_DYNAMIC
}
_COMDAT_KINDS: Final = {kind.value: kind for kind in ComdatKind}
_DECLARING: Final = (
    Property("linkage", Linkage.EXTERNAL),
    Property("linkage", Linkage.EXTERN_WEAK),
)

gather("placement")


def apply(reading: Reading, value: GlobalValue, properties: Iterable[Property]) -> None:
    """Of two properties with one name the later wins, unless they accumulate."""
    for name, setting in properties:
        match name, value:
            case "attachments", GlobalObject():
                value.attachments.append(setting)
            case "sanitizers", GlobalVariable():
                value.sanitizers |= {setting}
            case "comdat", GlobalObject():
                require(setting is not None or value.name, "an unnamed global must name its comdat")
                comdat_name = value.name if setting is None else setting
                value.comdat = reading.globals.comdat(comdat_name, reading.statement)
            case _:
                setattr(value, name, setting)
    value.dso_local |= value.is_implicitly_dso_local


def _given(**keywords: Token[Any] | None) -> Properties:
    return [Property(name, keyword.value) for name, keyword in keywords.items() if keyword]


@action
def linking(
    _: Reading,
    linkage: Token[Linkage] | None,
    preemption: Word | None,
    visibility: Token[Visibility] | None,
    dll_storage: Token[DLLStorage] | None,
) -> Properties:
    dso_local = preemption is not None and preemption.value == "dso_local"
    is_imported = dll_storage is not None and dll_storage.value is DLLStorage.IMPORT
    require(not (dso_local and is_imported), "a 'dllimport' global cannot be 'dso_local'")
    given = _given(linkage=linkage, visibility=visibility, dll_storage=dll_storage)
    return [*given, Property("dso_local", dso_local)]


@action
def thread_local(reading: Reading, word: Word | None) -> Token[ThreadLocal]:
    model = choice(word, _TLS_MODELS, "a TLS model") if word else ThreadLocal.GENERAL_DYNAMIC
    return Token("WORD", model, reading.statement)


@action
def storage(
    _: Reading, model: Token[ThreadLocal] | None, address: Token[UnnamedAddr] | None
) -> Properties:
    return _given(thread_local=model, unnamed_addr=address)


@action
def section(_: Reading, name: Word) -> Property:
    return Property("section", name.value)


@action
def partition(_: Reading, name: Word) -> Property:
    return Property("partition", name.value)


@action
def comdat(_: Reading, name: Word | None) -> Property:
    return Property("comdat", name.value if name else None)


@action
def align(reading: Reading, number: Number) -> Property:
    return Property("align", power_of_two(reading, number))


@action
def code_model(reading: Reading, name: Word) -> Property:
    reading.require_version(since(18), "'code_model'", name.position)
    require(name.value in CODE_MODELS, f"'{name.value}' is not a code model", name.position)
    return Property("code_model", name.value)


@action
def sanitizer(reading: Reading, flag: Word) -> Property:
    require(flag.value in SANITIZER_FLAGS, f"unknown property '{flag.value}'", flag.position)
    reading.require_version(since(15), f"'{flag.value}' on a variable", flag.position)
    return Property("sanitizers", flag.value)


@action
def attachment_property(reading: Reading, kind: Word, node: MDNode) -> Property:
    return Property("attachments", (kind.value, attachable(reading, kind, node)))


@action
def comdat_definition(reading: Reading, name: Word, word: Word) -> None:
    kind = choice(word, _COMDAT_KINDS, "a kind of comdat")
    reading.globals.define_comdat(name.value, kind, name.position)


@action
def variable(
    reading: Reading,
    name: Name,
    linking: Properties,
    storage: Properties,
    placement: tuple[int | None, Word | None],
    mutability: Word,
    type: Type,
    initializer: Untyped | None,
    properties: Properties | None,
    attributes: Attributes,
) -> None:
    require_pointee(type)
    require(not isinstance(type, FunctionType), "a variable cannot have a function type")
    if linking[0] in _DECLARING:
        require(initializer is None, f"an '{linking[0].value}' variable has no initializer")
    else:
        require(initializer is not None, "expected an initializer", reading.lookahead.position)
    address_space, externally_initialized = placement
    value = GlobalVariable(
        "",
        type,
        None if initializer is None else as_constant(operand(reading, type, initializer)),
        is_constant=mutability.value == "constant",
        address_space=address_space or 0,
        typed=reading.typed_pointers,
    )
    value.position = reading.statement
    value.externally_initialized = externally_initialized is not None
    reading.globals.define(name, value)
    apply(reading, value, [*linking, *storage, *(properties or ())])
    reading.attributes.give(value, attributes)


@action
def indirect_symbol(
    reading: Reading,
    name: Name,
    linking: Properties,
    storage: Properties,
    keyword: Word,
    type: Type,
    target: Value,
    properties: Properties | None,
) -> None:
    is_alias = keyword.value == "alias"
    if not isinstance(target.type, PointerType):
        raise InvalidError(f"an {keyword.value} must be given a pointer", rule="alias.aliasee")
    if (pointee := target.type.pointee) is not None:
        fits = pointee is type if is_alias else isinstance(pointee, FunctionType)
        require(
            fits, f"the {keyword.value}'s operand points to the wrong type", rule="alias.aliasee"
        )
    allowed = ["partition", *["attachments"] * (not is_alias and reading.version >= 22)]
    for each in properties or ():
        require(each.name in allowed, f"an {keyword.value} has no {each.name}")
    kind = GlobalAlias if is_alias else GlobalIFunc
    value = kind("", type, as_constant(target), typed=reading.typed_pointers)
    value.position = reading.statement
    reading.globals.define(name, value)
    apply(reading, value, [*linking, *storage, *(properties or ())])
