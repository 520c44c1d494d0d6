"""a x^2 + y^2 = 1 + d x^2 y^2, over a prime field. The law here is for a complete curve."""

from functools import cached_property

from ecgen.model.constant import Constant
from ecgen.model.curve import Affine, Point, Shape
from ecgen.points import roots
from ecgen.points.shapes.montgomery import Montgomery


class Edwards(Shape):
    form = "edwards"

    @property
    def d(self) -> int:
        return self.b

    @property
    def identity(self) -> Affine:
        return 0, 1

    def negate(self, point: Point) -> Affine:
        assert point is not None
        return self.field.neg(point[0]), point[1]

    def add(self, first: Point, second: Point) -> Affine:
        assert first is not None
        assert second is not None
        p, (x1, y1), (x2, y2) = self.field.q, first, second
        term = self.d * x1 * x2 * y1 * y2 % p
        inverse = pow(1 - term * term, -1, p)  # of both denominators at once
        return (x1 * y2 + y1 * x2) * (1 - term) * inverse % p, (y1 * y2 - self.a * x1 * x2) * (1 + term) * inverse % p

    def niels_form(self, point: Point) -> tuple[int, int, int]:
        """All of an addition that depends on this point alone."""
        assert point is not None
        p, (x, y) = self.field.q, point
        term, half = self.d * x * y % p, (p + 1) // 2
        return ((y - x) * half % p, (y + x) * half % p, term) if self.a == p - 1 else (x, y, term)

    @property
    def is_singular(self) -> bool:
        return self.field.constant(self.a * self.d * (self.a - self.d)) == 0

    def contains(self, point: Affine) -> bool:
        xx, yy = map(self.field.sqr, point)
        return self.field.constant(self.a * xx + yy - 1 - self.d * xx * yy) == 0

    def advice_if_off_curve(self, point: Affine) -> str:
        return "gx and gy are exchanged" if self.contains((point[1], point[0])) else "check a, d, gx and gy"

    def abscissas(self, y: int) -> list[int]:
        """Every x that goes with y."""
        f = self.field
        return roots.square_roots(f, f.mul(f.constant(y * y - 1), f.inv(f.constant(self.d * y * y - self.a))))

    @cached_property
    def cubic(self) -> Montgomery:
        """By Bernstein, Birkner, Joye, Lange and Peters, "Twisted Edwards curves"."""
        f = self.field
        inverse = f.inv(f.sub(self.a, self.d))
        return Montgomery(f, f.constant(2 * (self.a + self.d) * inverse), f.constant(4 * inverse))

    def x_on_cubic(self, point: Affine) -> int:
        f, (_, y) = self.field, point
        return f.mul(f.add(1, y), f.inv(f.sub(1, y)))

    @property
    def formula_file(self) -> str:
        return "edwards"

    def macros(self, cofactor: int) -> dict[str, int]:
        return self.cubic.macros(cofactor) | {
            "EDWARDS": True,
            "A_IS_MINUS_ONE": self.a == self.field.neg(1),
            "GENERAL_A": self.a not in (1, self.field.neg(1)),
            "TWO_ADICITY": roots.two_adicity(self.field.q),
        }

    def constants(self) -> dict[str, Constant]:
        own = {"curve_d": Constant.element("d", lambda: self.d)}
        return own | roots.constants(self.field) | self.cubic.constants()
