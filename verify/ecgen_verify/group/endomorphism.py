"""The endomorphism of a curve with a = 0 or b = 0: (x, y) becomes (root x, y), or (-x, root y)."""

from functools import cache
from math import isqrt
from typing import NamedTuple

from ecgen_verify.claims import Claim, Fault
from ecgen_verify.curves import Curve, ShortCurve


class Endomorphism(NamedTuple):
    scales_x: bool  # else y
    root: int  # of unity: of order 3 or 4, and the smaller of the two as an integer
    eigenvalue: int  # what it multiplies every point of order n by


@cache
def endomorphism_of(curve: Curve) -> Endomorphism:
    """The curve has fewer than n^2 points, so those of order n are G's multiples. It is enough to try G."""
    field, n = curve.field, curve.order
    degree = 3 if curve.a == 0 else 4
    has_one = isinstance(curve, ShortCurve) and 0 in (curve.a, curve.b) and field.q % degree == n % degree == 1
    if not has_one or n <= isqrt(field.q) + 2:
        raise Fault(Claim.VALUE, "the code splits scalars by an endomorphism, but the curve has none that suits")
    candidates = (field.pow(each, field.q // degree) for each in reversed(range(field.q)))
    root = next(each for each in candidates if field.mul(each, each) != 1)
    root = min(root, field.inv(root))
    x, y = curve.gx, curve.gy
    image = (field.mul(root, x), y) if degree == 3 else (field.neg(x), field.mul(root, y))
    unity = next(each for each in (pow(base, n // degree, n) for base in range(2, n)) if each * each % n != 1)
    for eigenvalue in (unity, pow(unity, -1, n)):
        if curve.multiply(eigenvalue, (x, y)) == image:
            return Endomorphism(degree == 3, root, eigenvalue)
    raise Fault(Claim.VALUE, "the endomorphism does not multiply G by a root of unity")
