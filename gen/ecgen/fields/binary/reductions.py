"""Reductions modulo a binary field's polynomial."""

from abc import ABC, abstractmethod
from typing import ClassVar

from ecgen.fields.binary.products import Multiplier
from ecgen.fields.scope import Scope
from ecgen.fields.stored import fetch_span, keep
from ecgen.ir.builder import Builder, whole
from ecgen.ir.ops import Piece
from ecgen.ir.values import Span
from ecgen.model import gf2
from ecgen.model.fields import BinaryField

_FEW_PIECES = 40  # folding is worth pricing up to here
_MOST_PIECES = 4000
_FEW_WORDS = 4  # a loop over these is no shorter than its passes


class Reducer(ABC):
    name: ClassVar[str]
    factor = 1

    def __init__(self, field: BinaryField, bits: int) -> None:
        self.polynomial, self.degree = field.polynomial, field.degree
        self.bits = bits  # of a stored element

    @abstractmethod
    def reduce(self, build: Builder, x: Span, multiplier: Multiplier) -> Span:
        """x / factor, in `bits` bits."""


def fold(build: Builder, x: Span, polynomial: int, split: int) -> Span:
    """x in `split` bits, by shifted XORs. `split` is at least the polynomial's degree."""
    degree = polynomial.bit_length() - 1
    shifts = [exponent + split - degree for exponent in gf2.exponents(polynomial)[:-1]]
    while (excess := x.bound.bit_length() - split) > 0:
        build.note(f"Fold the {excess} bits from x^{split} up onto {' + '.join(f'x^{s}' for s in reversed(shifts))}")
        x = build.xor("folded", [Piece(x, 0, split, 0), *(Piece(x, split, excess, shift) for shift in shifts)])
    return x


class Fold(Reducer):
    name = "fold"

    def __init__(self, field: BinaryField, bits: int, first_split: int) -> None:
        super().__init__(field, bits)
        self.first_split = first_split  # on a word boundary the high part needs no mask

    def reduce(self, build: Builder, x: Span, multiplier: Multiplier) -> Span:
        return fold(build, fold(build, x, self.polynomial, self.first_split), self.polynomial, self.bits)


class StepwiseFold(Fold):
    """From the top, two words a step, so that no bit is folded twice."""

    def reduce(self, build: Builder, x: Span, multiplier: Multiplier) -> Span:
        step = 2 * build.word_bits
        for split in reversed(range(self.first_split, x.bound.bit_length(), step)):
            x = fold(build, x, self.polynomial, split)
        return fold(build, x, self.polynomial, self.bits)


