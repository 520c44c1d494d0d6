"""Changed copies of built folders."""

import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ecgen_verify.claims import Result, Status
from ecgen_verify.folder import read_folder
from ecgen_verify.machine.kernels import prove_assembly
from support import build

# Each calls the real routine, and then runs a snippet with the result's address in its first pointer register.
_ARM = ".syntax unified; {state}; .globl p256_fe_add; .type p256_fe_add,%function; p256_fe_add: push {{r0,lr}}\n"
_ARM += "bl p256_fe_add_inner; pop {{r0,r3}}\n{snippet}\nbx r3\n"
_WRAPPERS = {
    "x86-64": ".intel_syntax noprefix; .globl p256_fe_add; .type p256_fe_add,@function; p256_fe_add: push rdi\n"
    "call p256_fe_add_inner; pop rdi\n{snippet}\nret\n",
    "aarch64": ".globl p256_fe_add; .type p256_fe_add,%function; p256_fe_add: stp x0,x30,[sp,#-16]!\n"
    "bl p256_fe_add_inner; ldp x0,x30,[sp],#16\n{snippet}\nret\n",
    "arm7": _ARM.replace("{state}", ".arm"),
    "cortex-m4": _ARM.replace("{state}", ".thumb"),
    "cortex-m0": _ARM.replace("{state}", ".thumb"),
    "cortex-m3": _ARM.replace("{state}", ".thumb"),
    "rv32": ".globl p256_fe_add; .type p256_fe_add,@function; p256_fe_add: addi sp,sp,-16; sw ra,12(sp); sw a0,8(sp)\n"
    "call p256_fe_add_inner; lw ra,12(sp); lw a0,8(sp); addi sp,sp,16\n{snippet}\nret\n",
    "m68k": ".globl p256_fe_add; .type p256_fe_add,@function; p256_fe_add: .rept 3; move.l 12(%sp),-(%sp); .endr\n"
    "jsr p256_fe_add_inner; lea 12(%sp),%sp; movea.l 4(%sp),%a0\n{snippet}\nrts\n",
    "mcs51": ".area CSEG (CODE); _p256_fe_add::; push dpl; push dph; lcall _p256_fe_add_inner; pop dph; pop dpl\n"
    "{snippet}\nret\n",
}
TARGETS = tuple(_WRAPPERS)
# The AVR has its own snippets, in test_avr.py. Z is its first pointer register.
_WRAPPERS["avr"] = (
    ".globl p256_fe_add; .type p256_fe_add,@function; p256_fe_add: push r24; push r25\n"
    "call p256_fe_add_inner; pop r31; pop r30\n{snippet}\nret\n"
)

_WITHOUT_CARRY = {
    "adc": "add",
    "sbb": "sub",
    "sbc": "sub",
    "adcx": "add",
    "adox": "add",
    "adcs": "adds",
    "sbcs": "subs",
}
_WITHOUT_CARRY |= {"addx": "add", "subx": "sub", "addc": "add", "subb": "clr c\n subb", "adcq": "addq", "sbbq": "subq"}
_INSTRUCTION = re.compile(r"(\s+)([a-z][a-z0-9]*)(\.[bwl])?(\s+[^;/]*)?(?:[;/].*)?")
_REGISTER = re.compile(r"\b(?:r(?:\d+|[abcd]x|[sd]i|bp)|lr|[dat]\d|[sx]\d+)\b")


def copy_of(target: str, directory: Path, curve: str | Path = "p256", **options: str) -> Path:
    return Path(shutil.copytree(build(curve, target, **{"parts": "field"} | options), directory / "folder"))


def failures(folder: Path, routine: str = "fe_add") -> list[Result]:
    results = prove_assembly(read_folder(folder), routine, seconds=20)
    assert results
    return [result for result in results if result.status != Status.PROVED]


def file_of(folder: Path, routine: str) -> Path:
    return folder / read_folder(folder).routines[routine].file


def wrap(folder: Path, target: str, snippet: str) -> Path:
    """Run `snippet` after fe_add."""
    file = file_of(folder, "fe_add")
    file.write_text(re.sub(r"p256_fe_add\b", "p256_fe_add_inner", file.read_text()))
    text = _WRAPPERS[target].format(snippet=snippet)
    (folder / f"wrapper{file.suffix}").write_text(text.replace("; ", "\n"))
    return folder


@dataclass(frozen=True)
class Edit:
    kind: str
    line: int
    replacement: str


def edits(folder: Path, routine: str) -> Iterator[Edit]:
    """Every change of these kinds to one instruction, from the routine's name to the next routine's."""
    described, lines = read_folder(folder), file_of(folder, routine).read_text().splitlines()
    defines = re.compile(rf"(?:_|\s*function\s+SYMBOL\()?{described.prefix}_(\w+)[:)]")
    inside = False
    for number, line in enumerate(lines):
        if (label := defines.match(line)) and label[1] in described.routines:
            inside = label[1] == routine
        if not inside or not (match := _INSTRUCTION.fullmatch(line)):
            continue
        name, size, operands = match[2], match[3] or "", match[4] or ""
        yield Edit("deleted", number, "")
        if name in _WITHOUT_CARRY:
            yield Edit("dropped carry", number, f" {_WITHOUT_CARRY[name]}{size}{operands}")
        if name == "sltu":
            yield Edit("dropped carry", number, f" li {operands.split(',')[0]}, 0")
        named = list(dict.fromkeys(_REGISTER.findall(operands)))
        if len(named) > 1 and not set("{[(") & set(operands):
            swap = {named[0]: named[1], named[1]: named[0]}
            swapped = _REGISTER.sub(lambda found, swap=swap: swap.get(found[0], found[0]), operands)
            yield Edit("swapped registers", number, f" {name}{size}{swapped}")
        elif register := re.search(r"\br[2-7]\b", operands):
            other = f"r{int(register[0][1]) ^ 1}"
            yield Edit("swapped registers", number, f" {name}{size}{operands.replace(register[0], other, 1)}")
        if constant := re.search(r"(?:[#$]|, )(-?(?:0x[0-9a-f]+|\d+))\s*(?:,|$)", operands):
            changed = f"{operands[: constant.start(1)]}{int(constant[1], 0) ^ 1}{operands[constant.end(1) :]}"
            yield Edit("wrong constant", number, f" {name}{size}{changed}")


def apply(edit: Edit, original: str, file: Path) -> None:
    lines = original.splitlines()
    lines[edit.line] = edit.replacement
    file.write_text("\n".join(lines) + "\n")
