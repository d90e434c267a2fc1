"""Making up what a declared function does, within the attributes that are in force."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import Final, cast

from llconform.reference.ir.execution import reals
from llconform.reference.ir.execution.attributes import effects
from llconform.reference.ir.execution.attributes.values import (
    Constraints,
    allows,
    constraints_of_call,
)
from llconform.reference.ir.execution.machine import Frame
from llconform.reference.ir.execution.memory import LARGEST_OBJECT, Fragment, Life, Storage
from llconform.reference.ir.execution.outside.world import (
    Fresh,
    Handle,
    Outcome,
    Passed,
    Response,
    Result,
)
from llconform.reference.ir.execution.stops import Undecided
from llconform.reference.ir.execution.values import POISON, Datum, Pointer, ones
from llconform.reference.ir.model import (
    VOID,
    ArrayType,
    AttributeList,
    CallBase,
    FloatType,
    IntType,
    Invoke,
    LandingPad,
    PointerType,
    StructType,
    Type,
    VectorType,
)

_FRESH_SIZE: Final = 256
_LONGEST_WRITE: Final = 64
_MOST_PARTS: Final = 1024


@dataclass(slots=True)
class Request:
    frame: Frame
    op: CallBase
    #: Those of the call site and of the callee.
    attributes: Sequence[AttributeList]
    arguments: Sequence[Datum]
    #: Tells the call from the others of the run.
    name: str
    #: What it returns in the fixed world.
    count: int
    #: Nothing is known of what it may do, so it only returns.
    is_passive: bool = False
    changes_state: bool = True

    def has(self, attribute: str) -> bool:
        return any(attribute in each.function for each in self.attributes)

    def parameters_with(self, attribute: str) -> list[int]:
        indices = range(len(self.arguments))
        return [
            i for i in indices if any(attribute in each.parameter(i) for each in self.attributes)
        ]


def respond(request: Request) -> Response:
    seed = request.frame.machine.environment.seed
    random = Random(f"{seed} {request.name}") if seed else None
    active = random if seed % 4 != 1 and not request.is_passive else None
    outcome = _outcome(request, active)
    if outcome is Outcome.HALT:
        return Response(outcome)
    writes = () if request.is_passive else tuple(_writes(request, active))
    if outcome is Outcome.UNWIND:
        return Response(outcome, (), writes, _exception(request.op, random))
    if returned := request.parameters_with("returned"):
        return Response(outcome, Passed(returned[0]), writes)
    constraints = constraints_of_call(request.op, request.attributes)
    return Response(outcome, _result(request, request.op.type, constraints, random), writes)


def _outcome(request: Request, random: Random | None) -> Outcome:
    machine = request.frame.machine
    is_total = request.is_passive or request.has("speculatable")
    may_unwind = not is_total and not effects.is_in_force(machine, "nounwind")
    may_halt = not is_total and not effects.is_in_force(machine, "willreturn")
    if not request.changes_state and effects.is_in_force(machine, "mustprogress"):
        may_halt = False
    if may_unwind:
        odds = 0.4 if isinstance(request.op, Invoke) else 0.15
        if machine.environment.unwinds or (random and random.random() < odds):
            return Outcome.UNWIND
    if request.has("noreturn"):
        return Outcome.UNWIND if may_unwind and not may_halt else Outcome.HALT
    halts = machine.environment.halts or (random and random.random() < 0.08)
    return Outcome.HALT if may_halt and halts else Outcome.RETURN


def _exception(op: CallBase, random: Random | None) -> str:
    """The name of a type that the call's landing pad catches, or of none."""
    pads = op.unwind if isinstance(op, Invoke) else ()
    names = [
        getattr(clause, "name", "")
        for pad in pads
        if isinstance(pad, LandingPad)
        for clause in pad.operands
    ]
    return random.choice([*names, ""]) if random else next(iter(names), "")


def _data(random: Random | None, size: int) -> bytes:
    kind = random.randrange(3) if random else 0
    if not random or not kind:
        return bytes(size)
    if kind == 1:
        return bytes(0 if offset % 8 else random.randrange(1, 4) for offset in range(size))
    return random.randbytes(size)


