"""ARM's instructions for operations on words. This hides which operands each encoding allows."""

from ecgen.errors import UnfitError
from ecgen.targets.arm.isa import FULL, Isa
from ecgen.targets.loadstore.code import Operator
from ecgen.targets.loadstore.lower import chains
from ecgen.targets.loadstore.lower.flags import FlagCode
from ecgen.targets.loadstore.words import EDGES, STACK, ZERO, Instruction, Shifted, Word

_MNEMONICS = {
    Operator.PLUS: "add",
    Operator.MINUS: "sub",
    Operator.BIT_AND: "and",
    Operator.BIT_OR: "orr",
    Operator.BIT_XOR: "eor",
}
_COMMUTES = ("add", "adc", "and", "orr", "eor")
_WITH_COMPLEMENT = {"and": "bic", "bic": "and", "adc": "sbc", "sbc": "adc"}
_WITH_NEGATIVE = {"add": "sub", "sub": "add"}


def immediate(number: int) -> str:
    return f"#{number}" if number < 256 else f"#{number:#x}"


def reads_flags(op: str, suffix: str, condition: str) -> bool:
    return bool(condition) or op in ("adc", "sbc") or suffix == "rrx"


class ArmCode(FlagCode):
    def __init__(self, isa: Isa, *, constant_time: bool, private: bool) -> None:
        super().__init__(isa, private=private)
        self.isa = isa
        self.pads_factors = isa.multiplier_leaks and constant_time
        self.by_halves = isa.multiplies_halves(constant_time)
        self._complemented: dict[Word, Word] = {}  # what each complement was made from
        if private and isa.encoding == "thumb2":
            self.reserve(1)  # for the return address

    def emit(self, instruction: Instruction) -> Word:
        instruction.reads_flags = reads_flags(instruction.op, instruction.suffix, instruction.condition)
        return super().emit(instruction)

    def offset_pointer(self, base: Word, offset: int) -> Word:
        if base is STACK and self.isa.narrow and offset <= 1020:
            return self.emit(Instruction("add", (Word(FULL),), (STACK,), immediate(offset)))
        return self.indexed(base, self.constant(offset))

    def indexed(self, base: Word, index: Word | Shifted) -> Word:
        if base is STACK and self.isa.narrow:
            return self.emit(Instruction("add", (Word(FULL),), (self.register(index), STACK), tied=1))
        return self.alu("add", base, index)

    def operate(self, operator: Operator, x: Word, y: Word | Shifted, bound: int) -> Word:
        return self.alu(_MNEMONICS[operator], x, y, bound=bound)

    def add_with_carry(self, x: Word, y: Word | Shifted, carry_in: bool, bound: int) -> Word:
        if carry_in and isinstance(y, Word) and y in self._complemented:
            return self.alu("sbc", x, self._complemented[y], flags=True, bound=bound)  # SBC adds the complement
        if carry_in and self._is_awkward_ones(y):
            return self.alu("sbc", x, ZERO, flags=True, bound=bound)
        return self.alu("adc" if carry_in else "add", x, y, flags=True, bound=bound)

    def subtract_with_borrow(self, x: Word, y: Word | Shifted, borrow_in: bool) -> Word:
        if self._is_awkward_ones(y):  # the carry comes out the same
            return self.alu("adc" if borrow_in else "add", x, self.constant(int(not borrow_in)), flags=True)
        return self.alu("sbc" if borrow_in else "sub", x, y, flags=True)

    def _is_awkward_ones(self, y: Word | Shifted) -> bool:
        """On Thumb-1 they take two instructions and a register, where a zero is usually at hand."""
        return self.isa.narrow and isinstance(y, Word) and y.constant == FULL

    def alu(self, op: str, x: Word, y: Word | Shifted, *, flags: bool = False, bound: int = FULL) -> Word:
        """On Thumb-1 the carry survives logic, constants and multiplies, but neither shifts nor `add` and `sub`."""
        result = (Word(bound),)
        if self.isa.narrow:
            y = self.register(y)
            if op in _WITH_NEGATIVE and y.constant is not None and y.constant < 8:
                return self.emit(Instruction(op, result, (x,), immediate(y.constant), sets_flags=flags))
            tied = int(op not in _WITH_NEGATIVE)
            return self.emit(Instruction(op, result, (x, y), tied=tied, sets_flags=flags, commutes=op in _COMMUTES))
        if op in _COMMUTES and x.constant is not None and isinstance(y, Word):
            x, y = y, x
        op, sources, suffix = self._last_operand(op, y)
        return self.emit(Instruction(op, result, (x, *sources), suffix, sets_flags=flags))

    def test(self, x: Word, operand: str) -> None:
        """Unless the flags already come from this very test."""
        for last in reversed(self.instructions):
            if last.op == "tst" and (last.sources, last.suffix) == ((x,), operand):
                return
            if last.sets_flags or last.op in EDGES:
                break
        self.emit(Instruction("tst", (), (x,), operand, sets_flags=True))

    def when(self, condition: str, op: str, old: Word, *operands: Word) -> Word:
        """`old`, or the operation's result if the condition holds."""
        op, sources, suffix = self._last_operand(op, operands[-1])
        sources = (old, *operands[:-1], *sources)
        return self.emit(Instruction(op, (Word(FULL),), sources, suffix, tied=1, condition=condition))

    def _last_operand(self, op: str, y: Word | Shifted) -> tuple[str, tuple[Word, ...], str]:
        if isinstance(y, Shifted):
            return op, (y.word,), f"{'lsl' if y.amount > 0 else 'lsr'} #{abs(y.amount)}" if y.amount else ""
        if y.constant is not None:
            forms = (
                (op, y.constant),
                (_WITH_COMPLEMENT.get(op), y.constant ^ FULL),
                (_WITH_NEGATIVE.get(op), -y.constant & FULL),
            )
            for form, number in forms:
                if form and self.isa.is_immediate(number):
                    return form, (), immediate(number)
        return op, (y,), ""

    def shift_by(self, x: Word, amount: int, *, flags: bool = False) -> Word:
        result = (Word(self.bound(Shifted(x, amount))),)
        return self.emit(Instruction("lsl" if amount > 0 else "lsr", result, (x,), f"#{abs(amount)}", sets_flags=flags))

    def extract(self, x: Word, start: int, width: int) -> Word | None:
        return self.unary("ubfx", x, f"#{start}, #{width}", (1 << width) - 1) if self.isa.encoding == "thumb2" else None

    def half(self, word: Word, index: int) -> Word:
        """The low half for index 0, the high half for 1. On Thumb-1 this may change the carry."""
        if word.constant is not None:
            return self.constant((word.constant >> 16 * index) & 0xFFFF)
        if word.bound <= 0xFFFF:
            return ZERO if index else word
        bound = word.bound >> 16 if index else 0xFFFF
        return self.half_at_home(word, index, bound) or self.once(
            ("half", word, index), lambda: self.shift(word, -16) if index else self.unary("uxth", word, bound=bound)
        )

    def sign_mask(self, x: Word) -> Word:
        return self.unary("asr", x, "#31")

    def if_negative(self, x: Word, y: Word) -> Word:
        """y if the top bit of x is set, else zero."""
        return self.emit(Instruction("and", (Word(y.bound),), (y, x), "asr #31"))

    def complement(self, x: Word) -> Word:
        result = self.unary("mvn", x)
        self._complemented[result] = x
        return result

    def negated(self, x: Word) -> Word:
        return self.unary("rsb", x, "#0")

    def borrow_mask(self, any_word: Word) -> Word:
        """Thumb-1's SBC overwrites an operand, so there the result's own register is taken from itself."""
        return self.emit(Instruction("sbc", (Word(FULL),), () if self.isa.narrow else (any_word, any_word)))

    def remainder(self, x: Word, divisor: Word) -> Word:
        if not self.isa.core.has_divide:
            raise UnfitError(f"the {self.isa.core.chip.title} has no divide instruction")
        quotient = self.emit(Instruction("udiv", (Word(FULL),), (x, divisor)))
        return self.emit(Instruction("mls", (Word(FULL),), (quotient, divisor, x)))

    def multiply(self, x: Word, y: Word, addend: Word = ZERO) -> Word:
        """y is Rs."""
        result = (Word(min(x.bound * y.bound + addend.bound, FULL)),)
        if self.isa.narrow:
            product = self.emit(
                Instruction("mul", (Word(min(x.bound * y.bound, FULL)),), (x, y), tied=1, commutes=True)
            )
            return product if addend is ZERO else self.alu("add", addend, product, bound=result[0].bound)
        op, sources = ("mul", (x, y)) if addend is ZERO else ("mla", (x, y, addend))
        return self.emit(Instruction(op, result, sources, apart=self._apart(x), rounds=self._rounds(y)))

    def multiply_or_zero(self, x: Word, y: Word) -> Word:
        return ZERO if ZERO in (x, y) else self.multiply(x, y)

    def product_of_halves(self, x: Word, y: Word) -> list[Word]:
        """Both words of x * y, in five registers: the halves are made here, and each ends in a product."""

        def split(word: Word) -> tuple[Word, Word]:
            if word.bound <= 0xFFFF:
                return word, ZERO
            return self.unary("uxth", word, bound=0xFFFF), self.shift(word, -16)

        times, (x_low, x_high) = self.multiply_or_zero, split(x)
        if x is y:
            mixed, shift = [times(x_low, x_high)], 17
            total = [times(x_low, x_low), times(x_high, x_high)]
        else:
            y_low, y_high = split(y)
            low, first = times(x_low, y_low), times(x_high, y_low)
            total = [low, times(x_high, y_high)]
            mixed, shift = [first, times(x_low, y_high)], 16
        for middle in (word for word in mixed if word is not ZERO):
            parts, chain = [self.operand(middle, shift), self.operand(middle, shift - 32)], self.chain()
            total = [chain.add(word, part) for word, part in zip(total, parts, strict=True)]
        return total

    def operand(self, x: Word, amount: int) -> Word | Shifted:
        """x shifted, in a form that can be added in the middle of a carry chain."""
        return self.shift(x, amount) if self.isa.narrow else Shifted(x, amount)

    def multiply_add(self, x: Word, y: Word, first: Word, second: Word) -> tuple[Word, Word]:
        """What UMAAL does, from the products of halves."""

        def product(i: int, j: int) -> Word:
            return self.multiply_or_zero(self.half(x, i), self.half(y, j))

        total = chains.add(self, [product(0, 0), product(1, 1)], [first], 2)
        for i in (0, 1):
            middle = product(i, 1 - i)
            total = chains.add(self, total, [self.shift(middle, 16), self.shift(middle, -16)], 2)
        low, high = chains.add(self, total, [second], 2)
        return low, high

    def multiply_long(self, op: str, x: Word, y: Word, first: Word = ZERO, second: Word = ZERO) -> tuple[Word, Word]:
        """UMULL; UMLAL, which adds `second`:`first`; or UMAAL, which adds both to the low word. y is Rs."""
        total = x.bound * y.bound + first.bound + (second.bound << 32 if op == "umlal" else second.bound)
        low, high = Word(min(total, FULL)), Word(min(total >> 32, FULL))
        sources, tied = ((x, y), 0) if op == "umull" else ((first, second, x, y), 2)
        self.emit(Instruction(op, (low, high), sources, tied=tied, apart=self._apart(x), rounds=self._rounds(y)))
        return low, high

    def _apart(self, x: Word) -> Word | None:
        return x if self.isa.encoding == "arm" else None

    def _rounds(self, y: Word) -> int:
        return max(1, -(-y.bound.bit_length() // 8)) if self.isa.multiplier_leaks else 0
