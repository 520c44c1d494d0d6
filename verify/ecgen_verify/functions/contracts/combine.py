"""combine.c: u1 G + k Q, by whichever method the build has; and the comparison of its x with r."""

from collections.abc import Callable

from ecgen_verify.claims import Claim
from ecgen_verify.functions.api import (
    BYTES,
    NUMBER,
    SCALAR,
    Bytes,
    Call,
    Context,
    Contract,
    Loop,
    Number,
    Place,
    Term,
    Truth,
    View,
    all_of,
    any_of,
    at_most,
    below,
    bits,
    equal,
    implies,
    ite,
    wide,
)
from ecgen_verify.functions.contracts.endomorphism import halves_of, lattice_of
from ecgen_verify.functions.contracts.points import power_of_two
from ecgen_verify.functions.contracts.prepared import PREPARED, block_entries, entry_multiple
from ecgen_verify.functions.points.algebra import INFINITY, SIGNED, Atom, G, Linear, Point, atom
from ecgen_verify.functions.points.columns import POSITION_BITS, Comb, Horner, Spelling, in_bits, in_columns, in_naf
from ecgen_verify.functions.points.forms import (
    PLAIN,
    SCALED,
    TABLE,
    any_point,
    given_point,
    gives_point,
    read_point,
)
from ecgen_verify.functions.points.knowledge import Digits, is_infinite, name, note_digits, same
from ecgen_verify.functions.points.registers import group_contract, is_edwards, weierstrass_contract
from ecgen_verify.functions.points.tables import chosen_point, given_addend, given_table
from ecgen_verify.functions.standards.naf import Naf, is_digit

# One digit or column.


def _pays_doubling(c: Call, w: Place, point: Point, adds: Truth = True) -> Callable[[], Point]:
    """Before the run of a function that adds to p, if `adds`. After it, the result gives the point that it added to."""
    if not c.build.setting("DOUBLE_ADDS"):
        return lambda: point
    owed = c.given(place := w.verifier.owes_doubling)
    c.needs(at_most(owed, 1), "at most one doubling is owed")
    c.overwrites(place)
    owed = c.split(owed)
    pays = bool(owed) and c.branch(adds)

    def paid() -> Point:
        c.gives(place, owed - pays)
        return point.times(1 + pays)

    return paid


@weierstrass_contract("add_term_var")
def add_term_var(c: Call, w: Place, source: Number) -> None:
    s = w.phase.group
    first, second = given_point(c, SCALED, s.p), given_addend(c, s, c.fixed(source) != 0)
    paid = _pays_doubling(c, w, first)
    if c.proving:
        # Taking twice infinity from a point leaves it as it is.
        total = first.times(2) + second
        for zero in (first, first - second, first + second):
            c.deduce(implies(is_infinite(c, zero), name(total - zero.times(2)) == name(total)))
    c.overwrites(s)
    c.run()
    gives_point(c, SCALED, s.p, paid() + second)


class _Digits(View):
    """A byte for each digit of a non-adjacent form, which is the value."""

    def open(self, c: Context, place: Place, value: Naf) -> None:
        c.put(place, Bytes(value.length, value.digit), BYTES)

    def byte_at(self, value: Naf, index: Number) -> Term:
        return value.digit(index)

    def check(self, c: Context, place: Place, value: Naf) -> None:
        c.compare(place, Bytes(value.length, value.digit), BYTES)


