"""Long sums, a block of bytes at a time.

A chain over a whole long number would send its result through memory before the next chain reads it. Here each chain
stops after a block and lets the next one at the same bytes, while its carry waits in a register.
"""

from functools import partial

from ecgen.targets.avr.code import AvrCode
from ecgen.targets.loadstore.lower.chains import Lazy, force
from ecgen.targets.loadstore.lower.columns import Columns
from ecgen.targets.loadstore.lower.flags import FlagChain
from ecgen.targets.loadstore.words import ZERO, Word

BLOCK = 8


class Carries:
    """Shares the flag among chains. From the first `hand_to` until they are all done, nothing else may change it."""

    def __init__(self, code: AvrCode) -> None:
        self.code = code
        self._owner: FlagChain | None = None
        self._waiting: dict[FlagChain, Word] = {}

    def hand_to(self, chain: FlagChain) -> None:
        if chain is self._owner:
            return
        if self._owner and self._owner.carrying:
            self._waiting[self._owner] = self.code.borrow_mask(ZERO)
        if chain in self._waiting:
            self.code.set_carry(self._waiting.pop(chain))
        self._owner = chain


class Stream:
    """`added` less `taken`, modulo their columns. A block is computed when one of its words is first needed.

    So a word in a bag may be one of another stream, or one of this stream from at least `block` columns below.
    """

    def __init__(self, carries: Carries, added: Columns, taken: Columns, block: int = BLOCK) -> None:
        self._carries, self._columns, self._block = carries, (added, taken), block
        self._chains: tuple[list[FlagChain], list[FlagChain]] = ([], [])
        self._done: list[Word] = []
        self.words: list[Lazy] = [partial(self._word, column) for column in range(added.count)]

    def _word(self, column: int) -> Word:
        while len(self._done) <= column:
            self._done += self._next_block()
        return self._done[column]

    def _next_block(self) -> list[Word]:
        block = range(len(self._done), min(len(self._done) + self._block, len(self.words)))
        total = [ZERO] * len(block)
        for subtracts, (columns, chains) in enumerate(zip(self._columns, self._chains, strict=True)):
            bags = [columns.bags.pop(column, []) for column in block]
            chains += [self._carries.code.chain() for _ in range(max(map(len, bags)) - len(chains))]
            for chain in chains:
                step = chain.subtract if subtracts else chain.add
                for i, bag in enumerate(bags):
                    word = force(bag.pop(0)) if bag else ZERO  # which may take the flag for a stream of its own
                    if chain.carrying or (word is not ZERO and (subtracts or total[i] is not ZERO)):
                        self._carries.hand_to(chain)
                    total[i] = step(total[i], word)
        return total
