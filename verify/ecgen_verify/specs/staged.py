"""Specifications whose proof goes through values inside the routine, found by simulation."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ecgen_verify.algebra.evaluate import Simulation
from ecgen_verify.algebra.integers import Goal, Term
from ecgen_verify.algebra.limits import Unproved
from ecgen_verify.algebra.locate import Locator
from ecgen_verify.algebra.transform import position
from ecgen_verify.arithmetic import remainder
from ecgen_verify.claims import Claim
from ecgen_verify.graph import NODE_SHIFT, Value, concat, not_, zext
from ecgen_verify.specs.obligations import Always, Context, Integers, Obligation, Polynomials, Staged, first_violation
from ecgen_verify.specs.records import Call


def _locate(locator: Locator, numbers: Sequence[int], bits: int, what: str) -> Value:
    if (found := locator.find(numbers, bits)) is None:
        raise Unproved(f"{what} was not found among the routine's values")
    return found


def _widened(context: Context, value: Value, bits: int) -> Value:
    """With the zeros above it in its node, which code that works on half words reads apart."""
    if not value or value[-1] < 2:
        return value
    above = context.graph.nodes[value[-1] >> NODE_SHIFT].bits[position(value[-1]) + 1 :][: bits - len(value)]
    above = not_(above) if value[-1] & 1 else above
    return value if not above or any(context.simulation(above)) else value + above


def digits(call: Call, integer: Value, stored: Sequence[Value], encoding: bool) -> Obligation:
    """The stored coefficients are the factor times the integer's digits in base p."""
    layout, field = call.layout, call.layout.field

    def plain(simulation: Simulation) -> tuple[Claim, int] | None:
        rows = list(zip(simulation(integer), zip(*map(simulation, stored), strict=True), strict=True))
        same = [field.join([c * layout.inverse_factor for c in row]) == x for x, row in rows]
        bounded = [max(row) <= layout.bound for _, row in rows]
        return first_violation(Claim.VALUE, same) or first_violation(Claim.BOUND, bounded)

    def weighted(x: Value, found: Sequence[Value]) -> Goal:
        return Goal(((-1, (x,)), *((field.p**i, (digit,)) for i, digit in enumerate(found))))

    def scaled(found: Sequence[Value], coefficients: Sequence[Value]) -> list[Goal]:
        pairs = zip(found, coefficients, strict=True)
        return [Goal(((layout.factor, (digit,)), (-1, (c,))), field.p, c, 0, layout.bound) for digit, c in pairs]

    def method(context: Context) -> None:
        found, m = list(stored), len(stored)
        if indirect := layout.factor != 1 or layout.bound >= field.p:
            locator = Locator(call.graph, [integer, *stored], context.simulation)
            columns = zip(*map(field.split, context.simulation(integer)), strict=True)
            # An encoder's last quotient may be stored wider than the digit that it is reduced to.
            bits = field.p.bit_length() if encoding else len(stored[0])
            found = [_locate(locator, column, bits, "a digit") for column in columns]
            found = [_widened(context, digit, len(stored[0])) for digit in found]
        small = [Goal(value=digit, high=field.p - 1) for digit in found]
        bounds = dict.fromkeys(found, field.p - 1)
        if encoding:
            # Both sides are below p^m, so they are equal if they are congruent.
            Integers([replace(weighted(integer, found), modulus=field.q), *small]).prove(context)
            if indirect:
                context, values = context.cut(bounds, [*found, *stored])
                Integers(scaled(values[:m], values[m:])).prove(context)
            return
        x = integer
        if indirect:
            Integers([*small, *scaled(found, stored)]).prove(context)
            context, (x, *found) = context.cut(bounds, [x, *found])
        Integers([weighted(x, found)]).prove(context)

    return Staged(plain, method)


def is_zero(call: Call) -> Obligation:
    graph, layout, field = call.graph, call.layout, call.layout.field
    (flag,), stored = call.after["flag"], call.before["a"]
    size = field.q if field.kind == "binary" else field.p

    def residues(simulation: Simulation, value: Value) -> list[int]:
        return [remainder(n, field.polynomial) if field.kind == "binary" else n % size for n in simulation(value)]

    def plain(simulation: Simulation) -> tuple[Claim, int] | None:
        rows = zip(*(residues(simulation, value) for value in stored), strict=True)
        return first_violation(Claim.VALUE, [f == (not any(r)) for f, r in zip(simulation(flag), rows, strict=True)])

    def tests(result: Value, values: Sequence[Value]) -> Obligation:
        return Always(graph.equal(result, zext((graph.nonzero(concat(values)) ^ 1,), len(result))))

    def method(context: Context) -> None:
        if layout.bound < size:
            tests(flag, stored).prove(context)
            return
        locator, bits = Locator(graph, [flag], context.simulation), (size - 1).bit_length()
        least = [
            _locate(locator, residues(context.simulation, value), len(value), "the least residue") for value in stored
        ]
        for residue, value in zip(least, stored, strict=True):
            if field.kind == "binary":
                Polynomials(residue, bits, ((1, (value,)),), field.polynomial).prove(context)
            else:
                Integers([Goal(((1, (residue,)), (-1, (value,))), size, residue, 0, size - 1)]).prove(context)
        tests(flag, least).prove(context)

    return Staged(plain, method)


def product(call: Call, a: Sequence[Value], b: Sequence[Value], plain: Obligation) -> Obligation:
    """An extension field's product, which may first reduce omega times each coefficient of b."""
    layout, field, m = call.layout, call.layout.field, len(a)

    results = call.after["r"]

    def method(context: Context) -> None:
        locator = Locator(call.graph, results, context.simulation)
        latest, earliest = {}, {}
        for j, value in enumerate(b):
            numbers = [field.omega * number % field.p for number in context.simulation(value)]
            if j and (found := locator.find(numbers, len(value))):
                whole = [match for match in locator.matches(numbers, len(value)) if len(match) >= field.p.bit_length()]
                latest[j], earliest[j] = found, min(whole, key=lambda match: (match[0], -len(match)), default=found)
        if not latest:
            plain.prove(context)
            return
        try:
            through(context, latest)
        except Unproved as error:
            # The latest may be a table's index, a copy that the other uses do not pass through.
            if earliest == latest:
                raise
            try:
                through(context, earliest)
            except Unproved:
                raise error from None

    def through(context: Context, multiples: Mapping[int, Value]) -> None:
        goals = [Goal(((field.omega, (b[j],)), (-1, (w,))), field.p, w, 0, field.p - 1) for j, w in multiples.items()]
        Integers(goals).prove(context)
        context, values = context.cut(dict.fromkeys(multiples.values(), field.p - 1), [*results, *multiples.values()])
        reduced = dict(zip(multiples, values[m:], strict=True))

        def term(i: int, j: int) -> Term:
            if i + j >= m and j in reduced:
                return 1, (a[i], reduced[j])
            return field.omega if i + j >= m else 1, (a[i], b[j])

        goals = [
            Goal(((-layout.factor, (r,)), *(term(i, (k - i) % m) for i in range(m))), field.p, r, 0, layout.bound)
            for k, r in enumerate(values[:m])
        ]
        Integers(goals).prove(context)

    return Staged(plain.violation, method)
