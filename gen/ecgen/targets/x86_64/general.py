"""Lowers limb operations to general registers."""

from collections.abc import Sequence
from functools import reduce

from ecgen.ir import ops
from ecgen.ir.values import Constant, Entry, Operand, Place, Span, Table, Value
from ecgen.targets.shared.walk import fragments
from ecgen.targets.x86_64 import bits, forms, modular
from ecgen.targets.x86_64.code import ONES, Address, Code, Virtual, Word
from ecgen.targets.x86_64.divsteps import divsteps
from ecgen.targets.x86_64.forms import GENERAL
from ecgen.targets.x86_64.integers import Integers, Number


def table_label(table: Table) -> str:
    return f"table_{table.name}"


class GeneralLowering:
    words_per_register = 1

    def __init__(self, code: Code, adx: bool, pclmul: bool, small: bool, straight: bool) -> None:
        self.code, self.pclmul, self.small, self.straight = code, pclmul, small, straight
        self.integers = Integers(code, adx)
        self.values: dict[Value, Number] = {}
        self._undivided: dict[tuple[Span, Constant], tuple[Number, int]] = {}  # each Montgomery's sum and steps

    def forget(self) -> None:
        self.values.clear()

    def fetch(self, place: Place, value: Value) -> list[Virtual]:
        addresses = (Address(place.buffer, place.offset + i, place.stride, 1) for i in range(value.words))
        return [self.code.fetch(address, ONES, GENERAL) for address in addresses]

    def define(self, value: Value, registers: Sequence[Word]) -> None:
        self.values[value] = Number.of(registers, value.bound)

    def registers(self, source: Operand, words: int) -> list[Virtual]:
        number = self._number(source)
        return [self.code.virtual(number[i]) for i in range(words)]

    def compute(self, op: ops.Computation) -> None:
        self.define(op.result, self._words(op)[: op.result.words])

    def _words(self, op: ops.Computation) -> Sequence[Word]:
        code, integers, number, words = self.code, self.integers, self._number, op.result.words
        match op:
            case ops.Sum(_, terms):
                return modular.total(integers, self._addends(terms), words).words
            case ops.Montgomery(_, terms, modulus, steps):
                total = modular.total(integers, self._addends(terms))
                self._undivided[Span(op.result, 0, words), modulus] = total, steps
                return modular.montgomery(integers, total, modulus.number, steps).words
            case ops.ConditionalSubtract(_, x, modulus):
                if (x, modulus) in self._undivided:  # the plain reduction is then dead, and is dropped
                    total, steps = self._undivided[x, modulus]
                    if reduced := modular.reduced_montgomery(integers, total, modulus.number, steps):
                        return reduced.words
                return modular.conditional_subtract(integers, number(x), modulus.number, words)
            case ops.ModularDifference(_, x, y, modulus):
                return modular.modular_difference(integers, number(x), number(y), modulus.number, words).words
            case ops.Select(_, flag, if_zero, if_one):
                zero, one = ([number(operand)[i] for i in range(words)] for operand in (if_zero, if_one))
                code.issue(forms.TEST, (), (number(flag)[0],))
                return integers.choose(forms.CMOVNZ, zero, one)
            case ops.IsZero(_, x):
                code.emit(forms.SUB, reduce(lambda a, b: code.emit(forms.OR, a, b), number(x).words or (0,)), 1)
                return [code.emit(forms.ADC, 0, 0, bound=1)]
            case ops.Xor(_, (ops.Piece(x, 1, width, 0),)) if width + 1 == x.bound.bit_length():
                return bits.halved(code, number(x))
            case ops.Xor(_, (ops.Piece(x, start, width, 0),)) if (
                start % 64 == 63
                and width <= 64
                and not x.bound >> start + width
                and bits.carries_top_bit(code, number(x)[start // 64])
            ):
                above = number(x)[start // 64 + 1]
                return [code.emit(forms.ADC, above, above, bound=op.result.bound)]
            case ops.Xor():
                return [
                    bits.xor_all(code, (bits.fragment(code, number(f.source)[0], f.shift, f.mask) for f in word))
                    for word in fragments(op)
                ]
            case ops.Carryless(_, x, y, method):
                return bits.carryless(code, number(x), number(y), self.pclmul and method == "native")
            case ops.Linear():
                raise NotImplementedError("a bit matrix needs the vector registers")
            case ops.Spread(_, x):
                return bits.spread(code, number(x))
            case ops.Remainder(_, x, divisor):
                halves = Virtual(GENERAL, ONES), Virtual(GENERAL, divisor.number - 1)
                code.issue(forms.DIV, halves, (number(x)[0], number(x)[1], divisor.number))
                return halves[1:]
            case ops.Divsteps(_, zeta, f, g, steps):
                return divsteps(code, number(zeta)[0], number(f)[0], number(g)[0], steps, self.small, self.straight)

    def _addends(self, terms: Sequence[ops.Term]) -> list[modular.Addend]:
        return [
            modular.Addend(self._number(t.x), None if t.y is None else self._number(t.y), t.offset, t.negative)
            for t in terms
        ]

    def _number(self, operand: Operand | Entry) -> Number:
        match operand:
            case Constant(number):
                return Number.constant(number)
            case Span(value, start, words):
                return self.values[value].above(start).below(words)
            case Entry(table, indices):
                index = reduce(self.integers.add, map(self._number, indices))[0]
                index = self.integers.low_product(index, table.entry_words)
                base = self.code.emit(forms.TABLE, number=table_label(table))
                entry = [self.code.emit(forms.LOOKUP, base, index, number=8 * i) for i in range(table.entry_words)]
                return Number.of(entry, operand.bound)
