"""eddsa_sign.c and eddsa_verify.c: the public functions of EdDSA."""

from typing import Any

from ecgen_verify.functions.api import (
    BYTES,
    SCALAR,
    WORDS,
    Bytes,
    Call,
    Cut,
    Number,
    Place,
    Term,
    Truth,
    all_of,
    below,
    bits,
    equal,
    implies,
    negation,
    scratch_of,
)
from ecgen_verify.functions.contracts.agreement import draws_key
from ecgen_verify.functions.contracts.hashing import given_bytes
from ecgen_verify.functions.contracts.kernels import montgomery_factor
from ecgen_verify.functions.contracts.private_keys import Refusal, given_string, status_after, succeeds
from ecgen_verify.functions.contracts.subgroup import counts_points
from ecgen_verify.functions.points.algebra import G, Point
from ecgen_verify.functions.points.forms import PLAIN, given_point, gives_point
from ecgen_verify.functions.points.registers import edwards_contract
from ecgen_verify.functions.standards import rfc8032
from ecgen_verify.functions.standards.rfc7748 import as_little_endian
from ecgen_verify.functions.standards.rfc8032 import Encoding, Signed, SigningKey, key_bytes
from ecgen_verify.functions.standards.sha2 import LENGTH_BITS


def _given_text(c: Call, place: Place, length: Number, outputs: list[Place]) -> Bytes:
    place, string = given_bytes(c, place, length)
    for output in outputs:
        c.may_overlap(output, place)
    return string


def _given_domain(c: Call, arguments: tuple[Any, ...], *outputs: Place) -> tuple[Bytes, Refusal]:
    """The arguments are a context and its length, or none."""
    context = _given_text(c, arguments[0], arguments[1], list(outputs)) if arguments else None
    is_too_long = context is not None and below(rfc8032.LONGEST_CONTEXT, context.length)
    return rfc8032.domain(c, context, c.name.endswith("prehashed")), (is_too_long, "ERROR_LENGTH")


def _given_message(c: Call, arguments: tuple[Any, ...], *outputs: Place) -> tuple[Bytes, Bytes, Refusal]:
    """From a function's last arguments: the domain, and the message or its digest."""
    if c.name.endswith("prehashed"):
        message, context = given_string(c, arguments[0], rfc8032.PREHASH_BYTES, *outputs), arguments[1:]
    else:
        message, context = _given_text(c, arguments[0], arguments[1], list(outputs)), arguments[2:]
    dom, bad_context = _given_domain(c, context, *outputs)
    return dom, message, bad_context


# Keys.


@edwards_contract("public_key")
def public_key(c: Call, w: Place, pub: Place, priv: Place) -> None:
    pub = c.buffer(pub, key_bytes(c))
    key = SigningKey.of(c, given_string(c, priv, key_bytes(c), pub))
    succeeds(c, w, 0, pub)
    c.gives(pub, key.public, BYTES)


@edwards_contract("keygen")
def keygen(c: Call, w: Place, priv: Place, pub: Place, random: Place) -> None:
    draws_key(c, w, (priv, pub, random), key_bytes(c), lambda private: SigningKey.of(c, private).public)


@edwards_contract("expand_key")
def expand_key(c: Call, w: Place, key: Place, priv: Place) -> None:
    expanded = SigningKey.of(c, given_string(c, priv, key_bytes(c)))
    succeeds(c, w, 0, key)
    c.gives(key.scalar, c.build.scalars.mul(expanded.scalar, montgomery_factor(c)), SCALAR)
    c.gives(key.prefix, expanded.prefix, BYTES)
    c.gives(key.pub, expanded.public, BYTES)


# Signing.


def _unstored(c: Call, words: Term) -> Term:
    return c.build.scalars.mul(words, c.build.scalars.inv(montgomery_factor(c)))


def recognise_stored_scalar(c: Call, key: SigningKey) -> None:
    """A hint, for a caller that signs with the key that it has expanded."""
    c.build.scalars.settled(c, _unstored(c, c.build.scalars.mul(key.scalar, montgomery_factor(c))), key.scalar)


@edwards_contract("sign_(message|context|prehashed)", weight=1)
def sign(c: Call, w: Place, sig: Place, key: Place, *arguments: Any) -> None:
    sig, scalar = c.buffer(sig, 2 * key_bytes(c)), _unstored(c, c.given(key.scalar, WORDS))
    signer = SigningKey(scalar, c.given(key.prefix, BYTES), c.given(key.pub, BYTES))
    dom, message, bad_context = _given_message(c, arguments, sig)
    status = status_after(c, bad_context, (equal(signer.public.number(), 0), "ERROR_PRIVATE_KEY"))
    if status:
        succeeds(c, w, status)
        return
    commitment, s = signer.signature(c, dom, message)

    def has_s(at: Cut, *_: object) -> None:
        at.rename(w.k, s, SCALAR)

    c.before("words_to_bytes", has_s)
    succeeds(c, w, 0, sig)
    c.gives(sig, commitment + as_little_endian(s, key_bytes(c)), BYTES)


# Verifying.


def _given_key(c: Call, pub: Place, length: Number) -> tuple[Encoding, Refusal]:
    string = given_string(c, pub, length)
    if not c.branch(equal(length, key_bytes(c))):
        return Encoding(c, Bytes.zeros(key_bytes(c))), (True, "ERROR_PUBLIC_KEY")
    key = Encoding(c, Bytes(key_bytes(c), string.at))
    return key, (negation(key.is_key), "ERROR_PUBLIC_KEY")


