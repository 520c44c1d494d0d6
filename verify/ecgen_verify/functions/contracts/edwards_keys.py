"""Points of an Edwards curve, to and from bytes; and the test for small order."""

from ecgen_verify.functions.api import (
    BYTES,
    ELEMENT,
    ITSELF,
    SCALAR,
    Call,
    Cut,
    Place,
    Term,
    all_of,
    any_of,
    as_flag,
    bits,
    equal,
    implies,
    negation,
)
from ecgen_verify.functions.contracts.edwards import run_formula
from ecgen_verify.functions.contracts.multiply import scratch_of_generator
from ecgen_verify.functions.contracts.roots import Quotient, is_square, tonelli_and_shanks
from ecgen_verify.functions.contracts.subgroup import counts_points
from ecgen_verify.functions.exact.ideals import derive
from ecgen_verify.functions.exact.powers import agree_on_squares
from ecgen_verify.functions.points.algebra import G
from ecgen_verify.functions.points.forms import PLAIN, SCALED, given_point, gives_point, read_point, record
from ecgen_verify.functions.points.knowledge import same
from ecgen_verify.functions.points.registers import accumulator, edwards_contract, scratch
from ecgen_verify.functions.standards import rfc8032
from ecgen_verify.functions.standards.public_keys import curve_of
from ecgen_verify.functions.standards.rfc8032 import Encoding, equation, has_small_order, key_bytes, ratio
from ecgen_verify.source.programs import ratio_exponent


@edwards_contract("encode_multiple")
def encode_multiple(c: Call, w: Place) -> None:
    k = c.given(w.k, SCALAR)
    c.overwrites(*scratch_of_generator(c, w))
    c.run()
    c.gives(w.number[: key_bytes(c)], rfc8032.encoded(c, G.times(k)), BYTES)


@edwards_contract("has_small_order_var")
def has_small_order_var(c: Call, s: Place) -> None:
    point = given_point(c, SCALED, s.p)
    c.overwrites(*accumulator(s), *scratch(s))

    def has_multiple(at: Cut, *_: object) -> None:
        """n kills it, so it is not (0, -1), the only point but the identity with x = 0."""
        counts_points(at)
        multiple = point.times(curve_of(c).cofactor)
        at.require(same(at, read_point(at, SCALED, s.p), multiple), "p is not the cofactor times the point")
        at.deduce((at.get(s.p.x, ELEMENT) == 0) == has_small_order(point))

    c.before("is_zero", has_multiple)
    c.run()
    c.returns(as_flag(has_small_order(point), 8))


@edwards_contract("ratio_from_y", proved_by=ITSELF)
def ratio_from_y(c: Call, s: Place) -> None:
    u, v = ratio(c, c.given(s.q.y, ELEMENT))
    run_formula(c, s)
    c.gives(s.q.x, u, ELEMENT)
    c.gives(s.t[1], c.build.field.mul(u, v), ELEMENT)


@edwards_contract("curve_gap", proved_by=ITSELF)
def curve_gap(c: Call, s: Place) -> None:
    sides = equation(c, c.given(s.q.x, ELEMENT), c.given(s.q.y, ELEMENT))
    run_formula(c, s)
    c.ensures((c.result(s.t[0], ELEMENT) == 0) == equal(*sides))


@edwards_contract("root_of_ratio_var")
def root_of_ratio_var(c: Call, s: Place) -> None:
    """For any u, and any v that is not 0."""
    f = c.build.field
    if c.proving:
        u, v = (ELEMENT.fresh(c, s.q.x, name) for name in "uv")
    else:
        u, v = ratio(c, c.get(s.q.y, ELEMENT))
    product = f.mul(u, v)
    power = f.power(product, ratio_exponent(f.q))
    c.holds(s.q.x, u, ELEMENT)
    c.holds(s.t[1], product, ELEMENT)
    c.holds(s.t[0], power, ELEMENT)
    c.overwrites(s.q.x, *scratch(s))
    if has_rounds := c.build.setting("TWO_ADICITY") > 1:
        tonelli_and_shanks(c, s, s.q.x, product, Quotient(u, v))
    c.run()
    root = c.result(s.q.x, ELEMENT)
    is_root = f.mul(v, f.mul(root, root)), u
    if c.proving:
        error = c.get(s.t[1], ELEMENT) if has_rounds else f.mul(product, f.mul(power, power))
        has_error, has_none = Quotient(u, v).equation(c, root, error), (f.mul(product, error), product)
        if not has_rounds and f.settled(c, *has_error) and agree_on_squares(c, *has_none, product):
            c.deduce(implies(is_square(c, product), equal(*has_none)))
        derive(c, [has_error, has_none], [(v, 0), is_root], [error, root])
    c.ensures(implies(all_of(is_square(c, product), v != 0), equal(*is_root)), "q.x is a root of u / v, if it has one")


