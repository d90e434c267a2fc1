"""What the coordinator needs of whatever runs its units."""

from abc import ABC, abstractmethod

from llconform.cases.errors import CannotTest


class Pool(ABC):
    """Units and results are JSON, and each unit has a ticket by which its result comes back."""

    #: Its workers may be on other machines.
    is_remote = True

    @abstractmethod
    def workers(self) -> int:
        """How many there are just now."""

    @abstractmethod
    def has_room(self) -> bool: ...

    @abstractmethod
    def submit(self, ticket: int, unit: bytes) -> None: ...

    @abstractmethod
    def collect(self, timeout: float) -> list[tuple[int, bytes | None]]:
        """The results that have come in. None stands for one that was lost with its worker."""

    def exclude(self, ticket: int) -> None:
        """Give no more units to the worker whose result for that one was just collected."""
        raise CannotTest("llconform was replaced by another version while it ran")

    @abstractmethod
    def abandon(self, ticket: int) -> None:
        """Give up on a unit. Its result is never collected."""

    @abstractmethod
    def close(self) -> None: ...
