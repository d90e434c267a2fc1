"""Globals, comdats and the blocks whose addresses are taken."""

from collections import defaultdict

from llconform.reference.ir.model.blocks import Block
from llconform.reference.ir.model.constants import UniquedConstant
from llconform.reference.ir.model.globals import Comdat, ComdatKind, GlobalValue, Linkage
from llconform.reference.ir.model.module import Module
from llconform.reference.ir.model.types import I8, FunctionType, PointerType, Type
from llconform.reference.ir.model.values import Value
from llconform.reference.ir.reader.errors import InvalidError, require
from llconform.reference.ir.reader.scopes.slots import Key, ValueScope
from llconform.reference.ir.reader.tokens import Name


class GlobalScope(ValueScope[GlobalValue]):
    def __init__(self, module: Module, version: int) -> None:
        super().__init__("@", version)
        self._module = module
        self._replacements: dict[Value, Value] = {}
        self._undefined_comdats: dict[str, int] = {}
        #: By function and label: a block of a function yet to come, and where it was mentioned.
        self.expected_blocks: dict[Key, dict[Key, tuple[Block, int]]] = defaultdict(dict)
        #: The operands of `dso_local_equivalent`, which have to turn out to be functions.
        self.expected_functions: list[Name] = []

    def _stand_in(self, name: Name, type: Type) -> GlobalValue:
        if not isinstance(type, PointerType):
            raise InvalidError(
                f"a global is a pointer, but is used as '{type}'", name.position, rule="name.type"
            )
        typed = type.pointee is not None
        return GlobalValue("", type.pointee or I8, Linkage.EXTERNAL, type.address_space, typed)

    def define(self, name: Name, value: GlobalValue) -> Key:
        key = self.numbering.key(name)
        if (stand_in := self._bind(key, value, name.position)) is not None:
            self._replacements[stand_in] = value
        if isinstance(key, str):
            value.name = key
        self._module.add(value)
        return key

    def replace_stand_ins(self) -> dict[Value, Value]:
        """Put the globals defined so far in their places, and say what replaced what.

        One at a time, a table of n functions would be rebuilt n times.
        """
        replacements, self._replacements = self._replacements, {}
        stale: dict[UniquedConstant, None] = {}
        pending = list(replacements)
        while pending:
            for user in pending.pop().users:
                if isinstance(user, UniquedConstant) and user not in stale:
                    stale[user] = None
                    pending.append(user)

        def rebuilt(value: Value) -> Value:
            if isinstance(value, UniquedConstant) and value in stale and value not in replacements:
                replacements[value] = value.with_operands(list(map(rebuilt, value.operands)))
            return replacements.get(value, value)

        for constant in stale:
            rebuilt(constant)
        for constant in stale:
            constant.discard()
        for old, new in replacements.items():
            old.replace_all_uses_with(new)
        return replacements

    def comdat(self, name: str, position: int) -> Comdat:
        if name not in self._module.comdats:
            self._module.comdats[name] = Comdat(name)
            self._undefined_comdats[name] = position
        return self._module.comdats[name]

    def define_comdat(self, name: str, kind: ComdatKind, position: int) -> None:
        comdat = self.comdat(name, position)
        require(
            name in self._undefined_comdats,
            f"'${name}' is already defined",
            position,
            rule="name.defined-once",
        )
        del self._undefined_comdats[name]
        comdat.kind, comdat.position = kind, position

    def require_all_defined(self) -> None:
        super().require_all_defined()
        for name, position in self._undefined_comdats.items():
            raise InvalidError(f"use of undefined comdat '${name}'", position, rule="name.defined")
        for function, blocks in self.expected_blocks.items():
            for _, position in blocks.values():
                raise InvalidError(f"'@{function}' is not a function with a body", position)
        for mention in self.expected_functions:
            is_function = isinstance(self.values[mention.value].value_type, FunctionType)
            require(is_function, f"'@{mention.value}' is not a function", mention.position)
