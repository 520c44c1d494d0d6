"""The prover rejects wrong assembly, for the right reason, and accepts harmless edits."""

import random
import re
from pathlib import Path

import pytest

from ecgen_verify.claims import Buffer, Claim, Status
from ecgen_verify.folder import read_folder
from ecgen_verify.graph import Graph, as_int, concat, const
from ecgen_verify.machine.front_end import front_ends
from support import saved, targets
from verify.machine import mutants
from verify.machine.mutants import TARGETS, copy_of, failures, wrap

FAMILIES = {"x86-64": 0, "arm7": 1, "cortex-m4": 1, "cortex-m0": 1, "cortex-m3": 1, "m68k": 2, "mcs51": 3, "rv32": 4}
FAMILIES["aarch64"] = 5
# The Cortex-M3 has the M4's instructions, so only what is particular to it is in the quick tests.
EACH_TARGET = targets(TARGETS, slow=["cortex-m3"])

# The claim that fails, words of the message, and the snippet for x86-64, ARM, the 68000, the 8051, RISC-V and AArch64.
SNIPPETS = {
    "harmless": (
        None,
        "",
        "mov rax,[rdi]; not rax; mov rcx,rax; not rcx; mov [rdi],rcx",
        "ldr r1,[r0]; mvns r1,r1; mvns r2,r1; str r2,[r0]",
        "not.l (%a0); nop; not.l (%a0)",
        "movx a,@dptr; swap a; cpl a; swap a; cpl a; movx @dptr,a",
        "lw t0,0(a0); not t0,t0; not t1,t0; sw t1,0(a0)",
        "ldr x1,[x0]; mvn x1,x1; mvn x2,x1; str x2,[x0]",
    ),
    "wrong for one value of 32 bits": (
        Claim.VALUE,
        "",
        "mov eax,[rdi]; xor eax,0x5eed1234; cmp eax,1; sbb eax,eax; and eax,4; xor [rdi],rax",
        "ldr r1,[r0]; ldr r2,=0x5eed1234; eors r2,r1; subs r2,#1; sbcs r2,r2; lsrs r2,#31; bics r1,r2; adds r1,r2; "
        "str r1,[r0]",
        "move.l (%a0),%d0; eori.l #0x5eed1234,%d0; subq.l #1,%d0; subx.l %d0,%d0; andi.l #4,%d0; eor.l %d0,(%a0)",
        "mov r2,#0; "
        + "".join(f"movx a,@dptr; inc dptr; xrl a,#{byte}; orl 2,a; " for byte in (0x34, 0x12, 0xED, 0x5E))
        + "mov a,r2; add a,#255; movx a,@dptr; cpl c; addc a,#0; movx @dptr,a",
        "lw t0,0(a0); li t1,0x5eed1234; xor t1,t1,t0; seqz t1,t1; xor t0,t0,t1; sw t0,0(a0)",
        "ldr w1,[x0]; mov w2,#0x1234; movk w2,#0x5eed,lsl #16; cmp w1,w2; cset w2,eq; eor w1,w1,w2; str w1,[x0]",
    ),
    "secret branch": (
        Claim.TIMING,
        "branch depends on a secret",
        "test byte ptr [rdi],1; jz 1f; 1:",
        "ldr r1,[r0]; lsrs r1,#1; bcc 1f; nop; 1:",
        "btst #0,(%a0); beq.w 1f; 1:",
        "movx a,@dptr; jz 1$; 1$:",
        "lw t0,0(a0); beqz t0,1f; nop; 1:",
        "ldr x1,[x0]; cbz x1,1f; nop; 1:",
    ),
    "secret address of a store": (
        Claim.TIMING,
        "address of the store depends on a secret",
        "mov eax,[rdi]; and eax,8; mov [rsp+rax-16],rax",
        "ldr r1,[r0]; movs r2,#4; ands r1,r2; str r1,[r0,r1]",
        "moveq #4,%d0; and.l (%a0),%d0; move.l %d0,0(%a0,%d0.w)",
        "movx a,@dptr; mov r0,a; mov @r0,a",
        "lw t0,0(a0); andi t0,t0,4; add t0,t0,a0; sw t0,0(t0)",
        "ldr x1,[x0]; and x1,x1,#8; str x1,[x0,x1]",
    ),
    "reads past its result": (
        Claim.MEMORY,
        "offset 32 of r",
        "mov al,[rdi+32]",
        "ldr r1,[r0,#32]",
        "tst.b 32(%a0)",
        "mov r2,#32; 1$: inc dptr; djnz r2,1$; movx a,@dptr",
        "lw t0,32(a0)",
        "ldr x1,[x0,#32]",
    ),
    "writes its caller's frame": (
        Claim.MEMORY,
        "",
        "mov [rsp+8],rdi",
        "str r0,[sp]",
        "clr.l 16(%sp)",
        "mov r0,sp; dec r0; dec r0; mov @r0,a",
        "sw a0,0(sp)",
        "str x0,[sp]",
    ),
    "keeps data beyond the stack pointer": (
        Claim.MEMORY,
        "beyond the stack pointer",
        "mov [rsp-136],rdi",
        "mov r1,sp; subs r1,#4; str r0,[r1]",
        "clr.l -4(%sp)",
        "mov r0,sp; inc r0; mov @r0,a",
        "sw a0,-4(sp)",
        "sub x1,sp,#8; str x0,[x1]",
    ),
    "uses what it never set": (
        Claim.MEMORY,
        "never initialised",
        "mov eax,ebx; and eax,1; xor [rdi],eax",
        "lsrs r1,r4,#31; ldr r2,[r0]; eors r2,r1; str r2,[r0]",
        "moveq #1,%d0; and.l %d7,%d0; eor.l %d0,(%a0)",
        "inc sp; pop b; movx a,@dptr; xrl a,b; movx @dptr,a",
        "srli t0,s3,31; lw t1,0(a0); xor t1,t1,t0; sw t1,0(a0)",
        "ldr x1,[x0]; eor x1,x1,x19,lsr #63; str x1,[x0]",
    ),
    "breaks the convention": (
        Claim.CONVENTION,
        "",
        "mov ebx,ebx",
        "movs r4,#0",
        "swap %d2",
        "pop b; pop acc; push acc; push acc; push b",
        "li s1,0",
        "mov x19,#0",
    ),
    "right only for some addresses": (
        Claim.MEMORY,
        "some placements",
        "mov edi,edi; mov rax,[rdi]",
        "lsls r0,#1; lsrs r0,#1; ldr r1,[r0]",
        "move.l %a0,%d0; addq.w #4,%d0; movea.l %d0,%a0; tst.l (%a0)",
        "inc dpl; movx a,@dptr",
        "slli a0,a0,1; srli a0,a0,1; lw t0,0(a0)",
        "mov w0,w0; ldr x1,[x0]",
    ),
    "untested instruction": (
        Claim.DEFINED,
        "refused",
        "rdtsc",
        "revsh r1,r1",
        "nbcd %d0",
        "da a",
        "fence",
        "cls x1,x1",
    ),
}

