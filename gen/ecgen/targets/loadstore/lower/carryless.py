"""Products over GF(2), by Horner's rule from the top of y.

The digits of x and of the running sum are dealt round their words like cards. Shifting such a number by a digit shifts
one word and renames the others, so a digit of y costs one XOR a word and little else. The digit that leaves the top of
the sum is final, and moves into the room that y vacates.
"""

from collections.abc import Callable, Sequence

from ecgen.targets.loadstore.code import Code
from ecgen.targets.loadstore.lower import bits
from ecgen.targets.loadstore.lower.chains import at
from ecgen.targets.loadstore.words import STACK, ZERO, Cell, Shifted, Word

Step = Callable[[list[Word], Word, list[Word]], tuple[list[Word], Word]]  # (sum, y, operand) -> (sum, y)
ByBits = Callable[[list[Word], Sequence[Word], bool], list[Word]]  # (dealt strip, ys, looped) -> product

_DIGIT_BITS = {"shift_xor": 1, "table3": 3, "table4": 4}
_WIDE_STRIP, _NARROW_STRIP = 8, 4  # in words
_OTHER_REGISTERS = 4  # beside a strip and the sum: y, a counter, a mask and a masked word


def multiply(
    code: Code, xs: Sequence[Word], ys: Sequence[Word], method: str, by_bits: ByBits, looped: bool
) -> list[Word]:
    """x is cut into strips that fit the registers, with room for the table's multiples."""
    digit = _DIGIT_BITS[method]
    x_bits, y_bits = code.bound_of(xs).bit_length(), code.bound_of(ys).bit_length()
    # A table's entries stream through the registers. Without a table, the strip stays there beside the sum.
    wide = _has_room(code, 2 * _WIDE_STRIP if method == "shift_xor" else _WIDE_STRIP)
    total = [ZERO] * -(-(x_bits + y_bits - 1) // code.bits)
    strip_bits = code.bits * (_WIDE_STRIP if wide else _NARROW_STRIP) - digit + 1
    for start in range(0, x_bits if y_bits else 0, strip_bits):
        length = min(strip_bits, x_bits - start)
        strip = bits.bit_field(code, xs, start, length)
        size = -(-(length + digit - 1) // code.bits)
        if method == "table3":
            product = _by_plain_comb(code, [at(strip, i) for i in range(size)], ys, digit)
        else:
            strip = bits.dealt(code, [at(strip, i) for i in range(1 << (size - 1).bit_length())], digit)
            product = by_bits(strip, ys, looped) if digit == 1 else _by_nibbles(code, strip, ys, looped)
        # A word that is still a bare entry must be read now: the next table takes this one's place.
        bits.xor_into(code, total, [code.held(word) for word in product], start)
    return total


def _has_room(code: Code, words: int) -> bool:
    return words + _OTHER_REGISTERS <= len(code.machine.registers)


def scan(
    code: Code, size: int, operand: list[Word], ys: Sequence[Word], digit: int, step: Step, looped: bool
) -> list[Word]:
    """A loop's pass is as many digits as bring the words of the sum back to their names."""

    def one_pass(words: list[Word]) -> list[Word]:
        y, total, held = words[0], words[1 : size + 1], words[size + 1 :]
        for _ in range(size):
            total, y = step(total, y, held)
        return [y, *total, *held]

    total = [ZERO] * size
    upper: list[Word] = []
    for i in reversed(range(len(ys))):
        digits = code.bits // digit if upper else -(-ys[i].bound.bit_length() // digit)
        y = code.shift(ys[i], code.bits - digits * digit) if digits else ZERO
        passes = digits // size if looped and digits >= 2 * size else 0
        for _ in range(digits - passes * size):
            total, y = step(total, y, operand)
        y, *rest = code.loop(passes, [y, *total, *operand], one_pass)
        total, operand = rest[:size], rest[size:]
        upper.append(y)
    return bits.gathered(code, total, digit) + upper[::-1]


def by_masks(code: Code, strip: list[Word], ys: Sequence[Word]) -> list[Word]:
    """Each bit of y becomes a mask for the strip. That takes so many instructions that a loop costs little."""

    def step(total: list[Word], y: Word, operand: list[Word]) -> tuple[list[Word], Word]:
        mask = code.sign_mask(y)
        y = code.or_(code.shift(y, 1), Shifted(total[-1], 1 - code.bits))
        total = [code.shift(total[-1], 1), *total[:-1]]
        return [code.xor(t, code.masked(x, mask)) for t, x in zip(total, operand or strip, strict=True)], y

    return scan(code, len(strip), strip if _has_room(code, 2 * len(strip)) else [], ys, 1, step, looped=True)


def _by_nibbles(code: Code, strip: list[Word], ys: Sequence[Word], looped: bool) -> list[Word]:
    size, burst = len(strip), _burst(code)

    def times_x(words: Sequence[Word]) -> list[Word]:
        """The top bit of each digit goes to the next digit, which is in the next word."""
        low_bits, result = code.constant(code.ones // 15), []
        for i, word in enumerate(words):
            carried = code.and_(low_bits, Shifted(words[i - 1], -3))
            kept = code.and_(code.constant(code.ones // 15 * 14), Shifted(word, 1))
            result.append(code.xor(kept, carried if i else Shifted(carried, 4)))
        return result

    table = _table(code, strip, times_x, 4, size)

    def step(total: list[Word], y: Word, _: list[Word]) -> tuple[list[Word], Word]:
        index = code.shift(y, 4 - code.bits)
        y = code.xor(code.shift(total[-1], 4 - code.bits), Shifted(y, 4))
        shifted: list[Word | Shifted] = [Shifted(total[-1], 4), *total[:-1]]
        entry = _entry(code, table, index, size, size)
        for first in range(0, size, burst):
            code.want(entry[first : first + burst])
            entry[first : first + burst] = map(code.xor, entry[first : first + burst], shifted[first:])
        return entry, y

    return scan(code, size, [], ys, 4, step, looped and size < _WIDE_STRIP)


def _burst(code: Code) -> int:
    """How many words of an entry are loaded together: what the widest sum, y and an address leave room for."""
    return max(2, min(4, len(code.machine.registers) - _WIDE_STRIP - 2))


def _by_plain_comb(code: Code, strip: list[Word], ys: Sequence[Word], digit: int) -> list[Word]:
    """For digits that do not divide a word. Each word of y makes a row, and the row shifts as it grows."""
    size = len(strip)
    stride = 1 << (size - 1).bit_length()

    def times_x(words: Sequence[Word]) -> list[Word]:
        result = [ZERO] * size
        bits.xor_into(code, result, words, 1)
        return result

    table = _table(code, strip, times_x, digit, stride)
    total = [ZERO] * (size + len(ys))
    for j, y in enumerate(ys):
        row = [ZERO] * (size + 1)
        for start in reversed(range(0, y.bound.bit_length(), digit)):
            index = code.register(bits.fragment(code, y, -start, (1 << min(digit, code.bits - start)) - 1))
            shifted = [*_entry(code, table, index, stride, size), ZERO]
            bits.xor_into(code, shifted, row, digit)
            row = shifted
        bits.xor_into(code, total, row, code.bits * j)
    return total


def _table(
    code: Code, strip: list[Word], times_x: Callable[[Sequence[Word]], list[Word]], digit: int, stride: int
) -> int:
    """Stores the strip times each digit, and returns the table's offset in the frame."""
    table, burst = code.work_area(stride << digit), _burst(code)

    def store(words: Sequence[Word], index: int, first: int) -> list[Word]:
        offset = table + code.bytes * (stride * index + first)
        together = len(words) > 2 and code.machine.store_bursts and words[0] is not words[1]
        start = Cell(code.offset_pointer(STACK, offset), 0) if together else Cell(STACK, offset)
        for i, word in enumerate(words):
            code.store(word, Cell(start.base, start.offset + code.bytes * i))
        return [Word(code.ones, home=Cell(STACK, offset + code.bytes * i)) for i in range(len(words))]

    powers = []
    for bit in range(digit):
        strip = times_x(strip) if bit else strip
        powers.append(store(strip, 1 << bit, 0))
    # In Gray's order each entry is the last one plus a power.
    for first in range(0, len(strip), burst):
        words = [ZERO] * min(burst, len(strip) - first)
        store(words, 0, first)
        for count in range(1, 1 << digit):
            index, power = count ^ count >> 1, powers[(count & -count).bit_length() - 1][first : first + burst]
            words = list(map(code.xor, words, power))
            if index.bit_count() > 1:
                store(words, index, first)
    return table


def _entry(code: Code, table: int, index: Word, stride: int, size: int) -> list[Word]:
    address = code.indexed(STACK, Shifted(index, (code.bytes * stride).bit_length() - 1))
    return [Word(code.ones, home=Cell(address, table + code.bytes * i)) for i in range(size)]