def _given_signed(c: Call, sig: Place, pub: Place, pub_len: Number) -> tuple[Signed, list[Refusal]]:
    string, (key, bad_key) = given_string(c, sig, 2 * key_bytes(c)), _given_key(c, pub, pub_len)
    signed, scalars = Signed(c, string, key), c.build.scalars

    def has_s(at: Cut, *_: object) -> None:
        """A number below n is its own residue."""
        residue = scalars.reduce(bits(signed.number, 8 * c.build.setting("NUMBER_BYTES")))
        at.deduce(implies(below(signed.number, scalars.q), residue == signed.s))

    c.after("sc_from_long", has_s)
    return signed, [bad_key, (negation(signed.is_well_formed), "ERROR_SIGNATURE")]


def _verdict(c: Call, holds: Truth) -> int:
    return status_after(c, (negation(holds), "ERROR_SIGNATURE"))


def _returns(c: Call, w: Place, status: int) -> None:
    c.overwrites(scratch_of(w))
    c.run()
    c.returns(status)


@edwards_contract("check_equation")
def check_equation(c: Call, w: Place) -> None:
    s, k = (bits(c.given(each, SCALAR), c.build.scalars.width) for each in (w.verifier.u1, w.k))
    key, commitment = (-given_point(c, PLAIN, each) for each in (w.base, w.verifier.commitment))
    if c.proving:
        c.deduce(rfc8032.definition_of_satisfies(s, k, key, commitment))
    if c.proving and c.build.setting("NAF_SHORTENS"):
        c.before("interleave_var", lambda at, *_: _is_a_multiple(at, w, s, k, key, commitment))
    _returns(c, w, _verdict(c, rfc8032.satisfies(s, k, key, commitment)))


def _is_a_multiple(at: Cut, w: Place, s: Term, k: Term, key: Point, commitment: Point) -> None:
    """Of the equation, by some t that the prime n does not divide. The cofactor takes every point into the subgroup,
    where factors count mod n. So it takes either both sums to the identity, or neither."""
    scalars = at.build.scalars
    t, ts, tk = (at.get(each, SCALAR) for each in (w.verifier.multiplier, w.verifier.u1, w.k))
    at.require(all_of(below(0, t), scalars.in_range(t)), "the multiplier may be 0 mod n")
    for product, scalar in ((ts, s), (tk, k)):
        at.require(scalars.congruent(at, product, scalars.mul(t, scalar)), "a scalar is not multiplied as R is")
    counts_points(at)
    multiple = G.times(ts) - key.times(tk) - commitment.times(t)
    at.deduce(rfc8032.has_small_order(multiple) == rfc8032.satisfies(s, k, key, commitment))


@edwards_contract("check_public_key")
def check_public_key(c: Call, w: Place, pub: Place, pub_len: Number) -> None:
    _returns(c, w, status_after(c, _given_key(c, pub, pub_len)[1]))


@edwards_contract("verify_(message|context|prehashed)", weight=1)
def verify(c: Call, w: Place, sig: Place, pub: Place, pub_len: Number, *arguments: Any) -> None:
    (signed, flaws), (dom, message, bad_context) = _given_signed(c, sig, pub, pub_len), _given_message(c, arguments)
    _returns(c, w, status_after(c, bad_context, *flaws) or _verdict(c, signed.is_of(c, dom, message)))


# In pieces. A verifier that is started holds -A, -R, s, and the hash so far. One that is not is all zeros.


def _is_started(c: Call, v: Place) -> bool:
    return c.branch(equal(c.given(v.is_started), 1))


@edwards_contract("verify_init", "verify_init_context")
def verify_init(c: Call, w: Place, v: Place, sig: Place, pub: Place, pub_len: Number, *context: Any) -> None:
    (signed, flaws), (dom, bad_context) = _given_signed(c, sig, pub, pub_len), _given_domain(c, context)
    c.overwrites(v)
    _returns(c, w, status := status_after(c, bad_context, *flaws))
    if status:
        c.gives(v.bytes_(), Bytes.zeros(v.size_), BYTES)
        return
    c.gives(v.is_started, 1)
    c.gives(v.hash, signed.hashed_first(dom), rfc8032.hash_state(c))
    c.gives(v.s, signed.s, SCALAR)
    gives_point(c, PLAIN, v.key, -signed.key.point)
    gives_point(c, PLAIN, v.commitment, -signed.commitment.point)


@edwards_contract("verify_update")
def verify_update(c: Call, v: Place, message: Place, length: Number) -> None:
    _, data = given_bytes(c, message, length)
    if not _is_started(c, v):
        c.run()
        return
    hashed = c.given(v.hash, rfc8032.hash_state(c)) + data
    c.needs(below(hashed.length, 1 << LENGTH_BITS), "a message has fewer than 2^64 bits")
    c.overwrites(v.hash)
    c.run()
    c.gives(v.hash, hashed, rfc8032.hash_state(c))


@edwards_contract("verify_final")
def verify_final(c: Call, w: Place, v: Place) -> None:
    if not _is_started(c, v):
        c.run()
        c.returns(c.build.number("ERROR_SIGNATURE"))
        return
    key, commitment = (-given_point(c, PLAIN, each) for each in (v.key, v.commitment))
    k = rfc8032.hashed_to_scalar(c, c.given(v.hash, rfc8032.hash_state(c)))
    status = _verdict(c, rfc8032.satisfies(c.given(v.s, SCALAR), k, key, commitment))
    c.overwrites(v)
    _returns(c, w, status)
    c.gives(v.bytes_(), Bytes.zeros(v.size_), BYTES)
