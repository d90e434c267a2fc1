"""Pipelines as rows of passes."""

import pytest

from llconform.cases.transforms.pipeline_syntax import keeping, passes_of, renamed

NESTED = "a,cgscc(devirt<4>(b,function<eager-inv>(c<x;y=1>,loop-mssa(d)))),e"


def test_adaptors_are_no_passes():
    assert passes_of(NESTED) == ["a", "b", "c<x;y=1>", "d", "e"]


@pytest.mark.parametrize(
    ("positions", "expected"),
    [
        (range(5), NESTED),
        ([], ""),
        ([0, 4], "a,e"),
        ([0, 1], "a,cgscc(devirt<4>(b))"),
        ([3], "cgscc(devirt<4>(function<eager-inv>(loop-mssa(d))))"),
        ([2, 4], "cgscc(devirt<4>(function<eager-inv>(c<x;y=1>))),e"),
    ],
)
def test_keeping_some_passes_drops_empty_adaptors(positions, expected):
    assert keeping(NESTED, positions) == expected


def test_only_whole_names_are_renamed():
    assert renamed("a,aa,a<b>,a(a)", {"a": "z"}) == "z,aa,a<b>,a(z)"
