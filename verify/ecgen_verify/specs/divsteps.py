"""The kernels of inversion by division steps. The manifest says where the state's parts lie; that is checked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ecgen_verify.algebra.integers import Goal, Term
from ecgen_verify.algebra.limits import Unproved
from ecgen_verify.algebra.transform import narrowed
from ecgen_verify.claims import Claim, Fault
from ecgen_verify.folder import Layout, number
from ecgen_verify.graph import Value, concat
from ecgen_verify.specs.batch import Batch
from ecgen_verify.specs.obligations import Always, Context, Integers, Obligation, Staged
from ecgen_verify.specs.packed import for_odd_f, is_packed
from ecgen_verify.specs.records import Call, Meaning, Parameter, Part, element

PARTS = ("u", "v", "q", "r", "zeta", "f", "g", "d", "e")


@dataclass(frozen=True)
class Shape:
    steps: int
    batches: int
    bias_bits: int
    words: Mapping[str, int]  # of each part, in the state's order


def shape(layout: Layout, facts: Mapping[str, Any]) -> Shape:
    """Raises a `Fault` unless the facts describe a state that can hold its numbers."""
    try:
        places = sorted((number(facts["state"][p]["offset"]), number(facts["state"][p]["words"]), p) for p in PARTS)
        words = {part: size for _, size, part in places}
        found = Shape(number(facts["steps"]), number(facts["batches"]), number(facts["bias_bits"]), words)
    except (KeyError, TypeError, ValueError):
        raise Fault(Claim.VALUE, "the manifest does not describe the state of the division steps") from None
    bits, size = layout.word_bits, layout.field.p.bit_length()
    if not (
        all(offset == sum(place[1] for place in places[:i]) for i, (offset, _, _) in enumerate(places))
        and 0 < found.steps <= bits - 2
        and all(words[part] == 1 for part in "uvqr")
        and words["zeta"] * bits >= 16
        and max(size, bits) <= found.bias_bits < words["f"] * bits == words["g"] * bits
        and size <= words["d"] * bits == words["e"] * bits
    ):
        raise Fault(Claim.VALUE, "the manifest's state of the division steps does not suit the modulus")
    return found


def parameters(layout: Layout, operation: str, facts: Mapping[str, Any]) -> tuple[Parameter, ...]:
    found = shape(layout, facts)
    bounds: dict[str, int | None] = {part: (1 << size * layout.word_bits) - 1 for part, size in found.words.items()}
    if operation == "divsteps_start":
        bounds = dict.fromkeys(bounds)
    if operation in ("divsteps_fg", "divsteps_de", "divsteps_de_next"):
        bounds |= dict.fromkeys("uvqr", 2 << found.steps)
    if operation in ("divsteps_de", "divsteps_de_next", "divsteps_finish"):
        bounds |= dict.fromkeys("de", layout.field.p - 1)
    parts = tuple(Part(size, bounds[part]) for part, size in found.words.items())
    state = Parameter("state", parts, writes=operation != "divsteps_finish")
    if operation == "divsteps_start":
        return state, element(layout, "a")
    return (state,) if state.writes else (element(layout, "r", reads=False, writes=True), state)


def _states(call: Call) -> tuple[Shape, dict[str, Value], dict[str, Value]]:
    found = shape(call.layout, call.facts)
    before, after = call.before["state"], call.after.get("state", call.before["state"])
    return found, dict(zip(found.words, before, strict=True)), dict(zip(found.words, after, strict=True))


def _unchanged(call: Call, changed: Sequence[str]) -> Obligation:
    _, *states = _states(call)
    return Always(call.graph.equal(*(concat(state[part] for part in PARTS if part not in changed) for state in states)))


def _start(call: Call) -> list[Obligation]:
    (found, _, after), layout, modulus = _states(call), call.layout, call.layout.field.p
    bias = 1 << found.bias_bits
    e = layout.factor**2 * pow(2, (layout.word_bits - found.steps) * found.batches, modulus) % modulus
    constants = {"zeta": (1 << len(after["zeta"])) - 1, "f": modulus + bias, "d": 0, "e": e}
    goals = [Goal(((1, (after[part],)), (-value, ()))) for part, value in constants.items()]
    terms = (1, (after["g"],)), (-bias, ()), (-1, (call.before["a"][0],))
    return [Integers([*goals, Goal(terms, modulus, after["g"], bias, bias + modulus - 1)])]


def _batch(call: Call) -> Obligation:
    found, before, after = _states(call)
    bits = call.layout.word_bits
    results = [after[part] for part in PARTS[:5]]
    batch = Batch(call.graph, before["zeta"], before["f"][:bits], before["g"][:bits], found.steps, results)

    def plainly(context: Context) -> None:
        """Steps on whole words are all one problem. Only where junk lies in high bits is each a problem of its own."""
        try:
            batch.prove(context)
        except Unproved:
            replace(batch, results=narrowed(call.graph, results)).prove(context)

    return for_odd_f(batch) if is_packed(batch) else Staged(batch.violation, plainly)


def _row(before: Mapping[str, Value], row: str, column: str, row_bias: int, column_bias: int) -> list[Term]:
    """The terms of a row times a column, with the biases taken off."""
    terms: list[Term] = []
    for x, y in zip(row, column, strict=True):
        terms += [(1, (before[x], before[y])), (-row_bias, (before[y],)), (-column_bias, (before[x],))]
        terms.append((row_bias * column_bias, ()))
    return terms


def _update_fg(call: Call) -> list[Obligation]:
    found, before, after = _states(call)
    scale, bias = 1 << found.steps, 1 << found.bias_bits
    goals = []
    for part, row in (("f", "uv"), ("g", "qr")):
        terms = *_row(before, row, "fg", scale, bias), (scale * bias, ()), (-scale, (after[part],))
        goals.append(Goal(terms, scale << len(after[part]), slack=scale - 1))
    return [Integers(goals), _unchanged(call, ("f", "g"))]


def _update_de(call: Call) -> Obligation:
    (found, before, after), modulus = _states(call), call.layout.field.p
    goals = []
    for part, row in (("d", "uv"), ("e", "qr")):
        terms = *_row(before, row, "de", 1 << found.steps, 0), (-1 << call.layout.word_bits, (after[part],))
        goals.append(Goal(terms, modulus, after[part], 0, modulus - 1))
    return Integers(goals)


def _finish(call: Call) -> list[Obligation]:
    (found, before, _), (r,) = _states(call), call.after["r"]
    positive, d = before["f"][found.bias_bits : found.bias_bits + 1], before["d"]
    return [
        Integers([Goal(((2, (positive, d)), (-1, (d,)), (-1, (r,))), call.layout.field.p, r, 0, call.layout.bound)])
    ]


MEANINGS: dict[str, Meaning] = {
    "divsteps_start": _start,
    "divsteps": lambda call: [_batch(call), _unchanged(call, PARTS[:5])],
    "divsteps_fg": _update_fg,
    "divsteps_de": lambda call: [_update_de(call), _unchanged(call, ("d", "e"))],
    "divsteps_de_next": lambda call: [_update_de(call), _batch(call), _unchanged(call, (*PARTS[:5], "d", "e"))],
    "divsteps_finish": _finish,
}
