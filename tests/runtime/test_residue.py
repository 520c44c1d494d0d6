"""No call leaves a secret on the stack or in the workspace, however the library is compiled."""

import shutil

import pytest

from clamped.samples import PUBLISHED, published
from runtime import residue
from runtime.library import folder_of

slow = pytest.mark.slow
_STACK = " leaves a secret on the stack"


def _folder(curve, target, **options):
    return folder_of(curve, target, **{"parts": "handshake", "hashes": "sha256,sha384,sha512", **options})


def _search(folder, scratch, compiler, flags):
    """The flag `together` asks for one translation unit."""
    words = [flag for flag in flags.split() if flag != "together"]
    together = "together" in flags
    if folder.name == "m68k":
        return residue.on_m68k(folder, scratch, *words, together=together)
    on_machine = residue.on_host if folder.name in ("c", "x86-64") else residue.on_chip
    return on_machine(folder, scratch, compiler, *words, together=together)


@pytest.mark.parametrize(
    ("curve", "target", "options", "compiler", "flags"),
    [
        ("k163", "x86-64", {}, "gcc", "-O2"),
        ("k163", "x86-64", {}, "gcc", "-O2 -flto"),
        ("k163", "x86-64", {}, "clang-19", "-O2 -flto"),
        ("secp160r1", "c", {}, "clang", "-O2 together"),
        ("secp160r1", "c", {"parts": "handshake,group", "variant": "looped", "tables": 0}, "gcc", "-O2 -flto"),
        # Its product keeps a table on the stack, so the wipe has no byte to spare.
        ("b233", "arm7", {"tables": 0}, "gcc", "-O2 -flto"),
    ],
)
def test_nothing_stays(curve, target, options, compiler, flags, tmp_path):
    assert _search(_folder(curve, target, **options), tmp_path, compiler, flags) == []


@slow
@pytest.mark.parametrize("flags", ["-O0 together", "-Os -flto", "-O2", "-O3 -flto"])
@pytest.mark.parametrize("compiler", ["gcc", "clang-19"])
@pytest.mark.parametrize(("curve", "target"), [("p256", "x86-64"), ("p521", "c"), ("b163", "c"), ("oef239", "c")])
def test_nothing_stays_on_a_host(curve, target, compiler, flags, tmp_path):
    assert _search(_folder(curve, target), tmp_path, compiler, flags) == []


@slow
@pytest.mark.parametrize(
    ("curve", "target", "options", "compiler", "flags"),
    [
        ("p256", "cortex-m4", {}, "gcc", "-Os -flto"),
        ("p256", "cortex-m4", {}, "clang-19", "-O2 together"),
        ("p256", "cortex-m0", {}, "gcc", "-O2 -flto"),
        ("p256", "cortex-m0", {}, "clang-19", "-Os together"),
        ("secp256k1", "cortex-m4", {"parts": "handshake,group"}, "gcc", "-O2"),
        ("p256", "cortex-m33", {}, "gcc", "-O2"),
        ("p256", "cortex-m3", {}, "gcc", "-O2 -flto"),
        ("p256", "rv32", {}, "gcc", "-O2"),
        ("p256", "rv32", {}, "gcc", "-O0 together"),
        ("p256", "rv32", {}, "clang-19", "-Os together"),
        ("b233", "rv32", {"cache": "no", "tables": 0}, "gcc", "-O3 -flto"),
        ("k233", "rv32", {"cache": "no"}, "gcc", "-Os"),
        ("k233", "arm7", {"tables": 0}, "gcc", "-O3 -flto"),
        ("b233", "arm7", {"tables": "48K"}, "gcc", "-O3 together"),
        ("b233", "m68k", {"tables": 0}, "gcc", "-O2 -flto"),
        ("rb163", "m68k", {"tables": "10K"}, "gcc", "-Os -flto"),
    ],
)
def test_nothing_stays_on_a_small_machine(curve, target, options, compiler, flags, tmp_path):
    assert _search(_folder(curve, target, **options), tmp_path, compiler, flags) == []


@slow
@pytest.mark.parametrize(
    ("curve", "target", "options", "compiler", "flags"),
    [
        ("ed25519", "x86-64", {}, "gcc", "-O2 -flto"),
        ("ed25519", "c", {"tables": 0}, "clang-19", "-O2 together"),
        ("ed25519", "cortex-m4", {"tables": 0}, "gcc", "-O2 -flto"),
        ("ed25519", "cortex-m0", {}, "gcc", "-O2"),
        ("curve1174", "cortex-m0", {"tables": 0}, "gcc", "-Os -flto"),
    ],
)
def test_nothing_stays_on_an_edwards_curve(curve, target, options, compiler, flags, tmp_path):
    folder = _folder(published(curve) if curve in PUBLISHED else curve, target, **options)
    assert _search(folder, tmp_path, compiler, flags) == []


def test_the_search_finds_what_is_not_wiped(tmp_path):
    folder = shutil.copytree(_folder("k163", "x86-64"), tmp_path / "x86-64")
    finish = folder / "e_field.c"
    finish.write_text(finish.read_text().replace("offsetof(e_workspace, base)", "0"))
    found = _search(folder, tmp_path, "gcc", "-O0 -DE_STACK_WIPE_BYTES=0 together")
    calls = ("sign", "ecdh", "sha256_update", "sha512_final", "hmac_sha384", "hkdf_sha512", "seal", "open")
    assert {f"{call}{_STACK}" for call in calls} <= set(found)
    assert {f"{call} leaves a secret in the workspace" for call in ("sign", "hkdf_sha384")} <= set(found)
