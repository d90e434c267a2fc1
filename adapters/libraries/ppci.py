"""ppci's control-flow graph: dominators, dominance frontiers and loops."""

from collections.abc import Mapping
from importlib.metadata import version

from ppci.graph.cfg import ControlFlowGraph, ControlFlowNode  # type: ignore[import-untyped]

from llconform.adapters.adapter import Adapter, answers
from llconform.cases import cfg
from llconform.cases.cfg import Graph


def _built(graph: Graph) -> tuple[ControlFlowGraph, list[ControlFlowNode]]:
    """The library's graph, and a node for each block whose name is the block's number."""
    built = ControlFlowGraph()
    nodes = [ControlFlowNode(built, name=block) for block in range(graph.size())]
    for source, target in graph.edges():
        nodes[source].add_edge(nodes[target])
    built.entry_node = nodes[0]
    # The library insists on an exit node, though only its post-dominators look at it.
    built.exit_node = ControlFlowNode(built)
    return built, nodes


class Library(Adapter):
    name = "ppci"
    version = version("ppci")
    limits: Mapping[str, int] = {"cfg.blocks": 400}  # `calculate_loops` takes cubic time.

    @answers(cfg.DOMINATORS)
    def dominators(self, graph: Graph) -> cfg.Dominators:
        built, nodes = _built(graph)
        idom = map(built.get_immediate_dominator, nodes)
        return cfg.Dominators([node.name if node else None for node in idom])

    @answers(cfg.FRONTIERS)
    def frontiers(self, graph: Graph) -> cfg.Frontiers:
        built, nodes = _built(graph)
        built.calculate_dominance_frontier()
        return cfg.Frontiers([[each.name for each in built.df.get(node, ())] for node in nodes])

    @answers(cfg.LOOPS)
    def loops(self, graph: Graph) -> cfg.Loops:
        built, _ = _built(graph)
        return cfg.Loops(
            [
                cfg.NaturalLoop(header.name, [node.name for node in (header, *rest)])
                for header, rest in built.calculate_loops()
            ]
        )
