"""Between an extension-field element's coefficients and its integer, the sum of a[i] * p^i.

*Digits* are those of the integer in base p: the coefficients without the stored form's factor. Each step is a kernel
of its own, so that it is proved once for all digits, and no proof has to find the digits within a longer one.
"""

from ecgen.fields.extension.products import Product
from ecgen.fields.modular.barrett import divide_exactly
from ecgen.fields.modular.residues import Residues
from ecgen.ir.builder import Builder, Index
from ecgen.ir.ops import Term
from ecgen.ir.routine import Call, EachWord, Kernel, Program, Routine, Step
from ecgen.ir.values import Buffer, Span

_UNROLLED_PRODUCTS = 100  # conversions run a few times an operation: longer ones are not worth their bytes


class Conversions:
    def __init__(self, field: Residues, product: Product) -> None:
        self._field, self._product, self._layout, self._p = field, product, field.layout, field.p

    def _builder(self, *parameters: Buffer) -> Builder:
        long = self._layout.words * self._layout.integer_words > _UNROLLED_PRODUCTS
        return self._field.builder(*parameters, looped=self._field.looped or long)

    def encode(self) -> Program:
        field, r, x = self._field, self._layout.result(), self._layout.integer(writes=False)
        steps: list[Step] = [field.call("digits_clear", r), EachWord(field.call("digits_push", r, x))]
        if self._layout.factor != 1:
            steps.append(field.call("digits_scale", r, r))
        meaning = "r = the element whose coefficients are the base-p digits of x < q, by Horner's rule"
        return Program(field.name_of("encode"), (meaning, field.bounds), (r, x), (), tuple(steps))

    def decode(self) -> Routine:
        field, x, a = self._field, self._layout.integer(writes=True), self._layout.element("a")
        # Where a digit is one byte, RAM is too scarce for a copy of them all, and a proof finds each with ease.
        if self._layout.factor == 1 or (self._layout.word_bits, self._layout.coefficient_words) == (8, 1):
            return self.join("decode", pow(self._layout.factor, -1, self._p))
        digits = self._layout.temporary("digits")
        steps: tuple[Call, ...] = field.call("digits_unscale", digits, a), field.call("digits_join", x, digits)
        return Program(field.name_of("decode"), ("x = the integer of a", field.bounds), (x, a), (digits,), steps)

    def clear(self) -> Kernel:
        r, words = self._layout.result(), self._layout.coefficient_words
        build = self._builder(r)
        for index in build.each(self._layout.coefficients):
            build.store(r, build.constant(0), index * words, words)
        return build.finish(self._field.name_of("digits_clear"), "r = the digits of 0")

    def push(self) -> Kernel:
        r, word = self._layout.element("r", writes=True), Buffer("word", "word", 1)
        build, p = self._field.builder(r, word, looped=False), self._p
        bits, words = build.word_bits, self._layout.coefficient_words
        # Only a digit's top word is taken to be small, so that no carry's bound rests on the words below it.
        largest = (p - 1) | ((1 << (bits * (words - 1))) - 1)
        carry: Span = build.load(word, (1 << bits) - 1)
        for i in range(self._layout.coefficients):
            column = build.sum("column", [Term(build.load(r, largest, i * words), None, 1), Term(carry)])
            carry, digit = divide_exactly(build, column, p)
            build.store(r, digit, i * words, words)
        return build.finish(self._field.name_of("digits_push"), f"r = the digits of (r * 2^{bits} + *word) mod q")

    def scale(self, operation: str, power: int, meaning: str) -> Kernel:
        r, a = self._layout.result(), self._layout.element("a")
        build, constant = self._builder(r, a), pow(self._layout.factor, power, self._p)
        self._field.coefficientwise(build, r, [a], lambda digit: self._product.times(build, digit, constant))
        return self._field.finish(build, operation, meaning)

    def join(self, operation: str, unscale: int = 1) -> Kernel:
        x, a, layout, p = self._layout.integer(writes=True), self._layout.element("a"), self._layout, self._p
        build, meaning = self._builder(x, a), "x = the sum of a[i] * p^i"

        def digit(index: Index | int) -> Span:
            return self._product.times(build, self._field.load(build, a, index * layout.coefficient_words), unscale)

        if not build.looped:
            terms = [term for i in range(layout.coefficients) for term in build.times(digit(i), p**i)]
            build.store(x, build.sum("integer", terms))
            return self._field.finish(build, operation, meaning)
        total, ones = build.scratch("total", x.words), (1 << build.word_bits * x.words) - 1
        build.store(total, build.constant(0))
        for index in build.each(layout.coefficients):
            terms = [*build.times(build.load(total, ones), p), Term(digit(index * -1 + (layout.coefficients - 1)))]
            build.store(total, build.sum("next_total", terms, words=x.words))
        build.store(x, build.load(total, layout.field.q - 1))
        return self._field.finish(build, operation, meaning)
