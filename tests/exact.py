"""Checks generated routines against exact arithmetic, whatever runs them."""

import random

from ecgen.ir.values import split_words
from ecgen.model import gf2
from ecgen.model.fields import BinaryField, ExtensionField


def join(words, bits):
    return sum(word << bits * i for i, word in enumerate(words))


def value_of(layout, words):
    """The element, after checking the stored bound."""
    width, field = layout.coefficient_words, layout.field
    stored = [join(words[i : i + width], layout.word_bits) for i in range(0, layout.words, width)]
    assert max(stored) <= layout.bound
    if isinstance(field, ExtensionField):
        plain = field.join(stored)
    else:
        plain = gf2.remainder(stored[0], field.polynomial) if isinstance(field, BinaryField) else stored[0] % field.q
    return field.mul(plain, field.inv(layout.factor))


def stored_sample(layout, rng):
    """Stored words, incomplete residues and extremes included."""
    bits, words = layout.word_bits, []
    mode = rng.randrange(5)
    for _ in range(layout.coefficients):
        edges = [rng.choice([0, 1, 2**bits - 1, 2**bits - 1, 2 ** (bits - 1)]) for _ in range(layout.coefficient_words)]
        choices = [layout.bound, rng.choice([0, 1]), join(edges, bits) % (layout.bound + 1)]
        number = choices[mode] if mode < 3 else rng.randint(0, layout.bound)
        words += split_words(number, bits, layout.coefficient_words)
    return words


def check_field(layout, call, rounds=12, inversions=3, seed=0, built=None):
    """`call(operation, *buffers)` runs a routine on lists of words, in place. `built` limits the operations."""
    rng, field, bits = random.Random(seed), layout.field, layout.word_bits

    def has(operation):
        return built is None or operation in built

    def blank(count=layout.words):
        return [0x5A] * count

    assert has("mul")
    for turn in range(rounds):
        a, b = stored_sample(layout, rng), stored_sample(layout, rng)
        x, y = value_of(layout, a), value_of(layout, b)
        for name in filter(has, ("add", "sub", "mul")):
            left, right = list(a), list(b)
            r = (blank(), left, right)[turn % 3]
            call(name, r, left, right)
            assert value_of(layout, r) == getattr(field, name)(x, y), name
        unary = {"sqr": field.sqr, "neg": field.neg, "copy": int} | ({"inv": field.inv} if turn < inversions else {})
        if layout.name == "fe" and not isinstance(field, BinaryField):
            unary["half"] = lambda v: field.mul(v, field.inv(2))
        for name in filter(has, unary):
            source = list(a)
            r = (blank(), source)[turn % 2]
            call(name, r, source)
            assert value_of(layout, r) == unary[name](x), name
        if layout.name == "sc":
            words = [rng.choice([2**bits - 1, rng.getrandbits(bits)]) for _ in a]
            call("mul", r := blank(), list(a), list(words))
            assert value_of(layout, r) == field.mul(x, field.mul(join(words, bits), field.inv(layout.factor)))
            continue
        if has("decode"):  # a looped Montgomery build converts by a product
            call("decode", integer := blank(layout.integer_words), list(a))
            assert join(integer, bits) == x
            call("encode", r := blank(), integer)
            assert value_of(layout, r) == x
        if layout.name == "fe":
            _check_base_field_only(layout, call, has, a, b, turn % 2)


def _check_base_field_only(layout, call, has, a, b, flag):
    x, y = value_of(layout, a), value_of(layout, b)
    call("mul_wide", wide := [0x5A] * layout.wide(writes=True).words, list(a), list(b))
    call("reduce", r := list(a), wide)
    assert value_of(layout, r) == layout.field.mul(x, y)
    if has("select"):
        call("select", r, list(a), list(b), [flag])
        assert r == (a, b)[flag]
    if has("swap"):
        call("swap", left := list(a), right := list(b), [flag])
        assert (left, right) == ((a, b), (b, a))[flag]
    if has("is_zero"):
        call("is_zero", zero := [7], list(a))
        assert zero == [x == 0]
