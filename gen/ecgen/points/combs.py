"""The dimensions of a table of signed sums, and exactly which of its additions can be exceptional.

A scalar is a sum of `digits` powers of two, each with a sign. The top sign is plus, those from the order's top bit up
to it are minus, and the rest are free; or all are reversed.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

MOST_TEETH = 9  # an index is one byte


@dataclass(frozen=True)
class Comb:
    teeth: int
    blocks: int
    columns: int
    windowed: bool = False  # a window's teeth are adjacent; a comb's columns are
    niels: bool = False  # an entry is in Niels form, which spares its addition two products
    coupled: bool = False  # in a column, the entries of each two blocks are summed before they are added
    secretly_summed: int = 0  # for a secret scalar, the entries of this many blocks are, if it is not 0
    ends_alone: bool = False  # and the lowest digit's entry is added last, by itself, which may need no guard

    @property
    def entry_elements(self) -> int:
        return 3 if self.niels else 2

    @property
    def elements(self) -> int:
        return self.entries * self.entry_elements

    @property
    def digits(self) -> int:
        return self.teeth * self.blocks * self.columns

    @property
    def block_entries(self) -> int:
        return 1 << (self.teeth - 1)

    @property
    def entries(self) -> int:
        return self.blocks * self.block_entries

    @property
    def additions(self) -> int:
        return self.blocks * self.columns - 1

    @property
    def couples(self) -> int:
        return self.blocks // 2 * self.columns if self.coupled else 0

    @property
    def term_blocks(self) -> int:
        """How many blocks' entries make one term of the sum, for a secret scalar."""
        return self.secretly_summed or 1 + self.coupled

    @property
    def tooth_stride(self) -> int:
        return 1 if self.windowed else self.columns

    @property
    def column_stride(self) -> int:
        return self.teeth if self.windowed else 1

    @property
    def last_column(self) -> int:
        """Its lowest digit."""
        return (self.columns - 1) * self.column_stride

    def tooth_weights(self) -> list[int]:
        """Of the first block."""
        return [1 << (tooth * self.tooth_stride) for tooth in range(self.teeth)]

    def is_finite(self, order: int) -> bool:
        """Whether no entry is infinity, nor any sum on the way to the first."""
        *lower, top = self.tooth_weights()
        sums = [top]
        for weight in lower:
            sums = [total + sign * weight for total in sums for sign in (1, -1)]
        return all(total % order for total in (*sums, *accumulate(lower)))

    def can_pair(self, order: int) -> bool:
        """Whether the lower blocks and the upper each have so few digits that no sum of theirs reaches the order."""
        upper_digits = -(-self.blocks // 2) * self.teeth * self.columns
        return self.blocks > 1 and 1 << upper_digits <= order

    def can_couple(self, order: int) -> bool:
        """Whether the entries of neighbouring blocks always differ in x. Their sum and difference are a power of two
        times an odd number, which must be below the order."""
        return self.blocks > 1 and sum(self.tooth_weights()) * (1 + 2 ** (self.teeth * self.columns)) < order

    def _terms(self) -> list[list[int]]:
        """In the order of adding, each term's entries, as masks of their digits."""
        entries = [sum(self.tooth_weights()) << (block * self.teeth * self.columns) for block in range(self.blocks)]
        terms = []
        for column in reversed(range(self.columns)):
            shifted = [entry << (column * self.column_stride) for entry in entries]
            first = int(self.ends_alone and column == 0)
            terms += [
                shifted[block : block + self.term_blocks] for block in range(first, self.blocks, self.term_blocks)
            ]
        return [*terms, entries[:1]] if self.ends_alone else terms

    @property
    def terms(self) -> int:
        return len(self._terms())

    def terms_are_plain(self, order: int) -> bool:
        """Whether no scalar makes an addition within a term meet an equal x."""
        return not any(
            self._can_cancel(sum(term[:count]), term[count], sign, order)
            for term in self._terms()
            for count in range(1, len(term))
            for sign in (1, -1)
        )

    def guarded(self, order: int) -> int:
        """How many additions there are from the first that can meet an equal x to the end."""
        steps = [sum(term) for term in self._terms()]
        done = steps[0]
        for index, step in enumerate(steps[1:], 1):
            left = len(steps) - index
            # The last sum is the scalar itself, which is not zero.
            if self._can_cancel(done, step, -1, order) or (left > 1 and self._can_cancel(done, step, 1, order)):
                return left
            done |= step
        return 0

    def _can_cancel(self, done: int, step: int, sign: int, order: int) -> bool:
        """Whether the digits in the mask `done`, plus `sign` times those in `step`, can sum to 0 mod the order."""
        free_mask, top = (1 << (order.bit_length() - 1)) - 1, 1 << (self.digits - 1)

        def fixed(mask: int) -> int:
            return 2 * (mask & top) - (mask & ~free_mask)

        # The free digits sum to 2 * plus - free, where `plus` masks the positive ones. It is below n, so unique.
        free = (done | step) & free_mask
        half = pow(2, -1, order)
        plus = (free - fixed(done) - sign * fixed(step)) * half % order
        if plus & ~free:
            return False
        # Those signs must also be a scalar's, with the free digits that are still to come.
        positive = plus ^ (step & free) if sign < 0 else plus
        least = fixed(2 * top - 1) + 2 * positive - free_mask
        return least < order and least + 2 * (free_mask & ~free) > 0


def covering(bits: int, most_elements: int, windowed: bool, niels: bool = False) -> Iterator[Comb]:
    """For each number of teeth and of columns, the fewest blocks that cover the bits."""
    for teeth in range(1, min(MOST_TEETH, bits) + 1):
        steps = -(-bits // teeth)
        for columns in sorted({-(-steps // blocks) for blocks in range(1, steps + 1)}):
            comb = Comb(teeth, -(-steps // columns), columns, windowed, niels)
            if comb.elements <= most_elements:
                yield comb


def window(bits: int, teeth: int) -> Comb:
    return Comb(teeth, 1, -(-bits // teeth), windowed=True)