@group_contract("recode_naf")
def recode_naf(c: Call, w: Place, digits: Place, k: Place, width: Number) -> None:
    naf = Naf.of(c, c.given(k, SCALAR), c.fixed(width))
    # An array whose length is a term is not spelt out byte by byte, which makes the proof much quicker.
    length = c.fresh("length", 64) if c.proving else naf.length
    c.needs(equal(length, naf.length))
    digits = c.buffer(digits, length)
    c.overwrites(w.number, digits)

    def recoded_so_far(loop: Loop) -> None:
        done, carry = (loop.result(loop.local(each)) for each in ("i", "carry"))
        loop.ensures(below(done, naf.length + naf.width), "i counts the digits")
        loop.ensures(at_most(carry, 1), "the carry is 0 or 1")
        # A turn passes at most `width` digits.
        loop.deduce(all_of(*(naf.definition_at(done + j) for j in range(naf.width))) if loop.assuming else naf.start())
        is_window = naf.window(done) == naf.bits_from(done) + bits(carry, POSITION_BITS)
        loop.ensures(implies(below(done, naf.length), is_window), "the next bits and the carry make the window")
        loop.gives(digits, Bytes(length, lambda j: ite(below(j, done), naf.digit(j), 0, 8)), BYTES)
        loop.decreases(naf.length + naf.width - done)

    c.loop(c.name, 0, recoded_so_far, overwrites=[digits])
    c.run()
    c.gives(digits, naf, _Digits())


@group_contract("add_naf_digit")
def add_naf_digit(c: Call, w: Place, which: Number, digit: Number) -> None:
    s, width, digit = w.phase.group, c.build.setting("NAF_WIDTH"), bits(digit, 8)
    is_second_half, table = divmod(c.fixed(which), c.build.setting("NAF_TABLES"))
    point, entries = given_point(c, SCALED, s.p), given_table(c, w.multiples[table], 1 << (width - 2))
    c.needs(is_digit(width, digit), "the digit is 0, or odd and small enough for the table")
    by_digit = {0: INFINITY} | {
        sign * (2 * i + 1): each.times(sign) for i, each in enumerate(entries) for sign in (1, -1)
    }
    if c.proving:
        addend = by_digit[(c.each_value(digit) + 128) % 256 - 128]
    else:
        # The same for every digit at once.
        are_multiples = (same(c, each, entries[0].times(value)) for value, each in by_digit.items())
        c.needs(all_of(*are_multiples), "the table holds the odd multiples of a point")
        addend = entries[0].times(Linear.of(atom(digit, SIGNED)))
    paid = _pays_doubling(c, w, point, adds=digit != 0)
    c.overwrites(s)
    c.run()
    gives_point(c, SCALED, s.p, paid() + addend.times(lattice_of(c).eigenvalue if is_second_half else 1))


@weierstrass_contract("add_odd_digit")
def add_odd_digit(c: Call, w: Place, digit: Number) -> None:
    s, byte = w.phase.group, bits(digit, 8)
    c.needs(is_digit(c.build.setting("ODD_WIDTH"), byte), "the digit is 0, or odd and small enough for the table")
    digit = c.each_value(digit)
    point = given_point(c, SCALED, s.p)
    addend = G.times((digit + 128) % 256 - 128 if c.proving else Linear.of(atom(byte, SIGNED)))
    paid = _pays_doubling(c, w, point, adds=digit != 0)
    c.overwrites(s)
    c.run()
    gives_point(c, SCALED, s.p, paid() + addend)


def _adds_column(c: Call, w: Place, comb: Comb, number: Place, column: Number, base: Point) -> None:
    s = w.phase.group
    point, digits = given_point(c, SCALED, s.p), c.given(number, NUMBER)
    c.needs(comb.has_column(column), "the comb has such a column")
    c.may_prefetch()
    if c.proving:
        note_digits(c, digits, Digits(range(digits.size()), 0, 2 ** digits.size() - 1, lambda m: f"the digits {m:#x}"))
    addend = base.times(comb.column(c, digits, c.each_value(column)))
    paid = _pays_doubling(c, w, point)
    c.overwrites(s)
    c.run()
    gives_point(c, SCALED, s.p, paid() + addend)


@group_contract("comb_column_var", weight=1)
def comb_column_var(c: Call, w: Place, column: Number) -> None:
    _adds_column(c, w, Comb.of_generator(c), w.verifier.number, column, G)


