"""Translates a graph to exact integers.

Each node's outputs are cut into pieces wherever a reader starts or stops, and each piece is a variable.
An adder or multiplier then is one equation between its pieces and its operands', with nothing lost.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from ecgen_verify.algebra.evaluate import Simulation, cone, runs
from ecgen_verify.algebra.polynomial import Poly, accumulate, combine, multiply, odd_part, variables
from ecgen_verify.algebra.system import Number, System
from ecgen_verify.graph import NODE_SHIFT, Graph, Node, Op, Value

BITWISE = (Op.AND, Op.XOR, Op.ITE)
CARRY_SUM_BITS = 4  # a node this narrow only gathers carries


@dataclass(eq=False, slots=True)
class Group:
    """The pieces of one arithmetic node, lowest first, or one piece of a bitwise node."""

    node: Node
    pieces: range
    operands: list[Poly]
    reads: set[int] = field(default_factory=set)


class Model:
    def __init__(self, graph: Graph, roots: Iterable[Value], simulation: Simulation, system: System) -> None:
        self.graph, self.simulation, self.system = graph, simulation, system
        self.groups: list[Group] = []
        self.group_of: list[Group] = []  # by variable
        self.spans: list[tuple[int, int, int]] = []  # by variable: node, lowest output, width
        self.conditions: set[int] = set()  # bits that select or scale more than one thing
        self.masks: set[int] = set()  # borrows that alone make up an addend: a constant, or zero
        self.signs: set[int] = set()  # bits that choose between words and their complements
        self.plain_carries: set[int] = set()  # bits that only go into the next adder of a chain
        self.complemented: set[int] = set()  # pieces whose complement is read
        self._cuts: dict[int, list[int]] = {}
        self._variables: dict[tuple[int, int], int] = {}
        self._samples: dict[int, list[int]] = {}
        roots = list(roots)
        numbers = cone(graph, roots)
        live = self._cut(numbers, roots)
        for number in numbers:
            if live[number]:
                self._translate(number, live[number])
        self.bitwise = [group for group in self.groups if group.node.op in BITWISE]
        self._classify()

    def poly(self, value: Value) -> Poly:
        """The unsigned number that `value` is. It must be a root, or be cut where the graph cuts it."""
        constant, parts = runs(value)
        poly: Poly = {}
        for node, low, length, at, complemented, repeated in parts:
            ones, sign = (1 << length) - 1 << at, -1 if complemented else 1
            constant += complemented * ones
            if complemented:
                self.complemented.add(self._variables[node, low])
            if repeated:
                self.conditions.add(self._variables[node, low])
                accumulate(poly, {(self._variables[node, low],): sign * ones})
                continue
            cuts = self._cuts[node]
            starts = cuts[bisect_left(cuts, low) : cuts.index(low + length)]
            accumulate(poly, {(self._variables[node, start],): sign << at + start - low for start in starts})
        return {**poly, (): constant} if constant else poly

    def bound_inputs(self, bounds: Mapping[Value, int]) -> None:
        """Each key is all the bits of one input."""
        for value, bound in bounds.items():
            node = value[0] >> NODE_SHIFT
            if node in self._cuts:
                pieces = reversed(self.group_of[self._variables[node, 0]].pieces)
                number = Number(tuple((piece, *self.spans[piece][1:]) for piece in pieces), bound)
                for piece, at, _ in number.digits:
                    self.system.narrow(piece, 0, bound >> at)
                    self.system.numbers[piece] = number

    def samples(self, poly: Poly) -> list[int]:
        """The polynomial's value in each trial of the simulation."""
        total = [0] * self.simulation.count
        for monomial, coefficient in poly.items():
            term = [coefficient] * len(total)
            for variable in monomial:
                term = list(map(int.__mul__, term, self._sampled(variable)))
            total = list(map(int.__add__, total, term))
        return total

    def bits(self, variable: int) -> Value:
        node, low, width = self.spans[variable]
        return self.graph.nodes[node].bits[low : low + width]

    def _sampled(self, variable: int) -> list[int]:
        if variable not in self._samples:
            if bits := self.bits(variable):
                self._samples[variable] = self.simulation(bits)
            else:
                dividends, divisors = map(self.simulation, self.group_of[variable].node.operands)
                self._samples[variable] = [a % b if b else a for a, b in zip(dividends, divisors, strict=True)]
        return self._samples[variable]

    def _cut(self, numbers: list[int], roots: list[Value]) -> dict[int, int]:
        """Finds the cuts, and returns a mask of the outputs that are read of each node."""
        cuts: dict[int, set[int]] = defaultdict(set)
        live: dict[int, int] = defaultdict(int)

        def read(value: Value) -> None:
            for node, low, length, _, _, repeated in runs(value)[1]:
                length = 1 if repeated else length
                cuts[node].update((low, low + length))
                live[node] |= (1 << length) - 1 << low

        for root in roots:
            read(root)
        for number in reversed(numbers):
            if live[number]:
                node = self.graph.nodes[number]
                self._cuts[number] = sorted(cuts[number] | {0, len(node.bits)})
                for _, operands in self._parts(number, live[number]):
                    for operand in operands:
                        read(operand)
        return live

    def _parts(self, number: int, live: int) -> list[tuple[list[int], tuple[Value, ...]]]:
        """The cuts and operands of each group that the node makes."""
        node, cuts = self.graph.nodes[number], self._cuts[number]
        if node.op not in BITWISE:
            return [(cuts, node.operands)]
        condition, words = node.operands[:-2], node.operands[-2:]
        spans = [(low, high) for low, high in zip(cuts, cuts[1:], strict=False) if live >> low & 1]
        return [([low, high], (*condition, *(word[low:high] for word in words))) for low, high in spans]

    def _translate(self, number: int, live: int) -> None:
        node, system = self.graph.nodes[number], self.system
        for cuts, values in self._parts(number, live):
            operands = [self.poly(value) for value in values]
            first = len(self.spans)
            if node.op is Op.DIV and list(operands[1]) == [()]:
                # The remainder is a piece too, of no width.
                system.variable(operands[1][()] - 1)
                self.spans.append((number, 0, 0))
            for low, high in zip(cuts, cuts[1:], strict=False):
                self._variables[number, low] = system.variable((1 << high - low) - 1)
                self.spans.append((number, low, high - low))
            group = Group(node, range(first, len(self.spans)), operands)
            group.reads.update(*map(variables, operands))
            self.groups.append(group)
            self.group_of += [group] * len(group.pieces)

    def equation(self, group: Group) -> Poly | None:
        """A polynomial that an arithmetic node makes zero."""
        spans, operands = self.spans, group.operands
        result: Poly = {(piece,): 1 << spans[piece][1] for piece in group.pieces if spans[piece][2]}
        if group.node.op is Op.ADD:
            return combine((-1, result), *((1, operand) for operand in operands))
        if group.node.op is Op.MUL:
            return combine((-1, result), (1, multiply(*operands)))
        if group.node.op is Op.DIV and not spans[group.pieces[0]][2]:
            return combine((-operands[1][()], result), (-1, {(group.pieces[0],): 1}), (1, operands[0]))
        return None

    def is_sum(self, group: Group) -> bool:
        """Whether the node adds variables, where a comparison would subtract one or add a constant."""
        if group.node.op is Op.ADD:
            return all(() not in operand for operand in group.operands)
        sources = {self.group_of[variable] for variable in group.reads}
        return group.node.op in (Op.AND, Op.XOR) and all(map(self.is_sum, sources))

    def is_carry(self, bit: int) -> bool:
        """Whether a bit is what a sum carried out, and not one that was split off a word."""
        group = self.group_of[bit]
        return self.is_sum(group) and (bit == group.pieces[-1] or len(group.node.bits) <= CARRY_SUM_BITS)

    def ends_in_sign(self, group: Group) -> bool:
        """Whether the node is a difference that is narrower than its word, whose top bits then copy its borrow."""
        top = group.pieces[-1]
        subtracts = group.node.op is Op.ADD and any(min(each.values(), default=0) < 0 for each in group.operands[:2])
        return subtracts and top in self.complemented and top not in self.plain_carries

    def negates(self, group: Group) -> bool:
        """Whether a selection is between a word and its complement, as in an absolute value."""
        _, then, otherwise = group.operands
        width = self.spans[group.pieces[0]][2]
        return bool(variables(then)) and combine((1, then), (1, otherwise)) == {(): (1 << width) - 1}

    def is_borrow(self, variable: int) -> bool:
        group = self.group_of[variable]
        return group.node.op is not Op.INPUT and self.spans[variable][2] == 1 and not self.is_sum(group)

    def _classify(self) -> None:
        """A piece that is added in just one place is a link in a chain. The rest are what a linear program keeps."""
        uses: Counter[int] = Counter()
        for group in self.groups:
            for operand in group.operands:
                for monomial, coefficient in operand.items():
                    if monomial:
                        uses[monomial[0]] += 1 if odd_part(coefficient) == 1 and group.node.op is not Op.MUL else 2
            if group.node.op is Op.ADD:
                for operand in group.operands[:2]:
                    (bit, *others) = variables(operand) or (-1,)
                    # With a weight of one it is only the borrow into a wider word.
                    if others or abs(operand.get((bit,), 0)) <= 1:
                        continue
                    # A carry serves as well, where it also carries in to cancel an addend of all ones.
                    cancels = () in operand and (bit,) in group.operands[2]
                    if cancels or (bit in self.conditions and self.is_borrow(bit)):
                        self.masks.add(bit)
            if group.node.op is Op.ITE:
                self.conditions |= variables(group.operands[0])
                if self.negates(group):
                    self.signs |= variables(group.operands[0])
        self.masks -= self.signs
        self.system.signs = self.signs
        carried = (variables(group.operands[2]) for group in self.groups if group.node.op is Op.ADD)
        self.plain_carries = {bit for bits in carried for bit in bits if uses[bit] == 1}
        self.conditions |= {variable for variable, count in uses.items() if count > 1 and self.spans[variable][2] == 1}
        self.system.kept = {variable for variable in range(len(self.spans)) if uses[variable] != 1} | self.conditions
