"""A function's instructions, made by llvmlite's `IRBuilder`."""

from collections.abc import Sequence
from typing import Any, Final

from llvmlite import ir  # type: ignore[import-untyped]

from llconform.adapters.libraries.llvmlite.refusals import decline_if, known_attributes
from llconform.adapters.libraries.llvmlite.tables import Tables, convention
from llconform.cases.build import data
from llconform.reference.ir.model.opcodes import OPCODES, Family

_SYMBOLS: Final = {"eq": "==", "ne": "!=", "gt": ">", "ge": ">=", "lt": "<", "le": "<="}
_METHODS: Final = {"and": "and_", "or": "or_"}
_TAIL_KINDS: Final = ("tail", "musttail", "notail")
_I32: Final = ir.IntType(32)


class BodyBuilder:
    def __init__(self, made: Tables, function: Any) -> None:
        self._made = made
        self._function = function
        self._builder = ir.IRBuilder()
        self._results: list[Any] = []

    def build(self, instructions: Sequence[data.Instruction]) -> None:
        blocks = self._function.blocks
        for each in instructions:
            self._builder.position_at_end(blocks[each.block])
            self._results.append(self._instruction(each))
            self._made.attach(each.metadata, self._results[-1])
        for each, phi in zip(instructions, self._results, strict=True):
            if each.op == "phi":
                for value, block in zip(each.operands, each.targets, strict=True):
                    phi.add_incoming(self._value(value), blocks[block])

    def _value(self, value: data.Value) -> Any:
        match value:
            case data.Argument(index):
                return self._function.args[index]
            case data.Result(index):
                return self._results[index]
            case data.Asm():
                decline_if(set(value.flags) - {"sideeffect"}, "assembly with these flags")
                signature = self._made.types[value.type]
                return ir.InlineAsm(signature, value.text, value.constraints, bool(value.flags))
        return self._made.constant(value)

    def _instruction(self, source: data.Instruction) -> Any:
        decline_if(source.sync_scope and source.op != "fence", f"a syncscope on {source.op}")
        type = None if source.type is None else self._made.types[source.type]
        if source.op == "phi":
            return self._builder.phi(type, source.name, source.flags)
        operands = list(map(self._value, source.operands))
        targets = [self._function.blocks[target] for target in source.targets]
        if source.op in ("call", "invoke"):
            return self._call(source, operands, targets)
        match OPCODES[source.op].family:
            case Family.UNARY | Family.INTEGER_BINARY | Family.FLOAT_BINARY:
                return self._method(source.op)(*operands, name=source.name, flags=source.flags)
            case Family.CAST:
                return self._method(source.op)(*operands, type, source.name)
            case Family.TERMINATOR:
                return self._terminator(source.op, operands, targets)
            case Family.MEMORY:
                return self._memory_operation(source, type, operands)
        return self._operation(source, type, operands)

    def _method(self, opcode: str) -> Any:
        method = getattr(self._builder, _METHODS.get(opcode, opcode), None)
        decline_if(method is None, opcode)
        return method

    def _call(self, source: data.Instruction, operands: list[Any], targets: list[Any]) -> Any:
        attributes, (callee, *arguments) = source.attributes or data.Attributes(), operands
        has_types = any(a.type is not None for each in attributes.parameters for a in each)
        decline_if(attributes.result or has_types, "these attributes of a call")
        for parameter, argument in zip(callee.function_type.args, arguments, strict=False):
            _expect_pointees_to_agree(parameter, argument.type)
        options = {
            "name": source.name,
            "cconv": convention(source.calling_convention),
            "fastmath": [flag for flag in source.flags if flag not in _TAIL_KINDS],
            "attrs": _names(attributes.function),
            "arg_attrs": dict(enumerate(map(_names, attributes.parameters))),
        }
        with known_attributes():
            if source.unwind is None:
                tail = next((flag for flag in source.flags if flag in _TAIL_KINDS), None)
                return self._builder.call(callee, arguments, tail=tail, **options)
            unwind = self._function.blocks[source.unwind]
            return self._builder.invoke(callee, arguments, *targets, unwind, **options)

    def _terminator(self, opcode: str, operands: list[Any], targets: list[Any]) -> Any:
        builder = self._builder
        match opcode:
            case "ret":
                return builder.ret(*operands) if operands else builder.ret_void()
            case "br":
                return (
                    builder.cbranch(*operands, *targets) if operands else builder.branch(*targets)
                )
            case "switch":
                switch = builder.switch(operands[0], targets[0])
                for value, target in zip(operands[1:], targets[1:], strict=True):
                    switch.add_case(value, target)
                return switch
            case "indirectbr":
                branch = builder.branch_indirect(*operands)
                for target in targets:
                    branch.add_destination(target)
                return branch
        return self._method(opcode)(*operands)

    def _memory_operation(self, source: data.Instruction, type: Any, operands: list[Any]) -> Any:
        builder, name, orderings = self._builder, source.name, source.orderings
        match source.op:
            case "alloca":
                decline_if(source.flags or source.address_space, "such an alloca")
                slot = builder.alloca(type, *operands, name=name)
                slot.align = source.align
                return slot
            case "load" if orderings:
                return builder.load_atomic(*operands, *orderings, source.align, name, typ=type)
            case "load":
                return builder.load(*operands, name, source.align, typ=type)
            case "store":
                value, pointer = operands
                disagrees = not pointer.type.is_opaque and pointer.type.pointee != value.type
                decline_if(disagrees, "a store of another type than its pointer's")
                store = builder.store_atomic if orderings else builder.store
                return store(value, pointer, *orderings, source.align)
            case "getelementptr":
                return builder.gep(operands[0], operands[1:], bool(source.flags), name, type)
            case "cmpxchg":
                return builder.cmpxchg(*operands, *orderings, name)
            case "atomicrmw":
                return builder.atomic_rmw(source.operation, *operands, *orderings, name)
        decline_if(source.op != "fence", source.op)
        return builder.fence(*orderings, source.sync_scope or None)

    def _operation(self, source: data.Instruction, type: Any, operands: list[Any]) -> Any:
        builder, name, predicate = self._builder, source.name, source.operation or ""
        match source.op:
            case "icmp":
                compare = builder.icmp_signed if predicate[0] == "s" else builder.icmp_unsigned
                return compare(_SYMBOLS[predicate[-2:]], *operands, name)
            case "fcmp":
                compare = builder.fcmp_ordered if predicate[0] == "o" else builder.fcmp_unordered
                return compare(
                    _SYMBOLS.get(predicate[1:], predicate), *operands, name, source.flags
                )
            case "select":
                _expect_pointees_to_agree(operands[1].type, operands[2].type)
                return builder.select(*operands, name, source.flags)
            case "extractelement":
                return builder.extract_element(*operands, name)
            case "insertelement":
                return builder.insert_element(*operands, name)
            case "shufflevector":
                decline_if(-1 in source.indices, "a poison lane")
                mask = ir.Constant(ir.VectorType(_I32, len(source.indices)), source.indices)
                return builder.shuffle_vector(*operands, mask, name)
            case "extractvalue":
                return builder.extract_value(*operands, source.indices, name)
            case "insertvalue":
                return builder.insert_value(*operands, source.indices, name)
        decline_if(source.op != "landingpad", source.op)
        pad = builder.landingpad(type, name, cleanup=bool(source.flags))
        for clause in operands:
            is_filter = isinstance(clause.type, ir.ArrayType)
            pad.add_clause(ir.FilterClause(clause) if is_filter else ir.CatchClause(clause))
        return pad


def _expect_pointees_to_agree(left: Any, right: Any) -> None:
    decline_if(left.is_pointer and right.is_pointer and left != right, "two pointees agree")


def _names(attributes: Sequence[data.Attribute]) -> list[str]:
    decline_if(any(each.number for each in attributes), "an attribute of a call with a number")
    return [each.name for each in attributes]
