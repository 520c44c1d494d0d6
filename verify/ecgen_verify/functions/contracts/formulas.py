"""Doubling, addition and the changes of form, as their callers see them. `group/steps.py` proves each case."""

import z3

from ecgen_verify.curves import BinaryCurve
from ecgen_verify.functions.api import ELEMENT, ITSELF, Call, Context, Loop, Place, Truth, all_of, any_of, negation
from ecgen_verify.functions.points.algebra import INFINITY, Point
from ecgen_verify.functions.points.forms import (
    SCALED,
    TABLE,
    Element,
    any_element,
    given_point,
    gives_point,
    point_of,
)
from ecgen_verify.functions.points.knowledge import infinite_unless_shown, is_infinite, order, prove_finite
from ecgen_verify.functions.points.registers import overwrites_unkept, register, weierstrass_contract
from ecgen_verify.functions.points.tables import given_addend, gives_addend_with_z
from ecgen_verify.group.signatures import KEEPS, MOVES, moves


def is_binary(c: Context) -> bool:
    return isinstance(c.build.folder.curve, BinaryCurve)


def weight(c: Context, s: Place) -> Element:
    """a z^4. Callers only pass it on, so all that matters is which z it belongs to."""
    z = c.get(s.p.z, ELEMENT)
    return z3.Function("weight", z.sort(), z.sort())(z)


def _can_reweigh(c: Context, s: Place) -> Truth:
    """Whether p, t[2] and t[3] are as `double` or `factor_weight` left them."""
    elements = [c.get(place, ELEMENT) for place in (s.p.x, s.p.y, s.p.z, s.t[2], s.t[3])]
    return z3.Function("can_reweigh", *(each.sort() for each in elements), z3.BoolSort())(*elements)


def _gives_any(c: Call, *places: Place) -> None:
    for place in places:
        c.gives(place, any_element(c), ELEMENT)


def gives_factors_of_weight(c: Call | Loop, s: Place) -> None:
    for place in (s.t[2], s.t[3]):
        c.result(place, ELEMENT)
    c.ensures(_can_reweigh(c, s), "the weight can be renewed")


@weierstrass_contract("factor_weight", proved_by=ITSELF)
def factor_weight(c: Call, s: Place) -> None:
    for place in (s.p.x, s.p.y, s.p.z):
        c.given(place, ELEMENT)
    overwrites_unkept(c, s)
    c.run()
    gives_factors_of_weight(c, s)


@weierstrass_contract("weigh", "reweigh", proved_by=ITSELF)
def weigh(c: Call, s: Place) -> None:
    for place in (s.p.x, s.p.y, s.p.z):
        c.given(place, ELEMENT)
    if c.name == "reweigh":
        c.needs(_can_reweigh(c, s), "p, t[2] and t[3] are as a doubling left them")
    overwrites_unkept(c, s)
    c.run()
    c.gives(s.t[3], weight(c, s), ELEMENT)


@weierstrass_contract("double", proved_by=ITSELF)
def double(c: Call, s: Place) -> None:
    point = given_point(c, SCALED, s.p, any_order=not is_binary(c))
    if c.build.setting("AFFINE") and not point.killed_by_n:
        c.needs(any_of(is_infinite(c, point), negation(is_infinite(c, point.times(2)))), "p is not of order two")
    if c.build.setting("NEEDS_WEIGHT"):
        c.holds(s.t[3], weight(c, s), ELEMENT)
    overwrites_unkept(c, s)
    c.run()
    gives_point(c, SCALED, s.p, point.times(2))
    if c.build.setting("MODIFIED"):
        gives_factors_of_weight(c, s)


@weierstrass_contract("add_affine", "add_chudnovsky", proved_by=ITSELF)
def add(c: Call, s: Place) -> None:
    first = given_point(c, SCALED, s.p, any_order=not is_binary(c))
    second = given_addend(c, s, c.name == "add_chudnovsky", any_order=not is_binary(c))
    overwrites_unkept(c, s)
    c.run()
    _gives_any(c, s.t[0])
    is_zero = c.get(s.t[0], ELEMENT) == 0

    def meets(point: Point, words: str) -> bool:
        return c.branch(infinite_unless_shown(c, point, f"an addition with no guard {words}"))

    if meets(first, "starts from infinity"):
        _gives_any(c, s.p.x, s.p.y, s.p.z)
    elif meets(first - second, "has equal points"):
        gives_point(c, SCALED, s.p, INFINITY)
        c.ensures(is_zero, "t[0] is 0")
    elif meets(first + second, "has opposite points"):
        gives_point(c, SCALED, s.p, INFINITY)
        c.ensures(negation(is_zero), "t[0] is not 0")
    else:
        gives_point(c, SCALED, s.p, first + second)


