"""Carries that pass in a flag."""

from abc import abstractmethod
from collections.abc import Callable, Sequence

from ecgen.targets.loadstore.code import Code
from ecgen.targets.loadstore.lower import chains
from ecgen.targets.loadstore.lower.chains import Lazy, at, force
from ecgen.targets.loadstore.lower.columns import Columns, Factors, Signed
from ecgen.targets.loadstore.lower.methods import Methods
from ecgen.targets.loadstore.lower.rows import Rows
from ecgen.targets.loadstore.plan import Plan
from ecgen.targets.loadstore.words import ZERO, Shifted, Word


class FlagCode(Code):
    """Loads, stores, copies, constants, bitwise operations and products must leave the carry alone."""

    @abstractmethod
    def add_with_carry(self, x: Word, y: Word | Shifted, carry_in: bool, bound: int) -> Word:
        """Leaves the carry in the flag."""

    @abstractmethod
    def subtract_with_borrow(self, x: Word, y: Word | Shifted, borrow_in: bool) -> Word:
        """Leaves the borrow in the flag."""

    @abstractmethod
    def borrow_mask(self, any_word: Word) -> Word:
        """All ones if the last subtraction borrowed, else zero."""

    def chain(self) -> "FlagChain":
        return FlagChain(self)


class FlagChain:
    """Nothing else may touch the flag while `carrying`."""

    def __init__(self, code: FlagCode) -> None:
        self.code, self.carrying = code, False

    def add(self, x: Word, y: Word | Shifted) -> Word:
        code = self.code
        if not self.carrying and (x is ZERO or y is ZERO):
            return x if y is ZERO else code.register(y)
        total = x.bound + code.bound(y) + self.carrying
        word = code.add_with_carry(x, y, self.carrying, min(total, code.ones))
        self.carrying = total > code.ones
        return word

    def subtract(self, x: Word, y: Word | Shifted) -> Word:
        if not self.carrying and y is ZERO:
            return x
        word = self.code.subtract_with_borrow(x, y, self.carrying)
        self.carrying = True
        return word


class FlagColumns(Columns):
    code: FlagCode

    def __init__(self, code: FlagCode, count: int) -> None:
        super().__init__(code, count)
        self.chain = code.chain()

    def fresh(self, count: int) -> "FlagColumns":
        return FlagColumns(self.code, count)

    def summed(self) -> list[Word]:
        """By one carry chain for each word in the fullest bag."""
        code = self.code
        total: list[Word] = []
        bound = 0
        while any(self.bags.values()):
            layer = self.layer()
            bound += sum((w.bound if isinstance(w, Word) else code.ones) << code.bits * i for i, w in enumerate(layer))
            total = chains.add(code, total, layer, min(self.count, -(-bound.bit_length() // code.bits)))
        return total

    def settle(self, column: int) -> Word:
        return self.settle_run(range(column, column + 1))[0]

    def settle_run(self, columns: range) -> list[Word]:
        """By a chain for each layer. The last carry waits in the flag, and the others are counted in a word."""
        bags = [self.bags.pop(column, []) for column in columns]
        height = max(map(len, bags))

        def layer(level: int) -> list[Lazy]:
            return [bag[level] if level < len(bag) else ZERO for bag in bags]

        # The top layers are the shortest, and while the sum is short so are its chains.
        total, carries = [force(word) for word in layer(height - 1)] if height else [ZERO] * len(bags), ZERO
        for level in reversed(range(max(height - 1, self.chain.carrying))):
            addends = layer(level) if height > 1 else [ZERO] * len(bags)
            total = [self.chain.add(word, force(addend)) for word, addend in zip(total, addends, strict=True)]
            if level:
                carries = self.chain.add(carries, ZERO) if columns.stop < self.count else ZERO
                self.chain.carrying = False
        self.add(columns.stop, [carries])
        return total


class ChainRows(Rows):
    """For a machine whose multiplier adds nothing: a row's products come first, and then two chains add their words."""

    code: FlagCode

    def __init__(self, code: FlagCode, product: Callable[[Word, Word], Sequence[Word]]) -> None:
        super().__init__(code)
        self.product = product  # gives the low and the high word, and may change the flag

    def accumulate(self, total: list[Word], strip: Sequence[Word], y: Word, extra: Word) -> list[Word]:
        columns = FlagColumns(self.code, len(total))
        columns.add_all([(0, total), *enumerate(self.product(x, y) for x in strip), (0, [extra])])
        words = columns.summed()
        return [at(words, i) for i in range(len(total))]

    def finish_square(self, columns: Columns, factors: Factors, cross: Sequence[Word]) -> None:
        squares = [word for x in factors.xs for word in self.product(x, x)]
        doubled = chains.add(self.code, cross, cross, len(squares))
        columns.add(factors.offset, chains.add(self.code, doubled, squares, len(squares)))


class FlagMethods(Methods):
    code: FlagCode

    def __init__(self, code: FlagCode, rows: Rows) -> None:
        super().__init__(code, rows)

    def columns(self, count: int) -> Columns:
        return FlagColumns(self.code, count)

    def conditional_subtract(self, xs: Sequence[Word], modulus: int, count: int, plan: Plan) -> list[Word]:
        words = self.code.constants(modulus)
        return self._add_back(chains.subtract(self.code, xs, words, len(xs)), words, count)

    def modular_difference(self, xs: Sequence[Word], ys: Sequence[Word], modulus: int, count: int) -> list[Word]:
        words = self.code.constants(modulus)
        return self._add_back(chains.subtract(self.code, xs, ys, max(count, len(ys))), words, count)

    def _add_back(self, difference: Sequence[Word], modulus: Sequence[Word], count: int) -> list[Word]:
        """Adds the modulus if the subtraction just made has borrowed."""
        return self.add_masked(difference, modulus, self.code.borrow_mask(difference[-1]), count)

    def add_masked(self, xs: Sequence[Word], constant: Sequence[Word], mask: Word, count: int) -> list[Word]:
        chain = self.code.chain()
        return [chain.add(xs[i], self.masked_addend(at(constant, i), mask)) for i in range(count)]

    def distance(self, xs: Sequence[Word], ys: Sequence[Word]) -> Signed:
        code, count = self.code, len(xs)
        difference = chains.subtract(code, xs, ys, count)
        sign = code.borrow_mask(difference[-1])
        return Signed(chains.subtract(code, [code.xor(word, sign) for word in difference], [sign] * count, count), sign)

    def add_signed(self, columns: Columns, offset: int, x: Signed, y: Sequence[Word], z: Sequence[Word]) -> None:
        code, chain = self.code, self.code.chain()
        if x.sign.constant == code.ones:
            total = chains.subtract(code, y, x.size, len(y))
            extension = code.borrow_mask(total[-1])
        else:
            chain.add(x.sign, x.sign)  # a negative number is its size's complement plus one: this puts that in the flag
            total = [chain.add(code.xor(word, x.sign), other) for word, other in zip(x.size, y, strict=True)]
            total.append(chain.add(x.sign, ZERO))
            extension = chain.add(x.sign, ZERO)
        columns.add(offset, chains.add(code, [*total, *[extension] * len(z)], z, len(z)))

    def masked_addend(self, constant: Word, mask: Word) -> Word | Shifted:
        return self.code.masked(constant, mask)

    def is_zero(self, x: Word) -> Word:
        code = self.code
        return code.shift(code.borrow_mask(code.chain().subtract(x, code.constant(1))), 1 - code.bits)
