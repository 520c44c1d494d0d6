"""The instructions that the target emits: their operands, their flag effects and their cost."""

from dataclasses import dataclass
from enum import Flag, auto

GENERAL, VECTOR, WIDE = "general", "vector", "wide"  # a routine has XMM or YMM registers, never both


class Flags(Flag):
    NONE = 0
    CARRY = auto()  # with the zero and sign flags, which never outlive it here
    OVERFLOW = auto()
    ALL = CARRY | OVERFLOW


@dataclass(frozen=True)
class Form:
    """Inputs are (first, source) or (source,). Only the source may be in memory or immediate."""

    mnemonic: str
    unit: str = "alu"
    latency: int = 1
    tied: bool = False  # the result replaces the first input; a VEX encoding lifts that
    commutes: bool = False
    memory: bool = False
    immediate: bool = False
    reads: Flags = Flags.NONE
    writes: Flags = Flags.NONE
    inputs_in: tuple[str, ...] = ()  # implied registers of the first inputs
    results_in: tuple[str, ...] = ()
    pattern: str = ""  # its operands, where they are not the usual ones: i0, i1 inputs, o0, o1 results, k the number


def _arithmetic(mnemonic: str, commutes: bool, reads: Flags = Flags.NONE) -> Form:
    return Form(mnemonic, tied=True, commutes=commutes, memory=True, immediate=True, reads=reads, writes=Flags.ALL)


def _vector(mnemonic: str, unit: str, commutes: bool = False, memory: bool = True, latency: int = 1) -> Form:
    return Form(mnemonic, unit, latency, tied=True, commutes=commutes, memory=memory)


ADD, ADC = _arithmetic("add", True), _arithmetic("adc", True, Flags.CARRY)
SUB, SBB = _arithmetic("sub", False), _arithmetic("sbb", False, Flags.CARRY)
AND, OR, XOR = _arithmetic("and", True), _arithmetic("or", True), _arithmetic("xor", True)
ADCX = Form("adcx", tied=True, commutes=True, memory=True, reads=Flags.CARRY, writes=Flags.CARRY)
ADOX = Form("adox", tied=True, commutes=True, memory=True, reads=Flags.OVERFLOW, writes=Flags.OVERFLOW)
SHL, SHR, SAR = (Form(name, tied=True, writes=Flags.ALL) for name in ("shl", "shr", "sar"))
CMOVC, CMOVZ, CMOVNZ = (Form(f"cmov{test}", tied=True, memory=True, reads=Flags.CARRY) for test in ("c", "z", "nz"))
NEG = Form("neg", tied=True, writes=Flags.ALL, pattern="{o0}")
RCR = Form("rcr", tied=True, reads=Flags.CARRY, writes=Flags.ALL)
BTR = Form("btr", latency=2, tied=True, writes=Flags.ALL)  # clears a bit, and leaves it in the carry
NOT = Form("not", tied=True, pattern="{o0}")
TEST = Form("test", writes=Flags.ALL, pattern="{i0}, {i0}")
CLEAR = Form("xor", "none", 0, writes=Flags.ALL, pattern="{o0_32}, {o0_32}")
BORROW_MASK = Form("sbb", reads=Flags.CARRY, writes=Flags.ALL, pattern="{o0}, {o0}")
LOW_HALF = Form("mov", pattern="{i0_32}, {o0_32}")
SUM = Form("lea", pattern="({i0},{i1}), {o0}")
LOOKUP = Form("mov", "load", 5, pattern="{k}({i0},{i1},8), {o0}")
TABLE = Form("lea", pattern="{k}(%rip), {o0}")

IMUL = Form("imul", "multiply", 3, tied=True, commutes=True, memory=True, immediate=True, writes=Flags.ALL)
MULX = Form("mulx", "multiply", 4, memory=True, inputs_in=("rdx",), pattern="{i1}, {o0}, {o1}")
MUL = Form(
    "mulq", "multiply", 4, memory=True, writes=Flags.ALL, inputs_in=("rax",), results_in=("rax", "rdx"), pattern="{i1}"
)
DIV = Form(
    "divq", "divide", 18, memory=True, writes=Flags.ALL, inputs_in=("rax", "rdx"), results_in=("rax", "rdx"),
    pattern="{i2}",
)  # fmt: skip

PXOR, PAND = _vector("pxor", "vector", True), _vector("pand", "vector", True)
PSLLQ, PSRLQ, PSRLDQ, PSRAD = (_vector(name, "shuffle", memory=False) for name in ("psllq", "psrlq", "psrldq", "psrad"))
SHUFPD = _vector("shufpd", "shuffle")  # a cycle quicker than PALIGNR on Zen, and part of SSE2
PCLMULQDQ = _vector("pclmulqdq", "carryless", latency=4)
PSHUFD = Form("pshufd", "shuffle", memory=True)
TABLE_VECTOR = Form("movdqa", "load", 8, pattern="{k}({i0}), {o0}")
TABLE_WIDE = Form("vmovdqa", "load", 8, pattern="{k}({i0}), {o0}")
PSUBQ = _vector("psubq", "vector")
BLEND_HALVES = Form("pblendd", "vector", memory=True)
INSERT_HALF = Form("inserti128", "shuffle", pattern="$1, {i1_128}, {i0}, {o0}")
PICK_HALVES = Form("perm2i128", "shuffle", 3, memory=True)
CROSS = Form("movq", "shuffle", 3)  # between a general register and a vector's low lane

VECTOR_UNITS = frozenset({"vector", "shuffle", "carryless"})
