"""Signatures to verify, crafted so that a library without one of its checks gives the other verdict.

Verifying computes R = u1 G + u2 Q, with u1 = e / s and u2 = r / s, and asks whether x(R) = r mod n. We may choose the
digest e and the key Q, so we can choose R and s first. Most cases take s = r: then u2 = 1, which also verifies soonest.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ecgen.lab.checks import points
from ecgen.lab.checks.bad_keys import bad_keys
from ecgen.lab.checks.scalars import SHORTEST_DIGEST, any_digest, any_scalar, private_keys
from ecgen.lab.checks.section import Section, Status
from ecgen.model.curve import Affine
from ecgen.model.fields import PrimeField


@dataclass(frozen=True)
class Signed:
    what: str
    verdict: Status
    signature: bytes
    key: bytes
    digest: bytes


class Signatures:
    """Where it can, it keeps to one signer, since preparing a key is slow."""

    def __init__(self, section: Section) -> None:
        self._section, self._exact, self._n = section, section.exact, section.exact.curve.order
        private = any_scalar(section)
        # As `doubling`'s u1, an odd one has a last digit that is not 0, so Q is not added as a part of a doubling.
        self._private = private if private % 2 else self._n - private
        self._key = self._exact.public_key(self._exact.times(self._private))

    def _case(self, what: str, verdict: Status, r: int, s: int, e: int, key: bytes = b"") -> Signed:
        exact = self._exact
        return Signed(what, verdict, exact.scalar(r) + exact.scalar(s), key or self._key, exact.digest_of(e % self._n))

    def _r_of(self, multiple: int) -> int:
        """0 for infinity."""
        return self._exact.times(multiple)[0] % self._n if multiple % self._n else 0

    def _any_nonce(self) -> int:
        while not self._r_of(nonce := any_scalar(self._section)):
            pass
        return nonce

    def honest(self) -> Iterator[Signed]:
        """For each round, in each form of key, a signature and the same with another digest."""
        exact = self._exact
        for turn, private in enumerate([self._private, *private_keys(self._section)[1:]]):
            point, digest = exact.times(private), any_digest(self._section, turn)
            forms, signature = exact.key_forms(point), exact.sign(private, digest)
            valid = Signed("a valid signature", Status.OK, signature, forms[turn % len(forms)], digest)
            yield valid
            # On a toy curve, another digest may suit it too.
            others = (bytes([digest[0] ^ flip]) + digest[1:] for flip in range(255, 0, -1))
            other = next((each for each in others if not exact.verifies(signature, point, each)), None)
            if other and (turn == 0 or self._section.rounds > 3):
                yield replace(valid, what="another digest's signature", verdict=Status.ERROR_SIGNATURE, digest=other)

    def _with_s(self, what: str, verdict: Status, s: int) -> Signed:
        """It is valid if s is read mod n."""
        nonce = self._any_nonce()
        r = self._r_of(nonce)
        return self._case(what, verdict, r, s, s * nonce - r * self._private)

    def out_of_range(self) -> Iterator[Signed]:
        """These are refused before any arithmetic, so they cost nothing."""
        exact, n, refused = self._exact, self._n, Status.ERROR_SIGNATURE
        for s in (0, n, n + 1, min(2 * n - 1, 256**exact.curve.scalar_bytes - 1)):
            yield self._with_s("an s that is out of range", refused, s)
        # With r = 0 the key plays no part, and R = (e / s) G. Only a toy curve lets us find one whose x is 0 mod n.
        e = next((k for k in range(1, n) if not self._r_of(k)), 0) if n <= points.TOY_SIZE else 0
        for r in (0, n):
            yield self._case("an r that is 0 mod n", refused, r, 1, e)
        yield replace(self._case("a signature of zeros", refused, 0, 0, 0), digest=bytes(SHORTEST_DIGEST))
        for length in (0, SHORTEST_DIGEST - 1):
            digest = self._section.rng.randbytes(length)
            signature = exact.sign(self._private, digest)
            yield Signed(f"a digest of {length} bytes", Status.ERROR_DIGEST, signature, self._key, digest)

    def out_of_range_with_no_key(self) -> Iterator[Signed]:
        """The range is checked before the key, so the error shows whether it is checked at all.

        Where n exceeds the field's size, nothing else does: such an r matches only x = 0, whose logarithm we lack.
        """
        zeros = self._exact.public_key((0, 0))
        for r, s in ((0, 1), (self._n, 1), (1, 0), (1, self._n)):
            yield self._case("an r or s of 0 mod n, and a key of zeros", Status.ERROR_SIGNATURE, r, s, 1, zeros)

    def doubling(self, last_addend: int = 1) -> Iterator[Signed]:
        """The last addition, of `last_addend` times Q, adds a point to itself. With u2 = 1 most methods add Q last."""
        for private in (self._private, *range(1, min(self._n, 16))):
            total = 2 * last_addend * private
            if r := self._r_of(total):
                key = self._exact.public_key(self._exact.times(private))
                yield self._case("a sum of P + P", Status.OK, r, r, (total - private) * r, key)
                return

    def _landing_on(self, point: Affine, what: str, verdict: Status, r: int) -> Signed:
        """R is this point: Q = R - u1 G."""
        exact = self._exact
        u1 = 2 if point == exact.curve.generator else 1
        key = exact.curve.add(point, exact.times(-u1))
        assert key
        return self._case(what, verdict, r, r % self._n, u1 * r, exact.public_key(key))

    def around_n(self) -> Iterator[Signed]:
        """R has an x of r + n, which is valid; but not if the signature itself says r + n."""
        curve, n = self._exact.curve, self._n
        limit = 256**curve.scalar_bytes
        if point := points.in_subgroup(curve, n, min(2 * n, limit)):
            yield self._landing_on(point, "an R whose x is r + n", Status.OK, point[0] - n)
        if point := point or points.in_subgroup(curve, 0, min(n, limit - n)):
            yield self._landing_on(point, "an r that is not below n", Status.ERROR_SIGNATURE, point[0] % n + n)

    def rare(self) -> Iterator[Signed]:
        """More traps for the last step, which compares R with r."""
        curve, n, field = self._exact.curve, self._n, self._exact.curve.field
        # A library that took P - P for P + P would find this r.
        r = self._r_of(2 * self._private) or 1
        yield self._case("an R at infinity", Status.ERROR_SIGNATURE, r, r, -self._private * r)
        last_multiple = (field.q - 1) // n * n
        if last_multiple > n and (point := points.in_subgroup(curve, last_multiple, field.q)):
            yield self._landing_on(point, "an R whose x is r + jn for the largest j", Status.OK, point[0] % n)
        if isinstance(field, PrimeField) and field.q != n:
            room = min(256**field.byte_length, n if n > field.q else 2 * field.q) - field.q
            if (point := points.in_subgroup(curve, 0, room)) and (r := (point[0] + field.q) % n):
                yield self._landing_on(point, "an r that is x + p mod n", Status.ERROR_SIGNATURE, r)

    def edges(self) -> Iterator[Signed]:
        yield self._with_s("s = 1", Status.OK, 1)
        yield self._with_s("s = n - 1", Status.OK, self._n - 1)
        digest = bytes(32)
        yield Signed("a digest of zeros", Status.OK, self._exact.sign(self._private, digest), self._key, digest)

    def by_bad_keys(self) -> Iterator[Signed]:
        """With e = 0 and s = r, R is the key itself, on whatever curve that lies."""
        for bad in bad_keys(self._exact):
            r = bad.x % self._n or 1
            yield replace(self._case(bad.what, Status.ERROR_PUBLIC_KEY, r, r, 0), key=bad.key)
