"""Instructions on virtual registers: what lowering produces, and what finishing turns into text."""

from dataclasses import dataclass


@dataclass(eq=False, slots=True)
class Word:
    """Assigned once. One that is constant, an address or at home in memory is fetched wherever it is needed."""

    bound: int
    name: str = ""
    constant: int | None = None
    symbol: str | None = None
    home: "Cell | None" = None
    anchor: int | None = None  # of a pointer that the target keeps itself: its number, in place of a register's


@dataclass(frozen=True, slots=True)
class Cell:
    base: Word
    offset: int  # in bytes
    half: bool = False

    @property
    def load(self) -> str:
        return "load_half" if self.half else "load"


STACK = Word(0, "sp")  # only ever a base, so nothing asks for its bound
ZERO = Word(0, constant=0)


@dataclass(frozen=True)
class Shifted:
    """A word moved left by `amount`, or right if that is negative. A barrel shifter does so on the way to its use."""

    word: Word
    amount: int


@dataclass(frozen=True)
class Callee:
    """A routine with a private convention: it saves no register, and may leave its result in some."""

    symbol: str
    arguments: tuple[int, ...]
    results: tuple[int, ...]
    clobbers: tuple[int, ...]
    cycles: int
    offsets: tuple[int, ...] = ()  # of one call, whose arguments all point into what its one source does


@dataclass(eq=False, slots=True)
class Instruction:
    """Printed as `op results, sources after the tied ones, suffix`.

    `op` is the machine's own mnemonic, which the shared passes never read, or one of these:

    load, load_half, store, copy
    entry, exit    a routine's parameters, and the words that a private one leaves in registers
    loop, again    a loop's edges, which carry a counter and other words around it
    call, note
    stream         a loop of the machine's own, which reads and writes memory
    want           only has its sources in registers together
    constant, address, spill, reload, park, unpark    once spills are planned
    """

    op: str
    results: tuple[Word, ...] = ()
    sources: tuple[Word, ...] = ()
    suffix: str = ""
    tied: int = 0  # this many sources are overwritten by the results
    condition: str = ""
    sets_flags: bool = False  # that a later instruction may read
    reads_flags: bool = False
    commutes: bool = False
    apart: Word | None = None  # a source that may not share a register with a result
    rounds: int = 0  # of a multiplier that stops early
    offset: int = 0  # of a load or store, whose base is the last source
    value: int = 0  # of `constant`
    passes: int = 0  # of `loop`
    overwrites: tuple[Word, ...] | None = None  # the words at home where a store to a buffer goes
    spilled: Word | None = None  # whose slot a `spill` or `reload` uses
    comment: str = ""
    callee: Callee | None = None

    def using(self, sources: tuple[Word, ...], apart: Word | None) -> "Instruction":
        """As `dataclasses.replace`, which is several times slower."""
        form = (self.suffix, self.tied, self.condition, self.sets_flags, self.reads_flags, self.commutes, apart)
        numbers = (self.rounds, self.offset, self.value, self.passes)
        return Instruction(self.op, self.results, sources, *form, *numbers, None, None, self.comment, self.callee)


LOADS = ("load", "load_half", "reload")
EDGES = ("entry", "loop", "again", "call", "exit")
