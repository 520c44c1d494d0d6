"""endomorphism.c: a scalar's halves, and their digits. `standards/lattice.py` has the mathematics."""

from functools import reduce

from ecgen_verify.functions.api import (
    ITSELF,
    NUMBER,
    SCALAR,
    WORDS,
    Call,
    Context,
    Cut,
    Number,
    Place,
    Term,
    all_of,
    below,
    bits,
    equal,
    part_of,
)
from ecgen_verify.functions.contracts.kernels import montgomery_factor
from ecgen_verify.functions.contracts.subgroup import HASSE
from ecgen_verify.functions.points.algebra import Linear, Point, atom
from ecgen_verify.functions.points.forms import SCALED, TABLE, ensures_finite, given_point, gives_point
from ecgen_verify.functions.points.knowledge import is_infinite, note_congruence, note_reason
from ecgen_verify.functions.points.registers import overwrites_unkept, weierstrass_contract
from ecgen_verify.functions.standards.lattice import ENDOMORPHISM, Lattice
from ecgen_verify.functions.standards.public_keys import curve_of
from ecgen_verify.group.endomorphism import endomorphism_of


def lattice_of(c: Context) -> Lattice:
    curve = curve_of(c)
    return c.memo("lattice", lambda: Lattice(curve.order, endomorphism_of(curve).eigenvalue))


@weierstrass_contract("endomorphism", proved_by=ITSELF)
def endomorphism(c: Call, s: Place) -> None:
    form, lattice = SCALED if c.build.setting("CHUDNOVSKY") else TABLE, lattice_of(c)
    point = given_point(c, form, s.q, finite=True)
    image = point.mapped(lambda _, multiple: (multiple * lattice.eigenvalue).modulo(lattice.n))
    overwrites_unkept(c, s)
    c.run()
    c.cite(ENDOMORPHISM)
    c.cite(HASSE)
    gives_point(c, form, s.q, image, kept=[2])
    ensures_finite(c, image)


# Splitting.


def halves_of(c: Context, k: Term) -> tuple[Term, Term]:
    """Those that `split` last gave for it, on this path."""
    found: dict[object, tuple[Term, Term]] = c.note("halves", dict)
    if atom(k) not in found:
        c.fail("a scalar is not split into halves")
    return found[atom(k)]


@weierstrass_contract("split")
def split(c: Call, w: Place, k: Place) -> None:
    scalars, eigenvalue, scratch = c.build.scalars, lattice_of(c).eigenvalue, w.phase.scalars
    whole = c.given(c.alias(k, scratch.spare), SCALAR)
    c.overwrites(w.number, scratch.a, scratch.halves)
    if scratch.has_("constant_copy"):
        c.overwrites(scratch.constant_copy)
    written: list[Term] = []

    def note_written(at: Cut, _: Place, length: Number, words: Place, count: Number) -> None:
        written.append(at.get(words.as_(c.build.type("sc")), SCALAR))

    c.before("words_to_bytes", note_written)
    c.run()
    second = c.result(scratch.halves[1], SCALAR)
    first = scalars.sub(whole, scalars.mul(eigenvalue, second))
    c.gives(scratch.halves[0], first, SCALAR)
    are_short = all_of(*(below(half, 1 << c.build.setting("HALF_BITS")) for half in (first, second)))
    if c.proving:
        _is_second_half(c, whole, written, second)
        c.deduce(are_short)
    c.ensures(are_short)
    if c.assuming:
        c.ensures(scalars.in_range(first))
        c.note("halves", dict[object, object])[atom(whole)] = first, second
        note_congruence(c, whole, Linear.of(first) + Linear.of(second) * eigenvalue)


def _factors(c: Context, name: str, count: int) -> list[int]:
    """What sc_mul multiplies by, when it is given these constants."""
    scalars, table = c.build.scalars, c.constant(name)
    return [c.split(scalars.mul(c.get(table[i], WORDS), scalars.inv(montgomery_factor(c)))) for i in range(count)]


