"""What each call that changes something does to the `State`, and when it is undefined."""

from collections.abc import Callable, Iterable, Sequence

from llconform.cases.blocks.model_state import Namespace, Node, State, require

Operand = Node | int

PARAMETERS = 2
TERMINATORS = frozenset(
    ["unreachable", "ret", "resume", "br", "switch", "indirectbr", "catchswitch", "invoke"]
)
INTEGER_RESULTS = frozenset(["phi", "add", "freeze", "landingpad", "call", "invoke"])
RESULTS = INTEGER_RESULTS | {"alloca", "catchswitch"}


def create_module(state: State, context: Node, name: str) -> Node:
    return Node("module", context.context)


def add_function(state: State, module: Node, name: str) -> Node:
    return Node("function", module.context, parent=module, names=Namespace())


def get_parameter(state: State, function: Node, index: int) -> Node:
    require(index < PARAMETERS, "there is no such parameter")
    require((function, index) not in state.parameters, "the parameter has a handle already")
    state.parameters.add((function, index))
    return Node("parameter", function.context, parent=function)


def rename(state: State, value: Node, name: str) -> None:
    value.rename(name)


# Blocks.


def create_block(state: State, context: Node, name: str) -> Node:
    block = Node("block", context.context)
    block.rename(name)
    return block


def append_block(state: State, context: Node, function: Node, name: str) -> Node:
    block = create_block(state, context, name)
    block.attach(function)
    return block


def insert_block(state: State, context: Node, before: Node, name: str) -> Node:
    assert before.parent is not None
    block = create_block(state, context, name)
    block.attach(before.parent, before)
    return block


def in_global_context(edit: Callable[[State, Node, Node, str], Node]) -> Callable[..., Node]:
    def implicit(state: State, place: Node, name: str) -> Node:
        require(place.context == "global", "the function is not in the global context")
        return edit(state, state.nodes["global"], place, name)

    return implicit


def append_existing(state: State, function: Node, block: Node) -> None:
    block.attach(function)


def insert_existing(state: State, builder: Node, block: Node) -> None:
    assert builder.parent is not None and builder.parent.parent is not None
    block.attach(builder.parent.parent, builder.parent.neighbour(1))


def _move(state: State, block: Node, position: Node, offset: int) -> None:
    function = position.parent
    assert function is not None
    if block.parent is not function:
        state.features.add("across-functions")
        block.detach()
        block.attach(function, position.neighbour(offset))
    elif block is not position:
        function.children.remove(block)
        function.children.insert(function.children.index(position) + offset, block)


def move_before(state: State, block: Node, position: Node) -> None:
    assert block.parent is not None
    if block.parent is not position.parent:
        state.moved_across = block, block.parent
    _move(state, block, position, 0)


def move_after(state: State, block: Node, position: Node) -> None:
    _move(state, block, position, 1)


def remove(state: State, node: Node) -> None:
    """Of a block or an instruction, as is `delete`."""
    for builder in state.builders:
        builder.is_dangling |= builder.before is node
    node.detach()


def outside_users(state: State, node: Node) -> list[Node]:
    """What would be left pointing at `node`, or into it, if it were deleted."""
    deleted = [node, *node.children]
    users = [user for each in deleted for user in each.users]
    users += [phi for phi in state.phis if node in phi.labels]
    return [user for user in users if user is not node and user.parent is not node]


def delete(state: State, node: Node) -> None:
    require(not outside_users(state, node), "it is still used")
    require(node not in node.users, "the instruction uses itself")
    remove(state, node)
    for builder in state.builders:
        builder.is_dangling |= builder.parent is node
    for each in (node, *node.children):
        for used in _nodes([*each.values, *each.successors]):
            used.users.remove(each)
        if each.opcode == "phi":
            state.phis.remove(each)
        del state.nodes[each.handle]


# Builders.


def create_builder(state: State, context: Node) -> Node:
    state.builders.append(Node("builder", context.context))
    return state.builders[-1]


def position(
    state: State, builder: Node, block: Node | None = None, before: Node | None = None
) -> None:
    require(before is None or before.parent is block, "the instruction is not in that block")
    builder.parent, builder.before, builder.is_dangling = block, before, False


def position_before(state: State, builder: Node, instruction: Node) -> None:
    position(state, builder, instruction.parent, instruction)


def insert_instruction(state: State, builder: Node, instruction: Node, name: str = "") -> None:
    require(not name or instruction.opcode in RESULTS, "it has no result to name")
    instruction.rename(name)
    if builder.parent is not None:
        instruction.attach(builder.parent, builder.before)


def build(
    state: State,
    builder: Node,
    opcode: str,
    values: Sequence[Operand],
    successors: Sequence[Node],
    name: str,
    reserved: int = 0,
) -> Node:
    require(opcode not in ("call", "invoke") or len(values) == PARAMETERS, "wrong argument count")
    instruction = Node("instruction", builder.context, opcode=opcode, reserved=reserved)
    instruction.values += values
    instruction.successors += successors
    _use(instruction, [*values, *successors])
    if opcode == "phi":
        state.phis.append(instruction)
    insert_instruction(state, builder, instruction, name)
    return instruction


# Operands.


def _nodes(operands: Iterable[Operand]) -> list[Node]:
    return [operand for operand in operands if isinstance(operand, Node)]


def _use(user: Node, operands: Iterable[Operand]) -> None:
    for used in _nodes(operands):
        used.users.append(user)


def set_successor(state: State, terminator: Node, index: int, block: Node) -> None:
    require(index < len(terminator.successors), "there is no such successor")
    terminator.successors[index].users.remove(terminator)
    terminator.successors[index] = block
    _use(terminator, [block])


def set_condition(state: State, branch: Node, condition: bool) -> None:
    branch.values[0] = condition


def add_successor(state: State, terminator: Node, block: Node) -> None:
    terminator.successors.append(block)
    _use(terminator, [block])
    terminator.reserved -= 1
    if terminator.reserved < 0:
        state.features.add("operands-reallocated")


def add_case(state: State, switch: Node, value: int, block: Node) -> None:
    require(value not in switch.labels, "the switch has that case already")
    switch.labels.append(value)
    add_successor(state, switch, block)


def add_incoming(state: State, phi: Node, values: list[Operand], blocks: list[Node]) -> None:
    require(len(values) == len(blocks), "each incoming value needs one block")
    phi.values += values
    phi.labels += blocks
    _use(phi, values)
