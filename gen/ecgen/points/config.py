"""The macros that specialise the hand-written C."""

from ecgen.model.curve import Curve
from ecgen.model.hashes import HASHES
from ecgen.points.combs import Comb
from ecgen.points.context import RuntimeContext
from ecgen.points.endomorphism import Endomorphism
from ecgen.points.methods import Methods, parts_with_methods
from ecgen.points.shapes import Montgomery

Config = dict[str, dict[str, int]]  # heading -> macro, less its prefix -> value

_MOST_CANDIDATES = 8
_KEY_BATCH = 8  # points of a prepared key that share an inversion
_COMB_KEYS = ("teeth", "blocks", "columns", "digits", "coupled")
_LIMB_SPARE_BITS = 3
_SMALL_FACTOR_BITS = 32


def configure(context: RuntimeContext, methods: Methods | None) -> Config:
    parts = context.options.parts
    config: Config = {"Parts": {"HAS_CURVE": methods is not None}}
    for part in ("sign", "verify", "ecdh", "handshake", "group"):
        config["Parts"][f"HAS_{part.upper()}"] = part in parts
    config["Hashes"] = _hashes(context)
    # Montgomery's product converts both ways, in less code than two kernels take.
    fe = context.fe
    shares = context.options.looped and fe.field.kind == "prime" and fe.factor != 1 and fe.complete
    config["The field"] = {"CONVERTS_BY_PRODUCT": shares}
    if methods is not None:
        config["The machine"] = _machine(context, methods)
        config["The curve"] = _curve(methods.costs.curve) | _clamped(context, methods.costs.curve)
        if not methods.costs.curve.has_clamped_keys:
            config["The curve"]["READS_COMPRESSED_KEYS"] = context.options["compressed_keys"] == "yes"
        config["Coordinates"] = methods.costs.coordinates.macros(methods.costs.prefers_squares)
        config["Coordinates"]["JOINS_PRODUCTS"] = context.joins_products
        # A ladder halves in any case.
        config["Coordinates"]["SPARES_HALF"] = context.options.looped and not uses_any_point(methods)
        config["Coordinates"]["PAIRED"] = methods.fixed_point.paired or methods.any_point.paired
        config["Coordinates"]["ADDS_WITH_Z"] = methods.costs.coordinates.entries_keep_z or methods.couples
        config["Multiples of G"] = _generator(methods)
        config["Multiples of any point"] = _any_point(context, methods)
        config["Verifying"] = _verifying(context, methods)
        if split := split_of(methods):
            config["The endomorphism"] = _endomorphism(split)
        config["Memory"] = _memory(context, methods, flatten(config))
    elif context.options.hashes:
        config["The machine"] = {"X86_VECTORS": False}
    return {heading: {name: int(value) for name, value in group.items()} for heading, group in config.items()}


def flatten(config: Config) -> dict[str, int]:
    return {name: value for group in config.values() for name, value in group.items()}


def _machine(context: RuntimeContext, methods: Methods) -> dict[str, int]:
    return {
        "INDEX_BY_SECRET": context.options.may_index_by_secret,
        "LADDER_BY_ADDRESS": methods.costs.ladder_by_address,
        "X86_VECTORS": context.core.x86_vectors,
        "MOVES_WORDS": context.word_bits == 32 and not context.options.looped,  # whole, in more code than by bytes
        "FIXED_WIDE_PRODUCT": context.core.fixed_wide_product,
    }


def _hashes(context: RuntimeContext) -> dict[str, int]:
    options = context.options
    macros = {
        "HAS_HASH": bool(options.hashes),
        "LONGEST_DIGEST": max((each.digest_bytes for each in options.hashes), default=0),
    }
    if options.hashes and context.core.x86_vectors and not options.looped:
        macros["UNROLLED_HASHES"] = True
    # Midstates pay where one key serves many short messages, as it does in RFC 6979.
    curve = context.description.curve
    has_ecdsa = "sign" in options.parts and curve is not None and not curve.has_clamped_keys
    midstates = has_ecdsa and not options.looped and _has_memory_to_spare(context)
    for name, each in HASHES.items():
        external = options[name] == "external"
        macros |= {f"HAS_{name.upper()}": each in options.hashes, f"EXTERNAL_{name.upper()}": external}
        if each in options.hashes:
            macros[f"{name.upper()}_MIDSTATES"] = midstates and not external
    return macros


