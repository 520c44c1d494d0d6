"""The options that choose the runtime's point methods."""

from ecgen.model.option import Choice, Option

_ODD, _BINARY = ("prime", "extension"), ("binary",)
_AUTO = Choice("auto", "the cheapest on the target's cost model")

POINT_OPTIONS: tuple[Option, ...] = (
    Option(
        "coordinates",
        "how points are held; a ladder has its own",
        "auto",
        (
            _AUTO,
            Choice("affine", "x and y, with an inversion in every step"),
            Choice("jacobian", "Jacobian, adding affine points", _ODD),
            Choice("modified", "Jacobian, keeping a z^4 through each run of doublings", _ODD),
            Choice("chudnovsky", "Jacobian or lambda; tables made at run time keep their z and need no inversion"),
            Choice("lambda", "x and the slope x + y/x over one z", _BINARY),
            Choice("lopez_dahab", "x over z and y over z^2", _BINARY),
        ),
    ),
    Option(
        "any_point",
        "how a secret multiplies a point that has no table in ROM",
        "auto",
        (
            _AUTO,
            Choice("ladder", "Hamburg's co-Z ladder; on a binary curve, that of Lopez and Dahab"),
            Choice("window", "signed windows over a table of odd multiples"),
            Choice("tau", "signed windows in powers of the Frobenius map, on a Koblitz curve", _BINARY),
            Choice("double_and_add", "one bit at a time", leaks=True),
        ),
    ),
    Option(
        "window",
        "w, where a table made at run time has 2^(w-1) points",
        "auto",
        (_AUTO, *(Choice(str(bits), f"{1 << bits - 1} points") for bits in range(2, 7))),
    ),
    Option(
        "endomorphism",
        "whether windows and non-adjacent forms split a scalar in two, on a curve with a = 0 or b = 0",
        "auto",
        (Choice("auto", "where the curve has one, and that is cheaper"), Choice("no", "never, for less code")),
    ),
    Option(
        "fixed_point",
        "how a secret multiplies the generator",
        "auto",
        (
            _AUTO,
            Choice("comb", "a signed comb, in as many blocks as `tables` allows"),
            Choice("window", "signed windows, in as many levels as `tables` allows"),
            Choice("de_rooij", "Euclid's algorithm on digits of `digit_bits`", leaks=True),
            Choice("none", "no table: as `any_point`"),
        ),
    ),
    Option(
        "digit_bits",
        "the size of de Rooij's digits",
        "16",
        tuple(Choice(str(bits), f"one stored point for every {bits} bits") for bits in (8, 16, 32)),
    ),
    Option(
        "verification",
        "how verifying forms its two products",
        "auto",
        (
            _AUTO,
            Choice("naf", "together, by non-adjacent forms and the generator's table"),
            Choice("bits", "together, one bit at a time, with no table"),
            Choice("separate", "one after the other, by `any_point` and `fixed_point`"),
        ),
    ),
)
