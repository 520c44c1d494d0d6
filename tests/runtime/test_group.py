"""The part `group`: its results, its proofs, its constant time in points, and the example of SPAKE2+."""

import pytest

from ecgen_verify.claims import Status
from editing import edit
from runtime.toys import toy
from support import build, ecgen, run
from verify.functions.planting import back_doors, copy_of, own_proof
from verify.machine.test_whole import everything

SMALL = {"parts": "group", "variant": "looped", "tables": "0"}
FUNCTIONS = [f"point_{name}" for name in ("mul", "add", "sub")]
FUNCTIONS += [f"scalar_{name}" for name in ("add", "sub", "mul", "invert", "reduce")]

# RFC 9383, appendix C: the first vector.
CONTEXT = "SPAKE2+-P256-SHA256-HKDF-SHA256-HMAC-SHA256 Test Vectors"
W0_W1_X_Y = (
    "bb8e1bbcf3c48f62c08db243652ae55d3e5586053fca77102994f23ad95491b3",
    "7e945f34d78785b8a3ef44d0df5a1a97d6b3b460409a345ca7830387a74b1dba",
    "d1232c8e8693d02368976c174e2088851b8365d0d79a9eee709c6a05a2fad539",
    "717a72348a182085109c8d3917d6c43d59b224dc6a7fc4f0483232fa6516d8b3",
)
K_SHARED = "0c5f8ccd1413423a54f6c1fb26ff01534a87f893779c6e68666d772bfd91f3e7"
PRINTED = {
    "L": "04eb7c9db3d9a9eb1f8adab81b5794c1f13ae3e225efbe91ea487425854c7fc00f"
    "00bfedcbd09b2400142d40a14f2064ef31dfaa903b91d1faea7093d835966efd",
    "shareP": "04ef3bd051bf78a2234ec0df197f7828060fe9856503579bb1733009042c15c0c1"
    "de127727f418b5966afadfdd95a6e4591d171056b333dab97a79c7193e341727",
    "shareV": "04c0f65da0d11927bdf5d560c69e1d7d939a05b0e88291887d679fcadea75810fb"
    "5cc1ca7494db39e82ff2f50665255d76173e09986ab46742c798a9a68437b048",
    "confirmV": "9747bcc4f8fe9f63defee53ac9b07876d907d55047e6ff2def2e7529089d3e68",
    "confirmP": "926cc713504b9b4d76c9162ded04b5493e89109f6d89462cd33adc46fda27527",
    "the prover's K_shared": K_SHARED,
    "the verifier's K_shared": K_SHARED,
}


def _toy(name):
    method = {"any_point": "tau"} if name.startswith("koblitz") else {}
    return build(toy(name).path, "c", prefix="e", **SMALL, **method)


def test_the_example_matches_the_vector_of_rfc_9383(tmp_path):
    folder = copy_of(build("p256", "c", hashes="sha256", **SMALL), tmp_path)
    assert "the verifier's K_shared" in run("make", "demo-spake2plus", cwd=folder)
    output = run(folder / "examples/p256_spake2plus", "1.2.840.10045.3.1.7", CONTEXT, *W0_W1_X_Y)
    assert dict(line.split(": ") for line in output.splitlines()) == PRINTED


@pytest.mark.parametrize(
    "name",
    [
        "prime_cofactor",
        # Each of these has another check of the subgroup.
        *(pytest.param(name, marks=pytest.mark.slow) for name in ("koblitz_zero", "binary_general", "binary_six")),
    ],
)
def test_it_passes_its_tests_and_is_proved(name):
    for command in (["test"], ["verify", "--strict", "--jobs", 1]):
        result = ecgen(*command, _toy(name))
        assert result.exit_code == 0, result.output
    assert all(function in result.stdout for function in FUNCTIONS)


@pytest.mark.slow
@pytest.mark.parametrize("curve", ["secp256k1", "k233"])
def test_it_is_proved_on_real_curves(curve):
    for command in (["test"], ["verify", "--strict"]):
        result = ecgen(*command, build(curve, "c", parts="group"))
        assert result.exit_code == 0, result.output


def test_a_back_door_in_any_of_its_functions_is_rejected(tmp_path):
    results = back_doors(_toy("prime_cofactor"), tmp_path, FUNCTIONS)
    assert {name: result.status for name, result in results.items()} == dict.fromkeys(FUNCTIONS, Status.FAILED)


@pytest.mark.parametrize(
    ("contract", "function", "pattern", "replacement"),
    [
        ("point_mul", "wipe_whole_workspace", r"sizeof \*w", "offsetof(e_workspace, base)"),
        ("point_add", "write_sum", r"e_add_guarded\(s, E_FROM_AFFINE\)", "e_add_affine(s)"),
        ("multiply", "recover_either_way", r"e_fe_select\(&s->p\.y[^;]*;", ""),
        ("scalar_add", "read_operands", r"in_range &=", "in_range |="),
    ],
)
def test_a_slip_is_rejected(contract, function, pattern, replacement, tmp_path):
    folder = copy_of(_toy("prime_cofactor"), tmp_path)
    edit(folder, function, pattern, replacement)
    assert own_proof(folder, contract).status == Status.FAILED


def test_a_branch_on_a_point_is_found(tmp_path):
    folder = copy_of(_toy("prime_cofactor"), tmp_path)
    edit(folder, "write_sum", r"e_add_guarded", "if (e_is_zero(s, &s->q.x)) e_set_infinity(s); e_add_guarded")
    failed = {result.routine for result in everything(folder) if result.status == Status.FAILED}
    assert "point_add" in failed and "point_mul" not in failed


def test_it_is_built_only_on_request():
    assert "point_mul" not in (build(toy("prime_middling").path, "c", parts="handshake") / "README.md").read_text()


@pytest.mark.parametrize("curve", ["x25519", "ed25519"])
def test_other_forms_of_curve_refuse_it(curve, tmp_path):
    result = ecgen("build", curve, "--target", "c", "--set", "parts=group", "--out", tmp_path)
    assert result.exit_code == 2 and "only on Weierstrass curves" in result.output
