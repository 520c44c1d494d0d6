"""Long products from 16-bit multiplies.

The low halves of consecutive words, times one half, give products that fill consecutive words. One carry chain adds
such a row at three instructions a product, as MULS leaves the carry alone. Low * low and high * high rows lie on word
boundaries. The mixed rows lie half a word up: they are summed first, and shifted once.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from ecgen.targets.arm.code import ArmCode
from ecgen.targets.loadstore.lower.chains import Lazy, at, force
from ecgen.targets.loadstore.lower.columns import Columns, Factors
from ecgen.targets.loadstore.lower.flags import FlagColumns
from ecgen.targets.loadstore.words import ZERO, Shifted, Word


class _Plane:
    """A sum of rows that lie on the same boundaries."""

    def __init__(self, code: ArmCode, count: int, words: Sequence[Lazy] = ()) -> None:
        self.code, self.count = code, count
        self.words: dict[int, Lazy] = dict(enumerate(words))
        self.carries: dict[int, list[Word]] = defaultdict(list)  # bits that a later row's top product has room for

    def sweep(self, held: Sequence[Word], ys: Sequence[Word], index: int, offset: int, growing: bool = False) -> None:
        """Adds held * the halves `index` of ys. If `growing`, row j takes only the first j + 1 of those held."""
        code, chain = self.code, self.code.chain()
        window: list[Word] = []
        ys = ys[: max(0, self.count - offset)]
        following = code.half(ys[0], index) if ys else ZERO
        for j, _ in enumerate(ys):
            column, y, total = offset + j, following, []
            for i, x in enumerate(held[: j + 1] if growing else held):
                product = ZERO if ZERO in (x, y) else code.multiply(x, y)
                waiting = self.carries[column + i]
                addend = window[i] if i < len(window) else waiting.pop() if waiting else ZERO
                total.append(chain.add(addend, product) if addend.bound > 1 else chain.add(product, addend))
            assert not chain.carrying  # so shifts may happen here
            following = code.half(at(ys, j + 1), index)
            ahead = range(column, column + (len(total) if j + 1 == len(ys) else 1))
            earlier = [force(self.words.get(k, ZERO)) for k in ahead]
            for k, word, before in zip(ahead, total, earlier, strict=False):
                self.words[k] = chain.add(word, before)
            window = total[1:]
            if j + 1 == len(ys) and chain.carrying:
                self.carries[ahead.stop].append(chain.add(ZERO, ZERO))

    def pour(self, columns: Columns, offset: int) -> None:
        for k, word in self.words.items():
            columns.add(offset + k, [force(word)])
        for k, bits in self.carries.items():
            for bit in bits:
                columns.add(offset + k, [bit])

    def summed(self) -> list[Word]:
        columns = FlagColumns(self.code, self.count)
        self.pour(columns, 0)
        return columns.summed()


def multiply(code: ArmCode, columns: Columns, factors: Factors, width: int) -> None:
    xs, ys = factors.xs, factors.ys
    if len(ys) < len(xs):
        xs, ys = ys, xs
    count = min(columns.count - factors.offset, len(xs) + len(ys))
    starts = range(0, len(xs), width)

    def held(start: int, index: int) -> list[Word]:
        return [code.held(code.half(x, index)) for x in xs[start : start + width]]

    mixed = _Plane(code, count)
    for start in starts:
        for index in (0,) if factors.square else (0, 1):
            mixed.sweep(held(start, index), ys, 1 - index, start)
    middle = mixed.summed()

    def shifted(k: int) -> Word:
        return code.or_(code.shift(at(middle, k), 16), Shifted(at(middle, k - 1), -16))

    aligned = _Plane(code, count, [partial(shifted, k) for k in range(count)])
    for start in starts:
        for index in (0, 1):
            if factors.square:
                aligned.sweep(held(start, index), ys[start + 1 :], index, 2 * start + 1 + index, growing=True)
            else:
                aligned.sweep(held(start, index), ys, index, start + index)
    if not factors.square:
        aligned.pour(columns, factors.offset)
        return

    # So far each product counts twice. The squares of the halves fill one word each.
    cross = aligned.summed()
    columns.add(factors.offset, cross)
    columns.add(factors.offset, cross)
    for k in range(min(count, 2 * len(xs))):
        x = code.half(xs[k // 2], k % 2)
        columns.add(factors.offset + k, [ZERO if x is ZERO else partial(code.multiply, x, x)])
