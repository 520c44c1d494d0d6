"""The kernels of a prime field."""

from ecgen.fields.modular.fold import ShiftedFold
from ecgen.fields.modular.montgomery import Montgomery
from ecgen.fields.modular.products import karatsuba, multiply
from ecgen.fields.modular.reducer import Reducer, add_up, settle
from ecgen.fields.modular.residues import Residues
from ecgen.fields.scope import Scope
from ecgen.fields.stored import Stored, fetch_span
from ecgen.ir.builder import Builder
from ecgen.ir.layout import Layout
from ecgen.ir.ops import Term
from ecgen.ir.routine import Kernel
from ecgen.ir.values import Buffer, Span
from ecgen.model.fields import PrimeField

KARATSUBA_WORDS = 16
_MOST_BITS_BY_DIFFERENCES = 384
_MOST_JOINED_WORDS = 8  # beyond this, a kernel of two products is not worth its bytes
_UNROLLED_CONVERSION_WORDS = 4  # conversions run a few times an operation: longer ones are not worth their bytes


def most_halvings(layout: Layout, scope: Scope) -> int:
    """The levels of Karatsuba that the target may do itself, by differences. Sums serve for any other depth.

    Halves of unlike lengths, and long factors, take the prover minutes.
    """
    words = layout.words
    is_full = layout.bound.bit_length() > words * layout.word_bits - layout.word_bits // 4
    if not scope.splits_by_differences or not is_full or layout.bound >> _MOST_BITS_BY_DIFFERENCES:
        return 0
    return (words & -words).bit_length() - 1


