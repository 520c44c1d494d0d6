"""Long additions and subtractions as loops, where bytes matter more than cycles. DEC and BRNE leave the carry alone."""

from collections.abc import Sequence

from ecgen.targets.avr.methods import AvrMethods
from ecgen.targets.loadstore.lower.chains import at
from ecgen.targets.loadstore.lower.methods import Terms
from ecgen.targets.loadstore.plan import Plan
from ecgen.targets.loadstore.words import STACK, ZERO, Cell, Instruction, Word

_SHORTEST_LOOP, _LONGEST_LOOP = 12, 255


class SmallMethods(AvrMethods):
    def total(self, terms: Terms, count: int, plan: Plan) -> list[Word]:
        if not terms.products and not terms.subtracted and [offset for offset, _ in terms.added] == [0, 0]:
            (_, xs), (_, ys) = terms.added
            if looped := self._looped("adc", xs, ys, count):
                return looped
        return super().total(terms, count, plan)

    def conditional_subtract(self, xs: Sequence[Word], modulus: int, count: int, plan: Plan) -> list[Word]:
        difference = self._looped("sbc", xs, modulus, len(xs))
        return self._mended(difference, modulus, count) or super().conditional_subtract(xs, modulus, count, plan)

    def modular_difference(self, xs: Sequence[Word], ys: Sequence[Word], modulus: int, count: int) -> list[Word]:
        difference = self._looped("sbc", xs, ys, max(count, len(ys)))
        return self._mended(difference, modulus, count) or super().modular_difference(xs, ys, modulus, count)

    def _mended(self, difference: list[Word], modulus: int, count: int) -> list[Word]:
        """Adds the modulus if the subtraction just made has borrowed."""
        if not difference:
            return []
        if min(count, len(self.code.constants(modulus))) < _SHORTEST_LOOP:
            return self._add_back(difference, self.code.constants(modulus), count)
        return self._looped("adc", difference, modulus, count, self.code.borrow_mask(ZERO))

    def _run(self, words: Sequence[Word]) -> int:
        """How many of the first words lie side by side in memory."""
        first = at(words, 0).home
        for i, word in enumerate(words):
            if first is None or not self.code.is_at_home(word) or word.home != Cell(first.base, first.offset + i):
                return i
        return len(words)

    def _looped(
        self, op: str, xs: Sequence[Word], y: Sequence[Word] | int, count: int, mask: Word | None = None
    ) -> list[Word]:
        """x + y or x - y, in the frame; nothing if they do not suit a loop. With a mask, y is masked and x replaced."""
        code, ys = self.code, self.code.constants(y) if isinstance(y, int) else y
        x_run = count if all(x is ZERO for x in xs) else self._run(xs)
        length = min(count, x_run, len(ys) if isinstance(y, int) else self._run(ys), _LONGEST_LOOP)
        if length < _SHORTEST_LOOP:
            return []
        x, nowhere = at(xs, 0).home, Cell(STACK, 0)
        other = nowhere if isinstance(y, int) else ys[0].home or nowhere
        start = x.offset if mask and x else code.reserve(length)
        y_place = f"ecgen_{code.table_of(y).symbol}" if isinstance(y, int) else other.offset
        suffix = f"{op} {length} {start} {x.offset if x else 'zero'} {y_place}"
        sources = ((x or nowhere).base, other.base, *([mask] if mask else []))
        code.emit(Instruction("stream", (), sources, suffix, sets_flags=True))
        words = [code.at_home(Cell(STACK, start + i), (STACK, start + i), code.ones, "") for i in range(length)]
        chain = code.chain()
        chain.carrying = True
        for i in range(length, count):
            addend = code.masked(at(ys, i), mask) if mask else at(ys, i)
            words.append((chain.add if op == "adc" else chain.subtract)(at(xs, i), addend))
        return words
