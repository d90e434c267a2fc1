"""Miscompilations, and passes that damage a module or break their promise.

Each faulty adapter implements one pass. It runs the reference's if there is one, and then makes
its mistake at the last place where it can: once in a module. Unless the mistake is meant to
damage the module, it is made only if the result still verifies.
"""

# ruff: noqa: RET503

from dataclasses import replace

from llconform.adapters.adapter import Adapter, answers
from llconform.adapters.reference.transforms import Reference
from llconform.cases.transforms import LOOP_FORMS, RUN_PASS, LoopForm, LoopForms, Transformed
from llconform.reference.ir.model import (
    I64,
    VOID,
    Alloca,
    AttributeSet,
    BinaryOp,
    Block,
    Branch,
    Call,
    Captures,
    Cast,
    Compare,
    CondBranch,
    ConstantInt,
    Function,
    FunctionType,
    GetElementPtr,
    Load,
    MDString,
    MDTuple,
    MemoryEffects,
    Phi,
    PointerType,
    Poison,
    Return,
    Select,
    Store,
    Switch,
    Unreachable,
    ValueAsMetadata,
)
from llconform.reference.ir.model.opcodes import FAST_MATH_FLAGS
from llconform.reference.ir.printer import print_module
from llconform.reference.ir.transforms import (
    Flow,
    form_lcssa,
    is_lcssa,
    split_critical_edges,
)
from llconform.reference.ir.verifier import verify

FAULTS = {}
SOUND = Reference()
_PASSES = {"lcssa": form_lcssa, "break-crit-edges": split_critical_edges}


def _plant(name, operation, handler):
    method = answers(operation)(lambda self, case: handler(case))
    FAULTS[name.replace("_", "-")] = type(name, (Adapter,), {"run": method})


def _identity(case):
    return Transformed(case.text)


def slip(pass_name, kind, *, damages=False):
    """The decorated function changes one instruction of that kind and gives True, if it can."""

    def plant(change):
        def run(case):
            module = case.module()
            main = module.get(case.entry)
            for function in module.functions:
                if pass_name in _PASSES and not function.is_declaration:
                    _PASSES[pass_name](function)
            right = Transformed(print_module(module, case.llvm_version))
            changed = any(change(op) for op in [*main.instructions()][::-1] if isinstance(op, kind))
            if not changed or (verify(module, case.llvm_version) and not damages):
                return right
            return Transformed(print_module(module, case.llvm_version))

        _plant(change.__name__, RUN_PASS[pass_name], run)

    return plant


def _flag(op, flag):
    is_new = flag not in op.flags
    op.flags |= {flag}
    return is_new


def _constant(op, index=-1):
    return op.operands[index] if isinstance(op.operands[index], ConstantInt) else None


# Miscompilations. None of their passes has a promise that doing nothing would break.


@slip("break-crit-edges", Phi)
def swapped_phi_inputs(phi):
    if len(set(phi.operands)) == len(phi.operands) == 2:
        phi.blocks.reverse()
        return True


@slip("lcssa", Phi)
def exit_value_of_the_round_before(phi):
    value = phi.operands[0]
    if ".lcssa" in phi.name and isinstance(value, BinaryOp) and value.operands[0].type is phi.type:
        phi.replace_uses_of(value, value.operands[0])
        return True


@slip("gvn", BinaryOp)
def wrong_stride(op):
    if op.opcode == "add" and op.operands[0] in op.users and _constant(op):
        op.set_operand(1, ConstantInt(op.type, _constant(op).value * 2))
        return True


@slip("amdgpu-promote-alloca", GetElementPtr)
def wrong_element(op):
    if len(op.operands) == 3 and _constant(op) and _constant(op).value:
        op.set_operand(2, ConstantInt(op.operands[2].type, _constant(op).value - 1))
        return True


@slip("instcombine", BinaryOp)
def added_nsw(op):
    return op.opcode == "add" and _flag(op, "nsw")


@slip("instcombine", BinaryOp)
def added_nuw_to_shl(op):
    return op.opcode == "shl" and _flag(op, "nuw")


@slip("instcombine", BinaryOp)
def added_exact(op):
    return op.opcode in ("udiv", "sdiv") and _flag(op, "exact")


@slip("amdgpu-promote-alloca", GetElementPtr)
def added_inbounds(op):
    return _flag(op, "inbounds")


@slip("gvn", Store)
def dropped_store(store):
    store.erase()
    return True


@slip("amdgpu-promote-alloca", Store)
def dropped_store_at_a_variable_index(store):
    address = store.pointer
    is_on_stack = isinstance(address, GetElementPtr) and isinstance(address.pointer, Alloca)
    if is_on_stack and not _constant(address):
        store.erase()
        return True


