"""The two checks of the `fold` suite. Each reports the first input that fails, alone."""

from collections.abc import Iterator
from typing import Final

from llconform.cases.fold import FoldCase, Folded, Printed
from llconform.cases.fold.values import as_literal
from llconform.cases.gep.types import as_type
from llconform.reference.ir.execution import Verdict
from llconform.reference.ir.folder.evaluation import Literal
from llconform.suites.fold.blames import blame_for
from llconform.suites.requirement import Declined, Inconclusive, Mismatch, Vacuous

#: A library without poison and `undef` has no constant to give for these.
_WITHOUT_A_NUMBER: Final = frozenset({"poison", "undef", "poison-result", "undefined-behaviour"})
_MALFORMED: Final = "a malformed result"


def _mismatch(
    case: FoldCase, index: int, blame: str, message: str, expected: object, actual: object
) -> Mismatch:
    witness = case.keeping([index])
    message = f"`{witness.instructions()[0]}` {message}"
    return Mismatch(str(case.subject()), message, expected, actual, blame=blame, witness=witness)


def _malformed(case: FoldCase, index: int, answer: Folded, error: ValueError) -> Mismatch:
    message, meaning = f"has {_MALFORMED}: {error}", case.meaning_text(index)
    return _mismatch(case, index, _MALFORMED, message, meaning, answer.results[index])


def _results(case: FoldCase, answer: Folded) -> Iterator[Literal | Printed | None]:
    if len(answer.results) != case.count():
        message = "there must be a result for each input"
        counts = f"{case.count()} results", f"{len(answer.results)} results"
        raise Mismatch("results", message, *counts, gap=())
    for index, result in enumerate(answer.results):
        if result is None or isinstance(result, Printed):
            yield result
            continue
        try:
            yield as_literal(as_type(case.result_type(index)), result)
        except ValueError as error:
            raise _malformed(case, index, answer, error) from None


def _is_a_number_due(case: FoldCase, index: int, expected: Folded) -> bool:
    is_folded = expected.results[index] is not None
    return is_folded and _WITHOUT_A_NUMBER.isdisjoint(case.input_features(index))


def _is_an_expression(result: Literal | Printed) -> bool:
    """In the text of a constant, only an expression has parentheses."""
    return isinstance(result, Printed) and "(" in result.ir


def check_refinement(case: FoldCase, answer: Folded, expected: Folded) -> None:
    """A case is evidence unless most of what LLVM folds to a number is declined."""
    decided = undecided = declined = 0
    for index, result in enumerate(_results(case, answer)):
        if result is None:
            declined += _is_a_number_due(case, index, expected)
            continue
        try:
            verdict = case.judge(index, result)
        except ValueError as error:
            raise _malformed(case, index, answer, error) from None
        if verdict is Verdict.NO:
            blame = blame_for(case, index, result, case.folded[index])
            meaning = case.meaning_text(index)
            raise _mismatch(case, index, blame, f"is {blame}", meaning, answer.results[index])
        if _is_an_expression(result) and _is_a_number_due(case, index, expected):
            declined += 1  # It may be the input, given back.
            continue
        decided += verdict is Verdict.YES
        if verdict is Verdict.INCONCLUSIVE:
            # Where the interpreter cannot vouch even for LLVM's result, the input asks nothing.
            undecided += answer.results[index] != expected.results[index]
    if declined > decided:
        raise Declined
    if not decided:
        # The parts of a failing case include inputs that nobody can judge, which only seek crashes.
        is_judged = case.count() > 1 or expected.results[0] is not None
        raise Inconclusive if undecided and is_judged else Vacuous


def check_sameness(case: FoldCase, answer: Folded, expected: Folded) -> None:
    """Only the inputs that LLVM is known to fold count."""
    if answer.results != expected.results:
        pairs = zip(_results(case, answer), _results(case, expected), strict=True)
        for index, (result, right) in enumerate(pairs):
            if right is not None and not isinstance(right, Printed) and result != right:
                blame = blame_for(case, index, result, right)
                message = f"is {blame}, and LLVM's result is another"
                due, given = expected.results[index], answer.results[index]
                raise _mismatch(case, index, blame, message, due, given)
    if expected.results.count(None) == case.count():
        raise Vacuous
