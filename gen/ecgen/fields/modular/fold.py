"""Folding, for p = 2^n + c or 2^n - c with a short c: the bits from n up come back multiplied by c."""

from collections.abc import Sequence

from ecgen.fields.modular.reducer import Reducer, add_up
from ecgen.ir.builder import Builder
from ecgen.ir.ops import Term
from ecgen.ir.values import Span, signed_powers, words_for


def nearest_power(p: int) -> tuple[int, int]:
    """n and the signed c with p = 2^n - c."""
    n = min(p.bit_length(), p.bit_length() - 1, key=lambda bits: abs((1 << bits) - p))
    return n, (1 << n) - p


class Fold(Reducer):
    name = "fold"

    def shrink(self, build: Builder, terms: Sequence[Term]) -> Span:
        x = add_up(build, "product", terms)
        while x.bound > self.bound + self.p and (split := self._split(x.bound, build.word_bits)):
            x = self._fold(build, x, split)
        return x

    def _residue(self, split: int) -> int:
        residue = pow(2, split, self.p)
        return residue if 2 * residue < self.p or residue.bit_length() <= 8 < split else residue - self.p

    def _bound_after(self, bound: int, split: int) -> int:
        high, residue = bound >> split, self._residue(split)
        return (1 << split) - 1 + (high * residue if residue > 0 else self._cover(high, -residue))

    def _cover(self, high: int, factor: int) -> int:
        """A multiple of p from which factor times the high part can be subtracted."""
        # A proof knows that part as the fraction x / 2^split, which may be almost one more than its bound.
        most = (high + 1) * factor if high else 0
        return -(-most // self.p) * self.p

    def _split(self, bound: int, word_bits: int) -> int | None:
        """Where to cut: at a word boundary, which needs no shift, while that still sheds two bits."""
        n, c = nearest_power(self.p)
        if c > 0 and self._bound_after(bound, n) <= self.bound:
            return n  # where elements may exceed p, this last fold leaves nothing to subtract
        aligned = range(-(-n // word_bits) * word_bits, bound.bit_length(), word_bits)
        if aligned:
            best = min(aligned, key=lambda split: self._bound_after(bound, split))
            if self._bound_after(bound, n) <= self.bound + self.p < self._bound_after(bound, best):
                return n  # one fold instead of two
            if self._bound_after(bound, best) <= bound >> 2:
                return best
        return n if bound >> n and 4 * self._bound_after(bound, n) <= 3 * bound else None

    def _gather(self, build: Builder, terms: Sequence[Term]) -> Span:
        return build.sum("folded", terms)

    def _fold(self, build: Builder, x: Span, split: int) -> Span:
        residue = self._residue(split)
        build.note(f"Fold at bit {split}: 2^{split} = {residue:#x} mod p")
        low, high = build.bits("low", x, 0, split), build.bits("high", x, split)
        if residue > 0:
            return self._gather(build, [Term(low), *build.times(high, residue)])
        owed = add_up(build, "owed", build.times(high, -residue))
        if owed.bound <= self.p and low.bound <= self.bound:
            return build.modular_difference("folded", low, owed, self.p)
        cover = build.constant(self._cover(high.bound, -residue))
        return build.sum("folded", [Term(low), Term(cover), Term(owed, negative=True)])


class TopFirstFold(Fold):
    """Where elements may exceed p = 2^n - c, the last fold needs no pass of its own over the words.

    The top words of a sum are added first, and their bits from n up, times c, join the lowest word. What the lower
    words then carry into the top is far less than the room between 2^n and the bound.
    """

    def shrink(self, build: Builder, terms: Sequence[Term]) -> Span:
        return self._top_first(build, terms) or super().shrink(build, terms)

    def add(self, build: Builder, x: Span, y: Span) -> Span:
        return self._top_first(build, [Term(x), Term(y)]) or super().add(build, x, y)

    def _gather(self, build: Builder, terms: Sequence[Term]) -> Span:
        return self._top_first(build, terms) or super()._gather(build, terms)

    def _top_first(self, build: Builder, terms: Sequence[Term]) -> Span | None:
        """The sum, within the bound. None unless its terms are small multiples of elements."""
        n, c = nearest_power(self.p)
        top, spare_from = divmod(n, build.word_bits)
        multiples = [(t.x, t.y.bound if t.y else 1) for t in terms if isinstance(t.x, Span) and _is_multiple(t)]
        if len(multiples) < len(terms) or any(x.words != top + 1 for x, _ in multiples):
            return None
        excess = sum(x.part(top).bound * factor for x, factor in multiples) >> spare_from
        lower = sum(x.part(0, top).bound * factor for x, factor in multiples)
        if not excess or (1 << n) + lower + excess * c > self.bound:
            return None
        build.note(f"Fold the top word first: 2^{n} = {c:#x} mod p")
        tops = build.sum("top", [t for x, factor in multiples for t in build.times(x.part(top), factor)])
        owed = add_up(build, "owed", build.times(build.bits("excess", tops, spare_from), c))
        rest = [t for x, factor in multiples for t in build.times(x.part(0, top), factor)]
        return build.sum("folded", [Term(owed), *rest, Term(build.bits("kept", tops, 0, spare_from), None, top)])


class ShiftedFold(Fold):
    """For a c of several words that is a short signed sum of powers of two: shifts and sums replace the products."""

    def _split(self, bound: int, word_bits: int) -> int | None:
        """A higher cut leaves fewer words to fold. It is as good, while what remains has no more words."""
        split = super()._split(bound, word_bits)
        if split is None:
            return None
        words = words_for(self._bound_after(bound, split), word_bits)
        cuts = range(split, bound.bit_length(), word_bits)
        return max(cut for cut in cuts if words_for(self._bound_after(bound, cut), word_bits) <= words)

    def _fold(self, build: Builder, x: Span, split: int) -> Span:
        n, c = nearest_power(self.p)
        build.note(f"Fold at bit {split}: 2^{n} = {c:#x} mod p")
        low, high = build.bits("low", x, 0, split), build.bits("high", x, split)
        shifted, terms = {0: high}, []
        for exponent, sign in signed_powers(c << (split - n)).items():
            offset, shift = divmod(exponent, build.word_bits)
            if shift not in shifted:
                shifted[shift] = build.bits("shifted", high, 0, at=shift)
            terms.append(Term(shifted[shift], None, offset, negative=sign < 0))
        owed = build.sum("owed", terms, bound=high.bound * c << (split - n))
        return build.sum("folded", [Term(low), Term(owed)])


def _is_multiple(term: Term) -> bool:
    return not isinstance(term.y, Span) and not term.offset and not term.negative
