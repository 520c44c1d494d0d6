"""Races the x86-64 builds of the page's table against other libraries, and writes the figures into it."""

from pathlib import Path

import click

from ecgen.lab.folder import Folder
from ecgen.lab.race import race
from figures.plot import draw
from figures.tables import by_build, rows_of
from support import build

_SECONDS = 10


@click.command(help=__doc__)
@click.argument("page", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--only", default="", help="Only curves whose name holds this text.")
def main(page, only):
    lines = page.read_text().splitlines()
    for made, rows in by_build(rows_of(lines, "raced")).items():
        if only not in made.curve:
            continue
        folder = Folder.open(build(made.curve, made.target, **dict(made.options)))
        results = {result.operation: result for result in race(folder, _SECONDS, peers=True)}
        for row in rows:
            result = results[row.operation]
            peer, theirs = min({"OpenSSL": result.openssl, **result.peers}.items(), key=lambda each: each[1])
            row.cells |= {"µs": f"{result.ours:.3g}", "Times OpenSSL": f"{result.ratio:.3g}"}
            row.cells |= {"Fastest other": peer, "Times faster": f"{theirs / result.ours:.2f}"}
            lines[row.line] = str(row)
            click.echo(row)
    page.write_text("\n".join(lines) + "\n")
    page.with_suffix(".svg").write_text(draw(lines))


main()
