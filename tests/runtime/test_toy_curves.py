"""Every scalar, every pair of points and every method, on curves small enough for that."""

import hashlib
import itertools
import random

import pytest

from runtime.library import PUBLIC_KEY, SIGNATURE, load
from runtime.toys import toy

LEAKY = "timing=variable"
_CASES = [
    "prime_minus3 coordinates=jacobian any_point=ladder fixed_point=comb tables=64 verification=naf",
    "prime_minus3 coordinates=affine any_point=window fixed_point=window tables=64 cache=no word=8",
    "prime_zero coordinates=chudnovsky any_point=window window=3 fixed_point=none verification=naf",
    "prime_zero variant=looped word=16 tables=0",
    "prime_general coordinates=modified any_point=window window=2 tables=200 verification=separate",
    "prime_general coordinates=jacobian any_point=ladder cache=no tables=0 word=32 key_tables=32",
    f"prime_cofactor coordinates=affine any_point=double_and_add fixed_point=de_rooij digit_bits=8 {LEAKY}",
    "prime_wide_cofactor coordinates=chudnovsky any_point=window cache=no verification=naf",
    "prime_tiny any_point=window fixed_point=comb",
    "prime_middling fixed_point=comb tables=64 key_tables=100 word=16 any_point=window window=2",  # both combs couple
    "prime_middling fixed_point=window tables=120 word=32 verification=naf",  # with G's odd multiples in ROM
    f"prime_middling fixed_point=de_rooij digit_bits=8 any_point=ladder {LEAKY}",
    "binary coordinates=lambda any_point=ladder fixed_point=comb tables=64 verification=naf",
    "binary_four coordinates=chudnovsky any_point=window window=3 tables=0 verification=naf word=8",
    "binary_general coordinates=lopez_dahab any_point=window fixed_point=window tables=32 cache=no",
    "binary_even coordinates=affine any_point=window fixed_point=comb tables=32 verification=bits",
    "binary_even_four coordinates=lambda variant=looped tables=0 cache=no",
    f"binary_six coordinates=lambda any_point=double_and_add verification=separate tables=0 {LEAKY}",
    "koblitz_tiny any_point=tau coordinates=affine tables=0 verification=separate",
    "koblitz_one any_point=tau coordinates=lambda window=2 verification=separate",
    "koblitz_zero any_point=tau coordinates=lopez_dahab tables=0 word=16 cache=no",
    "koblitz_one_middling any_point=tau coordinates=chudnovsky window=4 tables=0 verification=separate",
    "koblitz_zero_middling any_point=tau coordinates=chudnovsky window=2 tables=100 word=32",
    "extension coordinates=affine any_point=ladder fixed_point=comb tables=64 word=8 cache=no",
    "extension_cofactor coordinates=modified any_point=window verification=naf tables=0",
]
_MOST_CASES = 20_000  # beyond this, every scalar meets only some of the points


def _broad_cases():
    generator = random.Random(7)
    for name in sorted({case.split()[0] for case in _CASES}):
        binary = name.startswith(("binary", "koblitz"))
        systems = ["affine", "chudnovsky", *(("lambda", "lopez_dahab") if binary else ("jacobian", "modified"))]
        methods = ["ladder", "window", "double_and_add", *["tau"] * name.startswith("koblitz")]
        for system, method in itertools.product(systems, methods):
            choices = {
                "fixed_point": ["comb", "window", "none", "de_rooij"],
                "verification": ["naf", "bits", "separate"],
                "window": [2, 3, 4, 5, 6],
                "tables": [100, 200, 1000],
                "key_tables": [0, 100, 1000],
                "cache": ["yes", "no"],
                "word": [8, 16, 32, 64],
                "digit_bits": [8, 16, 32],
            }
            chosen = " ".join(f"{key}={generator.choice(values)}" for key, values in choices.items())
            timing = LEAKY if "de_rooij" in chosen or method == "double_and_add" else ""
            yield pytest.param(
                f"{name} coordinates={system} any_point={method} {chosen} {timing}", marks=pytest.mark.slow
            )


