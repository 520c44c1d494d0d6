"""The contracts of doubling, addition and the formulas around them. docs/points.md states them in words."""

from collections.abc import Callable, Mapping
from functools import partial

from ecgen_verify.group.endomorphism import endomorphism_of
from ecgen_verify.group.functions import Function
from ecgen_verify.group.law import Law, Point, ShortLaw
from ecgen_verify.group.signatures import KEEPS, MOVES, Form, moves
from ecgen_verify.group.state import SymbolicState

Case = Callable[[SymbolicState], None]


def _accumulator(s: SymbolicState, point: Point | None = None) -> Point:
    point = point or s.law.point(1)
    s.given_point("p", s.system.scaled(point, s.law.symbols["z1"]))
    return point


def _weight(s: SymbolicState) -> Function:
    return s.law.a * s["p.z"] ** 4


def _run_double(s: SymbolicState) -> None:
    if s.library.setting("NEEDS_WEIGHT"):
        s.given({"t[3]": _weight(s)})
    s.run(formula="double")


def _double(s: SymbolicState) -> None:
    doubled = s.law.addable(s.law.twice(_accumulator(s)))
    _run_double(s)
    s.leaves_point("p", doubled)


def _double_infinity(s: SymbolicState) -> None:
    s.given_point("p", (s.law.symbols["u"], s.law.symbols["v"], s.law.zero))
    _run_double(s)
    s.leaves({"p.z": s.law.zero})
    s.leaves_elements("p.x", "p.y")


def _double_order_two(s: SymbolicState) -> None:
    """Only the projective formulas in odd characteristic cover it."""
    if isinstance(s.law, ShortLaw) and not s.library.setting("AFFINE"):
        _accumulator(s, Point(s.law.symbols["u"], s.law.zero))
        _run_double(s)
        s.leaves({"p.z": s.law.zero})
        s.leaves_elements("p.x", "p.y")


def _weigh(s: SymbolicState, after_doubling: bool = False) -> None:
    s.given_point("p", [s.law.symbols[name] for name in ("u", "v", "slope")])
    if after_doubling:
        _run_double(s)
        s.forget_all_but("p", "t[2]", "t[3]")
    s.run()
    s.leaves({"t[3]": _weight(s)})


def _factor_weight(s: SymbolicState) -> None:
    """It leaves what `reweigh` needs."""
    s.given_point("p", [s.law.symbols[name] for name in ("u", "v", "slope")])
    s.run()
    s.keeps(*KEEPS[s.formula])
    s.leaves_elements("t[2]", "t[3]")
    s.forget_all_but("p", "t[2]", "t[3]")
    s.run(formula="reweigh")
    s.leaves({"t[3]": _weight(s)})


def _run_addition(s: SymbolicState, addend: Point) -> None:
    z = s.law.symbols["z2"]
    has_z = s.formula.endswith("chudnovsky")
    s.given_point("q", s.system.scaled(addend, z) if has_z else s.system.table_form(addend))
    if "zz" in s.registers.elements and has_z:
        s.given({"zz": z**2, "zzz": z**3})
    s.run()


def _add(s: SymbolicState) -> None:
    first, second = (s.law.addable(s.law.any_point(number)) for number in (1, 2))
    total = s.law.addable(s.law.sum(_accumulator(s, first), second))
    _run_addition(s, second)
    s.leaves_point("p", total)
    s.leaves_elements("t[0]")


def _add_equal(s: SymbolicState) -> None:
    _run_addition(s, _accumulator(s, s.law.addable(s.law.any_point(1))))
    s.leaves({"p.z": s.law.zero, "t[0]": s.law.zero})
    s.leaves_elements("p.x", "p.y")


def _add_opposite(s: SymbolicState) -> None:
    _run_addition(s, s.law.negative(_accumulator(s)))
    s.leaves({"p.z": s.law.zero})
    s.leaves_nonzero("t[0]")
    s.leaves_elements("p.x", "p.y")


def _add_to_infinity(s: SymbolicState) -> None:
    """The result means nothing, but a guarded addition goes on to test it."""
    s.given_point("p", (s.law.symbols["u"], s.law.symbols["v"], s.law.zero))
    _run_addition(s, s.law.addable(s.law.any_point(2)))
    s.leaves_elements("p.x", "p.y", "p.z", "t[0]")


