"""Graphs as cases: what is refused, what is generated, and how it shrinks."""

import msgspec
import pytest
from hypothesis import given, settings

from llconform.cases.cfg import VOCABULARY, Graph
from llconform.cases.declaration import Declaration, Support
from llconform.reduce.cases import reductions
from llconform.strategies.cfg import Shape, generate_graph, graphs
from llconform.strategies.cfg.enumerations import every_graph, every_live_graph
from llconform.strategies.cfg.extremes import EXTREMES
from llconform.strategies.choices import RandomChoices
from llconform.suites.cfg.families import GRAPHS
from llconform.suites.requirement import Profile


def generated(count, **options):
    return [Graph(generate_graph(RandomChoices(seed), **options)) for seed in range(count)]


def supporting(**declared):
    return Support("cfg", Declaration(name="test", operations=("cfg.dominators",), **declared))


@pytest.mark.parametrize("successors", ["[]", "[[0]]", "[[1]]", "[[1], [0]]", "[[-1], []]"])
def test_a_malformed_graph_is_refused(successors):
    with pytest.raises(msgspec.ValidationError, match="entry"):
        msgspec.json.decode(f'{{"successors": {successors}}}', type=Graph)


@pytest.mark.parametrize("shape", Shape)
def test_a_shape_can_be_required_or_forbidden(shape):
    assert all(shape in graph.census() for graph in generated(60, require=[shape]))
    assert not any(shape in graph.census() for graph in generated(200, forbid=[shape]))


def test_every_shape_turns_up_in_the_suite():
    sample = [GRAPHS.generate(RandomChoices(seed), supporting()) for seed in range(500)]
    for shape in Shape:
        assert sum(shape in graph.census() for graph in sample) >= 10, shape


@settings(max_examples=20, deadline=None, database=None)
@given(graphs(min_blocks=8, max_blocks=12, require=["irreducible"], forbid=["dead-block"]))
def test_the_strategy_keeps_to_its_options(successors):
    graph = Graph(successors)
    assert 8 <= graph.size() <= 12
    assert graph.features() & {"irreducible", "dead-block"} == {"irreducible"}


@pytest.mark.parametrize(
    "options",
    [
        {"require": ["self-loop"], "forbid": ["cycle"]},
        {"require": ["no-exit", "many-exits"]},
        {"require": ["unswitched"], "max_blocks": 5},
        {"require": ["spiral"]},
    ],
)
def test_impossible_options_are_refused_at_once(options):
    with pytest.raises(ValueError):
        graphs(**options)


@pytest.mark.parametrize(
    "declared",
    [
        *({"lacks": (f"cfg.{feature}",)} for feature in VOCABULARY.features),
        *({"limits": {"cfg.blocks": most}} for most in (1, 4, 5, 12, 30)),
        {"limits": {"cfg.trapped": 0}},
    ],
    ids=str,
)
def test_generated_graphs_keep_to_a_declaration(declared):
    support = supporting(**declared)
    assert all(support.covers(GRAPHS.generate(RandomChoices(n), support)) for n in range(100))


@pytest.mark.parametrize("most", [64, 1000])
def test_a_declared_limit_is_reached(most):
    support = supporting(limits={"cfg.blocks": most})
    assert max(graph.size() for graph in GRAPHS.exhaustive(support, Profile.QUICK)) == most


def test_every_live_graph_is_enumerated_in_some_layout():
    def relaid(graph):
        order = [0]
        for block in order:
            order += [each for each in graph[block] if each not in order]
        return tuple(tuple(sorted(map(order.index, graph[block]))) for block in order)

    plain = (each for each in every_graph(4, 2) if all(len(set(t)) == len(t) for t in each))
    expected = {each for each in map(relaid, plain) if len(each) == 4}
    assert set(every_live_graph(4, 2)) == expected


def shrunk(graph, fails):
    while smaller := next(filter(fails, reductions(graph)), None):
        graph = smaller
    return graph


@pytest.mark.parametrize(
    ("shape", "features", "size"),
    [
        ("irreducible", {"cycle", "irreducible"}, 4),
        ("self-loop", {"cycle", "self-loop"}, 3),
        ("dead-predecessor", {"dead-block", "dead-predecessor"}, 3),
        ("repeated-edge", {"repeated-edge"}, 2),
    ],
)
def test_shrinking_leaves_only_the_features_that_matter(shape, features, size):
    for graph in [each for each in generated(200) if shape in each.features()][:15]:
        smallest = shrunk(graph, lambda each: features <= each.features())
        assert smallest.features() == features, graph
        assert smallest.size() <= size


def test_a_large_graph_of_plain_branches_shrinks_all_the_way():
    def fails(graph):
        return "dead-predecessor" in graph.features()

    plain = ["switch", "self-loop", "repeated-edge", "many-exits"]
    for graph in generated(8, min_blocks=250, max_blocks=250, require=["dead-block"], forbid=plain):
        assert shrunk(graph, fails).size() == 3


@pytest.mark.parametrize("extreme", EXTREMES)
def test_a_failure_of_size_shrinks_to_a_line(extreme):
    graph = Graph(extreme(120))
    if graph.size() > 110:
        smallest = shrunk(graph, lambda each: each.size() > 110)
        assert (smallest.size(), smallest.features()) == (111, {"large"})
    else:
        assert shrunk(graph, lambda _: True) == Graph(((),))
