"""Each assembles kernels and makes calls of them. `run` yields every call with the arena after it, and its cycles.

The simulators also check the calling convention. `estimates` has the cycles that the back end expects, by routine.
"""

import ctypes
import random

from unicorn import arm64_const

from ecgen.emit.render import render
from ecgen.errors import UnfitError
from ecgen.lab.boards import aarch64, m68k
from ecgen.lab.boards.bare import BareBoard
from ecgen.lab.boards.m68k_musashi import Musashi
from ecgen.lab.boards.mcs51 import Mcs51Board, build_object, link_image
from ecgen.lab.boards.metered import Machine
from ecgen.lab.boards.simavr import ATMEGA2560, Simulator, read_image
from ecgen.lab.tools import run
from ecgen.model.cores import CORES

NOISE = 0xDEADBE00


class Runner:
    byte_order = "little"

    def __init__(self, target, scratch):
        self.target, self.scratch, self.estimates = target, scratch, {}
        self.image = scratch / "image"

    def package(self, kernels, fused):
        """The files, with the paths of the assembly among them."""
        (self.scratch / "ecgen_machine.h").touch()
        files = self.target.package_fused(kernels, fused) if fused else self.target.package(kernels)
        for file in files:
            (self.scratch / file.name).write_text(render(file.template, **file.values))
        return files, [self.scratch / file.name for file in files if not file.name.endswith(".h")]

    def tolerance(self, cycles):
        """How far an estimate may be off."""
        return 0


