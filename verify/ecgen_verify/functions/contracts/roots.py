"""compressed.c: square roots, roots of z^2 + z = c, and the y and the bit of a compressed key."""

from typing import NamedTuple

from ecgen_verify.functions.api import (
    ELEMENT,
    WORDS,
    Call,
    Context,
    Cut,
    Loop,
    Number,
    Place,
    Term,
    Truth,
    all_of,
    any_of,
    at_most,
    below,
    bits,
    equal,
    implies,
    part_of,
    wide,
)
from ecgen_verify.functions.exact.conjugates import solves_quadratic
from ecgen_verify.functions.exact.equalities import prove_by_equality
from ecgen_verify.functions.exact.ideals import Equation, derive
from ecgen_verify.functions.exact.powers import agree_on_squares, squared
from ecgen_verify.functions.points.registers import scratch, weierstrass_contract
from ecgen_verify.functions.standards.public_keys import (
    coefficient,
    decompressed,
    equation,
    is_binary,
    on_curve,
    parity,
    quadratic_root,
    right_side,
    right_side_over_x_squared,
    sign_bit,
    square_root,
)
from ecgen_verify.functions.stored import element_of_words


def _square_of(c: Context, root: Term, square: Term) -> Equation:
    return c.build.field.mul(root, root), square


def is_square(c: Context, element: Term) -> Truth:
    return equal(*_square_of(c, square_root(c, element), element))


def quadratic(c: Context, z: Term, constant: Term) -> Equation:
    return c.build.field.add(c.build.field.mul(z, z), z), constant


def is_solvable(c: Context, constant: Term) -> Truth:
    return equal(*quadratic(c, quadratic_root(c, constant), constant))


@weierstrass_contract("square_root_var")
def square_root_var(c: Call, s: Place) -> None:
    square = c.given(s.t[1], ELEMENT)
    c.overwrites(s.q.y, *scratch(s))
    if c.build.setting("TWO_ADICITY") > 1:
        tonelli_and_shanks(c, s, s.q.y, square, Quotient(square, None))
    c.run()
    root = c.result(s.q.y, ELEMENT)
    claim = implies(is_square(c, square), equal(*_square_of(c, root, square)))
    if c.proving and agree_on_squares(c, *_square_of(c, root, square), square):
        c.deduce(claim)
    c.ensures(claim, "q.y is a square root of t[1], if that has one")


class Quotient(NamedTuple):
    """u / v, or u alone. It is a square just if u v is."""

    u: Term
    v: Term | None

    def equation(self, c: Context, root: Term, error: Term) -> Equation:
        """That root^2 is this times the error."""
        f = c.build.field
        return f.mul(root, root) if self.v is None else f.mul(self.v, f.mul(root, root)), f.mul(self.u, error)


class _Round(NamedTuple):
    """The state of Tonelli and Shanks's method."""

    quotient: Quotient
    square: Term
    root: Term
    error: Term
    unity: Term
    left: Number

    def equations(self, c: Context) -> tuple[Equation, Equation, Equation]:
        """The second needs a square. It says that error^(2^left) is 1, unless that square is 0."""
        f = c.build.field
        return (
            self.quotient.equation(c, self.root, self.error),
            (f.mul(self.square, squared(c, self.error, self.left)), self.square),
            (squared(c, self.unity, self.left), f.neg(1)),
        )


def _derive_next_round(c: Context, last: _Round, now: _Round) -> None:
    f, (product, of_error, _) = c.build.field, now.equations(c)
    probe, half_way = squared(c, last.error, now.left), squared(c, last.unity, now.left)
    c.deduce(squared(c, last.error, last.left) == f.mul(probe, probe))
    c.deduce(squared(c, last.unity, last.left) == f.mul(half_way, half_way))
    derive(c, last.equations(c)[:1], [product])
    orders = [(f.mul(last.square, f.mul(probe, probe)), last.square), (f.mul(half_way, half_way), f.neg(1))]
    probe_is_one = f.sub(probe, 1), 0
    derive(c, orders, [probe_is_one, of_error])
    derive(c, [probe_is_one], [of_error])


def tonelli_and_shanks(c: Call, s: Place, result: Place, square: Term, quotient: Quotient) -> None:
    """The invariants of its two loops. The square is the quotient's u v."""
    f = c.build.field

    def rounds(loop: Loop) -> _Round:
        root, error, unity = (loop.result(place, ELEMENT) for place in (result, s.t[1], s.t[2]))
        left = loop.result(loop.local("round")) if loop.previous is None else loop.previous.left - 1
        loop.gives(loop.local("round"), left)
        state = _Round(quotient, square, root, error, unity, left)
        product, of_error, of_unity = state.equations(loop)
        has_order = implies(is_square(c, square), equal(*of_error))
        if loop.assuming:
            loop.deduce(implies(left == 0, squared(c, error, left) == error))
        elif loop.previous is not None:
            loop.prove(loop.previous.left != 0, "a round is left")
            _derive_next_round(loop, loop.previous, state)
        elif f.settled(loop, *product) and agree_on_squares(c, *of_error, square):
            loop.deduce(has_order)
        loop.ensures(equal(*product), "root^2 is the square times the error")
        loop.ensures(has_order, "the error's order divides 2^round")
        loop.ensures(equal(*of_unity), "`unity` has order 2^(round + 1)")
        loop.decreases(left)
        return state

    def squarings(loop: Loop) -> tuple[Number, Term]:
        i, error = loop.result(loop.local("i")), loop.get(s.t[1], ELEMENT)
        loop.ensures(all_of(below(0, i), at_most(i, loop.get(loop.local("round")))), "i is from 1 to `round`")
        probe = squared(c, error, i - 1)
        if loop.previous is not None:
            last_i, last_probe = loop.previous
            loop.deduce(implies(i - 1 == last_i, probe == f.mul(last_probe, last_probe)))
        loop.gives(s.t[0], probe, ELEMENT)
        loop.decreases(~wide(i))
        return i, probe

    c.loop(c.name, 0, rounds, overwrites=[result, s.t[0], s.t[1], s.t[2], s.flag])
    c.loop(c.name, 1, squarings, overwrites=[s.t[0]])