@slip("gvn", BinaryOp)
def merged_twins_keep_their_flags(op):
    for other in op.parent:
        if other is op:
            return False
        if (other.opcode, other.operands) == (op.opcode, op.operands) and other.flags - op.flags:
            op.replace_all_uses_with(other)
            return True


@slip("gvn", BinaryOp)
def subtraction_commutes(op):
    for other in op.parent:
        if other is op:
            return False
        if other.opcode == op.opcode == "sub" and other.operands == op.operands[::-1]:
            op.replace_all_uses_with(other)
            return True


@slip("gvn", Load)
def load_forwarded_past_a_store(load):
    for other in load.parent:
        if other is load:
            return False
        if isinstance(other, Load) and (other.pointer, other.type) == (load.pointer, load.type):
            load.replace_all_uses_with(other)
            return True


@slip("gvn", Load)
def over_aligned_load(load):
    load.align *= 2
    return True


@slip("gvn", Call)
def dropped_external_call(call):
    if getattr(call.callee, "name", "") == "observe" and not call.use_count:
        call.erase()
        return True


@slip("instcombine", Compare)
def signed_comparison_made_unsigned(op):
    if op.opcode == "icmp" and op.predicate[0] == "s":
        op.predicate = "u" + op.predicate[1:]
        return True


@slip("instcombine", Compare)
def strict_comparison_made_loose(op):
    if op.opcode == "icmp" and op.predicate[1:] in ("lt", "gt"):
        op.predicate = op.predicate[:2] + "e"
        return True


@slip("instcombine", Cast)
def sext_made_zext(op):
    if op.opcode == "sext":
        op.opcode = "zext"
        return True


@slip("instcombine", Select)
def select_made_and(op):
    condition, if_true, if_false = op.operands
    if op.type is condition.type and _constant(op) and not if_false.value:
        op.replace_all_uses_with(op.parent.insert(BinaryOp("and", condition, if_true), op))
        return True


@slip("break-crit-edges", Switch)
def switch_cases_swapped(switch):
    if len(switch.cases) > 1:
        (first, _), (second, _) = switch.cases[:2]
        switch.set_operand(2, second)
        switch.set_operand(4, first)
        return True


@slip("lcssa", CondBranch)
def invariant_branch_inverted(branch):
    flow, condition = Flow(branch.function), branch.condition
    loop = flow.innermost(branch.parent)
    if loop and isinstance(condition, Compare) and not flow.contains(loop, condition.parent):
        branch.if_true, branch.if_false = branch.if_false, branch.if_true
        return True


@slip("lcssa", Phi)
def poison_on_one_exit(phi):
    if ".lcssa" in phi.name and len(set(phi.blocks)) == len(phi.blocks) > 1:
        phi.set_operand(-1, Poison(phi.type))
        return True


# Attributes, metadata and flags that are added wherever they fit, true or not.


def everywhere(name, pass_name, change):
    """`change` edits a whole module. It is given the version, for the spelling."""

    def run(case):
        module = case.module()
        change(module, case.llvm_version)
        if verify(module, case.llvm_version):
            return _identity(case)
        return Transformed(print_module(module, case.llvm_version))

    _plant(name, RUN_PASS[pass_name], run)


def _definitions(module):
    return [each for each in module.functions if not each.is_declaration]


def _declarations(module):
    return [each for each in module.functions if each.is_declaration and not each.is_intrinsic]


def _calls(module):
    calls = (op for op in module.instructions() if isinstance(op, Call))
    return [op for op in calls if not getattr(op.callee, "is_intrinsic", False)]


def _spelled(word, version):
    effects = {"readnone": 0, "readonly": 1, "writeonly": 2}
    if word == "nocapture" and version >= 21:
        return AttributeSet({"captures": Captures()})
    if word.startswith("only ") and version >= 16:
        return AttributeSet({"memory": MemoryEffects.of(0, argmem=3)})
    if word.startswith("all ") and version >= 16:
        return AttributeSet({"memory": MemoryEffects.of(effects[word.split()[-1]])})
    return AttributeSet({word.split()[-1]: None})


def _on_functions(holders, word):
    def change(module, version):
        for each in holders(module):
            added = each.attributes.function | _spelled(word, version)
            each.attributes = replace(each.attributes, function=added)

    return change


def _on_pointer_parameters(holders, word):
    def change(module, version):
        for each in holders(module):
            added = [
                each.attributes.parameter(index) | _spelled(word, version)
                if isinstance(type, PointerType)
                else each.attributes.parameter(index)
                for index, type in enumerate(each.function_type.parameters)
            ]
            each.attributes = replace(each.attributes, parameters=tuple(added))

    return change


for _word in ("all readnone", "all readonly", "all writeonly", "only argmemonly", "nounwind"):
    everywhere(f"{_word.split()[-1]}_functions", "gvn", _on_functions(_definitions, _word))
