"""Two sums side by side. K-163 has an even number of windows, and K-233 an odd number of both windows and blocks."""

import pytest

from ecgen import description
from ecgen_verify.claims import Status
from editing import edit
from runtime.library import Library, folder_of
from verify.functions.planting import copy_of, own_proof

CURVES = ["k163", "k233"]
pytestmark = pytest.mark.slow


def _folder(curve):
    return folder_of(curve, "x86-64", parts="ecdh", tables="8K" if curve == "k163" else "96K")


@pytest.mark.parametrize("name", CURVES)
def test_products_are_right_where_the_two_sums_may_meet(name):
    curve, lib = description.load(name).curve, Library(_folder(name))
    assert lib.config["COMB_PAIRED"]
    assert lib.config["TAU_LOWER_DIGITS"]
    for k in (1, 2, 3, 4, curve.order - 1, curve.order - 2, curve.order // 3):
        point = curve.multiply(k, curve.generator)
        assert lib.public_key(k) == lib.key(point)
        assert lib.ecdh(k, lib.key(curve.generator)) == lib.element(point[0])


@pytest.mark.parametrize("name", CURVES)
@pytest.mark.parametrize("contract", ["multiply_generator", "tau_sum", "frobenius_far"])
def test_they_are_proved(name, contract):
    assert own_proof(_folder(name), contract).status is Status.PROVED


@pytest.mark.parametrize(
    ("contract", "function", "pattern", "replacement"),
    [
        ("multiply_generator", "e_multiply_generator", r"LOWER_BLOCKS \+ block", "block"),
        ("multiply_generator", "e_add_affine_twice", r"s->second", "s->first"),
        ("tau_sum", "add_tau_windows", r"frobenius_far\([^;]*;", ""),
        ("tau_sum", "build_tau_points", r"is_plus \? 2 : 1", "is_plus ? 1 : 2"),
        ("window_get_into", "window_get_into", r"->points, E_WINDOW_ENTRIES", "->points, E_WINDOW_ENTRIES / 2"),
        ("multiple_negate_if", "e_multiple_negate_if", r"&s->q.z", "&e_one"),
        ("tau_sum", "e_join_pair", r"e_add_guarded\([^;]*;", "e_add_chudnovsky(&pair->first);"),
        ("frobenius_far", "frobenius_far", r"e_fe_power_far\(&s->p.z[^;]*;", ""),
    ],
)
def test_a_fault_fails(contract, function, pattern, replacement, tmp_path):
    planted = copy_of(_folder("k163"), tmp_path)
    edit(planted, function, pattern, replacement)
    assert own_proof(planted, contract).status is Status.FAILED
