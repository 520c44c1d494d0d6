"""A sum in the making: for each column, a bag of the words that belong there."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ecgen.targets.loadstore.code import Code
from ecgen.targets.loadstore.lower.chains import Lazy
from ecgen.targets.loadstore.words import ZERO, Word

Placed = tuple[int, Sequence[Word]]  # a number, after its offset in words


@dataclass(frozen=True)
class Factors:
    """xs * ys * W^offset."""

    xs: Sequence[Word]
    ys: Sequence[Word]
    offset: int = 0
    square: bool = False
    halvings: int = 0  # levels of Karatsuba


@dataclass(frozen=True)
class Signed:
    size: Sequence[Word]
    sign: Word  # all ones for a negative number, else zero


class Columns(ABC):
    """Columns from `count` up are dropped."""

    def __init__(self, code: Code, count: int) -> None:
        self.code, self.count = code, count
        self.bags: dict[int, list[Lazy]] = defaultdict(list)

    @abstractmethod
    def fresh(self, count: int) -> "Columns":
        """An empty sum that carries in the same way."""

    @abstractmethod
    def settle(self, column: int) -> Word:
        """The sum's word in this column. Columns are settled in order, and later ones may still be added to."""

    @abstractmethod
    def summed(self) -> list[Word]:
        """All the sum's words, by whatever order of additions is cheapest. Those known to be zero may be left off."""

    def add(self, offset: int, words: Sequence[Lazy]) -> None:
        for column, word in enumerate(words, offset):
            if word is not ZERO and column < self.count:
                self.bags[column].append(word)

    def add_all(self, numbers: Iterable[Placed]) -> None:
        for offset, words in numbers:
            self.add(offset, words)

    def layer(self) -> list[Lazy]:
        """Takes one word from each bag."""
        return [self.bags[column].pop(0) if self.bags[column] else ZERO for column in range(self.count)]

    def settle_run(self, columns: range) -> list[Word]:
        """Neighbours, none of which is added to after this."""
        return [self.settle(column) for column in columns]

    def settled(self, start: int = 0) -> list[Word]:
        return [self.settle(column) for column in range(start, self.count)]
