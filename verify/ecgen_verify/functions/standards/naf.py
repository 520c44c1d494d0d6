"""The non-adjacent form of a scalar k, of width w.

After j digits, k is those digits + 2^j window(j) + 2^(j + w) (k >> (j + w)). Each step below keeps that so.
"""

from dataclasses import dataclass
from functools import cache

import z3

from ecgen_verify.functions.api import Context, Number, Term, Truth, all_of, at_most, below, bits, implies

_WIDTH = 16  # of a window or a position, as terms


def _step(width: int, window: Number, next_bit: Number) -> tuple[Number, Number]:
    """The digit, and the next window. An odd window gives its residue mod 2^w that is nearest to 0."""
    half = 1 << (width - 1)
    digit = (((window + half) & (2 * half - 1)) - half) & -(window & 1)
    return digit, ((window - digit) >> 1) + next_bit * half


@cache
def _ends_in_time(width: int, scalar_bits: int) -> bool:
    """Follows every window that can occur: none exceeds 2^w, and one digit more than k has bits leaves nothing."""
    windows = set(range(1 << min(width, scalar_bits)))
    for position in range(scalar_bits + 1):
        next_bits = (0, 1) if position + width < scalar_bits else (0,)
        windows = {_step(width, window, bit)[1] for window in windows for bit in next_bits}
        if not all(0 <= window <= 1 << width for window in windows):
            return False
    return windows == {0}


def is_digit(width: int, digit: Term) -> Truth:
    """0, or odd and less than 2^(w - 1) in size."""
    largest = (1 << (width - 1)) - 1
    return z3.Or(digit == 0, z3.And(digit & 1 == 1, digit >= -largest, digit <= largest))


@dataclass(frozen=True)
class Naf:
    """Of a k below 2^(length - 1). Its `length` digits, times their powers of two, sum to k."""

    k: Term
    width: int
    length: int

    @staticmethod
    def of(c: Context, k: Term, width: int | None = None) -> "Naf":
        width = c.build.setting("NAF_WIDTH") if width is None else width
        scalar_bits = (c.build.setting("NAF_DIGITS") or c.build.scalars.q.bit_length() + 1) - 1
        c.require(2 <= width <= 8 and _ends_in_time(width, scalar_bits), f"no form of width {width} suits a byte")
        return Naf(k, width, scalar_bits + 1)

    def _named(self, name: str, position: Number, width: int) -> Term:
        function = z3.Function(
            f"{name} of width {self.width}", self.k.sort(), z3.BitVecSort(_WIDTH), z3.BitVecSort(width)
        )
        return function(self.k, bits(position, _WIDTH))

    def digit(self, position: Number) -> Term:
        """A byte, in two's complement."""
        return self._named("naf_digit", position, 8)

    def window(self, position: Number) -> Term:
        return self._named("naf_window", position, _WIDTH)

    def facts_at(self, position: Term) -> Truth:
        """What a user of the digits needs."""
        return implies(below(position, self.length), is_digit(self.width, self.digit(position)))

    def definition_at(self, position: Term) -> Truth:
        position, k = bits(position, _WIDTH), bits(self.k, self.k.size() + _WIDTH)
        next_bit = bits(z3.LShR(k, bits(position, k.size()) + self.width) & 1, _WIDTH)
        digit, window = _step(self.width, self.window(position), next_bit)
        step = all_of(
            self.digit(position) == bits(digit, 8),
            self.window(position + 1) == window,
            at_most(self.window(position), 1 << self.width),
        )
        return implies(below(position, self.length), step)

    def bits_from(self, position: Number) -> Term:
        """The `width` bits of k from there up, as wide as a window."""
        k = bits(self.k, self.k.size() + _WIDTH)
        return bits(bits(z3.LShR(k, bits(bits(position, _WIDTH), k.size())), self.width), _WIDTH)

    def start(self) -> Truth:
        return self.window(0) == self.bits_from(0)
