"""Loads whose address depends on data. Each becomes a lookup, which the algebra proves to stay within its table."""

from ecgen_verify import graph as bits
from ecgen_verify.algebra.evaluate import Simulation, cases
from ecgen_verify.algebra.transform import narrowed
from ecgen_verify.claims import Claim, Fault
from ecgen_verify.graph import Graph, Table, Value
from ecgen_verify.machine.effects import Space
from ecgen_verify.machine.image import Symbol
from ecgen_verify.machine.memory import Memory
from ecgen_verify.machine.terms import ones
from ecgen_verify.machine.values import Datum, is_unset


def _is_plain(index: Value, places: list[int]) -> bool:
    """Whether the index is the table's own, and not the operands of a small sum, or of a product that rotates them."""
    by_node = sorted(index, key=lambda bit: bit >> bits.NODE_SHIFT)
    return len(set(places)) == len(places) and by_node == sorted(index)


class Lookups:
    """For the runs on one graph of one image."""

    def __init__(self, graph: Graph, widest_alignment: int) -> None:
        self.graph, self.widest_alignment = graph, widest_alignment
        self.zero_input = Simulation(graph, 1)
        self.indexed: dict[Value, tuple[Value, list[int]] | None] = {}  # an address -> its index, its value at each
        self._constant_tables: dict[object, Table] = {}

    def advanced(self, address: Value, step: int, result: Datum) -> None:
        """A pointer into a table that moves by a constant keeps its index."""
        if (known := self.indexed[address]) and isinstance(result, tuple):
            self.indexed[result] = (known[0], [place + step & ones(len(address)) for place in known[1]])

    def load(self, memory: Memory, space: int, address: Value, width: int) -> Value:
        sample = self.zero_input(address)[0]
        table = memory.image.symbol_at(sample) if memory.constant(space, sample, 1) is not None else None
        if address not in self.indexed:
            # A constant table is a formula in its own index, which may be part of a product.
            self.indexed[address] = cases(self.graph, address, through_products=table is None)
        if known := self.indexed[address]:
            index, places = known
            if table is not None and _is_plain(index, places):
                return self.graph.lookup(self._constants(memory, table, tuple(places), width), index)
            if table is None and memory.find(space, sample, 1):
                return self.graph.lookup(self._table([self._entry(memory, space, at, width) for at in places]), index)
        if table is None:
            raise Fault(Claim.MEMORY, "its address depends on data, and is not an index into a table with a size")
        offset = self.graph.sub(address, bits.const(table.address, len(address)))
        skipped = 0
        while 8 << skipped < width and narrowed(self.graph, [offset[: skipped + 1]])[0][skipped] == 0:
            skipped += 1
        every = range(table.address, table.address + table.size, 1 << skipped)
        return self.graph.lookup(self._constants(memory, table, every, width), offset[skipped:])

    def _table(self, entries: list[Value | None]) -> Table:
        if not any(entries):
            raise Fault(Claim.MEMORY, "its address depends on data, and no such address holds a value")
        return self.graph.table(entries)

    def _aligned(self, address: int, width: int) -> bool:
        return address % min(width // 8, self.widest_alignment) == 0

    def _constants(self, memory: Memory, table: Symbol, places: range | tuple[int, ...], width: int) -> Table:
        key = (table, places, width)
        if key not in self._constant_tables:
            inside = range(table.address, table.address + table.size - width // 8 + 1)
            numbers = [
                memory.constant(Space.MAIN, at, width // 8) if at in inside and self._aligned(at, width) else None
                for at in places
            ]
            self._constant_tables[key] = self._table([None if n is None else bits.const(n, width) for n in numbers])
        return self._constant_tables[key]

    def _entry(self, memory: Memory, space: int, address: int, width: int) -> Value | None:
        found = memory.find(space, address, width // 8)
        if found is None or not self._aligned(address, width):
            return None
        entry = memory.values.bits(memory.read(*found, width), width)
        return None if is_unset(entry) else entry
