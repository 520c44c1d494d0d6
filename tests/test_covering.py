"""The covering matrix covers what it says."""

from itertools import product

import pytest

from covering import METHODS, VARIANTS, covering, form_of, shape_of
from ecgen.description import shipped_names
from ecgen.model.cores import CORES


@pytest.mark.slow
def test_every_curve_and_every_pair():
    builds = list(covering())
    assert {name for name, _, _ in builds} == set(shipped_names())
    pairs = {(target, each) for name, target, settings in builds for each in (shape_of(name), form_of(name), *settings)}
    kinds = [*map(shape_of, shipped_names()), *map(form_of, shipped_names())]
    assert pairs >= set(product(CORES, [*kinds, *METHODS, *VARIANTS]))
    whole = {target for _, target, settings in builds if not any(each.startswith("parts=") for each in settings)}
    assert whole == set(CORES)
    assert len(builds) < len(shipped_names()) * len(CORES) // 2
