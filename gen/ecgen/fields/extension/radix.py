"""Between an extension-field element's coefficients and its integer, the sum of a[i] * p^i."""

from collections.abc import Callable

from ecgen.fields.modular.barrett import divide_exactly
from ecgen.ir.builder import Builder, Index
from ecgen.ir.ops import Term
from ecgen.ir.values import Buffer, Span, words_for
from ecgen.model.fields import ExtensionField

Coefficient = Callable[[Index], Span]


def _digit(build: Builder, terms: list[Term], p: int) -> tuple[Span | None, Span]:
    """The carry and the digit."""
    column = build.sum("column", terms)
    return divide_exactly(build, column, p) if column.bound >= p else (None, column)


def to_digits(build: Builder, field: ExtensionField, x: Buffer, digits: Buffer) -> None:
    p, bits, words = field.p, build.word_bits, words_for(field.p - 1, build.word_bits)
    carry: Span | None = None
    if not build.looped or x.words < 2:
        build.note("Each word times the base-p digits of its weight, column by column")
        # One more than its bound, so that the last digit is reduced too: a proof then need not follow every rounding.
        integer = build.load(x, field.q)
        weights = [field.split(1 << bits * j) for j in range(x.words)]
        for i in range(field.degree):
            terms = [term for j, weight in enumerate(weights) for term in build.times(integer.part(j, 1), weight[i])]
            carry, digit = _digit(build, terms + ([Term(carry)] if carry else []), p)
            build.store(digits, digit, i * words, words)
        return
    build.note("Horner's rule in base p: shift one word in a pass, from the top")
    rest, ones = build.scratch("rest", x.words), (1 << bits) - 1
    build.store(rest, build.load(x, field.q - 1))
    build.store(digits, build.constant(0))
    # Only a digit's top word is taken to be small, so that each step can be proved by itself.
    largest = p - 1 | (1 << bits * (words - 1)) - 1
    for _ in build.each(x.words):
        carry = build.load(rest, ones, x.words - 1, "next_word")
        for i in range(field.degree):
            assert carry
            terms = [Term(build.load(digits, largest, i * words), None, 1), Term(carry)]
            carry, digit = _digit(build, terms, p)
            build.store(digits, digit, i * words, words)
        build.store(rest, build.load(rest, (1 << bits * (x.words - 1)) - 1), 1, x.words - 1)


def from_digits(build: Builder, field: ExtensionField, x: Buffer, digit: Coefficient) -> None:
    if not build.looped:
        terms = [term for i in range(field.degree) for term in build.times(digit(Index(i)), field.p**i)]
        build.store(x, build.sum("integer", terms))
        return
    weight, ones = build.scratch("weight", x.words), (1 << build.word_bits * x.words) - 1
    total = build.scratch("total", x.words)
    build.store(total, build.constant(0))
    build.store(weight, build.constant(1))
    for index in build.each(field.degree):
        power = build.load(weight, ones)
        build.store(
            total, build.sum("next_total", [Term(build.load(total, ones)), Term(power, digit(index))], words=x.words)
        )
        build.store(weight, build.sum("next_weight", build.times(power, field.p), words=x.words))
    build.store(x, build.load(total, field.q - 1))
