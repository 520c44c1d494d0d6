"""The ATmega, described here in full: SLEIGH's description keeps the registers in memory and has no H flag.

Flash is the main space and RAM the external one. `top` is the stack pointer plus one, the last byte in use. Only a
branch or a skip takes a time that depends on data.
"""

from collections import defaultdict
from functools import cache

from ecgen_verify.machine import terms
from ecgen_verify.machine.effects import Effects, Registers, Space
from ecgen_verify.machine.errors import Unsupported
from ecgen_verify.machine.isa.base import InstructionSet, Meaning
from ecgen_verify.machine.terms import Term, constant, join, signed

GENERAL = tuple(f"r{number}" for number in range(32))
FLAGS = "cznvsht"  # the bits of SREG from the lowest. Only `set_sp` may touch the next, which allows interrupts
DATA_SPACE = 0x80_0000  # where the linker puts RAM
_REGISTERS = Registers(dict.fromkeys((*GENERAL, "rampz"), 8) | dict.fromkeys(FLAGS, 1) | {"top": 16})
_RAMPZ, _SPL, _SPH, _SREG = 0x3B, 0x3D, 0x3E, 0x3F
_POINTERS = {"x": 26, "y": 28, "z": 30}

# d, r: registers. D, R: from r16 on. p, P: pairs. w: a pair from r24 on. Other letters are numbers.
_ENCODINGS = """
    0000000000000000 nop;         00000001ppppPPPP movw p,P;    00000010DDDDRRRR muls D,R;
    000000110DDD0RRR mulsu D,R;   000001rdddddrrrr cpc d,r;     000010rdddddrrrr sbc d,r;
    000011rdddddrrrr add d,r;     000100rdddddrrrr cpse d,r;    000101rdddddrrrr cp d,r;
    000110rdddddrrrr sub d,r;     000111rdddddrrrr adc d,r;     001000rdddddrrrr and d,r;
    001001rdddddrrrr eor d,r;     001010rdddddrrrr or d,r;      001011rdddddrrrr mov d,r;
    0011kkkkDDDDkkkk cpi D,k;     0100kkkkDDDDkkkk sbci D,k;    0101kkkkDDDDkkkk subi D,k;
    0110kkkkDDDDkkkk ori D,k;     0111kkkkDDDDkkkk andi D,k;    1110kkkkDDDDkkkk ldi D,k;
    10q0qq0ddddd0qqq ldd d,z+q;   10q0qq0ddddd1qqq ldd d,y+q;   10q0qq1ddddd0qqq std z+q,d;
    10q0qq1ddddd1qqq std y+q,d;   1001000ddddd0000 lds d,k;     1001001ddddd0000 sts k,d;
    1001000ddddd0001 ld d,z+;     1001000ddddd0010 ld d,-z;     1001000ddddd1001 ld d,y+;
    1001000ddddd1010 ld d,-y;     1001000ddddd1100 ld d,x;      1001000ddddd1101 ld d,x+;
    1001000ddddd1110 ld d,-x;     1001001ddddd0001 st z+,d;     1001001ddddd0010 st -z,d;
    1001001ddddd1001 st y+,d;     1001001ddddd1010 st -y,d;     1001001ddddd1100 st x,d;
    1001001ddddd1101 st x+,d;     1001001ddddd1110 st -x,d;     1001000ddddd0100 lpm d,z;
    1001000ddddd0101 lpm d,z+;    1001000ddddd0110 elpm d,z;    1001000ddddd0111 elpm d,z+;
    1001010111001000 lpm;         1001010111011000 elpm;        1001000ddddd1111 pop d;
    1001001ddddd1111 push d;      1001010ddddd0000 com d;       1001010ddddd0001 neg d;
    1001010ddddd0010 swap d;      1001010ddddd0011 inc d;       1001010ddddd0101 asr d;
    1001010ddddd0110 lsr d;       1001010ddddd0111 ror d;       1001010ddddd1010 dec d;
    100101000sss1000 bset s;      100101001sss1000 bclr s;      1001010100001000 ret;
    1001010000001001 ijmp;        1001010100001001 icall;       1001010kkkkk110k jmp k;
    1001010kkkkk111k call k;      10010110kkwwkkkk adiw w,k;    10010111kkwwkkkk sbiw w,k;
    100111rdddddrrrr mul d,r;     10110aadddddaaaa in d,a;      10111aadddddaaaa out a,d;
    1100kkkkkkkkkkkk rjmp k;      1101kkkkkkkkkkkk rcall k;     111100kkkkkkksss brbs s,k;
    111101kkkkkkksss brbc s,k;    1111100ddddd0bbb bld d,b;     1111101ddddd0bbb bst d,b;
    1111110ddddd0bbb sbrc d,b;    1111111ddddd0bbb sbrs d,b
"""
_PATTERNS = [(pattern, name, "".join(rest)) for pattern, name, *rest in map(str.split, _ENCODINGS.split(";"))]
_FIRST_AND_STEP = {"d": (0, 1), "r": (0, 1), "D": (16, 1), "R": (16, 1), "p": (0, 2), "P": (0, 2), "w": (24, 2)}
_LONG = ("lds", "sts", "jmp", "call")  # a second word ends their number
_SKIPS = ("cpse", "sbrc", "sbrs")
_TRANSFERS = ("ret", "ijmp", "icall", "jmp", "call", "rjmp", "rcall", "brbs", "brbc", *_SKIPS)


