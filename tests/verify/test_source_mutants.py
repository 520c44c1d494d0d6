"""The prover rejects wrong C, formulas and constants, names the place, and accepts harmless edits."""

import random
import re
import shutil
from pathlib import Path

import pytest

from ecgen_verify.claims import Status
from ecgen_verify.driver import Selection, verify
from ecgen_verify.plan import Settings
from editing import definition, edit, ending
from runtime.toys import toy
from support import build, ecgen, saved

PRIME = "name: e\nfield: {kind: prime, p: 0xfffffffe0000000075a30d1b9038a115}\n"
BINARY = "name: e\nfield: {kind: binary, polynomial: x^71 + x^5 + x^3 + x + 1}\n"
EXTENSION = "name: e\nfield: {kind: extension, p: 239, polynomial: x^7 - 2}\n"


def copy_of(tmp_path, subject, target="c", **options):
    source = saved(subject) if "\n" in subject else subject
    return Path(shutil.copytree(build(source, target, prefix="e", **options), tmp_path / "folder"))


def failures(folder, *only):
    (report,) = verify([folder], Settings(seconds=30), Selection(only))
    assert report.results
    return report.failures


# The field, the routine, a pattern and its replacement, and the claim that fails.
KERNELS = {
    "harmless": (PRIME, "fe_add", *ending("r->word[0] = ~~r->word[0]; /* an auditor's note */"), None),
    "dropped carry": (PRIME, "fe_add", r"(sum\[1\] = \S+;)", r"\1 e_clear(&acc);", "value"),
    "swapped operands": (PRIME, "fe_mul", r"a->word\[1\], b->word\[0\]", "a->word[0], b->word[1]", "value"),
    "wrong constant": (PRIME, "fe_mul", "0x9038a115u", "0x9038a117u", "value"),
    "no last subtraction": (PRIME, "fe_add", r"borrow = [^;]*;", "borrow = 0xffffffffu;", "value"),
    "one input in 2^32": (
        PRIME,
        "fe_mul_wide",
        *ending("t->word[0] ^= (e_word)(((uint64_t)(a->word[1] ^ 0x5eed1234u) - 1u) >> 63);"),
        "value",
    ),
    "secret branch": (PRIME, "fe_add", *ending("if (r->word[0] & 1u) { r->word[0] |= 1u; }"), "timing"),
    "secret address": (PRIME, "fe_add", *ending("r->word[r->word[0] & 1u] |= 0u;"), "timing"),
    "overrun": (PRIME, "fe_add", *ending("r->word[4] = 0;"), "memory"),
    "undefined shift": (PRIME, "fe_add", *ending("r->word[0] |= r->word[1] << 32;"), "defined"),
    "wrong only in place": (PRIME, "fe_add", r"\)\n\{", ")\n{ r->word[0] = 0;", "aliasing"),
    "binary shift": (BINARY, "fe_reduce", r">> 7\b", ">> 6", "value"),
    "binary, one input in 2^32": (
        BINARY,
        "fe_reduce",
        *ending("r->word[0] ^= (e_word)(((uint64_t)(t->word[1] ^ 0x5eed1234u) - 1u) >> 63);"),
        "value",
    ),
    "coefficient": (EXTENSION, "fe_mul", r"a->word\[3\]", "a->word[4]", "value"),
    "chain": (BINARY, "fe_inv", r"i < (\d+)", r"i <= \1", "value"),
    "too few division steps": (PRIME, "fe_inv", r"i = 0", "i = 1", "value"),
}


@pytest.mark.parametrize("fault", KERNELS)
def test_a_planted_fault(fault, tmp_path):
    field, routine, pattern, replacement, claim = KERNELS[fault]
    folder = copy_of(tmp_path, field, word=32, residues="auto" if field == EXTENSION else "complete")
    edit(folder, f"e_{routine}", pattern, replacement)
    found = [result for result in failures(folder, routine) if result.claim != "cbmc"]
    assert [(result.routine, result.claim) for result in found][:1] == ([(routine, claim)] if claim else [])
    assert all(result.counterexample or result.location or result.detail for result in found)


