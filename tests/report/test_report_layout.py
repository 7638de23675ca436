import re
import shutil

import pytest
from report_runs import REASONERS

needs_poppler = pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs apt-get install poppler-utils")
INSIDE_THE_WINDOW = "(box => box.left >= 0 && box.right <= innerWidth)(e.getBoundingClientRect())"


@needs_poppler
def test_no_plot_is_cut_wherever_it_falls_on_a_page(grid_page, tab):
    tab.open(grid_page)
    tab.page.evaluate("""() => {
      const chart = document.querySelector(".chart");
      const gap = (height) => Object.assign(new Image(1, height), { style: "display:block;break-before:page" });
      const heights = Array.from({ length: 24 }, (_, step) => 620 + 10 * step);
      document.body.replaceChildren(...heights.flatMap((height) => [gap(height), chart.cloneNode(true)]));
    }""")

    pages = list(filter(None, tab.printed()))

    assert len(pages) == 24 and len(set(pages)) == 1
    assert all(words in pages[0] for words in ("100", "0.001", "cost at the configured prices", "The dashed line"))


@needs_poppler
def test_paper_has_every_column_each_reply_s_end_and_a_true_count(grid_page, runs, tab):
    tab.open(grid_page, "#items&run=sharpA&vs=blurryH&page=2")
    printed = " ".join(tab.printed())

    grid, rest = printed.split("Grid")[1].split("Breakdowns")
    assert all(reasoner in grid.split("Runs")[0] for reasoner in REASONERS)
    for run in runs.values():
        assert "{score:.1f}".format(**run.metrics) in grid.split("Runs")[0]
        for figures in (*run.metrics["by_grade"].values(), *run.metrics["by_level"].values()):
            assert "{score:.1f} {ci_low:.1f}–{ci_high:.1f}".format(**figures) in rest
    heading = rest.split("Correlation between runs")[1].split("sharp")[0]
    assert heading.replace(" ", "").startswith("".join(map(str, range(1, 17))))
    assert re.findall(r"end\d+of\w+", rest) == [
        f"end{at}of{name}" for at in range(11, 21) for name in ("sharpA", "blurryH")
    ]
    assert "items 11–20 of the 35." in rest and "35 of 35" not in rest


def test_on_a_phone_a_table_fits_or_says_that_it_scrolls_and_keeps_its_names(grid_page, tab):
    tab.open(grid_page, "#items&run=sharpA&vs=sharpB", width=390)

    assert tab.each("html", "e.scrollWidth <= e.clientWidth") == [True]
    assert all(tab.each(".runs :is(.dot, .statuses a), .scatter a, .counts, pre", INSIDE_THE_WINDOW))
    tab.each(".scroll", "e.scrollLeft = 9999")
    hints = tab.each(".scroll", "[e.scrollLeft > 1, getComputedStyle(e, '::before').content.includes('scroll')]")
    assert {tuple(pair) for pair in hints} == {(True, True), (False, False)}
    assert all(tab.each("th[scope=row]", INSIDE_THE_WINDOW))


def test_dark_mode_darkens_the_page_and_its_charts_but_not_paper(grid_page, tab):
    def lightness():
        colours = tab.each(
            "body, .grid td, .breakdown td, .matrix td:nth-child(9), pre", "getComputedStyle(e).backgroundColor"
        )
        firsts = [(colour, float(re.search(r"[\d.]+", colour)[0])) for colour in colours]
        return sorted(first if colour.startswith("oklab") else first / 255 for colour, first in firsts)

    tab.open(grid_page)
    tab.page.emulate_media(color_scheme="dark")
    assert lightness()[-2] < 0.6  # all but the matrix's diagonal
    tab.page.emulate_media(media="print")
    assert lightness()[1] > 0.6
