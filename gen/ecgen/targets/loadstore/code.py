"""Collects a kernel's instructions. The abstract methods are the operations on words that every machine supplies."""

import hashlib
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Protocol

from ecgen.ir.values import split_words, words_for
from ecgen.targets.loadstore.machine import Machine
from ecgen.targets.loadstore.words import STACK, ZERO, Cell, Instruction, Shifted, Word

_FEWEST_WORDS_IN_A_TABLE = 3


class Operator(Enum):
    PLUS = auto()
    MINUS = auto()
    BIT_AND = auto()
    BIT_OR = auto()
    BIT_XOR = auto()


@dataclass(frozen=True)
class Data:
    """Read-only words."""

    symbol: str
    meaning: str
    words: tuple[int, ...]


class Chain(Protocol):
    """One long addition or one long subtraction, a word at a time from the lowest."""

    def add(self, x: Word, y: Word | Shifted) -> Word: ...

    def subtract(self, x: Word, y: Word | Shifted) -> Word: ...


class Code(ABC):
    def __init__(self, machine: Machine, *, private: bool) -> None:
        self.machine, self.private = machine, private
        self.bits, self.bytes, self.ones = machine.word_bits, machine.word_bits // 8, (1 << machine.word_bits) - 1
        self.instructions: list[Instruction] = []
        self.data: dict[str, Data] = {}
        self.frame_bytes = 0
        self._constants = {0: ZERO}
        self._addresses: dict[str, Word] = {}
        self._remembered: dict[Hashable, Word] = {}
        self._work_area = (0, 0)
        self._residents: dict[Hashable, list[Word]] = defaultdict(list)  # by location, the words at home there
        self._locations: dict[Word, Hashable] = {}

    # What a machine supplies

    @abstractmethod
    def chain(self) -> Chain: ...

    @abstractmethod
    def operate(self, operator: Operator, x: Word, y: Word | Shifted, bound: int) -> Word:
        """Modulo W. `bound` is the result's."""

    @abstractmethod
    def shift_by(self, x: Word, amount: int) -> Word:
        """Left, or right for a negative amount."""

    @abstractmethod
    def sign_mask(self, x: Word) -> Word:
        """All ones if the top bit is set, else zero."""

    @abstractmethod
    def complement(self, x: Word) -> Word: ...

    @abstractmethod
    def negated(self, x: Word) -> Word: ...

    @abstractmethod
    def multiply(self, x: Word, y: Word, addend: Word = ZERO) -> Word:
        """The low word of x * y + addend."""

    @abstractmethod
    def remainder(self, x: Word, divisor: Word) -> Word:
        """Raises UnfitError without a divide instruction."""

    def extract(self, x: Word, start: int, width: int) -> Word | None:
        """A field of bits, if one instruction moves it to the bottom and clears the rest."""
        return None

    def funnel(self, high: Word, low: Word, amount: int) -> Word | None:
        """The upper word of the two shifted left, if one instruction gives it."""
        return None

    def offset_pointer(self, base: Word, offset: int) -> Word:
        return self.indexed(base, self.constant(offset))

    def indexed(self, base: Word, index: Word | Shifted) -> Word:
        return self.plus(base, index)

    # What a machine changes if its addresses are wider than its words

    def pointer(self, name: str) -> Word:
        return self.word(name=name)

    def advance_by(self, stride: int) -> int:
        """What each pass adds to the `advance` of places that move by `stride` bytes."""
        return stride & self.ones

    def advanced(self, base: Word, advance: Word, stride: int) -> Word:
        return self.indexed(base, advance)

    def entry(self, table: Data, size: int, indices: Sequence[list[Word]], bounds: Sequence[int]) -> list[Word]:
        """The first words of the entry at the sum of the indices. Entries have `size` words, a power of two."""
        index = ZERO
        for words in indices:
            index = self.chain().add(index, words[0])
        address = self.indexed(self.address(table), Shifted(index, (self.bytes * size).bit_length() - 1))
        return [Word(bound, home=Cell(address, self.bytes * i)) for i, bound in enumerate(bounds)]

    # Instructions

    def word(self, bound: int | None = None, name: str = "") -> Word:
        return Word(self.ones if bound is None else min(bound, self.ones), name)

    def emit(self, instruction: Instruction) -> Word:
        self.instructions.append(instruction)
        return instruction.results[0] if instruction.results else ZERO

    def unary(self, op: str, x: Word, suffix: str = "", bound: int | None = None) -> Word:
        return self.emit(Instruction(op, (self.word(bound),), (x,), suffix))

    def note(self, text: str) -> None:
        self.emit(Instruction("note", comment=text))

    def once(self, key: Hashable, compute: Callable[[], Word]) -> Word:
        if key not in self._remembered:
            self._remembered[key] = compute()
        return self._remembered[key]

    def loop(self, passes: int, start: Sequence[Word], body: Callable[[list[Word]], Sequence[Word]]) -> list[Word]:
        """Runs `body` from the words `start` to their next values. They are in registers at the edges of each pass."""
        if passes < 2:
            return list(body(list(start)) if passes else start)
        counter, *carried = inside = [self.word(name="passes"), *(self.word(name=word.name) for word in start)]
        self.emit(Instruction("loop", tuple(inside), (self.constant(passes), *start), tied=len(inside), passes=passes))
        remembered = dict(self._remembered)
        following = list(body(carried))
        self._remembered = remembered
        after = [self.word() for _ in inside]
        self.emit(Instruction("again", tuple(after), (counter, *following), tied=len(inside)))
        return after[1:]

    # Constants and memory

    def constant(self, number: int) -> Word:
        if number not in self._constants:
            self._constants[number] = Word(number, constant=number)
        return self._constants[number]

    def constants(self, number: int, count: int | None = None) -> list[Word]:
        """The words of a long constant. Those that are awkward to build come from a table, which kernels share."""
        numbers, is_cheap = split_words(number, self.bits, count or words_for(number, self.bits)), self.machine.is_cheap
        if len({n for n in numbers if not is_cheap(n)}) < _FEWEST_WORDS_IN_A_TABLE:
            return [self.constant(n) for n in numbers]
        base = self.address(self.table_of(number, count))
        return [
            self.constant(n) if is_cheap(n) else Word(n, "constant", n, home=Cell(base, self.bytes * i))
            for i, n in enumerate(numbers)
        ]

    def table_of(self, number: int, count: int | None = None) -> Data:
        numbers = split_words(number, self.bits, count or words_for(number, self.bits))
        symbol = f"constant_{hashlib.sha256(repr(numbers).encode()).hexdigest()[:8]}"
        return self.data.setdefault(symbol, Data(symbol, "a constant, lowest word first", tuple(numbers)))

    def address(self, data: Data) -> Word:
        self.data[data.symbol] = data
        return self._addresses.setdefault(data.symbol, Word(self.ones, symbol=data.symbol))

    def reserve(self, words: int) -> int:
        """The byte offset of new space in the frame."""
        offset = self.frame_bytes
        self.frame_bytes += self.bytes * words
        return offset

    def work_area(self, words: int) -> int:
        """Likewise, for space that is needed only until the next call."""
        offset, size = self._work_area
        if words > size:
            if offset + self.bytes * size == self.frame_bytes:
                self.frame_bytes = offset
            self._work_area = (self.reserve(words), words)
        return self._work_area[0]

    def at_home(self, cell: Cell, location: Hashable, bound: int, name: str) -> Word:
        """A word of a buffer, as it is now. Stores that name the same `location` may overwrite it."""
        word = Word(bound, name, home=cell)
        self._residents[location].append(word)
        self._locations[word] = location
        return word

    def is_at_home(self, word: Word) -> bool:
        """Whether it is a word of a buffer that no store has overwritten."""
        return word in self._locations

    def half_at_home(self, word: Word, index: int, bound: int) -> Word | None:
        """Half of a word, if a load can still fetch it. The lower half is taken to lie first."""
        if word.home is None or word not in self._locations or word.home.base is STACK:
            return None
        cell = Cell(word.home.base, word.home.offset + self.bytes // 2 * index, half=True)
        return self.at_home(cell, self._locations[word], bound, f"{word.name} {('low', 'high')[index]}")

    def store(self, word: Word, cell: Cell, location: Hashable | None = None, name: str = "") -> None:
        overwritten = None if location is None else tuple(self._residents.pop(location, ()))
        for old in overwritten or ():
            del self._locations[old]
        self.emit(Instruction("store", (), (word, cell.base), offset=cell.offset, overwrites=overwritten, comment=name))

    def want(self, words: Sequence[Word]) -> None:
        """Makes room for the words at once, so that one burst of loads can fetch them."""
        self.emit(Instruction("want", (), tuple(words)))

    def held(self, word: Word) -> Word:
        """The word, read from its home here and never again."""
        if word.home is None:
            return word
        cell = word.home
        return self.emit(Instruction(cell.load, (Word(word.bound, word.name),), (cell.base,), offset=cell.offset))

    # Arithmetic on single words

    def bound(self, x: Word | Shifted) -> int:
        if isinstance(x, Word):
            return x.bound
        return min(x.word.bound << x.amount, self.ones) if x.amount >= 0 else x.word.bound >> -x.amount

    def bound_of(self, words: Sequence[Word]) -> int:
        """Of the number that they make."""
        return sum(word.bound << self.bits * i for i, word in enumerate(words))

    def register(self, x: Word | Shifted) -> Word:
        return self.shift(x.word, x.amount) if isinstance(x, Shifted) else x

    def shift(self, x: Word, amount: int) -> Word:
        if x.constant is not None:
            return self.constant((x.constant << amount if amount >= 0 else x.constant >> -amount) & self.ones)
        return self.shift_by(x, amount) if amount else x

    def plus(self, x: Word, y: Word | Shifted) -> Word:
        return self.operate(Operator.PLUS, x, y, self.ones)

    def minus(self, x: Word, y: Word | Shifted) -> Word:
        return self.operate(Operator.MINUS, x, y, self.ones)

    def and_(self, x: Word, y: Word | Shifted, bound: int | None = None) -> Word:
        return self.operate(Operator.BIT_AND, x, y, self.ones if bound is None else bound)

    def or_(self, x: Word, y: Word | Shifted) -> Word:
        return self._merge(Operator.BIT_OR, x, y)

    def xor(self, x: Word, y: Word | Shifted) -> Word:
        return self._merge(Operator.BIT_XOR, x, y)

    def _merge(self, operator: Operator, x: Word, y: Word | Shifted) -> Word:
        if (y.word if isinstance(y, Shifted) else y) is ZERO:
            return x
        if x is ZERO:
            return self.register(y)
        return self.operate(operator, x, y, (1 << max(x.bound, self.bound(y)).bit_length()) - 1)

    def masked(self, x: Word, mask: Word) -> Word:
        """`mask` is all ones or zero."""
        if x.constant in (0, self.ones):
            return mask if x.constant else ZERO
        return self.and_(mask, x, x.bound)
