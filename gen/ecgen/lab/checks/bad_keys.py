"""Public keys that every function must refuse. Each has one flaw, so that just one check stands in its way."""

from collections.abc import Iterator
from dataclasses import dataclass

from ecgen.lab.checks import points
from ecgen.lab.reference import Reference
from ecgen.model.curve import Affine
from ecgen.model.fields import BinaryField


@dataclass(frozen=True)
class BadKey:
    what: str
    key: bytes
    x: int  # what a library that let it through would take for x


def _malformed(exact: Reference) -> Iterator[BadKey]:
    x, forms = exact.curve.generator[0], exact.key_forms(exact.curve.generator)
    full, compressed = forms[0], exact.compressed(exact.curve.generator)
    for key in (b"", b"\0", full[:-2], full + b"\0", compressed[:-1], compressed, compressed + b"\0"):
        if len(key) not in map(len, forms):
            yield BadKey(f"a key of {len(key)} bytes", key, x)
    # 06 and 07 are the hybrid form of X9.62.
    for key, tags in ((full, (0, 2, 6, 7)), (compressed, (0, 4, compressed[0] + 4))):
        for tag in tags:
            yield BadKey(f"a key with the first byte {tag}", bytes([tag]) + key[1:], x)


def _unreduced(exact: Reference) -> Iterator[BadKey]:
    """Good points, with the modulus added to a coordinate."""
    curve, field = exact.curve, exact.curve.field
    limit = 256**field.byte_length

    def raised(coordinate: int) -> int:
        return coordinate ^ field.polynomial if isinstance(field, BinaryField) else coordinate + field.q

    low_x = points.in_subgroup(curve, 0, field.q if isinstance(field, BinaryField) else limit - field.q)
    if low_x and raised(low_x[0]) < limit:
        x, y = low_x
        yield BadKey("a key whose x is not reduced", exact.public_key((raised(x), y)), x)
        yield BadKey(
            "a compressed key whose x is not reduced", exact.compressed(low_x)[:1] + exact.element(raised(x)), x
        )
    some = (exact.times(k) for k in range(1, min(curve.order, 9)))
    if low_y := next((point for point in some if raised(point[1]) < limit), None):
        yield BadKey("a key whose y is not reduced", exact.public_key((low_y[0], raised(low_y[1]))), low_y[0])


def _wrong_points(exact: Reference) -> Iterator[BadKey]:
    curve = exact.curve

    def uncompressed(what: str, point: Affine) -> BadKey:
        return BadKey(what, exact.public_key(point), point[0])

    yield uncompressed("a key of zeros", (0, 0))
    yield (off := uncompressed("a key off the curve", points.off_curve(curve)))
    if curve.field.byte_length > 1:
        yield BadKey("a bare key off the curve", off.key[1:], off.x)
    if (x := points.x_of_no_point(curve)) is not None:
        yield BadKey("a compressed key whose x is on no point", b"\2" + exact.element(x), x)
    for small in points.of_small_order(curve):
        yield uncompressed("a key of small order", small)
        mixed = curve.add(small, curve.generator)
        assert mixed
        yield uncompressed("a key outside the subgroup", mixed)
        yield BadKey("a compressed key outside the subgroup", exact.compressed(mixed), mixed[0])


def bad_keys(exact: Reference) -> list[BadKey]:
    return [*_malformed(exact), *_unreduced(exact), *_wrong_points(exact)]
