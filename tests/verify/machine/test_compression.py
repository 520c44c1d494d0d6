"""SHA-2's compression functions as kernels: they are proved on each machine, and faults in them are not."""

import json
import re
from random import Random

import pytest

from ecgen_verify.claims import Claim, Status
from ecgen_verify.folder import read_folder
from ecgen_verify.functions.symmetric.kernels import prove_compression
from ecgen_verify.machine.kernels import prove_assembly
from support import build, ecgen
from verify.machine.mutants import apply, copy_of, edits, file_of

CURVE, HASHES = "secp160r1", {"prefix": "e", "parts": "field", "hashes": "sha256,sha512"}
SHA256, SHA512 = "sha256_rounds", "sha512_rounds"


def slow(*case):
    return pytest.param(*case, marks=pytest.mark.slow)


def failures(folder, routine):
    results = prove_assembly(read_folder(folder), routine, prove=prove_compression)
    failed = [result for result in results if result.status is not Status.PROVED]
    assert failed or {Claim.VALUE, Claim.TIMING, Claim.MEMORY, Claim.CONVENTION} <= {each.claim for each in results}
    return failed


def planted(tmp_path, target, routine, pattern, replacement, **options):
    """Changes the first match after the routine's name."""
    folder = copy_of(target, tmp_path, CURVE, **HASHES | options)
    file = file_of(folder, routine)
    before, label, after = file.read_text().partition(f"\ne_{routine}:")
    changed, count = re.subn(pattern, replacement, after, count=1)
    assert count
    file.write_text(before + label + changed)
    return folder


@pytest.mark.parametrize(
    ("target", "options"),
    [
        ("rv32", {}),
        *(slow(target, {}) for target in ("cortex-m4", "cortex-m0", "arm7", "aarch64")),
        slow("cortex-m0", {"reserve_r9": "yes", "addressing": "execute_only"}),
        slow("cortex-m3", {"reserve_r9": "yes", "addressing": "pic"}),
    ],
)
def test_the_kernels_are_proved_and_give_the_library_s_digests(target, options):
    folder = build(CURVE, target, **HASHES, **options)
    assert failures(folder, SHA256) == failures(folder, SHA512) == []
    result = ecgen("test", folder, "--only", "hash", "--only", "sha512")
    assert result.exit_code == 0, result.output


@pytest.mark.parametrize(("target", "options"), [("cortex-m4", {"variant": "looped"}), slow("m68k", {})])
def test_other_builds_keep_the_c(target, options):
    folder = build(CURVE, target, **HASHES, **options)
    assert not {SHA256, SHA512} & read_folder(folder).routines.keys()
    assert "e_sha256_constants[64] =" in (folder / "e_hash.c").read_text()


@pytest.mark.parametrize(
    ("target", "routine", "pattern", "replacement"),
    [
        ("cortex-m4", SHA256, "ror #19", "ror #20"),
        ("cortex-m4", SHA256, "0xc67178f2", "0xc67178f3"),  # the last constant
        ("cortex-m4", SHA512, r"\badc ", "add "),
        slow("cortex-m4", SHA512, "0x4a475817", "0x4a475816"),
        slow("cortex-m0", SHA256, r"(movs +r\d), #17", r"\1, #18"),
        slow("cortex-m0", SHA512, r"\badcs +(r\d), ", r"adds \1, \1, "),
        slow("rv32", SHA512, r"sltu +(\w+),[^\n]*", r"li \1, 0"),
    ],
)
def test_a_wrong_rotation_constant_or_carry_fails_with_an_input(target, routine, pattern, replacement, tmp_path):
    (failure,) = failures(planted(tmp_path, target, routine, pattern, replacement), routine)
    assert (failure.claim, set(failure.counterexample)) == (Claim.VALUE, {"chain", "block"})


_LAST_STORE = r"str +(\w+), \[(\w+), #28\](?= +/\* H\(7\) \*/)"  # no register is needed after it


@pytest.mark.parametrize(
    ("pattern", "replacement", "claim", "options"),
    [
        (_LAST_STORE, r"cmp \1, #77; it eq; moveq \1, #0; \g<0>", Claim.VALUE, {}),  # one result in 2^32
        (_LAST_STORE, r"cmp \1, #0; beq 9f; nop; 9: \g<0>", Claim.TIMING, {}),
        (_LAST_STORE, r"\g<0>; str \1, [\2, #32]", Claim.MEMORY, {}),
        slow(
            _LAST_STORE, r"\g<0>; ldr \2, =e_sha256_round_constants; ldrb \1, [\2, \1]", Claim.MEMORY, {"cache": "no"}
        ),
        (r"pop +\{r4-r11, pc\}", "pop {r4-r11, lr}; movs r4, #0; bx lr", Claim.CONVENTION, {}),
    ],
)
def test_a_back_door_or_a_broken_rule_fails(pattern, replacement, claim, options, tmp_path):
    (failure,) = failures(planted(tmp_path, "cortex-m4", SHA256, pattern, replacement, **options), SHA256)
    assert failure.claim == claim


@pytest.mark.slow
def test_a_function_is_not_proved_if_its_kernel_is_not(tmp_path):
    folder = planted(tmp_path, "cortex-m4", SHA256, "ror #19", "ror #20", hashes="sha256")
    # The manifest cannot hide the kernel.
    manifest = json.loads((folder / "manifest.json").read_text())
    del manifest["routines"][SHA256]
    (folder / "manifest.json").write_text(json.dumps(manifest))
    assert ecgen("verify", folder, "--only", "sha256", "--jobs", 1, "--json", tmp_path / "j").exit_code == 1
    (report,) = json.loads((tmp_path / "j").read_text())["folders"]
    failed = {row["routine"] for row in report["results"] if (row["claim"], row["status"]) == ("value", "failed")}
    assert failed == {SHA256, "sha256"}


@pytest.mark.slow
@pytest.mark.parametrize("target", ["cortex-m4", "cortex-m0", "rv32", "aarch64"])
def test_changes_to_single_instructions_fail(target, tmp_path):
    folder = copy_of(target, tmp_path, CURVE, **HASHES)
    file = file_of(folder, SHA256)
    original = file.read_text()
    harmful = [edit for edit in edits(folder, SHA256) if edit.kind == "deleted"]
    for edit in Random(1).sample(harmful, 3):
        apply(edit, original, file)
        assert failures(folder, SHA256), original.splitlines()[edit.line]
