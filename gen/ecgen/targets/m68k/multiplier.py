"""MULU in constant total time.

MULU takes 38 cycles, and 2 more for each set bit of its source. So every secret source serves as often as its
complement does, and their set bits add up to a constant. The complement's products are not wasted, since
x * y = 0xFFFF * y - ~x * y; only a source that serves an odd number of times costs an idle MULU.
Where the kernel itself uses a value as often as its complement, nothing is left to do.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from ecgen.targets.m68k.code import Code
from ecgen.targets.m68k.instructions import WORD, Cell, Datum
from ecgen.targets.m68k.terms import Digit, Product, Terms

_IDLE_CYCLES, _SOURCE_CYCLES, _CORRECTION_CYCLES = 55, 20, 20


def corrections(products: Iterable[Product]) -> Counter[tuple[Digit, int]]:
    """0xFFFF times the other digit of each complemented product, by digit and column. Along a row most cancel."""
    found: Counter[tuple[Digit, int]] = Counter()
    for product in products:
        if product.complemented:
            found[product.other, product.column + 1] += product.times
            found[product.other, product.column] -= product.times
    return found


def _turn(product: Product) -> None:
    product.source, product.other = product.other, product.source


def _balance(sums: Sequence[Terms]) -> int:
    """Complements the later half of each source's products, and estimates the overhead."""
    products = [product for terms in sums for product in terms.products]
    uses = Counter(product.source for product in products)
    seen: Counter[Digit] = Counter()
    for product in products:
        product.complemented = 2 * seen[product.source] >= uses[product.source]
        seen[product.source] += 1
    additions = sum(abs(n) for terms in sums if not terms.narrow for n in corrections(terms.products).values())
    idle = sum(count % 2 for count in uses.values())
    return idle * _IDLE_CYCLES + len(uses) * _SOURCE_CYCLES + additions * _CORRECTION_CYCLES


def _pair_odd_sources(products: Sequence[Product]) -> None:
    """Turning a product of two sources that each serve an odd number of times saves two idle multiplications."""
    uses = Counter(product.source for product in products)
    for product in products:
        if product.source != product.other and uses[product.source] % 2 and uses[product.other] % 2:
            uses[product.source] -= 1
            uses[product.other] += 1
            _turn(product)


def mark_pairs(sums: Iterable[Terms], complements: Iterable[tuple[Digit, Digit]]) -> None:
    products = [product for terms in sums for product in terms.products]
    uses = Counter(product.source for product in products)
    paired = {digit for pair in complements if uses[pair[0]] == uses[pair[1]] for digit in pair}
    for product in products:
        product.paired = product.source in paired


class Multiplier:
    """Serves the products of one block of operations, each once."""

    def __init__(self, code: Code, sums: Sequence[Terms], fetch: Callable[[Digit], Datum], constant_time: bool) -> None:
        self.code, self.fetch, self.constant_time = code, fetch, constant_time
        sums = [replace(terms, products=[each for each in terms.products if not each.paired]) for terms in sums]
        sums = [terms for terms in sums if terms.products]
        products = [product for terms in sums for product in terms.products]
        if constant_time:
            self._choose_sources(sums, products)
            if all(terms.narrow for terms in sums):
                _pair_odd_sources(products)
            _balance(sums)
        self.uses = Counter(product.source for product in products)
        self.remaining = self.uses.copy()
        self.held: dict[Digit, tuple[Datum, bool]] = {}

    @staticmethod
    def _choose_sources(sums: Sequence[Terms], products: Sequence[Product]) -> None:
        as_written = _balance(sums)
        for product in products:
            _turn(product)
        if _balance(sums) >= as_written:
            for product in products:
                _turn(product)

    def multiply(self, product: Product, target: Cell) -> None:
        """The target becomes other * source, or other * ~source."""
        code, source = self.code, product.source
        if product.paired:
            code.emit("move", WORD, self.fetch(product.other), target)
            code.multiply(self.fetch(source), target, source.bound.bit_length())
            return
        form = self._form(source, product.complemented)
        code.emit("move", WORD, self.fetch(product.other), target)
        code.multiply(form, target)
        self.remaining[source] -= 1
        if self.constant_time and not self.remaining[source] and self.uses[source] % 2:
            idle = code.copy(self._form(source, True), WORD)
            code.multiply(idle, idle)

    def _form(self, source: Digit, complemented: bool) -> Datum:
        datum, is_complement = self.held.get(source) or (self.fetch(source), False)
        if is_complement != complemented:
            datum = self.code.copy(datum, WORD)
            self.code.emit("not", WORD, None, datum)
        self.held[source] = datum, complemented
        return datum
