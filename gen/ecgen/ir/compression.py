"""The compression functions of SHA-2 (FIPS 180-4), as kernels that may take the place of the runtime's C."""

from dataclasses import dataclass
from itertools import count, islice
from math import isqrt

from ecgen.ir.routine import Kernel
from ecgen.ir.values import Buffer

CHAIN_WORDS, BLOCK_WORDS = 8, 16


@dataclass(frozen=True)
class Sigma:
    """The XOR of a word's rotations to the right, and of one shift to the right unless that is 0."""

    rotations: tuple[int, ...]
    shift: int = 0


@dataclass(frozen=True)
class Sha2:
    """All that SHA-256's rounds and SHA-512's differ in. SHA-384 has those of SHA-512."""

    name: str
    bits: int  # of a word
    rounds: int
    big_sigmas: tuple[Sigma, Sigma]  # of the working variables a and e
    small_sigmas: tuple[Sigma, Sigma]  # of the schedule

    @property
    def constants(self) -> list[int]:
        """K: the first bits of the fractional parts of the cube roots of the first primes."""
        primes = (n for n in count(2) if all(n % divisor for divisor in range(2, isqrt(n) + 1)))
        return [_cube_root(prime << (3 * self.bits)) % (1 << self.bits) for prime in islice(primes, self.rounds)]


def _cube_root(number: int) -> int:
    root = 0
    for bit in reversed(range(number.bit_length() // 3 + 1)):
        if (root + (1 << bit)) ** 3 <= number:
            root += 1 << bit
    return root


_SHA2 = (
    Sha2("sha256", 32, 64, (Sigma((2, 13, 22)), Sigma((6, 11, 25))), (Sigma((7, 18), 3), Sigma((17, 19), 10))),
    Sha2("sha512", 64, 80, (Sigma((28, 34, 39)), Sigma((14, 18, 41))), (Sigma((1, 8), 7), Sigma((19, 61), 6))),
)


@dataclass(frozen=True, kw_only=True)
class Compression(Kernel):
    """It has no limb operations: a target lowers it from `sha`."""

    sha: Sha2


def compression_kernels(word_bits: int) -> list[Compression]:
    return [_kernel(sha, word_bits) for sha in _SHA2]


def _kernel(sha: Sha2, word_bits: int) -> Compression:
    halves = sha.bits // 32
    parameters = tuple(
        Buffer(name, "uint32_t", halves * words, reads=True, writes=True)
        for name, words in (("chain", CHAIN_WORDS), ("block", BLOCK_WORDS))
    )
    contract = (
        f"Folds the block into the chain, as SHA-{8 * sha.bits} does (FIPS 180-4). It may destroy the block.",
        *(["Each word of 64 bits lies as two of 32, the high one first."] if halves > 1 else []),
    )
    return Compression(f"{sha.name}_rounds", contract, word_bits, parameters, (), (), sha=sha)
