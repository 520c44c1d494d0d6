"""The endomorphism of a curve with j = 0 or 1728, and how it splits a scalar into two of half the length.

After Gallant, Lambert and Vanstone, "Faster point multiplication on elliptic curves with efficient endomorphisms".
"""

from dataclasses import dataclass
from functools import cache
from itertools import count, product
from math import isqrt

from ecgen.model.curve import Curve
from ecgen.model.fields import Field, PrimeField
from ecgen.points.shapes import ShortWeierstrass

Vector = tuple[int, int]  # x and y, with x + lambda y = 0 mod n
_NEARBY = range(-3, 4)  # the factors to try on a reduced basis


@dataclass(frozen=True)
class Endomorphism:
    order: int
    root: int  # of unity, by which it multiplies x if a = 0, and else y
    eigenvalue: int  # lambda, by which it multiplies the subgroup
    basis: tuple[Vector, Vector]  # no coordinate is negative, and the determinant is +n
    shortest: int  # every vector but 0 has a coordinate of this size or more

    @property
    def half_bits(self) -> int:
        """The halves of a scalar are a point in the parallelogram of the basis."""
        return (_extent(*self.basis) - 1).bit_length()

    @property
    def half_bytes(self) -> int:
        return -(-self.half_bits // 8)

    @property
    def duals(self) -> list[int]:
        """(k, 0) is the sum of each vector of the basis times k dual / n."""
        (_, y0), (_, y1) = self.basis
        return [y1, -y0 % self.order]

    @property
    def chunks(self) -> int:
        """The fewest pieces of a half whose products with `weights` sum to less than n; 0 if n is too small."""
        counts = range(1, self.half_bytes + 1)
        fitting = (n for n in counts if 2 * n << 8 * (self.half_bytes + -(-self.half_bytes // n)) <= self.order)
        return next(fitting, 0)

    @property
    def chunk_bytes(self) -> int:
        return -(-self.half_bytes // self.chunks)

    @property
    def weights(self) -> list[int]:
        """For each vector, y / n at the place of each chunk from the highest down, mod 2^(8 half_bytes)."""
        modulus = 1 << 8 * self.half_bytes
        places = [8 * self.chunk_bytes * chunk for chunk in reversed(range(self.chunks))]
        return [(y * pow(self.order, -1, modulus) << place) % modulus for _, y in self.basis for place in places]

    def digits(self, teeth: int) -> int:
        """Of each half, in whole windows."""
        return -(-self.half_bits // teeth) * teeth

    def guarded(self, teeth: int) -> int:
        """How many of the last windows may meet an equal x. Before them, a sum or difference is not (0, 0), since one
        of its coordinates is an odd number times a power of two; and it is shorter than any other vector."""
        windows = self.digits(teeth) // teeth
        return sum(1 << teeth * done > self.shortest for done in range(1, windows + 1))


@cache
def endomorphism_of(curve: Curve) -> Endomorphism | None:
    field, n = curve.field, curve.order
    degree = 3 if curve.a == 0 else 4 if curve.b == 0 else 0
    if not isinstance(curve.shape, ShortWeierstrass) or not degree or (field.q - 1) % degree or (n - 1) % degree:
        return None
    if n <= isqrt(field.q) + 2:  # there may be several subgroups of this order, and the map need not keep ours
        return None
    root, (x, y) = min(_roots_of_unity(field, degree)), curve.generator
    image = (field.mul(root, x), y) if degree == 3 else (field.neg(x), field.mul(root, y))
    eigenvalue = next(each for each in _roots_of_unity(PrimeField(n), degree) if curve.multiply(each, (x, y)) == image)
    (x0, y0), (x1, y1) = _reduced((n, 0), (-eigenvalue, 1))
    vectors = [(i * x0 + j * x1, i * y0 + j * y1) for i, j in product(_NEARBY, repeat=2) if i or j]
    positive = [vector for vector in vectors if min(vector) >= 0]
    bases = [(u, v) for u, v in product(positive, repeat=2) if u[0] * v[1] - u[1] * v[0] == n]
    shortest = min(max(map(abs, vector)) for vector in vectors)
    found = Endomorphism(n, root, eigenvalue, min(bases, key=lambda basis: _extent(*basis)), shortest)
    return found if found.chunks else None


def _extent(u: Vector, v: Vector) -> int:
    return max(u[0] + v[0], u[1] + v[1])


def _roots_of_unity(field: Field, degree: int) -> tuple[int, int]:
    """The two of order 3, or of order 4."""
    powers = (field.pow(field.q - i, (field.q - 1) // degree) for i in count(1))
    root = next(each for each in powers if field.sqr(each) != 1)
    return root, field.inv(root)


def _reduced(u: Vector, v: Vector) -> tuple[Vector, Vector]:
    """Lagrange's reduction."""

    def dot(a: Vector, b: Vector) -> int:
        return a[0] * b[0] + a[1] * b[1]

    while True:
        times = (2 * dot(u, v) + dot(v, v)) // (2 * dot(v, v))
        u = u[0] - times * v[0], u[1] - times * v[1]
        if dot(u, u) >= dot(v, v):
            return v, u
        u, v = v, u
