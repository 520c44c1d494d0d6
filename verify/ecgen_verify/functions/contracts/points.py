"""Sums with no exception, signed digits, and tables made at run time. Mere copies are executed."""

from collections.abc import Callable, Sequence

import z3

from ecgen_verify.functions.api import (
    BYTES,
    ELEMENT,
    NUMBER,
    SCALAR,
    WORDS,
    Call,
    Context,
    Cut,
    Loop,
    Number,
    Place,
    Term,
    all_of,
    as_flag,
    at_most,
    below,
    bits,
    contract,
    implies,
    known,
)
from ecgen_verify.functions.contracts.formulas import gives_factors_of_weight, weight
from ecgen_verify.functions.points.algebra import Linear, Point
from ecgen_verify.functions.points.forms import (
    NIELS,
    SCALED,
    TABLE,
    any_element,
    given_point,
    gives_point,
    point_of,
    recall_z,
    record,
    seed_form,
)
from ecgen_verify.functions.points.knowledge import Digits, name, note_congruence, note_digits, order
from ecgen_verify.functions.points.registers import accumulator, scratch, weierstrass_contract
from ecgen_verify.functions.points.tables import (
    addend_places,
    bit_of,
    chosen_point,
    comb_entry_bytes,
    constant_entry,
    flag_as_sum,
    given_addend,
    given_table,
    gives_entry_as_addend,
    gives_table,
    in_this_case,
    scaled_entry,
    signed_index,
)
from ecgen_verify.group.signatures import Form, moves


@contract("is_zero")
def is_zero(c: Call, s: Place, a: Place) -> None:
    element = c.given(a, ELEMENT)
    recall_z(c, element)
    c.overwrites(s.flag)
    c.run()
    c.returns(as_flag(element == 0, 8))


@contract("fe_fetch")
def fe_fetch(c: Call, to: Place, source: Place) -> None:
    """A copy of every word is a copy of the element."""
    view = WORDS if c.proving else ELEMENT
    value = c.given(source, view)
    c.overwrites(to)
    c.run()
    c.gives(to, value, view)


def _elements_of(entry: Place) -> list[Place]:
    return [getattr(entry, each) for each in "xyz" if entry.has_(each)]


def _copies_entry(c: Call, to: Sequence[Place], entry: Place) -> None:
    """Whatever the words stand for, their copy does. An entry of the comb stays one sum, whichever it is."""
    form = NIELS if entry.has_("z") else TABLE
    c.overwrites(*to)
    c.reads(entry)
    if (point := constant_entry(c, entry, form)) is not None:
        c.run()
        gives_point(c, form, to, point)
        return
    elements = [c.get(each, ELEMENT) for each in _elements_of(entry)]
    c.run()
    for place, element in zip(to, elements, strict=True):
        c.gives(place, element, ELEMENT)


@contract("get", "get_niels")
def get(c: Call, s: Place, entry: Place) -> None:
    sources = _elements_of(entry)
    for source in sources if c.proving else ():
        c.given(source, ELEMENT)
    _copies_entry(c, _elements_of(s.q)[: len(sources)], entry)


def _scans(c: Call, to: Sequence[Place], table: Place, count: Number, index: Number) -> None:
    """It is proved for any words, and so holds for those of elements."""
    count = c.fixed(count)
    table = c.buffer(table, count)
    c.needs(below(index, count), "the index is in the table")
    if not c.proving:
        c.reads(table)
        if table.pointer_.object.writable:  # every entry is read, so each must have a value
            c.needs(all(c.machine.cells(table.pointer_, table.size_)), "the table is full")
        _copies_entry(c, to, table[index])
        return
    entries = [[c.given(each, WORDS) for each in _elements_of(table[i])] for i in range(count)]
    c.overwrites(*to)
    c.run()
    found = z3.Concat(*(c.result(each, WORDS) for each in to))
    for i, entry in enumerate(entries):
        # With the index put in, the masks fold away.
        at_i = z3.substitute(found, (index, bits(i, index.size())))
        c.require(at_i == z3.Concat(*entry), f"the result is not entry {i} when that is the index")


@contract("scan", weight=1)
def scan(c: Call, x: Place, y: Place, table: Place, count: Number, index: Number) -> None:
    _scans(c, (x, y), table, count, index)


@contract("scan_points", weight=1)
def scan_points(c: Call, to: Place, table: Place, count: Number, index: Number) -> None:
    _scans(c, _elements_of(to), table, count, index)


