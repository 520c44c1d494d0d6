"""The law of an Edwards curve on symbolic points, and the contracts of its formulas, as docs/edwards.md states them.

No point is left out: the identity and those of small order are values of the symbols like any others. Only the law's
denominators are taken not to be zero, which holds on a complete curve.
"""

from collections.abc import Callable
from functools import partial

from ecgen_verify.claims import Claim, Fault
from ecgen_verify.curves import EdwardsCurve
from ecgen_verify.group.functions import Function
from ecgen_verify.group.law import Point
from ecgen_verify.group.state import SymbolicState
from ecgen_verify.group.steps import Case

COMPLETENESS = (
    "the addition law of an Edwards curve has no exception if a is a square and d is not: Bernstein, Birkner, Joye, "
    'Lange and Peters, "Twisted Edwards curves"'
)
ACCUMULATOR = ("p.x", "p.y", "p.z", "e", "h", "d", "a")  # the last only for a general a
_Q = ("q", "dt")
# The starts of the names of the registers that callers may rely on a formula to keep.
KEEPS = {
    **dict.fromkeys(("start_at_identity", "start_at_q", "double", "add_affine", "add_chudnovsky"), _Q),
    **dict.fromkeys(("unscale", "divide_by_z"), _Q),
    **dict.fromkeys(("entry_term", "minus_x", "minus_x_and_dt", "curve_gap"), (*ACCUMULATOR, *_Q)),
    "ratio_from_y": (*ACCUMULATOR, "q.y", "q.z", "dt"),
    **dict.fromkeys(("start_at_niels", "add_niels"), ()),
}


class _Edwards:
    def __init__(self, s: SymbolicState) -> None:
        curve = s.library.folder.curve
        if not isinstance(curve, EdwardsCurve) or not curve.is_complete:
            raise Fault(Claim.VALUE, "the description's curve is not complete: a must be a square, and d must not")
        self.s, self.functions, self.symbols = s, s.law.functions, s.law.symbols
        self.a, self.d = self.functions.of(curve.a), self.functions.of(curve.b)
        self.a_is_minus_one = curve.a == curve.field.p - 1
        self.coefficients = {"d": self.d * 2 if self.a_is_minus_one else self.d}
        if "a" in s.registers.elements:
            self.coefficients["a"] = self.a

    def gap(self, point: Point) -> Function:
        x, y = point
        return self.a * x**2 + y**2 - self.d * x**2 * y**2 - 1

    def point(self, number: int) -> Point:
        point = Point(self.symbols[f"x{number}"], self.symbols[f"y{number}"])
        self.functions.assume_zero(self.gap(point))
        return point

    def sum(self, first: Point, second: Point) -> Point:
        (x1, y1), (x2, y2) = first, second
        term = self.d * x1 * x2 * y1 * y2
        above, below = term + 1, -term + 1
        self.functions.assume_nonzero(above, below)
        return Point((x1 * y2 + y1 * x2) / above, (y1 * y2 - self.a * x1 * x2) / below)

    def given_p(self, free: str) -> Point:
        """Of e and h, the one named is any value but 0 and the other follows. Each contract is tried both ways, so
        neither can be shown not to be 0; and what holds as polynomials wherever one is not 0 holds where it is."""
        (x, y), z, factor = (point := self.point(1)), self.symbols["z1"], self.symbols["u"]
        self.functions.assume_nonzero(factor)
        self.s.given({"p.x": x * z, "p.y": y * z, "p.z": z, "e": x * y * z / factor, "h": x * y * z / factor})
        self.s.given({free: factor} | self.coefficients)
        return point

    def given_entry(self) -> Point:
        (x, y), z = (point := self.point(2)), self.symbols["z2"]
        self.s.given({"q.x": x * z, "q.y": y * z, "q.z": z, "dt": self.coefficients["d"] * x * y * z})
        return point

    def given_niels(self, flag: int) -> Point:
        """The point in q, or with the flag its negative."""
        x, y = self.point(2)
        self.s.given_point("q", (*(((y - x) / 2, (y + x) / 2) if self.a_is_minus_one else (x, y)), self.d * x * y))
        self.s.registers["flag"].store(self.s.machine.word, flag)
        return Point(-x if flag else x, y)

    def leaves_p(self, point: Point) -> None:
        s, z = self.s, self.s["p.z"]
        s.leaves_nonzero("p.z")
        s.leaves({"p.x": point.x * z, "p.y": point.y * z} | self.coefficients)
        s.holds(s["e"] * s["h"] - point.x * point.y * z, "e h")


