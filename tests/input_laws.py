"""What holds for any bytes given to the IR reader, the data-layout parser or the protocol decoder.

The seeded tests and `benchmarks/fuzz_input.py` both try these, starting from the same samples.
"""

from functools import cache
from importlib.resources import files
from pathlib import Path

import msgspec
from ir.snippet_files import FILES, snippets_in

from llconform.adapters import protocol
from llconform.cases.declaration import Support
from llconform.cases.outcomes import NoAnswer
from llconform.cases.verify.fixtures import fixtures_of
from llconform.cases.vocabularies import SUITES, vocabulary
from llconform.corpus.golden_files import BUNDLED, GoldenFile
from llconform.reference.ir.checking import Acceptance, check_text
from llconform.reference.ir.layout.data_layout import DataLayout
from llconform.reference.ir.layout.specifications import DataLayoutError
from llconform.reference.ir.model import types
from llconform.reference.ir.model.values import from_bytes, to_bytes
from llconform.reference.ir.printer import print_module
from llconform.reference.ir.reader.parser import room_for_large_modules

OPERATIONS = [operation for suite in SUITES for operation in vocabulary(suite).every_operation]
LAYOUTS = [
    b"e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128",
    b"E-m:a-p:32:32:64:16-Fi32-v256:256:256-a:0:32-i8:8:32",
    b"A5-G1-P2-ni:7:8-pu7(name):160:256:256:32-pe8:128:128-Fn8-s0:64",
]
_SCALARS = [types.I1, types.IntType(65), types.X86_FP80, types.PTR, types.PointerType(7)]
_SIZED = [*_SCALARS, *(types.VectorType(each, 3) for each in _SCALARS), types.StructType(_SCALARS)]


def text_gets_a_verdict(source, version):
    """A refusal has a message and a place. A valid text is printed as one that is valid too."""
    checked = check_text(source, version)
    if checked.verdict is Acceptance.VALID:
        with room_for_large_modules():
            printed = print_module(checked.module, version)
        again = check_text(to_bytes(printed), version)
        # Variables are printed before functions, and so LLVM 14 cannot read its own text either.
        if "'dso_local_equivalent' of a later function" not in again.message:
            assert again.verdict is not Acceptance.INVALID, again.message
    else:
        assert checked.message
        assert checked.location.column <= len(checked.location.source_line) + 2  # A CR is cut.
    return checked.verdict


def layout_is_refused_or_usable(text, version):
    try:
        layout = DataLayout(from_bytes(text), version)
    except DataLayoutError:
        return False
    for type in _SIZED:
        alignment = layout.abi_alignment(type)
        assert alignment.bit_count() == 1
        assert alignment <= layout.preferred_alignment(type)
        assert layout.alloc_size(type) % alignment == 0
        assert layout.alloc_size(type) * 8 >= layout.size_in_bits(type) > 0
    return True


def reply_is_garbled_or_typed(line, operation):
    """An answer can be written again, as a finding needs."""
    try:
        answer = protocol.read_reply(line, 0, operation.answer_type)
    except protocol.Garbled:
        return False
    if not isinstance(answer, NoAnswer):
        written = msgspec.json.encode(protocol.Reply(0, answer))
        assert protocol.read_reply(written, 0, operation.answer_type) == answer
    return True


def greeting_is_garbled_or_usable(line):
    try:
        declaration = protocol.read_greeting(line)
    except protocol.Garbled:
        return False
    for suite in SUITES:
        support = Support(suite, declaration)
        assert support.oldest_llvm_version <= support.llvm_version
        assert all(limit >= 0 for limit in support.limits.values())
    return True


@cache
def sample_texts(version):
    """The reader's snippets, and a fixture on each side of each of the verifier's rules."""
    folder = files("llconform.cases.verify.fixtures")
    groups = sorted(Path(each.name).stem for each in folder.iterdir() if each.name.endswith(".txt"))
    fixtures = {
        (each.rule, each.breaks_rule): each
        for group in groups
        for each in fixtures_of(group)
        if version in each.versions
    }
    snippets = [snippet for path in FILES for snippet in snippets_in(path)]
    return snippets + [to_bytes(each.text(version)) for each in fixtures.values()]


@cache
def sample_replies():
    """The shortest recorded answer to each operation, and the two other kinds of reply."""
    answers = {}
    for path in sorted(BUNDLED.glob("*/*.jsonl")):
        for entry in GoldenFile.of(f"{path.parent.name}.{path.stem}").entries[-3:]:
            for recorded in entry.answers:
                answers.setdefault(recorded.op, []).append(bytes(recorded.answer))
    return [
        (b'{"id":0,"answer":%b}' % min(answers[each.name], key=len), each)
        for each in OPERATIONS
        if each.name in answers
    ] + [(b'{"id":0,"%b":"why"}' % field, OPERATIONS[0]) for field in (b"error", b"unsupported")]


GREETING = (
    b'{"id":0,"answer":{"protocol":1,"name":"a","version":"1","operations":["cfg.dominators"],'
    b'"level":"exact","llvm_version":19,"oldest_llvm_version":16,"lacks":["cfg.dead-block"],'
    b'"features":[],"limits":{"cfg.blocks":64},"as_ir":["cfg"]}}'
)
