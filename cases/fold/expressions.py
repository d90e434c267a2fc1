"""Constant expressions, and loads from a constant. Both may use the addresses of globals."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Final, Self, cast

from msgspec import Struct
from msgspec.structs import replace

from llconform.cases.fold.case import FoldCase, Printed
from llconform.cases.fold.features import (
    features_of_addresses,
    features_of_layout,
    features_of_padding,
    features_of_term,
    features_of_type,
)
from llconform.cases.fold.text import Writer, is_expressible
from llconform.cases.fold.values import Expression, Operand, Term, as_constant, as_value, leaves
from llconform.cases.gep.types import Int, Pointer, TypeData, as_data, as_type, nested
from llconform.reference.ir.checking import check_text
from llconform.reference.ir.execution import (
    POISON,
    Behaviour,
    Comparison,
    Environment,
    Verdict,
    run,
)
from llconform.reference.ir.execution.values import scalars
from llconform.reference.ir.folder.evaluation import Literal, Meaning, frame_for, meaning_text
from llconform.reference.ir.folder.expressions import fold_constant, fold_load
from llconform.reference.ir.folder.instructions import lanes_straddle
from llconform.reference.ir.layout import DataLayout
from llconform.reference.ir.model import (
    PTR,
    Block,
    Constant,
    ConstantAggregate,
    Function,
    FunctionType,
    GlobalVariable,
    Linkage,
    Load,
    Module,
    Return,
    StructType,
    Type,
    VectorType,
    null_value,
)

#: The name of what a load reads.
CONSTANT: Final = "@constant"
#: With these, addresses are symbolic, then numeric, and then a weak variable is null.
_ENVIRONMENTS: Final = tuple(Environment(seed=seed) for seed in (0, 1, 2))


class Global(Struct, frozen=True, omit_defaults=True):
    """A variable that holds zeros. Its name starts with `@`. A weak one is only declared."""

    name: str
    type: TypeData
    align: int = 1
    weak: bool = False


class ModuleCase(FoldCase, frozen=True, kw_only=True):
    globals: tuple[Global, ...] = ()

    def define(self, index: int, block: Block) -> None:
        """Make the block return the input's value."""
        raise NotImplementedError

    @cached_property
    def writer(self) -> Writer:
        return Writer(self.llvm_version, {each.name: each.type for each in self.globals})

    @cached_property
    def layout(self) -> DataLayout:
        return DataLayout.parse(self.data_layout, self.llvm_version)

    @cached_property
    def _module(self) -> Module:
        return Module(data_layout=self.data_layout)

    @cached_property
    def variables(self) -> dict[str, GlobalVariable]:
        made = {}
        for each in self.globals:
            type = as_type(each.type)
            linkage = Linkage.EXTERN_WEAK if each.weak else Linkage.EXTERNAL
            zeros = None if each.weak else null_value(type)
            made[each.name] = GlobalVariable(each.name[1:], type, zeros, linkage=linkage)
            made[each.name].align = each.align
            self._module.add(made[each.name])
        return made

    def _function(self, type: Type) -> Function:
        function = self._module.add(Function("f", FunctionType(type, [])))
        Block().move_to(function)
        return function

    @cached_property
    def _sources(self) -> list[Function]:
        sources = [self._function(as_type(self.result_type(n))) for n in range(self.count())]
        for index, function in enumerate(sources):
            self.define(index, function.entry)
        return sources

    def _target(self, type: TypeData, result: Literal | Printed) -> Function:
        if not isinstance(result, Printed):
            function = self._function(as_type(type))
            function.entry.append(Return(as_constant(as_type(type), as_value(result), {})))
            return function
        written = self.writer.type(type)
        text = [*self.header(), f"define {written} @f() {{", f"ret {written} {result.ir}", "}"]
        for version in self.llvm_versions():
            checked = check_text("\n".join(text), version)
            if checked.module is not None:
                return cast(Function, checked.module.get("f"))
        raise ValueError(checked.message)

    def judge(self, index: int, result: Literal | Printed) -> Verdict:
        target = self._target(self.result_type(index), result)
        pair = Comparison(self._sources[index], target, version=self.llvm_version)
        environments = _ENVIRONMENTS if self.globals else _ENVIRONMENTS[:1]
        verdicts = {pair.judge([], each).verdict for each in environments}
        return next(each for each in (Verdict.NO, Verdict.YES, *verdicts) if each in verdicts)

    def behaviour(self, index: int) -> Behaviour:
        return run(self._module, self._sources[index].name, version=self.llvm_version)

    def meaning(self, index: int) -> Meaning:
        return self.behaviour(index).traces[0].result

    def meaning_text(self, index: int) -> str:
        trace = self.behaviour(index).traces[0]
        return trace.reason or meaning_text(trace.result)

    def outcome_features(self, index: int, of_operands: set[str]) -> set[str]:
        behaviour = self.behaviour(index)
        if behaviour.is_undefined:
            return {"undefined-behaviour"}
        is_poison = POISON in scalars(behaviour.traces[0].result)
        return {"poison-result"} if is_poison and "poison" not in of_operands else set()

    def declarations(self) -> Iterator[str]:
        for each in self.globals:
            type = self.writer.type(each.type)
            body = f"extern_weak global {type}" if each.weak else f"global {type} zeroinitializer"
            yield f"{each.name} = {body}, align {each.align}"

    def shared_features(self) -> Iterator[str]:
        yield from features_of_layout(self.data_layout)
        for each in self.globals:
            yield from ["global", *["weak-global"] * each.weak]
            yield from features_of_type(as_type(each.type))

    def term_types(self, type: TypeData, term: Term) -> Iterator[TypeData]:
        yield from (type, *(each.type for each in self.globals))
        for part, leaf in leaves(as_type(type), term):
            yield as_data(part)
            if isinstance(leaf, Expression):
                yield from (leaf.source or leaf.type, *(each.type for each in leaf.operands))

    def used_globals(self, terms: Iterable[Operand]) -> tuple[Global, ...]:
        used = {leaf for each in terms for _, leaf in leaves(as_type(each.type), each.value)}
        return tuple(each for each in self.globals if each.name in used)


