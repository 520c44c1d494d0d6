"""k P and k G are proved for every method, and faults in them are not."""

import random
import re

import pytest
import z3

from ecgen import description
from ecgen_verify.claims import Status
from ecgen_verify.functions.points.search import number_with_zero_sum
from ecgen_verify.functions.points.tabulate import Cases
from ecgen_verify.group.formulas import prove_formula
from ecgen_verify.tasks import Task, attempt
from editing import edit
from runtime.library import Library, folder_of
from runtime.toys import toy
from verify.functions.planting import contracts_of, copy_of, own_proof, proofs

LEAKY = "timing=variable any_point=double_and_add fixed_point=de_rooij digit_bits=8"
BUILDS = {
    "windows": "prime_middling coordinates=jacobian any_point=window window=2 fixed_point=comb tables=64",
    "co-Z": "prime_cofactor coordinates=modified any_point=ladder fixed_point=window tables=64",
    "entries with z": "prime_general coordinates=chudnovsky any_point=window window=3 cache=no tables=100",
    "x only": "binary_six coordinates=lambda any_point=ladder cache=no tables=64 word=64",
    "leaky": f"prime_middling coordinates=affine {LEAKY}",
}


def _folder(case):
    name, *settings = BUILDS.get(case, case).split()
    return folder_of(toy(name).path, **dict(setting.split("=") for setting in settings))


def _every_method():
    chance = random.Random(18)
    for name in (
        "prime_tiny",
        "prime_zero",
        "prime_wide_cofactor",
        "extension_cofactor",
        "binary_general",
        "binary_six",
    ):
        own = ("lambda", "lopez_dahab") if name.startswith("binary") else ("jacobian", "modified")
        for system in ("affine", "chudnovsky", *own):
            for method in ("ladder", "window", "double_and_add"):
                choices = {
                    "fixed_point": ["comb", "window", "none", "de_rooij"],
                    "window": [2, 3, 4, 5, 6],
                    "tables": [100, 200, 1000],
                    "cache": ["yes", "no"],
                    "word": [8, 16, 32, 64],
                    "digit_bits": [8, 16, 32],
                }
                chosen = " ".join(f"{key}={chance.choice(values)}" for key, values in choices.items())
                timing = "timing=variable" if "de_rooij" in chosen or method == "double_and_add" else ""
                case = f"{name} coordinates={system} any_point={method} {chosen} {timing}"
                yield pytest.param(case, marks=pytest.mark.slow)


@pytest.mark.parametrize("case", [*BUILDS, *_every_method()])
def test_both_products_and_all_beneath_them_are_proved(case):
    results = [
        outcome.results[0] for outcome in proofs(contracts_of(_folder(case)), ["multiply()", "multiply_generator()"])
    ]
    assert len(results) > 4
    assert [each for each in results if each.status is not Status.PROVED] == []


def test_the_search_for_a_zero_sum_misses_none():
    chance = random.Random(1)
    for _ in range(2000):
        weights = {place: chance.randint(-40, 40) for place in chance.sample(range(6), chance.randint(0, 5))}
        constant, n, low = chance.randint(-50, 50), chance.choice([5, 31, 97]), chance.randrange(64)
        high = chance.randrange(low, 64)
        zeros = [
            number
            for number in range(low, high + 1)
            if (constant + sum(weight for place, weight in weights.items() if (number >> place) & 1)) % n == 0
        ]
        assert number_with_zero_sum(constant, weights, n, low, high) in (zeros or [None])


def test_a_term_is_tabulated_as_the_solver_would_evaluate_it():
    number = z3.BitVec("number", 72)
    a, b, c = (
        z3.ZeroExt(8 - width, z3.Extract(low + width - 1, low, number)) for low, width in ((3, 2), (4, 1), (70, 2))
    )
    for term in ((a ^ ~b) * 24 + c, z3.If(z3.Or(a == c, b != 0), a - c, z3.LShR(a | c, 1)), z3.Concat(a & c, -b)):
        cases = Cases(term)
        assert {each.term.get_id() for each in cases.bits} == {number.get_id()}
        polynomial = cases.number(cases.values).as_term()
        for case, value in enumerate(cases.values):
            setting = z3.BitVecVal(sum(((case >> j) & 1) << bit.place for j, bit in enumerate(cases.bits)), 72)
            assert [z3.simplify(z3.substitute(each, (number, setting))).as_long() for each in (term, polynomial)] == [
                value
            ] * 2


@pytest.mark.parametrize(
    ("macro", "function"), [("COMB", "multiply_generator"), pytest.param("WINDOW", "multiply", marks=pytest.mark.slow)]
)
def test_one_guard_fewer_fails_with_a_scalar_that_shows_it(macro, function, tmp_path):
    planted = copy_of(folder_of("p192", any_point="window", window=4, tables=400), tmp_path)
    edit(planted, "*.h", rf"(define E_{macro}_GUARDED +)(\d+)", lambda found: f"{found[1]}{int(found[2]) - 1}")
    result = own_proof(planted, function)
    assert result.status is Status.FAILED
    k = int(re.fullmatch(r"an addition with no guard has equal points for k = (\w+)", result.detail)[1], 16)

    library, curve = Library(planted), description.load("p192").curve
    for scalar in (k, k + 1):
        product = curve.shape.multiply(scalar, curve.generator)
        if macro == "COMB":
            is_right = library.public_key(scalar) == library.key(product)
        else:
            is_right = library.ecdh(scalar, library.key(curve.generator)) == library.element(product[0])
        assert is_right == (scalar != k)