class PrimeArithmetic(Residues):
    def __init__(self, name: str, scope: Scope, looped: bool, reducer: Reducer, depth: int) -> None:
        layout = Layout(name, PrimeField(reducer.p), scope.word_bits, reducer.bound, reducer.factor)
        choices = {"multiply": "karatsuba" if depth else "schoolbook", "reduction": reducer.name}
        choices |= {"residues": "complete" if layout.complete else "incomplete"}
        super().__init__(layout, scope, looped, choices | ({"karatsuba_depth": str(depth)} if depth else {}))
        self.reducer, self.depth = reducer, depth
        self.target_splits = scope.splits_products or depth <= most_halvings(layout, scope)
        # A square has half the products to save, so by sums it is split only if it is long.
        worthwhile = self.target_splits or scope.wants_karatsuba or layout.words >= KARATSUBA_WORDS
        self.square_depth = depth if worthwhile else 0
        self.symbol = "n" if name == "sc" else "p"

    @property
    def bounds(self) -> str:
        limit = self.layout.bound + 1
        multiple = {self.p: self.symbol, 2 * self.p: f"2{self.symbol}"}.get(limit, f"2^{limit.bit_length() - 1}")
        scaled = (
            f"value * 2^{self.reducer.steps * self.layout.word_bits}"
            if isinstance(self.reducer, Montgomery)
            else "value"
        )
        return f"Elements, in and out, hold {scaled} mod {self.symbol}, below {multiple}."

    def canonical(self, build: Builder, a: Buffer) -> Span:
        return settle(build, self.load(build, a), self.p, self.p - 1)

    def _rows(self, build: Builder) -> Montgomery | None:
        """The reducer, if this kernel is to loop over its steps."""
        reducer = self.reducer
        fits = isinstance(reducer, Montgomery) and reducer.steps == self.layout.words > 1
        return reducer if isinstance(reducer, Montgomery) and fits and build.looped else None

    def _product(self, build: Builder, x: Stored, y: Stored) -> Term:
        depth = self.square_depth if x == y else self.depth
        if build.looped:
            return Term(multiply(build, "product", x, y, looped=True))
        left = fetch_span(build, x)
        right = left if x == y else fetch_span(build, y)
        if not self.target_splits and depth:
            return Term(karatsuba(build, "product", left, right, depth))
        return Term(left, right, halvings=depth)

    @property
    def _second_bound(self) -> int:
        """A product of scalars also serves to reduce any words mod n."""
        return self._ones(self.layout.words) if self.layout.name == "sc" else self.layout.bound

    def _multiply(self, build: Builder, a: Buffer, b: Buffer) -> Span:
        x, y = Stored(a, self.layout.bound), Stored(b, self.layout.bound if a == b else self._second_bound)
        if by_rows := self._rows(build):
            return by_rows.multiply_by_rows(build, x, y)
        return self.reducer.reduce(build, [self._product(build, x, y)])

    def _reduce(self, build: Builder, t: Stored) -> Span:
        if by_rows := self._rows(build):
            return by_rows.reduce_by_rows(build, t)
        return self.reducer.reduce(build, [Term(fetch_span(build, t))])

    def make_mul(self) -> Kernel:
        build, r, a, b = self.binary()
        build.store(r, self._multiply(build, a, b))
        return self.finish(build, "mul", "r = a * b" + ", whatever the words of b are" * (self.layout.name == "sc"))

    def make_sqr(self) -> Kernel:
        build, r, a = self.unary()
        build.store(r, self._multiply(build, a, a))
        return self.finish(build, "sqr", "r = a^2")

    @property
    def gains_by_joining(self) -> bool:
        """Whether `mul_less_mul` beats two products. A plain fold costs no more than to subtract wide numbers does."""
        is_dear = isinstance(self.reducer, Montgomery | ShiftedFold)
        return is_dear and not self.looped and self.layout.words <= _MOST_JOINED_WORDS

    def _difference_of_products(self, build: Builder, a: Buffer, b: Buffer, c: Buffer, d: Buffer) -> Span:
        """a * b - c * d, with one reduction."""
        first, second = (
            add_up(build, "product", [self._product(build, Stored(x, self.layout.bound), Stored(y, self.layout.bound))])
            for x, y in ((a, b), (c, d))
        )
        # The multiple of p that is added back has only as many words as p, and one more.
        unit = self.p << (self.layout.words - 1) * self.layout.word_bits
        difference = build.modular_difference("difference", first, second, -(-second.bound // unit) * unit)
        return self.reducer.reduce(build, [Term(difference)])

    def make_mul_less_mul(self) -> Kernel:
        r, (a, b, c) = self.layout.element("r", writes=True), map(self.layout.element, "abc")
        build = self.builder(r, a, b, c)
        build.store(r, self._difference_of_products(build, a, b, r, c))
        return self.finish(build, "mul_less_mul", "r = a * b - r * c")

    def make_mul_less_sqr(self) -> Kernel:
        r, (a, b, c) = self.layout.result(), map(self.layout.element, "abc")
        build = self.builder(r, a, b, c)
        build.store(r, self._difference_of_products(build, a, b, c, c))
        return self.finish(build, "mul_less_sqr", "r = a * b - c^2")

    def square_as(self, other: "PrimeArithmetic") -> None:
        """Takes the square of the same arithmetic at another depth."""
        self._made["sqr"] = other.routine("sqr")

    def add_times(self, operation: str, factor: int) -> Kernel:
        """For a small factor above 0, where elements are stored as they are."""
        assert self.layout.factor == 1
        build, r, a, b = self.binary()
        terms = [Term(self.load(build, a)), *build.times(self.load(build, b), factor)]
        build.store(r, self.reducer.reduce(build, terms))
        return self.finish(build, operation, f"r = a + {factor} b")

    def make_mul_wide(self) -> Kernel:
        t, a, b = self.layout.wide(writes=True), self.layout.element("a"), self.layout.element("b")
        build = self.builder(t, a, b)
        product = self._product(build, Stored(a, self.layout.bound), Stored(b, self.layout.bound))
        build.store(t, add_up(build, "product", [product]))
        return self.finish(build, "mul_wide", "t = the integer product of the stored a and b")

    def make_reduce(self) -> Kernel:
        r, t = self.layout.result(), self.layout.wide(writes=False)
        build = self.builder(r, t)
        build.store(r, self._reduce(build, Stored(t, self.layout.wide_bound)))
        return self.finish(build, "reduce", "r = the element for t, which is at most the largest wide product")

    def _converter(self, *parameters: Buffer) -> Builder:
        return self.builder(*parameters, looped=self.looped or self.layout.words > _UNROLLED_CONVERSION_WORDS)

    def make_encode(self) -> Kernel:
        r, x = self.layout.result(), self.layout.integer(writes=False)
        build = self._converter(r, x)
        source = Stored(x, self.p - 1)
        scale = build.constant(self.layout.factor**2 % self.p)
        if not isinstance(self.reducer, Montgomery):
            element = self.reducer.reduce(build, [Term(fetch_span(build, source))])
        elif by_rows := self._rows(build):
            element = by_rows.multiply_by_rows(build, scale, source)
        else:
            element = self.reducer.reduce(build, [Term(fetch_span(build, source), scale)])
        build.store(r, element)
        return self.finish(build, "encode", f"r = the element for an integer x < {self.symbol}")

    def make_decode(self) -> Kernel:
        x, a = self.layout.integer(writes=True), self.layout.element("a")
        build = self._converter(x, a)
        plain = self._reduce(build, Stored(a, self.layout.bound)) if self.layout.factor != 1 else self.load(build, a)
        build.store(x, settle(build, plain, self.p, self.p - 1))
        return self.finish(build, "decode", f"x = the integer of a, below {self.symbol}")