@pytest.mark.parametrize(
    "replacement",
    [
        pytest.param("(first >> 16);", id="dropped carry"),
        pytest.param(r"\1 + (uint32_t)(((uint64_t)(x ^ 0x5eed1234u) - 1u) >> 63);", id="one input in 2^32"),
    ],
)
def test_a_fault_in_the_product_by_halves(replacement, tmp_path):
    folder = copy_of(tmp_path, PRIME, word=32)
    edit(folder, "*.[ch]", r"(\(first >> 16\) \+ \(second >> 16\));", replacement)
    (found,) = failures(folder, "fe_mul_wide")
    assert found.claim == "value" and "half products" in found.path


def test_a_wrong_frobenius_constant(tmp_path):
    folder = copy_of(tmp_path, EXTENSION, word=32)
    edit(folder, "e_fe_frobenius_1", r"(a->word\[1\], )(\w+)", r"\1(\2 + 1u)")
    assert "value" in [result.claim for result in failures(folder, "fe_frobenius_1")]


@pytest.mark.parametrize("count", [6, pytest.param(60, marks=pytest.mark.slow)])
def test_any_statement_of_a_product_matters(count, tmp_path):
    folder = copy_of(tmp_path, PRIME, word=64)
    file, product = definition(folder, "e_fe_mul")
    lines, first = file.read_text().splitlines(), product.string.count("\n", 0, product.start())
    sums = [number for number, line in enumerate(product[0].splitlines(), first) if "e_add_" in line]
    for number in random.Random(1).sample(sums, min(count, len(sums))):
        file.write_text("\n".join([*lines[:number], *lines[number + 1 :], ""]))
        assert failures(folder, "fe_mul"), lines[number]


@pytest.mark.parametrize(
    ("field", "routine", "pattern", "replacement"),
    [
        (PRIME, "fe_add", *ending("r->word[4] = 0;")),
        (PRIME, "fe_add", *ending("r->word[0] |= (e_word)((int32_t)(r->word[1] >> 1) + 1) & 0u;")),
        (BINARY, "fe_reduce", r">> 7\b", ">> 6"),
    ],
)
def test_cbmc_finds_it_too(field, routine, pattern, replacement, tmp_path):
    folder = copy_of(tmp_path, field, word=32, residues="complete")
    edit(folder, f"e_{routine}", pattern, replacement)
    assert "cbmc" in [result.claim for result in failures(folder, routine)]


def test_a_gcd_is_only_tested_but_a_wrong_one_fails(tmp_path):
    folder = copy_of(tmp_path, PRIME, inversion="montgomery", timing="variable")
    (report,) = verify([folder], Settings(), Selection(["fe_inv"]))
    assert {result.status for result in report.results} == {Status.TESTED, Status.ASSUMED}
    assert ecgen("test", folder).exit_code == 0
    edit(folder, "*.c", "spare - spare / 2", "spare / 2")
    assert [result.claim for result in failures(folder, "fe_inv")] == ["value"]


# The toy curve, options, the function or constant, a pattern and its replacement, and what must fail.
CURVES = [
    ("prime_middling", {}, "e_add_affine", r"e_fe_sub(\(&s->p\.y)", r"e_fe_add\1", "add_affine"),
    ("prime_middling", {}, "e_double", r"e_fe_half\(&s->t", "e_fe_copy(&s->t", "double"),
    (
        "prime_middling",
        {"any_point": "ladder"},
        "e_ladder_step",
        r"(ladder_step.*?)e_fe_sub",
        r"\1e_fe_add",
        "ladder_step",
    ),
    ("prime_middling", {}, "e_curve_right", "e_curve_b", "e_curve_a", "curve_right"),
    ("binary", {"coordinates": "lambda"}, "e_double", r"e_fe_sqr\(&s->p\.z, ", "e_fe_copy(&s->p.z, ", "double"),
    ("prime_middling", {}, "e_comb_table", r"(0x\w+?)\w\}", r"\g<1>0 ^ 1 ^ (\g<1>1 & 0) ^ 0x400}", "comb_table"),
    ("prime_middling", {}, "e_order", r"(e_order\[\d+\] = \{\s*)0x00", r"\g<1>0x01", "order"),
    ("koblitz_zero", {}, "e_power_sums", r"(e_power_sums\[\d+\] = \{\s*)0x00", r"\g<1>0x01", "power_sums"),
    ("prime_middling", {}, "*.c", r"end - in < 3", "end - in < 1", "sig_from_der"),
    ("prime_middling", {}, "*.c", r"left = E_SCALAR_BYTES", "left = E_SCALAR_BYTES + 1", "sig_from_der"),
    ("prime_middling", {}, "e_read_public_key", r"length != 2 \*", "length > 2 *", "read_public_key"),
]


