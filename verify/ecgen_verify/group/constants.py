"""Recomputes the runtime's constants and tables of points, and compares them with the initialisers in its C."""

import hashlib
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial, reduce
from operator import xor
from typing import TypeVar

from sympy import integer_nthroot, primerange

from ecgen_verify.claims import Claim, Fault, Result, Status
from ecgen_verify.curves import BinaryCurve, Curve, Point, a24_of, montgomery_of
from ecgen_verify.group.answers import answer_check
from ecgen_verify.group.endomorphism import endomorphism_of
from ecgen_verify.revisions import FIRST_PROVED_REVISION
from ecgen_verify.source.c.machine import Machine
from ecgen_verify.source.calls import stored_value
from ecgen_verify.source.dialects import Dialect
from ecgen_verify.source.library import Library

T = TypeVar("T")

SIZES = "sizes"  # stands for the macros that the description fixes


class _Constant:
    def __init__(self, library: Library, name: str, dialect: Dialect) -> None:
        self.folder, self.field, self.setting = library.folder, library.folder.field, library.setting
        self.symbol, machine = self.folder.symbol(name), Machine(library, dialect)
        with machine.located():
            self.cells: list[int] = machine.constant(self.symbol)[1].cells
        self._location = machine.find(self.symbol, "object")[1].piece.location
        if self.folder.curve:
            self.curve = self.folder.curve
            self.generator = self.curve.gx, self.curve.gy
            self._doublings: list[Point] = [self.generator]

    def require(self, holds: object, detail: str) -> None:
        if not holds:
            raise Fault(Claim.VALUE, detail, self._location)

    def _are(self, found: Sequence[object], expected: Sequence[object]) -> None:
        self.require(len(found) == len(expected), f"it has {len(found)} entries, not {len(expected)}")
        for i, (have, want) in enumerate(zip(found, expected, strict=True)):
            self.require(have == want, f"entry {i} is {have}, not {want}")

    def are_words(self, expected: Sequence[int]) -> None:
        self._are(self.cells, expected)

    def is_number(self, expected: int, length: str) -> None:
        self._are(self.cells, expected.to_bytes(self.setting(length), "big"))

    def elements(self, field: str = "fe") -> list[int]:
        layout = self.folder.layouts[field]
        self.require(len(self.cells) % layout.words == 0, "it is not made of elements")
        starts = range(0, len(self.cells), layout.words)
        return [stored_value(layout, self.cells[start : start + layout.words]) for start in starts]

    def element(self) -> int:
        self.require(len(self.elements()) == 1, "it is not one element")
        return self.elements()[0]

    def are_elements(self, *expected: int) -> None:
        self._are(self.elements(), expected)

    def are_scalars(self, *expected: int) -> None:
        self._are(self.elements("sc"), [each % self.curve.order for each in expected])

    def are_points(self, expected: Sequence[Point], table_form: bool = True) -> None:
        values = self.elements()
        found = list(zip(values[::2], values[1::2], strict=False))
        if table_form and self.setting("LAMBDA"):
            found = [(x, self.field.mul(x, x ^ slope)) for x, slope in found]
        self._are(found, expected)

    def are_limbs(self, *expected: int) -> None:
        limbs, bits = self.setting("TAU_LIMBS"), self.setting("TAU_LIMB_BITS")
        self._are(self.cells, [(each >> (bits * i)) % 2**bits for each in expected for i in range(limbs)])

    def trace(self, a: int) -> int:
        return reduce(xor, self._conjugates(a))

    def _conjugates(self, a: int) -> Iterator[int]:
        for _ in range(self.field.degree):
            yield a
            a = self.field.mul(a, a)

    def doubled(self, times: int) -> Point:
        """The generator, so many times."""
        while len(self._doublings) <= times:
            self._doublings.append(self.curve.add(self._doublings[-1], self._doublings[-1]))
        return self._doublings[times]

    def delta(self) -> tuple[int, int, int]:
        """mu, and d0 and d1 with d0 + d1 tau = 1 + tau + ... + tau^(m-1)."""
        is_koblitz = isinstance(self.curve, BinaryCurve) and self.curve.a < 2 and self.curve.b == 1
        self.require(is_koblitz, "not a Koblitz curve")
        mu, d0, d1, (u, v) = 2 * self.curve.a - 1, 0, 0, (1, 0)
        for _ in range(self.field.degree):
            d0, d1, u, v = d0 + u, d1 + v, -2 * v, u + mu * v
        self.require(d0 * d0 + mu * d0 * d1 + 2 * d1 * d1 == self.curve.order, "the norm of delta is not n")
        return mu, d0, d1


