"""Whole operations as compiled: the library passes, and leaks planted in its C are found."""

import re
from pathlib import Path

import pytest

from ecgen_verify.claims import Result, Status
from ecgen_verify.folder import read_folder
from ecgen_verify.machine.errors import MissingTool
from ecgen_verify.machine.whole import checks
from runtime.toys import toy
from support import build
from verify.machine.mutants import TARGETS, copy_of

LEAKS = {
    "branch": "if (a->word[0] & 1) { sink = 1; sink = 2; }",
    "address": "sink = table[a->word[0] & 3];",
    "product": "sink = (uint8_t)((uint16_t)a->word[0] * (uint32_t)(uint16_t)a->word[1] >> 8);",
    "short product": 'uint32_t x = a->word[0]; __asm__("mulu.w %1,%0" : "+d"(x) : "d"(a->word[1])); sink = x;',
    "branch with SHA": "extern unsigned p256_cpu_cache; if (p256_cpu_cache & 8 && a->word[0] & 1) sink = 1;",
}


def run(folder: Path, **settings) -> list[Result]:
    return [result for check in checks(read_folder(folder), **settings).values() for result in check()]


def plant(folder: Path, leak: str) -> Path:
    """Put the leak before the inversion."""
    for file in folder.glob("*.c"):
        file.write_text(re.sub(r"^void p256_fe_inv\(", "void p256_inner_inv(", file.read_text(), flags=re.MULTILINE))
    parameters = "p256_fe P256_RAM *r, const p256_fe P256_RAM *P256_ARG a"
    (folder / "leak.c").write_text(
        f'#include "p256.h"\nvolatile uint8_t sink, table[4];\nvoid p256_inner_inv({parameters});\n'
        f"void p256_fe_inv({parameters}) {{ {LEAKS.get(leak, leak)} p256_inner_inv(r, a); }}\n"
    )
    return folder


@pytest.mark.parametrize(
    ("target", "options", "leak", "words"),
    [
        ("c", {}, "address", "address"),
        ("c", {"cache": "no"}, "address", None),
        ("x86-64", {}, "branch", "branch"),
        ("cortex-m0", {}, "address", "address"),
        ("cortex-m4", {}, "product", None),
        ("arm7", {}, "product", "stops early"),
        ("m68k", {}, "short product", "operand"),
        ("mcs51", {}, "branch", "branch"),
    ],
)
def test_planted_leak(target: str, options: dict, leak: str, words: str | None, tmp_path: Path) -> None:
    results = run(plant(copy_of(target, tmp_path, **options), leak))
    assert {result.status for result in results} == {Status.FAILED if words else Status.TESTED}, results
    assert not words or all(words in result.detail and "p256_fe_inv" in result.location for result in results), results


def test_a_leak_on_a_path_that_valgrind_cannot_run(tmp_path: Path) -> None:
    results = run(plant(copy_of("x86-64", tmp_path), "branch with SHA"))
    assert [result.status for result in results] == [
        Status.FAILED if "sha" in r.path else Status.TESTED for r in results
    ]
    assert any("sha" in result.path for result in results)


def test_a_permitted_leak_is_not_called_constant(tmp_path: Path) -> None:
    (result,) = run(plant(copy_of("m68k", tmp_path, timing="variable"), "branch"))
    assert result.status == Status.ASSUMED and "NOT constant-time" in result.detail


def test_portable_c_with_another_machines_compiler() -> None:
    """Portable C multiplies secrets as they are, and an ARM7 shows their length."""
    folder = build("p256", "c", parts="field", word="32")
    (result,) = run(folder, cc="arm-none-eabi-gcc", cflags=["-mcpu=arm7tdmi"])
    assert result.status == Status.FAILED and "stops early" in result.detail


@pytest.mark.parametrize(
    ("statement", "words"),
    [("P256_DECLASSIFY(a - 8, 512);", "declared public"), ("r->word[0] ^= 1;", "wrong result")],
)
def test_a_run_that_shows_nothing_fails(statement: str, words: str, tmp_path: Path) -> None:
    (result,) = run(plant(copy_of("cortex-m4", tmp_path), statement))
    assert result.status == Status.FAILED and words in result.detail


def test_choice_of_compilers() -> None:
    folder = read_folder(build("p256", "x86-64", parts="field"))
    assert len(checks(folder, full=True)) == 8
    assert list(checks(folder, cc="clang", cflags=["-O1"])) == ["constant time, clang -O1"]
    with pytest.raises(MissingTool, match="no-such-cc"):
        checks(folder, cc="no-such-cc")


@pytest.mark.parametrize(
    ("curve", "target"),
    [
        ("oef8191", "m68k"),
        *(
            pytest.param(curve, target, marks=pytest.mark.slow)
            for curve in ("p256", "b233", "oef239")
            for target in ("c", *TARGETS)
        ),
    ],
)
def test_the_library_passes(curve: str, target: str) -> None:
    results = run(build(curve, target))
    assert {result.routine for result in results} == {"field", "keygen", "sign", "presign", "ecdh"}
    assert [result for result in results if result.status != Status.TESTED] == []


def test_table_scans_survive_sdcc() -> None:
    options = {"parts": "ecdh", "cache": "yes", "coordinates": "chudnovsky", "any_point": "window"}
    assert {result.status for result in run(build(toy("prime_middling").path, "mcs51", **options))} == {Status.TESTED}
