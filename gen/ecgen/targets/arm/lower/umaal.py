"""Products by UMAAL, which adds two words to a product and cannot overflow.

A product takes two words from its column's bag, puts its low word back and its high word into the next bag. No flag
is involved, so products may come in any order, and one carry chain can run through them all.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from ecgen.targets.arm.code import ArmCode
from ecgen.targets.loadstore.lower.chains import Lazy, force
from ecgen.targets.loadstore.lower.columns import Columns, Factors
from ecgen.targets.loadstore.lower.flags import FlagColumns
from ecgen.targets.loadstore.plan import Plan
from ecgen.targets.loadstore.words import ZERO, Word


@dataclass(frozen=True)
class _Product:
    column: int
    x: Lazy
    y: Word


_Strip = list[list[_Product]]  # rows


class _Bags(FlagColumns):
    code: ArmCode

    def __init__(self, code: ArmCode, count: int) -> None:
        super().__init__(code, count)
        self.deferred: dict[int, list[_Product]] = defaultdict(list)  # until their column is settled
        self.borrowed: dict[int, list[Word]] = defaultdict(list)  # needed again, so better not overwritten
        self.promised: Counter[int] = Counter()  # words that will come while a column's products are being made

    def take(self, column: int) -> Word:
        bag = self.bags[column] or self.borrowed[column]
        return force(bag.pop()) if bag else ZERO

    def multiply(self, product: _Product, *, fresh: bool = False) -> None:
        column, x, y = product.column, force(product.x), product.y
        if column + 1 == self.count:
            self.add(column, [self.code.multiply(x, y, self.take(column))])
        elif fresh or not self.bags[column]:
            self.add(column, self.code.multiply_long("umull", x, y))
        else:
            self.add(column, self.code.multiply_long("umaal", x, y, self.take(column), self.take(column)))

    def run(self, strip: _Strip, after_row: Callable[[list[_Product]], None]) -> None:
        """A column that has too few words for its products starts with UMULLs, where zeros would cost a MOV each."""
        demand = Counter(product.column for row in strip for product in row)
        supply = {k: len(self.bags[k]) + len(self.borrowed[k]) + self.promised[k] + demand[k - 1] for k in demand}
        fresh = {k: (1 + n - supply[k]) // 2 for k, n in demand.items()}
        for row in strip:
            for product in row:
                starts = fresh[product.column] > 0 and len(self.bags[product.column]) < 2
                fresh[product.column] -= starts
                self.multiply(product, fresh=starts)
            after_row(row)

    def is_one_word(self, column: int) -> bool:
        return len(self.bags[column]) == 1 and not self.borrowed[column] and not self.deferred[column]

    def settle(self, column: int, *, flag_is_free: bool = True) -> Word:
        for product in self.deferred.pop(column, ()):
            self.multiply(product)
        own, borrowed = self.bags[column], self.borrowed[column]
        while len(own) + len(borrowed) > 1 + flag_is_free:
            if column + 1 == self.count:
                self.add(column, [self.code.alu("add", self.take(column), self.take(column))])
                continue
            if len(own) + len(borrowed) == 2 and len(own) == 2:
                x = y = ZERO
            else:
                x, y = force((borrowed or own).pop(0)), self.code.constant(1)
            self.add(column, self.code.multiply_long("umaal", x, y, self.take(column), self.take(column)))
        return self.chain.add(self.take(column), self.take(column)) if flag_is_free else self.take(column)


class _Doubled:
    """With x_j for word j of x, x^2 is the sum of x_j W^j (x_j W^j + 2 (x mod W^j)).

    2 (x mod W^j) is the low j words of 2x, and above them the top bit of x_(j-1). That bit adds x_j or 0 to column 2j,
    where a UMAAL has room for it. So half as many words are doubled as if the products were, and none waits for that.
    """

    def __init__(self, bags: _Bags, factors: Factors) -> None:
        self.bags, self.xs, self.offset = bags, factors.xs, factors.offset
        self.chain = bags.code.chain()
        self.words: list[Word] = []
        bags.promised.update(self.offset + 2 * j for j in range(1, len(self.xs)))

    def word(self, index: int) -> Word:
        """Of 2x. Nothing else may use the flag until the last has been made."""
        while (i := len(self.words)) <= index:
            x, following, column = self.xs[i], self.xs[i + 1], self.offset + 2 * (i + 1)
            self.bags.promised -= Counter([column])
            self.bags.add(column, [self.bags.code.if_negative(x, following)])
            self.words.append(self.chain.add(x, x))
        return self.words[index]


def _strips(bags: _Bags, products: Sequence[Factors], width: int) -> list[_Strip]:
    """Short factors of several terms share a strip, and their rows alternate."""
    strips: list[_Strip] = []
    room = 0
    for factors in products:
        xs, ys = sorted((factors.xs, factors.ys), key=len)
        doubled = _Doubled(bags, factors) if factors.square else None
        for start in range(0, len(xs), width):
            held = range(start, min(start + width, len(xs)))
            rows = [
                [
                    _Product(factors.offset + i + j, partial(doubled.word, i) if doubled and i < j else xs[i], y)
                    for i in held
                    if (i <= j or not doubled) and ZERO not in (xs[i], y) and factors.offset + i + j < bags.count
                ]
                for j, y in enumerate(ys)
            ]
            if len(held) > room or len(xs) > width:
                strips.append([])
                room = width
            room -= len(held)
            strips[-1] = sorted([*strips[-1], *filter(None, rows)], key=lambda row: row[0].column)
    return strips


def total(
    code: ArmCode,
    plain: Columns,
    products: Sequence[Factors],
    plan: Plan,
    modulus: int = 0,
    steps: int = 0,
    bias: Sequence[Word] = (),
) -> list[Word]:
    """The sum of the columns and products; with a modulus, after that many steps of Montgomery's reduction.

    The words of `bias` are added to the result.
    """
    count = plain.count
    main = _Bags(code, count)
    main.bags = plain.bags
    reduction = _Reduction(main, modulus, steps, plan.width)
    square = next((f for f in products if f.square and len(f.xs) > 2 and ZERO not in f.xs), None)
    strips = _strips(main, [f if f is square else Factors(f.xs, f.ys, f.offset) for f in products], plan.width)
    waiting = Counter(product.column for strip in strips for row in strip for product in row)
    words: list[Word] = []

    def settle_next(*, flag_is_free: bool) -> None:
        column = len(words)
        words.append(main.settle(column, flag_is_free=flag_is_free))
        if column < steps:
            reduction.clear(column, words[-1])
        if column + 1 == steps:
            for k, word in enumerate(bias, steps):
                main.borrowed[k][:0] = [word] * (word is not ZERO)

    def is_due(column: int) -> bool:
        """A word of q that costs nothing yet can take the place of zeros in the products to come."""
        is_free = column < steps and reduction.is_cheap and main.is_one_word(column)
        return column < count and waiting[column] <= 0 and (plan.interleave or is_free)

    def after_row(row: Sequence[_Product]) -> None:
        waiting.subtract(product.column for product in row)
        while is_due(len(words)):
            settle_next(flag_is_free=not square)  # a square's doubling has the flag

    for strip in strips:
        main.run(strip, after_row)
    while len(words) < count:
        settle_next(flag_is_free=True)
    return words[steps:]


class _Reduction:
    """Adds q * modulus, a word of q at a time."""

    def __init__(self, bags: _Bags, modulus: int, steps: int, width: int) -> None:
        self.bags, self.steps, self.width = bags, steps, width
        self.inverse = -pow(modulus, -1, 1 << 32) % (1 << 32) if modulus else 1
        # With an inverse of 1, q is the word to clear, and adding q * (modulus + 1) in place of it does the same.
        multiple = modulus + (self.inverse == 1)
        self.words = bags.code.constants(multiple)
        self.sparse = len({word.constant for word in self.words} - {0, 1}) <= 2
        self.is_cheap = self.sparse and self.inverse == 1  # clearing a word takes no instruction until later
        self.block: list[tuple[int, Word]] = []
        if self.is_cheap:
            ones = [j for j, word in enumerate(self.words) if word.constant == 1]
            bags.promised.update(column + j for column in range(steps) for j in ones)

    def clear(self, column: int, word: Word) -> None:
        bags, code = self.bags, self.bags.code
        q = word
        if self.inverse != 1:
            q = code.multiply(word, code.constant(self.inverse))
            bags.add(column + 1, code.multiply_long("umaal", q, self.words[0], word, ZERO)[1:])
        if self.sparse:
            for j, factor in enumerate(self.words[1 : bags.count - column], 1):
                if factor.constant == 1:
                    bags.borrowed[column + j].append(q)
                    bags.promised -= Counter([column + j])
                elif factor is not ZERO:
                    bags.deferred[column + j].append(_Product(column + j, q, factor))
            return
        # The first words of the modulus decide the block's next q. The block then stays while the rest stream past.
        self.block.append((column, q))
        self.multiply([(column, q)], range(1, min(self.width, len(self.words))))
        if len(self.block) == self.width or column + 1 == self.steps:
            self.multiply(self.block, range(self.width, len(self.words)))
            self.block = []

    def multiply(self, quotient: Sequence[tuple[int, Word]], indices: range) -> None:
        for j in indices:
            for column, q in quotient:
                if self.words[j] is not ZERO and column + j < self.bags.count:
                    self.bags.multiply(_Product(column + j, q, self.words[j]))
