"""Gathers the hand-written runtime for one build: its sources, its configuration and the constants that it reads."""

import re
from collections.abc import Mapping

from ecgen.emit.code import Code
from ecgen.emit.context import RuntimePlan
from ecgen.emit.handshake import handshake_texts
from ecgen.emit.layout import runtime_texts
from ecgen.emit.namesakes import namesake_warnings
from ecgen.emit.render import render
from ecgen.emit.runtime.data import data_texts
from ecgen.points import constants, roots, schemes
from ecgen.points.config import configure, flatten, split_of, uses_any_point
from ecgen.points.context import RuntimeContext
from ecgen.points.methods import Methods, choose_methods
from ecgen.points.shapes import Montgomery

_ROUTINE = re.compile(r"(fe|sc|fp)_\w+")
_POWERS = {
    "fe_power_root": roots.square_root_exponent,
    "fe_power_ratio": roots.ratio_root_exponent,
    "fe_power_ratio_twice": roots.ratio_root_exponent,
}


def plan_runtime(context: RuntimeContext, headers: Mapping[str, str]) -> RuntimePlan:
    """`headers` are the generated ones that the runtime's configuration rests on."""
    curve, field = context.description.curve, context.description.field
    methods = choose_methods(context, curve) if curve is not None and context.sc is not None else None
    config = configure(context, methods)
    macros = flatten(config)
    texts = runtime_texts(methods.costs.formula_files if methods else (), context.options.hashes) | dict(headers)
    texts = {name: text for name, text in texts.items() if name not in schemes.foreign_sources(curve)}
    texts |= handshake_texts(context.description, context.options)
    texts["ecgen_config.h"] = render("runtime/config.h.j2", config=config)
    sizes = schemes.public_sizes(curve) if curve is not None and methods else {}
    texts["ecgen.h"] = render(
        "runtime/public.h.j2",
        description=context.description,
        options=context.options,
        macros=macros,
        sizes=sizes,
        warnings=namesake_warnings(context.options.prefix),
    )

    code = Code(texts, context.core)
    texts = {name: text for name, text in texts.items() if name.endswith(".h") or name in code.sources}
    data = constants.field_constants(context.fe)
    data |= constants.curve_constants(context, methods, macros) if methods else {}
    data = {name: constant for name, constant in data.items() if name in code.missing}
    texts |= data_texts(context, data)

    routines = {name for name in code.missing if _ROUTINE.fullmatch(name)}
    powers = {name: exponent(field) for name, exponent in _POWERS.items() if name in routines}
    if "fe_power_far" in routines:
        powers["fe_power_far"] = 1 << macros["TAU_LOWER_DIGITS"]
    cubic = curve.shape.cubic if curve else None
    factors = {"fe_add_times_a24": cubic.a24} if isinstance(cubic, Montgomery) else {}
    facts: dict[str, object] = {"config": macros}
    if methods:
        comb = methods.fixed_point.comb
        elements = comb.elements if comb else 2 * methods.fixed_point.digits
        elements *= bool({"comb_table", "rooij_table"} & data.keys())
        elements += 2 * methods.verification.odd_entries * ("odd_table" in data)
        facts["table_bytes"] = context.fe.bytes * elements
    types = {name: constant.type for name, constant in data.items()}
    choices, busiest = (_choices(methods), methods.fused) if methods else ({}, ())
    return RuntimePlan(texts, code, frozenset(routines), types, macros, sizes, powers, factors, choices, facts, busiest)


def _choices(methods: Methods) -> dict[str, str]:
    options = methods.costs.context.options
    choices = {"coordinates": methods.costs.coordinates.name, "fixed_point": methods.fixed_point.name}
    if uses_any_point(methods):
        choices["any_point"] = methods.any_point.name
    if "verify" in options.parts:
        choices["verification"] = methods.verification.name
    if split_of(methods):
        choices["endomorphism"] = "yes"
    return choices
