"""The executor and its contracts, on small functions that are right, or wrong in one way each."""

import random
import shutil
from functools import cache

import pytest
import z3

from ecgen_verify.claims import Fault
from ecgen_verify.folder import read_folder
from ecgen_verify.functions.api import (
    BYTES,
    ELEMENT,
    NUMBER,
    Build,
    Contract,
    Lemma,
    at_most,
    below,
    bits,
    ite,
)
from ecgen_verify.functions.executor.linear import Linear
from ecgen_verify.functions.prove import prove
from ecgen_verify.source.dialects import dialects
from ecgen_verify.source.library import Library
from support import build, saved

FIELD = "name: e\nfield: {kind: prime, p: 2^61 - 1}\n"
_HELPERS = """#include "e_internal.h"
typedef union { uint32_t word; uint8_t bytes[4]; e_fe element; } mixed;
typedef struct { uint8_t a[2], b[2]; } pair;
static int step(int *p) { return ++*p; }
static int sly(const int *p) { return ++*(int *)p; }
static uint8_t *local(void) { uint8_t x = 1; uint8_t *p = &x; return p; }
static void fe_add(e_fe *r, const e_fe *a, const e_fe *b) { e_fe_sub(r, a, b); }
"""
_NUMBERS = "int e_{}(uint32_t x, int y)"
_STRINGS = "void e_{}(uint8_t *out, const uint8_t *in, size_t n)"
_ELEMENTS = "void e_{}(e_fe *r, const e_fe *a)"


def anything(c, x, y):
    c.run()


def is_zero(c, x, y):
    c.run()
    c.returns(0)


def impossible(c, x, y):
    c.needs(z3.And(x == 1, x == 2))
    is_zero(c, x, y)


def by_a_false_lemma(c, x, y):
    c.needs(x == 1)
    c.cite(Lemma("folly", "1 = 2", "nobody"), x == 2)
    is_zero(c, x, y)


def merging(c, x, y):
    c.merge(c.name)
    c.run()
    c.returns(ite(below(x, 5), 1, 2, 32))


def copies(c, out, source, n, overlap=None, measured=True):
    if overlap == "exact":
        out, source = c.overlapping((out, n), (source, n))
    else:
        out, source = c.buffer(out, n), c.buffer(source, n)
    data = c.given(source, BYTES)
    c.overwrites(out)

    def copied(s):
        i = s.result(s.local("i"))
        s.ensures(at_most(i, n))
        s.gives(out[:i], data[:i], BYTES)
        if overlap:
            s.gives(source[i:], data[i:], BYTES)
        if measured:
            s.decreases(n - i)

    c.loop(c.name, 0, copied, overwrites=[out])
    c.run()
    c.gives(out, data, BYTES)


def swaps(c, out, source, n):
    out, source = c.buffer(out, 2), c.buffer(source, 2)
    c.may_overlap(out, source)
    data = c.given(source, NUMBER)
    c.overwrites(out)
    c.run()
    c.gives(out, z3.RotateLeft(data, 8), NUMBER)


def spares_on_failure(c, out, source, n):
    out = c.buffer(out, 2)
    c.overwrites(out)
    c.run()
    if c.branch(n == 0):
        c.keeps(out)


def doubles(c, r, a):
    r = c.alias(r, a)
    x = c.given(a, ELEMENT)
    c.overwrites(r)
    c.run()
    c.gives(r, c.build.field.mul(bits(2, x.size()), x), ELEMENT)


