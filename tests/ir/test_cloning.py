"""A clone is the same module, and shares nothing with it that can change."""

import gc

import pytest

from llconform.cases.ir_text import IRText
from llconform.reference.ir import model as ir
from llconform.reference.ir.printer import print_module
from llconform.reference.ir.reader import read_module
from llconform.reference.ir.verifier import verify
from llconform.strategies.choices import RandomChoices
from llconform.strategies.ir import generate_module

CALLER = "define i8 @f(i8 %x) {\n%y = call i8 @g(i8 %x)\nret i8 %y\n}\ndeclare i8 @g(i8)"
_MUTABLE = (ir.Module, ir.MDNode, ir.DebugRecord, ir.Comdat, ir.ValueAsMetadata, ir.DIArgList)


def mutable_parts(module):
    found, pending = {}, [module]
    while pending:
        each = pending.pop()
        is_value = isinstance(each, ir.Value) and each.has_use_list
        is_part = is_value or isinstance(each, (*_MUTABLE, ir.SymbolTable, list, dict, tuple))
        if is_part and id(each) not in found:
            found[id(each)] = each
            pending += gc.get_referents(each)
    return {key for key, each in found.items() if not isinstance(each, tuple)}


def uses(module):
    return {
        value.id: [(user.id, index) for user, index in value.uses if isinstance(user, ir.Named)]
        for value in module.values()
    }


@pytest.mark.parametrize("version", [14, 22])
def test_a_clone_is_alike_and_apart(version):
    for seed in range(25):
        made = generate_module(RandomChoices(seed), version=version)
        for module in (made, read_module(print_module(made, version), version)):
            clone = module.clone()
            assert print_module(clone, version) == print_module(module, version)
            assert verify(clone, version) == []
            assert uses(clone) == uses(module)
            assert not mutable_parts(clone) & mutable_parts(module)


def test_ids_outlast_edits_and_new_values_get_new_ones():
    module = read_module(CALLER)
    call = module.get("f").entry.first
    clone = module.clone()
    first = clone.get("f").entry.first
    new = first.parent.insert(ir.UnaryOp("freeze", first.operands[0]), first)
    first.name = "z"
    assert clone.values_by_id()[call.id] is first
    assert new.id not in module.values_by_id()
    assert call.name == "y"


def test_a_value_from_outside_is_refused():
    module = read_module(CALLER)
    module.remove(module.get("g"))
    with pytest.raises(ir.ModelError, match="not in it"):
        module.clone()


def test_a_case_keeps_its_module_and_hands_out_copies():
    module = read_module(CALLER)
    case = IRText.of(module)
    assert case.shared_module is module
    case.module().get("f").name = "other"
    assert print_module(case.module()) == case.text
    assert case.encoded() == IRText(text=case.text, llvm_version=22).encoded()
    assert b"origin" not in case.encoded()
