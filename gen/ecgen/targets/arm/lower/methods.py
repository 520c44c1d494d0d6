"""The limb operations that ARM does in its own way: by its multipliers, by predication, and by the barrel shifter."""

from collections.abc import Sequence

from ecgen.ir.values import split_words
from ecgen.targets.arm.code import ArmCode
from ecgen.targets.arm.isa import FULL
from ecgen.targets.arm.lower import halves, umaal
from ecgen.targets.arm.lower.rows import LongRows
from ecgen.targets.loadstore.lower import carryless, chains, divsteps, planes
from ecgen.targets.loadstore.lower.chains import at
from ecgen.targets.loadstore.lower.columns import Columns, Factors
from ecgen.targets.loadstore.lower.divsteps import State
from ecgen.targets.loadstore.lower.flags import FlagMethods
from ecgen.targets.loadstore.lower.methods import Terms
from ecgen.targets.loadstore.lower.rows import WordRows
from ecgen.targets.loadstore.plan import Plan
from ecgen.targets.loadstore.words import ZERO, Instruction, Shifted, Word

_PRODUCTS_AT_ONCE = 2
_DIVSTEPS_A_PASS = 6


def _has_one_word_too_many(columns: Columns) -> bool:
    """Two long numbers and a word, which would take two carry chains. UMAAL adds three words at once."""
    heights = [len(columns.bags[column]) for column in range(columns.count)]
    return columns.count > 3 and heights[0] == 3 and set(heights[1:-1]) == {2}


