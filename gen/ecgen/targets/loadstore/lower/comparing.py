"""Carries without a flag: a sum has wrapped just if it is below an addend, and that comparison gives a word.

So an addition that can overflow costs three instructions, with the one that adds its carry somewhere, and an addition
that cannot costs one. Everything here uses the bounds of words to make additions of the second kind.
"""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ecgen.ir.values import split_words, words_for
from ecgen.targets.loadstore.code import Code, Operator
from ecgen.targets.loadstore.lower import divsteps
from ecgen.targets.loadstore.lower.chains import Lazy, at, force
from ecgen.targets.loadstore.lower.columns import Columns, Factors, Signed
from ecgen.targets.loadstore.lower.methods import Methods, Terms, signed_digits
from ecgen.targets.loadstore.lower.rows import WordRows
from ecgen.targets.loadstore.plan import Plan
from ecgen.targets.loadstore.words import ZERO, Shifted, Word

_DIVSTEPS_A_PASS = 10


class ComparingCode(Code):
    @abstractmethod
    def less(self, x: Word, y: Word) -> Word:
        """1 if x < y, unsigned, else 0."""

    @abstractmethod
    def product_word(self, x: Word, y: Word, high: bool, bound: int) -> Word:
        """One word of the unsigned product, by the multiplier."""

    def chain(self) -> "ComparingChain":
        return ComparingChain(self)

    def fits(self, x: Word, y: Word) -> bool:
        """Whether their sum always fits a word."""
        return x.bound + y.bound <= self.ones

    def wrapping_sum(self, x: Word, y: Word) -> Word:
        if x is ZERO or y is ZERO:
            return y if x is ZERO else x
        return self.operate(Operator.PLUS, x, y, min(x.bound + y.bound, self.ones))

    def sum_and_carry(self, x: Word, y: Word) -> tuple[Word, Word]:
        total = self.wrapping_sum(x, y)
        return total, ZERO if self.fits(x, y) else self.less(total, y)

    def difference_and_borrow(self, x: Word, y: Word) -> tuple[Word, Word]:
        return (x, ZERO) if y is ZERO else (self.minus(x, y), self.less(x, y))

    def product(self, x: Word, y: Word, high: bool) -> Word:
        """The low or the high word. Constants of the shapes that moduli have need no multiplier."""
        x, y = (y, x) if y.constant is None and x.constant is not None else (x, y)
        bound = (x.bound * y.bound) >> self.bits if high else min(x.bound * y.bound, self.ones)
        if bound == 0:
            return ZERO
        if y.constant is not None and y.constant.bit_count() == 1:
            return self.shift(x, y.constant.bit_length() - 1 - (self.bits if high else 0))
        if y.constant == self.ones:  # x * W - x
            return self.operate(Operator.MINUS, x, self.less(ZERO, x), bound) if high else self.negated(x)
        return self.product_word(x, y, high, bound)

    def multiply(self, x: Word, y: Word, addend: Word = ZERO) -> Word:
        return self.wrapping_sum(addend, self.product(x, y, high=False))

    def multiply_add(self, x: Word, y: Word, first: Word, second: Word) -> tuple[Word, Word]:
        low, high = self.product(x, y, high=False), self.product(x, y, high=True)
        bound = x.bound * y.bound
        for addend in [self.wrapping_sum(first, second)] if self.fits(first, second) else [first, second]:
            low, carry = self.sum_and_carry(low, addend)
            bound += addend.bound
            if carry is not ZERO:
                high = carry if high is ZERO else self.operate(Operator.PLUS, high, carry, bound >> self.bits)
        return low, high


