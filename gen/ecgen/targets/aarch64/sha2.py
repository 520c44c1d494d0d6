"""SHA-2's words on AArch64. The SHA instructions are optional, so these are the plain ones."""

from ecgen.ir.compression import BLOCK_WORDS, Sha2, Sigma
from ecgen.targets.aarch64.isa import NARROW
from ecgen.targets.loadstore.code import Code
from ecgen.targets.loadstore.sha2.words import HashWords, Value
from ecgen.targets.loadstore.words import Instruction, Word


class Aarch64HashWords(HashWords):
    """A word of 32 bits lies in the low half of a register, or of a word of the frame or the table."""

    def __init__(self, code: Code, sha: Sha2) -> None:
        super().__init__(code, sha)
        assert self.rounds_in_a_pass == BLOCK_WORDS  # so only `read` and `write` touch the caller's arrays
        self._halves = sha.bits // 32

    def _instruction(self, op: str, *sources: Word, last: str = "") -> Word:
        operands = ", ".join(["{}"] * len(sources) + [last] * bool(last))
        return self.code.emit(Instruction(op + NARROW * (self._halves == 1), (self.code.word(),), sources, operands))

    def read(self, pointer: Word, index: int, name: str) -> Value:
        """By halves, which needs neither a byte order nor more alignment than theirs."""
        halves = [
            self.code.emit(Instruction("ldr" + NARROW, (self.code.word(name=name),), (pointer,), f"[{{}}, #{4 * i}]"))
            for i in range(self._halves * index, self._halves * (index + 1))
        ]
        return (halves[0] if self._halves == 1 else self._instruction("orr", halves[1], halves[0], last="lsl #32"),)

    def write(self, value: Value, pointer: Word, index: int, name: str) -> None:
        halves = [self.code.shift(value[0], -32)] * (self._halves - 1) + [value[0]]
        for i, half in enumerate(halves, self._halves * index):
            self.code.emit(Instruction("str" + NARROW, (), (half, pointer), f"{{}}, [{{}}, #{4 * i}]", comment=name))

    def add(self, x: Value, y: Value) -> Value:
        return (self._instruction("add", *x, *y),)

    def xor(self, x: Word, y: Word) -> Word:
        return self._instruction("eor", x, y)

    def and_(self, x: Word, y: Word) -> Word:
        return self._instruction("and", x, y)

    def add_sigma(self, total: Value, x: Value, sigma: Sigma) -> Value:
        mixed = self._instruction("ror", *x, last=f"#{sigma.rotations[0]}")
        for move in [f"ror #{amount}" for amount in sigma.rotations[1:]] + [f"lsr #{sigma.shift}"] * bool(sigma.shift):
            mixed = self._instruction("eor", mixed, *x, last=move)
        return self.add(total, (mixed,))
