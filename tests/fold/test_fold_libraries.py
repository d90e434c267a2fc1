"""The bundled adapters pass on what their libraries get wrong."""

import pytest

from llconform.cases.fold import InstructionCase
from llconform.cases.gep.types import Float, Int


def on(opcode, operand, result, *values, **more):
    types = (operand,) * len(values)
    return InstructionCase(
        llvm_version=22, opcode=opcode, operand_types=types, type=result, inputs=(values,), **more
    )


def test_a_sum_that_ppci_does_not_wrap_is_not_wrapped_for_it(monkeypatch):
    folder = pytest.importorskip("ppci.opt.constantfolding")
    from llconform.adapters.libraries.ppci_folder import Library

    case = on("add", Int(8), Int(8), "0xff", "0x1")
    assert Library().integer(case).results == ["0x0"]
    monkeypatch.setattr(folder, "correct", lambda value, type: value)
    assert Library().integer(case).results == ["0x100"]


def test_softfloats_equality_does_not_hide_its_order(monkeypatch):
    softfloatpy = pytest.importorskip("softfloatpy")
    from llconform.adapters.libraries.softfloatpy import Library

    case = on("fcmp", Float("half"), Int(1), "0x0", "0x0", predicate="olt")
    assert Library().arithmetic(case).results == ["0x0"]
    monkeypatch.setattr(softfloatpy, "f16_lt_quiet", softfloatpy.f16_le_quiet)
    assert Library().arithmetic(case).results == ["0x1"]
