"""The generated headers that say what the target and the fields are like."""

from dataclasses import dataclass

from ecgen.emit.layout import TYPES_HEADER
from ecgen.emit.render import render
from ecgen.fields.library import Library
from ecgen.targets.base import Target


@dataclass(frozen=True)
class StackWipe:
    """In bytes. A kernel's frame is known, but those of the C above it depend on the compiler."""

    gcc: int  # version 12, whose frames were measured
    other: int
    unoptimised: int


def target_headers(target: Target, library: Library, wipe: StackWipe | None) -> dict[str, str]:
    """`wipe` is None for a build that handles no secret."""
    fields = library.fields
    lent = library.find("sc_inv").facts.get("lent_words") if target.static_frames and "sc" in fields else None
    types = {"target": target, "fe": fields["fe"].layout, "fields": fields.values(), "lent_words": lent}
    return {
        TYPES_HEADER: render("field/types.h.j2", **types),
        "ecgen_settings.h": render("folder/settings.h.j2", target=target, word_bits=target.word_bits, stack_wipe=wipe),
    }
