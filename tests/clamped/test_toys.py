"""Every scalar and every point of toy curves, against the group itself."""

import hashlib
from copy import copy
from itertools import product

import pytest

from clamped.samples import NIELS, Toy, folder_of, load, toy
from runtime.library import PUBLIC_KEY, SIGNATURE
from support import ecgen

slow = pytest.mark.slow


def _clamp(curve, number):
    top = 1 << (curve.p.bit_length() - 1)
    return top + number % top // curve.cofactor * curve.cofactor


def _check_agreement(lib, curve, stem=""):
    """`curve` is in Montgomery form. Keys have one byte."""
    p, twist = curve.p, copy(curve)
    twist.b *= next(n for n in range(p) if pow(n, p // 2, p) == p - 1)
    for public in range(256):
        u = public % 2 ** p.bit_length() % p
        home, point = next((c, (u, v)) for c in (curve, twist) for v in range(p) if c.gap(u, v) % p == 0)
        secrets = [each[0] if each else 0 for each in home.multiples(point, 256)]
        for private in range(256):
            secret = secrets[_clamp(curve, private)]
            assert lib.agree(bytes([private]), bytes([public]), stem) == (bytes([secret]) if secret else PUBLIC_KEY)
        assert lib.status(f"{stem}check_public_key", bytes([public]), 1) == (
            0 if secrets[curve.cofactor] else PUBLIC_KEY
        )


@pytest.mark.parametrize(
    ("name", "options"), [("montgomery", {}), pytest.param("whole_byte", {"variant": "looped", "word": 8}, marks=slow)]
)
def test_every_private_key_with_every_public_key(name, options):
    curve = toy(name)
    lib = load(curve.path, **options)
    _check_agreement(lib, curve)
    for private in range(256):
        point = curve.times(_clamp(curve, private), curve.generator)
        assert lib.output("public_key", "FIELD", bytes([private])) == bytes([point[0] if point else 0])


@slow
def test_an_edwards_curve_agrees_on_its_montgomery_curve():
    edwards = toy("general")
    p, scale = edwards.p, pow(edwards.a - edwards.b, -1, edwards.p)
    _check_agreement(load(edwards.path), Toy("montgomery", p, 2 * (edwards.a + edwards.b) * scale, 4 * scale % p), "x_")


class _Eddsa:
    def __init__(self, curve):
        self.curve, self.size = curve, curve.p.bit_length() // 8 + 1
        self.of_generator = curve.multiples(curve.generator, curve.order)

    def number(self, value):
        return value.to_bytes(self.size, "little")

    def encode(self, point):
        return self.number(point[1] + (point[0] % 2 << 8 * self.size - 1))

    def digest(self, data):
        return hashlib.shake_256(data).digest(2 * self.size)

    def hashed(self, data):
        """Not reduced, as the RFC has it."""
        return int.from_bytes(self.digest(b"SigToy\0\0" + data), "little")


BUILDS = [
    ("minus_one", {}),
    ("general", {"tables": 0}),
    *(
        pytest.param(name, options, marks=slow)
        for name in ("one", "general", "two_bytes")
        for options in (
            {"variant": "looped", "word": 8, "tables": 0},
            {"fixed_point": "window", "tables": 64, "cache": "no", "word": 16},
            {"fixed_point": "comb", "tables": 32, "window": 2, "verification": "bits"},
            {"window": 4},
            NIELS,
        )
    ),
]


@pytest.mark.parametrize(("name", "options"), BUILDS, ids=str)
def test_signing_with_every_scalar_and_every_nonce(name, options):
    curve = toy(name)
    lib, exact, n = load(curve.path, **options), _Eddsa(curve), curve.order
    nonces = set()
    for private in map(exact.number, range(256)):
        digest, key = exact.digest(private), lib.expanded(private)
        scalar = _clamp(curve, int.from_bytes(digest[: exact.size], "little"))
        public = exact.encode(exact.of_generator[scalar % n])
        assert lib.output("public_key", "PUBLIC_KEY", private) == public
        for message in (b"", b"a", b"ab", b"abc"):
            nonces.add(nonce := exact.hashed(digest[exact.size :] + message) % n)
            commitment = exact.encode(exact.of_generator[nonce])
            s = (nonce + exact.hashed(commitment + public + message) * scalar) % n
            assert lib.signed(key, message) == commitment + exact.number(s)
    assert nonces == set(range(n))


@pytest.mark.parametrize(("name", "options"), BUILDS, ids=str)
def test_verifying_every_key_with_every_commitment(name, options):
    curve = toy(name)
    lib, exact, n = load(curve.path, **options), _Eddsa(curve), curve.order
    # Times the cofactor, each point is a known multiple of the generator. So one s satisfies the equation.
    logarithms = {
        exact.encode(point): exact.of_generator.index(curve.times(curve.cofactor, point)) for point in curve.points
    }
    keys = [key for key, logarithm in logarithms.items() if logarithm]
    for encoding in map(exact.number, range(256**exact.size)):
        assert lib.status("check_public_key", encoding, exact.size) == (0 if encoding in keys else PUBLIC_KEY)
        if encoding not in logarithms and int.from_bytes(encoding, "little") % 2**15 < 512:
            assert all(lib.verdict(encoding + exact.number(s), keys[0], b"") == SIGNATURE for s in range(n))
    for key, commitment in product(keys, logarithms):
        total = logarithms[commitment] + exact.hashed(commitment + key) * logarithms[key]
        s = total * pow(curve.cofactor, -1, n) % n
        verdicts = [lib.verdict(commitment + exact.number(each), key, b"") for each in (s, (s + 1) % n, s + n)]
        assert verdicts == [0, SIGNATURE, SIGNATURE]


@pytest.mark.parametrize(
    "name", ["general", *(pytest.param(name, marks=slow) for name in ("one", "two_bytes", "montgomery", "whole_byte"))]
)
def test_the_lab_passes_a_toy(name):
    result = ecgen("test", folder_of(toy(name).path, tables=0), "--rounds", 2)
    assert result.exit_code == 0, result.output
