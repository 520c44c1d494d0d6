"""multiply.c and generator.c: k P and k G, by whichever method the build has."""

import z3

from ecgen_verify.functions.api import (
    BYTES,
    ELEMENT,
    SCALAR,
    Call,
    Loop,
    Number,
    Place,
    all_of,
    any_of,
    at_most,
    below,
    bits,
    equal,
    implies,
)
from ecgen_verify.functions.contracts.formulas import is_binary
from ecgen_verify.functions.contracts.rooij import follow_terms
from ecgen_verify.functions.points.algebra import INFINITY, G, Point
from ecgen_verify.functions.points.forms import PLAIN, SCALED, TABLE, given_point, gives_point
from ecgen_verify.functions.points.knowledge import is_infinite
from ecgen_verify.functions.points.registers import group_contract, is_edwards, scratch, weierstrass_contract
from ecgen_verify.functions.points.tables import bit_of


def _given_scalar(c: Call, w: Place) -> z3.BitVecRef:
    k = c.given(w.k, SCALAR)
    c.needs(is_edwards(c.build) or below(0, k), "k is not 0")
    return k


def _scratch_of_multiply(w: Place) -> list[Place]:
    return [w.phase, w.number, *([w.multiples[0]] if w.has_("multiples") else [])]


@weierstrass_contract("double_and_add_var", "double_and_add_guarded")
def double_and_add(c: Call, w: Place) -> None:
    s, length = w.phase.group, c.build.setting("ORDER_BITS")
    is_guarded, digits = c.name == "double_and_add_guarded", c.given(w.number, BYTES)
    form, where = (PLAIN, w.base) if is_guarded else (TABLE, s.q)
    base = given_point(c, form, where, any_order=not is_binary(c))
    number = bits(digits.number(), 8 * digits.length)
    c.needs(at_most(number, (1 << length) - 1), "`number` has at most ORDER_BITS")
    c.overwrites(*(frame := [s.p, *scratch(s), *([s.q] if is_guarded else [])]))

    def top_bits(loop: Loop, i: Number) -> Point:
        """(number >> i) q, and what the solver must know of it."""
        shifted = z3.Function("shifted_down", number.sort(), i.sort(), number.sort())(number, i)
        point = base.times(shifted)
        loop.deduce(implies(i == 0, shifted == number))
        for factor in (point, base.times(2)):
            loop.deduce(implies(is_infinite(loop, factor), is_infinite(loop, point.times(2))))
        return point

    def horner(loop: Loop) -> tuple[Number, Point]:
        """p = (number >> i) q. That is 0 at first, and each turn doubles it and adds a bit."""
        i = loop.result(loop.local("i"))
        if loop.assuming:
            loop.ensures(at_most(i, length))
            point = top_bits(loop, i)
        elif loop.previous is None:
            loop.ensures(equal(i, length), "it starts above the top bit")
            point = INFINITY
        else:
            above, so_far = loop.previous
            loop.ensures(all_of(i == above - 1, above != 0), "it goes on to the next bit")
            point = so_far.times(2) + (base if loop.branch(bit_of(digits, i) == 1) else INFINITY)
        gives_point(loop, SCALED, s.p, point)
        if loop.assuming and c.build.setting("AFFINE") and not is_binary(c):
            has_order_two = loop.get(s.p.y, ELEMENT) == 0
            loop.deduce(any_of(is_infinite(loop, point), has_order_two == is_infinite(loop, point.times(2))))
        loop.decreases(i)
        return i, point

    c.execute("double_times", "add_var", "add_guarded")  # their contracts are for points of order n
    c.loop(c.name, 0, horner, overwrites=frame)
    c.run()
    gives_point(c, SCALED, s.p, base.times(number))


@weierstrass_contract("multiply", weight=1)
def multiply(c: Call, w: Place) -> None:
    k, base = _given_scalar(c, w), given_point(c, PLAIN, w.base)
    c.overwrites(*_scratch_of_multiply(w))
    if c.build.setting("LADDER"):
        c.reasons_in_integers(16 * w.number.size_ + 8 * w.k.size_)
    c.run()
    gives_point(c, PLAIN, w.phase.group.p, base.times(k))


def scratch_of_generator(c: Call, w: Place) -> list[Place]:
    if c.build.setting("COMB_TEETH"):
        return [w.phase, w.number]
    if c.build.setting("ROOIJ_DIGITS"):
        return [w.phase, w.number, w.rooij_digits, w.rooij_points]
    return [w.base, *_scratch_of_multiply(w)]


@group_contract("multiply_generator", weight=1)
def multiply_generator(c: Call, w: Place) -> None:
    k = _given_scalar(c, w)
    c.overwrites(*scratch_of_generator(c, w))
    if c.build.setting("ROOIJ_DIGITS"):
        follow_terms(c, w, k)
    c.run()
    gives_point(c, PLAIN, w.phase.group.p, G.times(k))