def _has_memory_to_spare(context: RuntimeContext) -> bool:
    """Only a build that does nothing but sign, on an 8-bit machine, has a workspace that the hash would enlarge."""
    return context.word_bits > 8 or "verify" in context.options.parts


def _curve(curve: Curve) -> dict[str, int]:
    subgroup = {"ORDER_BITS": curve.order.bit_length(), "HAS_COFACTOR": curve.cofactor > 1}
    return {**subgroup, **curve.shape.macros(curve.cofactor)}


def _clamped(context: RuntimeContext, curve: Curve) -> dict[str, int]:
    if not isinstance(cubic := curve.shape.cubic, Montgomery):
        return {}
    eddsa = curve.eddsa if context.options.parts & {"sign", "verify"} else None
    # A kernel for one small factor is much shorter than a product, unless it must take a factor R out again.
    is_small = 0 < cubic.a24 < 2**_SMALL_FACTOR_BITS and context.fe.factor == 1 and not context.options.looped
    return {
        "SMALL_A24": is_small,
        "HAS_EDDSA": eddsa is not None,
        "ROOTS_PAIRED": eddsa is not None and context.word_bits == 64 and not context.options.looped,
        "HAS_SHAKE256": eddsa is not None and eddsa.hash == "shake256",
    }


def _comb(name: str, comb: Comb | None) -> dict[str, int]:
    if comb is None:
        return {f"{name}_TEETH": 0}
    return {f"{name}_{key.upper()}": getattr(comb, key) for key in _COMB_KEYS}


def _generator(methods: Methods) -> dict[str, int]:
    method, options = methods.fixed_point, methods.costs.context.options
    macros = _comb("COMB", method.comb) | {"ROOIJ_DIGITS": method.digits}
    if method.comb:
        macros |= {
            "COMB_TOOTH_STRIDE": method.comb.tooth_stride,
            "COMB_COLUMN_STRIDE": method.comb.column_stride,
            "COMB_LAST_COLUMN": method.comb.last_column,
            "COMB_GUARDED": method.guarded,
            "COMB_TERM_BLOCKS": method.comb.term_blocks,
            "COMB_TERMS": method.comb.terms,
            "COMB_ENDS_ALONE": method.comb.ends_alone,
            "COMB_AFFINE_TERMS": method.affine_terms,
            "COMB_PAIRED": method.paired,
            "COMB_NIELS": method.comb.niels,
        }
    if method.digits:
        macros["ROOIJ_DIGIT_BYTES"] = options.number("digit_bits") // 8
    return macros


def uses_any_point(methods: Methods) -> bool:
    parts = parts_with_methods(methods.costs.curve, methods.costs.context.options)
    signs_with_it = "sign" in parts and methods.fixed_point.name == "none"
    verifies_with_it = "verify" in parts and methods.verification.name == "separate"
    return bool(parts & {"ecdh", "group"}) or signs_with_it or verifies_with_it


def split_of(methods: Methods) -> Endomorphism | None:
    """The endomorphism, if the build uses it."""
    verifies = "verify" in methods.costs.context.options.parts
    return (methods.any_point.split if uses_any_point(methods) else None) or (
        methods.verification.split if verifies else None
    )


def _endomorphism(split: Endomorphism) -> dict[str, int]:
    halves = {"HALF_BITS": split.half_bits, "HALF_BYTES": split.half_bytes}
    return halves | {"SPLIT_CHUNKS": split.chunks, "SPLIT_CHUNK_BYTES": split.chunk_bytes}


def limb_type_bits(context: RuntimeContext) -> int:
    """Of the C type that the recoding in powers of tau computes with."""
    return 64 if context.word_bits == 64 else 32


