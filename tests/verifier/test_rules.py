"""The reference against the fixtures. The golden files hold LLVM's verdicts on the same texts."""

import re
from pathlib import Path

import pytest

from llconform.cases.verify.diagnosis import diagnose
from llconform.cases.verify.fixtures import fixtures_of
from llconform.cases.verify.rules import GROUPS, STATEMENTS, group_of
from llconform.reference.ir.model import (
    I32,
    I64,
    METADATA,
    VOID,
    BinaryOp,
    Block,
    Call,
    ConstantInt,
    Function,
    FunctionType,
    GlobalVariable,
    InlineAsm,
    Module,
    Phi,
    Return,
    UnaryOp,
    Undef,
)
from llconform.reference.ir.model.versions import RELEASES
from llconform.reference.ir.verifier import verify

ONE, WIDE_ONE = ConstantInt(I32, 1), ConstantInt(I64, 1)


@pytest.mark.parametrize("group", GROUPS)
def test_a_fixture_breaks_just_its_rule_or_none(group):
    for fixture in fixtures_of(group):
        versions = [each for each in RELEASES if each in fixture.versions]
        for version in (versions[0], versions[-1]):
            faults = diagnose(fixture.text(version), version).faults
            expected = {fixture.rule} if fixture.breaks_rule else set()
            assert faults == expected, f"LLVM {version}:\n{fixture.text(version)}"


def _in_function(*instructions):
    module = Module()
    block = module.add(Function("f", FunctionType(VOID))).append(Block())
    for instruction in (*instructions, Return()):
        block.append(instruction)
    return module


def _with_variable(initializer):
    module = Module()
    module.add(GlobalVariable("g", I32, initializer))
    return module


def _with_phi_of(value):
    module = _in_function()
    dead = module.functions[0].append(Block())
    dead.append(Phi(I32, [(value, dead)]))
    dead.append(Return())
    return module


FOREIGN = Function("other", FunctionType(VOID, [I32]))
# What text cannot say, or the reader refuses first.
BUILT = {
    "terminator.last": lambda: _in_function(Return()),
    "ssa.same-function": lambda: _in_function(BinaryOp("add", FOREIGN.arguments[0], ONE)),
    "phi.value-types": lambda: _with_phi_of(WIDE_ONE),
    "type.operands-match": lambda: _in_function(BinaryOp("add", ONE, WIDE_ONE)),
    "type.metadata-result": lambda: _in_function(UnaryOp("freeze", Undef(METADATA))),
    "call.callee": lambda: _in_function(Call(FunctionType(VOID), ONE)),
    "variable.initializer-type": lambda: _with_variable(WIDE_ONE),
    "constant.same-module": lambda: _in_function(UnaryOp("freeze", FOREIGN)),
    "constant.asm-address": lambda: _in_function(
        UnaryOp("freeze", InlineAsm(FunctionType(VOID), "", ""))
    ),
}


@pytest.mark.parametrize("rule", BUILT)
def test_a_built_module_breaks_its_rule(rule):
    assert [each.rule for each in verify(BUILT[rule]())] == [rule]


def test_every_rule_is_broken_somewhere():
    broken = {each.rule for group in GROUPS for each in fixtures_of(group) if each.breaks_rule}
    assert broken | BUILT.keys() == STATEMENTS.keys()


def test_a_fixture_is_in_the_file_of_its_group():
    assert all(group_of(each.rule) == group for group in GROUPS for each in fixtures_of(group))


def test_the_manual_names_every_family_of_rules():
    manual = (Path(__file__).parents[2] / "docs/verifier.md").read_text()
    assert {id.partition(".")[0] for id in STATEMENTS} == set(re.findall(r"`([a-z]+)\.\*`", manual))
