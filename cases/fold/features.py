"""The features of the `fold` suite's cases.

Some are not among the `FEATURES` that an implementation may lack, and only tell defects apart.
"""

from collections.abc import Iterator
from typing import Final

from llconform.cases.fold.opcodes import GROUP_OF, POINTER_OPCODES
from llconform.cases.fold.values import Expression, Term, element_count, leaves
from llconform.cases.gep.types import TypeData, Vector, as_type, nested
from llconform.cases.type_features import TYPE_FEATURES, layout_features, type_features
from llconform.reference.ir.execution import reals
from llconform.reference.ir.execution.values import space_of
from llconform.reference.ir.folder.instructions import lanes_straddle
from llconform.reference.ir.layout import DataLayout
from llconform.reference.ir.model import I1, FloatType, IntType, Type
from llconform.reference.ir.model.attribute_table import FLOAT_CLASSES
from llconform.reference.ir.model.opcodes import (
    FAST_MATH_FLAGS,
    FLOAT_PREDICATES,
    INTEGER_PREDICATES,
)
from llconform.reference.ir.model.types import FLOAT_TYPES

_OF_TYPES: Final = (
    *("odd-integer", "wide-integer", "pointer", "address-space", "vector", "array", "struct"),
    *("packed-struct", "empty-aggregate"),
)
_FLAGS: Final = ("nuw", "nsw", "exact", "disjoint", "nneg", "samesign", "inbounds", "nusw")
_OF_FLOAT_CLASSES: Final = {
    "nan": FLOAT_CLASSES["nan"],
    "signaling-nan": FLOAT_CLASSES["snan"],
    "infinity": FLOAT_CLASSES["inf"],
    "subnormal": FLOAT_CLASSES["sub"],
    "negative-zero": FLOAT_CLASSES["nzero"],
}

#: Those that differ from input to input.
INPUT_FEATURES: Final = {
    "poison": "an operand or a lane that is poison",
    "undef": "an operand or a lane that is `undef`",
    "nan": "a NaN as an operand",
    "signaling-nan": "a signaling NaN as an operand",
    "infinity": "an infinity as an operand",
    "subnormal": "a subnormal number as an operand",
    "negative-zero": "-0.0 as an operand",
    "poison-result": "an input that makes poison, as a shift by the width does",
    "undefined-behaviour": "an input that is undefined, as a division by zero is",
}
FEATURES: Final = {
    "i1": "`i1`, other than as the result of a comparison",
    **{name: TYPE_FEATURES[name] for name in _OF_TYPES},
    **{type.name: f"the `{type.name}` format" for type in FLOAT_TYPES},
    **INPUT_FEATURES,
    **{flag: f"the `{flag}` flag" for flag in _FLAGS},
    "fast-math": "fast-math flags",
    "straddling-lanes": "a `bitcast` or `load` between vectors whose lanes divide neither way",
    "big-endian": "a big-endian data layout",
    "data-layout": "a data layout that gives sizes or alignments",
    "global": "the address of a global variable",
    "weak-global": "an `extern_weak` variable, whose address may be null",
    **{opcode: f"`{opcode}`" for opcode in (*GROUP_OF, *POINTER_OPCODES)},
}
#: Those that do not tell one defect from another, as they come and go while a case shrinks.
INCIDENTAL_FEATURES: Final = frozenset(
    {
        *("float", "double", "negative", "poison-result", "array", "struct", "packed-struct"),
        *(*FAST_MATH_FLAGS, *INTEGER_PREDICATES, *FLOAT_PREDICATES),
    }
)
#: To a `bitcast`, types are only widths.
WIDTH_FEATURES: Final = frozenset(
    {"i1", "odd-integer", "wide-integer", *(type.name for type in FLOAT_TYPES)}
)


def features_of_type(type: Type) -> Iterator[str]:
    yield from (name for name in type_features(type) if name in _OF_TYPES)
    pending = [type]
    while pending:
        part = pending.pop()
        pending += part.subtypes
        if isinstance(part, FloatType):
            yield part.name


def features_of_operation(op: Expression) -> Iterator[str]:
    """Without those of its operands' values."""
    yield op.opcode
    yield from [op.predicate] * bool(op.predicate)
    yield from op.flags
    yield from ["fast-math"] * any(flag in FAST_MATH_FLAGS for flag in op.flags)
    yield from ["unspecified-lane"] * (-1 in op.indices)
    operands = [as_type(each.type) for each in op.operands]
    if op.opcode == "bitcast" and lanes_straddle(operands[0], as_type(op.type)):
        yield "straddling-lanes"
    if op.opcode in ("extractelement", "insertelement"):
        is_in_range = (element_count(operands[0]) or 0) >> operands[-1].primitive_bits
        yield from ["narrow-lane-index"] * bool(is_in_range)
    is_result = as_type(op.type).scalar is I1 and not op.predicate
    yield from ["i1"] * (is_result or any(type.scalar is I1 for type in operands))
    for type in (*operands, as_type(op.type), as_type(op.source or op.type)):
        yield from features_of_type(type)


def features_of_term(type: Type, term: Term) -> Iterator[str]:
    for part, leaf in leaves(type, term):
        if isinstance(leaf, Expression):
            yield from features_of_operation(leaf)
        elif not leaf.startswith("0x"):
            yield "global" if leaf.startswith("@") else leaf
        elif isinstance(part, FloatType):
            found = reals.float_class(part, int(leaf, 16))
            yield from (name for name, classes in _OF_FLOAT_CLASSES.items() if found & classes)
        elif isinstance(part, IntType) and part is not I1 and int(leaf, 16) >> (part.bits - 1):
            yield "negative"


def features_of_layout(data_layout: str) -> Iterator[str]:
    specifications = set(data_layout.split("-")) - {"", "e"}
    yield from ["big-endian"] * ("E" in specifications)
    yield from ["data-layout"] * bool(specifications - {"E"})
    yield from {"index-width"}.intersection(layout_features(data_layout))


def features_of_addresses(root: Expression, layout: DataLayout) -> Iterator[str]:
    for type, leaf in leaves(as_type(root.type), root):
        if not (isinstance(leaf, Expression) and leaf.opcode in ("ptrtoint", "getelementptr")):
            continue
        base, *indices = leaf.operands
        index_bits = layout.index_bits(space_of(as_type(base.type)))
        if not leaf.source:
            yield from ["wider-than-index"] * (type.scalar.primitive_bits > index_bits)
        elif len(indices) > 1:
            yield from {"padded-lane-type"}.intersection(features_of_padding(leaf.source, layout))
        if indices and isinstance(base.value, Expression) and base.value.source:
            is_narrow = as_type(indices[0].type).scalar.primitive_bits < index_bits
            yield from ["narrow-chained-index"] * is_narrow


def features_of_padding(stored: TypeData, layout: DataLayout) -> Iterator[str]:
    """Where a vector in memory differs from an array of its lanes."""
    for vector in (as_type(each) for each in nested(stored) if isinstance(each, Vector)):
        lane = vector.scalar
        yield from ["padded-lane-type"] * (8 * layout.alloc_size(lane) > layout.size_in_bits(lane))
        yield from ["padded-vector"] * (layout.alloc_size(vector) > layout.store_size(vector))
