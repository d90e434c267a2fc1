"""The reference's answers for the `gep` suite."""

from itertools import compress

from llconform.adapters.adapter import answers
from llconform.adapters.reference import ReferenceAdapter
from llconform.cases.gep import (
    ALIGNMENT,
    FIELDS,
    FOLD,
    OFFSET,
    PROPERTIES,
    READ_LAYOUT,
    SIZE,
    TYPE,
)
from llconform.cases.gep.addresses import GepCase, GepTypes, Offset, OffsetCase
from llconform.cases.gep.chains import FLAGS, ChainCase, Folded, no_wrap
from llconform.cases.gep.layouts import LayoutCase, TypedCase, Validity
from llconform.cases.gep.paths import path_terms
from llconform.cases.gep.sizes import (
    Alignments,
    FieldOffsets,
    PointerCase,
    Properties,
    Sizes,
    StructCase,
    TypeCase,
)
from llconform.cases.gep.types import as_data, as_type
from llconform.reference.ir.layout import DataLayout, DataLayoutError, offsets
from llconform.reference.ir.layout.folding import fold
from llconform.reference.ir.model.types import StructType


class Reference(ReferenceAdapter):
    def layout(self, case: TypedCase) -> DataLayout:
        return case.layout

    def terms(self, case: OffsetCase) -> list[offsets.Term]:
        return path_terms(self.layout(case), case.path)

    @answers(READ_LAYOUT)
    def read_layout(self, case: LayoutCase) -> Validity:
        try:
            DataLayout.parse(case.data_layout, case.llvm_version)
        except DataLayoutError:
            return Validity(False)
        return Validity(True)

    @answers(PROPERTIES)
    def properties(self, case: PointerCase) -> Properties:
        layout = self.layout(case)
        return Properties(
            big_endian=layout.big_endian,
            pointer_bits=layout.pointer_bits(case.type.address_space),
            index_bits=layout.index_bits(case.type.address_space),
            alloca_address_space=layout.alloca_address_space,
            globals_address_space=layout.globals_address_space,
            program_address_space=layout.program_address_space,
            stack_alignment=layout.stack_alignment,
            function_pointer_alignment=layout.function_pointer_alignment,
            native_widths=tuple(layout.native_widths),
        )

    @answers(SIZE)
    def size(self, case: TypeCase) -> Sizes:
        layout, type = self.layout(case), as_type(case.type)
        return Sizes(layout.alloc_size(type), layout.store_size(type), layout.size_in_bits(type))

    @answers(ALIGNMENT)
    def alignment(self, case: TypeCase) -> Alignments:
        layout, type = self.layout(case), as_type(case.type)
        return Alignments(layout.abi_alignment(type), layout.preferred_alignment(type))

    @answers(FIELDS)
    def fields(self, case: StructCase) -> FieldOffsets:
        type = as_type(case.type)
        assert isinstance(type, StructType)
        return FieldOffsets(self.layout(case).struct_layout(type).offsets)

    @answers(TYPE)
    def types(self, case: GepCase) -> GepTypes:
        if (indexed := case.indexed_type) is None:
            return GepTypes(None)
        return GepTypes(as_data(case.result_type), as_data(indexed))

    @answers(OFFSET)
    def offset(self, case: OffsetCase) -> Offset:
        index_bits = self.layout(case).index_bits(case.address_space)
        return Offset(str(offsets.offset(self.terms(case), index_bits)))

    @answers(FOLD)
    def fold(self, case: ChainCase) -> Folded:
        chain = [
            (self.terms(step_case), no_wrap(step.flags))
            for step_case, step in zip(case.step_cases, case.steps, strict=True)
        ]
        offset, flags = fold(chain, self.layout(case).index_bits(case.pointer.address_space))
        return Folded(str(offset), tuple(compress(FLAGS, flags)))
