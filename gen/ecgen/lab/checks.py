"""What `ecgen test` runs: the C API against exact arithmetic, on edge and seeded random inputs.

Each section is an image of its own, since a small machine may not hold them all at once.
"""

import hashlib
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ecgen.lab.exchange import SERVER, USER, Exchange
from ecgen.lab.folder import Folder
from ecgen.lab.reference import Reference, der_signature
from ecgen.lab.rig import Rig
from ecgen.lab.script import FILL, WORKSPACE, Argument, Object, Out, Reply, Room, Script
from ecgen.model.fields import ExtensionField, Field

_A, _B, _R = (Object("fe", name) for name in ("a", "b", "r"))
_NONCE, _PREPARED = Object("nonce", "nonce"), Object("prepared_key", "prepared")


@dataclass(frozen=True)
class Outcome:
    section: str
    passed: int
    failures: list[str]


class _Section:
    def __init__(self, rounds: int) -> None:
        self.script, self.rounds, self.rng = Script(), rounds, random.Random(1)
        self._expected: list[tuple[str, Reply, list[bytes] | None]] = []

    def expect(
        self, outputs: list[bytes] | None, function: str, *arguments: Argument, returns: str = "int", what: str = ""
    ) -> None:
        """None expects a refusal."""
        inputs = " ".join(argument.hex() for argument in arguments if isinstance(argument, bytes))
        self._expected.append(
            (what or f"{function} {inputs}", self.script.call(function, *arguments, returns=returns), outputs)
        )

    def outcome(self, name: str) -> Outcome:
        failures = [f"{what}: {fault}" for what, reply, wanted in self._expected if (fault := _fault(reply, wanted))]
        return Outcome(name, len(self._expected) - len(failures), failures)


def _fault(reply: Reply, wanted: list[bytes] | None) -> str:
    if wanted is None:
        if reply.status >= 0:
            return "was not refused"
        return "left output behind" if any(set(output) - {0, FILL} for output in reply.outputs) else ""
    if reply.status:
        return f"returned {reply.status}"
    got, expected = (" ".join(output.hex() for output in outputs) for outputs in (reply.outputs, wanted))
    return f"gave {got}, not {expected}" if got != expected else ""