@weierstrass_contract("solve_quadratic_var")
def solve_quadratic_var(c: Call, s: Place) -> None:
    constant = c.given(s.t[1], ELEMENT)
    c.overwrites(s.q.z, *scratch(s))
    c.run()
    root = c.result(s.t[0], ELEMENT)
    claim = implies(is_solvable(c, constant), equal(*quadratic(c, root, constant)))
    if c.proving:
        c.require(solves_quadratic(c, root, constant), "t[0] is not shown to be a root of z^2 + z = t[1]")
        c.deduce(claim)  # the trace of z^2 + z is 0
    c.ensures(claim)


@weierstrass_contract("constant_term")
def constant_term(c: Call, s: Place) -> None:
    element = c.given(s.t[0], ELEMENT)
    c.overwrites(s.t[1])
    c.run()
    c.returns(bits(element, 1))


@weierstrass_contract("sign_bit_var")
def sign_bit_var(c: Call, w: Place) -> None:
    s, field = w.phase.group, c.build.field
    x, y = c.given(s.q.x, ELEMENT), c.given(s.q.y, ELEMENT)
    c.overwrites(*scratch(s), w.number)
    if c.proving and is_binary(c):
        c.execute("y_over_x")
        c.after("y_over_x", lambda at, _: at.rename(s.t[0], field.mul(y, field.inv(x)), ELEMENT))
    elif c.proving:
        parity.unfold(c, y)
        if field.field.kind == "extension":
            _locate_coefficients(c, s.q.y, y)
    c.run()
    c.returns(sign_bit(c, x, y))


def _locate_coefficients(c: Call, place: Place, element: Term) -> None:
    """Each has words of its own. Alone in an element's lowest words, they stand for that constant."""
    layout, words = c.build.folder.layouts["fe"], c.get(place, WORDS)
    width = layout.coefficient_words * layout.word_bits
    for degree in range(layout.coefficients):
        alone = bits(part_of(words, degree * width, width), words.size())
        c.deduce(coefficient(c, element, degree) == element_of_words(c, alone))


@weierstrass_contract("find_y_var")
def find_y_var(c: Call, w: Place, bit: Number) -> None:
    s = w.phase.group
    x = c.given(s.q.x, ELEMENT)
    c.needs(at_most(bit, 1), "the bit is 0 or 1")
    c.overwrites(s.q.y, s.q.z, *scratch(s), w.number)
    c.execute("curve_right", "reflect", "over_x_squared", "y_from_ratio")
    roots: list[Term] = []
    if is_binary(c):
        solver, constant, root_place = "solve_quadratic_var", right_side_over_x_squared(c, x), s.t[0]
    else:
        solver, constant, root_place = "square_root_var", right_side(c, x), s.q.y

    def has_constant(at: Cut, _: Place) -> None:
        at.rename(s.t[1], constant, ELEMENT)

    c.before(solver, has_constant)
    c.after(solver, lambda at, _: roots.append(at.get(root_place, ELEMENT)))
    c.run()
    y, wanted = c.result(s.q.y, ELEMENT), decompressed(c, x, bit)
    claim = implies(any_of(on_curve(c, x, y), on_curve(c, x, wanted)), y == wanted)
    if c.proving:
        decompressed.unfold(c, x, bit)
        for root in roots:
            (_compare_quadratic_roots if is_binary(c) else _compare_square_roots)(c, x, y, root)
        prove_by_equality(c, claim, "q.y is the y with that bit, if there is one")
    c.ensures(claim)
    c.ensures(c.build.field.in_range(wanted))


def _compare_square_roots(c: Call, x: Term, y: Term, found: Term) -> None:
    f, square = c.build.field, right_side(c, x)
    root = square_root(c, square)
    other = f.neg(root)
    c.deduce(all_of(f.in_range(root), f.in_range(other)))
    for each in (y, other):
        c.deduce(implies(on_curve(c, x, each), is_square(c, square)))
    # A coefficient a other than 0 becomes p - a, and p is odd.
    c.deduce(any_of(all_of(root == 0, other == 0), parity(c, root) != parity(c, other)))
    derive(c, [_square_of(c, found, square), _square_of(c, root, square)], [(found, root), (found, other)], [square])
    derive(c, [(found, root)], [(y, other)], [root])
    derive(c, [(found, other)], [(y, root)], [root])


def _compare_quadratic_roots(c: Call, x: Term, y: Term, found: Term) -> None:
    f, constant, opaque = c.build.field, right_side_over_x_squared(c, x), [right_side(c, x)]
    root = quadratic_root(c, constant)
    roots = root, f.add(root, 1)
    c.prove(bits(roots[0], 1) != bits(roots[1], 1), "the roots differ in their constant terms", alone=True)
    c.deduce(implies(equal(*quadratic(c, found, constant)), is_solvable(c, constant)))
    derive(c, [equation(c, x, y)], [(x, 0), quadratic(c, found, constant)], opaque)
    derive(
        c, [quadratic(c, found, constant), quadratic(c, root, constant)], [(found, each) for each in roots], [constant]
    )
    for candidate in (f.mul(x, each) for each in roots):
        derive(c, [equation(c, x, candidate)], [(x, 0), quadratic(c, root, constant)], opaque)
        for premise in ((x, 0), *((found, each) for each in roots)):
            derive(c, [premise], [(y, candidate)])
