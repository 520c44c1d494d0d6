"""Turns a kernel's limb operations into instructions on cells."""

from collections.abc import Sequence
from dataclasses import replace

from ecgen.ir import ops
from ecgen.ir.routine import Kernel
from ecgen.ir.values import Buffer, Place, Value
from ecgen.model.option import Options
from ecgen.targets.m68k import bits, chains
from ecgen.targets.m68k.code import Code, Number, digit_count, digits_of, padded, ready_long
from ecgen.targets.m68k.columns import long_sum
from ecgen.targets.m68k.comb import WINDOW_BITS, carryless
from ecgen.targets.m68k.divsteps import divsteps
from ecgen.targets.m68k.instructions import ARGUMENTS, LONG, WORD, Area, Cell, Instruction, Memory, Part, ones
from ecgen.targets.m68k.multiplier import Multiplier, mark_pairs
from ecgen.targets.m68k.narrow import NarrowSums
from ecgen.targets.m68k.stores import hoist_stores
from ecgen.targets.m68k.terms import Digit, complemented_value, digits, split_terms
from ecgen.targets.m68k.values import Values, unaliased
from ecgen.targets.shared.lifetimes import Lifetimes, may_overlap

SPREAD_TABLE_BYTES = WORD * len(bits.SPREAD_TABLE.entries)
_Bases = dict[tuple[Buffer, int], Cell | Area]  # by buffer and stride
_MOST_CARRIED_POINTERS = 6


