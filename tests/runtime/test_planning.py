"""The planner's bounds against brute force, and its use of the options."""

import json
from dataclasses import replace

import pytest
from sympy import primerange

from ecgen import description
from ecgen.points import combs
from ecgen.points.koblitz import Koblitz
from runtime.library import defined_functions, folder_of
from runtime.toys import toy
from support import build, ecgen


def _guarded_by_trying(comb, n):
    most = 0
    for k in range(1, n, 2):
        signs = [2 * ((k | 1 << comb.digits) >> i + 1 & 1) - 1 for i in range(comb.digits)]
        terms = []
        for column in reversed(range(comb.columns)):
            starts = range(column * comb.column_stride, comb.digits, comb.teeth * comb.columns)
            entries = [
                sum(signs[place] << place for place in range(start, comb.digits, comb.tooth_stride)[: comb.teeth])
                for start in starts
            ]
            alone = [entries.pop(0)] if comb.ends_alone and column == 0 else []
            for block, entry in enumerate(entries):
                if block % comb.term_blocks:
                    assert (terms[-1] ** 2 - entry**2) % n
                    entry += terms.pop()
                terms.append(entry)
            terms += alone
        assert sum(terms) == k
        for i in range(1, len(terms)):
            if (sum(terms[:i]) ** 2 - terms[i] ** 2) % n == 0:
                most = max(most, len(terms) - i)
    return most


@pytest.mark.parametrize("windowed", [False, True])
def test_the_guards_start_at_the_first_exceptional_addition(windowed):
    for n in [*primerange(5, 140), 509, 521]:
        for comb in combs.covering(n.bit_length(), 128, windowed):
            ways = [(comb.blocks, False), (comb.blocks, True), (2, True)] * (1 < comb.blocks < 5)
            summed = (replace(comb, secretly_summed=blocks, ends_alone=alone) for blocks, alone in ways)
            plain = [each for each in summed if each.terms_are_plain(n)]
            for each in {comb, replace(comb, coupled=comb.can_couple(n)), *plain}:
                assert each.guarded(n) == _guarded_by_trying(each, n)


@pytest.mark.parametrize("name", ["k163", "k233", "k283", "k409", "k571"])
def test_koblitz_curves_are_recognised(name):
    curve = description.load(name).curve
    ring, (x, y) = Koblitz.recognise(curve), curve.generator
    assert curve.multiply(ring.eigenvalue, curve.generator) == (curve.field.sqr(x), curve.field.sqr(y))
    assert ring.digits(4) < curve.field.degree + 8
    assert ring.guarded(4) == 1


def test_other_curves_are_not():
    assert Koblitz.recognise(description.load("b163").curve) is None
    assert Koblitz.recognise(description.load("p192").curve) is None


def _manifest(curve, **options):
    return json.loads((build(toy(curve).path, "c", **options) / "manifest.json").read_text())


@pytest.mark.parametrize("budget", [0, 15, 16, 100, 1000])
def test_tables_keep_to_their_budgets(budget):
    runtime = _manifest("prime_middling", tables=budget, key_tables=budget, parts="sign,verify")["runtime"]
    assert runtime["table_bytes"] <= budget
    assert 16 * runtime["config"]["KEY_ENTRIES"] <= max(budget, 16)
    assert runtime["table_bytes"] > 0 or budget < 100


@pytest.mark.parametrize(
    ("parts", "absent"),
    [
        ("sign", ("verify", "ecdh", "ladder_run")),
        ("verify", ("sha256_take_key", "derive_nonce_sha256", "commit", "scan")),
        ("ecdh", ("sha256_compress", "sig_to_der", "verify")),
    ],
)
def test_a_build_holds_only_what_its_parts_reach(parts, absent):
    path, methods = toy("prime_middling").path, {"fixed_point": "comb", "any_point": "ladder", "verification": "naf"}
    assert set(absent) <= defined_functions(folder_of(path, **methods)).keys()
    assert not set(absent) & defined_functions(folder_of(path, parts=parts, **methods)).keys()


@pytest.mark.parametrize(
    ("curve", "settings", "cause"),
    [
        ("binary", ["any_point=tau"], "needs a Koblitz curve"),
        ("binary", ["fixed_point=comb", "tables=0"], "needs tables=16 or more"),
        ("binary", ["fixed_point=de_rooij", "tables=0", "timing=variable"], "needs tables=16 or more"),
        ("binary", ["fixed_point=de_rooij"], "needs timing=variable"),
        ("binary", ["any_point=double_and_add"], "needs timing=variable"),
        ("prime_zero", ["coordinates=lambda"], "the choices are"),
    ],
)
def test_a_method_that_does_not_fit_is_refused(curve, settings, cause, tmp_path):
    result = ecgen("build", toy(curve).path, "--target", "c", "--out", tmp_path, *(f"--set={s}" for s in settings))
    assert result.exit_code == 2
    assert cause in result.output