def _start_at_identity(c: _Edwards) -> None:
    c.s.run()
    c.leaves_p(Point(c.s.law.zero, c.s.law.one))


def _start_at_q(c: _Edwards) -> None:
    (x, y), z = (point := c.point(2)), c.symbols["z2"]
    c.s.given({"q.x": x * z, "q.y": y * z, "q.z": z})
    c.s.run()
    c.leaves_p(point)


def _double(c: _Edwards, free: str) -> None:
    point = c.given_p(free)
    twice = c.sum(point, point)
    c.s.run()
    c.leaves_p(twice)


def _add(c: _Edwards, free: str) -> None:
    first = c.given_p(free)
    if c.s.formula == "add_affine":
        c.s.given_point("q", second := c.point(2))
    else:
        second = c.given_entry()
    total = c.sum(first, second)
    c.s.run()
    c.leaves_p(total)


def _start_at_niels(c: _Edwards, flag: int) -> None:
    point = c.given_niels(flag)
    c.s.run()
    c.leaves_p(point)


def _add_niels(c: _Edwards, free: str, flag: int) -> None:
    total = c.sum(c.given_p(free), c.given_niels(flag))
    c.s.run()
    c.leaves_p(total)


def _entry_term(c: _Edwards, free: str) -> None:
    x, y = c.given_p(free)
    c.s.run()
    c.s.leaves({"t[0]": c.coefficients["d"] * x * y * c.s["p.z"]})


def _divide_by_z(c: _Edwards, free: str) -> None:
    x, y = c.given_p(free)
    if c.s.formula == "unscale":
        c.s.given({"t[0]": c.s["p.z"] ** -1})
    c.s.run()
    c.s.leaves({"p.x": x, "p.y": y})


def _of_q(needs: str, gives: Callable[..., dict[str, Function]]) -> Callable[[_Edwards], None]:
    """Mere algebra. `gives` is told the curve, and the registers that the formula `needs`."""

    def case(c: _Edwards) -> None:
        given = dict(zip(needs.split(), (c.symbols["x2"], c.symbols["y2"]), strict=False))
        c.s.given(given)
        c.s.run()
        c.s.leaves(gives(c, *given.values()))

    return case


def _ratio(c: _Edwards, y: Function) -> dict[str, Function]:
    return {"q.x": y**2 - 1, "t[1]": (y**2 - 1) * (c.d * y**2 - c.a)}


def _cases(*cases: Callable[[_Edwards], None]) -> tuple[Case, ...]:
    def run(case: Callable[[_Edwards], None], s: SymbolicState) -> None:
        case(_Edwards(s))
        s.keeps(*KEEPS[s.formula])

    return tuple(partial(run, case) for case in cases)


def _on_p(case: Callable[[_Edwards, str], None]) -> tuple[Case, ...]:
    return _cases(lambda c: case(c, "e"), lambda c: case(c, "h"))


CONTRACTS: dict[str, tuple[Case, ...]] = {
    "start_at_identity": _cases(_start_at_identity),
    "start_at_q": _cases(_start_at_q),
    "double": _on_p(_double),
    "add_affine": _on_p(_add),
    "add_chudnovsky": _on_p(_add),
    "start_at_niels": _cases(partial(_start_at_niels, flag=0), partial(_start_at_niels, flag=1)),
    "add_niels": _on_p(partial(_add_niels, flag=0)) + _on_p(partial(_add_niels, flag=1)),
    "entry_term": _on_p(_entry_term),
    "unscale": _on_p(_divide_by_z),
    "divide_by_z": _on_p(_divide_by_z),
    "minus_x": _cases(_of_q("q.x", lambda c, x: {"t[0]": -x})),
    "minus_x_and_dt": _cases(_of_q("q.x dt", lambda c, x, dt: {"t[0]": -x, "t[1]": -dt})),
    "ratio_from_y": _cases(_of_q("q.y", _ratio)),
    "curve_gap": _cases(_of_q("q.x q.y", lambda c, x, y: {"t[0]": c.gap(Point(x, y))})),
}
RESTING_ON_COMPLETENESS = ("double", "add_affine", "add_chudnovsky", "add_niels")
