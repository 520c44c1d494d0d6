"""A scalar as a sum over positions, of 2^position times what stands there: a bit, a digit, or a column of a comb."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import z3

from ecgen_verify.functions.api import Context, Number, Term, Truth, all_of, at_most, below, bits, equal, known
from ecgen_verify.functions.points.algebra import INFINITY, POINT, SIGNED, Atom, Linear, Point, atom
from ecgen_verify.functions.points.knowledge import name, same
from ecgen_verify.functions.standards.naf import Naf

POSITION_BITS = 16


@dataclass(frozen=True)
class Comb:
    """Signed digits, in which bit i + 1 of a number is the sign of digit i. A column is named by its lowest digit."""

    teeth: int
    columns: int
    blocks: int
    tooth_stride: int
    column_stride: int

    @staticmethod
    def of_generator(c: Context) -> "Comb":
        keys = "TEETH", "COLUMNS", "BLOCKS", "TOOTH_STRIDE", "COLUMN_STRIDE"
        return Comb(*(c.build.setting(f"COMB_{key}") for key in keys))

    @staticmethod
    def of_key(c: Context) -> "Comb":
        teeth, columns, blocks = (c.build.setting(f"KEY_{key}") for key in ("TEETH", "COLUMNS", "BLOCKS"))
        return Comb(teeth, columns, blocks, tooth_stride=columns, column_stride=1)

    @property
    def block_digits(self) -> int:
        return self.teeth * self.columns

    @property
    def positions(self) -> range:
        return range(0, self.columns * self.column_stride, self.column_stride)

    def has_column(self, position: Number) -> Truth:
        position = bits(position, max(POSITION_BITS, 0 if isinstance(position, int) else position.size()))
        is_in_step = z3.URem(bits(position, POSITION_BITS), self.column_stride) == 0
        return all_of(at_most(position, self.positions[-1]), is_in_step)

    def column(self, c: Context, number: Term, position: Number) -> Linear:
        """The sum of its digits, over 2^position, mod n. The solver knows it only by name."""
        if (fixed := known(position)) is None:
            return Linear.of(self.column_term(c, number, position))
        offsets = [
            block * self.block_digits + tooth * self.tooth_stride
            for block in range(self.blocks)
            for tooth in range(self.teeth)
        ]
        digits = ((Linear.of(atom(number, fixed + offset + 1)) * 2 - 1) * (1 << offset) for offset in offsets)
        return sum(digits, Linear.of(0))

    def column_term(self, c: Context, number: Term, position: Number) -> Term:
        return c.build.scalars.function(f"column of {self}", number, bits(position, POSITION_BITS))


@dataclass(frozen=True)
class Spelling:
    """Of a multiple of a point, in the positions below `length`. `at` gives None where nothing stands."""

    base: Point
    scalar: Term
    length: int
    at: Callable[[Term], Atom | None]


def in_bits(c: Context, base: Point, scalar: Term) -> Spelling:
    """The scalar is below n."""

    def bit(position: Term) -> Atom | None:
        is_set = z3.Extract(0, 0, z3.LShR(bits(scalar, width), bits(position, width))) == 1
        return atom(bits(1, 1)) if c.branch(is_set) else None

    width = max(scalar.size(), POSITION_BITS)
    return Spelling(base, scalar, c.build.scalars.q.bit_length(), bit)


def in_naf(c: Context, base: Point, scalar: Term, width: int | None = None) -> Spelling:
    """The scalar is below n."""
    naf = Naf.of(c, scalar, width)
    if naf.length <= c.build.scalars.q.bit_length():
        c.require(below(scalar, 1 << (naf.length - 1)), "a scalar has too many bits for its non-adjacent form")
    return Spelling(base, scalar, naf.length, lambda position: atom(naf.digit(position), SIGNED))


def in_columns(c: Context, base: Point, scalar: Term, comb: Comb, number: Term) -> Spelling:
    """Proves that the number's digits sum to the scalar."""
    columns = (comb.column(c, number, position) * (1 << position) for position in comb.positions)
    total = c.memo((comb, atom(number)), lambda: sum(columns, Linear.of(0)))
    c.require(same(c, base.times(total), base.times(scalar)), "a comb's columns do not sum to its scalar")

    def column(position: Term) -> Atom | None:
        return atom(comb.column_term(c, number, position)) if c.branch(comb.has_column(position)) else None

    return Spelling(base, scalar, comb.positions[-1] + 1, column)


class Horner:
    """Horner's rule for a sum of multiples. The partial sum at a position is twice the one above, plus what stands
    there. The solver knows the partial sums only by name."""

    def __init__(self, spellings: Sequence[Spelling], length: int) -> None:
        self.spellings, self.length = spellings, length

    def partial_sum(self, position: Number) -> Term:
        return z3.Function("partial_sum", z3.BitVecSort(POSITION_BITS), POINT)(bits(position, POSITION_BITS))

    @property
    def total(self) -> Point:
        return sum((each.base.times(each.scalar) for each in self.spellings), INFINITY)

    def note_ends(self, c: Context) -> None:
        c.require(all(each.length <= self.length for each in self.spellings), "a scalar has too many digits")
        c.deduce(all_of(self.partial_sum(self.length) == name(INFINITY), self.partial_sum(0) == name(self.total)))

    def prove_step(self, c: Context, position: Term, above: Point, now: Point, meanings: dict[Atom, Linear]) -> None:
        """Proves that `now` is the partial sum at the position, if `above` is the one above it.
        `meanings` are further facts, which the caller has established."""
        difference, meanings = now - above.times(2), dict(meanings)
        for spelling in self.spellings:
            if (digit := spelling.at(position)) is not None:
                is_zero = c.follows(digit.term == 0)
                meanings[digit] = Linear.of(0 if is_zero else digit.term if z3.is_bv_value(digit.term) else digit)
                difference -= spelling.base.times(meanings[digit])
        c.require(same(c, _in_terms_of(c, difference, meanings), INFINITY), "the sum gains the wrong points here")
        c.deduce(z3.Implies(self.partial_sum(position + 1) == name(above), self.partial_sum(position) == name(now)))


def _in_terms_of(c: Context, point: Point, meanings: dict[Atom, Linear]) -> Point:
    """Replaces each atom that the solver shows to equal one with a meaning."""

    def equals(a: Atom, b: Atom) -> bool:
        return a.place == b.place and a.term.size() == b.term.size() and c.follows(equal(a.term, b.term))

    atoms = {each for factor in point.multiples.values() for each in factor.atoms}
    found: dict[Atom, Linear] = {}
    for each in sorted(atoms, key=lambda each: each.serial):
        if (match := next((other for other in meanings if equals(each, other)), None)) is not None:
            found[each] = meanings[match]
    return point.mapped(lambda _, factor: factor.replaced(found))
