"""Addends, tables made at run time, and the signed digits that choose an entry."""

from collections.abc import Callable, Sequence
from contextlib import suppress

import z3

from ecgen_verify.claims import Claim
from ecgen_verify.functions.api import ELEMENT, Bytes, Call, Context, Description, Number, Place, bits, joined, known
from ecgen_verify.functions.points.algebra import Linear, Point
from ecgen_verify.functions.points.constants import comb_points, odd_points
from ecgen_verify.functions.points.forms import NIELS, SCALED, TABLE, Element, ensures_finite, given_point, gives_point
from ecgen_verify.functions.points.registers import is_edwards
from ecgen_verify.functions.points.tabulate import Cases, TooManyBits
from ecgen_verify.group.signatures import Form

_BY_CASES = "by cases"


def fork_on_flags(c: Context) -> None:
    """From here on, a choice by a few bits forks this path, where otherwise it would give one sum in those bits."""
    c.ghost[_BY_CASES] = True


def chosen_point(c: Call, selector: Number, point_for: Callable[[int], Point]) -> Point:
    """A point that a few bits choose. A contract is proved for each choice apart. A caller gets them as one sum."""
    if c.proving:
        fork_on_flags(c)
    if _BY_CASES in c.ghost or known(selector) is not None:
        return point_for(c.split(selector))
    try:
        cases = Cases(selector)
    except TooManyBits:
        return point_for(c.split(selector))
    points = {value: point_for(value) for value in set(cases.values)}
    return cases.point([points[value] for value in cases.values])


def in_this_case(c: Call, number: Number) -> Number:
    """Its value, on a path that forks on flags. All that follows from it is then known too."""
    return c.split(number) if _BY_CASES in c.ghost else number


def comb_entry_bytes(c: Context) -> int:
    return c.build.layout.size(c.build.type("point" if c.build.setting("COMB_NIELS") else "affine"))


