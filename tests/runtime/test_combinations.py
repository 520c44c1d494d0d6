"""Seeded mixes of parts and methods: each holds all that it calls, and passes its self-test."""

import random
from contextlib import suppress

import pytest

from ecgen.errors import InputError
from ecgen.model.point_options import POINT_OPTIONS
from runtime.library import Library, folder_of
from runtime.toys import toy

_CURVES = ("prime_middling", "prime_cofactor", "binary_general", "koblitz_one_middling", "extension_cofactor")
_OTHERS = {
    "parts": ("sign", "verify", "ecdh", "sign,verify", "sign,ecdh", "verify,ecdh"),
    "variant": ("unrolled", "looped"),
    "timing": ("constant", "variable"),
    "tables": (0, "1K"),
    "cache": ("yes", "no"),
}


def _accepted_mix(rng):
    values = {option.key: [choice.name for choice in option.choices] for option in POINT_OPTIONS} | _OTHERS
    while True:
        with suppress(InputError):
            options = {key: rng.choice(names) for key, names in values.items() if rng.random() < 0.7}
            return folder_of(toy(rng.choice(_CURVES)).path, rng.choice(["c", "x86-64"]), **options)


@pytest.mark.parametrize("seed", [*range(8), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(8, 150))])
def test_a_mix_links_and_passes_its_self_test(seed):
    library = Library(_accepted_mix(random.Random(seed)), flags=("-O0", "-Wl,--no-undefined"))
    assert library.status("selftest") == 0
