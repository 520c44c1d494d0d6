"""Products by the table of squares, ordered for a machine with many registers and an indexed addressing mode.

A strip of a's coefficients serves every sum before the next strip starts, so the strip and a window of b can stay in
registers. Omega multiplies the wrapped part of each sum, not b, so no operand needs reducing.
"""

from collections.abc import Sequence

from ecgen.fields.extension.products import Vector
from ecgen.fields.extension.square_table import SquareTable
from ecgen.fields.modular.reducer import add_up
from ecgen.ir.builder import Builder
from ecgen.ir.ops import Term
from ecgen.ir.values import Entry, Span

_STRIP = 7


class SquareStrips(SquareTable):
    def multiply(self, build: Builder, a: Vector, b: Vector) -> list[Span]:
        return self._product(build, a, b, square=False)

    def square(self, build: Builder, a: Vector) -> list[Span]:
        """Twice the products above the diagonal; on it, a^2 = 2 S(a)."""
        return self._product(build, a, a, square=True)

    def _lookup(self, *indices: Span) -> Term:
        return Term(Entry(self.table, indices))

    def _debts(self, build: Builder, own: Sequence[list[Term]]) -> list[list[Term]]:
        """For each sum, terms that take back the operands' own squares: prefix[k] - omega * total."""
        p, omega = self.field.p, self.field.omega
        build.note(f"prefix[k] = {omega - 1} times the sum of S over the coefficients up to k")
        prefixes: list[Span] = []
        sums: list[Span] = []
        for k, terms in enumerate(own):
            if omega != 2:
                sums.append(add_up(build, f"own{k}", terms))
            gain = build.times(sums[k], omega - 1) if sums else terms
            prefixes.append(add_up(build, f"prefix{k}", [*map(Term, prefixes[-1:]), *gain]))
        total = build.sum("total", map(Term, sums)) if sums else prefixes[-1]
        owed = add_up(build, "owed", build.times(total, omega))
        repaid = build.sum("repaid", [Term(build.constant(-(-owed.bound // p) * p)), Term(owed, negative=True)])
        repayment = self.times(build, self.reducer.reduce(build, [Term(repaid)]), self.reducer.factor)
        return [[Term(repayment), Term(prefix)] for prefix in prefixes]

    def _product(self, build: Builder, a: Vector, b: Vector, *, square: bool) -> list[Span]:
        m, omega = self.field.degree, self.field.omega
        width = _STRIP - square  # a square's own squares leave one register less
        starts = [0, *range(width, m, _STRIP)]
        *early, final = [range(start, end) for start, end in zip(starts, [*starts[1:], m], strict=True)]
        # The first strip's pointers serve its own squares too. Later ones are quicker to make afresh than to keep.
        rows = [x if i < width else build.reload(x) for i, x in enumerate(a)]

        def lookups(strip: Sequence[int], degree: int) -> list[Term]:
            pairs = [(i, degree - i) for i in reversed(strip) if 0 <= degree - i < m]
            diagonal = [self._lookup(rows[i]) for i, j in pairs if i == j and square]
            return [self._lookup(rows[i], b[j]) for i, j in pairs if i < j or not square] + 2 * diagonal

        own = [[self._lookup(operand[k]) for operand in ([a] if square else [a, b])] for k in range(m)]
        columns = self._debts(build, own) + [[] for _ in range(m)]
        for strip in early:
            build.note(f"The strip of coefficients {strip[0]} to {strip[-1]}")
            for degree in (k + wrap for k in range(m) for wrap in (m, 0)):
                if terms := lookups(strip, degree):
                    # What waits for this column joins in, as far as one word holds the sum.
                    for waiting in list(columns[degree]):
                        if sum(term.x.bound for term in (*terms, waiting)) >> build.word_bits == 0:
                            terms.append(waiting)
                            columns[degree].remove(waiting)
                    columns[degree].insert(0, Term(build.sum(f"part{degree}", terms)))
        result = []
        for k in range(m):
            build.note(f"Coefficient {k}: x^{k}, plus {omega} times x^{k + m}")
            low, high = (lookups(final, degree) + columns[degree] for degree in (k, k + m))
            terms = [*(build.times(add_up(build, f"high{k}", high), omega) if high else []), *low]
            if square:
                terms = build.times(build.sum(f"half{k}", terms), 2)
            result.append(self.reducer.reduce(build, terms))
        return result
