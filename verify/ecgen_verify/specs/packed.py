"""A batch of division steps done in short runs, each with a row of its matrix packed into the word of f, or of g.

Z3 shows, over the integers, that packed steps yield the run's matrix; and, over bit-vectors, that the code makes each
packed step. That the matrices of successive runs multiply, for an odd f, is Bernstein and Yang's jump property: the
same on which the batches themselves rest.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import z3

from ecgen_verify.algebra.evaluate import Simulation, cone
from ecgen_verify.algebra.limits import Unproved
from ecgen_verify.algebra.locate import Locator
from ecgen_verify.algebra.transform import free_inputs, rebuild, substitute
from ecgen_verify.claims import Claim
from ecgen_verify.graph import Graph, Op, Value, ashr, const, lshr, sext, zext
from ecgen_verify.specs.batch import Batch, _never
from ecgen_verify.specs.obligations import Context

WORD = 64


@dataclass(frozen=True)
class Packing:
    """A packed word is x + a * 2^first + b * 2^second. x starts as the `run` low bits of f or g."""

    run: int
    first: int
    second: int
    signed: bool  # how those bits are read


def _packings(steps: int) -> list[Packing]:
    """One for each run of a batch."""
    if steps % 20 == 0:
        return [Packing(20, 20, 42, signed=True)] * (steps // 20)
    return [Packing(min(16, steps - done), 20, 40, signed=False) for done in range(0, steps, 16)]


def is_packed(batch: Batch) -> bool:
    """Only that form multiplies."""
    nodes = (batch.graph.nodes[number] for number in cone(batch.graph, batch.results))
    return len(batch.f) == len(batch.zeta) == WORD and any(node.op is Op.MUL for node in nodes)


def for_odd_f(batch: Batch) -> "PackedBatch":
    odd = (1, *batch.f[1:])
    results = substitute(batch.graph, batch.results, {batch.f[:1]: (1,)})
    return PackedBatch(Batch(batch.graph, batch.zeta, odd, batch.g, batch.steps, results))


@dataclass(frozen=True)
class PackedBatch:
    batch: Batch

    def violation(self, simulation: Simulation) -> tuple[Claim, int] | None:
        return self.batch.violation(simulation)

    def prove(self, context: Context) -> None:
        batch, graph = self.batch, self.batch.graph
        simulation = batch.telling_trials()
        locator = Locator(graph, batch.results, simulation)
        zeta, f, g = batch.zeta, batch.f, batch.g
        matrix: list[Value] = []
        done = 0
        for packing in _packings(batch.steps):
            run = packing.run
            if not _packing_holds(packing):
                raise Unproved(f"{run} steps do not fit a packed word")
            state = [zeta, _pack(graph, packing, f, packing.first), _pack(graph, packing, g, packing.second)]
            for step in range(done + 1, done + run + 1):
                found = [_locate(locator, simulation(value)) for value in _step(graph, *state)]
                if not all(found) or not _follows(context, state, found):
                    raise Unproved(f"the state after step {step} was not found, or does not follow from the one before")
                state = found
            zeta, rows = state[0], [_unpack(graph, packing, word) for word in state[1:]]
            f, g = (lshr(_dot(graph, row, f, g), run) for row in rows)
            matrix = [_dot(graph, row, *matrix[i::2]) if matrix else row[i] for row in rows for i in (0, 1)]
            done += run
        expected = [*(graph.add(entry, const(1 << batch.steps, WORD)) for entry in matrix), zeta]
        if expected != list(batch.results):
            raise Unproved("the results are not the product of the runs' matrices")


def _pack(graph: Graph, packing: Packing, word: Value, field: int) -> Value:
    low = (sext if packing.signed else zext)(word[: packing.run], WORD)
    return graph.add(low, const(1 << (packing.run + field), WORD))


def _step(graph: Graph, zeta: Value, f: Value, g: Value) -> list[Value]:
    (swap,) = graph.and_(g[:1], zeta[-1:])
    lower = graph.ite(swap, graph.sub(g, f), graph.ite(g[0], graph.add(g, f), g))
    new_zeta = graph.ite(swap, graph.sub(const(-2, WORD), zeta), graph.sub(zeta, const(1, WORD)))
    return [new_zeta, graph.ite(swap, g, f), ashr(lower, 1)]


def _unpack(graph: Graph, packing: Packing, word: Value) -> list[Value]:
    first, second = (graph.add(word, const(1 << (field - 1), WORD)) for field in (packing.first, packing.second))
    return [sext(first[packing.first : packing.second], WORD), ashr(second, packing.second)]


def _dot(graph: Graph, row: Sequence[Value], x: Value, y: Value) -> Value:
    return graph.add(_product(graph, row[0], x), _product(graph, row[1], y))


def _product(graph: Graph, a: Value, b: Value) -> Value:
    """Modulo the word, in the form that lifted machine code has, so that the two are the same nodes."""
    short = [x[: max((i + 2 for i in range(WORD) if x[i] != x[-1]), default=1)] for x in (a, b)]
    if (a[-1] or b[-1]) and sum(map(len, short)) <= WORD:
        return sext(graph.mul_signed(*short), WORD)
    return graph.mul(a, b)[:WORD]


def _locate(locator: Locator, numbers: Sequence[int]) -> Value:
    whole = [match for match in locator.matches(numbers, WORD) if len(match) == WORD]
    return min(whole, key=max) if whole else zext(found, WORD) if (found := locator.find(numbers, WORD)) else ()


def _follows(context: Context, known: Sequence[Value], found: Sequence[Value]) -> bool:
    """Whether `found` is `known` after one step, whatever the bits of `known` are."""
    graph = context.graph
    zeta, f, g, *after = rebuild(graph, [*known, *found], free_inputs(graph, known))
    differences = tuple(graph.equal(x, y) ^ 1 for x, y in zip(_step(graph, zeta, f, g), after, strict=True))
    return _never(graph, differences, [zeta[-1], g[0]], context.deadline)


@cache
def _packing_holds(packing: Packing) -> bool:
    """After i steps the words hold f and g of the run's low bits, and the matrix times 2^(run - i)."""
    run, first, second = packing.run, packing.first, packing.second
    f, g, u, v, q, r = z3.Ints("f g u v q r")

    def packed(i: int, x: Any, a: Any, b: Any) -> Any:
        return x + (1 << (run - i + first)) * a + (1 << (run - i + second)) * b

    def within(bits: int, *values: Any) -> Any:
        return z3.And(*(z3.And(-(1 << bits) <= value, value <= 1 << bits) for value in values))

    def fit(bits: int, *values: Any) -> Any:
        return z3.And(*(z3.And(-(1 << (bits - 1)) <= value, value < 1 << (bits - 1)) for value in values))

    def invariant(i: int, f: Any, g: Any, u: Any, v: Any, q: Any, r: Any) -> Any:
        """v and r are never both at their limit, which keeps a sum of words from overflowing."""
        sums_fit = z3.And(*(z3.And(-(2 << i) < total, total < 2 << i) for total in (r + v, r - v)))
        return z3.And(fit(run + (not packing.signed), f, g), within(i, u, v, q, r), sums_fit)

    def valid(premise: Any, conclusion: Any) -> bool:
        solver = z3.Solver()
        solver.add(premise, z3.Not(conclusion))
        return bool(solver.check() == z3.unsat)

    # Write g = 2 * half + parity, and the same for each sum, to keep division out of the steps.
    half, parity = z3.Ints("half parity")
    for i in range(run):
        upper, lower = packed(i, f, u, v), packed(i, g, q, r)
        evens = packed(i + 1, 0, q, r)
        for sign, (new_f, new_u, new_v) in ((-1, (g, q, r)), (1, (f, u, v)), (0, (f, u, v))):
            new_q, new_r, total = q + sign * u, r + sign * v, lower + sign * upper
            premise = z3.And(
                invariant(i, f, g, u, v, q, r), g + sign * f == 2 * half + parity, parity >= 0, parity <= 1
            )
            conclusion = z3.And(
                lower == g + 2 * evens,  # so the word's lowest bit is g's
                fit(WORD, total),
                (lower if sign < 0 else upper) == packed(i + 1, new_f, 2 * new_u, 2 * new_v),
                total == 2 * packed(i + 1, half, new_q, new_r) + parity,
                invariant(i + 1, new_f, half, 2 * new_u, 2 * new_v, new_q, new_r),
            )
            if not valid(premise, conclusion):
                return False
    # Each field, with half a unit added, lies above a remainder that is not negative.
    for_u, for_v = (packed(run, f, u, v) + (1 << (field - 1)) for field in (first, second))
    below_u, below_v = for_u - packed(run, 0, u, v), for_v - packed(run, 0, 0, v)
    remainders = z3.And(below_u >= 0, below_u < 1 << first, below_v >= 0, below_v < 1 << second)
    return valid(invariant(run, f, g, u, v, q, r), z3.And(remainders, fit(second - first, u), fit(WORD, for_v)))
