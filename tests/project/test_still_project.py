"""What one command has read is never taken for the truth by the next."""

from conftest import ticket

import sdd

PROPOSAL = "openspec/changes/renew/proposal.md"


def test_each_check_in_one_process_sees_the_files_as_they_are(repo):
    repo.write({PROPOSAL: ticket("status: redy")})
    assert [each.code for each in sdd.check(directory=repo.root).findings] == ["unknown-status"]
    repo.write({PROPOSAL: ticket(), "openspec/changes/renew/design.md": "\n"})
    assert [each.code for each in sdd.check(directory=repo.root).findings] == ["empty-document"]