def _elements(field: Field, rng: random.Random) -> Iterator[int]:
    yield from (field.q - 1, field.q - 1, 0, 1, field.q - 2)
    while True:
        if isinstance(field, ExtensionField):
            yield field.join([rng.choice([0, 1, -1, -1, rng.randrange(field.p)]) for _ in range(field.degree)])
        else:
            runs = b"".join(
                rng.choice([b"\0\0\0\0", b"\xff\xff\xff\xff", b"\x80\0\0\1"]) for _ in range(field.bits // 32 + 1)
            )
            yield int.from_bytes(runs, "big") % (1 << field.bits) % field.q
        yield rng.randrange(field.q)


def _load(section: _Section, field: Field, target: Object, value: int) -> None:
    section.expect([], "fe_from_bytes", target, value.to_bytes(field.byte_length, "big"))


def _compare(section: _Section, field: Field, source: Object, value: int, what: str) -> None:
    size = field.byte_length
    section.expect([value.to_bytes(size, "big")], "fe_to_bytes", Out(size), source, returns="void", what=what)


def _field(section: _Section, field: Field) -> None:
    if field.q < 256**field.byte_length:
        section.expect(None, "fe_from_bytes", _A, field.q.to_bytes(field.byte_length, "big"))
    values, script = _elements(field, section.rng), section.script
    b = next(values)
    for turn in range(6 * section.rounds):
        a, b = b, next(values)
        for name, exact in (("add", field.add), ("sub", field.sub), ("mul", field.mul)):
            _load(section, field, _A, a)
            _load(section, field, _B, b)
            script.call(f"fe_{name}", result := (_R, _A, _B)[turn % 3], _A, _B, returns="void")
            _compare(section, field, result, exact(a, b), f"fe_{name} {a:#x} {b:#x}")
        for name, unary in (("sqr", field.sqr), ("inv", field.inv))[: 2 if turn % 3 == 1 else 1]:
            _load(section, field, _A, b)
            script.call(f"fe_{name}", result := (_R, _A)[turn % 2], _A, returns="void")
            _compare(section, field, result, unary(b), f"fe_{name} {b:#x}")


def _wide(section: _Section, field: Field) -> None:
    values, wide = _elements(field, section.rng), Object("fe_wide", "wide")
    for _ in range(4 * section.rounds):
        _load(section, field, _A, a := next(values))
        _load(section, field, _B, b := next(values))
        section.script.call("fe_mul_wide", wide, _A, _B, returns="void")
        section.script.call("fe_reduce", _R, wide, returns="void")
        _compare(section, field, _R, field.mul(a, b), f"fe_mul_wide and fe_reduce {a:#x} {b:#x}")


def _scalars(section: _Section, exact: Reference) -> list[int]:
    n = exact.curve.order
    edges = [k for k in (n - 1, 1, 2, n - 2, n // 2) if 0 < k < n]
    return [
        edges[i // 2] if i % 2 and i // 2 < len(edges) else section.rng.randrange(1, n) for i in range(section.rounds)
    ]


def _digest(section: _Section, turn: int) -> bytes:
    return section.rng.randbytes((32, 20, 64)[turn % 3])


def _keys(section: _Section, exact: Reference) -> None:
    n, size = exact.curve.order, len(exact.public_key((0, 0)))
    for turn, private in enumerate(_scalars(section, exact)):
        key = exact.public_key(exact.times(private))
        if turn % 2:
            section.expect([key], "public_key", WORKSPACE, Out(size), exact.scalar(private))
        else:
            seed = exact.random(private + n * section.rng.getrandbits(63))
            section.expect(
                [exact.scalar(private), key], "keygen", WORKSPACE, Out(len(exact.scalar(0))), Out(size), seed
            )
    for private in (0, n):
        section.expect(None, "public_key", WORKSPACE, Out(size), exact.scalar(private))


def _sign(section: _Section, exact: Reference) -> None:
    out = Out(2 * exact.curve.scalar_bytes)
    for turn, private in enumerate(_scalars(section, exact)):
        digest = _digest(section, turn)
        section.expect(
            [exact.sign(private, digest)], "sign", WORKSPACE, out, exact.scalar(private), digest, len(digest)
        )
    section.expect(None, "sign", WORKSPACE, out, exact.scalar(1), bytes(15), 15)
    message = section.rng.randbytes(70)
    section.expect(
        [hashlib.sha256(message).digest()], "sha256", WORKSPACE, Out(32), message, len(message), returns="void"
    )


def _presign(section: _Section, exact: Reference) -> None:
    out = Out(2 * exact.curve.scalar_bytes)
    for nonce in _scalars(section, exact):
        private, digest = section.rng.randrange(1, exact.curve.order), _digest(section, 0)
        if signature := exact.sign_with(private, digest, nonce):
            section.expect([], "presign_raw", WORKSPACE, _NONCE, exact.random(nonce))
            for wanted in ([signature], None):
                section.expect(
                    wanted, "sign_presigned", WORKSPACE, out, exact.scalar(private), _NONCE, digest, len(digest)
                )


def _verify(section: _Section, exact: Reference, prepared: bool = False) -> None:
    forms = (
        3 if exact.curve.field.byte_length > 1 else 2
    )  # with one byte, a bare key has the length of a compressed one
    for turn, private in enumerate(_scalars(section, exact)):
        point, digest = exact.times(private), _digest(section, turn)
        key = (exact.public_key(point), exact.compressed(point), exact.public_key(point)[1:])[turn % forms]
        signature = exact.sign(private, digest)
        if prepared:
            section.expect([], "prepare_key", WORKSPACE, _PREPARED, key, len(key))
        for message in (digest, bytes([digest[0] ^ 0x80]) + digest[1:])[: 1 + (section.rounds > 1)]:
            wanted: list[bytes] | None = [] if exact.verifies(signature, point, message) else None
            signer: tuple[Argument, ...] = (_PREPARED,) if prepared else (key, len(key))
            section.expect(
                wanted,
                "verify_prepared" if prepared else "verify",
                WORKSPACE,
                signature,
                *signer,
                message,
                len(message),
            )
    if not prepared:
        section.expect(None, "verify", WORKSPACE, bytes(len(signature)), key, len(key), digest, len(digest))


def _ecdh(section: _Section, exact: Reference) -> None:
    curve = exact.curve
    peer, out = exact.times(section.rng.randrange(1, curve.order)), Out(curve.field.byte_length)
    for turn, private in enumerate(_scalars(section, exact)):
        key = exact.compressed(peer) if turn % 2 else exact.public_key(peer)
        secret = exact.element(exact.times(private, peer)[0])
        section.expect([secret], "ecdh", WORKSPACE, out, exact.scalar(private), key, len(key))
    key = exact.public_key(next((peer[0], y) for y in range(3) if not curve.contains((peer[0], y))))
    section.expect(None, "ecdh", WORKSPACE, out, exact.scalar(1), key, len(key))


def _der(section: _Section, exact: Reference) -> None:
    n = exact.curve.order
    for r, s in ((1, n - 1), (n - 1, max(1, n >> 9))):
        raw = exact.scalar(r) + exact.scalar(s)
        der = der_signature(raw)
        section.expect([der, len(der).to_bytes(2, "big")], "sig_to_der", Out(len(der)), Room(len(der)), raw)
        section.expect([raw], "sig_from_der", Out(len(raw)), der, len(der))
        section.expect(None, "sig_from_der", Out(len(raw)), der, len(der) - 1)


def _handshake(section: _Section, exact: Reference, folder: Folder) -> None:
    exchange = Exchange(exact, folder.description, folder.options["handshake"])
    for role in (USER, SERVER)[: section.rounds]:
        for function, arguments, outputs in exchange.calls(role) + exchange.record_calls(role):
            section.expect(outputs, function, *arguments)


_FIELD_SECTIONS = {"field": _field, "wide": _wide}
_CURVE_SECTIONS: dict[str, tuple[set[str], Callable[[_Section, Reference], None]]] = {
    "keys": ({"sign", "ecdh"}, _keys),
    "sign": ({"sign"}, _sign),
    "presign": ({"sign"}, _presign),
    "verify": ({"verify"}, _verify),
    "prepared": ({"verify"}, lambda section, exact: _verify(section, exact, prepared=True)),
    "ecdh": ({"ecdh"}, _ecdh),
    "der": ({"sign", "verify"}, _der),
}
SECTIONS = (*_FIELD_SECTIONS, *_CURVE_SECTIONS, "handshake")


def default_rounds(rig: Rig) -> int:
    """Slow machines have slow simulators."""
    return 12 if not rig.simulated else 1 if rig.board.clocks_per_cycle > 1 else 3


def run_checks(rig: Rig, sections: tuple[str, ...] = SECTIONS, rounds: int | None = None) -> Iterator[Outcome]:
    description = rig.folder.description
    exact = Reference(description.curve) if description.curve else None
    for name in sections:
        section = _Section(rounds or default_rounds(rig))
        if name in _FIELD_SECTIONS:
            _FIELD_SECTIONS[name](section, description.field)
        elif name == "handshake":
            if not exact or name not in rig.folder.parts:
                continue
            _handshake(section, exact, rig.folder)
        elif exact and _CURVE_SECTIONS[name][0] & rig.folder.parts:
            _CURVE_SECTIONS[name][1](section, exact)
        else:
            continue
        rig.run(section.script)
        yield section.outcome(name)
