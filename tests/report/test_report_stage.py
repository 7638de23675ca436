import shutil

import yaml
from report_page import ReportPage

from seethink.pipeline.compose import write_resolved
from seethink.report import files
from seethink.workspace import Workspace


def test_dvc_writes_the_page_that_the_command_would_and_git_ignores_it(lab):
    lab.shell("dvc", "repro")
    page = ReportPage(lab.root / "outputs/report.html")

    assert page.rows("runs")[0][1].startswith(f"{lab.current.metrics['score']:.1f}")
    assert len(page.data["pictures"]) == 48
    assert str(lab.root) not in page.source
    assert "report.html" not in lab.shell("git", "status", "--porcelain", "--untracked-files").stdout
    lab.seethink("report", "current", "-o", "again.html")
    assert (lab.root / "again.html").read_bytes() == page.path.read_bytes()


def test_an_edit_to_any_asset_reruns_the_report_and_nothing_else(lab, monkeypatch, tmp_path):
    assets = shutil.copytree(files.ASSETS, tmp_path / "assets")
    monkeypatch.setattr(files, "ASSETS", assets)

    def fingerprints():
        write_resolved(Workspace(lab.root))
        return yaml.safe_load((lab.root / "outputs/resolved.yaml").read_bytes())["stages"]

    before = fingerprints()
    for name in ("page.html", "parts.html", "report.css", "report.js"):
        (assets / name).write_bytes((assets / name).read_bytes() + b"\n")
        after = fingerprints()
        assert [stage for stage in after if after[stage] != before[stage]] == ["report"]
        before = after
