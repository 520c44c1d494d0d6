"""The hashes, the cipher and the handshake: their specifications give known answers, and faults in their C fail."""

import hashlib
import random
import struct

import pytest
import z3
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms

from ecgen_verify.claims import Status
from ecgen_verify.functions.api import Bytes
from ecgen_verify.functions.standards import aead, hmac, sha2
from ecgen_verify.functions.symmetric.limbs import Exact, Integers
from ecgen_verify.functions.symmetric.words import NormalForms
from editing import edit
from support import build
from verify.functions.planting import contracts_of, copy_of, own_proof, proofs

ALL_HASHES = "sha256,sha384,sha512"
BUILDS = {
    "narrow": ("secp160r1", "cortex-m0", {"hashes": ALL_HASHES}),
    "wide": ("secp160r1", "x86-64", {"hashes": ALL_HASHES, "handshake": "compact"}),
    "small": ("secp160r1", "c", {"word": 8, "variant": "looped", "hashes": "sha256,sha384", "sha384": "external"}),
}
ROUNDS_IN_C = ("secp160r1", "cortex-m0", {"hashes": ALL_HASHES, "variant": "looped", "parts": "field"})


def _folder(name):
    curve, target, options = ROUNDS_IN_C if name == "looped" else BUILDS[name]
    return build(curve, target, prefix="e", **options)


class _Known:
    """A context for a specification whose inputs are all known."""

    branch = bool

    @staticmethod
    def memo(_, compute):
        return compute()


@pytest.mark.parametrize("name", sha2.HASHES)
def test_the_specifications_of_a_hash_and_its_hmac_give_the_known_answers(name):
    import hmac as library

    sha, chance = sha2.HASHES[name], random.Random(name)
    fullest = sha.block_bytes * 7 // 8 - 1  # that leaves room for the padding
    for length in (0, fullest, fullest + 1, sha.block_bytes + 1):
        message = chance.randbytes(length)
        assert bytes(sha2.digest(_Known, sha, Bytes.of(message)).values()) == hashlib.new(name, message).digest()
    tag = hmac.hmac(_Known, sha, Bytes.of(message), Bytes.of(b"text"))
    assert bytes(tag.values()) == library.digest(message, b"text", name)


def test_the_specification_of_chacha20_gives_the_known_answer():
    key, nonce, forms = bytes(range(32)), bytes(range(50, 62)), NormalForms()
    state = aead.initial_state(Bytes.of(key), 7, Bytes.of(nonce))
    words = aead.block_words([forms.constant(word, 32) for word in state])
    stream = Cipher(algorithms.ChaCha20(key, struct.pack("<I", 7) + nonce), None).encryptor().update(bytes(64))
    assert struct.pack("<16I", *(word.number for word in words)) == stream


def _carry(a, b):
    return z3.LShR((a & b) | ((a | b) & ~(a + b)), 31)


def test_words_have_one_normal_form_just_if_they_are_equal():
    a, b, c, d = z3.BitVecs("a b c d", 32)
    long_sum, top = z3.Concat(a, b) + z3.Concat(c, d), z3.BitVecVal(1 << 31, 32)
    classes = [
        [(a + b) + c, a + (c + b), (a + top) + (b + top) + c],
        [a + b + c + c],
        [(a & b) ^ (~a & c), c ^ (a & (b ^ c))],
        [(a & b) ^ (a & c)],
        [z3.Extract(63, 32, long_sum), a + (c + _carry(b, d))],
        [a + c],
        [a + c + _carry(b, a)],
        [_carry(a, b) + _carry(a + b, c) + d, _carry(b, c) + _carry(b + c, a) + d],
        [_carry(a, b) + _carry(b, c) + d],
        [_carry(a, top) + _carry(a + top, top) + d],
        [d],
    ]
    forms = NormalForms()
    found = [{word.bits for word in forms.of(terms)} for terms in classes]
    assert all(len(each) == 1 for each in found)
    assert len(set.union(*found)) == len(classes)


def test_limbs_keep_what_a_word_loses():
    a, b = z3.BitVecs("a b", 32)
    for bound, fits in ((2**31 - 1, True), (2**31, False)):
        integers, terms = Integers({a: bound, b: bound}), [a, b, (a + b) & 0xFF, z3.LShR(a + b, 8)]
        x, y, low, high = integers.of(terms)
        assert integers.is_multiple(low + (high << 8) - x - y, 2**61 - 1) == fits
    assert not integers.is_multiple(Exact.constant(1), 3)


def _slow(*case):
    return pytest.param(*case, marks=pytest.mark.slow)