@cache
def _decoded(opcode: int) -> tuple[str, str, dict[str, int]]:
    """The mnemonic, the shape of its operands, and the value of each letter."""
    bits = f"{opcode:016b}"
    for pattern, name, shape in _PATTERNS:
        if all(letter == bit or letter not in "01" for letter, bit in zip(pattern, bits, strict=True)):
            fields: dict[str, int] = defaultdict(int)
            for letter, bit in zip(pattern, bits, strict=True):
                if letter not in "01":
                    fields[letter] = 2 * fields[letter] + int(bit)
            for letter in fields.keys() & _FIRST_AND_STEP.keys():
                first, step = _FIRST_AND_STEP[letter]
                fields[letter] = first + step * fields[letter]
            return name, shape, dict(fields)
    return "", "", {}


def _word(code: bytes, index: int) -> int:
    if len(code) < 2 * index + 2:
        raise Unsupported("the code ends within an instruction")
    return int.from_bytes(code[2 * index : 2 * index + 2], "little")


def _size(opcode: int) -> int:
    return 4 if _decoded(opcode)[0] in _LONG else 2


def _new_stack_pointer(code: bytes) -> tuple[int, int] | None:
    """Its low and high registers, if this is how avr-gcc writes it with no interrupt between the halves."""
    if len(code) < 10 or _decoded(_word(code, 0))[0] != "in":
        return None
    found = [(name, fields) for name, _, fields in (_decoded(_word(code, index)) for index in range(5))]
    high, low = found[2][1].get("d", 0), found[4][1].get("d", 0)
    status = {"a": _SREG, "d": 0}
    halves = ("out", {"a": _SPH, "d": high}), ("out", {"a": _SPL, "d": low})
    expected = [("in", status), ("bclr", {"s": 7}), halves[0], ("out", status), halves[1]]
    return (low, high) if found == expected and low and high else None


