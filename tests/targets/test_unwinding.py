"""Unwind information, as pyelftools reads it, against what really happens at each instruction that Unicorn runs."""

import re
from bisect import bisect_right
from dataclasses import dataclass

import pytest
import unicorn
from elftools.dwarf.callframe import FDE
from elftools.elf.elffile import ELFFile
from unicorn import arm64_const, arm_const, m68k_const, riscv_const, x86_const

from support import build, run

CODE, RAM, SIZE = 0x100000, 0x400000, 0x100000
STACK_TOP, BACK = RAM + SIZE - 64, CODE + SIZE - 4


@dataclass(frozen=True)
class Machine:
    """Registers go by their numbers in DWARF."""

    compiler: str
    engine: tuple[int, int, int]  # Unicorn's architecture, mode and CPU
    registers: list[int]  # Unicorn's names for them
    arguments: tuple[int, ...]  # none where they go on the stack
    kept: tuple[int, ...]
    sp: int
    link: int | None = None  # none where a call pushes its return address
    word_bytes: int = 4
    order: str = "little"


def _arm(flags, cpu):
    registers = [getattr(arm_const, f"UC_ARM_REG_R{number}") for number in range(15)]
    mode = unicorn.UC_MODE_THUMB if "thumb" in flags else unicorn.UC_MODE_ARM
    engine = (unicorn.UC_ARCH_ARM, mode, cpu)
    return Machine(f"arm-none-eabi-gcc {flags}", engine, registers, (0, 1, 2, 3), tuple(range(4, 12)), sp=13, link=14)


_X86 = ("RAX", "RDX", "RCX", "RBX", "RSI", "RDI", "RBP", "RSP", *(f"R{number}" for number in range(8, 16)))
_X86_NOP = b"\x90"
MACHINES = {
    "arm7": _arm("-mcpu=arm7tdmi", arm_const.UC_CPU_ARM_TI925T),
    "cortex-m0": _arm("-mcpu=cortex-m0 -mthumb", arm_const.UC_CPU_ARM_CORTEX_M0),
    "cortex-m4": _arm("-mcpu=cortex-m4 -mthumb", arm_const.UC_CPU_ARM_CORTEX_M4),
    "aarch64": Machine(
        "aarch64-linux-gnu-gcc",
        (unicorn.UC_ARCH_ARM64, unicorn.UC_MODE_ARM, arm64_const.UC_CPU_ARM64_A72),
        [getattr(arm64_const, f"UC_ARM64_REG_{name}") for name in (*(f"X{number}" for number in range(31)), "SP")],
        arguments=(0, 1, 2, 3),
        kept=tuple(range(19, 30)),
        sp=31,
        link=30,
        word_bytes=8,
    ),
    "rv32": Machine(
        "riscv64-unknown-elf-gcc -march=rv32imc -mabi=ilp32",
        (unicorn.UC_ARCH_RISCV, unicorn.UC_MODE_RISCV32, riscv_const.UC_CPU_RISCV32_SIFIVE_E31),
        [getattr(riscv_const, f"UC_RISCV_REG_X{number}") for number in range(32)],
        arguments=(10, 11, 12, 13),
        kept=(8, 9, *range(18, 28)),
        sp=2,
        link=1,
    ),
    "m68k": Machine(
        "m68k-linux-gnu-gcc -m68000",
        (unicorn.UC_ARCH_M68K, unicorn.UC_MODE_BIG_ENDIAN, m68k_const.UC_CPU_M68K_M68000),
        [getattr(m68k_const, f"UC_M68K_REG_{bank}{number}") for bank in "DA" for number in range(8)],
        arguments=(),
        kept=(*range(2, 8), *range(10, 15)),
        sp=15,
        order="big",
    ),
    "x86-64": Machine(
        "gcc",
        (unicorn.UC_ARCH_X86, unicorn.UC_MODE_64, x86_const.UC_CPU_X86_BROADWELL),
        [getattr(x86_const, f"UC_X86_REG_{name}") for name in _X86],
        arguments=(5, 4, 1, 2),
        kept=(3, 6, 12, 13, 14, 15),
        sp=7,
        word_bytes=8,
    ),
}


