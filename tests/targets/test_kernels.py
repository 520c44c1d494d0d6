"""Every assembly target's kernels, assembled and run, against the interpreter and exact arithmetic."""

import random
import re
from dataclasses import replace
from itertools import product

import pytest
import sympy

from ecgen import description
from ecgen.emit.plan import target_for
from ecgen.errors import UnfitError
from ecgen.fields.modular.fold import TopFirstFold
from ecgen.ir import interpret
from ecgen.ir.builder import Builder
from ecgen.ir.formula import Formula, KernelCall, Member
from ecgen.ir.ops import Sum
from ecgen.ir.values import Buffer
from ecgen.lab.tools import run
from ecgen.model.cores import CORES
from ecgen.model.fields import BinaryField, ExtensionField, PrimeField
from exact import stored_sample
from kernels.calls import edge_calls, random_kernel, recorded
from kernels.rig import Rig
from samples import FIELDS, describe, random_field

TARGETS = [name for name, core in CORES.items() if core.back_end != "c"]
LOAD_STORE = [name for name in TARGETS if CORES[name].back_end in ("arm", "riscv", "aarch64")]
TWINS = ("arm9", "cortex-m33")  # of arm7 and cortex-m4, whose lowering they share

TABLES = "cache=no field_tables=20K"
METHODS = {
    "prime": [
        *(f"reduction={name}" for name in ("solinas", "fold", "barrett", "montgomery")),
        "inversion=divsteps",
        "residues=incomplete reduction=montgomery",
        "multiply=karatsuba inversion=fermat",
    ],
    "binary": [
        "reduction=barrett",
        "reduction=montgomery",
        "residues=incomplete",
        *(f"word_product={name} cache=no" for name in ("shift_xor", "table3", "table4")),
        "multiply=karatsuba karatsuba_split=rest",
    ],
    "extension": [
        *(f"reduction={name}" for name in ("fold", "barrett", "montgomery")),
        "reduction=divide timing=variable",
        f"multiply=square_table {TABLES}",
        f"inversion=table {TABLES}",
        "multiply=karatsuba",
        "multiply=schoolbook",
    ],
}
# By back end, the other settings that change its code. A case takes one from each row.
VARIATIONS = {
    "arm": [("", "", "reserve_r9=yes"), ("", "addressing=pic", "addressing=execute_only")],
    "m68k": [("", "", "cache=yes", "timing=variable"), ("", "comb_stack=0", "comb_stack=128")],
    "mcs51": [("", "", "cache=yes"), ("", "direct_ram=14 indirect_ram=9")],
}
MOST_BITS = {"x86-64": 400, "aarch64": 300, "m68k": 80, "mcs51": 48, "avr": 110}


def case(*values, slow):
    return pytest.param(*values, marks=[pytest.mark.slow] if slow else [])


def every_method(seeds):
    """ARM's four ways of lowering take turns in the quick tests, so that each method meets two of them."""
    methods = [(kind, method) for kind in METHODS for method in METHODS[kind]]
    for target in TARGETS:
        for number, (kind, method) in enumerate(methods):
            left_out = (*TWINS, *(("arm7", "cortex-m3"), ("cortex-m4", "cortex-m0"))[number % 2])
            yield from (case(target, kind, method, seed, slow=seed > 0 or target in left_out) for seed in range(seeds))


def is_quick(target, name, variant):
    if target in TWINS:
        return (name, variant) == ("p256", "unrolled")
    if target == "avr":
        return name == "oef239" or (name, variant) == ("p256", "looped")
    binary = "b233" if target != "cortex-m3" else None  # there it has the Cortex-M4's code
    return name in ("p256", binary, "oef239" if target == "mcs51" else "oef8191")


