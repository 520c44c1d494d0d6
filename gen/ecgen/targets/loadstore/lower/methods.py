"""How each limb operation is done, on lists of words. A target overrides what its instructions do better."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from ecgen.ir.values import split_words, words_for
from ecgen.targets.loadstore.code import Code
from ecgen.targets.loadstore.lower import bits, carryless, chains, divsteps, karatsuba
from ecgen.targets.loadstore.lower.chains import force
from ecgen.targets.loadstore.lower.columns import Columns, Factors, Placed, Signed
from ecgen.targets.loadstore.lower.rows import Rows
from ecgen.targets.loadstore.plan import Plan
from ecgen.targets.loadstore.words import ZERO, Word


@dataclass
class Terms:
    products: list[Factors] = field(default_factory=list)
    added: list[Placed] = field(default_factory=list)
    subtracted: list[Placed] = field(default_factory=list)
    bound: int = 0  # of the products and what is added


class Methods(ABC):
    """A result is taken modulo W^count."""

    selected_at_once = 3  # words that go from their loads to their stores together, where a kernel only selects
    columns_in_a_run = 1  # that a reduction by additions sums together: longer chains need more registers

    def __init__(self, code: Code, rows: Rows) -> None:
        self.code, self.rows = code, rows

    # What depends on how the machine carries

    @abstractmethod
    def columns(self, count: int) -> Columns: ...

    @abstractmethod
    def conditional_subtract(self, xs: Sequence[Word], modulus: int, count: int, plan: Plan) -> list[Word]: ...

    @abstractmethod
    def modular_difference(self, xs: Sequence[Word], ys: Sequence[Word], modulus: int, count: int) -> list[Word]: ...

    @abstractmethod
    def is_zero(self, x: Word) -> Word: ...

    @abstractmethod
    def distance(self, xs: Sequence[Word], ys: Sequence[Word]) -> Signed:
        """x - y, for equally long numbers."""

    @abstractmethod
    def add_signed(self, columns: Columns, offset: int, x: Signed, y: Sequence[Word], z: Sequence[Word]) -> None:
        """Adds x + y + z, which is not negative and fits the words of z. x and y are equally long, and z longer."""

    # Sums of products

    def total(self, terms: Terms, count: int, plan: Plan) -> list[Word]:
        words = self.positive_part(terms, count, plan)
        taken = self.columns_of(terms.subtracted, count)
        while any(taken.bags.values()):
            words = chains.subtract(self.code, words, [force(word) for word in taken.layer()], count)
        return words

    def montgomery(self, terms: Terms, modulus: int, steps: int, result_words: int, plan: Plan) -> list[Word]:
        count = steps + result_words
        digits = signed_digits(modulus + 1, self.code.bits)
        if digits is None or 0 in digits:
            words = self.positive_part(terms, count, plan)
            return self.rows.reduce(self.columns(count), words, modulus, steps, self.reduction_width(plan))
        columns = self.columns_of(terms.added, count)
        for factors in terms.products:
            self.multiply(columns, factors, plan)
        return _reduce_by_additions(columns, digits, steps, 1 if plan.small else self.columns_in_a_run)

    def least_montgomery(self, terms: Terms, modulus: int, steps: int, count: int, plan: Plan) -> list[Word]:
        """Followed by a conditional subtraction of the modulus, before which the result has one word more."""
        words = self.montgomery(terms, modulus, steps, count + 1, plan)
        return self.conditional_subtract(words, modulus, count, plan)

    def columns_of(self, numbers: Sequence[Placed], count: int) -> Columns:
        columns = self.columns(count)
        columns.add_all(numbers)
        return columns

    def positive_part(self, terms: Terms, count: int, plan: Plan) -> list[Word]:
        count = min(count, words_for(terms.bound, self.code.bits))
        products = [factors for factors in terms.products if factors.offset < count]
        return self.add_products(self.columns_of(terms.added, count), products, plan)

    def add_products(self, columns: Columns, products: Sequence[Factors], plan: Plan) -> list[Word]:
        """The sum of the columns and the products."""
        for i, factors in enumerate(products):
            if i:  # so that few words wait at a time
                columns = self.columns_of([(0, columns.summed())], columns.count)
            self.multiply(columns, factors, plan)
        return columns.summed()

    def multiply(self, columns: Columns, factors: Factors, plan: Plan) -> None:
        """Adds a product to the columns."""
        if factors.halvings:
            karatsuba.multiply(self, columns, factors, plan)
        else:
            self.schoolbook(columns, factors, plan)

    def schoolbook(self, columns: Columns, factors: Factors, plan: Plan) -> None:
        self.rows.multiply(columns, factors, plan.width)

    def short_product(self, factors: Factors, plan: Plan) -> list[Word]:
        """One that Karatsuba's method halves no further."""
        columns = self.columns(len(factors.xs) + len(factors.ys))
        self.schoolbook(columns, factors, plan)
        return columns.summed()

    def reduction_width(self, plan: Plan) -> int:
        """The words of Montgomery's q that stay in registers while the modulus streams past."""
        return plan.width

    # The rest

    def select(self, flag: Word, pairs: Sequence[tuple[Word, Word]]) -> list[Word]:
        """Of each pair, the second word if the flag is 1 and the first if it is 0."""
        return chains.select_by_mask(self.code, flag, pairs)

    def carryless(self, xs: Sequence[Word], ys: Sequence[Word], method: str, looped: bool) -> list[Word]:
        return carryless.multiply(self.code, xs, ys, method, self.carryless_by_bits, looped)

    def carryless_by_bits(self, strip: list[Word], ys: Sequence[Word], looped: bool) -> list[Word]:
        return carryless.by_masks(self.code, strip, ys)

    def spread(self, x: Word) -> list[Word]:
        return bits.spread(self.code, x)

    def divsteps(self, zeta: list[Word], f: Word, g: Word, steps: int, looped: bool) -> list[Word]:
        return divsteps.batch(self.code, zeta, f, g, steps, partial(divsteps.masked_step, self.code), longest_pass=1)


def signed_digits(number: int, word_bits: int) -> dict[int, int] | None:
    """By position, the digits of the number in base W that are not 0, if they can all be 1 or -1."""
    ones = (1 << word_bits) - 1
    digits, position = {}, 0
    while number:
        digit = {0: 0, 1: 1, ones: -1}.get(number & ones)
        if digit is None:
            return None
        if digit:
            digits[position] = digit
        number, position = (number - digit) >> word_bits, position + 1
    return digits


def _reduce_by_additions(columns: Columns, digits: dict[int, int], steps: int, run: int) -> list[Word]:
    """For a modulus of -1 mod W, q is the low words themselves, and q * (modulus + 1) takes their place.

    -q is added as its complement, plus 1 - W^steps, so that no carry is negative.
    """
    code = columns.code
    correction = sum((1 - (1 << code.bits * steps)) << code.bits * j for j, digit in digits.items() if digit < 0)
    columns.add(0, [code.constant(word) for word in split_words(correction, code.bits, columns.count)])
    words: list[Word] = []
    while (start := len(words)) < columns.count:
        # A word of q is added no nearer than the lowest digit, so that many columns do not depend on each other.
        length = min(run, *digits) if start < steps else run
        words += columns.settle_run(range(start, min(start + length, columns.count)))
        for column, q in enumerate(words[start:steps], start):
            for j, digit in digits.items():
                complement = code.constant(code.ones) if q is ZERO else partial(code.complement, q)
                columns.bags[column + j].insert(0, q if digit > 0 else complement)
    return words[steps:]