TABLE = "; .section .rodata; .type table,%object; table: .byte 1,2,3,4; .size table,4; .text"
# What only one core minds: the target, its options, the snippet, the claim that fails and words of the message.
PARTICULAR = [
    ("x86-64", {}, "mov eax,[rdi]; xor edx,edx; mov ecx,7; div ecx", Claim.TIMING, "division"),
    ("x86-64", {}, "mov eax,[rdi]; and eax,3; lea rcx,[rip+table]; mov al,[rcx+rax]" + TABLE, Claim.TIMING, "address"),
    ("x86-64", {}, "movdqa xmm0,[rdi]", Claim.MEMORY, "multiple of 16"),
    ("x86-64", {}, "mulx rax,rcx,[rdi]", Claim.DEFINED, "has only"),
    ("x86-64", {"cpu": "broadwell"}, "mulx rax,rcx,[rdi]", None, ""),
    ("x86-64", {}, "mov rax,[rdi]; mul rax; setz al; and al,1; or [rdi],al", Claim.MEMORY, "never initialised"),
    ("aarch64", {}, "ldr x1,[x0]; umulh x2,x1,x1", None, ""),
    ("aarch64", {}, "ldr x1,[x0]; udiv x2,x0,x1", Claim.TIMING, "division"),
    ("aarch64", {}, "mov x1,x18; mov x18,#0; mov x18,x1", Claim.CONVENTION, "reserved"),
    ("aarch64", {}, "fmov d9,x0", Claim.CONVENTION, "v9"),
    ("aarch64", {}, "sub sp,sp,#8; add sp,sp,#8", Claim.MEMORY, "multiple of 16"),
    ("aarch64", {}, "hint #25", Claim.DEFINED, "not a tested one"),
    ("arm7", {}, "ldr r1,[r0]; umull r2,r12,r0,r1", Claim.TIMING, "stops early"),
    ("arm7", {}, "ldr r1,[r0]; orr r1,#1<<31; umull r2,r12,r0,r1", None, ""),
    ("arm7", {}, "ldr r1,[r0]; orr r1,#1<<31; mul r2,r0,r1", Claim.TIMING, "stops early"),
    ("arm7", {}, "ldr r1,[r0]; and r1,#255; mul r2,r0,r1", None, ""),
    ("arm7", {}, "ldr r1,[r0]; tst r1,#1; ldrne r2,[r0]", Claim.TIMING, "whether it runs"),
    ("arm7", {}, "ldr r1,[r0]; tst r1,#1; movne r2,r1,lsl r1", Claim.TIMING, "whether it runs"),
    ("arm7", {}, "ldr r1,[r0]; tst r1,#1; movne r4,r4; movne r12,r1; moveq r12,r1; str r12,[r0]", None, ""),
    ("arm7", {}, "mov pc,r3", Claim.CONVENTION, "not back to its caller"),
    ("arm7", {}, "ldr r1,[r0,#2]", Claim.MEMORY, "multiple of 4"),
    ("arm7", {}, "ldrb r1,[r0]; and r1,#3; ldr r2,=table; ldrb r1,[r2,r1]" + TABLE, None, ""),
    ("arm7", {}, "ldrb r1,[r0]; and r1,#7; ldr r2,=table; ldrb r1,[r2,r1]" + TABLE, Claim.MEMORY, "table"),
    (
        "arm7",
        {"cache": "yes"},
        "ldrb r1,[r0]; and r1,#3; ldr r2,=table; ldrb r1,[r2,r1]" + TABLE,
        Claim.TIMING,
        "address",
    ),
    ("arm7", {}, "tst r0,#4; bne 1f; nop; 1:", Claim.TIMING, "where an operand lies"),
    ("cortex-m4", {}, "tst r0,#4; bne 1f; nop; 1:", None, ""),
    ("cortex-m4", {}, "ldr r1,[r0]; umull r2,r12,r0,r1", None, ""),
    ("cortex-m4", {}, "ldr r1,[r0]; udiv r2,r0,r1", Claim.TIMING, "division"),
    ("cortex-m4", {"reserve_r9": "yes"}, "push {r9}; mov r9,r0; pop {r9}", Claim.CONVENTION, "reserved"),
    ("cortex-m4", {}, ".fpu fpv4-sp-d16; vmov s16,r0", Claim.CONVENTION, "s16"),
    ("cortex-m0", {}, ".cpu cortex-m4; umull r1,r2,r0,r0", Claim.DEFINED, "not a tested one"),
    ("cortex-m3", {}, "ldr r1,[r0]; umull r2,r12,r0,r1", Claim.TIMING, "stops early"),
    ("cortex-m3", {}, "ldr r1,[r0]; orr r1,#1<<31; smull r2,r12,r1,r0", Claim.TIMING, "stops early"),
    ("cortex-m3", {}, "ldr r1,[r0]; movs r2,#0; umlal r1,r2,r0,r0", Claim.TIMING, "stops early"),
    ("cortex-m3", {}, "ldr r1,[r0]; mla r2,r1,r1,r1; movs r1,#7; umull r2,r12,r1,r1", None, ""),
    ("cortex-m3", {}, ".cpu cortex-m4; umaal r1,r2,r0,r0", Claim.DEFINED, "not a tested one"),
    ("rv32", {}, "lw t0,0(a0); mulhu t1,t0,t0; sll t1,t1,t0", None, ""),
    ("rv32", {}, "lw t0,0(a0); li t1,7; remu t0,t0,t1", Claim.TIMING, "division"),
    ("rv32", {}, "mv t0,gp; li gp,0; mv gp,t0", Claim.CONVENTION, "reserved"),
    ("rv32", {}, "addi sp,sp,-8; addi sp,sp,8", Claim.MEMORY, "multiple of 16"),
    ("rv32", {}, "lw t0,2(a0)", Claim.MEMORY, "multiple of 4"),
    ("rv32", {}, ".option arch,+zbb; andn t0,a0,a0", Claim.DEFINED, "refused"),
    ("m68k", {}, "move.w (%a0),%d0; mulu.w %d0,%d1", Claim.TIMING, "complement"),
    ("m68k", {}, "move.w (%a0),%d0; mulu.w %d0,%d1; not.w %d0; mulu.w %d0,%d1", None, ""),
    ("m68k", {}, "move.w (%a0),%d0; mulu.w %d0,%d1; eori.w #0x7fff,%d0; mulu.w %d0,%d1", Claim.TIMING, "complement"),
    ("m68k", {}, "tst.w (%a0); seq %d0", Claim.TIMING, "condition"),
    ("m68k", {}, "move.w (%a0),%d0; lsl.l %d0,%d1", Claim.TIMING, "count"),
    ("m68k", {}, "move.l (%a0),%d0; divu.w #8191,%d0", Claim.TIMING, "division"),
    ("m68k", {}, "tst.w 1(%a0)", Claim.MEMORY, "multiple of 2"),
    ("m68k", {}, ".word 0x49c0", Claim.DEFINED, "no 68000 instruction"),
    ("mcs51", {}, "setb psw.3", Claim.MEMORY, "multiple"),
    ("mcs51", {}, "mov 0x90,a", Claim.DEFINED, "special function register"),
]


