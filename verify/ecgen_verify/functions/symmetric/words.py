"""A normal form for words that are added, rotated and combined bit by bit, as hashes and ciphers do.

A solver cannot compare two such functions of 64 rounds. But they have the same normal form if they differ only in the
order of their sums, in how a Boolean function is written, or in adding a long word by halves. Equal forms are equal
for every input. Different ones show nothing.

A bit is a polynomial over GF(2). Its variables are the bits of the inputs and of sums. A sum is named by all that was
added up to make it, so the order plays no part.
"""

import operator
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import z3

from ecgen_verify.functions.symmetric.walk import Operation, translate

Bit = frozenset[frozenset[int]]  # the monomials, each a set of variables
Bits = tuple[Bit, ...]  # lowest first
Total = dict[int, int]  # an exact integer: a coefficient for each addend

ZERO: Bit = frozenset()
ONE: Bit = frozenset([frozenset()])
_UNIT = 0  # the addend that is the number 1
LIMB_BITS = 32  # longer words are added in limbs, as the C for a narrow machine does
_MOST_MONOMIALS = 256  # a larger product becomes a variable, or wrong code could take for ever


@dataclass(frozen=True)
class Word:
    """An unsigned word. Its operators are C's."""

    forms: "NormalForms"
    bits: Bits

    @property
    def number(self) -> int | None:
        """Its value, if it is constant."""
        return _number(self.bits)

    def constant(self, number: int) -> "Word":
        """Of this word's width."""
        return self.forms.constant(number, len(self.bits))

    def __xor__(self, other: "Word") -> "Word":
        return Word(self.forms, tuple(map(_xor, self.bits, other.bits)))

    def __and__(self, other: "Word") -> "Word":
        return Word(self.forms, tuple(map(self.forms.product, self.bits, other.bits)))

    def __or__(self, other: "Word") -> "Word":
        return self ^ other ^ (self & other)

    def __invert__(self) -> "Word":
        return self ^ self.constant(-1)

    def __rshift__(self, count: int) -> "Word":
        return Word(self.forms, self.bits[count:]).resized(len(self.bits))

    def __lshift__(self, count: int) -> "Word":
        width = len(self.bits)
        return Word(self.forms, (ZERO,) * min(count, width) + self.bits).resized(width)

    def __add__(self, other: "Word") -> "Word":
        return self.with_carry(other, ZERO).resized(len(self.bits))

    def with_carry(self, other: "Word", carry: Bit) -> "Word":
        """The exact sum, which is a bit longer."""
        bits: Bits = ()
        for start in range(0, len(self.bits), LIMB_BITS):
            a, b = self.bits[start : start + LIMB_BITS], other.bits[start : start + LIMB_BITS]
            partial, first_carry = self.forms.add_limbs(a, b)
            limb, second_carry = self.forms.add_limbs(partial, (carry,) + (ZERO,) * (len(a) - 1))
            bits, carry = bits + limb, first_carry ^ second_carry
        return Word(self.forms, (*bits, carry))

    def resized(self, width: int) -> "Word":
        return Word(self.forms, self.bits[:width] + (ZERO,) * (width - len(self.bits)))


def _xor(a: Bit, b: Bit) -> Bit:
    return a ^ b if a and b else a or b


def _number(bits: Bits) -> int | None:
    if not all(not bit or bit == ONE for bit in bits):
        return None
    return sum(1 << i for i, bit in enumerate(bits) if bit)


def _added(first: Total, second: Total, sign: int = 1) -> Total:
    total = dict(first)
    for addend, coefficient in second.items():
        total[addend] = total.get(addend, 0) + sign * coefficient
        if not total[addend]:
            del total[addend]
    return total


_ASSOCIATIVE = {
    z3.Z3_OP_BADD: operator.add,
    z3.Z3_OP_BAND: operator.and_,
    z3.Z3_OP_BOR: operator.or_,
    z3.Z3_OP_BXOR: operator.xor,
}
_SHIFTS = {z3.Z3_OP_BSHL: operator.lshift, z3.Z3_OP_BLSHR: operator.rshift}
_UNDERSTOOD = {*_ASSOCIATIVE, *_SHIFTS, z3.Z3_OP_BNOT, z3.Z3_OP_CONCAT, z3.Z3_OP_EXTRACT, z3.Z3_OP_ZERO_EXT}


