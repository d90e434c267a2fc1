"""What a rule may look at besides its subject."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from llconform.reference.ir.layout.data_layout import DataLayout
from llconform.reference.ir.model.globals import GlobalValue
from llconform.reference.ir.model.instructions.base import Instruction
from llconform.reference.ir.model.metadata import MDNode
from llconform.reference.ir.model.module import Module
from llconform.reference.ir.model.types import Type, same_type
from llconform.reference.ir.model.values import NO_POSITION, Named
from llconform.reference.ir.printer.names import identifier
from llconform.reference.ir.verifier.rules import Checklist, Rule, Violation

SubjectT = TypeVar("SubjectT", bound=Hashable)
FactT = TypeVar("FactT")


class Context:
    """One run of the verifier over one module."""

    def __init__(self, module: Module, version: int) -> None:
        self.module = module
        self.version = version
        self.typed_pointers = module.has_typed_pointers(version)
        self.violations: list[Violation] = []
        #: Where the walk is, which is where violations are reported.
        self.place: Named | MDNode | None = None
        self._facts: dict[tuple[object, Hashable], Any] = {}

    @property
    def layout(self) -> DataLayout:
        return DataLayout.parse(self.module.data_layout, self.version)

    def same(self, left: Type, right: Type) -> bool:
        return left is right or same_type(left, right, typed_pointers=self.typed_pointers)

    def fact(self, derive: Callable[[SubjectT], FactT], subject: SubjectT) -> FactT:
        """`derive(subject)`, worked out once: this keeps rules that share it linear."""
        key = (derive, subject)
        if key not in self._facts:
            self._facts[key] = derive(subject)
        found: FactT = self._facts[key]
        return found

    def check(self, checklist: Checklist, subject: object, kind: str = "") -> bool:
        """Whether `subject` keeps the rules for its kind. If not, report the first it breaks."""
        for rule, holds, _ in checklist.applying_to(kind, self.version):
            if not holds(subject, self):
                self._report(rule)
                return False
        return True

    def _report(self, rule: Rule) -> None:
        message = rule.statement[0].lower() + rule.statement[1:].removesuffix(".")
        owner = self.place.function if isinstance(self.place, Instruction) else self.place
        if isinstance(owner, GlobalValue) and owner.name:
            message += f" (in @{identifier(owner.name)})"
        position = NO_POSITION if self.place is None else self.place.position
        self.violations.append(Violation(rule.id, message, position, rule.is_about_debug_info))
