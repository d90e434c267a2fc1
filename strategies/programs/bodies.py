"""The body of a function, written block by block over a planned graph."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Final

from llconform.reference.graph import Loop
from llconform.reference.ir.model import (
    FALSE,
    I1,
    TRUE,
    Block,
    Function,
    Instruction,
    Return,
    Unreachable,
    Value,
)
from llconform.reference.ir.model.opcodes import INTEGER_PREDICATES
from llconform.strategies.choices import Weighted
from llconform.strategies.programs import branches, objects
from llconform.strategies.programs.accesses import some_part
from llconform.strategies.programs.checksums import mixed
from llconform.strategies.programs.counters import Counter
from llconform.strategies.programs.plan import Plan
from llconform.strategies.programs.recipes import Recipe
from llconform.strategies.programs.variables import Variable, Variables
from llconform.strategies.programs.writer import Place, Scope, Writer

#: The most rounds of each loop, by the depth of the deepest nest.
_MOST_ROUNDS: Final = (0, 7, 4, 3, 2)


class Body:
    """`zero` is a parameter that every input sets to 0, needed if the plan has doomed blocks.

    The result is returned, or stored in `output` if that is given.
    """

    def __init__(
        self,
        w: Writer,
        function: Function,
        plan: Plan,
        menu: Weighted[Recipe],
        zero: Value | None = None,
        output: Place | None = None,
    ) -> None:
        self._w = w
        self._plan = plan
        self._menu = menu
        self._zero = zero
        self._output = output
        self._blocks = [function.append(Block(f"b{n}")) for n in range(len(plan.graph))]
        self._scopes: dict[int, Scope] = {}
        self._counters: dict[Loop, Counter] = {}
        #: The value for the next round, by the loop and the block that computes it.
        self._advanced: dict[tuple[Loop, int], Value] = {}
        #: Conditions that were computed before each loop.
        self._invariants: dict[Loop, list[Value]] = {}
        #: The same for blocks that have more than two successors.
        self._selectors: dict[int, Value] = {}

        w.block = self._blocks[0]
        for _ in w.choices.repeat(1, 2) if "stack" in w.features else ():
            w.scope.places.append(objects.add_stack_object(w))
        self._variables = variables = Variables(w)
        word = w.palette.word
        self._sum = variables.declare("sum", w.operand(word))
        types = [w.palette.any() for _ in w.choices.repeat(1, 2)]
        types += types[:1] * w.choices.chance(0.6)
        self._data = [variables.declare("v", w.operand(type)) for type in types]
        if plan.is_steered:
            self._fuel = variables.declare("fuel", w.number(word, w.choices.between(4, 20)))

    def write(self, statements: int, openings: Iterable[Recipe] = ()) -> None:
        for row in openings:
            if self._w.choices.chance(row.opens_entry) and (result := row.write(self._w)):
                self._mix(result)
        most = max(1, 2 * statements // len(self._blocks))
        for number in self._plan.order:
            self._enter(number)
            for value in self._statements(most):
                if not value.use_count:
                    self._mix(value)
            if self._plan.forest.innermost[number] and self._w.choices.chance(0.35):
                self._swap(self._data[0], self._data[-1])
            self._prepare_loops(number)
            self._advance_counters(number)
            self._terminate(number)
            self._variables.leave()
            self._scopes[number] = self._w.scope
        self._connect_counters()
        self._variables.connect()

    def _enter(self, number: int) -> None:
        w, plan = self._w, self._plan
        w.block = self._blocks[number]
        if number:
            dominator = plan.tree.idom[number] or 0
            w.scope = self._scopes[dominator].copy()
            is_join = plan.tree.is_reachable(number) and len(plan.tree.predecessors[number]) > 1
            self._variables.enter(self._blocks[dominator], is_join=is_join)
        loop = plan.forest.innermost[number]
        counter = self._counters.get(loop) if loop and loop.header == number else None
        if counter:
            w.emit(counter.phi)
        for variable in w.choices.subset(self._data, 0.7):
            w.offer(self._variables.read(variable))
        if counter:
            w.offer(counter.phi)
            if counter.ceiling is not None and not plan.is_steered:
                w.ceilings[counter.phi] = counter.ceiling
        self._use_finished_counters(number)
        is_arm = any(len(plan.graph[each]) > 1 for each in plan.tree.predecessors[number])
        if is_arm and w.choices.chance(0.4):  # Let the path taken show in the result.
            self._mix(w.number(w.palette.word, number))

    def _use_finished_counters(self, number: int) -> None:
        """Just after a loop, use the value that its counter ended with."""
        plan = self._plan
        for loop, counter in self._counters.items():
            follows = number in plan.graph[plan.tests[loop]] and number not in plan.forest.blocks(
                loop
            )
            if follows and plan.tree.dominates(loop.header, number) and self._w.choices.chance(0.6):
                self._mix(counter.phi)

    def _statements(self, most: int) -> list[Value]:
        w, made = self._w, []
        for _ in w.choices.repeat(0, most):
            recipe = w.choices.weighted(self._menu)
            value = recipe.write(w) if recipe.since <= w.version else None
            if isinstance(value, Instruction):
                made.append(w.offer(value))
        for variable in w.choices.subset(self._data, 0.4):
            if variable.type in w.palette.integers and w.choices.chance(0.4):
                old = self._variables.read(variable)
                new = w.offer(w.binary("add", old, w.operand(variable.type), w.flags("add")))
            else:
                new = w.operand(variable.type)
            self._variables.write(variable, new)
        return made

    def _swap(self, one: Variable, other: Variable) -> None:
        """In a loop, this makes phis that read each other."""
        if one is not other and one.type is other.type:
            first, second = self._variables.read(one), self._variables.read(other)
            self._variables.write(one, second)
            self._variables.write(other, first)
            self._mix(first)

    def _mix(self, value: Value) -> None:
        self._variables.write(self._sum, mixed(self._w, self._variables.read(self._sum), value))

    def _prepare_loops(self, number: int) -> None:
        """Compute the bounds and invariant conditions of the loops that this block leads to."""
        w, plan = self._w, self._plan
        chance = w.options.invariant_conditions
        for loop in plan.forest.loops:
            if plan.tree.idom[loop.header] != number:
                continue
            if loop in plan.tests:
                rounds = _MOST_ROUNDS[min(plan.depth, len(_MOST_ROUNDS) - 1)]
                self._counters[loop] = Counter(w, rounds)
            self._invariants[loop] = [self._comparison() for _ in w.choices.repeat(1, 2)]
            switches = (block for block in plan.forest.blocks(loop) if len(plan.graph[block]) > 2)
            for block in w.choices.subset(switches, chance):
                self._selectors[block] = self._selector(block)

    def _advance_counters(self, number: int) -> None:
        for loop, counter in self._counters.items():
            if number in ([self._plan.tests[loop]] if counter.tests_next else loop.latches):
                self._advanced[loop, number] = counter.advance()

    def _connect_counters(self) -> None:
        for loop, counter in self._counters.items():
            for source in self._plan.tree.predecessors[loop.header]:
                computed_in = self._plan.tests[loop] if counter.tests_next else source
                value = (
                    self._advanced[loop, computed_in] if source in loop.latches else counter.start
                )
                counter.phi.add_incoming(value, self._blocks[source])

    def _comparison(self) -> Value:
        """A condition that goes both ways, more often than a comparison of any two values would."""
        w = self._w
        value = w.value(w.choices.pick(w.palette.integers))
        if w.masks and w.choices.chance(0.55):
            return w.icmp(w.choices.pick(("eq", "ne")), w.binary("and", value, 1), 0)
        return w.icmp(w.choices.pick(INTEGER_PREDICATES), value, w.operand(value.type))

    def _terminate(self, number: int) -> None:
        w, plan = self._w, self._plan
        targets = [self._blocks[target] for target in plan.graph[number]]
        is_test = number in plan.tests.values()
        if not targets:
            self._exit(number)
        elif not is_test and len(set(targets)) == len(targets) and w.uses("callbr", 0.15):
            default = targets.pop(plan.way_out(number))
            branches.fall_through(w, default, targets)
        elif len(targets) == 1:
            branches.jump(w, targets[0])
        elif len(targets) == 2:
            branches.two_way(w, self._steered_condition(number), *targets)
        else:
            self._many_way(number, targets)

    def _exit(self, number: int) -> None:
        w = self._w
        if number in self._plan.traps:
            w.emit(Unreachable())
            return
        for variable in w.choices.subset(self._data, 0.8):
            self._mix(self._variables.read(variable))
        for _ in w.choices.repeat(1, 2):
            if part := some_part(w, lambda place: place.writable):
                self._mix(objects.load(w, part))
        result = self._variables.read(self._sum)
        if self._output:
            objects.store(w, replace(self._output, type=result.type), result)
        w.emit(Return(None if self._output else result))

    def _condition(self, number: int) -> Value:
        w, plan = self._w, self._plan
        loop = plan.forest.innermost[number]
        if loop and plan.tests.get(loop) == number:
            counter = self._counters[loop]
            value = self._advanced[loop, number] if counter.tests_next else counter.phi
            return counter.test(value, stays_if=plan.graph[number][0] in plan.forest.blocks(loop))
        if loop and w.choices.chance(w.options.invariant_conditions):
            invariant = w.choices.pick(self._invariants[loop])
            if not w.choices.chance(0.25):
                return invariant
            return w.binary(w.choices.pick(("and", "or")), invariant, self._comparison())
        return w.value(I1) if w.choices.chance(0.3) else self._comparison()

    def _steered_condition(self, number: int) -> Value:
        w, plan = self._w, self._plan
        out_is_true = plan.way_out(number) == 0
        if len(plan.open_edges(number)) == 1:
            assert self._zero is not None
            return w.icmp("eq" if out_is_true else "ne", self._zero, 0)
        condition = self._condition(number)
        if not plan.burns_fuel(number):
            return condition
        return w.select(self._burn_fuel(), condition, TRUE if out_is_true else FALSE)

    def _burn_fuel(self) -> Value:
        """Whether there is any left."""
        fuel = self._w.binary("add", self._variables.read(self._fuel), -1)
        self._variables.write(self._fuel, fuel)
        return self._w.icmp("sgt", fuel, 0)

    def _selector(self, number: int) -> Value:
        """The place of an open edge. Any greater number takes the first edge, if that is open."""
        edges = self._plan.open_edges(number)
        all_open = len(edges) == len(self._plan.graph[number])
        return self._w.below(self._w.palette.word, len(edges) + all_open)

    def _many_way(self, number: int, targets: list[Block]) -> None:
        """Edges are numbered with the open ones first."""
        w, plan, word = self._w, self._plan, self._w.palette.word
        edges = plan.open_edges(number)
        selector = self._selectors.get(number) or self._selector(number)
        if plan.burns_fuel(number):
            out = w.number(word, edges.index(plan.way_out(number)))
            selector = w.select(self._burn_fuel(), selector, out)
        edges += [edge for edge in range(len(targets)) if edge not in edges]
        cases = {place: targets[edge] for place, edge in enumerate(edges) if edge}
        branches.many_way(w, selector, targets[0], cases)
