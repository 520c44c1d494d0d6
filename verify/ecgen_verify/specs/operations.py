"""The field operations of docs/kernels.md. A stored element is its value times the layout's factor."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ecgen_verify.algebra.integers import Goal, Term
from ecgen_verify.algebra.transform import substitute
from ecgen_verify.folder import Layout
from ecgen_verify.graph import Value, concat, const, zext
from ecgen_verify.specs import staged
from ecgen_verify.specs.obligations import Always, Context, Integers, Obligation, Polynomials, Staged
from ecgen_verify.specs.records import Call, Meaning, Parameter, Part, element

Terms = list[Term]


def _is(
    call: Call, results: Sequence[Value], left: int, sums: Iterable[Terms], bound: int | None = None
) -> list[Obligation]:
    """left * each result is the sum of its terms in the field, and is within the bound."""
    field = call.layout.field
    bound = call.layout.bound if bound is None else bound
    pairs = zip(results, sums, strict=True)
    if field.kind == "binary":
        return [
            Polynomials(r, bound.bit_length(), tuple((abs(c), v) for c, v in terms), field.polynomial, left)
            for r, terms in pairs
        ]
    return [Integers([Goal(((-left, (r,)), *terms), field.p, r, 0, bound) for r, terms in pairs])]


def _linear(left: int, **weights: int) -> Meaning:
    def meaning(call: Call) -> list[Obligation]:
        indices = range(call.layout.coefficients)
        sums: Iterable[Terms] = (
            [(weight, (call.before[name][i],)) for name, weight in weights.items()] for i in indices
        )
        return _is(call, call.after["r"], left, sums)

    return meaning


def _product(a: Sequence[Value], b: Sequence[Value]) -> list[Terms]:
    columns: list[Terms] = [[] for _ in range(2 * len(a) - 1)]
    for i, x in enumerate(a):
        for j, y in enumerate(b):
            columns[i + j].append((1, (x, y)))
    return columns


def _wrapped(layout: Layout, columns: list[Terms]) -> list[Terms]:
    """Replaces x^m by omega."""
    m, omega = layout.coefficients, layout.field.omega
    high = [*columns[m:], []]
    return [columns[i] + [(omega * c, values) for c, values in high[i]] for i in range(m)]


def _mul(call: Call) -> list[Obligation]:
    layout, a = call.layout, call.before["a"]
    b = call.before.get("b", a)
    (plain,) = _is(call, call.after["r"], layout.factor, _wrapped(layout, _product(a, b)))
    return [staged.product(call, a, b, plain) if layout.field.kind == "extension" else plain]


def _mul_less(call: Call, times_c: str) -> list[Obligation]:
    (a,), (b,), (c,), (d,) = (call.before[name] for name in ("a", "b", "c", times_c))
    return _is(call, call.after["r"], call.layout.factor, [[(1, (a, b)), (-1, (c, d))]])


def _dot(call: Call) -> list[Obligation]:
    columns = _wrapped(call.layout, _product(call.before["a"], call.before["b"]))
    return _is(call, call.after["c"], call.layout.factor, columns[:1])


def _scale(call: Call) -> list[Obligation]:
    return _is(call, call.after["r"], call.layout.factor, ([(1, (a, *call.before["c"]))] for a in call.before["a"]))


def _mul_wide(call: Call) -> list[Obligation]:
    layout, columns = call.layout, _product(call.before["a"], call.before["b"])
    t = call.after["t"]
    if layout.field.kind == "extension":
        return _is(call, t, 1, columns, layout.wide_bound)
    if layout.field.kind == "binary":
        return [Polynomials(t[0], layout.wide_bound.bit_length(), tuple(columns[0]))]
    return [Integers([Goal(((-1, (t[0],)), *columns[0]), 0, t[0], 0, layout.wide_bound)])]


def _reduce(call: Call) -> list[Obligation]:
    columns: list[Terms] = [[(1, (t,))] for t in call.before["t"]]
    return _is(call, call.after["r"], call.layout.factor, _wrapped(call.layout, columns))


def _frobenius(call: Call) -> list[Obligation]:
    field, m = call.layout.field, call.layout.coefficients
    # x^m is omega, so the order of x divides m * (p - 1).
    exponent = pow(field.p, call.number, m * (field.p - 1))
    sums: list[Terms] = [[] for _ in range(m)]
    for i, a in enumerate(call.before["a"]):
        sums[i * exponent % m].append((pow(field.omega, i * exponent // m, field.p), (a,)))
    return _is(call, call.after["r"], 1, sums)


def _repeated_square(call: Call) -> list[Obligation]:
    layout, (r,), (a,) = call.layout, call.after["r"], call.before["a"]
    left = layout.field.pow(layout.factor, (1 << call.number) - 1) if layout.factor > 1 else 1
    return [Polynomials(r, layout.bound.bit_length(), ((1, (a,)),), layout.field.polynomial, left, call.number)]


def _encode(call: Call) -> list[Obligation]:
    if call.layout.field.kind == "extension":
        return [staged.digits(call, call.before["x"][0], call.after["r"], encoding=True)]
    return _is(call, call.after["r"], 1, [[(call.layout.factor, (call.before["x"][0],))]])


def _decode(call: Call) -> list[Obligation]:
    if call.layout.field.kind == "extension":
        return [staged.digits(call, call.after["x"][0], call.before["a"], encoding=False)]
    return _is(call, call.after["x"], call.layout.factor, [[(1, (call.before["a"][0],))]], call.layout.field.q - 1)


def _spelt(call: Call, digits: Sequence[Value], times: int) -> Terms:
    return [(times * call.layout.field.p**i, (digit,)) for i, digit in enumerate(digits)]


def _digits_clear(call: Call) -> list[Obligation]:
    return _is(call, call.after["r"], 1, [[] for _ in call.after["r"]], call.layout.field.p - 1)


def _digits_push(call: Call) -> list[Obligation]:
    field, (word,), after = call.layout.field, call.before["word"], call.after["r"]
    terms = (*_spelt(call, call.before["r"], 1 << call.layout.word_bits), (1, (word,)), *_spelt(call, after, -1))
    return [Integers([Goal(terms, field.q), *(Goal(value=digit, high=field.p - 1) for digit in after)])]


def _digits_scale(call: Call, power: int) -> list[Obligation]:
    p = call.layout.field.p
    sums: Iterable[Terms] = ([(pow(call.layout.factor, power, p), (a,))] for a in call.before["a"])
    return _is(call, call.after["r"], 1, sums, p - 1)


def _digits_join(call: Call) -> list[Obligation]:
    return [Integers([Goal(((-1, (call.after["x"][0],)), *_spelt(call, call.before["a"], 1)))])]


def _chosen(call: Call, result: str, if_zero: str, if_one: str) -> Obligation:
    flag = call.before["flag"][0][:1] if "flag" in call.before else (0,)
    r, a, b = concat(call.after[result]), concat(call.before[if_zero]), concat(call.before[if_one])

    def by_cases(context: Context) -> None:
        for truth, expected in enumerate((a, b)):
            (chosen,) = substitute(call.graph, [r], {flag: (truth,)})
            Polynomials(chosen, len(r), ((1, (expected,)),)).prove(context)

    return Staged(Polynomials(r, len(r), ((1, (a,)), (1, (flag, a)), (1, (flag, b)))).violation, by_cases)


def _inverse(call: Call) -> list[Obligation]:
    """Only a small field has an inverse that is a kernel, so every input can be tried."""
    graph, layout, (r,), (a,) = call.graph, call.layout, call.after["r"], call.before["a"]
    p = const(layout.field.p, 2 * len(r))
    product, reduced_a, reduced_r = (graph.divide(zext(x, len(p)), p)[1] for x in (graph.mul(r, a), a, r))
    right = graph.equal(product, const(layout.factor**2 % layout.field.p, len(p)))
    holds = graph.ite(graph.nonzero(reduced_a), (right,), (graph.nonzero(reduced_r) ^ 1,))
    return [Always(graph.and_(holds, (graph.less(const(layout.bound, len(r)), r) ^ 1,))[0])]


def find(layout: Layout, operation: str) -> tuple[tuple[Parameter, ...], Meaning] | None:
    kind, field = layout.field.kind, layout.field
    r, a, b = element(layout, "r", reads=False, writes=True), element(layout, "a"), element(layout, "b")
    flag = Parameter("flag", (Part(1, 1),), writes=False)

    def wide(writes: bool) -> Parameter:
        part = Part(layout.wide_words, None if writes else layout.wide_bound)
        return Parameter("t", (part,) * (2 * layout.coefficients - 1), writes)

    def integer(writes: bool) -> Parameter:
        overlap = None if kind == "extension" else layout.name
        return Parameter("x", (Part(layout.integer_words, None if writes else field.q - 1),), writes, overlap)

    def subfield(writes: bool) -> Parameter:
        return Parameter("c", (Part(layout.coefficient_words, None if writes else layout.bound),), writes)

    table: dict[str, tuple[tuple[Parameter, ...], Meaning]] = {
        "add": ((r, a, b), _linear(1, a=1, b=1)),
        "sub": ((r, a, b), _linear(1, a=1, b=-1)),
        "neg": ((r, a), _linear(1, a=-1)),
        "mul": ((r, a, b), _mul),
        "sqr": ((r, a), _mul),
        "mul_wide": ((wide(True), a, b), _mul_wide),
        "reduce": ((r, wide(False)), _reduce),
        "encode": ((r, integer(False)), _encode),
        "decode": ((integer(True), a), _decode),
        "copy": ((r, a), lambda call: [_chosen(call, "r", "a", "a")]),
        "select": ((r, a, b, flag), lambda call: [_chosen(call, "r", "a", "b")]),
        "swap": (
            (element(layout, "a", writes=True), element(layout, "b", writes=True), flag),
            lambda call: [_chosen(call, "a", "a", "b"), _chosen(call, "b", "b", "a")],
        ),
        "is_zero": ((Parameter("flag", (Part(1, None),), writes=True), a), lambda call: [staged.is_zero(call)]),
    }
    if layout.name == "sc":
        any_words = Part(layout.words, (1 << layout.words * layout.word_bits) - 1)
        table["mul"] = (r, a, replace(b, parts=(any_words,))), _mul
    if kind != "binary":
        table["half"] = (r, a), _linear(2, a=1)
    if kind == "prime":
        table["inv"] = (r, a), _inverse
    if kind == "prime" and layout.name == "fe":
        c = element(layout, "c")
        table["mul_less_mul"] = (element(layout, "r", writes=True), a, b, c), lambda call: _mul_less(call, "r")
        table["mul_less_sqr"] = (r, a, b, c), lambda call: _mul_less(call, "c")
        table["add_times_a24"] = (r, a, b), lambda call: _linear(1, a=1, b=call.number)(call)
    if kind == "extension":
        table["frobenius_N"] = (r, a), _frobenius
        table["scale"] = (r, a, subfield(False)), _scale
        table["dot"] = (subfield(True), a, b), _dot
    if kind == "extension" and layout.bound < field.p:  # so that whatever is stored within the bound is a digit
        word = Parameter("word", (Part(1, (1 << layout.word_bits) - 1),), writes=False)
        table["digits_clear"] = (r,), _digits_clear
        table["digits_push"] = (element(layout, "r", writes=True), word), _digits_push
        table["digits_scale"] = (r, a), lambda call: _digits_scale(call, 1)
        table["digits_unscale"] = (r, a), lambda call: _digits_scale(call, -1)
        table["digits_join"] = (integer(True), a), _digits_join
    if kind == "binary":
        table["sqr_N"] = (r, a), _repeated_square
    return table.get(operation)
