"""Karatsuba's product by sums of halves, whose three parts are joined by streams."""

from collections.abc import Callable, Sequence
from functools import cache, partial

from ecgen.ir.values import words_for
from ecgen.targets.avr.code import AvrCode
from ecgen.targets.avr.streams import Carries, Stream
from ecgen.targets.loadstore.lower import chains
from ecgen.targets.loadstore.lower.chains import Lazy
from ecgen.targets.loadstore.lower.columns import Factors
from ecgen.targets.loadstore.lower.flags import FlagColumns
from ecgen.targets.loadstore.words import ZERO, Word


def product(carries: Carries, factors: Factors, multiply: Callable[[Factors], list[Word]]) -> list[Lazy]:
    """Of factors of one even length. `multiply` gives each of the three shorter products; no sum of them has begun."""
    code, xs, ys, half = carries.code, factors.xs, factors.ys, len(factors.xs) // 2

    def note(text: str) -> None:
        code.note(f"Karatsuba on {len(xs)} bytes: {text}")

    def part(name: str, x: Sequence[Word], y: Sequence[Word]) -> list[Word]:
        note(f"the product of the {name}")
        return multiply(Factors(x, y, 0, factors.square, factors.halvings - 1))

    def columns(bound: int) -> FlagColumns:
        return FlagColumns(code, words_for(bound, code.bits))

    x0, x1, y0, y1 = xs[:half], xs[half:], ys[:half], ys[half:]
    low, high = part("lower halves", x0, y0), part("upper halves", x1, y1)
    note("each factor's halves are added")
    x_sum = chains.add(code, x0, x1, half + 1)
    y_sum = x_sum if factors.square else chains.add(code, y0, y1, half + 1)

    cross_bound = code.bound_of(x0) * code.bound_of(y1) + code.bound_of(x1) * code.bound_of(y0)
    added, taken = columns(cross_bound), columns(cross_bound)
    added.add(0, part("sums", x_sum[:half], y_sum[:half]))
    note("the three products are joined")
    # The carries of the sums cost less as rows of their own.
    row = _row(code, x_sum[half], y_sum)
    added.add(half, row)
    added.add(half, row[:half] if factors.square else _row(code, y_sum[half], x_sum[:half]))
    taken.add_all([(0, low), (0, high)])

    bound = code.bound_of(xs) * code.bound_of(ys)
    whole = columns(bound)
    whole.add(half, Stream(carries, added, taken).words)
    whole.add_all([(0, low), (2 * half, high)])
    return Stream(carries, whole, columns(bound)).words


def _row(code: AvrCode, bit: Word, words: Sequence[Word]) -> list[Lazy]:
    """bit * words."""
    if bit is ZERO:
        return []
    mask = code.negated(bit)
    return [cache(partial(code.masked, word, mask)) for word in words]
