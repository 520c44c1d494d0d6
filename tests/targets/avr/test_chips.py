"""The smallest and the largest ATmega."""

import hashlib
import re
import shutil

import ecdsa
import pytest

from ecgen.errors import CheckError
from ecgen.lab.boards.avr import AvrBoard
from ecgen.lab.boards.simavr import ATMEGA328P, ATMEGA2560, Simulator, read_image
from ecgen.lab.folder import Folder
from ecgen.lab.reference import Reference
from ecgen.lab.rig import open_rig
from ecgen.lab.script import WORKSPACE, Out, Script
from figures.tables import linked_image
from support import ROOT, build, run

ARDUINO_FLAGS = ("-Os", "-flto", "-fno-fat-lto-objects")
SMALL = {"parts": "sign,verify,ecdh", "variant": "looped", "tables": 0}

# The caller's buffers are 161 bytes: a private key, a public key and a signature, which the secret then replaces.
MAIN = """
#include "NAME.h"
unsigned char lab_read(void);
void lab_write(unsigned char byte), lab_start(void), lab_stop(void);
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
    lab_start();
    lab_write((uint8_t)NAME_sign(&w, out, priv, digest, sizeof digest));
    send(out, sizeof out);
    lab_write((uint8_t)NAME_verify(&w, out, pub, sizeof pub, digest, sizeof digest));
    lab_write((uint8_t)NAME_ecdh(&w, out, priv, pub, sizeof pub));
    lab_stop();
    send(out, MACRO_FIELD_BYTES);
}
"""


def signs_verifies_and_agrees(board, path, curve, scratch, stacks=None):
    """The image. The simulator stops it if its stack reaches its static data."""
    folder, main = Folder.open(path), scratch / "main.c"
    main.write_text(MAIN.replace("NAME", folder.prefix).replace("MACRO", folder.prefix.upper()))
    image = board.link(folder, board.library(folder, scratch), main)
    key, digest = ecdsa.SigningKey.from_secret_exponent(curve.order // 3, curve), hashlib.sha256(b"abc").digest()
    reply, stretches = board.measure(image, key.to_string() + key.verifying_key.to_string("uncompressed") + digest)
    signature = key.sign_digest_deterministic(digest, hashlib.sha256, allow_truncate=True)
    secret = ecdsa.ECDH(curve, key, key.verifying_key).generate_sharedsecret_bytes()
    assert reply == b"\0" + signature + b"\0\0" + secret
    if stacks is not None:
        stacks += [stretch.stack for stretch in stretches]
    return image


@pytest.mark.slow
@pytest.mark.parametrize("flags", [(), ARDUINO_FLAGS], ids=["plain", "arduino"])
def test_p256_fits_an_atmega328p(flags, tmp_path):
    board = AvrBoard(ATMEGA328P)
    board.compile_command, board.ar = board.compile_command + flags, "avr-gcc-ar"
    stacks = []
    image = signs_verifies_and_agrees(board, build("p256", "avr", **SMALL), ecdsa.NIST256p, tmp_path, stacks)
    assert image.code + image.constants <= 16 << 10
    assert image.ram <= 1300
    if not flags:
        assert [image.code + image.constants, image.ram, *stacks] == pytest.approx(linked_image("avr"), rel=0.02)


@pytest.mark.slow
@pytest.mark.parametrize("curve", ["p256", "x25519"])
def test_cycles_do_not_depend_on_the_key(curve):
    with open_rig(build(curve, "avr")) as rig:
        script, exact = Script(), rig.folder.description.curve
        peer = (9).to_bytes(32, "little") if curve == "x25519" else Reference(exact).public_key(exact.generator)
        keys = (1, exact.order - 1, exact.order // 3)
        replies = [script.call("ecdh", WORKSPACE, Out(32), key.to_bytes(32), peer, len(peer)) for key in keys]
        rig.measure(script)
    assert [(reply.status, reply.cycles) for reply in replies] == [(0, replies[0].cycles)] * len(keys)


def test_the_manuals_sketch_links(tmp_path):
    """With a stand-in for the IDE's serial port."""
    sketch = re.search(r"```cpp\n(.*?)```", (ROOT / "docs/targets/avr.md").read_text(), re.S)[1]
    serial = "struct Port { void begin(long) {} unsigned readBytes(unsigned char *, unsigned n) { return n; }\n"
    serial += "void println(const char *text) { *(volatile char *)0xc6 = *text; } } Serial;\n"
    (tmp_path / "sketch.cpp").write_text(f"{serial}{sketch}int main() {{ setup(); loop(); }}\n")
    sources = shutil.copytree(build("p256", "avr", **SMALL), tmp_path / "src").glob("*.[cS]")
    command = ("avr-gcc", "-mmcu=atmega328p", *ARDUINO_FLAGS, "-Wl,--gc-sections", "sketch.cpp", *sources)
    assert run(*command, "-o", "sketch.elf", cwd=tmp_path) == ""
    assert "p256_fe_mul" in read_image(tmp_path / "sketch.elf")[1]


@pytest.mark.parametrize(
    ("flags", "cause"), [("-mmcu=attiny85", "MUL"), ("-mmcu=atxmega128a1", "ATmega"), ("-mmcu=atmega8 -mint8", "int8")]
)
def test_another_machine_is_refused(flags, cause):
    source = build("p256", "avr", **SMALL) / "p256_kernels.S"
    assert re.search(f"#error .*{cause}", run("avr-gcc", *flags.split(), "-E", source, "-o", "/dev/null", status=1))


@pytest.mark.slow
@pytest.mark.parametrize("variant", ["unrolled", "looped"])
def test_the_wipe_covers_the_stack(variant, tmp_path):
    path, board = build("secp160r1", "avr", parts="sign,verify,ecdh", variant=variant), AvrBoard(ATMEGA2560)
    wiped = min(map(int, re.findall(r"STACK_WIPE_BYTES (\d+)", (path / "secp160r1_compiler.h").read_text())))
    board.compile_command += ("-DSECP160R1_STACK_WIPE_BYTES=0",)
    stacks = []
    signs_verifies_and_agrees(board, path, ecdsa.SECP160r1, tmp_path, stacks)
    assert 100 < max(stacks) <= wiped


@pytest.mark.slow
def test_constants_may_lie_beyond_64_kb(tmp_path):
    board = AvrBoard(ATMEGA2560)
    (padding := tmp_path / "padding.s").write_text(
        '.section .progmem.gcc, "a"\n.global padding\npadding: .skip 0xfc00\n'
    )
    board.link_flags += ("-Wl,-u,padding", str(padding))
    path = build("secp160r1", "avr", parts="sign,verify,ecdh")
    symbols = read_image(signs_verifies_and_agrees(board, path, ecdsa.SECP160r1, tmp_path).path)[1]
    assert symbols["secp160r1_comb_table"] + 2048 > 1 << 16


def test_an_image_beyond_the_flash_is_an_error():
    with pytest.raises(CheckError, match="takes 32,770 B of flash, and an atmega328p has 32,768"):
        Simulator(ATMEGA328P, bytes(32_770))
