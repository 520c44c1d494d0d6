"""The C API's results by exact arithmetic."""

import hashlib
import hmac
from collections.abc import Iterator
from functools import cached_property

from ecgen.model.curve import Affine, Curve, Point
from ecgen.model.fields import BinaryField, ExtensionField


class Reference:
    """It remembers which multiple of the generator each point is that it gave, so one table serves all products."""

    def __init__(self, curve: Curve, *, reads_compressed: bool = True) -> None:
        self.curve, self.reads_compressed = curve, reads_compressed
        self._logarithms = {curve.generator: 1}
        self._points = {1: curve.generator}

    @cached_property
    def _powers(self) -> list[Point]:
        """16^i times the generator."""
        powers: list[Point] = [self.curve.generator]
        while len(powers) < 2 * self.curve.scalar_bytes + 1:
            powers.append(self.curve.multiply(16, powers[-1]))
        return powers

    def _multiple(self, k: int) -> Point:
        """Yao's method, on digits from -8 to 7."""
        curve, k = self.curve, k % self.curve.order
        buckets: list[Point] = [None] * 9
        for power in self._powers:
            k, digit = divmod(k + 8, 16)
            if size := abs(digit - 8):
                buckets[size] = curve.add(buckets[size], power if digit > 8 else curve.negate(power))
        total = running = None
        for bucket in reversed(buckets[1:]):
            running = curve.add(running, bucket)
            total = curve.add(total, running)
        return total

    def element(self, x: int) -> bytes:
        return x.to_bytes(self.curve.field.byte_length, "big")

    def scalar(self, k: int) -> bytes:
        return k.to_bytes(self.curve.scalar_bytes, "big")

    def random(self, k: int) -> bytes:
        return k.to_bytes(self.curve.scalar_bytes + 8, "big")

    def times(self, k: int, point: Affine | None = None) -> Affine:
        """`point` is one that this gave."""
        k = k * self._logarithms[point or self.curve.generator] % self.curve.order
        if k not in self._points:
            result = self._multiple(k)
            assert result
            self._points[k], self._logarithms[result] = result, k
        return self._points[k]

    def public_key(self, point: Affine) -> bytes:
        return b"\4" + self.element(point[0]) + self.element(point[1])

    def compressed(self, point: Affine) -> bytes:
        field, (x, y) = self.curve.field, point
        if isinstance(field, BinaryField):
            y = field.mul(y, field.inv(x))
        elif isinstance(field, ExtensionField):
            y = next((coefficient for coefficient in field.split(y) if coefficient), 0)
        return bytes([2 + (y & 1)]) + self.element(x)

    def key_forms(self, point: Affine) -> list[bytes]:
        """Those that the library reads, the uncompressed one first."""
        forms = [self.public_key(point), *[self.compressed(point)] * self.reads_compressed]
        # With one byte to an element, a bare key would have the length of a compressed one.
        return [*forms, forms[0][1:]] if self.curve.field.byte_length > 1 else forms

    def leftmost_bits(self, data: bytes) -> int:
        return int.from_bytes(data, "big") >> max(0, 8 * len(data) - self.curve.order.bit_length())

    def sign_with(self, private: int, digest: bytes, nonce: int) -> bytes | None:
        """None if r or s is zero."""
        n = self.curve.order
        r = self.times(nonce)[0] % n
        s = (self.leftmost_bits(digest) + r * private) * pow(nonce, -1, n) % n
        return self.scalar(r) + self.scalar(s) if r and s else None

    def digest_of(self, number: int) -> bytes:
        """A digest that ECDSA reads as this number."""
        size = max(32, self.curve.scalar_bytes)
        return (number << (8 * size - self.curve.order.bit_length())).to_bytes(size, "big")

    def nonces(self, seed: bytes, hash_name: str = "sha256") -> Iterator[int]:
        """RFC 6979's candidates that are in range."""
        size = hashlib.new(hash_name).digest_size
        key, value = bytes(size), b"\1" * size

        def stir(extra: bytes) -> None:
            nonlocal key, value
            key = hmac.digest(key, value + extra, hash_name)
            value = hmac.digest(key, value, hash_name)

        stir(b"\0" + seed)
        stir(b"\1" + seed)
        while True:
            stream = b""
            while len(stream) < self.curve.scalar_bytes:
                stream += (value := hmac.digest(key, value, hash_name))
            if 0 < (nonce := self.leftmost_bits(stream)) < self.curve.order:
                yield nonce
            stir(b"\0")

    def sign(self, private: int, digest: bytes, random: bytes = b"", *, hash_name: str = "sha256") -> bytes:
        """RFC 6979, with `random` as the additional data of its section 3.6."""
        seed = self.scalar(private) + self.scalar(self.leftmost_bits(digest) % self.curve.order) + random
        return next(filter(None, (self.sign_with(private, digest, nonce) for nonce in self.nonces(seed, hash_name))))

    def verifies(self, signature: bytes, point: Affine, digest: bytes) -> bool:
        curve, n = self.curve, self.curve.order
        r, s = divmod(int.from_bytes(signature, "big"), 256**curve.scalar_bytes)
        if not (0 < r < n and 0 < s < n):
            return False
        u1, u2 = (value * pow(s, -1, n) % n for value in (self.leftmost_bits(digest), r))
        total = self._multiple(u1 + u2 * self._logarithms[point])
        return total is not None and total[0] % n == r


def der_element(tag: int, body: bytes) -> bytes:
    size = len(body).to_bytes(1 + (len(body) > 255), "big")
    return bytes([tag, *([0x80 + len(size)] if len(body) > 127 else [])]) + size + body


def der_integer(value: int) -> bytes:
    return der_element(2, value.to_bytes(value.bit_length() // 8 + 1, "big"))


def der_signature(signature: bytes) -> bytes:
    r, s = divmod(int.from_bytes(signature, "big"), 256 ** (len(signature) // 2))
    return der_element(0x30, der_integer(r) + der_integer(s))
