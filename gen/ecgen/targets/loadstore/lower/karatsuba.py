"""Karatsuba's product by differences, which unlike sums are no longer than the halves that they come from.

With B the weight of the upper halves, L = x0 y0, H = x1 y1 and M = (x0 - x1)(y1 - y0), the product is
(1 + B)(L + B H) + B M. The sum L + B H is formed once and used twice, which saves additions.
M is formed from absolute values, and its sign is a mask.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ecgen.targets.loadstore.lower import chains
from ecgen.targets.loadstore.lower.columns import Columns, Factors, Signed
from ecgen.targets.loadstore.plan import Plan
from ecgen.targets.loadstore.words import Word

if TYPE_CHECKING:
    from ecgen.targets.loadstore.lower.methods import Methods

_WORDS_IN_A_BURST = 4


def multiply(methods: "Methods", columns: Columns, factors: Factors, plan: Plan) -> None:
    """Adds the product to the columns. The factors are equally long, and each halving is exact."""
    code, xs, ys, half = methods.code, factors.xs, factors.ys, len(factors.xs) // 2
    lower, upper = slice(half), slice(half, None)

    def product(x: Sequence[Word], y: Sequence[Word]) -> list[Word]:
        smaller, total = Factors(x, y, 0, factors.square, factors.halvings - 1), methods.columns(2 * half)
        if smaller.halvings:
            multiply(methods, total, smaller, plan)
        words = total.summed() if smaller.halvings else methods.short_product(smaller, plan)
        return _padded(chains.trimmed(code, words, code.bound_of(x) * code.bound_of(y)), 2 * half)

    def distance(words: Sequence[Word], first: slice, second: slice) -> Signed:
        if len(words) <= _WORDS_IN_A_BURST:
            code.want(words)
        return methods.distance(words[first], words[second])

    def gaps() -> tuple[Sequence[Word], Sequence[Word], Word]:
        """The factors of |M|, and its sign."""
        x = distance(xs, lower, upper)
        if factors.square:
            return x.size, x.size, code.constant(code.ones)
        y = distance(ys, upper, lower)
        return x.size, y.size, code.xor(x.sign, y.sign)

    early = gaps() if half == 1 else None  # so few words can wait in registers, and the factors are then loaded once
    low, high = product(xs[lower], ys[lower]), product(xs[upper], ys[upper])
    both = _padded(methods.columns_of([(0, low), (half, high)], 3 * half).summed(), 3 * half)
    x_gap, y_gap, sign = early or gaps()
    columns.add(factors.offset, both[lower])
    methods.add_signed(columns, factors.offset + half, Signed(product(x_gap, y_gap), sign), both[upper], both)


def _padded(words: Sequence[Word], count: int) -> list[Word]:
    return [chains.at(words, i) for i in range(count)]
