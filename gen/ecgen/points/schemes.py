"""Schemes, and the sizes of what they exchange. `templates/runtime/` declares each scheme's functions."""

from collections.abc import Callable
from dataclasses import dataclass

from ecgen.model.curve import Curve, Shape
from ecgen.points import clamped
from ecgen.points.shapes import BinaryWeierstrass, Edwards, Montgomery, ShortWeierstrass

_SEC1_SHAPES = (ShortWeierstrass, BinaryWeierstrass)


@dataclass(frozen=True)
class Scheme:
    shapes: tuple[type[Shape], ...]  # that it is defined on
    sizes: Callable[[Curve], dict[str, int]]  # the public macros for the lengths of its encodings
    sources: tuple[str, ...]  # in runtime/. Schemes share the names of functions, so a build reads only its own


def _key_sizes(curve: Curve) -> dict[str, int]:
    """Of SEC 1, whose points `sec1.py` converts."""
    element = curve.field.byte_length
    return {
        "SCALAR_BYTES": curve.scalar_bytes,
        "PUBLIC_KEY_BYTES": 1 + 2 * element,
        "COMPRESSED_KEY_BYTES": 1 + element,
    }


def _ecdsa_sizes(curve: Curve) -> dict[str, int]:
    def with_der_header(length: int) -> int:
        return length + (2 if length < 128 else 3 if length < 256 else 4)

    integer = with_der_header(curve.scalar_bytes + 1)  # a zero byte keeps it positive
    return {
        **_key_sizes(curve),
        "SIGNATURE_BYTES": 2 * curve.scalar_bytes,
        "RANDOM_BYTES": _random_bytes(curve),
        "DER_MAX_BYTES": with_der_header(2 * integer),
    }


def _ecdh_sizes(curve: Curve) -> dict[str, int]:
    return {**_key_sizes(curve), "RANDOM_BYTES": _random_bytes(curve)}


def _random_bytes(curve: Curve) -> int:
    """With 64 bits to spare, the remainder mod n has no bias that matters."""
    return curve.scalar_bytes + 8


def _clamped_sizes(curve: Curve) -> dict[str, int]:
    size = clamped.key_bytes(curve)
    return {"SCALAR_BYTES": size, "PUBLIC_KEY_BYTES": size, "RANDOM_BYTES": size + 8}


def _eddsa_sizes(curve: Curve) -> dict[str, int]:
    return {
        **_clamped_sizes(curve),
        "SIGNATURE_BYTES": 2 * clamped.key_bytes(curve),
        "X_KEY_BYTES": curve.field.byte_length,
        "PREHASH_BYTES": clamped.PREHASH_BYTES,
        "MAX_CONTEXT_BYTES": clamped.MAX_CONTEXT_BYTES,
    }


ECDSA = Scheme(_SEC1_SHAPES, _ecdsa_sizes, ("sign.c", "verify.c", "der.c"))
ECDH = Scheme(_SEC1_SHAPES, _ecdh_sizes, ("compressed.c", "subgroup.c", "keys.c", "group.c"))
RFC_7748 = Scheme((Montgomery, Edwards), _clamped_sizes, ("clamped.c", "rfc7748.c", "selftest_clamped.c"))
EDDSA = Scheme((Edwards,), _eddsa_sizes, ("edwards.c", "keccak.c", "eddsa_sign.c", "eddsa_verify.c"))
_SCHEMES = (ECDSA, ECDH, RFC_7748, EDDSA)


def schemes_for(curve: Curve) -> list[Scheme]:
    return [scheme for scheme in _SCHEMES if isinstance(curve.shape, scheme.shapes)]


def foreign_sources(curve: Curve | None) -> set[str]:
    """Those of the schemes that are not defined on this curve."""
    own = schemes_for(curve) if curve else []
    return {source for scheme in _SCHEMES if scheme not in own for source in scheme.sources}


def public_sizes(curve: Curve) -> dict[str, int]:
    """Whatever the parts, so that code which sizes a buffer compiles against any build of the curve."""
    return {name: size for scheme in schemes_for(curve) for name, size in scheme.sizes(curve).items()}
