"""The ways a run can end before its function returns."""


class Stop(Exception):
    """Its text says why."""


class UndefinedBehaviour(Stop):
    """The program has certainly done something that the Language Reference leaves undefined."""


class Undecided(Stop):
    """What happens next depends on something that the interpreter does not know."""


class Exhausted(Undecided):
    """The run is too long, or its calls are nested too deep."""


class NotProvided(Undecided):
    """The run needs memory that this environment does not have, and another might.

    That says nothing about a source. In a target whose source did without, it is undefined.
    """


class Declined(Undecided):
    """The model of a library function does not cover these arguments, and has changed nothing."""


class Halt(Stop):
    """A trap, or a call that never returns."""


class EndlessLoop(Halt):
    """The run has come back to a state that it was in."""


class Unwind(Stop):
    """An exception is in flight."""


class Escape(Unwind):
    """It comes from a call that writes no memory, across which passes move stores."""
