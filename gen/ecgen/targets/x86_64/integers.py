"""Multi-word integers in general registers: carry chains, and rows of products by MULX or by MUL.

Each number has an exact bound. A chain stops where that shows that no carry can come.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product

from ecgen.ir.values import split_words, words_for
from ecgen.targets.x86_64 import forms
from ecgen.targets.x86_64.code import ONES, Code, Virtual, Word, bound_of
from ecgen.targets.x86_64.forms import GENERAL

UNLIMITED = 1 << 20


@dataclass(frozen=True)
class Number:
    words: tuple[Word, ...]
    bound: int

    @staticmethod
    def of(words: Iterable[Word], bound: int | None = None) -> "Number":
        """Words above the bound are dropped, and the top one learns it."""
        kept = tuple(words)
        largest = sum(bound_of(word) << 64 * i for i, word in enumerate(kept))
        bound = largest if bound is None else min(bound, largest)
        kept = kept[: words_for(bound, 64)] if bound else ()
        if kept and isinstance(kept[-1], Virtual):
            kept[-1].bound = min(kept[-1].bound, bound >> 64 * (len(kept) - 1))
        return Number(kept, bound)

    @staticmethod
    def constant(number: int) -> "Number":
        return Number.of(split_words(number, 64, words_for(number, 64)))

    def __getitem__(self, index: int) -> Word:
        return self.words[index] if 0 <= index < len(self.words) else 0

    def __len__(self) -> int:
        return len(self.words)

    def shifted(self, words: int) -> "Number":
        return Number((0,) * words + self.words, self.bound << 64 * words)

    def above(self, start: int) -> "Number":
        return Number.of(self.words[start:], self.bound >> 64 * start)

    def below(self, end: int) -> "Number":
        return Number.of(self.words[:end], self.bound)


ZERO = Number((), 0)


class _Chain:
    """Additions, word after word, through one flag."""

    def __init__(self, code: Code, first: forms.Form, then: forms.Form, zero: Word = 0) -> None:
        self.code, self.first, self.then, self.zero = code, first, then, zero
        self.pending = False  # whether the flag may hold a carry

    def add(self, x: Word, y: Word) -> Word:
        if not self.pending and (x == 0 or y == 0):
            return y if x == 0 else x
        largest = bound_of(x) + bound_of(y) + self.pending
        form, self.pending = self.then if self.pending else self.first, largest > ONES
        return self.code.emit(form, x or self.zero, y or self.zero, bound=min(largest, ONES))


class Integers:
    def __init__(self, code: Code, adx: bool) -> None:
        self.code, self.adx = code, adx

    def add(self, x: Number, y: Number, limit: int = UNLIMITED, carry: bool = False) -> Number:
        """x + y, modulo `limit` words, like every sum here. With `carry`, that flag is added too."""
        chain = _Chain(self.code, forms.ADD, forms.ADC)
        chain.pending = carry
        bound = x.bound + y.bound + carry
        return Number.of([chain.add(x[i], y[i]) for i in range(min(limit, words_for(bound, 64)))], bound)

    def subtract(self, x: Number, y: Number, words: int, first: int = 0) -> list[Word]:
        """Words `first` and up of x - y. Leaves the borrow in the carry flag, if y has a word there."""
        difference: list[Word] = []
        form = forms.SUB
        for i in range(first, words):
            if form is forms.SUB and y[i] == 0:
                difference.append(x[i])
            else:
                difference.append(self.code.emit(form, x[i], y[i]))
                form = forms.SBB
        return difference

    def multiply_add(self, total: Number, x: Number, y: Number, offset: int, limit: int = UNLIMITED) -> Number:
        bound = total.bound + (x.bound * y.bound << 64 * offset)
        for j, multiplier in enumerate(y.words):
            total = self.add_row(total, multiplier, x, offset + j, limit)
            total = Number.of(total.words, bound)
        return total

    def square(self, x: Number, limit: int = UNLIMITED) -> Number:
        cross = ZERO
        for i in range(len(x) - 1):
            cross = self.add_row(cross, x[i], x.above(i + 1), 2 * i + 1, limit)
        size = min(limit, words_for(x.bound**2, 64))
        if not self.adx or not cross.bound:
            doubled = self.add(cross, cross, size)
            diagonal = Number.of(word for limb in x.words for word in self.product(limb, limb))
            return Number.of(self.add(doubled, diagonal, size).words, x.bound**2)
        doubling, adding = self._two_chains()
        words = []
        for i in range(size):
            if i % 2 == 0:
                halves = self.product(x[i // 2], x[i // 2], keep_flags=True)
            words.append(adding.add(doubling.add(cross[i], cross[i]), halves[i % 2]))
        return Number.of(words, x.bound**2)

    def add_row(self, total: Number, multiplier: Word, x: Number, offset: int, limit: int = UNLIMITED) -> Number:
        """total + multiplier * x * W^offset."""
        x = x.below(max(0, limit - offset))
        if multiplier == 0 or not x.bound:
            return total
        if multiplier == 1:
            return self.add(total, x.shifted(offset), limit)
        bound = total.bound + (bound_of(multiplier) * x.bound << 64 * offset)
        size = min(limit, words_for(bound, 64))
        if len(x) == 1 and (offset + 1 == size or bound_of(multiplier) * x.bound <= ONES):
            return self.add(total, Number.of([self.low_product(multiplier, x[0])]).shifted(offset), limit)

        # Shifts destroy the flags, so products by powers of two come before the chains.
        early = self._products_by_shifts(multiplier, x)
        has_high = [bound_of(multiplier) * bound_of(word) > ONES for word in x.words]
        crowded = any(total[offset + j] != 0 and x[j] != 0 and has_high[j - 1] for j in range(1, len(x)))
        if not self.adx and (crowded or len(x) - len(early) > 2):
            return Number.of(self._serial_row(total, multiplier, x, offset, size).words, bound)
        if not self.adx:
            early |= {j: self.product(multiplier, word) for j, word in enumerate(x.words) if j not in early}

        lows, highs = self._two_chains() if crowded else (_Chain(self.code, forms.ADD, forms.ADC), None)
        words = [total[i] for i in range(offset)]
        high: Word = 0
        for j in range(size - offset):
            low, next_high = early[j] if j in early else self.product(multiplier, x[j], keep_flags=True)
            if highs:
                words.append(_add_three(lows, highs, total[offset + j], low, high))
            else:
                words.append(lows.add(*_two_of(total[offset + j], low, high)))
            high = next_high
        return Number.of(words, bound)

    def _products_by_shifts(self, multiplier: Word, x: Number) -> dict[int, tuple[Word, Word]]:
        """By position, for each word of x that is some 2^s, and for W - 2^s or W - 2^s + 1 beside such a word.

        Those take a subtraction of two words, and a product holds up the pipes as long as four or five sums do.
        """
        products = {word: self.product(multiplier, word) for word in x.words if _is_shift(word)}
        for power, extra in product([word for word in products if isinstance(word, int) and word > 1], (0, 1)):
            if (word := (1 << 64) - power + extra) in x.words and word not in products:
                minuend = Number.of([multiplier if extra else 0, multiplier])
                difference = self.subtract(minuend, Number.of(products[power]), 2)
                halves = Number.of(difference, bound_of(multiplier) * word)
                products[word] = halves[0], halves[1]
        return {j: products[word] for j, word in enumerate(x.words) if word in products}

    def _serial_row(self, total: Number, multiplier: Word, x: Number, offset: int, size: int) -> Number:
        """MUL destroys the flags, so the carry between words travels in a register."""
        words = [total[i] for i in range(offset)]
        carry: Word = 0
        for j, word in enumerate(x.words[: size - offset]):
            column = Number.of(self.product(multiplier, word), bound_of(multiplier) * bound_of(word))
            for addend in (total[offset + j], carry):
                column = self.add(column, Number.of([addend]), size - offset - j)
            words.append(column[0])
            carry = column[1]
        return Number.of([*words, *self.add(total.above(len(words)), Number.of([carry]), size - len(words)).words])

    def _two_chains(self) -> tuple[_Chain, _Chain]:
        zero = self.code.emit(forms.CLEAR, bound=0)
        return _Chain(self.code, forms.ADCX, forms.ADCX, zero), _Chain(self.code, forms.ADOX, forms.ADOX, zero)

    def product(self, x: Word, y: Word, keep_flags: bool = False) -> tuple[Word, Word]:
        """The low and the high word. With MULX, x stays in its register for the next product."""
        largest = bound_of(x) * bound_of(y)
        if not largest or y == 1:
            return (x if largest else 0), 0
        if not keep_flags and isinstance(y, int) and _is_shift(y):
            shift = y.bit_length() - 1
            high = self.code.emit(forms.SHR, x, number=64 - shift, bound=largest >> 64) if largest >> 64 else 0
            return self.low_product(x, y), high
        if not keep_flags and largest <= ONES:
            return self.low_product(x, y), 0
        halves = Virtual(GENERAL, min(largest, ONES)), Virtual(GENERAL, largest >> 64)
        self.code.issue(forms.MULX if self.adx else forms.MUL, halves, (x, y) if self.adx else (y, x))
        return halves[0], halves[1] if largest >> 64 else 0

    def low_product(self, x: Word, y: Word) -> Word:
        if isinstance(x, int):
            x, y = y, x
        bound = min(bound_of(x) * bound_of(y), ONES)
        if y == 1 or not bound:
            return x if bound else 0
        if isinstance(y, int) and _is_shift(y):
            return self.code.emit(forms.SHL, x, number=y.bit_length() - 1, bound=bound)
        return self.code.emit(forms.IMUL, x, y, bound=bound)

    def choose(self, form: forms.Form, otherwise: Sequence[Word], then: Sequence[Word]) -> list[Word]:
        """Conditional moves on the flags as they stand."""
        return [
            x if x == y else self.code.emit(form, x, y, bound=max(bound_of(x), bound_of(y)))
            for x, y in zip(otherwise, then, strict=True)
        ]


def _is_shift(word: Word) -> bool:
    return isinstance(word, int) and word.bit_count() <= 1


def _two_of(*words: Word) -> tuple[Word, Word]:
    present = [word for word in words if word != 0]
    first, second = present + [0] * (2 - len(present))
    return first, second


def _add_three(lows: _Chain, highs: _Chain, word: Word, low: Word, high: Word) -> Word:
    if word == 0 and lows.pending and not highs.pending:
        return lows.add(high, low)
    return lows.add(highs.add(word, high), low)
