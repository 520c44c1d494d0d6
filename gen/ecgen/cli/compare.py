"""`ecgen compare`."""

from dataclasses import asdict
from pathlib import Path

import click

from ecgen.cli.shared import (
    OUTPUT_FILE,
    TARGET,
    complete_curve,
    load_description,
    settings_option,
    write_json,
    write_text,
)
from ecgen.cli.tables import print_table, progress
from ecgen.errors import CheckError, InputError
from ecgen.lab.bench import OPERATIONS, main_operations, operations_of, own_hashes
from ecgen.lab.boards import board_for
from ecgen.lab.compare import best_tradeoffs, combinations, page
from ecgen.lab.variants import Study, Variant
from ecgen.model.hashes import HASHES
from ecgen.model.option import Setting
from ecgen.model.resolve import check_settings_apply, resolve


def _table(variants: list[Variant], timed: list[str], best: list[Variant]) -> tuple[list[str], list[list[str]]]:
    rows = []
    for variant in variants:
        if variant.timings and (size := variant.size):
            numbers = [
                *(variant.timings[name].cycles for name in timed),
                size.code,
                size.tables,
                size.ram,
                variant.stack,
            ]
            rows.append([variant.label + " *" * (variant in best), *(f"{number:,.0f}" for number in numbers)])
    return ["variant", *timed, "code, B", "tables, B", "RAM, B", "stack, B"], rows


@click.command("compare")
@click.argument("curve", shell_complete=complete_curve)
@click.option("--target", required=True, type=TARGET)
@click.option("--vary", multiple=True, metavar="KEY[=V1,V2]", help="An option and its values. Default: variant.")
@settings_option
@click.option(
    "--for", "wanted", multiple=True, type=click.Choice(OPERATIONS), help="What to measure; the first is plotted."
)
@click.option("--html", "html_file", type=OUTPUT_FILE, help="Write a page with a plot there.")
@click.option("--json", "json_file", type=OUTPUT_FILE, help="Write the figures there.")
def command(
    curve: str,
    target: str,
    vary: tuple[str, ...],
    settings: list[Setting],
    wanted: tuple[str, ...],
    html_file: Path | None,
    json_file: Path | None,
) -> None:
    """Build, test and measure variants of CURVE side by side: by default, unrolled against looped."""
    description = load_description(curve)
    check_settings_apply(settings, [target])
    options = resolve(description, target, settings)
    linked = operations_of(description.form, options.values, wanted) if wanted else main_operations(options.parts)
    choices = combinations(vary, description.field.kind, target)
    # Of the hashes, one that every variant has.
    hashes = [] if {"parts", "hashes", *HASHES}.intersection(choices[0]) else own_hashes(options.values)[:1]
    timed = list(dict.fromkeys([*linked, *([] if wanted else ["fe_mul", *hashes])]))
    study, variants = Study(description, target, settings, timed, linked), []
    with progress() as show:
        for number, choice in enumerate(choices, 1):
            show(f"[{number}/{len(choices)}] {Variant(choice).label}")
            variants.append(study.examine(choice, test=True))
    board, best = board_for(target), best_tradeoffs(variants, timed[0])
    title, unit = f"{description.title or description.name} on {target}", "cycles" if board.clock_hz else "ns"
    table = _table(variants, timed, best)
    if best:
        print_table(f"{title}, in {unit} ({board.method}); * marks the best trade-offs for {timed[0]}", *table)
    for variant in variants:
        if not variant.timings:
            click.echo(f"{variant.label}: {f'FAILED: {variant.failure}' if variant.failure else variant.refusal}")
    if json_file and best:
        rows = [asdict(variant) | {"best": variant in best} for variant in variants]
        write_json(
            json_file,
            {
                "format": 1,
                "name": description.name,
                "target": target,
                "unit": unit,
                "method": board.method,
                "variants": rows,
            },
        )
    if html_file and best:
        write_text(html_file, page(title, board.method, unit, timed[0], variants, table))
    if any(variant.failure for variant in variants):
        raise CheckError("a variant failed its test")
    if not best:
        raise InputError("no variant could be built")