class ExpressionCase(ModuleCase, frozen=True, kw_only=True):
    """Each input is an instruction whose operands may be constant expressions."""

    inputs: tuple[Expression, ...]

    def count(self) -> int:
        return len(self.inputs)

    def keeping(self, indices: Iterable[int]) -> Self:
        inputs = tuple(self.inputs[index] for index in indices)
        used = self.used_globals(Operand(each.type, each) for each in inputs)
        return replace(self, inputs=inputs, globals=used)

    def is_expressible(self) -> bool:
        return all(is_expressible(each, self.llvm_version) for each in self.inputs)

    def subject(self) -> str:
        return "expression"

    def result_type(self, index: int) -> TypeData:
        return self.inputs[index].type

    def types(self) -> Iterable[TypeData]:
        return [type for each in self.inputs for type in self.term_types(each.type, each)]

    def instructions(self) -> Sequence[str]:
        return [self.writer.instruction(each) for each in self.inputs]

    def _constant(self, index: int) -> Constant:
        return as_constant(as_type(self.inputs[index].type), self.inputs[index], self.variables)

    def define(self, index: int, block: Block) -> None:
        block.append(Return(self._constant(index)))

    def input_features(self, index: int) -> Iterable[str]:
        root = self.inputs[index]
        found = {*features_of_term(as_type(root.type), root)}
        found.update(features_of_addresses(root, self.layout))
        return found | self.outcome_features(index, found)

    def census(self) -> Iterable[str]:
        return {*self.shared_features(), *(each.opcode for each in self.inputs)}

    def fold(self) -> list[Literal | None]:
        frame = frame_for(self.data_layout, self.llvm_version)
        roots = map(self._constant, range(self.count()))
        return [fold_constant(frame, each, is_instruction=True) for each in roots]


