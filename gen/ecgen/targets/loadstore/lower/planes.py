"""Short products from the products of half words, where the registers hold every half.

The product of two halves fills a word. Those of like halves lie on word boundaries. The others lie half a word up:
they are summed first, and shifted once.
"""

from collections.abc import Callable, Sequence
from functools import partial

from ecgen.targets.loadstore.code import Code
from ecgen.targets.loadstore.lower import chains
from ecgen.targets.loadstore.lower.chains import at
from ecgen.targets.loadstore.lower.columns import Factors
from ecgen.targets.loadstore.lower.flags import FlagCode, FlagColumns
from ecgen.targets.loadstore.words import ZERO, Shifted, Word

Halves = Callable[[Word, int, Word, int], Word]  # multiplies two halves: index 0 is a word's low half, and 1 its high


def product(code: FlagCode, factors: Factors, multiply: Halves) -> list[Word]:
    xs, ys, square, half_bits = factors.xs, factors.ys, factors.square, code.bits // 2
    count = len(xs) + len(ys)

    def of_halves(i: int, j: int) -> Word:
        return multiply(xs[i // 2], i % 2, ys[j // 2], j % 2)

    def plane(parity: int) -> list[Word]:
        """A square has only the products with i < j."""
        columns = FlagColumns(code, count)
        for i in range(2 * len(xs)):
            for j in range(i + 1 if square else 0, 2 * len(ys)):
                if (i + j) % 2 == parity:
                    columns.add((i + j) // 2, [partial(of_halves, i, j)])
        return columns.settle_run(range(count))

    mixed, total = plane(1), plane(0)
    if square:
        doubled = chains.add(code, total, total, count)
        total = chains.add(code, doubled, [partial(of_halves, i, i) for i in range(count)], count)
    for layer in _shifted(code, mixed, half_bits + square):
        chain = code.chain()
        total = [chain.add(word, part) for word, part in zip(total, layer, strict=True)]
    return total


def _shifted(code: Code, words: Sequence[Word], amount: int) -> list[list[Word | Shifted]]:
    """Numbers that add up to words << amount."""
    pairs = [(word, at(words, k - 1)) for k, word in enumerate(words)]
    joined = [code.funnel(high, low, amount) for high, low in pairs]
    if None not in joined:
        return [[word for word in joined if word]]
    lefts: list[Word | Shifted] = [ZERO if high is ZERO else Shifted(high, amount) for high, _ in pairs]
    return [lefts, [ZERO if low is ZERO else Shifted(low, amount - code.bits) for _, low in pairs]]
