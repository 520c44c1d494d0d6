"""The proofs of ECDSA, DER and Diffie-Hellman: their standards, the faults they find, and the edits they allow."""

import hashlib

import pytest
from cryptography.hazmat.primitives.asymmetric.utils import decode_dss_signature, encode_dss_signature

from ecgen_verify.claims import Status
from ecgen_verify.folder import read_folder
from ecgen_verify.functions.api import Bytes, known
from ecgen_verify.functions.build import Build
from ecgen_verify.functions.standards import der, ecdsa
from ecgen_verify.functions.standards.rfc6979 import Generator, bits2octets
from ecgen_verify.functions.standards.sha2 import HASHES
from ecgen_verify.functions.tasks import label
from ecgen_verify.source.dialects import dialects
from ecgen_verify.source.library import Library
from ecgen_verify.tasks import run_tasks
from editing import edit, rename
from runtime.toys import toy
from support import build
from verify.functions.planting import contracts_of, copy_of, own_proof


def _context(folder):
    library = Library(read_folder(folder))
    return Build(library, dialects(library.folder)[0]).constant_frame().machine.context


def _toy_folder():
    """Its order is not a whole number of bytes, and it has a cofactor."""
    return build(toy("koblitz_zero_middling").path, "c", parts="sign,verify,ecdh")


def _bytes(string):
    return bytes(map(known, string.values()))


def test_the_generator_refuses_two_candidates_as_in_the_rfcs_worked_example():
    c = _context(build("k163", "c", parts="sign", variant="looped", tables="0"))
    x, h1 = 0x09A4D6792295A7F730FC3F2B49CBC0F62E862272F, Bytes.of(hashlib.sha256(b"sample").digest())
    seed = ecdsa.octets(c, x) + Bytes.of(_bytes(bits2octets(c, ecdsa.leftmost_bits(c, h1))))
    state, candidates = Generator.seeded(c, HASHES["sha256"], seed), []
    for _ in range(3):
        k, state = state.step()
        candidates.append(known(k))
    assert [ecdsa.is_scalar(c, k) for k in candidates] == [False, False, True]
    assert candidates[-1] == 0x23AF4074C90A02B3FE61D286D5C87F425E6BDD81B


