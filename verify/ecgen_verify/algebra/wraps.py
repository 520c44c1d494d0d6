"""Guesses what a result that was taken modulo 2^k has lost.

The search rewrites the result modulo 2^k, and collects the multiples of 2^k that it drops. Once what remains is
small, their sum is likely to be constant. That finds a borrow which a later carry cancels, the high part of
x - q * p that Barrett's reduction never computes, and the low word that Montgomery's clears.
"""

from collections.abc import Callable
from math import inf

from ecgen_verify.algebra.model import Model
from ecgen_verify.algebra.polynomial import Monomial, Poly, accumulate, combine, odd_part
from ecgen_verify.algebra.rewriting import Rewriting
from ecgen_verify.algebra.system import Rule, System

WIDEST = 8  # in multiples of the modulus
MOST_GUESSES = 24


class _Unwrapping(Rewriting):
    def __init__(self, model: Model, system: System, poly: Poly, modulus: int) -> None:
        self.model, self.modulus = model, modulus
        self.dropped: Poly = {}
        self.width = 0  # of the interval of `terms`
        self.settled = 0  # the part of it that no further step can remove
        self._used: set[int] = set()
        super().__init__(system, poly)

    def pivot(self, monomial: Monomial) -> int | None:
        pivot = super().pivot(monomial)
        if pivot is None and len(monomial) == 1:
            # A low piece is rewritten by the rule of the carry above it.
            for piece in self.model.group_of[monomial[0]].pieces:
                if (rule := self.system.rules[piece]) is not None and monomial in rule.poly:
                    return piece
        return pivot

    def add(self, monomial: Monomial, coefficient: int) -> None:
        total = self.terms.get(monomial, 0) + coefficient
        self._drop(
            monomial, total, (2 * total + self.modulus) // (2 * self.modulus) if 2 * abs(total) > self.modulus else 0
        )

    def _drop(self, monomial: Monomial, total: int, multiples: int) -> None:
        low, high = self.system.interval({monomial: 1})
        if multiples and low < high:
            accumulate(self.dropped, {monomial: multiples})
            total -= multiples * self.modulus
        self.width += (abs(total) - abs(self.terms.get(monomial, 0))) * (high - low)
        self.put(monomial, total)

    def rescale(self, factor: int) -> None:
        super().rescale(factor)
        self.modulus *= factor
        self.width *= factor
        self.settled *= factor

    def eliminate(self, pivot: int, rule: Rule, monomials: list[Monomial]) -> None:
        super().eliminate(pivot, rule, [monomial for monomial in monomials if len(monomial) > 1])
        pieces = [(v,) for v in self.model.group_of[pivot].pieces if v == pivot or (v,) in rule.poly]
        pieces = [piece for piece in pieces if piece == (pivot,) or self.system.rules[piece[0]] is None]
        lowest = next((piece for piece in pieces if piece in self.terms), None)
        if lowest is None or pivot in self._used:
            return
        self._used.add(pivot)
        coefficient = self.terms[lowest]
        if lowest != pieces[0] and coefficient > 0 and odd_part(coefficient) > 1:
            # This piece is a quotient, and a remainder subtracts its multiple.
            self._drop(lowest, coefficient, 1)
        self.apply(pivot, rule, self.quotient(lowest, -rule.poly.get(lowest, -rule.divisor)))
        low, high = self.system.interval({piece: self.terms.get(piece, 0) for piece in pieces})
        self.settled += high - low


def lost_parts(
    model: Model, system: System, value: Poly, bits: int, plausible: Callable[[Poly], bool], steps: float = inf
) -> tuple[list[Poly], bool]:
    """Polynomials V that may be constant, because value - 2^bits * V has a small range.

    Also whether that range, for the last of them, is less than 2^bits.
    """
    search = _Unwrapping(model, system, value, 1 << bits)
    guesses: list[Poly] = []
    while search.steps < steps and search.step() and search.settled <= WIDEST * search.modulus:
        if search.width < search.modulus and plausible(search.dropped):
            return [*guesses, search.dropped], True
        if (
            search.width <= WIDEST * search.modulus
            and len(guesses) < MOST_GUESSES
            and search.dropped not in guesses[-1:]
        ):
            guesses.append(dict(search.dropped))
    # Where the search ran to its end, its last guess is the best.
    return [search.dropped] * (search.width <= WIDEST * search.modulus) + guesses, False


def low_piece(model: Model, system: System, piece: int, steps: float) -> Poly | None:
    """An equation for a node's lowest piece, if rewriting modulo its width leaves something that cannot wrap."""
    search = _Unwrapping(model, system, {(piece,): 1}, 1 << model.spans[piece][2])
    while search.steps < steps and search.settled <= WIDEST * search.modulus and search.step():
        if search.width < search.modulus and (piece,) not in search.terms:
            low, high = system.interval(search.terms)
            if low // search.modulus == high // search.modulus:
                return combine((1, search.terms), (-search.scale, {(piece,): 1}), (low % search.modulus - low, {(): 1}))
    return None


def excess(model: Model, system: System, poly: Poly, modulus: int, slack: int) -> Poly:
    """Nothing if `poly` modulo a power of two is at most `slack`; else what rewriting leaves of it."""
    search = _Unwrapping(model, system, poly, modulus)
    low, high = system.interval(search.finish())
    return {} if low % search.modulus + high - low <= slack * search.scale else search.terms
