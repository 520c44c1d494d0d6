"""The generated routines, as docs/kernels.md gives them. Other tasks prove them."""

from collections.abc import Callable
from typing import Any

from ecgen_verify.functions.api import (
    ELEMENT,
    ITSELF,
    SCALAR,
    WORDS,
    Call,
    Context,
    Number,
    Place,
    Term,
    Truth,
    View,
    as_flag,
    at_most,
    bits,
    contract,
    equal,
)
from ecgen_verify.source.calls import lent_words, raises_two
from ecgen_verify.source.programs import exponent_of


def _operands(c: Call, r: Place, *operands: Place) -> tuple[Place, list[Place]]:
    """Any of them may be the same object."""
    distinct: list[Place] = []
    for operand in operands:
        distinct.append(c.alias(operand, *distinct))
    r = c.alias(r, *distinct)
    c.overwrites(r)
    return r, distinct


def _computes(c: Call, view: View, r: Place, operands: list[Place], operation: Callable[..., Term]) -> None:
    r, operands = _operands(c, r, *operands)
    value = operation(*(c.given(operand, view) for operand in operands))
    c.run()
    c.ensures((c.build.field if view is ELEMENT else c.build.scalars).in_range(value))
    c.gives(r, value, view)


@contract("fe_(add|sub|mul|neg|inv)", proved_by=ITSELF)
def fe_operation(c: Call, r: Place, *operands: Place) -> None:
    _computes(c, ELEMENT, r, list(operands), getattr(c.build.field, c.name.removeprefix("fe_")))


@contract("fe_sqr", proved_by=ITSELF)
def fe_sqr(c: Call, r: Place, a: Place) -> None:
    _computes(c, ELEMENT, r, [a], lambda x: c.build.field.mul(x, x))


@contract("fe_half", proved_by=ITSELF)
def fe_half(c: Call, r: Place, a: Place) -> None:
    field = c.build.field
    _computes(c, ELEMENT, r, [a], lambda x: field.mul(x, field.inv(2)))


@contract(r"fe_(sqr|frobenius)_\d+", r"fe_power_\w+", proved_by=ITSELF)
def fe_power(c: Call, r: Place, a: Place) -> None:
    exponent = exponent_of(c.build.folder, c.name)
    assert exponent is not None
    if raises_two(c.name):
        powers = [c.build.field.power(c.given(place, ELEMENT), exponent) for place in (r, a)]
        c.overwrites(r, a)
        c.run()
        for place, power in zip((r, a), powers, strict=True):
            c.ensures(c.build.field.in_range(power))
            c.gives(place, power, ELEMENT)
        return
    _computes(c, ELEMENT, r, [a], lambda x: c.build.field.power(x, exponent))


@contract("fe_is_zero", proved_by=ITSELF)
def fe_is_zero(c: Call, flag: Place, a: Place) -> None:
    x = c.given(a, ELEMENT)
    c.overwrites(flag)
    c.run()
    c.gives(flag, as_flag(equal(x, 0), 8))


def _held(c: Call, place: Place) -> tuple[View, Any]:
    """A view that fills an element's place, and is not just its words, stands for an element within its bound."""
    view, _ = c.peek(place) or (ELEMENT, None)
    view = ELEMENT if view.is_exact or view is SCALAR else view
    return view, c.given(place, view)


def _chosen(c: Call, truth: Truth, first: tuple[View, Any], second: tuple[View, Any]) -> tuple[View, Any]:
    if not isinstance(truth, int) and first[0] == second[0]:
        either = first[0].choose(c, truth, first[1], second[1])
        if either is not None:
            return first[0], either
    return first if c.branch(truth) else second


def _flag(c: Call, flag: Place) -> Truth:
    value = c.given(flag)
    c.needs(at_most(value, 1), "the flag is 0 or 1")
    return equal(value, 1)


@contract("fe_copy", proved_by=ITSELF)
def fe_copy(c: Call, r: Place, a: Place) -> None:
    r, (a,) = _operands(c, r, a)
    view, value = _held(c, a)
    c.run()
    c.gives(r, value, view)


@contract("fe_select", proved_by=ITSELF)
def fe_select(c: Call, r: Place, a: Place, b: Place, flag: Place) -> None:
    r, (a, b) = _operands(c, r, a, b)
    view, value = _chosen(c, _flag(c, flag), _held(c, b), _held(c, a))
    c.run()
    c.gives(r, value, view)


@contract("fe_swap", proved_by=ITSELF)
def fe_swap(c: Call, a: Place, b: Place, flag: Place) -> None:
    b = c.alias(b, a)
    truth, x, y = _flag(c, flag), _held(c, a), _held(c, b)
    c.overwrites(a, b)
    c.run()
    for place, (view, value) in ((a, _chosen(c, truth, y, x)), (b, _chosen(c, truth, x, y))):
        c.gives(place, value, view)


def _integer(c: Call, x: Place, element: Place) -> Place:
    """Outside an extension field, an integer may lie over its element."""
    layout = c.build.folder.layouts["fe"]
    x = c.buffer(x, layout.integer_words)
    return x if layout.field.kind == "extension" else c.alias(x, element)


@contract("fe_encode", proved_by=ITSELF)
def fe_encode(c: Call, r: Place, x: Place) -> None:
    field, number = c.build.field, c.given(_integer(c, x, r), WORDS)
    c.needs(field.in_range(number), "the integer is below q")
    c.overwrites(r)
    c.run()
    c.gives(r, bits(number, field.width), ELEMENT)


@contract("fe_decode", proved_by=ITSELF)
def fe_decode(c: Call, x: Place, a: Place) -> None:
    x, value = _integer(c, x, a), c.given(a, ELEMENT)
    c.overwrites(x)
    c.run()
    c.gives(x, value, WORDS)


# Scalars are never converted, so Montgomery's factor R shows.


def montgomery_factor(c: Context) -> Number:
    return c.build.scalars.constant(c.build.folder.layouts["sc"].factor)


@contract("sc_copy", proved_by=ITSELF)
def sc_copy(c: Call, r: Place, a: Place) -> None:
    _computes(c, SCALAR, r, [a], lambda x: x)


@contract("sc_(add|sub|neg)", proved_by=ITSELF)
def sc_operation(c: Call, r: Place, *operands: Place) -> None:
    _computes(c, SCALAR, r, list(operands), getattr(c.build.scalars, c.name.removeprefix("sc_")))


@contract("sc_mul", proved_by=ITSELF)
def sc_mul(c: Call, r: Place, a: Place, b: Place) -> None:
    """a b / R, where b may be any words."""
    scalars = c.build.scalars
    r, (a, b) = _operands(c, r, a, b)
    product = scalars.mul(scalars.mul(c.given(a, SCALAR), c.given(b, WORDS)), scalars.inv(montgomery_factor(c)))
    c.run()
    c.ensures(scalars.in_range(product))
    c.gives(r, product, SCALAR)


@contract("sc_inv", proved_by=ITSELF)
def sc_inv(c: Call, r: Place, a: Place, *state: Place) -> None:
    """R^2 / a."""
    c.overwrites(*(c.buffer(each, lent_words(c.build.folder, c.name)) for each in state))
    scalars, factor = c.build.scalars, montgomery_factor(c)
    _computes(c, SCALAR, r, [a], lambda x: scalars.mul(scalars.mul(factor, factor), scalars.inv(x)))
