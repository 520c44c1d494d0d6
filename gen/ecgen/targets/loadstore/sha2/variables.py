"""Where the working variables lie. None moves from round to round: each new one takes the place of the oldest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ecgen.targets.loadstore.sha2.words import HashWords, Value
from ecgen.targets.loadstore.words import STACK, Cell, Instruction, Word


@dataclass(frozen=True)
class Shelf:
    """A place that the allocator leaves alone: a register that few instructions can read, or a part of the frame."""

    words: HashWords
    place: Word | Cell

    def get(self) -> Value:
        return (self.place,) if isinstance(self.place, Word) else self.words.load(self.place, 0, "")

    def put(self, value: Value) -> Value:
        if isinstance(self.place, Cell):
            return self.words.store(value, self.place, 0, "")
        return (self.words.code.emit(Instruction("copy", (self.place,), value)),)


def shelves(words: HashWords) -> Iterator[Shelf]:
    """As many as are taken."""
    yield from (Shelf(words, Word(words.code.ones, anchor=register)) for register in words.shelf_registers)
    while True:
        yield Shelf(words, Cell(STACK, words.code.reserve(words.parts)))


class Four:
    """a to d, or e to h. The first `kept` are in ordinary registers."""

    def __init__(self, words: HashWords, values: Sequence[Value], kept: int, free: Iterator[Shelf]) -> None:
        self.words, self.kept = words, kept
        self.shelves = self._usual_shelves = [next(free) for _ in values[kept:]]
        self.values = [*values[:kept], *map(Shelf.put, self.shelves, values[kept:])]

    def make_way(self) -> None:
        """Drops the oldest. Its shelf goes to the last of those in registers or, if there is none, to the new one."""
        self.values.pop()
        self.shelves = self.shelves[-1:] + self.shelves[:-1]
        if self.kept and self.shelves:
            self.values[self.kept - 1] = self.shelves[0].put(self.values[self.kept - 1])

    def push(self, value: Value) -> None:
        self.values.insert(0, value if self.kept else self.shelves[0].put(value))

    def leave(self) -> list[Value]:
        """Before the edge of a loop: returns each to its usual shelf, and gives those in registers."""
        if self.shelves != self._usual_shelves:
            self.shelves = self._usual_shelves
            for shelf, value in zip(self.shelves, list(map(self.words.held, self.values[self.kept :])), strict=True):
                shelf.put(value)
        return self.values[: self.kept]

    def enter(self, carried: Iterator[Value]) -> None:
        """After the edge."""
        self.values = [*(next(carried) for _ in range(self.kept)), *map(Shelf.get, self.shelves)]
