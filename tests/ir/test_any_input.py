"""Seeded trials of the laws in `input_laws.py`. `benchmarks/fuzz_input.py` searches further."""

from collections import Counter
from random import Random

import input_laws as laws
import pytest
from ir.mutation import damaged, mutant, tokens_of

from llconform.adapters import protocol
from llconform.reference.ir.checking import Acceptance


@pytest.mark.parametrize("version", [13, 22])
def test_a_damaged_module_gets_a_verdict(version):
    random, samples = Random(version), laws.sample_texts(version)
    vocabulary = sorted({token for text in samples for token in tokens_of(text.decode("latin-1"))})
    verdicts = Counter()
    for text in random.sample(samples, 400):
        edited = mutant(tokens_of(text.decode("latin-1")) or [""], vocabulary, random)
        for source in (damaged(text, random), edited.encode("latin-1")):
            verdicts[laws.text_gets_a_verdict(source, version)] += 1
    assert min(verdicts[Acceptance.VALID], verdicts[Acceptance.INVALID]) > 10


@pytest.mark.parametrize("version", [13, 19, 22])
def test_a_damaged_layout_is_refused_or_usable(version):
    random = Random(version)
    layouts = (damaged(random.choice(laws.LAYOUTS), random) for _ in range(500))
    assert {laws.layout_is_refused_or_usable(each, version) for each in layouts} == {False, True}


def test_any_string_of_a_layouts_letters_is_refused_or_usable():
    random, parts = Random(0), [*"eEpifvanAGPSFmsu-()", *":::", "0", "1", "8", "16", "64"]
    layouts = ("".join(random.choices(parts, k=random.randrange(8))) for _ in range(3000))
    results = {
        laws.layout_is_refused_or_usable(t.encode(), random.randint(13, 22)) for t in layouts
    }
    assert results == {False, True}


def test_a_damaged_reply_is_garbled_or_typed():
    random, samples = Random(0), laws.sample_replies()
    assert all(laws.reply_is_garbled_or_typed(*sample) for sample in samples)
    results = {
        laws.reply_is_garbled_or_typed(damaged(line, random), operation)
        for line, operation in samples * 100
    }
    assert results == {False, True}


def test_a_damaged_greeting_is_garbled_or_usable():
    random = Random(0)
    lines = (damaged(laws.GREETING, random) for _ in range(2000))
    assert set(map(laws.greeting_is_garbled_or_usable, lines)) == {False, True}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"id":0,"\x95":""}', "exactly one of"),
        (b'{"id":0,"op":"hello","\x95":""}', "echoed"),
        (b'{"id":0,"error":"\x95"}', "not JSON"),
        (b'{"id":0,"other":' + b"[" * 100_000, "not JSON"),
        (laws.GREETING.replace(b":16", b":32"), "`oldest_llvm_version` is 32"),
        (laws.GREETING.replace(b":19", b":0"), "`llvm_version` is 0"),
        (laws.GREETING.replace(b":64", b":-1"), "'cfg.blocks' is negative"),
    ],
    ids=["key", "echo", "string", "nesting", "oldest", "version", "limit"],
)
def test_a_garbled_line_is_explained(line, cause):
    with pytest.raises(protocol.Garbled, match=cause):
        protocol.read_greeting(line)
