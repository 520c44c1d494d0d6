"""Bit operations in general registers: shifted XORs, and the carry-less products of a CPU without PCLMULQDQ."""

from collections.abc import Iterable
from functools import reduce

from ecgen.targets.x86_64 import forms
from ecgen.targets.x86_64.code import ONES, Code, Instruction, Virtual, Word, bound_of
from ecgen.targets.x86_64.forms import VECTOR
from ecgen.targets.x86_64.integers import Number

_BITS_PER_PASS = 4


def _occupied(word: Word) -> int:
    return word if isinstance(word, int) else (1 << word.bound.bit_length()) - 1


def xor_all(code: Code, words: Iterable[Word]) -> Word:
    present = [word for word in words if word != 0]
    return reduce(lambda x, y: code.emit(forms.XOR, x, y, bound=_occupied(x) | _occupied(y)), present) if present else 0


def fragment(code: Code, word: Word, shift: int, mask: int | None) -> Word:
    """(word << shift) & mask; a negative shift goes right."""
    reach = (_occupied(word) << shift if shift >= 0 else _occupied(word) >> -shift) & ONES
    if isinstance(word, int) or not reach & (mask or ONES):
        return reach & (mask or ONES)
    if shift:
        word = code.emit(forms.SHL if shift > 0 else forms.SHR, word, number=abs(shift), bound=reach)
    if mask is None:
        return word
    if mask == ONES >> 32:
        return code.emit(forms.LOW_HALF, word, bound=reach & mask)
    if mask == ONES >> 1:
        return code.emit(forms.BTR, word, number=63, bound=reach & mask)
    return code.emit(forms.AND, word, mask, bound=reach & mask)


def halved(code: Code, x: Number) -> list[Word]:
    """Each word's lowest bit reaches the word below through the carry."""
    top, *lower = reversed(x.words)
    words: list[Word] = [code.emit(forms.SHR, top, number=1, bound=bound_of(top) >> 1)]
    words += [code.emit(forms.RCR, word, number=1) for word in lower]
    return words[::-1]


def carries_top_bit(code: Code, word: Word) -> bool:
    """Whether the last instruction has moved the word's bit 63 to the carry flag."""
    last = next((step for step in reversed(code.steps) if not isinstance(step, str)), None)
    return isinstance(last, Instruction) and last.form is forms.BTR and last.inputs[0] is word


def spread(code: Code, x: Number) -> list[Word]:
    words: list[Word] = []
    for word in x.words:
        for half in (fragment(code, word, 0, ONES >> 32), fragment(code, word, -32, None)):
            for shift in (16, 8, 4, 2, 1):
                mask = ONES // ((1 << shift) + 1)
                half = fragment(code, xor_all(code, [fragment(code, half, shift, None), half]), 0, mask)
            words.append(half)
    return words


def carryless(code: Code, x: Number, y: Number, native: bool) -> list[Word]:
    words: list[Word] = [0] * (len(x) + len(y))
    for i, left in enumerate(x.words):
        for j, right in enumerate(y.words):
            if left != 0 and right != 0:
                halves = (_native_product if native else _word_product)(code, left, right)
                for k, half in enumerate(halves, i + j):
                    words[k] = xor_all(code, [words[k], half])
    return words


def _native_product(code: Code, x: Word, y: Word) -> tuple[Word, Word]:
    left, right = (code.emit(forms.CROSS, word, bank=VECTOR) for word in (x, y))
    product = code.emit(forms.PCLMULQDQ, left, right, number=0, bank=VECTOR)
    return code.emit(forms.CROSS, product), code.emit(
        forms.CROSS, code.emit(forms.PSRLDQ, product, number=8, bank=VECTOR)
    )


def _word_product(code: Code, x: Word, y: Word) -> tuple[Word, Word]:
    if isinstance(x, int) and x.bit_count() <= 8:
        shifts = [shift for shift in range(64) if x >> shift & 1]
        low = xor_all(code, (fragment(code, y, shift, None) for shift in shifts))
        return low, xor_all(code, (fragment(code, y, shift - 64, None) for shift in shifts if shift))

    def scan(carried: list[Virtual]) -> list[Virtual]:
        """Horner's rule, from the top bit of `bits` down."""
        factor, bits, low, high = carried
        for _ in range(_BITS_PER_PASS):
            low = code.emit(forms.ADD, low, low)
            high = code.emit(forms.ADC, high, high)
            bits = code.emit(forms.ADD, bits, bits)
            low = code.emit(forms.XOR, low, code.emit(forms.AND, code.emit(forms.BORROW_MASK), factor))
        return [factor, bits, low, high]

    passes = -(-bound_of(y).bit_length() // _BITS_PER_PASS)
    *_, low, high = code.loop(passes, [x, fragment(code, y, 64 - passes * _BITS_PER_PASS, None), 0, 0], scan)
    return low, high
