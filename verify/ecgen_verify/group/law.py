"""The chord-and-tangent law on symbolic points, for each shape, and what each coordinate system stores for a point."""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

from ecgen_verify.curves import BinaryCurve, Curve, EdwardsCurve, MontgomeryCurve, ShortCurve
from ecgen_verify.group.functions import Function, Functions


class Point(NamedTuple):
    x: Function
    y: Function


class System(NamedTuple):
    """A point is stored as x z^i, y z^j, z. Lambda coordinates have x + y/x in place of y."""

    i: int
    j: int
    has_lambda: bool = False

    def table_form(self, point: Point) -> Point:
        return Point(point.x, point.x + point.y / point.x) if self.has_lambda else point

    def scaled(self, point: Point, z: Function) -> tuple[Function, Function, Function]:
        x, y = self.table_form(point)
        return x * z**self.i, y * z**self.j, z


AFFINE, JACOBIAN, LOPEZ_DAHAB, LAMBDA = System(0, 0), System(2, 3), System(1, 2), System(1, 1, has_lambda=True)


class Law(ABC):
    """A constant of the prime field is itself; any other is a symbol, so that what is proved holds for every value."""

    projective: ClassVar[System]  # the coordinates of a build whose macros name no others

    def __init__(self, curve: Curve) -> None:
        self.p = curve.field.p
        self.functions = Functions(self.p, "y1 y2 x1 x2 z1 z2 u v slope a b")
        self.symbols = self.functions.symbols
        self._constants: dict[int, Function] = {}
        self._name_coefficients(curve)
        self.zero, self.one = self.functions.of(0), self.functions.of(1)
        self.assume_nonzero = self.functions.assume_nonzero
        self.assume_nonzero(self.symbols["z1"], self.symbols["z2"])

    def _name_coefficients(self, curve: Curve) -> None:
        self.a, self.b = self.name(curve.a, self.symbols["a"]), self.name(curve.b, self.symbols["b"])

    def name(self, value: int, symbol: Function) -> Function:
        """What stands for this constant from now on."""
        return self._constants.setdefault(value, self.functions.of(value) if value < self.p else symbol)

    def constant(self, value: int) -> Function | None:
        return self._constants.get(value, self.functions.of(value) if value < self.p else None)

    @abstractmethod
    def left(self, point: Point) -> Function:
        """That side of the equation."""

    @abstractmethod
    def right(self, x: Function) -> Function: ...

    @abstractmethod
    def negative(self, point: Point) -> Point: ...

    @abstractmethod
    def tangent(self, point: Point) -> Function:
        """Its slope."""

    @abstractmethod
    def _sum_of_x(self, slope: Function) -> Function:
        """Over the three points where a line of this slope meets the curve."""

    @abstractmethod
    def _zero_at_order_two(self, point: Point) -> Function:
        """The coordinate that is zero just if the point is its own negative."""

    def gap(self, point: Point) -> Function:
        return self.left(point) - self.right(point.x)

    def any_point(self, number: int) -> Point:
        point = Point(self.symbols[f"x{number}"], self.symbols[f"y{number}"])
        self.functions.assume_zero(self.gap(point))
        return point

    def point(self, number: int) -> Point:
        """Any point of the curve but those of order two."""
        return self.of_odd_order(self.any_point(number))

    def addable(self, point: Point) -> Point:
        """Assumes what the formulas for addition need of their operands and results."""
        return self.of_odd_order(point)

    def of_odd_order(self, point: Point) -> Point:
        self.assume_nonzero(self._zero_at_order_two(point))
        return point

    def _third(self, first: Point, second: Point, slope: Function) -> Point:
        x = self._sum_of_x(slope) - first.x - second.x
        return self.negative(Point(x, first.y + slope * (x - first.x)))

    def sum(self, first: Point, second: Point) -> Point:
        """Assumes that they differ in x."""
        self.assume_nonzero(second.x - first.x)
        return self._third(first, second, (second.y - first.y) / (second.x - first.x))

    def twice(self, point: Point) -> Point:
        return self._third(point, point, self.tangent(point))


class ShortLaw(Law):
    projective = JACOBIAN

    def __init__(self, curve: Curve) -> None:
        super().__init__(curve)
        self._stored_a = curve.a

    def left(self, point: Point) -> Function:
        return point.y**2

    def right(self, x: Function) -> Function:
        return x**3 + self.a * x + self.b

    def negative(self, point: Point) -> Point:
        return Point(point.x, -point.y)

    def tangent(self, point: Point) -> Function:
        return (point.x**2 * 3 + self.a) / (point.y * 2)

    def _sum_of_x(self, slope: Function) -> Function:
        return slope**2

    def _zero_at_order_two(self, point: Point) -> Function:
        return point.y

    def addable(self, point: Point) -> Point:
        """Any order will do, as the check of a key's subgroup needs."""
        return point

    def collinear(self, x: Function) -> tuple[Point, Point, Point, Function]:
        """Any three points where a line meets the curve, and its slope. They determine a, which takes that value."""
        y, slope, x1 = self.symbols["v"], self.symbols["slope"], self.symbols["x1"]
        x2 = self._sum_of_x(slope) - x - x1
        self.a = self._constants[self._stored_a] = x * x1 + x * x2 + x1 * x2 + slope * (y - slope * x) * 2
        first, second, third = (self.of_odd_order(Point(each, y + slope * (each - x))) for each in (x, x1, x2))
        return first, second, third, slope


class BinaryLaw(Law):
    projective = LOPEZ_DAHAB

    def _name_coefficients(self, curve: Curve) -> None:
        """The ladder reads the square root of b, so the symbol stands for that root."""
        root = curve.field.pow(curve.b, curve.field.q // 2)
        self.root_b = self.name(root, self.symbols["b"])
        self.name(curve.b, self.root_b**2)
        super()._name_coefficients(curve)

    def left(self, point: Point) -> Function:
        return point.y * (point.y + point.x)

    def right(self, x: Function) -> Function:
        return x**3 + self.a * x**2 + self.b

    def negative(self, point: Point) -> Point:
        return Point(point.x, point.x + point.y)

    def tangent(self, point: Point) -> Function:
        return point.x + point.y / point.x

    def _sum_of_x(self, slope: Function) -> Function:
        return slope**2 + slope + self.a

    def _zero_at_order_two(self, point: Point) -> Function:
        return point.x


class MontgomeryLaw(Law):
    """With b = 1 and y in the algebraic closure: whatever holds of x there holds for every b, and so on the twist."""

    projective = System(1, 1)

    def left(self, point: Point) -> Function:
        return point.y**2

    def right(self, x: Function) -> Function:
        return x**3 + self.a * x**2 + x

    def negative(self, point: Point) -> Point:
        return Point(point.x, -point.y)

    def tangent(self, point: Point) -> Function:
        return (point.x**2 * 3 + self.a * point.x * 2 + 1) / (point.y * 2)

    def _sum_of_x(self, slope: Function) -> Function:
        return slope**2 - self.a

    def _zero_at_order_two(self, point: Point) -> Function:
        return point.y


_LAWS: dict[type[Curve], type[Law]] = {ShortCurve: ShortLaw, BinaryCurve: BinaryLaw, MontgomeryCurve: MontgomeryLaw}


def law_of(curve: Curve) -> Law:
    """An Edwards curve's own law has no chords, and is in `edwards.py`. Its ladder works on this one."""
    curve = curve.montgomery if isinstance(curve, EdwardsCurve) else curve
    return _LAWS[type(curve)](curve)