class _Machine:
    def __init__(self, effects: Effects, name: str, shape: str, fields: dict[str, int]) -> None:
        self.effects, self.name, self.shape, self.fields = effects, name, shape, fields
        registers = [fields[letter] for letter in "dDpwrRP" if letter in fields] or [0]
        self.first, self.last = registers[0], registers[-1]
        self.same = len(registers) == 2 and self.first == self.last
        self.a = effects[GENERAL[self.first]]
        self.b = effects[GENERAL[self.last]] if len(registers) == 2 else constant(fields.get("k", 0) & 0xFF, 8)

    def pair(self, low: int) -> Term:
        return join([self.effects[GENERAL[low]], self.effects[GENERAL[low + 1]]])

    def write(self, low: int, value: Term) -> None:
        for number, byte in enumerate(value.split(8), low):
            self.effects[GENERAL[number]] = byte

    def flag(self) -> str:
        if self.fields["s"] >= len(FLAGS):
            raise Unsupported("interrupts are not modelled")
        return FLAGS[self.fields["s"]]

    def result(self, value: Term, overflow: Term) -> None:
        effects, zero = self.effects, value.equals(0)
        effects["z"] = zero & effects["z"] if self.name in ("sbc", "sbci", "cpc") else zero
        effects["n"], effects["v"], effects["s"] = value.top, overflow, value.top ^ overflow
        if not self.name.startswith("cp"):
            self.write(self.first, value)

    def compute(self) -> None:
        name, effects, a, b, clear = self.name, self.effects, self.a, self.b, constant(0, 1)
        if name in ("add", "adc", "sub", "subi", "sbc", "sbci", "cp", "cpi", "cpc", "neg"):
            self._sum()
        elif name in ("adiw", "sbiw"):
            operation = terms.add_with_carry if name == "adiw" else terms.subtract_with_borrow
            value, effects["c"], overflow = operation(self.pair(self.first), b.resize(16), clear)
            self.result(value, overflow)
        elif name in ("and", "andi", "or", "ori"):
            self.result(a & b if name.startswith("and") else a | b, clear)
        elif name == "eor":
            self.result(constant(0, 8) if self.same else a ^ b, clear)
        elif name == "com":
            self.result(~a, clear)
            effects["c"] = 1
        elif name in ("inc", "dec"):
            self.result(*((a + 1, a.equals(0x7F)) if name == "inc" else (a - 1, a.equals(0x80))))
        elif name in ("lsr", "asr", "ror"):
            top = {"lsr": clear, "asr": a.top, "ror": effects["c"]}[name]
            effects["c"] = a.bits(0, 1)
            self.result(join([a.bits(1, 7), top]), top ^ effects["c"])
        elif name.startswith("mul"):
            x, y = a.resize(16) if name == "mul" else a.sign_extend(16), b.resize(16)
            product = x * (b.sign_extend(16) if name == "muls" else y)
            self.write(0, product)
            effects["c"], effects["z"] = product.top, product.equals(0)
        else:
            self._move()

    def _sum(self) -> None:
        name, effects, zero = self.name, self.effects, constant(0, 8)
        carry = effects["c"] if name in ("adc", "sbc", "sbci", "cpc") else constant(0, 1)
        adds = name in ("add", "adc")
        a, b = (zero, self.a) if name == "neg" else (zero, zero) if self.same and not adds else (self.a, self.b)
        if self.same and adds:  # LSL and ROL
            value, out, overflow = join([carry, a.bits(0, 7)]), a.top, a.top ^ a.bits(6, 1)
        elif self.same:  # a mask
            value, out, overflow = carry.sign_extend(8), carry, constant(0, 1)
        else:
            value, out, overflow = (terms.add_with_carry if adds else terms.subtract_with_borrow)(a, b, carry)
        effects["c"], effects["h"] = out, a.bits(4, 1) ^ b.bits(4, 1) ^ value.bits(4, 1)
        self.result(value, overflow)

    def _move(self) -> None:
        name, effects, a = self.name, self.effects, self.a
        if name in ("mov", "ldi", "movw", "swap"):
            self.write(self.first, {"movw": self.pair(self.last & ~1), "swap": a.rotate_right(4)}.get(name, self.b))
        elif name in ("ld", "ldd", "lds"):
            self.write(self.first, effects.load(self._address(), 8, Space.EXTERNAL))
        elif name in ("st", "std", "sts"):
            effects.store(self._address(), a, Space.EXTERNAL)
        elif name in ("lpm", "elpm"):
            self.write(self.first, effects.load(self._address(), 8))
        elif name == "push":
            self.push(a)
        elif name == "pop":
            self.write(self.first, self.pop())
        elif name in ("bset", "bclr"):
            effects[self.flag()] = int(name == "bset")
        elif name == "bst":
            effects["t"] = a.bits(self.fields["b"], 1)
        elif name == "bld":
            self.write(self.first, a.replace(self.fields["b"], effects["t"]))
        elif name in ("in", "out"):
            self._port(self.fields["a"])

    def _port(self, port: int) -> None:
        if self.name == "in" and port in (_SPL, _SPH):
            self.write(self.first, (self.effects["top"] - 1).split(8)[port - _SPL])
        elif self.name == "out" and port == _RAMPZ:
            self.effects["rampz"] = self.a
        else:
            raise Unsupported(f"this use of the port {port:#x} is not modelled")

    def _address(self) -> Term:
        if self.name in _LONG:
            return constant(self.fields["k"], 16)
        place = next((each for each in self.shape.split(",") if each != "d"), "") or "z"
        low = _POINTERS[place.strip("+-q")]
        address = join([self.pair(low), self.effects["rampz"]]) if self.name == "elpm" else self.pair(low)
        if place[0] != "-" and place[-1] != "+":
            return address + self.fields.get("q", 0)
        if self.first & ~1 == low:
            raise Unsupported("its result is undefined when it steps its own data register")
        stepped = address - 1 if place[0] == "-" else address + 1
        self.write(low, stepped.bits(0, 16))
        if self.name == "elpm":
            self.effects["rampz"] = stepped.bits(16, 8)
        return stepped if place[0] == "-" else address

    def push(self, byte: Term) -> None:
        self.effects["top"] -= 1
        self.effects.store(self.effects["top"], byte, Space.EXTERNAL)

    def pop(self) -> Term:
        byte = self.effects.load(self.effects["top"], 8, Space.EXTERNAL)
        self.effects["top"] += 1
        return byte

    def transfer(self, following: int, skipped: int, return_bytes: int) -> None:
        """Addresses count bytes, and the machine's own count words."""
        name, effects, number, condition = self.name, self.effects, self.fields.get("k", 0), None
        if name == "ret":
            target = join([constant(0, 1), *[self.pop() for _ in range(return_bytes)][::-1]])
        elif name in ("ijmp", "icall"):
            target = join([constant(0, 1), self.pair(_POINTERS["z"])])
        elif name in _LONG:
            target = constant(2 * number, 24)
        elif name in _SKIPS:
            target = constant(following + skipped, 24)
            condition = self.a.equals(self.b) if name == "cpse" else self.a.bits(self.fields["b"], 1) ^ (name == "sbrc")
        else:
            target = constant(following + 2 * signed(number, 7 if "s" in self.fields else 12), 24)
            condition = effects[self.flag()] ^ (name == "brbc") if "s" in self.fields else None
        if name.endswith("call"):
            for byte in constant(following // 2, 8 * return_bytes).split(8):
                self.push(byte)
        effects.jump(target, condition)


class Avr(InstructionSet):
    def __init__(self, return_bytes: int) -> None:
        """A call pushes three bytes on a chip with over 128 KB of flash, else two."""
        super().__init__("avr", _REGISTERS, "top")
        self.return_bytes = return_bytes

    def decode(self, code: bytes, address: int) -> list[Meaning]:
        if halves := _new_stack_pointer(code):

            def set_sp(effects: Effects) -> None:
                effects["top"] = join(effects[GENERAL[half]] for half in halves) + 1
                effects.undefine("r0")

            return [self._meaning(code[:10], f"set_sp r{halves[1]}:r{halves[0]}", "set_sp", 10, set_sp)]
        name, shape, fields = _decoded(_word(code, 0))
        if not name:
            raise Unsupported(f"the instruction {_word(code, 0):#06x} is not modelled")
        size, skipped = _size(_word(code, 0)), _size(_word(code, 1)) if name in _SKIPS else 0
        if name in _LONG:
            fields = fields | {"k": fields.get("k", 0) << 16 | _word(code, 1)}

        def describe(effects: Effects) -> None:
            machine = _Machine(effects, name, shape, fields)
            if name in _TRANSFERS:
                machine.transfer(address + size, skipped, self.return_bytes)
            else:
                machine.compute()

        shown = {letter: f"r{n}" if letter in _FIRST_AND_STEP else f"{n:#x}" for letter, n in fields.items()}
        text = f"{name} {''.join(shown.get(letter, letter) for letter in shape)}".strip()
        key = (code[:size], address, skipped) if name in _TRANSFERS else code[:size]
        return [self._meaning(key, text, f"{name} {shape}", size, describe)]
