"""subgroup.c: whether a point of the curve has order n."""

from ecgen_verify.functions.api import (
    ELEMENT,
    NUMBER,
    Assumption,
    Call,
    Context,
    Cut,
    Lemma,
    Number,
    Place,
    Term,
    Truth,
    all_of,
    as_flag,
    bits,
    equal,
    implies,
)
from ecgen_verify.functions.contracts.roots import is_solvable, quadratic
from ecgen_verify.functions.exact import traces
from ecgen_verify.functions.exact.bitwise import Form, forms
from ecgen_verify.functions.points.forms import PLAIN, record
from ecgen_verify.functions.points.knowledge import is_infinite, note_finite
from ecgen_verify.functions.points.registers import weierstrass_contract
from ecgen_verify.functions.standards.public_keys import (
    curve_of,
    field_bytes,
    has_order_n,
    is_binary,
    on_curve,
    point_at,
    quadratic_root,
)

HASSE = Lemma(
    "Hasse's bound",
    "a curve over a field of q elements has q + 1 - t points, where t^2 <= 4q",
    'Silverman, "The Arithmetic of Elliptic Curves", chapter V',
)
HALVING = Lemma(
    "halving",
    "a point (x, y) of a binary curve is twice another just if Tr(x) = Tr(a); "
    "then the x of a half is the square root of y + xz + x, where z^2 + z = x + a",
    'Fong, Hankerson, Lopez and Menezes, "Field inversion and point halving revisited"',
)
COFACTOR = Assumption("cofactor", "the curve has h n points, as its description says; n is too small to show it")


def counts_points(c: Context) -> None:
    """That the curve has h n of them. G has order n, so their number is some multiple of n."""
    curve, q = curve_of(c), c.build.field.q

    def within_bound(cofactor: int) -> bool:
        return (q + 1 - cofactor * curve.order) ** 2 <= 4 * q

    c.cite(HASSE)
    c.require(within_bound(curve.cofactor), "the description's cofactor is wrong")
    if within_bound(curve.cofactor - 1) or within_bound(curve.cofactor + 1):
        c.assume(COFACTOR)


def _trace(c: Context, element: Number) -> Term:
    """In a binary field: the sum of its conjugates, which is one bit."""
    return bits(c.build.field.function("trace", bits(element, c.build.field.width)), 1)


def _returned_form(returned: Number, element: Term) -> Form | None:
    """Of a function that returns 0 or 1."""
    lowest, *others = forms(bits(returned, 8), element)
    return lowest if all(each == frozenset() for each in others) else None


@weierstrass_contract("trace_of")
def trace_of(c: Call, w: Place, a: Place) -> None:
    element, its_bytes = c.given(a, ELEMENT), w.number[: field_bytes(c)]
    c.overwrites(w.number)
    returned = c.run()
    if c.proving:
        is_trace = _returned_form(returned, element) == traces.trace_form(c.build.folder.field)
        c.require(is_trace, "the result is not shown to be the trace")
        c.deduce(equal(returned, _trace(c, element)))
    c.returns(_trace(c, element))
    c.gives(its_bytes, element, NUMBER)


@weierstrass_contract("second_trace_var", weight=1)
def second_trace_var(c: Call, w: Place) -> None:
    """The trace of xz, where z^2 + z = x."""
    field, its_bytes = c.build.field, w.number[: field_bytes(c)]
    x = c.fresh("x", field.width) if c.proving else bits(c.get(its_bytes, NUMBER), field.width)
    c.holds(its_bytes, x, NUMBER)
    c.merge(c.name)
    returned = c.run()
    claim = implies(is_solvable(c, x), equal(returned, _trace(c, field.mul(x, quadratic_root(c, x)))))
    if c.proving:
        form = _returned_form(returned, x)
        holds = form is not None and traces.is_trace_of_product_with_root(field.field, form)
        c.require(holds, "the result is not shown to be the trace of xz, where z^2 + z = x")
        c.deduce(claim)
    c.ensures(claim)


@weierstrass_contract("in_subgroup_var")
def in_subgroup_var(c: Call, w: Place) -> None:
    s = w.phase.group
    x, y = c.given(w.base.x, ELEMENT), c.given(w.base.y, ELEMENT)
    c.holds(s.q.x, x, ELEMENT)
    c.holds(s.q.y, y, ELEMENT)
    c.needs(on_curve(c, x, y), "the point is on the curve")
    c.overwrites(s, w.number)
    if c.proving:
        (_by_halving if c.build.setting("HALVINGS") else _by_multiplying)(c, s, x, y)
    c.run()
    c.returns(as_flag(has_order_n(x, y), 8))


def _by_multiplying(c: Call, s: Place, x: Term, y: Term) -> None:
    point = point_at(x, y, killed_by_n=False)
    record(c, PLAIN, (x, y), point)
    c.deduce(has_order_n(x, y) == is_infinite(c, point.times(curve_of(c).order)))
    if is_binary(c):
        # The negative of (x, y) is (x, x + y). So the point has order two just if x = 0, and n is odd.
        if c.branch(x == 0):
            c.deduce(~has_order_n(x, y))
        else:
            note_finite(c, point.times(2))


def _by_halving(c: Call, s: Place, x: Term, y: Term) -> None:
    """A binary curve has one point of order two. So with h = 2 or 4, the subgroup is h times the curve."""
    f, curve = c.build.field, curve_of(c)
    c.require(is_binary(c) and curve.cofactor in (2, 4), "halving finds the subgroup only if the cofactor is 2 or 4")
    counts_points(c)
    trace_of_a = (curve.a & traces.traces_of_powers(f.field, f.field.degree)).bit_count() % 2
    c.require(trace_of_a == (curve.cofactor == 2), "the description's cofactor is wrong")
    has_half = _trace(c, x) == trace_of_a
    if curve.cofactor == 2:
        c.cite(HALVING, has_order_n(x, y) == has_half)
        return
    constant = f.add(x, curve.a) if curve.a else x
    c.cite(HALVING, all_of(implies(has_order_n(x, y), has_half), implies(has_half, is_solvable(c, constant))))

    def halved_again(z: Term) -> Truth:
        """x has trace 0, and a square root has the trace of its square."""
        product = f.mul(x, z)
        of_half = _trace(c, f.add(y, product))
        c.deduce(of_half == _trace(c, y) ^ _trace(c, product))
        return implies(all_of(has_half, equal(*quadratic(c, z, constant))), has_order_n(x, y) == (of_half == 0))

    def solved(at: Cut, _: Place) -> None:
        z = at.get(s.t[0], ELEMENT)
        at.cite(HALVING, halved_again(z))
        c.after("y_plus_xz", lambda then, _: then.rename(s.t[0], f.add(y, f.mul(x, z)), ELEMENT))

    c.cite(HALVING, halved_again(quadratic_root(c, constant)))
    c.execute("x_plus_a", "y_plus_xz")
    c.after("solve_quadratic_var", solved)
