"""The points in ROM, as multiples of G."""

import operator
from collections.abc import Sequence

from ecgen_verify.functions.api import Context, Number, known
from ecgen_verify.functions.points.algebra import G, Point
from ecgen_verify.group.constants import comb_entries, odd_entries, rooij_entries
from ecgen_verify.group.signatures import Form


def _power_of_two(exponent: int) -> int:
    return 1 << exponent


def comb_points(c: Context) -> list[Point]:
    """What `comb_table` is proved to hold, in table form or Niels form."""
    c.rests_on("comb_table")

    def points() -> list[Point]:
        multiples: list[int] = comb_entries(c.build.setting, _power_of_two, operator.add, lambda each: -each)
        return [G.times(each) for each in multiples]

    return c.memo("the comb's points", points)


def odd_points(c: Context) -> list[Point]:
    """What `odd_table` is proved to hold, in table form."""
    c.rests_on("odd_table")
    return [G.times(each) for each in odd_entries(c.build.setting)]


def _by_value(c: Context) -> dict[tuple[Form, int, int], Point]:
    """G and de Rooij's table, computed anew."""
    curve, found = c.build.folder.curve, {}
    assert curve is not None
    point, last = curve.multiply(1, (curve.gx, curve.gy)), 1
    for multiple in rooij_entries(c.build.setting, _power_of_two) or [1]:
        point, last = curve.multiply(multiple // last, point), multiple
        if point is not None:
            (x, y), field = point, curve.field
            found[Form.PLAIN, x, y] = G.times(multiple)
            if c.build.setting("LAMBDA"):
                found[Form.TABLE, x, field.add(x, field.mul(y, field.inv(x)))] = G.times(multiple)
    return found


def constant_point(c: Context, form: Form, elements: Sequence[Number]) -> Point | None:
    x, y = map(known, elements)
    if x is None or y is None:
        return None
    return c.memo("the constant points", lambda: _by_value(c)).get((form, x, y))
