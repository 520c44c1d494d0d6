"""The proofs of whole functions on these curves hold, and fail for faults that few inputs show."""

import pytest

from clamped.samples import folder_of
from ecgen_verify.claims import Status
from editing import edit
from verify.functions.planting import copy_of, own_proof, survey

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("curve", "options"),
    [
        ("x25519", {}),
        ("x448", {}),
        ("ed25519", {}),
        ("ed448", {}),
        ("ed25519", {"parts": "sign,verify", "tables": "0", "verification": "bits"}),
    ],
)
def test_every_contract_holds(curve, options):
    results = [outcome.results[0] for outcome in survey(folder_of(curve, **options)).values()]
    assert [each for each in results if each.status is not Status.PROVED] == []


@pytest.mark.parametrize(
    ("curve", "place", "pattern", "replacement", "contract"),
    [
        ("x25519", "e_clamp", r"\| top", "", "public_key"),
        ("x25519", "e_clamp", r"i = 0", "i = 1", "ecdh"),
        ("x25519", "e_read_u_var", r"0xff", "0x1ff", "read_u_var"),
        ("x25519", "e_agree_on_u", r"(is_not_blank\(w->number, \w+)", r"\1 - 1", "ecdh"),
        ("x25519", "e_check_public_key", r"p\.x", "p.z", "check_public_key"),
        ("ed25519", "find_opposite_var", r"is_odd &&", "0 &&", "find_opposite_var"),
        ("ed25519", "find_opposite_var", r"== is_odd", "!= is_odd", "find_opposite_var"),
        ("ed25519", "e_read_signature", r"(twice\(&w->base\.x, &commitment->)x", r"\1y", "verify_message"),
        ("ed25519", "e_has_small_order_var", r"(_COFACTOR_BITS)", r"\1 - 1", "has_small_order_var"),
        ("ed25519", "e_read_signature", r"if \(!e_bytes_less", "if (0 && !e_bytes_less", "verify_message"),
        ("ed25519", "find_key_var", r"return !e_has_small", "return 1 || !e_has_small", "check_public_key"),
        ("ed25519", "e_check_equation", r"e_has_small_order_var\([^)]*\)", "1", "check_equation"),
        ("ed25519", "e_get_niels", r"entry->z", "entry->y", "get_niels"),
        ("ed25519", "e_comb_column_var", r"(flag = )", r"\g<1>1 ^ ", "comb_column_var"),
        ("ed25519", "e_start_hash", r"= context_len", "= context_len & 127", "sign_prehashed"),
        ("ed25519", "e_sign_in_form", r"key->prefix", "key->pub", "sign_message"),
        ("ed25519", "e_verify_final", r"e_wipe\([^;]*;", "", "verify_final"),
        ("ed448", "read_y_var", r"0x7f", "0x3f", "read_y_var"),
        ("ed448", "e_keccak_permute", r"sequence = 1", "sequence = 3", "keccak_permute"),
        ("ed448", "e_shake256_close", r"0x1f", "0x06", "shake256_close"),
    ],
)
def test_a_planted_fault(curve, place, pattern, replacement, contract, tmp_path):
    folder = copy_of(folder_of(curve), tmp_path)
    edit(folder, place, pattern, replacement)
    result = own_proof(folder, contract)
    assert result.status is Status.FAILED
    assert "not proved" not in result.detail


@pytest.mark.parametrize(
    ("function", "pattern", "replacement", "contract"),
    [
        ("e_shorten_var", r"e_sc_mul\(&w->verifier.u1[^;]*;", "", "check_equation"),
        ("find_multiplier_var", r"if \(!e_bytes_any", "if (0 && !e_bytes_any", "find_multiplier_var"),
        ("take_round_var", r"excess < E_WORD_BITS", "excess <= E_WORD_BITS", "take_round_var"),
        ("e_interleave_var", r" && !w->verifier.naf\[NAF_OF_R\]\[position\]", "", "interleave_var"),
    ],
)
def test_a_fault_in_shortening_the_scalars(function, pattern, replacement, contract, tmp_path):
    folder = copy_of(folder_of("ed25519", parts="verify", tables="8K", word=32), tmp_path)
    edit(folder, function, pattern, replacement)
    assert own_proof(folder, contract).status is Status.FAILED