def _double_add(s: SymbolicState) -> None:
    """As (p + q) + p, by the group law's associativity."""
    first, second = s.law.point(1), s.law.point(2)
    total = s.law.sum(s.law.sum(_accumulator(s, first), second), first)
    _run_addition(s, second)
    s.leaves_point("p", total)
    s.leaves_elements("t[0]", "t[1]")


def _double_add_exception(s: SymbolicState, addend: Callable[[Law, Point], Point], nonzero: str | None) -> None:
    """It leaves infinity. `nonzero` is the first of t[1] and t[0] that is not 0."""
    _run_addition(s, addend(s.law, _accumulator(s)))
    s.leaves({"p.z": s.law.zero})
    s.leaves_elements("p.x", "p.y", "t[0]")
    for name in ("t[1]", "t[0]"):
        if name == nonzero:
            s.leaves_nonzero(name)
            return
        s.leaves({name: s.law.zero})


def _minus_twice(law: Law, point: Point) -> Point:
    """Its x is another, since the point's order is not three."""
    doubled = law.twice(point)
    law.assume_nonzero(doubled.x - point.x)
    return law.negative(doubled)


def _couple(s: SymbolicState) -> None:
    first, second = s.law.point(1), s.law.point(2)
    total = s.law.sum(first, second)
    s.given({"q.x": first.x, "q.y": first.y, "zz": second.x, "zzz": second.y})
    s.run()
    if s.formula == "couple_affine":
        s.leaves({"q.x": total.x, "q.y": total.y})
        return
    s.leaves_point("q", total)
    s.leaves({"zz": s["q.z"] ** 2, "zzz": s["q.z"] ** 3})


def _over_z_of_p(s: SymbolicState, point: Point) -> dict[str, Function]:
    x, y, _ = s.system.scaled(point, s["p.z"])
    return {"q.x": x, "q.y": y}


def _share_z(s: SymbolicState) -> None:
    _accumulator(s)
    s.given_point("q", point := s.law.point(2))
    s.run()
    s.leaves(_over_z_of_p(s, point))


def _add_co_z(s: SymbolicState) -> None:
    first, second = _accumulator(s), s.law.point(2)
    total = s.law.sum(first, second)
    s.given(_over_z_of_p(s, second))
    s.run()
    s.leaves_point("p", first)
    s.leaves(_over_z_of_p(s, total))


def _coordinates(s: SymbolicState, form: Form, point: Point, z: Function) -> tuple[Function, ...]:
    if form is Form.SCALED:
        return s.system.scaled(point, z)
    return s.system.table_form(point) if form is Form.TABLE else point


def _move(s: SymbolicState, which: int) -> None:
    needs, gives, negates = moves(s.formula, s.library.setting)[which]
    point, z = s.law.point(1), s.law.symbols["z1"]
    s.given(dict(zip(needs.registers, _coordinates(s, needs.form, point, z), strict=True)))
    s.run()
    if gives.form is Form.SCALED:
        s.leaves_nonzero(gives.registers[2])
        z = s[gives.registers[2]]
    result = s.law.negative(point) if negates else point
    s.leaves(dict(zip(gives.registers, _coordinates(s, gives.form, result, z), strict=True)))


def _frobenius(s: SymbolicState, power: int) -> None:
    coordinates = [s.law.symbols[name] for name in ("u", "v", "slope")]
    s.given_point("p", coordinates)
    s.run()
    s.leaves({f"p.{name}": value**power for name, value in zip("xyz", coordinates, strict=True)})


def _endomorphism(s: SymbolicState) -> None:
    """In Jacobian coordinates too, scaling X or Y scales x or y."""
    assert s.library.folder.curve is not None
    scales_x, root, _ = endomorphism_of(s.library.folder.curve)
    x, y, factor = s.law.symbols["u"], s.law.symbols["v"], s.law.name(root, s.law.symbols["slope"])
    s.given({"q.x": x, "q.y": y})
    s.run()
    s.leaves({"q.x": x * factor, "q.y": y} if scales_x else {"q.x": -x, "q.y": y * factor})


def _unscale(s: SymbolicState) -> None:
    x, y = s.system.table_form(_accumulator(s))
    s.given({"t[0]": s["p.z"] ** -1})
    s.run()
    s.leaves({"p.x": x, "p.y": y})


