from random import Random

import pytest
from ir.comparison import ours
from ir.mutation import mutant, tokens_of
from ir.snippet_files import FILES, snippets_in

from llconform.reference.ir.checking import Acceptance, check_text

SEEDS = [
    tokens_of(snippet.decode())
    for path in FILES
    if path.parent.name == "valid"
    for snippet in snippets_in(path)
]
VOCABULARY = sorted({token for tokens in SEEDS for token in tokens})


@pytest.mark.parametrize("version", [14, 22])
def test_any_mutant_is_refused_with_a_place_or_printed_as_valid_text(version):
    random, valid = Random(version), 0
    for _ in range(3000):
        text = mutant(random.choice(SEEDS), VOCABULARY, random)
        checked = check_text(text, version)
        if checked.verdict is Acceptance.VALID:
            valid += 1
            assert check_text(ours(text, version), version).verdict is Acceptance.VALID, text
        else:
            assert checked.message, text
            assert 1 <= checked.location.column <= len(text) + 1, text
    assert valid > 50


def test_a_text_cut_anywhere_gets_a_verdict():
    text = " ".join(max(SEEDS, key=len)).encode()
    verdicts = {check_text(text[:end]).verdict for end in range(len(text) + 1)}
    assert verdicts == {Acceptance.VALID, Acceptance.INVALID}


def test_random_bytes_are_invalid():
    random = Random(0)
    verdicts = {check_text(b"@" + random.randbytes(40)).verdict for _ in range(500)}
    assert verdicts == {Acceptance.INVALID}
