"""A budget for tables is an upper limit: where the machine addresses less, the build takes less and says so."""

from collections.abc import Mapping
from dataclasses import replace

from ecgen.emit.plan import Plan, plan_build, target_for
from ecgen.errors import UnfitError
from ecgen.model.description import Description
from ecgen.model.option import Options
from ecgen.targets.base import Room


def plan_within_memory(description: Description, target_name: str, options: Options) -> tuple[Plan, list[str]]:
    """The plan, and a note for each budget that was lowered."""
    # The code's size is known only once there is a plan, so the first may be too large.
    lowered = _exceeded(target_for(description, target_name, options).rooms([]), options)
    while True:
        limited = replace(options, values={**options.values, **{key: str(room.size) for key, room in lowered.items()}})
        try:
            plan = plan_build(description, target_name, limited)
        except UnfitError as refusal:
            raise UnfitError("; ".join([str(refusal), *_notes(lowered, options)]), refusal.key) from None
        tighter = _exceeded(plan.target.rooms(plan.kernels), options)
        lowered |= tighter
        if all(_bytes_used(plan, key) <= room.size for key, room in tighter.items()):
            # The folder records what was asked for, so that its command rebuilds it.
            return replace(plan, options=options), _notes(lowered, options)


def _exceeded(rooms: Mapping[str, Room], options: Options) -> dict[str, Room]:
    return {key: room for key, room in rooms.items() if max(room.size, room.tolerated) < options.number(key)}


def _bytes_used(plan: Plan, key: str) -> int:
    """Of the point tables or the field's. A prepared key's room does not depend on the code."""
    used = plan.runtime.facts["table_bytes"] if key == "tables" else plan.target.report(plan.kernels)["tables"]
    assert isinstance(used, int)
    return used


def _notes(lowered: Mapping[str, Room], options: Options) -> list[str]:
    return [f"{key}={options[key]} is lowered to {room.size}: {room.why}" for key, room in lowered.items()]
