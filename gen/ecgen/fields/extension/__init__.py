"""Extension fields GF(p)[x] / (x^m - omega)."""

from collections.abc import Callable
from functools import partial

from ecgen.fields.extension import square_rows
from ecgen.fields.extension.arithmetic import ExtensionArithmetic
from ecgen.fields.extension.products import Karatsuba, Product, Schoolbook
from ecgen.fields.extension.square_strips import SquareStrips
from ecgen.fields.extension.square_table import SquareTable
from ecgen.fields.extension.toeplitz import Toeplitz, can_mirror
from ecgen.fields.modular.candidates import reducers
from ecgen.fields.modular.reducer import Reducer
from ecgen.fields.scope import Scope, cheapest
from ecgen.ir.values import words_for
from ecgen.model.fields import ExtensionField

_KARATSUBA_COEFFICIENTS = 8


def _products(field: ExtensionField, scope: Scope, looped: bool) -> list[Callable[[Reducer], Product]]:
    wish = scope.wish("multiply")
    depths = [0] if looped else scope.karatsuba_depths(field.degree, _KARATSUBA_COEFFICIENTS)
    table: list[Callable[[Reducer], Product]] = [partial(SquareTable, field, scope)]
    if not looped and scope.word_bits == 8 and square_rows.suits(field, scope.word_bits):
        table.append(partial(square_rows.SquareRows, field, scope))
    if wish == "square_table":
        return table
    plain: list[Callable[[Reducer], Product]] = [
        partial(Karatsuba, field, depth) if depth else partial(Schoolbook, field) for depth in depths
    ]
    return plain + table * (wish is None and depths[0] == 0 and scope.options.may_index_by_secret)


def _register_products(field: ExtensionField, scope: Scope, looped: bool) -> list[Callable[[Reducer], Product]]:
    """Orders of work that pay where a coefficient is one register, with bits to spare."""
    wish = scope.wish("multiply")
    found: list[Callable[[Reducer], Product]] = []
    if looped or scope.word_bits < 16 or field.p >> scope.word_bits - 1 or scope.wish("karatsuba_depth"):
        return found
    if wish in (None, "karatsuba") and field.degree >= _KARATSUBA_COEFFICIENTS:
        found.append(partial(Toeplitz, field))
        if can_mirror(field) and scope.word_bits == 16:
            found.append(partial(Toeplitz, field, mirrored=True))
    if wish in (None, "square_table") and scope.options.may_index_by_secret:
        found.append(partial(SquareStrips, field, scope))
    return found


def choose(name: str, field: ExtensionField, scope: Scope) -> ExtensionArithmetic:
    p, m = field.p, field.degree
    looped = scope.loops((m * words_for(p, scope.word_bits)) ** 2)
    # Montgomery's R must exceed the largest sum of products over p, for one subtraction to finish.
    steps = words_for(m * field.omega * p, scope.word_bits)
    candidates = reducers(p, p - 1, steps, scope, whole_element=False)

    def make(product: Callable[[Reducer], Product], reducer: Reducer) -> ExtensionArithmetic:
        return ExtensionArithmetic(name, field, scope, looped, product(reducer))

    def cost(candidate: ExtensionArithmetic) -> int:
        return candidate.cost(mul=1)

    first, *others = _products(field, scope, looped) + _register_products(field, scope, looped)
    best = cheapest((partial(make, first, reducer) for reducer in candidates), cost)
    best = cheapest([lambda: best, *(partial(make, product, best.reducer) for product in others)], cost)
    best.choose_subfield_inversion()
    return best
