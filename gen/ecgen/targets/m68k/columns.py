"""Long sums and Montgomery steps, a 16-bit column at a time, in an accumulator of up to 48 bits.

A column that subtracts first adds a bias, a multiple of 2^16 that the next column takes back from its carry,
so the accumulator is never negative.
"""

from collections import Counter
from dataclasses import dataclass, field

from ecgen.ir.ops import Montgomery, Sum
from ecgen.ir.values import Constant
from ecgen.targets.m68k.chains import add_or_subtract
from ecgen.targets.m68k.code import Number, digit_bound, padded, ready_long
from ecgen.targets.m68k.instructions import LONG, WORD, Cell, Datum, ones
from ecgen.targets.m68k.multiplier import Multiplier, corrections
from ecgen.targets.m68k.terms import Product, Terms, constant_digits
from ecgen.targets.m68k.values import Values

_LONG_MAX = ones(32)
_MOST_CHAINED_TERMS = 3


@dataclass
class _Column:
    """The counters hold signed multiplicities."""

    products: list[Product] = field(default_factory=list)
    scaled: list[tuple[Datum, int, int]] = field(default_factory=list)  # a digit, its bound, a constant factor
    longs: Counter[Datum] = field(default_factory=Counter)
    words: Counter[Datum] = field(default_factory=Counter)


def long_sum(values: Values, multiplier: Multiplier, op: Sum | Montgomery, terms: Terms) -> Number:
    linear = sorted(terms.linear, key=lambda term: term.negative)
    if (
        terms.products
        or terms.scaled
        or terms.steps
        or not 1 <= len(linear) <= _MOST_CHAINED_TERMS
        or linear[0].negative
    ):
        return _Columns(values, multiplier, terms).run(op)
    total, *rest = ([0] * (term.offset * terms.digits_per_word) + values.number(term.x) for term in linear)
    for term, number in zip(linear[1:], rest, strict=True):
        total = add_or_subtract(values.code, "sub" if term.negative else "add", total, number, terms.count)
    return total