class ComparingChain:
    """A word's two additions cannot both carry, so OR joins their carries, and shows that the result is one bit."""

    def __init__(self, code: ComparingCode) -> None:
        self.code, self.carry = code, ZERO

    def add(self, x: Word, y: Word | Shifted) -> Word:
        code = self.code
        smaller, larger = sorted((x, code.register(y)), key=lambda word: word.bound)
        addend, first = code.sum_and_carry(smaller, self.carry)
        total, second = code.sum_and_carry(larger, addend)
        self.carry = code.or_(first, second)
        return total

    def subtract(self, x: Word, y: Word | Shifted) -> Word:
        code = self.code
        subtrahend, first = code.sum_and_carry(code.register(y), self.carry)
        difference, second = code.difference_and_borrow(x, subtrahend)
        self.carry = code.or_(first, second)
        return difference


class ComparingColumns(Columns):
    code: ComparingCode

    def fresh(self, count: int) -> "ComparingColumns":
        return ComparingColumns(self.code, count)

    def summed(self) -> list[Word]:
        return self.settled()

    def settle(self, column: int) -> Word:
        """Words are heaped up for as long as they surely fit. Only adding a heap to the total can carry."""
        code, bag = self.code, self.bags.pop(column, [])
        total = heap = carries = ZERO
        bound = 0  # of all that has gone into the total

        def pour(word: Word) -> None:
            nonlocal total, carries, bound
            total, carry = code.sum_and_carry(total, word)
            bound += word.bound
            at_most_one = bound >> code.bits <= 1
            carries = code.or_(carries, carry) if at_most_one else code.wrapping_sum(carries, carry)

        for word in map(force, sorted(bag, key=self._bound)):
            if code.fits(heap, word):
                heap = code.wrapping_sum(heap, word)
            else:
                heap, larger = sorted((heap, word), key=lambda each: each.bound)
                pour(larger)
        pour(heap)
        self.add(column + 1, [carries])
        return total

    def _bound(self, word: Lazy) -> int:
        return word.bound if isinstance(word, Word) else self.code.ones


class _ComparingRows(WordRows):
    code: ComparingCode

    def finish_square(self, columns: Columns, factors: Factors, cross: Sequence[Word]) -> None:
        """Doubling by shifts takes three instructions a word, and by a chain five."""
        code = self.code

        def doubled(k: int) -> Word:
            return code.or_(code.shift(at(cross, k), 1), code.shift(at(cross, k - 1), 1 - code.bits))

        columns.add(factors.offset, [partial(doubled, k) for k in range(2 * len(factors.xs))])
        columns.add(factors.offset, [partial(code.product, x, x, high) for x in factors.xs for high in (False, True)])


