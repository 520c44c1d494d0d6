"""One field's routines under one choice of methods, and those that only move words."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import replace

from ecgen.fields.scope import Scope
from ecgen.ir.builder import Builder, Index
from ecgen.ir.layout import Layout
from ecgen.ir.routine import Call, Kernel, Program, Routine
from ecgen.ir.values import Buffer, Span

Maker = Callable[[], Routine]
_MOVE_WORDS = 40  # the most words that a routine moves without a loop


class Arithmetic(ABC):
    squares_by_multiplying = True  # in looped code

    def __init__(self, layout: Layout, scope: Scope, looped: bool, choices: dict[str, str]) -> None:
        self.layout, self.scope, self.looped = layout, scope, looped
        self.choices = choices | {"loops": "yes" if looped else "no"}
        self.extra: dict[str, Maker] = {}  # routines that a method brings, by operation
        self._made: dict[str, Routine] = {}

    def routine(self, name: str) -> Routine:
        """By its name, with or without the field's own: fe_mul or mul."""
        operation = name.removeprefix(f"{self.layout.name}_")
        if operation not in self._made:
            self._made[operation] = self._maker(operation)()
        return self._made[operation]

    def kernel(self, operation: str) -> Kernel:
        routine = self.routine(operation)
        assert isinstance(routine, Kernel)
        return routine

    def cost(self, **weights: int) -> int:
        routines = [(weight, self.routine(operation)) for operation, weight in weights.items()]
        return self.scope.cost((weight, routine) for weight, routine in routines if isinstance(routine, Kernel))

    def name_of(self, operation: str) -> str:
        return f"{self.layout.name}_{operation}"

    def call(self, operation: str, *arguments: Buffer, comment: str = "") -> Call:
        return Call(self.name_of(operation), arguments, comment)

    def builder(self, *parameters: Buffer, looped: bool | None = None) -> Builder:
        return Builder(self.layout.word_bits, parameters, self.looped if looped is None else looped)

    def unary(self) -> tuple[Builder, Buffer, Buffer]:
        r, a = self.layout.result(), self.layout.element("a")
        return self.builder(r, a), r, a

    def binary(self) -> tuple[Builder, Buffer, Buffer, Buffer]:
        r, a, b = self.layout.result(), self.layout.element("a"), self.layout.element("b")
        return self.builder(r, a, b), r, a, b

    def load(self, build: Builder, element: Buffer, offset: Index | int = 0) -> Span:
        return build.load(element, self.layout.bound, offset)

    def finish(self, build: Builder, operation: str, meaning: str) -> Kernel:
        return replace(build.finish(self.name_of(operation), meaning, self.bounds), rare=self.layout.name == "sc")

    @property
    @abstractmethod
    def bounds(self) -> str:
        """What every element obeys, in and out, for the contract comments."""

    @abstractmethod
    def canonical(self, build: Builder, a: Buffer) -> Span:
        """An integer that is zero just when the element is."""

    def _maker(self, operation: str) -> Maker:
        if operation in self.extra:
            return self.extra[operation]
        if self.looped and self.squares_by_multiplying and operation == "sqr":
            return self._square_by_multiplying
        maker: Maker = getattr(self, f"make_{operation}")
        return maker

    def quickened(self, program: Program) -> Program:
        """A chain of squares and products, with whatever this field has for long runs of squares."""
        return program

    def drop_square(self) -> None:
        self._made["sqr"] = self._square_by_multiplying()

    def _square_by_multiplying(self) -> Program:
        r, a = self.layout.result(), self.layout.element("a")
        return Program(self.name_of("sqr"), ("r = a^2", self.bounds), (r, a), (), (self.call("mul", r, a, a),))

    def _runs(self, build: Builder) -> Iterator[tuple[Index, int]]:
        """The offset and length of each run of words in an element."""
        words = self.layout.words
        looped = words > _MOVE_WORDS or (self.scope.options.looped and words > 4)
        for index in build.each(words if looped else 1, looped):
            yield index, 1 if looped else words

    def _ones(self, words: int) -> int:
        return (1 << words * self.layout.word_bits) - 1

    def make_copy(self) -> Kernel:
        build, r, a = self.unary()
        for index, words in self._runs(build):
            build.store(r, build.load(a, self._ones(words), index), index, words)
        return build.finish(self.name_of("copy"), "r = a")

    def make_select(self) -> Kernel:
        r, a, b = self.layout.result(), self.layout.element("a"), self.layout.element("b")
        flag = Buffer("flag", "word", 1)
        build = self.builder(r, a, b, flag)
        for index, words in self._runs(build):
            bit, x, y = build.load(flag, 1), *(build.load(source, self._ones(words), index) for source in (a, b))
            build.store(r, build.select("chosen", bit, x, y), index, words)
        return build.finish(self.name_of("select"), "r = b if *flag is 1, a if it is 0")

    def make_swap(self) -> Kernel:
        a, b = self.layout.element("a", writes=True), self.layout.element("b", writes=True)
        flag = Buffer("flag", "word", 1)
        build = self.builder(a, b, flag)
        for index, words in self._runs(build):
            bit, x, y = build.load(flag, 1), *(build.load(source, self._ones(words), index) for source in (a, b))
            first, second = build.select("first", bit, x, y), build.select("second", bit, y, x)
            build.store(a, first, index, words)
            build.store(b, second, index, words)
        return build.finish(self.name_of("swap"), "Exchanges a and b if *flag is 1, not if it is 0")

    def make_is_zero(self) -> Kernel:
        flag, a = Buffer("flag", "word", 1, reads=False, writes=True), self.layout.element("a")
        build = self.builder(flag, a)
        build.store(flag, build.is_zero("zero", self.canonical(build, a)))
        return self.finish(build, "is_zero", "*flag = 1 if a is zero, else 0")
