"""Calls of each function that touches a secret, on each form of key and each side of its public branches."""

import hashlib
import hmac
from collections.abc import Callable, Iterator
from functools import partial
from random import Random
from typing import NamedTuple

from ecgen_verify.curves import Curve
from ecgen_verify.folder import HASH_NAMES, Folder
from ecgen_verify.machine.whole.calls import Bytes, Calls

_SHORT_DIGEST = 15
_USER, _SERVER, _NO_ROLE = 1, 2, 3
_TAG_BYTES = 16


class Inputs:
    """Makes arguments. Which bits are marked does not depend on their values, so short keys serve, and are quicker."""

    def __init__(self, folder: Folder, calls: Calls, seed: int) -> None:
        self.folder, self.calls, self.generator = folder, calls, Random(seed)
        self.field_bytes = ((folder.field.q - 1).bit_length() + 7) // 8
        self.scalar_bytes = (folder.curve.order.bit_length() + 7) // 8 if folder.curve else 0

    @property
    def curve(self) -> Curve:
        assert self.folder.curve is not None
        return self.folder.curve

    def element(self, number: int) -> bytes:
        return number.to_bytes(self.field_bytes)

    def scalar(self) -> int:
        return self.generator.randrange(1, min(self.curve.order, 1 << 12))

    def point(self, scalar: int) -> bytes:
        """That multiple of the generator, uncompressed."""
        point = self.curve.multiply(scalar, (self.curve.gx, self.curve.gy))
        assert point is not None
        return b"\4" + self.element(point[0]) + self.element(point[1])

    def private_key(self, scalar: int | None = None) -> Bytes:
        return self.calls.secret((self.scalar() if scalar is None else scalar).to_bytes(self.scalar_bytes))

    def bad_private_keys(self) -> list[Bytes]:
        return [self.private_key(0), self.private_key(self.curve.order)]

    def bad_public_keys(self) -> list[Bytes]:
        """Of a wrong length or form, out of range, and off the curve."""
        good, size, field = self.point(1), self.field_bytes, self.folder.field
        keys = [good + b"\0", b"\5" + good[1:], b"\5" + good[1 : 1 + size]]
        if field.q < 256**size:
            keys += [b"\4" + b"\xff" * size + good[1 + size :], good[: 1 + size] + b"\xff" * size]
        wrong_y = next(y for y in range(field.q) if not self.curve.contains((self.curve.gx, y)))
        return [self.calls.public(key) for key in (*keys, good[: 1 + size] + self.element(wrong_y))]

    def random(self, scalar: int | None = None) -> Bytes:
        """Bytes that are that scalar mod n."""
        number = (self.scalar() if scalar is None else scalar) + self.curve.order * self.generator.getrandbits(63)
        return self.calls.secret(number.to_bytes(self.scalar_bytes + 8))

    def zero_random(self) -> Bytes:
        return self.calls.secret(bytes(self.scalar_bytes + 8))

    def authority(self) -> tuple[Bytes, Bytes]:
        """A private key for the handshake, and its public key."""
        scalar = self.scalar()
        return self.private_key(scalar), self.calls.public(self.point(scalar))

    def party(self) -> tuple[Bytes, Bytes]:
        """The same, of a user or a server."""
        return self.authority()

    def digest(self) -> Bytes:
        """Long enough for each length that is tried."""
        return self.calls.public(self.generator.randbytes(max(64, self.scalar_bytes + 1)))


