"""`sdd init` ends with all that stands between the person and their first command."""

import pytest


@pytest.mark.parametrize(
    ("name", "steps"),
    [
        ("claude", "Claude Code here, approve the sdd server when asked, and type /sdd-explore"),
        ("codex", "Codex here, trust the project when asked, and type $sdd-explore"),
        ("opencode", "OpenCode here and type /sdd-explore"),
    ],
)
def test_an_editor_that_asks_for_consent_is_said_to(repo, name, steps):
    assert f"Next: restart {steps} TOPIC" in repo.sdd("init", "--editor", name).err
