"""`llconform generate`."""

import re
import subprocess
from collections import Counter

import pytest
from command_line import REPOSITORY

from llconform.adapters.launch import launch
from llconform.cases.cfg.shapes import Shape
from llconform.cases.ir_text import outline
from llconform.cases.text import REPRINT, Source
from llconform.reference.ir.model.opcodes import OPCODES
from llconform.strategies.choices import RandomChoices
from llconform.strategies.kinds import KINDS

PAGE = (REPOSITORY / "docs/strategies.md").read_text()
INVALID = ("invalid-module", "syntax-error")


@pytest.fixture(scope="module")
def modules():
    return [KINDS["module"].write(RandomChoices(f"7 module {n}"), 22) for n in range(300)]


@pytest.fixture(scope="module")
def cases(modules):
    return [Source(text=text, llvm_version=22) for text in modules]


def test_300_modules_are_large_and_use_the_whole_language(modules, cases):
    opcodes = [each.opcodes for each in cases]
    assert sum(map(len, opcodes)) > 130 * len(modules)
    modules_with = Counter(opcode for each in opcodes for opcode in set(each))
    assert min(modules_with[opcode] for opcode in OPCODES) >= 8
    everything = "".join(modules)
    assert len(set(re.findall(r"= add (?:n[us]w )*(\w+|<.*?>)", everything))) > 30
    for opcode in OPCODES.values():
        for flag in opcode.flags:
            assert re.search(rf"{opcode.name}(?: \w+)* {flag} ", everything), (opcode.name, flag)


def test_300_modules_differ_and_have_awkward_shapes(cases):
    assert len({frozenset(Counter(each.opcodes).items()) for each in cases}) == 300
    graphs = [map(outline.graph, each.shared_module.functions) for each in cases]
    degrees = [[len(edges) for graph in each for edges in graph] for each in graphs]
    assert len(set(map(tuple, degrees))) >= 295
    shapes = Counter(shape for each in cases for shape in each.shapes)
    for shape in (Shape.IRREDUCIBLE, Shape.DEAD_BLOCK, Shape.REPEATED_EDGE, Shape.INFINITE_LOOP):
        assert shapes[shape] > 60


def test_llvm_accepts_300_modules(modules, cases, newest_llvm):
    with launch(newest_llvm.spec, ["text"]) as llvm:
        assert [answer.text for answer in llvm.ask(REPRINT, cases)] == modules


@pytest.mark.parametrize("kind", [name for name, kind in KINDS.items() if kind.suffix == "ll"])
def test_opt_gives_each_kind_its_verdict(kind, llvm):
    for seed in range(2):
        text = KINDS[kind].write(RandomChoices(seed), llvm.version)
        command = [llvm.tool("opt"), "-disable-output"]
        result = subprocess.run(command, input=text.encode(), capture_output=True)
        assert bool(result.stderr) == (kind in INVALID), result.stderr


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_varies_and_is_documented(kind):
    assert len({KINDS[kind].write(RandomChoices(seed), 22) for seed in range(6)}) > 2
    assert f"| `{kind}` |" in PAGE


def test_a_file_depends_only_on_the_seed_and_its_number(cli):
    cli("generate", "module", "--count=3", "--seed=5", "--out=a", env={"PYTHONHASHSEED": "1"})
    cli("generate", "module", "--count=2", "--seed=5", "--out=b/c", env={"PYTHONHASHSEED": "2"})
    first, second = (sorted((cli.folder / name).iterdir()) for name in ("a", "b/c"))
    assert [path.name for path in first] == [f"module-0000{n}.ll" for n in range(3)]
    assert [path.read_text() for path in first[:2]] == [path.read_text() for path in second]


def test_wrong_usage_is_named(cli):
    assert "did you mean 'module'" in cli("generate", "modules", status=2)
    (cli.folder / "taken").touch()
    assert "taken: File exists" in cli("generate", "cfg", "--out=taken", status=2)
