"""Fused formulas: each must build the very expressions that its C formula's kernels build, called in turn.

The kernels are proved by themselves and the formula against the group law, so the fused routine inherits both.
"""

from collections.abc import Sequence
from itertools import combinations

from ecgen_verify.claims import Buffer, Claim, Fault, Result, Status
from ecgen_verify.graph import Graph, Value, const
from ecgen_verify.machine.front_end import MachineFrontEnd
from ecgen_verify.machine.isa import x86_features as features
from ecgen_verify.source.formulas import Fused, Span, trace_calls
from ecgen_verify.source.kernels import waived
from ecgen_verify.source.library import Library


def prove_fused(library: Library, fused: Fused) -> list[Result]:
    folder = library.folder
    cached = [] if fused.needs is None else [fused.needs | features.KNOWN]
    front_end = MachineFrontEnd(folder, features.names(cached[0]) if cached else "", cached)
    # A build that calls the formula's C has other text, which is proved by itself.
    unfused = f"-D{folder.prefix.upper()}_NO_FUSED=1"
    own, *others = library.dialects_for(fused.formula, every_model=False)
    size, calls = trace_calls(library, own, fused.formula)
    if any(trace_calls(library, each, fused.formula) != (size, calls) for each in others if unfused not in each.macros):
        raise Fault(Claim.VALUE, f"not proved: {fused.formula} makes other calls in other builds")
    graph = Graph()
    before = [graph.input(f"s[{i}]", folder.word_bits) for i in range(size)]
    (after,) = front_end.execute(graph, fused.routine, [Buffer("s", tuple(before), True)])
    expected = _in_turn(front_end, graph, calls, before)
    if (word := next((i for i in range(size) if after[i] != expected[i]), None)) is not None:
        raise Fault(Claim.VALUE, f"not proved: word {word} of the state is not what {fused.formula} leaves there")
    results = [Result(fused.routine, front_end.path, claim, Status.PROVED) for claim in front_end.claims]
    detail = f"the same expressions as the calls of {fused.formula}"
    results.append(Result(fused.routine, front_end.path, Claim.VALUE, Status.PROVED, detail, covers=front_end.helpers))
    return waived(results, front_end.leak.detail) if front_end.leak else results


def _in_turn(
    front_end: MachineFrontEnd, graph: Graph, calls: Sequence[tuple[str, Sequence[Span]]], before: Sequence[Value]
) -> list[Value]:
    state, bits = list(before), front_end.folder.word_bits

    def buffer(span: Span) -> Buffer:
        if span.constant is not None:
            return Buffer("constant", tuple(const(word, bits) for word in span.constant), False)
        return Buffer(f"s[{span.start}]", tuple(state[span.start : span.end]), True)

    for kernel, spans in calls:
        buffers = {span: buffer(span) for span in spans}
        registers = [span for span in buffers if span.constant is None]
        if any(a.start < b.end and b.start < a.end for a, b in combinations(registers, 2)):
            raise Fault(Claim.ALIASING, f"the arguments of {kernel} overlap in part")
        results = front_end.execute(graph, kernel, [buffers[span] for span in spans])
        for span, words in zip(spans, results, strict=True):
            if span in registers:
                state[span.start : span.end] = words
    return state
