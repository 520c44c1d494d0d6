"""What a formula's proof and its callers must agree on: the registers that it keeps, and the forms that it converts.

`steps.py` and `ladders.py` prove these, and `functions/contracts/` puts them in the place of each call.
"""

from collections.abc import Callable
from enum import Enum
from typing import NamedTuple


class Form(Enum):
    """How registers hold a point."""

    PLAIN = "x and y"
    TABLE = "table form"
    SCALED = "the accumulator's coordinates"  # with a z; the only form that can hold infinity
    NIELS = "Niels form"  # of an Edwards curve's comb: three elements


class Held(NamedTuple):
    form: Form
    registers: tuple[str, ...]


def _held(form: Form, registers: str) -> Held:
    return Held(form, tuple(registers.split()))


class Move(NamedTuple):
    """A formula that takes a finite point of odd order, and leaves it or its negative."""

    needs: Held
    gives: Held
    negates: bool = False


MOVES = {
    "negate": Move(_held(Form.TABLE, "q.x q.y"), _held(Form.TABLE, "q.x t[0]"), negates=True),
    "negate_multiple": Move(_held(Form.SCALED, "q.x q.y q.z"), _held(Form.SCALED, "q.x t[0] q.z"), negates=True),
    "ladder_negate": Move(_held(Form.PLAIN, "p.x p.y"), _held(Form.PLAIN, "p.x t[0]"), negates=True),
    "to_table_form": Move(_held(Form.PLAIN, "q.x q.y"), _held(Form.TABLE, "q.x q.y")),
    "from_table_form": Move(_held(Form.TABLE, "p.x p.y"), _held(Form.PLAIN, "p.x p.y")),
    "to_seed_form": Move(_held(Form.PLAIN, "q.x q.y"), _held(Form.SCALED, "q.x q.y q.z")),
    "divide_by_z": Move(_held(Form.SCALED, "p.x p.y p.z"), _held(Form.TABLE, "p.x p.y")),
}


def moves(formula: str, setting: Callable[[str], int]) -> list[Move]:
    """A Jacobian addend with a z, from a table or from a couple, has no negation of its own."""
    has_z = setting("CHUDNOVSKY") or setting("ADDS_WITH_Z")  # earlier folders have only the first
    serves_both = formula == "negate" and has_z and not setting("SEED_HAS_Z")
    return [MOVES[formula], MOVES["negate_multiple"]] if serves_both else [MOVES[formula]]


# The registers of a ladder's state. The co-Z ladder also has its line's slope, which only recovery reads.
X_ONLY_STATE = ("p.x", "p.z", "q.x", "q.z", "t[2]", "t[3]")
CO_Z_STATE, CO_Z_SLOPE = ("p.x", "p.y", "q.x", "q.y", "t[1]"), "t[2]"

# The starts of the registers' names. A caller may rely on no other register, but for those that the formula gives.
KEEPS: dict[str, tuple[str, ...]] = {
    "double": ("q", "zz"),
    "weigh": ("p", "q", "zz"),
    "factor_weight": ("p", "q", "zz"),
    "reweigh": ("p", "q", "zz"),
    "add_affine": ("q", "zz"),
    "add_chudnovsky": ("q", "zz"),
    "double_add_affine": ("q", "zz"),
    "double_add_chudnovsky": ("q", "zz"),
    "couple": ("p",),
    "couple_affine": ("p",),
    "share_z": ("p",),
    "negate": ("p", "q", "zz"),
    "negate_multiple": ("p", "q", "zz"),
    "endomorphism": ("p", "q.z", "zz"),
    "frobenius": ("q",),
    "frobenius_fourth": ("q",),
    "unscale": ("q", "zz", "t[2]", "t[3]"),
    "divide_by_z": ("q",),
    "compare_x": ("p", "q"),
    "to_table_form": ("p",),
    "to_seed_form": ("p",),
    "curve_right": ("p", "q"),
    "curve_gap": ("p", "q"),
    "reflect": ("p", "q.z"),
    "ladder_swap": ("t",),
    "ladder_divisor": ("p", "q", "t[1]", "t[2]"),
    "ladder_negate": ("p",),
}