_COPY = "size_t i; for (i = 0; i < n; i++) {}"
# The head, the contract, the body, and the words of the failure; none if it holds.
CASES = {
    "arithmetic": (_NUMBERS, is_zero, "return (int)((x ^ x) + (x >> 31 >> 1)) * (y & 1);", ""),
    "one_input": (_NUMBERS, is_zero, "return x == 0xdeadbeefu;", "0xdeadbeef"),
    "overflow": (_NUMBERS, anything, "return y + 1;", "overflow"),
    "guarded_overflow": (_NUMBERS, anything, "return y < 100 ? y + 1 : y > 0 && y - 1;", ""),
    "signed_shift": (_NUMBERS, anything, "return (uint8_t)x << 24;", "overflow"),
    "long_shift": (_NUMBERS, anything, "return (int)(x >> (y & 32));", "too far"),
    "division": (_NUMBERS, anything, "return (int)(1u / x);", "division by zero"),
    "uninitialised": (_NUMBERS, anything, "int z; if (x) z = 1; return z;", "holds no value"),
    "no_result": (_NUMBERS, anything, "if (x != 7) return y;", "returns no value"),
    "index": (_NUMBERS, is_zero, "uint8_t t[4] = {0}; t[x & 3] = 9; return t[x & 3] - 9 + t[(x + 1) & 3];", ""),
    "overrun": (_NUMBERS, anything, "uint8_t t[4] = {0}; return x <= 4 ? t[x] : 0;", "past the end"),
    "gap": (_NUMBERS, anything, "uint8_t t[2]; t[x & 1] = 1; return t[y & 1];", "holds no value"),
    "next_member": (_NUMBERS, anything, "pair p = {0}; return p.a[x % 3];", "past the end"),
    "misaligned": (_NUMBERS, anything, "uint8_t t[4] = {0}; return (int)*(uint32_t *)t;", "not aligned"),
    "byte_order": (_NUMBERS, is_zero, "mixed m; m.word = 1; return m.bytes[3];", "does not hold"),
    "dangling": (_NUMBERS, anything, "return *local();", "lifetime"),
    "order": (_NUMBERS, anything, "int z = 0; return step(&z) - step(&z);", "order of evaluation"),
    "cast_away": (_NUMBERS, anything, "int z = 0; return sly(&z) - sly(&z);", "const"),
    "state": (_NUMBERS, anything, "static int calls = 0; return calls++;", "not constant"),
    "vacuous": (_NUMBERS, impossible, "return 1;", "no input"),
    "false_lemma": (_NUMBERS, by_a_false_lemma, "return 1;", "folly contradicts"),
    "merged": (_NUMBERS, merging, "int z = 2; if (x < 5) z = 1; return z;", ""),
    "merged_wrongly": (_NUMBERS, merging, "int z = 2; if (x <= 5) z = 1; return z;", "does not hold"),
    "merged_gap": (_NUMBERS, merging, "int z; if (x < 5) z = 1; return z;", "holds no value"),
    "copy": (_STRINGS, copies, _COPY.format("out[i] = in[i];"), ""),
    "copy_one_byte": (_STRINGS, copies, _COPY.format("out[i] = in[i] + (i == 1000003);"), "does not hold"),
    "copy_too_few": (_STRINGS, copies, _COPY.format("{ out[i] = in[i]; if (i == 99999) break; }"), "holds no value"),
    "copy_for_ever": (_STRINGS, copies, _COPY.format("{ out[i] = in[i]; i -= i == 99999; }"), "never end"),
    "copy_unmeasured": (_STRINGS, lambda *a: copies(*a, measured=False), _COPY.format("out[i] = in[i];"), "never end"),
    "copy_overlapping": (_STRINGS, lambda *a: copies(*a, "exact"), _COPY.format("out[i] = in[i];"), "does not hold"),
    "copy_scribbles": (_STRINGS, copies, _COPY.format("{ out[i] = in[i]; ((uint8_t *)in)[i] = 0; }"), "may overwrite"),
    "reads_first": (_STRINGS, swaps, "uint8_t a = in[0], b = in[1]; out[0] = b; out[1] = a;", ""),
    "writes_first": (_STRINGS, swaps, "out[0] = in[1]; out[1] = in[0];", "holds no value"),
    "spared": (_STRINGS, spares_on_failure, "if (n) out[0] = 1;", ""),
    "not_spared": (_STRINGS, spares_on_failure, "out[0] = 1;", "not left as it was"),
    "doubled": (_ELEMENTS, doubles, "e_fe t = {0}; e_fe_sub(&t, &t, a); e_fe_sub(r, a, &t);", ""),
    "not_in_place": (_ELEMENTS, doubles, "e_fe t = {0}; e_fe_sub(r, &t, a); e_fe_sub(r, a, r);", "does not hold"),
    "union": (_ELEMENTS, doubles, "mixed m; m.element = *a; m.bytes[3] ^= 1; e_fe_add(r, a, &m.element);", "bound"),
    "namesake": (_ELEMENTS, doubles, "fe_add(r, a, a);", "does not hold"),
    "unbounded": (_ELEMENTS, doubles, "e_fe t = *a; t.word[0] += 2; e_fe_add(r, a, &t);", "bound"),
    "overlap": (_ELEMENTS, doubles, "*r = *a; e_words_to_bytes((uint8_t *)r, 8, r->word, 1);", "overlap"),
}


