"""Measures the tables of these pages again, and writes the figures into them."""

from pathlib import Path

import click

from figures.measure import measure
from figures.plot import draw
from figures.tables import by_build, rows_of


@click.command(help=__doc__)
@click.argument("pages", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--only", default="", help="Only builds whose 'curve target options' holds this text.")
def main(pages, only):
    for page in pages:
        lines = page.read_text().splitlines()
        for made, rows in by_build(rows_of(lines)).items():
            if only not in str(made):
                continue
            click.echo(f"{page}: {made}")
            for row, figures in zip(rows, measure(made, rows), strict=True):
                row.cells |= figures
                lines[row.line] = str(row)
                click.echo(f"    {row}")
            page.write_text("\n".join(lines) + "\n")
        if page.with_suffix(".svg").exists():
            page.with_suffix(".svg").write_text(draw(lines))


main()
