import pytest
from ir.comparison import opt, ours
from ir.snippet_files import FILES, name_of, snippets_in

from llconform.reference.ir.checking import Acceptance, check_text

each_file = pytest.mark.parametrize("path", FILES, ids=name_of)


@each_file
def test_snippets_get_the_verdict_they_are_filed_under(path):
    wrong = [each for each in snippets_in(path) if check_text(each).verdict != path.parent.name]
    assert wrong == []


@pytest.mark.parametrize(
    "path", [each for each in FILES if each.parent.name == "valid"], ids=name_of
)
def test_printed_text_is_read_back_unchanged(path):
    printed = [ours(each, 22) for each in snippets_in(path) if b"uselistorder" not in each]
    assert [ours(each, 22) for each in printed] == printed


@each_file
def test_each_version_of_llvm_agrees(path, llvm):
    """On the verdict and on the module, which LLVM may change again on a second reading."""
    wrong = []
    for snippet in snippets_in(path):
        if llvm.version == 13 and check_text(snippet, 13).verdict is Acceptance.UNSUPPORTED:
            continue  # It has `ptr`, which was an experiment then.
        expected, actual = opt(llvm, snippet), ours(snippet, llvm.version)
        if actual != expected and (
            None in (expected, actual) or opt(llvm, actual) not in (expected, opt(llvm, expected))
        ):
            wrong.append(snippet)
    assert wrong == []