@pytest.mark.parametrize(
    ("target", "name", "variant"),
    [case(*each, slow=not is_quick(*each)) for each in product(TARGETS, FIELDS, ("unrolled", "looped"))],
)
def test_named_fields_and_their_estimates(target, name, variant, tmp_path):
    rig = Rig(target, FIELDS[name], f"variant={variant}", tmp_path)
    rig.check()
    for kernel, estimate in rig.runner.estimates.items():
        (cycles,) = rig.cycles[kernel]
        assert abs(estimate - cycles) <= rig.runner.tolerance(cycles), kernel


def varied(rng, target, method):
    rows = [("", "", "variant=looped"), *VARIATIONS.get(CORES[target].back_end, [])]
    extras = " ".join(rng.choice(row) for row in rows)
    return f"{extras if 'cortex' in target else extras.replace('execute_only', 'pic')} {method}"


def offers(target, method, scratch):
    machine = Rig(target, FIELDS["aes"], "", scratch).target
    named = re.search(r"word_product=(\w+)", method)
    if "divide" in method:
        return target == "m68k" or machine.dividend_words > 0  # the 68000's word goes by the field
    return not named or named[1] in machine.word_products


@pytest.mark.parametrize(("target", "kind", "method", "seed"), list(every_method(seeds=3)))
def test_every_method_on_a_random_field(target, kind, method, seed, tmp_path):
    """Fields are drawn until the method suits one, which it must unless the target lacks the instructions."""
    rng, refusals = random.Random(f"{target} {method} {seed}"), []
    most_bits = MOST_BITS.get(target, 110) * (3 if seed else 1)
    tries = 200 if offers(target, method, tmp_path) else 3
    while len(refusals) < tries:
        field = random_field(rng, kind, most_bits)
        if field.bits > most_bits:
            continue
        try:
            Rig(target, field, varied(rng, target, method), tmp_path).check(seed=seed)
            return
        except UnfitError as refusal:
            refusals.append(refusal)
    assert not offers(target, method, tmp_path), refusals[-1]


@pytest.mark.slow
@pytest.mark.parametrize("name", FIELDS)
@pytest.mark.parametrize("target", TARGETS)
def test_every_method_on_named_fields(target, name, tmp_path):
    """The targets take turns, with a third of the methods each."""
    passed = 0
    for method in METHODS[FIELDS[name].kind][TARGETS.index(target) % 3 :: 3]:
        try:
            Rig(target, FIELDS[name], method, tmp_path).check(inversions=int("inv" in method))
            passed += 1
        except UnfitError:
            continue
    assert passed


@pytest.mark.parametrize(("target", "depth"), [("cortex-m0", 2), ("cortex-m3", 1), ("rv32", 2), ("aarch64", 1)])
def test_karatsuba_by_differences_and_the_top_word_folded_first(target, depth, tmp_path):
    rig = Rig(target, PrimeField(2**127 - 25), f"karatsuba_depth={depth} reduction=fold residues=incomplete", tmp_path)
    field = rig.library.fields["fe"]
    field.reducer = TopFirstFold(field.p, field.layout.bound)
    product = field.make_mul()
    assert {term.halvings for op in product.ops if isinstance(op, Sum) for term in op.terms} == {0, depth}
    kernels = [product, field.make_sqr(), field.make_add()]
    assert all(any(isinstance(op, Sum) and op.result.name == "top" for op in kernel.ops) for kernel in kernels)
    rig.replay(kernels, [call for kernel in kernels for call in edge_calls(kernel, 24)])


# x86-64 has code of its own for each of these lengths and shapes.
X86_QUICK = [
    ("p256", "reduction=solinas"),
    ("p256", "reduction=barrett residues=incomplete"),
    ("p384", "reduction=montgomery"),
    ("p521", ""),
    ("secp256k1", "reduction=montgomery"),
    ("brainpoolp256r1", "cpu=baseline"),
    ("b233", "multiply=karatsuba karatsuba_depth=2 residues=complete"),
    ("b283", "reduction=montgomery"),
    ("oef239", ""),
]
X86_BROAD = [
    *((curve, settings) for curve in ("p192", "p224", "p384", "p521", "secp160r1", "secp256k1", "brainpoolp384r1")
      for settings in ("", "reduction=barrett", "reduction=montgomery", "multiply=karatsuba", "variant=looped")),
    *((curve, settings) for curve in ("b163", "b283", "b409", "b571")
      for settings in ("", "reduction=montgomery", "multiply=karatsuba karatsuba_split=rest", "variant=looped")),
]  # fmt: skip


