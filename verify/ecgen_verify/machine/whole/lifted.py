"""Runs the harness from its lifted bytes, with the core's timing rules, tracking which bits are secret."""

from collections.abc import Collection, Iterator, Sequence

from ecgen_verify.claims import Claim, Fault
from ecgen_verify.machine.assembly import assemble
from ecgen_verify.machine.effects import Space
from ecgen_verify.machine.errors import CannotJudge
from ecgen_verify.machine.image import Image
from ecgen_verify.machine.isa.avr import DATA_SPACE, Avr
from ecgen_verify.machine.program import Program
from ecgen_verify.machine.targets import translator
from ecgen_verify.machine.whole.build import Build, DoesNotFit
from ecgen_verify.machine.whole.calls import Arena
from ecgen_verify.machine.whole.lines import Line, Lines
from ecgen_verify.machine.whole.taint import TaintMachine

_STACK, _AVR_STACK, _RETURN = 0xFF_0000, 0xFFF0, 0xFFFE


class _Loaded:
    """One image, in a machine of its own."""

    def __init__(self, build: Build, image: Image, lines: Lines, proved: Collection[str]) -> None:
        def timed_elsewhere(address: int) -> bool:
            symbol = image.symbol_at(address)
            return symbol is not None and symbol.name in proved

        self.image, self.lines, self.prefix = image, lines, build.folder.prefix
        self.assembly = () if build.folder.target == "c" else assemble(build.folder).names()
        self.space = Space.EXTERNAL if build.compiler.core.isa in ("8051", "avr") else Space.MAIN
        self.underscore = "_" if build.compiler.is_sdcc else ""
        program = Program(translator(build.compiler.core), image, tested_only=False)
        may_index = build.folder.options["cache"] == "no"
        self.machine = TaintMachine(program, may_index=may_index, timed_elsewhere=timed_elsewhere)
        for section in image.sections if isinstance(program.isa, Avr) else ():
            if section.address >= DATA_SPACE:
                self.machine.write(self.space, section.address - DATA_SPACE, section.data)
        self.machine.declassify_through(self.space, self._address("public_port"))

    def _address(self, name: str) -> int:
        address = self.image.addresses[self.underscore + name]
        return address % DATA_SPACE if isinstance(self.machine.program.isa, Avr) else address

    def step(self, arena: Arena, features: int | None) -> Fault | None:
        machine, isa = self.machine, self.machine.program.isa
        machine.write(self.space, self._address("arena"), bytes(arena.data), bytes(arena.secret))
        # Where no routine has a faster form, nothing reads the CPU's features, and the linker drops them.
        if features is not None and (cache := self.image.addresses.get(f"{self.prefix}_cpu_cache")):
            machine.write(Space.MAIN, cache, features.to_bytes(4, "little"))
        back = _RETURN | (isa.link_register == "lr")  # on ARM the caller is in Thumb state, which every core has
        stack = _STACK - 8 * (isa.name == "x86-64")
        if isa.name == "8051":
            stack = self.image.stack_start + 1
            machine.write(Space.INTERNAL, self.image.stack_start, back.to_bytes(2, "little"))
        elif isinstance(isa, Avr):
            stack, back = _AVR_STACK, 2
            machine.write(self.space, stack, (back // 2).to_bytes(isa.return_bytes))
        elif isa.link_register:
            machine.set(isa.link_register, back)
        else:
            machine.write(Space.MAIN, stack, back.to_bytes(4, "big" if isa.big_endian else "little"))
        machine.set(isa.stack_pointer, stack)
        try:
            machine.run(self._address("step"), back)
        except CannotJudge as refusal:
            # The folder answers for its assembly. Only what the compiler chose is beyond judging.
            symbol = self.image.symbol_at(machine.state.pc)
            if symbol and symbol.name in self.assembly:
                raise Fault(Claim.DEFINED, str(refusal).partition(": ")[2]) from None
            raise
        arena.data[:], arena.secret[:] = machine.read(self.space, self._address("arena"), len(arena.data))
        return machine.leak

    def missed_lines(self) -> set[Line]:
        """Those with an instruction that no run has executed."""
        executed, branches_to = self.machine.coverage()
        return set(filter(None, map(self.lines.at, (self.lines.starts.keys() | branches_to) - executed)))


class LiftedDevice:
    """`proved` names the functions whose branches and cycle counts the kernels' proofs cover."""

    method = "from the lifted bytes"

    def __init__(self, build: Build, proved: Collection[str]) -> None:
        self.build, self.proved = build, proved
        self._holding = dict(self._load(build.harness.functions))

    def _load(self, functions: Sequence[str]) -> Iterator[tuple[str, _Loaded]]:
        """All the functions together may not fit an 8051. A function that does not fit alone is left out."""
        try:
            loaded = _Loaded(self.build, *self.build.for_lifting(functions), self.proved)
        except DoesNotFit:
            if half := len(functions) // 2:
                yield from self._load(functions[:half])
                yield from self._load(functions[half:])
        else:
            yield from ((function, loaded) for function in functions)

    def step(self, name: str, arena: Arena, features: int | None) -> Fault | None:
        if name.startswith("sizeof") and self._holding:
            name = next(iter(self._holding))  # every image knows the sizes
        if name not in self._holding:
            raise DoesNotFit
        return self._holding[name].step(arena, features)

    def unreached(self) -> set[Line]:
        images = set(self._holding.values())
        missed = {image: image.missed_lines() for image in images}
        # A line counts as reached if any image that holds it has run all of it.
        reached = {line for image in images for line in set(image.lines.starts.values()) - missed[image]}
        return {line for lines in missed.values() for line in lines if line not in reached}

    def close(self) -> None:
        for image in set(self._holding.values()):
            image.machine.close()