def comb_entries(
    setting: Callable[[str], int], power: Callable[[int], T], add: Callable[[T, T], T], negative: Callable[[T], T]
) -> list[T]:
    """The comb in any group, where `power` gives 2^i times the generator. Among integers, these are its logarithms."""
    teeth, columns, blocks, stride = (setting(f"COMB_{key}") for key in ("TEETH", "COLUMNS", "BLOCKS", "TOOTH_STRIDE"))
    entries = []
    for block in range(blocks):
        *lower, top = (power(teeth * columns * block + stride * tooth) for tooth in range(teeth))
        sums = [top]
        for tooth in lower:
            sums = [add(total, signed) for signed in (negative(tooth), tooth) for total in sums]
        entries += sums
    return entries


def rooij_entries(setting: Callable[[str], int], power: Callable[[int], T]) -> list[T]:
    return [power(8 * setting("ROOIJ_DIGIT_BYTES") * i) for i in range(setting("ROOIJ_DIGITS"))]


def odd_entries(setting: Callable[[str], int]) -> range:
    """As multiples of the generator."""
    return range(1, 1 << (setting("ODD_WIDTH") - 1), 2)


def _niels_form(curve: Curve, point: Point) -> tuple[int, int, int]:
    p, (x, y) = curve.field.p, point or (0, 1)
    half, term = pow(2, -1, p), curve.b * x * y % p
    return ((y - x) * half % p, (y + x) * half % p, term) if curve.a == p - 1 else (x, y, term)


def _comb(c: _Constant) -> None:
    teeth, blocks = c.setting("COMB_TEETH"), c.setting("COMB_BLOCKS")
    c.require(0 < teeth <= 16 and blocks << teeth <= len(c.cells), "it is smaller than its shape")
    points = comb_entries(c.setting, c.doubled, c.curve.add, c.curve.neg)
    if c.setting("COMB_NIELS"):
        c.require(c.curve.form == "edwards", "only an Edwards curve has Niels form")
        c.are_elements(*(element for point in points for element in _niels_form(c.curve, point)))
    else:
        c.are_points(points)


def _power_of_two_in(n: int) -> int:
    """The largest that divides it."""
    return n & -n


def _root_of_unity(c: _Constant) -> None:
    half_order = _power_of_two_in(c.field.q - 1) // 2
    c.require(c.field.pow(c.element(), half_order) == c.field.neg(1), f"its order is not {2 * half_order}")


def _trace_mask(c: _Constant) -> None:
    """A linear form that is 0 on every a^2 + a, and is not 0, is the trace."""
    mask, basis = int.from_bytes(bytes(c.cells), "big"), [1 << i for i in range(c.field.degree)]
    c.is_number(mask % c.field.q, "FIELD_BYTES")
    kills = not any((mask & (c.field.mul(a, a) ^ a)).bit_count() % 2 for a in basis)
    c.require(mask and kills, "it is not the trace")


def _power_sums(c: _Constant) -> None:
    """The sums of the roots' powers are the expansion of f'/f in powers of 1/x, found here by long division."""
    m, f = c.field.degree, [c.field.polynomial >> i & 1 for i in range(c.field.degree + 1)]
    rest, expected = [i * f[i] for i in range(1, m + 1)], b""
    for k in range(2 * m - 1):
        total = rest[-1] % 4
        rest = [(above - total * term) % 4 for above, term in zip([0, *rest], f[:m], strict=False)]
        expected += (4 * k + total).to_bytes(2, "big") * bool(total)
    c.require(bytes(c.cells) == expected, "they are not the power sums of the polynomial's roots")


def _tau_conjugate(c: _Constant) -> None:
    mu, d0, d1 = c.delta()
    c.are_scalars(d0 + mu * d1, -d1)


def _tau_basis(c: _Constant) -> None:
    mu, d0, d1 = c.delta()
    inverse = pow(c.curve.order, -1, 1 << c.setting("TAU_LIMBS") * c.setting("TAU_LIMB_BITS"))
    c.are_limbs(*(each * inverse for each in (d0, -2 * d1, d1, d0 + mu * d1)))


def _root_fractions(c: _Constant, degree: int, bits: int, positions: range) -> None:
    """FIPS 180-4: the first bits after the point of the roots of these primes, counted from 0. In words of 32 bits."""
    primes = list(primerange(410))
    roots = [integer_nthroot(primes[position] << degree * bits, degree)[0] for position in positions]
    c.are_words([(root >> shift) % (1 << 32) for root in roots for shift in range(bits - 32, -1, -32)])


def _keccak_path(c: _Constant) -> None:
    """FIPS 202, section 3.2.2."""
    x, y, lanes = 1, 0, []
    for _ in range(24):
        x, y = y, (2 * x + 3 * y) % 5
        lanes.append(x + 5 * y)
    c.are_words(lanes)


