"""SHA-2's words on ARM, which can rotate."""

from dataclasses import replace
from itertools import pairwise, permutations

from ecgen.ir.compression import Sha2, Sigma
from ecgen.targets.arm.isa import LR
from ecgen.targets.loadstore.code import Code
from ecgen.targets.loadstore.sha2.words import HashWords, Value
from ecgen.targets.loadstore.words import Instruction, Shifted, Word


class WideHashWords(HashWords):
    """ARM state and Thumb-2, in which the last operand is rotated on its way."""

    def fetch_together(self, first: Value, second: Value) -> None:
        self.code.want(first + second)

    def _turned(self, op: str, x: Word, y: Word, amount: int) -> Word:
        return self.code.emit(Instruction(op, (self.code.word(),), (x, y), f"ror #{amount % 32}"))

    def _less_a_rotation(self, x: Word, rotations: tuple[int, ...]) -> Word:
        """The XOR of the rotations, but for the first's turn, which its user makes for nothing."""
        mixed = x
        for amount in rotations[1:]:
            mixed = self._turned("eor", mixed, x, amount - rotations[0])
        return mixed

    def add_sigma(self, total: Value, x: Value, sigma: Sigma) -> Value:
        code, first = self.code, sigma.rotations[0]
        if self.parts == 1 and not sigma.shift:
            return (self._turned("add", total[0], self._less_a_rotation(x[0], sigma.rotations), first),)
        if self.parts == 1:
            mixed = code.register(Shifted(x[0], -sigma.shift))
            for amount in sigma.rotations:
                mixed = self._turned("eor", mixed, x[0], amount)
            return self.add(total, (mixed,))
        if sigma.shift:
            return super().add_sigma(total, x, sigma)
        # The XOR of the halves of a rotated pair is the XOR of its halves, rotated. That gives the high half in four
        # instructions, where shifts take six.
        low = self.part_of_sigma(x, sigma, 0)
        return self.add(
            total, (low, self._turned("eor", low, self._less_a_rotation(code.xor(*x), sigma.rotations), first))
        )


def _steps(order: tuple[int, ...]) -> list[int]:
    """From each rotation to the next."""
    return [(later - earlier) % 32 for earlier, later in pairwise((0, *order))]


class NarrowHashWords(HashWords):
    """Thumb-1. It rotates in place, by a count in a register. Its high registers can only be copied and added."""

    def __init__(self, code: Code, sha: Sha2) -> None:
        super().__init__(code, sha)
        if self.parts > 1:
            return
        # What a round mixes more than once stays low: a, e and f. LR may be needed for a loop's branch.
        self.in_registers, self.is_crowded = (1, 2), True
        self.shelf_registers = [register for register in code.machine.parking if register != LR]
        code.machine = replace(code.machine, parking=())
        # There is a register to keep one count through a round. Order the rotations so that it serves most often.
        sigmas = (*sha.big_sigmas, *sha.small_sigmas)
        orders = {sigma: [_steps(order) for order in permutations(sigma.rotations)] for sigma in sigmas}
        self._shared = max(range(32), key=lambda n: sum(any(n in steps for steps in each) for each in orders.values()))
        self._counts = {sigma: max(each, key=lambda steps: self._shared in steps) for sigma, each in orders.items()}
        self._shared_word: Word | None = None

    def _rotated(self, x: Word, count: int) -> Word:
        by = Word(count, constant=count)
        if count == self._shared:
            by = self._shared_word = self._shared_word or by
        return self.code.emit(Instruction("ror", (self.code.word(),), (x, by), tied=1))

    def _low(self, value: Value) -> Value:
        return value if value[0].anchor is None else self.held(value)

    def add(self, x: Value, y: Value) -> Value:
        if y[0].anchor is None:
            return super().add(x, y)
        return (self.code.emit(Instruction("add", (self.code.word(),), (*x, *y), tied=1)),)

    def add_sigma(self, total: Value, x: Value, sigma: Sigma) -> Value:
        if self.parts > 1:
            return super().add_sigma(total, x, sigma)
        code, (word,), counts = self.code, x, self._counts[sigma]
        if sigma.shift:  # the word came from memory, so it may be turned in place
            mixed = code.shift(word, -sigma.shift)
            for count in counts:
                word = self._rotated(word, count)
                mixed = code.xor(mixed, word)
        else:  # by Horner's rule, which needs one copy
            mixed = self._rotated(word, counts[-1])
            for count in reversed(counts[:-1]):
                mixed = self._rotated(code.xor(mixed, word), count)
        return self.add(total, (mixed,))

    def choice(self, e: Value, f: Value, g: Value) -> Value:
        """As f ^ ((f ^ g) & ~e), which reads g once."""
        code, chosen = self.code, []
        for x, y, z in zip(e, f, self._low(g), strict=True):
            chosen.append(code.xor(code.emit(Instruction("bic", (code.word(),), (code.xor(z, y), x), tied=1)), y))
        return tuple(chosen)

    def majority(self, a: Value, b: Value, c: Value, b_xor_c: Value | None) -> tuple[Value, Value]:
        self._shared_word = None  # the round's rotations are done
        return super().majority(a, self._low(b), c, b_xor_c)
