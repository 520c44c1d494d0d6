"""Curves with j = 0 and j = 1728 split their scalars: the results are right, and proved, and faults are not."""

import itertools
import random
import re

import pytest

from ecgen import description
from ecgen.points.endomorphism import endomorphism_of
from ecgen_verify.claims import Status
from ecgen_verify.functions.standards.lattice import Lattice
from ecgen_verify.functions.tasks import label
from editing import edit
from runtime.library import SIGNATURE, defined_functions, folder_of, load
from runtime.toys import toy
from support import saved
from verify.functions.planting import contracts_of, copy_of, own_proof, proofs

# About the smallest that can split: the field, and the curve.
_CURVES = {
    "zero": ("kind: prime, p: 268435639", "a: 0, b: 3, gx: 2, gy: 81293650, order: 268406947, cofactor: 1"),
    "j1728": ("kind: prime, p: 1073741833", "a: 11, b: 0, gx: 474733079, gy: 184756175, order: 536838149, cofactor: 2"),
    "extension": (
        "kind: extension, p: 20011, polynomial: x^2 - 2",
        "a: 0, b: 20017, gx: 2, gy: 80269806, order: 400479061, cofactor: 1",
    ),
}
_QUICK = "zero coordinates=jacobian window=3 tables=0 key_tables=100"
_SLOW = (
    "j1728 coordinates=chudnovsky window=2 tables=200 word=16",
    "j1728 coordinates=modified window=4 tables=100 fixed_point=window key_tables=0 cache=no word=8",
    "zero coordinates=affine window=5 tables=1000 word=32",
    "extension coordinates=jacobian window=4 tables=0 word=16",
)
CASES = [_QUICK, *(pytest.param(case, marks=pytest.mark.slow) for case in _SLOW)]


def _path(name):
    field, curve = _CURVES[name]
    return saved(f"name: {name}\ninsecure: true\nfield: {{{field}}}\ncurve: {{{curve}}}\n")


def _arguments(case):
    name, *settings = f"{case} any_point=window verification=naf".split()
    return _path(name), dict(setting.split("=") for setting in settings)


def _awkward_scalars(curve, span):
    """Those whose halves are small, which meet the exceptions; and some others."""
    eigenvalue, n = endomorphism_of(curve).eigenvalue, curve.order
    small = {(a + b * eigenvalue) % n for a, b in itertools.product(range(-span, span + 1), repeat=2)}
    return sorted(small - {0}) + random.Random(1).sample(range(1, n), 200)


@pytest.mark.parametrize("case", CASES)
def test_products_and_sums_are_right(case):
    path, options = _arguments(case)
    curve, lib = description.load(str(path)).curve, load(path, **options)
    assert lib.config["WINDOW_SPLITS"] == lib.config["NAF_SPLITS"] == 1
    n, key = curve.order, lib.key(curve.generator)
    _, prepared = lib.prepare(key)
    for k in _awkward_scalars(curve, 8):
        x, _ = curve.multiply(k, curve.generator)
        assert lib.ecdh(k, key) == lib.element(x)
        # With Q = G, a signature whose u2 is k, and whose u1 makes the sum 2k G.
        r = curve.multiply(2 * k % n, curve.generator)[0] % n
        s = r * pow(k, -1, n) % n
        for e, expected in ((r, 0), (n - r, SIGNATURE)):
            signature, digest = lib.scalar(r) + lib.scalar(s), (e << 128 - n.bit_length()).to_bytes(16)
            assert lib.verify(signature, key, digest) == expected == lib.verify_prepared(signature, prepared, digest)


def test_only_a_curve_with_an_endomorphism_has_one():
    assert endomorphism_of(description.load("secp256k1").curve).half_bits == 129
    for curve in (description.load("p256").curve, description.load("k233").curve, toy("prime_zero").curve):
        assert endomorphism_of(curve) is None


@pytest.mark.slow
def test_the_option_turns_it_off():
    path, options = _arguments(_QUICK)
    for value, splits in (("auto", True), ("no", False)):
        assert ("split" in defined_functions(folder_of(path, **options, endomorphism=value))) == splits


@pytest.mark.parametrize("n", [13, 97, 211, 1009])
def test_the_prover_finds_the_shortest_vector(n):
    for eigenvalue in range(2, n, 1 + n // 50):
        sizes = (max(y, min(x := -eigenvalue * y % n, n - x)) for y in range(1, n))
        assert Lattice(n, eigenvalue).shortest == min(sizes)


@pytest.mark.parametrize("case", CASES)
def test_they_are_proved(case):
    path, options = _arguments(case)
    contracts = contracts_of(folder_of(path, **options))
    tops = [label((name, ())) for name in ("multiply", "interleave_var")]
    results = [outcome.results[0] for outcome in proofs(contracts, tops)]
    assert {"split", "recode_halves"} <= {each.routine for each in results}
    assert [each for each in results if each.status is not Status.PROVED] == []


@pytest.mark.parametrize(
    ("contract", "function", "pattern", "replacement"),
    [
        ("split", "e_split", r"weight\+\+", "weight += i"),
        ("split", "e_split", r"(w->number, E_HALF_BYTES)\);", r"\1 - 1);"),
        ("recode_halves", "recode_halves", r"e_split_offset", "e_split_one_half"),
        ("recode_halves", "recode_halves", r"halves\[1\]", "halves[0]"),
        ("multiply", "add_half_window", r"top \+ 1 > E_GUARDED_DIGITS", "top"),
        ("multiply", "e_multiply", r"e_endomorphism\(s\);", ""),
        ("add_naf_digit 2", "add_naf_digit", r"which >=", "which >"),
        ("interleave_var", "e_interleave_var", r" && !second_of_g", ""),
    ],
)
def test_a_fault_fails(contract, function, pattern, replacement, tmp_path):
    path, options = _arguments(_QUICK)
    planted, (name, *fixed) = copy_of(folder_of(path, **options), tmp_path), contract.split()
    edit(planted, function, pattern, replacement)
    assert own_proof(planted, name, *map(int, fixed)).status is Status.FAILED


@pytest.mark.slow
@pytest.mark.parametrize("constant", ["duals", "weights", "minus_lambda"])
def test_a_wrong_constant_fails(constant, tmp_path):
    path, options = _arguments(_QUICK)
    planted = copy_of(folder_of(path, **options), tmp_path)
    file = planted / "e_constants.c"
    flipped = re.sub(
        rf"(?s)(e_split_{constant}\b[^;]*?=[^;]*?)(0x[0-9a-f]+)",
        lambda match: f"{match[1]}{int(match[2], 16) ^ 1:#x}",
        file.read_text(),
        count=1,
    )
    assert flipped != file.read_text()
    file.write_text(flipped)
    assert own_proof(planted, "split").status is Status.FAILED
