"""The options that every target has."""

import re

from ecgen.model.hashes import HASHES
from ecgen.model.option import Choice, Option, parse_size
from ecgen.model.point_options import POINT_OPTIONS

USUAL_PARTS = ("field", "sign", "verify", "ecdh", "handshake")  # which the last of them brings
PARTS = (*USUAL_PARTS, "group")
ADAPTERS = ("psa", "mcuboot", "uecc", "rust")
_PRIME, _BINARY, _EXTENSION = ("prime",), ("binary",), ("extension",)
_AUTO = Choice("auto", "the cheapest on the target's cost model")


def parse_identifier(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,39}", text):
        raise ValueError("write a C identifier of at most 40 letters, digits and underscores, a letter first")
    return text


def _listed(text: str) -> set[str]:
    return {name.lower() for name in re.split(r"[,+\s]+", text) if name}


def parse_hashes(text: str) -> str:
    named = {name.replace("-", "") for name in _listed(text)}
    if named in ({"auto"}, {"none"}):
        return named.pop()
    if not named or not named <= HASHES.keys():
        raise ValueError(f"write a comma list of {', '.join(HASHES)}; or auto, or none")
    return ",".join(name for name in HASHES if name in named)


def _parse_parts(text: str) -> str:
    named = _listed(text)
    if not named or not named <= set(PARTS):
        raise ValueError(f"write a comma list of {', '.join(PARTS)}")
    brought = USUAL_PARTS if "handshake" in named else ("field",)
    return ",".join(part for part in PARTS if part in named or part in brought)


def _parse_adapters(text: str) -> str:
    named = _listed(text) - {"none"}
    if not named <= set(ADAPTERS):
        raise ValueError(f"write a comma list of {', '.join(ADAPTERS)}; or none")
    return ",".join(name for name in ADAPTERS if name in named)


def _parse_spdx(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9.+() :-]{0,200}", text):
        raise ValueError("write an SPDX expression, such as MIT or Apache-2.0 OR MIT")
    return text


COMMON_OPTIONS: tuple[Option, ...] = (
    Option(
        "variant",
        "speed or size",
        "unrolled",
        (
            Choice("unrolled", "straight-line field code; a field too large for that gets loops"),
            Choice("looped", "small throughout: loops, shared routines, short inversion"),
        ),
    ),
    Option(
        "multiply",
        "how the base field multiplies",
        "auto",
        (
            _AUTO,
            Choice("schoolbook", "every limb or coefficient by every other"),
            Choice("karatsuba", "three half-size products for four, to `karatsuba_depth` levels"),
            Choice("square_table", "ab from a table of squares, with no multiply", _EXTENSION, indexes_by_secret=True),
        ),
    ),
    Option(
        "karatsuba_depth",
        "levels of Karatsuba",
        "auto",
        (_AUTO, *(Choice(str(depth), f"{3**depth} products for {4**depth}") for depth in range(1, 5))),
    ),
    Option(
        "karatsuba_split",
        "which words Karatsuba covers",
        "even",
        (
            Choice("even", "all of them"),
            Choice("rest", "the whole words; the partial top word is multiplied apart", _BINARY),
        ),
    ),
    Option(
        "word_product",
        "how a binary field forms carry-less products",
        "auto",
        (
            _AUTO,
            Choice("shift_xor", "a masked or predicated XOR for each bit", _BINARY),
            Choice("table3", "a comb over 8 multiples", _BINARY, indexes_by_secret=True),
            Choice("table4", "a comb over 16 multiples", _BINARY, indexes_by_secret=True),
            Choice("native", "the machine's carry-less multiply", _BINARY),
        ),
    ),
    Option(
        "reduction",
        "how the base field reduces",
        "auto",
        (
            _AUTO,
            Choice("solinas", "signed sums of the product's digits, derived from a sparse prime", _PRIME),
            Choice("fold", "replace 2^n by c, or x^m by the polynomial's tail, until the value fits"),
            Choice("barrett", "estimate the quotient with a reciprocal"),
            Choice("montgomery", "clear the low words; elements carry a constant factor"),
            Choice("divide", "the machine's divide instruction", _EXTENSION, leaks=True),
        ),
    ),
    Option(
        "residues",
        "how far the base field reduces between operations",
        "auto",
        (
            _AUTO,
            Choice("complete", "to the least residue"),
            Choice("incomplete", "only until the value fits its words", _PRIME + _BINARY),
        ),
    ),
    Option(
        "inversion",
        "how the base field inverts; in an extension field, its subfield",
        "auto",
        (
            _AUTO,
            Choice("fermat", "a power, by a derived addition chain (Itoh-Tsujii in a binary field)"),
            Choice("divsteps", "Bernstein and Yang's constant-time gcd", _PRIME),
            Choice("montgomery", "Kaliski's binary gcd, stopping when it is done", _PRIME + _EXTENSION, leaks=True),
            Choice("table", "a table of the subfield's inverses", _EXTENSION, indexes_by_secret=True),
        ),
    ),
    Option("tables", "most bytes of read-only point tables", "4096", parse=parse_size),
    Option("field_tables", "most bytes of tables for field arithmetic", "2048", parse=parse_size),
    Option("key_tables", "most bytes of a prepared key", "2048", parse=parse_size),
    *POINT_OPTIONS,
    Option(
        "cache",
        "whether memory timing depends on the address",
        "yes",
        (Choice("yes", "no address depends on a secret"), Choice("no", "you vouch that every access takes equal time")),
    ),
    Option("parts", f"comma list of {', '.join(PARTS)}", ",".join(USUAL_PARTS), parse=_parse_parts),
    Option(
        "compressed_keys",
        "whether a Weierstrass curve's functions read compressed public keys",
        "yes",
        (Choice("yes", "they do"), Choice("no", "they refuse them, and need no square root")),
    ),
    Option(
        "timing",
        "whether methods that leak may touch secrets",
        "constant",
        (Choice("constant", "they may not"), Choice("variable", "they may, and the header says so")),
    ),
    Option(
        "handshake",
        "the handshake's profile",
        "noise",
        (Choice("noise", "Noise XX, with forward secrecy"), Choice("compact", "fewer bits, no forward secrecy")),
    ),
    Option(
        "hashes",
        f"comma list of {', '.join(HASHES)}; auto gives ECDSA those that suit the order, and other builds none",
        "auto",
        parse=parse_hashes,
    ),
    *(
        Option(
            name,
            f"who supplies SHA-{each.bits}",
            "builtin",
            (Choice("builtin", "the library"), Choice("external", "the product")),
        )
        for name, each in HASHES.items()
    ),
    Option("adapters", f"comma list of {', '.join(ADAPTERS)}: other libraries' APIs", "", parse=_parse_adapters),
    Option("spdx", "a licence identifier for the files' headers", "", parse=_parse_spdx),
    Option(
        "prefix", "the C identifier that starts every name; by default the description's", "", parse=parse_identifier
    ),
)