def _writes(request: Request, random: Random | None) -> Iterator[tuple[Handle, int, bytes]]:
    machine = request.frame.machine
    handles: list[tuple[Handle, Pointer]] = [
        (Passed(index), each)
        for index, each in enumerate(request.arguments)
        if isinstance(each, Pointer)
    ]
    for index in request.parameters_with("initializes"):
        for each in request.attributes:
            ranges = each.parameter(index).keywords.get("initializes", ())
            for lower, upper in cast(Sequence[tuple[int, int]], ranges):
                yield Passed(index), lower, _data(random, min(upper - lower, LARGEST_OBJECT))
    # Metadata on the call may rule out any write, and a made-up one would only be undefined.
    if not random or not request.op.attachments.keys().isdisjoint(
        ("tbaa", "noalias", "alias.scope")
    ):
        return
    handles += [
        (each.name, Pointer(each, 0))
        for each in machine.objects.values()
        if each.exported and (each.storage is Storage.GLOBAL or each.serial < machine.started)
    ]
    if request.changes_state:
        handles += machine.captured.items()
    for handle, pointer in handles:
        allocation = pointer.allocation
        if random.random() < (0.25 if isinstance(handle, Passed) else 0.6):
            continue
        if allocation.life is not Life.LIVE or allocation.code or not pointer.is_in_bounds:
            continue
        if effects.is_shielded(machine, pointer):
            continue
        if effects.allowed_access(machine, pointer) & effects.WRITE:
            # Stored pointers are left alone, so that the run can go on to follow them.
            old = allocation.contents[pointer.offset : pointer.offset + _LONGEST_WRITE]
            size = next((at for at, byte in enumerate(old) if isinstance(byte, Fragment)), len(old))
            if size:
                yield handle, 0, _data(random, size)


def _result(
    request: Request, type: Type, constraints: Constraints, random: Random | None, path: str = ""
) -> Result:
    if type is VOID:
        return ()
    if isinstance(type, (StructType, ArrayType, VectorType)):
        if isinstance(type, StructType):
            parts = list(type.elements)
        else:
            count = request.frame.layout.lanes(type) if isinstance(type, VectorType) else type.count
            if count > _MOST_PARTS:
                raise Undecided(f"the result of {request.name} has too many elements")
            parts = [type.element] * count
        return tuple(
            _result(request, part, constraints, random, f"{path}.{index}")
            for index, part in enumerate(parts)
        )
    may_be_poison = not (request.is_passive or constraints.is_defined or request.has("allocsize"))
    if random and may_be_poison and random.random() < 0.04:
        return POISON
    if isinstance(type, PointerType):
        return _pointer(request, type, constraints, random, path)
    if not isinstance(type, (IntType, FloatType)):
        raise Undecided(f"a declared function returns a value of type {type}")
    for number in _numbers(request, type, constraints, random):
        if allows(request.frame, constraints, type, number & ones(type.bits)):
            return number & ones(type.bits)
    return POISON


def _numbers(
    request: Request, type: IntType | FloatType, constraints: Constraints, random: Random | None
) -> Iterator[int]:
    sign = 1 << (type.bits - 1)
    if isinstance(type, FloatType):
        one = reals.rounded(type, reals.exact(1)) if type.significand_bits else 0
        usual = [one, 0, sign, one | sign, reals.infinity(type), reals.quiet_nan(type), 1]
        usual += [reals.infinity(type) | sign, sign | 1]
    else:
        usual = [request.count, 0, 1, -1, 2, sign, sign - 1]
        usual += (
            end for ranges in constraints.ranges for low, high in ranges for end in (low, high - 1)
        )
    if random:
        preferred = request.frame.machine.environment.results
        for _ in range(4):
            kinds = (usual, preferred or usual, [random.getrandbits(type.bits)], range(8))
            yield random.choice(random.choice(kinds))
    yield from usual


def _pointer(
    request: Request, type: PointerType, constraints: Constraints, random: Random | None, path: str
) -> Result:
    is_unique = any("noalias" in each.result for each in request.attributes)
    if random and not request.is_passive:
        if random.random() < 0.15 and allows(request.frame, constraints, type, 0):
            return 0
        passed = [
            Passed(index)
            for index, each in enumerate(request.arguments)
            if isinstance(each, Pointer)
            and index not in request.parameters_with("byval")
            and request.op.operands[index].type is type
            and effects.may_capture(each, by_returning=True)
            and allows(request.frame, constraints, type, each)
        ]
        if passed and not (is_unique or request.has("allocsize")) and random.random() < 0.3:
            return random.choice(passed)
    size = max(_FRESH_SIZE, constraints.dereferenceable, constraints.dereferenceable_or_null)
    for each in request.attributes:
        if factors := cast(tuple[int, int | None], each.function.keywords.get("allocsize")):
            size = 1
            for factor in (request.arguments[index] for index in factors if index is not None):
                size *= factor if isinstance(factor, int) else LARGEST_OBJECT + 1
    if size > LARGEST_OBJECT:
        raise Undecided(f"the result of {request.name} may have more than {LARGEST_OBJECT} bytes")
    name = f"the result{path} of {request.name}"
    asked = (request.arguments[index] for index in request.parameters_with("allocalign"))
    powers = (each for each in asked if isinstance(each, int) and each.bit_count() == 1)
    return Fresh(name, _data(random, size), max(constraints.align, 16, *powers), is_unique)