class ComparingMethods(Methods):
    code: ComparingCode

    def __init__(self, code: ComparingCode) -> None:
        super().__init__(code, _ComparingRows(code, code.multiply_add))

    def columns(self, count: int) -> Columns:
        return ComparingColumns(self.code, count)

    def total(self, terms: Terms, count: int, plan: Plan) -> list[Word]:
        """What is subtracted is summed too, with the borrows, so that each column has one subtraction."""
        added = [(0, super().total(replace(terms, subtracted=[]), count, plan))] if terms.products else terms.added
        given, taken = self.columns_of(added, count), self.columns_of(terms.subtracted, count)
        words = []
        for column in range(count):
            word, borrow = self.code.difference_and_borrow(given.settle(column), taken.settle(column))
            taken.add(column + 1, [borrow])
            words.append(word)
        return words

    def add_products(self, columns: Columns, products: Sequence[Factors], plan: Plan) -> list[Word]:
        """Products of single words, as a polynomial's coefficients make, go straight into the columns."""
        longer = []
        for factors in products:
            if len(factors.xs) == len(factors.ys) == 1:
                product = partial(self.code.product, factors.xs[0], factors.ys[0])
                columns.add(factors.offset, [partial(product, high) for high in (False, True)])
            else:
                longer.append(factors)
        return super().add_products(columns, longer, plan)

    def conditional_subtract(self, xs: Sequence[Word], modulus: int, count: int, plan: Plan) -> list[Word]:
        code = self.code
        length = max(len(xs), words_for(modulus, code.bits))
        difference, borrow = self._add_if(code.constant(1), xs, -modulus, length)
        if plan.select:
            return self.select(borrow, [(at(difference, i), at(xs, i)) for i in range(count)])
        return self._add_if(borrow, difference, modulus, count)[0]

    def least_montgomery(self, terms: Terms, modulus: int, steps: int, count: int, plan: Plan) -> list[Word]:
        """With W^count - modulus in the sum, its top word says whether the modulus must be added back."""
        code = self.code
        if signed_digits(modulus + 1, code.bits) is None:
            return super().least_montgomery(terms, modulus, steps, count, plan)
        bias = [code.constant(word) for word in split_words(-modulus, code.bits, count)]
        bound = terms.bound + (code.bound_of(bias) << (code.bits * steps))
        biased = replace(terms, added=[*terms.added, (steps, bias)], bound=bound)
        *words, top = self.montgomery(biased, modulus, steps, count + 1, plan)
        return self._add_if(self.is_zero(top), words, modulus, count)[0]

    def divsteps(self, zeta: list[Word], f: Word, g: Word, steps: int, looped: bool) -> list[Word]:
        step = partial(divsteps.masked_step, self.code)
        return divsteps.batch(self.code, zeta, f, g, steps, step, 1 if looped else _DIVSTEPS_A_PASS)

    def modular_difference(self, xs: Sequence[Word], ys: Sequence[Word], modulus: int, count: int) -> list[Word]:
        chain = self.code.chain()
        difference = [chain.subtract(at(xs, i), at(ys, i)) for i in range(max(count, len(ys)))]
        return self._add_if(chain.carry, difference, modulus, count)[0]

    def distance(self, xs: Sequence[Word], ys: Sequence[Word]) -> Signed:
        code, chain = self.code, self.code.chain()
        difference = [chain.subtract(x, y) for x, y in zip(xs, ys, strict=True)]
        sign = code.negated(chain.carry)
        return Signed([chain.add(code.xor(word, sign), ZERO) for word in difference], sign)  # the borrow carries in

    def add_signed(self, columns: Columns, offset: int, x: Signed, y: Sequence[Word], z: Sequence[Word]) -> None:
        """Every word goes into its column as it is, so that carries are passed on only once."""
        code = self.code
        columns.add(offset, [*(partial(code.xor, word, x.sign) for word in x.size), *[x.sign] * columns.count])
        columns.add_all([(offset, [code.shift(x.sign, 1 - code.bits)]), (offset, z), (offset, y)])

    def _add_if(self, bit: Word, xs: Sequence[Word], number: int, count: int) -> tuple[list[Word], Word]:
        """xs + bit * number, modulo W^count; and bit - carry, which is the borrow if the number is negative.

        The carry joins the constant word m without overflow, unless m is all ones. But adding bit * m + carry is also
        subtracting bit * ~m + (bit - carry), and that cannot overflow unless m is zero. So the chain changes between
        adding and subtracting where it must, and each word takes one comparison.
        """
        code = self.code
        mask = code.constant(code.ones) if bit.constant == 1 else code.negated(bit)

        def opposite(carry: Word) -> Word:
            """bit - carry. Nothing carries when nothing is added, so it is 0 or 1."""
            if bit.constant == 1 or carry is ZERO:
                return code.xor(carry, bit)
            return code.operate(Operator.MINUS, bit, carry, 1)  # XOR would do, but is not linear, so harder to prove

        words, carry, subtracting = [], ZERO, False
        for i, m in enumerate(split_words(number, code.bits, count)):
            if m == (0 if subtracting else code.ones):
                carry, subtracting = opposite(carry), not subtracting
            factor = m ^ code.ones if subtracting else m
            operand = code.wrapping_sum(carry, bit if factor == 1 else code.masked(code.constant(factor), mask))
            word, carry = (code.difference_and_borrow if subtracting else code.sum_and_carry)(at(xs, i), operand)
            words.append(word)
        return words, carry if subtracting else opposite(carry)

    def is_zero(self, x: Word) -> Word:
        return self.code.less(x, self.code.constant(1))
