import random

import pytest
from msgspec.structs import replace

from llconform.cases.findings import Finding, Origin, Signature
from llconform.cases.outcomes import Level, Outcome
from llconform.corpus.known import Extent, KnownFailure, read_known
from llconform.corpus.known_editing import edit_known
from llconform.triage.extents import with_growth
from llconform.triage.known_failures import Excuse

ID = "cfg.dominators"
ENTRY = KnownFailure(
    requirement=ID, outcome=Outcome.WRONG, at_fault="dominators", features=(), reason="r", case="{}"
)
KNOWN = Finding(
    requirement=ID,
    outcome=Outcome.KNOWN,
    signature=Signature(ID, Outcome.WRONG, "dominators", ()),
    level=Level.CORE,
    origin=Origin.REPLAYED,
    path="findings/one",
    operation=ID,
    case={},
    message="",
)


def has_grown(explains, now):
    excuse = Excuse(replace(ENTRY, explains=explains), KNOWN.cause, KNOWN)
    (finding,) = with_growth([KNOWN], [(excuse, {ID: now})])
    return not finding.is_known


@pytest.mark.parametrize(
    ("before", "now", "expected"),
    [
        (Extent((6, 10941)), Extent((60, 10941)), True),
        (Extent((6, 10941)), Extent((15, 10941)), False),
        (Extent((6, 10941)), Extent((6000, 10_941_000)), False),
        (Extent((1, 45)), Extent((6, 6)), True),
        (Extent((0, 1000)), Extent((1, 1)), False),
        (Extent(fixed=(4, 500)), Extent(fixed=(5, 500)), True),
        (Extent(fixed=(4, 500)), Extent(fixed=(5, 600)), False),
        (Extent(fixed=(4, 500)), Extent((9, 9), (3, 500)), False),
    ],
)
def test_growth_is_what_chance_cannot_explain(before, now, expected):
    assert has_grown({ID: before}, now) == expected


def test_a_requirement_without_a_row_is_held_to_the_row_for_any():
    assert has_grown({"*": Extent((2, 200))}, Extent((50, 100)))
    assert not has_grown({"cfg.frontiers": Extent((2, 200))}, Extent((50, 100)))


def test_chance_alone_is_not_taken_for_growth():
    draw = random.Random(1).random

    def sample(rate, cases):
        return Extent((sum(draw() < rate for _ in range(cases)), cases))

    for rate in (0.005, 0.05, 0.3, 0.7):
        for before, now in ((7, 7), (14, 500), (200, 200)):
            assert not any(
                has_grown({ID: sample(rate, before)}, sample(rate, now)) for _ in range(150)
            )


@pytest.mark.parametrize("removed", [0, 1, 2])
def test_removing_an_entry_keeps_the_comments_on_the_others(tmp_path, removed):
    path, names = tmp_path / "k.toml", ["first", "second", "third"]
    explains = {ID: Extent((1, 2))}
    edit_known(path, added=[replace(ENTRY, reason=name, explains=explains) for name in names])
    head, *entries = path.read_text().split("[[failure]]")
    path.write_text(
        head
        + "".join(f"# On the {n}.\n[[failure]]{e}" for n, e in zip(names, entries, strict=True))
    )
    kept = [each for each in range(3) if each != removed]
    edit_known(path, removed=[removed], measured={each: {ID: Extent((3, 4))} for each in kept})
    assert [(each.reason, each.explains[ID].random) for each in read_known(path)] == [
        (names[each], (3, 4)) for each in kept
    ]
    for each in kept:
        below = path.read_text().partition(f"# On the {names[each]}.")[2]
        assert names[each] in below.split("[[failure]]")[1]
