"""Products by columns. MUL changes the carry, so each product joins a sum of three bytes at once, in five cycles.

A long product takes several passes. In each, a strip of one factor stays in registers and as many bytes of the other
slide past it: Gura et al.'s hybrid method, with the order of Hutter and Wenger's operand caching.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from ecgen.ir.values import words_for
from ecgen.targets.avr import karatsuba
from ecgen.targets.avr.code import AvrCode
from ecgen.targets.avr.streams import BLOCK, Carries, Stream
from ecgen.targets.loadstore.lower import chains
from ecgen.targets.loadstore.lower.chains import Lazy, at, force
from ecgen.targets.loadstore.lower.columns import Columns, Factors
from ecgen.targets.loadstore.lower.flags import ChainRows, FlagMethods
from ecgen.targets.loadstore.lower.methods import Terms, signed_digits
from ecgen.targets.loadstore.lower.rows import even_strips
from ecgen.targets.loadstore.plan import Plan
from ecgen.targets.loadstore.words import ZERO, Word

_SHORT = 2  # a factor of up to so many bytes needs no pass of its own
_SHORTEST_TRIANGLE = 6  # a shorter square gains nothing by doubling its cross products
_LONGEST_HELD_SQUARE = 17  # with a column's sum and what the last one carried, its bytes fill the registers
_SHORTEST_BLOCK = 4  # in a shorter one, the carries cost more than the sums


class _Pass:
    """Moves up through the columns that it has products for. It takes in their bags, and leaves one word in each."""

    def __init__(self, code: AvrCode, columns: Columns) -> None:
        self.code, self.columns = code, columns
        self.products: dict[int, list[tuple[Word, Word]]] = defaultdict(list)
        self.total: list[Word] = []
        self.bound = 0

    def plan(self, offset: int, x: Word, ys: Sequence[Word]) -> None:
        for column, y in enumerate(ys, offset):
            if x.bound and y.bound and column < self.columns.count:
                self.products[column].append((x, y))

    def add(self, column: int, x: Word, y: Word | None = None) -> None:
        if y is not None and 1 in (x.constant, y.constant):
            x, y = y if x.constant == 1 else x, None
        self.bound += x.bound * (1 if y is None else y.bound)
        if y is None and not self.total:
            self.total = [x]
            return
        room = self.columns.count - column
        kept = self.bound if words_for(self.bound, 8) <= room else (1 << 8 * room) - 1
        self.total = self.code.accumulated(self.total, kept, x, y)

    def gather(self, column: int) -> None:
        for word in self.columns.bags.pop(column, []):  # first, while the sum is short
            self.add(column, force(word))
        for x, y in self.products.pop(column, []):
            self.add(column, x, y)

    def shift_out(self) -> Word:
        lowest, self.total, self.bound = at(self.total, 0), self.total[1:], self.bound >> 8
        return lowest

    def finish(self, start: int | None = None) -> None:
        column = min(self.products, default=0) if start is None else start
        while self.products:
            self.gather(column)
            self.columns.add(column, [self.shift_out()])
            column += 1
        self.columns.add(column, self.total)


class AvrMethods(FlagMethods):
    code: AvrCode
    selected_at_once = 8

    def __init__(self, code: AvrCode) -> None:
        super().__init__(code, ChainRows(code, lambda x, y: code.accumulated([], x.bound * y.bound, x, y)))

    def add_products(self, columns: Columns, products: Sequence[Factors], plan: Plan) -> list[Word]:
        self._last_pass(columns, products, plan).finish()
        return columns.summed()

    def _last_pass(self, columns: Columns, products: Sequence[Factors], plan: Plan) -> _Pass:
        """Adds the long products, and plans a pass for what is left."""
        last = _Pass(self.code, columns)
        for factors in products:
            if self._is_halved(factors) or self._is_short_square(factors):
                columns.add(factors.offset, self._product(factors, plan))
                continue
            xs, ys = self.rows.oriented(factors)
            if factors.square and len(xs) >= _SHORTEST_TRIANGLE:
                self._add_square(columns, factors, plan.width)
                continue
            for strip in even_strips(len(xs), plan.width) if xs else ():
                each = last if len(xs) <= _SHORT else _Pass(self.code, columns)
                for i in strip:
                    each.plan(factors.offset + i, xs[i], ys)
                if each is not last:
                    each.finish()
        return last

    @staticmethod
    def _is_short_square(factors: Factors) -> bool:
        return factors.square and _SHORTEST_TRIANGLE <= len(factors.xs) <= _LONGEST_HELD_SQUARE

    def _is_halved(self, factors: Factors) -> bool:
        """A square whose bytes all fit in registers gains nothing by that."""
        return bool(factors.halvings) and len(factors.xs) > 1 and not self._is_short_square(factors)

    def _lazy_product(self, carries: Carries, factors: Factors, plan: Plan) -> Sequence[Lazy]:
        """Without its offset. Only chains that share these `carries` may run until its last word is computed."""
        xs, ys = factors.xs, factors.ys
        if self._is_short_square(factors):
            return self._square_by_columns(xs)
        columns = self.columns(words_for(self.code.bound_of(xs) * self.code.bound_of(ys), 8))
        if not self._is_halved(factors):
            return self.add_products(columns, [replace(factors, offset=0)], plan)
        if len(xs) % 2 == 0:
            return karatsuba.product(carries, factors, partial(self._product, plan=plan))
        # An odd byte gets rows of its own.
        columns.add(0, self._product(replace(factors, xs=xs[:-1], ys=ys[:-1]), plan))
        top = len(xs) - 1
        return self.add_products(columns, [Factors(xs[top:], ys, top), Factors(ys[top:], xs[:top], top)], plan)

    def _product(self, factors: Factors, plan: Plan) -> list[Word]:
        words = [force(word) for word in self._lazy_product(Carries(self.code), factors, plan)]
        return chains.trimmed(self.code, words, self.code.bound_of(factors.xs) * self.code.bound_of(factors.ys))

    def _square_by_columns(self, xs: Sequence[Word]) -> list[Word]:
        """Each column's cross products are summed and doubled by themselves, so nothing but the result is stored."""
        code, words = self.code, []
        running = _Pass(code, self.columns(2 * len(xs)))
        for column in range(2 * len(xs)):
            cross = _Pass(code, running.columns)
            for i in range(max(0, column - len(xs) + 1), (column + 1) // 2):
                cross.add(column, xs[i], xs[column - i])
            if cross.total:
                running.bound += 2 * cross.bound
                length = min(words_for(running.bound, 8), 2 * len(xs) - column)
                doubled = chains.add(code, cross.total, cross.total, length)
                running.total = chains.add(code, doubled, running.total, length)
            if column % 2 == 0:
                running.add(column, xs[column // 2], xs[column // 2])
            words.append(running.shift_out())
        return words

    def _add_square(self, columns: Columns, factors: Factors, width: int) -> None:
        xs, crossed = factors.xs, columns.fresh(min(2 * len(factors.xs), columns.count))
        for strip in even_strips(len(xs) - 1, width):
            each = _Pass(self.code, crossed)
            for i in strip:
                each.plan(2 * i + 1, xs[i], xs[i + 1 :])
            each.finish()
        columns.add_all([(factors.offset, crossed.summed())] * 2)
        diagonal = _Pass(self.code, columns)
        for i, x in enumerate(xs):
            diagonal.plan(factors.offset + 2 * i, x, [x])
        diagonal.finish()

    def montgomery(self, terms: Terms, modulus: int, steps: int, result_words: int, plan: Plan) -> list[Word]:
        """A pass finds a strip of q as it goes. For a modulus of -1 mod 256, q (modulus + 1) takes the place of q."""
        digits = signed_digits(modulus + 1, 8)
        if digits and min(steps, *digits) >= _SHORTEST_BLOCK:
            return self._montgomery_by_sums(terms, digits, steps, steps + result_words, plan)
        code, inverse = self.code, -pow(modulus, -1, 256) % 256
        lowest, *upper = code.constants(modulus + (inverse == 1))
        columns = self.columns_of(terms.added, steps + result_words)
        each = self._last_pass(columns, terms.products, plan)
        is_sparse = sum(word is not ZERO for word in upper) <= plan.width
        for strip in even_strips(steps, steps if is_sparse else plan.width):
            for column in strip:
                each.gather(column)
                q = at(each.total, 0)
                if inverse != 1 and q is not ZERO:
                    q = code.multiply(q, code.constant(inverse))
                    each.add(column, q, lowest)
                each.shift_out()
                each.plan(column + 1, q, upper)
            each.finish(strip.stop)
            each = _Pass(code, columns)
        return columns.summed()[steps:]

    def _montgomery_by_sums(
        self, terms: Terms, digits: Mapping[int, int], steps: int, count: int, plan: Plan
    ) -> list[Word]:
        """The digits of modulus + 1 are each 1 or -1. So q is the sum's own low bytes, which join it higher up."""
        carries, added, taken = Carries(self.code), self.columns_of(terms.added, count), self.columns(count)
        for factors in terms.products[1:]:
            added.add(factors.offset, self._product(factors, plan))
        for factors in terms.products[:1]:
            added.add(factors.offset, self._lazy_product(carries, factors, plan))
        self.code.note("Montgomery's reduction by sums, a block at a time")
        stream = Stream(carries, added, taken, min(BLOCK, *digits))
        for position, digit in digits.items():
            (added if digit > 0 else taken).add(position, stream.words[:steps])
        return [force(word) for word in stream.words][steps:]