class Debugger:
    def __init__(self, machine, image):
        self.machine = machine
        self.engine = engine = unicorn.Uc(*machine.engine[:2])
        engine.ctl_set_cpu_model(machine.engine[2])
        engine.mem_map(CODE, SIZE)
        engine.mem_map(RAM, SIZE)
        with image.open("rb") as stream:
            elf = ELFFile(stream)
            for segment in elf.iter_segments("PT_LOAD"):
                engine.mem_write(segment["p_vaddr"], segment.data())
            symbols = elf.get_section_by_name(".symtab").iter_symbols()
            self.functions = {each.name: each["st_value"] for each in symbols if each["st_info"]["type"] == "STT_FUNC"}
            dwarf = elf.get_dwarf_info()
            entries = dwarf.CFI_entries() if dwarf.has_CFI() else dwarf.EH_CFI_entries()
            self.entries = [entry for entry in entries if isinstance(entry, FDE)]
        if machine is MACHINES["x86-64"]:
            # Unicorn has no AVX, and none of its instructions bears on unwinding.
            listing = run("objdump", "--disassemble", "--insn-width=16", image)
            for address, code in re.findall(r"(?m)^ *(\w+):\t([0-9a-f ]+)\tv", listing):
                engine.mem_write(int(address, 16), _X86_NOP * len(code.split()))
        self.seen = set()
        engine.hook_add(unicorn.UC_HOOK_CODE, lambda _engine, address, _size, _data: self._check(address))

    def call(self, address):
        machine, size = self.machine, self.machine.word_bytes
        pointers = [RAM + 0x4000 * index for index in range(4)]
        self.engine.mem_write(RAM, bytes(0x10000))
        self.expected = {number: 0x5A000 + number for number in machine.kept} | {machine.sp: STACK_TOP}
        state = self.expected | dict(zip(machine.arguments, pointers, strict=False))
        if machine.link:
            state[machine.link] = BACK | address & 1
        else:
            state[machine.sp] -= size
            words = b"".join(word.to_bytes(size, machine.order) for word in (BACK, *pointers))
            self.engine.mem_write(STACK_TOP - size, words)
        for number, value in state.items():
            self.engine.reg_write(machine.registers[number], value)
        self.engine.emu_start(address, BACK)

    def _check(self, address):
        if address in self.seen:
            return
        self.seen.add(address)
        state = dict(enumerate(map(self.engine.reg_read, self.machine.registers)))
        place = address
        for _ in range(3):  # a formula calls a private routine, which calls nothing
            state, back = self._caller(state, place)
            if back == BACK:
                break
            place = back - 1  # within the call
        assert (back, {number: state[number] for number in self.expected}) == (BACK, self.expected), hex(address)

    def _caller(self, state, place):
        """Its registers, and the address at which it goes on."""
        (entry,) = [each for each in self.entries if 0 <= place - each["initial_location"] < each["address_range"]]
        table = entry.get_decoded().table
        row = table[bisect_right(table, place, key=lambda row: row["pc"]) - 1]
        frame = state[row["cfa"].reg] + row["cfa"].offset
        assert frame <= STACK_TOP
        caller = state | {self.machine.sp: frame}
        for number, rule in row.items():
            if isinstance(number, int) and rule.type == "OFFSET":
                assert frame + rule.arg >= state[self.machine.sp]  # an interrupt may overwrite what lies below
                saved = self.engine.mem_read(frame + rule.arg, self.machine.word_bytes)
                caller[number] = int.from_bytes(saved, self.machine.order)
            elif isinstance(number, int):
                assert rule.type == "REGISTER"
                caller[number] = state[rule.arg]
        back = caller[entry.cie["return_address_register"]]
        return caller, back & ~1 if self.machine.link else back


def linked(target, sources, tmp_path):
    flags = ("-nostdlib", "-static", f"-Wl,-e0,-z,noexecstack,--build-id=none,-Ttext-segment={CODE:#x}")
    run(*MACHINES[target].compiler.split(), *flags, *sources, "-o", tmp_path / "image")
    return tmp_path / "image"


def unwind_everywhere(target, image):
    debugger = Debugger(MACHINES[target], image)
    for name, address in debugger.functions.items():
        if "private" not in name:
            debugger.call(address)
    assert {address & ~1 for address in debugger.functions.values()} <= debugger.seen


@pytest.mark.parametrize(
    ("curve", "variant"),
    [
        ("secp160r1", "unrolled"),
        *(
            pytest.param(curve, variant, marks=pytest.mark.slow)
            for curve in ("p256", "p521", "b233", "oef8191")
            for variant in ("unrolled", "looped")
        ),
    ],
)
@pytest.mark.parametrize("target", MACHINES)
def test_every_instruction_unwinds_to_the_caller(target, curve, variant, tmp_path):
    folder = build(curve, target, parts="ecdh", tables=0, variant=variant)
    unwind_everywhere(target, linked(target, folder.glob("*.S"), tmp_path))


@pytest.mark.parametrize("directive", [".cfi_rel_offset r8", ".cfi_register r8", ".cfi_adjust_cfa_offset -"])
def test_a_missing_directive_is_noticed(directive, tmp_path):
    folder = build("secp160r1", "cortex-m0", parts="ecdh", tables=0, variant="unrolled")
    (kernels,) = folder.glob("*kernels*.S")
    lines = [line for line in kernels.read_text().splitlines() if directive not in line]
    (tmp_path / "edited.S").write_text("\n".join([*lines, ""]))
    with pytest.raises((AssertionError, ValueError)):
        unwind_everywhere("cortex-m0", linked("cortex-m0", ["-I", folder, tmp_path / "edited.S"], tmp_path))


@pytest.mark.parametrize("target", ["cortex-m0", "m68k"])
def test_it_takes_no_room_in_an_image(target, tmp_path):
    folder = build("secp160r1", target, parts="ecdh", tables=0, variant="unrolled")
    with linked(target, folder.glob("*.S"), tmp_path).open("rb") as stream:
        flags = {section.name: section["sh_flags"] for section in ELFFile(stream).iter_sections()}
    assert flags[".debug_frame"] == 0
    assert not {".eh_frame", ".ARM.exidx"} & flags.keys()
