import yaml
from report_page import ReportPage

from seethink.core.workspace import Workspace
from seethink.files import code
from seethink.files.digests import file_digest
from seethink.stages.compose import write_resolved


def test_dvc_writes_the_page_that_the_command_would_and_git_ignores_it(lab):
    lab.shell("dvc", "repro")
    page = ReportPage(lab.root / "outputs/report.html")

    assert page.rows("runs")[0][1].startswith(f"{lab.current.metrics['score']:.1f}")
    assert len(page.data["pictures"]) == 48
    assert str(lab.root) not in page.source
    assert "report.html" not in lab.shell("git", "status", "--porcelain", "--untracked-files").stdout
    lab.seethink("report", "current", "-o", "again.html")
    assert (lab.root / "again.html").read_bytes() == page.path.read_bytes()


def test_an_edit_to_any_asset_reruns_the_report_and_nothing_else(lab, monkeypatch):
    monkeypatch.setattr(code, "_our_digests", code._our_digests.__wrapped__)  # as if each were a new process

    def fingerprints():
        write_resolved(Workspace(lab.root))
        return yaml.safe_load((lab.root / "outputs/resolved.yaml").read_bytes())["stages"]

    before = fingerprints()
    for name in ("page.html", "marks.html", "theme.css", "browser.js"):
        monkeypatch.setattr(code, "file_digest", lambda path, name=name: path.name == name or file_digest(path))
        after = fingerprints()
        assert [stage for stage in after if after[stage] != before[stage]] == ["report"]
