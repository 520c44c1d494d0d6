"""The prover accepts the new shapes' formulas and constants, and rejects a fault in any of them."""

import re
import shutil

import pytest

from clamped.samples import NIELS, folder_of, toy
from ecgen_verify.group import edwards, montgomery
from editing import definition, edit
from verify.test_source_mutants import failures

_CALL = re.compile(r"(?m)^    e_fe_\w+\(.*\n")


def _copy(name, tmp_path):
    return shutil.copytree(folder_of(toy(name).path, **NIELS), tmp_path / "folder")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["minus_one", "one", "general"])
def test_a_formula_that_lacks_a_call(name, tmp_path):
    folder = _copy(name, tmp_path)
    assert failures(folder, "formulas", "constants") == []
    of_the_ladder = montgomery.CONTRACTS if name == "one" else ()  # they do not depend on a
    for formula in (*of_the_ladder, *edwards.CONTRACTS):
        file, found = definition(folder, f"e_{formula}")
        text = file.read_text()
        for call in list(_CALL.finditer(text, *found.span())):
            file.write_text(text[: call.start()] + text[call.end() :])
            assert formula in {result.routine for result in failures(folder, formula)}, call[0]
        file.write_text(text)


@pytest.mark.parametrize(
    ("place", "pattern", "replacement", "row"),
    [
        ("e_domain", "0x53", "0x54", "domain"),
        ("e_keccak_path", "10, 7", "7, 10", "keccak_path"),
        ("e_constants.c", r"(e_generator_u =\s+\{\{0x0)0", r"\g<1>1", "generator_u"),
        ("e_types.h", r"(COFACTOR_BITS +)3", r"\g<1>2", "sizes"),
        ("reflect_niels_if", r"e_fe_swap[^;]*;", "(void)s;", "add_niels"),
        ("e_comb_table", r"(0x\w+)(\}\}\})", r"\1 ^ 1\2", "comb_table"),
        # A z that is zero for some points, by a factor that the cases take not to be.
        (
            "e_double",
            r"\}$",
            "".join(f"e_fe_mul(&s->{r}, &s->{r}, &s->t[2]);" for r in ("p.x", "p.y", "p.z", "e")) + "}",
            "double",
        ),
    ],
)
def test_a_planted_fault(place, pattern, replacement, row, tmp_path):
    folder = _copy("minus_one", tmp_path)
    edit(folder, place, pattern, replacement)
    assert row in {result.routine for result in failures(folder, row)}


@pytest.mark.parametrize("pattern", [r"e_fe_mul\(a, [^;]*;", r"e_fe_mul\(b, [^;]*;"])
def test_two_powers_of_which_one_is_wrong(pattern, tmp_path):
    folder = _copy("minus_one", tmp_path)
    edit(folder, "e_fe_power_ratio_twice", pattern, "")
    assert "fe_power_ratio_twice" in {result.routine for result in failures(folder, "fe_power_ratio_twice")}