def expect(folder: Path, claim: Claim | None, words: str) -> None:
    found = failures(folder)
    assert [result.claim for result in found][:1] == ([claim] if claim else []), found
    for result in found:
        assert result.status == Status.FAILED and words in result.detail, result
        assert claim == Claim.VALUE or result.counterexample or "p256_fe_add" in result.location, result


@pytest.mark.parametrize("fault", SNIPPETS)
@pytest.mark.parametrize("target", EACH_TARGET)
def test_planted_fault(target: str, fault: str, tmp_path: Path) -> None:
    claim, words, *snippets = SNIPPETS[fault]
    snippet = "swp r1,r1,[r0]" if (target, claim) == ("arm7", Claim.DEFINED) else snippets[FAMILIES[target]]
    expect(wrap(copy_of(target, tmp_path), target, snippet), claim, words)


@pytest.mark.parametrize(("target", "options", "snippet", "claim", "words"), PARTICULAR)
def test_rule_of_one_core(target: str, options: dict, snippet: str, claim: Claim, words: str, tmp_path: Path) -> None:
    expect(wrap(copy_of(target, tmp_path, **options), target, snippet), claim, words)


def test_a_permitted_leak_is_not_called_proved(tmp_path: Path) -> None:
    folder = wrap(copy_of("m68k", tmp_path, timing="variable"), "m68k", "move.w (%a0),%d0; mulu.w %d0,%d1")
    (result,) = failures(folder)
    assert (result.claim, result.status) == (Claim.TIMING, Status.ASSUMED)
    assert "NOT constant-time" in result.detail and "mulu" in result.location