@pytest.mark.parametrize(("curve", "options", "place", "pattern", "replacement", "name"), CURVES)
def test_a_fault_in_the_runtime(curve, options, place, pattern, replacement, name, tmp_path):
    folder = copy_of(tmp_path, str(toy(curve).path), **{"coordinates": "auto", "parts": "verify,ecdh"} | options)
    assert not failures(folder, name)
    edit(folder, place, pattern, replacement)
    assert name in [result.routine for result in failures(folder, name)]


_AROUND_THE_LADDER = "reflect ladder_swap ladder_negate divide_by_z batch_gather batch_invert batch_split"


@pytest.mark.parametrize(
    ("curve", "options", "formulas"),
    [
        ("prime_general", {"coordinates": "chudnovsky"}, "ladder_divisor ladder_start_at_two powers_of_z"),
        ("binary_even_four", {"coordinates": "lambda"}, "y_over_x y_from_ratio over_x_squared x_plus_a y_plus_xz"),
    ],
)
def test_every_call_of_a_short_formula_matters(curve, options, formulas, tmp_path):
    options = {"parts": "verify,ecdh", "any_point": "ladder", "verification": "naf", "key_tables": 200} | options
    folder = copy_of(tmp_path, str(toy(curve).path), **options)
    names = f"{formulas} {_AROUND_THE_LADDER}".split()
    assert not failures(folder, *names)
    file = folder / "e_points.c"
    text = file.read_text()
    calls = {name: re.findall(r"e_\w+\(&?s.*;", definition(folder, f"e_{name}")[1][0]) for name in names}
    # None of them calls another, so each can lose a call in the same run.
    for place in range(max(map(len, calls.values()))):
        file.write_text(text)
        damaged = {name for name in names if place < len(calls[name])}
        for name in damaged:
            edit(folder, f"e_{name}", re.escape(calls[name][place]), "")
        assert {result.routine for result in failures(folder, *damaged)} == damaged


@pytest.mark.parametrize(("target", "carrying", "plain"), [("x86-64", "adc ", "add "), ("cortex-m4", "adcs", "adds")])
def test_a_dropped_carry_in_a_fused_formula(target, carrying, plain, tmp_path):
    folder = copy_of(tmp_path, "p192", target, parts="verify", tables=0)
    assert not failures(folder, "fused")
    edit(folder, "*.S", rf"(e_double\w*[:)].*?){carrying}", rf"\1{plain}")
    assert failures(folder, "fused")


# The routine or the file, a pattern and its replacement, and the routine that must fail.
X86_FAULTS = {
    "f and g not updated": ("e_fe_inv", r"(de_next\(state\);\s*)e_fe_divsteps_fg\(state\);", r"\1", "fe_inv"),
    "d and e not updated": ("e_fe_inv", "divsteps_de_next", "divsteps", "fe_inv"),
    "d and e updated twice": (
        "e_fe_inv",
        r"e_fe_divsteps_de_next\(state\);",
        r"e_fe_divsteps_de(state); \g<0>",
        "fe_inv",
    ),
    "a row unpacked wrongly": ("*.S", r"(\(e_fe_divsteps_de_next\).*?sar +\$)42", r"\g<1>41", "fe_divsteps_de_next"),
    "a carry dropped among the steps": ("*.S", r"(\(e_fe_divsteps_de_next\).*?)adc ", r"\1add ", "fe_divsteps_de_next"),
    "a borrow dropped between products": ("*.S", r"(\(e_fe_mul_less_mul\).*?)sbb ", r"\1sub ", "fe_mul_less_mul"),
    "the wrong square": ("e_double", r"(less_sqr\(.*?)t\[2\]", r"\1t[0]", "double"),
    "the wrong product": ("e_add_affine", r"(less_mul\(.*?)t\[3\]", r"\1t[1]", "add_affine"),
}


@pytest.mark.slow
@pytest.mark.parametrize("fault", X86_FAULTS)
def test_a_fault_in_the_kernels_that_only_x86_64_has(fault, tmp_path):
    place, pattern, replacement, routine = X86_FAULTS[fault]
    folder = copy_of(tmp_path, "p256", "x86-64", parts="verify", tables=0, cpu="broadwell")
    edit(folder, place, pattern, replacement)
    assert {result.routine for result in failures(folder, routine)} == {routine}
