"""The steps for operations on bytes. `spell.py` says what each does."""

from collections.abc import Callable, Sequence
from itertools import count

from ecgen.errors import UnfitError
from ecgen.ir.values import words_for
from ecgen.targets.avr.isa import FRAME
from ecgen.targets.loadstore.code import Data, Operator
from ecgen.targets.loadstore.lower.chains import at
from ecgen.targets.loadstore.lower.flags import FlagCode
from ecgen.targets.loadstore.machine import Machine
from ecgen.targets.loadstore.words import ZERO, Instruction, Shifted, Word

_MNEMONICS = {
    Operator.PLUS: "add",
    Operator.MINUS: "sub",
    Operator.BIT_AND: "and",
    Operator.BIT_OR: "or",
    Operator.BIT_XOR: "eor",
}


class AvrCode(FlagCode):
    """Most steps overwrite their first source. A constant second source is their suffix, and takes no register."""

    def __init__(self, machine: Machine) -> None:
        super().__init__(machine, private=False)
        self._anchors = count(FRAME + 1)
        self._shifts: dict[Word, Shifted] = {}  # how each result of a shift came about

    def _binary(self, op: str, x: Word, y: Word | Shifted, bound: int, *, chained: bool = False) -> Word:
        y, commutes = self.register(y), op not in ("sub", "sbc")
        if commutes and x.constant is not None and y is not ZERO:
            x, y = y, x
        sources, suffix = ((x, y), "") if y.constant is None else ((x,), str(y.constant))
        step = Instruction(op, (self.word(bound),), sources, suffix, tied=1, commutes=commutes)
        step.sets_flags, step.reads_flags = chained, op in ("adc", "sbc")
        return self.emit(step)

    def _in_place(self, op: str, x: Word, suffix: str = "", bound: int | None = None) -> Word:
        return self.emit(Instruction(op, (self.word(bound),), (x,), suffix, tied=1))

    def operate(self, operator: Operator, x: Word, y: Word | Shifted, bound: int) -> Word:
        first = self._shifts.get(x)
        if first and isinstance(y, Shifted) and abs(first.amount - y.amount) == self.bits:
            # The two share no bit, and are one byte of a longer number that is shifted.
            near, far = sorted((first, y), key=lambda part: abs(part.amount))
            if operator in (Operator.BIT_OR, Operator.BIT_XOR) and near.amount:
                return self.emit(Instruction("funnel", (self.word(bound),), (near.word, far.word), str(near.amount), 1))
        return self._binary(_MNEMONICS[operator], x, y, bound)

    def add_with_carry(self, x: Word, y: Word | Shifted, carry_in: bool, bound: int) -> Word:
        return self._binary("adc" if carry_in else "add", x, y, bound, chained=True)

    def subtract_with_borrow(self, x: Word, y: Word | Shifted, borrow_in: bool) -> Word:
        return self._binary("sbc" if borrow_in else "sub", x, y, self.ones, chained=True)

    def borrow_mask(self, any_word: Word) -> Word:
        return self.emit(Instruction("borrow_mask", (self.word(),), reads_flags=True))

    def set_carry(self, mask: Word) -> None:
        """The reverse of `borrow_mask`."""
        self.emit(Instruction("set_carry", (self.word(),), (mask,), tied=1, sets_flags=True))

    def shift_by(self, x: Word, amount: int) -> Word:
        bound = self.bound(Shifted(x, amount))
        if not bound or abs(amount) >= self.bits:
            return ZERO
        result = self._in_place("shift", x, str(amount), bound)
        self._shifts[result] = Shifted(x, amount)
        return result

    def extract(self, x: Word, start: int, width: int) -> Word | None:
        mask = (1 << width) - 1
        return self.and_(self.shift(x, -start), self.constant(mask), mask)

    def sign_mask(self, x: Word) -> Word:
        return self._in_place("sign_mask", x)

    def complement(self, x: Word) -> Word:
        """COM would set the carry."""
        return self.xor(x, self.constant(self.ones))

    def negated(self, x: Word) -> Word:
        return self._in_place("neg", x)

    def multiply(self, x: Word, y: Word, addend: Word = ZERO) -> Word:
        return self.accumulated([addend], self.ones, x, y)[0]

    def remainder(self, x: Word, divisor: Word) -> Word:
        raise UnfitError("the AVR has no divide instruction")

    def accumulated(self, total: Sequence[Word], bound: int, x: Word, y: Word | None = None) -> list[Word]:
        """total + x * y, or total + x, in as many words as `bound` has. This changes the carry."""
        results = tuple(self.word(bound >> self.bits * i) for i in range(words_for(bound, self.bits)))
        if y is not None and all(word is ZERO for word in total):
            self.emit(Instruction("product", results[:2], (x, y)))
            return list(results[:2])
        sources = (*(at(total, i) for i in range(len(results))), x, *([] if y is None else [y]))
        self.emit(Instruction("accumulate", results, sources, tied=len(results)))
        return list(results)

    # Addresses have 16 bits, or 24 in flash

    def pointer(self, name: str) -> Word:
        return Word(0, name, anchor=next(self._anchors))

    def advance_by(self, stride: int) -> int:
        """The advance only counts the passes."""
        return 1

    def advanced(self, base: Word, advance: Word, stride: int) -> Word:
        if abs(stride) > self.ones:
            raise UnfitError(f"a loop would step by {abs(stride)} bytes; on the AVR the most is {self.ones}")
        return self.emit(Instruction("point", (self.pointer(""),), (base, advance), str(stride)))

    def indexed(self, base: Word, index: Word | Shifted) -> Word:
        word, shift = (index.word, index.amount) if isinstance(index, Shifted) else (index, 0)
        return self.advanced(base, word, 1 << shift)

    def entry(self, table: Data, size: int, indices: Sequence[list[Word]], bounds: Sequence[int]) -> list[Word]:
        self.data[table.symbol] = table
        words = tuple(self.word(bound) for bound in bounds)
        places, sources = zip(*(each for index in indices for each in enumerate(index)), strict=True)
        self.emit(Instruction("look_up", words, sources, " ".join(map(str, (f"ecgen_{table.symbol}", *places, size)))))
        return list(words)

    def loop(self, passes: int, start: Sequence[Word], body: Callable[[list[Word]], Sequence[Word]]) -> list[Word]:
        if passes > self.ones:
            raise UnfitError(f"a loop would have {passes} passes; on the AVR the most is {self.ones}")
        return super().loop(passes, start, body)
