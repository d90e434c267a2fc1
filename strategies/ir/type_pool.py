"""The types of a module over the whole language."""

from llconform.reference.ir.model import I8, ArrayType, Type
from llconform.strategies.builder import Builder
from llconform.strategies.ir.naming import name
from llconform.strategies.type_pool import TypePool
from llconform.strategies.types import TypeGenerator

_LARGEST_AGGREGATE = 6


def type_pool(b: Builder, generator: TypeGenerator) -> TypePool:
    features, choices = b.features, b.choices
    kinds = (
        (generator.integer, True),
        (generator.floating_point, "float" in features or "exotic-float" in features),
        (generator.pointer, "pointer" in features),
    )
    scalars: list[Type] = []
    for make, is_allowed in choices.each(kinds):
        scalars += [make(), make()] if is_allowed else []
    vectors = [
        generator.vector(b.pick(scalars), scalable=feature != "vector")
        for feature, chance in choices.each(
            (("vector", 1), ("vector", 0.3), ("scalable-vector", 0.5))
        )
        if b.uses(feature, chance)
    ]
    aggregates: list[Type] = [
        make(_LARGEST_AGGREGATE)
        for feature, make in choices.each(
            (("struct", generator.struct), ("array", generator.array))
        )
        if feature in features
    ]
    if b.uses("string", 0.3):
        aggregates.append(ArrayType(I8, choices.between(1, 12)))
    for struct in generator.named_structs:
        if b.uses("numbered-struct", 0.3):
            struct.name = ""
        elif b.chance(0.5):
            struct.name = f"{name(b)}.{struct.name}"
    return TypePool(scalars, vectors, aggregates)