def _field(calls: Calls, make: Inputs) -> None:
    field, out = make.folder.field, calls.room(make.field_bytes)
    x, y, result, wide = calls.object("fe"), calls.object("fe"), calls.object("fe"), calls.object("fe_wide")
    a, b = make.generator.randrange(1, field.q), make.generator.randrange(1, field.q)

    def expect(number: int) -> None:
        calls.expect_secret(result)
        function = calls.last
        calls.call("fe_to_bytes", out, result)
        calls.expect_secret(out)
        calls.last = function
        calls.expect(out, make.element(number))

    for place, number in ((x, a), (y, b)):
        calls.call("fe_from_bytes", place, calls.secret(make.element(number)))
        calls.expect_secret(place)
    if field.q < 256**make.field_bytes:
        calls.refused("fe_from_bytes", result, calls.secret(make.element(field.q)))
    calls.call("fe_mul_wide", wide, x, y)
    for function, operands, number in (
        ("fe_add", (x, y), field.add(a, b)),
        ("fe_sub", (x, y), field.sub(a, b)),
        ("fe_mul", (x, y), field.mul(a, b)),
        ("fe_reduce", (wide,), field.mul(a, b)),
        ("fe_sqr", (x,), field.mul(a, a)),
        ("fe_inv", (x,), field.inv(a)),
    ):
        calls.call(function, result, *operands)
        expect(number)


def _keys(calls: Calls, make: Inputs) -> None:
    w, scalar = calls.object("workspace"), make.scalar()
    private, public = calls.room(make.scalar_bytes), calls.room(1 + 2 * make.field_bytes)
    calls.call("keygen", w, private, public, make.random(scalar))
    calls.expect_secret(private, scalar.to_bytes(make.scalar_bytes))
    calls.expect(public, make.point(scalar))
    calls.call("public_key", w, public, make.private_key(scalar))
    calls.expect(public, make.point(scalar))
    calls.refused("keygen", w, private, public, make.zero_random())
    if make.folder.revision > 1:
        calls.refused("keygen", w, public, public, make.random())
    for key in make.bad_private_keys():
        calls.refused("public_key", w, public, key)


def _unless_external(make: Inputs, name: str, expected: bytes) -> bytes | None:
    """The harness stands in for the product's hash with another function."""
    return None if make.folder.options[name] == "external" else expected


def _hashing(name: str, calls: Calls, make: Inputs) -> None:
    size, block = hashlib.new(name).digest_size, hashlib.new(name).block_size
    w, out, text = calls.object("workspace"), calls.room(size), make.generator.randbytes(200)
    message, length_field = calls.secret(text), block - block // 8
    calls.call(name, w, out, message, 0)
    for length in (1, length_field - 1, length_field, block, 200):  # on both sides of the padding's edges
        calls.call(name, w, out, message, length)
        calls.expect_secret(out, _unless_external(make, name, hashlib.new(name, text[:length]).digest()))


def _hashing_in_pieces(name: str, calls: Calls, make: Inputs) -> None:
    size, block = hashlib.new(name).digest_size, hashlib.new(name).block_size
    state, out, text = calls.object(f"{name}_state"), calls.room(size), make.generator.randbytes(4 * block)
    message = calls.secret(text)
    for pieces in ((0, 1, 2, block - 3, block, 3, 2 * block - 11), (7,)):
        calls.call(f"{name}_init", state)
        for index, length in enumerate(pieces):
            calls.call(f"{name}_update", state, message.after(sum(pieces[:index])), length)
        calls.call(f"{name}_final", state, out)
        calls.expect_secret(out, hashlib.new(name, text[: sum(pieces)]).digest())


def _keyed_hashing(name: str, calls: Calls, make: Inputs) -> None:
    size, block = hashlib.new(name).digest_size, hashlib.new(name).block_size
    key_text, text = make.generator.randbytes(block + 1), make.generator.randbytes(9)
    w, out = calls.object("workspace"), calls.room(size + 1)
    key, message = calls.secret(key_text), calls.secret(text)
    for key_length in (5, block + 1):  # padded, and hashed
        calls.call(f"hmac_{name}", w, out, key, key_length, message, len(text))
        tag = hmac.digest(key_text[:key_length], text, name)
        calls.expect_secret(Bytes(out.offset, size), _unless_external(make, name, tag))

    hkdf, inputs = f"hkdf_{name}", (key, 5, message, len(text), key, 7)
    extracted = hmac.digest(key_text[:5], text, name)
    first = hmac.digest(extracted, key_text[:7] + b"\1", name)
    second = hmac.digest(extracted, first + key_text[:7] + b"\2", name)
    calls.call(hkdf, w, out, out.size, *inputs)
    calls.expect_secret(out, _unless_external(make, name, first + second[:1]))
    calls.refused(hkdf, w, out, 255 * size + 1, *inputs)
    calls.refused(hkdf, w, key.after(1), size + 1, *inputs)  # over info