def constant_entry(c: Call, entry: Place, form: Form = TABLE) -> Point | None:
    """The point, if this place is an entry of a table in ROM, in this form. A few digits may decide which."""
    pointer = entry.pointer_
    tables = {"comb_table": comb_points, "odd_table": odd_points}
    table = next(
        (each for each in tables if c.build.has(each) and pointer.object is c.constant(each).pointer_.object), None
    )
    if table is None:
        return None
    if entry.size_ != (size := comb_entry_bytes(c)) or (form is NIELS) != bool(c.build.setting("COMB_NIELS")):
        return None
    points = tables[table](c)

    def point_at(offset: int) -> Point:
        if offset % size or offset >= size * len(points):
            c.fail(f"an address may lie in {table} without being that of an entry", Claim.MEMORY)
        return points[offset // size]

    return chosen_point(c, pointer.offset, point_at)


def bit_of(number: Bytes, place: Number) -> z3.BitVecRef:
    """One bit of a big-endian number. Bit 0 is the lowest."""
    if (fixed := known(place)) is not None:
        return z3.Extract(fixed % 8, fixed % 8, bits(number[number.length - 1 - fixed // 8], 8))
    byte = bits(number[number.length - 1 - z3.LShR(bits(place, 64), 3)], 8)
    return z3.Extract(0, 0, z3.LShR(byte, bits(place, 8) & 7))


def signed_index(number: Bytes, top: Number, teeth: int, stride: int) -> z3.BitVecRef:
    """A bit for each tooth below the top one, which is set if their signs agree. Bit i + 1 is digit i's sign."""
    first, *lower = (bit_of(number, top + 1 - tooth * stride) for tooth in range(teeth))
    agreements = [~(each ^ first) for each in lower]
    return bits(joined(agreements, 1), 8)


def _beside_z(c: Context, z: Element) -> tuple[Element, Element]:
    """What an addition reads beside an entry's z: its square and cube, or in lambda coordinates nothing new."""
    field = c.build.field
    return (z, z) if c.build.setting("LAMBDA") else (field.mul(z, z), field.mul(field.mul(z, z), z))


def edwards_addend(s: Place) -> tuple[Place, ...]:
    return s.q.x, s.q.y, s.q.z, s.dt


def _edwards_entry(table: Place, i: int) -> tuple[Place, ...]:
    return table.xy[i].x, table.xy[i].y, table.zt[i].x, table.zt[i].y


def given_addend(c: Call, s: Place, has_z: bool, *, any_order: bool = False) -> Point:
    """A finite q, in the form of its `source`."""
    if has_z and is_edwards(c.build):
        return given_point(c, SCALED, edwards_addend(s))
    point = given_point(c, SCALED if has_z else TABLE, s.q, finite=True, any_order=any_order)
    if has_z and s.has_("zz"):
        for place, power in zip((s.zz, s.zzz), _beside_z(c, c.get(s.q.z, ELEMENT)), strict=True):
            c.holds(place, power, ELEMENT)
    return point


def addend_places(s: Place) -> list[Place]:
    return [s.q, *(getattr(s, name) for name in ("zz", "zzz", "dt") if s.has_(name))]


def gives_addend_with_z(c: Description, s: Place, point: Point) -> None:
    gives_point(c, SCALED, s.q, point)
    ensures_finite(c, point)
    if s.has_("zz"):
        for place, power in zip((s.zz, s.zzz), _beside_z(c, c.get(s.q.z, ELEMENT)), strict=True):
            c.gives(place, power, ELEMENT)


def gives_entry_as_addend(c: Description, s: Place, point: Point) -> None:
    """q, as an entry of a finished table."""
    if is_edwards(c.build):
        gives_point(c, SCALED, edwards_addend(s), point)
    elif c.build.setting("CHUDNOVSKY"):
        gives_addend_with_z(c, s, point)
    else:
        gives_point(c, TABLE, s.q, point)


def scaled_entry(table: Place, i: int) -> tuple[Place, Place, Place]:
    return table.xy[i].x, table.xy[i].y, table.z[i]


def given_table(c: Call, table: Place, count: int) -> list[Point]:
    """The entries of a finished table."""
    if is_edwards(c.build):
        return [given_point(c, SCALED, _edwards_entry(table, i)) for i in range(count)]
    if not c.build.setting("CHUDNOVSKY"):
        return [given_point(c, TABLE, table.xy[i]) for i in range(count)]
    points = [given_point(c, SCALED, scaled_entry(table, i), finite=True) for i in range(count)]
    for i in range(count):
        extra = table.extra[i]
        for place, power in zip((extra.x, extra.y), _beside_z(c, c.get(table.z[i], ELEMENT)), strict=True):
            c.holds(place, power, ELEMENT)
    return points


def gives_table(c: Description, table: Place, points: Sequence[Point]) -> None:
    """A finished table."""
    for i, point in enumerate(points):
        if is_edwards(c.build):
            gives_point(c, SCALED, _edwards_entry(table, i), point)
            continue
        if not c.build.setting("CHUDNOVSKY"):
            gives_point(c, TABLE, table.xy[i], point)
            continue
        gives_point(c, SCALED, scaled_entry(table, i), point)
        ensures_finite(c, point)
        extra = table.extra[i]
        for place, power in zip((extra.x, extra.y), _beside_z(c, c.get(table.z[i], ELEMENT)), strict=True):
            c.gives(place, power, ELEMENT)


def flag_as_sum(c: Call, flag: Number) -> Linear:
    """Needs 0 or 1. Gives it as a polynomial in the bits that it depends on."""
    if known(flag) is None and _BY_CASES not in c.ghost:
        with suppress(TooManyBits):
            cases = Cases(flag)
            if max(cases.values) <= 1:
                return cases.number(cases.values)
    value = c.split(flag)
    c.needs(value <= 1, f"the flag that {c.name} is given is 0 or 1")
    return Linear.of(value)
