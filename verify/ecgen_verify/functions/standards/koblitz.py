"""Koblitz curves: the ring Z[tau], and the expansion of a scalar in powers of tau with the digits +1 and -1.

For k below n, let r0 + r1 tau be k conj(delta), with each coefficient taken mod n. Then rho = delta (r0 + r1 tau) / n
is k less a multiple of delta. If it is even, delta is subtracted once more. Each step then takes the one digit that
leaves (rho - digit) / tau odd. What is left at the end is the top digit.

An element a + b tau is odd if a is. Its size is the square root of its norm, and the norm of tau is 2.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from math import isqrt

from ecgen_verify.curves import BinaryCurve, Curve
from ecgen_verify.functions.api import Lemma, Number

FROBENIUS = Lemma(
    "the Frobenius map",
    "on y^2 + xy = x^3 + ax^2 + 1, with a = 0 or 1, squaring each coordinate is an endomorphism tau, "
    "and tau^2 = mu tau - 2 for mu = 2a - 1",
    'Solinas, "Efficient arithmetic on Koblitz curves"',
)

Element = tuple[int, int]

_UNIT = 1 << 48  # sizes are in these fractions of 1, and are rounded up
_SMALL = 8  # below this size, every element is tried


def _root_above(number: int) -> int:
    return isqrt(number) + 1


@dataclass(frozen=True)
class Ring:
    mu: int
    delta: Element  # 1 + tau + ... + tau^(m - 1)
    n: int  # its norm

    @cached_property
    def eigenvalue(self) -> int:
        """What tau multiplies a point of order n by. tau^m fixes the point, so tau fixes delta times it. That then lies
        among the 2 or 4 points over GF(2), and has odd order, so it is infinity."""
        return -self.delta[0] * pow(self.delta[1], -1, self.n) % self.n

    @property
    def conjugate(self) -> Element:
        """Of delta."""
        return self.delta[0] + self.mu * self.delta[1], -self.delta[1]

    @property
    def delta_times(self) -> tuple[Element, Element]:
        """The factors of r0 and r1 in each coefficient of delta (r0 + r1 tau)."""
        d0, d1 = self.delta
        return (d0, -2 * d1), (d1, d0 + self.mu * d1)

    @property
    def top_digits(self) -> list[Element]:
        """By their codes: 1, conj(tau), and their negatives."""
        return [(1, 0), (self.mu, -1), (-1, 0), (-self.mu, 1)]

    def norm(self, element: Element) -> int:
        a, b = element
        return a * a + self.mu * a * b + 2 * b * b

    def image(self, element: Element) -> int:
        """Mod n. It is 0 just for the multiples of delta."""
        return (element[0] + element[1] * self.eigenvalue) % self.n

    def is_never_a_multiple_of_delta(self, exponents: list[int]) -> bool:
        """Of a sum of these distinct powers of tau, with any signs. With the power 0 it is odd, so it is not 0."""
        size = sum(_root_above(_UNIT**2 << exponent) for exponent in exponents)
        return 0 in exponents and size**2 < self.n * _UNIT**2

    def step(self, a: Number, b: Number) -> tuple[Number, Number, Number]:
        """For an odd a + b tau: 1 if its digit is +1, else 0; and the quotient. It serves integers and signed terms.
        Since 2 = tau (mu - tau), 2h + b tau is tau (b + mu h - h tau)."""
        is_plus = ((a >> 1) ^ b) & 1
        half = (a >> 1) + 1 - is_plus
        return is_plus, b + half if self.mu == 1 else b - half, -half


@cache
def ring_of(curve: Curve) -> Ring | None:
    if not isinstance(curve, BinaryCurve) or curve.a > 1 or curve.b != 1:
        return None
    mu, (a, b) = 2 * curve.a - 1, (0, 0)
    for _ in range(curve.field.degree):
        a, b = 1 - 2 * b, a + mu * b
    ring = Ring(mu, (a, b), curve.order)
    return ring if ring.norm(ring.delta) == curve.order else None


@dataclass(frozen=True)
class Expansion:
    """What holds of every scalar's first `length` digits."""

    ring: Ring
    length: int

    @cached_property
    def _sizes(self) -> list[int]:
        """A bound on what is left after so many digits. Subtracting delta is subtracting n from r0. So r0 and r1 are at
        most n in size, and the norm of rho is at most 4n. A step adds at most 1, and divides by the size of tau."""
        sizes = [_root_above(4 * self.ring.n * _UNIT**2)]
        for _ in range(self.length):
            sizes.append(_root_above((sizes[-1] + _UNIT) ** 2 // 2))
        return sizes

    def fits(self, bits: int) -> bool:
        """Whether every coefficient on the way does, in two's complement. Its square is at most 8/7 of the norm."""
        return 8 * max(self._sizes) ** 2 < 7 * (_UNIT << (bits - 1)) ** 2

    @cached_property
    def leaves_a_top_digit(self) -> bool:
        start = next((i for i, size in enumerate(self._sizes) if size <= _SMALL * _UNIT), None)
        if start is None:
            return False
        span, most = range(-2 * _SMALL, 2 * _SMALL + 1), self._sizes[start] ** 2
        left = {(a, b) for a in span for b in span if a % 2 and self.ring.norm((a, b)) * _UNIT**2 <= most}
        for _ in range(start, self.length):
            left = {self.ring.step(*element)[1:] for element in left}
        return left <= set(self.ring.top_digits)

    def is_never_a_multiple_of_delta(self, lowest: int, reversed_digits: list[int]) -> bool:
        """Of what is left after `lowest` digits, with the signs of some of its digits reversed.
        That is odd, so it is not 0; and any other multiple of delta has a norm of n or more."""
        change = sum(2 * _root_above(_UNIT**2 << (position - lowest)) for position in reversed_digits)
        return (self._sizes[lowest] + change) ** 2 < self.ring.n * _UNIT**2
