"""Limb operations. None mentions a carry: how to propagate those is each target's choice.

A result is taken modulo its words. W stands for 2^word_bits.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from ecgen.ir.values import Constant, Entry, Operand, Place, Span, Table, Value


@dataclass(frozen=True)
class Term:
    """x * y * W^offset, or x * W^offset. A square has x == y. In a product only y may be constant; none is negative."""

    x: Operand | Entry
    y: Operand | None = None
    offset: int = 0
    negative: bool = False
    halvings: int = 0  # levels of Karatsuba, where the target does them itself; x and y are then equally long


@dataclass(frozen=True)
class Piece:
    """Bits start .. start + width - 1 of the source, moved to bit `at`."""

    source: Span
    start: int
    width: int
    at: int


@dataclass(frozen=True)
class Load:
    """The words as they are now, whatever is stored later."""

    result: Value
    place: Place


@dataclass(frozen=True)
class Store:
    place: Place
    source: Operand
    words: int


@dataclass(frozen=True)
class Sum:
    """The sum of the terms. Unless it `wraps`, it lies between 0 and the result's bound."""

    result: Value
    terms: tuple[Term, ...]
    wraps: bool = False


@dataclass(frozen=True)
class Montgomery:
    """(sum of the terms + q * modulus) / W^steps, for the q < W^steps that makes it exact. No term is negative."""

    result: Value
    terms: tuple[Term, ...]
    modulus: Constant
    steps: int

    @property
    def inverse(self) -> int:
        """-1 / modulus mod W: the lowest word times this is a step's word of q."""
        word = 1 << self.result.word_bits
        return -pow(self.modulus.number, -1, word) % word


@dataclass(frozen=True)
class ConditionalSubtract:
    """x - modulus if x >= modulus, else x."""

    result: Value
    x: Span
    modulus: Constant


@dataclass(frozen=True)
class ModularDifference:
    """x - y if x >= y, else x - y + modulus."""

    result: Value
    x: Operand
    y: Span
    modulus: Constant


@dataclass(frozen=True)
class Select:
    """The flag is one word, 0 or 1."""

    result: Value
    flag: Span
    if_zero: Operand
    if_one: Operand


@dataclass(frozen=True)
class IsZero:
    """1 if x is zero, else 0."""

    result: Value
    x: Span


@dataclass(frozen=True)
class Xor:
    """The XOR of the pieces. With one piece it is a shift or a mask, and serves integers too."""

    result: Value
    pieces: tuple[Piece, ...]


@dataclass(frozen=True)
class Carryless:
    """x * y over GF(2), by one of the target's `word_products`. y is the operand that is scanned."""

    result: Value
    x: Operand
    y: Span
    method: str


@dataclass(frozen=True)
class Spread:
    """x * x over GF(2): bit i moves to bit 2i."""

    result: Value
    x: Span


@dataclass(frozen=True)
class Linear:
    """The XOR of entry i of the table, for each set bit i of x. It reads every entry, so no address is secret.

    Only a target with `bit_matrices` has it. The entries come in blocks of 32, and each has an even number of words.
    """

    result: Value
    x: Span
    table: Table


@dataclass(frozen=True)
class Remainder:
    """x mod divisor by the machine's divide. x fits the target's `dividend_words`; the quotient fits one word."""

    result: Value
    x: Span
    divisor: Constant


@dataclass(frozen=True)
class Divsteps:
    """`steps` division steps on the low words f and g, as docs/kernels.md defines them.

    The result's words are u, v, q and r, each plus 2^steps, and then the new zeta.
    """

    result: Value
    zeta: Span
    f: Span
    g: Span
    steps: int


@dataclass(frozen=True)
class Note:
    """A comment on the operations that follow."""

    text: str


@dataclass(frozen=True)
class Repeat:
    """A loop of at least two passes. No value crosses its edge, in or out: only buffers do. Loops do not nest."""

    count: int
    body: tuple["Op", ...]


Computation = (
    Sum
    | Montgomery
    | ConditionalSubtract
    | ModularDifference
    | Select
    | IsZero
    | Xor
    | Carryless
    | Spread
    | Linear
    | Remainder
    | Divsteps
)
Op = Computation | Load | Store | Note | Repeat


def spans_read(op: Op) -> list[Span]:
    operands: list[Operand | Entry | None]
    match op:
        case Sum() | Montgomery():
            operands = [operand for term in op.terms for operand in (term.x, term.y)]
        case ConditionalSubtract() | IsZero() | Spread() | Linear() | Remainder():
            operands = [op.x]
        case ModularDifference() | Carryless():
            operands = [op.x, op.y]
        case Select():
            operands = [op.flag, op.if_zero, op.if_one]
        case Xor():
            operands = [piece.source for piece in op.pieces]
        case Divsteps():
            operands = [op.zeta, op.f, op.g]
        case Store():
            operands = [op.source]
        case Load() | Note() | Repeat():
            operands = []
    indices = [index for operand in operands if isinstance(operand, Entry) for index in operand.indices]
    return [operand for operand in operands if isinstance(operand, Span)] + indices


def result_of(op: Op) -> Value | None:
    return None if isinstance(op, Store | Note | Repeat) else op.result


def flatten(ops: tuple[Op, ...]) -> Iterator[Op]:
    """Every operation, with a loop's body once in the loop's place."""
    for op in ops:
        yield from op.body if isinstance(op, Repeat) else (op,)
