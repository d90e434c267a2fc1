"""What attributes and metadata can say about a value: `range`, `nonnull`, `align` and the rest.

Facts are either guessed, and then may make a value poison, or observed in a program's runs.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import gcd
from typing import Final, TypeAlias, cast

from llconform.reference.ir.execution import Datum, Pointer
from llconform.reference.ir.execution.machine import Frame, Rule
from llconform.reference.ir.execution.memory import Life
from llconform.reference.ir.execution.values import scalars
from llconform.reference.ir.layout.offsets import signed
from llconform.reference.ir.model import (
    I64,
    NO_ATTRIBUTES,
    AttributeSet,
    Call,
    Constant,
    ConstantInt,
    FloatType,
    Function,
    Instruction,
    IntRange,
    IntType,
    Load,
    MDTuple,
    Metadata,
    PointerType,
    Type,
    Value,
    ValueAsMetadata,
)
from llconform.reference.ir.model.attribute_table import ATTRIBUTES, FLOAT_CLASSES
from llconform.reference.ir.model.attributes import AttributeValue
from llconform.strategies.programs.builder import ProgramBuilder

#: By the name of the attribute, which is also that of the metadata.
Facts: TypeAlias = Mapping[str, AttributeValue]
_CLASSES: Final = [mask for name, mask in FLOAT_CLASSES.items() if name != "all"]


class Nodes(dict[tuple[Metadata | Constant, ...], MDTuple]):
    """Makes tuples of metadata. Equal ones are one node, as in LLVM."""

    def __call__(self, *operands: Metadata | Constant) -> MDTuple:
        wrapped = (ValueAsMetadata(it) if isinstance(it, Constant) else it for it in operands)
        return self.setdefault(operands, MDTuple(wrapped))


def _range(type: IntType, lower: int, upper: int) -> Facts:
    """Nothing for the full range, which cannot be written."""
    lower, upper = signed(lower, type.bits), signed(upper, type.bits)
    return {"range": IntRange(type, lower, upper)} if lower != upper else {}


def guessed_facts(b: ProgramBuilder, type: Type) -> Facts:
    """They hold for some of the usual values, and not for others."""
    facts: dict[str, AttributeValue] = dict.fromkeys(["noundef"] * b.chance(0.12))
    match type.scalar:
        case IntType(bits=bits) as integer:
            upper = b.pick((bits + 1, bits + 1, bits, 2, 10, 256, 1 << (bits - 1), 0))
            facts |= _range(integer, b.pick((0, 0, 1, 1, -1, -8)), upper)
        case FloatType():
            facts["nofpclass"] = b.pick(_CLASSES) | b.pick([0, *_CLASSES[:4]])
        case PointerType() if type is type.scalar:
            facts |= b.pick(({"nonnull": None}, {"align": b.pick((2, 4, 8, 16))}))
    return facts


def _as_attributes(facts: Facts, version: int) -> AttributeSet:
    return AttributeSet(
        {key: it for key, it in facts.items() if version in ATTRIBUTES[key].versions}
    )


def annotate_argument(holder: Function | Call, index: int, facts: Facts, version: int) -> None:
    sets = [*holder.attributes.parameters]
    sets += [NO_ATTRIBUTES] * (index + 1 - len(sets))
    sets[index] |= _as_attributes(facts, version)
    holder.attributes = replace(holder.attributes, parameters=tuple(sets))


def annotate_result(
    holder: Function | Instruction, facts: Facts, version: int, node: Nodes
) -> None:
    """With metadata on a load, and for a call's `range` before LLVM 19. Else with attributes."""
    if isinstance(holder, Function | Call):
        result = holder.attributes.result | _as_attributes(facts, version)
        holder.attributes = replace(holder.attributes, result=result)
        facts = {key: facts[key] for key in facts if key == "range" and key not in result}
    if isinstance(holder, Instruction):
        for name, value in facts.items():
            if isinstance(value, IntRange) and holder.type is value.type:
                bounds = (ConstantInt(value.type, each) for each in (value.lower, value.upper))
                holder.attachments[name] = node(*bounds)
            elif isinstance(value, int) and name != "nofpclass":
                holder.attachments[name] = node(ConstantInt(I64, value))
            elif value is None:
                holder.attachments[name] = node()


class Observer:
    """Notes what loads and calls meet while a program runs, to state some of it afterwards."""

    def __init__(self) -> None:
        #: By the instruction, and the index of its argument or None for its result.
        self._seen: dict[tuple[Instruction, int | None], list[Datum]] = defaultdict(list)

    def watching(self, rule: Rule) -> Rule:
        def apply(frame: Frame, op: Instruction, *operands: Datum) -> Datum:
            if isinstance(op, Call) and op.parent and not _is_intrinsic(op.callee):
                for index in range(op.argument_count):
                    self._seen[op, index].append(_lasting(operands[index]))
            result = rule(frame, op, *operands)
            if isinstance(op, Load | Call) and op.parent:
                self._seen[op, None].append(_lasting(result))
            return result

        return apply

    def annotate(self, b: ProgramBuilder, chance: float) -> None:
        """With facts that held in each run that was observed."""
        node = Nodes()
        for (op, index), values in self._seen.items():
            if not b.chance(chance):
                continue
            facts = _true_facts(b, op.type if index is None else op.operands[index].type, values)
            chosen = {name: facts[name] for name in b.choices.subset(facts, 0.6)}
            if index is None:
                annotate_result(op, chosen, b.version, node)
            elif "byval" not in cast(Call, op).attributes.parameter(index):
                annotate_argument(cast(Call, op), index, chosen, b.version)


def _is_intrinsic(callee: Value) -> bool:
    return isinstance(callee, Function) and callee.is_intrinsic


def _lasting(value: Datum) -> Datum:
    """Nothing is said of a pointer to an object that is not live just then."""
    return () if isinstance(value, Pointer) and value.allocation.life is not Life.LIVE else value


def _true_facts(b: ProgramBuilder, type: Type, values: Sequence[Datum]) -> Facts:
    if isinstance(type, PointerType):
        pointers = [each for each in values if isinstance(each, Pointer) and each.is_in_bounds]
        if len(pointers) < len(values) or any(each.allocation.code for each in pointers):
            return {}
        room = min(each.allocation.size - each.offset for each in pointers)
        align = gcd(*(gcd(each.allocation.align, each.offset) for each in pointers))
        facts: dict[str, AttributeValue] = {"noundef": None, "align": align}
        facts |= {b.pick(("dereferenceable", "dereferenceable_or_null")): room} if room else {}
        return facts | dict.fromkeys(["nonnull"] * (type.address_space == 0))
    parts = [each for value in values for each in scalars(value)]
    known = [each for each in parts if isinstance(each, int)]
    if not type.primitive_bits or len(known) < len(parts):
        return {}
    if not isinstance(integer := type.scalar, IntType):
        return {"noundef": None}
    if b.chance(0.5):
        known = [signed(each, integer.bits) for each in known]
    return {"noundef": None, **_range(integer, min(known), max(known) + 1)}
