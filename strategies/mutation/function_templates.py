"""What templates can say beyond one expression: branches, loops, pointers and memory."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import Final

from llconform.reference.ir.model import (
    DOUBLE,
    FALSE,
    FLOAT,
    HALF,
    I1,
    I8,
    I16,
    I32,
    I64,
    VOID,
    ArrayType,
    AtomicRMW,
    Cast,
    ConstantInt,
    ExtractValue,
    GetElementPtr,
    GlobalVariable,
    InsertValue,
    Linkage,
    Load,
    Ordering,
    Poison,
    Store,
    StructType,
    Type,
    Value,
    aggregate,
    null_value,
)
from llconform.strategies.mutation import accesses, regions
from llconform.strategies.mutation.editor import Editor
from llconform.strategies.peepholes.templates import Expansion, Node, Term

_ELEMENTS: Final = (I8, I8, I16, I32, ArrayType(I16, 3), StructType((I8, I16, I32)))
_ATOMIC_OPERATIONS: Final = ("add", "sub", "and", "or", "xor", "xchg", "nand", "max", "umin")
_ORDERINGS: Final = (Ordering.MONOTONIC, Ordering.SEQ_CST)
#: That of a stack object, in bytes.
_SIZE: Final = 16
_ALIGNMENT_IS_AN_ATTRIBUTE_SINCE: Final = 22


class FunctionExpansion(Expansion):
    """Where pointers are typed, those that it gives point at bytes."""

    def __init__(self, e: Editor, x: Value) -> None:
        super().__init__(e, x)
        self._e = e

    def leaf(self, name: str) -> Term:
        e = self._e
        match name:
            case "p" | "q":
                return e.parameter(e.pointer_to(I8))
            case "null":
                return null_value(e.pointer_to(I8))
            case "slot":
                return e.pointing_at(accesses.stack_object(e), I8)
            case "table":
                type = ArrayType(self.type, max(4, 8 * _SIZE // self.type.primitive_bits))
                values = [e.constants.of(self.type) for _ in range(3)]
                contents = aggregate(type, self.choices.several(values, type.count, type.count))
                table = GlobalVariable(
                    name, type, contents, is_constant=True, linkage=Linkage.INTERNAL, typed=e.typed
                )
                table.align = _SIZE
                return e.pointing_at(e.module.add(table), I8)
            case "mask":
                return e.constants.of(self.type.with_scalar(I1))
        return super().leaf(name)

    def _arm(self, node: Node, type: Type | None = None) -> Value:
        """The values that it names are not there on other paths."""
        outer = self.named.copy()
        value = self.typed(self.expand(node), type)
        self.named = {name: it for name, it in self.named.items() if isinstance(it, int)} | outer
        return value

    def operation(self, name: str, nodes: Sequence[Node]) -> Term:
        e = self._e
        if name not in ("phi", "switch", "loop"):
            return super().operation(name, nodes)
        first = self.typed(self.expand(nodes[0]))
        if name == "phi":
            return regions.branch(e, first, *(partial(self._arm, each) for each in nodes[1:]))
        if name == "switch":
            return regions.switch(e, first, partial(self._arm, nodes[1]))
        # `r` starts as the first operand and becomes the second, while the third holds.
        loop = regions.Loop(e)
        variable = self.named["r"] = loop.variable(first)
        following = self.typed(self.expand(nodes[1]))
        loop.assign(variable, following)
        if nodes[2:]:
            loop.close(self.typed(self.expand(nodes[2])))
        else:
            count = loop.variable(ConstantInt(I8, 0))
            loop.assign(count, counted := e.binary("add", count, 1))
            loop.close(e.compare("ult", counted, self.choices.between(2, 4)))
        return following

    @cached_property
    def _element(self) -> Type:
        return self.choices.pick(_ELEMENTS)

    def _address(self, pointer: Value, index: Value) -> Value:
        e = self._e
        element = self._element if self.choices.chance(0.75) else self.choices.pick(_ELEMENTS)
        indices = [index]
        if isinstance(element, StructType):
            indices.append(ConstantInt(I32, self.choices.below(len(element.elements))))
        elif isinstance(element, ArrayType):
            indices = self.choices.shuffled((index, ConstantInt(I64, self.choices.below(2))))
        return self._indexed(element, e.pointing_at(pointer, element), indices)

    def _indexed(self, element: Type, pointer: Value, indices: Sequence[Value]) -> Value:
        return self._e.pointing_at(self._e.flagged(GetElementPtr(element, pointer, indices)), I8)

    def typed(self, term: Term, type: Type | None = None) -> Value:
        """A number beside a pointer or an aggregate is of the subject's type."""
        return super().typed(term, type if type and type.scalar.primitive_bits else None)

    def apply(self, name: str, a: Value, *rest: Value) -> Value:
        e, type = self._e, self.type
        match name:
            case "gep":
                return self._address(a, rest[0])
            case "at":  # In an array of the subject's type.
                array = ArrayType(type, 4)
                return self._indexed(array, e.pointing_at(a, array), [ConstantInt(I64, 0), *rest])
            case "ptrtoint":
                return e.cast(name, a, type)
            case "inttoptr":
                return e.add(Cast(name, a, e.pointer_to(I8)))
            case "ptrmask":
                return e.intrinsic(name, a, e.converted(rest[0], I64))
            case "load":
                return e.add(Load(type, e.pointing_at(a, type), align=1))
            case "reload":  # As any type.
                return accesses.load_from(e, a)
            case "store":
                e.add(Store(rest[0], e.pointing_at(a, rest[0].type), align=1))
                return rest[0]
            case "atomic":
                operation = self.choices.pick(_ATOMIC_OPERATIONS)
                ordering = self.choices.pick(_ORDERINGS)
                pointer, size = e.pointing_at(a, type), self.bits // 8
                return e.add(AtomicRMW(operation, pointer, rest[0], ordering, align=size))
            case "memcpy" | "memmove" | "memset":
                size = self.choices.pick((_SIZE, _SIZE, _SIZE, 8, 4, 2, 1))
                source = e.converted(rest[0], I8) if name == "memset" else rest[0]
                e.intrinsic(name, a, source, ConstantInt(I64, size), FALSE, result=VOID)
                return a
            case "masked.load" | "masked.gather" | "masked.store" | "masked.scatter":
                return self._masked(name, a, *rest)
            case "use":
                e.call(a)
                return a
            case "assume":
                e.intrinsic(name, a, result=VOID)
                return a
            case "pair":
                whole = Poison(StructType((a.type, rest[0].type)))
                return e.add(InsertValue(e.add(InsertValue(whole, a, [0])), rest[0], [1]))
            case "first" | "second":
                return e.add(ExtractValue(a, [int(name == "second")]))
            case "float":
                return e.cast("bitcast", a, {16: HALF, 32: FLOAT, 64: DOUBLE}.get(self.bits, type))
        return super().apply(name, a, *rest)

    def _masked(self, name: str, pointer: Value, mask: Value, value: Value) -> Value:
        """`value` is what is stored, or what the lanes that are not loaded get."""
        e, type = self._e, self.type
        if name.endswith(("gather", "scatter")):
            index = (
                null_value(type) if self.choices.chance(0.6) else e.binary("and", e.value(type), 3)
            )
            pointer = e.add(
                GetElementPtr(type.scalar, e.pointing_at(pointer, type.scalar), [index])
            )
        else:
            pointer = e.pointing_at(pointer, type)
        place = [pointer, *[ConstantInt(I32, 1)] * (e.version < _ALIGNMENT_IS_AN_ATTRIBUTE_SINCE)]
        if name.endswith(("load", "gather")):
            return e.intrinsic(name, *place, mask, value, result=type)
        e.intrinsic(name, value, *place, mask, result=VOID)
        return value