@pytest.fixture(scope="module", params=[*_CASES, *_broad_cases()])
def built(request):
    name, *settings = request.param.split()
    return toy(name), load(toy(name).path, **dict(setting.split("=") for setting in settings))


def _some_keys(n, most=_MOST_CASES):
    return range(1, n) if n * n <= most else [1, n - 1, *random.Random(n).sample(range(2, n - 1), most // n)]


def _digest(n, value):
    return (value << 128 - n.bit_length()).to_bytes(16, "big")


def test_every_multiple_of_the_generator(built):
    small, lib = built
    assert [lib.public_key(k) for k in range(1, small.curve.order)] == [lib.key(p) for p in small.multiples[1:]]


def test_every_multiple_of_every_point(built):
    small, lib = built
    n, h = small.curve.order, small.curve.cofactor
    expected = [point and lib.element(point[0]) for point in small.multiples]
    for d in _some_keys(n):
        key = lib.key(small.multiples[d])
        assert [lib.ecdh(k, key) for k in range(1, n)] == [expected[k * d % n] for k in range(1, n)]
        assert lib.ecdh(2, key, "ecdh_cofactor") == expected[2 * d * h % n]


def test_every_pair_of_points(built):
    small, lib = built
    n = small.curve.order
    keys = [point and lib.key(point) for point in small.multiples]
    for first, second in itertools.product([0, *_some_keys(n)], range(1, n)):
        for guarded in (0, 1):
            total = lib.output("test_sum", "PUBLIC_KEY", keys[first], keys[second], guarded)
            assert total == (keys[(2 * first + second) % n] or 1)


def test_verification_for_every_pair_of_scalars(built):
    small, lib = built
    n = small.curve.order
    d = n // 3 + 1
    key = lib.key(small.multiples[d])
    status, prepared = lib.prepare(key)
    assert status == 0
    for u2, u1 in itertools.product(_some_keys(n, _MOST_CASES // 2), range(n)):
        point = small.multiples[(u1 + u2 * d) % n]
        x = point[0] % n if point else 0
        r = (x if (u1 + u2) % 4 else x + 1) % n or 1
        s = r * pow(u2, -1, n) % n
        signature, digest = lib.scalar(r) + lib.scalar(s), _digest(n, u1 * s % n)
        expected = 0 if r == x else SIGNATURE
        assert lib.verify(signature, key, digest) == expected == lib.verify_prepared(signature, prepared, digest)


def test_every_signature_verifies(built):
    small, lib = built
    n, digest = small.curve.order, hashlib.sha256(b"toy").digest()
    for d in range(1, min(n, 300)):
        signature = lib.sign(d, digest)
        r, s = (
            int.from_bytes(half, "big") for half in (signature[: len(signature) // 2], signature[len(signature) // 2 :])
        )
        e = int.from_bytes(digest, "big") >> 256 - n.bit_length()
        assert r and small.multiples[(e + r * d) * pow(s, -1, n) % n][0] % n == r
    assert lib.status("selftest") == 0


def test_exactly_the_subgroup_is_accepted(built):
    small, lib = built
    field, members = small.curve.field, set(small.multiples[1:])
    others = itertools.product(range(min(field.q + 1, 40)), repeat=2)
    for point in [*small.points, *others]:
        key = lib.key(point)
        assert lib.status("check_public_key", key, len(key)) == (0 if point in members else PUBLIC_KEY)


def _sign_bit(field, x, y):
    if field.kind == "binary":
        return field.mul(y, field.inv(x)) & 1
    return next(filter(None, field.split(y) if field.kind == "extension" else [y])) & 1


def test_every_compressed_key(built):
    small, lib = built
    field = small.curve.field
    expanded = {bytes([2 + _sign_bit(field, *p)]) + lib.element(p[0]): lib.key(p) for p in small.multiples[1:]}
    for form, x in itertools.product((2, 3), range(field.q)):
        short = bytes([form]) + lib.element(x)
        assert lib.output("expand_public_key", "PUBLIC_KEY", short, len(short)) == expanded.get(short, PUBLIC_KEY)
    for short, key in expanded.items():
        assert lib.output("compress_public_key", "COMPRESSED_KEY", key, len(key)) == short