class ArmMethods(FlagMethods):
    code: ArmCode

    def __init__(self, code: ArmCode) -> None:
        super().__init__(code, WordRows(code, code.multiply_add) if code.by_halves else LongRows(code))
        self.isa = code.isa
        self.columns_in_a_run = 3 if self.isa.narrow else 8
        if self.isa.narrow:
            self.selected_at_once = 1

    def montgomery(self, terms: Terms, modulus: int, steps: int, result_words: int, plan: Plan) -> list[Word]:
        if not self.isa.has_umaal:
            return super().montgomery(terms, modulus, steps, result_words, plan)
        columns = self.columns_of(terms.added, steps + result_words)
        return umaal.total(self.code, columns, terms.products, plan, modulus, steps)

    def least_montgomery(self, terms: Terms, modulus: int, steps: int, count: int, plan: Plan) -> list[Word]:
        """UMAAL's sum has room for a few more words. With -modulus among them, its top word is a mask."""
        code, columns = self.code, self.columns_of(terms.added, steps + count + 1)
        bias = [code.constant(word) for word in split_words(-modulus, 32, count + 1)]
        *words, mask = umaal.total(code, columns, terms.products, plan, modulus, steps, bias)
        return self.add_masked(words, code.constants(modulus), mask, count)

    def add_products(self, columns: Columns, products: Sequence[Factors], plan: Plan) -> list[Word]:
        count, has_umaal = columns.count, self.isa.has_umaal
        if products and all(len(f.xs) == len(f.ys) == 1 and f.offset == 0 for f in products):
            each_fits_a_word = all(f.xs[0].bound * f.ys[0].bound <= FULL for f in products)
            if (each_fits_a_word and (count == 1 or self.code.by_halves)) or (count <= 2 and has_umaal):
                return self._short_products(columns.summed(), products, count)
        if has_umaal and not products and _has_one_word_too_many(columns):
            return umaal.total(self.code, columns, [], plan)
        if not has_umaal or not products:
            return super().add_products(columns, products, plan)
        for start in range(0, len(products), _PRODUCTS_AT_ONCE):
            words = umaal.total(self.code, columns, products[start : start + _PRODUCTS_AT_ONCE], plan)
            columns = self.columns_of([(0, words)], count)
        return words

    def schoolbook(self, columns: Columns, factors: Factors, plan: Plan) -> None:
        if self.code.by_halves and min(len(factors.xs), len(factors.ys)) > 1:
            halves.multiply(self.code, columns, factors, plan.width)
        else:
            super().schoolbook(columns, factors, plan)

    def short_product(self, factors: Factors, plan: Plan) -> list[Word]:
        code = self.code
        if len(factors.xs) == 1:
            return code.product_of_halves(factors.xs[0], factors.ys[0])
        if len(factors.xs) > 2 or self.isa.narrow:
            return super().short_product(factors, plan)
        split = {word: [code.held(code.half(word, i)) for i in (0, 1)] for word in (*factors.xs, *factors.ys)}
        return planes.product(code, factors, lambda x, i, y, j: code.multiply_or_zero(split[x][i], split[y][j]))

    def reduction_width(self, plan: Plan) -> int:
        return plan.width if self.isa.narrow else max(plan.width, 4)

    def _short_products(self, words: list[Word], products: Sequence[Factors], count: int) -> list[Word]:
        """One-word factors, and a sum that a few registers hold."""
        code = self.code
        for factors in products:
            x, y = factors.xs[0], factors.ys[0]
            if count == 1:
                words = [self._multiply_short(x, y, at(words, 0))]
            elif code.by_halves:
                words = chains.add(code, words, [code.multiply(x, y)], count)
            else:
                op = "umlal" if code.bound_of(words) else "umull"
                words = list(code.multiply_long(op, x, y, at(words, 0), at(words, 1)))
        return words

    def _multiply_short(self, x: Word, y: Word, addend: Word) -> Word:
        code = self.code
        if y.constant is not None and y.constant.bit_count() == 1 and not self.isa.narrow:
            return code.chain().add(addend, Shifted(x, y.constant.bit_length() - 1))
        if not code.pads_factors or y.constant is not None:
            return code.multiply(x, y, addend)
        x, y = (y, x) if x.bound.bit_length() < y.bound.bit_length() else (x, y)
        bits = y.bound.bit_length()  # at most 16, as the product fits a word

        def padded() -> Word:
            """The mask changes nothing, but shows in the code itself how long the factor is."""
            short = code.and_(y, code.constant((1 << bits) - 1), y.bound)
            return short if bits <= 8 else code.or_(short, code.constant(1 << bits))

        product = code.multiply(x, code.once(("padded", y), padded), addend)
        return product if bits <= 8 else code.minus(product, Shifted(x, bits))

    def conditional_subtract(self, xs: Sequence[Word], modulus: int, count: int, plan: Plan) -> list[Word]:
        if not plan.select or self.isa.narrow:
            return super().conditional_subtract(xs, modulus, count, plan)
        difference = chains.subtract(self.code, xs, self.code.constants(modulus), len(xs))
        return [self.code.when("cs", "mov", x, d) for x, d in zip(xs[:count], difference, strict=False)]

    def masked_addend(self, constant: Word, mask: Word) -> Word | Shifted:
        ones = constant.bound.bit_length()
        if 0 < ones < 32 and constant.bound == (1 << ones) - 1 and not self.isa.narrow:
            return Shifted(mask, ones - 32)
        return super().masked_addend(constant, mask)

    def select(self, flag: Word, pairs: Sequence[tuple[Word, Word]]) -> list[Word]:
        if self.isa.narrow or all(x is ZERO for x, _ in pairs):
            return super().select(flag, pairs)
        self.code.test(flag, "#1")
        return [x if x is y else self.code.when("ne", "mov", x, y) for x, y in pairs]

    def carryless_by_bits(self, strip: list[Word], ys: Sequence[Word], looped: bool) -> list[Word]:
        """One ADC takes the sum's top bit into y, and y's top bit into the carry."""
        code, narrow = self.code, self.isa.narrow

        def step(total: list[Word], y: Word, operand: list[Word]) -> tuple[list[Word], Word]:
            total = [code.shift_by(total[-1], 1, flags=True), *total[:-1]]
            y = code.alu("adc", y, y, flags=True)
            if not narrow:
                return [code.when("cs", "eor", t, t, x) for t, x in zip(total, operand, strict=True)], y
            clear = code.borrow_mask(y)
            return [code.xor(t, code.alu("bic", x, clear)) for t, x in zip(total, strip, strict=True)], y

        return carryless.scan(code, len(strip), [] if narrow else strip, ys, 1, step, looped or narrow)

    def divsteps(self, zeta: list[Word], f: Word, g: Word, steps: int, looped: bool) -> list[Word]:
        if self.isa.narrow:
            return super().divsteps(zeta, f, g, steps, looped)
        return divsteps.batch(self.code, zeta, f, g, steps, self._predicated_step, 1 if looped else _DIVSTEPS_A_PASS)

    def _predicated_step(self, zetas: list[Word], upper: list[Word], lower: list[Word]) -> State:
        """The carry says that g is odd; the sign, that zeta is negative too, and the rows are exchanged."""
        code, (zeta,) = self.code, zetas
        code.emit(Instruction("tst", (), (zeta, lower[0]), "ror #1", sets_flags=True))
        zeta = code.when("mi", "mvn", zeta, zeta)
        upper = [code.when("mi", "rsb", x, x, ZERO) for x in upper]
        lower = [code.when("cs", "add", y, y, x) for x, y in zip(upper, lower, strict=True)]
        upper = [code.when("mi", "sub", x, y, x) for x, y in zip(upper, lower, strict=True)]
        return [zeta], upper, lower
