"""What one instruction does: register writes, and the ordered steps that touch memory, control or time."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum

from ecgen_verify.machine.errors import Unsupported
from ecgen_verify.machine.terms import Op, Term, constant, register, select


class Space(IntEnum):
    """Address spaces. Only the 8051 and the AVR have more than one."""

    MAIN = 0
    INTERNAL = 1
    EXTERNAL = 2


class Exposure(IntEnum):
    """How a value that must be public would show."""

    PREDICATE = 0
    MULTIPLIER = 1
    DIVIDER = 2
    SHIFT_COUNT = 3
    CONDITION = 4
    OPERAND = 5

    @property
    def cause(self) -> str:
        return (
            "whether it runs depends on a secret, and skipping it takes another time",
            "the multiplier stops early on short operands, and this one's length depends on a secret",
            "division takes a time that depends on its operands, and one is secret",
            "its time depends on the count or bit number, which is secret",
            "its time depends on the condition, which is secret",
            "its time depends on an operand, which is secret",
        )[self]


class Registers:
    def __init__(self, widths: Mapping[str, int]) -> None:
        self.widths = dict(widths)
        self.index = {name: index for index, name in enumerate(widths)}

    def __len__(self) -> int:
        return len(self.widths)


@dataclass(frozen=True)
class Step:
    op: Op
    args: tuple[Term, ...]
    number: int = 0  # the space, the alignment or the exposure
    result: Term | None = None


class Effects:
    """Filled in by an instruction set's description, in the order in which things happen."""

    def __init__(self, registers: Registers) -> None:
        self.registers = registers
        self.writes: dict[str, Term] = {}
        self.steps: list[Step] = []
        self.guard: Term | None = None  # if clear, the instruction does nothing

    def initial(self, name: str) -> Term:
        if name not in self.registers.index:
            raise Unsupported(f"register {name} is not modelled")
        return register(self.registers.index[name], self.registers.widths[name])

    def __getitem__(self, name: str) -> Term:
        return self.writes.get(name) or self.initial(name)

    def __setitem__(self, name: str, value: Term | int) -> None:
        width = self.initial(name).width
        self.writes[name] = constant(value, width) if isinstance(value, int) else value
        assert self.writes[name].width == width, name

    def undefine(self, *names: str) -> None:
        for name in names:
            self[name] = Term(Op.UNDEFINED, self.initial(name).width)

    def load(self, address: Term, width: int, space: Space = Space.MAIN) -> Term:
        result = Term(Op.LOAD, width)
        self.steps.append(Step(Op.LOAD, (address,), space, result))
        return result

    def store(self, address: Term, value: Term, space: Space = Space.MAIN) -> None:
        self.steps.append(Step(Op.STORE, (address, value), space))

    def jump(self, target: Term, condition: Term | None = None) -> None:
        self.steps.append(Step(Op.JUMP, (target, condition or constant(1, 1))))

    def require_aligned(self, address: Term, alignment: int) -> None:
        self.steps.append(Step(Op.ALIGNED, (address,), alignment))

    def require_public(self, value: Term, exposure: Exposure) -> None:
        if value.value is None:
            self.steps.append(Step(Op.PUBLIC, (value,), exposure))

    def cycles_for_each_one(self, value: Term) -> None:
        """Each set bit costs the same extra time; only the routine's total has to be constant."""
        self.steps.append(Step(Op.BIT_CYCLES, (value,)))

    def only_if(self, condition: Term, *, same_time: bool) -> None:
        """Predicate all that was described. With `same_time`, register writes alone become if-then-else."""
        if same_time and not self.steps:
            self.writes = {name: select(condition, value, self.initial(name)) for name, value in self.writes.items()}
        elif not self.writes and [step.op for step in self.steps] == [Op.JUMP]:
            target, taken = self.steps.pop().args
            self.jump(target, taken & condition)
        else:
            self.guard = condition

    @property
    def jumps(self) -> bool:
        return any(step.op is Op.JUMP for step in self.steps)