class NormalForms:
    """The variables that some words share."""

    def __init__(self) -> None:
        self._names: dict[Hashable, int] = {"the unit": _UNIT}
        self._variables = 0
        self._unknowns: dict[int, Bits] = {}
        self._sums: dict[Bits, tuple[Total, Total]] = {}  # a limb that is total - 2^width * excess
        self._carries: dict[Bit, Total] = {}

    def constant(self, number: int, width: int) -> Word:
        return Word(self, tuple(ONE if (number >> i) & 1 else ZERO for i in range(width)))

    def unknown(self, what: Hashable, width: int) -> Word:
        return Word(self, self._unknown(self._name(("term", what)), width))

    def of(self, terms: Sequence[Any]) -> list[Word]:
        """Of Z3's bit-vectors, which must outlive this object. An operation of another kind is an input."""
        return translate(terms, _UNDERSTOOD, self._meaning)

    def _meaning(self, operation: Operation, operands: list[Word]) -> Word:
        kind, width, number = operation
        if kind in _ASSOCIATIVE:
            return reduce(_ASSOCIATIVE[kind], operands)
        if kind in _SHIFTS and (count := operands[1].number) is not None:
            shifted: Word = _SHIFTS[kind](operands[0], count)
            return shifted
        match kind:
            case z3.Z3_OP_BNUM:
                return self.constant(number, width)
            case z3.Z3_OP_BNOT:
                return ~operands[0]
            case z3.Z3_OP_CONCAT:
                return Word(self, tuple(bit for operand in reversed(operands) for bit in operand.bits))
            case z3.Z3_OP_EXTRACT:
                return Word(self, operands[0].bits[number : number + width])
            case z3.Z3_OP_ZERO_EXT:
                return operands[0].resized(width)
        return self.unknown(number, width)

    def _name(self, what: Hashable) -> int:
        return self._names.setdefault(what, len(self._names))

    def _unknown(self, name: int, width: int) -> Bits:
        if name not in self._unknowns:
            first, self._variables = self._variables, self._variables + width
            self._unknowns[name] = tuple(frozenset([frozenset([first + i])]) for i in range(width))
        return self._unknowns[name]

    def product(self, a: Bit, b: Bit) -> Bit:
        if not a or not b:
            return ZERO
        if len(a) * len(b) > _MOST_MONOMIALS:
            return self._unknown(self._name(("product", frozenset([a, b]))), 1)[0]
        monomials: set[frozenset[int]] = set()
        for left in a:
            for right in b:
                monomials ^= {left | right}
        return frozenset(monomials)

    def _as_total(self, limb: Bits) -> tuple[Total, Total]:
        if limb in self._sums:
            return self._sums[limb]
        if (number := _number(limb)) is not None:
            return {_UNIT: number}, {}
        if limb[0] in self._carries and not any(limb[1:]):
            return self._carries[limb[0]], {}
        return {self._name(limb): 1}, {}

    def add_limbs(self, a: Bits, b: Bits) -> tuple[Bits, Bit]:
        """The sum, and the carry out of it."""
        width = len(a)
        if not any(a) or not any(b):
            return (a if any(a) else b), ZERO
        if (x := _number(a)) is not None and (y := _number(b)) is not None:
            exact = self.constant(x + y, width + 1).bits
            return exact[:-1], exact[-1]
        (a_total, a_excess), (b_total, b_excess) = self._as_total(a), self._as_total(b)
        total = _added(a_total, b_total)
        wraps, total[_UNIT] = divmod(total.get(_UNIT, 0), 1 << width)
        name = self._name((width, frozenset(total.items())))
        # As an addend, this name stands for the total divided by 2^width, rounded down.
        limb, excess = self._unknown(name, width), {name: 1}
        self._sums[limb] = total, excess
        # The top bits give the carry: both addends' are set, or one is and the sum's is not. So C that works it out
        # from them, in whatever way, arrives at this very polynomial.
        carry = self.product(a[-1], b[-1]) ^ self.product(a[-1] ^ b[-1], limb[-1] ^ ONE)
        self._carries[carry] = _added(_added(excess, {_UNIT: wraps}), _added(a_excess, b_excess), -1)
        return limb, carry
