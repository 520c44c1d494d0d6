"""Backward rewriting: replace the newest pivot of a polynomial by its rule, again and again."""

from collections.abc import Callable, Container, Iterable
from heapq import heappop, heappush
from itertools import chain
from math import gcd

from ecgen_verify.algebra.limits import Unproved
from ecgen_verify.algebra.polynomial import Monomial, Poly, accumulate, join
from ecgen_verify.algebra.system import Rule, System

MOST_TERMS = 1_500_000
MOST_TERMS_WITH_SIGNS = 4000  # signs cancel only in a whole product: in a part of one, terms multiply without end
STEPS_BETWEEN_LOOKS = 128
GREATEST_GAIN = 1 << 16  # rewriting a term may cancel others, and so gain more than its own range
SCALE_STEP = 1 << 128  # rescaling touches every term, so it goes further than one division needs


class Rewriting:
    """At every step, `terms` equals `scale` times the polynomial given. Pivots in `keep` stay where they are linear."""

    def __init__(self, system: System, poly: Poly, keep: Container[int] = ()) -> None:
        self.system, self.keep = system, keep
        self.terms: Poly = {}
        self.scale = 1
        self.steps = 0
        self._waiting: dict[int, list[Monomial]] = {}
        self._heap: list[int] = []
        self._last = -1
        for monomial, coefficient in poly.items():
            self.add(monomial, coefficient)

    def add(self, monomial: Monomial, coefficient: int) -> None:
        self.put(monomial, self.terms.get(monomial, 0) + coefficient)

    def put(self, monomial: Monomial, coefficient: int) -> None:
        if not coefficient:
            self.terms.pop(monomial, None)
            return
        if monomial not in self.terms and (pivot := self.pivot(monomial)) is not None:
            if pivot in self._waiting:
                self._waiting[pivot].append(monomial)
            else:
                self._waiting[pivot] = [monomial]
                heappush(self._heap, -pivot)
        self.terms[monomial] = coefficient

    def pivot(self, monomial: Monomial) -> int | None:
        rules = self.system.rules
        for variable in monomial:
            if rules[variable] is not None:
                kept = len(monomial) == 1 and variable in self.keep and not self.system.is_fixed(variable)
                return None if kept else variable
        return None

    def step(self) -> bool:
        """Eliminates one pivot, if any is left and that is not hopeless. Stopping early only proves less."""
        if not self._heap or (self.system.signs and len(self.terms) > MOST_TERMS_WITH_SIGNS):
            return False
        self.steps += 1
        if self.steps % 256 == 0:
            self.system.deadline.check()
        if len(self.terms) > MOST_TERMS:
            raise Unproved("the polynomial grew too large")
        pivot = -heappop(self._heap)
        rule, monomials = self.system.rules[pivot], self._waiting.pop(pivot)
        assert rule is not None
        if pivot != self._last and len(monomials) > 1 and self.system.high[pivot] == 1:
            monomials += self._complete_square(pivot, rule)
        self._last = pivot
        self.eliminate(pivot, rule, monomials)
        return True

    def finish(self) -> Poly:
        while self.step():
            pass
        return self.terms

    def eliminate(self, pivot: int, rule: Rule, monomials: list[Monomial]) -> None:
        for monomial in monomials:
            if monomial in self.terms:
                at = monomial.index(pivot)
                self.apply(pivot, rule, self.quotient(monomial, rule.divisor), monomial[:at] + monomial[at + 1 :])

    def apply(self, pivot: int, rule: Rule, factor: int, cofactor: Monomial = ()) -> None:
        """Adds factor * cofactor * (poly - divisor * pivot), which is zero."""
        if not cofactor:
            self.add((pivot,), -factor * rule.divisor)
            for monomial, coefficient in rule.poly.items():
                self.add(monomial, factor * coefficient)
            return
        self.add(join((pivot,), cofactor), -factor * rule.divisor)
        signs = self.system.signs.intersection(cofactor) - {pivot}
        for monomial, coefficient in rule.poly.items():
            if signs:
                monomial = tuple([variable for variable in monomial if variable not in signs])
            self.add(join(monomial, cofactor), factor * coefficient)

    def quotient(self, monomial: Monomial, divisor: int) -> int:
        """The monomial's coefficient over `divisor`, after any scaling that makes it whole."""
        if self.terms[monomial] % divisor:
            self.rescale(abs(divisor) // gcd(self.terms[monomial], divisor) * SCALE_STEP)
        return self.terms[monomial] // divisor

    def rescale(self, factor: int) -> None:
        self.scale *= factor
        for monomial in self.terms:
            self.terms[monomial] *= factor

    def _complete_square(self, bit: int, rule: Rule) -> list[Monomial]:
        """Code that squares a sum with its carry c writes c for c^2. Moves weight back, so that the square expands."""
        below = max(rule.poly, default=())
        if len(below) != 1 or (cross := (bit, *below)) not in self.terms or rule.poly[below] > 0:
            return []
        wanted = self.quotient(cross, -2 * rule.poly[below]) * rule.divisor
        change = wanted - self.terms.get((bit, bit), 0)
        self.add((bit, bit), change)
        self.add((bit,), -change)
        return [(bit, bit), (bit,)]


class Bounding(Rewriting):
    """Also keeps `upper`, the bound on `terms` that the variables' ranges give."""

    upper = 0

    def add(self, monomial: Monomial, coefficient: int) -> None:
        if len(monomial) == 2 and monomial[0] == monomial[1]:
            bit = monomial[0]
            if self.system.high[bit] == 1 and self.system.rules[bit] is None:
                monomial = (bit,)
        super().add(monomial, coefficient)

    def put(self, monomial: Monomial, coefficient: int) -> None:
        old, least, most = self.terms.get(monomial, 0), 1, 1
        for variable in monomial:
            least *= self.system.low[variable]
            most *= self.system.high[variable]
        self.upper += coefficient * (most if coefficient > 0 else least) - old * (most if old > 0 else least)
        super().put(monomial, coefficient)

    def rescale(self, factor: int) -> None:
        super().rescale(factor)
        self.upper *= factor

    def is_stuck_above(self, limit: int) -> bool:
        """Whether what is left to rewrite weighs too little to bring the bound down to `limit`. It seldom looks.

        In a long chain of divisions, each wrong guess would otherwise be followed back through them all.
        """
        if self.steps % STEPS_BETWEEN_LOOKS or not self.steps:
            return False
        left = {m: self.terms[m] for monomials in self._waiting.values() for m in monomials if m in self.terms}
        low, high = self.system.interval(left)
        out_of_reach = (limit + 1) * self.scale + GREATEST_GAIN * (high - low)
        return self.upper >= out_of_reach and self.system.maximum(self.terms) >= out_of_reach


class Congruence(Rewriting):
    """Works modulo a number, and never scales."""

    def __init__(self, system: System, poly: Poly, modulus: int) -> None:
        self.modulus = modulus
        self._inverses: dict[int, int] = {}
        super().__init__(system, poly)

    def add(self, monomial: Monomial, coefficient: int) -> None:
        self.put(monomial, (self.terms.get(monomial, 0) + coefficient) % self.modulus)

    def quotient(self, monomial: Monomial, divisor: int) -> int:
        if divisor not in self._inverses:
            # A rule that cannot be divided through is left unused.
            self._inverses[divisor] = pow(divisor, -1, self.modulus) if gcd(divisor, self.modulus) == 1 else 0
        return self.terms[monomial] * self._inverses[divisor] % self.modulus


def remainder(
    system: System,
    poly: Poly,
    modulus: int = 0,
    expand: Callable[[Poly, int], Poly | None] = lambda *_: None,
    zeros: Iterable[Poly] = (),
) -> Poly:
    """What is left of `poly` without its pivots. If nothing is, it is zero, or a multiple of a `modulus` given.

    `expand` may offer a congruent polynomial in older variables. `zeros` are multiples of the modulus in this case.
    """

    def congruent(poly: Poly) -> Poly:
        terms = Congruence(system, poly, modulus).finish()
        while terms and (expanded := expand(terms, modulus)) is not None:
            terms = Congruence(system, expanded, modulus).finish()
        return terms

    terms = congruent(poly) if modulus else Rewriting(system, poly).finish()
    if modulus and terms and system.assumed is not None:
        # Where a case has made modulus * pivot = poly, that poly is a multiple of the modulus.
        multiples = (rule.poly for rule in reversed(system.rules) if rule and rule.divisor % modulus == 0)
        for zero in map(congruent, chain(multiples, zeros)):
            if (newest := max(zero, default=())) in terms and gcd(zero.get(newest, 0), modulus) == 1:
                accumulate(terms, zero, -terms[newest] * pow(zero[newest], -1, modulus))
    left: Poly = {}
    for monomial, coefficient in terms.items():
        # A bit is its own square.
        plain = tuple([v for i, v in enumerate(monomial) if system.high[v] > 1 or v not in monomial[:i]])
        left[plain] = left.get(plain, 0) + coefficient
    return {monomial: c for monomial, c in left.items() if (c % modulus if modulus else c)}
