"""koblitz.c: recoding in powers of tau, and multiplying by it. `standards/koblitz.py` has the mathematics."""

from functools import reduce
from operator import add, mul

import z3

from ecgen_verify.functions.api import (
    BYTES,
    ELEMENT,
    ITSELF,
    NUMBER,
    SCALAR,
    Call,
    Context,
    Cut,
    Number,
    Place,
    Term,
    View,
    all_of,
    any_of,
    at_most,
    below,
    bits,
    equal,
    implies,
    ite,
    joined,
    known,
    part_of,
)
from ecgen_verify.functions.exact.reading import read
from ecgen_verify.functions.points.algebra import Linear, Point, atom
from ecgen_verify.functions.points.forms import PLAIN, SCALED, given_point, gives_point, seed_form
from ecgen_verify.functions.points.knowledge import is_infinite, note_congruence, note_reason
from ecgen_verify.functions.points.registers import overwrites_unkept, weierstrass_contract
from ecgen_verify.functions.points.tables import bit_of
from ecgen_verify.functions.points.tabulate import Cases, TooManyBits
from ecgen_verify.functions.standards.koblitz import FROBENIUS, Expansion, Ring, ring_of
from ecgen_verify.functions.standards.public_keys import curve_of


def _ring(c: Context) -> Ring:
    ring = ring_of(curve_of(c))
    if ring is None:
        c.fail("the code multiplies by powers of tau, but this is no Koblitz curve")
    return ring


# Numbers in limbs.


def _width(c: Context) -> int:
    return c.build.setting("TAU_LIMBS") * c.build.setting("TAU_LIMB_BITS")


class _Limbs(View):
    """The lowest comes first, and their spare bits are zeros. The value is a bit-vector."""

    def fresh(self, c: Context, place: Place, name: str) -> Term:
        return c.fresh(name, _width(c))

    def open(self, c: Context, place: Place, value: Term) -> None:
        limb_bits = c.build.setting("TAU_LIMB_BITS")
        for i in range(c.build.setting("TAU_LIMBS")):
            c.put(place[i], part_of(value, i * limb_bits, limb_bits))

    def close(self, c: Context, place: Place) -> Term:
        limb_bits = c.build.setting("TAU_LIMB_BITS")
        limbs = [c.get(place[i]) for i in reversed(range(c.build.setting("TAU_LIMBS")))]
        c.require(all_of(*(below(limb, 1 << limb_bits) for limb in limbs)), f"a limb of {place.name_} may overflow")
        return bits(joined([part_of(limb, 0, limb_bits) for limb in limbs], limb_bits), _width(c))


LIMBS: View = _Limbs()


def _limbs(c: Call, place: Place, numbers: int = 1) -> Place:
    return c.buffer(place, numbers * c.build.setting("TAU_LIMBS"))


@weierstrass_contract("limb_mask_of")
def limb_mask_of(c: Call, bit: Number) -> None:
    c.needs(equal(part_of(bit, 1, 7), 0), "the bit is 0 or 1")
    c.run()
    c.returns(ite(equal(bits(bit, 1), 1), -1, 0, 8 * c.build.layout.size(c.callee.result)))


def _is_plainly_a_mask(mask: Number) -> bool:
    """Spares the solver hundreds of questions."""
    return bool(z3.is_app_of(mask, z3.Z3_OP_ITE) and mask.arg(1).eq(bits(-1, mask.size())) and known(mask.arg(2)) == 0)


@weierstrass_contract("limbs_shift_in")
def limbs_shift_in(c: Call, total: Place, constants: Place, *masks: Number) -> None:
    total, constants, limbs = _limbs(c, total), _limbs(c, constants, 2), c.build.setting("TAU_LIMBS")
    result = c.given(total, LIMBS) * 2
    for i, mask in enumerate(masks):
        if not _is_plainly_a_mask(mask):
            c.needs(any_of(equal(mask, 0), equal(mask, -1)), "a mask is zeros or ones")
        constant = c.given(constants[i * limbs : (i + 1) * limbs], LIMBS)
        result += ite(equal(c.each_value(mask), 0), 0, constant, _width(c))
    c.overwrites(total)
    c.run()
    c.gives(total, result, LIMBS)


