"""Products by the table of squares, for coefficients that fill a word, on a machine with one table pointer.

With S(x) = x^2 / 2, ab = S(a + b) - S(a) - S(b). A row adds S(a[i] + b[j]) to a running sum for each j, so the pointer
stays at S + a[i]. Products that wrap around read omega * S. The terms S(a) and S(b) then leave each sum k with a debt
of omega * total - (omega - 1) * prefix[k], where prefix[k] sums S over the coefficients up to k.

A two-word sum is reduced by one Montgomery step, whose product also comes from a table.
"""

from functools import cache

from ecgen.fields.extension.products import Product, Vector
from ecgen.fields.modular.reducer import Reducer
from ecgen.fields.scope import Scope
from ecgen.ir.builder import Builder
from ecgen.ir.ops import Term
from ecgen.ir.values import Entry, Span, Table
from ecgen.model.fields import ExtensionField


def suits(field: ExtensionField, word_bits: int) -> bool:
    """Whether a coefficient takes one word, and the upper word of twice a sum stays below p."""
    return field.p >> word_bits == 0 and 6 * field.degree <= 1 << word_bits


class SquareRows(Product):
    name = "square_table"

    def __init__(self, field: ExtensionField, scope: Scope, reducer: Reducer) -> None:
        super().__init__(field, reducer)
        p, omega, self.word = field.p, field.omega, 1 << scope.word_bits
        self.step_factor = pow(self.word, -1, p)
        self.scale = pow(2 * self.step_factor * reducer.factor, -1, p)
        self.wrapped_at = -(-(2 * p - 1) // self.word) * self.word  # so that only the pointer's upper word changes
        entries = self._squares(1, self.wrapped_at) + self._squares(omega, 2 * p - 1)
        meaning = f"S(x) = {self.scale} x^2 mod p, and from entry {self.wrapped_at} on, {omega} S(x)"
        self.squares = Table("squares", meaning, entries, 1)
        steps = tuple(x * self.step_factor % p for x in range(self.word + p - 1))
        self.steps = Table("steps", f"x / {self.word} mod p", steps, 1)
        self._multiples = cache(self._multiple_table)
        # A square has tables of its own as far as the subfield's inverses still fit beside them.
        room = scope.options.number("field_tables") * 8 // scope.word_bits - len(entries) - len(steps) - p
        room -= p * (omega != 2)  # for the prefixes
        doubles = Table("doubles", "2x mod p", tuple(2 * x % p for x in range(self.word)), 1)
        self.doubles = doubles if room >= self.word else None
        self.roomy = room >= self.word + p * len({2, 2 * omega % p} - {1, omega - 1, omega})

    def _squares(self, factor: int, count: int) -> tuple[int, ...]:
        return tuple(factor * self.scale * x * x % self.field.p for x in range(count))

    def _multiple_table(self, factor: int) -> Table:
        meaning = f"{factor} S(x), where S(x) = {self.scale} x^2 mod p"
        return Table(f"squares_times_{factor}", meaning, self._squares(factor, self.field.p), 1)

    def _row(self, build: Builder, x: Span, wraps: bool) -> Span:
        return build.sum("wrapped_row", [Term(x), Term(build.constant(self.wrapped_at))]) if wraps else x

    def _lookup(self, build: Builder, factor: int, x: Span) -> Term:
        """factor * S(x)."""
        factor %= self.field.p
        if factor in (1, self.field.omega):
            return Term(Entry(self.squares, (self._row(build, x, factor != 1),)))
        return Term(Entry(self._multiples(factor), (x,)))

    def _near_step(self, build: Builder, x: Span, *addend: Span, lift: int = 0) -> Span:
        """Congruent to (x + addend) * step_factor, and below 2p. The upper word of x is too large by `lift`."""
        low = build.sum("low_step", [Term(Entry(self.steps, (*addend, x.part(0, 1))))])
        if x.words == 1:
            return low
        return build.sum(
            "stepped", [Term(low), Term(x.part(1)), Term(build.constant(lift), negative=True)], bound=2 * low.bound
        )

    def _step(self, build: Builder, x: Span, *addend: Span, lift: int = 0) -> Span:
        return build.conditional_subtract("reduced", self._near_step(build, x, *addend, lift=lift), self.field.p)

    def _one_word(self, build: Builder, x: Span) -> Span:
        return x if x.words == 1 else build.conditional_subtract("reduced", x, self.field.p)

    def times(self, build: Builder, x: Span, constant: int) -> Span:
        if constant == 1:
            return x
        factor = constant * pow(self.step_factor, -1, self.field.p) % self.field.p
        return self._step(build, build.sum("scaled", build.times(x, factor)))

    def scaled(self, build: Builder, a: Vector, c: Span) -> list[Span]:
        factor = self.times(build, c, 2 * self.scale)
        return [self._step(build, build.sum("scaled", [Term(x, factor)])) for x in a]

    def _prefixes(self, build: Builder, *vectors: Vector, lift: int = 0) -> list[Span]:
        build.note(f"prefix[k] = {self.field.omega - 1} times the sum of S over the coefficients up to k")
        prefixes: list[Span] = []
        for k in range(self.field.degree):
            terms = [self._lookup(build, self.field.omega - 1, vector[k]) for vector in vectors]
            before = Term(prefixes[-1]) if k else Term(build.constant(lift), None, 1)
            prefixes.append(build.sum(f"prefix{k}", [before, *terms]))
        return prefixes

    def _repayment(self, build: Builder, last_prefix: Span, lift: int = 0) -> Span:
        """-omega * total mod p."""
        p, omega = self.field.p, self.field.omega
        build.note("What every sum is owed")
        factor = -omega * pow((omega - 1) * self.step_factor**2, -1, p) % p
        total = self._one_word(build, self._near_step(build, last_prefix, lift=lift))
        return self._step(build, build.sum("scaled", build.times(total, factor)))

    def _add_row(self, build: Builder, sums: list[Span], i: int, x: Span, others: Vector, columns: range) -> None:
        m = self.field.degree
        rows = cache(lambda wraps: self._row(build, x, wraps))
        for j in columns:
            k = (i + j) % m
            sums[k] = build.sum(f"sum{k}", [Term(sums[k]), Term(Entry(self.squares, (rows(i + j >= m), others[j])))])

    def multiply(self, build: Builder, a: Vector, b: Vector) -> list[Span]:
        # With this in the upper words from the start, a step's addition carries just if it reaches p.
        lift = self.word - self.field.p
        sums = self._prefixes(build, a, b, lift=lift)
        repayment = self._repayment(build, sums[-1], lift)
        for i, x in enumerate(a):
            build.note(f"Row {i}: sum[{i} + j] gains S(a[{i}] + b[j])")
            self._add_row(build, sums, i, x, b, range(len(b)))
        build.note("Reduce")
        return [self._step(build, total, repayment, lift=lift) for total in sums]

    def _diagonal(self, build: Builder, factor: int, x: Span) -> list[Term]:
        """2 * factor * S(x)."""
        if self.roomy or 2 * factor == self.field.omega:
            return [self._lookup(build, 2 * factor, x)]
        return [Term(build.sum("diagonal", [self._lookup(build, factor, x)]))] * 2

    def square(self, build: Builder, a: Vector) -> list[Span]:
        """Twice the sum of the products above the diagonal, and of half of those on it."""
        m, p, omega = self.field.degree, self.field.p, self.field.omega
        sums = self._prefixes(build, a)
        repayment = self._repayment(build, sums[-1])

        def add(k: int, *terms: Term) -> None:
            sums[k % m] = build.sum(f"sum{k % m}", [Term(sums[k % m]), *terms])

        # 4 S(x) = S(x + x) needs no table of its own, since the row of x points there.
        in_rows = [i for i in range(m) if 2 * i > m and omega == 2 and not self.roomy]
        build.note("The diagonal: S(a) for its half, and S(a) more since the prefixes count it as a debt")
        for i, x in enumerate(a):
            if i not in in_rows:
                add(2 * i, *self._diagonal(build, 1 if 2 * i < m else omega, x))
        # A pair goes to the row of its outer member: so no row both wraps and does not.
        for i in sorted(range(m), key=lambda i: min(i, m - i - 0.5)):
            build.note(f"Row {i}: sum[{i} + j] gains S(a[{i}] + a[j])")
            if i in in_rows:
                add(2 * i, Term(Entry(self.squares, (a[i], a[i]))))
            self._add_row(build, sums, i, a[i], a, range(i + 1, m - i) or range(m - i, i))
        build.note("Reduce and double")
        if self.doubles:
            halves = [self._one_word(build, self._near_step(build, total, repayment)) for total in sums]
            return [build.sum("doubled", [Term(Entry(self.doubles, (half,)))]) for half in halves]
        halves = [self._step(build, total, repayment) for total in sums]
        return [build.conditional_subtract("reduced", build.sum("doubled", build.times(x, 2)), p) for x in halves]