def _form_to_negate(c: Call, s: Place) -> Form:
    if c.name == "multiple_negate_if":
        return SCALED
    forms = [move.needs.form for move in moves("negate", c.build.setting)]
    if c.proving:
        return forms[c.choose(len(forms))]
    return TABLE if point_of(c, TABLE, [c.get(s.q.x, ELEMENT), c.get(s.q.y, ELEMENT)]) else forms[-1]


def _follow_slope_in_words(c: Call, s: Place, form: Form, point: Point) -> Callable[[], None]:
    """For code that works on the words itself; call the result after it. In a binary field the stored form of a sum is
    the exclusive or of the stored forms. The slope x + y/x of a point's negative is greater by 1, which scaled is z."""
    x, *z = (c.get(place, ELEMENT) for place in ([s.q.x, s.q.z] if form is SCALED else [s.q.x]))
    if form is TABLE:
        c.compare(c.constant("one"), 1, ELEMENT)
    words, unit = c.get(s.q.y, WORDS), c.get(s.q.z if form is SCALED else c.constant("one"), WORDS)

    def read_slope() -> None:
        if (c.peek(s.q.y) or [None])[0] is ELEMENT:
            return
        for change, result in ((0, point), (unit, -point)):
            if c.follows(c.get(s.q.y, WORDS) == words ^ change):
                c.put(s.q.y, slope := any_element(c), ELEMENT)
                record(c, form, (x, slope, *z), result)
                return

    return read_slope


@weierstrass_contract("negate_if", "negate_if_var", "multiple_negate_if")
def negate_if(c: Call, s: Place, negative: Number) -> None:
    form = _form_to_negate(c, s)
    point = given_point(c, form, s.q, finite=True)
    if c.proving:
        c.needs(at_most(negative, 1), "the flag is 0 or 1")
    sign = flag_as_sum(c, c.split(negative) if c.proving else negative) * -2 + 1
    c.overwrites(s.q.x, s.q.y, *scratch(s))
    has_slope = c.proving and form in (TABLE, SCALED) and c.build.setting("LAMBDA")
    read_slope = _follow_slope_in_words(c, s, form, point) if has_slope else None
    c.run()
    if read_slope:
        read_slope()
    gives_point(c, form, s.q, point.times(sign), kept=[2])


def power_of_two(c: Context, count: Number) -> Term:
    """2^count mod n, of which the solver knows nothing."""
    return c.build.scalars.function("power_of_two", bits(count, 64))


@contract("double_times")
def double_times(c: Call, s: Place, count: Number) -> None:
    point = given_point(c, SCALED, s.p)
    c.overwrites(*(frame := [*accumulator(s), *scratch(s)]))

    def doubled_so_far(loop: Loop) -> None:
        left = loop.result(loop.local("count"))
        loop.ensures(at_most(left, count))
        done = bits(count - left, 64)
        so_far = point.times(power_of_two(c, done))
        # What a power of two is.
        loop.deduce(implies(done == 0, name(so_far) == name(point)))
        if loop.assuming:
            loop.deduce(name(so_far.times(2)) == name(point.times(power_of_two(c, done + 1))))
        gives_point(loop, SCALED, s.p, so_far)
        if c.build.setting("MODIFIED") and loop.branch(left != 0):
            if c.build.has("factor_weight"):
                gives_factors_of_weight(loop, s)
            else:
                loop.gives(s.t[3], weight(loop, s), ELEMENT)
        loop.decreases(left)

    c.loop("double_times", 0, doubled_so_far, overwrites=frame)
    c.run()
    gives_point(c, SCALED, s.p, point.times(power_of_two(c, count) if (fixed := known(count)) is None else 1 << fixed))


@contract("add_guarded", "add_var")
def add_any(c: Call, s: Place, source: Number) -> None:
    has_z = c.fixed(source) != 0
    first, second = given_point(c, SCALED, s.p), given_addend(c, s, has_z)
    c.overwrites(*accumulator(s), *scratch(s), *([s.q] if c.name == "add_guarded" else []))
    c.run()
    gives_point(c, SCALED, s.p, first + second)


