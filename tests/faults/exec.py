"""Interpreters with one defect each."""

import math
from types import SimpleNamespace

from llconform.adapters.adapter import answers
from llconform.adapters.reference import ReferenceAdapter
from llconform.cases.exec import RUN, Run, Runs
from llconform.cases.exec.features import PROGRAM_FEATURES
from llconform.cases.exec.outcomes import settled
from llconform.cases.exec.pairs import REFINES, Judgement
from llconform.cases.exec.values import arguments_of, environment_of
from llconform.reference.ir.execution import RULES, Comparison, Pointer, reals, run
from llconform.reference.ir.execution.fast_math import arithmetic, operand_format, result
from llconform.reference.ir.execution.matching import worst
from llconform.reference.ir.execution.rules import lanewise, strict, width
from llconform.reference.ir.execution.values import ones
from llconform.reference.ir.layout.offsets import signed, unsigned
from llconform.reference.ir.model import DOUBLE, EMPTY_ATTRIBUTE_LIST, FLOAT, I64, null_value
from llconform.reference.ir.reader import read_module

FAULTS = {}
FUEL = 3000


class Faulty(ReferenceAdapter):
    rules = RULES

    def module(self, case):
        return case.shared_module

    @answers(RUN)
    def run(self, case):
        module = self.module(case)
        behaviours = (
            run(
                module,
                case.entry,
                arguments,
                version=case.llvm_version,
                rules=self.rules,
                fuel=FUEL,
            )
            for arguments in map(arguments_of, case.inputs)
        )
        # Where the defect derails the run, a real interpreter would give some number or other.
        return Runs([settled(module, each, case.padding) or Run("0xbad") for each in behaviours])


def _plant(function, needs, **members):
    """It declares just the features that its defect needs, so that no time goes on the others."""
    name = function.__name__.title().replace("_", "")
    lacks = [f"exec.{each}" for each in PROGRAM_FEATURES if each not in needs.split()]
    FAULTS[name] = type(name, (Faulty,), {"lacks": lacks, **members})


def instead_of(name, needs="", lift=lambda rule: rule):
    return lambda rule: _plant(rule, needs, rules={**RULES, name: lift(rule)})


def on_integers(name, needs=""):
    return instead_of(name, needs, lambda rule: lanewise(strict(rule)))


def on_reals(name, needs="float"):
    return instead_of(name, needs, lambda rule: lanewise(arithmetic(rule)))


def misreading(opcode, needs=""):
    """The function edits each instruction with the opcode before the module is run."""

    def plant(edit):
        def module(self, case):
            if f" {opcode} " not in case.text:
                return case.shared_module
            edited = case.module()
            for function in edited.functions:
                for op in list(function.instructions()):
                    if op.opcode == opcode:
                        edit(op)
            return edited

        _plant(edit, needs, module=module)

    return plant


@on_integers("srem", "division")
def remainder_has_the_sign_of_the_divisor(op, a, b):
    return unsigned(signed(a, width(op)) % (signed(b, width(op)) or 1), width(op))


@on_integers("mul", "wide-integer")
def wide_products_lose_their_high_half(op, a, b):
    return a * b & ones(min(width(op), 64))


@on_integers("ashr", "odd-integer")
def odd_widths_shift_in_zeros(op, a, amount):
    bits = width(op)
    return unsigned(signed(a, 1 << (bits - 1).bit_length()) >> amount, bits)


@on_integers("sext")
def true_extends_to_one(op, a):
    return a if width(op) == 1 else unsigned(signed(a, width(op)), op.type.scalar.bits)


@on_integers("llvm.fshl", "intrinsic odd-integer")
def funnel_shift_masks_its_amount(op, high, low, amount):
    bits = width(op)
    return unsigned((high << bits | low) << (amount & bits - 1) >> bits, bits)


@on_integers("llvm.cttz", "intrinsic")
def zero_has_no_trailing_zeros(op, a, _):
    return max(0, (a & -a).bit_length() - 1)


@on_reals("llvm.fma", "float intrinsic")
def fma_rounds_twice(op, a, b, c):
    type = operand_format(op)
    return reals.add(reals.to_real(type, reals.rounded(type, reals.multiply(a, b))), c)


@on_reals("fneg")
def negation_subtracts_from_zero(op, a):
    return reals.add(0.0, -a)