@weierstrass_contract("add_key_column", weight=1)
def add_key_column(c: Call, w: Place, table: Place, column: Number) -> None:
    comb = Comb.of_key(c)
    size = block_entries(comb)
    table = c.buffer(table, comb.blocks * size)
    key: Point = c.given(table, PREPARED)
    entry_bytes = table[0].size_

    def entry_at(offset: int) -> Point:
        if offset % entry_bytes or offset >= table.size_:
            c.fail("an address may lie in the key without being that of an entry", Claim.MEMORY)
        block, index = divmod(offset // entry_bytes, size)
        return key.times(entry_multiple(comb, index) << (block * comb.block_digits))

    def get(call: Call, s: Place, entry: Place) -> None:
        """It copies the entry, as its own contract says. Nothing here may write to the key."""
        call.needs(entry.pointer_.object is table.pointer_.object, "the entry is one of the key's")
        call.reads(entry)
        point = chosen_point(call, entry.pointer_.offset, entry_at)
        call.overwrites(s.q.x, s.q.y)
        call.run()
        gives_point(call, TABLE, s.q, point)

    c.instead("get", Contract(get))
    _adds_column(c, w, comb, w.number, column, key)


# The whole sum.


def _scratch_of_sums(w: Place) -> list[Place]:
    members = [(w, "multiples rooij_digits rooij_points"), (w.verifier, "naf odd_digits saved saved_z owes_doubling")]
    optional = [getattr(owner, each) for owner, names in members for each in names.split() if owner.has_(each)]
    return [w.phase, w.k, w.number, w.base, w.verifier.number, *optional]


@group_contract("combine_var", weight=1)
def combine_var(c: Call, w: Place) -> None:
    u1, k, key = c.given(w.verifier.u1, SCALAR), c.given(w.k, SCALAR), given_point(c, PLAIN, w.base)
    c.needs(is_edwards(c.build) or below(0, k), "k is not 0")
    c.overwrites(*_scratch_of_sums(w))
    if c.proving and not c.build.setting("VERIFY_SEPARATELY"):
        horner = Horner([in_bits(c, G, u1), in_bits(c, key, k)], c.build.scalars.q.bit_length())
        c.loop(c.name, 0, lambda loop: _holds_partial_sum(loop, w, horner, "i"), overwrites=[w.phase.group])
    c.run()
    gives_point(c, SCALED, w.phase.group.p, G.times(u1) + key.times(k))


def _holds_partial_sum(loop: Loop, w: Place, horner: Horner, counter: str) -> tuple[Term, Point]:
    position, p = loop.result(loop.local(counter)), w.phase.group.p
    loop.ensures(at_most(position, horner.length), f"`{counter}` is a position")
    point = any_point(loop) if loop.assuming else read_point(loop, SCALED, p)
    gives_point(loop, SCALED, p, point)
    _is_partial_sum(loop, horner, position, point, {})
    return position, point


def _is_partial_sum(loop: Loop, horner: Horner, position: Number, point: Point, meanings: dict[Atom, Linear]) -> None:
    horner.note_ends(loop)
    if loop.previous is not None:
        above, its_sum, *_ = loop.previous
        loop.prove(all_of(above != 0, equal(position, above - 1)), "a turn goes down by one position")
        horner.prove_step(loop, bits(above, POSITION_BITS) - 1, its_sum, point, meanings)
    loop.ensures(name(point) == horner.partial_sum(position), "p is the sum of the digits so far")
    loop.decreases(position)


@group_contract("interleave_var", weight=2)
def interleave_var(c: Call, w: Place, prepared: Place) -> None:
    s, setting = w.phase.group, c.build.setting
    has_comb = not (setting("VERIFY_INTERLEAVED") and c.is_null(prepared))
    if has_comb and not setting("KEY_TEETH"):
        c.needs(False, "the key is null, since the build has no comb for one")
        c.fail("the key is not null")
    u1, k = c.given(w.verifier.u1, SCALAR), c.given(w.k, SCALAR)
    key = c.given(prepared, PREPARED) if has_comb else given_point(c, PLAIN, w.base)
    odd_width = None if has_comb else setting("ODD_WIDTH") or None
    further = []
    if setting("NAF_SHORTENS"):
        further = [(given_point(c, PLAIN, w.verifier.commitment), c.given(w.verifier.multiplier, SCALAR))]
    wanted = sum((point.times(scalar) for point, scalar in further), G.times(u1) + key.times(k))
    c.overwrites(*_scratch_of_sums(w))

    def spelt(loop: Loop, base: Point, scalar: Term, comb: Comb | None, number: Place) -> list[Spelling]:
        if comb is not None:
            return [in_columns(loop, base, scalar, comb, loop.get(number, NUMBER))]
        parts, width = [(base, scalar)], odd_width if base is G else None
        if setting("NAF_SPLITS"):
            parts = list(zip((base, base.times(lattice_of(c).eigenvalue)), halves_of(loop, scalar), strict=True))
        for _, part in parts if loop.assuming else ():
            loop.deduce(Naf.of(loop, part, width).facts_at(loop.get(loop.local("position")) - 1))
        return [in_naf(loop, *part, width) for part in parts]

    def summed_so_far(loop: Loop) -> tuple[Term, Point, Term]:
        """Doublings wait: p must yet be doubled as often as `last` lies above `position`."""
        position, last = (loop.result(loop.local(each)) for each in ("position", "last"))
        of_g = Comb.of_generator(c) if setting("COMB_TEETH") and not odd_width else None
        of_key = Comb.of_key(c) if has_comb else None
        spellings = [*spelt(loop, G, u1, of_g, w.verifier.number), *spelt(loop, key, k, of_key, w.number)]
        spellings += [each for term in further for each in spelt(loop, *term, None, w.number)]
        horner = Horner(spellings, loop.split(loop.entry("position")))
        if setting("NAF_SPLITS"):
            loop.require(same(loop, horner.total, wanted), "the halves do not sum to their scalars")
            loop.deduce(name(horner.total) == name(wanted))
        loop.ensures(at_most(position, horner.length), "`position` is a position")
        loop.ensures(any_of(equal(last, 0), at_most(position, last)), "`last` is not below `position`")
        if of_g is not None:
            _is_next_column(loop, of_g, loop.result(loop.local("comb_column")), position)
        if loop.branch(all_of(equal(last, 0), below(0, position))):
            point, waiting = INFINITY, bits(0, 64)
        else:
            point = any_point(loop) if loop.assuming else read_point(loop, SCALED, s.p)
            waiting = wide(last) - wide(position)
        gives_point(loop, SCALED, s.p, point)
        total = point if loop.follows(equal(waiting, 0)) else point.times(power_of_two(c, waiting))
        meanings = {atom(power_of_two(c, 0)): Linear.of(1)}
        if loop.previous is not None:
            waited = loop.previous[-1]
            before = Linear.of(1 if loop.follows(waited == 0) else power_of_two(c, waited))
            meanings |= {atom(power_of_two(c, waited)): before, atom(power_of_two(c, waited + 1)): before * 2}
        _is_partial_sum(loop, horner, position, total, meanings)
        return position, total, waiting

    c.loop(c.name, 0, summed_so_far, overwrites=[s, *([w.verifier.owes_doubling] if setting("DOUBLE_ADDS") else [])])
    c.run()
    gives_point(c, SCALED, s.p, wanted)


def _is_next_column(loop: Loop, comb: Comb, column: Number, position: Number) -> None:
    is_highest = any_of(equal(column, comb.positions[-1]), at_most(position, column + comb.column_stride))
    is_next = all_of(comb.has_column(column), below(column, position), is_highest)
    loop.ensures(any_of(equal(position, 0), is_next), "`comb_column` is the highest column below `position`")