@edwards_contract("read_y_var")
def read_y_var(c: Call, w: Place, point: Place, string: Place) -> None:
    encoding = Encoding(c, c.given(c.buffer(string, key_bytes(c)), BYTES))
    c.overwrites(w.phase, w.number, point)
    if c.proving:
        c.deduce(encoding.definition())
    c.before("ratio_from_y", lambda at, s: at.rename(s.q.y, encoding.y, ELEMENT))
    c.run()
    has_y = c.branch(encoding.has_y)
    c.returns(int(has_y))
    if has_y:
        c.gives(point.y, encoding.y, ELEMENT)
        c.gives(point.x, c.build.field.mul(*ratio(c, encoding.y)), ELEMENT)
    else:
        c.ensures(negation(encoding.is_point), "the bytes encode no point")


@edwards_contract("find_opposite_var")
def find_opposite_var(c: Call, w: Place, point: Place, string: Place) -> None:
    s, f = w.phase.group, c.build.field
    encoding = Encoding(c, c.given(c.buffer(string, key_bytes(c)), BYTES))
    c.needs(encoding.has_y, "y is an element")
    c.holds(point.y, encoding.y, ELEMENT)
    c.holds(point.x, f.power(f.mul(*ratio(c, encoding.y)), ratio_exponent(f.q)), ELEMENT)
    c.overwrites(w.phase, w.number, point)
    if c.proving:
        c.deduce(encoding.definition())

    def has_root(at: Cut, _: Place) -> None:
        _compare_roots(at, encoding, at.get(s.q.x, ELEMENT))

    def has_point(at: Cut, *_: object) -> None:
        x, y = at.get(s.q.x, ELEMENT), at.get(s.q.y, ELEMENT)
        is_either = any_of(x == encoding.x, x == f.neg(encoding.x))
        at.prove(all_of(encoding.is_point, is_either, y == encoding.y), "q is the point or its negative")
        record(at, PLAIN, (x, y), encoding.point if at.branch(x == encoding.x) else -encoding.point)

    c.before("curve_gap", has_root)
    c.before("negate_if_var", has_point)
    c.execute("negate_if_var")
    c.run()
    is_point = c.branch(encoding.is_point)
    c.returns(int(is_point))
    if is_point:
        gives_point(c, PLAIN, s.q, -encoding.point)
        gives_point(c, PLAIN, point, -encoding.point)


def _compare_roots(c: Cut, encoding: Encoding, found: Term) -> None:
    f, x, y = c.build.field, encoding.x, encoding.y
    (u, v), opposite = ratio(c, y), f.neg(found)
    is_x, is_found = equation(c, x, y), equation(c, found, y)
    c.deduce(encoding.definition(found, opposite))
    c.deduce(implies(equal(*is_x), is_square(c, f.mul(u, v))))  # of v x
    derive(c, [is_x, (v, 0)], [])
    derive(c, [is_found], [equation(c, opposite, y)], [u, v])
    derive(c, [is_x, is_found], [(v, 0), (found, x), (found, f.neg(x))], [u, v])
    for each in (found, x):  # the negative of an element other than 0 is p less it, and p is odd
        has_other_parity = bits(each, 1) != bits(f.neg(each), 1)
        is_zero = all_of(each == 0, f.neg(each) == 0)
        is_other = all_of(each != 0, f.neg(each) != 0, has_other_parity)
        c.deduce(all_of(f.in_range(f.neg(each)), implies(f.in_range(each), any_of(is_zero, is_other))))