# The build, the contract, the function to edit if it is another, a pattern, and its replacement.
FAULTS = {
    "a rotation": ("looped", "sha256_compress", "", r"\(e, 25\)", "(e, 24)"),
    "one word in 2^32": ("looped", "sha256_compress", "", r"h = g;", "h = g + (e == 0x5eed1234);"),
    "a second stream": ("wide", "sha256_compress_two", "e_hash.c", r"finish_stream\(&other", "finish_stream(&one"),
    "a second block": ("wide", "sha256_compress_two", "", r"compress\(second\)", "compress(first)"),
    "a lane": ("wide", "sha256_compress", "e_hash.c", "2, 3, 0, 1", "3, 2, 0, 1"),
    "a count past 4 GiB": ("narrow", "sha256_fill", "", r"state->bytes_high\+\+", "(void)0"),
    "a word of a whole block": ("narrow", "sha256_take_block", "", r"message \+ 8", "message + 7"),
    "a length past 512 MiB": ("narrow", "sha256_pad", "sha256_append_length", ">> 29", ">> 30"),
    "a key of just one block": ("narrow", "hmac_sha256_whole", "e_hmac_sha256_whole", "key_len >", "key_len >="),
    "a stored midstate": ("narrow", "sha256_zero_key", "", "0x361d45a6", "0x361d45a7"),
    "a total from p to 2^130": ("narrow", "poly_finish", "", "over = 5", "over = 4"),
    "15 bytes of the tag": ("narrow", "decrypt", "e_decrypt", "E_TAG_BYTES", "15"),
    "a count that wraps": ("narrow", "start_message", "", "i < 8", "i < 7"),
    "another curve's certificates": ("wide", "certify", "e_certificate_domain", r"0x\w\w(,?\s*\})", r"0x00\1"),
    "the same key both ways": ("wide", "handshake_finish", "e_handshake_finish", "h->cipher.key", "h->chain"),
    "expiry at the last moment": (
        *("wide", "handshake_read", "accept_certificate"),
        *(r"e_bytes_less\(expiry, h->now", "!e_bytes_less(h->now, expiry"),
    ),
}
SLOW_FAULTS = {
    "a whole block's count": ("narrow", "sha256_fill", "", r"\+= !state->bytes_low", "+= 0"),
    "a rare carry": ("wide", "poly_multiply", "", r"p->spare\[1\] \+= [^;]*;", ""),
    "a carry between halves": ("looped", "sha512_rounds", "add_halves", "~after", "after"),
    "padding that just fits": ("narrow", "sha384_pad", "e_sha384_pad", "taken >", "taken >="),
    "the 256th block": ("narrow", "hkdf_sha256", "e_hkdf_sha256", "255", "256"),
    "the second block": ("narrow", "sha256_expand", "", "block > 1", "block > 2"),
    "a forward move": ("narrow", "chacha_apply", "e_chacha_apply", r"in != out", "in == out"),
    "a limb that overflows": ("narrow", "poly_multiply", "", "bit & 1", "bit % 13 == 12"),
    "an unpadded block": ("narrow", "poly_absorb", "e_poly_absorb", "16u - taken", "0"),
    "any role": ("narrow", "handshake_read", "accept_certificate", "return E_ERROR_ROLE", "(void)0"),
    "seven bytes of identity": ("narrow", "handshake_read", "accept_certificate", r"(differ.*?_BYTES)", r"\1 - 1"),
    "any padding": ("narrow", "handshake_read", "unpad_x", r"\? E_ERROR_PUBLIC_KEY", "? E_OK"),
    "the wrong key": ("narrow", "handshake_write", "write_static", "h->priv", "h->ephemeral"),
}
HARMLESS = {
    "another Ch": ("looped", "sha256_compress", "", r"g \^ \(e & \(f \^ g\)\)", "(e & f) | (~e & g)"),
    "a sum in another order": ("wide", "poly_multiply", "", r"\(column << 2\) \+ column", "column * 5"),
    "a comparison turned round": ("narrow", "sha256_pad", "e_sha256_pad", r"taken > [^)]*", "15 <= taken"),
}


def _result(tmp_path, name, contract, function, pattern, replacement):
    folder = copy_of(_folder(name), tmp_path)
    place = function or (contract if f"e_{contract}(" not in (folder / "e_internal.h").read_text() else f"e_{contract}")
    edit(folder, place, pattern, replacement)
    return own_proof(folder, contract)


@pytest.mark.parametrize("fault", [*FAULTS, *map(_slow, SLOW_FAULTS)])
def test_a_fault_fails_at_a_line(fault, tmp_path):
    result = _result(tmp_path, *(FAULTS | SLOW_FAULTS)[fault])
    assert result.status is Status.FAILED
    assert ".c:" in result.location
    assert "does not model" not in result.detail


@pytest.mark.parametrize("change", HARMLESS)
def test_a_harmless_edit_passes(change, tmp_path):
    assert _result(tmp_path, *HARMLESS[change]).status is Status.PROVED


@pytest.mark.slow
@pytest.mark.parametrize("name", BUILDS)
def test_every_variant_is_proved(name):
    contracts = contracts_of(_folder(name))
    mine = ("sha", "hmac", "hkdf", "seal", "open", "certify", "handshake")
    names = [f"{task.name}()" for task in contracts.public_tasks() if task.name.startswith(mine)]
    curve = [f"{each}()" for each in ("sign", "verify", "keygen", "ecdh", "check_public_key", "compress_public_key")]
    results = {each.task.name: each.results[0].status for each in proofs(contracts, names, known=curve)}
    assumed = {f"sha384_{step}" for step in ("init", "update", "final")} if name == "small" else set()
    assert {name for name, status in results.items() if status is not Status.PROVED} == assumed
