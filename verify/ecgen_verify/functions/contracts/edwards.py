"""An Edwards curve's formulas as callers see them, which `group/edwards.py` proves, and the negation of an addend."""

from ecgen_verify.functions.api import ELEMENT, ITSELF, Call, Number, Place, at_most
from ecgen_verify.functions.points.algebra import INFINITY, Point
from ecgen_verify.functions.points.forms import NIELS, PLAIN, SCALED, given_point, gives_point
from ecgen_verify.functions.points.registers import edwards_contract, overwrites_unkept, scratch
from ecgen_verify.functions.points.tables import edwards_addend, flag_as_sum, given_addend
from ecgen_verify.group.edwards import KEEPS


def run_formula(c: Call, s: Place) -> None:
    overwrites_unkept(c, s, KEEPS[c.name])
    c.run()


def _leaves(c: Call, s: Place, point: Point) -> None:
    run_formula(c, s)
    gives_point(c, SCALED, s.p, point)


@edwards_contract("start_at_identity", proved_by=ITSELF)
def start_at_identity(c: Call, s: Place) -> None:
    _leaves(c, s, INFINITY)


@edwards_contract("start_at_q", proved_by=ITSELF)
def start_at_q(c: Call, s: Place) -> None:
    _leaves(c, s, given_addend(c, s, has_z=not c.follows(c.given(s.q.z, ELEMENT) == 1)))


@edwards_contract("double", proved_by=ITSELF)
def double(c: Call, s: Place) -> None:
    _leaves(c, s, given_point(c, SCALED, s.p).times(2))


@edwards_contract("add_affine", "add_chudnovsky", proved_by=ITSELF)
def add(c: Call, s: Place) -> None:
    _leaves(c, s, given_point(c, SCALED, s.p) + given_addend(c, s, c.name == "add_chudnovsky"))


def _signed_niels(c: Call, s: Place) -> Point:
    return given_point(c, NIELS, s.q).times(flag_as_sum(c, c.given(s.flag)) * -2 + 1)


@edwards_contract("start_at_niels", proved_by=ITSELF)
def start_at_niels(c: Call, s: Place) -> None:
    _leaves(c, s, _signed_niels(c, s))


@edwards_contract("add_niels", proved_by=ITSELF)
def add_niels(c: Call, s: Place) -> None:
    _leaves(c, s, given_point(c, SCALED, s.p) + _signed_niels(c, s))


@edwards_contract("entry_term", proved_by=ITSELF)
def entry_term(c: Call, s: Place) -> None:
    point = given_point(c, SCALED, s.p)
    run_formula(c, s)
    gives_point(c, SCALED, (s.p.x, s.p.y, s.p.z, s.t[0]), point, kept=range(3))


@edwards_contract("divide_by_z", proved_by=ITSELF)
def divide_by_z(c: Call, s: Place) -> None:
    point = given_point(c, SCALED, s.p)
    run_formula(c, s)
    gives_point(c, PLAIN, s.p, point)


@edwards_contract("minus_x", proved_by=ITSELF)
def minus_x(c: Call, s: Place) -> None:
    point = given_point(c, PLAIN, s.q)
    run_formula(c, s)
    gives_point(c, PLAIN, (s.t[0], s.q.y), -point, kept=[1])


@edwards_contract("minus_x_and_dt", proved_by=ITSELF)
def minus_x_and_dt(c: Call, s: Place) -> None:
    point = given_addend(c, s, has_z=True)
    run_formula(c, s)
    gives_point(c, SCALED, (s.t[0], s.q.y, s.q.z, s.t[1]), -point, kept=[1, 2])


@edwards_contract("negate_if", "negate_if_var", "multiple_negate_if")
def negate_if(c: Call, s: Place, negative: Number) -> None:
    has_z = c.name == "multiple_negate_if"
    form, places = (SCALED, edwards_addend(s)) if has_z else (PLAIN, (s.q.x, s.q.y))
    point = given_point(c, form, places)
    if c.proving:
        c.needs(at_most(negative, 1), "the flag is 0 or 1")
    sign = flag_as_sum(c, c.split(negative) if c.proving else negative) * -2 + 1
    c.overwrites(*places, *scratch(s))
    c.run()
    gives_point(c, form, places, point.times(sign))
