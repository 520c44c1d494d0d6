"""Whole operations as compiled: the library passes, and leaks planted in its C are found."""

import re
from pathlib import Path

import pytest

from ecgen_verify.claims import Result, Status
from ecgen_verify.folder import read_folder
from ecgen_verify.inventory import take_inventory
from ecgen_verify.machine.errors import CannotJudge, MissingTool
from ecgen_verify.machine.whole import check_operations, compilers
from editing import edit
from runtime.toys import toy
from support import build, saved
from verify.machine.mutants import TARGETS, copy_of

FIELD = "name: e\nfield: {kind: prime, p: 2^61 - 1}\n"
LEAKS = {
    "branch": "if (a->word[0] & 1) { sink = 1; sink = 2; }",
    "address": "sink = table[a->word[0] & 3];",
    "product": "sink = (uint8_t)((uint16_t)a->word[0] * (uint32_t)(uint16_t)a->word[1] >> 8);",
    "long product": "sink = (uint8_t)((uint64_t)a->word[0] * a->word[1] >> 32);",
    "short product": 'uint32_t x = a->word[0]; __asm__("mulu.w %1,%0" : "+d"(x) : "d"(a->word[1])); sink = x;',
    "branch with SHA": "extern unsigned e_cpu_cache; if (e_cpu_cache & 8 && a->word[0] & 1) sink = 1;",
}


def everything(folder: Path, **settings) -> list[Result]:
    library = take_inventory(read_folder(folder, **settings)).library
    return check_operations(library, library.folder.compiler)


def run(folder: Path, **settings) -> list[Result]:
    return [result for result in everything(folder, **settings) if result.routine == "field"]


def leaking(directory: Path, target: str, leak: str, **options) -> Path:
    """A field whose inversion starts with the leak."""
    folder = copy_of(target, directory, saved(FIELD), **options)
    file = edit(folder, "e_fe_inv", r"\{", f"{{ {{ {LEAKS.get(leak, leak)} }}")
    file.write_text(f"#include <stdint.h>\nvolatile uint8_t sink, table[4];\n{file.read_text()}")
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
        ("cortex-m3", {}, "long product", "stops early"),
        ("aarch64", {}, "branch", "branch"),
        ("rv32", {}, "branch", "branch"),
        ("rv32", {}, "long product", None),
        ("m68k", {}, "short product", "operand"),
        ("avr", {}, "branch", "branch"),
        ("mcs51", {}, "branch", "branch"),
    ],
)
def test_planted_leak(target: str, options: dict, leak: str, words: str | None, tmp_path: Path) -> None:
    results = run(leaking(tmp_path, target, leak, **options))
    assert {result.status for result in results} == {Status.FAILED if words else Status.TESTED}, results
    assert not words or all(words in result.detail and "e_fe_inv" in result.location for result in results), results


def test_a_leak_on_one_generation_of_cpus(tmp_path: Path) -> None:
    results = run(leaking(tmp_path, "x86-64", "branch with SHA"))
    assert [result.status for result in results] == [
        Status.FAILED if "sha" in r.path else Status.TESTED for r in results
    ]
    assert any("sha" in result.path for result in results)


def test_a_permitted_leak_is_not_called_constant(tmp_path: Path) -> None:
    (result,) = run(leaking(tmp_path, "m68k", "branch", timing="variable"))
    assert result.status == Status.ASSUMED and "NOT constant-time" in result.detail


def test_portable_c_with_another_machines_compiler() -> None:
    """Portable C multiplies secrets as they are, and an ARM7 shows their length."""
    folder = build(saved(FIELD), "c", word="32")
    (result,) = run(folder, cc="arm-none-eabi-gcc", cflags=["-mcpu=arm7tdmi"])
    assert result.status == Status.FAILED and "stops early" in result.detail


@pytest.mark.parametrize(
    ("statement", "words"),
    [("E_DECLASSIFY(a, sizeof *a);", "declared public"), ("((e_fe *)a)->word[0] ^= 1;", "wrong result")],
)
def test_a_run_that_shows_nothing_fails(statement: str, words: str, tmp_path: Path) -> None:
    (result,) = run(leaking(tmp_path, "cortex-m4", statement))
    assert result.status == Status.FAILED and words in result.detail


def test_choice_of_compilers() -> None:
    path = build(saved(FIELD), "x86-64")
    assert len({compiler.name for compiler in compilers(read_folder(path), full=True)}) == 8
    assert [compiler.name for compiler in compilers(read_folder(path, "clang", ["-O1"]), full=False)] == ["clang -O1"]
    with pytest.raises(MissingTool, match="no-such-cc"):
        compilers(read_folder(path, "no-such-cc"), full=False)