@pytest.mark.parametrize(("curve", "settings"), [*X86_QUICK, *(case(*each, slow=True) for each in X86_BROAD)])
def test_shipped_fields_on_x86(curve, settings, tmp_path):
    Rig("x86-64", description.load(curve).field, settings, tmp_path).check(rounds=12)


QUICK_SCALARS = ((33, "looped"), (135, "unrolled"))


@pytest.mark.parametrize(
    ("target", "base", "size", "variant"),
    [
        case(target, base, size, variant, slow=target in TWINS or (size, variant) not in QUICK_SCALARS)
        for target in TARGETS
        for base in ((251, 2**31 - 1) if target == "m68k" else (251,))  # the 68000's word goes by the base field
        for size in (3, 16, 33, 135, 256)
        for variant in ("unrolled", "looped")
    ],
)
def test_scalars(target, base, size, variant, tmp_path):
    Rig(target, PrimeField(base), f"variant={variant}", tmp_path, sympy.prevprime(2**size)).check(inversions=2)


@pytest.mark.parametrize("name", ["p256", "b233"])
@pytest.mark.parametrize(
    ("target", "first"),
    [
        case(target, first, slow=first > 0 or target in TWINS)
        for target in ("x86-64", *LOAD_STORE)
        for first in ((0,) if target in TWINS else (0, 200, 400))
    ],
)
def test_random_operations(target, name, first, tmp_path):
    rig = Rig(target, FIELDS[name], "cache=no", tmp_path)
    count = 60 if first or target == "x86-64" else 3 if name == "b233" else 8
    products = ("native",) if target == "x86-64" else rig.target.word_products
    methods = [products[seed % len(products)] if name == "b233" else None for seed in range(count)]
    kernels = [random_kernel(first + seed, rig.target.word_bits, method) for seed, method in enumerate(methods)]
    rig.options = replace(rig.options, values={**rig.options.values, "timing": "variable"})  # a bound hides no length
    rig.replay(kernels, [call for kernel in kernels for call in edge_calls(kernel, 12)])


def test_a_product_that_is_one_entry_outlives_its_table(tmp_path):
    r, a = Buffer("r", "fe", 2, writes=True), Buffer("a", "fe", 3)
    build = Builder(32, (r, a))
    first, second, digit = build.load(a, 255, 0), build.load(a, 255, 1), build.load(a, 7, 2)
    products = [build.carryless("product", factor, digit, "table3") for factor in (first, second)]
    for offset, each in enumerate(products):
        build.store(r, each, offset, 1)
    kernel = build.finish("fe_two_products", "two products")
    Rig("cortex-m4", FIELDS["b233"], "cache=no", tmp_path).replay([kernel], edge_calls(kernel, 12))


