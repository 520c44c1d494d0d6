"""Public keys on Weierstrass curves: SEC 1, sections 2.3.3, 2.3.4 and 3.2.2.1.

The bare form is ours, and so is the bit of a compressed key in an extension field; docs/api.md gives both.
"""

import z3

from ecgen_verify.curves import BinaryCurve, Curve
from ecgen_verify.functions.api import Bytes, Context, Number, Term, Truth, all_of, any_of, bits, equal, folded, ite
from ecgen_verify.functions.points.algebra import POINT, Point
from ecgen_verify.functions.standards.definitions import Definition

COMPRESSED, UNCOMPRESSED = 2, 4


def curve_of(c: Context) -> Curve:
    assert c.build.folder.curve is not None
    return c.build.folder.curve


def is_binary(c: Context) -> bool:
    return isinstance(curve_of(c), BinaryCurve)


# The curve.


def right_side(c: Context, x: Term) -> Term:
    """x^3 + ax^2 + b on a binary curve, and otherwise x^3 + ax + b."""
    f, curve = c.build.field, curve_of(c)
    square = f.mul(x, x)
    return f.add(f.add(f.mul(square, x), f.mul(curve.a, square if is_binary(c) else x)), curve.b)


def equation(c: Context, x: Term, y: Term) -> tuple[Term, Term]:
    """Its two sides. The left is y^2 + xy on a binary curve, and otherwise y^2."""
    f = c.build.field
    return f.add(f.mul(y, y), f.mul(x, y)) if is_binary(c) else f.mul(y, y), right_side(c, x)


def on_curve(c: Context, x: Term, y: Term) -> Truth:
    return equal(*equation(c, x, y))


def has_order_n(x: Term, y: Term) -> Truth:
    """Whether n times this point of the curve is infinity."""
    return z3.Function("has_order_n", x.sort(), y.sort(), z3.BoolSort())(x, y)


@Definition
def is_valid_point(c: Context, x: Term, y: Term) -> Truth:
    return all_of(on_curve(c, x, y), has_order_n(x, y))


def point_at(x: Term, y: Term, killed_by_n: bool = True) -> Point:
    """The point with these coordinates, if it is on the curve."""
    return Point.named(z3.Function("point_at", x.sort(), y.sort(), POINT)(x, y), killed_by_n)


# Compression.


def square_root(c: Context, element: Term) -> Term:
    """One of its square roots if it has any, and otherwise some element."""
    return c.build.field.function("square_root", element)


def quadratic_root(c: Context, element: Term) -> Term:
    """In a binary field: a z with z^2 + z = element if there is one, and otherwise some element."""
    return c.build.field.function("quadratic_root", element)


def coefficient(c: Context, element: Term, degree: int) -> Term:
    """In an extension field."""
    return c.build.field.function(f"coefficient_{degree}", element)


@Definition
def parity(c: Context, y: Term) -> Term:
    """In odd characteristic: that of y, or in an extension field that of its lowest coefficient other than 0."""
    field, lowest = c.build.folder.field, y
    if field.kind == "extension":
        lowest = c.build.field.constant(0)
        for each in (coefficient(c, y, degree) for degree in reversed(range(field.degree))):
            lowest = ite(each == 0, lowest, each)
    return bits(lowest, 1)


def sign_bit(c: Context, x: Term, y: Term) -> Term:
    f = c.build.field
    return bits(f.mul(y, f.inv(x)), 1) if is_binary(c) else parity(c, y)


def right_side_over_x_squared(c: Context, x: Term) -> Term:
    f = c.build.field
    return f.mul(right_side(c, x), f.mul(f.inv(x), f.inv(x)))


@Definition
def decompressed(c: Context, x: Term, bit: Term) -> Term:
    """The y of a compressed key. Where SEC 1 finds no root, this is off the curve, as every y then is.
    So it is at x = 0 on a binary curve, where SEC 1 finds a point of order two."""
    f, bit = c.build.field, folded(bits(bit, 1))
    if is_binary(c):
        z = quadratic_root(c, right_side_over_x_squared(c, x))
        return ite(bits(z, 1) == bit, f.mul(x, z), f.mul(x, f.add(z, 1)))
    root = square_root(c, right_side(c, x))
    return ite(parity(c, root) == bit, root, f.neg(root))


# Keys as bytes.


def field_bytes(c: Context) -> int:
    return ((c.build.field.q - 1).bit_length() + 7) // 8


def encoded(c: Context, tag: Number, *elements: Term) -> Bytes:
    return sum((Bytes.big_endian(each, field_bytes(c)) for each in elements), Bytes.of([tag]))


def forms(c: Context, data: Bytes) -> list[tuple[Truth, Truth, Term, Term]]:
    """For each form of key: whether the data has its length; whether it is well formed; and its x and y."""
    f, size = c.build.field, field_bytes(c)

    def element(start: int) -> tuple[Truth, Term]:
        number = data[start : start + size].number()
        return f.in_range(number), bits(number, f.width)

    def both(length: int, has_tag: Truth) -> tuple[Truth, Truth, Term, Term]:
        (x_fits, x), (y_fits, y) = element(length - 2 * size), element(length - size)
        return equal(data.length, length), all_of(has_tag, x_fits, y_fits), x, y

    def compressed() -> tuple[Truth, Truth, Term, Term]:
        has_tag, (x_fits, x) = any_of(equal(data[0], COMPRESSED), equal(data[0], COMPRESSED + 1)), element(1)
        return equal(data.length, 1 + size), all_of(has_tag, x_fits), x, decompressed(c, x, bits(data[0], 1))

    # With elements of one byte, a bare key would have the length of a compressed one, and there is none.
    bare = [both(2 * size, True)] if size > 1 else []
    short = [compressed()] if c.build.folder.options["compressed_keys"] == "yes" else []
    return [both(1 + 2 * size, equal(data[0], UNCOMPRESSED)), *short, *bare]


def is_key(c: Context, data: Bytes) -> Truth:
    return any_of(*(all_of(fits, formed, is_valid_point(c, x, y)) for fits, formed, x, y in forms(c, data)))


def coordinates_of(c: Context, data: Bytes) -> tuple[Term, Term]:
    """Of a key."""
    (_, _, x, y), *others = forms(c, data)
    for fits, _, other_x, other_y in others:
        x, y = ite(fits, other_x, x), ite(fits, other_y, y)
    return x, y


def point_of(c: Context, data: Bytes) -> Point:
    """Of a key."""
    return point_at(*coordinates_of(c, data))
