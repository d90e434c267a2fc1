"""Where in the 32-bit range a program's bits lie.

Random indices never meet, and faults show where they do. So each program draws on a few elements
and a few offsets, most of them at the edge of a word, an element or an integer type.
"""

from enum import Enum, auto
from typing import NamedTuple

from llconform.reference.bitvector import WORD_BITS
from llconform.strategies.choices import Choices, Weighted


class Scale(Enum):
    SMALL = auto()
    #: Full words and full elements.
    DENSE = auto()
    #: Tens to thousands of elements.
    LONG = auto()


class BitRun(NamedTuple):
    """Evenly spaced bits, from `bit` upward."""

    bit: int
    length: int = 1
    stride: int = 1

    @property
    def last(self) -> int:
        return self.bit + (self.length - 1) * self.stride


# Lengths are drawn just past the powers of two at which code tends to change its method.
_MAGNITUDES = Weighted([(8, 8), (8, 16), (8, 32), (8, 64), (5, 128), (4, 256), (1, 512), (1, 1024)])
_LONGEST_DENSE_RUN = 1100
_EDGES_OF_INTEGERS = (8, 15, 16, 24, 31, 31, 32, 32)


class BitDistribution:
    def __init__(
        self, choices: Choices, element_size: int, max_bit: int, scale: Scale, *, far: bool
    ) -> None:
        """With `far`, the elements lie anywhere up to `max_bit`, and otherwise close to zero."""
        self._choices = choices
        self._size = element_size
        self._max_bit = max_bit
        self._scale = scale
        self._indices = [self._index(far=far)]
        for _ in choices.repeat(0, choices.pick((1, 3, 5, 9))):
            self._indices.append(self._neighbour() if choices.chance(0.5) else self._index(far=far))
        self._offsets = [self._offset() for _ in choices.repeat(1, choices.pick((2, 3, 6)))]
        #: The bits that steps choose from. Each run adds some of its own.
        self.pool = [
            min(index * element_size + offset, max_bit)
            for index in self._indices
            for offset in self._offsets
        ]

    def _index(self, *, far: bool) -> int:
        choices, top = self._choices, self._max_bit // self._size
        match choices.below(6) if far else 0:
            case 0:
                index = choices.below(8)
            case 1:
                index = top - choices.below(2)
            case 2 | 3:
                index = (1 << choices.pick(_EDGES_OF_INTEGERS)) // self._size - choices.below(2)
            case 4:
                index = (1 << choices.below(top.bit_length() + 1)) - choices.below(2)
            case _:
                index = choices.bits(choices.between(1, top.bit_length() + 1))
        return max(0, min(index, top))

    def _neighbour(self) -> int:
        """Next to an element in use, or the same as one but for a single bit of its index."""
        choices, top = self._choices, self._max_bit // self._size
        index = choices.pick(self._indices)
        if choices.chance(0.25):
            return min(index ^ 1 << choices.below(top.bit_length() + 1), top)
        return max(0, min(index + choices.pick((1, -1, 2)), top))

    def _offset(self) -> int:
        choices = self._choices
        match choices.below(4):
            case 0:
                offset = choices.pick((0, -1, 1, -2))
            case 1 | 2:
                word = choices.below(self._size // WORD_BITS + 1)
                offset = word * WORD_BITS + choices.pick((0, -1, 0, -1, 1, -2, 31, 32))
            case _:
                offset = choices.below(self._size)
        return offset % self._size

    def bit(self) -> int:
        """A bit of the pool, or now and then a bit beside one."""
        bit = self._choices.pick(self.pool)
        if self._choices.chance(0.1):
            bit += self._choices.pick((1, -1, WORD_BITS, -WORD_BITS, self._size, -self._size))
        return max(0, min(bit, self._max_bit))

    def contents(self) -> list[BitRun]:
        """What to fill a vector with."""
        runs = [BitRun(self.bit()) for _ in self._choices.repeat(0, self._choices.pick((2, 4, 8)))]
        if self._scale is not Scale.SMALL:
            runs += [self.run() for _ in self._choices.repeat(1, 2)]
        return runs

    def run(self) -> BitRun:
        run = self.fitted(self._long_run() if self._scale is Scale.LONG else self._dense_run())
        inside = run.bit + self._choices.below(run.length) * run.stride
        self.pool += (run.bit, inside, run.last)
        return run

    def _long_run(self) -> BitRun:
        choices = self._choices
        magnitude = choices.weighted(_MAGNITUDES)
        length = magnitude + choices.pick((1, 0, 2, -1, choices.below(magnitude)))
        stride = self._size * choices.pick((1, 1, 2, 3, 257)) + choices.pick((0, 0, 0, 1))
        return BitRun(choices.pick(self.pool), length, stride)

    def _dense_run(self) -> BitRun:
        choices, size = self._choices, self._size
        bit = choices.pick(self.pool)
        element_start = bit - bit % size
        word_start = bit - bit % size % WORD_BITS
        match choices.below(5):
            case 0:
                start, length = word_start, WORD_BITS
            case 1:
                start, length = element_start, size
            case 2:
                start, length = element_start, size * choices.between(2, 4)
            case 3:
                length = choices.pick((32, 32, 16, 8))
                start = word_start + choices.pick((0, WORD_BITS - length))
            case _:
                start, length = bit, choices.between(2, 3 * WORD_BITS)
        if length > _LONGEST_DENSE_RUN and not choices.chance(0.1):
            start, length = word_start, 2 * WORD_BITS
        early, late = choices.pick(((0, 0), (0, 0), (0, 0), (0, -1), (-1, 0), (0, 1), (1, 1)))
        stride = choices.pick((1, 1, 1, 1, 2, 3))
        length = min(length, max(size, _LONGEST_DENSE_RUN)) + early + late
        return BitRun(start - early, max(1, length // stride), stride)

    def fitted(self, run: BitRun) -> BitRun:
        """The run, shortened and moved as far as it takes to stay in range."""
        length = min(run.length, self._max_bit // run.stride + 1)
        highest_start = self._max_bit - (length - 1) * run.stride
        return BitRun(max(0, min(run.bit, highest_start)), length, run.stride)

    def variation(self, runs: list[BitRun]) -> list[BitRun]:
        """Contents that are equal to `runs`, nearly so, a part of them, or unrelated."""
        choices = self._choices
        match choices.below(9):
            case 0:
                return self.contents()
            case 1:
                return choices.subset(runs)
            case 2:
                return runs + self.contents()
            case 3:
                shift = choices.pick((self._size, -self._size, 1, WORD_BITS))
                return [self.fitted(run._replace(bit=run.bit + shift)) for run in runs]
            case 4 if runs:
                # The same words, but one of them in another element.
                moved, *others = choices.shuffled(runs)
                bit = choices.pick(self._indices) * self._size + moved.bit % self._size
                return [self.fitted(moved._replace(bit=bit)), *others]
            case 5:
                return [self._part_of(run) for run in runs]
            case 6:
                return [
                    self._continuation_of(run) for run in runs if run.length > 1
                ] or self.contents()
            case _:
                return runs[::-1]

    def _continuation_of(self, run: BitRun) -> BitRun:
        """As many bits again, from the run's last bit, from just after it, or from its middle."""
        steps = self._choices.pick((run.length - 1, run.length, run.length // 2))
        start = run.bit + steps * run.stride + self._choices.pick((0, 0, 1))
        continuation = self.fitted(run._replace(bit=start))
        self.pool.append(continuation.last)
        return continuation

    def _part_of(self, run: BitRun) -> BitRun:
        """A start, an end, or every other bit."""
        kept = self._choices.pick((max(1, run.length - 1), 1 + self._choices.below(run.length)))
        return self._choices.pick(
            (
                run._replace(length=kept),
                run._replace(length=kept, bit=run.last - (kept - 1) * run.stride),
                run._replace(length=(run.length + 1) // 2, stride=run.stride * 2),
            )
        )
