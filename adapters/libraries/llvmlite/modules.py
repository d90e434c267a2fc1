"""A module that is given as data, with its variables and functions."""

import re
from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]

from llconform.adapters.libraries.llvmlite.bodies import BodyBuilder
from llconform.adapters.libraries.llvmlite.refusals import decline_if, known_attributes
from llconform.adapters.libraries.llvmlite.tables import Tables, convention
from llconform.cases.build import data


def build_module(source: data.Module) -> Any:
    decline_if(re.search(r"P[1-9]", source.data_layout), "a function outside address space 0")
    module = ir.Module(context=ir.Context())
    module.triple, module.data_layout = source.triple, source.data_layout
    made = Tables(module)
    for type in source.types:
        made.types.append(made.new_type(type))
    made.globals = [_declared(made, each) for each in source.globals]
    for node in source.nodes:
        made.nodes.append(made.new_node(node))
    for each, value in zip(source.globals, made.globals, strict=True):
        _define(made, each, value)
    for named in source.named_metadata:
        collection = module.add_named_metadata(named.name)
        for position in named.nodes:
            collection.add(made.nodes[position])
    return module


def _declared(made: Tables, source: data.GlobalValue) -> Any:
    if isinstance(source, data.Function):
        value = _function(made, source)
    else:
        assert isinstance(source, data.Variable)
        decline_if(source.unnamed_addr == "local_unnamed_addr", "local_unnamed_addr")
        type = made.types[source.type]
        value = ir.GlobalVariable(made.module, type, source.name, source.address_space)
        value.global_constant, value.align = source.constant, source.align
        value.unnamed_addr = bool(source.unnamed_addr)
    value.linkage = "" if source.linkage == "external" else source.linkage
    value.storage_class, value.section = source.dll_storage or "", source.section
    return value


def _function(made: Tables, source: data.Function) -> Any:
    placed = source.align or source.unnamed_addr or source.address_space
    decline_if(placed, "a function's alignment, address space or unnamed_addr")
    attributes, signature = source.attributes or data.Attributes(), made.types[source.type]
    # The type in `byval(T)` and its kin is taken from a typed pointer.
    parameters = list(signature.args)
    for position, attribute_set in enumerate(attributes.parameters):
        for pointee in (made.types[a.type] for a in attribute_set if a.type is not None):
            decline_if(pointee.is_pointer, "a typed pointer to an opaque one")
            parameters[position] = pointee.as_pointer(parameters[position].addrspace)
    signature = ir.FunctionType(signature.return_type, parameters, signature.var_arg)
    function = ir.Function(made.module, signature, source.name)
    function.calling_convention = convention(source.calling_convention)
    owners = (function, function.return_value, *function.args)
    sets = (attributes.function, attributes.result, *attributes.parameters)
    for owner, attribute_set in zip(owners, sets, strict=False):
        for attribute in attribute_set:
            _add_attribute(owner.attributes, attribute)
    for argument, name in zip(function.args, source.arguments, strict=True):
        argument.name = name
    for name in source.blocks:
        function.append_basic_block(name)
    return function


def _define(made: Tables, source: data.Variable | data.Function | data.Alias, value: Any) -> None:
    assert not isinstance(source, data.Alias)
    made.attach(source.metadata, value)
    if isinstance(source, data.Variable):
        value.initializer = source.initializer and made.constant(source.initializer)
        return
    if source.personality:
        decline_if(not isinstance(source.personality, data.Global), "a constant personality")
        value.attributes.personality = made.constant(source.personality)
    BodyBuilder(made, value).build(source.instructions)


def _add_attribute(attributes: Any, attribute: data.Attribute) -> None:
    if attribute.number is None:
        with known_attributes():
            attributes.add(attribute.name)
    else:
        decline_if(not hasattr(attributes, attribute.name), f"{attribute.name} here")
        setattr(attributes, attribute.name, int(attribute.number))
