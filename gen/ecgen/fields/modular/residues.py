"""The linear kernels of every field of odd characteristic, coefficient by coefficient."""

from collections.abc import Callable
from functools import partial

from ecgen.fields.arithmetic import Arithmetic
from ecgen.fields.modular.reducer import Reducer, settle
from ecgen.ir.builder import Builder
from ecgen.ir.ops import Term
from ecgen.ir.routine import Kernel
from ecgen.ir.values import Buffer, Operand, Span


class Residues(Arithmetic):
    reducer: Reducer

    @property
    def p(self) -> int:
        return self.reducer.p

    def coefficientwise(self, build: Builder, r: Buffer, sources: list[Buffer], step: Callable[..., Span]) -> None:
        words = self.layout.coefficient_words
        for index in build.each(self.layout.coefficients):
            coefficients = [self.load(build, source, index * words) for source in sources]
            build.store(r, step(*coefficients), index * words, words)

    def _settle(self, build: Builder, x: Span) -> Span:
        return settle(build, x, self.p, self.layout.bound)

    def _difference(self, build: Builder, x: Operand, y: Span) -> Span:
        cover = -(-y.bound // self.p) * self.p
        return self._settle(build, build.modular_difference("difference", x, y, cover))

    def make_add(self) -> Kernel:
        build, r, a, b = self.binary()
        self.coefficientwise(build, r, [a, b], partial(self.reducer.add, build))
        return self.finish(build, "add", "r = a + b")

    def make_sub(self) -> Kernel:
        build, r, a, b = self.binary()
        self.coefficientwise(build, r, [a, b], lambda x, y: self._difference(build, x, y))
        return self.finish(build, "sub", "r = a - b")

    def make_neg(self) -> Kernel:
        build, r, a = self.unary()
        self.coefficientwise(build, r, [a], lambda x: self._difference(build, build.constant(0), x))
        return self.finish(build, "neg", "r = -a")

    def make_half(self) -> Kernel:
        build, r, a = self.unary()

        def halve(x: Span) -> Span:
            addend = build.select("addend", build.bits("odd", x, 0, 1), build.constant(0), build.constant(self.p))
            return self._settle(build, build.bits("half", build.sum("even", [Term(x), Term(addend)]), 1))

        self.coefficientwise(build, r, [a], halve)
        return self.finish(build, "half", "r = a / 2")
