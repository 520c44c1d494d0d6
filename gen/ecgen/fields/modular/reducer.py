"""What every reduction mod p offers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from ecgen.ir.builder import Builder
from ecgen.ir.ops import Term
from ecgen.ir.values import Span


def settle(build: Builder, x: Span, p: int, bound: int) -> Span:
    """x mod p, at most `bound`, by conditional subtractions. Each halves the excess, so x should be near."""
    while x.bound > bound:
        excess = -(-(x.bound - bound) // p)
        multiple = excess if excess * p <= bound + 1 else max((excess + 1) // 2, (bound + 1) // p)
        x = build.conditional_subtract("reduced", x, multiple * p)
    return x


def add_up(build: Builder, name: str, terms: Sequence[Term]) -> Span:
    first = terms[0]
    if len(terms) == 1 and first == Term(first.x) and isinstance(first.x, Span):
        return first.x
    return build.sum(name, terms)


class Reducer(ABC):
    name: ClassVar[str]
    factor = 1

    def __init__(self, p: int, bound: int) -> None:
        self.p, self.bound = p, bound

    def reduce(self, build: Builder, terms: Sequence[Term]) -> Span:
        """(sum of the terms) / factor mod p, at most `bound`."""
        return settle(build, self.shrink(build, terms), self.p, self.bound)

    def add(self, build: Builder, x: Span, y: Span) -> Span:
        return settle(build, build.sum("sum", [Term(x), Term(y)]), self.p, self.bound)

    @abstractmethod
    def shrink(self, build: Builder, terms: Sequence[Term]) -> Span:
        """The same, but only to within a few times p."""