def lower(kernel: Kernel, options: Options) -> list[Instruction]:
    bases: _Bases = {(buffer, 0): Area(buffer.words * kernel.word_bits // 8) for buffer in kernel.scratch}
    keep = [Instruction("keep", 0, Memory(area)) for area in bases.values()]
    for i, buffer in enumerate(kernel.parameters):
        bases[buffer, 0] = Cell(LONG, address=True, home=Memory(ARGUMENTS, LONG * i))
    return [*keep, *_Block(kernel, options, bases, kernel.ops).lower(), *map(replace, keep)]


def _describe(value: Value) -> str:
    width = value.bound.bit_length()
    return f"{value.name} <= {value.bound}" if width <= 20 else f"{value.name} < 2^{width}"


class _Block:
    def __init__(self, kernel: Kernel, options: Options, bases: _Bases, block: Sequence[ops.Op]) -> None:
        self.kernel, self.options, self.bases, self.block = kernel, options, bases, block
        self.size = kernel.word_bits // 8
        self.code = Code()
        self.lifetimes = Lifetimes(block)
        self.sums = {op.result: split_terms(op) for op in block if isinstance(op, ops.Sum | ops.Montgomery)}
        self.values = Values(self.code, (term for terms in self.sums.values() for term in terms.linear))
        complements = [
            (digits(x)[0], Digit(op.result, 0))
            for op in block
            if isinstance(op, ops.Sum) and (x := complemented_value(op))
        ]
        mark_pairs(self.sums.values(), complements)
        self.multiplier = Multiplier(self.code, list(self.sums.values()), self.values.digit, options.constant_time)
        self.narrow = NarrowSums(self.values, self.multiplier)
        self.stores: dict[int, Place] = {}

    def lower(self) -> list[Instruction]:
        for op in self.block:
            if isinstance(op, ops.Note):
                self.code.note(op.text)
            elif isinstance(op, ops.Load):
                self._load(op)
            elif isinstance(op, ops.Store):
                self._store(op)
            elif isinstance(op, ops.Repeat):
                self._repeat(op)
            else:
                self.code.note(_describe(op.result))
                self.values.define(op.result, self._compute(op))
        assert not +self.multiplier.remaining, "a source of MULU is unbalanced"
        return hoist_stores(self.code.instructions, self.stores)

    def _word(self, place: Place, index: int) -> tuple[Memory, Place]:
        word = Place(place.buffer, place.offset + index, place.stride)
        return Memory(self.bases[place.buffer, place.stride], self.size * word.offset), word

    def _load(self, op: ops.Load) -> None:
        number: Number = []
        for index in range(op.result.words):
            home, place = self._word(op.place, index)
            bound = min(op.result.bound >> 8 * self.size * index, ones(8 * self.size))
            number += digits_of(Cell(self.size, bound, home=home, place=place))
        number = number[: digit_count(op.result.bound)]
        self.values.numbers[op.result] = number if self.lifetimes.stays_in_place(op) else unaliased(self.code, number)

    def _store(self, op: ops.Store) -> None:
        step = self.size // WORD
        number = padded(self.values.number(op.source), op.words * step)
        order = range(op.words)
        first = number[0]
        if isinstance(first, Cell) and first.place and may_overlap(first.place, op.words, op.place, op.words):
            if first.place.stride != op.place.stride:
                number = unaliased(self.code, number)
            elif first.place.offset < op.place.offset:
                order = order[::-1]
        for index in order:
            memory, place = self._word(op.place, index)
            word = number[index * step : (index + 1) * step]
            whole = word[0] if step == 1 else ready_long(*word)
            moves = [(word[0], WORD, WORD), (word[-1], WORD, 0)] if whole is None else [(whole, self.size, 0)]
            for source, size, at in moves:
                self.stores[len(self.code.instructions)] = place
                self.code.emit("move", size, source, Memory(memory.base, memory.offset + at))

    def _repeat(self, op: ops.Repeat) -> None:
        code, bases = self.code, dict(self.bases)
        places = (each.place for each in op.body if isinstance(each, ops.Load | ops.Store))
        moving: dict[Cell, int] = {}
        for buffer, stride in dict.fromkeys((place.buffer, place.stride) for place in places if place.stride):
            bases[buffer, stride] = pointer = code.address_of(Memory(bases[buffer, 0]))
            moving[pointer] = self.size * stride
        assert len(moving) <= _MOST_CARRIED_POINTERS
        with code.loop(op.count, *moving):
            code.instructions += _Block(self.kernel, self.options, bases, op.body).lower()
            for pointer, distance in moving.items():
                code.emit("lea", LONG, Memory(pointer, distance), pointer)

    def _compute(self, op: ops.Computation) -> Number:
        code, number, count = self.code, self.values.number, digit_count(op.result.bound)
        match op:
            case ops.Sum(_, (ones_term, _)) if x := complemented_value(op):
                complement = code.copy(number(x)[0], WORD)
                code.emit("eor", WORD, ones_term.x.bound, complement)
                return [complement]
            case ops.Sum() | ops.Montgomery():
                terms = self.sums[op.result]
                return (
                    self.narrow.compute(op, terms)
                    if terms.narrow
                    else long_sum(self.values, self.multiplier, op, terms)
                )
            case ops.ConditionalSubtract(_, x, modulus):
                return chains.modular_difference(code, number(x), number(modulus), number(modulus), count)
            case ops.ModularDifference(_, x, y, modulus):
                return chains.modular_difference(code, number(x), number(y), number(modulus), count)
            case ops.Select(_, flag, if_zero, if_one):
                return chains.select(code, number(flag)[0], number(if_zero), number(if_one), count)
            case ops.IsZero(_, x):
                return chains.is_zero(code, number(x))
            case ops.Xor(_, pieces):
                return bits.xor_of_fields(code, ((number(p.source), p.start, p.width, p.at) for p in pieces), count)
            case ops.Carryless(_, x, y, method):
                window, room = WINDOW_BITS[method], self.options.number("comb_stack")
                return carryless(
                    code, number(x), x.bound.bit_length(), number(y), window, room, looped=self.kernel.looped
                )
            case ops.Linear():
                raise NotImplementedError("this back end has no bit matrices")
            case ops.Spread(_, x):
                by_table = (
                    self.options.may_index_by_secret and self.options.number("field_tables") >= SPREAD_TABLE_BYTES
                )
                spread = bits.spread_by_table if by_table else bits.spread_by_masks
                return [half for digit in number(x) for half in digits_of(spread(code, digit))]
            case ops.Remainder(_, x, divisor):
                both = code.copy(code.chunk(number(x), 0, LONG), LONG)
                code.emit("divu", WORD, divisor.number, both)
                return [code.copy(Part(both, WORD), WORD)]
            case ops.Divsteps(_, zeta, f, g, steps):
                return divsteps(code, number(zeta), number(f), number(g), steps, self.size)