@weierstrass_contract("limbs_add_if")
def limbs_add_if(c: Call, total: Place, constant: Place, flag: Number) -> None:
    total, constant = _limbs(c, total), _limbs(c, constant)
    c.needs(at_most(flag, 1), "the flag is 0 or 1")
    before, addend = c.given(total, LIMBS), c.given(constant, LIMBS)
    result = ite(equal(c.each_value(flag), 1), before + addend, before)
    c.overwrites(total)
    c.run()
    c.gives(total, result, LIMBS)


@weierstrass_contract("divide_by_tau")
def divide_by_tau(c: Call, first: Place, second: Place) -> None:
    places = _limbs(c, first), _limbs(c, second)
    is_plus, *quotient = _ring(c).step(*(c.given(place, LIMBS) for place in places))
    c.overwrites(*places)
    c.run()
    c.returns(bits(is_plus, 1))
    for place, coefficient in zip(places, quotient, strict=True):
        c.gives(place, coefficient, LIMBS)


# Recoding.


def _rho(c: Context, r: list[Number]) -> list[Term]:
    """The coefficients of delta (r0 + r1 tau) / n, mod 2^width. The solver knows them only by name."""
    sorts = [z3.BitVecSort(_width(c))] * 3
    return [z3.Function(f"rho{i}", *sorts)(*(bits(each, _width(c)) for each in r)) for i in range(2)]


def _as_sum_of_bits(term: Term) -> Linear:
    """Congruent to the term, mod 2 to the power of its width."""
    operations = {z3.Z3_OP_BADD: add, z3.Z3_OP_BMUL: mul}

    def meaning(part: Term, operands: list[Linear]) -> Linear:
        if operands:
            return reduce(operations[part.kind()], operands)
        if part.kind() == z3.Z3_OP_ITE and all(map(z3.is_bv_value, part.children()[1:])):
            test, then, otherwise = part.children()
            cases = Cases(test)
            return cases.number([(then if holds else otherwise).as_long() for holds in cases.values])
        return Linear.of(part)

    return read(term, lambda part: part.children() if part.kind() in operations else [], meaning)


@weierstrass_contract("find_rho", weight=1)
def find_rho(c: Call, scratch: Place) -> None:
    ring, width = _ring(c), _width(c)
    r, places = [c.given(scratch.r[i], NUMBER) for i in range(2)], (scratch.rho0, scratch.rho1)
    c.overwrites(*places)
    c.run()
    for place, factors, coefficient in zip(places, ring.delta_times, _rho(c, r), strict=True):
        if not c.proving:
            c.gives(place, coefficient, LIMBS)
            continue
        try:
            excess = _as_sum_of_bits(c.result(place, LIMBS)) * ring.n
        except TooManyBits:
            c.fail(f"{place.name_} is not shown to be linear in the bits of r0 and r1")
        for number, factor in zip(r, factors, strict=True):
            excess -= Linear.of_bits(number, range(number.size())) * factor
        c.require(excess.modulo(1 << width).known == 0, f"{place.name_} is not that of delta (r0 + r1 tau) / n")


def _top_value(c: Context, code: Number) -> Linear:
    """The top digit with this code, mod n. The solver knows it only by name."""
    if (fixed := known(code)) is not None:
        return Linear.of(_ring(c).image(_ring(c).top_digits[fixed]))
    return Linear.of(c.build.scalars.function("top_digit", bits(code, 8)))


