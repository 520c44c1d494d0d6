"""Karatsuba's product by differences, which unlike sums are no longer than the halves that they come from.

With B the weight of the upper halves, L = x0 y0, H = x1 y1 and M = (x0 - x1)(y1 - y0), the product is
(1 + B)(L + B H) + B M. Forming L + B H once, as in Bernstein's refinement, saves a third of the additions.
M is formed from absolute values, and its sign is a mask.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ecgen.targets.loadstore.lower import chains
from ecgen.targets.loadstore.lower.columns import Factors
from ecgen.targets.loadstore.plan import Plan
from ecgen.targets.loadstore.words import Word

if TYPE_CHECKING:
    from ecgen.targets.loadstore.lower.methods import Methods

_WORDS_IN_A_BURST = 4


def product(methods: "Methods", factors: Factors, plan: Plan) -> list[Word]:
    """The factors are equally long, and each halving is exact."""
    code, xs, ys = methods.code, factors.xs, factors.ys
    bound, half = code.bound_of(xs) * code.bound_of(ys), len(xs) // 2
    if not factors.halvings:
        return chains.trimmed(code, methods.short_product(Factors(xs, ys, 0, factors.square), plan), bound)

    def part(x: Sequence[Word], y: Sequence[Word]) -> list[Word]:
        return product(methods, Factors(x, y, 0, factors.square, factors.halvings - 1), plan)

    def distance(words: Sequence[Word], first: slice, second: slice) -> tuple[list[Word], Word]:
        if len(words) <= _WORDS_IN_A_BURST:
            code.want(words)
        return methods.distance(words[first], words[second])

    def gaps() -> tuple[list[Word], list[Word], Word]:
        """The factors of |M|, and its sign."""
        x_gap, x_sign = distance(xs, lower, upper)
        if factors.square:
            return x_gap, x_gap, code.constant(code.ones)
        y_gap, y_sign = distance(ys, upper, lower)
        return x_gap, y_gap, code.xor(x_sign, y_sign)

    lower, upper = slice(half), slice(half, None)
    early = gaps() if half == 1 else None  # so few words can wait in registers, and the factors are then loaded once
    low, high = part(xs[lower], ys[lower]), part(xs[upper], ys[upper])
    both = methods.columns_of([(0, low), (half, high)], 3 * half).summed()
    x_gap, y_gap, sign = early or gaps()
    middle = part(x_gap, y_gap)
    both, middle = ([chains.at(words, i) for i in range(n * half)] for words, n in ((both, 3), (middle, 2)))
    rest = methods.signed_sum(middle, sign, both, both[half:], 2 * len(xs) - half)
    return chains.trimmed(code, [*both[:half], *rest], bound)
