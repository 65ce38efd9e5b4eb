"""The reviewer's summary vouches only for the diff that a verification report judged."""

import pytest
from delivering import FOLDER
from pull_requests import concerns, page, review

from sdd.evidence.work_digest import work_digest

LONG = "".join(f"LINE_{number} = {number}\n\n" for number in range(20))


def test_an_approval_outlasts_a_merge_of_the_base_and_no_further_commit(shop, repo):
    repo.commit({"src/long.py": LONG})
    shop.configure(finish="branch")
    shop.ticket("renew", "reversible: false")
    shop.agent("edit('src/long.py', '= 15', '= 51')")
    repo.sdd("deliver", "renew")
    repo.sdd("approve", "renew", "--as", "reader")
    repo.commit({"src/long.py": f"import os\n{LONG}"})
    repo.git("switch", "-qc", "work", "sdd/renew")
    repo.git("merge", "-q", "--no-edit", "main")
    text = page(repo)
    assert "verification: passed" in text and "given by reader" in text

    repo.commit({"src/fines.py": "FINE = 0\n"})
    text = page(repo)
    assert "The code differs from what" in text.partition("### Needs attention")[2]
    assert "passed" not in text and "reader" not in text


@pytest.mark.parametrize("is_applied", [True, False])
def test_work_that_is_committed_with_its_report_counts_until_it_is_edited(shop, repo, is_applied):
    repo.git("switch", "-qc", "work")
    if is_applied:
        repo.sdd("apply", "renew")
    repo.write({"src/renew.py": "DAYS = 14\n", "src/fines.py": "FINE = 0\n"})
    repo.sdd("verify", "renew")
    repo.sdd("archive", "renew")
    repo.commit()
    assert review(repo)["changes"][0]["verification"] == "passed"
    repo.write({"src/extra.py": ""})
    assert "verification-outdated" in concerns(repo)


def test_a_report_that_records_no_diff_vouches_for_nothing(shop, repo):
    repo.git("switch", "-qc", "work")
    repo.commit({f"{FOLDER}/verify-report.md": "**Passed.**\n"})
    assert "verification-unconfirmed" in concerns(repo) and "passed" not in page(repo)


def test_each_edit_has_its_own_digest_whether_or_not_it_is_committed(repo):
    repo.commit({"src/long.py": LONG, "app/openspec/config.yaml": ""})
    start = repo.git("rev-parse", "HEAD")
    digests = [work_digest(repo.root / "app", start)]
    for files in (
        {"src/long.py": LONG.replace("LINE_3 ", "go()\nLINE_3 ")},
        {"src/long.py": LONG.replace("LINE_9 ", "go()\nLINE_9 ")},
        {"src/long.py": LONG.replace("LINE_9 ", " go()\nLINE_9 ")},
        {"logo.png": "\0a"},
        {"logo.png": "\0b"},
    ):
        repo.git("config", "diff.suppressBlankEmpty", "false")
        repo.write(files)
        digests.append(work_digest(repo.root / "app", start))
        repo.commit({"app/openspec/notes.md": digests[-1]})
        repo.git("config", "diff.suppressBlankEmpty", "true")
        assert work_digest(repo.root / "app", start) == digests[-1]
    assert len(set(digests)) == len(digests)