@pytest.mark.parametrize("target", EACH_TARGET)
def test_missing_last_subtraction(target: str, tmp_path: Path) -> None:
    """A sum of exactly p is left as it is, which one random input in 2^31 would show."""
    snippet = (
        "mov rax,[rdi]; cmp rax,1; sbb eax,eax; shr eax,1; or [rdi],rax",
        "ldr r1,[r0]; subs r2,r1,#1; sbcs r2,r2; lsrs r2,#1; orrs r1,r2; str r1,[r0]",
        "move.l (%a0),%d0; subq.l #1,%d0; subx.l %d0,%d0; lsr.l #1,%d0; or.l %d0,(%a0)",
        "push dpl; push dph; mov b,#0; "
        + "movx a,@dptr; orl b,a; inc dptr; " * 4
        + "pop dph; pop dpl; mov a,b; add a,#255; cpl c; subb a,acc; mov b,a; "
        + "movx a,@dptr; orl a,b; movx @dptr,a; inc dptr; " * 3
        + "anl b,#127; movx a,@dptr; orl a,b; movx @dptr,a",
        "lw t0,0(a0); seqz t1,t0; neg t1,t1; srli t1,t1,1; or t0,t0,t1; sw t0,0(a0)",
        "ldr x1,[x0]; cmp x1,#0; csetm w2,eq; orr x1,x1,x2,lsr #1; str x1,[x0]",
    )[FAMILIES[target]]
    field = saved("name: p256\ninsecure: true\nfield: {kind: prime, p: 2^31 - 1}\n")
    folder = wrap(copy_of(target, tmp_path, field, residues="complete"), target, snippet)
    assert [result.claim for result in failures(folder)] == [Claim.BOUND]


