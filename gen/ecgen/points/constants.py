"""The runtime's read-only data. Each item is worked out only if the build uses it."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial

from ecgen.ir.layout import Layout
from ecgen.ir.values import split_words
from ecgen.model.constant import Constant
from ecgen.model.curve import Curve, Point
from ecgen.model.fields import Field
from ecgen.points import answers
from ecgen.points.combs import Comb
from ecgen.points.config import split_of
from ecgen.points.context import RuntimeContext
from ecgen.points.endomorphism import Endomorphism
from ecgen.points.koblitz import Koblitz
from ecgen.points.methods import Methods
from ecgen.points.shapes import Edwards

_KNOWN_FIELD = ("known_element", "known_result", "known_digest", "known_sha384", "known_sha512")
_KNOWN_CURVE = tuple(f"known_{name}" for name in ("private", "public", "signature", "wrong", "secret", "u", "product"))


def field_constants(fe: Layout) -> dict[str, Constant]:
    field = fe.field
    known = cache(partial(answers.field_answers, field))
    largest = Constant.bytes("q - 1", lambda: (field.q - 1).to_bytes(field.byte_length, "big"))
    factor = Constant.element("the factor of the stored form, as an element", lambda: fe.factor)
    return {"largest_element": largest, "factor": factor} | _known(_KNOWN_FIELD, known)


def _known(names: Sequence[str], known: Callable[[], Mapping[str, bytes]]) -> dict[str, Constant]:
    def value(name: str) -> bytes:
        return known()[name]

    return {name: Constant.bytes("for the self-test", partial(value, name)) for name in names}


def curve_constants(context: RuntimeContext, methods: Methods, macros: Mapping[str, int]) -> dict[str, Constant]:
    curve, sc = methods.costs.curve, context.sc
    assert sc is not None
    field, n, size = curve.field, curve.order, macros["NUMBER_BYTES"]
    radix_bits = sc.words * context.word_bits
    digest = answers.field_answers(field)["known_digest"]
    found = {
        "order": Constant.bytes("n", lambda: n.to_bytes(size, "big")),
        "half_order": Constant.bytes("(n - 1) / 2", lambda: (n // 2).to_bytes(size, "big")),
        "one": Constant.element("1", lambda: 1),
        "curve_a": Constant.element("a", lambda: curve.a),
        "curve_b": Constant.element("b", lambda: curve.b),
        "cofactor": Constant.scalar("the cofactor mod n", curve.cofactor % n),
        "scalar_one": Constant.scalar("1", 1),
        "scalar_factor": Constant.scalar("the factor of the stored form, as a scalar", sc.factor % n),
        "chunk_radix": Constant.scalar(f"2^{radix_bits} mod n", pow(2, radix_bits, n)),
    }
    if curve.has_clamped_keys:
        u = curve.shape.x_on_cubic(curve.generator)
        found["generator_u"] = Constant.element("u of G, on the Montgomery curve", lambda: u)
    if eddsa := curve.eddsa:
        found["domain"] = Constant.bytes("the text of the description's `domain`", eddsa.domain.encode)
    found |= _known(_KNOWN_CURVE, cache(partial(answers.curve_answers, curve, digest, context.options.parts)))
    found |= _points(methods) | curve.shape.constants()
    if methods.koblitz and macros["TAU_LIMBS"]:
        found |= _tau(methods.koblitz, macros["TAU_LIMBS"], macros["TAU_LIMB_BITS"])
    if split := split_of(methods):
        found |= _split(split, macros.get("WINDOW_DIGITS", 0), sc.factor)
    return found


def _points(methods: Methods) -> dict[str, Constant]:
    curve, method = methods.costs.curve, methods.fixed_point
    field, slopes = curve.field, methods.costs.coordinates.holds_slope
    form = "x and x + y/x" if slopes else "x and y"

    entries = partial(table_entries, field, as_slopes=slopes)
    found = {
        "generator": Constant("affine", "G, as x and y", lambda: list(curve.generator)),
        "generator_entry": Constant("affine", f"G, as {form}", lambda: entries([curve.generator])),
    }
    if comb := method.comb:
        table = partial(_niels_entries, curve) if comb.niels else entries
        meaning = (
            f"Entry {comb.block_entries} b + i is 2^({comb.teeth * comb.columns} b) times the sum over "
            f"j < {comb.teeth} of +-2^({comb.tooth_stride} j) G, {'in Niels form' if comb.niels else f'as {form}'}.\n"
            "   The top sign is +, and sign j is + if bit j of i is set"
        )
        found["comb_table"] = Constant(
            "point" if comb.niels else "affine",
            meaning,
            lambda: table(comb_points(curve, comb)),
            array=True,
            is_table=True,
        )
    if count := methods.verification.odd_entries:
        multiples = partial(_odd_multiples, curve, count)
        meaning = f"Entry i is (2i + 1) G, as {form}"
        found["odd_table"] = Constant("affine", meaning, lambda: entries(multiples()), array=True, is_table=True)
    if method.name == "de_rooij":
        bits = methods.costs.context.options.number("digit_bits")
        powers = partial(_powers, curve, bits, method.digits)
        meaning = f"Entry i is 2^({bits} i) G, as {form}"
        found["rooij_table"] = Constant("affine", meaning, lambda: entries(powers()), array=True, is_table=True)
    return found


def table_entries(field: Field, points: Sequence[Point], *, as_slopes: bool) -> list[int]:
    """Two elements for each point: its table form."""
    values = []
    for point in points:
        assert point is not None
        x, y = point
        values += [x, field.add(x, field.mul(y, field.inv(x))) if as_slopes else y]
    return values


def _niels_entries(curve: Curve, points: Sequence[Point]) -> list[int]:
    """Three elements for each point."""
    shape = curve.shape
    assert isinstance(shape, Edwards)
    return [element for point in points for element in shape.niels_form(point)]


def _odd_multiples(curve: Curve, count: int) -> list[Point]:
    return [curve.multiply(2 * i + 1, curve.generator) for i in range(count)]


def _powers(curve: Curve, stride: int, count: int) -> list[Point]:
    points: list[Point] = [curve.generator]
    while len(points) < count:
        points.append(curve.multiply(1 << stride, points[-1]))
    return points


def comb_points(curve: Curve, comb: Comb) -> list[Point]:
    powers = _powers(curve, 1, comb.digits + 1)
    table: list[Point] = []
    for start in range(0, comb.digits, comb.teeth * comb.columns):
        *lower, top = (start + tooth * comb.tooth_stride for tooth in range(comb.teeth))
        block = [powers[top]]
        for position in lower:
            block[0] = curve.add(block[0], curve.negate(powers[position]))
        for position in lower:
            block += [curve.add(entry, powers[position + 1]) for entry in block]
        table += block
    return table


def _tau(ring: Koblitz, limbs: int, limb_bits: int) -> dict[str, Constant]:
    def numbers(meaning: str, values: Sequence[int]) -> Constant:
        split = [limb for value in values for limb in split_words(value % 2 ** (limbs * limb_bits), limb_bits, limbs)]
        return Constant("limb", meaning, lambda: split, True)

    conjugate = [coefficient % ring.order for coefficient in ring.conjugate]
    return {
        "tau_conjugate": Constant("sc", "the coefficients of delta's conjugate, mod n", lambda: conjugate, True),
        "tau_basis": numbers("multiplication by delta / n, as a matrix by rows", ring.basis(limbs * limb_bits)),
        "tau_minus_delta": numbers("the coefficients of -delta", [-coefficient for coefficient in ring.delta]),
    }


def _split(split: Endomorphism, digits: int, factor: int) -> dict[str, Constant]:
    n, eigenvalue = split.order, split.eigenvalue
    half = pow(2, -1, n)
    # It is added and not multiplied by, so it must be stored without the factor.
    offset = (2**digits - 1) * (1 + eigenvalue) * half * pow(factor, -1, n) % n
    basis = " and ".join(f"({x:#x}, {y:#x})" for x, y in split.basis)
    weights = "y0 / n and y1 / n, at the place of each chunk from the highest down, mod 2^(8 HALF_BYTES)"
    return {
        "endomorphism_root": Constant.element("the root of unity in the endomorphism", lambda: split.root),
        "split_minus_lambda": Constant.scalar(f"-lambda, for lambda = {eigenvalue:#x}", n - eigenvalue),
        "split_duals": Constant("sc", f"y1 and -y0 mod n, for the basis\n   {basis}", lambda: split.duals, True),
        "split_weights": Constant("sc", weights, lambda: split.weights, True),
        "split_one_half": Constant.scalar("1 / 2 mod n", half),
        "split_offset": Constant.scalar("(2^WINDOW_DIGITS - 1) (1 + lambda) / 2 mod n, without the factor", offset),
    }