def _signing_with_hash(name: str, calls: Calls, make: Inputs) -> None:
    w, signature, function = calls.object("workspace"), calls.room(2 * make.scalar_bytes), f"sign_{name}"
    above_order = calls.public(b"\xff" * hashlib.new(name).digest_size)
    calls.call(function, w, signature, make.private_key(), above_order)
    for bad in make.bad_private_keys():
        calls.refused(function, w, signature, bad, above_order)


def _signing(calls: Calls, make: Inputs) -> None:
    w, signature = calls.object("workspace"), calls.room(2 * make.scalar_bytes)
    key, digest, random = make.private_key(), make.digest(), make.random()
    above_order = calls.public(b"\xff" * digest.size)
    for function, extra in (("sign", ()), ("sign_hedged", (random,))):
        for hashed, length in ((digest, 16), (digest, 32), (above_order, above_order.size)):
            calls.call(function, w, signature, key, hashed, length, *extra)
        calls.refused(function, w, signature, key, digest, _SHORT_DIGEST, *extra)
        for bad in make.bad_private_keys():
            calls.refused(function, w, signature, bad, digest, 32, *extra)
    calls.refused("sign_hedged", w, signature, key, digest, 32, None)


def _presigning(calls: Calls, make: Inputs) -> None:
    w, nonce, signature = calls.object("workspace"), calls.object("nonce"), calls.room(2 * make.scalar_bytes)
    key, digest, bad_keys = make.private_key(), make.digest(), make.bad_private_keys()
    for function, arguments in (("presign", (key,)), ("presign_raw", ())):
        calls.refused(function, w, nonce, *arguments, make.zero_random())
        calls.call(function, w, nonce, *arguments, make.random())
        calls.expect_secret(nonce)
    unused = calls.arena.copy()
    for length in (16, 20, 28, 32, 48, digest.size):
        calls.arena = unused.copy()
        calls.call("sign_presigned", w, signature, key, nonce, digest, length)
    calls.refused("sign_presigned", w, signature, key, nonce, digest, 32)
    for private, length in ((key, _SHORT_DIGEST), *((bad, 32) for bad in bad_keys)):
        calls.arena = unused.copy()
        calls.refused("sign_presigned", w, signature, private, nonce, digest, length)
    for bad in bad_keys:
        calls.refused("presign", w, nonce, bad, make.random())


def _agreement(calls: Calls, make: Inputs) -> None:
    w, out, size = calls.object("workspace"), calls.room(make.field_bytes), make.field_bytes
    scalar, peer = make.scalar(), make.point(1)
    forms = [peer]
    if make.folder.options["compressed_keys"] == "yes":
        forms += [tag + peer[1 : 1 + size] for tag in (b"\2", b"\3")]
    forms += [peer[1:]] * (size > 1)  # with one byte, a bare key is as long as a compressed one
    key, good, bad = make.private_key(scalar), [calls.public(form) for form in forms], make.bad_public_keys()
    for function, factor in (("ecdh", 1), ("ecdh_cofactor", make.curve.cofactor)):
        multiple = scalar * factor % make.curve.order
        for public in good if multiple else ():
            calls.call(function, w, out, key, public, public.size)
            calls.expect_secret(out, make.point(multiple)[1 : 1 + size])
        for public in bad:
            calls.refused(function, w, out, key, public, public.size)
        for private in make.bad_private_keys():
            calls.refused(function, w, out, private, good[0], good[0].size)


class _Party(NamedTuple):
    role: int
    state: Bytes
    private: Bytes
    public: Bytes
    certificate: Bytes
    identity: Bytes
    random: Bytes