@contract("recode_signs")
def recode_signs(c: Call, number: Place, k: Place, count: Number) -> None:
    """Where bits 1 to `count` spell M, the digits sum to 2M + 1 - 2^count. That is k if k is odd, else k - n."""
    n, count, number = order(c), c.fixed(count), c.buffer(number, c.build.setting("NUMBER_BYTES"))
    scalar = c.given(k, SCALAR)
    c.needs(n < 1 << count, "there are enough digits")
    c.overwrites(number)
    if c.proving:
        c.branch(bits(scalar, 1) == 1)  # the solver is quicker for each parity apart
    c.run()
    recoded = c.result(number, NUMBER)
    half, is_odd = bits(z3.LShR(bits(scalar, k.size_ * 8), 1), count), bits(scalar, 1) == 1
    from_odd, from_even = 1 << (count - 1), ((1 << count) - n - 1) // 2
    offset = z3.If(is_odd, z3.BitVecVal(from_odd, count), z3.BitVecVal(from_even, count))
    c.ensures(z3.Extract(count, 1, recoded) == half + offset, "the digits sum to k or k - n")
    if c.assuming:
        # The same, in the terms that sums of points are in.
        places = range(1, count + 1)
        note_congruence(c, scalar, Linear.of_bits(recoded, places) * 2 + (1 - (1 << count)))
        low, high = from_even + c.follows(scalar != 0), from_odd + (n - 2) // 2
        note_digits(c, recoded, Digits(places, low, high, lambda m: f"k = {(2 * m + 1 - (1 << count)) % n:#x}"))


def _needs_teeth(c: Call, top: Number, teeth: int, stride: int) -> None:
    lowest, end = (teeth - 1) * stride, 8 * c.build.setting("NUMBER_BYTES") - 1
    c.needs(all_of(at_most(lowest, top), below(top, end)), "the teeth are digits of the number")


@contract("signed_index")
def index_of_teeth(c: Call, number: Place, top: Number, teeth: Number, stride: Number) -> None:
    teeth, stride = c.fixed(teeth), c.fixed(stride)
    length = c.build.setting("NUMBER_BYTES")
    if c.proving:  # behind a name, the bytes are a function of their index, which spares the solver a long choice
        length, exact = c.fresh("length", 64), length
        c.needs(length == exact)
    digits = c.given(c.buffer(number, length), BYTES)
    c.needs(1 <= teeth <= 9, "an index fits a byte")
    _needs_teeth(c, top, teeth, stride)
    c.run()
    c.returns(in_this_case(c, signed_index(digits, top, teeth, stride)))


@contract("entry_offset")
def entry_offset(c: Call, index: Number) -> None:
    c.run()
    c.returns(bits(index, c.build.model.size_bits) * comb_entry_bytes(c))


@contract("multiples_normalize")
def normalize(c: Call, s: Place, table: Place, count: Number) -> None:
    entries = range(c.fixed(count))
    points = [given_point(c, SCALED, scaled_entry(table, i), finite=True) for i in entries]
    every_z = [c.get(table.z[i], ELEMENT) for i in entries]
    c.overwrites(s.p, *scratch(s), table.xy[: len(entries)], table.extra)

    def has_inverse(at: Cut, _: Place) -> None:
        for z in every_z:
            recall_z(at, z)
            at.deduce(c.build.field.in_range(z))
        inverse = c.build.field.inv(at.get(s.p.z, ELEMENT))
        c.build.field.settle(at, at.get(s.t[0], ELEMENT), inverse, nonzero=every_z)

    c.before("unscale", has_inverse)
    c.run()
    for i, point in enumerate(points):
        gives_point(c, TABLE, table.xy[i], point)


@contract("odd_multiples")
def odd_multiples(c: Call, s: Place, table: Place, count: Number) -> None:
    count = c.fixed(count)
    seed = given_point(c, seed_form(c), s.q, finite=True)
    c.overwrites(s, table)
    c.run()
    gives_table(c, table, [seed.times(2 * i + 1) for i in range(count)])


@contract("window_get", "window_get_into")
def window_get(c: Call, w: Place, top: Number, *into: Place) -> None:
    s, teeth = into[0] if into else w.phase.group, c.build.setting("WINDOW_TEETH")
    digits, table, count = c.given(w.number, BYTES), w.multiples[0], 1 << (teeth - 1)
    if into:
        entries = [given_point(c, SCALED, table.points[i], finite=True) for i in range(count)]
    else:
        entries = given_table(c, table, count)
    _needs_teeth(c, top, teeth, 1)
    index_and_sign = z3.Concat(signed_index(digits, top, teeth, 1), bit_of(digits, top + 1))
    point = chosen_point(c, index_and_sign, lambda each: entries[each >> 1] if each & 1 else -entries[each >> 1])
    c.overwrites(*addend_places(s), *scratch(s))
    c.run()
    gives_entry_as_addend(c, s, point)
