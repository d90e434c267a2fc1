"""The public generators, each as a writer of files, for `llconform generate`."""

from collections.abc import Callable
from typing import Final, NamedTuple

import msgspec

from llconform.cases.case import Case
from llconform.cases.cfg import Graph
from llconform.reference.ir.model import VOID, Function, FunctionType, GlobalVariable, Module
from llconform.reference.ir.model.types import LAST_TYPED_POINTER_VERSION
from llconform.reference.ir.printer import print_module
from llconform.strategies import ir, programs, text
from llconform.strategies.bitvector import generators as bit_generators
from llconform.strategies.bitvector.writer import Options as BitOptions
from llconform.strategies.blocks import generators as block_generators
from llconform.strategies.blocks.options import Options as BlockOptions
from llconform.strategies.build import generate_build_case
from llconform.strategies.cfg import generate_graph
from llconform.strategies.choices import Choices
from llconform.strategies.gep import GEP_FEATURES
from llconform.strategies.gep.addresses import gep_case
from llconform.strategies.gep.context import GepContext
from llconform.strategies.invalid import generate_invalid_module
from llconform.strategies.layouts import data_layout
from llconform.strategies.ppc.generators import Generator
from llconform.strategies.types import TypeGenerator


class Kind(NamedTuple):
    meaning: str
    suffix: str
    #: The text of one file, for a version of LLVM.
    write: Callable[[Choices, int], str]


def _module(choices: Choices, version: int) -> str:
    module = ir.generate_module(
        choices, min_size=80, max_size=220, require=["branch"], version=version
    )
    return print_module(module, version)


def _function(choices: Choices, version: int) -> str:
    function = ir.generate_function(choices, min_size=5, max_size=60, version=version)
    return print_module(function.parent or Module(), version)


def _invalid_module(choices: Choices, version: int) -> str:
    invalid = generate_invalid_module(choices, version=version)
    return f"; breaks {invalid.rule}\n{invalid.text}"


def _spelled_module(choices: Choices, version: int) -> str:
    return text.many_spellings(choices, text.Dialect(version)).text


def _syntax_error(choices: Choices, version: int) -> str:
    source = text.flawed(choices, text.Dialect(version))
    return f"; {source.flaw and source.flaw.name}\n{source.text}"


def _program(choices: Choices, version: int) -> str:
    program = programs.generate_program(choices, programs.Options(version=version))
    return print_module(program.module, version)


def _cfg(choices: Choices, _: int) -> str:
    return Graph(generate_graph(choices)).ir()


def _gep(choices: Choices, version: int) -> str:
    return gep_case(GepContext(choices, GEP_FEATURES, version)).meant_for(version).ir()


def _alone(value: Function | GlobalVariable, version: int) -> str:
    module = Module()
    module.add(value)
    return print_module(module, version)


def _type(choices: Choices, version: int) -> str:
    signature = FunctionType(VOID, [TypeGenerator(choices, version=version).sized()])
    return _alone(Function("f", signature, typed=version <= LAST_TYPED_POINTER_VERSION), version)


def _constant(choices: Choices, version: int) -> str:
    type = TypeGenerator(choices, version=version).fixed()
    constant = ir.generate_constant(choices, type, version=version)
    typed = version <= LAST_TYPED_POINTER_VERSION
    return _alone(GlobalVariable("g", type, constant, typed=typed), version)


def _name(choices: Choices, version: int) -> str:
    return _alone(Function(ir.generate_name(choices), FunctionType(VOID)), version)


def _layout(choices: Choices, version: int) -> str:
    return f'target datalayout = "{data_layout(choices, version=version)}"\n'


def _json(case: Case) -> str:
    return msgspec.json.encode(case).decode() + "\n"


def _module_data(choices: Choices, version: int) -> str:
    return _json(generate_build_case(choices, version=version))


def _bit_program(choices: Choices, _: int) -> str:
    return _json(bit_generators.mixed_program(choices, BitOptions()))


def _block_program(choices: Choices, version: int) -> str:
    return _json(block_generators.mixed_program(choices, BlockOptions(llvm_version=version)))


def _branch_sequence(choices: Choices, _: int) -> str:
    return Generator(frozenset(), 64, valid=True).analyze(choices).attachments()["case.mir"]


KINDS: Final = {
    "module": Kind("a valid module of 80 to 220 instructions", "ll", _module),
    "function": Kind("a valid module that defines one function", "ll", _function),
    "invalid-module": Kind("a module that breaks one rule", "ll", _invalid_module),
    "spelled-module": Kind("a valid module, not as LLVM would write it", "ll", _spelled_module),
    "syntax-error": Kind("a module with one syntax error", "ll", _syntax_error),
    "program": Kind("a module whose @main terminates", "ll", _program),
    "cfg": Kind("a function with nothing but control flow", "ll", _cfg),
    "gep": Kind("a function with one getelementptr", "ll", _gep),
    "type": Kind("a declaration with a parameter of some type", "ll", _type),
    "constant": Kind("a variable with some initializer", "ll", _constant),
    "name": Kind("a declaration with some name", "ll", _name),
    "layout": Kind("a data layout", "ll", _layout),
    "module-data": Kind("a case of the build suite", "json", _module_data),
    "bit-program": Kind("a case of the bitvector suite", "json", _bit_program),
    "block-program": Kind("a case of the blocks suite", "json", _block_program),
    "branch-sequence": Kind("a PowerPC block and its branches", "mir", _branch_sequence),
}
