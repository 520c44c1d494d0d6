"""Products by rows: a strip of one factor stays in registers, and a window slides along the sum.

A row adds strip * y and one more word to a window as long as the strip. That is at most W^(n+1) - 1, so it fits.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

from ecgen.targets.loadstore.code import Code
from ecgen.targets.loadstore.lower import chains
from ecgen.targets.loadstore.lower.chains import at, force
from ecgen.targets.loadstore.lower.columns import Columns, Factors
from ecgen.targets.loadstore.words import ZERO, Word

# The low and the high word of x * y + first + second, which is at most (W - 1)^2 + 2 (W - 1) = W^2 - 1.
MultiplyAdd = Callable[[Word, Word, Word, Word], tuple[Word, Word]]


class Rows(ABC):
    def __init__(self, code: Code) -> None:
        self.code = code

    def row(self, window: Sequence[Word], strip: Sequence[Word], y: Word, extra: Word) -> list[Word]:
        """window + strip * y + extra, in one word more than the strip."""
        total = [at(window, i) for i in range(len(strip) + 1)]
        if total[0] is ZERO:
            total[0], extra = extra, ZERO
        if y is ZERO:
            return chains.add(self.code, total, [extra], len(total))
        return self.accumulate(total, strip, y, extra)

    @abstractmethod
    def accumulate(self, total: list[Word], strip: Sequence[Word], y: Word, extra: Word) -> list[Word]:
        """A row's work. The last word of `total` is zero."""

    def oriented(self, factors: Factors) -> tuple[Sequence[Word], Sequence[Word]]:
        """The factor to cut into strips, which is the shorter, and the one whose words make the rows."""
        return (factors.ys, factors.xs) if len(factors.ys) < len(factors.xs) else (factors.xs, factors.ys)

    def multiply(self, columns: Columns, factors: Factors, width: int) -> None:
        """Adds the product to the columns."""
        xs = factors.xs
        if factors.square and len(xs) > 2:
            crossed = columns.fresh(2 * len(xs))
            self._strips(crossed, xs[:-1], xs, 0, width, triangle=True)
            self.finish_square(columns, factors, crossed.summed())
        else:
            self._strips(columns, *self.oriented(factors), factors.offset, width, triangle=False)

    def finish_square(self, columns: Columns, factors: Factors, cross: Sequence[Word]) -> None:
        """Adds the square of each word, and twice `cross`, the sum of the products of unlike words."""
        carry = ZERO
        for i, x in enumerate(factors.xs):
            pair = [at(cross, 2 * i), at(cross, 2 * i + 1)]
            total = chains.add(self.code, self.row([], [x], x, carry), pair, 3)
            *words, carry = chains.add(self.code, total, pair, 3)
            columns.add(factors.offset + 2 * i, words)

    def _strips(
        self, columns: Columns, xs: Sequence[Word], ys: Sequence[Word], offset: int, width: int, *, triangle: bool
    ) -> None:
        """A triangle has only the products xs[i] * ys[j] with i < j."""
        sweep = _Sweep(self, columns)
        for held in even_strips(len(xs), width):
            if not triangle:
                sweep.open(offset + held.start, len(held))
            for j in range(held.start + 1 if triangle else 0, len(ys)):
                strip = xs[held.start : min(held.stop, j) if triangle else held.stop]
                sweep.step(offset + held.start + j, strip, ys[j])
            sweep.close(offset + held.start + len(ys))
        sweep.finish()

    def reduce(self, columns: Columns, words: Sequence[Word], modulus: int, steps: int, width: int) -> list[Word]:
        """Montgomery's reduction of the words, for a block of words of q at a time. The columns come empty."""
        code, radix = self.code, self.code.ones + 1
        inverse = code.constant(-pow(modulus, -1, radix) % radix)
        factor = code.constants(modulus)
        upper = max(steps, len(factor))
        columns.add(0, words[:upper])
        sweep = _Sweep(self, columns)
        for block in even_strips(steps, min(width, len(factor))):
            # The first words of the modulus decide the block's next q. The block then stays while the rest stream past.
            quotient = []
            for column in block:
                lowest = code.chain().add(at(sweep.window, 0), sweep.total[column])
                quotient.append(lowest if inverse.constant == 1 else code.multiply(lowest, inverse))
                sweep.step(column, factor[: len(block)], quotient[-1])
            for j in range(len(block), len(factor)):
                sweep.step(block.start + j, quotient, factor[j])
            end = block.start + len(factor)
            if end < steps:  # later words of q depend on the window
                sweep.total[end:] = chains.add(code, sweep.total[end:], sweep.window, columns.count - end)
                sweep.window = []
            sweep.close(end)
        sweep.finish(steps)
        columns.add(upper, words[upper:])
        return columns.summed()[steps:]

    def reduce_without_inverse(self, words: Sequence[Word], modulus: int, steps: int, count: int) -> list[Word]:
        """Montgomery's reduction for a modulus of -1 mod W that has at least `steps` words and fits the registers.

        q is the lowest word itself, and adding q * (modulus + 1) in its place needs no product in that column.
        """
        code = self.code
        strip = code.constants((modulus + 1) >> code.bits)
        window = [at(words, i) for i in range(len(strip) + 1)]
        for _ in range(steps):
            window = self.row(window[1:], strip, window[0], ZERO)
        upper = [ZERO] * (len(window) - steps) + list(words[len(window) :])
        return chains.add(code, window, upper, count - steps)


class WordRows(Rows):
    """Each product takes in a word of the window and the high word before it."""

    def __init__(self, code: Code, multiply_add: MultiplyAdd) -> None:
        super().__init__(code)
        self.multiply_add = multiply_add

    def accumulate(self, total: list[Word], strip: Sequence[Word], y: Word, extra: Word) -> list[Word]:
        for i, x in enumerate(strip):
            total[i], extra = self.multiply_add(x, y, total[i], extra)
        return [*total[:-1], extra]


class _Sweep:
    """Adds strips to a sum. Words that a window would have to carry into are set aside in `columns`."""

    def __init__(self, rows: Rows, columns: Columns) -> None:
        self.rows, self.columns = rows, columns
        self.total = [force(word) for word in columns.layer()]
        self.window: list[Word] = []

    def open(self, column: int, length: int) -> None:
        """A strip's first row has room for more words, which then need no chain of their own."""
        bags = (self.columns.bags[k] for k in range(column, column + length))
        self.window = [force(bag.pop()) if bag else ZERO for bag in bags]

    def step(self, column: int, strip: Sequence[Word], y: Word) -> None:
        if column < len(self.total):
            self.total[column], *self.window = self.rows.row(self.window, strip, y, self.total[column])
        else:
            self.window = []

    def close(self, column: int) -> None:
        for k, word in enumerate(self.window[: max(0, len(self.total) - column)], column):
            if self.total[k] is ZERO:
                self.total[k] = word
            else:
                self.columns.add(k, [word])
        self.window = []

    def finish(self, start: int = 0) -> None:
        self.columns.add(start, self.total[start:])


def even_strips(length: int, width: int) -> list[range]:
    count = -(-length // width)
    return [range(-(-length * i // count), -(-length * (i + 1) // count)) for i in range(count)]
