"""A batch of division steps on single words."""

from collections.abc import Callable

from ecgen.targets.loadstore.code import Code
from ecgen.targets.loadstore.lower import chains
from ecgen.targets.loadstore.words import ZERO, Word

# Takes zeta and the rows (f, u, v) and (g, q, r) to what they are before zeta is decremented and g is halved.
State = tuple[list[Word], list[Word], list[Word]]
Step = Callable[[list[Word], list[Word], list[Word]], State]


def batch(code: Code, zeta: list[Word], f: Word, g: Word, steps: int, step: Step, longest_pass: int) -> list[Word]:
    """u, v, q and r, each plus 2^steps, and zeta, which has two words where they are bytes."""
    length = max(n for n in range(1, longest_pass + 1) if steps % n == 0)
    one = code.constant(1)

    def one_pass(state: list[Word]) -> list[Word]:
        for _ in range(length):
            zeta, (f, u, v), (g, q, r) = step(state[:-6], state[-6:-3], state[-3:])
            less = [code.minus(zeta[0], one)] if len(zeta) == 1 else chains.subtract(code, zeta, [one], len(zeta))
            state = [*less, f, code.shift(u, 1), code.shift(v, 1), code.shift(g, -1), q, r]
        return state

    *zeta, _, u, v, _, q, r = code.loop(steps // length, [*zeta, f, one, ZERO, g, ZERO, one], one_pass)
    return [*(code.plus(entry, code.constant(1 << steps)) for entry in (u, v, q, r)), *zeta]


def masked_step(code: Code, zeta: list[Word], upper: list[Word], lower: list[Word]) -> State:
    """An odd g gains the upper row. If zeta is negative too it loses that row instead, which becomes the old lower."""
    odd = code.sign_mask(code.shift(lower[0], code.bits - 1))
    exchange = code.masked(code.sign_mask(zeta[-1]), odd)
    zeta = [code.xor(word, exchange) for word in zeta]
    for i, (x, y) in enumerate(zip(upper, lower, strict=True)):
        signed = code.minus(code.xor(code.masked(x, odd), exchange), exchange)
        lower[i] = code.plus(y, signed)
        upper[i] = code.plus(x, code.masked(lower[i], exchange))
    return zeta, upper, lower
