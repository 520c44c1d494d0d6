"""Splitting a scalar as k0 + lambda k1 mod n, by the lattice of the pairs (x, y) with x + lambda y = 0 mod n."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ecgen_verify.functions.api import Lemma

ENDOMORPHISM = Lemma(
    "the endomorphism",
    "(x, y) -> (ux, y) with u^3 = 1 is an endomorphism of y^2 = x^3 + b, "
    "and (x, y) -> (-x, uy) with u^2 = -1 is one of y^2 = x^3 + ax",
    'Gallant, Lambert and Vanstone, "Faster point multiplication on elliptic curves with efficient endomorphisms"',
)

Vector = tuple[int, int]


@dataclass(frozen=True)
class Lattice:
    n: int
    eigenvalue: int

    def basis(self, duals: Sequence[int]) -> tuple[Vector, Vector] | None:
        """The vectors v0 and v1, with no negative coordinate, for which n (1, 0) = y1 v0 - y0 v1; if the duals are y1
        and -y0 mod n. For r_i = k duals[i] mod n, the halves (r0 v0 + r1 v1) / n are then (k, 0) less whole vectors."""
        y1, y0 = duals[0] % self.n, -duals[1] % self.n
        x0, x1 = (-self.eigenvalue * y % self.n for y in (y0, y1))
        return ((x0, y0), (x1, y1)) if x0 * y1 - x1 * y0 == self.n else None

    @cached_property
    def shortest(self) -> int:
        """The largest coordinate of any vector but 0 is at least this in size.

        In a basis that Lagrange's method has reduced, i u + j v has a squared length of (i^2 + j^2) |u|^2 / 2 or more.
        So with a factor beyond 2 it is more than twice as long as u, and one of its coordinates is longer than u."""
        u, v = (-self.eigenvalue, 1), (self.n, 0)
        while _dot(u, u) > _dot(v, v) or 2 * abs(_dot(u, v)) > _dot(u, u):
            u, v = sorted((u, v), key=lambda each: _dot(each, each))
            times = (2 * _dot(u, v) + _dot(u, u)) // (2 * _dot(u, u))
            v = v[0] - times * u[0], v[1] - times * u[1]
        factors = [(i, j) for i in range(-2, 3) for j in range(-2, 3) if i or j]
        return min(max(abs(i * u[0] + j * v[0]), abs(i * u[1] + j * v[1])) for i, j in factors)

    def is_never_zero(self, first: Sequence[int], second: Sequence[int]) -> bool:
        """Of the sum of the first numbers plus lambda times that of the second, mod n, whatever sign each is given."""
        is_short = all(sum(map(abs, numbers)) < self.shortest for numbers in (first, second))
        return is_short and (_cannot_cancel(first) or _cannot_cancel(second))


def _dot(u: Vector, v: Vector) -> int:
    return u[0] * v[0] + u[1] * v[1]


def _cannot_cancel(numbers: Sequence[int]) -> bool:
    """One of them has fewer factors of two than any other."""
    powers = [each & -each for each in numbers if each]
    return bool(powers) and powers.count(min(powers)) == 1
