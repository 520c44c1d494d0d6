"""A sum's terms as products of 16-bit digits, which is what MULU takes."""

from dataclasses import dataclass
from typing import NamedTuple

from ecgen.ir.ops import Montgomery, Op, Sum, Term
from ecgen.ir.values import Constant, Span, Value, split_words
from ecgen.targets.m68k.code import digit_count


class Digit(NamedTuple):
    value: Value
    at: int

    @property
    def bound(self) -> int:
        return min(self.value.bound >> 16 * self.at, 0xFFFF)


def digits(span: Span) -> list[Digit]:
    first = span.start * span.value.word_bits // 16
    return [Digit(span.value, first + i) for i in range(digit_count(span.bound) if span.bound else 0)]


def constant_digits(number: int) -> list[int]:
    return split_words(number, 16, digit_count(number))


@dataclass(eq=False)
class Product:
    """times * source * other in one column, both secret. MULU's time depends on the source."""

    source: Digit
    other: Digit
    column: int
    times: int = 1
    complemented: bool = False  # computed as 0xFFFF * other - ~source * other
    paired: bool = False  # the kernel itself multiplies as often by the source's complement


@dataclass
class Terms:
    products: list[Product]
    scaled: list[tuple[Span, int]]  # times a constant, which includes the term's offset
    linear: list[Term]
    digits_per_word: int
    steps: int  # Montgomery's, in digits
    count: int  # of columns, those steps included
    narrow: bool  # one register holds the whole sum


def complemented_value(op: Op) -> Span | None:
    """x, if the operation takes the one word x from a number that is all ones."""
    match op:
        case Sum(_, (Term(Constant(number, 1), None, 0, False), Term(Span(words=1) as x, None, 0, True))):
            return x if x.bound <= number < 1 << 16 and number & number + 1 == 0 else None
    return None


def split_terms(op: Sum | Montgomery) -> Terms:
    bits = op.result.word_bits
    steps = op.steps * bits // 16 if isinstance(op, Montgomery) else 0
    count = steps + digit_count(op.result.bound)
    products, scaled, linear = [], [], []
    for term in op.terms:
        if term.y is None:
            linear.append(term)
            continue
        assert isinstance(term.x, Span)
        if isinstance(term.y, Constant):
            scaled.append((term.x, term.y.number << bits * term.offset))
            continue
        square, base = term.x == term.y, term.offset * bits // 16
        products += [
            Product(x, y, base + i + j, 1 + (square and i != j))
            for i, x in enumerate(digits(term.x))
            for j, y in enumerate(digits(term.y))
            if base + i + j < count and not (square and j < i)
        ]
    products.sort(key=lambda product: product.column)
    narrow = count <= 2 and all(product.column == 0 and product.times == 1 for product in products)
    return Terms(products, scaled, linear, bits // 16, steps, count, narrow)