class _Handshake:
    """Two parties with their certificates."""

    def __init__(self, calls: Calls, make: Inputs) -> None:
        self.calls, self.make, self.w = calls, make, calls.object("workspace")
        self.authority, self.authority_public = make.authority()
        self.now, self.expiry, self.too_late = (calls.public(time.to_bytes(8)) for time in (1, 2, 3))
        self.message = calls.room(2 * max(32, make.field_bytes) + 2 * make.scalar_bytes + 64)
        self.server, self.user = self._party(_SERVER), self._party(_USER)
        self.sent: list[bytes] = []

    def _party(self, role: int) -> _Party:
        calls, make = self.calls, self.make
        (private, public), identity = make.party(), calls.public(bytes([role]) * 8)
        certificate = calls.room(17 + 2 * make.scalar_bytes)
        calls.call("certify", self.w, certificate, self.authority, public, role, identity, self.expiry)
        state = calls.object("handshake")
        return _Party(role, state, private, public, certificate, identity, make.random())

    def start(self, party: _Party, expected: Bytes | None, now: Bytes, authority: Bytes) -> int:
        mine = self.calls.pointers(party.private, party.public, party.certificate, authority)
        return self.calls.status("handshake_start", party.state, party.role, mine, expected, now, party.random)

    def write(self, party: _Party) -> bytes:
        self.calls.call("handshake_write", self.w, party.state, self.message, self.message.size)
        return self.calls[self.message][: self.calls.length]

    def reading(self, party: _Party, message: bytes) -> tuple[Bytes | int, ...]:
        """The arguments with which that party reads it."""
        self.calls.arena.data[self.message.span] = message.ljust(self.message.size, b"\0")
        return self.w, party.state, self.message, len(message)

    def refusals(self, writer: _Party, reader: _Party) -> Iterator[Callable[[], None]]:
        """Of the next message. Each wipes a party."""
        calls = self.calls
        yield lambda: calls.refused("handshake_write", self.w, reader.state, self.message, self.message.size)
        yield lambda: calls.refused("handshake_write", self.w, writer.state, self.message, 1)
        yield lambda: calls.refused("handshake_read", *self.reading(writer, b"?"))
        yield lambda: calls.refused("handshake_read", *self.reading(reader, b"?"))

    def exchange(self) -> None:
        calls = self.calls
        self.start(self.server, None, self.now, self.authority_public)
        self.start(self.user, self.server.identity, self.now, self.authority_public)
        for number in range(1, 5):
            writer, reader = (self.server, self.user) if number % 2 else (self.user, self.server)
            before = calls.arena.copy()
            for refusal in self.refusals(writer, reader):
                refusal()
                calls.arena = before.copy()
            self.sent.append(message := self.write(writer))
            written = calls.arena.copy()
            # Before the third message nothing is sealed, so a change may pass for now.
            attempt = calls.status if number < 3 else calls.refused
            for changed in (b"\xff" * len(message), message[:-1] + bytes([message[-1] ^ 1])):
                attempt("handshake_read", *self.reading(reader, changed))
                calls.arena = written.copy()
            calls.call("handshake_read", *self.reading(reader, message))

    def serve_with_a_users_certificate(self) -> None:
        server = self.server
        self.calls.call(
            "certify", self.w, server.certificate, self.authority, server.public, _USER, server.identity, self.expiry
        )
        self.start(server, None, self.now, self.authority_public)
        self.write(server)
        self.calls.call("handshake_read", *self.reading(server, self.sent[1]))
        self.sent[2] = self.write(server)

    def user_refuses(self, expected: Bytes, now: Bytes, authority: Bytes) -> None:
        """With the same random bytes the user says the same, so the server's messages serve again."""
        self.start(self.user, expected, now, authority)
        self.calls.call("handshake_read", *self.reading(self.user, self.sent[0]))
        self.write(self.user)
        self.calls.refused("handshake_read", *self.reading(self.user, self.sent[2]))


