"""The simulated cycles and sizes in the docs are the budget: the code may not drift from them."""

import pytest

from figures.measure import measure
from figures.plot import draw
from figures.tables import Build, by_build, number, rows_of
from support import ROOT

SLACK = 0.02  # for another release of a compiler
SLOW_TARGETS = ("cortex-m33", "cortex-m3", "aarch64")  # the first two share code with quick rows; llvm-mca is slow
SLOW_CURVES = ("x25519", "ed25519", "rp160", "rp256", "rb163")
SLOW_PAGES = ("papers.md", "handshake.md")
EXACT = ("Cycles", "ms", "Stack", "Flash", "RAM", "Bits sent", "Bits stored")


def is_slow(made):
    return made.target in SLOW_TARGETS or made.curve in SLOW_CURVES


def cases(page, *marks):
    rows = rows_of((ROOT / "docs" / page).read_text().splitlines())
    simulated = by_build(row for row in rows if "ns" not in row.cells)
    assert simulated
    return [
        pytest.param(made, rows, id=f"{page} {made}", marks=pytest.mark.slow if is_slow(made) else marks)
        for made, rows in simulated.items()
    ]


@pytest.mark.parametrize(
    ("made", "rows"),
    [*cases("performance.md"), *(case for page in SLOW_PAGES for case in cases(page, pytest.mark.slow))],
)
def test_the_recorded_figures_hold(made, rows):
    for row, figures in zip(rows, measure(made, rows), strict=True):
        measured = {head: number(cell) for head, cell in figures.items() if head in EXACT}
        recorded = {head: number(row.cells[head]) for head in measured}
        assert measured
        assert measured == pytest.approx(recorded, rel=SLACK), f"{row.operation}: if this is meant, run `make figures`"


def test_the_plot_shows_the_tables():
    page = ROOT / "docs" / "performance.md"
    assert page.with_suffix(".svg").read_text() == draw(page.read_text().splitlines()), "run `make figures`"


def test_a_row_takes_its_build_from_the_comment_and_the_rows_above():
    page = [
        "<!-- measured: target=arm7 tables=0 -->",
        "| Curve | Options | Operation | Cycles |",
        "|---|---|---|---|",
        "| b233 | `tables=1K` | `sign` | 1,000 |",
        "| | | `verify` | 2,000 |",
        "",
        "| not | measured |",
    ]
    first, second = rows_of(page)
    assert (first.build, first.operation) == (Build("b233", "arm7", (("tables", "1K"),)), "sign")
    assert (second.build, second.operation) == (Build("b233", "arm7", (("tables", "0"),)), "verify")
    assert [str(first), str(second)] == page[3:5]
