"""Whether an implementation reads a file as the reference does: `check --against`."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any, Final, Self

from llconform.adapters.implementation import Implementation
from llconform.adapters.launch import launch
from llconform.cases import text, verify
from llconform.cases.case import Operation
from llconform.cases.declaration import Support
from llconform.cases.errors import CannotTest
from llconform.cases.ir_text import difference
from llconform.cases.ir_text.tokens import sites
from llconform.cases.outcomes import FAILURES, NoAnswer, Outcome
from llconform.reference.ir.checking import Checked, Verdict, check_text
from llconform.reference.ir.model import EMPTY_ATTRIBUTE_LIST, Function, Module
from llconform.reference.ir.model.opcodes import FLOAT_PREDICATES, INTEGER_PREDICATES, OPCODES
from llconform.reference.ir.reader.errors import SYNTAX
from llconform.reference.ir.verifier.signatures import intrinsic_named

_OPERATIONS: Final[tuple[Operation[Any, Any], ...]] = (text.REPRINT, text.PARSE, verify.MODULE)
_WORST_FIRST: Final = (*FAILURES, Outcome.ADAPTER_ERROR, Outcome.PASS, Outcome.UNSUPPORTED)
_ALIGNMENT: Final = re.compile(r", align \d+")
_QUALIFIERS: Final = "|".join(
    [
        *(flag for each in OPCODES.values() for flag in each.flags),
        *INTEGER_PREDICATES,
        *FLOAT_PREDICATES,
        r"inrange\(.*?\)",
    ]
)
#: A type is no qualifier, so this does not match `call void (...) @f()`.
_CONSTANT_EXPRESSION: Final = rf"\b(?:{'|'.join(OPCODES)})(?: (?:{_QUALIFIERS}))* \("


@dataclass(frozen=True)
class Opinion:
    outcome: Outcome
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.outcome}: {self.detail}" if self.detail else self.outcome


class SecondReader:
    def __init__(self, implementation: Implementation) -> None:
        self._implementation = implementation
        declaration = implementation.declaration
        self.llvm_version = declaration.llvm_version
        self._operations = [each for each in _OPERATIONS if each.name in declaration.operations]
        if not self._operations:
            names = ", ".join(each.name for each in _OPERATIONS)
            raise CannotTest(f"{declaration.name} reads no IR text: it has none of {names}")

    @classmethod
    @contextmanager
    def launch(cls, spec: str) -> Iterator[Self]:
        with launch(spec, ["text", "verify"]) as implementation:
            yield cls(implementation)

    def opinion(self, source: bytes, checked: Checked, version: int) -> Opinion:
        """The worst that any of its operations does with the file."""
        if checked.verdict is Verdict.UNSUPPORTED:
            return Opinion(Outcome.UNSUPPORTED, "the reference cannot judge the file")
        try:
            decoded = source.decode()
        except UnicodeDecodeError:
            return Opinion(Outcome.UNSUPPORTED, "adapters are given only UTF-8")
        opinions = [self._ask(each, decoded, checked, version) for each in self._operations]
        return min(opinions, key=lambda opinion: _WORST_FIRST.index(opinion.outcome))

    def _ask(
        self, operation: Operation[Any, Any], source: str, checked: Checked, version: int
    ) -> Opinion:
        case = operation.case_type(text=source, llvm_version=version)
        if not Support(operation.suite, self._implementation.declaration).covers(case):
            return Opinion(Outcome.UNSUPPORTED, "the file is beyond what it declares")
        answer = self._implementation.ask_one(operation, case)
        if isinstance(answer, NoAnswer):
            return Opinion(answer.outcome, f"{operation.name}: {answer.detail}")
        accepted = _accepts(answer)
        if checked.verdict is Verdict.INVALID:
            if not accepted:
                return Opinion(Outcome.PASS)
            if operation is verify.MODULE or checked.rule == SYNTAX:
                return Opinion(Outcome.WRONG, f"{operation.name} accepts it")
            return Opinion(Outcome.UNSUPPORTED, "only a verifier has to find this fault")
        if not accepted:
            return Opinion(Outcome.WRONG, f"{operation.name} rejects it: {answer.error or ''}")
        if operation is text.REPRINT:
            return _judge_reprint(source, answer.text, version)
        return Opinion(Outcome.PASS)


def _accepts(answer: text.Reprinted | text.Parsed | verify.Verdict) -> bool:
    if isinstance(answer, text.Reprinted):
        return answer.text is not None
    return answer.accepted if isinstance(answer, text.Parsed) else answer.valid


def _judge_reprint(source: str, printed: str, version: int) -> Opinion:
    """An implementation may make those of LLVM's upgrades that the reference does not."""
    expected, reread = check_text(source, version).module, check_text(printed, version)
    assert expected is not None
    if reread.module is None:
        outcome = Outcome.WRONG if reread.verdict is Verdict.INVALID else Outcome.UNSUPPORTED
        return Opinion(outcome, f"what it prints is {reread.verdict}: {reread.message}")
    actual = reread.module
    gone = (each for each in expected.functions if _is_gone(each, actual))
    if upgraded := next((each for each in gone if _may_be_upgraded(each, version)), None):
        return Opinion(Outcome.PASS, f"its text is not compared, as it upgrades @{upgraded.name}")
    actual.data_layout = actual.data_layout if expected.data_layout else ""
    for module in (expected, actual):
        _forget_what_llvm_rewrites(module)
    texts = difference(expected, actual, version) or ("", "")
    if expected.triple and not expected.data_layout:  # Only `opt` takes a layout from the triple.
        texts = re.sub(_ALIGNMENT, "", texts[0]), re.sub(_ALIGNMENT, "", texts[1])
    for right, other in zip_longest(*map(_lines, texts), fillvalue=""):
        if right != other and not any(sites(_CONSTANT_EXPRESSION, right)):  # That may be folded.
            return Opinion(Outcome.WRONG, f"it prints `{other}` in place of `{right}`")
    return Opinion(Outcome.PASS)


def _is_gone(function: Function, module: Module) -> bool:
    other = module.get(function.name)
    return not isinstance(other, Function) or str(other.value_type) != str(function.value_type)


def _may_be_upgraded(function: Function, version: int) -> bool:
    intrinsic = intrinsic_named(function.name, version)
    is_current = intrinsic and intrinsic.full_name(function.value_type) == function.name
    return function.is_intrinsic and (not is_current or function.name.startswith("llvm.dbg."))


def _forget_what_llvm_rewrites(module: Module) -> None:
    named = module.named_metadata.items()
    module.named_metadata = {
        key: nodes for key, nodes in named if nodes and key != "llvm.module.flags"
    }
    for function in module.functions:
        if function.is_intrinsic:
            function.attributes = EMPTY_ATTRIBUTE_LIST


def _lines(printed: str) -> list[str]:
    # `opt` makes a composite type distinct if it has an identifier.
    return printed.replace("distinct !DICompositeType", "!DICompositeType").split("\n")
