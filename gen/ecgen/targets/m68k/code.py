"""Collects instructions on cells. A number is a list of 16-bit digits, lowest first, whatever the build's word."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from ecgen.targets.m68k.instructions import (
    LONG,
    WORD,
    Argument,
    Cell,
    Datum,
    Instruction,
    Memory,
    Part,
    Symbol,
    is_quick,
    ones,
)

Number = list[Datum]  # a long cell stands for its low half


def digit_count(bound: int) -> int:
    return max(1, -(-bound.bit_length() // 16))


def digit_bound(digit: Datum) -> int:
    if isinstance(digit, Part):
        return min(digit.cell.bound >> 8 * digit.skip, 0xFFFF)
    return digit if isinstance(digit, int) else min(digit.bound, 0xFFFF)


def digits_of(cell: Cell) -> Number:
    return [cell] if cell.size == WORD else [cell, Part(cell, WORD)]


def padded(number: Sequence[Datum], count: int) -> Number:
    return [*number[:count], *[0] * (count - len(number))]


def ready_long(low: Datum, high: Datum) -> Cell | int | None:
    """Two digits as one operand, if that takes no instruction."""
    if isinstance(low, int) and isinstance(high, int):
        return high << 16 | low
    if isinstance(low, Cell) and low.size == LONG and (high == Part(low, WORD) or (high == 0 and low.bound <= 0xFFFF)):
        return low
    return None


class Code:
    def __init__(self) -> None:
        self.instructions: list[Instruction] = []
        self.symbols: dict[str, Cell] = {}
        self._constants: dict[tuple[int, int], Cell] = {}
        self._halves: dict[Datum, Cell] = {}

    def emit(self, op: str, size: int, source: Argument, target: Argument) -> None:
        if isinstance(source, int):
            source &= ones(8 * size)
            if op != "move" and not is_quick(op, source, size):
                source = self._constant(source, size)
        self.instructions.append(Instruction(op, size, source, target))

    def _constant(self, number: int, size: int) -> Cell:
        """As a cell, so that a frequent one can earn a register."""
        size = size if number else LONG
        if (number, size) not in self._constants:
            self._constants[number, size] = Cell(size, number, home=number)
        return self._constants[number, size]

    def symbol(self, name: str) -> Cell:
        return self.symbols.setdefault(name, Cell(LONG, address=True, home=Symbol(name)))

    def note(self, text: str) -> None:
        self.instructions.append(Instruction("note", text=text))

    def swap(self, cell: Cell) -> None:
        self.emit("swap", 0, None, cell)

    def multiply(self, source: Datum, target: Cell, source_bits: int = 16) -> None:
        self.emit("mulu", WORD, source, target)
        self.instructions[-1].weight = 2 * source.bit_count() if isinstance(source, int) else source_bits

    def copy(self, source: Datum | Memory, size: int, *, address: bool = False) -> Cell:
        cell = Cell(size, address=address)
        self.emit("move", size, source, cell)
        return cell

    def address_of(self, memory: Memory) -> Cell:
        cell = Cell(LONG, address=True)
        self.emit("lea", LONG, memory, cell)
        return cell

    def borrow_mask(self, size: int) -> Cell:
        """All ones if the X flag is set, else zero."""
        mask = Cell(size)
        self.emit("subx", size, mask, mask)
        return mask

    def alone(self, digit: Datum) -> Datum:
        """Half of a long in memory as a cell of its own, which a register can hold."""
        cell = digit.cell if isinstance(digit, Part) else digit
        if not isinstance(cell, Cell) or cell.size != LONG or not isinstance(cell.home, Memory):
            return digit
        if digit not in self._halves:
            home = replace(cell.home, offset=cell.home.offset + WORD * (digit is cell))
            self._halves[digit] = Cell(WORD, digit_bound(digit), home=home, place=cell.place)
        return self._halves[digit]

    def chunk(self, number: Sequence[Datum], index: int, size: int) -> Datum:
        """The word or long that starts at a digit."""
        low, high = padded(number[index : index + 2], 2)
        if size == WORD:
            return low
        if (ready := ready_long(low, high)) is not None:
            return ready
        if high == 0 and isinstance(low, Part) and low.cell.home is None:
            joined = self.copy(low.cell, LONG)
            self.emit("clr", WORD, None, joined)
            self.swap(joined)
            return joined
        if isinstance(high, int):
            joined = self.copy(high << 16, LONG)
        else:
            joined = Cell(LONG)
            self.emit("move", WORD, high, joined)
            self.swap(joined)
        self.set_low_half(low, joined)
        return joined

    def set_low_half(self, digit: Datum | Memory, cell: Cell) -> None:
        if digit == 0:
            self.emit("clr", WORD, None, cell)
        elif isinstance(digit, int):  # MOVEQ would write all of the register
            self.emit("move", WORD, self.copy(digit, WORD), cell)
        else:
            self.emit("move", WORD, digit, cell)

    @contextmanager
    def loop(self, passes: int, *carried: Cell) -> Iterator[None]:
        """Of the cells made before the loop, the body may write only those carried."""
        carried = (self.copy(passes - 1, WORD), *carried)
        self.instructions.append(Instruction("loop", carried=carried, passes=passes))
        yield
        self.instructions.append(Instruction("repeat", carried=carried, passes=passes))
