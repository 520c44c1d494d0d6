"""Prime fields, the scalars among them."""

from collections.abc import Callable
from functools import cache, partial

from ecgen.fields.modular.candidates import reducers
from ecgen.fields.modular.fold import nearest_power
from ecgen.fields.prime.arithmetic import KARATSUBA_WORDS, PrimeArithmetic, most_halvings
from ecgen.fields.prime.inversion import choose_inversion
from ecgen.fields.scope import Scope, cheapest
from ecgen.ir.values import words_for
from ecgen.model.fields import PrimeField


def _bounds(p: int, scope: Scope) -> list[int]:
    radix = 1 << words_for(p, scope.word_bits) * scope.word_bits
    wish = scope.wish("residues")
    if wish == "incomplete":
        return [min(2 * p, radix) - 1]
    # With two spare bits Montgomery's product of values below 2p is below 2p, with no last subtraction.
    # For p = 2^n - c with a short c, a fold needs only one.
    n, c = nearest_power(p)
    has_room = (2 if c > 0 and 4 * c.bit_length() <= n else 4) * p <= radix
    return [p - 1, 2 * p - 1] if wish is None and has_room and not scope.options.looped else [p - 1]


def choose(name: str, field: PrimeField, scope: Scope) -> PrimeArithmetic:
    words = words_for(field.p, scope.word_bits)
    looped = scope.loops(words**2)
    make = partial(PrimeArithmetic, name, scope, looped)
    depths = [0] if looped else scope.karatsuba_depths(words, KARATSUBA_WORDS)

    def cost(candidate: PrimeArithmetic) -> int:
        return candidate.cost(mul=1, add=1)

    bounds = _bounds(field.p, scope)
    candidates = [r for bound in bounds for r in reducers(field.p, bound, words, scope, whole_element=True)]
    best = cheapest((partial(make, reducer, depths[0]) for reducer in candidates), cost)
    # If a product of words costs more than a whole addition's work on one, shorter operands are worth splitting.
    if depths[0] == 0 and not looped and best.cost(mul=1) > words * best.cost(add=1):
        depths = depths if len(depths) > 1 else scope.karatsuba_depths(words, KARATSUBA_WORDS // 2)
        if not scope.wish("multiply"):
            depths = sorted({*depths, *range(most_halvings(best.layout, scope) + 1)})
    if len(depths) > 1:
        first = best
        tried: list[Callable[[], PrimeArithmetic]] = [
            lambda: first,
            *(cache(partial(make, first.reducer, depth)) for depth in depths[1:]),
        ]
        best = cheapest(tried, cost)
        if scope.splits_by_differences:
            best.square_as(cheapest(tried, lambda candidate: candidate.cost(sqr=1)))
    choose_inversion(best)
    return best