@pytest.mark.parametrize(("cflags", "leak"), [(["-m32"], "branch"), (["-m32"], ""), (["-flto"], "address")])
def test_other_builds_for_this_host(cflags: list[str], leak: str, tmp_path: Path) -> None:
    """The prover cannot lift i386, so valgrind runs that."""
    (result,) = run(leaking(tmp_path, "c", leak, word="32"), cflags=cflags)
    assert result.status == (Status.FAILED if leak else Status.TESTED), result
    assert (leak or "valgrind") in result.detail


def test_an_instruction_without_a_model_is_not_called_a_leak(tmp_path: Path) -> None:
    with pytest.raises(CannotJudge, match="wfi"):
        run(leaking(tmp_path, "cortex-m4", '__asm__ volatile("wfi");'))


def test_a_call_out_of_the_library_fails(tmp_path: Path) -> None:
    (result,) = run(leaking(tmp_path, "cortex-m4", "extern void elsewhere(void); elsewhere();"))
    assert result.status == Status.FAILED and "elsewhere" in result.detail


# By the function: the condition, of public values, under which it is made to branch on a secret.
SECRET_BRANCHES = {
    "public_key": "priv[0] & 1",
    "sha256": "length == 56 && message[0] & 1",
    "hmac_sha256": "key_len > 64 && key[0] & 1",
    "hkdf_sha256": "out_len == 33 && secret[0] & 1",
    "sign_sha256": "priv[0] & 1",
    "sign_hedged": "digest_len > 32 && random && random[0] & 1",
    "presign_raw": "random[0] & 1",
    "sign_presigned": "digest_len < 16 && priv[0] & 1",
    "ecdh": "pub_len == E_COMPRESSED_KEY_BYTES && pub[0] == 3 && priv[0] & 1",
    "ecdh_cofactor": "pub_len == E_PUBLIC_KEY_BYTES && priv[0] & 1",
    "certify": "role == E_SERVER && authority_priv[0] & 1",
    "handshake_start": "expected_identity && random[0] & 1",
    "handshake_write": "h->step == 4 && h->priv[0] & 1",
    "handshake_read": "h->step == 3 && h->chain[0] & 1 && h->priv[0] & 1",
    "handshake_finish": "!peer_identity && h->chain[0] & 1",
    "seal": "length > 64 && in[64] & 1",
    "open": "out == in && session->receive.key[0] & 1",
}
NEVER_RUN = "digest_len == 17 && priv[0] & 1"


def branch_first(folder: Path, function: str, condition: str) -> str:
    """Returns the place."""
    file = edit(folder, f"e_{function}", r"\{", f'{{ if ({condition}) __asm__ volatile("nop; nop; nop; nop; nop");')
    before = file.read_text().partition(f"if ({condition}) __asm__")[0]
    return f"{file.name}:{len(before.splitlines())}"


def test_a_secret_branch_in_each_public_function(tmp_path: Path) -> None:
    folder = copy_of("cortex-m4", tmp_path, toy("prime_middling").path, parts="handshake", prefix="e")
    for function, condition in SECRET_BRANCHES.items():
        branch_first(folder, function, condition)
    file, _, line = branch_first(folder, "sign", NEVER_RUN).partition(":")
    results = {result.routine: result for result in everything(folder)}
    failed = {name for name, result in results.items() if result.status == Status.FAILED}
    assert failed == SECRET_BRANCHES.keys()
    for name in failed:
        assert re.match(rf"e_{name}\b", results[name].location) and "secret" in results[name].detail, results[name]
    assert results["sign"].status == Status.TESTED
    assert results["unreached"].status == Status.UNCHECKED
    assert line in re.search(rf"{file}:(\S+)", results["unreached"].location)[1].split(",")


def test_a_hash_that_the_product_supplies() -> None:
    folder = build(toy("prime_tiny").path, "cortex-m0", sha256="external", handshake="compact")
    statuses = {result.routine: result.status for result in everything(folder)}
    assert statuses["sign"] == statuses["handshake_read"] == Status.TESTED
    assert Status.FAILED not in statuses.values() and "sha256_update" not in statuses


@pytest.mark.slow
@pytest.mark.parametrize("target", ["c", *TARGETS])
@pytest.mark.parametrize("curve", ["p256", "b233", "oef239"])
def test_the_library_passes(curve: str, target: str) -> None:
    results = everything(build(curve, target))
    assert {result.routine for result in results if result.status != Status.TESTED} == {"unreached"}


def test_table_scans_survive_sdcc() -> None:
    options = {"parts": "ecdh", "cache": "yes", "coordinates": "chudnovsky", "any_point": "window"}
    results = everything(build(toy("prime_middling").path, "mcs51", **options))
    assert {result.routine for result in results if result.status != Status.TESTED} == {"unreached"}