def _compare(s: SymbolicState, equal: bool) -> None:
    x, other = _accumulator(s).x, s.law.symbols["u"]
    s.law.assume_nonzero(other - x)
    s.given({"q.x": x if equal else other})
    s.run()
    if equal:
        s.leaves({"t[0]": s.law.zero})
    else:
        s.leaves_nonzero("t[0]")


def _equation(s: SymbolicState) -> None:
    s.given_point("q", pair := Point(s.law.symbols["u"], s.law.symbols["v"]))
    s.run()
    s.leaves({"t[1]": s.law.right(pair.x)} if s.formula == "curve_right" else {"t[0]": s.law.gap(pair)})


def _reflect(s: SymbolicState) -> None:
    s.given_point("q", point := s.law.point(1))
    s.run()
    s.leaves({"q.x": point.x, "q.y": s.law.negative(point).y})


def _assigns(needs: str, gives: Callable[..., Mapping[str, Function]], keeps: str = "") -> tuple[Case, ...]:
    """A formula that is mere algebra. `gives` is told the law and the registers that it `needs`, none of which is 0."""

    def case(s: SymbolicState) -> None:
        values = [s.law.symbols[name] for name, _ in zip(("u", "v", "slope"), needs.split(), strict=False)]
        for value in values:
            s.law.assume_nonzero(value)
        s.given(dict(zip(needs.split(), values, strict=True)))
        s.run()
        s.leaves(given := gives(s.law, *values))
        s.keeps(*(name for name in s.registers.elements if name[0] in "pq" and name not in given), *keeps.split())

    return (case,)


_ADDITION = (_add, _add_equal, _add_opposite, _add_to_infinity)
_DOUBLE_ADDITION = (
    _double_add,
    partial(_double_add_exception, addend=lambda law, point: point, nonzero=None),
    partial(_double_add_exception, addend=lambda law, point: law.negative(point), nonzero="t[1]"),
    partial(_double_add_exception, addend=_minus_twice, nonzero="t[0]"),
)

CONTRACTS: dict[str, tuple[Case, ...]] = {
    **dict.fromkeys(MOVES, (partial(_move, which=0), partial(_move, which=-1))),
    "double": (_double, _double_infinity, _double_order_two),
    "weigh": (_weigh,),
    "factor_weight": (_factor_weight,),
    "reweigh": (partial(_weigh, after_doubling=True),),
    "add_affine": _ADDITION,
    "add_chudnovsky": _ADDITION,
    "double_add_affine": _DOUBLE_ADDITION,
    "double_add_chudnovsky": _DOUBLE_ADDITION,
    "couple": (_couple,),
    "couple_affine": (_couple,),
    "share_z": (_share_z,),
    "add_co_z": (_add_co_z,),
    "frobenius": (partial(_frobenius, power=2),),
    "frobenius_fourth": (partial(_frobenius, power=16),),
    "endomorphism": (_endomorphism,),
    "unscale": (_unscale,),
    "compare_x": (partial(_compare, equal=True), partial(_compare, equal=False)),
    "curve_right": (_equation,),
    "curve_gap": (_equation,),
    "reflect": (_reflect,),
    "powers_of_z": _assigns("q.z", lambda law, z: {"zz": z**2, "zzz": z**3}),
    "batch_gather": _assigns("t[2] p.z", lambda law, product, z: {"t[2]": product * z}),
    "batch_invert": _assigns("t[2]", lambda law, product: {"t[2]": product**-1}),
    "batch_split": _assigns("t[0] t[2] p.z", lambda law, c, inverse, z: {"t[0]": inverse * c, "t[2]": inverse * z}),
    "y_over_x": _assigns("q.x q.y", lambda law, x, y: {"t[0]": y / x}),
    "y_from_ratio": _assigns("q.x t[0]", lambda law, x, ratio: {"q.y": ratio * x}, keeps="t[0]"),
    "over_x_squared": _assigns("q.x t[1]", lambda law, x, value: {"t[1]": value / x**2}),
    "x_plus_a": _assigns("q.x", lambda law, x: {"t[1]": x + law.a}),
    "y_plus_xz": _assigns("q.x q.y t[0]", lambda law, x, y, z: {"t[0]": y + x * z}),
}
