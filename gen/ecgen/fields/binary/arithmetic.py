"""The routines of a binary field."""

from functools import cached_property

from ecgen.fields import chains
from ecgen.fields.arithmetic import Arithmetic
from ecgen.fields.binary.products import Multiplier
from ecgen.fields.binary.reductions import Fold, Reducer, fold
from ecgen.fields.binary.squarings import with_long_squarings
from ecgen.fields.scope import Scope
from ecgen.fields.stored import Stored
from ecgen.ir.builder import Builder, whole
from ecgen.ir.layout import Layout
from ecgen.ir.routine import Kernel, Program
from ecgen.ir.values import Buffer, Span
from ecgen.model.fields import BinaryField

_MOST_RUN_WORDS = 6  # beyond this a square's own work hides the call


class BinaryArithmetic(Arithmetic):
    squares_by_multiplying = False

    def __init__(
        self, name: str, field: BinaryField, scope: Scope, looped: bool, multiplier: Multiplier, reducer: Reducer
    ) -> None:
        layout = Layout(name, field, scope.word_bits, (1 << reducer.bits) - 1, reducer.factor)
        choices = {
            "multiply": "karatsuba" if multiplier.depth else "schoolbook",
            **({"karatsuba_depth": str(multiplier.depth)} if multiplier.depth else {}),
            "word_product": multiplier.method,
            "reduction": reducer.name,
            "residues": "complete" if layout.complete else "incomplete",
            "inversion": "fermat",
        }
        super().__init__(layout, scope, looped, choices)
        self.field, self.multiplier, self.reducer = field, multiplier, reducer

    @property
    def bounds(self) -> str:
        scaled = "value" if self.layout.factor == 1 else f"value * x^{self.field.degree}"
        return f"Elements, in and out, hold {scaled} mod the field's polynomial, in {self.reducer.bits} bits."

    def canonical(self, build: Builder, a: Buffer) -> Span:
        return fold(build, self.load(build, a), self.field.polynomial, self.field.degree)

    def _reduce(self, build: Builder, x: Span) -> Span:
        return self.reducer.reduce(build, x, self.multiplier)

    def _product(self, build: Builder, a: Buffer, b: Buffer) -> Span:
        return self.multiplier.multiply(build, "product", Stored(a, self.layout.bound), Stored(b, self.layout.bound))

    def _xor(self, operation: str, meaning: str) -> Kernel:
        build, r, a, b = self.binary()
        for index, words in self._runs(build):
            bound = self.layout.bound if words == self.layout.words else self._ones(words)
            x, y = build.load(a, bound, index), build.load(b, bound, index)
            build.store(r, build.xor("sum", [whole(x), whole(y)]), index, words)
        return self.finish(build, operation, meaning)

    def make_add(self) -> Kernel:
        return self._xor("add", "r = a + b")

    def make_sub(self) -> Kernel:
        return self._xor("sub", "r = a - b, which is a + b")

    def make_neg(self) -> Program:
        r, a = self.layout.result(), self.layout.element("a")
        return Program(self.name_of("neg"), ("r = -a, which is a",), (r, a), (), (self.call("copy", r, a),))

    def make_mul(self) -> Kernel:
        build, r, a, b = self.binary()
        build.store(r, self._reduce(build, self._product(build, a, b)))
        return self.finish(build, "mul", "r = a * b")

    def make_sqr(self) -> Kernel:
        build, r, a = self.unary()
        build.store(r, self._reduce(build, build.spread("square", self.load(build, a))))
        return self.finish(build, "sqr", "r = a^2")

    @cached_property
    def _plain_inversion(self) -> Program:
        meaning = f"r = 1 / a = a^(2^{self.field.degree} - 2), and 0 for 0, after Itoh and Tsujii"
        return chains.power(self, "inv", self.field.q - 2, meaning)

    def make_inv(self) -> Program:
        return self.quickened(self._plain_inversion)

    def quickened(self, program: Program) -> Program:
        # A native, folded square takes no longer than its call and its trip through memory, so runs share both.
        quick = self.multiplier.method == "native" and isinstance(self.reducer, Fold)
        if not quick or self.looped or self.layout.words > _MOST_RUN_WORDS:
            return program
        return with_long_squarings(self, program, self._plain_inversion)

    def make_mul_wide(self) -> Kernel:
        t, a, b = self.layout.wide(writes=True), self.layout.element("a"), self.layout.element("b")
        build = self.builder(t, a, b)
        build.store(t, self._product(build, a, b))
        return self.finish(build, "mul_wide", "t = the polynomial product of the stored a and b")

    def make_reduce(self) -> Kernel:
        r, t = self.layout.result(), self.layout.wide(writes=False)
        build = self.builder(r, t)
        build.store(r, self._reduce(build, build.load(t, self.layout.wide_bound)))
        return self.finish(build, "reduce", f"r = the element for t, of {self.layout.wide_bound.bit_length()} bits")

    def make_encode(self) -> Kernel:
        r, x = self.layout.result(), self.layout.integer(writes=False)
        build = self.builder(r, x)
        element = build.load(x, self.field.q - 1)
        if self.layout.factor != 1:
            scale = build.constant(self.field.sqr(self.layout.factor))
            element = self._reduce(build, self.multiplier.multiply(build, "scaled", scale, element))
        build.store(r, element)
        return self.finish(build, "encode", f"r = the element for a polynomial x of {self.field.degree} bits")

    def make_decode(self) -> Kernel:
        x, a = self.layout.integer(writes=True), self.layout.element("a")
        build = self.builder(x, a)
        plain = self.canonical(build, a)
        build.store(x, plain if self.layout.factor == 1 else self._reduce(build, plain))
        return self.finish(build, "decode", f"x = the polynomial of a, in {self.field.degree} bits")
