"""Intrinsics that tell the optimiser something, and compute little or nothing."""

from typing import cast

from llconform.reference.ir.execution.attributes import aliasing, effects
from llconform.reference.ir.execution.attributes.values import Constraints, constrain
from llconform.reference.ir.execution.behaviour import ExternalCall
from llconform.reference.ir.execution.choices import any_bits
from llconform.reference.ir.execution.machine import Frame
from llconform.reference.ir.execution.rules import require_defined, rule
from llconform.reference.ir.execution.stops import Halt, Undecided, UndefinedBehaviour
from llconform.reference.ir.execution.values import Datum, Pointer, Scalar, Unknown, ones
from llconform.reference.ir.layout.offsets import signed
from llconform.reference.ir.model import Call, MetadataAsValue, OperandBundle, PointerType


@rule("llvm.assume")
def assume(frame: Frame, op: Call, condition: Scalar) -> Datum:
    """Undefined unless the condition holds, and the attribute that each bundle names."""
    require_defined(condition, "an assumption")
    if not (frame.machine.decide(condition) if isinstance(condition, Unknown) else condition):
        raise UndefinedBehaviour("an assumption is false")
    for bundle in op.bundles:
        # Without operands, a bundle is about the function and says nothing of any value.
        if bundle.inputs and bundle.tag != "ignore":
            _assume(frame, bundle)
    return ()


def _assume(frame: Frame, bundle: OperandBundle) -> None:
    type, (subject, *rest) = bundle.inputs[0].type, [frame[each] for each in bundle.inputs]
    match bundle.tag, rest:
        case "nonnull" | "noundef", []:
            constraints = Constraints(nonnull=bundle.tag == "nonnull", noundef=True)
        case "dereferenceable", [int(size)]:
            constraints = Constraints(dereferenceable=size)
        case "dereferenceable_or_null", [int(size)]:
            constraints = Constraints(dereferenceable_or_null=size)
        case "align", [int(align)] | [int(align), int()] if isinstance(type, PointerType):
            offset = signed(cast(int, rest[-1]), bundle.inputs[-1].type.primitive_bits) * (
                len(rest) - 1
            )
            if isinstance(subject, Pointer):
                subject = subject.moved(-offset)
            elif isinstance(subject, int):
                subject = subject - offset & ones(frame.layout.size_in_bits(type))
            if align.bit_count() != 1 and subject != 0:
                raise UndefinedBehaviour("only null has an alignment that is no power of two")
            constraints = Constraints(align=max(align, 1), noundef=True)
        case "separate_storage", [Pointer() as other] if isinstance(subject, Pointer):
            if subject.allocation is other.allocation:
                raise UndefinedBehaviour("pointers into one object are assumed to be separate")
            return
        case _:
            raise Undecided(f'the assumption "{bundle.tag}" cannot be checked')
    constrain(frame, constraints, type, subject)


@rule("llvm.experimental.noalias.scope.decl")
def declare_scope(frame: Frame, op: Call, scopes: Datum) -> Datum:
    """The scopes start here."""
    aliasing.declare_scopes(frame, cast(MetadataAsValue, op.operands[0]).metadata)
    return ()


@rule(
    "llvm.expect",
    "llvm.expect.with.probability",
    "llvm.ssa.copy",
    "llvm.annotation",
    "llvm.ptr.annotation",
    "llvm.threadlocal.address",
    "llvm.arithmetic.fence",
    "llvm.launder.invariant.group",
    "llvm.strip.invariant.group",
)
def identity(frame: Frame, op: Call, value: Datum, *hints: Datum) -> Datum:
    """The first operand."""
    return value


@rule(
    "llvm.is.constant",
    "llvm.experimental.widenable.condition",
    "llvm.allow.runtime.check",
    "llvm.allow.ubsan.check",
)
def either(frame: Frame, op: Call, *operands: Datum) -> Datum:
    """True or false, as the optimiser likes."""
    return any_bits(0, 1)


@rule(
    "llvm.donothing",
    "llvm.sideeffect",
    "llvm.prefetch",
    "llvm.fake.use",
    "llvm.var.annotation",
    "llvm.pseudoprobe",
    "llvm.codeview.annotation",
    *(f"llvm.dbg.{kind}" for kind in ("value", "declare", "assign", "addr", "label")),
)
def nothing(frame: Frame, op: Call, *operands: Datum) -> Datum:
    """No effect."""
    return ()


@rule("llvm.experimental.guard")
def guard(frame: Frame, op: Call, condition: Scalar, *arguments: Datum) -> Datum:
    """Nothing, if the condition holds."""
    if condition != 1:
        raise Undecided("a guard may fail, and deoptimisation is not modelled")
    return ()


@rule("llvm.trap", "llvm.ubsantrap")
def trap(frame: Frame, op: Call, *operands: Datum) -> Datum:
    """The program ends here."""
    frame.machine.trace.calls.append(ExternalCall("llvm.trap", ()))
    effects.forbid(frame.machine, "willreturn", "traps")
    raise Halt("it traps")


@rule("llvm.debugtrap")
def debugtrap(frame: Frame, op: Call) -> Datum:
    """A debugger sees it, and may let the program go on."""
    frame.machine.trace.calls.append(ExternalCall("llvm.debugtrap", ()))
    return ()
