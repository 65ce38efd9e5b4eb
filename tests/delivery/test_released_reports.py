"""What becomes of the verification report when an applied change is released."""

import pytest
from delivering import FOLDER, python

REPORT = f"{FOLDER}/verify-report.md"


@pytest.fixture
def failed(shop, repo):
    shop.configure(checks=[python("raise SystemExit(1)")])
    repo.sdd("apply", "renew")
    repo.write({"src/renew.py": "DAYS = 14\n"})
    assert repo.sdd("verify").code == 1
    assert "**Failed.**" in repo.read(REPORT)


@pytest.mark.parametrize("flags", [[], ["--force"]])
def test_the_report_goes_if_no_work_remains(failed, repo, flags):
    (repo.root / "src/renew.py").unlink()
    assert repo.sdd("release", "renew", *flags).code == 0
    assert repo.git("status", "--porcelain") == ""
    assert repo.git("branch", "--show-current").strip() == "main"


def test_the_report_stays_with_work_that_remains(failed, repo):
    assert repo.sdd("release", "renew", "--force").code == 0
    assert "**Failed.**" in repo.read(REPORT)


def test_a_report_that_this_work_did_not_write_stays(shop, repo):
    repo.write({REPORT: "My own notes.\n"})
    repo.sdd("apply", "renew")
    assert repo.sdd("release", "renew").code == 0
    assert repo.read(REPORT) == "My own notes.\n"
