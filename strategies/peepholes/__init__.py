"""Short expressions of the kinds that peephole rewrites look for.

`expressions` grows them at random, one operation or one of the `shapes` at a time. It writes
through a `Writer`, of which the mutator has one and the idioms of wide cases another.
"""
