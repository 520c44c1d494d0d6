"""The rules that keep the hand-written C readable, where a search can tell."""

import re
from collections import defaultdict

from ecgen_verify.group import edwards, ladders, montgomery, steps
from support import ROOT

_SOURCES = {path: path.read_text() for path in sorted((ROOT / "runtime").glob("*.c"))}
_FORMULAS = {path: path.read_text() for path in sorted((ROOT / "runtime/formulas").glob("*.c"))}
_FUNCTION = re.compile(r"(?ms)^\w[^;=(\n]*?\b(\w+)\([^;{]*\n\{\n(.*?)^\}")


def test_field_algebra_stands_in_the_formulas():
    algebra = re.compile(r"ecgen_fe_(add|sub|neg|half|mul|sqr|inv|add_times_a24|power_root|power_ratio)\(")
    users = {name for text in _SOURCES.values() for name, body in _FUNCTION.findall(text) if algebra.search(body)}
    assert users == {
        "ecgen_fe_from_bytes",
        "ecgen_fe_to_bytes",
        "square_root_var",
        "root_of_ratio_var",
        "solve_quadratic_var",
        "field_fails",
    }


def test_no_two_files_share_a_private_name():
    homes = defaultdict(set)
    for path, text in (_SOURCES | _FORMULAS).items():
        for names in re.findall(r"(?m)^static [^=(\[]*?(\w+)[(\[]|^#define (\w+)", text):
            homes["".join(names)].add(path.name)
    assert {"comb_get", "LIMB_MASK", "chacha_sigma"} <= homes.keys()
    assert {name: files for name, files in homes.items() if len(files) > 1} == {}


def test_the_prover_has_a_contract_for_every_formula():
    written = {name for text in _FORMULAS.values() for name in re.findall(r"(?m)^void ecgen_(\w+)\(", text)}
    contracts = {name for ladder in ladders.CONTRACTS.values() for name in ladder} | steps.CONTRACTS.keys()
    assert written == contracts | montgomery.CONTRACTS.keys() | edwards.CONTRACTS.keys()
