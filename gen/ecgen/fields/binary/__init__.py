"""Binary fields."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from ecgen.fields.binary.arithmetic import BinaryArithmetic
from ecgen.fields.binary.products import Multiplier
from ecgen.fields.binary.reductions import reducers
from ecgen.fields.scope import Scope, cheapest
from ecgen.ir.values import words_for
from ecgen.model.fields import BinaryField

_KARATSUBA_WORDS = 4
_BEST_SPLIT = 0.7  # of the cost that Karatsuba can hope to keep at each level: three products in four, and fewer spills
_LATER_SPLITS = 0.66  # likewise, for all the levels after the first: the other methods gain by them too


def _word_products(scope: Scope) -> list[str]:
    if wish := scope.wish("word_product"):
        if wish not in scope.word_products:
            raise scope.refuse("word_product", f"the target's are {', '.join(scope.word_products)}")
        return [wish]
    return [m for m in scope.word_products if scope.options.may_index_by_secret or not m.startswith("table")]


def choose(name: str, field: BinaryField, scope: Scope) -> BinaryArithmetic:
    words = words_for(field.q - 1, scope.word_bits)
    looped = scope.loops(words**2)
    make = partial(BinaryArithmetic, name, field, scope, looped)
    depths = [0] if looped else scope.karatsuba_depths(words, _KARATSUBA_WORDS)
    apart = scope.options["karatsuba_split"] == "rest"
    if apart and not (depths := [depth for depth in depths if depth]):
        raise scope.refuse("karatsuba_split", "it needs multiply=karatsuba")
    multipliers = [Multiplier(method, depth, apart) for depth in depths for method in _word_products(scope)]
    # A square is nearly all reduction, and far quicker to price than a product.
    probe = multipliers[0]
    candidates = (partial(make, probe, reducer) for reducer in reducers(field, scope))
    reducer = cheapest(candidates, lambda candidate: candidate.cost(sqr=1)).reducer
    return _cheapest_product(multipliers, lambda multiplier: make(multiplier, reducer))


def _cheapest_product(
    multipliers: Sequence[Multiplier], make: Callable[[Multiplier], BinaryArithmetic]
) -> BinaryArithmetic:
    """`multipliers` come shallowest first. Deep ones are slow to price, so a method that is far behind is dropped."""
    costs: list[int] = []
    hopes: dict[str, float] = {}  # by method, the least that its deeper splits could cost

    def price(candidate: BinaryArithmetic) -> int:
        costs.append(candidate.cost(mul=1))
        levels_left = multipliers[-1].depth - candidate.multiplier.depth
        kept = max(_BEST_SPLIT**levels_left, _LATER_SPLITS if candidate.multiplier.depth else 0)
        hopes[candidate.multiplier.method] = costs[-1] * kept
        return costs[-1]

    def promising() -> Iterator[Callable[[], BinaryArithmetic]]:
        for multiplier in multipliers:
            if multiplier.method not in hopes or hopes[multiplier.method] <= min(costs):
                yield partial(make, multiplier)

    return cheapest(promising(), price)