@pytest.mark.parametrize(
    ("target", "seed"), [case(t, seed, slow=seed > 0 or t in TWINS) for t in LOAD_STORE for seed in range(6)]
)
def test_a_fused_formula_leaves_what_its_calls_do(target, seed, tmp_path):
    rng = random.Random(f"{target} {seed}")
    field = PrimeField(sympy.prevprime(rng.getrandbits(rng.randint(40, 380 if seed else 130))))
    rig = Rig(target, field, "", tmp_path)
    options = replace(rig.options, values={**rig.options.values, "parts": "field,ecdh"})  # a field alone fuses nothing
    rig.target = rig.runner.target = target_for(describe(field), target, options)
    layout = rig.library.fields["fe"].layout
    members = [Member(f"t[{i}]", i * layout.words) for i in range(6)]
    kernels = [rig.library.find(f"fe_{name}") for name in ("mul", "sqr", "add", "sub", "neg", "half", "copy")]
    steps = [KernelCall(k, tuple(rng.choices(members, k=len(k.parameters)))) for k in rng.sample(kernels * 2, 14)]
    formula = Formula("sample", Buffer("s", "group", 6 * layout.words, writes=True), tuple(steps))
    (fused,) = rig.target.fuse(formula)

    def in_turn(state):
        elements = {member: state[member.offset : member.offset + layout.words] for member in members}
        for step in steps:
            interpret.run(step.kernel, [elements[member] for member in step.arguments])
        state[:] = [word for member in members for word in elements[member]]

    states = [[word for _ in members for word in stored_sample(layout, rng)] for _ in range(8)]
    calls = [recorded(fused.name, layout.word_bits, [state], lambda state=state: in_turn(state)) for state in states]
    rig.replay(kernels, calls + [call for kernel in kernels[:2] for call in edge_calls(kernel, 4)], [fused])


LARGE = {
    "prime": PrimeField(2**4096 - 2549),
    "binary": BinaryField(2**2281 + 2**715 + 1),
    "extension": ExtensionField(2**61 - 1, 30, 37),
}
LARGE_FOR = {
    "mcs51": {"prime": PrimeField(2**2203 - 1), "binary": LARGE["binary"]},
    "avr": LARGE | {"prime": PrimeField(2**1279 - 1), "binary": BinaryField(2**1279 + 2**216 + 1)},
}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("target", "kind"),
    [(t, kind) for t in TARGETS if t not in TWINS for kind in LARGE_FOR.get(t, LARGE)],
)
def test_fields_beyond_the_reach_of_an_offset(target, kind, tmp_path):
    Rig(target, LARGE_FOR.get(target, LARGE)[kind], "", tmp_path).check(rounds=2, inversions=0)


def test_the_avr_refuses_a_field_of_more_bytes_than_a_loop_counts(tmp_path):
    with pytest.raises(UnfitError, match="286 passes; on the AVR the most is 255"):
        Rig("avr", LARGE["binary"], "", tmp_path).check(rounds=2, inversions=0)


@pytest.mark.parametrize(
    ("target", "name", "settings"),
    [
        ("arm7", "above_a_power", "inversion=fermat reduction=montgomery"),
        ("arm9", "above_a_power", "inversion=fermat reduction=montgomery"),
        ("m68k", "oef8191", "reduction=divide"),
    ],
)
def test_the_meter_sees_a_leak_that_variable_timing_permits(target, name, settings, tmp_path):
    rig = Rig(target, FIELDS[name], f"timing=variable {settings}", tmp_path)
    rig.check(inversions=0)
    assert len(rig.cycles["fe_mul"]) > 1


@pytest.mark.parametrize("target", ["arm7", "cortex-m4", "cortex-m0"])
def test_arm_leaves_r9_alone_on_request(target, tmp_path):
    rig = Rig(target, PrimeField(7), "reserve_r9=yes", tmp_path, sympy.prevprime(3**101))
    rig.check()
    listing = run(["arm-none-eabi-objdump", "-d", "-Mreg-names-raw", rig.runner.image]).decode()
    registers = set(re.findall(r"\br\d+\b", listing))
    assert "r8" in registers
    assert "r9" not in registers


@pytest.mark.parametrize("addressing", ["pic", "execute_only"])
@pytest.mark.parametrize("variant", ["looped", case("unrolled", slow=True)])
def test_thumb_addressing_with_far_offsets_and_many_pools(addressing, variant, tmp_path):
    field = PrimeField(sympy.prevprime(3**400))
    Rig("cortex-m0", field, f"addressing={addressing} variant={variant}", tmp_path).check(rounds=2, inversions=0)


def test_thumb_divsteps_reach_a_far_state_with_every_register_taken(tmp_path):
    Rig("cortex-m0", PrimeField(2**1279 - 1), "inversion=divsteps", tmp_path).check(rounds=1)