@weierstrass_contract("recode_tau", weight=1)
def recode_tau(c: Call, w: Place) -> None:
    """Bit i + 1 of `number` is the sign of digit i of k's expansion, and the result is the code of its top digit."""
    expansion, k = Expansion(_ring(c), c.build.setting("WINDOW_DIGITS")), c.given(w.k, SCALAR)
    c.require(expansion.fits(_width(c)), "the limbs may be too few for the coefficients of rho")
    c.require(expansion.leaves_a_top_digit, "WINDOW_DIGITS digits may leave more than a top digit")
    c.overwrites(w.phase, w.number)
    rests = _follow_divisions(c, w.phase.scalars.tau, k) if c.proving else []
    code = c.run()
    c.ensures(at_most(code, 3), "the result is the code of a top digit")
    if c.assuming:
        _note_expansion(c, expansion, k, c.result(w.number, NUMBER), code)
        return
    ring, length, number = expansion.ring, expansion.length, c.result(w.number, BYTES)
    c.require(len(rests) == length + 1, f"rho is not divided by tau {length} times")
    for i, rest in enumerate(rests[:-1]):
        c.require(equal(bit_of(number, i + 1), bits(ring.step(*rest)[0], 1)), f"digit {i} is not in its place")
    is_top = [all_of(rests[-1][0] == a, rests[-1][1] == b) for a, b in ring.top_digits]
    c.deduce(any_of(*is_top))
    c.require(all_of(*(implies(each, equal(code, i)) for i, each in enumerate(is_top))), "the top digit is wrong")


def _follow_divisions(c: Call, scratch: Place, k: Term) -> list[list[Term]]:
    """Gives a list, which comes to hold a name for what is left of k's expansion after each number of digits."""
    ring, scalars, places = _ring(c), c.build.scalars, (scratch.rho0, scratch.rho1)
    r = [scalars.mul(each % ring.n, k) for each in ring.conjugate]
    rho = _rho(c, r)
    odd_rho = [ite(bits(rho[0], 1) == 1, each, each - of_delta) for each, of_delta in zip(rho, ring.delta, strict=True)]
    rests: list[list[Term]] = []

    def has_product(at: Cut, product: Place, *_: Place) -> None:
        for each in r:
            scalars.settled(at, at.get(product, SCALAR), each)

    def name_rest(at: Cut, values: list[Term]) -> None:
        rests.append([at.fresh("rest", _width(c)) for _ in places])
        for place, value, named in zip(places, values, rests[-1], strict=True):
            at.compare(place, value, LIMBS)
            at.put(place, named, LIMBS)

    c.after("sc_mul", has_product)
    c.before("divide_by_tau", lambda at, *_: None if rests else name_rest(at, odd_rho))
    c.after("divide_by_tau", lambda at, *_: name_rest(at, list(ring.step(*rests[-1])[1:])))
    return rests