def _records(calls: Calls, make: Inputs, sender: Bytes, receiver: Bytes) -> None:
    text = make.generator.randbytes(130)
    plain, sealed, opened = calls.secret(text), calls.room(len(text) + _TAG_BYTES), calls.room(len(text))
    for length in (0, 1, 16, 64, len(text)):
        calls.call("seal", sender, sealed, plain, length)
        calls.call("open", receiver, opened, sealed, length + _TAG_BYTES)
    calls.expect_secret(opened, text)
    in_place = calls.secret(text[:32])
    calls.call("seal", sender, in_place, in_place, 16)
    calls.call("open", receiver, in_place, in_place, 32)
    usable = calls.arena.copy()
    if make.folder.revision > 1:
        calls.status("seal", sender, plain.after(1), plain, 16)
        calls.status("open", receiver, sealed.after(1), sealed, 32)
    for length in (sealed.size, _TAG_BYTES - 1):  # a replay, and a fragment
        calls.arena = usable.copy()
        calls.refused("open", receiver, opened, sealed, length)
    calls.refused("open", receiver, opened, sealed, sealed.size)  # the session is closed by now
    calls.refused("seal", receiver, sealed, plain, 1)


def _handshake(calls: Calls, make: Inputs) -> None:
    h = _Handshake(calls, make)
    user, server = h.user, h.server
    h.exchange()
    sessions = calls.object("session"), calls.object("session")
    calls.call("handshake_finish", user.state, sessions[0], calls.room(8))
    calls.call("handshake_finish", server.state, sessions[1], None)
    calls.expect_secret(sessions[1])
    _records(calls, make, *sessions)
    calls.refused("handshake_finish", user.state, sessions[0], None)

    h.user_refuses(user.identity, h.now, h.authority_public)
    h.user_refuses(server.identity, h.too_late, h.authority_public)
    for authority in (make.authority()[1], make.bad_public_keys()[-1]):
        h.user_refuses(server.identity, h.now, authority)
    h.serve_with_a_users_certificate()
    h.user_refuses(server.identity, h.now, h.authority_public)
    bad_keys = make.bad_private_keys()[:1]
    for party in (
        user._replace(role=_NO_ROLE),
        user._replace(random=make.zero_random()),
        *(user._replace(private=bad_key) for bad_key in bad_keys),
    ):
        h.start(party, None, h.now, h.authority_public)
    for private, public, role in (
        (h.authority, user.public, _NO_ROLE),
        (h.authority, make.bad_public_keys()[-1], _USER),
        *((bad_key, user.public, _USER) for bad_key in bad_keys),
    ):
        calls.refused("certify", h.w, user.certificate, private, public, role, user.identity, h.expiry)


class Scenario(NamedTuple):
    run: Callable[[Calls, Inputs], None]
    functions: tuple[str, ...]  # that it calls


def _scenarios_of_hash(name: str) -> list[Scenario]:
    return [
        Scenario(partial(_hashing, name), (name,)),
        Scenario(partial(_hashing_in_pieces, name), (f"{name}_init", f"{name}_update", f"{name}_final")),
        Scenario(partial(_keyed_hashing, name), (f"hmac_{name}", f"hkdf_{name}")),
        Scenario(partial(_signing_with_hash, name), (f"sign_{name}",)),
    ]


FIELD_FUNCTIONS = tuple(
    f"fe_{name}" for name in ("from_bytes", "to_bytes", "add", "sub", "mul", "sqr", "inv", "mul_wide", "reduce")
)
_HANDSHAKE_FUNCTIONS = tuple(f"handshake_{name}" for name in ("start", "write", "read", "finish"))
HANDSHAKE = Scenario(_handshake, ("certify", *_HANDSHAKE_FUNCTIONS, "seal", "open"))
ANY_FORM = (
    Scenario(_field, FIELD_FUNCTIONS),
    *(scenario for name in HASH_NAMES for scenario in _scenarios_of_hash(name)),
)
WEIERSTRASS = (
    Scenario(_keys, ("keygen", "public_key")),
    Scenario(_signing, ("sign", "sign_hedged")),
    Scenario(_presigning, ("presign", "presign_raw", "sign_presigned")),
    Scenario(_agreement, ("ecdh", "ecdh_cofactor")),
    HANDSHAKE,
)
