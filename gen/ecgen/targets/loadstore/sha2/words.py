"""Arithmetic on the words of a hash, for a machine that can only shift. A target overrides what it does better."""

from collections.abc import Sequence
from functools import reduce

from ecgen.ir.compression import BLOCK_WORDS, Sha2, Sigma
from ecgen.ir.values import split_words
from ecgen.targets.loadstore.code import Code, Data
from ecgen.targets.loadstore.lower import chains
from ecgen.targets.loadstore.words import ZERO, Cell, Instruction, Shifted, Word

Value = tuple[Word, ...]  # a word of the hash, as one or two of the machine's, the lowest first

_SPARE_REGISTERS = 6  # beside the working variables: for pointers, and for what a round computes
_SHORT_PASS = 4


class HashWords:
    def __init__(self, code: Code, sha: Sha2) -> None:
        self.code, self.sha = code, sha
        self.parts = max(1, sha.bits // code.bits)
        self.bytes = self.parts * code.bytes
        # In a pass of 16 rounds, each word of the schedule has a fixed place. A round on pairs of words is three
        # times as long, so there a shorter pass, and pointers that move, cost little and save most of the bytes.
        self.rounds_in_a_pass = BLOCK_WORDS if self.parts == 1 else _SHORT_PASS
        # How many of a to d, and of e to h, stay in ordinary registers. The others lie on shelves.
        all_fit = len(code.machine.registers) >= 8 * self.parts + _SPARE_REGISTERS
        self.in_registers = (4, 4) if all_fit else (0, 0)
        self.shelf_registers: Sequence[int] = ()  # which the allocator does not use
        # If a round needs every register, nothing else waits in one: the allocator would spill a variable for it.
        self.is_crowded = False

    # Memory

    def _cells(self, origin: Cell, index: int) -> list[Cell]:
        """The high half lies first."""
        start = origin.offset + self.bytes * index
        return [Cell(origin.base, start + self.code.bytes * part) for part in reversed(range(self.parts))]

    def _names(self, name: str) -> list[str]:
        return [name] if self.parts == 1 else [f"{name} low", f"{name} high"]

    def load(self, origin: Cell, index: int, name: str) -> Value:
        """It is fetched wherever it is needed, so nothing may use it after a store to its place."""
        places = zip(self._names(name), self._cells(origin, index), strict=True)
        return tuple(Word(self.code.ones, label, home=cell) for label, cell in places)

    def store(self, value: Value, origin: Cell, index: int, name: str) -> Value:
        """Gives the value as `load` does, but still in its registers for as long as they can be spared."""
        stored = self.load(origin, index, name)
        for word, new in reversed(list(zip(value, stored, strict=True))):
            assert new.home
            self.code.store(word, new.home, name=new.name)
        for word, new in zip(value, stored, strict=True):
            self.code.emit(Instruction("copy", (new,), (word,), tied=1))
        return stored

    def read(self, pointer: Word, index: int, name: str) -> Value:
        """From the caller's array of 32-bit words."""
        return self.load(Cell(pointer, 0), index, name)

    def write(self, value: Value, pointer: Word, index: int, name: str) -> None:
        self.store(value, Cell(pointer, 0), index, name)

    def fetch_together(self, first: Value, second: Value) -> None:
        """For a machine on which loads are quicker as neighbours."""

    def held(self, value: Value) -> Value:
        """In ordinary registers, from here on."""
        code = self.code
        return tuple(code.held(word) if word.anchor is None else code.unary("copy", word) for word in value)

    def constants(self) -> Data:
        split = (split_words(number, self.code.bits, self.parts) for number in self.sha.constants)
        words = tuple(word for parts in split for word in reversed(parts))
        return Data(f"{self.sha.name}_round_constants", "K(t), for each round", words)

    # Arithmetic

    def add(self, x: Value, y: Value) -> Value:
        return (self.code.plus(x[0], y[0]),) if self.parts == 1 else tuple(chains.add(self.code, x, y, self.parts))

    def xor(self, x: Word, y: Word) -> Word:
        return self.code.xor(x, y)

    def and_(self, x: Word, y: Word) -> Word:
        return self.code.and_(x, y)

    def add_sigma(self, total: Value, x: Value, sigma: Sigma) -> Value:
        return self.add(total, tuple(self.part_of_sigma(x, sigma, part) for part in range(self.parts)))

    def part_of_sigma(self, x: Value, sigma: Sigma, part: int) -> Word:
        """A part of a rotated word is the top of one part and the bottom of the next."""
        bits = self.code.bits
        moves = [(x + x + x, amount) for amount in sigma.rotations]
        moves += [((*x, ZERO), sigma.shift)] if sigma.shift else []
        fragments = []
        for extended, amount in moves:
            words, rest = divmod(amount, bits)
            fragments += [Shifted(extended[part + words], -rest), Shifted(extended[part + words + 1], bits - rest)]
        return reduce(self.code.xor, fragments, ZERO)

    def choice(self, e: Value, f: Value, g: Value) -> Value:
        """Ch: the bits of f where e is set, and of g elsewhere."""
        return tuple(self.xor(self.and_(self.xor(y, z), x), z) for x, y, z in zip(e, f, g, strict=True))

    def majority(self, a: Value, b: Value, c: Value, b_xor_c: Value | None) -> tuple[Value, Value]:
        """Maj: b, but where it differs from both of the others. Also gives a ^ b, which is the next round's b ^ c."""
        majority, a_xor_b = [], []
        for part in range(self.parts):
            a_xor_b.append(self.xor(a[part], b[part]))
            differs = b_xor_c[part] if b_xor_c else self.xor(c[part], b[part])
            majority.append(self.xor(self.and_(differs, a_xor_b[part]), b[part]))
        return tuple(majority), tuple(a_xor_b)