class _Columns:
    def __init__(self, values: Values, multiplier: Multiplier, terms: Terms) -> None:
        self.code, self.values, self.multiplier, self.terms = values.code, values, multiplier, terms
        self.columns = [_Column() for _ in range(terms.count + 1)]
        self.constant = 0
        self.low, self.work = self.code.copy(0, LONG), Cell(LONG)
        self.high: Cell | None = None
        self.size = LONG
        self.largest = self.bias = 0  # of the accumulator
        self.may_carry = False  # out of `low`
        self._gather()

    def _gather(self) -> None:
        terms, values = self.terms, self.values
        for product in terms.products:
            self.columns[product.column].products.append(product)
        for (digit, column), times in corrections(terms.products).items():
            self.columns[column].words[values.digit(digit)] += times
        for x, factor in terms.scaled:
            for i, part in enumerate(values.number(x)):
                self._add_row(self.code.alone(part), min(x.bound >> 16 * i, 0xFFFF), factor, i)
        for term in terms.linear:
            at, sign = term.offset * terms.digits_per_word, -1 if term.negative else 1
            if isinstance(term.x, Constant):
                self.constant += sign * term.x.number << 16 * at
                continue
            number = values.number(term.x)[: max(0, terms.count - at)]
            while number:
                long = ready_long(number[0], number[1]) if len(number) > 1 else None
                if isinstance(long, Cell):
                    self.columns[at].longs[long] += sign
                elif isinstance(number[0], int):
                    self.constant += sign * number[0] << 16 * at
                else:
                    self.columns[at].words[self.code.alone(number[0])] += sign
                at, number = (at + 2, number[2:]) if isinstance(long, Cell) else (at + 1, number[1:])

    def _add_row(self, digit: Datum, bound: int, factor: int, at: int) -> None:
        """digit * factor. A run of 0xFFFF digits in the factor costs one addition and one subtraction."""
        for column, constant in enumerate(constant_digits(factor)[: max(0, self.terms.count - at)], at):
            if constant <= 2:
                self.columns[column].words[digit] += constant
            elif constant >= 0xFFFE:
                self.columns[column].words[digit] -= 0x10000 - constant
                self.columns[column + 1].words[digit] += 1
            else:
                self.columns[column].scaled.append((digit, bound, constant))

    def run(self, op: Sum | Montgomery) -> Number:
        code, count, result = self.code, self.terms.count, []
        for index, column in enumerate(self.columns[:count]):
            reducing = isinstance(op, Montgomery) and index < self.terms.steps
            lowest = op.modulus.number & 0xFFFF if isinstance(op, Montgomery) and reducing else 0
            self._open(column, index, 0 if lowest == 0xFFFF else lowest * 0xFFFF)
            self._add(column)
            if isinstance(op, Montgomery) and reducing:
                self._clear_digit(op, index)
            else:
                result.append(code.copy(self.low, WORD))
            if index + 1 < count:
                code.set_low_half(self.high or 0, self.low)
                code.swap(self.low)
                self.largest = min(self.largest >> 16, _LONG_MAX)
        return padded(result, count - self.terms.steps)

    def _product_bound(self, product: Product) -> int:
        return product.other.bound * (0xFFFF if product.complemented else product.source.bound)

    def _open(self, column: _Column, index: int, later: int) -> None:
        """Adds the constants and single digits, none of which can carry out of the low 32 bits."""
        code, remaining = self.code, self.terms.count - index
        large = [self._product_bound(p) * (-p.times if p.complemented else p.times) for p in column.products]
        large += [bound * constant for _, bound, constant in column.scaled]
        large += [times * _long_bound(long) for long, times in column.longs.items()]
        small = [times * digit_bound(word) for word, times in column.words.items()]
        high_bias = -(sum(n for n in large if n < 0) >> 32)
        low_bias = -(sum(n for n in small if n < 0) - self.bias >> 16)
        if remaining == 1:
            high_bias = low_bias = 0
        constant = (low_bias << 16) - self.bias + (self.constant >> 16 * index & 0xFFFF)
        if remaining == 2:
            high_bias = 0  # it would fall outside the result
        self.size = LONG if remaining > 1 else WORD
        self.largest += constant + sum(n for n in small if n > 0)
        assert remaining <= 2 or self.largest <= _LONG_MAX
        overflows = self.largest + sum(n for n in large if n > 0) + later > _LONG_MAX
        self.high = code.copy(high_bias, WORD) if remaining > 2 and (high_bias or overflows) else None
        self.bias, self.may_carry = (high_bias << 16) + low_bias, False
        self.largest += high_bias << 32
        if constant:
            code.emit("add", self.size, constant, self.low)
        words = sorted(((word, times) for word, times in column.words.items() if times), key=lambda item: -item[1])
        if words and self.size == LONG:
            code.emit("move", LONG, 0, self.work)
        for word, times in words:
            if self.size == LONG:
                code.set_low_half(word, self.work)
            for _ in range(abs(times)):
                code.emit("add" if times > 0 else "sub", self.size, self.work if self.size == LONG else word, self.low)

    def _accumulate(self, operand: Datum, bound: int, times: int) -> None:
        op = "add" if times > 0 else "sub"
        for _ in range(abs(times)):
            self.code.emit(op, self.size, operand, self.low)
            self.largest += bound * (times > 0)
            self.may_carry |= times < 0 or self.largest - (self.bias >> 16 << 32) > _LONG_MAX
            if self.high and self.may_carry:
                self.code.emit(f"{op}x", WORD, 0, self.high)

    def _add_scaled(self, digit: Datum, bound: int, constant: int) -> None:
        self.code.emit("move", WORD, digit, self.work)
        self.code.multiply(constant, self.work)
        self._accumulate(self.work, bound * constant, 1)

    def _add(self, column: _Column) -> None:
        for long, times in sorted(column.longs.items(), key=lambda item: -item[1]):
            self._accumulate(long, _long_bound(long), times)
        for product in column.products:
            self.multiplier.multiply(product, self.work)
            times = -product.times if product.complemented else product.times
            self._accumulate(self.work, self._product_bound(product), times)
        for scaled in column.scaled:
            self._add_scaled(*scaled)

    def _clear_digit(self, op: Montgomery, index: int) -> None:
        """Adds the multiple of the modulus that makes this column's digit zero."""
        code, modulus = self.code, op.modulus.number
        quotient = code.copy(self.low, WORD)
        if modulus & 0xFFFF == 0xFFFF:
            # The quotient is the digit itself, and dropping the digit subtracts it.
            self._add_row(quotient, 0xFFFF, modulus >> 16, index + 1)
            self.columns[index + 1].words[quotient] += 1
            return
        code.multiply(op.inverse & 0xFFFF, quotient)
        self._add_scaled(quotient, 0xFFFF, modulus & 0xFFFF)
        self._add_row(quotient, 0xFFFF, modulus >> 16, index + 1)


def _long_bound(long: Datum) -> int:
    assert isinstance(long, Cell)
    return min(long.bound, _LONG_MAX)
