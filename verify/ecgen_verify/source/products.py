"""A helper that multiplies by halves is proved once, so that a kernel's proof sees each of its products whole."""

from ecgen_verify.algebra.integers import Goal
from ecgen_verify.algebra.limits import Deadline, TimeOut, Unproved
from ecgen_verify.claims import Fault
from ecgen_verify.graph import Graph, Op, Value, zext
from ecgen_verify.source.c.integers import as_bits, settled
from ecgen_verify.source.c.machine import Machine
from ecgen_verify.source.c.memory import Cell
from ecgen_verify.source.c.scope import Call
from ecgen_verify.source.c.statements import Function
from ecgen_verify.source.c.types import Integer
from ecgen_verify.source.c.units import Entry
from ecgen_verify.specs.obligations import Context, Integers
from ecgen_verify.specs.trials import simulate

TRIALS = 64
SECONDS = 10.0


class WholeProducts(Machine):
    """A function of two numbers has no other input and no effect, since every static object is constant."""

    def summary(self, function: Function, entry: Entry) -> Call | None:
        kinds = [kind for kind in (*function.parameters, function.result) if isinstance(kind, Integer)]
        if not len(function.parameters) + 1 == len(kinds) == 3 or any(kind.signed for kind in kinds):
            return None
        left, right, result = kinds

        def product(arguments: list[Cell]) -> Cell:
            whole = self.graph.mul(as_bits(arguments[0], left), as_bits(arguments[1], right))
            return settled(zext(whole, result.bits), result)

        return product if self._multiplies(function, left, right, result) else None

    def _multiplies(self, function: Function, left: Integer, right: Integer, result: Integer) -> bool:
        """Where this is not shown, each call is run as it stands, and any fault is found there."""
        state = self.graph, self.line, self.indexed_by_secret
        self.graph = graph = Graph()
        x, y = graph.input("x", left.bits), graph.input("y", right.bits)
        try:
            return _is_product(graph, as_bits(function([x, y]), result), x, y)
        except Fault:
            return False
        finally:
            self.graph, self.line, self.indexed_by_secret = state


def _is_product(graph: Graph, value: Value, x: Value, y: Value) -> bool:
    if graph.lookups or not any(node.op is Op.MUL for node in graph.nodes):
        return False
    if value == zext(graph.mul(x, y), len(value)):
        return True
    modulus = 1 << len(value) if len(value) < len(x) + len(y) else 0
    claim = Integers([Goal(((1, (value,)), (-1, (x, y))), modulus)])
    simulation = simulate(graph, {}, len(x), (), TRIALS)
    if claim.violation(simulation):
        return False
    try:
        claim.prove(Context(graph, {}, simulation, Deadline(SECONDS)))
    except (Unproved, TimeOut):
        return False
    return True
