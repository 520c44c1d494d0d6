"""What limb operations work on: unsigned numbers of one or more words, each with an exact upper bound."""

from dataclasses import dataclass


def words_for(bound: int, word_bits: int) -> int:
    return max(1, -(-bound.bit_length() // word_bits))


def split_words(number: int, word_bits: int, count: int) -> list[int]:
    return [number >> word_bits * i & (1 << word_bits) - 1 for i in range(count)]


def signed_powers(number: int) -> dict[int, int]:
    """The non-adjacent form: exponent -> 1 or -1."""
    powers, exponent = {}, 0
    while number:
        if number & 1:
            powers[exponent] = 2 - number % 4
            number -= powers[exponent]
        number, exponent = number >> 1, exponent + 1
    return powers


@dataclass(frozen=True, eq=False)
class Value:
    """Assigned once. A polynomial over GF(2) is a number whose bound is all ones."""

    name: str
    word_bits: int
    words: int
    bound: int


@dataclass(frozen=True)
class Span:
    """Consecutive words of a value."""

    value: Value
    start: int
    words: int

    @property
    def bound(self) -> int:
        bits = self.value.word_bits
        return min(self.value.bound >> bits * self.start, (1 << bits * self.words) - 1)

    def part(self, start: int, words: int | None = None) -> "Span":
        available = self.words - start
        assert available > 0
        return Span(self.value, self.start + start, available if words is None else min(words, available))


@dataclass(frozen=True)
class Constant:
    number: int
    words: int

    @property
    def bound(self) -> int:
        return self.number


Operand = Span | Constant  # zero beyond its last word


@dataclass(frozen=True)
class Table:
    """Read-only data. Each entry takes `entry_words` words; the target chooses the order in memory."""

    name: str
    meaning: str
    entries: tuple[int, ...]
    entry_words: int


@dataclass(frozen=True)
class Entry:
    """table[sum of `indices`]: an access at a secret address."""

    table: Table
    indices: tuple[Span, ...]

    @property
    def words(self) -> int:
        return self.table.entry_words

    @property
    def bound(self) -> int:
        return max(self.table.entries)


@dataclass(frozen=True)
class Buffer:
    """A pointer parameter, or scratch memory in the routine's frame."""

    name: str
    type: str  # the C type pointed to, less the prefix: fe, fe_wide, sc, fp or word; or uint32_t
    words: int
    reads: bool = True
    writes: bool = False
    scratch: bool = False
    overlap: str | None = None  # parameters of one such class may start at the same address

    def may_alias(self, other: "Buffer") -> bool:
        return self == other or (self.overlap is not None and self.overlap == other.overlap)


@dataclass(frozen=True)
class Place:
    """Word `offset + stride * i` of a buffer, in pass i of the enclosing `Repeat`."""

    buffer: Buffer
    offset: int = 0
    stride: int = 0
