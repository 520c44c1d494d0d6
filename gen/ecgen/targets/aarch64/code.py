"""AArch64's instructions for operations on words."""

from ecgen.ir.values import signed_powers
from ecgen.targets.aarch64.isa import ONES, is_addend, is_bitmask
from ecgen.targets.loadstore.code import Operator
from ecgen.targets.loadstore.lower import chains
from ecgen.targets.loadstore.lower.flags import FlagCode
from ecgen.targets.loadstore.words import STACK, ZERO, Instruction, Shifted, Word

_MNEMONICS = {
    Operator.PLUS: "add",
    Operator.MINUS: "sub",
    Operator.BIT_AND: "and",
    Operator.BIT_OR: "orr",
    Operator.BIT_XOR: "eor",
}
HALF = (1 << 32) - 1
_FEW_BITS = (1 << 20) - 1  # as a fold leaves above its last word
_READ_FLAGS = ("adc", "sbc", "csel")
_MOST_SHIFTED_TERMS = 3  # the multiplier is the limit, and three pairs of shifts and their sums are quicker


def immediate(number: int) -> str:
    return f"#{number}" if number < 256 else f"#{number:#x}"


class Aarch64Code(FlagCode):
    """An instruction's suffix is all its operands after the results, with {} for each source."""

    def instruction(self, op: str, *operands: Word | str, bound: int = ONES, flags: bool = False) -> Word:
        sources = tuple(each for each in operands if isinstance(each, Word) and each is not ZERO)
        text = ", ".join(each if isinstance(each, str) else "xzr" if each is ZERO else "{}" for each in operands)
        result = () if op == "tst" else (self.word(bound),)
        return self.emit(Instruction(op, result, sources, text, sets_flags=flags, reads_flags=op in _READ_FLAGS))

    def _flexible(self, op: str, x: Word, y: Word | Shifted, bound: int, flags: bool = False) -> Word:
        """For the instructions whose last operand may be shifted or immediate."""
        if isinstance(y, Shifted) and (x is STACK or y.amount == 0):  # beside the stack pointer few shifts are allowed
            y = self.register(y)
        if isinstance(y, Shifted):
            shift = f"{'lsl' if y.amount > 0 else 'lsr'} #{abs(y.amount)}"
            return self.instruction(op, x, y.word, shift, bound=bound, flags=flags)
        if op != "sub" and x.constant is not None:
            x, y = y, x
        if y.constant is not None and x is not ZERO:  # with an immediate, the zero register's number means sp
            if is_addend(y.constant) if op in ("add", "sub") else is_bitmask(y.constant):
                return self.instruction(op, x, immediate(y.constant), bound=bound, flags=flags)
            if op in ("add", "sub") and is_addend(ONES + 1 - y.constant):  # the carry comes out the same
                opposite = "add" if op == "sub" else "sub"
                return self.instruction(opposite, x, immediate(ONES + 1 - y.constant), bound=bound, flags=flags)
        return self.instruction(op, x, y, bound=bound, flags=flags)

    def operate(self, operator: Operator, x: Word, y: Word | Shifted, bound: int) -> Word:
        return self._flexible(_MNEMONICS[operator], x, y, bound)

    def add_with_carry(self, x: Word, y: Word | Shifted, carry_in: bool, bound: int) -> Word:
        if carry_in:
            return self.instruction("adc", x, self.register(y), bound=bound, flags=True)
        return self._flexible("add", x, y, bound, flags=True)

    def subtract_with_borrow(self, x: Word, y: Word | Shifted, borrow_in: bool) -> Word:
        if not borrow_in:
            return self._flexible("sub", x, y, ONES, flags=True)
        y = self.register(y)
        op, y = ("adc", ZERO) if y.constant == ONES else ("sbc", y)  # SBC adds the complement
        return self.instruction(op, x, y, flags=True)

    def borrow_mask(self, any_word: Word) -> Word:
        return self.instruction("sbc", ZERO, ZERO)

    def shift_by(self, x: Word, amount: int) -> Word:
        return self.instruction(
            "lsl" if amount > 0 else "lsr", x, f"#{abs(amount)}", bound=self.bound(Shifted(x, amount))
        )

    def extract(self, x: Word, start: int, width: int) -> Word | None:
        return self.instruction("ubfx", x, f"#{start}, #{width}", bound=(1 << width) - 1)

    def funnel(self, high: Word, low: Word, amount: int) -> Word | None:
        if high is ZERO or low is ZERO:
            return self.shift(low, amount - 64) if high is ZERO else self.shift(high, amount)
        bound = (high.bound << amount) | (low.bound >> (64 - amount))
        return self.instruction("extr", high, low, f"#{64 - amount}", bound=bound)

    def multiply_halves(self, x: Word, i: int, y: Word, j: int) -> Word:
        """UMULL reads the low halves of its registers."""
        halves = [self._upper_half(word) if index else word for word, index in ((x, i), (y, j))]
        bound = min(halves[0].bound, HALF) * min(halves[1].bound, HALF)
        return self.emit(Instruction("umull", (self.word(bound),), tuple(halves), "{}, {}")) if bound else ZERO

    def _upper_half(self, x: Word) -> Word:
        """By a load where that is possible, as the pipes for loads are idle and those for shifts are not."""
        if x.bound <= HALF:
            return ZERO
        return self.once(("upper half", x), lambda: self.half_at_home(x, 1, x.bound >> 32) or self._shifted(x, -32))

    def _shifted(self, x: Word, amount: int) -> Word:
        """A word's several products often shift it alike."""
        return self.once(("shifted", x, amount), lambda: self.shift(x, amount))

    def sign_mask(self, x: Word) -> Word:
        return self.instruction("asr", x, "#63")

    def complement(self, x: Word) -> Word:
        return self.instruction("mvn", x)

    def negated(self, x: Word) -> Word:
        return self.instruction("neg", x)

    def multiply(self, x: Word, y: Word, addend: Word = ZERO) -> Word:
        if addend is ZERO and y.constant is not None and 0 < x.bound <= _FEW_BITS and 0 < y.bound <= HALF:
            return self.multiply_halves(x, 0, y, 0)
        operands = ("mul", x, y) if addend is ZERO else ("madd", x, y, addend)
        return self.instruction(operands[0], *operands[1:], bound=x.bound * y.bound + addend.bound)

    def product(self, x: Word, y: Word) -> list[Word]:
        """The low and the high word. With a constant factor this may change the flags."""
        x, y = (y, x) if x.constant is not None else (x, y)
        bound, powers = x.bound * y.bound, signed_powers(y.constant or 0)
        if bound == 0:
            return [ZERO, ZERO]
        if bound <= ONES:
            return [self.multiply(x, y) if len(powers) != 1 else self.shift(x, max(powers)), ZERO]
        if not 0 < len(powers) <= _MOST_SHIFTED_TERMS:
            return [self.multiply(x, y), self.instruction("umulh", x, y, bound=bound >> 64)]
        words = [ZERO, ZERO]
        for power, sign in sorted(powers.items(), key=lambda term: -term[1]):  # modulo W^2, which the product is below
            term = [self._shifted(x, power) if power < 64 else ZERO, self._shifted(x, power - 64) if power else ZERO]
            words = (chains.add if sign > 0 else chains.subtract)(self, words, term, 2)
        return chains.trimmed(self, words, bound)

    def remainder(self, x: Word, divisor: Word) -> Word:
        return self.instruction("msub", self.instruction("udiv", x, divisor), divisor, x)
