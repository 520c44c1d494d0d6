"""der.c: a signature to and from DER, and with a low s."""

from ecgen_verify.functions.api import (
    BYTES,
    NUMBER,
    Bytes,
    Call,
    Loop,
    Number,
    Place,
    all_of,
    at_most,
    below,
    bits,
    minus,
    wide,
)
from ecgen_verify.functions.contracts.private_keys import given_string, refuses_at_once
from ecgen_verify.functions.points.registers import weierstrass_contract
from ecgen_verify.functions.standards import der, ecdsa


@weierstrass_contract("integer_length")
def integer_length(c: Call, scalar: Place) -> None:
    unsigned = given_string(c, scalar, ecdsa.scalar_bytes(c))
    length = der.integer_length(c, unsigned)
    if c.proving:
        c.deduce(length == c.memo("the length", lambda: der.fewest_octets(unsigned)))
    c.run()
    c.returns(length)


@weierstrass_contract("sig_to_der", weight=1)
def sig_to_der(c: Call, out: Place, out_len: Place, sig: Place) -> None:
    c.as_strings()
    room = c.given(out_len)
    out, sig = c.buffer(out, room), c.buffer(sig, 2 * ecdsa.scalar_bytes(c))
    encoding = der.encoding(c, c.given(sig, BYTES))
    c.may_overlap(out, sig)
    if c.branch(below(room, encoding.length)):
        refuses_at_once(c, "ERROR_ROOM")
        c.ensures(below(room, c.build.setting("DER_MAX_BYTES")), "DER_MAX_BYTES is room enough")
        return
    c.overwrites(out[: encoding.length], out_len)
    c.run()
    c.returns(0)
    c.gives(out_len, encoding.length)
    c.gives(out[: encoding.length], encoding, BYTES)


def _widened(s: Loop) -> None:
    """The scalar is zeros, and then the `length` bytes before `in`."""
    size, length = ecdsa.scalar_bytes(s), wide(s.get(s.local("length")))
    scalar, digits = s.entry("scalar")[:size], s.entry("in")[minus(0, length) :][:length]
    zeros, done = minus(size, length), s.witness("done", 64, lambda: minus(size, s.get(s.local("left"))))
    s.ensures(at_most(done, size))
    left = minus(size, done)
    s.gives(s.local("left"), left)
    s.gives(s.local("scalar"), scalar[done:])
    if s.branch(at_most(done, zeros)):
        s.gives(scalar[:done], Bytes.zeros(done), BYTES)
    else:
        s.gives(scalar[:zeros], Bytes.zeros(zeros), BYTES)
        s.gives(scalar[zeros:done], s.get(digits, BYTES)[: minus(done, zeros)], BYTES)
    s.decreases(left)


@weierstrass_contract("read_integer")
def read_integer(c: Call, scalar: Place, start: Place, end: Place) -> None:
    c.as_strings()
    size = ecdsa.scalar_bytes(c)
    scalar, source = c.buffer(scalar, size), c.between(start, end)
    c.needs(below(source.size_, 1 << 15), "the difference of the pointers fits any ptrdiff_t")
    found = der.read_integer(c, c.given(source, BYTES), size)
    c.overwrites(scalar)
    c.loop(c.name, 0, _widened, overwrites=[scalar])
    c.run()
    if found is None:
        c.returns(None)
    else:
        value, rest = found
        c.gives(scalar, value, BYTES)
        c.returns(source[minus(source.size_, rest.length) :])


@weierstrass_contract("sig_from_der", weight=1)
def sig_from_der(c: Call, sig: Place, source: Place, length: Number) -> None:
    c.as_strings()
    size = ecdsa.scalar_bytes(c)
    sig = c.buffer(sig, 2 * size)
    r_and_s = der.decoding(c, given_string(c, source, length, sig), size)
    if r_and_s is None:
        refuses_at_once(c, "ERROR_ENCODING")
    else:
        c.overwrites(sig)
        c.run()
        c.returns(0)
        c.gives(sig, r_and_s, BYTES)


@weierstrass_contract("sig_to_low_s")
def sig_to_low_s(c: Call, sig: Place) -> None:
    """The smaller of s and n - s. An s of n or more stays as it is, and so stays invalid."""
    size, n = ecdsa.scalar_bytes(c), c.build.scalars.q
    place = c.buffer(sig, 2 * size)[size:]
    s = bits(c.given(place, NUMBER), 8 * size)
    is_high = c.branch(all_of(below(s, n), below(n - s, s)))
    c.overwrites(*([place] if is_high else []))
    c.run()
    if is_high:
        c.gives(place, n - s, NUMBER)