_CHECKS: dict[str, Callable[[_Constant], None]] = {
    "largest_element": lambda c: c.is_number(c.field.q - 1, "FIELD_BYTES"),
    "order": lambda c: c.is_number(c.curve.order, "NUMBER_BYTES"),
    "half_order": lambda c: c.is_number(c.curve.order // 2, "NUMBER_BYTES"),
    "factor": lambda c: c.are_elements(c.folder.layouts["fe"].factor),
    "one": lambda c: c.are_elements(1),
    "curve_a": lambda c: c.are_elements(c.curve.a),
    "curve_b": lambda c: c.are_elements(c.curve.b),
    "curve_d": lambda c: c.are_elements(c.curve.b),
    "a24": lambda c: c.are_elements(a24_of(c.curve)),
    "generator_u": lambda c: c.are_elements(montgomery_of(c.curve).gx),
    "domain": lambda c: c.require(c.folder.eddsa and list(c.folder.eddsa.domain) == c.cells, "it is another text"),
    "keccak_path": _keccak_path,
    "root_b": lambda c: c.require(c.field.mul(c.element(), c.element()) == c.curve.b, "its square is not b"),
    "cofactor": lambda c: c.are_scalars(c.curve.cofactor),
    "chunk_radix": lambda c: c.are_scalars(1 << c.folder.word_bits * c.folder.layouts["sc"].words),
    "scalar_factor": lambda c: c.are_scalars(c.folder.layouts["sc"].factor),
    "scalar_one": lambda c: c.are_scalars(1),
    "generator": lambda c: c.are_points([c.generator], table_form=False),
    "generator_entry": lambda c: c.are_points([c.generator]),
    "comb_table": _comb,
    "odd_table": lambda c: c.are_points([c.curve.multiply(each, c.generator) for each in odd_entries(c.setting)]),
    "rooij_table": lambda c: c.are_points(rooij_entries(c.setting, c.doubled)),
    "root_of_unity": _root_of_unity,
    "endomorphism_root": lambda c: c.are_elements(endomorphism_of(c.curve).root),
    "trace_mask": _trace_mask,
    "power_sums": _power_sums,
    "trace_one": lambda c: c.require(c.trace(c.element()) == 1, "its trace is not 1"),
    "tau_conjugate": _tau_conjugate,
    "tau_basis": _tau_basis,
    "sha256_constants": lambda c: _root_fractions(c, 3, 32, range(64)),
    "sha512_constants": lambda c: _root_fractions(c, 3, 64, range(80)),
    "sha256_initial": lambda c: _root_fractions(c, 2, 32, range(8)),
    "sha384_initial": lambda c: _root_fractions(c, 2, 64, range(8, 16)),
    "sha512_initial": lambda c: _root_fractions(c, 2, 64, range(8)),
    "tau_minus_delta": lambda c: c.are_limbs(*(-each for each in c.delta()[1:])),
}


# The proof of a function that reads one of these takes it as it is, and so holds it to the standard.
_JUDGED_BY_READERS = re.compile(
    r"chacha_sigma in .*|(inner|outer) in sha256_zero_key|initial_hash|certificate_domain|message_lengths|hello"
    r"|split_(duals|weights|minus_lambda|one_half|offset)"
)


def constants(library: Library) -> dict[str, bool]:
    """Every object of the C that no kernel's proof reads, and whether there is a check for it."""
    folder = library.folder
    read = {piece for name in folder.routines for _, piece in library.reached(folder.symbol(name))}
    found: dict[str, bool] = {SIZES: True}
    for file in library.files:
        entries = library.unit(file).entries
        mentioned = {name for entry in entries.values() for name in entry.piece.mentions}
        for symbol, entry in entries.items():
            name = symbol.removeprefix(f"{folder.prefix}_")
            if entry.static:
                name = f"{symbol} in {entry.piece.file}"
            if (name in _CHECKS or answer_check(folder, name, lambda _: b"")) and (
                entry.kind == "object" or symbol in mentioned
            ):
                found[name] = True
            elif entry.kind == "object" and entry.piece not in read:
                found[name] = False
            elif entry.kind == "function" and entry.piece not in read:
                for inner in re.findall(
                    r"\bstatic\b[^;=(\[]*?(\w+)\s*[\[=;]", entry.piece.text[len(entry.piece.head) :]
                ):
                    found[f"{inner} in {symbol}"] = False
    if folder.revision >= FIRST_PROVED_REVISION:
        return {name: has_check for name, has_check in found.items() if not _JUDGED_BY_READERS.fullmatch(name)}
    return found


def _sec1_sizes(curve: Curve, field_bytes: int) -> dict[str, int]:
    scalar_bytes = (curve.order.bit_length() + 7) // 8
    sizes = {"SCALAR_BYTES": scalar_bytes, "SIGNATURE_BYTES": 2 * scalar_bytes, "RANDOM_BYTES": scalar_bytes + 8}
    return sizes | {
        "PUBLIC_KEY_BYTES": 1 + 2 * field_bytes,
        "COMPRESSED_KEY_BYTES": 1 + field_bytes,
        "MIN_DIGEST_BYTES": 16,
    }


def _clamped_sizes(library: Library, curve: Curve) -> dict[str, int]:
    bits, folder = curve.field.p.bit_length(), library.folder
    if curve.cofactor.bit_count() != 1:
        raise Fault(Claim.VALUE, "the description's cofactor is not a power of two")
    size = bits // 8 + 1 if curve.form == "edwards" else (bits + 7) // 8
    sizes = {"SCALAR_BYTES": size, "PUBLIC_KEY_BYTES": size, "RANDOM_BYTES": size + 8}
    sizes |= {"FIELD_BITS": bits, "COFACTOR_BITS": curve.cofactor.bit_length() - 1}
    if curve.form == "edwards":
        sizes |= {"SIGNATURE_BYTES": 2 * size, "X_KEY_BYTES": (bits + 7) // 8}
        sizes |= {"PREHASH_BYTES": 64, "MAX_CONTEXT_BYTES": 255}
    if folder.eddsa and {"sign", "verify"} & set(folder.options["parts"].split(",")):
        sizes["HAS_SHAKE256"] = int(folder.eddsa.hash == "shake256")
    return sizes


def _check_sizes(library: Library) -> None:
    q, curve = library.folder.field.q, library.folder.curve
    field_bytes, fe = ((q - 1).bit_length() + 7) // 8, library.folder.layouts["fe"]
    expected = {"FIELD_BYTES": field_bytes, "OK": 0, "WORD_BITS": fe.word_bits, "FE_INTEGER_WORDS": fe.integer_words}
    if curve and library.setting("HAS_CURVE"):
        expected |= {"ORDER_BITS": curve.order.bit_length(), "HAS_COFACTOR": int(curve.cofactor > 1)}
        expected |= _sec1_sizes(curve, field_bytes) if curve.form == "weierstrass" else _clamped_sizes(library, curve)
        if isinstance(curve, BinaryCurve):
            expected |= {"FIELD_DEGREE": curve.field.degree, "HALVINGS": {2: 1, 4: 2}.get(curve.cofactor, 0)}
        elif curve.form != "montgomery":
            expected["TWO_ADICITY"] = _power_of_two_in(q - 1).bit_length() - 1
        generator = curve.gx, curve.gy
        if not curve.contains(generator) or curve.multiply(curve.order, generator) is not None:
            raise Fault(Claim.VALUE, "the description's generator is off the curve, or has another order")
    start = f"{library.folder.prefix.upper()}_ERROR_"
    errors = [text for name, text in library.macros.items() if name.startswith(start)]
    if len(set(errors)) < len(errors) or not all(re.fullmatch(r"\(-[1-9]\d?\)", text) for text in errors):
        raise Fault(Claim.VALUE, "the error codes are not distinct negative numbers")
    for name in library.folder.options["hashes"].split(","):
        if f"hmac_{name}" in library.public_functions:  # these macros came with that function
            exact = hashlib.new(name)
            expected |= {f"{name.upper()}_BYTES": exact.digest_size, f"{name.upper()}_BLOCK_BYTES": exact.block_size}
    for name, value in expected.items():
        if library.setting(name) != value:
            raise Fault(Claim.VALUE, f"the macro {name} is {library.setting(name)}, not {value}")


def _bytes_of(library: Library, dialect: Dialect, name: str) -> bytes:
    return bytes(_Constant(library, name, dialect).cells) if library.find(library.folder.symbol(name)) else b""


def prove_constant(library: Library, name: str) -> list[Result]:
    if name == SIZES:
        _check_sizes(library)
    else:
        for dialect in library.dialects_for(name, every_model=False):
            constant = _Constant(library, name, dialect)
            if is_right := answer_check(library.folder, name, cache(partial(_bytes_of, library, dialect))):
                constant.require(is_right(), "it is not what the standard gives for the self-test's inputs")
            else:
                _CHECKS[name](constant)
    return [Result(name, "", Claim.VALUE, Status.PROVED, "recomputed in exact arithmetic")]


def unchecked_constant(name: str) -> list[Result]:
    return [Result(name, "", Claim.VALUE, Status.UNCHECKED, "the prover does not know what this object must hold")]