@on_reals("llvm.round", "float intrinsic")
def round_goes_to_even(op, a):
    return a if isinstance(a, float) else reals.exact(round(a), zero_is_negative=a < 0)


@on_integers("uitofp", "float")
def unsigned_conversion_reads_64_bits_as_signed(op, a):
    return result(op, reals.exact(signed(a, 64) if width(op) == 64 else a))


@on_reals("fptrunc")
def narrowing_flushes_subnormals(op, a):
    is_tiny = operand_format(op) is DOUBLE and op.type.scalar is FLOAT and abs(a) < 2.0**-126
    return math.copysign(0.0, a) if is_tiny else a


@misreading("fcmp", "float")
def ordered_inequality_holds_for_nan(op):
    op.predicate = op.predicate.replace("one", "une")


@instead_of("bitcast", "vector")
def lanes_are_bitcast_from_the_top(frame, op, value):
    cast = RULES["bitcast"](frame, op, value[::-1] if isinstance(value, tuple) else value)
    return cast[::-1] if isinstance(cast, tuple) else cast


@misreading("shufflevector", "vector")
def shuffle_ignores_its_second_vector(op):
    op.right = op.left


@misreading("phi")
def phis_are_set_one_by_one(op):
    earlier = []
    for phi in op.parent.phis:
        if phi is op:
            break
        earlier.append(phi)
    for index, (value, block) in enumerate(op.incoming):
        if value in earlier:
            op.set_operand(index, value.value_for(block))


@misreading("switch", "switch")
def negative_cases_never_match(op):
    for index, (value, _) in enumerate(op.cases):
        if value.signed < 0:
            op.set_successor(1 + index, op.default)


@instead_of("getelementptr", "stack pointer")
def narrow_indices_are_unsigned(frame, op, base, *indices):
    operands = [op.operands[0], *[null_value(I64)] * len(indices)]
    wide = SimpleNamespace(type=op.type, operands=operands, flags=(), source_type=op.source_type)
    return RULES["getelementptr"](frame, wide, base, *indices)


@instead_of("llvm.memmove", "global intrinsic")
def memmove_copies_forwards(frame, op, to, source, length, volatile):
    for offset in range(length):
        ends = (Pointer(each.allocation, each.offset + offset) for each in (to, source))
        RULES["llvm.memmove"](frame, op, *ends, 1, volatile)
    return ()


@instead_of("atomicrmw", "global atomic")
def atomics_give_the_new_value(frame, op, pointer, value):
    RULES["atomicrmw"](frame, op, pointer, value)
    return RULES["load"](frame, op, pointer)


@instead_of("alloca", "stack call")
def recursive_calls_share_their_stack(frame, op, count):
    fresh = RULES["alloca"](frame, op, count)
    frame.stack.pop()
    return Pointer(frame.machine.objects.setdefault(op, fresh.allocation), 0)


@instead_of("insertvalue", "aggregate")
def nested_insertion_clears_its_neighbours(frame, op, aggregate, value):
    if len(op.indices) > 1:
        first, cleared = op.indices[0], frame[null_value(op.type)]
        aggregate = (*aggregate[:first], cleared[first], *aggregate[first + 1 :])
    return RULES["insertvalue"](frame, op, aggregate, value)


@misreading("call", "stack call")
def byval_is_not_copied(op):
    op.attributes = EMPTY_ATTRIBUTE_LIST
    for function in op.function.parent.functions:
        function.attributes = EMPTY_ATTRIBUTE_LIST


# Judges of refinement that overlook one thing.


def _overlooking(name, word):
    @answers(REFINES)
    def refines(self, case):
        module = read_module(case.text.replace(word, " "), case.llvm_version)
        pair = Comparison(module.get("src"), module.get("tgt"), version=case.llvm_version)
        found = worst(pair.judge(arguments_of(each), environment_of(each)) for each in case.inputs)
        return Judgement(found.verdict.value)

    FAULTS[name] = type(name, (ReferenceAdapter,), {"refines": refines})


_overlooking("JudgeWithoutNsw", " nsw ")
_overlooking("JudgeWithoutTailCalls", " tail ")
_overlooking("JudgeWithoutNoalias", " noalias ")
_overlooking("JudgeWithoutVolatile", " volatile ")