def _any_point(context: RuntimeContext, methods: Methods) -> dict[str, int]:
    method, order = methods.any_point, methods.costs.curve.order
    macros = {"WINDOW_TEETH": 0, "TAU_LIMBS": 0}
    if not uses_any_point(methods):
        return macros
    macros |= {"LADDER": method.name == "ladder", "DOUBLE_AND_ADD": method.name == "double_and_add"}
    if method.name == "ladder":
        macros["LADDER_MAY_START_AT_TWO"] = (order + order // 2).bit_length() > order.bit_length()
    if method.teeth:
        macros |= {"WINDOW_TEETH": method.teeth, "WINDOW_DIGITS": method.digits, "WINDOW_GUARDED": method.guarded}
    if method.split:
        macros["WINDOW_SPLITS"] = True
    if method.name == "tau":
        assert methods.koblitz is not None
        limb_bits = limb_type_bits(context) - _LIMB_SPARE_BITS
        macros |= {"TAU_LIMBS": -(-methods.koblitz.coefficient_bits // limb_bits), "TAU_LIMB_BITS": limb_bits}
        macros["TAU_LOWER_DIGITS"] = methods.koblitz.lower_digits if method.paired else 0
    return macros


def _verifying(context: RuntimeContext, methods: Methods) -> dict[str, int]:
    if "verify" not in context.options.parts:
        return {"NAF_TABLES": 0, "KEY_TEETH": 0}
    method, key, curve = methods.verification, methods.prepared.comb, methods.costs.curve
    interleaved = method.name == "naf"
    # A non-adjacent form for the key, and one for G where it shares the doublings and has no comb; or for R.
    naf_of_g = (interleaved or key is not None) and methods.fixed_point.comb is None
    tables = int(interleaved) + int(naf_of_g) + int(method.shortens)
    # The chain of doublings starts at the highest digit or column. A form has one digit more than its scalar has bits.
    tops = [comb.last_column for comb in (methods.fixed_point.comb, key) if comb]
    tops.append(method.split.half_bits if method.split else curve.order.bit_length())
    return _comb("KEY", key) | {
        "KEY_ENTRIES": key.entries if key else 1,
        "VERIFY_INTERLEAVED": interleaved,
        "VERIFY_SEPARATELY": method.name == "separate",
        "NAF_TABLES": tables,
        "NAF_SPLITS": method.split is not None,
        "DOUBLE_ADDS": methods.double_adds,
        "NAF_SHORTENS": method.shortens,
        "NAF_DIGITS": max(tops) + 1,
        "NAF_WIDTH": (method.teeth or methods.prepared.teeth) + 1 if tables else 0,
        "ODD_WIDTH": (2 * method.odd_entries).bit_length(),
        "MATCH_BY_CANDIDATES": curve.field.q // curve.order < _MOST_CANDIDATES,
        "BATCH": 16 if context.word_bits == 64 else 4,
    }


def _memory(context: RuntimeContext, methods: Methods, macros: dict[str, int]) -> dict[str, int]:
    def get(name: str) -> int:
        return macros.get(name, 0)

    curve = methods.costs.curve
    number_bits = max(
        8 * max(curve.field.byte_length, curve.scalar_bytes) + 1,  # r + jn, until it passes q
        max(macros["ORDER_BITS"] + 1, get("NAF_DIGITS")) + max(get("NAF_WIDTH"), get("ODD_WIDTH")),
        get("WINDOW_SPLITS") * 8 * (2 * -(-get("WINDOW_DIGITS") // 8) + 1),
        8 * get("SPLIT_CHUNKS") * get("SPLIT_CHUNK_BYTES"),
        1 + max(get("COMB_DIGITS"), get("KEY_DIGITS"), get("WINDOW_DIGITS")),
        get("TAU_LIMBS") * get("TAU_LIMB_BITS"),
        8 * get("ROOIJ_DIGITS") * get("ROOIJ_DIGIT_BYTES"),
    )
    # One table in RAM serves each of these in turn. Where a build lacks the method, its macro is 0 and so is its need.
    window_entries = 2 ** get("WINDOW_TEETH") // 2
    naf_entries = 2 ** get("NAF_WIDTH") // 4
    key_entries = _KEY_BATCH if get("KEY_TEETH") else 0
    return {
        "NUMBER_BYTES": -(-number_bits // 8),
        "MULTIPLES": max(window_entries, naf_entries, key_entries),
    }
