"""The prover rejects wrong AVR code, for the right reason."""

import re

import pytest

from ecgen_verify.claims import Claim
from support import ecgen, saved
from verify.machine.mutants import copy_of, failures, file_of, wrap

FIELD = "name: p256\ninsecure: true\nfield: {kind: prime, p: 0xe95e4a5f738d}\n"
LOOK_UP = (
    "ld r18,Z; andi r18,{mask}; ldi r30,lo8(table); ldi r31,hi8(table); ldi r26,hh8(table); add r30,r18; adc r31,r1; "
    "adc r26,r1; out 0x3b,r26; {load} r18,Z; "
    '.section .progmem.data,"a"; .type table,@object; table: .byte 1,2,3,4; .size table,4; .text'
)


def small_field(directory, **options):
    return copy_of("avr", directory, saved(FIELD), **options)


@pytest.mark.parametrize(
    ("snippet", "claim", "words"),
    [
        ("ld r18,Z; com r18; swap r18; com r18; swap r18; st Z,r18", None, ""),
        ("ld r18,Z; sbrc r18,0; nop", Claim.TIMING, "depends on a secret"),
        ("ld r18,Z; cpse r18,r1; nop", Claim.TIMING, "depends on a secret"),
        ("ld r18,Z; tst r18; breq 1f; nop; 1:", Claim.TIMING, "depends on a secret"),
        ("sbrc r30,0; nop", Claim.TIMING, "where an operand lies"),
        ("clr r17", Claim.CONVENTION, "r17"),
        ("ld r18,Z; mul r18,r18", Claim.CONVENTION, "r1 "),
        ("std Z+6,r1", Claim.MEMORY, "offset 6"),
        ("inc r30; ld r18,Z", Claim.MEMORY, "some placements"),
        ("in r26,0x3d; in r27,0x3e; st X,r1", Claim.MEMORY, "beyond the stack pointer"),
        ("in r26,0x3d; out 0x3d,r26", Claim.DEFINED, "refused"),
        ("cli", Claim.DEFINED, "interrupts"),
        ("fmul r18,r19", Claim.DEFINED, "not modelled"),
        (LOOK_UP.format(mask=3, load="elpm"), None, ""),
        (LOOK_UP.format(mask=7, load="elpm"), Claim.MEMORY, "table"),
        (LOOK_UP.format(mask=3, load="lpm"), Claim.MEMORY, "table"),  # which lies beyond 64 KB
    ],
)
def test_snippet(snippet, claim, words, tmp_path):
    found = failures(wrap(small_field(tmp_path), "avr", snippet))
    assert [result.claim for result in found] == [claim] * (claim is not None), found
    assert all(words in result.detail for result in found), found


# MULS takes only the upper registers.
SIGNED = r"push r16\npush r17\nmov r0,\2\nmov r16,\1\nmov r17,r0\nmuls r16,r17\npop r17\npop r16"


@pytest.mark.parametrize(("old", "new"), [(r"adc( +r\d+, r1\b)", r"add\1"), (r"mul +(r\d+), (r\d+)", SIGNED)])
def test_a_dropped_carry_or_a_signed_product(old, new, tmp_path):
    file = file_of(folder := small_field(tmp_path), "fe_mul")
    before, label, after = file.read_text().partition("p256_fe_mul:")
    file.write_text(before + label + re.sub(old, new, after, count=1))
    (result,) = failures(folder, "fe_mul")
    assert result.claim in (Claim.VALUE, Claim.BOUND)


def test_a_pointer_into_flash_may_not_become_one_into_ram(tmp_path):
    folder = small_field(tmp_path)
    assert ecgen("verify", folder, "--only", "types", "--jobs", 1).exit_code == 0
    header = folder / "p256_internal.h"
    header.write_text(header.read_text().replace("#define P256_ANY __memx", "#define P256_ANY"))
    result = ecgen("verify", folder, "--only", "types", "--jobs", 1)
    assert result.exit_code == 1 and "address space" in result.output, result.output
