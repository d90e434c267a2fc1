"""Mutable variables, kept in SSA form or on the stack."""

from dataclasses import dataclass

from llconform.reference.ir.model import Block, Phi, Type, Value
from llconform.strategies.programs import memory
from llconform.strategies.programs.builder import Location, ProgramBuilder


@dataclass(eq=False, slots=True)
class Variable:
    name: str
    type: Type
    slot: Location | None


class Variables:
    """Every join gets a phi for every variable. Most of those that merge nothing go at the end."""

    def __init__(self, b: ProgramBuilder) -> None:
        self._b = b
        self._current: dict[Variable, Value] = {}
        self._at_end: dict[Block, dict[Variable, Value]] = {}
        self._phis: dict[Phi, Variable] = {}

    def declare(self, name: str, initial: Value) -> Variable:
        b = self._b
        on_stack = b.uses("stack", b.options.stack_variables)
        slot = memory.stack_slot(b, initial.type, name) if on_stack else None
        variable = Variable(name, initial.type, slot)
        self.write(variable, initial)
        return variable

    def read(self, variable: Variable) -> Value:
        return memory.load(self._b, variable.slot) if variable.slot else self._current[variable]

    def write(self, variable: Variable, value: Value) -> None:
        if variable.slot:
            memory.store(self._b, variable.slot, value)
        else:
            self._current[variable] = value

    def enter(self, dominator: Block, *, is_join: bool) -> None:
        """Start the writer's block with the values that `dominator` ended with, or with phis."""
        self._current = self._at_end[dominator].copy()
        for variable in self._current if is_join else ():
            phi = self._current[variable] = self._b.emit(Phi(variable.type, name=variable.name))
            self._phis[phi] = variable

    def leave(self) -> None:
        self._at_end[self._b.block] = self._current

    def connect(self) -> None:
        """Complete the phis, once every block has its terminator."""
        for phi, variable in self._phis.items():
            assert phi.parent is not None
            for source in phi.parent.predecessors:
                phi.add_incoming(self._at_end[source][variable], source)
        # Passes often forget that a phi has an entry for each of the edges from one block.
        chances = {
            phi: 0.05 if len({*phi.blocks}) == len(phi.blocks) else 0.6 for phi in self._phis
        }
        spared = self._b.choices.by_chance(chances)
        pending = [phi for phi in self._phis if phi not in spared]
        while needless := next((phi for phi in pending if len({phi, *phi.operands}) == 2), None):
            pending.remove(needless)
            needless.replace_all_uses_with(next(v for v in needless.operands if v is not needless))
            needless.erase()