class LoopedFold(Fold):
    """From the top, one word a pass, in place. The second term must lie a word or more below the first."""

    def reduce(self, build: Builder, x: Span, multiplier: Multiplier) -> Span:
        size, split = build.word_bits, self.first_split
        low_words = split // size
        if x.words - low_words < _FEW_WORDS:
            return super().reduce(build, x, multiplier)
        shifts = [exponent + split - self.degree for exponent in gf2.exponents(self.polynomial)[:-1]]
        kept = build.writable(x)
        build.note(f"Fold each word from x^{split} up onto {' + '.join(f'x^{s}' for s in reversed(shifts))}")
        for index in build.each(x.words - low_words, looped=True):
            top = index * -1 + (x.words - 1)
            word = build.load(kept, (1 << size) - 1, top, "word")
            for first, words in _windows(shifts, size):
                place = top + (first - low_words)
                window = build.load(kept, (1 << words * size) - 1, place, "window")
                inside = (shift - first * size for shift in shifts if first <= shift // size < first + words)
                folded = build.xor("folded", [whole(window), *(whole(word, at) for at in inside)])
                build.store(kept, folded, place, words)
        return fold(build, build.load(kept, (1 << split) - 1, name="low"), self.polynomial, self.bits)


def _windows(shifts: list[int], size: int) -> list[tuple[int, int]]:
    """The first word and length of each run of words that one word reaches by these rising shifts."""
    ends: dict[int, int] = {}
    for shift in shifts:
        first = next((first for first, end in ends.items() if shift // size < end), shift // size)
        ends[first] = -(-shift // size) + 1
    return [(first, end - first) for first, end in ends.items()]


class MultipliedFold(Fold):
    """One product by the polynomial's tail, for a shift by each of its terms."""

    def reduce(self, build: Builder, x: Span, multiplier: Multiplier) -> Span:
        split = self.first_split
        tail = build.constant((self.polynomial ^ 1 << self.degree) << split - self.degree)
        while (excess := x.bound.bit_length() - split) > 0:
            build.note(f"Fold the {excess} bits from x^{split} up, times {tail.number:#x}")
            moved = build.carryless("moved", tail, build.bits("high", x, split), multiplier.method)
            x = build.xor("folded", [Piece(x, 0, split, 0), whole(moved)])
        return fold(build, x, self.polynomial, self.bits)


class Barrett(Reducer):
    """Over GF(2) the estimated quotient is exact."""

    name = "barrett"

    def reduce(self, build: Builder, x: Span, multiplier: Multiplier) -> Span:
        m, length = self.degree, x.bound.bit_length()
        if length <= m:
            return x
        low = keep(build, build.bits("low", x, 0, m))
        reciprocal = build.constant(gf2.divide(1 << length - 1, self.polynomial)[0])
        estimate = multiplier.multiply(build, "estimate", reciprocal, build.bits("high", x, m))
        quotient = build.bits("quotient", estimate, length - 1 - m)
        multiple = multiplier.multiply(build, "multiple", build.constant(self.polynomial ^ 1 << m), quotient)
        return build.xor("remainder", [Piece(fetch_span(build, low), 0, m, 0), Piece(multiple, 0, m, 0)])


class Montgomery(Reducer):
    """After Koç and Acar, "Montgomery Multiplication in GF(2^k)", with R = x^m."""

    name = "montgomery"

    def __init__(self, field: BinaryField, bits: int) -> None:
        super().__init__(field, bits)
        self.factor = self.polynomial ^ 1 << self.degree

    def reduce(self, build: Builder, x: Span, multiplier: Multiplier) -> Span:
        m = self.degree
        above = [keep(build, x)] if x.bound.bit_length() > m else []
        inverse = build.constant(gf2.inverse(self.factor, 1 << m))
        scaled = multiplier.multiply(build, "scaled", inverse, build.bits("low", x, 0, m))
        multiple = multiplier.multiply(
            build, "multiple", build.constant(self.polynomial), build.bits("q", scaled, 0, m)
        )
        terms = [*(fetch_span(build, kept) for kept in above), multiple]
        return build.xor("divided", [Piece(term, m, m, 0) for term in terms])


def reducers(field: BinaryField, scope: Scope) -> list[Reducer]:
    m, wish, residues = field.degree, scope.wish("reduction"), scope.wish("residues")
    aligned = -(-m // scope.word_bits) * scope.word_bits
    *tail, _ = gf2.exponents(field.polynomial)
    pieces = len(tail) * -(-m // (m - tail[-1]))
    if wish == "fold" and pieces > _MOST_PIECES:
        raise scope.refuse("reduction", "the polynomial is too dense, or its second term too high")
    foldable = wish == "fold" or (wish is None and pieces <= _FEW_PIECES)
    # The other ways to fold pay where a register holds two words and can multiply them.
    native = "native" in scope.word_products and scope.wish("word_product") in (None, "native")
    loops = scope.options.looped and aligned > _FEW_WORDS * scope.word_bits and m - tail[-1] >= scope.word_bits
    plain = LoopedFold if loops else Fold
    ways = (plain, StepwiseFold, MultipliedFold) if native and pieces <= _FEW_PIECES else (plain,)
    if residues == "incomplete":
        if not foldable:
            raise scope.refuse("residues", "in a binary field it needs reduction=fold")
        return [way(field, aligned, aligned) for way in ways]
    if not foldable:
        return [Montgomery(field, m) if wish == "montgomery" else Barrett(field, m)]
    folds = [Fold(field, m, m)] * (m < aligned and not loops) + [way(field, m, aligned) for way in ways]
    lazy = residues is None and aligned > m and not scope.options.looped
    return [*folds, *(way(field, aligned, aligned) for way in ways if lazy)]
