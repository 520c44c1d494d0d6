"""The ways to hold a point, and which of them suit each shape. A ladder has its own, which belong to the shape."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from ecgen.model.curve import Shape
from ecgen.points.shapes import BinaryWeierstrass, Edwards, Montgomery, ShortWeierstrass


@dataclass(frozen=True)
class Coordinates:
    name: str  # as the option spells it
    formula_file: str  # its stem in runtime/formulas
    # The registers that an entry of a table made at run time fills. With only x and y, making it takes an inversion.
    entry: tuple[str, ...] = ("x", "y")
    # The point that such a table is made from has a z too.
    seed_has_z: bool = False
    # The accumulator has a z, which an inversion removes at the end.
    projective: bool = True
    # The register y holds the slope x + y/x, so a point is converted on its way in and out.
    holds_slope: bool = False
    # Doubling reads the weight a z^4; a doubling that keeps it spares the next one most of that work.
    needs_weight: bool = False
    keeps_weight: bool = False
    # The formulas have a variant that takes ab from (a + b)^2, where they have a^2 and b^2 anyway.
    offers_squares: bool = False
    # There are formulas for 2p + q.
    offers_double_add: bool = False
    # There are formulas for a comb in Niels form.
    offers_niels: bool = False
    # There is a formula that sums two affine points to an addend with its own z.
    offers_couple: bool = False
    # Points that share a z have an addition of their own, which makes the tables of odd multiples.
    offers_co_z: bool = False
    # Addition is right for every pair of points, so that none needs a guard.
    complete: bool = False
    # The other files of runtime/formulas that go with these.
    companions: tuple[str, ...] = ("common",)

    @property
    def entries_keep_z(self) -> bool:
        return "z" in self.entry

    @property
    def entry_addition(self) -> str:
        """The formula that adds an entry of a table made at run time."""
        return "add_chudnovsky" if self.entries_keep_z else "add_affine"

    @property
    def fused(self) -> tuple[str, ...]:
        """The formulas that run often enough for a target to fuse them."""
        co_z = ("add_co_z",) if self.offers_co_z else ()
        weighed = ("reweigh_and_double",) if self.keeps_weight else ()
        return tuple(dict.fromkeys(("double", *weighed, "add_affine", self.entry_addition, *co_z)))

    def macros(self, prefers_squares: bool) -> dict[str, int]:
        return {
            "AFFINE": not self.projective,
            "LAMBDA": self.holds_slope,
            "SEED_HAS_Z": self.seed_has_z,
            "CHUDNOVSKY": self.entries_keep_z,
            "NEEDS_WEIGHT": self.needs_weight,
            "PREFERS_SQUARES": prefers_squares,
            "MODIFIED": self.keeps_weight,
        }


def _for_short_weierstrass(shape: Shape) -> list[Coordinates]:
    general = Coordinates("jacobian", "jacobian", needs_weight=True)
    general = replace(general, offers_squares=True, offers_double_add=True, offers_couple=True, offers_co_z=True)
    jacobian = replace(general, needs_weight=shape.a not in (0, shape.field.constant(-3)))
    chudnovsky = replace(
        jacobian,
        name="chudnovsky",
        entry=("x", "y", "z", "zz", "zzz"),
        keeps_weight=jacobian.needs_weight,
    )
    return [
        jacobian,
        replace(general, name="modified", keeps_weight=True),
        chudnovsky,
        Coordinates("affine", "short_affine", projective=False),
    ]


def _for_binary_weierstrass(shape: Shape) -> list[Coordinates]:
    return [
        Coordinates("lambda", "lambda", holds_slope=True),
        Coordinates("chudnovsky", "lambda", ("x", "y", "z"), seed_has_z=True, holds_slope=True),
        Coordinates("lopez_dahab", "lopez_dahab"),
        Coordinates("affine", "binary_affine", projective=False),
    ]


def _for_montgomery(shape: Shape) -> list[Coordinates]:
    return [Coordinates("x_only", "montgomery", companions=())]


def _for_edwards(shape: Shape) -> list[Coordinates]:
    """Keys are agreed on the equivalent Montgomery curve."""
    entry = ("x", "y", "z", "dt")
    return [Coordinates("extended", "extended", entry, offers_niels=True, complete=True, companions=("montgomery",))]


_BY_SHAPE: Mapping[type[Shape], Callable[[Shape], list[Coordinates]]] = {
    ShortWeierstrass: _for_short_weierstrass,
    BinaryWeierstrass: _for_binary_weierstrass,
    Montgomery: _for_montgomery,
    Edwards: _for_edwards,
}


def coordinates_for(shape: Shape) -> list[Coordinates]:
    """A small build takes the first, and a tie in cost goes to the earlier."""
    return _BY_SHAPE[type(shape)](shape)