@pytest.mark.parametrize(
    ("target", "old", "new"),
    [
        ("rv32", "sltu", "slt"),
        *(("rv32", "mulhu", new) for new in ("mulh", "mulhsu", "mul")),
        ("aarch64", "umulh", "smulh"),
    ],
)
def test_a_signed_carry_or_the_wrong_high_product(target: str, old: str, new: str, tmp_path: Path) -> None:
    field = saved("name: p256\nfield: {kind: prime, p: 0xe95e4a5f737059dc60dfc7ad95b3d8139515620f}\n")
    folder = copy_of(target, tmp_path, field)
    file = mutants.file_of(folder, "fe_mul")
    before, label, after = file.read_text().partition("SYMBOL(p256_fe_mul)" if target == "aarch64" else "p256_fe_mul:")
    file.write_text(before + label + re.sub(rf"\b{old}\b", new, after, count=1))
    (result,) = failures(folder, "fe_mul")
    assert result.claim in (Claim.VALUE, Claim.BOUND) and result.counterexample


def test_the_early_multiplier_of_a_cortex_a53(tmp_path: Path) -> None:
    folder = copy_of("aarch64", tmp_path, multiply="schoolbook")  # Karatsuba's products are of half words
    makefile = folder / "Makefile"
    makefile.write_text(makefile.read_text().replace("MACHINE = ", "MACHINE = -mcpu=cortex-a53"))
    assert not failures(folder, "fe_add")
    (result,) = failures(folder, "fe_mul")
    assert result.claim == Claim.TIMING and "stops early" in result.detail


def test_wrong_detection_of_features(tmp_path: Path) -> None:
    folder = copy_of("x86-64", tmp_path)
    (file,) = [file for file in folder.glob("*.S") if "cpuid" in file.read_text()]
    file.write_text(file.read_text().replace("xgetbv", "mov $7, %eax" if "%eax" in file.read_text() else "mov eax, 7"))
    (result,) = failures(folder, "fe_mul")
    assert "on a machine with" in result.detail


def outputs(folder: Path, routine: str) -> list[int | None]:
    """The results on edge values, on every dispatch path."""
    described, generator = read_folder(folder), random.Random(1)
    width, p, results = described.word_bits, described.field.p, []

    def operand() -> Buffer:
        digits = [generator.choice((0, 1, 2**32 - 1, 2**32 - 1, generator.getrandbits(32))) for _ in range(8)]
        number = generator.choice((1, -1)) * sum(digit << 32 * place for place, digit in enumerate(digits)) % p
        return Buffer("", tuple(const(number >> low, width) for low in range(0, 256, width)), True)

    for front_end in front_ends(described, routine):
        for _ in range(100):
            results.append(as_int(concat(front_end.execute(Graph(), routine, [operand() for _ in range(3)])[0])))
    return results


@pytest.mark.parametrize(
    ("routine", "each"),
    [
        ("fe_add", 1),
        pytest.param("fe_add", 40, marks=pytest.mark.slow),
        pytest.param("fe_mul", 10, marks=pytest.mark.slow),
    ],
)
@pytest.mark.parametrize("target", EACH_TARGET)
def test_one_instruction_changed(target: str, routine: str, each: int, tmp_path: Path) -> None:
    """Some such changes do no harm. Those that pass must behave as the original does."""
    folder = copy_of(target, tmp_path)
    assert not failures(folder, routine)
    file, every = mutants.file_of(folder, routine), list(mutants.edits(folder, routine))
    original, passed, rejected = file.read_text(), [], 0
    for kind in ("dropped carry", "swapped registers", "wrong constant", "deleted"):
        candidates, tried = [edit for edit in every if edit.kind == kind], 0
        assert candidates, kind
        for edit in random.Random(kind).sample(candidates, len(candidates)):
            mutants.apply(edit, original, file)
            found = failures(folder, routine)
            if found and " failed: " in found[0].detail:
                continue  # it does not assemble
            rejected += bool(found)
            passed += [] if found else [(edit, outputs(folder, routine))]
            if (tried := tried + 1) == each:
                break
    file.write_text(original)
    assert rejected > len(passed)
    expected = outputs(folder, routine) if passed else []
    assert [edit for edit, results in passed if results != expected] == []