@cache
def _program(scratch):
    folder = shutil.copytree(build(saved(FIELD), "c"), scratch / "cases")
    bodies = (f"{head.format(name)}\n{{\n    {body}\n}}\n" for name, (head, _, body, _) in CASES.items())
    (folder / "e_cases.c").write_text(_HELPERS + "".join(bodies))
    library = Library(read_folder(folder))
    program = Build(library, dialects(library.folder)[0])
    registered = program.contract
    program.contract = lambda name: Contract(CASES[name][1]) if name in CASES else registered(name)
    return program


@pytest.mark.parametrize("name", CASES)
def test_a_small_function(name, tmp_path_factory):
    program, words = _program(tmp_path_factory.getbasetemp()), CASES[name][3]
    if not words:
        proof = prove(program, (name, ()))
        assert name in proof.executed
        return
    with pytest.raises(Fault) as caught:
        prove(program, (name, ()))
    assert words in f"{caught.value.detail} {getattr(caught.value, 'inputs', '')}"
    assert caught.value.location.startswith("e_cases.c:")


def _random_number(chance, leaves, depth):
    if depth == 0:
        return chance.choice([*leaves, z3.BitVecVal(chance.randrange(64), 6)])
    a, b = (_random_number(chance, leaves, depth - 1) for _ in range(2))
    k = chance.randrange(64)
    return chance.choice(
        [
            *(
                a + b,
                a - b,
                -a,
                ~a,
                a * k,
                a * b,
                a & 7,
                a & k,
                z3.LShR(a, k % 8),
                z3.UDiv(a, k),
                z3.simplify(a - b - k),
            ),
            *(z3.ZeroExt(2, z3.Extract(4, 1, a)), z3.SignExt(3, z3.Extract(2, 0, a)), z3.If(a < b, a, b + 1)),
            z3.Concat(z3.Extract(1, 0, a), z3.Extract(5, 2, b)),
        ]
    )


def test_the_reading_as_integers_loses_no_model():
    """At any values of the variables, the translation must allow the value that a term really has."""
    chance, leaves = random.Random(1), z3.BitVecs("a b", 6)
    relations = (z3.ULT, z3.ULE, z3.UGT, z3.UGE, *(getattr(z3.BitVecRef, f"__{r}__") for r in ("lt", "le", "gt", "ge")))
    exact = 0
    for _ in range(250):
        values = [(leaf, z3.BitVecVal(chance.randrange(64), 6)) for leaf in leaves]
        term = _random_number(chance, leaves, 2)
        pair = (term == z3.simplify(z3.substitute(term, *values)), chance.choice(relations)(term, leaves[0]))
        facts = [each if z3.is_true(z3.simplify(z3.substitute(each, *values))) else z3.Not(each) for each in pair]
        linear, solver = Linear(), z3.SimpleSolver()
        given, claimed = (linear.translated(z3.And(each))[0] for each in ([a == b for a, b in values], facts))
        solver.add(given, *linear.definitions)
        assert solver.check(claimed) == z3.sat, term
        exact += solver.check(z3.Not(claimed)) == z3.unsat
    assert exact > 150