def _is_second_half(c: Call, k: Term, written: list[Term], second: Term) -> None:
    """Proves that it is the y of (r0 v0 + r1 v1) / n, and that both coordinates of that point have HALF_BITS.
    `written` are the scalars that the code turned into bytes: r0, r1, and the sum over their chunks."""
    scalars, n, setting = c.build.scalars, c.build.scalars.q, c.build.setting
    width, chunks, chunk_bits = 8 * setting("HALF_BYTES"), setting("SPLIT_CHUNKS"), 8 * setting("SPLIT_CHUNK_BYTES")
    duals, weights = _factors(c, "split_duals", 2), _factors(c, "split_weights", 2 * chunks)
    basis = lattice_of(c).basis(duals)
    if basis is None:
        c.fail("split_duals are not those of a basis of the lattice")
    extent = max(map(sum, zip(*basis, strict=True)))
    c.require(extent <= 1 << setting("HALF_BITS") <= min(1 << width, n), "a half may have more than HALF_BITS")
    c.require(chunks * chunk_bits >= width, "the chunks do not cover a half")
    c.require(sum(weights) << chunk_bits <= n, "the sum over the chunks may wrap around n")
    c.require(len(written) == 3, "r0, r1 and their sum are not what is turned into bytes")
    *r, total = written
    terms, places = [], [chunk * chunk_bits for chunk in reversed(range(chunks))]
    for i, (_, y) in enumerate(basis):
        scalars.settle(c, r[i], scalars.mul(duals[i], k))
        for place, weight in zip(places, weights[i * chunks : (i + 1) * chunks], strict=True):
            c.require((weight * n - (y << place)) % (1 << width) == 0, "a weight is not y / n at its chunk's place")
            terms.append(scalars.mul(weight, part_of(r[i], place, chunk_bits)))
    scalars.settle(c, total, reduce(scalars.add, terms))
    c.require(equal(second, bits(part_of(total, 0, width), scalars.width)), "the half is not the sum's lowest bytes")


# Signed digits.


@weierstrass_contract("recode_halves")
def recode_halves(c: Call, w: Place) -> None:
    """From bit 8 of `number` come the signs of the first half's digits, and from the next whole byte the second's."""
    scalars, lattice, count = c.build.scalars, lattice_of(c), c.build.setting("WINDOW_DIGITS")
    k, starts = c.given(w.k, SCALAR), (8, 8 + 8 * -(-count // 8))
    constant = (1 - (1 << count)) * (1 + lattice.eigenvalue) % lattice.n
    c.overwrites(w.phase, w.number)
    halves: list[Term] = []
    c.after("split", lambda at, *_: halves.extend(at.get(w.phase.scalars.halves[i], SCALAR) for i in range(2)))
    c.run()
    number = c.result(w.number, NUMBER)
    if c.assuming:
        first, second = (Linear.of_bits(number, range(start, start + count)) for start in starts)
        note_congruence(c, k, whole := (first + second * lattice.eigenvalue) * 2 + constant)
        _note_partial_sums(c, lattice, number, starts[1], whole if c.follows(k != 0) else None)
        return
    c.require(len(halves) == 2, "the scalar is not split once")
    for start, half in zip(starts, halves, strict=True):
        c.require(equal(bits(part_of(number, start, count), scalars.width), half), "a half is not in its place")
    spelt = scalars.mul(2, scalars.add(halves[0], scalars.mul(lattice.eigenvalue, halves[1])))
    c.require(scalars.congruent(c, scalars.add(spelt, constant), k), "the digits do not sum to k")


def _note_partial_sums(c: Context, lattice: Lattice, number: Term, second_start: int, whole: Linear | None) -> None:
    """Tells the algebra of points which sums of the digits cannot be 0 mod n: short ones, and `whole`."""
    n = lattice.n
    # A digit is twice its bit, less 1. These turn the bit's factor into the digit's, within its own half.
    scales = pow(2, -1, n), pow(2 * lattice.eigenvalue, -1, n)

    def is_short(factor: Linear) -> bool:
        halves: tuple[list[int], list[int]] = [], []
        for monomial, weight in factor.terms.items():
            if len(monomial) > 1 or not all(each.is_bit and each.term.eq(number) for each in monomial):
                return False
            for bit in monomial:
                which = int(bit.place >= second_start)
                halves[which].append((weight * scales[which] + n // 2) % n - n // 2)
        has_only_digits = (factor.constant + sum(factor.terms.values())) % n == 0
        return has_only_digits and lattice.is_never_zero(*halves)

    def is_whole(factor: Linear) -> bool:
        return whole is not None and any((factor + whole * sign).modulo(n).known == 0 for sign in (1, -1))

    def is_finite(point: Point) -> bool:
        (base, factor), *others = point.multiples.items()
        if others or not base.killed_by_n or not (is_short(factor) or is_whole(factor)):
            return False
        return is_infinite(c, Point.named(base.term)) is False

    note_reason(c, is_finite)
