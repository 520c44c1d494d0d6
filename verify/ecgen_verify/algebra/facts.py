"""Learns what each node of a model means, in program order, within one case.

Simulation only suggests facts. Each is proved before it is recorded.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations_with_replacement, islice, permutations
from math import inf

from ecgen_verify.algebra.bounds import at_least, at_most, nearby_range
from ecgen_verify.algebra.model import Group, Model
from ecgen_verify.algebra.polynomial import Poly, combine, multiply, negate, variables
from ecgen_verify.algebra.system import Impossible, Number, System
from ecgen_verify.algebra.wraps import lost_parts, low_piece
from ecgen_verify.graph import Op

MOST_ATTEMPTS = 4  # at proving a guess of what a wrapped result lost
FEW_VALUES = 8
NEARBY_STEPS = 8
NEARBY_FACTORS = 4
SIGNED_STEPS = 40
FAR_SMALLER = 16


@dataclass
class Case:
    model: Model
    system: System
    trials: Sequence[int]  # those of the simulation that fall in this case
    failed: set[object] = field(default_factory=set)  # attempts not worth repeating until more is known
    explained: set[int] = field(default_factory=set)  # lost pieces that some equation accounts for
    learnt: int = 0

    def assuming(self, bit: int, truth: int) -> "Case":
        """The narrower case, or `Impossible`."""
        samples = self.model.samples({(bit,): 1})
        case = Case(self.model, self.system.case(), [trial for trial in self.trials if samples[trial] == truth])
        case.explained |= self.explained
        case.system.narrow(bit, truth, truth)
        return case

    def seen(self, poly: Poly) -> set[int]:
        samples = self.model.samples(poly)
        return {samples[trial] for trial in self.trials}

    def chosen(self, group: Group) -> Poly | None:
        """The operand that a selection takes, if that is known."""
        low, high = self.system.interval(group.operands[0])
        return group.operands[2 - low] if low == high else None

    def define(self, group: Group) -> None:
        """Records the node's equation, where it has one."""
        system = self.system
        piece: Poly = {(group.pieces[0],): 1}
        if (equation := self.model.equation(group)) is not None:
            system.equate(equation)
        elif group.node.op is Op.ITE:
            ranges = [system.interval(operand) for operand in group.operands[1:]]
            system.narrow(group.pieces[0], min(low for low, _ in ranges), max(high for _, high in ranges))
            if self.is_product(group):
                condition, then, otherwise = group.operands
                scaled = multiply(condition, combine((1, then), (-1, otherwise)))
                system.equate(combine((1, scaled), (1, otherwise), (-1, piece)))
            self.refine(group)
        elif self._define_by_constant(group):
            pass
        elif group.node.op in (Op.AND, Op.XOR) and self.model.spans[group.pieces[0]][2] == 1:
            x, y = group.operands
            both = self._conjunction(x, y)
            value = both if group.node.op is Op.AND else combine((1, x), (1, y), (-2, both))
            system.equate(combine((1, value), (-1, piece)))
        elif group.node.op is Op.AND:
            ones = (1 << self.model.spans[group.pieces[0]][2]) - 1
            for mask, other in permutations(group.operands):
                if len(variables(mask)) == 1 and all(coefficient % ones == 0 for coefficient in mask.values()):
                    bit = {monomial: coefficient // ones for monomial, coefficient in mask.items()}
                    system.equate(combine((1, multiply(bit, other)), (-1, piece)))
                    break

    def _define_by_constant(self, group: Group) -> bool:
        """Logic with an operand that is all zeros or all ones, such as the spare bits of a top word, is linear."""
        if group.node.op not in (Op.AND, Op.XOR):
            return False
        piece = group.pieces[0]
        ones = (1 << self.model.spans[piece][2]) - 1
        for constant, other in permutations(group.operands):
            low, high = self.system.interval(constant)
            if low == high and low in (0, ones):
                if group.node.op is Op.AND:
                    value = other if low else {}
                else:
                    value = combine((ones, {(): 1}), (-1, other)) if low else other
                self.system.equate(combine((1, value), (-1, {(piece,): 1})))
                return True
        return False

    def is_product(self, group: Group) -> bool:
        """Whether a selection multiplies by the carry of a sum, or by an input's bit, and so needs no cases."""
        (bit,) = group.operands[0].keys() - {()}
        source = self.model.group_of[bit[0]]
        if source.node.op is Op.INPUT or self.model.negates(group):
            return True
        _, then, otherwise = group.operands
        return (not otherwise or (not then and bool(variables(otherwise)))) and self.model.is_sum(source)

    def refine(self, group: Group) -> None:
        """Brings a node up to date with what the case has fixed."""
        system, piece = self.system, group.pieces[0]
        chosen = self.chosen(group) if group.node.op is Op.ITE else None
        if chosen is not None and not system.is_fixed(piece) and system.rules[piece] is None:
            system.equate(combine((1, chosen), (-1, {(piece,): 1})))
        for piece in reversed(group.pieces):
            system.tighten(piece)

    def _conjunction(self, x: Poly, y: Poly) -> Poly:
        """x AND y for two bits. It is linear if one of their four combinations cannot occur."""
        one: Poly = {(): 1}
        combinations = self.seen(combine((2, x), (1, y)))
        for missing, value in ((3, {}), (0, combine((1, x), (1, y), (-1, one))), (2, x), (1, y)):
            sum_ = combine((1 if missing & 2 else -1, x), (1 if missing & 1 else -1, y))
            if missing not in combinations and at_most(self.system, sum_, missing.bit_count() - 1):
                return value
        return multiply(x, y)

    def recover(self, group: Group, live: Collection[int], thorough: bool = True) -> bool:
        """Accounts for the pieces of a sum or product that nothing reads. Returns whether those on top now are."""
        if group.node.op not in (Op.ADD, Op.MUL, Op.DIV):
            return True
        spans, lowest = self.model.spans, group.pieces[0]
        read = [piece for piece in group.pieces if piece in live]
        above = [piece for piece in group.pieces if piece > max(read, default=-1) and piece not in self.explained]
        kept = [piece for piece in group.pieces if piece <= max(read, default=-1) and spans[piece][2]]
        done = self._settle_all(above, thorough=False) or self._by_sign(group, above)
        done = done or self._unwrap(kept, above, thorough)
        if group.pieces[-1] in self.model.conditions or (not above and self.model.ends_in_sign(group)):
            # The sign of a difference that is never negative.
            self.settle({(group.pieces[-1],): 1}, thorough=False)
        if done and len(kept) > 1 and self.system.is_fixed(group.pieces[-1]) and (above or len(kept) > 2):
            # Code may also move bits about that it knows to be zero.
            self._settle_all(kept[1:], thorough=False)
        if self.system.assumed is None and read and lowest < read[0] and spans[lowest][2]:
            self._explain_low(lowest, group)
        return done

    def _by_sign(self, group: Group, above: Sequence[int]) -> bool:
        """Accounts for the carry out of adding a sign's mask, by the two cases of that sign.

        In an absolute value the carry is 0, or follows from the sign. In a sign's extension it is the carry in.
        """
        model = self.model
        selections = (each for each in map(model.group_of.__getitem__, group.reads) if each.node.op is Op.ITE)
        signs = group.reads & model.signs or {bit for each in selections for bit in each.reads & model.signs}
        if len(signs) != 1 or len(above) != 1 or group.node.op is not Op.ADD:
            return False
        (sign,) = signs
        others: list[Poly] = [{}, {(sign,): 1}, {(sign,): -1}, negate(group.operands[2])]
        for other in others:
            poly = combine((1, {(above[0],): 1}), (1, other))
            if len(seen := self.seen(poly)) == 1:
                poly = combine((1, poly), (-seen.pop(), {(): 1}))
                if all(self._is_zero_if(poly, sign, truth) for truth in (0, 1)):
                    self.system.equate(poly)
                    self.explained.update(above)
                    return True
        return False

    def _is_zero_if(self, poly: Poly, bit: int, truth: int) -> bool:
        try:
            system = self.assuming(bit, truth).system
        except Impossible:
            return True
        return at_most(system, poly, 0, thorough=False) and at_least(system, poly, 0, thorough=False)

    def scrutinise(self, group: Group) -> None:
        """Learns what rewriting back to the inputs tells of the top of a node, whether or not a goal needs it.

        The generator bounds each number when it makes it, and rounds that bound down when it takes the top word.
        Rewriting from a later number does not round on its way, so the rounded bounds are recorded here.
        """
        lowest = group.pieces[0]
        if len(group.pieces) > 1 and self.model.spans[lowest][2] and len(self.seen({(lowest,): 1})) == 1:
            self._explain_low(lowest, group)
        for piece in reversed(group.pieces):
            if self.system.is_fixed(piece) or (piece in self.explained and piece == group.pieces[-1]):
                continue
            if piece in self.model.plain_carries:
                return
            self.system.narrow(piece, *nearby_range(self.system, {(piece,): 1}, inf))
            if not self.system.is_fixed(piece):
                return
            self.failed.clear()
            self.learnt += 1

    def bound_difference(self, group: Group, bound: int) -> None:
        """A remainder is far smaller than the ranges of what it is the difference of."""
        piece = group.pieces[0]
        subtracts = group.node.op is Op.ADD and group.operands[2] == {(): 1}
        if subtracts and max(self.seen({(piece,): 1})) <= bound < self.system.high[piece]:
            self.system.narrow(piece, *nearby_range(self.system, {(piece,): 1}))
        elif self.model.ends_in_sign(group) and self.system.is_fixed(group.pieces[-1]):
            # The top word of a longer one, whose sign is read and is never negative.
            below = [each for each in group.pieces[:-1] if not self.system.is_fixed(each)]
            if below and self.system.high[below[-1]] > FAR_SMALLER * (max(self.seen({(below[-1],): 1})) + 1):
                self._narrow_top(group.pieces[:-1])
        if subtracts:
            self._bound_whole(group.pieces[:-1], bound)

    def _explain_low(self, piece: int, group: Group) -> None:
        """Montgomery's reduction drops a low word that is zero, or a product's that repeats an earlier word."""
        constant = len(self.seen({(piece,): 1})) == 1
        if self.system.is_fixed(piece) or not (constant or group.node.op is Op.MUL):
            return
        if equation := low_piece(self.model, self.system, piece, inf if constant else NEARBY_STEPS):
            self.system.equate(equation)

    def _settle_all(self, pieces: Sequence[int], thorough: bool) -> bool:
        return all(self.settle({(piece,): 1}, thorough) for piece in reversed(pieces))

    def _unwrap(self, pieces: Sequence[int], above: Sequence[int], thorough: bool) -> bool:
        """Relates the low pieces of a node to older variables, although those above them are lost."""
        if not pieces:
            return self._settle_all(above, thorough)
        spans, system, top = self.model.spans, self.system, pieces[-1]
        _, low, width = spans[top]
        # If the top piece is a sign bit, what was lost is its extension.
        unseen: list[Poly] = [{}, {(top,): -1}] if width == 1 and len(pieces) > 1 else [{}]
        if thorough:
            unseen += self._carry_products(top)

        def likely(candidates: list[Poly]) -> Iterator[Poly]:
            variants = (combine((1, lost), (1, part)) for part in unseen for lost in candidates)
            return (lost for lost in variants if lost and len(self.seen(lost)) < 2)

        value: Poly = {(p,): 1 << spans[p][1] for p in pieces}
        tried: list[Poly] = []

        def attempt(candidates: list[Poly], thorough: bool = False) -> bool:
            found = next((v for v in islice(likely(candidates), MOST_ATTEMPTS) if self.settle(v, thorough)), {})
            self.explained |= variables(found)
            return bool(found)

        def is_new_and_likely(guess: Poly) -> bool:
            return not guess or (guess not in tried and any(likely([guess])))

        def by_program(guesses: list[Poly], narrow: bool) -> bool:
            return (narrow and attempt(guesses[-1:], True)) or self._settle_all(above, True) or attempt(guesses, True)

        # Going back through products with signs is slow, and what a sum of them has lost shows in its last few nodes.
        if system.signs and attempt(lost_parts(self.model, system, value, low + width, bool, SIGNED_STEPS)[0]):
            if 2 * max(self.seen({(top,): 1}), default=0) < system.high[top]:
                self._narrow_top(pieces)
            return True
        if system.signs and any(not system.is_fixed(bit) for bit in self.model.group_of[top].reads & self.model.masks):
            return False  # a correction, which means nothing until its mask is fixed
        guesses, narrow = lost_parts(self.model, system, value, low + width, is_new_and_likely)
        done = (narrow and attempt(guesses[-1:])) or attempt(guesses)
        if thorough:
            done = done or by_program(guesses, narrow)
            # A carry that no trial shows may cancel this one, so the search goes on past a guess that was not proved.
            while not done and narrow and guesses[-1] and len(tried) < MOST_ATTEMPTS:
                tried.append(guesses[-1])
                guesses, narrow = lost_parts(self.model, system, value, low + width, is_new_and_likely)
                done = (narrow and attempt(guesses[-1:])) or attempt([each for each in guesses if each not in tried])
        if done:
            self._narrow_top(pieces)
        return done

    def _narrow_top(self, pieces: Sequence[int]) -> None:
        """Bounds a number's top pieces, down to the first that has more than one value."""
        system, is_far = self.system, False
        for piece in reversed(pieces):
            poly: Poly = {(piece,): 1}
            system.narrow(piece, *nearby_range(system, poly))
            # A loose bound means that the number's parts lie further back: equal products share one old node.
            is_far = is_far or system.high[piece] > 2 * max(self.seen(poly), default=inf)
            if is_far:
                system.narrow(piece, *nearby_range(system, poly, inf))
            if not system.is_fixed(piece):
                return

    def _bound_whole(self, pieces: Sequence[int], likely_bound: int) -> None:
        """A remainder that is read in halves has a bound that the halves' ranges cannot express."""
        system, spans = self.system, self.model.spans
        value: Poly = {(piece,): 1 << spans[piece][1] for piece in pieces}
        is_cut = sum(not system.is_fixed(piece) for piece in pieces) > 1
        if not (is_cut and max(self.seen(value)) <= likely_bound < system.interval(value)[1]):
            return
        _, high = nearby_range(system, value, inf)
        if high < system.interval(value)[1]:
            number = Number(tuple((piece, *spans[piece][1:]) for piece in reversed(pieces)), high)
            system.numbers.update(dict.fromkeys(pieces, number))
            system.has_remainders = True

    def _carry_products(self, before: int) -> list[Poly]:
        """Karatsuba's middle term may end below the product of the half sums' carries, which is then never formed."""
        model = self.model
        rows = (group for group in reversed(model.bitwise) if group.pieces[0] < before)
        bits = dict.fromkeys(bit for row in rows for bit in sorted(row.reads & model.conditions))
        nearest = sorted(islice(filter(model.is_carry, bits), NEARBY_FACTORS), reverse=True)
        return [{pair: sign} for pair in combinations_with_replacement(nearest, 2) for sign in (1, -1)]

    def settle(self, poly: Poly, thorough: bool = True) -> bool:
        """Tries to show that the polynomial has one value in this case, and records it."""
        system = self.system
        low, high = system.interval(poly)
        if low == high:
            return True
        seen, key = self.seen(poly), (thorough, frozenset(poly))
        if len(seen) > 1 or key in self.failed:
            return False
        guesses = seen or (range(low, high + 1) if high - low < FEW_VALUES else (low, high))
        value = next((guess for guess in guesses if at_most(system, poly, guess, thorough)), None)
        if value is None or not at_least(system, poly, value, thorough):
            self.failed.add(key)
            return False
        system.equate(combine((1, poly), (-value, {(): 1})), keep=len(poly) > 1)
        self.failed.clear()
        self.learnt += 1
        return True
