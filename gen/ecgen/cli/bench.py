"""`ecgen bench`."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from ecgen.cli.shared import OUTPUT_FILE, folders_argument, note, write_json
from ecgen.cli.tables import duration, print_table
from ecgen.errors import UnfitError
from ecgen.lab import race
from ecgen.lab.bench import (
    HASHED_BYTES,
    ON_THE_CURVE,
    OPERATIONS,
    main_operations,
    operations_of,
    size_of,
    stack_of_each_function,
    time_operation,
)
from ecgen.lab.folder import Folder
from ecgen.lab.rig import Rig, open_rig
from ecgen.model.hashes import HASHES


def _timings(rig: Rig, operations: list[str], clock_hz: float) -> dict[str, dict[str, float]]:
    rows = {}
    for operation in operations:
        timing = time_operation(rig, operation)
        seconds = timing.cycles * rig.board.clocks_per_cycle / clock_hz if rig.simulated else timing.cycles / 1e9
        rows[operation] = {**({"cycles": round(timing.cycles)} if rig.simulated else {}), "seconds": seconds}
        rows[operation]["stack"] = timing.stack
    return rows


def _sizes(rig: Rig, operations: list[str]) -> dict[str, dict[str, int]]:
    """Of one image for all the operations or, where that does not fit, of one for each."""
    try:
        return {", ".join(operations): asdict(size_of(rig, operations))}
    except UnfitError as error:
        note(f"{', '.join(operations)} do not fit one image: {error}")
        return {operation: asdict(size_of(rig, [operation])) for operation in operations}


def _race(folder: Folder, operations: list[str], peers: bool) -> list[dict[str, Any]]:
    rows = race.race(folder, peers=peers) if ON_THE_CURVE.intersection(operations) else []
    return [
        {"operation": row.operation, "microseconds": row.ours, "ratio": row.ratio}
        | {"peers": {**({"OpenSSL": row.openssl} if row.openssl else {}), **row.peers}}
        for row in rows
    ]


def _title(operation: str) -> str:
    return f"{operation}, {HASHED_BYTES:,} B" if operation in HASHES else operation


def _show(path: Path, report: dict[str, Any]) -> None:
    clock = report.get("clock_hz")
    rows = [
        [_title(name), *([f"{row['cycles']:,}"] if clock else []), duration(row["seconds"]), f"{row['stack']:,}"]
        for name, row in report["operations"].items()
    ]
    heads = ["operation", *(["cycles", f"time at {clock / 1e6:g} MHz"] if clock else ["time"]), "stack, B"]
    print_table(f"{path}: {report['method']}", heads, rows)
    keys = ["code", "tables", "ram", "workspace", *(["internal_ram"] if report["target"] == "mcs51" else [])]
    heads = ["image that calls", "code, B", "tables, B", "RAM, B", "of it workspace", "internal RAM"][: len(keys) + 1]
    print_table("", heads, [[name, *(f"{size[key]:,}" for key in keys)] for name, size in report["sizes"].items()])
    if stacks := report.get("stack"):
        rows = [[name, "does not fit" if stack is None else f"{stack:,}"] for name, stack in stacks.items()]
        print_table("", ["function", "stack, B"], rows)
    if entries := report.get("race"):
        peers = list(dict.fromkeys(peer for entry in entries for peer in entry["peers"]))
        heads = ["operation", "ecgen, µs", *(head for peer in peers for head in (f"{peer}, µs", "times ours"))]
        print_table(f"Race: {race.METHOD}", heads, [_race_cells(entry, peers) for entry in entries])


def _race_cells(entry: dict[str, Any], peers: list[str]) -> list[str]:
    ours = entry["microseconds"]
    cells = [entry["operation"], f"{ours:.2f}"]
    for theirs in map(entry["peers"].get, peers):
        cells += [f"{theirs:.2f}", f"{theirs / ours:.2f}"] if theirs else ["-", "-"]
    return cells


@click.command("bench")
@folders_argument
@click.option("--json", "json_file", type=OUTPUT_FILE, help="Write the figures there too.")
@click.option("--only", multiple=True, type=click.Choice(OPERATIONS), help="Measure only this operation.")
@click.option("--clock", type=click.FloatRange(0, min_open=True), metavar="MHZ", help="The simulated machine's clock.")
@click.option("--race/--no-race", "racing", default=True, help="On the host, also race OpenSSL (needs libssl-dev).")
@click.option("--peers", is_flag=True, help="Race AWS-LC and c-xs233 too. Cargo fetches and builds them once.")
def command(
    folders: tuple[Path, ...],
    json_file: Path | None,
    only: tuple[str, ...],
    clock: float | None,
    racing: bool,
    peers: bool,
) -> None:
    """Measure the time, stack, code, tables and RAM of each DIR."""
    reports = []
    for path, folder in [(path, Folder.open(path)) for path in folders]:
        operations = operations_of(folder.description.form, folder.options, only)
        with open_rig(path) as rig:
            clock_hz = clock * 1e6 if clock else rig.board.clock_hz
            report: dict[str, Any] = {"prefix": folder.prefix, "target": folder.target, "method": rig.board.method}
            report |= {"clock_hz": clock_hz} if rig.simulated else {}
            report["operations"] = _timings(rig, operations, clock_hz)
            report["sizes"] = _sizes(rig, list(only) or main_operations(folder.parts))
            report |= {} if only else {"stack": stack_of_each_function(rig)}
            report |= {"race": _race(folder, operations, peers)} if racing and not rig.simulated else {}
        _show(path, report)
        reports.append(report)
    if json_file:
        write_json(json_file, {"format": 1, "builds": reports})
