"""The limb operations that AArch64 does in its own way: by CSEL, by PMULL, and with few multiplies."""

from collections.abc import Sequence

from ecgen.ir.values import signed_powers, words_for
from ecgen.targets.aarch64 import divsteps
from ecgen.targets.aarch64.code import HALF, Aarch64Code
from ecgen.targets.loadstore.lower import chains, planes
from ecgen.targets.loadstore.lower.chains import at
from ecgen.targets.loadstore.lower.columns import Columns, Factors
from ecgen.targets.loadstore.lower.flags import ChainRows, FlagMethods
from ecgen.targets.loadstore.lower.methods import Terms
from ecgen.targets.loadstore.plan import Plan
from ecgen.targets.loadstore.words import ZERO, Instruction, Word

_LONGEST_WINDOW = 9  # beside a row's products, some of which a sparse modulus lacks
_MOST_WORDS_IN_HALVES = 4  # of each factor, so that the registers hold their halves
# Vector registers are used only within one product, so they need no allocator. No caller expects these to be kept.
_TILE_WORDS, _FIRST_X, _FIRST_Y = 8, 16, 24


class Aarch64Methods(FlagMethods):
    code: Aarch64Code
    selected_at_once = 4

    def __init__(self, code: Aarch64Code, *, has_pmull: bool) -> None:
        super().__init__(code, ChainRows(code, code.product))
        self.has_pmull = has_pmull

    def montgomery(self, terms: Terms, modulus: int, steps: int, result_words: int, plan: Plan) -> list[Word]:
        if (modulus + 1) % 2**64 or not steps <= words_for(modulus, 64) <= _LONGEST_WINDOW:
            return super().montgomery(terms, modulus, steps, result_words, plan)
        count = steps + result_words
        return self.rows.reduce_without_inverse(self.positive_part(terms, count, plan), modulus, steps, count)

    def add_products(self, columns: Columns, products: Sequence[Factors], plan: Plan) -> list[Word]:
        if not all(len(f.xs) == len(f.ys) == 1 and f.offset == 0 for f in products):
            return super().add_products(columns, products, plan)
        code, words = self.code, columns.summed()
        for factors in products:
            x, y = factors.xs[0], factors.ys[0]
            if columns.count == 1:
                words = [code.multiply(x, y, at(words, 0))]
            else:
                words = chains.add(code, words, code.product(x, y), columns.count)
        return words

    def schoolbook(self, columns: Columns, factors: Factors, plan: Plan) -> None:
        factor = factors.ys[0].constant if len(factors.ys) == 1 else None
        if factor and factor <= HALF and len(signed_powers(factor)) > 2 and len(factors.xs) <= _LONGEST_WINDOW:
            columns.add(factors.offset, planes.product(self.code, factors, self.code.multiply_halves))
        else:
            super().schoolbook(columns, factors, plan)

    def short_product(self, factors: Factors, plan: Plan) -> list[Word]:
        """On the Neoverse N1 and its kin, four products of halves keep the multiplier 4 cycles, and MUL and UMULH 7."""
        if len(factors.xs) > _MOST_WORDS_IN_HALVES:
            return super().short_product(factors, plan)
        return planes.product(self.code, factors, self.code.multiply_halves)

    def conditional_subtract(self, xs: Sequence[Word], modulus: int, count: int, plan: Plan) -> list[Word]:
        if not plan.select:
            return super().conditional_subtract(xs, modulus, count, plan)
        difference = chains.subtract(self.code, xs, self.code.constants(modulus), len(xs))
        return [self.code.instruction("csel", d, x, "cs") for x, d in zip(xs[:count], difference, strict=False)]

    def select(self, flag: Word, pairs: Sequence[tuple[Word, Word]]) -> list[Word]:
        if flag.constant is not None:
            return [pair[flag.constant] for pair in pairs]
        self.code.instruction("tst", flag, "#1", flags=True)
        return [x if x is y else self.code.instruction("csel", y, x, "ne") for x, y in pairs]

    def divsteps(self, zeta: list[Word], f: Word, g: Word, steps: int, looped: bool) -> list[Word]:
        if looped or steps % 2:
            return super().divsteps(zeta, f, g, steps, looped)
        return divsteps.batch(self.code, zeta[0], f, g, steps)

    def carryless(self, xs: Sequence[Word], ys: Sequence[Word], method: str, looped: bool) -> list[Word]:
        if method != "native":
            return super().carryless(xs, ys, method, looped)
        total = [ZERO] * (len(xs) + len(ys))
        for i in range(0, len(xs), _TILE_WORDS):
            lefts = self._to_vectors(xs[i : i + _TILE_WORDS], _FIRST_X)
            for j in range(0, len(ys), _TILE_WORDS):
                rights = self._to_vectors(ys[j : j + _TILE_WORDS], _FIRST_Y)
                for column in sorted({k + m for k in lefts for m in rights}):
                    pairs = [(left, rights[column - k]) for k, left in lefts.items() if column - k in rights]
                    for k, word in enumerate(self._sum_of_products(pairs), i + j + column):
                        total[k] = self.code.xor(total[k], word)
        return total

    def spread(self, x: Word) -> list[Word]:
        if not self.has_pmull or x is ZERO:
            return super().spread(x)
        self._to_vectors([x], _FIRST_X)
        return self._sum_of_products([(_FIRST_X, _FIRST_X)])

    def _to_vectors(self, words: Sequence[Word], first: int) -> dict[int, int]:
        """By its index, the vector register that each word is now in. Zeros are left out."""
        registers = {index: first + index for index, word in enumerate(words) if word is not ZERO}
        for index, register in registers.items():
            self.code.emit(Instruction("fmov", (), (words[index],), f"d{register}, {{}}"))
        return registers

    def _sum_of_products(self, pairs: Sequence[tuple[int, int]]) -> list[Word]:
        code = self.code
        for i, (left, right) in enumerate(pairs):
            code.emit(Instruction("pmull", suffix=f"v{min(i, 1)}.1q, v{left}.1d, v{right}.1d"))
            if i:
                code.emit(Instruction("eor", suffix="v0.16b, v0.16b, v1.16b"))
        return [code.instruction("fmov", "d0"), code.instruction("mov", "v0.d[1]")]