_P = r"e_normalize\("
_FAULTS = [
    # the build, the function that is edited, the edit, and the contract that must fail
    ("windows", "multiply", _P, r"if (w->number[2] == 77) e_double_times(s, 1); \g<0>", "multiply"),
    ("windows", "multiply", r"e_double_times\(s, E_WINDOW_TEETH", "e_double_times(s, 1", "multiply"),
    (
        "windows",
        "multiply_generator",
        r"left = E_COMB_BLOCKS \* E_COMB_COLUMNS - 1",
        r"\g<0> - 1",
        "multiply_generator",
    ),
    ("windows", "recode_signs", r"\^= flip", "^= flip & 0xfd", "recode_signs 12"),
    ("windows", "signed_index", r"\^ negative\)\)", "))", "signed_index 3 4"),
    ("windows", "scan", r"e_wipe\(x,", r"__builtin_prefetch(table + index); \g<0>", "scan 4"),
    ("windows", "scan", r"i < count", "i + 1 < count", "scan 4"),
    ("windows", "add_guarded", r"equal &= infinite \^ 1;", "", "add_guarded 0"),
    ("windows", "add_guarded", r"infinite \| equal", "equal", "add_guarded 0"),
    ("windows", "add_var", r"e_is_zero\(s, &s->t\[0\]\) && ", "", "add_var 0"),
    ("windows", "multiples_normalize", r"e_batch_split\(s\);", "", "multiples_normalize 2"),
    ("windows", "negate_if", r"flag = negative", "flag = 1", "negate_if"),
    ("co-Z", "double_times", r"if \(count\)(\s+e_reweigh)", r"if (count > 1)\1", "double_times"),
    ("co-Z", "climb_ladder", r"e_number_adjust[^;]*;", "", "multiply"),
    ("co-Z", "climb_ladder", r"if \(e_is_zero", "if (!e_is_zero", "multiply"),
    ("co-Z", "multiply", r"e_half_order", "e_order", "multiply"),
    ("co-Z", "ladder_run", r"swapped = bit", "swapped ^= bit", "ladder_run 5"),
    ("entries with z", "window_get", r"i \^ index", "i", "window_get"),
    ("entries with z", "odd_multiples", r"e_share_z\(s\);", "", "odd_multiples 4"),
    ("entries with z", "odd_multiples", r"e_double_times\(s, 1\);", "", "odd_multiples 4"),
    ("entries with z", "entry_offset", r"step \+= step;", "", "entry_offset"),
    ("x only", "negate_if", r"e_one, negative", "e_one, 1", "negate_if"),
    ("leaky", "double_and_add_var", r"if \(e_is_zero\(s, &s->p.y\)\)", "if (0)", "double_and_add_var"),
    ("leaky", "rooij_divide", r"digit >= divisor", "digit > divisor", "rooij_divide"),
    ("leaky", "rooij_largest", r"most = w[^;]*;", "", "rooij_largest"),
    ("leaky", "multiply_generator", r"w->rooij_digits\[second\] = 0;", "", "multiply_generator"),
    ("leaky", "multiply_generator", r"(e_put\(s, &w->rooij_points\[)second", r"\1first", "multiply_generator"),
]


@pytest.mark.parametrize(("case", "function", "pattern", "replacement", "contract"), _FAULTS)
def test_a_planted_fault(case, function, pattern, replacement, contract, tmp_path):
    planted, (name, *fixed) = copy_of(_folder(case), tmp_path), contract.split()
    assert own_proof(planted, name, *fixed).status is Status.PROVED
    edit(planted, function if function.startswith(("climb", "rooij")) else f"e_{function}", pattern, replacement)
    result = own_proof(planted, name, *fixed)
    assert result.status is Status.FAILED
    assert re.match(r"e_points\.c:\d+", result.location)


def test_a_harmless_edit_passes(tmp_path):
    planted = copy_of(_folder("windows"), tmp_path)
    twice = "e_double_times(s, 1); e_double_times(s, E_WINDOW_TEETH - 1"
    edit(planted, "e_multiply", r"e_double_times\(s, E_WINDOW_TEETH", twice)
    edit(planted, "e_multiply", r"top \+ 1 > E_GUARDED_DIGITS", "top > E_GUARDED_DIGITS + 2")
    assert own_proof(planted, "multiply").status is Status.PROVED


def test_the_weight_must_be_factored_before_a_run_of_doublings(tmp_path):
    planted = copy_of(folder_of(toy("prime_cofactor").path, target="x86-64", coordinates="modified"), tmp_path)

    def statuses():
        library = contracts_of(planted).library
        task = Task("factor_weight", "formulas", ("value",), lambda: prove_formula(library, "factor_weight"))
        return attempt(task)[0].status, own_proof(planted, "double_times").status

    assert statuses() == (Status.PROVED, Status.PROVED)
    edit(planted, "e_factor_weight", "e_curve_a", "e_one")
    edit(planted, "e_double_times", r"if \(count\)", "if (count > 1)")
    assert statuses() == (Status.FAILED, Status.FAILED)


def test_negation_must_serve_entries_with_a_z(tmp_path):
    """This formula is right for a point in table form, where y^2 is the equation's right side, and for no other."""
    planted = copy_of(_folder("entries with z"), tmp_path)
    right = "e_curve_right(s); e_fe_inv(&s->t[0], &s->q.y); e_fe_mul(&s->t[0], &s->t[0], &s->t[1]);"
    edit(planted, "e_negate", r"e_fe_neg\([^;]*;", f"{right} e_fe_neg(&s->t[0], &s->t[0]);")
    library = contracts_of(planted).library
    (result, *_) = attempt(Task("negate", "formulas", ("value",), lambda: prove_formula(library, "negate")))
    assert result.status is Status.FAILED
