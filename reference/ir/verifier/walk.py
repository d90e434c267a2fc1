"""The walk that takes each part of a module through its checklists, once."""

from collections.abc import Iterable

from llconform.reference.ir.model.blocks import Block
from llconform.reference.ir.model.constants import InlineAsm, UniquedConstant
from llconform.reference.ir.model.functions import Argument, Function
from llconform.reference.ir.model.globals import GlobalObject, GlobalValue, GlobalVariable
from llconform.reference.ir.model.instructions.base import Instruction
from llconform.reference.ir.model.instructions.calls import CallBase
from llconform.reference.ir.model.instructions.memory import Alloca
from llconform.reference.ir.model.instructions.operations import Phi
from llconform.reference.ir.model.module import Module
from llconform.reference.ir.model.values import Use, Value
from llconform.reference.ir.model.versions import LATEST_VERSION
from llconform.reference.ir.verifier.checks import (
    attributes,
    bundles,
    calls,
    constants,
    control_flow,
    exceptions,
    function_attributes,
    functions,
    globals,
    memory,
    types,
)
from llconform.reference.ir.verifier.checks.debug_info import placement
from llconform.reference.ir.verifier.checks.intrinsics import (
    arithmetic,
    collectors,
    declarations,
    frames,
    vectors,
)
from llconform.reference.ir.verifier.checks.intrinsics import memory as memory_intrinsics
from llconform.reference.ir.verifier.context import Context
from llconform.reference.ir.verifier.metadata_walk import MetadataWalk
from llconform.reference.ir.verifier.rules import Checklist, Violation
from llconform.reference.ir.verifier.signatures import loses_its_attributes
from llconform.reference.ir.verifier.values import bundle_inputs, calls_intrinsic

_INSTRUCTION = Checklist(
    control_flow.INSTRUCTION, types.INSTRUCTION, memory.INSTRUCTION, exceptions.INSTRUCTION
)
_CALL = Checklist(calls.CALL, functions.CALL, placement.CALL)
_INTRINSIC_CALL = Checklist(
    *(each.CALL for each in (declarations, arithmetic, vectors, memory_intrinsics, frames)),
    collectors.CALL,
)
_SIGNATURE = Checklist(attributes.PLACES, attributes.SIGNATURE, function_attributes.SIGNATURE)


def verify(module: Module, version: int = LATEST_VERSION) -> list[Violation]:
    """The rules of that version of LLVM that the module breaks: at most one for each subject."""
    context = Context(module, version)
    _Walk(context).module(module)
    return context.violations


class _Walk:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._check = context.check
        self._metadata = MetadataWalk(context)
        self._seen_values: set[Value] = set()
        self._seen_signatures: set[attributes.Signature] = set()

    def module(self, module: Module) -> None:
        for value in module.global_values():
            self._global(value)
        for name, entries in module.named_metadata.items():
            self._metadata.named(name, entries)

    def _global(self, value: GlobalValue) -> None:
        self._context.place = value
        self._check(globals.GLOBAL, value, type(value).__name__)
        self._constants(value.operands)
        if isinstance(value, GlobalObject):
            self._metadata.of_global(value)
        if isinstance(value, GlobalVariable):
            self._check(globals.SPECIAL_VARIABLE, value, value.name)
        elif isinstance(value, Function):
            self._function(value)

    def _function(self, function: Function) -> None:
        type = function.function_type
        if not loses_its_attributes(function.name, type, self._context.version):
            self._signature(
                attributes.Signature(
                    function.attributes, type, type.parameters, function.is_intrinsic, False
                )
            )
        self._check(functions.FUNCTION, function)
        for argument in function.arguments:
            if "swifterror" in argument.attributes:
                self._check(memory.SWIFT_ERROR, argument)
        # Most uses are of a value from the entry block or from earlier in their own block, and
        # those need no further proof.
        everywhere: set[Value] = {*function.arguments, *function}
        for block in function:
            self._block(block, everywhere)

    def _block(self, block: Block, everywhere: set[Value]) -> None:
        context, check = self._context, self._check
        context.place = block
        check(control_flow.BLOCK, block)
        earlier = everywhere if block.previous is None else set()
        for instruction in block:
            context.place = instruction
            check(_INSTRUCTION, instruction, instruction.opcode)
            for index, operand in enumerate(instruction.operands):
                if operand not in everywhere and (
                    operand not in earlier or isinstance(instruction, Phi)
                ):
                    self._operand(instruction, index, operand)
            if isinstance(instruction, CallBase):
                self._call(instruction)
            elif isinstance(instruction, Alloca) and instruction.swifterror:
                check(memory.SWIFT_ERROR, instruction)
            if instruction.attachments or instruction.debug_records:
                self._metadata.of_instruction(instruction)
            if not instruction.is_terminator:
                earlier.add(instruction)

    def _operand(self, user: Instruction, index: int, value: Value) -> None:
        if value in self._seen_values:
            return
        if isinstance(value, Instruction):
            self._check(control_flow.LOCAL_USE, Use(user, index), "instruction")
        elif isinstance(value, (Argument, Block)):
            self._check(control_flow.LOCAL_USE, Use(user, index))
        elif not (isinstance(user, CallBase) and _is_called(value, user, index)):
            self._constants((value,))

    def _constants(self, roots: Iterable[Value]) -> None:
        pending = list(roots)
        while pending:
            value = pending.pop()
            if value not in self._seen_values and not isinstance(value, Block):
                self._seen_values.add(value)
                self._check(constants.CONSTANT, value, type(value).__name__)
                if isinstance(value, UniquedConstant):
                    pending += value.operands

    def _call(self, call: CallBase) -> None:
        if not self._check(_CALL, call, call.opcode):
            return
        is_asm = isinstance(call.callee, InlineAsm)
        argument_types = tuple([argument.type for argument in call.arguments])
        signature = attributes.Signature(
            call.attributes, call.function_type, argument_types, calls_intrinsic(call), is_asm
        )
        if call.opcode == "callbr":  # LLVM's verifier does not look at its attributes.
            self._check(attributes.PLACES, signature)
        else:
            self._signature(signature)
        for tag in dict.fromkeys(bundle.tag for bundle in call.bundles):
            if not self._check(bundles.BUNDLE, call, tag):
                break
        if is_asm:
            self._check(calls.ASM_CALL, call)
        if calls.is_musttail(call):
            self._check(calls.MUSTTAIL_CALL, call)
        if calls_intrinsic(call):
            intrinsic = declarations.intrinsic_of(call, self._context)
            name = "" if intrinsic is None else intrinsic.name
            if self._check(_INTRINSIC_CALL, call, name):
                self._metadata.of_intrinsic_call(call, name)

    def _signature(self, signature: attributes.Signature) -> None:
        if signature not in self._seen_signatures:
            self._seen_signatures.add(signature)
            if self._check(_SIGNATURE, signature):
                for slot in signature.slots():
                    if slot.attributes:
                        self._check(attributes.SLOT, slot)


def _is_called(value: Value, call: CallBase, index: int) -> bool:
    """Whether an operand is an intrinsic or assembly in a place where it is only ever called."""
    if not (isinstance(value, InlineAsm) or (isinstance(value, Function) and value.is_intrinsic)):
        return False
    return index == len(call.operands) - 1 or (
        index >= call.argument_count and [value] in bundle_inputs(call, bundles.ATTACHED_CALL)
    )
