"""Pricing is most of a build's time, so hopeless multipliers must not be priced, and the best must still win."""

from types import SimpleNamespace

import pytest

from ecgen.fields.binary import _cheapest_product
from ecgen.fields.binary.products import Multiplier


@pytest.mark.parametrize(
    ("cycles", "winner", "priced"),
    [
        # Karatsuba's sums do not fit the 8051's internal RAM.
        ({"shift_xor": [59, 72, 62, 49], "table3": [28, 56, 54, 45], "table4": [22, 47, 46, 49]}, ("table4", 0), 6),
        ({"shift_xor": [90, 95, 70, 50]}, ("shift_xor", 3), 4),  # one bad level does not end the search
        ({"shift_xor": [80, 60, 45, 34], "table4": [40, 50, 60, 70]}, ("shift_xor", 3), 7),
        ({"shift_xor": [31, 25, 21, 24], "table4": [18, 16, 20, 24]}, ("table4", 1), 6),  # as on the AVR
    ],
)
def test_methods_that_are_far_behind_are_not_split_further(cycles, winner, priced):
    made = []

    def make(multiplier):
        made.append(multiplier)
        return SimpleNamespace(multiplier=multiplier, cost=lambda mul: cycles[multiplier.method][multiplier.depth])

    multipliers = [Multiplier(method, depth) for depth in range(4) for method in cycles]
    assert _cheapest_product(multipliers, make).multiplier == Multiplier(*winner)
    assert len(made) == priced
