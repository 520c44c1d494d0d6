"""Chooses the coordinates and the method of each multiplication, by cost, in the same way for every shape."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import NoReturn

from ecgen.errors import UnfitError
from ecgen.model.curve import Curve
from ecgen.model.option import Options
from ecgen.points import combs
from ecgen.points.combs import Comb
from ecgen.points.context import RuntimeContext
from ecgen.points.coordinates import coordinates_for
from ecgen.points.costs import Costs
from ecgen.points.endomorphism import Endomorphism, endomorphism_of
from ecgen.points.koblitz import PAIRED_TEETH, Koblitz

_LEAST_ORDER = 5
_AUTO_TEETH = (2, 3, 4, 5)
_ODD_ENTRIES = (2, 4, 8, 16, 32, 64)  # a digit is one signed byte
_TABLE_HANDICAP = 1.01  # a table in RAM must beat the ladder, or a table of half its size, by this much
_TIE_BREAK = 1 / 1024  # cycles an entry: of two combs that are equally fast, the smaller wins
_PREPARED_WEIGHT = 0.25  # how much verify_prepared counts in the choice of coordinates
# By a curve's form, the values that each option may have beside `auto`, where those are not all.
_OFFERED: dict[str, dict[str, tuple[str, ...]]] = {
    "montgomery": {
        "coordinates": (),
        "any_point": ("ladder",),
        "window": (),
        "fixed_point": ("none",),
        "verification": (),
    },
    "edwards": {
        "coordinates": (),
        "any_point": ("window",),
        "fixed_point": ("comb", "window", "none"),
        "verification": ("naf", "bits"),
    },
}


@dataclass(frozen=True)
class Method:
    name: str
    cost: float
    teeth: int = 0  # of a table made at run time
    digits: int = 0  # of the recoded scalar, where no comb says so
    guarded: int = 0  # how many of the last additions may be exceptional
    comb: Comb | None = None
    fused: tuple[str, ...] = ()  # its own formulas that a target may fuse
    paired: bool = False  # it makes two sums side by side
    affine_terms: bool = False  # it sums a comb's entries by inversions
    split: Endomorphism | None = None  # which halves its scalars
    shortens: bool = False  # it multiplies EdDSA's equation by what makes the scalars of the key and of R half as long
    odd_entries: int = 0  # of a table in ROM of G's odd multiples, which it reads in place of the comb


@dataclass(frozen=True)
class Methods:
    costs: Costs
    koblitz: Koblitz | None
    any_point: Method
    fixed_point: Method
    verification: Method
    prepared: Method

    @property
    def double_adds(self) -> bool:
        return self.verification.name == "naf" and self.costs.spared_by_double_add > 0

    @property
    def couples(self) -> bool:
        """Whether any sum of a comb's entries has a z."""
        of_g, verifies = self.fixed_point.comb, "verify" in self.costs.context.options.parts
        if of_g and of_g.secretly_summed and not self.fixed_point.affine_terms:
            return True
        return any(comb and comb.coupled for comb in (of_g, self.prepared.comb if verifies else None))

    @property
    def fused(self) -> tuple[str, ...]:
        of_rfc_7748 = ("ladder_rung",) if self.costs.curve.has_clamped_keys else ()
        of_verifying = ("double_add_affine", "double_add_chudnovsky") if self.double_adds else ()
        of_combs = self.fixed_point.fused + (("couple", "add_chudnovsky") if self.couples else ())
        every = of_verifying + self.costs.coordinates.fused + self.any_point.fused + of_combs + of_rfc_7748
        return tuple(dict.fromkeys(every))

    def total(self, parts: frozenset[str]) -> float:
        cost = self.fixed_point.cost if parts & {"sign", "ecdh", "group"} else 0
        cost += self.any_point.cost if parts & {"ecdh", "group"} else 0
        return cost + (self.verification.cost + _PREPARED_WEIGHT * self.prepared.cost if "verify" in parts else 0)


def choose_methods(context: RuntimeContext, curve: Curve) -> Methods:
    options = context.options
    if curve.order < _LEAST_ORDER:
        raise UnfitError(f"the generator's order is {curve.order}; the point methods need {_LEAST_ORDER} or more")
    for key, offered in _OFFERED.get(curve.form, {}).items():
        if options[key] not in ("auto", *offered):
            choices = ", ".join(["auto", *offered])
            _refuse(options, key, f"does not suit a curve in {curve.form.title()} form; the choices are {choices}")
    systems = coordinates_for(curve.shape)
    if curve.form == "montgomery":
        none = Method("none", 0)
        return Methods(Costs(context, curve, systems[0]), None, Method("ladder", 0), none, none, none)
    if "group" in options.parts and curve.cofactor > 1 and curve.field.kind != "binary":
        # Their doubling does not cover a point of order two, which the subgroup's check may not branch on.
        if options["coordinates"] == "affine":
            _refuse(options, "coordinates", "does not suit the part group on this curve, which has a cofactor")
        systems = [system for system in systems if system.name != "affine"]
    if options["coordinates"] != "auto":
        systems = [system for system in systems if system.name == options["coordinates"]]
    elif options.looped:
        systems = systems[:1]
    plans = [_Chooser(Costs(context, curve, system)).choose() for system in systems]
    return min(plans, key=lambda plan: plan.total(options.parts))


