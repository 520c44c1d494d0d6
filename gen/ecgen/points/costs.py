"""What each point operation costs, in cycles. A formula's cost is counted from its C; the code between is estimated."""

from functools import cached_property

from ecgen.model.curve import Curve
from ecgen.points.combs import Comb
from ecgen.points.context import RuntimeContext
from ecgen.points.coordinates import Coordinates

# The routines that the target does not price, in additions.
_IN_ADDITIONS = {
    "fe_sub": 1,
    "fe_neg": 1,
    "fe_half": 1,
    "fe_copy": 0.5,
    "fe_load": 0.5,
    "fe_select": 0.75,
    "fe_swap": 1,
}
_SQUARES_MARGIN = 0.5  # additions: the variant with squares is the longer code, so it must win by this much
_PAIRED_SHARE = 0.62  # of the time of two formulas in turn, as measured on Zen 5
_SCANNED_BYTES_A_CYCLE = 24  # by AVX2, from the second-level cache


class Costs:
    def __init__(self, context: RuntimeContext, curve: Curve, coordinates: Coordinates) -> None:
        self.context, self.curve, self.coordinates = context, curve, coordinates
        self._formulas: dict[str, float] = {}

    def of(self, mul: float = 0, sqr: float = 0, add: float = 0, inv: float = 0) -> float:
        unit = self.context.costs
        return mul * unit["fe_mul"] + sqr * unit["fe_sqr"] + add * unit["fe_add"] + inv * unit["fe_inv"]

    @property
    def formula_files(self) -> tuple[str, ...]:
        """Their stems in runtime/formulas, in the order of reading."""
        stems = self.curve.shape.formula_file, self.coordinates.formula_file, *self.coordinates.companions
        return tuple(dict.fromkeys(stems))

    def _count(self, formula: str, with_squares: bool) -> float:
        shape, cofactor, unit = self.curve.shape, self.curve.cofactor, self.context.costs
        macros = shape.macros(cofactor) | self.coordinates.macros(with_squares)
        return sum(
            times * (unit[routine] if routine in unit else self.of(add=_IN_ADDITIONS[routine]))
            for routine, times in self.context.count_calls(self.formula_files, macros, formula).items()
        )

    @cached_property
    def prefers_squares(self) -> bool:
        if not self.coordinates.offers_squares:
            return False
        gain = self._count("add_affine", with_squares=False) - self._count("add_affine", with_squares=True)
        return gain > self.of(add=_SQUARES_MARGIN)

    def formula(self, name: str) -> float:
        """One call of a formula of the shape or of the coordinates."""
        if name not in self._formulas:
            self._formulas[name] = self._count(name, self.prefers_squares)
        return self._formulas[name]

    def doublings(self, count: float) -> float:
        """Of one run."""
        cost = count * self.formula("double")
        if self.coordinates.needs_weight:
            afresh = min(count, 1) if self.coordinates.keeps_weight else count
            cost += afresh * self.formula("weigh") + (count - afresh) * self.formula("reweigh")
        return cost

    @cached_property
    def addition(self) -> float:
        """Of an affine point, with fetching it and choosing its sign."""
        return self.formula("add_affine") + self.of(add=3)

    def comb_additions(self, comb: Comb) -> float:
        """All of them, with fetching the entries and choosing their signs."""
        each = self.formula("add_niels") + self.of(add=2) if comb.niels else self.addition
        return comb.additions * each - comb.couples * self.spared_by_couple

    def comb_scans(self, comb: Comb) -> float:
        return (comb.additions + 1) * self.scan(comb.block_entries) * comb.entry_elements / 2

    @property
    def _may_couple(self) -> bool:
        """It takes more code and two more registers, for which a small build has no room, nor an 8-bit machine that
        does not verify."""
        options = self.context.options
        has_room = not options.looped and (self.context.word_bits > 8 or "verify" in options.parts)
        return self.coordinates.offers_couple and has_room

    @cached_property
    def spared_by_couple(self) -> float:
        """By summing two entries of a comb first. Beside the handshake, 8-bit code has no room for another addition."""
        if not self._may_couple or (self.context.word_bits == 8 and "handshake" in self.context.options.parts):
            return 0
        coupled = self.formula("couple") + self.formula("add_chudnovsky") + self.of(add=1)
        return max(0, 2 * self.formula("add_affine") - coupled)

    @cached_property
    def spared_by_affine_couple(self) -> float:
        """The same with an inversion, so that the sum has no z and can take a further entry."""
        if not self._may_couple:
            return 0
        return max(0, self.formula("add_affine") - self.formula("couple_affine") - self.of(add=1))

    @cached_property
    def table_addition(self) -> float:
        """The same for an entry made at run time."""
        fetching = 5 if self.coordinates.entries_keep_z else 3
        return self.formula(self.coordinates.entry_addition) + self.of(add=fetching)

    @property
    def guard(self) -> float:
        """What it takes more to make an addition right for every pair of points."""
        return self.doublings(1) + self.of(add=12)

    @property
    def spared_by_double_add(self) -> float:
        """By making 2p + q one formula. A small build or machine has no room for it."""
        if not self.coordinates.offers_double_add or self.context.options.looped or self.context.word_bits < 32:
            return 0
        apart = self.doublings(2) - self.doublings(1) + self.formula("add_affine")
        return max(0, apart - self.formula("double_add_affine") - self.of(add=1))

    @property
    def can_pair(self) -> bool:
        """Whether a product may be made as two sums side by side, which an addition with a z then joins."""
        scans = not self.context.options.may_index_by_secret
        return self.context.pairs_formulas and self.coordinates.seed_has_z and scans

    def spared_by_pairing(self, work: float) -> float:
        """Of formulas that cost this much one at a time."""
        return work * (1 - _PAIRED_SHARE) - self.formula("add_chudnovsky")

    @property
    def splitting(self) -> float:
        """Finding a scalar's halves: eight products mod n, and conversions to bytes and back."""
        return self.of(mul=20, add=40)

    @property
    def recoding(self) -> float:
        """Finding a scalar's non-adjacent form."""
        return self.of(add=self.curve.order.bit_length() / 4)

    @property
    def can_shorten(self) -> bool:
        """It takes a second table, for which the narrow machines lack the RAM, and half a scalar must exceed a word."""
        word_bits = self.context.word_bits
        return word_bits >= 32 and self.context.core.multiplies_words and self.curve.order.bit_length() > 3 * word_bits

    @property
    def shortening(self) -> float:
        """Half of Euclid's algorithm on two scalars, in C."""
        return self.of(mul=8, add=self.curve.order.bit_length())

    def normalization(self, points: int = 1) -> float:
        """Montgomery's trick shares one inversion, for three products a point."""
        if not self.coordinates.projective:
            return 0
        return self.of(inv=1) + points * (self.formula("unscale") + self.of(mul=3, add=3))

    @property
    def entering(self) -> float:
        """Bringing x and y to the form that a table is made from."""
        if self.coordinates.seed_has_z:
            return self.formula("to_seed_form")
        return self.formula("to_table_form") if self.coordinates.holds_slope else 0

    def table(self, count: int, additions: int) -> float:
        """Making one at run time, its doublings aside."""
        cost = self.entering + additions * (self.table_addition if self.coordinates.seed_has_z else self.addition)
        if not self.coordinates.entries_keep_z:
            return cost + self.normalization(count)
        powers_of_z = self.of(mul=1, sqr=1) if "zzz" in self.coordinates.entry else 0
        return cost + count * powers_of_z

    def odd_multiples(self, count: int) -> float:
        if self.coordinates.offers_co_z:
            additions = (count - 1) * (self.formula("add_co_z") + self.of(add=4))  # with storing and finishing it
            return self.doublings(1) + self.formula("share_z") + additions + self.table(count, 0)
        return count // 2 * self.doublings(1) + self.table(count, count - 1)

    def table_scan(self, entries: int) -> float:
        """Reading, by a secret index, an entry made at run time."""
        if not self.coordinates.entries_keep_z:
            return self.scan(entries)
        # Two scans read a pair of registers each, and a fifth register is selected entry by entry.
        left_over = max(0, len(self.coordinates.entry) - 4)
        return 2 * self._whole_scan(entries) + left_over * entries * self.of(add=1)

    def scan(self, entries: int) -> float:
        """Reading x and y by a secret index."""
        return 0 if self.context.options.may_index_by_secret else self._whole_scan(entries)

    def _whole_scan(self, entries: int) -> float:
        if self.context.core.x86_vectors:
            return entries * 2 * self.context.fe.bytes / _SCANNED_BYTES_A_CYCLE
        return entries * self.of(add=1.5)

    @property
    def ladder_by_address(self) -> bool:
        """A fused rung, swaps and all, beats a step that is told its addresses."""
        options = self.context.options
        if self.curve.has_clamped_keys:  # Montgomery's rung swaps nothing
            return False
        return options.may_index_by_secret and (options.values.get("fuse") != "yes" or options.looped)

    @property
    def ladder(self) -> float:
        swaps = 0 if self.ladder_by_address else self.of(add=2.5)
        steps = (self.curve.order.bit_length() - 1) * (self.formula("ladder_step") + swaps)
        return self.formula("ladder_start") + steps + self.formula("ladder_recover")