class OnUnicorn(Runner):
    def run(self, kernels, fused, calls):
        files, sources = self.package(kernels, fused)
        self.estimates = {each.name: each.result.listing.cycles for each in files[-1].values["functions"]}
        board = BareBoard(self.target.name)
        run([*board.compiler(self.target.options.values), *board.link_flags(), "-Wl,-e0", *sources, "-o", self.image])
        machine = Machine(board.core, self.image)
        arena, architecture = machine.chip.ram_start, machine.architecture
        kept = {register: NOISE + register for register in architecture.preserved}
        for register, value in kept.items():
            machine.set(register, value)
        for call in calls:
            before = call.packed(call.before, self.byte_order)
            machine.engine.mem_write(arena, before)
            cycles = machine.call(f"ecgen_{call.name}", *(arena + offset for offset in call.offsets))
            assert {register: machine.get(register) for register in kept} == kept, call.name
            assert machine.get(architecture.stack) == machine.stack_top, call.name
            yield call, bytes(machine.engine.mem_read(arena, len(before))), cycles

    def tolerance(self, cycles):
        return {"rv32": 0, "arm9": 4 + cycles // 4}.get(self.target.name, 4 + cycles // 12)


class OnAarch64(Runner):
    """Unicorn counts no cycles here."""

    ARENA, BACK = aarch64.MEMORY_BYTES // 2, 0x1000
    KEPT = range(18, 30)

    def run(self, kernels, fused, calls):
        _, sources = self.package(kernels, fused)
        run([*aarch64.COMPILE, *aarch64.LINK, "-Wl,-e0", *sources, "-o", self.image])
        engine, symbols = aarch64.load(self.image)
        ids = [getattr(arm64_const, f"UC_ARM64_REG_X{number}") for number in range(31)]
        kept = {ids[number]: NOISE + number for number in self.KEPT}
        kept[arm64_const.UC_ARM64_REG_SP] = aarch64.MEMORY_BYTES
        for call in calls:
            before = call.packed(call.before, self.byte_order)
            engine.mem_write(self.ARENA, before)
            arguments = {ids[number]: self.ARENA + offset for number, offset in enumerate(call.offsets)}
            for register, value in (kept | arguments | {ids[30]: self.BACK}).items():
                engine.reg_write(register, value)
            engine.emu_start(symbols[f"ecgen_{call.name}"], self.BACK)
            assert {register: engine.reg_read(register) for register in kept} == kept, call.name
            yield call, bytes(engine.mem_read(self.ARENA, len(before))), None


class OnMusashi(Runner):
    byte_order = "big"
    ARENA = 0x800002  # aligned to no more than the 68000 needs
    KEPT = (*range(2, 8), *range(10, 15))

    def run(self, kernels, fused, calls):
        _, sources = self.package(kernels, fused)
        self.estimates = {each.kernel.name: each.cycles - 28 - 16 * len(each.kernel.parameters) for each in kernels}
        run([*m68k.COMPILE, *m68k.LINK, "-Wl,-e,0", "-Wa,--fatal-warnings", *sources, "-o", self.image])
        with Musashi(self.image) as machine:
            for turn, call in enumerate(calls):
                noise = [(NOISE + register) * (2 * turn + 1) % 2**32 for register in range(15)]
                for register, value in enumerate(noise):
                    machine.cpu.w_reg(register, value)
                before = call.packed(call.before, self.byte_order)
                machine.memory.w_block(self.ARENA, before)
                cycles = machine.call(f"ecgen_{call.name}", [self.ARENA + offset for offset in call.offsets])
                assert [machine.cpu.r_reg(register) for register in self.KEPT] == [noise[r] for r in self.KEPT]
                yield call, bytes(machine.memory.r_block(self.ARENA, len(before))), cycles


S51_DRIVER = """
unsigned char lab_read(void);
void lab_write(unsigned char byte);
void lab_start(void);
void lab_stop(void);
typedef __xdata unsigned char *operand;
{declarations}
static operand volatile at[4];
static unsigned number(void) {{ unsigned low = lab_read(); return low | lab_read() << 8; }}
static void call(unsigned char which) {{ switch (which) {{ {cases} }} }}
void lab_main(void)
{{
    unsigned char which, i;
    while ((which = lab_read())) {{
        operand p, end = (operand)number();
        for (i = 0; i < 4; i++) at[i] = (operand)number();
        for (p = (operand){arena}; p != end; p++) *p = lab_read();
        call(which);
        for (p = (operand){arena}; p != end; p++) lab_write(*p);
    }}
}}
"""


class OnS51(Runner):
    ARENA = 0x50F3  # operands cross pages
    CODE_BYTES = 40_000

    def run(self, kernels, fused, calls):
        batches = [[]]
        for compiled in kernels:
            if batches[-1] and compiled.size + sum(other.size for other in batches[-1]) > self.CODE_BYTES:
                batches.append([])
            batches[-1].append(compiled)
        for batch in batches:
            yield from self._run_batch(batch, calls)

    def _run_batch(self, kernels, calls):
        self.estimates |= {compiled.kernel.name: compiled.cycles for compiled in kernels}
        numbers = {compiled.kernel.name: number for number, compiled in enumerate(kernels, 1)}
        calls = [call for call in calls if call.name in numbers]
        request = bytearray()
        for call in calls:
            places = [len(call.before), *call.offsets, 0, 0, 0][:5]
            addresses = b"".join((self.ARENA + place).to_bytes(2, "little") for place in places)
            request += bytes([numbers[call.name]]) + addresses + bytes(call.before)
        reply, stretches = Mcs51Board().measure(self._link(kernels), bytes(request) + b"\0")
        overheads = {}
        for call, stretch in zip(calls, stretches, strict=True):
            # The driver's share is known only to be small, and the same for all calls with so many arguments.
            overhead = overheads.setdefault(len(call.offsets), stretch.cycles - self.estimates[call.name])
            assert 0 < overhead < 80
            yield call, reply[: len(call.before)], stretch.cycles - overhead
            reply = reply[len(call.before) :]

    def _link(self, kernels):
        modules = [build_object(source, self.scratch) for source in self.package(kernels, ())[1]]
        declarations, cases = [], []
        for number, kernel in enumerate((compiled.kernel for compiled in kernels), 1):
            count = len(kernel.parameters)
            others = "".join(f", operand __data p{i}" for i in range(1, count))
            declarations.append(f"void ecgen_{kernel.name}(operand p{others});")
            arguments = ", ".join(f"at[{i}]" for i in range(count))
            cases.append(f"case {number}: lab_start(); ecgen_{kernel.name}({arguments}); lab_stop(); break;")
        main = self.scratch / "main.c"
        parts = {"declarations": "\n".join(declarations), "cases": "\n".join(cases), "arena": self.ARENA}
        main.write_text(S51_DRIVER.format(**parts))
        return link_image(main, modules, "--no-peep")


class OnSimavr(Runner):
    ARENA, BACK = 0x50F3, 0x3FF00  # operands cross pages
    KEPT = (*range(2, 18), 28, 29)

    def run(self, kernels, fused, calls):
        files, sources = self.package(kernels, fused)
        self.estimates = {each.name: each.result.listing.cycles for each in files[-1].values["functions"]}
        # The tables straddle the end of the first 64 KB.
        run(["avr-gcc", "-mmcu=atmega2560", "-nostdlib", "-Wl,-Ttext=0xff80", *sources, "-o", self.image])
        flash, symbols = read_image(self.image)
        if len(flash) > self.BACK:
            raise UnfitError("the kernels do not fit the flash")
        rng, top = random.Random(0), ATMEGA2560.ram_end
        with Simulator(ATMEGA2560, flash) as chip:
            for call in calls:
                chip.write(0, rng.randbytes(1) + bytes(1) + rng.randbytes(30))
                chip.write(self.ARENA, bytes(call.before))
                for number, offset in enumerate(call.offsets):
                    chip.write(24 - 2 * number, (self.ARENA + offset).to_bytes(2, "little"))
                chip.write(top - 2, (self.BACK // 2).to_bytes(3))
                chip.stack_pointer, chip.pc = top - 3, symbols[f"ecgen_{call.name}"]
                kept, started = [chip.data[register] for register in (1, *self.KEPT)], chip.cycles
                chip.run(self.BACK, self.BACK)
                assert [chip.data[register] for register in (1, *self.KEPT)] == kept, call.name
                assert chip.stack_pointer == top, call.name
                yield call, chip.read(self.ARENA, len(call.before)), chip.cycles - started


class OnThisX86(Runner):
    """Makes each call on every dispatch path."""

    KNOWN, AVX2 = 1, 16
    PRESET = "extern unsigned ecgen_cpu_cache; void preset(unsigned features) { ecgen_cpu_cache = features; }\n"

    def run(self, kernels, fused, calls):
        _, sources = self.package(kernels, fused)
        callers = (  # most kernels are hidden
            f"void ecgen_{name}(void *, void *, void *, void *);\n"
            f"void call_{name}(void **p) {{ ecgen_{name}(p[0], p[1], p[2], p[3]); }}\n"
            for name in {call.name for call in calls}
        )
        (self.scratch / "callers.c").write_text(self.PRESET + "".join(callers))
        self.image = self.scratch / f"{len(list(self.scratch.glob('*.so')))}.so"  # a name is loaded only once
        run(["cc", "-fPIC", "-shared", "-o", self.image, *sources, self.scratch / "callers.c"])
        library = ctypes.CDLL(str(self.image))
        library.preset(0)
        present = library.ecgen_cpu_features()
        for call in calls:
            for features in (0, self.KNOWN, present & ~self.AVX2, present):
                library.preset(features)
                arena = (ctypes.c_uint64 * len(call.before))(*call.before)
                library[f"call_{call.name}"](
                    (ctypes.c_void_p * 4)(*(ctypes.addressof(arena) + n for n in call.offsets))
                )
                yield call, bytes(arena), None


def runner_for(target, scratch):
    core = CORES[target.name]
    others = {"aarch64": OnAarch64, "avr": OnSimavr, "m68k": OnMusashi, "mcs51": OnS51, "x86_64": OnThisX86}
    kind = OnUnicorn if core.chip else others[core.back_end]
    return kind(target, scratch)
