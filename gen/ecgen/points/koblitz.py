"""Koblitz curves: the ring Z[tau], and the bounds that make the runtime's recoding regular."""

import math
from dataclasses import dataclass

from ecgen.model.curve import Curve
from ecgen.points.shapes import BinaryWeierstrass

Element = tuple[int, int]  # a + b tau
PAIRED_TEETH = 4  # of the windows of two sums side by side
_ENUMERATED_RADIUS = 8
_MARGIN = 1 + 2**-40  # covers the rounding of a step in floating point


@dataclass(frozen=True)
class Koblitz:
    mu: int  # tau^2 = mu tau - 2
    delta: Element  # (tau^m - 1) / (tau - 1)
    order: int

    @staticmethod
    def recognise(curve: Curve) -> "Koblitz | None":
        if not isinstance(curve.shape, BinaryWeierstrass) or curve.a > 1 or curve.b != 1:
            return None
        mu, (a, b) = 1 if curve.a else -1, (0, 0)
        for _ in range(curve.shape.field.degree):
            a, b = 1 - 2 * b, a + mu * b
        ring = Koblitz(mu, (a, b), curve.order)
        return ring if ring.norm(ring.delta) == curve.order else None

    def norm(self, element: Element) -> int:
        a, b = element
        return a * a + self.mu * a * b + 2 * b * b

    @property
    def conjugate(self) -> Element:
        """Of delta."""
        return self.delta[0] + self.mu * self.delta[1], -self.delta[1]

    @property
    def eigenvalue(self) -> int:
        """What tau multiplies the subgroup by."""
        return -self.delta[0] * pow(self.delta[1], -1, self.order) % self.order

    @property
    def coefficient_bits(self) -> int:
        """With the sign. A reduced scalar has a norm of at most 4n, so its coefficients are below sqrt(32n / 7)."""
        return (math.isqrt(5 * self.order) + 4).bit_length() + 1

    def basis(self, bits: int) -> list[int]:
        """delta (r0 + r1 tau) / n mod 2^bits: the factors of r0 and r1 in its first coefficient, then its second."""
        (a, b), inverse = self.delta, pow(self.order, -1, 1 << bits)
        return [factor * inverse % (1 << bits) for factor in (a, -2 * b, b, a + self.mu * b)]

    def _divide(self, element: Element) -> Element:
        a, b = element
        half = (a >> 1) + (1 - ((a >> 1) + b) % 2)
        return b + self.mu * half, -half

    def _radius(self, digits: int) -> float:
        """A bound on the absolute value of what is left after so many digits."""
        radius = 2.0 * (math.isqrt(self.order) + 1)
        for _ in range(digits):
            radius = (radius + 1) / math.sqrt(2) * _MARGIN
        return radius

    def digits(self, teeth: int) -> int:
        """The least multiple of `teeth` digits that always leaves 1, tau's conjugate, or the negative of either."""
        count = max(0, self.order.bit_length() - 8)
        while (radius := self._radius(count)) > _ENUMERATED_RADIUS:
            count += 1
        span = range(-2 * _ENUMERATED_RADIUS, 2 * _ENUMERATED_RADIUS + 1)
        left = {(a, b) for a in span for b in span if a % 2 and self.norm((a, b)) <= radius * radius}
        while count % teeth or not left <= {(1, 0), (-1, 0), (self.mu, -1), (-self.mu, 1)}:
            left, count = {self._divide(element) for element in left}, count + 1
        return count

    def guarded(self, teeth: int) -> int:
        """How many of the last windows may meet an equal x. Before them, sum and difference are odd, hence not zero,
        and too small to be multiples of delta."""
        entry = sum(math.sqrt(1 << tooth) for tooth in range(teeth))
        windows = self.digits(teeth) // teeth
        safe = (i for i in range(windows) if (self._radius(i * teeth) + 2 * entry) * _MARGIN < math.isqrt(self.order))
        return next(safe, windows)

    @property
    def lower_digits(self) -> int:
        """Of two sums side by side: those of the lower half of the windows, and of the middle one if there is one."""
        return -(-self.digits(PAIRED_TEETH) // (2 * PAIRED_TEETH)) * PAIRED_TEETH

    @property
    def can_pair(self) -> bool:
        """Whether neither sum meets an equal x. The lower is odd, and below 2.5 sqrt(2)^digits in absolute value."""
        return self.guarded(PAIRED_TEETH) * PAIRED_TEETH <= self.lower_digits and 7 << self.lower_digits < self.order

    def table_is_regular(self, teeth: int) -> bool:
        """Whether building the table, and tau's conjugate, adds no two points with the same x."""
        level = [1]
        for _ in range(teeth - 1):
            images = [entry * self.eigenvalue % self.order for entry in level]
            if {1, self.order - 1} & set(images):
                return False
            level = [image + sign for image in images for sign in (-1, 1)]
        return True
