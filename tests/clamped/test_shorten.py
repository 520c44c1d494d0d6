"""The multiplier of EdDSA's equation. The prover shows only that it is not 0, so here is whether it is short."""

import ctypes
import random
from pathlib import Path
from statistics import mean

import pytest

from ecgen import description
from ecgen_verify.claims import Status
from runtime.library import Library, folder_of
from support import build
from verify.functions.planting import own_proof


@pytest.mark.parametrize(
    ("curve", "word"),
    [("ed25519", 32), *(pytest.param(each, 64, marks=pytest.mark.slow) for each in ("ed25519", "ed448"))],
)
def test_both_scalars_have_half_the_length(curve, word):
    lib = Library(folder_of(curve, parts="verify", tables="8K", word=word), Path(__file__).parent / "shorten.c")
    n, size, chance = description.load(curve).curve.order, lib.sizes["SCALAR"], random.Random(0)

    def length(k):
        out = ctypes.create_string_buffer(size)
        lib.code.e_test_multiplier(lib.workspace, out, k.to_bytes(size))
        assert 0 < (t := int.from_bytes(out.raw)) < n
        return max(t, t * k % n).bit_length()

    assert mean(length(chance.randrange(n)) for _ in range(500)) < n.bit_length() / 2 + 2
    # These have huge quotients. They get no short multiplier, but the search ends.
    for bit in range(n.bit_length()):
        for k in (1 << bit, n - (1 << bit), n >> bit + 1):
            length(k)


def test_it_is_proved_where_an_encoded_scalar_is_longer_than_its_words():
    folder = build("ed448", "c", parts="verify")
    assert own_proof(folder, "find_multiplier_var").status is Status.PROVED
