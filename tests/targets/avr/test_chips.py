"""The smallest and the largest ATmega."""

import hashlib

import ecdsa
import pytest

from ecgen.lab.boards.avr import AvrBoard
from ecgen.lab.boards.simavr import ATMEGA328P, ATMEGA2560, read_image
from ecgen.lab.folder import Folder
from support import build

# The caller's buffers are 161 bytes: a private key, a public key and a signature, which the secret then replaces.
MAIN = """
#include "NAME.h"
unsigned char lab_read(void);
void lab_write(unsigned char byte);
static NAME_workspace w;
static uint8_t priv[MACRO_SCALAR_BYTES], pub[MACRO_PUBLIC_KEY_BYTES], out[MACRO_SIGNATURE_BYTES];
static void receive(uint8_t *bytes, uint8_t count) { while (count--) *bytes++ = lab_read(); }
static void send(const uint8_t *bytes, uint8_t count) { while (count--) lab_write(*bytes++); }
void lab_main(void)
{
    uint8_t digest[32];
    receive(priv, sizeof priv);
    receive(pub, sizeof pub);
    receive(digest, sizeof digest);
    lab_write((uint8_t)NAME_sign(&w, out, priv, digest, sizeof digest));
    send(out, sizeof out);
    lab_write((uint8_t)NAME_verify(&w, out, pub, sizeof pub, digest, sizeof digest));
    lab_write((uint8_t)NAME_ecdh(&w, out, priv, pub, sizeof pub));
    send(out, MACRO_FIELD_BYTES);
}
"""


def signs_verifies_and_agrees(board, path, curve, scratch):
    """The image. The simulator stops it if its stack reaches its static data."""
    folder, main = Folder.open(path), scratch / "main.c"
    main.write_text(MAIN.replace("NAME", folder.prefix).replace("MACRO", folder.prefix.upper()))
    image = board.link(folder, board.library(folder, scratch), main)
    key, digest = ecdsa.SigningKey.from_secret_exponent(curve.order // 3, curve), hashlib.sha256(b"abc").digest()
    reply = board.run(image, key.to_string() + key.verifying_key.to_string("uncompressed") + digest)
    signature = key.sign_digest_deterministic(digest, hashlib.sha256, allow_truncate=True)
    secret = ecdsa.ECDH(curve, key, key.verifying_key).generate_sharedsecret_bytes()
    assert reply == b"\0" + signature + b"\0\0" + secret
    return image


@pytest.mark.slow
def test_p256_fits_an_atmega328p(tmp_path):
    path = build("p256", "avr", parts="sign,verify,ecdh", variant="looped", tables=0)
    image = signs_verifies_and_agrees(AvrBoard(ATMEGA328P), path, ecdsa.NIST256p, tmp_path)
    assert image.code + image.constants <= 16 << 10
    assert image.ram <= 1300


@pytest.mark.slow
def test_constants_may_lie_beyond_64_kb(tmp_path):
    board = AvrBoard(ATMEGA2560)
    (padding := tmp_path / "padding.s").write_text('.section .progmem.gcc, "a"\n.global padding\npadding: .skip 0xfc00\n')
    board.link_flags += ("-Wl,-u,padding", str(padding))
    path = build("secp160r1", "avr", parts="sign,verify,ecdh")
    symbols = read_image(signs_verifies_and_agrees(board, path, ecdsa.SECP160r1, tmp_path).path)[1]
    assert symbols["secp160r1_comb_table"] + 2048 > 1 << 16
