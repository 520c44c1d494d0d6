"""The ladders: their formulas as callers see them, which `group/ladders.py` proves, and the loop over them."""

from dataclasses import dataclass, replace
from functools import partial

import z3

from ecgen_verify.functions.api import (
    BYTES,
    ELEMENT,
    ITSELF,
    Bytes,
    Call,
    Context,
    Description,
    Loop,
    Number,
    Place,
    Truth,
    all_of,
    any_of,
    as_flag,
    at_most,
    below,
    bits,
    equal,
)
from ecgen_verify.functions.points.algebra import Linear, Point
from ecgen_verify.functions.points.forms import PLAIN, Element, any_element, any_point, given_point, gives_point
from ecgen_verify.functions.points.knowledge import (
    note_finite,
    note_reason,
    order,
    prove_finite,
    same,
)
from ecgen_verify.functions.points.ladders import (
    State,
    gives_state,
    has_slope,
    is_x_only,
    new_slope,
    new_state,
    read_state,
)
from ecgen_verify.functions.points.registers import overwrites_unkept, weierstrass_contract
from ecgen_verify.functions.points.search import holds_multiple
from ecgen_verify.functions.points.tables import bit_of, flag_as_sum, fork_on_flags
from ecgen_verify.group.signatures import KEEPS


def _either(first: Linear, second: Linear) -> Linear:
    """The exclusive or of two flags."""
    return first + second - first * second * 2


@weierstrass_contract("ladder_start", proved_by=ITSELF)
def start(c: Call, s: Place, base: Place) -> None:
    point = given_point(c, PLAIN, base, any_order=is_x_only(c))
    prove_finite(c, point.times(2), "twice the ladder's base")
    overwrites_unkept(c, s)
    c.run()
    gives_state(c, s, State(point, Linear.of(0 if is_x_only(c) else 1), slope=new_slope(c), is_start=True))


@weierstrass_contract("ladder_start_at_two", proved_by=ITSELF)
def start_at_two(c: Call, s: Place) -> None:
    state, flag = read_state(c, s), c.given(s.flag)
    c.needs(state.is_start, "the ladder has just been started")
    c.needs(at_most(flag, 1), "the flag is 0 or 1")
    prove_finite(c, state.base.times(3), "three times the ladder's base")
    overwrites_unkept(c, s)
    c.run()
    gives_state(c, s, State(state.base, Linear.of(flag) + 1))


@weierstrass_contract("ladder_swap", proved_by=ITSELF)
def swap(c: Call, s: Place) -> None:
    state, flag = read_state(c, s), flag_as_sum(c, c.given(s.flag))
    overwrites_unkept(c, s)
    c.run()
    gives_state(c, s, replace(state, exchanged=_either(state.exchanged, flag), is_start=False), KEEPS[c.name])


def _step(c: Call, s: Place, doubles_q: Linear, swaps: bool) -> None:
    state = read_state(c, s)
    if not is_x_only(c):
        # The co-Z step needs two finite points that differ in x. The x-only step holds for every m.
        for multiple, words in ((state.m, "m"), (state.m + 1, "m + 1"), (state.m * 2 + 1, "2m + 1")):
            prove_finite(c, state.base.times(multiple), f"in a step of the ladder, {words} times the base")
    overwrites_unkept(c, s)
    c.run()
    bit = _either(state.exchanged, doubles_q)
    gives_state(c, s, State(state.base, state.m * 2 + bit, bit if swaps else state.exchanged, new_slope(c)))


@weierstrass_contract("ladder_rung", proved_by=ITSELF)
def rung(c: Call, s: Place) -> None:
    _step(c, s, flag_as_sum(c, c.given(s.flag)), swaps=True)


@weierstrass_contract("ladder_step", proved_by=ITSELF)
def step(c: Call, s: Place, total: Place, doubled: Place) -> None:
    def is_at(place: Place, register: Place) -> Truth:
        here, there = place.pointer_, register.pointer_
        return here.object is there.object and equal(here.offset, there.offset)

    doubles_p, doubles_q = (all_of(is_at(doubled, a), is_at(total, b)) for a, b in ((s.p, s.q), (s.q, s.p)))
    c.needs(any_of(doubles_p, doubles_q), "the step's two points are p and q")
    _step(c, s, flag_as_sum(c, as_flag(doubles_q, 1)), swaps=False)


def _three_x(c: Call, base: Place) -> Element:
    return c.build.field.mul(c.build.field.constant(3 % c.build.folder.field.p), c.given(base.x, ELEMENT))


@weierstrass_contract("ladder_divisor", proved_by=ITSELF)
def divisor(c: Call, s: Place, base: Place) -> None:
    given_point(c, PLAIN, base)
    three_x = _three_x(c, base)
    overwrites_unkept(c, s)
    c.run()
    c.gives(s.t[0], three_x, ELEMENT)


