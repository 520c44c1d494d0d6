"""Public keys, the sums of verification and multiplication by powers of tau are proved, and faults in them are not."""

import random

import pytest

from ecgen_verify.claims import Status
from ecgen_verify.folder import read_folder
from ecgen_verify.functions.tasks import label
from ecgen_verify.tasks import attempt
from editing import edit
from runtime.library import folder_of
from runtime.toys import toy
from verify.functions.planting import contracts_of, copy_of, own_proof, proofs

BUILDS = {
    "prime": "prime_general verification=naf tables=32 key_tables=64 word=8",
    "owing": "prime_minus3 coordinates=chudnovsky verification=naf tables=32 key_tables=64 word=32",
    "coupled": "prime_middling verification=naf tables=64 key_tables=100 word=16",
    "odd table": "prime_middling verification=naf fixed_point=window tables=120 word=32",
    "koblitz": "koblitz_zero_middling any_point=tau window=3 verification=separate tables=0 key_tables=0 word=8",
    "even": "binary_even_four verification=bits word=8",
    "extension": "extension_cofactor verification=bits word=8",
}
TOPS = ("compress_public_key", "combine_var", "interleave_var", "build_key_comb_var", "verify_match")


def _folder(case):
    name, *settings = BUILDS.get(case, case).split()
    return folder_of(toy(name).path, **dict(setting.split("=") for setting in settings))


def _every_method():
    chance = random.Random(18)
    for name in (
        *("prime_tiny", "prime_minus3", "prime_middling", "prime_wide_cofactor", "extension", "extension_cofactor"),
        *("binary", "binary_general", "binary_even", "binary_six"),
        *("koblitz_tiny", "koblitz_zero", "koblitz_one_middling", "koblitz_zero_middling"),
    ):
        own = ("lambda", "lopez_dahab") if name.startswith(("binary", "koblitz")) else ("jacobian", "modified")
        for method in ("naf", "bits", "separate"):
            choices = {
                "coordinates": ["affine", "chudnovsky", *own],
                "any_point": ["tau"] if name.startswith("koblitz") else ["ladder", "window"],
                "fixed_point": ["comb", "window", "none", "de_rooij"],
                "window": [2, 3, 4, 5, 6],
                "tables": [100, 1000],
                "key_tables": [0, 100, 1000],
                "cache": ["yes", "no"],
                "word": [8, 16, 32, 64],
            }
            chosen = " ".join(f"{key}={chance.choice(values)}" for key, values in choices.items())
            timing = "timing=variable" if "de_rooij" in chosen else ""
            yield pytest.param(f"{name} verification={method} {chosen} {timing}", marks=pytest.mark.slow)


@pytest.mark.parametrize("case", ["prime", "koblitz", *_every_method()])
def test_keys_and_sums_and_all_beneath_them_are_proved(case):
    contracts = contracts_of(_folder(case))
    library = contracts.library
    tops = [label((name, ())) for name in TOPS if library.find(library.folder.symbol(name))]
    results = [outcome.results[0] for outcome in proofs(contracts, tops)]
    assert len(tops) >= 3
    assert [each for each in results if each.status is not Status.PROVED] == []


