"""Prints the runtime's read-only data as C."""

from collections.abc import Mapping, Sequence

from ecgen.emit.render import render
from ecgen.ir.layout import Layout
from ecgen.model.constant import Constant
from ecgen.points.config import limb_type_bits
from ecgen.points.context import RuntimeContext

_LINE = 112


def data_texts(context: RuntimeContext, data: Mapping[str, Constant]) -> dict[str, str]:
    # The self-test passes its known answers by plain pointers. Only SDCC's reach a flash that is apart.
    known_in_ram = context.core.flash_is_apart and "__SDCC" not in context.core.compilers
    printed = {name: _initialisers(context, constant) for name, constant in data.items()}
    items = [
        {
            "name": name,
            "type": constant.type if constant.type == "uint8_t" else f"ecgen_{constant.type}",
            "space": "" if known_in_ram and name.startswith("known_") else " ECGEN_ROM",
            "constant": constant,
            "count": len(printed[name]),
            "lines": _lines(printed[name], constant.array),
        }
        for name, constant in data.items()
    ]
    return {
        "ecgen_constants.h": render("runtime/constants.h.j2", items=items),
        "generated/constants.c": render("runtime/constants.c.j2", items=items),
    }


def point_table(fe: Layout, coordinates: Sequence[int]) -> list[str]:
    """The lines that initialise an array of affine points."""
    return _lines(_points(fe, coordinates), array=True)


def _points(fe: Layout, coordinates: Sequence[int], size: int = 2) -> list[str]:
    stored = [_stored(fe, value) for value in coordinates]
    return ["{" + ", ".join(stored[start : start + size]) + "}" for start in range(0, len(stored), size)]


def _initialisers(context: RuntimeContext, constant: Constant) -> list[str]:
    values = constant.values()
    if constant.type in ("uint8_t", "limb"):
        return _numbers(values, 8 if constant.type == "uint8_t" else limb_type_bits(context))
    layout = context.sc if constant.type == "sc" else context.fe
    assert layout is not None
    if constant.type in ("affine", "point"):
        return _points(layout, values, 2 if constant.type == "affine" else 3)
    return [_stored(layout, value) for value in values]


def _numbers(values: Sequence[int], bits: int) -> list[str]:
    return [f"0x{value:0{bits // 4}x}" for value in values]


def _stored(layout: Layout, value: int) -> str:
    return "{{" + ", ".join(_numbers(layout.words_of(value), layout.word_bits)) + "}}"


def _lines(items: Sequence[str], array: bool) -> list[str]:
    """Each structure starts a line, and the lines that continue it are indented."""
    lines = [""]
    for item in items:
        is_structure = item.startswith("{")
        if lines[-1] and is_structure:
            lines.append("")
        for piece in (f"{item}," if array else item).split(" "):
            if lines[-1] and len(lines[-1]) + len(piece) >= _LINE:
                lines.append(" " if is_structure else "")
            lines[-1] += f" {piece}" if lines[-1] else piece
    return lines
