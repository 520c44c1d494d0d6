"""Every field algorithm, run by the interpreter, which also checks each stated bound."""

import random

import pytest
import sympy

from ecgen.errors import UnfitError
from ecgen.fields.library import Library
from ecgen.fields.scope import Price, Scope
from ecgen.ir import interpret
from ecgen.ir.ops import Repeat, flatten
from ecgen.model.fields import BinaryField, ExtensionField, PrimeField
from ecgen.model.option import Setting
from ecgen.model.resolve import resolve
from exact import check_field
from samples import FIELDS, describe, random_field

METHODS = {
    "prime": "reduction=solinas reduction=fold reduction=barrett reduction=montgomery inversion=fermat "
    "inversion=divsteps residues=incomplete,reduction=montgomery residues=incomplete,reduction=barrett",
    "binary": "reduction=fold reduction=barrett reduction=montgomery residues=incomplete residues=complete "
    "multiply=karatsuba,karatsuba_split=rest",
    "extension": "reduction=fold reduction=barrett reduction=montgomery reduction=divide multiply=square_table "
    "inversion=table inversion=fermat",
}


def library_for(field, bits, settings="", order=None):
    pairs = [item.split("=") for item in f"timing=variable,field_tables=80K,{settings}".split(",") if item]
    options = resolve(describe(field), "c", [Setting(key, value, "test") for key, value in pairs])

    def price(kernel):
        return Price(len(list(flatten(kernel.ops))), len(kernel.ops))

    return Library(field, order, Scope(bits, options, ("shift_xor",), 2, 4096, price))


def check(library, name="fe", **effort):
    def call(operation, *buffers):
        interpret.run(library.find(f"{name}_{operation}"), buffers, library.find)

    check_field(library.fields[name].layout, call, **effort)


def check_every_method(field, bits):
    fitted = 0
    for method in ["", "multiply=karatsuba", "karatsuba_depth=2", *METHODS[field.kind].split()]:
        for variant in ("unrolled", "looped"):
            try:
                library = library_for(field, bits, f"variant={variant},{method}")
            except UnfitError:
                assert method
                continue
            check(library, rounds=6, inversions=int(not method or "inversion" in method))
            fitted += 1
    assert fitted >= 8


@pytest.mark.parametrize("bits", [8, 16, 32, 64])
@pytest.mark.parametrize("name", FIELDS)
def test_every_method_on_named_fields(name, bits):
    check_every_method(FIELDS[name], bits)


@pytest.mark.parametrize("seed", [*range(24), *(pytest.param(s, marks=pytest.mark.slow) for s in range(24, 300))])
def test_every_method_on_random_fields(seed):
    rng = random.Random(seed)
    check_every_method(random_field(rng, ("prime", "binary", "extension")[seed % 3]), rng.choice([8, 16, 32, 64]))


@pytest.mark.parametrize("bits", [8, 16, 32, 64])
@pytest.mark.parametrize("size", [3, 8, 9, 33, 64, 65, 161, 256])
def test_scalars(size, bits):
    for variant in ("unrolled", "looped"):
        check(library_for(PrimeField(7), bits, f"variant={variant}", sympy.prevprime(2**size)), "sc")


@pytest.mark.parametrize("bits", [8, 16])
@pytest.mark.parametrize(("middle", "loops"), [(7, True), (64, True), (120, False)])
def test_a_looped_fold_needs_a_word_below_the_top_term(middle, loops, bits):
    library = library_for(BinaryField(1 << 127 | 1 << middle | 1), bits, "variant=looped,reduction=fold")
    assert any(isinstance(op, Repeat) for op in library.find("fe_reduce").ops) == loops
    check(library, rounds=6, inversions=0)


@pytest.mark.parametrize("p", [3, 5, 251, 257])
def test_divsteps_invert_every_element(p):
    library = library_for(PrimeField(p), 8, "inversion=divsteps")
    layout = library.fields["fe"].layout
    for a in range(p):
        interpret.run(library.find("fe_inv"), [r := layout.words_of(a), r], library.find)
        assert r == layout.words_of(layout.field.inv(a))


@pytest.mark.parametrize(
    ("field", "maps"), [(ExtensionField(239, 17, 2), "1 2 4 8 1"), (ExtensionField(8191, 13, 2), "1 1 3 6 1")]
)
def test_itoh_tsujii_takes_four_products(field, maps):
    names = [call.routine for call in library_for(field, 16).find("fe_inv").calls()]
    assert names.count("fe_mul") == 4
    assert [name.split("_")[-1] for name in names if "frobenius" in name] == maps.split()
