"""A few builds that hold every shipped curve, and pair each target with every field shape, point method and variant."""

from collections import defaultdict
from functools import cache

from ecgen import description
from ecgen.emit.plan import plan_build
from ecgen.errors import InputError
from ecgen.fields.modular.fold import nearest_power
from ecgen.fields.modular.solinas import MOST_POWERS
from ecgen.ir.values import signed_powers
from ecgen.model.cores import CORES
from ecgen.model.options import COMMON_OPTIONS
from ecgen.model.resolve import parse_assignment, resolve

VARIANTS = ("variant=unrolled", "variant=looped")
# Each point method as a setting, and whether it leaks.
METHODS = {
    f"{option.key}={choice.name}": choice.leaks
    for option in COMMON_OPTIONS
    if option.key in ("coordinates", "any_point", "fixed_point", "verification")
    for choice in option.choices
    if choice.name != "auto"
}
_load = cache(description.load)


def _bits(name):
    return _load(name).field.bits


def shape_of(name):
    """What decides the kind of reduction."""
    field = _load(name).field
    if field.kind == "binary":
        return "trinomial" if field.polynomial.bit_count() == 3 else "more terms"
    if field.kind == "extension":
        return "coefficients of a byte" if field.p < 256 else "wider coefficients"
    bits, excess = nearest_power(field.p)
    if 4 * excess.bit_length() <= bits:
        return "near a power of two"
    return "a few powers of two" if len(signed_powers(field.p)) <= MOST_POWERS else "any prime"


def form_of(name):
    return type(_load(name).curve.shape).__name__


def _least_settings(name, methods):
    """With only the parts that use these methods. The rest is the same C in every build, and slow to prove."""
    if _load(name).curve.eddsa:
        parts = "sign,verify"
    elif _chooses_verification(methods):
        parts = "ecdh,verify"
    else:
        parts = "ecdh"
    return (*_with_timing(methods), f"parts={parts}")


def _chooses_verification(methods):
    return any(method.startswith("verification=") for method in methods)


def _with_timing(methods):
    leaks = any(METHODS[method] for method in methods)
    return (*methods, "timing=variable") if leaks else methods


@cache
def _are_used(name, methods):
    """Whether a build of this curve takes all these methods. The target makes no difference to that."""
    settings = map(parse_assignment, (*_least_settings(name, methods), "variant=looped"))
    try:
        choices = plan_build(_load(name), "c", resolve(_load(name), "c", list(settings))).choices
    except InputError:
        return False
    return {f"{key}={value}" for key, value in choices.items()} >= set(methods)


def _take(name, wanted):
    """As many of the wanted methods as one build of this curve can have, the earlier first."""
    taken = ()
    for method in wanted:
        key = method.partition("=")[0]
        if not any(each.startswith(f"{key}=") for each in taken) and _are_used(name, (*taken, method)):
            taken += (method,)
    return taken


def _kinds(names):
    """Lists of like curves, so few that each has a shape of field or a form that no other has."""
    kinds = defaultdict(list)
    for name in names:
        kinds[shape_of(name), form_of(name)].append(name)
    for shape, form in reversed(list(kinds)):
        others = [kind for kind in kinds if kind != (shape, form)]
        if any(each == shape for each, _ in others) and any(each == form for _, each in others):
            del kinds[shape, form]
    return kinds.values()


def _rows(names):
    """Curves with methods, each for every target. A kind's smallest curve stands for it."""
    rows = []

    def left(leaking):
        done = {method for _, methods in rows for method in methods}
        return [method for method, leaks in METHODS.items() if leaks == leaking and method not in done]

    # Binary curves come last, so that the methods that only they can take are left for them.
    for alike in sorted(_kinds(names), key=lambda alike: _load(alike[0]).field.kind == "binary"):
        smallest = [name for name in alike if _bits(name) == _bits(alike[0])]
        rows.append(max(((name, _take(name, left(False))) for name in smallest), key=lambda row: len(row[1])))
    # Methods that leak get rows of their own, since timing=variable would excuse the others too.
    for leaking in (False, True):
        while wanted := left(leaking):
            rows.append(next((name, methods) for name in names if (methods := _take(name, wanted))))
    return rows


def covering():
    """Each build's curve, target and settings."""
    names = sorted(description.shipped_names(), key=_bits)
    rows = _rows(names)
    # Each target also signs and shakes hands once, on the rows that verify in turn.
    verifying = [row for row in rows if _chooses_verification(row[1])]
    for row, (name, methods) in enumerate(rows):
        for column, target in enumerate(CORES):
            is_whole = (name, methods) == verifying[column % len(verifying)]
            settings = _with_timing(methods) if is_whole else _least_settings(name, methods)
            yield name, target, (VARIANTS[(row + column) % 2], *settings)
    # The other curves get the default methods. The largest go to the first targets, which are the quickest.
    others = [name for name in reversed(names) if name not in dict(rows)]
    targets = [target for target in CORES if target != "c"]
    for place, name in enumerate(others):
        yield name, targets[place * len(targets) // len(others)], (VARIANTS[place % 2], *_least_settings(name, ()))