def _note_expansion(c: Context, expansion: Expansion, k: Term, number: Term, code: Term) -> None:
    """Tells the algebra of points that the digits sum to k, and which of their partial sums cannot be 0 mod n."""
    n, eigenvalue, length = expansion.ring.n, expansion.ring.eigenvalue, expansion.length
    (top,) = _top_value(c, code).terms
    signs = [frozenset([atom(number, i + 1)]) for i in range(length)]
    powers = [pow(eigenvalue, i, n) for i in range(length + 1)]
    of_signs = Linear({sign: 2 * power for sign, power in zip(signs, powers, strict=False)}) - sum(powers[:-1])
    note_congruence(c, k, (of_signs + Linear({top: powers[-1]})).modulo(n))

    def is_partial_sum(point: Point) -> bool:
        """Up to a factor: the top digit and all those below it down to some position, with a few signs reversed."""
        (base, factor), *others = point.multiples.items()
        if others or not base.killed_by_n or not factor.terms.get(top, 0) % n:
            return False
        scale = powers[-1] * pow(factor.terms[top], -1, n)
        lowest = length - sum(1 for monomial in factor.terms if monomial and monomial != top)
        if lowest < 0:
            return False
        weights = {i: factor.terms.get(signs[i], 0) * scale % n for i in range(lowest, length)}
        reversed_digits = [i for i, weight in weights.items() if weight != 2 * powers[i] % n]
        return (
            all((weights[i] + 2 * powers[i]) % n == 0 for i in reversed_digits)
            and (2 * factor.constant * scale + sum(weights.values())) % n == 0
            and expansion.is_never_a_multiple_of_delta(lowest, reversed_digits)
            and is_infinite(c, Point.named(base.term)) is False
        )

    positions = {sign: i for i, sign in enumerate(signs)}

    def is_short_run(point: Point) -> bool:
        """Up to a factor: some digits with no top digit, whatever their signs."""
        (base, factor), *others = point.multiples.items()
        monomials = [monomial for monomial in factor.terms if monomial]
        if others or not base.killed_by_n or not monomials or not all(each in positions for each in monomials):
            return False
        weights = {positions[each]: factor.terms[each] % n for each in monomials}
        lowest = min(weights)
        return (
            weights[lowest] != 0
            and all(weights[lowest] * powers[i - lowest] % n in (weight, n - weight) for i, weight in weights.items())
            and (2 * factor.constant + sum(weights.values())) % n == 0
            and expansion.ring.is_never_a_multiple_of_delta([i - lowest for i in weights])
            and is_infinite(c, Point.named(base.term)) is False
        )

    note_reason(c, is_partial_sum)
    note_reason(c, is_short_run)


# Multiplying.


@weierstrass_contract("frobenius", "frobenius_fourth", proved_by=ITSELF)
def frobenius(c: Call, s: Place) -> None:
    ring, point = _ring(c), given_point(c, SCALED, s.p)
    factor = pow(ring.eigenvalue, 4 if c.name == "frobenius_fourth" else 1, ring.n)
    overwrites_unkept(c, s)
    c.run()
    c.cite(FROBENIUS)
    gives_point(c, SCALED, s.p, point.mapped(lambda _, multiple: (multiple * factor).modulo(ring.n)))


@weierstrass_contract("frobenius_far")
def frobenius_far(c: Call, s: Place) -> None:
    """Squaring each coordinate is tau, in every system of coordinates."""
    ring, point, times = _ring(c), given_point(c, SCALED, s.p), c.build.setting("TAU_LOWER_DIGITS")
    places, factor = (s.p.x, s.p.y, s.p.z), pow(ring.eigenvalue, times, ring.n)
    powers = [c.build.field.power(c.get(place, ELEMENT), 1 << times) for place in places]
    image = point.mapped(lambda _, multiple: (multiple * factor).modulo(ring.n))
    c.overwrites(s.p)
    c.run()
    c.cite(FROBENIUS)
    if c.assuming:
        gives_point(c, SCALED, s.p, image)
        return
    for place, power in zip(places, powers, strict=True):
        c.gives(place, power, ELEMENT)


@weierstrass_contract("take_top_digit")
def take_top_digit(c: Call, s: Place, table: Place, code: Number) -> None:
    form = seed_form(c)
    places = table.seed.x, table.seed.y, *([table.seed_z] if form is SCALED else [])
    seed = given_point(c, form, places, finite=True)
    c.needs(at_most(code, 3), "the code is that of a top digit")
    multiple = _top_value(c, c.each_value(code))
    c.overwrites(s)
    c.run()
    gives_point(c, SCALED, s.p, seed.times(multiple))


@weierstrass_contract("tau_sum", weight=2)
def tau_sum(c: Call, w: Place) -> None:
    k, base = c.given(w.k, SCALAR), given_point(c, PLAIN, w.base)
    c.needs(below(0, k), "k is not 0")
    c.overwrites(w.phase, w.number, w.multiples[0])
    c.run()
    gives_point(c, SCALED, w.phase.group.p, base.times(k))
