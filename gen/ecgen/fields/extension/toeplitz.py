"""One level of Karatsuba, transposed: the product mod x^m - omega is a Toeplitz matrix made of b, times the vector a.

    | T  U | |a0|   | T (a0 + a1) + (U - T) a1 |
    | V  T | |a1| = | T (a0 + a1) + (V - T) a0 |

The subtractions fall on short operands, not on long products as in the usual form. Each block is a run of sums over
one fixed half of a and a sliding window of the matrix, so both can stay in registers.

Where a multiply's time grows with the set bits of a factor, each factor must serve as often as its complement. For
p = 2^n - 1 the complement of n bits is the negative. So the *mirrored* form takes half of the rows with their signs
reversed, and owes nothing for the complements.
"""

from collections.abc import Callable
from functools import cache, partial

from ecgen.fields.extension.products import Karatsuba, Vector
from ecgen.fields.modular.reducer import Reducer, add_up
from ecgen.ir.builder import Builder, whole
from ecgen.ir.ops import Term
from ecgen.ir.values import Span
from ecgen.model.fields import ExtensionField


def _row(vector: Vector, diagonal: Callable[[int], Span], row: int) -> list[Term]:
    return [Term(vector[column], diagonal(row - column)) for column in reversed(range(len(vector)))]


def _name(diagonal: int) -> str:
    return f"{diagonal}" if diagonal >= 0 else f"_minus{-diagonal}"


def can_mirror(field: ExtensionField) -> bool:
    """Whether p is all ones, and each block has an even number of rows."""
    return field.p & field.p + 1 == 0 and field.degree // 2 % 2 == 0


class Toeplitz(Karatsuba):
    def __init__(self, field: ExtensionField, reducer: Reducer, *, mirrored: bool = False) -> None:
        super().__init__(field, 1, reducer)
        self.mirrored = mirrored

    def _negative(self, build: Builder, x: Span) -> Span:
        cover = -(-x.bound // self.field.p) * self.field.p
        return build.sum(f"minus_{x.value.name}", [Term(build.constant(cover)), Term(x, negative=True)])

    def _finish(self, build: Builder, terms: list[Term], is_reversed: bool) -> Span:
        return self.reducer.reduce(
            build, [Term(self._negative(build, build.sum("reversed", terms)))] if is_reversed else terms
        )

    def _halves_sum(self, build: Builder, name: str, x: Span, y: Span) -> Span:
        if not self.mirrored:
            return build.sum(name, [Term(x), Term(y)])
        # The mask changes nothing, but shows that no higher bit takes time.
        return build.xor(name, [whole(self.reducer.add(build, x, y))])

    def multiply(self, build: Builder, a: Vector, b: Vector) -> list[Span]:
        m, p, omega = self.field.degree, self.field.p, self.field.omega
        half = m // 2
        negative = cache(partial(self._negative, build))

        def is_reversed(row: int) -> bool:
            return self.mirrored and 2 * row >= half

        def row_of(vector: Vector, diagonal: Callable[[int], Span], row: int) -> list[Term]:
            return _row([negative(x) for x in vector] if is_reversed(row) else vector, diagonal, row)

        def terms(diagonal: int) -> list[Term]:
            return build.times(b[diagonal], omega if diagonal < 0 else 1)

        @cache
        def plain(diagonal: int) -> Span:
            return add_up(build, f"t{_name(diagonal)}", terms(diagonal))

        def difference(block: str, shift: int) -> Callable[[int], Span]:
            @cache
            def entry(diagonal: int) -> Span:
                cover = Term(build.constant(-(-plain(diagonal).bound // p) * p))
                owed = Term(plain(diagonal), negative=True)
                return build.sum(f"{block}{_name(diagonal)}", [*terms(diagonal + shift), cover, owed])

            return entry

        build.note("T (a0 + a1), which both halves of the result share")
        both = [self._halves_sum(build, f"a_halves{i}", a[i], a[i + half]) for i in range(half)]
        shared = [build.sum(f"shared{row}", row_of(both, plain, row)) for row in range(half)]
        # An odd degree leaves a last row and column. Each b[i] is the first factor once in each.
        last = add_up(build, "omega_a_last", build.times(a[-1], omega)) if m % 2 else None
        result: list[Span] = []
        for vector, diagonal in ((a[half : 2 * half], difference("u", -half)), (a[:half], difference("v", half))):
            for row in range(half):
                build.note(f"Coefficient {len(result)}")
                border = [Term(b[len(result) + 1], negative(last) if is_reversed(row) else last)] if last else []
                products = [*row_of(vector, diagonal, row), *border]
                result.append(self._finish(build, [*products, Term(shared[row])], is_reversed(row)))
        if last:
            build.note(f"Coefficient {m - 1}")
            factors = map(negative, b) if self.mirrored else b
            result.append(
                self._finish(build, [Term(x, y) for x, y in zip(factors, reversed(a), strict=True)], self.mirrored)
            )
        return result
