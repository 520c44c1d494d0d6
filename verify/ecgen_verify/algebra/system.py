"""What is known of a set of integer variables: a range for each, and equations solved for their newest variable."""

from collections import defaultdict
from copy import copy
from dataclasses import dataclass
from math import gcd
from typing import NamedTuple

from ecgen_verify.algebra.limits import Deadline
from ecgen_verify.algebra.polynomial import Poly, combine, negate


class Impossible(Exception):
    """The facts contradict each other: no input reaches this case."""


class Rule(NamedTuple):
    """divisor * variable = poly, where poly has only older variables."""

    divisor: int
    poly: Poly


@dataclass(frozen=True, eq=False)
class Number:
    """An input or a remainder of several digits, which together do not exceed `bound`."""

    digits: tuple[tuple[int, int, int], ...]  # variable, position and width; the most significant first
    bound: int

    def maximum(self, weights: dict[int, int]) -> int:
        """An upper bound on the weighted sum of the digits."""
        digits = [(max(weights.get(v, 0), 0), self.bound >> at & (1 << size) - 1, size) for v, at, size in self.digits]
        below = sum(weight * ((1 << size) - 1) for weight, _, size in digits)
        best = above = 0
        for weight, limit, size in digits:
            # A smaller number first falls short of the bound at some digit; the lower ones are then free.
            below -= weight * ((1 << size) - 1)
            if limit:
                best = max(best, above + weight * (limit - 1) + below)
            above += weight * limit
        return max(best, above)


class System:
    """No variable is negative. A variable with a rule is a pivot; the others are free."""

    def __init__(self, deadline: Deadline) -> None:
        self.deadline = deadline
        self.low: list[int] = []
        self.high: list[int] = []
        self.rules: list[Rule | None] = []
        self.numbers: dict[int, Number] = {}  # by digit
        self.has_remainders = False  # whether any of those is no input
        self.signs: set[int] = set()  # bits whose squares rewriting replaces at once, as (1 - 2s)^2 must cancel
        self.kept: set[int] = set()  # pivots whose range and integrality a linear program should see
        self.assumed: list[int] | None = None  # within a case, the pivots whose range says what the case assumes
        self.rows: dict[int, Poly] = {}  # the linear programs' cache: polynomials that are zero

    def variable(self, high: int) -> int:
        self.low.append(0)
        self.high.append(high)
        self.rules.append(None)
        return len(self.rules) - 1

    def case(self) -> "System":
        """A copy, in which to assume more."""
        child = copy(self)
        child.low, child.high, child.rules = self.low[:], self.high[:], self.rules[:]
        child.kept, child.assumed, child.rows = set(self.kept), list(self.assumed or ()), dict(self.rows)
        return child

    def is_fixed(self, variable: int) -> bool:
        return self.low[variable] == self.high[variable]

    def interval(self, poly: Poly) -> tuple[int, int]:
        """Bounds from each variable's range alone."""
        lows, highs, low, high = self.low, self.high, 0, 0
        for monomial, coefficient in poly.items():
            least = most = coefficient
            for variable in monomial:
                least *= lows[variable]
                most *= highs[variable]
            if coefficient < 0:
                least, most = most, least
            low += least
            high += most
        return low, high

    def maximum(self, poly: Poly) -> int:
        """An upper bound that also uses the bounds of whole inputs, such as a * b <= (p - 1)^2."""
        rest: Poly = {}
        linear: dict[Number, dict[int, int]] = defaultdict(lambda: defaultdict(int))
        products: dict[tuple[int, Number], dict[int, int]] = defaultdict(dict)
        numbers = self.numbers
        # Weights are doubled, so that a square's cross terms can be shared between their two digits.
        for monomial, coefficient in poly.items():
            if not 0 < len(monomial) < 3 or monomial[0] not in numbers or monomial[-1] not in numbers:
                rest[monomial] = coefficient
                continue
            x, y = monomial[0], monomial[-1]
            if len(monomial) == 1:
                linear[numbers[x]][x] += 2 * coefficient
            elif x != y and numbers[x] is numbers[y]:
                products[x, numbers[y]][y] = products[y, numbers[x]][x] = coefficient
            else:
                products[x, numbers[y]][y] = 2 * coefficient
        for (x, number), weights in products.items():
            if number is numbers[x] and self.high[x] == 1 and linear[number][x] > 0:
                # A bit is its own square, and as one it is bounded with the rest of its number.
                weights[x] = weights.get(x, 0) + linear[number].pop(x)
            linear[numbers[x]][x] += number.maximum(weights)
        doubled = sum(number.maximum(weights) for number, weights in linear.items())
        return min(self.interval(rest)[1] + doubled // 2, self.interval(poly)[1])

    def narrow(self, variable: int, low: int, high: int) -> None:
        low, high = max(low, self.low[variable]), min(high, self.high[variable])
        if low > high:
            raise Impossible
        self.low[variable], self.high[variable] = low, high
        rule = self.rules[variable]
        fixed = Rule(1, {(): low} if low else {})
        if low == high and rule != fixed:
            self.rules[variable] = fixed
            if rule is not None:
                self.equate(combine((1, rule.poly), (-rule.divisor, fixed.poly)))

    def tighten(self, variable: int) -> bool:
        """Narrows a pivot to the interval of its rule. Returns whether its range says more than that interval."""
        rule = self.rules[variable]
        if rule is None:
            return False
        low, high = self.interval(rule.poly)
        low, high = -(-low // rule.divisor), high // rule.divisor
        informative = low < self.low[variable] or high > self.high[variable]
        self.narrow(variable, low, high)
        return informative

    def equate(self, poly: Poly, keep: bool = False) -> None:
        """Records that `poly` is zero. An equation that is not linear in its newest variable is dropped."""
        poly = self.without_fixed(poly)
        newest = max(poly, default=())
        if not newest:
            if poly:
                raise Impossible
            return
        if len(newest) > 1:
            return
        (variable,), common = newest, gcd(*poly.values())
        divisor = poly.pop(newest)
        if common > 1:
            divisor, poly = divisor // common, {monomial: c // common for monomial, c in poly.items()}
        old, new = self.rules[variable], Rule(abs(divisor), negate(poly) if divisor > 0 else poly)
        self.rules[variable] = new
        if old is not None:
            self.equate(combine((new.divisor, old.poly), (-old.divisor, new.poly)), keep)
        if self.tighten(variable) and not self.is_fixed(variable):
            if keep or self.assumed is not None:
                self.kept.add(variable)
            if self.assumed is not None:
                self.assumed.append(variable)

    def without_fixed(self, poly: Poly) -> Poly:
        """A new polynomial, with the value in place of each variable that has only one."""
        low, high = self.low, self.high
        result: Poly = {}
        for monomial, coefficient in poly.items():
            for variable in monomial:
                if low[variable] == high[variable]:
                    coefficient *= low[variable]
                    monomial = tuple([v for v in monomial if low[v] != high[v]])
            if coefficient := coefficient + result.get(monomial, 0):
                result[monomial] = coefficient
            else:
                result.pop(monomial, None)
        return result