@weierstrass_contract("ladder_recover", "ladder_recover_at_zero", proved_by=ITSELF)
def recover(c: Call, s: Place, base: Place) -> None:
    state, point = read_state(c, s), given_point(c, PLAIN, base)
    c.needs(same(c, state.base, point), "the base is the one that the ladder started from")
    c.needs(state.exchanged.known == 0, "p and q are not exchanged")
    prove_finite(c, point.times(state.m), "the ladder's result")
    prove_finite(c, point.times(state.m + 1), "the ladder's result plus the base")
    suits = True
    if not is_x_only(c):
        # Where 3x = 0 the formula also needs a to be non-zero. It is, or else the base would have order 3.
        prove_finite(c, point.times(3), "three times the ladder's base")
        c.needs(has_slope(c, s, state), "t[2] holds the slope of the ladder's line")
        suits = c.branch(_three_x(c, base) == 0) == (c.name == "ladder_recover_at_zero")
    overwrites_unkept(c, s)
    c.run()
    if suits:
        gives_point(c, PLAIN, s.p, point.times(state.m))
    else:  # a formula has no branch, so it writes the same registers whatever they then mean
        for place in (s.p.x, s.p.y):
            c.gives(place, any_element(c), ELEMENT)


@dataclass
class _Climb:
    """The loop of `ladder_run`: the state is that for m = number >> bits, with p and q exchanged if `swapped`."""

    s: Place
    base: Point
    digits: Bytes
    count: int
    span: tuple[int, int] | None  # of the number, where it matters
    m: Linear  # at the head of the turn; at first, on entry
    left: Number = None  # `bits`, at the head of the turn

    def invariant(self, loop: Loop) -> None:
        left = loop.result(loop.local("bits"))
        swapped = 0 if loop.build.setting("LADDER_BY_ADDRESS") else loop.result(loop.local("swapped"))
        loop.ensures(all_of(at_most(left, self.count), at_most(swapped, 1)))
        loop.decreases(left)
        has_stepped, exchanged = loop.branch(below(left, self.count)), loop.split(swapped)
        if loop.assuming:
            self.left, self.m = left, Linear.of(loop.fresh("m", 8 * self.digits.length))
            slope = new_slope(loop) if has_stepped else None
            gives_state(loop, self.s, State(self.base, self.m, Linear.of(exchanged), slope))
            note_reason(loop, partial(self._shows_finite, loop))
        elif self.left is None:
            loop.ensures(not has_stepped, "it starts at the top bit")
            self.check(loop, self.m, exchanged, with_slope=False)
        else:
            loop.ensures(all_of(left == self.left - 1, self.left != 0), "it goes on to the next bit")
            self.check(loop, self.m * 2 + loop.split(bit_of(self.digits, left)), exchanged, with_slope=True)

    def check(self, c: Description, m: Linear, exchanged: int, with_slope: bool) -> None:
        state = read_state(c, self.s)
        c.ensures(state.base is self.base and state.m.terms == m.terms, "the state is that for the bits so far")
        c.ensures(state.exchanged.known == exchanged, "p and q are the right way round")
        c.ensures(not with_slope or is_x_only(c) or has_slope(c, self.s, state), "t[2] holds the ladder's slope")

    def _shows_finite(self, c: Context, point: Point) -> bool:
        """a m + b times the base is, if its range holds no multiple of n for any m that a step starts from."""
        if self.span is None or point.multiples.keys() != self.base.multiples.keys():
            return False
        (factor,), (monomial,), n = point.multiples.values(), self.m.terms, order(c)
        a = factor.terms.get(monomial, 0)
        if (factor - self.m * a).known is None or not c.follows(self.left != 0):
            return False
        ranges = (sorted(a * (end >> left) + factor.constant for end in self.span) for left in range(1, self.count + 1))
        return not any(holds_multiple(least, greatest, n) for least, greatest in ranges)


@weierstrass_contract("ladder_run")
def run(c: Call, w: Place, count: Number) -> None:
    s, n, count = w.phase.group, order(c), c.fixed(count)
    digits = c.given(w.number, BYTES)
    number = bits(digits.number(), 8 * digits.length)
    span = None if is_x_only(c) else (n + 1, n + n // 2)
    if span:
        c.needs(all_of(at_most(span[0], number), at_most(number, span[1])), "the number is between n and 3n/2")
    top = Linear.of(z3.LShR(number, count))
    climb = _Climb(s, _given_run_state(c, s, top), digits, count, span, top)
    c.overwrites(s)
    if c.proving:
        fork_on_flags(c)
        c.loop("ladder_run", 0, climb.invariant, overwrites=[s])
    c.run()
    if c.assuming:
        gives_state(c, s, State(climb.base, Linear.of(number), slope=new_slope(c)))
    else:
        c.ensures(climb.left is not None and climb.left == 0, "every bit is read")
        climb.check(c, climb.m, exchanged=0, with_slope=True)


def _given_run_state(c: Call, s: Place, m: Linear) -> Point:
    """The state for m. Returns its base, which in a proof is any that `ladder_start` takes."""
    if c.proving:
        base = any_point(c, killed_by_n=not is_x_only(c))
        note_finite(c, base)
        for place, element in new_state(c, s, State(base, m)):
            c.holds(place, element, ELEMENT)
        return base
    state = read_state(c, s)
    c.needs(state.exchanged.known == 0, "p and q are not exchanged")
    c.needs((state.m - m).as_term() == 0, "the ladder's state is that for the top of `number`")
    return state.base
