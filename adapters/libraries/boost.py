"""Boost.Graph's dominator tree, in a program of its own: `boost.cpp`."""

from pathlib import Path

from llconform.adapters.native import Program

PROGRAM = Program(
    name="boost-adapter",
    sources=[Path(__file__).resolve().with_suffix(".cpp")],
    compile_flags=["-std=c++17"],
    advice="It needs Boost's headers: for example, `apt-get install libboost-graph-dev`.",
)