def _refuse(options: Options, key: str, reason: str) -> NoReturn:
    origin = f"{options.changed[key].origin}: " if key in options.changed else ""
    raise UnfitError(f"{origin}{key}={options[key]} {reason}")


def parts_with_methods(curve: Curve, options: Options) -> frozenset[str]:
    """The function of RFC 7748 has a ladder of its own, so with it there is nothing to choose for `ecdh`."""
    return options.parts - {"ecdh"} if curve.has_clamped_keys else options.parts


class _Chooser:
    def __init__(self, costs: Costs) -> None:
        self.costs, self.options = costs, costs.context.options
        self.order, self.bits = costs.curve.order, costs.curve.order.bit_length()
        self.entry_bytes = 2 * costs.context.fe.bytes
        self.koblitz = Koblitz.recognise(costs.curve)
        self.endomorphism = endomorphism_of(costs.curve) if self.options["endomorphism"] == "auto" else None
        self.all_teeth = _AUTO_TEETH if self.options["window"] == "auto" else (self.options.number("window"),)

    def choose(self) -> Methods:
        any_point = self._any_point()
        fixed_point = self._fixed_point(any_point)
        verification = self._verification(any_point, fixed_point)
        prepared = self._prepared(fixed_point, verification)
        return Methods(self.costs, self.koblitz, any_point, fixed_point, verification, prepared)

    def _wanted(self, key: str, candidates: Iterable[Method], small: str) -> list[Method]:
        """Those that the option names; for `auto`, all of them, or the one for small builds."""
        name = small if self.options[key] == "auto" and self.options.looped else self.options[key]
        return [method for method in candidates if name in ("auto", method.name)]

    def _odd_multiple_teeth(self) -> list[int]:
        """The sizes of table whose making stays clear of infinity; a toy curve may leave only the point itself."""
        return [teeth for teeth in self.all_teeth if (1 << teeth) < self.order] or [1]

    def _guarded(self, comb: Comb) -> int:
        return 0 if self.costs.coordinates.complete else comb.guarded(self.order)

    def _any_point(self) -> Method:
        c = self.costs
        if c.curve.form == "edwards":
            windows = list(self._windows())
            return windows[0] if self.options.looped else min(windows, key=lambda method: method.cost)
        ladder = Method("ladder", c.ladder, fused=("ladder_rung",))
        candidates = [ladder, *self._windows(), *self._split_windows(), *self._tau_windows()]
        if not self.options.constant_time:
            cost = self.bits * (c.doublings(1) + c.addition / 2) + c.entering + c.normalization()
            candidates.append(Method("double_and_add", cost))
        if not (wanted := self._wanted("any_point", candidates, "ladder")):
            _refuse(self.options, "any_point", "needs a Koblitz curve: a is 0 or 1, b is 1, and the cofactor is 4 or 2")
        return min(wanted, key=lambda method: method.cost * (_TABLE_HANDICAP if method.teeth else 1))

    def _windows(self) -> Iterator[Method]:
        c = self.costs
        for teeth in self._odd_multiple_teeth():
            comb = combs.window(self.bits, teeth)
            scan = c.table_scan(comb.entries)
            guarded = self._guarded(comb)
            cost = comb.additions * (c.doublings(teeth) + c.table_addition + scan) + guarded * c.guard
            cost += c.odd_multiples(comb.entries) + c.normalization()
            yield Method("window", cost, teeth, comb.digits, guarded)

    def _split_windows(self) -> Iterator[Method]:
        c, split = self.costs, self.endomorphism
        if split is None:
            return
        for teeth in self._odd_multiple_teeth():
            digits, guarded, entries = split.digits(teeth), split.guarded(teeth), 1 << (teeth - 1)
            windows = digits // teeth
            cost = (windows - 1) * c.doublings(teeth) + (2 * windows - 1) * (c.table_addition + c.table_scan(entries))
            cost += windows * c.formula("endomorphism") + 2 * guarded * c.guard
            cost += c.splitting + c.odd_multiples(entries) + c.normalization()
            yield Method("window", cost, teeth, digits, guarded, split=split)

    def _tau_windows(self) -> Iterator[Method]:
        c, ring = self.costs, self.koblitz
        if ring is None:
            return
        for teeth in [teeth for teeth in self.all_teeth if ring.table_is_regular(teeth)] or [1]:
            digits, guarded, entries = ring.digits(teeth), ring.guarded(teeth), 1 << (teeth - 1)
            cost = digits // teeth * (c.table_addition + c.table_scan(entries))
            cost += digits * (c.formula("frobenius") + c.of(add=3))  # the additions stand for recoding
            cost += c.table(entries, 2 * entries - 1) + guarded * c.guard + c.normalization()
            method = Method("tau", cost, teeth, digits, guarded, fused=("frobenius", "frobenius_fourth"))
            yield method
            if c.can_pair and teeth == PAIRED_TEETH and ring.can_pair:
                spared = c.spared_by_pairing(digits // teeth * (c.table_addition + c.formula("frobenius_fourth")))
                twice = ("add_chudnovsky_twice", "tau_window_twice")
                # Raising the upper sum to its place takes about as long as an inversion.
                yield replace(method, cost=cost - spared + c.of(inv=1), fused=method.fused + twice, paired=True)

    def _best_comb(self, budget: int, windowed: bool, cost: Callable[[Comb], float], guard: float) -> Method | None:
        best, elements = None, budget // self.costs.context.fe.bytes
        forms = (False, True) if self.costs.coordinates.offers_niels else (False,)
        fitting = (comb for niels in forms for comb in combs.covering(self.bits, elements, windowed, niels))
        if self.costs.spared_by_couple:
            fitting = (replace(comb, coupled=comb.can_couple(self.order)) for comb in fitting)
        for comb in sorted(fitting, key=cost):
            if best and cost(comb) >= best.cost:
                break
            if comb.is_finite(self.order):
                guarded = self._guarded(comb) if guard else 0
                name = "window" if windowed else "comb"
                found = Method(name, cost(comb) + guarded * guard, guarded=guarded, comb=comb)
                found = replace(found, fused=("add_niels",) if comb.niels else ())
                best = found if not best or found.cost < best.cost else best
        return best

    def _comb_var(self, comb: Comb) -> float:
        """Alone, for a public scalar."""
        return self.costs.comb_additions(comb) + (comb.columns - 1) * self.costs.doublings(comb.column_stride)

    def _fixed_point(self, any_point: Method) -> Method:
        c, wanted, budget = self.costs, self.options["fixed_point"], self.options.number("tables")
        if wanted == "de_rooij":
            return self._de_rooij(budget)
        secret = bool(parts_with_methods(c.curve, self.options) & {"sign", "ecdh", "group"})
        public = "verify" in self.options.parts and not self._verifies_by_bits()

        def signing(comb: Comb) -> float:
            return self._comb_var(comb) + c.comb_scans(comb) + c.normalization()

        def objective(comb: Comb) -> float:
            # Verifying shares its doublings, unless tau has replaced them.
            verifying = self._comb_var(comb) if self.koblitz or not secret else c.comb_additions(comb)
            return secret * signing(comb) + public * verifying + comb.entries * _TIE_BREAK

        none = Method("none", any_point.cost)
        if wanted == "none" or not (secret or public):
            return none
        best = self._best_comb(budget, wanted == "window", objective, secret * c.guard)
        if best is None and wanted != "auto":
            _refuse(self.options, "fixed_point", f"needs tables={self.entry_bytes} or more")
        if best is None or best.comb is None:
            return none
        cost = signing(best.comb) + best.guarded * c.guard
        useful = cost < none.cost if secret else c.comb_additions(best.comb) < self._naf().cost
        if not useful and wanted == "auto":
            return none
        best = self._paired_if_cheaper(replace(best, cost=cost))
        return self._summed_if_cheaper(best) if secret else best

    def _summed_if_cheaper(self, method: Method) -> Method:
        """A secret scalar is neither 0 nor too large, which may let more entries be summed first than a public one."""
        c, comb = self.costs, method.comb
        if comb is None or comb.blocks == 1:
            return method
        found = [method]
        ways = (2, False, c.spared_by_couple), (comb.blocks, True, c.spared_by_affine_couple)
        for (blocks, is_affine, spared), ends_alone in product(ways, (False, True)):
            summed = replace(comb, secretly_summed=blocks, ends_alone=ends_alone)
            if spared and summed.terms_are_plain(self.order):
                gain = (comb.additions + 1 - summed.terms) * spared - comb.couples * c.spared_by_couple
                guarded = summed.guarded(self.order)
                cost = method.cost - gain + (guarded - method.guarded) * c.guard
                if not (ends_alone and guarded):
                    found.append(replace(method, cost=cost, comb=summed, guarded=guarded, affine_terms=is_affine))
        return min(found, key=lambda each: each.cost)

    def _paired_if_cheaper(self, method: Method) -> Method:
        c, comb = self.costs, method.comb
        if comb is None or not c.can_pair or not comb.can_pair(self.order):
            return method
        cost = method.cost - c.spared_by_pairing(c.comb_additions(comb)) + (1 - method.guarded) * c.guard
        cost += (comb.columns - 1) * c.doublings(comb.column_stride)
        return replace(method, cost=cost, fused=("add_affine_twice",), paired=True) if cost < method.cost else method

    def _de_rooij(self, budget: int) -> Method:
        digits = -(-self.bits // self.options.number("digit_bits"))
        if digits * self.entry_bytes > budget:
            _refuse(self.options, "fixed_point", f"needs tables={digits * self.entry_bytes} or more at this digit_bits")
        steps = 1.3 * self.bits / max(1, digits.bit_length() - 0.5)
        cost = steps * (self.costs.addition + self.costs.normalization())
        return Method("de_rooij", cost, digits=digits)

    def _verifies_by_bits(self) -> bool:
        return self.options["verification"] == "bits" or (
            self.options["verification"] == "auto" and self.options.looped
        )

    def _naf(self) -> Method:
        """The additions for one point."""
        c = self.costs
        addition = c.table_addition - c.spared_by_double_add
        return min(
            (
                Method("naf", self.bits / (teeth + 2) * addition + c.odd_multiples(1 << (teeth - 1)), teeth)
                for teeth in self._odd_multiple_teeth()
            ),
            key=lambda method: method.cost * _TABLE_HANDICAP**method.teeth,
        )

    def _odd_entries(self, comb: Comb) -> int:
        """As many as fit beside the comb. The narrow machines lack the RAM for a second form."""
        context = self.costs.context
        if self.costs.curve.form == "edwards" or context.word_bits < 32:
            return 0
        if context.pairs_formulas:  # a doubling there waits for longer than its price says, and a ladder is quicker
            return 0
        spare = (self.options.number("tables") - comb.elements * context.fe.bytes) // self.entry_bytes
        return max((count for count in _ODD_ENTRIES if count <= spare and 2 * count <= self.order), default=0)

    def _verification(self, any_point: Method, fixed_point: Method) -> Method:
        c, naf, comb = self.costs, self._naf(), fixed_point.comb
        runs = self.bits / (naf.teeth + 2) + (comb.columns if comb else self.bits / (naf.teeth + 2))
        together = naf.cost + (c.comb_additions(comb) if comb else naf.cost) + runs * c.doublings(self.bits / runs)
        apart = any_point.cost + (self._comb_var(comb) if comb else fixed_point.cost) + 2 * c.entering
        candidates = [
            Method("naf", together, naf.teeth),
            Method("bits", self.bits * (c.doublings(1) + c.addition) + c.entering),
        ]
        if comb and (entries := self._odd_entries(comb)):
            additions = self.bits / (entries.bit_length() + 2) * (c.addition - c.spared_by_double_add)
            cost = together - c.comb_additions(comb) + additions + c.recoding
            candidates.append(Method("naf", cost, naf.teeth, odd_entries=entries))
        if split := self.endomorphism:
            # The columns of G's comb may reach higher than the halves do.
            spared = self.bits - max(split.half_bits, comb.last_column if comb else 0)
            extra = c.splitting + split.half_bits / (naf.teeth + 2) * c.formula("endomorphism")
            cost = together - c.doublings(spared) + extra * (1 if comb else 2)
            candidates.append(Method("naf", cost, naf.teeth, split=split))
        if c.curve.form == "edwards" and comb and c.can_shorten:
            spared = self.bits - max(self.bits // 2 + 2, comb.last_column)
            cost = together - c.doublings(spared) + c.odd_multiples(1 << (naf.teeth - 1)) + c.shortening
            candidates.append(Method("naf", cost, naf.teeth, shortens=True))
        if c.curve.form != "edwards":
            candidates.append(Method("separate", apart))
        return min(self._wanted("verification", candidates, "bits"), key=lambda method: method.cost)

    def _prepared(self, fixed_point: Method, verification: Method) -> Method:
        c, naf, of_g = self.costs, self._naf(), fixed_point.comb
        shared = of_g.last_column if of_g else verification.split.half_bits if verification.split else self.bits

        def cost(comb: Comb) -> float:
            additions = c.comb_additions(comb) + (c.comb_additions(of_g) if of_g else naf.cost)
            return additions + max(shared, comb.columns - 1) * c.doublings(1) + comb.entries * _TIE_BREAK

        point = Method("point", verification.cost)
        if self._verifies_by_bits() or c.curve.form == "edwards":  # EdDSA has no prepared keys
            return point
        best = self._best_comb(self.options.number("key_tables"), False, cost, 0)
        return Method("comb", best.cost, naf.teeth, comb=best.comb) if best and best.cost < point.cost else point
