"""Woodbury's smart card has 26 KB of ROM and 512 bytes of XRAM."""

import hashlib
import shutil

import pytest

from ecgen.lab.boards.mcs51 import Mcs51Board
from ecgen.lab.folder import Folder
from ecgen.lab.reference import Reference
from figures.tables import linked_image
from support import build, ecgen

CARD = {"parts": "sign", "tables": "6K"}
# No two of the buffers share memory.
MAIN = """
#include "oef239.h"
unsigned char lab_read(void);
void lab_write(unsigned char byte), lab_start(void), lab_stop(void);
static oef239_workspace w;
static oef239_nonce nonce;
static uint8_t priv[OEF239_SCALAR_BYTES], random[OEF239_RANDOM_BYTES], digest[32], sig[OEF239_SIGNATURE_BYTES];
static void receive(uint8_t __xdata *bytes, uint8_t count) __reentrant { while (count--) *bytes++ = lab_read(); }
void lab_main(void)
{
    uint8_t i;
    receive(priv, sizeof priv);
    receive(random, sizeof random);
    receive(digest, sizeof digest);
    lab_start();
    lab_write((uint8_t)oef239_presign_raw(&w, &nonce, random));
    lab_write((uint8_t)oef239_sign_presigned(&w, sig, priv, &nonce, digest, sizeof digest));
    lab_stop();
    for (i = 0; i < sizeof sig; i++)
        lab_write(sig[i]);
}
"""


@pytest.mark.slow
def test_it_signs_within_the_card(tmp_path):
    board, folder = Mcs51Board(), Folder.open(build("oef239", "mcs51", **CARD))
    (main := tmp_path / "main.c").write_text(MAIN)
    image = board.link(folder, board.library(folder, tmp_path), main)
    exact, digest = Reference(folder.description.curve), hashlib.sha256(b"abc").digest()
    key, nonce = exact.curve.order // 3, exact.curve.order // 5
    reply, stacks = board.stacks(image, exact.scalar(key) + exact.random(nonce) + digest)
    assert reply == b"\0\0" + exact.sign_with(key, digest, nonce)
    assert image.ram <= 512
    assert image.code + image.constants <= 26 << 10
    assert [image.code + image.constants, image.ram, *stacks] == pytest.approx(linked_image("mcs51"), rel=0.02)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "right", "wrong"),
    [
        ("oef239_types.h", "inversion[OEF239_SC_INV_STATE_WORDS]", "inversion[OEF239_SC_INV_STATE_WORDS - 1]"),
        ("oef239_internal.h", "(w)->phase.scalars.inversion", "(oef239_word OEF239_RAM *)&(w)->phase"),
    ],
    ids=["too short", "over the result"],
)
def test_the_state_that_an_inversion_borrows_is_checked(file, right, wrong, tmp_path):
    folder = shutil.copytree(build("oef239", "mcs51", **CARD), tmp_path / "folder")
    assert right in (text := (folder / file).read_text())
    (folder / file).write_text(text.replace(right, wrong))
    result = ecgen("verify", folder, "--jobs", 1, "--only", "sign_with_sha256")
    assert result.exit_code == 1
    assert "FAILED: sign_with_sha256" in result.output
