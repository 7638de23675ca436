import io
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from made_runs import flip_run, recorded
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image
from report_runs import REASONERS, table_run

from seethink.api.reporting import draw_figure, write_report
from seethink.core.errors import UserError
from seethink.core.workspace import Workspace
from seethink.reports import FIGURES

pytestmark = pytest.mark.slow
needs_poppler = pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs apt-get install poppler-utils")


def laid_out_texts(figure):
    """Its texts, after a check that each lies on the figure and none on another."""
    figure.draw_without_rendering()
    texts = [*figure.texts, *(text for legend in figure.legends for text in legend.get_texts())]
    for axes in figure.axes:
        texts += [*axes.texts, *axes.get_yticklabels(), axes.xaxis.label]
        low, high = axes.get_xlim()
        texts += [label for label in axes.get_xticklabels() if low <= label.get_position()[0] <= high]
    boxes = [(text.get_text(), Text.get_window_extent(text).padded(-1)) for text in texts if text.get_text()]
    for at, (text, box) in enumerate(boxes):
        assert figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max), text
        assert not [other for other, other_box in boxes[:at] if box.overlaps(other_box)], text
    return [text for text, _ in boxes]


@pytest.mark.parametrize("name", FIGURES)
def test_every_figure_fits_a_column_and_gives_the_runs_figures(name, grid_root, runs):
    figure = draw_figure(figure=name, by="level" if name == "breakdown" else None, workspace=Workspace(grid_root))
    texts = laid_out_texts(figure)

    assert isinstance(figure, Figure) and figure.get_figwidth() == 3.3 and figure.get_figheight() <= 9
    scores = {f"{run.metrics['score']:.1f}" for run in runs.values()}
    if name == "grid":
        assert {*REASONERS, "sharp", "blurry", *scores} < set(texts)
    elif name == "scores":
        intervals = [(low, high) for (low, _), (high, _) in figure.axes[0].collections[0].get_segments()]
        assert sorted(intervals) == sorted((run.metrics["ci_low"], run.metrics["ci_high"]) for run in runs.values())
    elif name == "breakdown":
        assert {"Weak (24)", *(f"{run.metrics['by_level']['Weak']['score']:.1f}" for run in runs.values())} < set(texts)
    elif name == "ladder":
        assert texts.count("not run") == 3 and len(scores.intersection(texts)) == 1
    else:
        points = [tuple(line.get_xydata()[0]) for line in figure.axes[0].lines[:-1]]
        assert sorted(points) == sorted(
            (run.usage["reason"]["total_cost"], run.metrics["score"]) for run in runs.values()
        )


@needs_poppler
def test_files_keep_their_text_and_are_the_same_every_time(tmp_path):
    flip_run(tmp_path, "costs $5_or_$6", "LLLR", "LRLR")
    paths = [tmp_path / f"scores.{suffix}" for suffix in ("pdf", "svg", "png")]
    contents = [path.read_bytes() for path in write_report((), paths, workspace=Workspace(tmp_path), figure="scores")]

    pdf_text = subprocess.check_output(["pdftotext", paths[0], "-"], text=True)
    svg_texts = {element.text for element in ElementTree.parse(paths[1]).iterfind(".//{*}text")}
    assert all(words in pdf_text and words in svg_texts for words in ("costs $5_or_$6", "75.0", "human 95.3"))
    assert Image.open(paths[2]).width == 990
    figure, own = draw_figure(figure="scores", workspace=Workspace(tmp_path)), io.BytesIO()
    figure.savefig(own, format="pdf")
    assert b"/Type3" not in contents[0] + own.getvalue()
    assert [figure.as_bytes(suffix) for suffix in ("pdf", "svg", "png")] == contents


def test_long_and_chinese_labels_are_wrapped_whole(tmp_path, capsys):
    labels = [
        "通义千问视觉语言模型（七十二亿参数，指令微调版本）",
        "meta-llama/Llama-3.1-Nemotron-70B-Instruct_" + "x" * 40,
    ]
    for row, captioner in enumerate(labels):
        for column, reasoner in enumerate(labels):
            flip_run(tmp_path, f"r{row}{column}", "LR", captioner=recorded(captioner), reasoner=recorded(reasoner))

    figure = draw_figure(workspace=Workspace(tmp_path))

    if "no font here has" in capsys.readouterr().err:
        pytest.skip("needs a Chinese font: apt-get install fonts-noto-cjk")
    texts = [re.sub(r"\s", "", text) for text in laid_out_texts(figure)]
    assert [texts.count(label) for label in labels] == [2, 2]


def test_a_character_that_no_font_has_is_named(tmp_path, capsys):
    flip_run(tmp_path, "odd", "LR", reasoner=recorded("\U00030ede\U00018b00"))
    draw_figure(workspace=Workspace(tmp_path)).savefig(io.BytesIO(), format="png")
    assert re.search("warning: no font here has .*\U00018b00", capsys.readouterr().err)


@pytest.mark.parametrize(
    ("output", "options", "message"),
    [
        ("a.pdf", {"figure": "pie"}, "unknown figure 'pie'"),
        ("a.pdf", {"figure": "breakdown", "by": "levle"}, "Did you mean 'level'"),
        ("a.pdf", {"figure": "cost"}, "record no cost and no tokens"),
        ("a.pdf", {"by": "level"}, "the grid figure takes no --by"),
        ("a.pdf", {"width": float("nan")}, "Give inches"),
        ("a.md", {"figure": "scores"}, "are for figures"),
    ],
)
def test_a_figure_that_cannot_be_drawn_is_one_message_and_nothing_is_written(tmp_path, output, options, message):
    table_run(tmp_path, "run", bool, count=3)
    with pytest.raises(UserError, match=message):
        write_report((), [tmp_path / "a.csv", tmp_path / output], workspace=Workspace(tmp_path), **options)
    assert not list(tmp_path.glob("a.*"))


def test_the_command_draws_the_largest_item_set_and_says_so(lab):
    table_run(lab.root, "whole", bool, count=4)
    table_run(lab.root, "part", bool, count=2)

    assert (
        lab.seethink("report", "--figure", "breakdown", "--by", "level") == "figure in outputs/exports/breakdown.pdf\n"
    )
    assert "the figure shows 'table, n = 4'. For 'table, n = 2', name those runs." in lab.err


def test_a_latex_table_too_wide_for_the_page_has_every_column_in_some_block(grid_root, runs):
    (path,) = write_report((), [grid_root / "grid.tex"], workspace=Workspace(grid_root))
    headings = [
        re.findall(r"reasoner[A-H]", line) for line in path.read_text().splitlines() if re.search("given +&", line)
    ]
    assert headings == [REASONERS[:3], REASONERS[3:6], REASONERS[6:]]