@weierstrass_contract("double_add_affine", "double_add_chudnovsky", proved_by=ITSELF)
def double_add(c: Call, s: Place) -> None:
    first, second = given_point(c, SCALED, s.p, finite=True), given_addend(c, s, c.name.endswith("chudnovsky"))
    c.needs(order(c) > 3, "no point has order two or three")
    overwrites_unkept(c, s)
    c.run()
    _gives_any(c, s.t[0], s.t[1])
    t0_is_zero, t1_is_zero = (c.get(s.t[i], ELEMENT) == 0 for i in range(2))
    total = first.times(2) + second
    for exception, signs in (
        (first - second, all_of(t1_is_zero, t0_is_zero)),
        (first + second, negation(t1_is_zero)),
        (total, all_of(t1_is_zero, negation(t0_is_zero))),
    ):
        if c.branch(is_infinite(c, exception)):
            gives_point(c, SCALED, s.p, INFINITY)
            c.ensures(signs, "t[0] and t[1] tell which exception it is")
            return
    gives_point(c, SCALED, s.p, total)


def _differ_in_x(c: Call, first: Point, second: Point) -> None:
    prove_finite(c, first - second, f"the difference of the points that {c.name} is given")
    prove_finite(c, first + second, f"the sum of the points that {c.name} is given")


@weierstrass_contract("couple", "couple_affine", proved_by=ITSELF)
def couple(c: Call, s: Place) -> None:
    first, second = given_point(c, TABLE, s.q), given_point(c, TABLE, (s.zz, s.zzz))
    _differ_in_x(c, first, second)
    overwrites_unkept(c, s)
    c.run()
    if c.name == "couple_affine":
        gives_point(c, TABLE, s.q, first + second)
    else:
        gives_addend_with_z(c, s, first + second)


@weierstrass_contract("share_z", proved_by=ITSELF)
def share_z(c: Call, s: Place) -> None:
    given_point(c, SCALED, s.p, finite=True)
    point = given_point(c, TABLE, s.q)
    overwrites_unkept(c, s)
    c.run()
    gives_point(c, SCALED, (s.q.x, s.q.y, s.p.z), point, kept=[2])


@weierstrass_contract("add_co_z", proved_by=ITSELF)
def add_co_z(c: Call, s: Place) -> None:
    shared = s.q.x, s.q.y, s.p.z
    first, second = (given_point(c, SCALED, where, finite=True) for where in (s.p, shared))
    _differ_in_x(c, first, second)
    overwrites_unkept(c, s)
    c.run()
    gives_point(c, SCALED, s.p, first)
    gives_point(c, SCALED, shared, first + second, kept=[2])


@weierstrass_contract("unscale", proved_by=ITSELF)
def unscale(c: Call, s: Place) -> None:
    point = given_point(c, SCALED, s.p, finite=True)
    c.holds(s.t[0], c.build.field.inv(c.get(s.p.z, ELEMENT)), ELEMENT)
    overwrites_unkept(c, s)
    c.run()
    gives_point(c, TABLE, s.p, point)


@weierstrass_contract(*MOVES, proved_by=ITSELF)
def move(c: Call, s: Place) -> None:
    """Any formula that `group/signatures.py` describes by the forms that it needs and gives."""
    *others, chosen = moves(c.name, c.build.setting)
    for other in others:
        if point_of(c, other.needs.form, [c.get(register(s, name), ELEMENT) for name in other.needs.registers]):
            chosen = other
    needs, gives, negates = chosen
    point = given_point(c, needs.form, [register(s, name) for name in needs.registers], finite=True)
    overwrites_unkept(c, s)
    c.run()
    kept = [i for i, name in enumerate(gives.registers) if name.startswith(KEEPS.get(c.name, ()))]
    gives_point(c, gives.form, [register(s, name) for name in gives.registers], -point if negates else point, kept=kept)