class LoadCase(ModuleCase, frozen=True, kw_only=True):
    """Each input is the offset in bytes at which `type` is loaded from a constant variable."""

    initializer: Operand
    type: TypeData
    inputs: tuple[int, ...]

    @cached_property
    def writer(self) -> Writer:
        contents = {each.name: each.type for each in self.globals}
        return Writer(self.llvm_version, {**contents, CONSTANT: self.initializer.type})

    @cached_property
    def _initializer(self) -> Constant:
        return as_constant(as_type(self.initializer.type), self.initializer.value, self.variables)

    @cached_property
    def _variable(self) -> GlobalVariable:
        value = self._initializer
        if value.is_null:
            # The interpreter gives a variable of zeros zeros as padding too, and LLVM need not.
            value = ConstantAggregate(StructType([value.type], packed=True), [value])
        return self._module.add(GlobalVariable(CONSTANT[1:], value.type, value, is_constant=True))

    def count(self) -> int:
        return len(self.inputs)

    def keeping(self, indices: Iterable[int]) -> Self:
        inputs = tuple(self.inputs[index] for index in indices)
        return replace(self, inputs=inputs, globals=self.used_globals([self.initializer]))

    def is_expressible(self) -> bool:
        parts = (leaf for _, leaf in leaves(as_type(self.initializer.type), self.initializer.value))
        nested = (each for each in parts if isinstance(each, Expression))
        return all(is_expressible(each, self.llvm_version, is_nested=True) for each in nested)

    def subject(self) -> str:
        return "load"

    def result_type(self, index: int) -> TypeData:
        return self.type

    def types(self) -> Iterable[TypeData]:
        return [self.type, *self.term_types(self.initializer.type, self.initializer.value)]

    def declarations(self) -> Iterator[str]:
        yield from super().declarations()
        yield f"{CONSTANT} = constant {self.writer.operand(self.initializer)}"

    def _address(self, index: int) -> Operand:
        base, offset = Operand(Pointer(), CONSTANT), self.inputs[index]
        operands = (base, Operand(Int(64), hex(offset % (1 << 64))))
        moved = Expression("getelementptr", Pointer(), operands, source=Int(8))
        return Operand(Pointer(), moved) if offset else base

    def instructions(self) -> Sequence[str]:
        type = self.writer.type(self.type)
        pointers = (self.writer.pointer_to(type, self._address(n)) for n in range(self.count()))
        return [f"load {type}, {pointer}, align 1" for pointer in pointers]

    def define(self, index: int, block: Block) -> None:
        pointer = as_constant(PTR, self._address(index).value, {CONSTANT: self._variable})
        load = Load(as_type(self.type), pointer, align=1)
        block.append(load)
        block.append(Return(load))

    def shared_features(self) -> Iterator[str]:
        yield from super().shared_features()
        for type in (self.type, self.initializer.type):
            yield from features_of_type(as_type(type))
        yield from features_of_term(as_type(self.initializer.type), self.initializer.value)
        yield from features_of_padding(self.initializer.type, self.layout)
        loaded = as_type(self.type)
        for stored in map(as_type, nested(self.initializer.type)):
            is_cast = isinstance(loaded, VectorType) and isinstance(stored, VectorType)
            if is_cast and stored.primitive_bits == loaded.primitive_bits:
                yield from ["straddling-lanes"] * lanes_straddle(stored, loaded)

    def input_features(self, index: int) -> Iterable[str]:
        return self.outcome_features(index, {"poison"})

    def fold(self) -> list[Literal | None]:
        frame = frame_for(self.data_layout, self.llvm_version)
        return fold_load(frame, self._initializer, as_type(self.type), self.inputs)