@pytest.mark.parametrize("size", [1, 32, 66, 128])
def test_the_rules_of_der_are_those_of_another_library(size):
    c, top = _context(_toy_folder()), 1 << (8 * size)
    for r, s in (0, 1), (127, 128), (top - 1, top // 2 - 1), (top // 2, top // 256):
        r_and_s, encoded = r.to_bytes(size) + s.to_bytes(size), encode_dss_signature(r, s)
        assert _bytes(der.encoding(c, Bytes.of(r_and_s))) == encoded
        variants = [encoded, encoded[:-1], encoded + b"\0"]
        for i in range(min(len(encoded), 9)):
            variants += [
                encoded[:i] + bytes([byte]) + encoded[i + 1 :] for byte in (0, 0x7F, 0x80, 0x81, encoded[i] ^ 1)
            ]
        for variant in variants:
            try:
                expected = b"".join(each.to_bytes(size) for each in decode_dss_signature(variant))
            except (ValueError, OverflowError):
                expected = None
            found = der.decoding(c, Bytes.of(variant), size)
            assert (found and _bytes(found)) == expected, variant.hex()


# Each edit: the contract whose proof runs it, the function, a pattern and its replacement.
# In one list, no proof runs an edit but its own.
FAULTS = [
    ("sign_with_sha256", "sign_with_sha256", r"random, attempt\)", "random, attempt & 0x7f)"),
    ("derive_nonce_sha256", "derive_nonce_sha256", r"for \(;;\) \{", "for (;;) { if (skip == 200) continue;"),
    ("sha256_reduce_digest", "sha256_reduce_digest", r"if \(!", "if (length < 99 && !"),
    ("shorten_digest", "truncate", r"above = byte", "above = byte & 0xfe"),
    ("presign_raw", "presign_raw", r"\w+_wipe\(nonce, sizeof \*nonce\);", ""),
    ("sign_presigned", "spend_nonce", r"\w+_wipe\(nonce, sizeof \*nonce\);", r"if (!status) \g<0>"),
    ("public_key", "public_key", r"return \w+_finish\(w, (\w+_OK)\)", r"return \1"),
    ("keygen", "keygen", r"pub, (\w+_PUBLIC_KEY_BYTES)", r"pub, \1 - 1"),
    ("ecdh_cofactor", "ecdh_cofactor", r"\w+_sc_mul\([^;]*;", ""),
    ("verify_prepared", "verify_prepared", r"return \w+_ERROR_PUBLIC_KEY", "return 0"),
    ("verify_batch", "verify_batch", r"if \(\*results\)", "if (*results && count != 1000)"),
    ("read_integer", "read_integer", r"\*\+\+in < 128", "*++in < 127"),
    ("sig_from_der", "sig_from_der", r"in \+ length != end", "in + length > end"),
    ("sig_to_der", "sig_to_der", r"\*der_len < ", "*der_len <= "),
]
MORE_FAULTS = [
    ("sign_with_sha256", "respond", r"if \(!\w+_bytes_any\(w->number[^;]*;", ""),
    ("derive_nonce_sha256", "derive_nonce_sha256", r"stir\(mac, 0, NULL", "stir(mac, 1, NULL"),
    ("presign", "presign", r"attempt = 0", "attempt = 1"),
    ("ecdh", "agree", r"if \(status\)", "if (status && length != 77)"),
    ("prepare_key", "prepare_key", r"\w+_wipe\(key, sizeof \*key\);", ""),
    ("verify_scalars", "verify_scalars", r"scalars\.a, sig\)", "scalars.a, sig + 1)"),
    ("verify_batch", "invert_together", r"items\[i\]\.sig \+", "items[i & 7].sig +"),
    ("sig_to_der", "sig_to_der", r"write_integer\(der, copy\)", "write_integer(der, sig)"),
]
HARMLESS = [
    ("sign_presigned", "respond", r"sc_add\(&w->k, &w->k, (&[\w>.-]+)\)", r"sc_add(&w->k, \1, &w->k)"),
    ("presign", "presign", r"attempt < 255", "attempt != 255"),
    ("verify", "verify_begin", r"valid\(sig\)(.*?)valid(\(sig \+ \w+\))", r"valid\2\1valid(sig)"),
    (
        "verify_batch",
        "verify_batch",
        r"count < (\w+_BATCH) \? \(uint8_t\)count : \w+",
        "count < 3 ? count : 3",
    ),
    ("read_integer", "read_integer", r"\*in >= 128", "(*in & 0x80)"),
]


def _results(tmp_path, edits):
    planted, prefix = copy_of(_toy_folder(), tmp_path), read_folder(_toy_folder()).prefix
    for _, function, pattern, replacement in edits:
        is_static = not any(f"{prefix}_{function}(" in file.read_text() for file in planted.glob("*.c"))
        edit(planted, function if is_static else f"{prefix}_{function}", pattern, replacement)
    contracts = contracts_of(planted)
    tasks = [contracts.task(label((name, ()))) for name, *_ in edits]
    return {outcome.task.name: outcome.results[0] for outcome in run_tasks(tasks, 1, 60)}


@pytest.mark.parametrize("faults", [FAULTS, pytest.param(MORE_FAULTS, marks=pytest.mark.slow)], ids=["some", "more"])
def test_a_subtle_fault_fails_the_proof_at_a_line(tmp_path, faults):
    results = _results(tmp_path, faults)
    assert len(results) == len(faults)
    for name, result in results.items():
        assert result.status is Status.FAILED and ".c:" in result.location, name
        assert "not proved" not in result.detail, name  # it is refuted, not merely out of reach


def test_a_harmless_edit_passes(tmp_path):
    results = _results(tmp_path, HARMLESS)
    assert {name: result.status for name, result in results.items()} == {name: Status.PROVED for name, *_ in HARMLESS}


def test_the_variables_of_an_invariant_may_be_renamed(tmp_path):
    planted = copy_of(_toy_folder(), tmp_path)
    rename(planted, "read_integer", {"left": "to_do", "scalar": "number", "length": "size"})
    assert own_proof(planted, "read_integer").status is Status.PROVED
    edit(planted, "read_integer", r"to_do (>|<=) size", r"to_do \1 size + 1u")
    assert own_proof(planted, "read_integer").status is Status.FAILED
