"""The interpreter beside LLVM's constant folder and optimiser, which show what a JIT cannot.

The folder may give a value where the result is poison, but never poison where it is a value.
"""

import subprocess
from collections import Counter
from itertools import product

import pytest

from llconform.reference.ir.execution import POISON, Verdict, refines, run
from llconform.reference.ir.execution.literals import as_constant
from llconform.reference.ir.execution.values import filled, scalars
from llconform.reference.ir.printer import print_module
from llconform.reference.ir.reader import read_module
from llconform.strategies.choices import RandomChoices
from llconform.strategies.layouts import data_layout
from llconform.strategies.programs import Options, generate_program
from llconform.strategies.programs.single_instruction import generate_operation
from llconform.strategies.programs.statements import STATEMENT_KINDS

OPERATIONS = [name for name, row in STATEMENT_KINDS.items() if row.is_operation]
OFTEN_POISON = ["fptosi", "fptoui", "shl", "lshr", "ashr", "extractelement", "insertelement"]


def optimised(llvm, text, passes):
    command = [llvm.tool("opt"), "-S", f"-passes={passes}"]
    done = subprocess.run(command, input=text, text=True, capture_output=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return read_module(done.stdout, llvm.version)


def closed_operations(choices, options, names):
    """The text of a module with a function for each operation, on each input as constants."""
    definitions, declarations = [], {}
    for name in names:
        made = generate_operation(choices, options, name)
        for arguments in made.inputs if made else ():
            main = made.module.get("main")
            op = main.entry.first
            operands = list(op.operands)
            for parameter, value in zip(main.arguments, arguments, strict=True):
                op.replace_uses_of(parameter, as_constant(parameter.type, value))
            text = print_module(made.module, options.version)
            for index, operand in enumerate(operands):
                op.set_operand(index, operand)
            for part in text.strip().split("\n\n"):
                if part.startswith("declare"):
                    declarations[part] = None
                elif part.startswith("define"):
                    definitions.append(part.replace("@main", f"@f{len(definitions)}"))
    return "\n".join([f'target datalayout = "{options.data_layout}"', *definitions, *declarations])


@pytest.mark.parametrize("layout", ["e", "E"])
def test_folded_operations_refine_the_interpreter(newest_llvm, layout):
    version = newest_llvm.version
    options = Options(version=version, data_layout=layout, inputs=4)
    text = closed_operations(RandomChoices(layout), options, OPERATIONS * 3 + OFTEN_POISON * 4)
    before, after = read_module(text, version), optimised(newest_llvm, text, "instsimplify")
    folded = poison = 0
    for function in before.functions:
        if function.is_declaration or after.get(function.name).entry.first.opcode != "ret":
            continue
        unused = [filled(each.type, lambda _: 0) for each in function.arguments]
        old, new = (run(each, function.name, unused, version=version) for each in (before, after))
        found = refines(new, old)
        assert found.verdict is not Verdict.NO, f"@{function.name}: {found.why}"
        folded += found.verdict is Verdict.YES
        poison += POISON in scalars(new.traces[0].result)
    assert folded > 900 and poison > 20


@pytest.mark.parametrize(
    ("flagged", "question"),
    [
        ("add nuw i4 %a, %b", "icmp uge i4 %v, %a"),
        ("add nsw i4 %a, 1", "icmp sgt i4 %v, %a"),
        ("sub nuw i4 %a, %b", "icmp ule i4 %v, %a"),
        ("sub nsw i4 %a, %b", "icmp slt i4 %v, 0"),
        ("mul nuw i4 %a, %b", "udiv i4 %v, %b"),
        ("mul nsw i4 %a, %b", "sdiv i4 %v, %b"),
        ("shl nuw i4 %a, %b", "lshr i4 %v, %b"),
        ("shl nsw i4 %a, %b", "ashr i4 %v, %b"),
        ("lshr exact i4 %a, %b", "shl i4 %v, %b"),
        ("ashr exact i4 %a, %b", "shl i4 %v, %b"),
        ("udiv exact i4 %a, %b", "mul i4 %v, %b"),
        ("sdiv exact i4 %a, %b", "mul i4 %v, %b"),
        ("or disjoint i4 %a, %b", "xor i4 %v, %b"),
        ("trunc nuw i4 %a to i2", "icmp eq i2 %v, 1"),
        ("trunc nsw i4 %a to i2", "sext i2 %v to i4"),
        ("zext nneg i4 %a to i8", "icmp ult i8 %v, 8"),
    ],
)
def test_flag_is_poison_wherever_instcombine_relies_on_it(newest_llvm, flagged, question):
    """The rewrite holds with the flag, and fails on some input without it."""
    flag = flagged.split()[1]
    if newest_llvm.version < 22:
        pytest.skip("live test: needs LLVM 22")
    result = "i1" if question.startswith("icmp") else "i4"
    body = f"%v = {flagged}\n%r = {question}\nret {result} %r"
    text = f"define {result} @main(i4 %a, i4 %b) {{\n{body}\n}}"
    after = optimised(newest_llvm, text, "instcombine")

    def verdicts(source):
        before = read_module(source)
        inputs = product(range(16), repeat=2)
        return {refines(run(after, "main", i), run(before, "main", i)).verdict for i in inputs}

    assert verdicts(text) - {Verdict.INCONCLUSIVE} == {Verdict.YES}
    assert Verdict.NO in verdicts(text.replace(f" {flag} ", " "))


def test_optimised_programs_refine_their_originals_under_any_layout(llvm):
    verdicts = Counter()
    for seed in range(15):
        choices, version = RandomChoices(seed), llvm.version
        layout = "-".join(filter(None, ("eE"[seed % 2], data_layout(choices, version=version))))
        options = Options(version=version, data_layout=layout, address_spaces=(0, 1, 3))
        program = generate_program(choices, options)
        after = optimised(llvm, print_module(program.module, version), "default<O2>")
        for arguments, before in zip(program.inputs, program.behaviours, strict=True):
            found = refines(run(after, "main", arguments, version=version), before)
            assert found.verdict is not Verdict.NO, f"seed {seed}: {found.why}"
            verdicts[found.verdict] += 1
    assert verdicts[Verdict.INCONCLUSIVE] < verdicts.total() / 10
