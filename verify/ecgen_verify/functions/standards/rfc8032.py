"""EdDSA, from RFC 8032, for any complete Edwards curve. The numbers in brackets are its sections."""

from dataclasses import dataclass

import z3

from ecgen_verify.folder import Eddsa
from ecgen_verify.functions.api import Bytes, Context, Term, Truth, View, all_of, below, bits, equal, implies
from ecgen_verify.functions.exact.ideals import Equation
from ecgen_verify.functions.points.algebra import POINT, G, Point
from ecgen_verify.functions.points.knowledge import coordinate, name
from ecgen_verify.functions.standards import sha2, sha3
from ecgen_verify.functions.standards.public_keys import curve_of
from ecgen_verify.functions.standards.rfc7748 import as_little_endian, clamped, little_endian
from ecgen_verify.functions.symmetric.sponge import SPONGE
from ecgen_verify.functions.symmetric.states import Absorbed

LONGEST_CONTEXT, PREHASH_BYTES = 255, 64


def key_bytes(c: Context) -> int:
    """b / 8: room for an element and one more bit."""
    return c.build.field.width // 8 + 1


# Points [5.1.2, 5.1.3].


def ratio(c: Context, y: Term) -> tuple[Term, Term]:
    """u and v, with which the curve's equation is v x^2 = u."""
    f, curve = c.build.field, curve_of(c)
    return f.sub(f.mul(y, y), 1), f.sub(f.mul(curve.b, f.mul(y, y)), curve.a)


def equation(c: Context, x: Term, y: Term) -> Equation:
    u, v = ratio(c, y)
    return c.build.field.mul(v, c.build.field.mul(x, x)), u


def encoded(c: Context, point: Point) -> Bytes:
    x, y = coordinate(c, "x", point), coordinate(c, "y", point)
    return as_little_endian(z3.Concat(bits(x, 1), bits(y, 8 * key_bytes(c) - 1)), key_bytes(c))


class Encoding:
    """A string that may encode a point. The solver knows only by name whether it does, and which."""

    def __init__(self, c: Context, string: Bytes) -> None:
        self._c, self.string, self._number = c, string, little_endian(string)
        self.is_point = z3.Function("encodes_a_point", self._number.sort(), z3.BoolSort())(self._number)
        self.point = Point.named(z3.Function("decoded", self._number.sort(), POINT)(self._number), killed_by_n=False)
        self.x, self.y = c.build.field.function("decoded x", self._number), bits(self._number, c.build.field.width)

    @property
    def is_key(self) -> Truth:
        return all_of(self.is_point, z3.Not(has_small_order(self.point)))

    @property
    def has_y(self) -> Truth:
        """Whether the bits below the sign's are an element."""
        return below(bits(self._number, self._number.size() - 1), self._c.build.field.q)

    def _fits(self, x: Term) -> Truth:
        field, top = self._c.build.field, self._number.size() - 1
        in_range = all_of(field.in_range(x), self.has_y)
        has_sign = bits(x, 1) == z3.Extract(top, top, self._number)
        return all_of(in_range, has_sign, equal(*equation(self._c, x, self.y)))

    def definition(self, *candidates: Term) -> Truth:
        """It encodes a point just if some x fits it, and then `x` does."""
        found = (implies(self._fits(each), self.is_point) for each in candidates)
        return all_of(implies(self.is_point, self._fits(self.x)), *found)


def has_small_order(point: Point) -> Truth:
    """Whether the cofactor takes it to the identity."""
    return z3.Function("has_small_order", POINT, z3.BoolSort())(name(point.up_to_sign()))


# Hashing.


def _uses_sha512(c: Context) -> bool:
    return _parameters(c).hash == "sha512"


def _parameters(c: Context) -> Eddsa:
    assert c.build.folder.eddsa is not None
    return c.build.folder.eddsa


def hash_state(c: Context) -> View:
    return Absorbed(sha2.HASHES["sha512"]) if _uses_sha512(c) else SPONGE


def _hashed(c: Context, message: Bytes) -> Bytes:
    """H, of 2b bits."""
    if _uses_sha512(c):
        return sha2.digest(c, sha2.HASHES["sha512"], message)
    return sha3.shake256(c, message, 2 * key_bytes(c))


def hashed_to_scalar(c: Context, message: Bytes) -> Term:
    return c.build.scalars.reduce(little_endian(_hashed(c, message)))


def domain(c: Context, context: Bytes | None, is_prehashed: bool = False) -> Bytes:
    """dom2 or dom4 [2]. With no context at all, the first is empty."""
    if context is None and _uses_sha512(c):
        return Bytes.of([])
    context = Bytes.of([]) if context is None else context
    return Bytes.of([*_parameters(c).domain, int(is_prehashed), bits(context.length, 8)]) + context


# Signing [5.1.5, 5.1.6].


@dataclass(frozen=True)
class SigningKey:
    scalar: Term  # mod n
    prefix: Bytes
    public: Bytes

    @staticmethod
    def of(c: Context, private: Bytes) -> "SigningKey":
        digest, size = _hashed(c, private), key_bytes(c)
        scalar = c.build.scalars.reduce(bits(clamped(c, digest[:size]), 8 * ((c.build.field.width + 7) // 8)))
        return SigningKey(scalar, digest[size:], encoded(c, G.times(scalar)))

    def signature(self, c: Context, dom: Bytes, message: Bytes) -> tuple[Bytes, Term]:
        """R, encoded, and S."""
        scalars = c.build.scalars
        r = hashed_to_scalar(c, dom + self.prefix + message)
        commitment = encoded(c, G.times(r))
        k = hashed_to_scalar(c, dom + commitment + self.public + message)
        return commitment, scalars.add(r, scalars.mul(k, self.scalar))


# Verifying [5.1.7].


def satisfies(s: Term, k: Term, key: Point, commitment: Point) -> Truth:
    """Whether s G - k A - R has small order. The curve has h n points, so k may be taken mod n."""
    terms = (s, k, name(key), name(commitment))
    return z3.Function("satisfies", *(each.sort() for each in terms), z3.BoolSort())(*terms)


class Signed:
    """A signature, and the key that it is said to be by."""

    def __init__(self, c: Context, signature: Bytes, key: Encoding) -> None:
        size, scalars = key_bytes(c), c.build.scalars
        self.key, self.commitment, self.number = key, Encoding(c, signature[:size]), little_endian(signature[size:])
        self.is_well_formed = all_of(self.commitment.is_point, below(self.number, scalars.q))
        self.s = bits(self.number, scalars.width)

    def hashed_first(self, dom: Bytes) -> Bytes:
        return dom + self.commitment.string + self.key.string

    def is_of(self, c: Context, dom: Bytes, message: Bytes) -> Truth:
        k = hashed_to_scalar(c, self.hashed_first(dom) + message)
        return satisfies(self.s, k, self.key.point, self.commitment.point)


def definition_of_satisfies(s: Term, k: Term, key: Point, commitment: Point) -> Truth:
    return satisfies(s, k, key, commitment) == has_small_order(G.times(s) - key.times(k) - commitment)
