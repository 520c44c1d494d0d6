"""`ecgen tune`."""

import click

from ecgen.cli.shared import TARGET, complete_curve, load_description, settings_option
from ecgen.cli.tables import progress
from ecgen.errors import CheckError
from ecgen.lab.bench import PARTS, main_operations, operations_of
from ecgen.lab.boards import board_for
from ecgen.lab.tune import Budget, Tuner, ram_of
from ecgen.lab.variants import Study
from ecgen.model.option import Setting, parse_size
from ecgen.model.resolve import check_settings_apply, default_parts, resolve


def _size(ctx: click.Context, param: click.Parameter, text: str | None) -> int | None:
    try:
        return None if text is None else int(parse_size(text))
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


@click.command("tune")
@click.argument("curve", shell_complete=complete_curve)
@click.option("--target", required=True, type=TARGET)
@click.option("--flash", metavar="BYTES", callback=_size, help="Most bytes of code and tables, such as 32K.")
@click.option("--ram", metavar="BYTES", callback=_size, help="Most bytes of workspace, static data and stack.")
@click.option("--for", "wanted", multiple=True, type=click.Choice(tuple(PARTS)), help="Default: sign, verify and ecdh.")
@settings_option
def command(
    curve: str, target: str, flash: int | None, ram: int | None, wanted: tuple[str, ...], settings: list[Setting]
) -> None:
    """Print the fastest options that keep CURVE within a budget, as an `options:` block.

    The budget is for the operations named by --for, or for all of `parts` where that is set.
    Options given with --set stay.
    """
    description = load_description(curve)
    check_settings_apply(settings, [target])
    options = resolve(description, target, settings)
    timed = operations_of(description.form, options.values, wanted) if wanted else main_operations(options.parts)
    linked = list(dict.fromkeys([*timed, *main_operations(options.parts)]))
    if wanted and options.parts == default_parts(description):
        linked = timed
        needed = {max(PARTS[name] & options.parts) for name in wanted}
        settings = [*settings, Setting("parts", ",".join(sorted(needed)), "--for")]
    with progress() as show:
        tuner = Tuner(Study(description, target, settings, timed, linked), Budget(flash, ram), show)
        best = tuner.search()
    assert best.size
    taken = f"{best.size.flash:,} B of flash and {ram_of(best):,} B of RAM{'' if best.timings else ', stack aside'}"
    if not tuner.fits(best):
        raise CheckError(f"nothing fits; the nearest takes {taken}, with {best.label}")
    unit = "cycles" if board_for(target).clock_hz else "ns"
    click.echo(f"# {description.name} on {target}: {taken}")
    click.echo("# " + ", ".join(f"{name} {timing.cycles:,.0f} {unit}" for name, timing in best.timings.items()))
    click.echo("options:")
    for key, value in ({setting.key: setting.value for setting in settings} | dict(best.settings)).items():
        click.echo(f"  {key}: {value}")
