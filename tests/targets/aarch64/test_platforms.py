"""AArch64's object formats, and what it leaves alone."""

import re

import pytest

from support import build, run


def kernels(curve, **options):
    (source,) = build(curve, "aarch64", **{"parts": "field"} | options).glob("*.S")
    return source


@pytest.mark.parametrize("triple", ["arm64-apple-macos11", "aarch64-linux-gnu"])
@pytest.mark.parametrize(("curve", "options"), [("secp160r1", {"parts": "ecdh", "tables": 0}), ("b163", {})])
def test_clang_assembles_it(curve, options, triple, tmp_path):
    assert run("clang-19", f"--target={triple}", "-c", kernels(curve, **options), "-o", "k.o", cwd=tmp_path) == ""
    prefix = "_" if "apple" in triple else ""
    assert f" T {prefix}{curve}_fe_mul\n" in run("llvm-nm-19", tmp_path / "k.o")


def test_every_routine_has_a_landing_pad_and_the_object_says_so(tmp_path):
    source = kernels("secp160r1", parts="ecdh", tables=0)
    run("aarch64-linux-gnu-gcc", "-mbranch-protection=bti", "-c", source, "-o", tmp_path / "k.o")
    assert "feature: BTI" in run("aarch64-linux-gnu-readelf", "--notes", tmp_path / "k.o")
    listing = run("aarch64-linux-gnu-objdump", "-d", "--no-show-raw-insn", tmp_path / "k.o")
    assert set(re.findall(r">:\n +0:\s+(\w+)", listing)) == {"bti"}


def test_another_word_product_keeps_pmull_out():
    assert "pmull" in kernels("b163").read_text()
    assert "pmull" not in kernels("b163", word_product="shift_xor").read_text()


def test_a_folder_that_loads_halves_refuses_big_endian():
    command = ("aarch64-linux-gnu-gcc", "-mbig-endian", "-E")
    assert "little-endian" in run(*command, kernels("p256"), status=1)
    run(*command, kernels("b163"))
