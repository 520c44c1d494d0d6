"""Sums, Montgomery reduction and modular corrections. The shape of a modulus's words picks the code."""

from collections.abc import Sequence
from dataclasses import dataclass

from ecgen.ir.values import words_for
from ecgen.targets.x86_64 import forms
from ecgen.targets.x86_64.code import ONES, Word, bound_of
from ecgen.targets.x86_64.integers import UNLIMITED, ZERO, Integers, Number


@dataclass(frozen=True)
class Addend:
    """A term of a sum, with its operands in virtual registers."""

    x: Number
    y: Number | None
    offset: int
    negative: bool


def total(integers: Integers, addends: Sequence[Addend], limit: int = UNLIMITED) -> Number:
    result = ZERO
    # Products first: their first row then has nothing to add to. But a single row comes last, where two chains take it
    # in sooner than a pass of its own would.
    rows = sum(min(len(addend.x), len(addend.y)) for addend in addends if addend.y is not None)
    products_last = integers.adx and rows == 1
    for addend in sorted(addends, key=lambda addend: (addend.negative, (addend.y is None) != products_last)):
        x, y, offset = addend.x, addend.y, addend.offset
        if addend.negative:
            result = Number.of(integers.subtract(result, x.shifted(offset), limit))
        elif y is None:
            result = integers.add(result, x.shifted(offset), limit)
        elif x == y and len(x) > 1:
            result = integers.add(result, integers.square(x, limit - offset).shifted(offset), limit)
        else:
            x, y = (y, x) if len(y) > len(x) else (x, y)
            if result.bound and len(y) > 1 and len(result) > offset + len(x) + 1:
                # Each row's carry would run to the top of the sum.
                result = integers.add(result, integers.multiply_add(ZERO, x, y, offset, limit), limit)
            else:
                result = integers.multiply_add(result, x, y, offset, limit)
    return result


def montgomery(integers: Integers, number: Number, modulus: int, steps: int) -> Number:
    """Reduces the low words alone and adds the rest after: that window never outgrows the modulus's words."""
    window, rest = (number.below(steps), number.above(steps)) if steps > 1 else (number, ZERO)
    window = _montgomery_steps(integers, window, modulus, steps)
    if rest.bound:
        integers.code.note("add the words above")
    return integers.add(window, rest)


def reduced_montgomery(integers: Integers, number: Number, modulus: int, steps: int) -> Number | None:
    """The same residue, but below the modulus. None if the number may be too large for this way.

    The last step subtracts a multiple of the modulus, where the others add one. Its borrow says whether to add the
    modulus back, so no comparison is needed.
    """
    # Before the last step the window is below W + modulus, and rounding its lowest word up may add one more.
    if steps < 2 or (number.bound >> 64 * steps) + (modulus >> 64) + 2 >= modulus:
        return None
    window = _montgomery_steps(integers, number.below(steps), modulus, steps - 1)
    integers.code.note("add the words above; the last step subtracts")
    if modulus & ONES == ONES:
        # Subtracting quotient * modulus adds the quotient to the low word, which makes 0 or W: the carry of NEG.
        quotient: Word = integers.code.emit(forms.NEG, window[0])
        minuend = integers.add(number.above(steps), window.above(1), carry=True)
        multiple = integers.add_row(ZERO, quotient, Number.constant(modulus + 1 >> 64), 0)
    else:
        # The multiple's low word is the window's, so it borrows nothing.
        quotient = integers.low_product(window[0], pow(modulus, -1, 1 << 64))
        minuend = integers.add(number.above(steps), window.above(1))
        multiple = integers.add_row(ZERO, quotient, Number.constant(modulus), 0).above(1)
    return modular_difference(integers, minuend, multiple, modulus, words_for(modulus, 64))


def _montgomery_steps(integers: Integers, window: Number, modulus: int, steps: int) -> Number:
    for step in range(steps):
        integers.code.note(f"Montgomery step {step + 1}")
        window = _montgomery_step(integers, window, modulus)
    return window


def _montgomery_step(integers: Integers, window: Number, modulus: int) -> Number:
    size = words_for(modulus, 64)
    quotient = integers.low_product(window[0], -pow(modulus, -1, 1 << 64) & ONES)
    bound = window.bound + bound_of(quotient) * modulus >> 64
    complement = Number.constant((1 << 64 * size) - modulus)
    if modulus & ONES == ONES:
        # The quotient is the low word, so adding quotient * (modulus + 1) and dropping that word is the same.
        result = integers.add_row(window.above(1), quotient, Number.constant(modulus + 1 >> 64), 0)
    elif len(window) <= size and 2 * _multiplies(complement) <= size:
        # modulus = W^size - complement. The low word of quotient * complement is the window's, so it borrows nothing.
        product = integers.add_row(ZERO, quotient, complement, 0)
        raised = Number.of([*(window[i] for i in range(size)), quotient])
        result = Number.of(integers.subtract(raised, product, size + 1, first=1))
    else:
        result = integers.add_row(window, quotient, Number.constant(modulus), 0).above(1)
    return Number.of(result.words, bound)


def _multiplies(constant: Number) -> int:
    return sum(bound_of(word).bit_count() > 1 for word in constant.words)


def conditional_subtract(integers: Integers, x: Number, modulus: int, words: int) -> list[Word]:
    constant = Number.constant(modulus)
    difference = integers.subtract(x, constant, max(len(x), len(constant), words))
    return integers.choose(forms.CMOVC, difference[:words], [x[i] for i in range(words)])


def modular_difference(integers: Integers, x: Number, y: Number, modulus: int, words: int) -> Number:
    if not y.bound:
        return x
    code, addend = integers.code, Number.constant(modulus).words
    # Moves into cleared registers need no mask, but cost one for every word, however plain.
    by_moves = all(word not in (ONES, ONES >> 32) for word in addend)
    zeros = [code.emit(forms.CLEAR, bound=0) if word and by_moves else 0 for word in addend]
    difference = Number.of(integers.subtract(x, y, max(words, len(y))))
    if by_moves:
        return integers.add(difference, Number.of(integers.choose(forms.CMOVC, zeros, addend)), words)
    mask = code.emit(forms.BORROW_MASK)

    def masked(word: Word) -> Word:
        if word in (0, ONES):
            return mask if word else 0
        if word == ONES >> 32:
            return code.emit(forms.LOW_HALF, mask, bound=ONES >> 32)
        return code.emit(forms.AND, word, mask, bound=bound_of(word))

    return integers.add(difference, Number.of(map(masked, addend)), words)
