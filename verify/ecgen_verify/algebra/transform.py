"""Rebuilds part of a graph: with some bits replaced, or with masked selections written as if-then-else."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import permutations

from ecgen_verify.algebra.evaluate import cone, runs, sources
from ecgen_verify.graph import MAX_WIDTH, NODE_SHIFT, Bit, Graph, Node, Op, Table, Value, const, zext

Mapper = Callable[[Value], Value]  # from bits of the graph as it was to their new ones


def position(bit: Bit) -> int:
    """Which output of its node a literal names."""
    return bit >> 1 & MAX_WIDTH - 1


def free_inputs(graph: Graph, values: Sequence[Value]) -> dict[Bit, Bit]:
    """Replacements for `rebuild` that cut the graph at these values: each of their bits becomes a new input."""
    fresh: dict[Bit, Bit] = {}
    for value in values:
        for bit, free in zip(value, graph.input("a cut", len(value)), strict=True):
            if bit > 1:  # a constant stays what it is
                # A bit and its complement share one input, which is filed under the plain one.
                complemented = bit & 1
                fresh.setdefault(bit ^ complemented, free ^ complemented)
    return fresh


def rebuild(
    graph: Graph,
    values: Sequence[Value],
    replacements: Mapping[Bit, Bit],
    improve: Callable[[Node, Value, Mapper], Value] | None = None,
) -> list[Value]:
    """`values` again, with `replacements` made. `improve` may give other, equal, bits for each node."""
    new: dict[Bit, Bit] = {}
    for old, bit in replacements.items():
        new[old], new[old ^ 1] = bit, bit ^ 1
    changed = {bit >> NODE_SHIFT for bit in new}
    tables: dict[Table, Table] = {}

    def mapped(value: Value) -> Value:
        return tuple([new.get(bit, bit) for bit in value])

    def mapped_table(table: Table) -> Table:
        if table.constants is None and table not in tables:
            tables[table] = graph.table([entry and mapped(entry) for entry in table.entries])
        return tables.get(table, table)

    oldest = 0 if improve else min(changed, default=len(graph.nodes))
    for number in cone(graph, values, oldest.__ge__):
        node = graph.nodes[number]
        bits, graph.location = node.bits, node.location
        if changed and not changed.isdisjoint(sources(node)):
            operands = [mapped(operand) for operand in node.operands]
            table = node.table and mapped_table(node.table)
            bits = zext(apply(graph, node.op, operands, table), len(node.bits))
        if improve:
            bits = improve(node, bits, mapped)
        if bits != node.bits:
            changed.add(number)
            for old, bit in zip(node.bits, bits, strict=True):
                if old not in new:
                    new[old], new[old ^ 1] = bit, bit ^ 1
    return [mapped(value) for value in values]


def substitute(graph: Graph, values: Sequence[Value], replacements: Mapping[Value, Value]) -> list[Value]:
    """`values` again, with the symbolic bits of each key replaced by those in the same places of its value."""
    bits = {old: bit for key, value in replacements.items() for old, bit in zip(key, value, strict=True) if old > 1}
    return rebuild(graph, values, bits)


def narrowed(graph: Graph, values: Sequence[Value]) -> list[Value]:
    """Equal values, from sums and logic no wider than what is read of them. Junk in high bits then drops out."""
    numbers = cone(graph, values)
    needed: dict[int, int] = defaultdict(int)
    operands: dict[int, list[Value]] = {}

    def read(value: Value) -> None:
        for run in runs(value)[1]:
            needed[run.node] = max(needed[run.node], run.low + (1 if run.repeated else run.length))

    for value in values:
        read(value)
    for number in reversed(numbers):
        node = graph.nodes[number]
        if needed[number] and node.op is not Op.INPUT:
            if node.table is not None:
                return list(values)
            cut = node.op in (Op.ADD, Op.AND, Op.XOR, Op.ITE)
            operands[number] = [operand[: needed[number]] if cut else operand for operand in node.operands]
            for operand in operands[number]:
                read(operand)
    new: dict[Bit, Bit] = {}
    for number in sorted(operands):
        node = graph.nodes[number]
        graph.location = node.location
        bits = apply(graph, node.op, [tuple([new.get(bit, bit) for bit in value]) for value in operands[number]], None)
        for old, bit in zip(node.bits, zext(bits, needed[number]), strict=False):
            new[old], new[old ^ 1] = bit, bit ^ 1
    return [tuple([new.get(bit, bit) for bit in value]) for value in values]


def apply(graph: Graph, op: Op, operands: Sequence[Value], table: Table | None) -> Value:
    if table is not None:
        return graph.lookup(table, operands[0])
    match op:
        case Op.ADD:
            return graph.add_carry(operands[0], operands[1], operands[2][0])
        case Op.ITE:
            return graph.ite(operands[0][0], operands[1], operands[2])
        case Op.ANY:
            return (graph.nonzero(operands[0]),)
        case Op.DIV:
            return graph.divide(*operands)[0]
    return {Op.MUL: graph.mul, Op.CLMUL: graph.clmul, Op.AND: graph.and_, Op.XOR: graph.xor}[op](*operands)


def arithmetic_form(graph: Graph, values: Sequence[Value]) -> list[Value]:
    """Equal values, in which logic on a mask is a selection and a test for zero is a carry."""
    masks: set[Bit] = set()
    applied: dict[int, Bit] = {}  # the mask in a logic node that is not yet a whole selection

    def improve(node: Node, bits: Value, _: Mapper) -> Value:
        if node.op is Op.ANY and bits[0] > 1 and (test := graph.nodes[bits[0] >> NODE_SHIFT]).op is Op.ANY:
            return (graph.add_carry(test.operands[0], const(-1, len(test.operands[0])))[-1] ^ bits[0] & 1,)
        if node.op not in (Op.AND, Op.XOR):
            return bits
        number = max(bits) >> NODE_SHIFT
        if graph.nodes[number].op is not node.op:
            return bits
        operands, parents = graph.nodes[number].operands, sources(graph.nodes[number])
        if node.op is Op.XOR and all(len(set(operand)) == 1 < len(operand) for operand in operands):
            # Two masks make a mask: the sign of a product, from those of its factors.
            (sign,) = graph.xor(*(operand[:1] for operand in operands))
            return tuple([sign ^ bit & 1 if bit >> NODE_SHIFT == number else bit for bit in bits])
        masks.update(bit & ~1 for operand in operands for bit in _repeated(operand))
        found = {bit & ~1 for operand in operands for bit in operand} & masks
        found.update(applied[parent] for parent in parents if parent in applied)
        found.update(graph.nodes[parent].operands[0][0] for parent in parents if graph.nodes[parent].op is Op.ITE)
        for mask, word in permutations(operands) if node.op is Op.AND else ():
            if mask[0] > 1 and len(set(mask)) == 1 and len(set(word)) > 2:
                # Beside a mask that fills its word, a few copies of another bit are only the sign of what is selected.
                found -= {bit & ~1 for bit in _repeated(word)} - {mask[0] & ~1}
        for selector in sorted(found, reverse=True)[:2]:
            applied.setdefault(number, selector)
            then, otherwise = ([_cofactor(graph, bit, selector, truth) for bit in bits] for truth in (1, 0))
            if all(len(parts - {1}) < 2 for parts in then + otherwise):
                return graph.ite(selector, tuple(map(sum, then)), tuple(map(sum, otherwise)))
        return bits

    return rebuild(graph, values, {}, improve)


def _repeated(value: Value) -> list[Bit]:
    return [bit for bit, count in Counter(value).items() if bit > 1 and count > 1]


def _cofactor(graph: Graph, bit: Bit, selector: Bit, truth: int, depth: int = 3) -> frozenset[Bit]:
    """Literals, and perhaps 1, whose XOR equals `bit` when the selector is `truth`."""
    flip = frozenset({1} if bit & 1 else ())
    bit &= ~1
    if bit in (0, selector):
        return flip ^ {1} if bit and truth else flip
    node, at = graph.nodes[bit >> NODE_SHIFT], position(bit)
    if depth and node.op is Op.ITE and node.operands[0] == (selector,):
        return flip ^ _cofactor(graph, node.operands[2 - truth][at], selector, truth, depth - 1)
    if depth and node.op in (Op.AND, Op.XOR):
        x, y = (_cofactor(graph, operand[at], selector, truth, depth - 1) for operand in node.operands)
        if node.op is Op.XOR:
            return flip ^ x ^ y
        if x <= {1} or y <= {1}:
            return flip ^ (frozenset() if not x or not y else y if x == {1} else x)
    return flip ^ {bit}