# By build: the contract, and the function, pattern and replacement of an edit. No contract's proof runs another's edit.
# A name that starts with an underscore lacks only the prefix.
FAULTS = {
    "owing": [
        ("add_term_var 1", "_add_term_var", r"\w+_negate_if\(s, 1\);", ""),
        ("interleave_var", "_interleave_var", r"= last != 0", "= last > 1"),
    ],
    "odd table": [
        ("add_odd_digit", "add_odd_digit", r"digit < 0\);", "digit < -1);"),
        ("interleave_var", "start_interleaving", r"\w+_ODD_WIDTH", "5"),
    ],
    "coupled": [
        ("comb_column_var", "_comb_column_var", r"_var\(w, i,", "_var(w, i | 1,"),
        ("add_key_column", "add_key_column", r"w, i, \w+", "w, i, 0"),
    ],
    "prime": [
        ("square_root_var", "square_root_var", r"i = 1; i < round", "i = 2; i < round"),
        ("find_y_var", "_find_y_var", r"!= sign_bit", "== sign_bit"),
        ("read_public_key", "_read_public_key", r"\(form \| 1\) != \((\w+) \| 1\)", r"(form | 5) != (\1 | 5)"),
        ("recode_naf 3", "recode_naf", r"i \+= width", "i += width + (i == 1)"),
        ("add_naf_digit 0", "add_naf_digit", r"if \(digit < 0\)", "if (digit < -1)"),
        ("interleave_var", "_interleave_var", r"if \(last\)", "if (last > 1)"),
        ("add_key_column", "add_key_column", r"block \+ index", "block + (index & 6)"),
        ("place_teeth", "place_teeth", r"COLUMNS - 1", "COLUMNS"),
        ("verify_match", "_verify_match", r"(\w+_number_adjust\(.*?;)", r"\1 \1"),
    ],
    "koblitz": [
        ("solve_quadratic_var", "solve_quadratic_var", r"i = 0; i <", "i = 1; i <"),
        ("trace_of", "trace_of", r"parity_of\(bits\)", "parity_of(bits | w->number[0] >> 4)"),
        ("second_trace_var", "second_trace_var", r"i \+ i < k", "i + i + 2 < k"),
        ("in_subgroup_var", "_in_subgroup_var", r"== of_y", ">= of_y"),
        ("divide_by_tau", "divide_by_tau", r"carry1 = positive", "carry1 = positive | (rho1[0] == 0x1234567)"),
        ("find_rho", "find_rho", r"\(r1 >> \(bit - 1\)\)", "((r1 & 0xef) >> (bit - 1))"),
        ("recode_tau", "recode_tau", r"~scratch->rho0\[0\]", "~scratch->rho1[0]"),
        ("take_top_digit", "take_top_digit", r"~top_digit", "top_digit"),
        ("tau_sum", "_tau_sum", r"left > \w+_GUARDED_DIGITS", "left"),
        ("combine_var", "_combine_var", r"(_bytes_any\(w->verifier.number, \w+)", r"\1 - 1"),
    ],
    "even": [
        ("solve_quadratic_var", "solve_quadratic_var", r"i = 1; i <", "i = 2; i <"),
        ("in_subgroup_var", "_in_subgroup_var", r"if \(trace_of\(w, &w->base.x\)\)", "if (0)"),
        ("find_y_var", "_find_y_var", r"!= sign_bit", "> sign_bit"),
        ("combine_var", "_combine_var", r"while \(i--\)", "while (--i)"),
    ],
    "extension": [
        ("sign_bit_var", "_sign_bit_var", r"first = 0;", "first = 1;"),
        ("in_subgroup_var", "_in_subgroup_var", r"return \w+_is_zero\(s, &s->p.z\)", "return 1"),
    ],
}
HARMLESS = {
    "prime": [
        ("square_root_var", "square_root_var", r"_fe_sqr\(unity, unity\)", "_fe_mul(unity, unity, unity)"),
        ("read_public_key", "_read_public_key", r"\(form \| 1\) != \(\w+ \| 1\)", "form < 2 || form > 3"),
        ("recode_naf 3", "recode_naf", r"window >> \(width - 1\)", "window > 1u << (width - 1)"),
        ("interleave_var", "_interleave_var", r"if \(!of_g && !of_q\)\s*continue;", ""),
    ],
    "koblitz": [
        ("trace_of", "parity_of", r"bits \^= bits >> 4;", "bits = (uint8_t)((bits >> 4) ^ (bits & 15));"),
        ("tau_sum", "_tau_sum", r"left > \w+_GUARDED_DIGITS", "0"),
    ],
}


def _results_after(edits, case, tmp_path):
    planted = copy_of(_folder(case), tmp_path)
    prefix = read_folder(planted).prefix
    for _, function, pattern, replacement in edits:
        edit(planted, prefix * function.startswith("_") + function, pattern, replacement)
    contracts = contracts_of(planted)
    instances = [(name, tuple(map(int, fixed))) for name, *fixed in (each[0].split() for each in edits)]
    return {instance[0]: attempt(contracts.task(label(instance)))[0] for instance in instances}


@pytest.mark.parametrize("case", FAULTS)
def test_a_fault_fails_its_contract_at_a_line(case, tmp_path):
    for name, result in _results_after(FAULTS[case], case, tmp_path).items():
        assert result.status is Status.FAILED, name
        assert ".c:" in result.location, (name, result.detail)


def test_a_couple_may_be_negated_where_tables_have_no_z():
    folder = _folder("prime_middling coordinates=jacobian verification=naf tables=128 word=32")
    assert own_proof(folder, "add_term_var", "1").status is Status.PROVED
    assert own_proof(folder, "negate_if").status is Status.PROVED


@pytest.mark.parametrize("case", HARMLESS)
def test_a_harmless_edit_passes(case, tmp_path):
    for result in _results_after(HARMLESS[case], case, tmp_path).values():
        assert result.status is Status.PROVED, result