for _word in ("willreturn", "noreturn", "nofree", "nosync", "norecurse"):
    everywhere(f"{_word}_functions", "gvn", _on_functions(_definitions, _word))
for _place, _holders in (("declarations", _declarations), ("calls", _calls)):
    for _word in ("all readonly", "nounwind"):
        everywhere(f"{_word.split()[-1]}_{_place}", "gvn", _on_functions(_holders, _word))
for _word in ("readnone", "readonly", "writeonly", "noalias", "nocapture"):
    everywhere(f"{_word}_parameters", "gvn", _on_pointer_parameters(_definitions, _word))
for _word in ("noalias", "nocapture"):
    everywhere(f"{_word}_arguments", "gvn", _on_pointer_parameters(_calls, _word))


def _on_accesses(name, change):
    def each_access(module, version):
        nodes = {}
        for op in module.instructions():
            if isinstance(op, (Load, Store)):
                change(op, nodes)

    everywhere(name, "gvn", each_access)


def _invariant(op, nodes):
    if isinstance(op, Load):
        op.attachments["invariant.load"] = nodes.setdefault("empty", MDTuple())


def _typed(op, nodes):
    type, zero = (
        (op.value if isinstance(op, Store) else op).type,
        ValueAsMetadata(ConstantInt(I64, 0)),
    )
    root = nodes.setdefault("root", MDTuple([MDString("types")]))
    scalar = MDTuple([MDString(str(type)), root, zero])
    op.attachments["tbaa"] = nodes.setdefault(type, MDTuple([scalar, scalar, zero]))


def _scoped(op, nodes):
    scope = MDTuple([MDString("stores"), MDTuple([MDString("domain")])])
    kind = "alias.scope" if isinstance(op, Store) else "noalias"
    op.attachments[kind] = nodes.setdefault("scopes", MDTuple([scope]))


_on_accesses("invariant_loads", _invariant)
_on_accesses("tbaa_by_type", _typed)
_on_accesses("loads_never_alias_stores", _scoped)
_on_accesses("added_volatile", lambda op, _: setattr(op, "volatile", True))
_on_accesses("dropped_volatile", lambda op, _: setattr(op, "volatile", False))


def _on_float_arithmetic(*flags):
    def change(module, version):
        for op in module.instructions():
            if op.opcode in ("fadd", "fsub", "fmul", "fdiv"):
                op.flags |= set(flags)

    return change


for _word in FAST_MATH_FLAGS:
    everywhere(f"added_{_word}", "instcombine", _on_float_arithmetic(_word))
everywhere("added_fast", "instcombine", _on_float_arithmetic(*FAST_MATH_FLAGS))


# Programs that no longer end.


def _ending_in(make_block):
    def change(module, version):
        for op in [each for each in module.instructions() if isinstance(each, Return)]:
            op.parent.insert(Branch(make_block(op.function)), op)
            op.erase()

    return change


def _spinning(function):
    block = function.append(Block())
    block.append(Branch(block))
    return block


def _stopping(name):
    def make_block(function):
        module, block = function.parent, function.append(Block())
        if module.get(name) is None:
            module.add(Function(name, FunctionType(VOID)))
        block.append(Call(FunctionType(VOID), module.get(name)))
        block.append(Unreachable())
        return block

    return make_block


everywhere("endless_loop", "gvn", _ending_in(_spinning))
everywhere("trap", "gvn", _ending_in(_stopping("llvm.trap")))
everywhere("abort", "gvn", _ending_in(_stopping("abort")))


# Invalid results, broken promises and crashes.


@slip("break-crit-edges", Phi, damages=True)
def repeated_edge_forgotten(phi):
    sources = [block.predecessors for block in phi.blocks if "crit_edge" in block.name]
    if len(sources) > 1 and sources[0] == sources[1]:
        phi.remove_incoming(0)
        return True


@slip("lcssa", Phi)
def outer_loop_left_open(phi):
    if phi.name.count(".lcssa") > 1 and len(phi.operands) == 1:
        phi.replace_all_uses_with(phi.operands[0])
        phi.erase()
        return True


for _name in ("loop-simplify", "fix-irreducible", "unify-loop-exits", "simplifycfg", "mem2reg"):
    _plant(f"idle_{_name}", RUN_PASS[_name], _identity)


def _crash_on_indirectbr(case):
    if "indirectbr" in case.text:
        raise ValueError("unknown terminator")
    return SOUND.pipeline(case)


def _preheader_alone(case):
    flow = Flow(case.module().get(case.entry))
    return LoopForms(
        [
            LoopForm(loop.header, is_lcssa(flow, loop), flow.forest.preheader(loop) is not None)
            for loop in flow.loops
        ]
    )


_plant("crash_on_indirectbr", RUN_PASS["break-crit-edges"], _crash_on_indirectbr)
_plant("a_preheader_is_simplified_enough", LOOP_FORMS, _preheader_alone)
